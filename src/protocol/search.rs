//! Finding items of a list by words, or by a part of a name.

use std::{borrow::Cow, cmp::Reverse, collections::HashSet};

use super::catalogue::{ListKind, Listing, input_schema};
use crate::{
    schema::{Address, Constraints},
    support::{
        json::{Json, JsonBuf},
        problem::{Cause, Code, Problem},
        text::{name_parts, near_miss, quoted, some_of},
    },
};

/// How many places of one schema are searched.
const MAX_PLACES: usize = 10_000;

/// Words that an item must all have, in any case and with or without the `_` and `-` inside them.
pub struct Query {
    words: Vec<String>,
}

/// Where a word is, from the least telling to the most.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Found {
    Parameter(String),
    Description,
    Name,
}

fn fold(text: &str) -> String {
    let mut folded = text.to_lowercase();
    folded.retain(|c| c != '_' && c != '-');
    folded
}

impl Query {
    pub fn new(phrases: &[String]) -> Self {
        Self { words: phrases.iter().flat_map(|phrase| phrase.split_whitespace()).map(fold).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The items that have every word. Those with more of them in their name come first, then those with shorter names.
    pub fn filter(&self, listing: &Listing) -> Listing {
        let mut ranked = Vec::new();
        for (name, item) in listing.named() {
            let Some(found) = self.search(listing.kind, item).into_iter().collect::<Option<Vec<_>>>() else { continue };
            let count = |place: Found| found.iter().filter(|one| **one == place).count();
            let in_name = count(Found::Name);
            let length = if in_name > 0 { name.len() } else { 0 };
            ranked.push(((Reverse(in_name), Reverse(count(Found::Description)), length), item));
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Listing { items: ranked.into_iter().map(|(_, item)| item.to_buf()).collect(), ..Listing::new(listing.kind) }
    }

    /// The first parameter that has a word which the item's name and description lack.
    pub fn deciding_parameter(&self, kind: ListKind, item: Json<'_>) -> Option<String> {
        if self.is_empty() {
            return None;
        }
        self.search(kind, item).into_iter().find_map(|found| match found? {
            Found::Parameter(name) => Some(name),
            _ => None,
        })
    }

    fn search(&self, kind: ListKind, item: Json<'_>) -> Vec<Option<Found>> {
        let mut found = vec![None; self.words.len()];
        self.look_in(kind.key_of(item), &Found::Name, &mut found);
        for path in [&["name"][..], &["title"], &["annotations", "title"], &["description"]] {
            self.look_in(item.at(path).and_then(Json::as_str), &Found::Description, &mut found);
        }
        if found.contains(&None) {
            self.look_in_parameters(input_schema(kind, item).as_ref().map(JsonBuf::view), &mut found);
        }
        found
    }

    fn look_in(&self, text: Option<Cow<'_, str>>, place: &Found, found: &mut [Option<Found>]) {
        let Some(text) = text else { return };
        let text = fold(&text);
        for (word, found) in self.words.iter().zip(found) {
            if found.is_none() && text.contains(word) {
                *found = Some(place.clone());
            }
        }
    }

    /// It follows references, so a definition that the tool does not use is not searched.
    fn look_in_parameters(&self, schema: Option<Json<'_>>, found: &mut [Option<Found>]) {
        let mut seen = HashSet::new();
        for parameter in Constraints::of(schema).properties() {
            let place = Found::Parameter(parameter.name.to_string());
            self.look_in(Some(parameter.name), &place, found);
            let mut unread = vec![parameter.constraints];
            while let Some(constraints) = unread.pop() {
                let fresh: Vec<Json> =
                    constraints.schemas().filter(|schema| seen.insert(Address::of(*schema))).collect();
                if fresh.is_empty() || seen.len() > MAX_PLACES {
                    continue;
                }
                let descriptions = fresh.iter().filter_map(|schema| schema.get("description"));
                for text in descriptions.chain(constraints.choices()) {
                    self.look_in(text.as_str(), &place, found);
                }
                for member in constraints.properties() {
                    self.look_in(Some(member.name), &place, found);
                    unread.push(member.constraints);
                }
                unread.push(constraints.element(0));
            }
        }
    }
}

/// The problem of a name that is not listed, if it is a slip for one that is, or a part of some.
pub fn suggestion(listing: &Listing, name: &str) -> Option<Problem> {
    let asking = |meant: &str| {
        let noun = listing.kind.names().noun;
        let message = format!("the server has no {noun} {}; did you mean {}?", quoted(name), quoted(meant));
        Problem::new(Code::UnknownName, message)
    };
    if let Some(meant) = near_miss(name, listing.names()) {
        return Some(asking(&meant).with_cause(Cause::NearMiss));
    }
    let related = related_names(name, listing.names());
    let (meant, others) = related.split_first()?;
    Some(asking(meant).with_evidence("or", some_of(others, 8)))
}

/// The names that hold all the words of `typed`, or that it ends with, as when a host has put the server's name in
/// front. The likeliest come first.
fn related_names<'a>(typed: &str, names: impl Iterator<Item = Cow<'a, str>>) -> Vec<Cow<'a, str>> {
    const MIN_LETTERS: usize = 3;
    const MAX_WORDS: usize = 16;
    let words = name_parts(typed);
    let joined = words.concat();
    if joined.len() < MIN_LETTERS || words.len() > MAX_WORDS {
        return Vec::new();
    }
    let mut ranked = Vec::new();
    for name in names {
        let own = name_parts(&name);
        let rank = if own.ends_with(&words) || (!own.is_empty() && words.ends_with(&own)) {
            0
        } else if words.iter().all(|word| own.contains(word)) {
            1
        } else if own.concat().contains(&joined)
            || words.iter().all(|word| own.iter().any(|part| part.starts_with(word)))
        {
            2
        } else {
            continue;
        };
        ranked.push(((rank, name.len().abs_diff(typed.len())), name));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, name)| name).collect()
}
