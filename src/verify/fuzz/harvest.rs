//! Collects ids and names from results, so that later calls get past "not found" and reach the deeper code.
//!
//! A tool that may destroy gets only what a writing tool has just made. Anything that was listed, or that we sent
//! ourselves, may be real data.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use serde_json::Value;

use super::{
    call::{Call, Location, Origin, converted, parts},
    tool::{Effect, Tool},
};
use crate::{
    schema::{
        Type,
        generate::{Parameter, Role, words_of},
    },
    verify::test::generate::words,
};

/// How many values are kept for one member of one tool's results.
const MAX_PER_MEMBER: usize = 4;
const MAX_VALUE_BYTES: usize = 200;
/// An id this long is unlikely to be that of another kind of record too.
const MIN_UNIQUE_LENGTH: usize = 8;

#[derive(Clone)]
pub struct Harvested {
    pub value: Value,
    pub origin: Origin,
    /// The words of the member that held it.
    key: Vec<String>,
    /// The words around it: of the member above, or else of the tool's name.
    context: Vec<String>,
    is_id: bool,
    is_in_list: bool,
    is_created: bool,
}

#[derive(Default)]
pub struct Harvest {
    kept: Vec<Harvested>,
    counts: HashMap<(String, Vec<String>), usize>,
    /// Every id that has been seen, as text. One that comes again was not made by that call.
    seen_ids: HashSet<String>,
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

impl Harvest {
    /// Takes from the value of a successful call's result.
    pub fn add(&mut self, call: &Rc<Call>, sent: &Value, result: &Value) {
        let found = match result {
            Value::String(text) => in_text(call, "", text),
            _ => in_data(call, result),
        };
        let echoes: HashSet<String> = parts(sent).iter().map(|part| as_text(part.value)).collect();
        let is_new = |item: &Harvested| {
            let text = as_text(&item.value);
            item.is_id && !item.is_in_list && !self.seen_ids.contains(&text) && !echoes.contains(&text)
        };
        let new_ids: Vec<bool> = found.iter().map(is_new).collect();
        let is_the_only_one = new_ids.iter().filter(|is_new| **is_new).count() == 1;
        for (mut item, is_new) in found.into_iter().zip(new_ids) {
            // Beside its own id, a new record may give those of its owner or its parent.
            let is_own = is_the_only_one || item.nouns().iter().any(|noun| call.tool.words.contains(noun));
            item.is_created = is_new && is_own && call.tool.is_writer();
            if item.is_id {
                self.seen_ids.insert(as_text(&item.value));
            }
            let count = self.counts.entry((call.tool.name.clone(), item.key.clone())).or_default();
            if *count < MAX_PER_MEMBER
                && (is_new || !self.kept.iter().any(|kept| kept.value == item.value && kept.key == item.key))
            {
                *count += 1;
                call.is_source.set(true);
                self.kept.push(item);
            }
        }
    }

    /// The values that may suit a parameter, as its type, the likeliest first.
    pub fn candidates(&self, tool: &Tool, parameter: &Parameter) -> Vec<Harvested> {
        let wanted = words_of(&parameter.name);
        let mut scored = Vec::new();
        for item in &self.kept {
            let Some(likeness) = item.likeness(tool, parameter.role, &wanted) else { continue };
            let Some(value) = converted(&item.value, parameter.kind == Type::String) else { continue };
            // The new note 4 must not become the user 4 that is deleted.
            let is_unambiguous = likeness > Likeness::AnyId || as_text(&value).len() >= MIN_UNIQUE_LENGTH;
            let is_safe = tool.effect != Effect::MayDestroy || (item.is_created && is_unambiguous);
            if is_safe && item.origin.call.tool.name != tool.name {
                scored.push((likeness, Harvested { value, ..item.clone() }));
            }
        }
        scored.sort_by_key(|(likeness, _)| std::cmp::Reverse(*likeness));
        scored.into_iter().map(|(_, item)| item).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    AnyId,
    SameNoun,
    SameName,
}

impl Harvested {
    /// What it is the id of: `book` for `book_id`, and the words around it for a plain `id`.
    fn nouns(&self) -> &[String] {
        if self.key.len() > 1 { &self.key[..self.key.len() - 1] } else { &self.context }
    }

    fn likeness(&self, tool: &Tool, role: Role, wanted: &[String]) -> Option<Likeness> {
        let (last, qualifiers) = wanted.split_last()?;
        // A tool's first word is its verb.
        let wanted_nouns = if qualifiers.is_empty() { tool.words.get(1..).unwrap_or_default() } else { qualifiers };
        let shares_noun = wanted_nouns.last().is_some_and(|noun| self.nouns().contains(noun));
        // A parameter such as `sheet` takes a sheet's id or name.
        let names_the_noun =
            qualifiers.is_empty() && (self.is_id || self.key == ["name"]) && self.nouns().contains(last);
        if self.key == wanted && (wanted.len() > 1 || role != Role::Id) {
            Some(Likeness::SameName)
        } else if (self.key.last() == Some(last) && shares_noun) || names_the_noun {
            Some(Likeness::SameNoun)
        } else if self.is_id && role == Role::Id {
            Some(if shares_noun { Likeness::SameNoun } else { Likeness::AnyId })
        } else {
            None
        }
    }
}

fn in_data(call: &Rc<Call>, result: &Value) -> Vec<Harvested> {
    let mut found = Vec::new();
    for part in parts(result) {
        let is_id = Role::of(part.name, "", "") == Role::Id;
        match part.value {
            // Python's SDK wraps a plain text as {"result": ...}.
            Value::String(text) if part.pointer == "/result" => return in_text(call, &part.pointer, text),
            Value::String(text) if !text.is_empty() && text.len() <= MAX_VALUE_BYTES => {}
            Value::Number(number) if is_id && !number.is_f64() => {}
            _ => continue,
        }
        let is_wrapper = matches!(part.owner, "" | "result" | "results" | "items" | "data");
        found.push(Harvested {
            value: part.value.clone(),
            key: words_of(part.name),
            context: if is_wrapper { call.tool.words.clone() } else { words_of(part.owner) },
            is_id,
            is_in_list: part.is_in_list,
            is_created: false,
            origin: Origin { call: call.clone(), location: Location::Pointer(part.pointer) },
        });
    }
    found
}

/// Words that look like ids, as in "Created note n-41d9" or "Saved with id 7".
fn in_text(call: &Rc<Call>, pointer: &str, text: &str) -> Vec<Harvested> {
    const MAX_WORDS: usize = 5_000;
    let mut found = Vec::new();
    let mut previous = Vec::new();
    for (position, word) in words(text).enumerate().take(MAX_WORDS) {
        let has_digit = word.contains(|c: char| c.is_ascii_digit());
        let is_mixed = has_digit && word.contains(|c: char| c.is_ascii_alphabetic());
        let is_announced = previous
            .last()
            .is_some_and(|before| before == "id" || call.tool.words[1.min(call.tool.words.len())..].contains(before));
        if word.len() <= MAX_VALUE_BYTES && (is_mixed || (has_digit && is_announced)) {
            found.push(Harvested {
                value: word.into(),
                origin: Origin {
                    call: call.clone(),
                    location: Location::Word { pointer: pointer.to_owned(), position },
                },
                key: vec!["id".to_owned()],
                context: [previous, call.tool.words.clone()].concat(),
                is_id: true,
                is_in_list: false,
                is_created: false,
            });
        }
        previous = words_of(word);
    }
    if found.len() > 1 {
        for item in &mut found {
            item.is_in_list = true;
        }
    }
    found
}
