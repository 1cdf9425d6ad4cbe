//! The rows of a recording, by their number. The worker writes them and the screen reads them.
//!
//! Memory holds nine bytes for a row: its marks, and where its summary is. The summaries of all but the newest rows are
//! in a file that has no name, since a gigabyte may hold ten million rows.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, Seek, SeekFrom, Write},
    ops::BitOr,
};

use super::{keys::Way, source::scratch_file, summary::Summary};

/// How many bytes of summaries are gathered before they go to the file.
const MAX_UNWRITTEN: usize = 1 << 20;

/// A set of facts about a row. A number that has no row has none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Marks(u8);

impl Marks {
    pub const NONE: Self = Self(0);
    pub const ROW: Self = Self(1);
    /// Nothing more will be added to it.
    const FINAL: Self = Self(1 << 1);
    pub const CALL: Self = Self(1 << 2);
    pub const FAILED: Self = Self(1 << 3);
    /// The filter lets it through.
    pub const SHOWN: Self = Self(1 << 4);
    /// The search has found it.
    pub const FOUND: Self = Self(1 << 5);
    /// A call that has no reply yet. It has failed too, so far.
    pub const WAITING: Self = Self(1 << 6);

    pub fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }

    pub fn with(self, mark: Self, is_set: bool) -> Self {
        Self(if is_set { self.0 | mark.0 } else { self.0 & !mark.0 })
    }
}

impl BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Default)]
pub struct Index {
    marks: Vec<Marks>,
    /// Where the summary of each final row starts, in `file` followed by `unwritten`.
    offsets: Vec<u64>,
    file: Option<File>,
    file_length: u64,
    unwritten: Vec<u8>,
    /// The rows that may yet change.
    open: HashMap<usize, Summary>,
}

impl Index {
    pub fn marks(&self, row: usize) -> Marks {
        self.marks.get(row).copied().unwrap_or(Marks::NONE)
    }

    pub fn is_final(&self, row: usize) -> bool {
        self.marks(row).has(Marks::FINAL)
    }

    fn make_room(&mut self, row: usize) {
        if row >= self.marks.len() {
            self.marks.resize(row + 1, Marks::NONE);
            self.offsets.resize(row + 1, 0);
        }
    }

    pub fn put_open(&mut self, row: usize, marks: Marks, summary: Summary) {
        self.make_room(row);
        self.marks[row] = marks | Marks::ROW;
        self.open.insert(row, summary);
    }

    pub fn put_final(&mut self, row: usize, marks: Marks, summary: &Summary) -> io::Result<()> {
        self.make_room(row);
        if self.marks[row].has(Marks::ROW) {
            self.open.remove(&row);
        }
        self.offsets[row] = self.file_length + self.unwritten.len() as u64;
        summary.write(&mut self.unwritten)?;
        self.marks[row] = marks | Marks::ROW | Marks::FINAL;
        if self.unwritten.len() < MAX_UNWRITTEN {
            return Ok(());
        }
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(scratch_file()?),
        };
        file.seek(SeekFrom::End(0))?;
        file.write_all(&self.unwritten)?;
        self.file_length += self.unwritten.len() as u64;
        self.unwritten.clear();
        Ok(())
    }

    /// Gives new marks to a row that is final. False if it is not.
    pub fn mark_if_final(&mut self, row: usize, marks: Marks) -> bool {
        let is_final = self.is_final(row);
        if is_final {
            self.marks[row] = marks | Marks::ROW | Marks::FINAL;
        }
        is_final
    }

    pub fn mark_all(&mut self, mark: Marks, is_set: bool) {
        for marks in &mut self.marks {
            *marks = marks.with(mark, is_set && marks.has(Marks::ROW));
        }
    }

    pub fn summary(&self, row: usize) -> Option<Summary> {
        if !self.is_final(row) {
            return self.open.get(&row).cloned();
        }
        let offset = self.offsets[row];
        let mut line = Vec::new();
        if let Some(start) = offset.checked_sub(self.file_length) {
            (&self.unwritten[start as usize..]).read_until(b'\n', &mut line).ok()?;
        } else {
            let mut file = self.file.as_ref()?;
            file.seek(SeekFrom::Start(offset)).ok()?;
            BufReader::new(file).read_until(b'\n', &mut line).ok()?;
        }
        Summary::read(&line)
    }

    /// How many rows before this one have the marks.
    pub fn count_before(&self, row: usize, wanted: Marks) -> usize {
        let marks = &self.marks[..row.min(self.marks.len())];
        // Counted in bytes, sixteen or more rows take one instruction.
        let count = |chunk: &[Marks]| chunk.iter().map(|marks| u8::from(marks.has(wanted))).sum::<u8>();
        marks.chunks(128).map(|chunk| usize::from(count(chunk))).sum()
    }

    pub fn count(&self, wanted: Marks) -> usize {
        self.count_before(usize::MAX, wanted)
    }

    /// The first row with the marks from this one on, or going up, the last before it.
    pub fn find(&self, row: usize, way: Way, wanted: Marks) -> Option<usize> {
        let (before, rest) = self.marks.split_at(row.min(self.marks.len()));
        match way {
            Way::Down => Some(before.len() + rest.iter().position(|marks| marks.has(wanted))?),
            Way::Up => before.iter().rposition(|marks| marks.has(wanted)),
        }
    }

    /// The rows with the marks beyond this one, the nearest first.
    pub fn beyond(&self, row: usize, way: Way, wanted: Marks) -> impl Iterator<Item = usize> {
        let next = move |&row: &usize| self.find(row + usize::from(way == Way::Down), way, wanted);
        std::iter::successors(next(&row), next)
    }
}
