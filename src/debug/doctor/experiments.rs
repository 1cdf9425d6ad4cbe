//! The experiments: small changes to how we connect, each tried for real.

use std::{fmt, time::Duration};

use futures_util::future::join_all;
use http::{HeaderName, HeaderValue, header};
use url::Url;

use super::{Exam, agreement};
use crate::{
    client::{Client, Options, Timeouts, transport::Target},
    protocol::{Revision, TransportKind},
    support::{
        problem::{Code, Problem, Status},
        secret::is_secret_name,
    },
};

const TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, PartialEq)]
pub enum Change {
    /// For another origin: no token, header or client certificate.
    NoCredentials,
    Transport(Option<TransportKind>),
    Protocol(Option<Revision>),
    /// Replaces the user's header of that name, or with `None` leaves it to us.
    Header(HeaderName, Option<&'static str>),
    NoProxy,
    Insecure,
    Variable(&'static str, &'static str),
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCredentials => write!(f, "without credentials"),
            Self::Transport(Some(kind)) => write!(f, "over {kind}"),
            Self::Transport(None) => write!(f, "over any transport"),
            Self::Protocol(Some(revision)) => write!(f, "under {revision}"),
            Self::Protocol(None) => write!(f, "under any revision"),
            Self::Header(name, Some(value)) => write!(f, "with the header {name}: {value}"),
            Self::Header(name, None) => write!(f, "without your {name} header"),
            Self::NoProxy => write!(f, "without the proxy"),
            Self::Insecure => write!(f, "without verifying the certificate"),
            Self::Variable(name, value) => write!(f, "with {name}={value}"),
        }
    }
}

#[derive(Clone)]
pub struct Fix {
    pub target: Target,
    pub changes: Vec<Change>,
    /// What answered when it was tried.
    pub found: String,
}

impl Fix {
    pub(super) fn new(target: Target, changes: Vec<Change>) -> Self {
        Self { target, changes, found: String::new() }
    }

    fn apply(&self, mut options: Options) -> (Target, Options) {
        let mut target = self.target.clone();
        for change in self.changes.iter().cloned() {
            match (change, &mut target) {
                (Change::NoCredentials, _) => options.http = options.http.anonymous(),
                (Change::Transport(kind), _) => options.transport = kind,
                (Change::Protocol(revision), _) => options.protocol = revision,
                (Change::Header(name, value), _) => {
                    options.http.headers.retain(|(given, _)| *given != name);
                    options.http.headers.extend(value.map(|value| (name, Some(HeaderValue::from_static(value)))));
                }
                (Change::Insecure, _) => options.http.insecure = true,
                (Change::NoProxy, _) => options.http.proxy = Some(String::new()),
                (Change::Variable(name, value), Target::Command(launch)) => {
                    launch.env.push((name.to_owned(), value.to_owned()))
                }
                (Change::Variable(..), _) => {}
            }
        }
        (target, options)
    }
}

