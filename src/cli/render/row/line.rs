//! Builds the short texts of a row, reading no more of a value than it shows.

use crate::support::json::{Json, Kind};

/// A long argument leaves this much room for each that follows it, up to half the row.
const CHARS_FOR_AN_ARGUMENT: usize = 16;
/// No row shows more of a string, so no more is looked at.
const MAX_WORD_BYTES: usize = 1000;

/// Text that stays on one line, and ends in `…` if it runs out of room.
pub struct Line {
    pub text: String,
    /// How many more characters it takes.
    room: usize,
    pub is_cut: bool,
}

impl Line {
    pub fn new(max_chars: usize) -> Self {
        Self { text: String::with_capacity(max_chars.min(128)), room: max_chars, is_cut: false }
    }

    /// Each run of white space becomes one space.
    pub fn push(&mut self, text: &str) {
        if self.is_cut {
            return;
        }
        if text.len() <= self.room && self.needs_no_change(text) {
            self.room -= text.len();
            self.text += text;
            return;
        }
        for character in text.chars() {
            let is_space = character.is_ascii_whitespace();
            if is_space && (self.text.is_empty() || self.text.ends_with(' ')) {
                continue;
            }
            if self.room == 0 {
                self.text.push('…');
                self.is_cut = true;
                return;
            }
            self.text.push(if is_space { ' ' } else { character });
            self.room -= 1;
        }
    }

    fn needs_no_change(&self, text: &str) -> bool {
        let mut previous = self.text.bytes().last().unwrap_or(b' ');
        text.bytes().all(|byte| {
            let is_kept = byte.is_ascii_graphic() || (byte == b' ' && previous != b' ');
            previous = byte;
            is_kept
        })
    }

    /// Adds a text that may be cut without ending the line.
    pub fn push_at_most(&mut self, text: &str, max_chars: usize) {
        if self.is_cut || max_chars >= self.room {
            return self.push(text);
        }
        let spared = self.room - max_chars;
        self.room = max_chars;
        self.push(text);
        self.room += spared;
        self.is_cut = false;
    }

    /// `key=value` for each member. A string has its quotes only if it might be misread without them.
    pub fn push_members(&mut self, object: Json<'_>, is_shown: impl Fn(&str) -> bool) {
        if !object.is(Kind::Object) {
            return self.push(object.text());
        }
        let max_followers = self.room / 2 / CHARS_FOR_AN_ARGUMENT;
        let mut members = object.members();
        let mut separator = "";
        while let Some((key, value)) = members.next()
            && !self.is_cut
        {
            if !is_shown(&key) {
                continue;
            }
            self.push(separator);
            separator = " ";
            self.push(&key);
            self.push("=");
            let written = bare_word(value).unwrap_or(value.text());
            let spared = members.clone().take(max_followers).count() * CHARS_FOR_AN_ARGUMENT;
            self.push_at_most(written, self.room.saturating_sub(spared).max(CHARS_FOR_AN_ARGUMENT));
        }
    }

    pub fn finish(mut self) -> String {
        self.text.truncate(self.text.trim_ascii_end().len());
        self.text
    }
}

/// A string that is one word, and that is not spelled like a number or another value.
fn bare_word(value: Json<'_>) -> Option<&str> {
    let word = value.text().strip_prefix('"')?.strip_suffix('"')?;
    let starts_as_a_word = word.starts_with(|first: char| first.is_alphabetic() || "/.~_*".contains(first));
    let is_one_word = !word.bytes().take(MAX_WORD_BYTES).any(|byte| matches!(byte, b' ' | b'\\'));
    (starts_as_a_word && is_one_word && !matches!(word, "true" | "false" | "null")).then_some(word)
}
