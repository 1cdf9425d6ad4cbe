//! Pretty, coloured JSON that keeps key order and the spelling of every number.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use super::{Paint, Style, paint::is_unsafe};
use crate::support::{
    json::{Json, Kind},
    text::{preview, size},
};

const INDENT: usize = 2;
/// Where a value that need not be whole is cut.
const MAX_LINES: usize = 400;
const MAX_STRING: usize = 2000;

/// JSON text in which the controls that JSON allows raw, such as U+009B, are escapes too.
pub fn safe(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte < 0x7F) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character > '~' && is_unsafe(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Writes JSON for a program, on one line, or laid out if a person is looking.
pub fn write(out: &mut dyn Write, paint: Paint, value: Json<'_>) -> io::Result<()> {
    if paint.is_terminal || paint.has_color {
        return write_pretty(out, paint, value);
    }
    writeln!(out, "{}", value.one_line())
}

pub fn write_pretty(out: &mut dyn Write, paint: Paint, value: Json<'_>) -> io::Result<()> {
    Printer::uncut(out, paint).value(value, Position::at(0))?;
    writeln!(out)
}

/// A value laid out from a column on. Unless `is_whole`, long strings and long values are cut.
pub fn pretty(paint: Paint, value: Json<'_>, column: usize, is_whole: bool) -> String {
    let mut text = Vec::new();
    let mut printer = Printer::uncut(&mut text, paint);
    if !is_whole {
        printer.lines_left = MAX_LINES;
        printer.max_string = MAX_STRING;
    }
    // Writing to memory cannot fail.
    let _ = printer.value(value, Position::at(column));
    String::from_utf8(text).unwrap_or_default()
}

/// Where a value is written.
#[derive(Clone, Copy)]
struct Position {
    /// The indentation of its line.
    margin: usize,
    /// Where it starts in that line.
    column: usize,
    /// Whether it is in a container that is all on one line.
    is_inline: bool,
}

impl Position {
    fn at(column: usize) -> Self {
        Self { margin: column, column, is_inline: false }
    }
}

/// A member with its key as it was written, or an element.
struct Child<'a> {
    key: Option<Json<'a>>,
    value: Json<'a>,
}

fn children(container: Json<'_>) -> impl Iterator<Item = Child<'_>> {
    let members = container.members_as_written().map(|(key, value)| Child { key: Some(key), value });
    members.chain(container.elements().map(|value| Child { key: None, value }))
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    paint: Paint,
    lines_left: usize,
    max_string: usize,
}

impl<'a> Printer<'a> {
    fn uncut(out: &'a mut dyn Write, paint: Paint) -> Self {
        Self { out, paint, lines_left: usize::MAX, max_string: usize::MAX }
    }

    fn plain(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }

    fn styled(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.out.write_all(self.paint.escaped(style, &safe(text)).as_bytes())
    }

    fn new_line(&mut self, margin: usize) -> io::Result<()> {
        const SPACES: [u8; 1024] = [b' '; 1024];
        self.lines_left = self.lines_left.saturating_sub(1);
        self.plain("\n")?;
        self.out.write_all(&SPACES[..margin.min(SPACES.len())])
    }

    fn value(&mut self, value: Json<'_>, position: Position) -> io::Result<()> {
        let (open, close) = match value.kind() {
            Kind::Object => ("{", "}"),
            Kind::Array => ("[", "]"),
            Kind::String => return self.string(value.text()),
            _ => return self.styled(Style::Literal, value.text()),
        };
        self.plain(open)?;
        if position.is_inline || self.fits(value.text(), position.column) {
            self.on_one_line(value, position)?;
        } else {
            self.on_own_lines(value, position.margin)?;
        }
        self.plain(close)
    }

    fn string(&mut self, written: &str) -> io::Result<()> {
        if written.len() <= self.max_string {
            return self.styled(Style::Text, written);
        }
        self.styled(Style::Text, &preview(written, self.max_string))?;
        self.styled(Style::Dim, &format!("\" ({} in all; -vv shows it whole)", size(written.len())))
    }

    /// Whether a container fits in the rest of the line, once its punctuation has spaces.
    fn fits(&self, text: &str, column: usize) -> bool {
        if text.len() >= self.paint.width {
            return false;
        }
        let spaces = text.bytes().filter(|byte| matches!(byte, b',' | b':' | b'{' | b'}')).count();
        column + text.len() + spaces < self.paint.width
    }

    fn on_one_line(&mut self, container: Json<'_>, position: Position) -> io::Result<()> {
        let padding = if container.is(Kind::Object) { " " } else { "" };
        let mut is_empty = true;
        for child in children(container) {
            self.plain(if is_empty { padding } else { ", " })?;
            self.child(&child, Position { is_inline: true, ..position })?;
            is_empty = false;
        }
        if is_empty { Ok(()) } else { self.plain(padding) }
    }

    fn on_own_lines(&mut self, container: Json<'_>, margin: usize) -> io::Result<()> {
        let mut children = children(container);
        let mut is_empty = true;
        while let Some(child) = children.next() {
            if !is_empty {
                self.plain(",")?;
            }
            is_empty = false;
            self.new_line(margin + INDENT)?;
            if self.lines_left == 0 {
                self.styled(Style::Dim, &format!("… {} more (-vv shows all)", children.count() + 1))?;
                break;
            }
            self.child(&child, Position::at(margin + INDENT))?;
        }
        if is_empty { Ok(()) } else { self.new_line(margin) }
    }

    fn child(&mut self, child: &Child<'_>, mut position: Position) -> io::Result<()> {
        if let Some(key) = child.key {
            self.styled(Style::Key, key.text())?;
            self.plain(": ")?;
            position.column += key.text().len() + ": ".len();
        }
        self.value(child.value, position)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::{
        JsonBuf,
        tests::{any_value, json, seeded},
    };

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_layout_changes_no_value(value in any_value()) {
            let laid_out = pretty(Paint::PLAIN, JsonBuf::of(&value).view(), 0, true);
            prop_assert_eq!(json(&laid_out).view().to_value(), value);
        }
    }

    #[test]
    fn raw_controls_in_strings_become_escapes() {
        assert_eq!(pretty(Paint::PLAIN, json("{\"é\u{9b}\":[1.0,{}]}").view(), 0, true), r#"{ "é\u009b": [1.0, {}] }"#);
    }
}
