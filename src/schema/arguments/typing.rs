//! Chooses the JSON for a text, by the types that its place allows.
//!
//! Where no string is allowed, any usual spelling of a number or boolean is understood. Where one is, the text is
//! converted only if that loses nothing: `1234e56` may be a commit and `1.10` a version.

use std::borrow::Cow;

use crate::{
    schema::{Constraints, Type},
    support::json::{Json, JsonBuf, Kind, to_text},
};

/// Where a text comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Word,
    /// The text of a file is a string wherever one is allowed.
    File,
}

/// The JSON for a text, if it can be read as a value of an allowed type.
pub fn as_allowed_type(constraints: &Constraints, text: &str, source: Source) -> Option<String> {
    if let Some(choice) = constraints.choice_spelled(text) {
        return Some(choice.one_line().into());
    }
    let types = constraints.types();
    if !types.is_empty() && !types.contains(&Type::String) {
        let value = parse_as(&types, &respell(text.trim()))?;
        return Some(value.view().one_line().into());
    }
    if source == Source::Word
        && types != [Type::String]
        && let Some(value) = parse_as(&types, text)
        && !is_meant_as_string(constraints, value.view())
    {
        return Some(value.view().one_line().into());
    }
    Some(to_text(text))
}

/// The value that a text is the JSON of, if that is not a string and is of one of these types. None stands for all.
fn parse_as(types: &[Type], text: &str) -> Option<JsonBuf> {
    let parsed = JsonBuf::parse(text).ok()?;
    let value = parsed.view();
    let has_space_around = value.text() != text;
    let is_allowed = types.is_empty() || types.iter().any(|allowed| allowed.includes(Type::of(value)));
    if has_space_around || value.is(Kind::String) || !is_allowed {
        return None;
    }
    Some(parsed)
}

/// Whether a word that could be this value or a string is more likely the string.
fn is_meant_as_string(constraints: &Constraints, value: Json<'_>) -> bool {
    match value.kind() {
        Kind::Null => constraints.types().contains(&Type::String),
        Kind::Number => !is_plain_spelling(value.text()) && constraints.may_take_string(value.text()),
        _ => false,
    }
}

/// Whether a JSON number has no exponent, and no zero or sign that its value does without.
fn is_plain_spelling(number: &str) -> bool {
    let has_padded_fraction = number.contains('.') && number.ends_with('0');
    !number.contains(['e', 'E']) && !has_padded_fraction && number != "-0"
}

/// JSON's spelling of a number or boolean as people type it: `+5`, `007`, `.5`, `True`.
fn respell(text: &str) -> Cow<'_, str> {
    if let Some(word) = ["true", "false"].into_iter().find(|word| word.eq_ignore_ascii_case(text)) {
        return word.into();
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return text.into();
    }
    let digits = digits.trim_start_matches('0');
    let leading_zero = if digits.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    format!("{sign}{leading_zero}{digits}").into()
}
