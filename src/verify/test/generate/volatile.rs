//! Leaves out of a snapshot what a fresh server will not repeat: the ids that it makes up, and times.

use indexmap::{IndexMap, IndexSet};

use super::{
    ids::{Ids, is_distinctive, is_id_name},
    place::{Leaf, leaves, words},
};
use crate::support::json::Json;
use crate::support::text::name_parts;

const TIME_NAMES: [&str; 13] = [
    "at",
    "time",
    "timestamp",
    "created",
    "updated",
    "modified",
    "elapsed",
    "duration",
    "ms",
    "seconds",
    "epoch",
    "unix",
    "uptime",
];
/// Replaces each word that has a digit in it.
const BLUR: &str = r##"gsub("[\\w-]*\\d[\\w-]*"; "#")"##;
/// The same for a text with a time on a 12-hour clock.
const BLUR_CLOCK: &str = r##"gsub("[\\w-]*\\d[\\w-]*(\\s[AP]M)?"; "#")"##;

/// The expression for a snapshot of this value. It is empty if all of the value can be kept.
pub fn filter(value: Json<'_>, ids: &Ids) -> String {
    let mut deleted = IndexSet::new();
    let mut blurred = IndexMap::new();
    for leaf in leaves(value) {
        let path = if leaf.general_path.starts_with('.') {
            leaf.general_path.clone()
        } else {
            format!(".{}", leaf.general_path)
        };
        let is_member = !leaf.path.is_empty() && !leaf.general_path.ends_with("[]");
        if is_volatile(&leaf, ids) && leaf.path.is_empty() {
            return "type".to_owned();
        }
        if is_volatile(&leaf, ids) && (is_member || leaf.is_number()) {
            deleted.insert(path);
        } else if !leaf.is_number() && has_volatile_part(&leaf.text(), ids) {
            let blur = blurred.entry(path).or_insert(BLUR);
            if words(&leaf.text()).any(|word| word == "AM" || word == "PM") {
                *blur = BLUR_CLOCK;
            }
        }
    }
    let mut steps = Vec::new();
    if !deleted.is_empty() {
        steps.push(format!("del({})", Vec::from_iter(deleted).join(", ")));
    }
    for (path, blur) in blurred {
        steps.push(if path == "." { blur.to_owned() } else { format!("({path} | strings) |= {blur}") });
    }
    steps.join(" | ")
}

fn is_volatile(leaf: &Leaf, ids: &Ids) -> bool {
    let text = leaf.text();
    let is_id = is_id_name(&leaf.key) || leaf.path.is_empty();
    if ids.is_passed_on(&text) {
        return is_id || is_distinctive(&text);
    }
    if ids.is_chosen(&text) {
        return false;
    }
    let is_time = name_parts(&leaf.key).last().is_some_and(|last| TIME_NAMES.contains(&last.as_str()));
    let is_one_word = !text.contains(char::is_whitespace);
    // A counter on a server that keeps its data gives short ids, and new ones on each run.
    let is_plain_id = name_parts(&leaf.key).last().is_some_and(|last| last == "id" || last == "ids");
    let is_made_up = is_plain_id || (is_id_name(&leaf.key) && is_distinctive(&text));
    is_made_up || (is_time && leaf.is_number()) || (is_one_word && (has_time(&text) || is_random(&text)))
}

fn has_volatile_part(text: &str, ids: &Ids) -> bool {
    let is_volatile_word = |word: &str| {
        let has_digit = word.contains(|c: char| c.is_ascii_digit());
        (has_digit && ids.is_passed_on(word)) || (is_random(word) && !ids.is_chosen(word))
    };
    !ids.is_chosen(text) && (has_time(text) || words(text).any(is_volatile_word))
}

/// Whether a text has `H:MM:SS` in it.
fn has_time(text: &str) -> bool {
    text.as_bytes().windows("0:00:00".len()).any(|window| {
        window
            .iter()
            .enumerate()
            .all(|(index, byte)| if index % 3 == 1 { *byte == b':' } else { byte.is_ascii_digit() })
    })
}

/// Whether a word has a run of hexadecimal digits such as a UUID or a digest starts with.
pub fn is_random(word: &str) -> bool {
    const MIN_RUN: usize = 8;
    let mut runs = word.split(|c: char| !c.is_ascii_hexdigit());
    let is_uuid = word.len() == 36 && word.matches('-').count() == 4;
    is_uuid
        || runs.any(|run| run.len() >= MIN_RUN && run.contains(char::is_alphabetic) && run.contains(char::is_numeric))
}
