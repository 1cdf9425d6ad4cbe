//! Finds the end of a string or container by reading it.

/// How much of a string is read before a vector search takes over. Most strings end before that has paid for itself.
const SHORT_STRING_BYTES: usize = 48;

/// The offset after the string that opens at `start`, or the end of the text.
#[inline(always)]
pub(super) fn string_end(text: &[u8], start: usize) -> usize {
    match skim_string(text, start) {
        Skimmed::End(end) => end,
        Skimmed::PlainUpTo(at) => search_closing_quote(text, at),
    }
}

pub(super) enum Skimmed {
    /// The offset after a short string that has no escape or control character.
    End(usize),
    /// Any other string has none before this offset.
    PlainUpTo(usize),
}

/// Reads the start of the string that opens at `start`.
#[inline(always)]
pub(super) fn skim_string(text: &[u8], start: usize) -> Skimmed {
    let mut at = start + 1;
    while at < start + SHORT_STRING_BYTES
        && let Some(chunk) = text.get(at..).and_then(<[u8]>::first_chunk)
    {
        let plain_bytes = bytes_before_special(*chunk);
        match chunk.get(plain_bytes) {
            Some(b'"') => return Skimmed::End(at + plain_bytes + 1),
            Some(_) => break,
            None => at += chunk.len(),
        }
    }
    Skimmed::PlainUpTo(at)
}

/// Tests eight bytes at once, as one integer. The answer is 8 if none is a quote, a backslash or a control character.
#[inline(always)]
pub(super) fn bytes_before_special(chunk: [u8; 8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    const HIGH_BITS: u64 = ONES << 7;
    // The first byte below the bound is the first that gains its high bit by losing that much.
    let mark_first_below = |bytes: u64, bound: u8| bytes.wrapping_sub(ONES * u64::from(bound)) & !bytes & HIGH_BITS;
    let bytes = u64::from_le_bytes(chunk);
    // The XOR turns a matching byte into zero.
    let mark_first = |wanted: u8| mark_first_below(bytes ^ (ONES * u64::from(wanted)), 1);
    (mark_first(b'"') | mark_first(b'\\') | mark_first_below(bytes, b' ')).trailing_zeros() as usize / 8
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
#[inline(always)]
pub(super) fn value_end(text: &[u8], start: usize) -> usize {
    let rest = &text[start..];
    let length = match rest[0] {
        b'"' => return string_end(text, start),
        b'{' | b'[' => Nesting::default().closes_at(rest),
        b't' | b'n' => Some("true".len()),
        b'f' => Some("false".len()),
        _ => rest.iter().position(|byte| matches!(byte, b',' | b'}' | b']' | ..=b' ')),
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
