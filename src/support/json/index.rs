//! Finds where values end, so that a view can step over a large one without reading it.

use super::MAX_DEPTH;

/// Shorter values are cheaper to scan again than to remember.
const WORTH_REMEMBERING: usize = 48;

/// A large string or container. `next` is the first span that lies after it.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
    pub next: u32,
}

/// The spans of valid JSON text in order of their start, or `None` if it is nested too deeply.
pub(super) fn spans(text: &[u8]) -> Option<Vec<Span>> {
    let mut spans: Vec<Span> = Vec::with_capacity(8);
    let (mut open, mut depth) = ([0u32; MAX_DEPTH], 0);
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => {
                at = string_end(text, start);
                if at - start >= WORTH_REMEMBERING {
                    let next = spans.len() as u32 + 1;
                    spans.push(Span { start: start as u32, end: at as u32, next });
                }
            }
            b'{' | b'[' if depth == MAX_DEPTH => return None,
            b'{' | b'[' => {
                open[depth] = spans.len() as u32;
                depth += 1;
                spans.push(Span { start: start as u32, end: 0, next: 0 });
            }
            b'}' | b']' => {
                depth = depth.checked_sub(1)?;
                let (slot, next) = (open[depth] as usize, spans.len() as u32);
                if at - (spans[slot].start as usize) < WORTH_REMEMBERING {
                    spans.truncate(slot);
                } else {
                    spans[slot] = Span { end: at as u32, next, ..spans[slot] };
                }
            }
            _ => {}
        }
    }
    Some(spans)
}

/// The offset after the string that opens at `start`, or the end of the text.
#[inline]
pub(super) fn string_end(text: &[u8], start: usize) -> usize {
    // Most strings are keys, which end before a vector search has paid for itself.
    let mut at = start + 1;
    let near = text.len().min(start + 24);
    while at < near {
        match text[at] {
            b'"' => return at + 1,
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    while let Some(offset) = text.get(at..).and_then(|rest| memchr::memchr(b'"', rest)) {
        let backslashes = text[at..at + offset].iter().rev().take_while(|&&b| b == b'\\').count();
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
    match text[start] {
        b'"' => string_end(text, start),
        b'{' | b'[' => start + Nesting::default().closes_at(&text[start..]).unwrap_or(text.len() - start),
        _ => {
            let ends = |byte: &u8| matches!(byte, b',' | b'}' | b']') || byte.is_ascii_whitespace();
            text[start..].iter().position(ends).map_or(text.len(), |length| start + length)
        }
    }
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
