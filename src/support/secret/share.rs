//! Masking for what is made to be shared: a recording, a page, a report, the frames of `-v`.
//!
//! Besides the known credentials, this hides the values under unmistakable names and replaces session ids. Both are
//! remembered, so that they are hidden where a server repeats them. They are kept apart from the credentials, since a
//! result or a model's input must not depend on whether a recording is being made.

use std::{borrow::Cow, sync::LazyLock};

use memchr::memmem;
use parking_lot::Mutex;
use ring::digest::{SHA256, digest};

use super::{
    are_shown,
    class::Class,
    edited_text,
    json::{JsonMask, is_json},
    known::{Entry, Known},
    names::{is_session_id, is_unmistakable},
    places,
    search::{Edit, Scope, Searcher, apply},
};

/// An id of one or two characters has few stand-ins, and each may be taken.
const MAX_STAND_IN_ATTEMPTS: usize = 64;
/// A shorter last segment of an endpoint's path is a word such as `messages`.
const MIN_ID_IN_PATH: usize = 16;

static IN_TRAFFIC: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

pub(super) fn searcher() -> Searcher {
    let mut searcher = super::searcher();
    searcher.sets.extend(IN_TRAFFIC.lock().searcher().sets);
    searcher
}

/// Remembers values that were masked by their names. True if any is new.
fn remember(mut values: Vec<String>) -> bool {
    values.retain(|value| Class::of(value.as_bytes()) > Class::Short);
    !values.is_empty() && IN_TRAFFIC.lock().overhear(values.into_iter().map(|value| (value.clone(), Entry::of(&value))))
}

/// JSON text as it may be shared. It stays JSON of the same shape.
pub fn share_json(json: &str) -> Cow<'_, str> {
    if are_shown() { Cow::Borrowed(json) } else { edited_text(json, json_edits(json.as_bytes())) }
}

fn json_edits(json: &[u8]) -> Vec<Edit> {
    let before = searcher();
    let mut mask = JsonMask::for_sharing(&before);
    let edits = mask.edits(json);
    if !remember(mask.named) {
        return edits;
    }
    // The same message may have the value again, under no name.
    JsonMask::for_sharing(&searcher()).edits(json)
}

/// Prose, or a line of a log, as it may be shared.
pub fn share_text(text: &str) -> Cow<'_, str> {
    if are_shown() { Cow::Borrowed(text) } else { edited_text(text, text_edits(text.as_bytes())) }
}

fn text_edits(text: &[u8]) -> Vec<Edit> {
    let mut edits = Vec::new();
    for pair in places::pairs(text, |name| is_unmistakable(name.as_bytes()) || is_session_id(name.as_bytes())) {
        let value = String::from_utf8_lossy(&text[pair.value.clone()]);
        if is_session_id(pair.name.as_bytes()) {
            if pair.is_in_query {
                edits.push(Edit { replacement: session_stand_in(&value).into(), range: pair.value });
            }
        } else if pair.is_data() {
            edits.push(Edit::mask(pair.value));
        }
    }
    edits.extend(searcher().edits(text, Scope::Free));
    edits
}

/// A frame, a body or a line of stderr as it may be shared, whether it is JSON, broken JSON or text.
pub fn share_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    if are_shown() { Cow::Borrowed(bytes) } else { apply(bytes, edits_of_any(bytes)) }
}

fn edits_of_any(bytes: &[u8]) -> Vec<Edit> {
    if is_json(bytes) {
        return json_edits(bytes);
    }
    if memmem::find(bytes, br#""jsonrpc""#).is_none() {
        return text_edits(bytes);
    }
    let start = memchr::memchr(b'{', bytes).unwrap_or(bytes.len());
    let end = memchr::memrchr(b'}', bytes).map_or(start, |last| start.max(last + 1));
    // The message may still be read, so its structure is kept. Its quotes cannot be trusted, so it is also searched whole.
    let mut edits: Vec<Edit> = json_edits(&bytes[start..]).into_iter().map(|edit| edit.shifted(start)).collect();
    edits.extend(searcher().edits(bytes, Scope::Structural));
    edits.extend(text_edits(&bytes[..start]));
    edits.extend(text_edits(&bytes[end..]).into_iter().map(|edit| edit.shifted(end)));
    edits
}

