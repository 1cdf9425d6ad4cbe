//! The strings and numbers inside a value, each with the jq path that leads to it.

use std::borrow::Cow;

use crate::support::{
    jq,
    json::{Json, Kind, to_text},
};

/// What [`words`] finds, as a regular expression.
pub const WORD_PATTERN: &str = "[A-Za-z0-9_-]+";
/// Past this many, the rest of a value is taken to be data, with no id that a caller would pick.
const MAX_LEAVES: usize = 10_000;

pub struct Leaf<'a> {
    /// Such as `.rows[0].id`. It is empty for the value itself.
    pub path: String,
    /// The same with `[]` for each index.
    pub general_path: String,
    /// The member that holds it. The elements of an array have the array's.
    pub key: String,
    pub value: Json<'a>,
}

impl<'a> Leaf<'a> {
    pub fn text(&self) -> Cow<'a, str> {
        self.value.plain()
    }

    pub fn is_number(&self) -> bool {
        self.value.is(Kind::Number)
    }
}

pub fn leaves(value: Json<'_>) -> Vec<Leaf<'_>> {
    let mut leaves = Vec::new();
    add_leaves(Leaf { path: String::new(), general_path: String::new(), key: String::new(), value }, &mut leaves);
    leaves
}

fn add_leaves<'a>(place: Leaf<'a>, leaves: &mut Vec<Leaf<'a>>) {
    if leaves.len() == MAX_LEAVES {
        return;
    }
    let Leaf { path, general_path, key, value } = &place;
    for (index, value) in value.elements().enumerate().take(MAX_LEAVES) {
        let general_path = format!("{general_path}[]");
        add_leaves(Leaf { path: format!("{path}[{index}]"), general_path, key: key.clone(), value }, leaves);
    }
    for (key, value) in value.members().take(MAX_LEAVES) {
        let step = if jq::is_name(&key) { format!(".{key}") } else { format!("[{}]", to_text(&key)) };
        let general_path = format!("{general_path}{step}");
        add_leaves(Leaf { path: format!("{path}{step}"), general_path, key: key.into(), value }, leaves);
    }
    if matches!(value.kind(), Kind::String | Kind::Number) {
        leaves.push(place);
    }
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').filter(|word| !word.is_empty())
}
