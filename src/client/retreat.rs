//! Doing without something optional that a connected server cannot take. (A refusal during the negotiation is the
//! state machine's business.)
//!
//! **The GET stream.** A server that handles one request at a time answers no POST while the stream is open. We find
//! that out with a ping as soon as it opens, and not from a call that stalls: a tool that keeps its server busy looks
//! the same, and may need the stream. If the ping stalls, the stream is closed until the server answers again. The server
//! may only have been busy with another client, so the stream is blamed only if a second try stalls too. Other
//! servers end a session with its stream, which shows when a new session is lost at once in the same way.
//!
//! **Capabilities.** Under 2026-07-28 they travel with every request, so any request may be refused for them. One that
//! only reads is sent again with fewer.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use super::{
    Client, Exchange, Request, SendMode, Timeouts,
    transport::{
        Target, Transport,
        http::{StreamTrial, Streamable},
    },
};
use crate::{
    protocol::{
        negotiate::{is_stateless_error, names_capability},
        rpc,
        wire::{DefectKind, Message, RpcError},
    },
    support::{json::Object, problem::Result},
};

/// How long a ping may go without a response before the GET stream is suspected, on a quick network.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

impl Client {
    /// Closes the GET stream, and does not open it again.
    pub fn close_get_stream(&self) {
        if let Transport::Http(http) = &self.connection.transport {
            http.give_up_stream();
        }
    }

    /// Gives up a GET stream that has just been opened, if it keeps the server from answering POSTs.
    pub(super) async fn try_stream(&self, http: &Arc<Streamable>) {
        if self.options.offer.is_exact || http.stream_trial() != StreamTrial::Untried || !http.is_listening() {
            return;
        }
        let mut ping = self.start_trial(&Request::ping(self.revision()));
        if !stalls(&mut ping, self.stall_timeout()).await {
            return http.trust_stream();
        }
        self.trace().note("a ping has stalled; closing the GET stream, which may be in the way");
        let suspension = http.suspend_stream();
        // Some servers ignore pings, and every server answers this.
        let mut list = self.start_trial(&Request::new("tools/list", Object::new()));
        if stalls(&mut list, self.timeouts().idle / 2).await {
            let evidence =
                "no POST has been answered since the optional GET stream was opened; --no-get-stream leaves it out";
            return self.give_up_stream(evidence);
        }
        let answers_pings = !stalls(&mut ping, self.stall_timeout()).await;
        drop(suspension);

        http.listen().await;
        if answers_pings {
            let mut ping = self.start_trial(&Request::ping(self.revision()));
            if stalls(&mut ping, self.stall_timeout()).await {
                return self.give_up_stream(
                    "the server answers no POST while the optional GET stream is open, so that was closed",
                );
            }
        }
        http.trust_stream();
    }

    /// Gives up a GET stream that may be what ends each session. False if nothing points to it.
    pub(super) fn give_up_broken_stream(&self) -> bool {
        let Transport::Http(http) = &self.connection.transport else { return false };
        if self.options.offer.is_exact || !http.has_broken_stream() {
            return false;
        }
        self.give_up_stream(
            "a new session was lost as soon as its optional GET stream had failed or ended, so that is left out",
        );
        true
    }

    fn start_trial(&self, request: &Request) -> Exchange {
        self.connection.start(self.compose(request), SendMode::Tolerant, Timeouts::NONE)
    }

    /// Longer where connecting was slow.
    fn stall_timeout(&self) -> Duration {
        self.connect_time.max(STALL_TIMEOUT).min(self.timeouts().idle / 4)
    }

    fn give_up_stream(&self, evidence: &str) {
        self.close_get_stream();
        self.trace().defect(DefectKind::GetBlocks, evidence);
    }

    /// The server's words, if it has refused a request for its capabilities and the request may be sent again.
    pub(super) fn capability_error(&self, request: &Request, outcome: &Result<Message>) -> Option<String> {
        let error = match outcome {
            Ok(reply) => reply.error()?,
            Err(problem) => RpcError(problem.rpc.as_ref()?.view()),
        };
        // On a kept connection, the daemon has tried it.
        let may_retreat = !self.options.offer.is_exact && !matches!(self.target, Target::Kept(_));
        let carries_capabilities = !self.revision().has().handshake;
        let is_about_something_else = is_stateless_error(error) || error.code() == Some(rpc::METHOD_NOT_FOUND);
        if !may_retreat || !carries_capabilities || !request.is_repeatable() || is_about_something_else {
            return None;
        }
        names_capability(error.0.text()).then(|| error.message().into_owned())
    }

    /// The result that a request gets with fewer capabilities, if any. Later requests then declare those too.
    pub(super) async fn reply_with_fewer_capabilities(
        &self,
        request: &Request,
        error: &str,
        on_start: &mut impl FnMut(&Exchange),
    ) -> Option<Message> {
        let original = self.connection.capability_set();
        let mut tried = original;
        while let Some(fewer) = tried.fewer() {
            tried = fewer;
            let narrowed = Request { capability_set: Some(fewer), ..request.clone() };
            let outcome = self.send_until_settled(&narrowed, on_start).await;
            if self.capability_error(request, &outcome).is_some() {
                continue;
            }
            let reply = outcome.ok().filter(|reply| reply.result().is_some())?;
            self.connection.declare(fewer);
            self.trace().defects([fewer.defect(&request.method, error)]);
            return Some(reply);
        }
        None
    }
}

/// Whether a request gets neither a reply, nor an error, nor the head of a response within this time.
async fn stalls(exchange: &mut Exchange, limit: Duration) -> bool {
    timeout(limit, exchange.outcome()).await.is_err() && !exchange.has_response()
}
