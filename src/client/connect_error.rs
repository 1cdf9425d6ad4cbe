//! A connection may fail at the probe, at the handshake and at the search for HTTP+SSE. This chooses what to report.

use super::transport::{TransportError, http::HttpError};
use crate::{
    protocol::{negotiate::Fallback, rpc},
    support::problem::{Code, Problem, Status},
};

/// Why no revision was agreed.
pub(super) struct ConnectError {
    /// What the probe got, if the handshake was tried after it.
    pub probe: Option<TransportError>,
    /// What ended the attempt.
    pub last: TransportError,
    pub fallback: Option<Fallback>,
}

impl<E: Into<TransportError>> From<E> for ConnectError {
    fn from(error: E) -> Self {
        Self { probe: None, last: error.into(), fallback: None }
    }
}

impl ConnectError {
    /// The probe's response, if it asks for a bearer token.
    fn probe_challenge(&self) -> Option<&HttpError> {
        self.probe.as_ref()?.http_error().filter(|error| error.has_bearer_challenge())
    }

    /// The response that a login would have to answer.
    pub fn challenge(&self) -> Option<&HttpError> {
        self.probe_challenge().or(self.last.http_error())
    }

    /// Chooses between this failure of the POSTs and that of the GET which then looked for HTTP+SSE.
    pub fn or_failed_get(self, get: TransportError, is_sse_likely: bool) -> Self {
        let get_says_more = match &get {
            TransportError::Http(error) => is_sse_likely && matches!(error.status(), 401 | 403),
            TransportError::Problem(problem) => {
                problem.code == Code::SseEndpoint || (is_sse_likely && problem.code == Code::Buffered)
            }
            TransportError::OldTransport => false,
        };
        if get_says_more {
            return get.into();
        }
        let seen = match &get {
            TransportError::Http(error) if error.head.status.is_success() && error.is_html() => {
                format!("a web page: {}", error.body_preview())
            }
            TransportError::Http(error) => format!("{}, not an HTTP+SSE stream", error.head.status),
            _ => get.summary(),
        };
        self.explain().with_evidence("GET", seen).into()
    }

    /// Reports one of the two errors, with the other as evidence where that adds something.
    pub fn explain(self) -> Problem {
        let is_probe_challenged = self.probe_challenge().is_some();
        let handshake = Problem::from(self.last);
        let Some(probe) = self.probe else { return as_connect_problem(handshake) };
        let probe_summary = probe.summary();
        let probe = Problem::from(probe);

        if is_probe_challenged || lacks_handshake(&probe, &handshake) {
            let problem = as_connect_problem(probe);
            if adds_to(&handshake, &problem) {
                problem.with_evidence("initialize", &handshake.message)
            } else {
                problem
            }
        } else {
            let problem = as_connect_problem(handshake);
            if adds_to(&probe, &problem) { problem.with_evidence("probe", probe_summary) } else { problem }
        }
    }
}

/// Before a revision is agreed, a JSON-RPC error means that we could not connect.
fn as_connect_problem(problem: Problem) -> Problem {
    if problem.status() != Status::Refused {
        return problem;
    }
    Problem::new(Code::HandshakeRefused, "").with_wording_of(&problem).with_all_evidence(problem.evidence.clone())
}

/// Whether the error that is not reported tells the user something that the reported one does not.
fn adds_to(other: &Problem, reported: &Problem) -> bool {
    if reported.code == Code::HandshakeRefused {
        return true;
    }
    if other.rpc.is_some() {
        return is_disconnection(reported) && !is_disconnection(other);
    }
    other.code != reported.code && reported.code != Code::UnsupportedVersion
}

fn is_disconnection(problem: &Problem) -> bool {
    matches!(problem.code, Code::ServerExited | Code::ConnectionLost)
}

/// True if the server refused `initialize` as unsupported, so that the probe's error is the one to mend.
fn lacks_handshake(probe: &Problem, handshake: &Problem) -> bool {
    let is_unsupported = handshake.rpc.is_some() && handshake.code == Code::UnsupportedVersion;
    let is_unknown = rpc::code_of(handshake) == Some(rpc::METHOD_NOT_FOUND);
    is_unsupported || (is_unknown && is_disconnection(probe))
}
