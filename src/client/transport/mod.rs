//! Transports send frames, and deliver those that arrive to an [`Inbox`]. They do not pair requests with replies.

pub mod daemon;
pub mod http;
mod inbox;
mod intermediary;
mod launch;
mod stdio;
mod target;

use std::sync::{Arc, atomic::AtomicBool};

use ::http::{HeaderMap, HeaderName, HeaderValue};
pub use inbox::{Inbox, Receiver};
pub use intermediary::{proxy_in, why_stream_is_silent};
pub use launch::{Launch, Likelihood, OWN_VARIABLES, has_script_extension};
pub use stdio::{
    Stdio, Tail,
    pipes::{StderrLines, deliver_frames, read_frames},
};
pub use target::{Target, is_loopback};

use self::http::{HttpError, LegacySse, Streamable};
use crate::{
    client::trace::Trace,
    protocol::{Revision, TransportKind, wire::Frame},
    support::{
        problem::{Code, Evidence, Problem},
        text::size,
    },
};

pub const DEFAULT_MESSAGE_LIMIT: usize = 256 << 20;

/// Headers to set, or with `None` to leave out.
pub type HeaderEdits = Vec<(HeaderName, Option<HeaderValue>)>;

/// A frame to send.
#[derive(Clone)]
pub struct Outgoing {
    pub frame: Frame,
    /// The headers that the revision wants. The user's own override them.
    pub headers: HeaderMap,
    /// Changes that override even the user's, for probes.
    pub edits: HeaderEdits,
    /// It belongs to no session, and its stream cannot be resumed.
    pub is_stateless: bool,
}

/// Why a message got no reply.
#[derive(Clone, Debug)]
pub enum TransportError {
    /// An HTTP response that carries no reply.
    Http(Box<HttpError>),
    /// A POST opened a stream of the HTTP+SSE transport.
    OldTransport,
    Problem(Problem),
}

impl From<Problem> for TransportError {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

impl From<TransportError> for Problem {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::Http(error) => error.explain(),
            TransportError::OldTransport => {
                Problem::new(Code::MethodNotAllowed, "the server speaks the older HTTP+SSE transport")
                    .because("its stream began with an `endpoint` event")
                    .hint("leave --transport out, or use --transport sse")
            }
            TransportError::Problem(problem) => problem,
        }
    }
}

impl TransportError {
    /// The HTTP response, if there was one.
    pub fn http_error(&self) -> Option<&HttpError> {
        if let Self::Http(error) = self { Some(error) } else { None }
    }

    /// What came back, with no word on why.
    pub fn summary(&self) -> String {
        match self {
            Self::Http(error) => format!("{}: {}", error.headline(), error.body_preview()),
            _ => Problem::from(self.clone()).message.clone(),
        }
    }

    pub fn code(&self) -> Option<Code> {
        if let Self::Problem(problem) = self { Some(problem.code) } else { None }
    }
}

/// The problem for a message that passes `--max-message-size`.
pub fn too_large(limit: usize) -> Problem {
    Problem::new(Code::Limit, format!("a message is larger than the limit of {}", size(limit)))
        .hint("if it is meant to be that large, raise --max-message-size")
}

pub enum Transport {
    Stdio(Stdio),
    Http(Arc<Streamable>),
    Sse(LegacySse),
}

impl Transport {
    pub fn kind(&self) -> TransportKind {
        match self {
            Self::Stdio(_) => TransportKind::Stdio,
            Self::Http(_) => TransportKind::Http,
            Self::Sse(_) => TransportKind::Sse,
        }
    }

    pub fn stdio(&self) -> Option<&Stdio> {
        if let Self::Stdio(stdio) = self { Some(stdio) } else { None }
    }

    /// Sends a frame. On Streamable HTTP it also reads the response, until that ends or `is_answered`.
    pub async fn send(
        &self,
        outgoing: &Outgoing,
        trace: &Trace,
        is_answered: &AtomicBool,
    ) -> Result<(), TransportError> {
        match self {
            Self::Stdio(stdio) => {
                stdio.send(&outgoing.frame, trace.exchange()).await;
                Ok(())
            }
            Self::Http(http) => http.post(outgoing, trace, is_answered).await,
            Self::Sse(sse) => sse.post(outgoing, trace).await,
        }
    }

    /// Why nothing more can arrive, once that is so.
    pub async fn ended(&self) -> &Problem {
        match self {
            Self::Stdio(stdio) => stdio.ended().wait().await,
            Self::Http(http) => http.ended.wait().await,
            Self::Sse(sse) => sse.ended().wait().await,
        }
    }

    /// The revision that a handshake settled on, for the version header.
    pub fn set_revision(&self, revision: Revision) {
        match self {
            Self::Stdio(_) => {}
            Self::Http(http) => http.set_revision(revision),
            Self::Sse(sse) => sse.set_revision(revision),
        }
    }

    /// What may explain a silence.
    pub fn evidence(&self) -> Vec<Evidence> {
        self.stdio().map(Stdio::evidence).unwrap_or_default()
    }

    /// Closes at once. `Connection::close` first makes sure that the server can bear it.
    pub(super) async fn close(&self) {
        match self {
            Self::Stdio(stdio) => {
                stdio.close().await;
            }
            Self::Http(http) => http.close().await,
            Self::Sse(sse) => sse.close(),
        }
    }
}
