//! Masks a server's stderr as it comes, before it is split into lines or cut.

use super::{
    MAX_SECRET_LENGTH, are_shown,
    search::{Scope, Searcher, apply},
};

/// How much of a line with no end is held before some is let go.
const MAX_HELD: usize = 64 * 1024;

/// Holds back the unfinished last line, and any lines with which a secret of several lines begins.
#[derive(Default)]
pub struct StreamMask {
    held: Vec<u8>,
}

impl StreamMask {
    /// Takes the next bytes, and gives those that are ready, masked. With `at_end`, all are.
    pub fn push(&mut self, bytes: &[u8], at_end: bool) -> Vec<u8> {
        let searcher = if are_shown() { Searcher::default() } else { super::searcher() };
        self.push_with(&searcher, bytes, at_end)
    }

    /// The bytes that have not been given back yet. They are not masked.
    pub fn held(&self) -> &[u8] {
        &self.held
    }

    pub(super) fn push_with(&mut self, searcher: &Searcher, bytes: &[u8], at_end: bool) -> Vec<u8> {
        self.held.extend_from_slice(bytes);
        if searcher.is_empty() {
            return std::mem::take(&mut self.held);
        }
        let mut ready = if at_end { self.held.len() } else { self.ready_length(searcher) };
        if ready == 0 {
            return Vec::new();
        }
        let mut edits = searcher.edits(&self.held, Scope::Free);
        edits.retain(|edit| edit.range.start < ready);
        if let Some(last) = edits.last() {
            ready = ready.max(last.range.end);
        }
        let masked = apply(&self.held[..ready], edits).into_owned();
        self.held.drain(..ready);
        masked
    }

    fn ready_length(&self, searcher: &Searcher) -> usize {
        let lines_end = memchr::memrchr2(b'\n', b'\r', &self.held).map_or(0, |last| last + 1);
        let mut ready = lines_end;
        for secret in searcher.sets.iter().flat_map(|set| &set.multi_line) {
            for line_break in memchr::memchr2_iter(b'\n', b'\r', secret.as_bytes()) {
                if let Some(before) = self.held[..lines_end].strip_suffix(&secret.as_bytes()[..=line_break]) {
                    ready = ready.min(before.len());
                }
            }
        }
        // Of an endless line only the end is held, since a secret may have begun there.
        if self.held.len() - ready > MAX_HELD { self.held.len() - MAX_SECRET_LENGTH } else { ready }
    }
}
