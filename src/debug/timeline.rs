//! A stream of events as a timeline: calls with all that came of them, what happened between them, and a summary.
//!
//! Each event is masked, and goes to the `connection` that it belongs to. That turns it into entries and hands them to
//! the `Selection`. A call becomes an entry when it ends. Only what is still open is kept, so a recording of any length
//! fits in memory.

mod connection;
mod entry;
mod filter;
mod outputs;
mod selection;
mod stderr;
mod tally;

use std::{time::Duration, vec::Drain};

use indexmap::{IndexMap, IndexSet};

use self::{connection::Connection, selection::Selection};
pub use self::{
    entry::{Call, Entry, EntryKind, Finding, Outcome, Passage, Question},
    filter::Filter,
    tally::{Tallies, Tally, TallyRows},
};
use super::recording::shared;
use crate::protocol::event::{Event, EventKind};

/// A connection on HTTP has no event for its end. Past this many, the one that has been silent longest is closed.
const MAX_CONNECTIONS: usize = 1024;

pub struct Timeline {
    connections: IndexMap<u64, Connection>,
    ordinals: IndexSet<u64>,
    selection: Selection,
}

/// What tells the later connections of a recording from its first.
pub fn connection_label(ordinal: usize) -> String {
    if ordinal == 1 { String::new() } else { format!("[{ordinal}] ") }
}

impl Timeline {
    pub fn new(filter: Filter) -> Self {
        Self { connections: IndexMap::new(), ordinals: IndexSet::new(), selection: Selection::new(filter) }
    }

    /// Has each entry keep the positions that its events were added at.
    pub fn with_positions(mut self) -> Self {
        self.selection.keeps_positions = true;
        self
    }

    /// Makes each line of stderr an entry at once, even if a call will have it too.
    pub fn with_every_stderr_line(mut self) -> Self {
        self.selection.gives_every_line = true;
        self
    }

    /// The entries that an event completes. They are masked as a recording is, even if the event was not.
    pub fn add(&mut self, event: &Event) -> Drain<'_, Entry> {
        self.add_at(event, 0)
    }

    /// As [`Self::add`], for a caller that can find the event again by its position.
    pub fn add_at(&mut self, event: &Event, position: u64) -> Drain<'_, Entry> {
        self.selection.start_event(event.at, position);
        let index = match self.connections.get_index_of(&event.connection) {
            Some(index) => index,
            None => self.open_connection(event),
        };
        let connection = &mut self.connections[index];
        if matches!(event.kind, EventKind::Request(_)) {
            // Only its URL can reach an entry, and is masked there.
            connection.add(event, &mut self.selection);
        } else {
            connection.add(&shared(event), &mut self.selection);
        }
        self.selection.take_entries()
    }

    fn open_connection(&mut self, event: &Event) -> usize {
        if self.connections.len() == MAX_CONNECTIONS {
            self.close_most_silent_connection();
        }
        if matches!(event.kind, EventKind::Opened { .. }) {
            self.ordinals.insert(event.connection);
        }
        let ordinal = self.ordinals.get_index_of(&event.connection).map_or(1, |index| index + 1);
        let (index, _) = self.connections.insert_full(event.connection, Connection::new(event.connection, ordinal));
        index
    }

    fn close_most_silent_connection(&mut self) {
        let most_silent = self.connections.iter().min_by_key(|(_, connection)| connection.last_event_at);
        let Some((&id, _)) = most_silent else { return };
        if let Some(mut connection) = self.connections.swap_remove(&id) {
            for call in connection.take_open_calls() {
                self.selection.add_call(call);
            }
        }
    }

    /// For when no more events have come for now: the last call, and the stderr of those that are still open.
    pub fn pause(&mut self) -> Drain<'_, Entry> {
        self.selection.release();
        for connection in self.connections.values_mut() {
            connection.show_held_stderr(&mut self.selection);
        }
        self.selection.take_entries()
    }

    /// The last call, and then those that are still open at the end, oldest first.
    pub fn finish(&mut self) -> Drain<'_, Entry> {
        self.selection.release();
        let mut open_calls: Vec<_> = self.connections.values_mut().flat_map(Connection::take_open_calls).collect();
        open_calls.sort_by_key(|call| call.at);
        for call in open_calls {
            self.selection.add_call(call);
        }
        self.selection.take_entries()
    }

    /// The calls that have begun and have not been given yet, as they stand, whatever the filter says of them.
    pub fn open_rows(&self) -> Vec<Entry> {
        let mut calls: Vec<_> = self.connections.values().flat_map(Connection::open_calls).collect();
        calls.extend(self.selection.held_call());
        let mut entries: Vec<Entry> = calls.into_iter().map(Entry::of_call).collect();
        entries.sort_by_key(|entry| entry.number);
        entries
    }

    /// The next request from before this time that is still open. Each is given once.
    pub fn next_waiting(&mut self, before: Duration) -> Option<&Call> {
        while let Some(request) = self.selection.unannounced.pop_front_if(|request| request.at < before) {
            if let Some(connection) = self.connections.get(&request.connection)
                && let Some(call) = connection.open_call(request.key)
                && call.at == request.at
            {
                return Some(call);
            }
        }
        None
    }

    /// The summary of the calls that have ended. Of the filter, only its methods and tools count here.
    pub fn into_tallies(self) -> Tallies {
        self.selection.tallies
    }
}
