//! Doing without something optional that a connected server cannot take. (A refusal during the negotiation is the
//! state machine's business.)
//!
//! **The GET stream.** A server that handles one request at a time answers no POST while the stream is open. So until
//! a POST has been answered beside the stream, a request that stalls is followed by a ping. If that stalls too, the
//! stream is closed, which lets such a server get to the request; it is not sent again. A tool that only kept the
//! server busy looks the same so far, so the stream is then opened once more, and is blamed only if a ping stalls again.
//!
//! **Capabilities.** Under 2026-07-28 they travel with every request, so any request may be refused for them. One that
//! only reads is sent again with fewer.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use super::{
    Client, Exchange, Request, SendMode,
    transport::{
        Target, Transport, TransportError,
        http::{StreamTrial, Streamable},
    },
};
use crate::{
    protocol::{
        negotiate::{is_stateless_error, names_capability},
        rpc,
        wire::{DefectKind, Message, RpcError},
    },
    support::problem::{Code, Result},
};

/// How long a POST may go without a response before the GET stream is suspected, on a quick network.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);

impl Client {
    /// Closes the GET stream, and does not open it again.
    pub fn close_get_stream(&self) {
        if let Transport::Http(http) = &self.connection.transport {
            http.give_up_stream();
        }
    }

    /// The reply of an exchange, even if the GET stream is in its way.
    pub(super) async fn await_reply(&self, exchange: &mut Exchange) -> Result<Message, TransportError> {
        let Some(http) = self.stream_on_trial() else { return exchange.reply().await };
        let was_open = http.stream_trial() == StreamTrial::Untried;
        let early = timeout(self.stall_timeout(), exchange.reply()).await;
        if exchange.has_response() {
            if was_open {
                http.trust_stream();
            }
        } else if early.is_err() && http.is_listening() {
            return Box::pin(self.await_stalled_reply(http, exchange)).await;
        }
        match early {
            Ok(outcome) => outcome,
            Err(_) => exchange.reply().await,
        }
    }

    /// The transport, if its GET stream may yet turn out to block POSTs.
    fn stream_on_trial(&self) -> Option<&Arc<Streamable>> {
        let Transport::Http(http) = &self.connection.transport else { return None };
        if self.options.offer.is_exact || !self.revision().has().handshake {
            return None;
        }
        matches!(http.stream_trial(), StreamTrial::NotOpen | StreamTrial::Untried).then_some(http)
    }

    /// Longer where connecting was slow, and short enough for the request to have most of its time left.
    fn stall_timeout(&self) -> Duration {
        self.connect_time.max(STALL_TIMEOUT).min(self.timeouts().idle / 4)
    }

    fn start_ping(&self) -> Exchange {
        let ping = self.compose(&Request::ping(self.revision()));
        self.connection.start(ping, SendMode::Probe, self.timeouts())
    }

    async fn await_stalled_reply(
        &self,
        http: &Arc<Streamable>,
        exchange: &mut Exchange,
    ) -> Result<Message, TransportError> {
        let mut ping = self.start_ping();
        tokio::select! {
            outcome = exchange.reply() => return outcome,
            _ = timeout(self.stall_timeout(), ping.outcome()) => {}
        }
        if ping.has_response() || exchange.has_response() {
            http.trust_stream();
            return exchange.reply().await;
        }
        let Some(suspension) = http.suspend_stream() else { return exchange.reply().await };
        self.trace().note("no POST is being answered; closing the GET stream, which may be in the way");
        tokio::select! {
            _ = ping.outcome() => {}
            _ = exchange.reply() => {}
        }
        let _ = timeout(self.stall_timeout(), ping.outcome()).await;
        drop(suspension);

        if ping.has_response() {
            self.try_stream_again(http).await;
        } else if exchange.has_response() {
            // This server ignores pings, so they prove nothing.
            http.trust_stream();
            http.listen().await;
        }
        exchange.reply().await.map_err(|error| suspect_stream(error, exchange))
    }

    /// The server is known to answer pings, and is not busy.
    async fn try_stream_again(&self, http: &Arc<Streamable>) {
        http.listen().await;
        let mut ping = self.start_ping();
        let _ = timeout(self.stall_timeout(), ping.outcome()).await;
        if ping.has_response() {
            http.trust_stream();
            return;
        }
        http.give_up_stream();
        let evidence = "the server answers no POST while the optional GET stream is open, so that was closed";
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

/// A server that is stuck in the stream may take long to notice that it was closed.
fn suspect_stream(error: TransportError, exchange: &Exchange) -> TransportError {
    match error {
        TransportError::Problem(problem) if problem.code == Code::Timeout && !exchange.has_response() => {
            let suspect = "the optional GET stream: no POST was answered after it; --no-get-stream leaves it out";
            problem.with_evidence("suspect", suspect).into()
        }
        other => other,
    }
}
