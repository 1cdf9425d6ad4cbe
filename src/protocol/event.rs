//! One thing that happened on a connection.

use std::time::Duration;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::{
    protocol::{
        TransportKind,
        wire::{Defect, Frame, Message, RequestHead, ResponseHead},
    },
    support::os::Exit,
};

#[derive(Clone, Debug)]
pub struct Event {
    /// The time since the trace began.
    pub at: Duration,
    pub connection: u64,
    /// Shared by a message, its HTTP heads and whatever comes back in that response.
    pub exchange: Option<u64>,
    pub kind: EventKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    #[serde(rename = "client")]
    ToServer,
    #[serde(rename = "server")]
    ToClient,
}

impl Direction {
    pub fn reverse(self) -> Self {
        if self == Self::ToServer { Self::ToClient } else { Self::ToServer }
    }

    pub fn sender(self) -> &'static str {
        if self == Self::ToServer { "client" } else { "server" }
    }

    pub fn arrow(self) -> &'static str {
        if self == Self::ToServer { "→" } else { "←" }
    }
}

#[derive(Clone, Debug)]
pub enum EventKind {
    /// `server` is the command or URL, with its secrets masked.
    Opened {
        transport: TransportKind,
        server: String,
        /// The directory that a command was started in, if one was chosen for it.
        cwd: Option<String>,
    },
    /// A unit of the stream. A stray line is a frame with no message.
    Frame(Direction, Frame),
    /// The head of an HTTP request, once for each redirect.
    Request(RequestHead),
    Response(ResponseHead),
    /// An HTTP body that is not MCP.
    Body(Direction, Bytes),
    /// A raw line of an event stream. The message in its data follows as a frame.
    SseLine(Bytes),
    Stderr(Bytes),
    /// A defect that no single frame shows.
    Defect(Defect),
    /// A response stream or a pipe ended, with the error if it broke.
    End(Direction, Option<String>),
    Exit(Exit),
    /// A decision of ours, for people.
    Note(String),
}

impl Event {
    /// The messages that this event carries in one direction.
    pub fn messages(&self, wanted: Direction) -> &[Message] {
        match &self.kind {
            EventKind::Frame(direction, frame) if *direction == wanted => &frame.messages,
            _ => &[],
        }
    }

    /// The defects that this event shows, with the direction of the traffic that has them.
    pub fn defects(&self) -> (Direction, &[Defect]) {
        match &self.kind {
            EventKind::Frame(direction, frame) => (*direction, &frame.defects),
            EventKind::Defect(defect) => (Direction::ToClient, std::slice::from_ref(defect)),
            _ => (Direction::ToClient, &[]),
        }
    }

    /// The bytes from the wire or from stderr that this event holds.
    pub fn bytes(&self) -> Option<&Bytes> {
        match &self.kind {
            EventKind::Frame(_, frame) => Some(&frame.bytes),
            EventKind::Body(_, bytes) | EventKind::SseLine(bytes) | EventKind::Stderr(bytes) => Some(bytes),
            _ => None,
        }
    }
}
