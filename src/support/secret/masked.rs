//! Reading what was masked, for replay and for the rules.

use std::collections::HashMap;

use super::{MASK, class::Class, holds_one};
use crate::support::json::{Json, Kind};

/// Whether masking may have changed this text, so that nothing can be concluded from its content or length.
pub fn is_masked(text: &str) -> bool {
    text.contains(MASK)
}

/// Whether `actual` could be what was recorded, with each mask standing for any text.
pub fn text_matches_masked(recorded: &str, actual: &str) -> bool {
    let Some((first, others)) = recorded.split_once(MASK) else { return recorded == actual };
    let (middle, last) = others.rsplit_once(MASK).unwrap_or(("", others));
    let Some(mut rest) = actual.strip_prefix(first).and_then(|rest| rest.strip_suffix(last)) else { return false };
    for piece in middle.split(MASK) {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}

/// Whether two values are equal but for key order, spelling and what was masked in `recorded`.
/// A string that is only the mask matches a value of any type.
pub fn matches_masked(recorded: Json<'_>, actual: Json<'_>) -> bool {
    if recorded.as_str().is_some_and(|text| text == MASK) {
        return true;
    }
    match (recorded.kind(), actual.kind()) {
        (Kind::String, Kind::String) => text_matches_masked(&recorded.plain(), &actual.plain()),
        (Kind::Array, Kind::Array) => {
            recorded.elements().count() == actual.elements().count()
                && recorded.elements().zip(actual.elements()).all(|(one, other)| matches_masked(one, other))
        }
        (Kind::Object, Kind::Object) => {
            let recorded: HashMap<_, _> = recorded.members().collect();
            let actual: HashMap<_, _> = actual.members().collect();
            recorded.len() == actual.len()
                && recorded.iter().all(|(key, one)| actual.get(key).is_some_and(|other| matches_masked(*one, *other)))
        }
        _ => recorded.canonical() == actual.canonical(),
    }
}

/// Whether two masked texts differ only because a plain word, such as `postgres`, was a password when one of them was
/// made and not when the other was. `later` was masked by this process.
pub fn differs_only_by_plain_secrets(mut earlier: &str, mut later: &str) -> bool {
    while !earlier.is_empty() && !later.is_empty() {
        let (old, new) = (first_token(earlier), first_token(later));
        let was_secret = old == MASK && Class::is_ordinary(new.as_bytes());
        if old != new && !was_secret && !(new == MASK && holds_one(old)) {
            return false;
        }
        earlier = &earlier[old.len()..];
        later = &later[new.len()..];
    }
    earlier == later
}

/// The mask, word or other character that a text starts with.
fn first_token(text: &str) -> &str {
    if text.starts_with(MASK) {
        return MASK;
    }
    let word_length = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    &text[..text.ceil_char_boundary(word_length.max(1))]
}
