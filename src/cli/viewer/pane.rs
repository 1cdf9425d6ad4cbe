//! A document at a width: its folds, its wrapped lines, and a cursor on them.

use std::ops::Range;

use regex::Regex;
use unicode_width::UnicodeWidthChar;

use super::{
    document::{Document, Line},
    keys::{Distance, Way},
};

/// The columns of the cursor's mark, a fold's mark and a space.
pub const GUTTER: usize = 3;
/// How much further the rest of a wrapped line is indented.
const HANGING: usize = 2;
const MIN_TEXT_WIDTH: usize = 8;

/// The part of a line that one row of the screen shows.
pub struct Piece {
    pub line: usize,
    pub range: Range<usize>,
    pub indent: usize,
    /// Whether it starts something that folds, and if so whether that is folded.
    pub fold: Option<bool>,
}

#[derive(Default)]
pub struct Pane {
    pub lines: Vec<Line>,
    pub pieces: Vec<Piece>,
    /// Both count pieces.
    pub cursor: usize,
    pub top: usize,
    width: usize,
    height: usize,
}

impl Pane {
    /// Shows another document from its start.
    pub fn show(&mut self, document: Document) {
        *self = Self { lines: document.lines, width: self.width, height: self.height, ..Self::default() };
        self.lay_out(0, 0);
    }

    /// Shows a later state of the same document, and keeps the place and the folds.
    pub fn update(&mut self, mut document: Document) {
        for (new, old) in document.lines.iter_mut().zip(&self.lines) {
            if new.text == old.text {
                new.is_folded = old.is_folded;
            }
        }
        let (line, offset) = self.place();
        self.lines = document.lines;
        self.lay_out(line, offset);
    }

    pub fn resize(&mut self, width: usize, height: usize) {
        self.height = height.max(1);
        if self.width != width {
            self.width = width;
            let (line, offset) = self.place();
            self.lay_out(line, offset);
        }
        self.scroll_to_cursor();
    }

    /// The cursor's line, and its offset in that.
    fn place(&self) -> (usize, usize) {
        self.pieces.get(self.cursor).map_or((0, 0), |piece| (piece.line, piece.range.start))
    }

    /// Wraps what is not folded away, and puts the cursor at a place, in the row of the screen that it had.
    fn lay_out(&mut self, cursor_line: usize, offset: usize) {
        self.pieces.clear();
        let mut index = 0;
        while let Some(line) = self.lines.get(index) {
            wrap(line, index, self.width.saturating_sub(GUTTER), &mut self.pieces);
            index += 1 + if line.is_folded { line.children } else { 0 };
        }
        let row = self.cursor.saturating_sub(self.top);
        let after = self.pieces.partition_point(|piece| (piece.line, piece.range.start) <= (cursor_line, offset));
        self.cursor = after.saturating_sub(1);
        self.top = self.cursor.saturating_sub(row);
    }

    fn scroll_to_cursor(&mut self) {
        let height = self.height.max(1);
        self.top = self.top.min(self.pieces.len().saturating_sub(height));
        self.top = self.top.clamp(self.cursor.saturating_sub(height - 1), self.cursor);
    }

    pub fn step(&mut self, way: Way, distance: Distance) {
        let lines = distance.in_lines(self.height);
        let last = self.pieces.len().saturating_sub(1);
        let moved = |from: usize| match way {
            Way::Down => from.saturating_add(lines).min(last),
            Way::Up => from.saturating_sub(lines),
        };
        self.cursor = moved(self.cursor);
        if !matches!(distance, Distance::Line) {
            self.top = moved(self.top);
        }
        self.scroll_to_cursor();
    }

    /// Moves the text and not the cursor, for a pane that shows none.
    pub fn scroll(&mut self, way: Way, distance: Distance) {
        self.cursor = if way == Way::Down { self.top + self.height.saturating_sub(1) } else { self.top };
        self.step(way, distance);
    }

    pub fn go_to_section(&mut self, way: Way) {
        let is_heading = |&index: &usize| self.lines[self.pieces[index].line].is_heading;
        let starts =
            |range: Range<usize>| range.filter(|&index| self.pieces[index].range.start == 0).filter(is_heading);
        let all = 0..self.pieces.len();
        let found = match way {
            Way::Down => starts(self.cursor + 1..all.end).chain(starts(all)).next(),
            Way::Up => starts(all).chain(starts(0..self.cursor)).next_back(),
        };
        if let Some(index) = found {
            (self.cursor, self.top) = (index, index);
        }
    }

    /// Whether the cursor's line is folded, if it can be.
    fn fold_at_cursor(&self) -> Option<bool> {
        let (line, _) = self.place();
        self.pieces.get(self.pieces.partition_point(|piece| piece.line < line))?.fold
    }

