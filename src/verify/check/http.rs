//! The probes of HTTP: headers, sessions and authorization.

use std::{sync::Arc, time::Duration};

use http::{HeaderName, HeaderValue, Method, header};
use tokio::time::{Instant, sleep_until, timeout};
use url::Url;

use super::{
    prober::Prober,
    probes::{bare_request, request, with_meta},
};
use crate::{
    client::{
        oauth::{Challenge, Web, discover},
        trace::Trace,
        transport::{HeaderEdits, Outgoing, Target, Transport, TransportError, http::HttpError},
    },
    protocol::{
        Revision, TransportKind,
        event::{Direction, Event, EventKind},
        headers, meta,
        wire::{Defect, DefectKind, DefectSubject},
    },
    support::{
        problem::{Cause, Problem, Result},
        secret::is_secret_name,
    },
    verify::rules::probe_value,
};

/// The subject of the defect when the OAuth metadata cannot be followed to an authorization server.
pub(super) const DISCOVERY: &str = "discovery";
/// A little longer than the rule on streams allows them for ending.
const STREAM_END_WAIT: Duration = Duration::from_millis(170);
/// The same for the response to a GET.
const GET_RESPONSE_WAIT: Duration = Duration::from_secs(1);

fn set(name: HeaderName, value: &str) -> HeaderEdits {
    vec![(name, HeaderValue::from_str(value).ok())]
}

fn remove(name: HeaderName) -> HeaderEdits {
    vec![(name, None)]
}

impl Prober {
    /// Sends a message with changed headers, and gives the HTTP error if it gets one.
    async fn send_with(&self, outgoing: Outgoing, edits: HeaderEdits) -> Option<Box<HttpError>> {
        match self.send(Outgoing { edits, ..outgoing }).await {
            Err(TransportError::Http(error)) => Some(error),
            _ => None,
        }
    }

    async fn ping_with(&self, edits: HeaderEdits) -> Option<Box<HttpError>> {
        self.send_with(self.ping(), edits).await
    }

    /// Opens the GET stream. The client closes it again, with a defect, if it keeps POSTs from being answered.
    pub(super) async fn probe_get_stream(&mut self) -> Result<()> {
        if self.transport() != TransportKind::Http || !self.has_handshake() {
            return Ok(());
        }
        // Without its session every request would be refused, and none of them through the server's fault.
        if let Some(error) = self.ping_with(Vec::new()).await
            && loses_session_header(&error)
        {
            return Err(error.explain());
        }
        self.client.ensure_get_stream().await;
        self.ready_at = Instant::now();
        Ok(())
    }

    pub(super) async fn probe_headers(&mut self) -> Result<()> {
        self.prepare().await?;
        self.ping_with(set(header::ORIGIN, probe_value::ORIGIN)).await;
        self.probe_authorization().await;
        let Transport::Http(http) = &self.client.connection.transport else { return Ok(()) };
        self.ping_with(set(header::ORIGIN, probe_value::LOCAL_ORIGIN)).await;
        self.ping_with(set(header::CONTENT_TYPE, "application/json; charset=utf-8")).await;
        self.ping_with(set(header::ACCEPT, "text/event-stream, application/json")).await;
        if !self.has_handshake() {
            self.probe_routing_headers().await;
            return Ok(());
        }
        if http.session().is_some() {
            self.ping_with(remove(headers::SESSION)).await;
        }
        self.ping_with(set(headers::VERSION, probe_value::VERSION)).await;
        Ok(())
    }

    /// A server that acts on these headers still runs nothing: each names something harmless or absent.
    async fn probe_routing_headers(&self) {
        let older = with_meta(bare_request("server/discover"), meta::VERSION, Revision::NEWEST_WITH_HANDSHAKE.date());
        self.send_with(self.client.compose(&older), set(headers::VERSION, Revision::NEWEST.date())).await;
        self.probe_name_header().await;
        self.ping_with(remove(headers::METHOD)).await;
        self.ping_with(set(headers::METHOD, "tools/list")).await;
    }

    async fn probe_name_header(&self) {
        let (method, key) = if self.declares("prompts") {
            ("prompts/get", "name")
        } else if self.declares("resources") {
            ("resources/read", "uri")
        } else if self.declares("tools") {
            ("tools/call", "name")
        } else {
            return;
        };
        let compose = |name: &str| self.client.compose(&request(method, key, name));
        self.send_with(compose(probe_value::NAME), remove(headers::NAME)).await;
        self.send_with(compose(probe_value::NAME), set(headers::NAME, &format!("{}-2", probe_value::NAME))).await;
        // A name beyond ASCII travels in Base64.
        self.send_with(compose(&format!("{}-é", probe_value::NAME)), Vec::new()).await;
    }

