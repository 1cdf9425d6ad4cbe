//! Which of the failures of an opening to report.

use crate::{
    client::transport::{TransportError, http::HttpError},
    protocol::{rpc, wire::RpcError},
    support::problem::{Code, Problem, Status},
};

/// Why no revision was agreed: what the probe got, and what ended the attempt.
pub(super) struct ConnectError {
    pub probe: Option<TransportError>,
    pub failure: TransportError,
}

impl<F: Into<TransportError>> From<F> for ConnectError {
    fn from(failure: F) -> Self {
        Self { probe: None, failure: failure.into() }
    }
}

/// Chooses between the failure of the POSTs and that of the GET which looked for HTTP+SSE.
pub(super) fn most_telling(posts: ConnectError, get: TransportError, is_likely: bool) -> ConnectError {
    let seen = match &get {
        TransportError::Http(refusal) if matches!(refusal.status(), 401 | 403) && is_likely => return get.into(),
        TransportError::Problem(problem)
            if problem.code == Code::SseEndpoint || (problem.code == Code::Buffered && is_likely) =>
        {
            return get.into();
        }
        TransportError::Http(refusal) if refusal.head.status.is_success() && refusal.is_html() => {
            format!("a web page: {}", refusal.body_preview())
        }
        TransportError::Http(refusal) => format!("{}, not an HTTP+SSE stream", refusal.head.status),
        _ => Problem::from(get).message.clone(),
    };
    posts.explain().with_evidence("GET", seen).into()
}

impl ConnectError {
    pub fn probe_challenge(&self) -> Option<&HttpError> {
        self.probe.as_ref()?.refusal().filter(|refusal| refusal.has_bearer_challenge())
    }

    pub fn is_challenged(&self) -> bool {
        self.probe_challenge().is_some() || self.failure.refusal().is_some_and(HttpError::has_bearer_challenge)
    }

    pub fn explain(self) -> Problem {
        let probe_is_challenge = self.probe_challenge().is_some();
        let probed = self.probe.as_ref().map(TransportError::summary).unwrap_or_default();
        let (problem, other) = match (self.probe.map(Problem::from), Problem::from(self.failure)) {
            (Some(probe), handshake) if probe_is_challenge || lacks_handshake(&probe, &handshake) => {
                (probe, Some(("initialize", handshake)))
            }
            (probe, handshake) => (handshake, probe.map(|probe| ("probe", probe))),
        };
        // Before a revision is agreed, a JSON-RPC error means that we could not connect.
        let problem = match problem.status() {
            Status::Refused => {
                Problem::new(Code::HandshakeRefused, &problem.message).with_all_evidence(problem.evidence.clone())
            }
            _ => problem,
        };
        let is_announcement = |other: &Problem| {
            problem.code == Code::HandshakeRefused
                || (is_death(&problem) && other.rpc.is_some() && !is_death(other))
                || (other.code != problem.code && other.rpc.is_none() && problem.code != Code::UnsupportedVersion)
        };
        match other.filter(|(_, other)| is_announcement(other)) {
            Some(("probe", _)) => problem.with_evidence("probe", probed),
            Some((label, other)) => problem.with_evidence(label, &other.message),
            None => problem,
        }
    }
}

fn is_death(problem: &Problem) -> bool {
    matches!(problem.code, Code::ServerExited | Code::ConnectionLost)
}

/// A server that has no handshake for us has only the probe's failure to be cured of.
fn lacks_handshake(probe: &Problem, handshake: &Problem) -> bool {
    let Some(error) = &handshake.rpc else { return false };
    handshake.code == Code::UnsupportedVersion
        || (is_death(probe) && RpcError(error.view()).code() == Some(rpc::METHOD_NOT_FOUND))
}
