//! The first and last lines of a program's output. Python ends a traceback with its cause, and Node begins with it.

use std::collections::VecDeque;

use crate::support::{secret, text::count};

const USUAL_LINES_AT_EACH_END: usize = 20;
/// Far more of a line is kept than shown, so that a secret across the cut is still whole when it is masked.
const MAX_KEPT_BYTES: usize = 64 * 1024;
const MAX_SHOWN_CHARS: usize = 2000;

/// Takes any number of lines in bounded memory. Blank lines are kept, except at the start and the end.
#[derive(Clone, Debug)]
pub struct Excerpt {
    lines_at_each_end: usize,
    first: Vec<Vec<u8>>,
    omitted: usize,
    last: VecDeque<Vec<u8>>,
    /// Blank lines that count only if text follows them.
    pending_blanks: usize,
}

impl Default for Excerpt {
    fn default() -> Self {
        Self::keeping(USUAL_LINES_AT_EACH_END)
    }
}

impl Excerpt {
    pub fn keeping(lines_at_each_end: usize) -> Self {
        Self { lines_at_each_end, first: Vec::new(), omitted: 0, last: VecDeque::new(), pending_blanks: 0 }
    }

    /// Adds a line, given without its line end.
    pub fn push(&mut self, line: &[u8]) {
        if line.trim_ascii().is_empty() {
            if !self.is_empty() {
                self.pending_blanks += 1;
            }
            return;
        }
        for _ in 0..self.pending_blanks {
            self.keep(b"");
        }
        self.pending_blanks = 0;
        self.keep(&line[..line.len().min(MAX_KEPT_BYTES)]);
    }

    fn keep(&mut self, line: &[u8]) {
        if self.first.len() < self.lines_at_each_end {
            self.first.push(line.to_vec());
            return;
        }
        if self.last.len() == self.lines_at_each_end {
            self.last.pop_front();
            self.omitted += 1;
        }
        self.last.push_back(line.to_vec());
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    /// The kept lines, unmasked.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.first.iter().chain(&self.last).map(Vec::as_slice)
    }

    /// Whether a kept line contains the text.
    pub fn mentions(&self, text: &str) -> bool {
        self.lines().any(|line| memchr::memmem::find(line, text.as_bytes()).is_some())
    }

    /// The lines with their layout and with secrets masked. Control characters are left for the view to escape.
    pub fn text(&self) -> String {
        let mut lines = self.first.clone();
        if self.omitted > 0 {
            lines.push(format!("… {} left out", count(self.omitted, "line")).into_bytes());
        }
        lines.extend(self.last.iter().cloned());
        // The lines are masked together, since a secret may span several.
        let joined = lines.join(&b'\n');
        let masked = secret::share_bytes(&joined);
        let shown: Vec<String> = String::from_utf8_lossy(&masked).lines().map(shorten).collect();
        shown.join("\n")
    }
}

fn shorten(line: &str) -> String {
    match line.char_indices().nth(MAX_SHOWN_CHARS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.to_owned(),
    }
}

impl<Line: AsRef<[u8]>> FromIterator<Line> for Excerpt {
    fn from_iter<Lines: IntoIterator<Item = Line>>(lines: Lines) -> Self {
        let mut excerpt = Self::default();
        for line in lines {
            excerpt.push(line.as_ref());
        }
        excerpt
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layout_is_kept_and_outer_blank_lines_are_not() {
        let excerpt = Excerpt::from_iter(["", "  a  b", "", "", "\tc", " ", ""]);
        assert_eq!(excerpt.text(), "  a  b\n\n\n\tc");
    }

    #[test]
    fn the_middle_of_a_long_output_is_counted() {
        let text = Excerpt::from_iter((1..=100).map(|number| number.to_string())).text();
        assert!(text.starts_with("1\n2\n") && text.ends_with("\n99\n100"), "{text}");
        assert!(text.contains("\n20\n… 60 lines left out\n81\n"), "{text}");
    }

    #[test]
    fn a_long_line_never_ends_in_half_a_secret() {
        secret::learn("excerpt-unit-secret");
        let start = "é".repeat(MAX_SHOWN_CHARS - 5);
        let excerpt = Excerpt::from_iter([format!("{start}excerpt-unit-secret and more")]);
        assert_eq!(excerpt.text(), format!("{start}*** a…"));
    }
}
