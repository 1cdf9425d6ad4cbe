//! The stages of an HTTP connection.

mod candidates;
mod curl;
mod session;
mod streaming;

use std::{net::SocketAddr, time::Duration};

use futures_util::future::join_all;
use http::{HeaderMap, Method};
use tokio::{
    net::{TcpStream, lookup_host},
    time::timeout,
};
use url::Url;

pub(super) use self::candidates::sibling_paths;
use self::{candidates::STREAM_FIRST, curl::failing_request};
use super::{Doctor, Stage, Verdict, server_and_revision};
use crate::{
    client::{
        Client,
        transport::http::{Origin, Payload},
    },
    protocol::{
        TransportKind,
        event::{Event, EventKind},
        wire::RequestHead,
    },
    support::{
        problem::{Code, Problem, Result, Status},
        text::some_of,
    },
};

pub(super) const STAGES: &[Stage] = &[
    Stage::Resolve,
    Stage::Connect,
    Stage::Tls,
    Stage::Endpoint,
    Stage::Transport,
    Stage::Authorization,
    Stage::Handshake,
    Stage::Session,
    Stage::Streaming,
    Stage::Catalogue,
];

/// No stage asks for real work, so none needs the whole of `--timeout`.
const STAGE_TIMEOUT: Duration = Duration::from_secs(15);
const DIAL_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_ADDRESSES: usize = 8;
/// A SOCKS proxy is the only thing that we dial whose scheme has no port that `url` knows.
const SOCKS_PORT: u16 = 1080;

