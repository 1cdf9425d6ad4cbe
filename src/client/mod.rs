//! The MCP client.
//!
//! A call goes down through `call`, `rounds` (input and tasks), `send` (retries), `exchange` (one message and its
//! timeouts) and a `transport`. Its reply comes back through the transport's inbox and the `router`.

pub mod browser;
mod call;
mod clock;
mod close;
mod connect;
mod connect_error;
mod connection;
pub mod daemon;
mod exchange;
mod inputs;
pub mod listen;
mod lists;
mod negotiate;
pub mod oauth;
mod offer;
mod renewal;
mod request;
mod retreat;
mod rounds;
mod router;
mod send;
mod server_requests;
mod silence;
mod suspects;
mod tasks;
pub mod trace;
pub mod transport;
mod watch;

use std::{sync::Arc, time::Duration};

pub use clock::{Clock, Timeouts};
pub use connection::Connection;
pub use exchange::{Exchange, SendMode};
use futures_util::future::BoxFuture;
pub use inputs::{Answers, Decision, Inputs, Prompter, form_violations};
pub use offer::Offer;
pub use request::Request;
pub use watch::Interest;

use crate::{
    client::{
        oauth::{AuthOptions, Authorizer},
        trace::Trace,
        transport::{Target, Transport, http::HttpOptions},
    },
    protocol::{Revision, TransportKind, negotiate::Identity, wire::Message},
    support::json::{JsonBuf, Object},
};

/// The text of a result, or of a JSON-RPC error object.
pub type Answer = Result<String, String>;

/// What a server asks of us: a request of its own, or an entry of `inputRequests`.
pub struct ServerRequest {
    pub method: String,
    pub params: Option<JsonBuf>,
    /// The exchange whose response carried it, where the transport has such a thing.
    pub exchange: Option<u64>,
}

/// Takes what the server sends of its own accord: elicitation, sampling and roots requests, and notifications.
///
/// No method may block. A handler that asks a person does so in the future that `answer` returns.
pub trait RequestHandler: Send + Sync {
    /// The client capabilities to declare.
    fn capabilities(&self, revision: Revision) -> Object;

    /// Several requests may be open at once. The time that an answer takes counts against no timeout.
    fn answer(&self, request: ServerRequest) -> BoxFuture<'_, Answer>;

    /// The server has cancelled a request, and the future of its answer has been dropped.
    fn withdrawn(&self) {}

    /// The status of a task that is being waited for, in words.
    fn task_status(&self, _status: &str) {}

    /// Gets every notification, in order, before any later message is handled.
    /// `exchange` is the one whose HTTP response carried it.
    fn notification(&self, _notification: &Message, _exchange: Option<u64>) {}

    /// The server has ended the session, and a new one is being started.
    fn session_renewed(&self) {}
}

#[derive(Clone)]
pub struct Options {
    pub http: HttpOptions,
    pub auth: AuthOptions,
    pub transport: Option<TransportKind>,
    pub protocol: Option<Revision>,
    /// Skip the probe, and ask for this version in `initialize`, whatever it is.
    pub asks_for: Option<&'static str>,
    pub offer: Offer,
    pub timeouts: Timeouts,
    pub message_limit: usize,
    pub log_level: Option<String>,
    pub handler: Arc<dyn RequestHandler>,
}

/// A connection on which a revision has been agreed.
pub struct Client {
    pub target: Target,
    pub identity: Identity,
    /// The server's own, also when a daemon stands between.
    pub transport: TransportKind,
    pub connection: Arc<Connection>,
    pub options: Options,
    /// How long connecting took, the server's start included.
    pub connect_time: Duration,
    pub authorizer: Option<Authorizer>,
    /// In place of those in `options`, for one command of a script.
    timeouts: parking_lot::Mutex<Option<Timeouts>>,
    /// Locked while the GET stream is being opened and tried.
    opening_stream: tokio::sync::Mutex<()>,
    connected_at: tokio::time::Instant,
    session_state: parking_lot::Mutex<renewal::SessionState>,
}

impl Client {
    pub fn revision(&self) -> Revision {
        self.identity.revision
    }

    /// The timeouts of a request that brings none of its own.
    pub fn timeouts(&self) -> Timeouts {
        self.timeouts.lock().unwrap_or(self.options.timeouts)
    }

    /// `None` goes back to those of the options.
    pub fn set_timeouts(&self, timeouts: Option<Timeouts>) {
        *self.timeouts.lock() = timeouts;
    }

    pub fn trace(&self) -> &Trace {
        &self.connection.trace
    }

    /// The URL that a Streamable HTTP server answers at, after any redirect.
    pub fn endpoint(&self) -> Option<url::Url> {
        if let Transport::Http(http) = &self.connection.transport { Some(http.url()) } else { None }
    }

    /// Ends the session, and a stdio server with it.
    pub async fn close(&self) {
        self.connection.close().await;
    }
}