/// A raw line of an event stream as it may be shared. The name of its field stays.
pub fn share_sse_line(line: &[u8]) -> Cow<'_, [u8]> {
    if are_shown() {
        return Cow::Borrowed(line);
    }
    if line.starts_with(b"event:") || line.starts_with(b"retry:") {
        return apply(line, searcher().edits(line, Scope::Structural));
    }
    let Some(data) = line.strip_prefix(b"data:") else { return apply(line, text_edits(line)) };
    remember_id_in_path(data.trim_ascii());
    apply(line, edits_of_any(data).into_iter().map(|edit| edit.shifted("data:".len())).collect())
}

/// An endpoint of HTTP+SSE with no query has its session id at the end of its path.
fn remember_id_in_path(data: &[u8]) {
    let is_endpoint = (data.starts_with(b"/") || data.starts_with(b"http")) && !data.contains(&b'?');
    if is_endpoint
        && let Some(segment) = data.rsplit(|&byte| byte == b'/').find(|segment| !segment.is_empty())
        && segment.len() >= MIN_ID_IN_PATH
        && Class::of(segment) == Class::Random
    {
        session_stand_in(&String::from_utf8_lossy(segment));
    }
}

/// What is shown for a session id, from now on also wherever shared text has it.
///
/// The rules need an id's length and kinds of character, and to tell ids apart, so those are kept. The rest comes
/// from a digest, so that runs which add to one recording agree.
pub fn session_stand_in(id: &str) -> String {
    if are_shown() {
        return id.to_owned();
    }
    let mut known = IN_TRAFFIC.lock();
    // Text may pass here twice. A short id can equal another's stand-in by chance, and must get its own.
    if Class::of(id.as_bytes()) > Class::Short && is_stand_in(id, &known) {
        return id.to_owned();
    }
    let earlier = known.all().find(|(secret, _)| *secret == id).and_then(|(_, entry)| entry.stand_in.clone());
    let stand_in = earlier.unwrap_or_else(|| unused_stand_in(id, &known));
    known.overhear([(id.to_owned(), Entry { stand_in: Some(stand_in.clone()), ..Entry::of(id) })]);
    stand_in
}

fn is_stand_in(text: &str, known: &Known) -> bool {
    known.all().any(|(_, entry)| entry.stand_in.as_deref() == Some(text))
}

fn unused_stand_in(id: &str, known: &Known) -> String {
    for attempt in 0..MAX_STAND_IN_ATTEMPTS {
        let candidate = scrambled(id, attempt);
        if candidate != id && !is_stand_in(&candidate, known) {
            return candidate;
        }
    }
    scrambled(id, 0)
}

fn scrambled(id: &str, attempt: usize) -> String {
    let is_hexadecimal = id.bytes().filter(u8::is_ascii_alphabetic).all(|letter| letter.is_ascii_hexdigit());
    let letters = if is_hexadecimal { 6 } else { 26 };
    let first = digest(&SHA256, format!("{attempt} {id}").as_bytes());
    let blocks = std::iter::successors(Some(first), |block| Some(digest(&SHA256, block.as_ref())));
    let noise = blocks.flat_map(|block| block.as_ref().to_vec());
    let replace = |(character, noise): (char, u8)| match character {
        '0'..='9' => char::from(b'0' + noise % 10),
        'a'..='z' => char::from(b'a' + noise % letters),
        'A'..='Z' => char::from(b'A' + noise % letters),
        // These would need an escape in JSON. Each gives way to one that is as visible, or as invisible.
        '"' | '\\' => '!',
        '\0'..' ' => ' ',
        other => other,
    };
    id.chars().zip(noise).map(replace).collect()
}
