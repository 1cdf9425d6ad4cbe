//! Pretty, coloured JSON that keeps key order and the spelling of every number.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use super::{Paint, Style, paint::is_unsafe};
use crate::support::{
    json::{Json, Kind},
    text::size,
};

/// JSON text in which the controls that JSON allows raw, such as U+009B, are escapes too.
pub fn safe(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte < 0x7F) {
        return text.into();
    }
    let escape =
        |piece: &str| match piece.char_indices().next_back().filter(|(_, last)| *last > '~' && is_unsafe(*last)) {
            Some((at, last)) => format!("{}\\u{:04x}", &piece[..at], last as u32),
            None => piece.to_owned(),
        };
    text.split_inclusive(is_unsafe).map(escape).collect::<String>().into()
}

/// Writes JSON for a program, on one line, or laid out if a person is looking.
pub fn write(out: &mut dyn Write, paint: Paint, value: Json<'_>) -> io::Result<()> {
    if paint.is_terminal || paint.has_color {
        return write_pretty(out, paint, value);
    }
    writeln!(out, "{}", value.one_line())
}

pub fn write_pretty(out: &mut dyn Write, paint: Paint, value: Json<'_>) -> io::Result<()> {
    Printer { out, paint, lines_left: usize::MAX, longest_string: usize::MAX }.value(value, 0, 0, false)?;
    writeln!(out)
}

/// A value laid out from a column on. Unless `is_whole`, long strings and long values are cut.
pub fn pretty(paint: Paint, value: Json<'_>, column: usize, is_whole: bool) -> String {
    let (lines_left, longest_string) = if is_whole { (usize::MAX, usize::MAX) } else { (400, 2000) };
    let mut text = Vec::new();
    let _ = Printer { out: &mut text, paint, lines_left, longest_string }.value(value, column, column, false);
    String::from_utf8(text).unwrap_or_default()
}

struct Printer<'a> {
    out: &'a mut dyn Write,
    paint: Paint,
    lines_left: usize,
    longest_string: usize,
}

impl Printer<'_> {
    fn put(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.out.write_all(self.paint.escaped(style, &safe(text)).as_bytes())
    }

    fn new_line(&mut self, margin: usize) -> io::Result<()> {
        const SPACES: [u8; 1024] = [b' '; 1024];
        self.lines_left = self.lines_left.saturating_sub(1);
        self.out.write_all(b"\n")?;
        self.out.write_all(&SPACES[..margin.min(SPACES.len())])
    }

    /// `column` is where the value starts. Inside a container that is on one line, so is everything.
    fn value(&mut self, value: Json<'_>, margin: usize, column: usize, is_in_line: bool) -> io::Result<()> {
        let text = value.text();
        let (open, close) = match value.kind() {
            Kind::Object => ("{", "}"),
            Kind::Array => ("[", "]"),
            Kind::String if text.len() > self.longest_string => {
                self.put(Style::Text, &crate::support::text::preview(text, self.longest_string))?;
                return self.put(Style::Dim, &format!("\" ({} in all; -vv shows it whole)", size(text.len())));
            }
            Kind::String => return self.put(Style::Text, text),
            _ => return self.put(Style::Literal, text),
        };
        let spaced = || text.len() + text.bytes().filter(|byte| matches!(byte, b',' | b':' | b'{' | b'}')).count();
        let is_inline = is_in_line || (text.len() < self.paint.width && column + spaced() < self.paint.width);
        let pad = if is_inline && open == "{" { " " } else { "" };
        let (mut members, mut elements) = (value.members(), value.elements());
        let mut children = std::iter::from_fn(|| {
            members.next_raw().map(|(key, value)| (Some(key), value)).or_else(|| Some((None, elements.next()?)))
        });
        self.out.write_all(open.as_bytes())?;
        let mut is_first = true;
        while let Some((key, child)) = children.next() {
            let before = [
                if is_first { "" } else { "," },
                if is_first {
                    pad
                } else if is_inline {
                    " "
                } else {
                    ""
                },
            ];
            before.iter().try_for_each(|text| self.out.write_all(text.as_bytes()))?;
            is_first = false;
            if !is_inline {
                self.new_line(margin + 2)?;
                if self.lines_left == 0 {
                    self.put(Style::Dim, &format!("… {} more (-vv shows all)", children.count() + 1))?;
                    break;
                }
            }
            if let Some(key) = key {
                self.put(Style::Key, key.text())?;
                self.out.write_all(b": ")?;
            }
            self.value(child, margin + 2, margin + 2 + key.map_or(0, |key| key.text().len() + 2), is_inline)?;
        }
        match (is_first, is_inline) {
            (true, _) => {}
            (false, true) => self.out.write_all(pad.as_bytes())?,
            (false, false) => self.new_line(margin)?,
        }
        self.out.write_all(close.as_bytes())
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
