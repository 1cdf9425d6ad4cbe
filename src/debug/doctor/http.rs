//! The stages of an HTTP connection.

use std::{net::SocketAddr, time::Duration};

use futures_util::future::join_all;
use http::{HeaderMap, Method, header};
use tokio::{
    net::{TcpStream, lookup_host},
    time::{sleep, timeout},
};
use url::Url;

use super::{Change, Exam, Verdict, agreement, curl::failing_request};
use crate::{
    client::{
        Client, Interest, Request, SendMode, Timeouts,
        transport::{
            Transport, TransportError,
            http::{Origin, Payload},
        },
    },
    protocol::{
        TransportKind,
        event::{Direction, Event, EventKind},
        headers,
        wire::RequestHead,
    },
    support::{
        problem::{Code, Problem, Result, Status},
        text::{duration, some_of},
    },
    verify::rules::probe_value,
};

pub(super) const STAGES: &[&str] = &[
    "resolve",
    "connect",
    "tls",
    "endpoint",
    "transport",
    "authorization",
    "handshake",
    "session",
    "streaming",
    "catalogue",
];

/// With two replicas behind a random balancer, all of this many requests reach one of them once in 4,096 runs.
const REPEATS: usize = 12;
/// No stage asks for real work, so none needs the whole of `--timeout`.
const MAX_WAIT: Duration = Duration::from_secs(15);
const UNBUFFER: &str = "send `X-Accel-Buffering: no`, and turn off buffering and compression for this path";
const DIAL_TIMEOUT: Duration = Duration::from_secs(5);
/// How much longer than connecting took a stream may need to show its first sign of life.
const STREAM_TIMEOUT: Duration = Duration::from_millis(500);

