//! Which era a request belongs to, or why a server of the recorded revisions would refuse it.

use std::collections::BTreeSet;

use http::HeaderMap;

use crate::{
    protocol::{
        LOG_LEVELS, Revision, headers, meta, rpc, severity, shape,
        transcript::Conversation,
        wire::{Message, RpcError, header_text},
    },
    support::{
        json::{Json, JsonBuf, Kind, Object},
        text::quoted,
    },
};

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    Handshake,
    Stateless,
}

/// A request's era, or the text of the error that it has earned.
pub type Standing = Result<Era, String>;

/// A result from the handshake's era, with the members that the stateless one requires of it.
pub fn made_stateless(method: &str, reply: &str) -> Option<String> {
    let reply = JsonBuf::parse(reply).ok()?;
    let result = reply.get("result")?;
    let required = shape::in_result(Revision::NEWEST, method, JsonBuf::parse("{}").ok()?.view(), shape::SOME);
    let is_lacking = |key| result.get(key).is_none() && required.iter().any(|misfit| misfit.field == Some(key));
    let completed = [("resultType", "\"complete\""), ("ttlMs", "0"), ("cacheScope", "\"private\"")]
        .into_iter()
        .filter(|(key, _)| is_lacking(*key))
        .fold(Object::from(result), |object, (key, json)| object.text(key, json));
    Some(Object::from(reply.view()).object("result", &completed).to_text())
}

/// What the recorded server was seen to speak.
#[derive(Default)]
pub struct Spoken {
    revisions: BTreeSet<Revision>,
    /// What it answered `initialize` with. A host repeats that in a header, even if it is no revision.
    agreed: BTreeSet<String>,
}

impl Spoken {
    pub fn of(talks: &[Conversation]) -> Self {
        let turns = || talks.iter().flat_map(|talk| &talk.turns);
        // Hosts of both eras can share one tap, whose conversation has a single revision.
        let stateless = turns()
            .filter(|turn| turn.result().is_some_and(|result| result.get("resultType").is_some()))
            .filter_map(|turn| turn.meta(meta::VERSION)?.plain().parse().ok());
        let agreed = turns()
            .filter(|turn| turn.method() == "initialize")
            .filter_map(|turn| Some(turn.result()?.get("protocolVersion")?.plain().into_owned()));
        Self {
            revisions: talks.iter().filter_map(|talk| talk.revision).chain(stateless).collect(),
            agreed: agreed.collect(),
        }
    }

    fn has_stateless(&self) -> bool {
        self.revisions.iter().any(|revision| !revision.has().handshake)
    }

    pub fn is_only_stateless(&self) -> bool {
        self.has_stateless() && self.agreed.is_empty() && self.revisions.iter().all(|one| !one.has().handshake)
    }

    /// `head` has the headers of a request that came by Streamable HTTP.
    pub fn standing(&self, request: &Message, head: Option<&HeaderMap>) -> Standing {
        let version = request.meta(meta::VERSION);
        if request.method() == "initialize" {
            let asked = request.param("protocolVersion");
            return if self.is_only_stateless() { Err(self.unsupported(asked)) } else { Ok(Era::Handshake) };
        }
        let named = head.and_then(|head| header_text(head, headers::VERSION.as_str())?.parse::<Revision>().ok());
        let claims_stateless = version.is_some() || named.is_some_and(|revision| !revision.has().handshake);
        if self.is_only_stateless() || (self.has_stateless() && claims_stateless) {
            return self.stateless_standing(request, head);
        }
        head.and_then(|head| self.header_refusal(head)).map_or(Ok(Era::Handshake), Err)
    }

    /// The error for a version header that no handshake can have led to.
    pub fn header_refusal(&self, head: &HeaderMap) -> Option<String> {
        let named = header_text(head, headers::VERSION.as_str())?;
        // Where no revision was recorded, none can be called wrong.
        let is_fine = self.revisions.is_empty()
            || self.agreed.contains(&*named)
            || named.parse::<Revision>().is_ok_and(|revision| revision.has().handshake);
        // Not -32022, which would keep a client from falling back to the handshake.
        let words = || format!("the {} header has the unsupported value {}", headers::VERSION, quoted(&named));
        (!is_fine).then(|| RpcError::text(rpc::INVALID_REQUEST, &words()))
    }

    fn stateless_standing(&self, request: &Message, head: Option<&HeaderMap>) -> Standing {
        let invalid = |words: String| RpcError::text(rpc::INVALID_PARAMS, &words);
        let required = |key: &str, kind: Kind| {
            let found = request.meta(key).filter(|value| value.is(kind));
            found.ok_or_else(|| invalid(format!("_meta needs {key}, as {}", kind.phrase())))
        };
        let version = required(meta::VERSION, Kind::String)?;
        if let Some(fault) = head.and_then(|head| headers::mismatch(headers::routing(request), head)) {
            return Err(RpcError::text(rpc::HEADER_MISMATCH, &format!("the request has {fault}")));
        }
        let revision = version.plain().parse().ok().filter(|revision| self.revisions.contains(revision));
        let revision: Revision = revision.ok_or_else(|| self.unsupported(Some(version)))?;
        required(meta::CAPABILITIES, Kind::Object)?;
        if request.meta(meta::LOG_LEVEL).is_some_and(|level| severity(&level.plain()).is_none()) {
            return Err(invalid(format!("the log levels are {}", LOG_LEVELS.join(", "))));
        }
        Ok(if revision.has().handshake { Era::Handshake } else { Era::Stateless })
    }

    fn unsupported(&self, requested: Option<Json<'_>>) -> String {
        let dates: Vec<_> = self.revisions.iter().rev().map(|revision| revision.date()).collect();
        let requested = requested.map(Json::plain).unwrap_or_default();
        Object::new()
            .value("code", rpc::UNSUPPORTED_VERSION)
            .value("message", format!("unsupported protocol version: the recording has {}", dates.join(", ")))
            .object("data", &Object::new().value("supported", &dates).value("requested", requested))
            .to_text()
    }
}
