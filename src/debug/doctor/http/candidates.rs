//! Which experiments are worth a try after an HTTP failure.

use http::header;
use url::Url;

use crate::{
    client::transport::{Target, is_loopback},
    debug::doctor::{
        Doctor,
        experiments::{Change, Experiment},
    },
    support::{
        problem::{Cause, Code, EvidenceKind, Problem, Status},
        secret::{is_secret_name, without_secrets},
    },
};

/// Our own `Accept` header in the other order, for a server that compares it as a string.
pub(super) const STREAM_FIRST: Change = Change::SetHeader(header::ACCEPT, "text/event-stream, application/json");

impl Doctor<'_> {
    pub(super) fn http_experiments(&self, url: &Url, problem: &Problem) -> Vec<Experiment> {
        let mut experiments = Vec::new();
        for (name, _) in &self.options.http.headers {
            if !is_secret_name(name.as_str()) {
                experiments.push(self.here(Change::DropHeader(name.clone())));
            }
        }
        if problem.has_evidence(EvidenceKind::Proxy) {
            experiments.push(self.here(Change::NoProxy));
        }
        match problem.code {
            // Where IPv6 is turned off, `::1` does not refuse a connection: it cannot be dialled.
            Code::Network if url.host_str() == Some("[::1]") => {
                experiments.extend(other_scheme(url));
                experiments.extend(other_ip_family(url));
            }
            Code::Tls | Code::Network | Code::ConnectionLost => experiments.extend(other_scheme(url)),
            Code::BadRequest if problem.cause == Some(Cause::PortSpeaksTls) => experiments.extend(other_scheme(url)),
            Code::ConnectionRefused => experiments.extend(other_ip_family(url)),
            Code::NotAcceptable => experiments.push(self.here(STREAM_FIRST)),
            // Another path or revision cannot help with these, and more requests may make them worse.
            Code::RateLimited
            | Code::BotWall
            | Code::Dns
            | Code::TlsUntrusted
            | Code::TlsCertificate
            | Code::Proxy
            | Code::SessionLost => {}
            // A 403 may come from a web server that has nothing at this path.
            code if code.status() == Status::Unauthorized && code != Code::Forbidden => {}
            _ => {
                experiments.extend(self.other_protocols());
                experiments.extend(sibling_paths(url).into_iter().map(Target::Url).map(Experiment::at));
            }
        }
        experiments
    }
}

/// The slash toggled, then `/mcp` and `/sse` under the path, beside it and at the root, then the root itself.
pub fn sibling_paths(url: &Url) -> Vec<Url> {
    let path = url.path().trim_end_matches('/');
    let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
    let toggled = if url.path().ends_with('/') { path.to_owned() } else { format!("{path}/") };
    let mut paths = vec![toggled];
    for name in ["/mcp", "/mcp/", "/sse"] {
        for base in [path, parent, ""] {
            paths.push(format!("{base}{name}"));
        }
    }
    paths.push("/".to_owned());

    let mut siblings = Vec::new();
    for path in paths {
        let mut sibling = url.clone();
        sibling.set_path(&path);
        if sibling != *url && !siblings.contains(&sibling) {
            siblings.push(sibling);
        }
    }
    siblings
}

/// A URL of another origin, and its sibling paths. Nothing secret goes there, not even in the URL.
fn at_other_origin(url: &Url) -> Vec<Experiment> {
    let url = without_secrets(url);
    let mut urls = sibling_paths(&url);
    urls.insert(0, url);
    urls.into_iter().map(|url| Experiment::at(Target::Url(url)).with(Change::NoCredentials)).collect()
}

fn other_scheme(url: &Url) -> Vec<Experiment> {
    let is_plain = url.scheme() == "http";
    let Some(other) = Target::url_with_scheme(url, if is_plain { "https" } else { "http" }) else { return Vec::new() };
    let mut experiments = at_other_origin(&other);
    // A port that unexpectedly speaks TLS often has a self-signed certificate.
    if is_plain {
        for verified in experiments.clone() {
            experiments.push(verified.with(Change::Insecure));
        }
    }
    experiments
}

/// The other loopback address. For any other name, every address has been dialled already.
fn other_ip_family(url: &Url) -> Vec<Experiment> {
    let other_host = if url.host_str() == Some("[::1]") { "127.0.0.1" } else { "[::1]" };
    let mut other = url.clone();
    if !is_loopback(url) || other.set_host(Some(other_host)).is_err() {
        return Vec::new();
    }
    at_other_origin(&other)
}
