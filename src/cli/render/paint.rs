//! Colour, layout, and making text safe for a terminal.

use std::borrow::Cow;

use colored::Colorize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

#[derive(Clone, Copy)]
pub enum Style {
    Plain,
    Bold,
    Dim,
    Bad,
    Warn,
    Good,
    Name,
    Key,
    Text,
    Literal,
}

/// Paints text for one stream. Whatever it is given comes out as text, never as a control sequence.
#[derive(Clone, Copy)]
pub struct Paint {
    pub has_color: bool,
    pub is_terminal: bool,
    pub width: usize,
}

impl Paint {
    pub const PLAIN: Self = Self { has_color: false, is_terminal: false, width: 100 };

    /// Text on one line.
    pub fn styled(self, style: Style, text: &str) -> String {
        self.escaped(style, &inline(text)).into_owned()
    }

    /// Text that is safe already.
    pub(super) fn escaped(self, style: Style, text: &str) -> Cow<'_, str> {
        if !self.has_color || text.is_empty() {
            return text.into();
        }
        let painted = match style {
            Style::Plain => return text.into(),
            Style::Bold => text.bold(),
            Style::Dim => text.dimmed(),
            Style::Bad => text.red().bold(),
            Style::Warn => text.yellow().bold(),
            Style::Good => text.green().bold(),
            Style::Name => text.cyan().bold(),
            Style::Key => text.blue(),
            Style::Text => text.green(),
            Style::Literal => text.magenta(),
        };
        painted.to_string().into()
    }

    pub fn dim(self, text: &str) -> String {
        self.styled(Style::Dim, text)
    }

    pub fn bold(self, text: &str) -> String {
        self.styled(Style::Bold, text)
    }

    /// Text that starts at `column` and keeps to it. It is wrapped only on a terminal, so that
    /// logs and searches see whole lines.
    pub fn block(self, column: usize, text: &str) -> String {
        let text = visible(text.trim_end());
        let width = self.width.saturating_sub(column).max(30);
        if self.is_terminal { indent(&wrap(&text, width), column) } else { indent(&text, column) }
    }
}

/// Control characters, and those that reorder the text around them.
pub(super) fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// Shows each unsafe character as an escape, unless `keeps` wants it. `keeps` also gets the text that follows.
fn escape(text: &str, keeps: impl Fn(char, &str) -> bool) -> Cow<'_, str> {
    // With no early exit, many bytes are tested at once.
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut shown = String::new();
    let mut copied = 0;
    for (start, found) in text.match_indices(is_unsafe) {
        let c = found.chars().next().unwrap_or_default();
        let end = start + found.len();
        if keeps(c, &text[end..]) {
            continue;
        }
        shown += &text[copied..start];
        match c {
            '\n' | '\r' | '\t' => shown.extend(c.escape_default()),
            '\0'..='\u{7F}' => shown += &format!("\\x{:02x}", c as u32),
            _ => shown.extend(c.escape_unicode()),
        }
        copied = end;
    }
    if shown.is_empty() {
        return text.into();
    }
    shown += &text[copied..];
    shown.into()
}

/// Text with its line breaks and tabs, and every other control shown as an escape.
pub fn visible(text: &str) -> Cow<'_, str> {
    escape(text, |c, rest| c == '\n' || c == '\t' || (c == '\r' && rest.starts_with('\n')))
}

/// Text that cannot leave its line.
pub fn inline(text: &str) -> Cow<'_, str> {
    escape(text, |_, _| false)
}

/// Indents every line but the first.
pub fn indent(text: &str, columns: usize) -> String {
    let margin = " ".repeat(columns);
    let mut indented = String::new();
    for (number, line) in text.lines().enumerate() {
        if number > 0 {
            indented.push('\n');
            if !line.is_empty() {
                indented += &margin;
            }
        }
        indented += line;
    }
    indented
}

/// Breaks lines at spaces. A long word, such as a URL, stays whole.
pub fn wrap(text: &str, width: usize) -> String {
    let options = textwrap::Options::new(width).break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options)
}

/// The text, cut to a number of columns.
pub fn fit(text: &str, width: usize) -> Cow<'_, str> {
    // The bound on bytes spares a long text from being measured whole.
    let fits = text.len() <= width || (text.len() < width * char::MAX.len_utf8() && text.width() <= width);
    if fits {
        return text.into();
    }
    let mut used = "…".width();
    for (offset, c) in text.char_indices() {
        used += c.width().unwrap_or(0);
        if used > width {
            return format!("{}…", &text[..offset]).into();
        }
    }
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_shown_and_layout_is_kept() {
        assert_eq!(visible("a\x1b]0;t\x07\u{9b}b\rc\r\n\td\u{202e}"), "a\\x1b]0;t\\x07\\u{9b}b\\rc\r\n\td\\u{202e}");
        assert_eq!(inline("a\nb"), "a\\nb");
    }

    #[test]
    fn wide_characters_count_twice() {
        assert_eq!(fit("世界世界", 6), "世界…");
        assert_eq!(fit("世界", 4), "世界");
    }
}
