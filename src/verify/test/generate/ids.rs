//! Finds the arguments that an earlier result gave.
//!
//! An id is a value that the server said first. One that a caller sent before is the caller's own, even where a result
//! repeats it. A short value such as `7` is in many places by chance, so it counts only for an argument named like an id.

use std::collections::{HashMap, HashSet};

use super::{
    Step,
    place::{Leaf, leaves, words},
    volatile::is_random,
};
use crate::support::secret::{MASK, is_masked};
use crate::support::text::name_parts;

const ID_NAMES: [&str; 12] =
    ["id", "ids", "uid", "uuid", "guid", "handle", "cursor", "token", "uri", "ref", "sha", "number"];
/// A value this long with a digit in it is not in two places by chance.
const MIN_DISTINCTIVE_CHARS: usize = 6;
const MAX_ID_CHARS: usize = 2000;
/// A longer text is a document, and not a sentence that announces an id.
const MAX_SENTENCE_BYTES: usize = 2000;
const MAX_SOURCES_OF_ONE_ID: usize = 8;

/// Where a result has an id.
#[derive(Clone)]
pub struct Link {
    pub step: usize,
    pub path: String,
    /// Which word of the text at the path, if it is not the whole.
    pub word: Option<usize>,
    pub is_number: bool,
}

#[derive(Default)]
pub struct Ids {
    /// By the step, the key and the text of the argument.
    links: HashMap<(usize, String, String), Link>,
    source_steps: HashSet<usize>,
    passed_on: HashSet<String>,
    /// The values that a caller sent, which no result had given.
    chosen: HashSet<String>,
}

pub fn is_id_name(key: &str) -> bool {
    name_parts(key).last().is_some_and(|last| ID_NAMES.contains(&last.as_str()))
}

pub fn is_distinctive(text: &str) -> bool {
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    has_digit && (MIN_DISTINCTIVE_CHARS..=MAX_ID_CHARS).contains(&text.len()) && !text.contains(char::is_whitespace)
}

/// The text by which a value may be an id. A masked one is known only by its key.
fn as_id(leaf: &Leaf) -> Option<String> {
    let text = leaf.text();
    if text == MASK {
        return Some(format!("{MASK}{}", leaf.key));
    }
    let is_named = is_id_name(&leaf.key) && !text.is_empty() && text.len() <= MAX_ID_CHARS;
    let may_be_id = is_named || (is_distinctive(&text) && !leaf.is_number());
    if may_be_id && !is_masked(&text) { Some(text.into_owned()) } else { None }
}

impl Ids {
    pub fn of(steps: &[Step]) -> Self {
        let mut ids = Self::default();
        let mut sources: HashMap<String, Vec<Link>> = HashMap::new();
        for (index, step) in steps.iter().enumerate() {
            let mut sent = HashSet::new();
            for argument in leaves(step.arguments.view()) {
                let id = as_id(&argument);
                let candidates = id.as_ref().and_then(|id| sources.get(id));
                if let Some(link) = candidates.and_then(|candidates| best_source(candidates, steps, step, &argument)) {
                    ids.add_link(index, &argument.key, &argument.text(), link);
                } else {
                    let has_ids = ids.add_inner_links(index, &argument, &sources);
                    if !has_ids && let Some(id) = &id {
                        ids.add_chosen(id);
                    }
                }
                if let Some(id) = id {
                    sent.insert(id);
                }
            }
            for (id, link) in offered_ids(index, step) {
                let is_echo = sent.contains(&id) || (ids.is_chosen(&id) && is_distinctive(&id));
                let candidates = sources.entry(id).or_default();
                if !is_echo && candidates.len() < MAX_SOURCES_OF_ONE_ID {
                    candidates.push(link);
                }
            }
        }
        ids
    }

    fn add_link(&mut self, step: usize, key: &str, text: &str, link: &Link) {
        self.source_steps.insert(link.step);
        self.passed_on.insert(text.to_owned());
        self.links.insert((step, key.to_owned(), text.to_owned()), link.clone());
    }

    /// Links the ids inside a URI, a path or a query. False if it has none.
    fn add_inner_links(&mut self, step: usize, argument: &Leaf, sources: &HashMap<String, Vec<Link>>) -> bool {
        if argument.is_number() {
            return false;
        }
        let mut has_ids = false;
        for word in words(&argument.text()).filter(|word| is_distinctive(word)) {
            let Some(link) = sources.get(word).and_then(|candidates| candidates.first()) else { continue };
            // Two sentences may well share a word such as `sha256`.
            if link.word.is_none() || is_random(word) {
                self.add_link(step, &argument.key, word, link);
                has_ids = true;
            }
        }
        has_ids
    }

    fn add_chosen(&mut self, id: &str) {
        self.chosen.insert(id.to_owned());
        self.chosen.extend(words(id).map(String::from));
    }

    pub fn link(&self, step: usize, key: &str, text: &str) -> Option<&Link> {
        self.links.get(&(step, key.to_owned(), text.to_owned()))
    }

    pub fn is_source(&self, step: usize) -> bool {
        self.source_steps.contains(&step)
    }

    pub fn is_passed_on(&self, text: &str) -> bool {
        text != MASK && self.passed_on.contains(text)
    }

    pub fn is_chosen(&self, text: &str) -> bool {
        self.chosen.contains(text)
    }
}

/// Each value in a result that may be an id, and each such word of its sentences.
fn offered_ids(index: usize, step: &Step) -> Vec<(String, Link)> {
    let Some(value) = &step.value else { return Vec::new() };
    let mut offered = Vec::new();
    for leaf in leaves(value.view()) {
        let whole = Link { step: index, path: leaf.path.clone(), word: None, is_number: leaf.is_number() };
        let text = leaf.text();
        if let Some(id) = as_id(&leaf) {
            offered.push((id, whole));
        } else if leaf.is_number() && (leaf.path.is_empty() || leaf.path == ".result") {
            // The Python SDK wraps a plain return value as {"result": ...}.
            offered.push((text.into_owned(), whole));
        } else if !leaf.is_number() && text.len() <= MAX_SENTENCE_BYTES && !is_masked(&text) {
            let numbered = words(&text).enumerate().filter(|(_, word)| word.contains(|c: char| c.is_ascii_digit()));
            offered.extend(
                numbered.map(|(position, word)| (word.to_owned(), Link { word: Some(position), ..whole.clone() })),
            );
        }
    }
    offered
}

/// The first result that gave the value, as the one that made it. Where issue 1 and user 1 both exist, the names decide.
fn best_source<'a>(candidates: &'a [Link], steps: &[Step], user: &Step, argument: &Leaf) -> Option<&'a Link> {
    if is_distinctive(&argument.text()) {
        return candidates.first();
    }
    let mut nouns = name_parts(&argument.key);
    nouns.pop();
    if nouns.is_empty() {
        nouns = name_parts(&user.name).into_iter().skip(1).collect();
    }
    let is_about_the_same = |link: &&Link| {
        let about = format!("{} {}", steps[link.step].name, link.path).to_lowercase();
        nouns.iter().any(|noun| about.contains(noun.as_str()))
    };
    candidates.iter().find(is_about_the_same).or_else(|| candidates.iter().find(|link| link.word.is_none()))
}
