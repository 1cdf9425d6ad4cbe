//! How a transport hands what it receives to its connection.

use std::sync::Arc;

use crate::{
    client::trace::Trace,
    protocol::{
        event::{Direction, EventKind},
        wire::{Frame, ResponseHead},
    },
};

/// The connection, as its transport sees it.
///
/// The methods are called from the tasks that read, in the order of arrival on each stream, and after the trace has
/// seen the same thing. They must not block. `exchange` is the one whose HTTP response is being read.
pub trait Receiver: Send + Sync {
    fn frame(&self, frame: &Frame, exchange: Option<u64>);

    /// The head of a response, after any redirects.
    fn head(&self, head: &ResponseHead, exchange: Option<u64>);

    /// The first line of an event stream has come, so nothing buffers it.
    fn stream_started(&self, exchange: Option<u64>);
}

/// The default has no receiver, for traffic that is only watched or is not MCP.
#[derive(Clone, Default)]
pub struct Inbox(Option<Arc<dyn Receiver>>);

impl Inbox {
    pub fn new(receiver: Arc<dyn Receiver>) -> Self {
        Self(Some(receiver))
    }

    /// Shows a frame from the server to the trace, and then gives it to the receiver.
    pub(super) fn deliver(&self, frame: Frame, trace: &Trace) {
        trace.emit(EventKind::Frame(Direction::ToClient, frame.clone()));
        if let Some(receiver) = &self.0 {
            receiver.frame(&frame, trace.exchange());
        }
    }

    pub(super) fn deliver_head(&self, head: &ResponseHead, trace: &Trace) {
        if let Some(receiver) = &self.0 {
            receiver.head(head, trace.exchange());
        }
    }

    pub(super) fn stream_started(&self, trace: &Trace) {
        if let Some(receiver) = &self.0 {
            receiver.stream_started(trace.exchange());
        }
    }
}
