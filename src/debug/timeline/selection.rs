//! Collects what the connections produce, as far as the filter lets it through.
//!
//! Stderr is a pipe of its own and may lag behind a reply. So the call that ended last is held back, until something
//! else happens or its time is up.

use std::{collections::VecDeque, time::Duration, vec::Drain};

use super::{
    Call, Entry, EntryKind, Filter, Tallies,
    stderr::{Lines, MAX_LAG},
};
use crate::protocol::{pairing::Key, wire::Message};

/// What follows a success by more than this is not about it.
const MAX_LAG_OF_SUCCESS: Duration = Duration::from_millis(10);
const MAX_UNANNOUNCED: usize = 20_000;

#[derive(Default)]
pub struct Selection {
    pub filter: Filter,
    pub keeps_positions: bool,
    pub gives_every_line: bool,
    pub tallies: Tallies,
    /// Requests in the order of their times, until [`super::Timeline::next_waiting`] has passed them.
    pub unannounced: VecDeque<OpenRequest>,
    /// That of the event at hand, if positions are kept.
    pub position: Option<u64>,
    now: Duration,
    entries: Vec<Entry>,
    numbers_taken: usize,
    held: Option<Held>,
}

pub struct OpenRequest {
    pub at: Duration,
    pub connection: u64,
    pub key: Key,
}

#[derive(Clone)]
pub struct Held {
    connection: u64,
    until: Duration,
    pub call: Box<Call>,
    /// The stderr that has come since it ended.
    pub lagging: Option<Box<Lines>>,
}

impl Held {
    fn into_call(mut self) -> Box<Call> {
        if let Some(lines) = &self.lagging {
            lines.add_to(&mut self.call, false);
        }
        self.call
    }
}

impl Selection {
    pub fn new(filter: Filter) -> Self {
        Self { filter, ..Self::default() }
    }

    pub fn start_event(&mut self, at: Duration, position: u64) {
        self.now = at;
        self.position = self.keeps_positions.then_some(position);
        if self.held.as_ref().is_some_and(|held| at > held.until) {
            self.release();
        }
    }

    pub fn take_entries(&mut self) -> Drain<'_, Entry> {
        self.entries.drain(..)
    }

    pub fn next_number(&mut self) -> usize {
        self.numbers_taken += 1;
        self.numbers_taken
    }

    /// Adds an entry for the event at hand.
    pub fn add(&mut self, kind: EntryKind) {
        let entry = self.entry_of_event(kind);
        self.offer(entry);
    }

    pub fn entry_of_event(&mut self, kind: EntryKind) -> Entry {
        Entry { at: self.now, number: self.next_number(), positions: Vec::from_iter(self.position), kind }
    }

    pub fn add_remark(&mut self, text: String) {
        self.add(EntryKind::Remark { text, is_failure: false });
    }

    pub fn add_failure(&mut self, text: String) {
        self.add(EntryKind::Remark { text, is_failure: true });
    }

    /// Adds an entry if the filter lets it through.
    pub fn offer(&mut self, entry: Entry) {
        // What lags behind a call must not depend on the filter.
        self.release();
        if self.filter.matches_entry(&entry) {
            self.entries.push(entry);
        }
    }

    /// Adds an entry whatever the filter says.
    pub fn push(&mut self, entry: Entry) {
        self.release();
        self.entries.push(entry);
    }

    /// Adds an entry that the held call may yet have a part in.
    pub fn push_before_held(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    pub fn add_call(&mut self, call: Box<Call>) {
        self.release();
        if self.filter.matches(&call.request) {
            self.tallies.add(&call);
            self.offer(Entry::of_call(call));
        }
    }

    /// Adds a call that has just ended, once the stderr that lags behind it has had its time.
    pub fn hold(&mut self, connection: u64, call: Box<Call>) {
        self.release();
        let lag = if call.has_failed() || !call.findings.is_empty() { MAX_LAG } else { MAX_LAG_OF_SUCCESS };
        self.held = Some(Held { connection, until: self.now.saturating_add(lag), call, lagging: None });
    }

    pub fn release(&mut self) {
        if let Some(held) = self.held.take() {
            self.add_call(held.into_call());
        }
    }

    pub fn held_on(&mut self, connection: u64) -> Option<&mut Held> {
        self.held.as_mut().filter(|held| held.connection == connection)
    }

    pub fn held_call(&self) -> Option<Box<Call>> {
        self.held.clone().map(Held::into_call)
    }

    /// Notes a request that has begun, unless it takes the outcome to tell whether it is wanted.
    pub fn announce(&mut self, connection: u64, key: Key, request: &Message) {
        if !self.filter.has_only_names() || !self.filter.matches(request) {
            return;
        }
        if self.unannounced.len() == MAX_UNANNOUNCED {
            self.unannounced.pop_front();
        }
        self.unannounced.push_back(OpenRequest { at: self.now, connection, key });
    }
}
