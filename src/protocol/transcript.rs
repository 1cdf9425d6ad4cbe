//! The events of each connection, put together as requests with their replies.

mod builder;
mod compact;
mod probe;
mod transcriber;

use std::{
    borrow::Cow,
    ops::Deref,
    sync::{Arc, LazyLock},
    time::Duration,
};

use bytes::Bytes;

pub use self::{
    probe::Probe,
    transcriber::{Transcriber, conversations},
};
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
    /// `None` for unreadable bytes, and for an HTTP request with no message.
    pub message: Option<Message>,
    pub reply: Option<Message>,
    /// The probe that it was sent as. Only that probe's rule judges it.
    pub probe: Option<Probe>,
    /// Its frame, unless that is just `message`.
    odd_frame: Option<Frame>,
    /// A turn dereferences to this. It is boxed because a recording may have millions of turns on stdio.
    http: Option<Box<HttpExchange>>,
}

/// What HTTP adds to a turn. The heads lack `Date` and `Content-Length`, so that many turns can share one.
#[derive(Default)]
pub struct HttpExchange {
    pub request: Option<Arc<RequestHead>>,
    pub response: Option<Arc<ResponseHead>>,
    /// A response body that is not MCP.
    pub body: Option<Bytes>,
    /// The lines of its event stream other than data.
    pub sse_fields: Vec<Bytes>,
    /// When the head of its HTTP response came.
    pub responded_at: Option<Duration>,
    /// When its event stream ended.
    pub ended_at: Option<Duration>,
}

impl Deref for Turn {
    type Target = HttpExchange;

    fn deref(&self) -> &HttpExchange {
        static NONE: LazyLock<HttpExchange> = LazyLock::new(HttpExchange::default);
        self.http.as_deref().unwrap_or_else(|| &NONE)
    }
}

/// The frame that a turn was sent in.
#[derive(Clone, Copy)]
pub struct SentFrame<'a> {
    pub bytes: &'a [u8],
    pub messages: &'a [Message],
    pub is_batch: bool,
}

impl Turn {
    /// `None` for an HTTP request with no body.
    pub fn frame(&self) -> Option<SentFrame<'_>> {
        if let Some(frame) = &self.odd_frame {
            return Some(SentFrame { bytes: &frame.bytes, messages: &frame.messages, is_batch: frame.is_batch });
        }
        let message = self.message.as_ref()?;
        let bytes = message.json.view().text().as_bytes();
        Some(SentFrame { bytes, messages: std::slice::from_ref(message), is_batch: false })
    }

    pub fn method(&self) -> Cow<'_, str> {
        self.message.as_ref().map(Message::method).unwrap_or_default()
    }

    pub fn is_request(&self) -> bool {
        self.message.as_ref().is_some_and(|message| message.role == Role::Request)
    }

    pub fn is_unreadable(&self) -> bool {
        self.odd_frame.is_some() && self.message.is_none()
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

/// A defect, and where it was met.
pub struct NotedDefect {
    pub defect: Defect,
    /// The direction of the traffic that has it.
    pub side: Direction,
    pub position: usize,
    pub frame: Option<Frame>,
    /// The turn whose exchange it came in.
    pub carrier: Option<usize>,
    /// The newest request that was open at the time.
    pub open_turn: Option<usize>,
    /// The client had closed the server's input.
    pub is_after_input: bool,
}

impl Deref for NotedDefect {
    type Target = Defect;

    fn deref(&self) -> &Defect {
        &self.defect
    }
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
    pub server_messages: Vec<ServerMessage>,
    /// The server's frames that were JSON arrays.
    pub batches: Vec<Frame>,
    pub defects: Vec<NotedDefect>,
    pub stderr: Vec<StderrLine>,
    /// When the client closed the server's input.
    pub input_ended: Option<Duration>,
    pub exit: Option<(Duration, Exit)>,
    pub last_at: Duration,
    /// The probe that the whole connection was opened for.
    pub probe: Option<Probe>,
}

impl Conversation {
    /// The turns that belong to its era. The others only asked which era that is, or are marked as probes.
    pub fn turns_of_agreed_era(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().filter(|turn| turn.probe.is_none() && !self.is_foreign(turn))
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
        self.turns_of_agreed_era().filter(move |turn| turn.method() == method)
    }

    /// The result in which the server introduced itself.
    pub fn identity_result(&self) -> Option<Json<'_>> {
        self.calls("initialize").chain(self.calls("server/discover")).find_map(Turn::result)
    }
}
