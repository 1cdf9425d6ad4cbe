//! Text on ratatui's buffer, in the styles of our other views.

use std::ops::Range;

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::{self, Color, Modifier},
};
use regex::Regex;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::cli::render::{Style, fit, inline};

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub has_color: bool,
}

/// Writes one row of the screen from left to right, and never past its end.
pub struct Pen<'a> {
    buffer: &'a mut Buffer,
    has_color: bool,
    /// What is left of the row.
    area: Rect,
}

impl Canvas<'_> {
    /// For the first row of an area.
    pub fn pen(&mut self, area: Rect) -> Pen<'_> {
        let area = area.intersection(self.buffer.area);
        let area = if area.is_empty() { Rect::ZERO } else { Rect { height: 1, ..area } };
        Pen { buffer: self.buffer, has_color: self.has_color, area }
    }

    /// Makes an area one bar, in which colours would be a patchwork.
    pub fn invert(&mut self, area: Rect) {
        let style = style::Style::new().fg(Color::Reset).remove_modifier(Modifier::DIM);
        self.buffer.set_style(area, style.add_modifier(Modifier::REVERSED));
    }
}

impl Pen<'_> {
    pub fn column(&self) -> u16 {
        self.area.x
    }

    pub fn room(&self) -> usize {
        self.area.width.into()
    }

    pub fn skip(&mut self, columns: usize) -> &mut Self {
        let columns = columns.min(self.room()) as u16;
        (self.area.x, self.area.width) = (self.area.x + columns, self.area.width - columns);
        self
    }

    /// Text that does not fit ends in `…`.
    pub fn write(&mut self, style: Style, text: &str) -> &mut Self {
        if self.area.is_empty() {
            return self;
        }
        let (text, room, style) = (inline(text), self.room(), look(style, self.has_color));
        let (end, _) = self.buffer.set_stringn(self.area.x, self.area.y, fit(&text, room), room, style);
        self.skip(usize::from(end - self.area.x))
    }

    /// Text that does not fit loses its middle, since a path or a place is told by its end.
    pub fn write_both_ends(&mut self, style: Style, text: &str) -> &mut Self {
        let (text, room) = (inline(text), self.room());
        if fit(&text, room) == text {
            return self.write(style, &text);
        }
        let mut width = 0;
        let fitting = text.char_indices().rev().take_while(|(_, c)| {
            width += c.width().unwrap_or(0);
            width <= room * 3 / 4
        });
        let end = &text[fitting.last().map_or(text.len(), |(offset, _)| offset)..];
        self.cell(room.saturating_sub(end.width())).write(style, &text);
        self.write(style, end)
    }

    /// Like [`Self::write`], with the matches of a search picked out.
    pub fn write_searched(&mut self, style: Style, text: &str, phrase: Option<&Regex>) -> &mut Self {
        let start = self.column();
        let text = inline(text);
        self.write(style, &text);
        for found in phrase.iter().flat_map(|phrase| phrase.find_iter(&text)) {
            self.highlight(start, &text, found.range());
        }
        self
    }

    /// Picks out a part of the text that has been written from a column on.
    pub fn highlight(&mut self, column: u16, text: &str, part: Range<usize>) {
        let column_of = |offset: usize| (usize::from(column) + text[..offset].width()).min(self.column().into()) as u16;
        let (start, end) = (column_of(part.start), column_of(part.end));
        let mut style = style::Style::new().add_modifier(Modifier::REVERSED | Modifier::UNDERLINED);
        if self.has_color {
            style = style.fg(Color::Yellow);
        }
        let area = Rect { x: start, width: end.saturating_sub(start), ..self.area };
        self.buffer.set_style(area, style.remove_modifier(Modifier::DIM));
    }

    /// Writes at the end of the row, if there is room to spare, and keeps later text off it.
    pub fn write_right(&mut self, style: Style, text: &str) -> &mut Self {
        let Some(left) = self.room().checked_sub(text.width() + 1) else { return self };
        let whole = self.area;
        self.skip(left + 1).write(style, text);
        self.area = Rect { width: left as u16, ..whole };
        self
    }

    /// A pen for the next columns, which this one then skips.
    pub fn cell(&mut self, columns: usize) -> Pen<'_> {
        let area = Rect { width: columns.min(self.room()) as u16, ..self.area };
        self.skip(columns);
        Pen { buffer: self.buffer, has_color: self.has_color, area }
    }
}

/// Without colour, what is bold or dim stays so.
fn look(style: Style, has_color: bool) -> style::Style {
    let (color, modifier) = match style {
        Style::Plain => (Color::Reset, Modifier::empty()),
        Style::Bold => (Color::Reset, Modifier::BOLD),
        Style::Dim => (Color::Reset, Modifier::DIM),
        Style::Bad => (Color::Red, Modifier::BOLD),
        Style::Warn => (Color::Yellow, Modifier::BOLD),
        Style::Good => (Color::Green, Modifier::BOLD),
        Style::Name => (Color::Cyan, Modifier::BOLD),
        Style::Key => (Color::Blue, Modifier::empty()),
        Style::Text => (Color::Green, Modifier::empty()),
        Style::Literal => (Color::Magenta, Modifier::empty()),
    };
    style::Style::new().fg(if has_color { color } else { Color::Reset }).add_modifier(modifier)
}
