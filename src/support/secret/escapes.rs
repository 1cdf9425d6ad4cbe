//! Undoes one layer of escapes, and traces a place in the result back to the text as it was written.

use memchr::memchr_iter;

use super::search::Edit;

#[derive(Clone, Copy)]
pub enum Escapes {
    /// Those of JSON, and the `\'` and `\xNN` with which Python and others print strings.
    Backslash,
    Percent,
}

struct Escape {
    start: usize,
    end: usize,
    meaning: Meaning,
}

#[derive(Clone, Copy)]
enum Meaning {
    Byte(u8),
    Character(char),
}

impl Meaning {
    fn length(self) -> usize {
        match self {
            Self::Byte(_) => 1,
            Self::Character(character) => character.len_utf8(),
        }
    }
}

impl Escapes {
    /// `None` if the text has no escape.
    pub fn decode(self, written: &[u8]) -> Option<Vec<u8>> {
        let mut next = Some(self.next(written, 0)?);
        let mut decoded = Vec::with_capacity(written.len());
        let mut copied = 0;
        while let Some(escape) = next {
            decoded.extend_from_slice(&written[copied..escape.start]);
            match escape.meaning {
                Meaning::Byte(byte) => decoded.push(byte),
                Meaning::Character(character) => decoded.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            }
            copied = escape.end;
            next = self.next(written, copied);
        }
        decoded.extend_from_slice(&written[copied..]);
        Some(decoded)
    }

    /// Moves edits of the decoded text, which are in order and apart, to the written text. None then splits an escape.
    pub fn trace_back(self, written: &[u8], edits: &mut [Edit]) {
        // The same place in both texts, just after an escape.
        let mut written_at = 0;
        let mut decoded_at = 0;
        let mut next = self.next(written, 0);
        for offset in edits.iter_mut().flat_map(|edit| [&mut edit.range.start, &mut edit.range.end]) {
            while let Some(escape) = &next
                && decoded_at + (escape.start - written_at) < *offset
            {
                decoded_at += escape.start - written_at + escape.meaning.length();
                written_at = escape.end;
                next = self.next(written, written_at);
            }
            *offset = written_at + offset.saturating_sub(decoded_at);
        }
    }

    fn next(self, text: &[u8], from: usize) -> Option<Escape> {
        let rest = &text[from..];
        match self {
            Self::Backslash => memchr_iter(b'\\', rest).find_map(|at| backslash_escape(text, from + at)),
            Self::Percent => memchr_iter(b'%', rest).find_map(|at| byte_escape(text, from + at, "%")),
        }
    }
}

fn backslash_escape(text: &[u8], start: usize) -> Option<Escape> {
    let byte = match *text.get(start + 1)? {
        b'u' => return unicode_escape(text, start),
        b'x' => return byte_escape(text, start, "\\x"),
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'b' => 0x08,
        b'f' => 0x0C,
        itself @ (b'"' | b'\'' | b'\\' | b'/') => itself,
        _ => return None,
    };
    Some(Escape { start, end: start + 2, meaning: Meaning::Byte(byte) })
}

fn byte_escape(text: &[u8], start: usize, prefix: &str) -> Option<Escape> {
    let end = start + prefix.len() + 2;
    let byte = hexadecimal(text.get(end - 2..end)?)? as u8;
    Some(Escape { start, end, meaning: Meaning::Byte(byte) })
}

/// `\uXXXX`, or two that make a surrogate pair. Half a pair is U+FFFD.
fn unicode_escape(text: &[u8], start: usize) -> Option<Escape> {
    const LENGTH: usize = 6;
    let unit = |at: usize| hexadecimal(text.get(at..at + LENGTH)?.strip_prefix(b"\\u")?);
    let units = [unit(start)?, unit(start + LENGTH).unwrap_or_default()];
    let character = char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
    Some(Escape { start, end: start + LENGTH * character.len_utf16(), meaning: Meaning::Character(character) })
}

fn hexadecimal(digits: &[u8]) -> Option<u16> {
    let mut value = 0;
    for &digit in digits {
        value = value * 16 + char::from(digit).to_digit(16)? as u16;
    }
    Some(value)
}