impl Doctor<'_> {
    pub(super) async fn over_http(&mut self, url: &Url) -> Result<()> {
        self.options.http.fresh_connections = true;
        self.options.timeouts.idle = self.options.timeouts.idle.min(STAGE_TIMEOUT);
        let Err(problem) = self.walk_http(url).await else { return Ok(()) };
        self.report.curl = self.events.look(|events| failing_request(events, &problem));
        let Some(best) = self.best_of(self.http_experiments(url, &problem)).await else { return Err(problem) };
        self.report.fix = Some(best.fix);
        if best.experiment.changes == [STREAM_FIRST] {
            return Err(Problem::new(
                problem.code,
                "the server takes the Accept header only with text/event-stream first",
            )
            .with_all_evidence(problem.evidence.clone())
            .hint("have the server parse Accept, rather than compare it as a string"));
        }
        Err(problem)
    }

    async fn walk_http(&mut self, url: &Url) -> Result<()> {
        let origin = Origin::new(url, &self.options.http, self.options.message_limit)?;
        self.resolve_and_dial(url, &origin).await?;
        self.tls(url, &origin).await?;
        let client = match self.connect().await {
            Ok(client) => client,
            Err(problem) => return Err(self.fail_to_connect(url, problem)),
        };
        self.end_stages_of_connecting(url, &client);
        let outcome = self.walk_connected(&client).await;
        client.close().await;
        outcome
    }

    async fn walk_connected(&mut self, client: &Client) -> Result<()> {
        self.session(client).await?;
        self.streaming(client).await?;
        self.catalogue(client).await
    }

    /// Sends a request that no server acts on, to see whether any response comes.
    async fn send_options(&self, url: &Url, origin: &Origin) -> Result<()> {
        let request = RequestHead { method: Method::OPTIONS, url: url.clone(), headers: HeaderMap::new() };
        origin.fetch(request, &Vec::new(), &Payload::None, &self.user_trace.new_exchange()).await?;
        Ok(())
    }

    async fn resolve_and_dial(&mut self, url: &Url, origin: &Origin) -> Result<()> {
        let dialled = origin.proxy.as_ref().map_or(url, |proxy| &proxy.url);
        let host = dialled.host_str().unwrap_or_default();
        let host_and_port = format!("{host}:{}", dialled.port_or_known_default().unwrap_or(SOCKS_PORT));
        let addresses: Vec<SocketAddr> = match lookup_host(&host_and_port).await {
            Ok(found) => found.take(MAX_ADDRESSES).collect(),
            Err(_) => Vec::new(),
        };
        if addresses.is_empty() {
            let problem = self.explain_unreachable(url, origin, &host_and_port).await;
            return Err(self.fail(Stage::Resolve, problem));
        }
        let ips = some_of(addresses.iter().map(|address| address.ip().to_string()), 4);
        let via = origin.proxy.as_ref().map(|proxy| format!(", the proxy {proxy}")).unwrap_or_default();
        self.end(Stage::Resolve, Verdict::Ok, format!("{ips}{via}"));

        let Dialled { open, closed } = dial(&addresses, DIAL_TIMEOUT.min(self.options.timeouts.idle)).await;
        if open.is_empty() {
            let problem = self.explain_unreachable(url, origin, &host_and_port).await;
            return Err(self.fail(Stage::Connect, problem));
        }
        if closed.is_empty() {
            self.end(Stage::Connect, Verdict::Ok, some_of(open, 4));
        } else {
            let detail = format!(
                "{} answers and {} does not; a client or proxy that dials only that one fails",
                some_of(open, 4),
                some_of(closed, 4)
            );
            self.end(Stage::Connect, Verdict::Warn, detail);
        }
        Ok(())
    }

    /// Has the HTTP client fail too, so that the failure reads as it does in every other command.
    async fn explain_unreachable(&self, url: &Url, origin: &Origin, host_and_port: &str) -> Problem {
        match timeout(DIAL_TIMEOUT, self.send_options(url, origin)).await {
            Ok(Err(problem)) => problem,
            _ => Problem::new(Code::Timeout, format!("{host_and_port} does not accept connections"))
                .hint("check the host and port; a firewall probably drops the packets"),
        }
    }

    async fn tls(&mut self, url: &Url, origin: &Origin) -> Result<()> {
        if url.scheme() != "https" {
            self.end(Stage::Tls, Verdict::Ok, "not used");
            return Ok(());
        }
        let Ok(outcome) = timeout(self.options.timeouts.idle, self.send_options(url, origin)).await else {
            let problem = Problem::new(Code::Timeout, "the TLS handshake or the first response did not come");
            return Err(self.fail(Stage::Tls, problem));
        };
        // Any response shows that the handshake went through, even a redirect that we refuse.
        if let Err(problem) = outcome
            && problem.code != Code::Redirect
        {
            return Err(self.fail(Stage::Tls, problem));
        }
        if self.options.http.insecure {
            self.end(Stage::Tls, Verdict::Warn, "the certificate was not verified (--insecure)");
        } else {
            self.end(Stage::Tls, Verdict::Ok, "the certificate is trusted");
        }
        Ok(())
    }

    /// Passes the stages that the failure shows to be sound, and fails its own.
    fn fail_to_connect(&mut self, url: &Url, problem: Problem) -> Problem {
        let stage = stage_of(problem.code);
        if stage != Stage::Endpoint
            && let Some(time) = self.first_response_time()
        {
            self.end_in(Stage::Endpoint, Verdict::Ok, format!("{} answers", url.path()), time);
            if stage == Stage::Handshake {
                self.end_in(Stage::Transport, Verdict::Ok, "JSON-RPC comes back", time);
                self.end_in(Stage::Authorization, Verdict::Ok, "not asked for", time);
            }
        }
        self.fail(stage, problem)
    }

    /// A client connects in one step, so the verdicts of its four stages are read from the result.
    fn end_stages_of_connecting(&mut self, url: &Url, client: &Client) {
        let time = self.first_response_time().unwrap_or_default();
        let endpoint = client.endpoint().unwrap_or_else(|| url.clone());
        let path = endpoint.path();
        if path == url.path() {
            self.end_in(Stage::Endpoint, Verdict::Ok, format!("{path} answers"), time);
        } else {
            self.end_in(Stage::Endpoint, Verdict::Warn, format!("{path} answers, after a redirect"), time);
        }

        let kind = client.connection.kind();
        let verdict = if kind == TransportKind::Sse { Verdict::Warn } else { Verdict::Ok };
        self.end_in(Stage::Transport, verdict, kind.to_string(), time);

        let detail = if self.has_seen(has_credentials) { "the credentials were not refused" } else { "not needed" };
        self.end_in(Stage::Authorization, Verdict::Ok, detail, time);
        self.end(Stage::Handshake, Verdict::Ok, server_and_revision(client));
    }

    /// How long the first response took.
    fn first_response_time(&self) -> Option<Duration> {
        let sent = self.time_of(|event| matches!(event.kind, EventKind::Request(_)))?;
        let answered = self.time_of(|event| matches!(event.kind, EventKind::Response(_)))?;
        answered.checked_sub(sent)
    }
}

/// The stage that a failure to connect belongs to.
fn stage_of(code: Code) -> Stage {
    if code.status() == Status::Unauthorized {
        return Stage::Authorization;
    }
    match code {
        Code::NotAcceptable | Code::MediaType | Code::SseEndpoint | Code::BadRequest | Code::HeaderMismatch => {
            Stage::Transport
        }
        Code::UnsupportedVersion | Code::HandshakeRefused | Code::BadMessage | Code::Limit => Stage::Handshake,
        Code::SessionLost => Stage::Session,
        Code::Buffered => Stage::Streaming,
        _ => Stage::Endpoint,
    }
}

fn has_credentials(event: &Event) -> bool {
    matches!(&event.kind, EventKind::Request(head) if head.credentials().next().is_some())
}

/// The addresses that accept a connection, and those that do not.
#[derive(Default)]
struct Dialled {
    open: Vec<String>,
    closed: Vec<String>,
}

async fn dial(addresses: &[SocketAddr], limit: Duration) -> Dialled {
    let outcomes = join_all(addresses.iter().map(|&address| timeout(limit, TcpStream::connect(address)))).await;
    let mut dialled = Dialled::default();
    for (address, outcome) in addresses.iter().zip(outcomes) {
        match outcome {
            Ok(Ok(_)) => dialled.open.push(address.to_string()),
            _ => dialled.closed.push(address.to_string()),
        }
    }
    dialled
}
