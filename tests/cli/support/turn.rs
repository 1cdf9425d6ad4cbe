//! One thing that a scripted server received, and every way to answer it.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Received, eventually, http::Response, journal::Journal, server::State, stdio::Process};

pub(super) enum Link {
    Http(Response),
    Stdio(Arc<Process>),
}

/// The methods here work on every transport. Those for one transport are in `http.rs` and `stdio.rs`.
pub struct Turn {
    pub got: Received,
    pub(super) link: Link,
    pub(super) state: Arc<State>,
    next_hook: usize,
}

impl Turn {
    pub(super) fn new(got: Received, link: Link, state: &Arc<State>) -> Self {
        state.journal.record(&got);
        Self { got, link, state: state.clone(), next_hook: 0 }
    }

    /// What the server has received so far, this turn included.
    pub fn journal(&self) -> &Journal {
        &self.state.journal
    }

    /// Does what would have been done without this closure.
    pub fn proceed(&mut self) {
        let state = self.state.clone();
        let is_served = matches!(self.link, Link::Stdio(_)) || state.serves(self.got.path());
        let mut hooks = state.script.hooks.iter().enumerate().skip(self.next_hook);
        match hooks.find(|(_, (step, _))| *step == "*" || (*step == self.got.step && is_served)) {
            Some((position, (_, hook))) => {
                self.next_hook = position + 1;
                hook(self);
            }
            None if matches!(self.link, Link::Http(_)) => self.serve_http(),
            None if self.got.is_request() => self.reply(self.answer()),
            None if self.got.step == "EOF" => self.exit(0),
            None => {}
        }
    }

    /// The correct reply, as a whole message that has not been sent.
    pub fn answer(&self) -> Value {
        match self.state.script.answer(&self.got) {
            Ok(result) => json!({"jsonrpc": "2.0", "id": self.got.id(), "result": result}),
            Err(error) => json!({"jsonrpc": "2.0", "id": self.got.id(), "error": error}),
        }
    }

    /// Replies with this result, completed with the fields that 2026-07-28 requires.
    pub fn result(&mut self, mut result: Value) {
        self.state.script.complete(&self.got, &mut result);
        self.reply(json!({"jsonrpc": "2.0", "id": self.got.id(), "result": result}));
    }

    pub fn error(&mut self, code: i64, message: &str) {
        self.reply(json!({"jsonrpc": "2.0", "id": self.got.id(), "error": {"code": code, "message": message}}));
    }

    /// Sends a value or text as the last message of this turn, correctly framed.
    pub fn reply(&mut self, message: impl ToString) {
        match &self.link {
            Link::Http(_) => self.reply_over_http(&message.to_string()),
            Link::Stdio(_) => self.send(message),
        }
    }

    /// Sends a message ahead of the reply. On Streamable HTTP that makes the response a stream.
    pub fn send(&mut self, message: impl ToString) {
        match &self.link {
            Link::Http(_) => self.write(format!("event: message\ndata: {}\n\n", message.to_string())),
            Link::Stdio(_) => self.write(message.to_string() + "\n"),
        }
    }

    /// Writes any bytes where messages go: to stdout, or as one chunk of the event stream.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        match &self.link {
            Link::Http(_) => self.write_to_stream(bytes.as_ref()),
            Link::Stdio(process) => process.write(bytes.as_ref()),
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn progress(&mut self, done: u32, total: u32) {
        let token = &self.got.params()["_meta"]["progressToken"];
        self.notify("notifications/progress", json!({"progressToken": token, "progress": done, "total": total}));
    }

    /// Asks a question in the era's way, and gives the result. `None` if the turn has ended with `input_required`.
    pub fn question(&mut self, method: &str, params: Value) -> Option<Value> {
        if !self.state.script.is_stateless(&self.got) {
            return Some(self.ask(method, params)["result"].clone());
        }
        let answer = self.got.params().get("inputResponses").map(|answers| answers["q"].clone());
        if answer.is_none() {
            self.result(
                json!({"resultType": "input_required", "inputRequests": {"q": {"method": method, "params": params}}}),
            );
        }
        answer
    }

    /// Sends the client a request, and returns its whole reply.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = format!("ask-{}", self.journal().count("REPLY") + 1);
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let find = || self.journal().all("REPLY").into_iter().find(|reply| *reply.id() == id);
        eventually(&format!("the reply to {method}"), find).message
    }
}
