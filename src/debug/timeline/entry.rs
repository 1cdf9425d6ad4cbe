//! The rows of a timeline.

use std::{borrow::Cow, time::Duration};

use http::StatusCode;
use serde::Serialize;

use super::stderr::Mark;
use crate::{
    protocol::{
        event::Direction,
        pairing::Key,
        wire::{Defect, Message},
    },
    support::json::{Json, JsonBuf},
};

/// Of a call with more events, the first half and the last half are kept.
const MAX_POSITIONS: usize = 2000;

pub struct Entry {
    pub at: Duration,
    /// Greater for an entry that began later.
    pub number: usize,
    /// Those of its events, in order, if the timeline keeps them.
    pub positions: Vec<u64>,
    pub kind: EntryKind,
}

pub enum EntryKind {
    Call(Box<Call>),
    Notification {
        direction: Direction,
        message: Message,
    },
    /// One that belongs to no call.
    Defect(Finding),
    /// One or more lines of the server's stderr, with their layout.
    Stderr(String),
    /// A connection, an exit and the like.
    Remark {
        text: String,
        is_failure: bool,
    },
}

impl Entry {
    pub(super) fn of_call(mut call: Box<Call>) -> Self {
        let positions = std::mem::take(&mut call.positions).into_sorted();
        Self { at: call.at, number: call.number, positions, kind: EntryKind::Call(call) }
    }

    /// Its request and reply, or its notification.
    pub fn messages(&self) -> Vec<&Message> {
        match &self.kind {
            EntryKind::Call(call) => std::iter::once(&call.request).chain(&call.reply).collect(),
            EntryKind::Notification { message, .. } => vec![message],
            EntryKind::Defect(_) | EntryKind::Stderr(_) | EntryKind::Remark { .. } => Vec::new(),
        }
    }

    /// Whether it is an error, has no answer, or breaks a rule.
    pub fn has_failed(&self) -> bool {
        match &self.kind {
            EntryKind::Call(call) => call.has_failed() || !call.findings.is_empty(),
            EntryKind::Defect(_) => true,
            EntryKind::Remark { is_failure, .. } => *is_failure,
            EntryKind::Notification { .. } | EntryKind::Stderr(_) => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    /// An HTTP error, a JSON-RPC error or a result with `isError`.
    Error,
    Unanswered,
}

#[derive(Clone)]
pub struct Call {
    pub at: Duration,
    /// The connection's place among those of the recording, from 1.
    pub ordinal: usize,
    /// The position of the event that opened its connection.
    pub opened_at: Option<u64>,
    pub direction: Direction,
    pub request: Message,
    pub reply: Option<Message>,
    pub outcome: Outcome,
    /// The status of its HTTP response, if that was an error.
    pub status: Option<StatusCode>,
    /// The start of that response's body.
    pub body: Option<String>,
    pub latency: Option<Duration>,
    /// How many progress notifications it got.
    pub progress: usize,
    pub is_cancelled: bool,
    /// Its error is only how the client learnt whether the server wants a handshake.
    pub is_declined_probe: bool,
    /// Its result asks for another round.
    pub needs_input: bool,
    pub questions: Vec<Question>,
    pub findings: Vec<Finding>,
    pub stderr: Vec<Passage>,
    pub(super) number: usize,
    pub(super) positions: Positions,
    /// Where in the server's stderr it began.
    pub(super) stderr_from: Mark,
    /// If it is a question itself: the call that it is for, and its place among that call's questions.
    pub(super) asked_for: Option<(Key, usize)>,
}

impl Call {
    pub(super) fn new(number: usize, at: Duration, direction: Direction, request: Message) -> Box<Self> {
        Box::new(Self {
            at,
            ordinal: 1,
            opened_at: None,
            direction,
            request,
            reply: None,
            outcome: Outcome::Unanswered,
            status: None,
            body: None,
            latency: None,
            progress: 0,
            is_cancelled: false,
            is_declined_probe: false,
            needs_input: false,
            questions: Vec::new(),
            findings: Vec::new(),
            stderr: Vec::new(),
            number,
            positions: Positions::default(),
            stderr_from: Mark::default(),
            asked_for: None,
        })
    }

    pub fn is_unanswered(&self) -> bool {
        self.outcome == Outcome::Unanswered
    }

    pub fn is_error(&self) -> bool {
        self.outcome == Outcome::Error
    }

    pub fn has_failed(&self) -> bool {
        self.outcome != Outcome::Ok
    }

    pub fn ended_at(&self) -> Duration {
        self.at.saturating_add(self.latency.unwrap_or_default())
    }

    pub fn tool(&self) -> Option<Cow<'_, str>> {
        tool_of(&self.request)
    }

    pub fn result(&self) -> Option<Json<'_>> {
        self.reply.as_ref()?.result()
    }

    /// The `arguments` of a tool or a prompt.
    pub fn arguments(&self) -> Option<Json<'_>> {
        self.request.param("arguments")
    }

    /// What it answers to the questions of the round before it.
    pub fn answers(&self) -> Option<Json<'_>> {
        self.request.param("inputResponses")
    }
}

pub(super) fn tool_of(request: &Message) -> Option<Cow<'_, str>> {
    if request.method() == "tools/call" { request.param("name")?.as_str() } else { None }
}

/// What the server asked during a call, in a request of its own or in `inputRequests`.
#[derive(Clone)]
pub struct Question {
    /// An object with a `method`, and perhaps `params`.
    pub request: JsonBuf,
    /// The client's reply. Under 2026-07-28 that is in the next round, which is another call.
    pub reply: Option<Message>,
}

/// A defect, with the direction of the traffic that has it.
#[derive(Clone)]
pub struct Finding {
    pub direction: Direction,
    pub defect: Defect,
}

/// Lines of the server's stderr, with their layout.
#[derive(Clone)]
pub struct Passage {
    pub at: Duration,
    pub text: String,
    /// An earlier entry has it too, as when calls overlap.
    pub is_repeated: bool,
}

#[derive(Clone, Default)]
pub(super) struct Positions(Vec<u64>);

impl Positions {
    /// A timeline that keeps no positions has none to add.
    pub fn add(&mut self, position: Option<u64>) {
        let Some(position) = position else { return };
        if self.0.len() == MAX_POSITIONS {
            self.0.remove(MAX_POSITIONS / 2);
        }
        self.0.push(position);
    }

    pub fn add_all(&mut self, others: &Self) {
        for &position in &others.0 {
            self.add(Some(position));
        }
    }

    pub fn into_sorted(mut self) -> Vec<u64> {
        self.0.sort_unstable();
        self.0.dedup();
        self.0
    }
}
