//! Turns the words of a command line into a JSON object, typed by a schema.

mod split;
mod tree;
mod validate;
mod word;

use std::borrow::Cow;

pub use split::split;
use tree::{Node, Step};
pub use validate::validate;
pub use word::Word;

use crate::{
    schema::{Constraints, Type},
    support::{
        json::{Json, JsonBuf, Kind, MAX_DEPTH, to_text},
        problem::{Code, Problem, Result},
        text::quoted,
    },
};

fn refuse(message: String) -> Problem {
    Problem::new(Code::BadArguments, message)
}

/// Builds the object that the words describe.
pub fn build(words: &[Word], schema: Option<Json<'_>>) -> Result<JsonBuf> {
    let root = Constraints::of(schema);
    let mut tree = Node::default();
    for word in words {
        match word {
            Word::Object(object) => tree.merge(object.view()),
            Word::Literal(key, value) => {
                assign(&mut tree, &root, key, |slot, _| slot.set(value.view().one_line().into()))?
            }
            Word::Text(key, text) => assign(&mut tree, &root, key, |slot, wants| put_text(slot, wants, text, false))?,
            Word::File(key, text) => assign(&mut tree, &root, key, |slot, wants| put_text(slot, wants, text, true))?,
        }
    }
    JsonBuf::parse(tree.into_text()).map_err(|error| refuse(format!("the arguments cannot be sent: {error}")))
}

fn assign(
    tree: &mut Node,
    root: &Constraints,
    key: &str,
    put: impl FnOnce(&mut Node, &Constraints) -> Result<(), String>,
) -> Result<()> {
    let placed = locate(root, key).and_then(|(path, wants)| put(tree.reach(&path)?, &wants));
    placed.map_err(|why| {
        refuse(format!("cannot set {}: {why}", quoted(key))).hint("`call --help` shows the forms of an argument")
    })
}

/// Splits a key into steps. At each level, the longest declared name wins over a split at a dot or bracket.
pub fn locate<'a, 'k>(root: &Constraints<'a>, key: &'k str) -> Result<(Vec<Step<'k>>, Constraints<'a>), String> {
    let (mut path, mut wants, mut rest) = (Vec::new(), root.clone(), key);
    loop {
        let ends = || rest.match_indices(['.', '[']).map(|(at, _)| at).chain([rest.len()]);
        let end = ends().rfind(|&end| wants.declares(&rest[..end])).or(ends().next()).unwrap_or(rest.len());
        let name;
        (name, rest) = rest.split_at(end);
        if name.is_empty() {
            return Err("a name is missing".to_owned());
        }
        wants = wants.member(name);
        path.push(Step::Member(name));
        while let Some(bracketed) = rest.strip_prefix('[').filter(|_| path.len() <= MAX_DEPTH) {
            let (index, after) = bracketed.split_once(']').ok_or("a [ is not closed")?;
            let index = index.parse().map_err(|_| format!("[{index}] is not an index such as [0]"))?;
            wants = wants.element(index);
            path.push(Step::Element(index));
            rest = after;
        }
        if path.len() > MAX_DEPTH {
            return Err(format!("it is nested deeper than the limit of {MAX_DEPTH} levels"));
        }
        match rest.strip_prefix('.') {
            Some(after) => rest = after,
            None if rest.is_empty() => return Ok((path, wants)),
            None => return Err("a ] must be followed by a dot, a [ or the value".to_owned()),
        }
    }
}

fn put_text(slot: &mut Node, wants: &Constraints, text: &str, from_file: bool) -> Result<(), String> {
    let types = wants.types();
    let fit = fit(wants, text, from_file);
    let is_whole = fit.as_ref().is_some_and(|json| json.starts_with('[') || json == "null");
    let takes_elements = types.contains(&Type::Array) && !is_whole;
    let is_broken_list =
        text.starts_with("[\"") || (text.starts_with('[') && text.ends_with(']') && text.contains(','));
    if takes_elements && fit.is_none() && is_broken_list && !from_file {
        return Err(
            "it looks like a list and is not JSON; put the JSON in single quotes, or give one element as name[0]=TEXT"
                .to_owned(),
        );
    }
    if takes_elements && (fit.is_none() || slot.is_assigned()) {
        return slot.push(|index| typed(&wants.element(index), text, from_file));
    }
    if types.is_empty() && slot.is_assigned() {
        return slot.push(|_| typed(wants, text, from_file));
    }
    slot.set(fit.unwrap_or_else(|| to_text(text)))
}

/// The JSON for a text. One that fits no allowed type stays a string, for validation to name.
pub fn typed(wants: &Constraints, text: &str, from_file: bool) -> String {
    fit(wants, text, from_file).unwrap_or_else(|| to_text(text))
}

/// The text as a value of an allowed type.
fn fit(wants: &Constraints, text: &str, from_file: bool) -> Option<String> {
    let types = wants.types();
    if let Some(choice) = wants.choices().into_iter().find(|choice| choice.plain() == text) {
        return Some(choice.one_line().into());
    }
    let takes_string = types.contains(&Type::String);
    let string = || to_text(text);
    if (from_file && (takes_string || types.is_empty())) || types == [Type::String] {
        return Some(string());
    }
    let spelled = if takes_string || types.is_empty() { text.into() } else { respell(text.trim()) };
    let parsed = JsonBuf::parse(&*spelled).ok().filter(|value| value.view().text() == spelled);
    let allowed = |value: &JsonBuf| match value.view().kind() {
        Kind::String => false,
        _ if types.is_empty() => true,
        // Where a string is allowed too, only what cannot be meant as one is converted.
        Kind::Null if takes_string => false,
        _ => types.iter().any(|allowed| allowed.includes(Type::of(value.view()))),
    };
    let converted = parsed.filter(allowed).map(|value| value.view().one_line().into_owned());
    converted.or_else(|| (takes_string || types.is_empty()).then(string))
}

/// JSON's spelling of a number or boolean as people type it: `+5`, `007`, `.5`, `True`.
fn respell(text: &str) -> Cow<'_, str> {
    if let Some(word) = ["true", "false"].into_iter().find(|word| word.eq_ignore_ascii_case(text)) {
        return word.into();
    }
    let (sign, digits) =
        text.strip_prefix('-').map_or(("", text.strip_prefix('+').unwrap_or(text)), |digits| ("-", digits));
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return text.into();
    }
    let digits = digits.trim_start_matches('0');
    format!("{sign}{}{digits}", if digits.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" }).into()
}

#[cfg(test)]
mod tests;
