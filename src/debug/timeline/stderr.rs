//! Holds a server's recent stderr back, until a failure calls for it.
//!
//! The log is cut into sections wherever a call begins or ends, and each section keeps its first and last lines. A call
//! that fails takes the sections since its beginning. Stderr is a pipe of its own and may lag behind the reply, so the
//! lines just after a failure count too.

use std::{collections::VecDeque, time::Duration};

use super::{Entry, EntryKind};
use crate::support::problem::Excerpt;

const MAX_SECTIONS: usize = 32;
const MAX_LAG: Duration = Duration::from_secs(1);

/// A place in the log. Later places are greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u64);

#[derive(Default)]
pub struct StderrLog {
    sections: VecDeque<Section>,
    current: Mark,
    /// When the last failure was, unless a request has been sent since.
    failed_at: Option<Duration>,
}

struct Section {
    mark: Mark,
    at: Duration,
    lines: Excerpt,
}

impl StderrLog {
    /// Starts a new section.
    pub fn cut(&mut self) -> Mark {
        self.current.0 += 1;
        self.current
    }

    /// Starts the section of a new request. What follows is no longer about an earlier failure.
    pub fn cut_at_request(&mut self) -> Mark {
        self.failed_at = None;
        self.cut()
    }

    /// Whether a line at this time is probably still about the last failure.
    pub fn follows_failure(&self, at: Duration) -> bool {
        self.failed_at.is_some_and(|failed_at| at.saturating_sub(failed_at) <= MAX_LAG)
    }

    pub fn hold(&mut self, at: Duration, line: &[u8]) {
        if let Some(section) = self.sections.back_mut()
            && section.mark == self.current
        {
            return section.lines.push(line);
        }
        if self.sections.len() == MAX_SECTIONS {
            self.sections.pop_front();
        }
        self.sections.push_back(Section { mark: self.current, at, lines: Excerpt::from_iter([line]) });
    }

    /// Takes out what was held from `since` on, to explain a failure at this time.
    pub fn explain_failure(&mut self, since: Mark, failed_at: Duration) -> Vec<Entry> {
        self.failed_at = Some(failed_at);
        let first = self.sections.partition_point(|section| section.mark < since);
        let taken = self.sections.drain(first..).filter(|section| !section.lines.is_empty());
        taken.map(|section| Entry { at: section.at, kind: EntryKind::Stderr(section.lines.text()) }).collect()
    }
}
