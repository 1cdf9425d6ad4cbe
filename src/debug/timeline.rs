//! A stream of events as a timeline: calls with their outcomes, what happened between them, and a summary by method.
//!
//! Each event goes to the `connection` that it belongs to, which turns it into entries and hands them to the `Selection`.
//! A call becomes an entry when it ends. Only what is still open is kept, so a recording of any length fits in memory.

mod connection;
mod outputs;
mod stderr;
mod tally;

use std::{collections::VecDeque, time::Duration};

use http::StatusCode;
use indexmap::{IndexMap, IndexSet};

use self::connection::Connection;
pub use self::tally::Tallies;
use crate::protocol::{
    event::{Direction, Event, EventKind},
    failure::is_failure,
    pairing::Key,
    wire::{Defect, Message},
};

/// A connection on HTTP has no event for its end. Past this many, the one that has been silent longest is closed.
const MAX_CONNECTIONS: usize = 1024;

#[derive(Clone)]
pub struct Call {
    pub at: Duration,
    /// The connection's place among those of the recording, from 1.
    pub ordinal: usize,
    pub direction: Direction,
    pub request: Message,
    pub reply: Option<Message>,
    /// The status of its HTTP response, if that was an error.
    pub status: Option<StatusCode>,
    /// The start of that response's body.
    pub body: Option<String>,
    pub latency: Option<Duration>,
    /// How many progress notifications it got.
    pub progress: usize,
    /// Where in the server's stderr it began.
    stderr_from: stderr::Mark,
}

impl Call {
    pub fn is_unanswered(&self) -> bool {
        self.reply.is_none() && self.status.is_none()
    }

    /// Whether it got an HTTP error, a JSON-RPC error or a result with `isError`.
    pub fn is_error(&self) -> bool {
        if self.status.is_some() {
            return true;
        }
        let Some(reply) = &self.reply else { return false };
        reply.result().is_none_or(is_failure)
    }

    pub fn has_failed(&self) -> bool {
        self.is_error() || self.is_unanswered()
    }
}

pub struct Entry {
    pub at: Duration,
    pub kind: EntryKind,
}

pub enum EntryKind {
    Call(Call),
    Notification {
        direction: Direction,
        message: Message,
    },
    Defect {
        direction: Direction,
        defect: Defect,
    },
    /// One or more lines of the server's stderr, with their layout, and masked.
    Stderr(String),
    /// A connection, an exit and the like.
    Remark {
        text: String,
        is_failure: bool,
    },
}

impl Entry {
    /// Its request and reply, or its notification.
    pub fn messages(&self) -> Vec<&Message> {
        match &self.kind {
            EntryKind::Call(Call { request, reply: Some(reply), .. }) => vec![request, reply],
            EntryKind::Call(Call { request, .. }) => vec![request],
            EntryKind::Notification { message, .. } => vec![message],
            EntryKind::Defect { .. } | EntryKind::Stderr(_) | EntryKind::Remark { .. } => Vec::new(),
        }
    }
}

/// Which entries to give. The default is all.
#[derive(Clone, Default)]
pub struct Filter {
    pub methods: Vec<String>,
    pub tools: Vec<String>,
    /// Only failures and defects, and of stderr only what may explain a failure.
    pub only_errors: bool,
}

impl Filter {
    /// Whether it names methods or tools, and so leaves out all that is no message.
    pub fn has_names(&self) -> bool {
        !self.methods.is_empty() || !self.tools.is_empty()
    }

    /// Whether a request or notification is among the named methods and tools.
    pub fn matches(&self, message: &Message) -> bool {
        if !self.methods.is_empty() && !self.methods.iter().any(|method| *method == message.method()) {
            return false;
        }
        if self.tools.is_empty() {
            return true;
        }
        message.method() == "tools/call"
            && message.subject().is_some_and(|name| self.tools.iter().any(|tool| *tool == name))
    }
}

