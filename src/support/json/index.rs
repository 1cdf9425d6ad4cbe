//! One pass over valid JSON text, which notes what a view cannot afford to find out each time.
//!
//! It notes where each large value ends, so that a view can step over it without reading it. It also hands the keys of
//! each object to [`Keys`], which finds the duplicates among them.

use super::{
    MAX_DEPTH,
    keys::{Keys, OpenKeys},
    scan::read_string,
};

/// Shorter values are cheaper to scan again than to remember.
const MIN_SPAN_BYTES: usize = 48;

/// A large string or container. `next` is the first span that lies after it.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
    pub next: u32,
}

pub(super) struct Index {
    /// In order of their start.
    pub spans: Vec<Span>,
    pub keys: Keys,
}

/// A container whose closing bracket has not been reached.
#[derive(Clone, Copy, Default)]
struct OpenContainer {
    span: u32,
    /// How many keys belong to the containers around it.
    outer_keys: u32,
}

impl Index {
    /// `None` if the text is nested too deeply.
    pub fn of(text: &str) -> Option<Self> {
        let bytes = text.as_bytes();
        let mut spans: Vec<Span> = Vec::with_capacity(8);
        let mut keys = OpenKeys::new(text);
        let mut open = [OpenContainer::default(); MAX_DEPTH];
        let mut depth = 0;
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            match byte {
                b'"' => {
                    let end = read_string(bytes, start);
                    at = end.offset;
                    if is_before_colon(bytes, at) {
                        keys.add(start..at, !end.is_short_and_plain && bytes[start..at].contains(&b'\\'));
                    }
                    if at - start >= MIN_SPAN_BYTES {
                        let next = spans.len() as u32 + 1;
                        spans.push(Span { start: start as u32, end: at as u32, next });
                    }
                }
                b'{' | b'[' => {
                    *open.get_mut(depth)? = OpenContainer { span: spans.len() as u32, outer_keys: keys.len() as u32 };
                    depth += 1;
                    spans.push(Span { start: start as u32, end: 0, next: 0 });
                }
                b'}' | b']' => {
                    depth = depth.checked_sub(1)?;
                    let OpenContainer { span, outer_keys } = open[depth];
                    keys.close_object(spans[span as usize].start, outer_keys as usize);
                    close_span(&mut spans, span as usize, at);
                }
                _ => {}
            }
        }
        Some(Self { spans, keys: keys.finish() })
    }
}

/// Whether the string that ends at `at` is a key.
#[inline]
fn is_before_colon(text: &[u8], at: usize) -> bool {
    text[at..].iter().find(|byte| **byte > b' ') == Some(&b':')
}

/// Completes the span of a container, or drops it if the container turned out small.
#[inline]
fn close_span(spans: &mut Vec<Span>, span: usize, end: usize) {
    let start = spans[span].start;
    if end - (start as usize) < MIN_SPAN_BYTES {
        spans.truncate(span);
    } else {
        spans[span] = Span { start, end: end as u32, next: spans.len() as u32 };
    }
}
