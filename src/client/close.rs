//! Ends a connection without harming the server.
//!
//! The Python SDK (`mcp` 1.9.4) answers a POST with 202 before it has handled the message. If the session is deleted
//! in between, the task that serves all sessions dies, and the server is down for every client until it is restarted.
//! It handles a session's messages in order, so the reply to a later request shows that the earlier ones are done.
//! We therefore end a session only after such a round trip, and send a ping if none has happened.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use super::{
    Connection, Request, SendMode, Timeouts,
    exchange::Priority,
    router::Slot,
    transport::{Outgoing, Transport},
};
use crate::{
    protocol::wire::Message,
    support::problem::{Code, Problem},
};

/// How long a cancellation may take.
pub(super) const CLEANUP_TIMEOUT: Duration = Duration::from_secs(1);
const PING_TIMEOUT: Duration = Duration::from_secs(1);

impl Connection {
    pub async fn close(self: &Arc<Self>) {
        if self.has_session() {
            for slot in self.router.cancellable() {
                self.cancel(&slot);
                slot.fail(Problem::new(Code::ConnectionLost, "the connection was closed"));
            }
        }
        self.cleanups.close();
        if !self.cleanups.is_empty() {
            let _ = timeout(CLEANUP_TIMEOUT, self.cleanups.wait()).await;
        }
        if !self.quiesce().await
            && let Transport::Http(http) = &self.transport
        {
            self.trace.note("the server may still be busy with the session, so it is left to expire");
            http.forget_session();
        }
        self.transport.close().await;
    }

    /// Makes sure that the server has handled all that was sent in the session. False if that cannot be shown in time.
    pub async fn quiesce(self: &Arc<Self>) -> bool {
        if !self.has_session() || !self.router.may_be_handling() {
            return true;
        }
        timeout(PING_TIMEOUT, self.round_trip()).await.unwrap_or(false)
    }

    /// Whether the server has responded to a ping in any way.
    async fn round_trip(self: &Arc<Self>) -> bool {
        let negotiation = self.negotiation.lock().await;
        // The same SDK also fails at a request that comes before the handshake is complete.
        if !negotiation.is_initialized() {
            return false;
        }
        let Some(revision) = self.revision.get() else { return false };
        let ping = Request::ping(*revision).compose(self, *revision, None);
        let _ = self.start_with(Priority::Immediate, ping, SendMode::Tolerant, Timeouts::NONE).outcome().await;
        true
    }

    /// Whether the server keeps state for us that closing will take away.
    fn has_session(&self) -> bool {
        match &self.transport {
            Transport::Stdio(_) => false,
            Transport::Http(http) => http.session().is_some(),
            Transport::Sse(_) => self.ended().is_none(),
        }
    }

    /// Tells the server that a request is no longer wanted, where the specification allows that.
    pub(super) fn cancel(self: &Arc<Self>, slot: &Slot) {
        if let Some(id) = &slot.id
            && slot.is_cancellable
        {
            self.send_cleanup(self.outgoing(Message::cancellation(id.view(), "the client stopped waiting")));
        }
    }

    /// Sends a message on behalf of something that was dropped. Closing waits for it.
    pub(super) fn send_cleanup(self: &Arc<Self>, outgoing: Outgoing) {
        let mut exchange =
            self.start_with(Priority::Cleanup, outgoing, SendMode::Tolerant, Timeouts::both(CLEANUP_TIMEOUT));
        self.cleanups.spawn(async move {
            let _ = exchange.outcome().await;
        });
    }
}
