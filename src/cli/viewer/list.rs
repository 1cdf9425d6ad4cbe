//! The selection in the list of rows, while rows arrive and the filter changes.

use super::{
    index::{Index, Marks},
    keys::{Distance, Way},
    worker::Progress,
};

#[derive(Default)]
pub struct List {
    pub selected: Option<usize>,
    pub is_following: bool,
    /// The row that the user chose last. While the filter hides it, its neighbour is selected.
    chosen: usize,
    /// The row at which the typing of a filter or a search began.
    origin: usize,
    seek: Option<Seek>,
    top: usize,
    height: usize,
}

/// A move to a row that the worker may not have come to yet.
#[derive(Clone, Copy)]
struct Seek {
    mark: Marks,
    way: Way,
    from: usize,
}

impl List {
    pub fn new(is_following: bool) -> Self {
        Self { is_following, ..Self::default() }
    }

    /// `is_pinned` keeps the chosen row, even if it no longer passes the filter.
    pub fn settle(&mut self, index: &Index, is_pinned: bool) {
        self.selected = if is_pinned {
            Some(self.chosen)
        } else if self.is_following {
            index.find(usize::MAX, Way::Up, Marks::SHOWN)
        } else {
            let find = |way| index.find(self.chosen, way, Marks::SHOWN);
            find(Way::Down).or_else(|| find(Way::Up))
        };
    }

    fn choose(&mut self, row: usize) {
        (self.chosen, self.selected) = (row, Some(row));
        (self.is_following, self.seek) = (false, None);
    }

    /// Stays at the selected row. False if there is none.
    pub fn hold(&mut self) -> bool {
        let Some(row) = self.selected else { return false };
        // A seek goes on, for someone who has typed ahead of it.
        (self.chosen, self.is_following) = (row, false);
        true
    }

    pub fn toggle_following(&mut self) {
        let was_following = self.is_following;
        self.hold();
        self.is_following = !was_following;
    }

    pub fn note_origin(&mut self) {
        self.chosen = self.selected.unwrap_or(self.chosen);
        self.origin = self.chosen;
    }

    pub fn return_to_origin(&mut self) {
        (self.chosen, self.selected, self.seek) = (self.origin, Some(self.origin), None);
    }

    pub fn step(&mut self, index: &Index, way: Way, distance: Distance) {
        let Some(row) = self.selected else { return };
        let rows = distance.in_lines(self.height.max(1));
        let moved = |from: usize| index.beyond(from, way, Marks::SHOWN).take(rows).last().unwrap_or(from);
        match (distance, way) {
            (Distance::End, Way::Down) => (self.is_following, self.seek) = (true, None),
            (Distance::End, Way::Up) => self.choose(0),
            (Distance::Line, Way::Down) if self.is_following => {}
            (Distance::Line, _) => self.choose(moved(row)),
            (Distance::HalfPage | Distance::Page, _) => {
                self.top = moved(self.top);
                self.choose(moved(row));
            }
        }
    }

    /// Sets out for the nearest row with a mark, around the end if need be.
    pub fn seek(&mut self, mark: Marks, way: Way, may_stay: bool) {
        let row = self.selected.unwrap_or(self.chosen);
        self.seek = Some(Seek { mark, way, from: row + usize::from(way == Way::Down && !may_stay) });
    }

    /// Ends the seek if enough of the file has been read, perhaps with something to say.
    pub fn continue_seek(&mut self, index: &Index, progress: Progress) -> Option<String> {
        let Seek { mark, way, from } = self.seek?;
        let wanted = mark | Marks::SHOWN;
        let is_sure = progress.is_done || way == Way::Down || progress.rows > from;
        if is_sure && let Some(row) = index.find(from, way, wanted) {
            self.choose(row);
            return None;
        }
        if !progress.is_done {
            return None;
        }
        self.seek = None;
        let (other_end, passed) = if way == Way::Down { (0, "end") } else { (usize::MAX, "start") };
        let noun = if mark == Marks::FAILED { "failure" } else { "match" };
        let Some(row) = index.find(other_end, way, wanted) else { return Some(format!("no {noun}")) };
        self.choose(row);
        Some(format!("went around the {passed}"))
    }

    /// The rows that fill a height, scrolled no further than the selection needs.
    pub fn window(&mut self, index: &Index, height: usize) -> Vec<usize> {
        let Some(selected) = self.selected else { return Vec::new() };
        let others = height.saturating_sub(1);
        let above: Vec<usize> = index.beyond(selected, Way::Up, Marks::SHOWN).take(others).collect();
        let below: Vec<usize> = index.beyond(selected, Way::Down, Marks::SHOWN).take(others).collect();
        let in_view = above.iter().take_while(|row| **row >= self.top).count();
        // Unless the list is at an end, one row beyond the selection shows what comes next.
        let in_view = if others >= 4 { in_view.clamp(1, others - 1) } else { in_view };
        let above = &above[..in_view.max(others - below.len()).min(above.len())];
        let rows: Vec<usize> = above.iter().rev().copied().chain([selected]).chain(below).take(height).collect();
        // The one row above an open pane is no place to scroll back to.
        if height > 1 {
            (self.top, self.height) = (rows[0], height);
        }
        rows
    }
}
