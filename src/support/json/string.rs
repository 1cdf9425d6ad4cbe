//! Decodes JSON strings, even those that hold half a surrogate pair.

use std::{borrow::Cow, fmt};

use serde::{Deserializer, de::Visitor};

const PIECE_BYTES: usize = 64 * 1024;

/// The content of a string that is written with its quotes. `None` for any other value.
#[inline]
pub(super) fn decode(written: &str) -> Option<Cow<'_, str>> {
    let inner = written.strip_prefix('"')?.strip_suffix('"')?;
    if !inner.as_bytes().contains(&b'\\') {
        return Some(Cow::Borrowed(inner));
    }
    let mut text = String::with_capacity(inner.len());
    decode_in_pieces(written, |piece| text.push_str(piece))?;
    Some(Cow::Owned(text))
}

/// Lends the content of a string to `read` piece by piece. serde_json would decode all of it into a buffer first.
pub(super) fn decode_in_pieces(written: &str, mut read: impl FnMut(&str)) -> Option<()> {
    if written.len() <= PIECE_BYTES {
        return with_decoded(written, read);
    }
    let mut rest = written.strip_prefix('"')?.strip_suffix('"')?;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(piece_length(rest));
        with_decoded(&format!("\"{piece}\""), &mut read)?;
        rest = after;
    }
    Some(())
}

/// The first place past [`PIECE_BYTES`] that is inside no character, escape or surrogate pair.
fn piece_length(content: &str) -> usize {
    const ESCAPE_BYTES: usize = r"\u0000".len();
    let bytes = content.as_bytes();
    for at in PIECE_BYTES..bytes.len() {
        let is_between = match bytes[at..] {
            [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', ..] => false,
            [b'\\', ..] => bytes[at - 1] != b'\\',
            _ => content.is_char_boundary(at) && !bytes[at - ESCAPE_BYTES..at].contains(&b'\\'),
        };
        if is_between {
            return at;
        }
    }
    bytes.len()
}

/// Lends the content of a string to `read`.
pub(super) fn with_decoded<T>(written: &str, read: impl FnOnce(&str) -> T) -> Option<T> {
    if !written.starts_with('"') {
        return None;
    }
    serde_json::Deserializer::from_str(written).deserialize_bytes(Wtf8Visitor { read }).ok()
}

/// serde_json decodes a lone surrogate only when asked for bytes, which it then gives as WTF-8.
struct Wtf8Visitor<F> {
    read: F,
}

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for Wtf8Visitor<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<T, E> {
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok((self.read)(text));
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            // A surrogate is three bad bytes, of which only the first is 0xED.
            if chunk.invalid().starts_with(&[0xED]) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok((self.read)(&text))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select};

    use super::*;
    use crate::support::json::tests::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_long_string_is_decoded_as_it_would_be_whole(
            parts in prop::collection::vec(select(vec!["a", "u", "dc00", "é😀", r"\\", r"\n", r"\u00e9", r"\ud83d", r"\uDE00"]), 0..24),
            lead in 0..32_usize,
        ) {
            let written = format!("\"{}{}\"", "x".repeat(PIECE_BYTES - lead), parts.concat());
            prop_assert!(decode(&written).map(Cow::into_owned) == with_decoded(&written, str::to_owned));
        }
    }
}
