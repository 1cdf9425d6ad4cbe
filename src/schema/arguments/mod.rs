//! Turns the words of a command line into a JSON object, typed by a schema.
//!
//! `split` cuts a line into words, and `word` tells their forms apart. For each word, [`build`] finds the place that
//! its key names, has `typing` choose the JSON for its text, and puts that in a `tree`. [`validate`] then decides
//! whether the object may be sent.

mod spell;
mod split;
mod tree;
mod typing;
mod validate;
mod word;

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
    let mut tree = Node::default();
    for word in words {
        match word {
            Word::Object(object) => tree.merge(object.view()),
            Word::Literal(key, json) => assign(&mut tree, &root, key, Given::Json(json.view()))?,
            Word::Text(key, text) => assign(&mut tree, &root, key, Given::Text(text, Source::Word))?,
            Word::File(key, text) => assign(&mut tree, &root, key, Given::Text(text, Source::File))?,
        }
    }
    JsonBuf::parse(tree.into_text()).map_err(|error| bad_arguments(format!("the arguments cannot be sent: {error}")))
}

/// What a word gives for its key.
enum Given<'a> {
    Json(Json<'a>),
    Text(&'a str, Source),
}

fn assign(tree: &mut Node, root: &Constraints, key: &str, given: Given<'_>) -> Result<()> {
    let cannot_set = |why: String| {
        bad_arguments(format!("cannot set {}: {why}", quoted(key))).hint("`call --help` shows the forms of an argument")
    };
    let (path, constraints) = locate(root, key).map_err(cannot_set)?;
    let slot = tree.reach(&path).map_err(cannot_set)?;
    match given {
        Given::Json(json) => slot.set(json.one_line().into()).map_err(cannot_set),
        Given::Text(text, source) => put_text(slot, &constraints, text, source).map_err(cannot_set),
    }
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
            let index = index.parse().map_err(|_| format!("[{index}] is not an index such as [0]"))?;
            constraints = constraints.element(index);
            path.push(Step::Element(index));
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

/// The name that a key starts with. The longest declared one wins over a split at the first dot or bracket.
fn leading_name<'k>(object: &Constraints, key: &'k str) -> &'k str {
    // Each try reads the whole name, so a key of nothing but dots must not get one for each.
    let mut names: Vec<&str> = key.match_indices(['.', '[']).take(MAX_DEPTH).map(|(end, _)| &key[..end]).collect();
    names.push(key);
    names.iter().rfind(|name| object.declares(name)).unwrap_or(&names[0])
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
    text.starts_with("[\"") || (text.starts_with('[') && text.ends_with(']') && text.contains(','))
}

#[cfg(test)]
mod tests;