    /// Without credentials, with a false token, and then the way that a new client would take to a real one.
    async fn probe_authorization(&self) {
        let Target::Url(url) = &self.client.target else { return };
        let mut anonymous = remove(header::AUTHORIZATION);
        for (name, _) in self.client.options.http.headers.iter() {
            if is_secret_name(name.as_str()) {
                anonymous.push((name.clone(), None));
            }
        }
        let Some(error) = self.ping_with(anonymous.clone()).await else { return };
        if error.status() != 401 {
            return;
        }
        self.ping_with([anonymous, set(header::AUTHORIZATION, probe_value::TOKEN)].concat()).await;
        let defects = self.discovery_defects(url, &Challenge::of(&error)).await;
        self.client.trace().defects(defects);
    }

    async fn discovery_defects(&self, url: &Url, challenge: &Challenge) -> Vec<Defect> {
        let options = &self.client.options;
        // Its defects count against this connection, and its requests are not this connection's turns.
        let trace = self.client.trace().clone();
        let relay_defects = move |event: &Event| {
            let (_, defects) = event.defects();
            trace.defects(defects.to_vec());
        };
        let web = Web::new(url, &options.http.anonymous(), &Trace::default().with(Arc::new(relay_defects)));
        let found = match discover(&web, challenge, &options.auth, None).await {
            Ok(found) => found,
            Err(problem) => return vec![failed_discovery(&problem)],
        };
        if found.is_guess() {
            let evidence = "the server answers 401 and has no OAuth metadata, so hosts cannot log in to it";
            return vec![Defect::new(DefectKind::NoOauth, evidence)];
        }
        let mut defects = found.defects(&web, self.client.revision());
        if found.resource_scopes.iter().any(|scope| scope == "offline_access") {
            defects.push(Defect::new(DefectKind::OfflineScope, "the resource's scopes_supported lists offline_access"));
        }
        defects
    }

    /// Sends what a client of a revision with sessions would, to a server that has none.
    pub(super) async fn probe_session_traffic(&self) {
        let Transport::Http(http) = &self.client.connection.transport else { return };
        let in_session = false;
        for method in [Method::GET, Method::DELETE] {
            let _ = timeout(self.probe_timeouts().idle, http.ask(method, in_session)).await;
        }
    }

    /// Deletes the session, and then sends a request in it.
    pub(super) async fn probe_session_end(&mut self) {
        // A server that no longer takes a client has that finding already.
        if self.prepare().await.is_err() {
            return;
        }
        self.await_get_response().await;
        if self.events.look(has_only_open_streams) {
            tokio::time::sleep(STREAM_END_WAIT).await;
            self.client.trace().note("waited for the streams to end");
        }
        let connection = &self.client.connection;
        let Transport::Http(http) = &connection.transport else { return };
        let in_session = http.session().is_some();
        // Python's mcp 1.9.4 dies of a DELETE that comes while it is handling a message.
        if in_session && connection.quiesce().await {
            let deleted = timeout(self.probe_timeouts().idle, http.ask(Method::DELETE, in_session)).await;
            if deleted.is_ok_and(|reply| reply.is_ok_and(|reply| reply.head.status.is_success())) {
                let _ = self.send(self.ping()).await;
            }
        }
        http.forget_session();
    }

    /// Gives a GET that has no response yet the time that the rule allows it, and then shows that POSTs still get theirs.
    async fn await_get_response(&self) {
        let Transport::Http(http) = &self.client.connection.transport else { return };
        if http.is_listening() && !http.has_streamed() {
            sleep_until(self.ready_at + GET_RESPONSE_WAIT).await;
            let _ = self.send(self.ping()).await;
        }
    }
}

/// Whether `Mcp-Session-Id` is lost on its way, in either direction.
fn loses_session_header(error: &HttpError) -> bool {
    let never_arrives = error.had_session() && error.says_session_is_missing();
    never_arrives || error.explain().cause == Some(Cause::SessionIdNotReceived)
}

fn failed_discovery(problem: &Problem) -> Defect {
    let seen: Vec<String> = problem.evidence.iter().map(|seen| format!("{}: {}", seen.label, seen.text)).collect();
    Defect::new(DefectKind::OauthMetadata, format!("{problem} ({})", seen.join("; ")))
        .about(DefectSubject::Value(DISCOVERY.to_owned()))
}

fn has_only_open_streams(events: &[Event]) -> bool {
    let has_stream = events.iter().any(|event| matches!(event.kind, EventKind::SseLine(_)));
    let any_ended = events.iter().any(|event| matches!(event.kind, EventKind::End(Direction::ToClient, _)));
    has_stream && !any_ended
}
