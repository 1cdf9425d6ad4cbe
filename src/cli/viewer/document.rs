//! What a pane shows: styled lines, of which some fold those below them. It knows no width.
//!
//! Every text enters through [`Line::push`], which makes control characters visible.

use std::ops::Range;

use crate::{
    cli::render::{Style, inline},
    support::{
        json::{Json, Kind},
        text::{count, size},
    },
};

const INDENT: usize = 2;
/// A container that is written this briefly stays on one line.
const MAX_INLINE_BYTES: usize = 56;
const MAX_ENVELOPE_MEMBERS: usize = 8;
/// A longer string starts folded if it has no spaces, as Base64 has none.
const MAX_UNBROKEN_BYTES: usize = 400;
/// What one frame or text may take, and what all may. They bound the time that a layout takes, and the memory.
const MAX_PART: Budget = Budget { lines: 20_000, bytes: 1 << 20 };
const MAX_TOTAL: Budget = Budget { lines: 60_000, bytes: 3 << 20 };

#[derive(Default)]
pub struct Line {
    pub indent: usize,
    pub text: String,
    /// Each style, with the offset at which it ends.
    styles: Vec<(Style, usize)>,
    /// How many lines below it belong to it.
    pub children: usize,
    pub is_folded: bool,
    /// What stands for its children while it is folded.
    pub placeholder: String,
    pub is_heading: bool,
    /// Folded, it is one row that has lost its middle.
    pub keeps_both_ends: bool,
}

impl Line {
    pub fn push(&mut self, style: Style, text: &str) -> &mut Self {
        if text.contains('\t') {
            self.text += &inline(&text.replace('\t', "    "));
        } else {
            self.text += &inline(text);
        }
        self.styles.push((style, self.text.len()));
        self
    }

    /// Without children it folds only where it is too long for one row.
    pub fn can_fold(&self) -> bool {
        self.keeps_both_ends || !self.placeholder.is_empty()
    }

