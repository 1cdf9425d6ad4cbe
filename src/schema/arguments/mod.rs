//! Turns the words of a command line into a JSON object, typed by a schema.
//!
//! `split` cuts a line into words, and `word` tells their forms apart. For each word, [`build`] finds the place that
//! its key names, has `typing` choose the JSON for its text, and puts that in a `tree`. [`validate`] then decides
//! whether the object may be sent.

mod arm;
mod defaults;
mod spell;
mod split;
mod tree;
mod typing;
mod validate;
mod word;

use std::cell::LazyCell;

pub use defaults::{WithDefaults, with_defaults};
pub use spell::spell;
pub use split::{Splitter, split};
use tree::{Node, Step};
use typing::Source;
pub use validate::validate;
pub use word::Word;

use crate::{
    schema::{Constraints, Type},
    support::{
        json::{Json, JsonBuf, MAX_DEPTH, to_text},
        problem::{Code, Problem, Result},
        text::quoted,
    },
};

fn bad_arguments(message: String) -> Problem {
    Problem::new(Code::BadArguments, message)
}

/// Builds the object that the words describe.
pub fn build(words: &[Word], schema: Option<Json<'_>>) -> Result<JsonBuf> {
    let root = Constraints::of(schema);
    let draft = LazyCell::new(|| arm::draft(words, &root));
    let mut tree = Node::default();
    for word in words {
        let (key, given) = match word {
            Word::Object(object) => {
                tree.merge(object.view());
                continue;
            }
            Word::Literal(key, json) => (key, Given::Json(json.view())),
            Word::Text(key, text) => (key, Given::Text(text, Source::Word)),
            Word::File(key, text) => (key, Given::Text(text, Source::File)),
        };
        let cannot_set = |why: String| {
            bad_arguments(format!("cannot set {}: {why}", quoted(key)))
                .hint("`call --help` shows the forms of an argument")
        };
        let (path, mut constraints) = locate(&root, key).map_err(cannot_set)?;
        if arm::decides_type(&constraints) {
            constraints = arm::chosen_at(&root, &path, draft.view()).0;
        }
        let slot = tree.reach(&path).map_err(cannot_set)?;
        match given {
            Given::Json(json) => slot.set(json.one_line().into()).map_err(cannot_set)?,
            Given::Text(text, source) => put_text(slot, &constraints, text, source).map_err(cannot_set)?,
        }
    }
    JsonBuf::parse(tree.into_text()).map_err(|error| bad_arguments(format!("the arguments cannot be sent: {error}")))
}

/// What a word gives for its key.
enum Given<'a> {
    Json(Json<'a>),
    Text(&'a str, Source),
}

/// Splits a key such as `rows[0].id` into steps, and gives the constraints at their end.
pub fn locate<'a, 'k>(root: &Constraints<'a>, key: &'k str) -> Result<(Vec<Step<'k>>, Constraints<'a>), String> {
    let mut path = Vec::new();
    let mut constraints = root.clone();
    let mut rest = key;
    loop {
        let name = leading_name(&constraints, rest);
        if name.is_empty() {
            return Err("a name is missing".to_owned());
        }
        constraints = constraints.member(name);
        path.push(Step::Member(name));
        rest = &rest[name.len()..];
        while path.len() <= MAX_DEPTH
            && let Some(bracketed) = rest.strip_prefix('[')
        {
            let (index, after) = bracketed.split_once(']').ok_or("a [ is not closed")?;
            let step = bracketed_step(&constraints, index)?;
            constraints = match step {
                Step::Element(index) => constraints.element(index),
                Step::Member(name) => constraints.member(name),
            };
            path.push(step);
            rest = after;
        }
        if path.len() > MAX_DEPTH {
            return Err(format!("it is nested deeper than the limit of {MAX_DEPTH} levels"));
        }
        if rest.is_empty() {
            return Ok((path, constraints));
        }
        rest = rest.strip_prefix('.').ok_or("a ] must be followed by a dot, a [ or the value")?;
    }
}

/// An index, or a key as in `labels[app.name]`, with or without the quotes that a shell removes.
fn bracketed_step<'k>(container: &Constraints, text: &'k str) -> Result<Step<'k>, String> {
    if let Some(name) = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)) {
        return Ok(Step::Member(name));
    }
    if let Ok(index) = text.parse() {
        return Ok(Step::Element(index));
    }
    if text.is_empty() || container.types().contains(&Type::Array) {
        return Err(format!("[{text}] is not an index such as [0]"));
    }
    Ok(Step::Member(text))
}

/// The name that a key starts with. The longest declared one wins over a split at the first dot or bracket.
fn leading_name<'k>(object: &Constraints, key: &'k str) -> &'k str {
    // Each try reads the whole name, so a key of nothing but dots must not get one for each.
    let mut names: Vec<&str> = key.match_indices(['.', '[']).take(MAX_DEPTH).map(|(end, _)| &key[..end]).collect();
    names.push(key);
    if let Some(declared) = names.iter().rfind(|name| object.declares(name)) {
        return declared;
    }
    names.iter().find(|name| is_key_of_map(object, name, &key[name.len()..])).unwrap_or(&names[0])
}

/// Whether the value under this key of a map can hold what follows. If not, the key goes on past the dot.
fn is_key_of_map(map: &Constraints, name: &str, rest: &str) -> bool {
    let value = map.member(name);
    let types = value.types();
    match rest.strip_prefix('.') {
        Some(inner) => {
            let next = inner.split(['.', '[']).next().unwrap_or(inner);
            let takes_any =
                value.invites_other_members() && (!types.is_empty() || map.keyword("patternProperties").is_none());
            (types.is_empty() || types.contains(&Type::Object))
                && (takes_any || value.declares(next) || value.declares(inner))
        }
        None if rest.is_empty() => {
            !types.is_empty() && (!types.contains(&Type::Object) || value.keyword("properties").is_none())
        }
        None => true,
    }
}

/// Sets a slot to a text, or adds the text as an element where an array is meant.
fn put_text(slot: &mut Node, constraints: &Constraints, text: &str, source: Source) -> Result<(), String> {
    let types = constraints.types();
    let whole_value = typing::as_allowed_type(constraints, text, source);
    let stands_for_array = whole_value.as_ref().is_some_and(|json| json.starts_with('[') || json == "null");
    let may_be_element = types.contains(&Type::Array) && !stands_for_array;
    if may_be_element && whole_value.is_none() && source == Source::Word && looks_like_list(text) {
        return Err(
            "it looks like a list and is not JSON; put the JSON in single quotes, or give one element as name[0]=TEXT"
                .to_owned(),
        );
    }
    if may_be_element && (whole_value.is_none() || slot.is_assigned()) {
        slot.push(|index| {
            typing::as_allowed_type(&constraints.element(index), text, source).unwrap_or_else(|| to_text(text))
        });
        return Ok(());
    }
    // A text that fits no allowed type stays a string, for validation to name.
    let json = whole_value.unwrap_or_else(|| to_text(text));
    if types.is_empty() && slot.is_assigned() {
        slot.push(|_| json);
        return Ok(());
    }
    slot.set(json)
}

fn looks_like_list(text: &str) -> bool {
    text.starts_with("[\"")
        || text.starts_with("['")
        || (text.starts_with('[') && text.ends_with(']') && text.contains(','))
}

#[cfg(test)]
mod tests;