impl Exam<'_> {
    pub(super) async fn over_http(&mut self, url: &Url) -> Result<()> {
        self.options.http.fresh_connections = true;
        self.options.timeouts.idle = self.options.timeouts.idle.min(MAX_WAIT);
        let Err(problem) = self.walk_http(url).await else { return Ok(()) };
        self.report.curl = self.events.look(|events| failing_request(events, &problem));
        self.try_cures(self.http_cures(url, &problem)).await;
        match self.report.cure.as_ref().map(|cure| &cure.changes[..]) {
            Some([Change::Header(_, Some(_))]) => {
                Err(Problem::new(problem.code, "the server takes the Accept header only with text/event-stream first")
                    .with_all_evidence(problem.evidence.clone())
                    .hint("have the server parse Accept, rather than compare it as a string"))
            }
            _ => Err(problem),
        }
    }

    async fn walk_http(&mut self, url: &Url) -> Result<()> {
        let origin = Origin::new(url, &self.options.http, self.options.message_limit)?;
        self.dial(url, &origin).await?;
        if url.scheme() == "https" {
            // Any response shows that the handshake went through.
            let greeted = timeout(self.options.timeouts.idle, self.ask_options(url, &origin)).await;
            match greeted {
                Ok(Err(problem)) if problem.code != Code::Redirect => return Err(self.fail("tls", problem)),
                Err(_) => {
                    return Err(self.fail(
                        "tls",
                        Problem::new(Code::Timeout, "the TLS handshake or the first response did not come"),
                    ));
                }
                _ if self.options.http.insecure => {
                    self.end("tls", Verdict::Warn, "the certificate was not verified (--insecure)")
                }
                _ => self.end("tls", Verdict::Ok, "the certificate is trusted"),
            }
        } else {
            self.end("tls", Verdict::Ok, "not used");
        }
        let client = match Client::connect(self.target.clone(), self.options.clone(), &self.trace).await {
            Ok(client) => client,
            Err(problem) => return Err(self.fail_to_connect(url, problem)),
        };
        self.connected(url, &client);
        let outcome = async {
            self.session(&client).await?;
            self.streaming(&client).await?;
            self.catalogue(&client).await
        };
        let outcome = outcome.await;
        client.close().await;
        outcome
    }

    async fn ask_options(&self, url: &Url, origin: &Origin) -> Result<()> {
        let request = RequestHead { method: Method::OPTIONS, url: url.clone(), headers: HeaderMap::new() };
        origin.fetch(request, &Vec::new(), &Payload::None, &self.outer.new_exchange()).await.map(drop)
    }

    async fn dial(&mut self, url: &Url, origin: &Origin) -> Result<()> {
        let dialled = origin.proxy.as_ref().map_or(url, |proxy| &proxy.url);
        let via = origin.proxy.as_ref().map(|proxy| format!(", the proxy {proxy}")).unwrap_or_default();
        let (host, port) = (dialled.host_str().unwrap_or_default(), dialled.port_or_known_default().unwrap_or(1080));
        let addresses: Vec<SocketAddr> =
            lookup_host(format!("{host}:{port}")).await.into_iter().flatten().take(8).collect();
        let attempts = addresses
            .iter()
            .map(|address| timeout(DIAL_TIMEOUT.min(self.options.timeouts.idle), TcpStream::connect(*address)));
        let attempts = join_all(attempts.collect::<Vec<_>>());
        if !addresses.is_empty() {
            self.end(
                "resolve",
                Verdict::Ok,
                format!("{}{via}", some_of(addresses.iter().map(|address| address.ip().to_string()), 4)),
            );
        }
        let (open, closed): (Vec<_>, Vec<_>) =
            addresses.iter().zip(attempts.await).partition(|(_, dialled)| matches!(dialled, Ok(Ok(_))));
        let [open, closed] =
            [open, closed].map(|group| some_of(group.iter().map(|(address, _)| address.to_string()), 4));
        if open.is_empty() {
            // The HTTP client words these failures, so that they read the same in every command.
            let silent = || {
                Problem::new(Code::Timeout, format!("{host}:{port} does not accept connections"))
                    .hint("check the host and port; a firewall probably drops the packets")
            };
            let problem = timeout(DIAL_TIMEOUT, self.ask_options(url, origin))
                .await
                .ok()
                .and_then(Result::err)
                .unwrap_or_else(silent);
            return Err(self.fail(if addresses.is_empty() { "resolve" } else { "connect" }, problem));
        }
        match &*closed {
            "" => self.end("connect", Verdict::Ok, open),
            _ => self.end(
                "connect",
                Verdict::Warn,
                format!("{open} answers and {closed} does not; a client or proxy that dials only that one fails"),
            ),
        }
        Ok(())
    }

    /// Passes the stages that the failure shows to be sound, and fails its own.
    fn fail_to_connect(&mut self, url: &Url, problem: Problem) -> Problem {
        let stage = match problem.code {
            _ if problem.status() == Status::Unauthorized => "authorization",
            Code::NotAcceptable | Code::MediaType | Code::SseEndpoint | Code::BadRequest | Code::HeaderMismatch => {
                "transport"
            }
            Code::UnsupportedVersion | Code::HandshakeRefused | Code::BadMessage | Code::Limit => "handshake",
            Code::SessionLost => "session",
            Code::Buffered => "streaming",
            _ => "endpoint",
        };
        if let Some(time) = self.events.look(first_response).filter(|_| stage != "endpoint") {
            self.end_in("endpoint", Verdict::Ok, format!("{} answers", url.path()), time);
            if stage == "handshake" {
                self.end_in("transport", Verdict::Ok, "JSON-RPC comes back", time);
                self.end_in("authorization", Verdict::Ok, "not asked for", time);
            }
        }
        self.fail(stage, problem)
    }

    fn connected(&mut self, url: &Url, client: &Client) {
        let first = self.events.look(first_response).unwrap_or_default();
        let path = client.endpoint().map_or_else(|| url.path().to_owned(), |endpoint| endpoint.path().to_owned());
        let is_moved = path != url.path();
        self.end_in(
            "endpoint",
            if is_moved { Verdict::Warn } else { Verdict::Ok },
            format!("{path} answers{}", if is_moved { ", after a redirect" } else { "" }),
            first,
        );
        let kind = client.connection.kind();
        self.end_in(
            "transport",
            if kind == TransportKind::Sse { Verdict::Warn } else { Verdict::Ok },
            kind.to_string(),
            first,
        );
        let has_credentials = self.events.look(|events| {
            events
                .iter()
                .any(|event| matches!(&event.kind, EventKind::Request(head) if head.credentials().next().is_some()))
        });
        self.end_in(
            "authorization",
            Verdict::Ok,
            if has_credentials { "the credentials were not refused" } else { "not needed" },
            first,
        );
        self.end("handshake", Verdict::Ok, agreement(client));
    }

    /// How many harmless requests, each on a fresh connection, are refused, and one of the refusals.
    async fn repeat(&self, client: &Client, keeps_cookies: bool) -> Option<(usize, TransportError)> {
        let mut failures = Vec::new();
        for _ in 0..REPEATS {
            let mut outgoing = client.compose(&Request::ping(client.revision()));
            outgoing.edits.extend((!keeps_cookies).then_some((header::COOKIE, None)));
            match client.connection.start(outgoing, SendMode::Normal, self.options.timeouts).reply().await {
                // A server that ignores pings, or limits their rate, shows nothing about its replicas.
                Err(failure) if failure.code().is_some_and(|code| code.status() == Status::Timeout) => break,
                Err(TransportError::Http(refusal))
                    if refusal.status() == 429 || refusal.explain().status() == Status::Refused =>
                {
                    break;
                }
                Err(failure) => failures.push(failure),
                Ok(_) => {}
            }
        }
        Some((failures.len(), failures.pop()?))
    }

    async fn session(&mut self, client: &Client) -> Result<()> {
        if let Some((refused, failure)) = self.repeat(client, true).await {
            let is_session = failure.refusal().is_some_and(|refusal| refusal.may_be_lost_session())
                || failure.code() == Some(Code::SessionLost);
            let seen = Problem::from(failure);
            let ratio = format!("{refused} of {REPEATS} requests on fresh connections");
            let problem = match is_session {
                true => Problem::new(
                    Code::SessionLost,
                    format!(
                        "{ratio} found no session, so probably replicas behind a load balancer do not share sessions"
                    ),
                ),
                false => Problem::new(seen.code, format!("{ratio} failed: {seen}")).with_hint(seen.hint.clone()),
            };
            return Err(self.fail("session", problem.with_all_evidence(seen.evidence.clone())));
        }
        // A browser's request, for the rule on CORS.
        let mut from_page = client.compose(&Request::ping(client.revision()));
        from_page.edits.push((header::ORIGIN, Some(header::HeaderValue::from_static(probe_value::LOCAL_ORIGIN))));
        if client.revision().has().handshake {
            let _ = client.connection.start(from_page, SendMode::Normal, Timeouts::both(STREAM_TIMEOUT)).reply().await;
        }
        let has_header = |name: header::HeaderName| {
            self.events.look(|events| {
                events
                    .iter()
                    .any(|event| matches!(&event.kind, EventKind::Response(head) if head.headers.contains_key(&name)))
            })
        };
        let (has_session, has_cookie) = (has_header(headers::SESSION), has_header(header::SET_COOKIE));
        if has_cookie && self.repeat(client, false).await.is_some() {
            self.end(
                "session",
                Verdict::Warn,
                "it holds only with the load balancer's cookie, which many hosts do not send back",
            );
        } else {
            self.end(
                "session",
                Verdict::Ok,
                format!(
                    "{}{REPEATS} requests on fresh connections were answered",
                    if has_session { "" } else { "none is used; " }
                ),
            );
        }
        Ok(())
    }

    /// A stream that stays open shows buffering. One that ends is flushed by its end.
    async fn streaming(&mut self, client: &Client) -> Result<()> {
        let Transport::Http(_) = &client.connection.transport else {
            self.end("streaming", Verdict::Ok, "events arrive while the stream is open");
            return Ok(());
        };
        let seen = self.events.look(<[Event]>::len);
        let is_acknowledged = |event: &Event| !event.messages(Direction::ToClient).is_empty();
        let has_handshake = client.revision().has().handshake;
        let sign_of_life = async {
            loop {
                let is_sign = |event: &&Event| {
                    is_acknowledged(event) || (has_handshake && matches!(event.kind, EventKind::Response(_)))
                };
                if let Some(event) = self.events.look(|events| events[seen..].iter().find(is_sign).cloned()) {
                    return event;
                }
                sleep(Duration::from_millis(2)).await;
            }
        };
        let patience = STREAM_TIMEOUT + client.connect_time * 2;
        let interest = Interest::default();
        let outcome = tokio::select! {
            _ = client.watch(&interest, || {}), if !has_handshake => None,
            (_, sign) = async { tokio::join!(client.listen(), timeout(patience, sign_of_life)) } => Some(sign),
        };
        match outcome.map(|sign| sign.map(|event| event.kind)) {
            Some(Err(_)) if has_handshake => {
                let detail = format!(
                    "the GET stream showed nothing for {}; a proxy probably buffers it, which also holds back progress and questions",
                    duration(patience)
                );
                self.end("streaming", Verdict::Warn, detail);
                self.report.hazards.push(format!("to stop a proxy buffering streams, {UNBUFFER}"));
            }
            Some(Err(_)) => {
                let message = format!(
                    "subscriptions/listen was not acknowledged within {}, so a proxy probably buffers the stream",
                    duration(patience)
                );
                return Err(self.fail("streaming", Problem::new(Code::Buffered, message).hint(UNBUFFER)));
            }
            Some(Ok(EventKind::Response(head))) if !head.is_event_stream() => {
                self.end("streaming", Verdict::Ok, format!("the optional GET stream is not offered ({})", head.status))
            }
            Some(Ok(_)) => self.end("streaming", Verdict::Ok, "a stream opens at once"),
            None => self.end("streaming", Verdict::Ok, "the server offers no subscription to test it with"),
        }
        Ok(())
    }
}

/// How long the first response took.
fn first_response(events: &[Event]) -> Option<Duration> {
    let at =
        |is_wanted: fn(&EventKind) -> bool| events.iter().find(|event| is_wanted(&event.kind)).map(|event| event.at);
    at(|kind| matches!(kind, EventKind::Response(_)))?.checked_sub(at(|kind| matches!(kind, EventKind::Request(_)))?)
}
