//! Which era a request belongs to, or why a server of the recorded revisions would reject it.

use std::collections::BTreeSet;

use http::HeaderMap;

use crate::{
    protocol::{
        LOG_LEVELS, Revision,
        headers::{self, Mismatch},
        meta, rpc, severity,
        transcript::Conversation,
        wire::{Message, RpcError, header_text},
    },
    support::{
        json::{Json, Kind, Object},
        text::quoted,
    },
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Era {
    Handshake,
    /// From 2026-07-28, where each request carries its version and capabilities.
    Stateless,
}

/// Why the specification has a server reject a request, whatever it asks for.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum RequestError {
    MissingVersion,
    MissingCapabilities,
    UnknownLogLevel,
    HeaderMismatch(Mismatch),
    UnsupportedVersion {
        requested: String,
    },
    /// A version header that no handshake can have led to.
    UnsupportedVersionHeader {
        value: String,
    },
}

pub type Validity = Result<Era, RequestError>;

/// The revisions that the recorded server was seen to speak.
#[derive(Default)]
pub struct RecordedRevisions {
    revisions: BTreeSet<Revision>,
    /// What it answered `initialize` with. A host repeats that in a header, even if it is no revision.
    negotiated: BTreeSet<String>,
}

impl RecordedRevisions {
    pub fn of(conversations: &[Conversation]) -> Self {
        let mut recorded = Self::default();
        for conversation in conversations {
            if let Some(revision) = conversation.revision {
                recorded.revisions.insert(revision);
            }
            for turn in &conversation.turns {
                let Some(result) = turn.result() else { continue };
                // Hosts of both eras can share one tap, whose conversation has a single revision.
                if result.get("resultType").is_some()
                    && let Some(version) = turn.meta(meta::VERSION)
                    && let Ok(revision) = version.plain().parse()
                {
                    recorded.revisions.insert(revision);
                }
                if turn.method() == "initialize"
                    && let Some(version) = result.get("protocolVersion")
                {
                    recorded.negotiated.insert(version.plain().into_owned());
                }
            }
        }
        recorded
    }

    fn has_stateless(&self) -> bool {
        self.revisions.iter().any(|revision| !revision.has().handshake)
    }

    fn has_handshake(&self) -> bool {
        !self.negotiated.is_empty() || self.revisions.iter().any(|revision| revision.has().handshake)
    }

    pub fn is_only_stateless(&self) -> bool {
        self.has_stateless() && !self.has_handshake()
    }

    /// `head` has the headers of a request that came by Streamable HTTP.
    pub fn validate(&self, request: &Message, head: Option<&HeaderMap>) -> Validity {
        if request.method() == "initialize" {
            if self.is_only_stateless() {
                let requested = request.param("protocolVersion").map(Json::plain).unwrap_or_default();
                return Err(RequestError::UnsupportedVersion { requested: requested.into_owned() });
            }
            return Ok(Era::Handshake);
        }
        let claims_stateless = request.meta(meta::VERSION).is_some() || head.is_some_and(names_stateless_revision);
        if self.is_only_stateless() || (self.has_stateless() && claims_stateless) {
            return self.validate_stateless(request, head);
        }
        if let Some(head) = head {
            self.validate_version_header(head)?;
        }
        Ok(Era::Handshake)
    }

    pub fn validate_version_header(&self, head: &HeaderMap) -> Result<(), RequestError> {
        let Some(value) = header_text(head, headers::VERSION.as_str()) else { return Ok(()) };
        // Where no revision was recorded, none can be called wrong.
        let is_supported = self.revisions.is_empty()
            || self.negotiated.contains(&*value)
            || value.parse::<Revision>().is_ok_and(|revision| revision.has().handshake);
        if is_supported { Ok(()) } else { Err(RequestError::UnsupportedVersionHeader { value: value.into_owned() }) }
    }

    fn validate_stateless(&self, request: &Message, head: Option<&HeaderMap>) -> Validity {
        let Some(version) = request.meta(meta::VERSION).and_then(Json::as_str) else {
            return Err(RequestError::MissingVersion);
        };
        if let Some(head) = head
            && let Some(mismatch) = headers::mismatch(headers::routing(request), head)
        {
            return Err(RequestError::HeaderMismatch(mismatch));
        }
        let revision = match version.parse::<Revision>() {
            Ok(revision) if self.revisions.contains(&revision) => revision,
            _ => return Err(RequestError::UnsupportedVersion { requested: version.into_owned() }),
        };
        if !request.meta(meta::CAPABILITIES).is_some_and(|capabilities| capabilities.is(Kind::Object)) {
            return Err(RequestError::MissingCapabilities);
        }
        if request.meta(meta::LOG_LEVEL).is_some_and(|level| severity(&level.plain()).is_none()) {
            return Err(RequestError::UnknownLogLevel);
        }
        Ok(if revision.has().handshake { Era::Handshake } else { Era::Stateless })
    }

    /// The JSON-RPC error object that the specification gives for it, as text.
    pub fn error_object(&self, error: &RequestError) -> String {
        match error {
            RequestError::MissingVersion => missing_meta(meta::VERSION, Kind::String),
            RequestError::MissingCapabilities => missing_meta(meta::CAPABILITIES, Kind::Object),
            RequestError::UnknownLogLevel => {
                RpcError::text(rpc::INVALID_PARAMS, &format!("the log levels are {}", LOG_LEVELS.join(", ")))
            }
            RequestError::HeaderMismatch(mismatch) => {
                RpcError::text(rpc::HEADER_MISMATCH, &format!("the request has {mismatch}"))
            }
            RequestError::UnsupportedVersion { requested } => self.unsupported_version(requested),
            RequestError::UnsupportedVersionHeader { value } => {
                let message = format!("the {} header has the unsupported value {}", headers::VERSION, quoted(value));
                // Not -32022, which would keep a client from falling back to the handshake.
                RpcError::text(rpc::INVALID_REQUEST, &message)
            }
        }
    }

    fn unsupported_version(&self, requested: &str) -> String {
        let dates: Vec<_> = self.revisions.iter().rev().map(|revision| revision.date()).collect();
        Object::new()
            .value("code", rpc::UNSUPPORTED_VERSION)
            .value("message", format!("unsupported protocol version: the recording has {}", dates.join(", ")))
            .object("data", &Object::new().value("supported", &dates).value("requested", requested))
            .to_text()
    }
}

fn names_stateless_revision(head: &HeaderMap) -> bool {
    let Some(value) = header_text(head, headers::VERSION.as_str()) else { return false };
    value.parse::<Revision>().is_ok_and(|revision| !revision.has().handshake)
}

fn missing_meta(key: &str, kind: Kind) -> String {
    RpcError::text(rpc::INVALID_PARAMS, &format!("_meta needs {key}, as {}", kind.phrase()))
}
