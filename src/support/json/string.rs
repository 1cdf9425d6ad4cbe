//! Decodes JSON strings, even those that hold half a surrogate pair.

use std::{borrow::Cow, fmt};

use serde::{Deserializer, de::Visitor};

/// The content of a string that is written with its quotes. `None` for any other value.
#[inline]
pub(super) fn decode(written: &str) -> Option<Cow<'_, str>> {
    let inner = written.strip_prefix('"')?.strip_suffix('"')?;
    if inner.as_bytes().contains(&b'\\') {
        with_decoded(written, str::to_owned).map(Cow::Owned)
    } else {
        Some(Cow::Borrowed(inner))
    }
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