    /// The parts of a range of the text that have one style each.
    pub fn parts(&self, range: Range<usize>) -> impl Iterator<Item = (Style, &str)> {
        let mut start = range.start;
        self.styles.iter().filter_map(move |&(style, end)| {
            let part = start..end.min(range.end);
            start = start.max(part.end);
            if part.is_empty() { None } else { Some((style, &self.text[part])) }
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Budget {
    lines: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Document {
    pub lines: Vec<Line>,
    /// The bytes of all lines but the last.
    bytes: usize,
    /// Where the frame or text that is being added must stop.
    limit: Budget,
}

impl Document {
    pub fn add_line(&mut self, indent: usize) -> &mut Line {
        self.bytes += self.lines.last().map_or(0, |line| line.text.len());
        self.lines.push(Line { indent, ..Line::default() });
        self.last_line()
    }

    fn last_line(&mut self) -> &mut Line {
        let last = self.lines.len() - 1;
        &mut self.lines[last]
    }

    /// A heading that folds all that `fill` adds.
    pub fn add_section(&mut self, title: &[(Style, &str)], fill: impl FnOnce(&mut Self)) -> &mut Line {
        let heading = self.lines.len();
        let line = self.add_line(0);
        line.is_heading = true;
        for (style, text) in title {
            line.push(*style, text);
        }
        fill(self);
        self.adopt_since(heading, " …".to_owned())
    }

    fn adopt_since(&mut self, parent: usize, placeholder: String) -> &mut Line {
        let children = self.lines.len() - parent - 1;
        let line = &mut self.lines[parent];
        (line.children, line.placeholder) = (children, placeholder);
        line
    }

    fn start_part(&mut self) {
        self.limit = Budget {
            lines: MAX_TOTAL.lines.min(self.lines.len() + MAX_PART.lines),
            bytes: MAX_TOTAL.bytes.min(self.bytes + MAX_PART.bytes),
        };
    }

    /// How many more bytes the part may take.
    fn room(&self) -> usize {
        if self.lines.len() >= self.limit.lines { 0 } else { self.limit.bytes.saturating_sub(self.bytes) }
    }

    /// Adds as much of a text to the last line as there is room for, and gives the length of the rest.
    fn push_fitting(&mut self, style: Style, text: &str) -> usize {
        let shown = text.floor_char_boundary(self.room());
        self.last_line().push(style, &text[..shown]);
        text.len() - shown
    }

    fn push_cut_mark(&mut self, rest: &str) {
        self.last_line().push(Style::Warn, &format!("… {rest} more; `show -v` prints it whole"));
    }

    /// Text with its own line breaks.
    pub fn add_text(&mut self, indent: usize, style: Style, text: &str) {
        self.start_part();
        self.add_line(indent);
        self.push_lines(indent, style, text, 0);
    }

    /// A log, in which each indented line starts as one row. Wrapped, the frames of a traceback would bury its message.
    pub fn add_log(&mut self, text: &str) {
        let first = self.lines.len();
        self.add_text(0, Style::Plain, text);
        for line in self.lines[first..].iter_mut().filter(|line| line.text.starts_with(' ')) {
            (line.is_folded, line.keeps_both_ends) = (true, true);
        }
    }

    /// Continues the last line with a text, of which `withheld` more bytes were cut already.
    fn push_lines(&mut self, indent: usize, style: Style, text: &str, withheld: usize) {
        let mut rest = text;
        loop {
            let (line, after) = rest.split_once('\n').map_or((rest, None), |(line, after)| (line, Some(after)));
            let line = if after.is_some() { line.strip_suffix('\r').unwrap_or(line) } else { line };
            let cut = self.push_fitting(style, line);
            match after {
                Some(after) if cut == 0 && self.room() > 0 => rest = after,
                _ => {
                    let unshown = cut + after.map_or(0, str::len) + withheld;
                    if unshown > 0 {
                        self.push_cut_mark(&size(unshown));
                    }
                    return;
                }
            }
            self.add_line(indent);
        }
    }

    pub fn add_json(&mut self, value: Json<'_>) {
        self.start_part();
        self.add_line(0);
        self.push_value(0, value);
    }

    /// A JSON-RPC message, with its braces and the members of its envelope on no lines of their own.
    pub fn add_message(&mut self, message: Json<'_>) {
        let total = children(message).count();
        if total > MAX_ENVELOPE_MEMBERS {
            return self.add_json(message);
        }
        self.start_part();
        self.add_line(0).push(Style::Dim, "{");
        let mut is_in_envelope = true;
        for (index, (key, value)) in children(message).enumerate() {
            is_in_envelope &= !value.is(Kind::Object) && value.text().len() <= MAX_INLINE_BYTES;
            if let (true, Some(key)) = (is_in_envelope, key) {
                self.push_token(Style::Dim, key);
                self.last_line().push(Style::Dim, ": ");
                self.push_token(Style::Dim, value);
            } else {
                self.add_line(1);
                self.push_member(1, key, value);
            }
            self.last_line().push(Style::Dim, if index + 1 < total { ", " } else { "}" });
        }
    }

    fn push_member(&mut self, indent: usize, key: Option<Json<'_>>, value: Json<'_>) {
        let first = self.lines.len() - 1;
        self.push_key(key);
        self.push_value(indent, value);
        // Under 2026-07-28 every request has the same long one.
        self.lines[first].is_folded |=
            key.is_some_and(|key| key.text() == r#""_meta""#) && self.lines[first].children > 0;
    }

    fn push_value(&mut self, indent: usize, value: Json<'_>) {
        match value.kind() {
            Kind::String => self.push_string(indent, value),
            Kind::Object | Kind::Array if value.text().len() > MAX_INLINE_BYTES => self.push_container(indent, value),
            _ => self.push_inline(value),
        }
    }

    fn push_inline(&mut self, value: Json<'_>) {
        let (open, close) = match value.kind() {
            Kind::Object => ("{", "}"),
            Kind::Array => ("[", "]"),
            Kind::String => return self.push_token(Style::Text, value),
            _ => return self.push_token(Style::Literal, value),
        };
        self.last_line().push(Style::Plain, open);
        for (index, (key, child)) in children(value).enumerate() {
            if index > 0 {
                self.last_line().push(Style::Plain, ", ");
            }
            self.push_key(key);
            self.push_inline(child);
        }
        self.last_line().push(Style::Plain, close);
    }

    /// A key or a scalar, as it was written.
    fn push_token(&mut self, style: Style, token: Json<'_>) {
        if self.push_fitting(style, token.text()) > 0 {
            self.last_line().push(Style::Warn, "…");
        }
    }

    fn push_key(&mut self, key: Option<Json<'_>>) {
        if let Some(key) = key {
            self.push_token(Style::Key, key);
            self.last_line().push(Style::Plain, ": ");
        }
    }

    fn push_container(&mut self, indent: usize, container: Json<'_>) {
        let (open, close, noun) = if container.is(Kind::Object) { ("{", "}", "key") } else { ("[", "]", "item") };
        let opening = self.lines.len() - 1;
        self.last_line().push(Style::Plain, open);
        let total = children(container).count();
        for (index, (key, child)) in children(container).enumerate() {
            self.add_line(indent + INDENT);
            if self.room() == 0 {
                self.push_cut_mark(&count(total - index, noun));
                break;
            }
            self.push_member(indent + INDENT, key, child);
            if index + 1 < total {
                self.last_line().push(Style::Plain, ",");
            }
        }
        self.add_line(indent).push(Style::Plain, close);
        // In a list of tools or of content, this is what tells one folded item from the next.
        let name = ["name", "uri", "type"].iter().find_map(|key| container.get(key));
        let name = name.filter(|name| name.text().len() <= MAX_INLINE_BYTES).map(|name| format!("{}, ", name.text()));
        self.adopt_since(opening, format!(" {}{} {close}", inline(&name.unwrap_or_default()), count(total, noun)));
    }

    /// A string is shown decoded, so that a traceback or a document in it can be read.
    fn push_string(&mut self, indent: usize, string: Json<'_>) {
        let first = self.lines.len() - 1;
        let (text, withheld) = decoded_start(string, self.room());
        self.last_line().push(Style::Text, "\"");
        self.push_lines(indent + INDENT, Style::Text, &text, withheld);
        self.last_line().push(Style::Text, "\"");
        let more = self.lines.len() - first - 1;
        let placeholder = if more == 0 { size(string.text().len()) } else { count(more + 1, "line") };
        let line = self.adopt_since(first, format!(" … {placeholder}"));
        line.is_folded = text.len() > MAX_UNBROKEN_BYTES && !text.contains([' ', '\n']);
    }
}

/// About `max_bytes` of a string's text, and how many of its written bytes are left out. A huge one is not decoded whole.
fn decoded_start(string: Json<'_>, max_bytes: usize) -> (String, usize) {
    const LONGEST_ESCAPE: usize = r"\ud83d\ude00".len();
    let written = string.text();
    if written.len() > max_bytes + LONGEST_ESCAPE {
        // The cut may fall inside an escape, so it moves on until it does not.
        for cut in max_bytes + 1..=max_bytes + LONGEST_ESCAPE {
            if let Some(start) = written.get(..cut)
                && let Ok(text) = serde_json::from_str(&format!("{start}\""))
            {
                return (text, written.len() - cut);
            }
        }
    }
    (string.plain().into_owned(), 0)
}

/// Members with their keys as written, or elements.
fn children(container: Json<'_>) -> impl Iterator<Item = (Option<Json<'_>>, Json<'_>)> {
    let members = container.members_as_written().map(|(key, value)| (Some(key), value));
    members.chain(container.elements().map(|value| (None, value)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::{
        JsonBuf,
        tests::{any_value, seeded},
    };

    fn document_of(value: &serde_json::Value) -> Document {
        let mut document = Document::default();
        document.add_json(JsonBuf::of(value).view());
        document
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_line_holds_a_control_and_the_first_folds_all(value in any_value(), text in any::<String>()) {
            let document = document_of(&serde_json::json!([value, text, "\u{1b}[2J\u{9b}\r"]));
            prop_assert_eq!(document.lines[0].children + 1, document.lines.len());
            for line in &document.lines {
                prop_assert!(!line.text.contains(char::is_control) && !line.placeholder.contains(char::is_control));
                prop_assert_eq!(&line.parts(0..line.text.len()).map(|(_, part)| part).collect::<String>(), &line.text);
            }
        }
    }

    #[test]
    fn a_huge_value_is_cut_and_says_so() {
        for value in [serde_json::json!("é\n\"".repeat(1 << 19)), serde_json::json!(vec![0; 30_000])] {
            let lines = document_of(&value).lines;
            assert!(lines.len() <= MAX_PART.lines + 2);
            assert!(lines.iter().rev().take(2).any(|line| line.text.contains("more; `show -v` prints it whole")));
        }
    }
}