impl Exam<'_> {
    /// Connects with a change, and lists the tools to be sure that it holds.
    pub(super) async fn attempt(&self, cure: &Fix) -> Result<Fix, Problem> {
        let (target, mut options) = cure.apply(self.options.clone());
        options.auth.policy = crate::client::oauth::Policy::StoredOnly;
        if let Target::Url(_) = target {
            options.timeouts = Timeouts::both(TIMEOUT.min(options.timeouts.idle));
        }
        self.outer
            .note(cure.changes.iter().fold(format!("trying {target}"), |note, change| format!("{note}, {change}")));
        let client = Client::connect(target, options, self.outer).await?;
        let listed = client.list(crate::protocol::catalogue::ListKind::Tools).await;
        client.close().await;
        let is_unverified = cure.changes.iter().any(|change| matches!(change, Change::Insecure));
        let caveat =
            if is_unverified { ", with a certificate that is not trusted (--cacert FILE is the safe way)" } else { "" };
        let found = format!("{} over {}{caveat}", agreement(&client), client.connection.kind());
        listed.map(|_| Fix {
            found,
            target: client.endpoint().map_or_else(|| cure.target.clone(), |url| moved(&cure.target, &url)),
            ..cure.clone()
        })
    }

    /// Tries the candidates together, and keeps the first that works. Failing that, one that asks for credentials.
    pub(super) async fn try_cures(&mut self, candidates: Vec<Fix>) -> bool {
        let outcomes = join_all(candidates.iter().map(|cure| self.attempt(cure))).await;
        let is_elsewhere = |cure: &Fix| cure.target != *self.target;
        let guarded = candidates.iter().zip(&outcomes).find_map(|(cure, outcome)| {
            let wants_credentials =
                outcome.as_ref().is_err_and(|problem| problem.code == Code::Unauthorized) && is_elsewhere(cure);
            wants_credentials.then(|| Fix { found: "it answers, and asks for credentials".to_owned(), ..cure.clone() })
        });
        self.report.cure = outcomes.into_iter().find_map(Result::ok).or(guarded);
        self.report.cure.is_some()
    }

    /// Other transports and revisions on the same target.
    pub(super) fn other_protocols(&self) -> Vec<Fix> {
        let unpinned = vec![Change::Transport(None), Change::Protocol(None)];
        let is_pinned = self.options.transport.is_some() || self.options.protocol.is_some();
        let revisions = [Revision::NEWEST_WITH_HANDSHAKE, Revision::Mar2025, Revision::OLDEST]
            .map(|revision| vec![Change::Protocol(Some(revision))]);
        let old_transport =
            matches!(self.target, Target::Url(_)).then(|| vec![Change::Transport(Some(TransportKind::Sse))]);
        let changes = is_pinned.then_some(unpinned).into_iter().chain(revisions).chain(old_transport);
        changes.map(|changes| Fix::new(self.target.clone(), changes)).collect()
    }

    pub(super) fn http_cures(&self, url: &Url, problem: &Problem) -> Vec<Fix> {
        let here = |change: Change| Fix::new(self.target.clone(), vec![change]);
        let without = |name: &HeaderName| here(Change::Header(name.clone(), None));
        let own_headers =
            self.options.http.headers.iter().map(|(name, _)| name).filter(|name| !is_secret_name(name.as_str()));
        let mut cures: Vec<Fix> = own_headers.map(without).collect();
        if problem.evidence.iter().any(|seen| seen.label == "proxy") {
            cures.push(here(Change::NoProxy));
        }
        match problem.code {
            Code::Tls | Code::Network | Code::ConnectionLost => cures.extend(with_other_scheme(url)),
            Code::BadRequest if problem.message.contains("HTTPS") => cures.extend(with_other_scheme(url)),
            Code::ConnectionRefused => cures.extend(elsewhere(other_family(url))),
            Code::NotAcceptable => {
                cures.push(here(Change::Header(header::ACCEPT, Some("text/event-stream, application/json"))))
            }
            // More requests would only dig deeper.
            Code::RateLimited
            | Code::BotWall
            | Code::Dns
            | Code::TlsUntrusted
            | Code::TlsCertificate
            | Code::Proxy
            | Code::SessionLost => {}
            _ if problem.status() == Status::Unauthorized && problem.code != Code::Forbidden => {}
            _ => cures.extend(
                self.other_protocols()
                    .into_iter()
                    .chain(siblings(url).into_iter().map(|url| Fix::new(Target::Url(url), Vec::new()))),
            ),
        }
        cures
    }
}

/// The target with the path that a redirect led to.
fn moved(target: &Target, endpoint: &Url) -> Target {
    let mut target = target.clone();
    if let Target::Url(url) = &mut target {
        url.set_path(endpoint.path());
    }
    target
}

/// The slash toggled, then `/mcp` and `/sse` under the path, beside it and at the root.
pub(super) fn siblings(url: &Url) -> Vec<Url> {
    let path = url.path().trim_end_matches('/');
    let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
    let toggled = if url.path().ends_with('/') { path.to_owned() } else { format!("{path}/") };
    let usual =
        ["/mcp", "/mcp/", "/sse"].into_iter().flat_map(|name| [path, parent, ""].map(|base| format!("{base}{name}")));
    let mut siblings: Vec<Url> = Vec::new();
    for path in [toggled].into_iter().chain(usual).chain(["/".to_owned()]) {
        let mut sibling = url.clone();
        sibling.set_path(&path);
        siblings.extend((sibling != *url && !siblings.contains(&sibling)).then_some(sibling));
    }
    siblings
}

/// Another origin on the same port, and its sibling paths. Nothing secret goes there, not even in the URL.
fn elsewhere(url: Option<Url>) -> Vec<Fix> {
    let Some(url) = url.as_ref().map(crate::support::secret::without_secrets) else { return Vec::new() };
    [url.clone()]
        .into_iter()
        .chain(siblings(&url))
        .map(|url| Fix::new(Target::Url(url), vec![Change::NoCredentials]))
        .collect()
}

/// A port that speaks TLS often has a certificate of its own making, so that is tried too, with no credentials.
fn with_other_scheme(url: &Url) -> Vec<Fix> {
    let verified = elsewhere(other_scheme(url));
    let unverified = verified.iter().filter(|_| url.scheme() == "http").cloned().map(|mut cure| {
        cure.changes.push(Change::Insecure);
        cure
    });
    verified.iter().cloned().chain(unverified).collect()
}

fn other_scheme(url: &Url) -> Option<Url> {
    let mut other = url.clone();
    other.set_scheme(if url.scheme() == "https" { "http" } else { "https" }).ok()?;
    other.set_port(url.port_or_known_default()).ok()?;
    Some(other)
}

/// The other loopback address. For any other name, every address has been dialled already.
fn other_family(url: &Url) -> Option<Url> {
    let mut other = Some(url.clone()).filter(crate::client::transport::is_loopback)?;
    other.set_host(Some(if url.host_str() == Some("[::1]") { "127.0.0.1" } else { "[::1]" })).ok()?;
    Some(other)
}
