//! Holds a server's recent stderr, until it is known which call it belongs under.
//!
//! The log is cut into sections wherever a call begins or ends. A section's owner is the newest call that was open. A
//! call that succeeds takes the sections that it owns. One that fails takes all since its beginning that no other
//! failure has, since overlapping calls share one stderr and a missing traceback is worse than a repeated line.

use std::{collections::VecDeque, time::Duration};

use super::{Call, Entry, EntryKind, Passage, entry::Positions, selection::Selection};
use crate::{protocol::pairing::Key, support::problem::Excerpt};

const MAX_SECTIONS: usize = 32;
/// How many lines are kept from each end of a section. `--errors` is a digest, and keeps fewer.
const KEPT_LINES: usize = 500;
/// How long after a failure stderr is still taken to be about it.
pub const MAX_LAG: Duration = Duration::from_secs(1);

/// A place in the log. Later places are greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u64);

/// Lines that came one after the other.
#[derive(Clone)]
pub struct Lines {
    at: Duration,
    number: usize,
    excerpt: Excerpt,
    positions: Positions,
}

impl Lines {
    pub fn new(at: Duration, number: usize, is_brief: bool) -> Self {
        let excerpt = if is_brief { Excerpt::default() } else { Excerpt::keeping(KEPT_LINES) };
        Self { at, number, excerpt, positions: Positions::default() }
    }

    pub fn push(&mut self, line: &[u8], position: Option<u64>) {
        self.excerpt.push(line);
        self.positions.add(position);
    }

    pub fn add_to(&self, call: &mut Call, is_repeated: bool) {
        if !self.excerpt.is_empty() {
            call.stderr.push(Passage { at: self.at, text: self.excerpt.text(), is_repeated });
            call.positions.add_all(&self.positions);
        }
    }

    pub fn to_entry(&self) -> Entry {
        let positions = self.positions.clone().into_sorted();
        Entry { at: self.at, number: self.number, positions, kind: EntryKind::Stderr(self.excerpt.text()) }
    }
}

/// What has become of a section.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// It waits for this call, which is open.
    Owned(Key),
    /// It is under a call that went well, or by itself.
    Shown,
    ByFailure,
}

pub struct Section {
    mark: Mark,
    pub claim: Claim,
    pub lines: Lines,
}

#[derive(Default)]
pub struct StderrLog {
    sections: VecDeque<Section>,
    current: Mark,
}

impl StderrLog {
    /// Starts a new section.
    pub fn cut(&mut self) -> Mark {
        self.current.0 += 1;
        self.current
    }

    /// Adds a line, and gives the oldest section if that had to make room.
    pub fn hold(&mut self, at: Duration, line: &[u8], claim: Claim, selection: &mut Selection) -> Option<Section> {
        if let Some(section) = self.sections.back_mut()
            && section.mark == self.current
            && section.claim == claim
        {
            section.lines.push(line, selection.position);
            return None;
        }
        let mut lines = Lines::new(at, selection.next_number(), selection.filter.has_only_failures());
        lines.push(line, selection.position);
        self.sections.push_back(Section { mark: self.current, claim, lines });
        if self.sections.len() > MAX_SECTIONS { self.sections.pop_front() } else { None }
    }

    fn since(&mut self, mark: Mark) -> impl DoubleEndedIterator<Item = &mut Section> {
        let first = self.sections.partition_point(|section| section.mark < mark);
        self.sections.range_mut(first..)
    }

    /// Gives a call that has ended the sections whose owner is not open any more.
    pub fn give_own(&mut self, call: &mut Call, is_open: impl Fn(Key) -> bool) {
        let claim = if call.has_failed() { Claim::ByFailure } else { Claim::Shown };
        for section in self.since(call.stderr_from) {
            if matches!(section.claim, Claim::Owned(owner) if !is_open(owner)) {
                section.lines.add_to(call, false);
                section.claim = claim;
            }
        }
    }

    /// Gives a call that has just failed all that may explain it.
    pub fn explain_failure(&mut self, call: &mut Call, now: Duration) {
        for section in self.since(call.stderr_from) {
            if section.claim != Claim::ByFailure {
                section.lines.add_to(call, section.claim == Claim::Shown);
                section.claim = Claim::ByFailure;
            }
        }
        self.share_latest(call, now);
    }

    /// Two calls that fail together may both log before either replies. Then the first has taken it all.
    pub fn share_latest(&mut self, call: &mut Call, now: Duration) {
        if call.stderr.is_empty()
            && let Some(latest) = self.since(call.stderr_from).next_back()
            && now.saturating_sub(latest.lines.at) <= MAX_LAG
        {
            latest.lines.add_to(call, true);
        }
    }

    /// Gives a copy of an open call what it owns so far.
    pub fn lend(&self, call: &mut Call, key: Key) {
        for section in self.sections.iter().filter(|section| section.claim == Claim::Owned(key)) {
            section.lines.add_to(call, false);
        }
    }

    /// The sections from a place on that are not under a failure, to explain a crash.
    pub fn explain_crash(&mut self, from: Mark) -> Vec<Entry> {
        self.take(from, |claim| claim != Claim::ByFailure, Claim::ByFailure)
    }

    /// The sections that wait for a call, to be shown by themselves.
    pub fn take_owned(&mut self) -> Vec<Entry> {
        self.take(Mark::default(), |claim| matches!(claim, Claim::Owned(_)), Claim::Shown)
    }

    fn take(&mut self, from: Mark, is_wanted: fn(Claim) -> bool, claim: Claim) -> Vec<Entry> {
        let mut entries = Vec::new();
        for section in self.since(from) {
            if is_wanted(section.claim) && !section.lines.excerpt.is_empty() {
                entries.push(section.lines.to_entry());
                section.claim = claim;
            }
        }
        entries
    }
}