    fn parents(&self, line: usize) -> impl Iterator<Item = usize> {
        (0..line).rev().filter(move |&parent| parent + self.lines[parent].children >= line)
    }

    pub fn toggle_fold(&mut self) {
        if self.fold_at_cursor() == Some(true) { self.unfold() } else { self.fold() }
    }

    /// Folds the cursor's line, or else what holds it.
    pub fn fold(&mut self) {
        let (line, _) = self.place();
        let target = if self.fold_at_cursor() == Some(false) { Some(line) } else { self.parents(line).next() };
        if let Some(target) = target {
            self.lines[target].is_folded = true;
            self.lay_out(target, 0);
        }
    }

    pub fn unfold(&mut self) {
        let (line, _) = self.place();
        if self.fold_at_cursor() == Some(true) {
            self.lines[line].is_folded = false;
            self.lay_out(line, 0);
        }
    }

    pub fn fold_all(&mut self, is_folded: bool) {
        for line in &mut self.lines {
            line.is_folded = is_folded && line.can_fold();
        }
        let (line, offset) = self.place();
        self.lay_out(line, offset);
    }

    /// Moves to the nearest match, around the end if need be, and unfolds what hides it. False if there is none.
    pub fn find(&mut self, phrase: &Regex, way: Way, may_stay: bool) -> bool {
        let Some(piece) = self.pieces.get(self.cursor) else { return false };
        let (line, offset) =
            (piece.line, if way == Way::Down && !may_stay { piece.range.end } else { piece.range.start });
        let whole = |index: usize| (index, 0..self.lines[index].text.len());
        let (rest, start) = ((line, offset..whole(line).1.end), (line, 0..offset));
        let others = (line + 1..self.lines.len()).chain(0..line).map(whole);
        let mut around = [rest].into_iter().chain(others).chain([start]);
        let matches = |(index, part): (usize, Range<usize>)| {
            let found = phrase.find_iter(&self.lines[index].text[part.clone()]);
            found.map(move |found| (index, part.start + found.start()))
        };
        let found = match way {
            Way::Down => around.find_map(|part| matches(part).next()),
            Way::Up => around.rev().find_map(|part| matches(part).last()),
        };
        let Some((line, offset)) = found else { return false };
        for index in Vec::from_iter(self.parents(line).chain([line])) {
            self.lines[index].is_folded = false;
        }
        let top = self.top;
        self.lay_out(line, offset);
        let is_in_view = (top..top + self.height).contains(&self.cursor);
        self.top = if is_in_view { top } else { self.cursor.saturating_sub(self.height / 2) };
        true
    }
}

fn wrap(line: &Line, index: usize, width: usize, pieces: &mut Vec<Piece>) {
    let first = pieces.len();
    let mut indent = line.indent.min(width / 2);
    let mut start = 0;
    loop {
        let end = start + break_point(&line.text[start..], width.saturating_sub(indent).max(MIN_TEXT_WIDTH));
        let is_last = end == line.text.len();
        let folds = start == 0 && (line.children > 0 || (!is_last && line.can_fold()));
        pieces.push(Piece { line: index, range: start..end, indent, fold: folds.then_some(line.is_folded) });
        if is_last || line.is_folded {
            return;
        }
        start = end;
        indent = pieces[first].indent + HANGING;
    }
}

/// How many bytes go into a row: up to a space in its second half, or else as many as fit.
fn break_point(text: &str, width: usize) -> usize {
    let mut end = width.min(text.len());
    if !text.as_bytes()[..text.len().min(width + 1)].is_ascii() {
        let mut used = 0;
        let too_far = text.char_indices().find(|(offset, c)| {
            used += c.width().unwrap_or(0);
            // Marks take no room, and there may be any number of them.
            used > width || *offset > width * 16
        });
        end = too_far.map_or(text.len(), |(offset, _)| offset);
    }
    match text[..end].rfind(' ') {
        Some(space) if end < text.len() && space >= end / 2 => space + 1,
        _ => end,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{cli::render::Style, support::json::tests::seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn wrapping_loses_nothing_and_fits(text in "[a 世é\u{301}]{0,300}", indent in 0..99usize, width in 24..99usize) {
            let mut document = Document::default();
            document.add_text(indent, Style::Plain, &text);
            let mut pane = Pane::default();
            pane.resize(width, 5);
            pane.show(document);
            let mut joined = String::new();
            for piece in &pane.pieces {
                let row = &text[piece.range.clone()];
                prop_assert!(GUTTER + piece.indent + row.chars().filter_map(char::width).sum::<usize>() <= width);
                joined += row;
            }
            prop_assert_eq!(joined, text);
        }
    }
}