/// What the connections have produced, as far as the filter lets it through.
#[derive(Default)]
struct Selection {
    filter: Filter,
    entries: Vec<Entry>,
    tallies: Tallies,
    /// Requests in the order of their times, until [`Timeline::newly_waiting`] has passed them.
    unannounced: VecDeque<OpenRequest>,
}

struct OpenRequest {
    at: Duration,
    connection: u64,
    key: Key,
}

impl Selection {
    fn push(&mut self, at: Duration, kind: EntryKind) {
        self.entries.push(Entry { at, kind });
    }

    fn add_notification(&mut self, at: Duration, direction: Direction, message: &Message) {
        if !self.filter.only_errors && self.filter.matches(message) {
            self.push(at, EntryKind::Notification { direction, message: message.clone() });
        }
    }

    fn add_defect(&mut self, at: Duration, direction: Direction, defect: Defect) {
        if !self.filter.has_names() {
            self.push(at, EntryKind::Defect { direction, defect });
        }
    }

    fn add_remark(&mut self, at: Duration, text: String) {
        if !self.filter.has_names() && !self.filter.only_errors {
            self.push(at, EntryKind::Remark { text, is_failure: false });
        }
    }

    fn add_failure(&mut self, at: Duration, text: String) {
        if !self.filter.has_names() {
            self.push(at, EntryKind::Remark { text, is_failure: true });
        }
    }
}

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
        let selection = Selection { filter, ..Selection::default() };
        Self { connections: IndexMap::new(), ordinals: IndexSet::new(), selection }
    }

    /// The entries that an event completes.
    pub fn add(&mut self, event: &Event) -> std::vec::Drain<'_, Entry> {
        let index = match self.connections.get_index_of(&event.connection) {
            Some(index) => index,
            None => self.open_connection(event),
        };
        self.connections[index].add(event, &mut self.selection);
        self.selection.entries.drain(..)
    }

    fn open_connection(&mut self, event: &Event) -> usize {
        if self.connections.len() == MAX_CONNECTIONS {
            self.close_most_silent_connection();
        }
        if matches!(event.kind, EventKind::Opened { .. }) {
            self.ordinals.insert(event.connection);
        }
        let ordinal = self.ordinals.get_index_of(&event.connection).map_or(1, |index| index + 1);
        let (index, _) = self.connections.insert_full(event.connection, Connection::new(ordinal));
        index
    }

    fn close_most_silent_connection(&mut self) {
        let most_silent = self.connections.iter().min_by_key(|(_, connection)| connection.last_event_at);
        let Some((&id, _)) = most_silent else { return };
        if let Some(mut connection) = self.connections.swap_remove(&id) {
            connection.end_open_calls(&mut self.selection);
        }
    }

    /// The requests that are still open at the end, oldest first.
    pub fn finish(&mut self) -> std::vec::Drain<'_, Entry> {
        let mut open_calls = Vec::new();
        for (index, connection) in self.connections.values_mut().enumerate() {
            for call in connection.take_open_calls() {
                open_calls.push((index, call));
            }
        }
        open_calls.sort_by_key(|(_, call)| call.at);
        for (index, call) in open_calls {
            self.connections[index].end_call(call, Vec::new(), &mut self.selection);
        }
        self.selection.entries.drain(..)
    }

    /// The requests from before this time that are still open, each given once.
    pub fn newly_waiting(&mut self, before: Duration) -> Vec<Call> {
        let mut waiting = Vec::new();
        while let Some(request) = self.selection.unannounced.pop_front_if(|request| request.at < before) {
            if let Some(connection) = self.connections.get(&request.connection)
                && let Some(call) = connection.open_call(request.key)
                && call.at == request.at
            {
                waiting.push(call.clone());
            }
        }
        waiting
    }

    /// The summary of the calls that have ended. It counts those that `only_errors` left out.
    pub fn tallies(&self) -> &Tallies {
        &self.selection.tallies
    }
}
