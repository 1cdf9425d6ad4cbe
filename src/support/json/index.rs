//! One pass over a text, which checks that it is JSON and notes what a view cannot afford to find out each time.
//!
//! It notes where each large value ends, so that a view can step over it without reading it. It also hands the keys of
//! each object to [`Keys`], which finds the duplicates among them.

use super::{
    MAX_DEPTH,
    keys::{Keys, OpenKeys},
    token::{self, Escapes},
};

/// Shorter values are cheaper to scan again than to remember.
const MIN_SPAN_BYTES: usize = 48;
/// In a text up to this long, each container is remembered. That takes little memory, and most messages are looked into
/// many times.
const MAX_SHORT_TEXT_BYTES: usize = 1024;

/// A large string or container. `next` is the first span that lies after it.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
    pub next: u32,
    /// How many elements or members are written in it.
    pub children: u32,
}

pub(super) struct Index {
    /// In order of their start.
    pub spans: Vec<Span>,
    pub keys: Keys,
    pub has_line_breaks: bool,
    pub has_surrogate_escapes: bool,
}

impl Index {
    /// `None` if the text is not one JSON value, or is nested too deeply.
    pub fn of(text: &str) -> Option<Self> {
        let mut pass = Pass {
            text: text.as_bytes(),
            spans: Vec::with_capacity(8),
            keys: OpenKeys::new(text),
            min_container_bytes: if text.len() <= MAX_SHORT_TEXT_BYTES { 0 } else { MIN_SPAN_BYTES },
            has_line_breaks: false,
            has_surrogate_escapes: false,
        };
        let end = pass.value(0, 0)?;
        if pass.next_token(end).is_some() {
            return None;
        }
        let Pass { spans, keys, has_line_breaks, has_surrogate_escapes, .. } = pass;
        Some(Self { spans, keys: keys.finish(), has_line_breaks, has_surrogate_escapes })
    }
}

/// Its methods read one part of the grammar. Each gives the offset after that part, or `None` if it is malformed.
struct Pass<'a> {
    text: &'a [u8],
    spans: Vec<Span>,
    keys: OpenKeys<'a>,
    min_container_bytes: usize,
    has_line_breaks: bool,
    has_surrogate_escapes: bool,
}

impl Pass<'_> {
    /// The offset and the value of the first byte from `at` on that is not white space.
    #[inline(always)]
    fn next_token(&mut self, mut at: usize) -> Option<(usize, u8)> {
        loop {
            match *self.text.get(at)? {
                byte if byte > b' ' => return Some((at, byte)),
                b' ' | b'\t' => {}
                b'\n' | b'\r' => self.has_line_breaks = true,
                control => return Some((at, control)),
            }
            at += 1;
        }
    }

    #[inline(always)]
    fn value(&mut self, at: usize, depth: usize) -> Option<usize> {
        let (start, first) = self.next_token(at)?;
        match first {
            b'"' => Some(self.string(start)?.0),
            b'{' => self.object(start, depth),
            b'[' => self.array(start, depth),
            _ => token::scalar_end(self.text, start),
        }
    }

    #[inline(always)]
    fn string(&mut self, start: usize) -> Option<(usize, Escapes)> {
        let (end, escapes) = token::string_end(self.text, start)?;
        if escapes == Escapes::Surrogates {
            self.has_surrogate_escapes = true;
        }
        if end - start >= MIN_SPAN_BYTES {
            let next = self.spans.len() as u32 + 1;
            self.spans.push(Span { start: start as u32, end: end as u32, next, children: 0 });
        }
        Some((end, escapes))
    }

    fn array(&mut self, start: usize, depth: usize) -> Option<usize> {
        self.container(start, depth, b']', Self::value)
    }

    fn object(&mut self, start: usize, depth: usize) -> Option<usize> {
        let outer_keys = self.keys.len();
        let end = self.container(start, depth, b'}', Self::member)?;
        self.keys.close_object(start as u32, outer_keys);
        Some(end)
    }

    #[inline(always)]
    fn member(&mut self, at: usize, depth: usize) -> Option<usize> {
        let (key_start, b'"') = self.next_token(at)? else { return None };
        let (key_end, escapes) = self.string(key_start)?;
        self.keys.add(key_start..key_end, escapes != Escapes::None);
        let (colon, b':') = self.next_token(key_end)? else { return None };
        self.value(colon + 1, depth)
    }

    /// Reads the children between the bracket at `start` and the `closing` one.
    #[inline(always)]
    fn container(
        &mut self,
        start: usize,
        depth: usize,
        closing: u8,
        child: impl Fn(&mut Self, usize, usize) -> Option<usize>,
    ) -> Option<usize> {
        if depth == MAX_DEPTH {
            return None;
        }
        let span = self.spans.len();
        self.spans.push(Span::default());
        let mut children = 0;
        let (mut at, first) = self.next_token(start + 1)?;
        if first != closing {
            loop {
                let child_end = child(self, at, depth + 1)?;
                children += 1;
                let (offset, after_child) = self.next_token(child_end)?;
                at = offset;
                match after_child {
                    b',' => at += 1,
                    bracket if bracket == closing => break,
                    _ => return None,
                }
            }
        }
        let end = at + 1;
        if end - start < self.min_container_bytes {
            self.spans.truncate(span);
        } else {
            self.spans[span] = Span { start: start as u32, end: end as u32, next: self.spans.len() as u32, children };
        }
        Some(end)
    }
}
