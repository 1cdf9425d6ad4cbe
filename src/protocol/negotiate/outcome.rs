//! What came of one message of the negotiation, and what that says about the server.

use http::StatusCode;

use super::{
    names_capability,
    versions::{is_stateless_error, listed, offered},
};
use crate::{
    protocol::{
        Revision, rpc,
        wire::{Message, RpcError},
    },
    support::{json::Json, problem::Code},
};

#[derive(Clone, Debug)]
pub enum Outcome {
    Reply(Message),
    /// A notification was delivered.
    Accepted,
    Http(HttpOutcome),
    /// The POST opened a stream of the HTTP+SSE transport.
    EndpointEvent,
    /// Nothing usable came back, and the connection can still be used.
    Failed(Code),
    /// Nothing usable came back, and the connection is over.
    Ended(Code),
    /// A stdio server has exited at `initialize`, and its last output speaks of a capability.
    ExitedAtCapability,
}

/// An HTTP response that carries no reply.
#[derive(Clone, Debug, Default)]
pub struct HttpOutcome {
    pub status: StatusCode,
    /// The body, if it is JSON-RPC.
    pub message: Option<Message>,
    /// The start of the body, unless it is a web page.
    pub text: String,
    /// The request and the status in words, for a defect to quote.
    pub headline: String,
    pub mentions_session: bool,
    pub may_be_lost_session: bool,
    pub has_bearer_challenge: bool,
    /// It is a challenge that the client can answer by logging in.
    pub can_authorize: bool,
}

impl Outcome {
    pub(super) fn http(&self) -> Option<&HttpOutcome> {
        if let Self::Http(http) = self { Some(http) } else { None }
    }

    pub(super) fn result(&self) -> Option<Json<'_>> {
        if let Self::Reply(reply) = self { reply.result() } else { None }
    }

    /// The JSON-RPC error, under whatever status it came.
    pub(super) fn error(&self) -> Option<RpcError<'_>> {
        match self {
            Self::Reply(reply) => reply.error(),
            Self::Http(http) => http.message.as_ref()?.error(),
            _ => None,
        }
    }

    pub(super) fn is_exit(&self) -> bool {
        matches!(self, Self::Failed(Code::ServerExited) | Self::Ended(Code::ServerExited) | Self::ExitedAtCapability)
    }

    pub(super) fn has_bearer_challenge(&self) -> bool {
        self.http().is_some_and(|http| http.has_bearer_challenge)
    }

    /// The result, if it looks like that of `initialize`.
    pub(super) fn initialize_result(&self) -> Option<Json<'_>> {
        let result = self.result()?;
        let has_a_member =
            ["protocolVersion", "capabilities", "serverInfo"].iter().any(|key| result.get(key).is_some());
        if has_a_member { Some(result) } else { None }
    }

    /// The versions that a failed `initialize` offers instead of `asked`.
    pub(super) fn offered_by_initialize(&self, asked: Revision) -> Vec<String> {
        let text = match self {
            Self::Http(http) => &http.text,
            _ => self.error().map_or("", |error| error.0.text()),
        };
        offered(self.error(), text, asked)
    }

    /// The versions in an answer to the probe that is in the terms of 2026-07-28: a discovery result, or error -32022.
    pub(super) fn offered_by_probe(&self) -> Vec<String> {
        match (self.error(), self.result()) {
            (Some(error), _) if error.code() == Some(rpc::UNSUPPORTED_VERSION) => {
                offered(Some(error), &error.message(), Revision::NEWEST)
            }
            (None, Some(result)) if result.get("supportedVersions").is_some() => listed(result, "supportedVersions"),
            (None, Some(result)) => listed(result, "supported_versions"),
            _ => Vec::new(),
        }
    }

    /// Whether `initialize` got an error that no server with a handshake would give it.
    pub(super) fn denies_handshake(&self) -> bool {
        self.error().is_some_and(|error| {
            is_stateless_error(error)
                || error.code() == Some(rpc::METHOD_NOT_FOUND)
                || error.message().contains("_meta")
        })
    }

    /// Whether the request may have been refused for a capability. Few servers say so, and most just fail to parse it.
    pub(super) fn may_refuse_capabilities(&self) -> bool {
        let error = self.error();
        if error.is_some_and(|error| is_stateless_error(error) || error.code() == Some(rpc::METHOD_NOT_FOUND)) {
            return false;
        }
        if let Self::Http(http) = self {
            let is_unparsed = matches!(http.status.as_u16(), 400 | 422 | 500);
            return is_unparsed && (!http.mentions_session || names_capability(&http.text));
        }
        let Some(error) = error else { return false };
        let unparsed = [rpc::PARSE_ERROR, rpc::INVALID_REQUEST, rpc::INVALID_PARAMS, rpc::INTERNAL_ERROR];
        error.code().is_some_and(|code| unparsed.contains(&code)) || names_capability(error.0.text())
    }

    /// An error in a few words, for a defect to quote.
    pub(super) fn summary(&self) -> String {
        match (self.error(), self.http()) {
            (Some(error), _) => error.message().into_owned(),
            (None, Some(http)) => http.status.to_string(),
            (None, None) => "no reply".to_owned(),
        }
    }

    /// Whether the probe may have failed only because the server is older than 2026-07-28.
    pub(super) fn may_be_older_server(&self) -> bool {
        let Self::Http(http) = self else { return true };
        match http.status.as_u16() {
            400 => true,
            404 | 500 => self.error().is_some(),
            _ => false,
        }
    }
}
