//! The session stage: pings on fresh connections, which a load balancer spreads over its replicas.

use std::time::Duration;

use http::{HeaderName, HeaderValue, header};

use crate::{
    client::{
        Client, Request, SendMode, Timeouts,
        transport::{HeaderEdits, TransportError},
    },
    debug::doctor::{Doctor, Stage, Verdict},
    protocol::{event::EventKind, headers},
    support::problem::{Code, Problem, Result, Status},
    verify::rules::probe_value,
};

/// With two replicas behind a random balancer, all of this many requests reach one of them once in 4,096 runs.
const PINGS: usize = 12;
const BROWSER_PING_TIMEOUT: Duration = Duration::from_millis(500);

impl Doctor<'_> {
    pub(super) async fn session(&mut self, client: &Client) -> Result<()> {
        self.begin(Stage::Session);
        let failures = self.failed_pings(client, &HeaderEdits::new()).await;
        if let Some(last) = failures.last() {
            return Err(self.fail(Stage::Session, explain(failures.len(), last)));
        }
        if client.revision().has().handshake {
            // The rule on CORS judges the response to a request such as a browser sends.
            let origin = vec![(header::ORIGIN, Some(HeaderValue::from_static(probe_value::LOCAL_ORIGIN)))];
            let _ = ping(client, &origin, Timeouts::both(BROWSER_PING_TIMEOUT)).await;
        }
        let no_cookie = vec![(header::COOKIE, None)];
        if self.has_received_header(&header::SET_COOKIE) && !self.failed_pings(client, &no_cookie).await.is_empty() {
            let detail = "it holds only with the load balancer's cookie, which many hosts do not send back";
            self.end(Stage::Session, Verdict::Warn, detail);
            return Ok(());
        }
        let stateless = if self.has_received_header(&headers::SESSION) { "" } else { "none is used; " };
        self.end(
            Stage::Session,
            Verdict::Ok,
            format!("{stateless}{PINGS} requests on fresh connections were answered"),
        );
        Ok(())
    }

    async fn failed_pings(&self, client: &Client, edits: &HeaderEdits) -> Vec<TransportError> {
        let mut failures = Vec::new();
        for _ in 0..PINGS {
            let Err(error) = ping(client, edits, self.options.timeouts).await else { continue };
            if is_about_pings(&error) {
                break;
            }
            failures.push(error);
        }
        failures
    }

    fn has_received_header(&self, name: &HeaderName) -> bool {
        self.has_seen(|event| matches!(&event.kind, EventKind::Response(head) if head.headers.contains_key(name)))
    }
}

/// Sends one ping past the client's retries, which would hide a lost session.
async fn ping(client: &Client, edits: &HeaderEdits, timeouts: Timeouts) -> Result<(), TransportError> {
    let mut outgoing = client.compose(&Request::ping(client.revision()));
    outgoing.edits.extend_from_slice(edits);
    client.connection.start(outgoing, SendMode::Normal, timeouts).reply().await?;
    Ok(())
}

/// Whether the server ignores pings, refuses them or limits their rate. That shows nothing about its replicas.
fn is_about_pings(error: &TransportError) -> bool {
    match error.http_error() {
        Some(response) => response.status() == 429 || response.explain().status() == Status::Refused,
        None => error.code().is_some_and(|code| code.status() == Status::Timeout),
    }
}

fn explain(failed: usize, last: &TransportError) -> Problem {
    let seen = Problem::from(last.clone());
    let ratio = format!("{failed} of {PINGS} requests on fresh connections");
    let is_lost_session =
        seen.code == Code::SessionLost || last.http_error().is_some_and(|response| response.may_be_lost_session());
    let problem = if is_lost_session {
        Problem::new(Code::SessionLost, format!("{ratio} found no session"))
            .so("probably replicas behind a load balancer do not share sessions")
    } else {
        Problem::new(seen.code, format!("{ratio} failed")).because(&seen).with_hint(seen.hint.clone())
    };
    problem.with_all_evidence(seen.evidence.clone())
}
