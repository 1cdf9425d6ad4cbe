//! The events of each connection, put together as requests with their replies.

mod builder;

use std::{borrow::Cow, time::Duration};

use bytes::Bytes;

pub use self::builder::conversations;
use super::{
    Revision, TransportKind,
    event::Direction,
    meta,
    wire::{Defect, Frame, Message, RequestHead, ResponseHead, Role},
};
use crate::support::{json::Json, os::Exit};

/// One thing that the client sent, with all that came of it.
#[derive(Default)]
pub struct Turn {
    /// The position of its event in the conversation, and that of its reply's.
    pub sent: usize,
    pub answered: Option<usize>,
    pub at: Duration,
    pub latency: Duration,
    pub frame: Option<Frame>,
    /// `None` for unreadable bytes, and for an HTTP request with no message.
    pub message: Option<Message>,
    pub reply: Option<Message>,
    pub request: Option<RequestHead>,
    pub response: Option<ResponseHead>,
    /// A response body that is not MCP.
    pub body: Option<Bytes>,
    /// The lines of its event stream other than data.
    pub sse_fields: Vec<Bytes>,
    /// Whether its event stream has ended.
    pub has_ended: bool,
}

impl Turn {
    pub fn method(&self) -> Cow<'_, str> {
        self.message.as_ref().map(Message::method).unwrap_or_default()
    }

    pub fn is_request(&self) -> bool {
        self.message.as_ref().is_some_and(|message| message.role == Role::Request)
    }

    pub fn is_unreadable(&self) -> bool {
        self.frame.is_some() && self.message.is_none()
    }

    pub fn param(&self, key: &str) -> Option<Json<'_>> {
        self.message.as_ref()?.param(key)
    }

    pub fn meta(&self, key: &str) -> Option<Json<'_>> {
        self.message.as_ref()?.meta(key)
    }

    pub fn subject(&self) -> Cow<'_, str> {
        self.message.as_ref().and_then(Message::subject).unwrap_or_default()
    }

    pub fn result(&self) -> Option<Json<'_>> {
        self.reply.as_ref()?.result()
    }

    /// The code of the error that it was answered with.
    pub fn code(&self) -> Option<i64> {
        self.reply.as_ref()?.error()?.code()
    }

    pub fn status(&self) -> Option<u16> {
        self.response.as_ref().map(|head| head.status.as_u16())
    }

    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        self.request.as_ref()?.header(name)
    }

    pub fn response_header(&self, name: &str) -> Option<Cow<'_, str>> {
        self.response.as_ref()?.header(name)
    }

    pub fn is_http(&self, method: &str) -> bool {
        self.request.as_ref().is_some_and(|head| head.method == method)
    }

    pub fn is_stateless(&self) -> bool {
        self.meta(meta::VERSION).is_some()
    }

    /// Whether the request was open at this position.
    pub fn is_open_at(&self, position: usize) -> bool {
        self.sent < position && self.answered.is_none_or(|answered| position <= answered)
    }
}

/// A message from the server that is no turn's reply.
pub struct ServerMessage {
    pub position: usize,
    pub message: Message,
    /// The turn whose response carried it or whose token it names, or else the newest open one.
    pub turn: Option<usize>,
    /// Whether `turn` is known and not presumed.
    pub is_tied: bool,
}

pub struct StderrLine {
    pub position: usize,
    pub bytes: Bytes,
}

/// All that happened on one connection. Its lists are in the order of their events.
pub struct Conversation {
    pub transport: TransportKind,
    pub revision: Option<Revision>,
    pub turns: Vec<Turn>,
    pub heard: Vec<ServerMessage>,
    /// The server's frames that were JSON arrays.
    pub batches: Vec<Frame>,
    /// Each with the direction of the traffic that has it, and its turn.
    pub defects: Vec<(Direction, Defect, Option<usize>)>,
    pub stderr: Vec<StderrLine>,
    /// When the client closed the server's input.
    pub input_ended: Option<Duration>,
    pub exit: Option<(Duration, Exit)>,
    pub last_at: Duration,
}

impl Conversation {
    /// The turns that belong to its era. The others only asked which era that is.
    pub fn own_turns(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().filter(|turn| !self.is_foreign(turn))
    }

    /// Whether a turn belongs to the era that was not agreed on.
    pub fn is_foreign(&self, turn: &Turn) -> bool {
        match self.revision.map(|revision| revision.has().handshake) {
            Some(true) => turn.is_stateless(),
            Some(false) => turn.method() == "initialize",
            None => turn.result().is_none(),
        }
    }

    /// Its own turns with this method.
    pub fn calls<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a Turn> {
        self.own_turns().filter(move |turn| turn.method() == method)
    }

    /// The result in which the server introduced itself.
    pub fn greeting(&self) -> Option<Json<'_>> {
        self.calls("initialize").chain(self.calls("server/discover")).find_map(Turn::result)
    }
}
