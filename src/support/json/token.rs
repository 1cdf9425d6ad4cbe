//! Checks the strings, numbers and words of a text that may not be JSON. Each function gives `None` for a malformed one.

use super::scan::{Skimmed, bytes_before_special, skim_string};

/// How much of a long string is tested at once.
const BLOCK_BYTES: usize = 32;
/// How far a string is read from one escape to the next, before blocks are tried again.
const STRETCH_BYTES: usize = 64;

/// The most notable escapes that a string may have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Escapes {
    None,
    Ordinary,
    /// `\uD800` to `\uDFFF`
    Surrogates,
}

/// The offset after the string that opens at `start`.
#[inline(always)]
pub(super) fn string_end(text: &[u8], start: usize) -> Option<(usize, Escapes)> {
    match skim_string(text, start) {
        Skimmed::End(end) => Some((end, Escapes::None)),
        Skimmed::PlainUpTo(at) => rest_of_string(text, at),
    }
}

/// Goes on from `at`, before which the string has no escape.
fn rest_of_string(text: &[u8], mut at: usize) -> Option<(usize, Escapes)> {
    let mut escapes = Escapes::None;
    loop {
        // A block would take the second half of `\\` for the start of an escape.
        if text[at - 1] != b'\\' {
            at = skip_ordinary_blocks(text, at, &mut escapes);
        }
        let stretch_end = at + STRETCH_BYTES;
        while at < stretch_end {
            match *text.get(at)? {
                b'"' => return Some((at + 1, escapes)),
                b'\\' => at = escape_end(text, at, &mut escapes)?,
                ..b' ' => return None,
                _ => at += text[at..].first_chunk().map_or(1, |chunk| bytes_before_special(*chunk)),
            }
        }
    }
}

/// Steps over blocks that hold only plain text and the commonest escapes, and stops outside any escape.
fn skip_ordinary_blocks(text: &[u8], mut at: usize, escapes: &mut Escapes) -> usize {
    let start = at;
    while let Some(window) = text[at - 1..].first_chunk::<{ BLOCK_BYTES + 1 }>() {
        // With no branch in it, this loop becomes a few vector instructions.
        let mut is_ordinary = true;
        for position in 0..BLOCK_BYTES {
            let (before, byte) = (window[position], window[position + 1]);
            let is_escaped = before == b'\\';
            let is_plain = (byte >= b' ') & (byte != b'"');
            let ends_escape = (byte == b'"') | (byte == b'n') | (byte == b'r') | (byte == b't');
            is_ordinary &= (is_escaped & ends_escape) | (!is_escaped & is_plain);
        }
        if !is_ordinary {
            break;
        }
        at += BLOCK_BYTES;
    }
    if *escapes == Escapes::None && memchr::memchr(b'\\', &text[start..at]).is_some() {
        *escapes = Escapes::Ordinary;
    }
    if text[at - 1] == b'\\' { at - 1 } else { at }
}

/// The offset after the escape at `start`.
#[inline(always)]
fn escape_end(text: &[u8], start: usize, escapes: &mut Escapes) -> Option<usize> {
    let (length, kind) = match text[start + 1..] {
        [b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => {
            let is_surrogate = a.eq_ignore_ascii_case(&b'd') & (b >= b'8');
            (6, if is_surrogate { Escapes::Surrogates } else { Escapes::Ordinary })
        }
        [b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => (2, Escapes::Ordinary),
        _ => return None,
    };
    *escapes = kind.max(*escapes);
    Some(start + length)
}

/// The offset after the number, `true`, `false` or `null` at `start`.
#[inline]
pub(super) fn scalar_end(text: &[u8], start: usize) -> Option<usize> {
    let word_end = |word: &[u8]| text[start..].starts_with(word).then_some(start + word.len());
    match text[start] {
        b't' => word_end(b"true"),
        b'f' => word_end(b"false"),
        b'n' => word_end(b"null"),
        b'-' => unsigned_end(text, start + 1),
        _ => unsigned_end(text, start),
    }
}

#[inline]
fn unsigned_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = if text.get(start) == Some(&b'0') { start + 1 } else { digits_end(text, start)? };
    if text.get(at) == Some(&b'.') {
        at = digits_end(text, at + 1)?;
    }
    if matches!(text.get(at), Some(b'e' | b'E')) {
        let has_sign = matches!(text.get(at + 1), Some(b'+' | b'-'));
        at = digits_end(text, at + 1 + usize::from(has_sign))?;
    }
    Some(at)
}

/// There must be at least one.
#[inline]
fn digits_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    while text.get(at).is_some_and(u8::is_ascii_digit) {
        at += 1;
    }
    (at > start).then_some(at)
}
