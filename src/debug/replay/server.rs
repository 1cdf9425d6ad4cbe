//! What a replay does on any transport.
//!
//! An answer is sent at once, up to its first request to the host. The call is then paused, and goes on while the
//! host's response is being handled. No task is involved, so replies keep their order and none is left unsent when the
//! input ends.

use std::{collections::HashMap, sync::Arc};

use http::{HeaderMap, StatusCode};
use parking_lot::Mutex;

use super::responder::{Answer, Outgoing, Responder};
use crate::{
    client::trace::Trace,
    protocol::{
        event::{Direction, EventKind},
        pairing::{Fact, Key, Pairing, Traffic},
        rpc,
        wire::{Frame, Medium, Message, Role, RpcError},
    },
    support::json::{Json, JsonBuf, Object},
};

/// Sends the text of one message to the host.
pub type Outlet = Arc<dyn Fn(String) + Send + Sync>;

/// What a host cancels a call by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum CallId {
    /// The canonical id of a request on stdio.
    Request(String),
    /// A number of our own for a call on HTTP, where several hosts may use one id.
    Serial(u64),
}

/// A call in progress, with what remains of its answer.
pub struct Call {
    pub id: CallId,
    pub answer: Answer,
    pub outlet: Outlet,
}

pub struct Server {
    pub responder: Responder,
    pub trace: Trace,
    /// For the notifications that are not part of a call.
    broadcast: Outlet,
    paused: Mutex<PausedCalls>,
}

/// The calls that wait for the host's response to a request of ours.
struct PausedCalls {
    requests_sent: u64,
    pairing: Pairing<Call>,
    by_id: HashMap<CallId, Key>,
}

impl Server {
    pub fn new(responder: Responder, trace: Trace, broadcast: Outlet) -> Self {
        let paused = PausedCalls { requests_sent: 0, pairing: Pairing::new(usize::MAX), by_id: HashMap::new() };
        Self { responder, trace, broadcast, paused: Mutex::new(paused) }
    }

    /// Takes one message from the host, and gives the answer if it needs one. `head` has the headers on HTTP.
    pub fn receive(&self, message: &Message, head: Option<&HeaderMap>) -> Option<Answer> {
        match message.role {
            Role::Request => Some(self.responder.answer(message, head)),
            Role::Notification => None,
            Role::Response => {
                let paused_call = self.paused.lock().resume(message);
                if let Some(call) = paused_call {
                    self.run(call);
                    return None;
                }
                let has_outcome = ["result", "error"].iter().any(|key| message.json.view().member(key).is_some());
                if has_outcome { None } else { Some(invalid_request(message.id())) }
            }
        }
    }

    /// Sends a call's answer, or as much of it as precedes a request to the host.
    pub fn run(&self, mut call: Call) {
        while let Some(outgoing) = call.answer.before.pop_front() {
            match outgoing {
                Outgoing::Notification(text) => self.send(&call.outlet, text),
                Outgoing::Request(text) => {
                    let outlet = call.outlet.clone();
                    let request = self.paused.lock().pause(call, text);
                    return self.send(&outlet, request);
                }
            }
        }
        if let Some(reply) = call.answer.reply {
            self.send(&call.outlet, reply);
        }
        for notification in call.answer.after {
            self.send(&self.broadcast, notification);
        }
    }

    /// Drops the rest of a call that is paused.
    pub fn cancel(&self, id: &CallId) {
        let mut paused = self.paused.lock();
        if let Some(key) = paused.by_id.remove(id) {
            paused.pairing.remove(key);
        }
    }

    fn send(&self, outlet: &Outlet, text: String) {
        // The frame is a copy, and a reply may be most of the recording.
        if self.trace.has_sinks() {
            self.trace.emit(EventKind::Frame(Direction::ToClient, Frame::read(text.clone(), Medium::Http)));
        }
        outlet(text);
    }
}

impl PausedCalls {
    /// Keeps the call, and gives its recorded request under a new id, so that no two calls wait for the same response.
    fn pause(&mut self, call: Call, recorded_request: String) -> String {
        let Ok(recorded) = JsonBuf::parse(recorded_request.as_str()) else { return recorded_request };
        self.requests_sent += 1;
        let text = Object::from(recorded.view()).value("id", self.requests_sent).to_text();
        let frame = Frame::read(text.clone(), Medium::Http);
        let traffic = Traffic { direction: Direction::ToClient, exchange: None, frame: &frame };
        let id = call.id.clone();
        if let Some(request) = frame.message()
            && let Fact::Request { key, .. } = self.pairing.add_message(traffic, request, || call)
        {
            self.by_id.insert(id, key);
        }
        text
    }

    /// The call that was waiting for this response.
    fn resume(&mut self, response: &Message) -> Option<Call> {
        let key = self.pairing.find(Direction::ToClient, response.id()?)?;
        let call = self.pairing.remove(key)?;
        self.by_id.remove(&call.id);
        Some(call)
    }
}

/// The answer to a frame that holds no message.
pub fn reject_unreadable(frame: &Frame) -> Answer {
    let is_json = str::from_utf8(&frame.bytes).is_ok_and(|text| JsonBuf::parse(text).is_ok());
    if is_json {
        return invalid_request(None);
    }
    Answer::error(None, RpcError::text(rpc::PARSE_ERROR, "Parse error"), StatusCode::BAD_REQUEST)
}

fn invalid_request(id: Option<Json<'_>>) -> Answer {
    Answer::error(id, RpcError::text(rpc::INVALID_REQUEST, "Invalid Request"), StatusCode::BAD_REQUEST)
}
