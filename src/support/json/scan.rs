//! Finds the end of a string or container by reading it.

/// How much of a string is read before a vector search takes over. Most strings end before that has paid for itself.
const SHORT_STRING_BYTES: usize = 32;

pub(super) struct StringEnd {
    /// The offset after the closing quote, or the end of the text.
    pub offset: usize,
    /// Whether the string has no escape. Only the start of a long string is searched, so it never counts as plain.
    pub is_short_and_plain: bool,
}

/// Reads the string that opens at `start`.
#[inline(always)]
pub(super) fn read_string(text: &[u8], start: usize) -> StringEnd {
    let mut at = start + 1;
    while at < start + SHORT_STRING_BYTES
        && let Some(chunk) = text.get(at..).and_then(<[u8]>::first_chunk)
    {
        let plain_bytes = bytes_before_quote_or_backslash(*chunk);
        at += plain_bytes;
        match chunk.get(plain_bytes) {
            Some(b'"') => return StringEnd { offset: at + 1, is_short_and_plain: true },
            Some(_) => break,
            None => {}
        }
    }
    StringEnd { offset: search_closing_quote(text, at), is_short_and_plain: false }
}

/// The offset after the string that opens at `start`, or the end of the text.
#[inline]
pub(super) fn string_end(text: &[u8], start: usize) -> usize {
    read_string(text, start).offset
}

/// Tests eight bytes at once, as one integer. The answer is 8 if none is a quote or a backslash.
#[inline]
fn bytes_before_quote_or_backslash(chunk: [u8; 8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    const HIGH_BITS: u64 = ONES << 7;
    // The XOR turns a matching byte into zero. The first zero is the first byte that gains its high bit by losing 1.
    let mark_first = |wanted: u8| {
        let differences = u64::from_le_bytes(chunk) ^ (ONES * u64::from(wanted));
        differences.wrapping_sub(ONES) & !differences & HIGH_BITS
    };
    (mark_first(b'"') | mark_first(b'\\')).trailing_zeros() as usize / 8
}

/// The offset after the first quote from `at` on that is not escaped. `at` must not be in the middle of an escape.
fn search_closing_quote(text: &[u8], mut at: usize) -> usize {
    while let Some(offset) = text.get(at..).and_then(|rest| memchr::memchr(b'"', rest)) {
        let backslashes = text[at..at + offset].iter().rev().take_while(|&&byte| byte == b'\\').count();
        at += offset + 1;
        if backslashes % 2 == 0 {
            return at;
        }
    }
    text.len()
}

/// The offset after the value that starts at `start` in valid JSON text.
#[inline]
pub(super) fn value_end(text: &[u8], start: usize) -> usize {
    let rest = &text[start..];
    let length = match text[start] {
        b'"' => return string_end(text, start),
        b'{' | b'[' => Nesting::default().closes_at(rest),
        _ => rest.iter().position(|byte| matches!(byte, b',' | b'}' | b']') || byte.is_ascii_whitespace()),
    };
    start + length.unwrap_or(rest.len())
}

/// Counts brackets outside strings, to find the end of a container that comes in pieces.
#[derive(Default)]
pub struct Nesting {
    depth: usize,
}

impl Nesting {
    /// The offset in `piece` after the bracket that closes the outermost container.
    pub fn closes_at(&mut self, piece: &[u8]) -> Option<usize> {
        let mut at = 0;
        while let Some(&byte) = piece.get(at) {
            at = if byte == b'"' { string_end(piece, at) } else { at + 1 };
            match byte {
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth <= 1 => return Some(at),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}
