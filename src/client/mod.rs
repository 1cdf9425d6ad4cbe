//! The MCP client: connect, request, paginate, cancel, and answer the server's questions.

pub mod browser;
mod call;
mod clock;
mod connect;
mod connection;
pub mod daemon;
mod exchange;
mod negotiate;
mod inputs;
pub mod listen;
mod lists;
mod connect_error;
pub mod oauth;
mod server_requests;
mod request;
mod router;
mod renewal;
mod tasks;
pub mod trace;
pub mod transport;
mod watch;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

pub use clock::{Clock, Timeouts};
pub use connection::Connection;
pub use exchange::{Exchange, SendMode};
use futures_util::future::BoxFuture;
pub use inputs::{Answers, Inputs, Prompter, Verdict, form_violations};
pub use request::Request;
pub use watch::Interest;

use crate::{
    client::{
        oauth::{AuthOptions, Authorizer},
        trace::Trace,
        transport::{Target, http::HttpOptions},
    },
    protocol::{Revision, TransportKind, negotiate::Identity},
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

/// The side of the client that faces the user.
pub trait RequestHandler: Send + Sync {
    /// The client capabilities to declare.
    fn capabilities(&self, revision: Revision) -> Object;

    fn answer(&self, question: ServerRequest) -> BoxFuture<'_, Answer>;

    /// The server has taken back a question, and the future of its answer is dropped.
    fn withdrawn(&self) {}

    fn task_status(&self, _status: &str) {}
}

#[derive(Clone)]
pub struct Options {
    pub http: HttpOptions,
    pub auth: AuthOptions,
    pub transport: Option<TransportKind>,
    pub protocol: Option<Revision>,
    /// Skip the probe, and ask for this version in `initialize`, whatever it is.
    pub asks_for: Option<&'static str>,
    pub timeouts: Timeouts,
    pub message_limit: usize,
    pub log_level: Option<String>,
    pub host: Arc<dyn RequestHandler>,
}

/// A connection on which a revision has been agreed.
pub struct Client {
    pub target: Target,
    pub identity: Identity,
    /// The server's own, also when a keeper stands between.
    pub transport: TransportKind,
    pub connection: Arc<Connection>,
    pub options: Options,
    /// How long connecting took, the server's start included.
    pub connect_time: Duration,
    pub authorizer: Option<Authorizer>,
    lists: Arc<lists::Cache>,
    log_level: parking_lot::Mutex<Option<String>>,
    /// The resources that the session is subscribed to.
    subscribed: parking_lot::Mutex<BTreeSet<String>>,
    renewing: tokio::sync::Mutex<()>,
}

impl Client {
    pub fn revision(&self) -> Revision {
        self.identity.revision
    }

    pub fn trace(&self) -> &Trace {
        &self.connection.trace
    }

    /// The URL that a Streamable HTTP server answers at, after any redirect.
    pub fn endpoint(&self) -> Option<url::Url> {
        if let crate::client::transport::Transport::Http(http) = &self.connection.transport {
            Some(http.url())
        } else {
            None
        }
    }

    pub async fn close(&self) {
        self.connection.close().await;
    }
}
