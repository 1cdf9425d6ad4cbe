//! The HTTP requests of OAuth. Each goes to a URL that a server named, so each is validated first.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use url::{Host, Url};

use super::User;
use crate::{
    client::{
        trace::Trace,
        transport::{
            http::{HttpOptions, Origin, Payload},
            is_loopback,
        },
    },
    protocol::{
        event::{Direction, EventKind},
        wire::{JSON, RequestHead},
    },
    support::{
        json::JsonBuf,
        problem::{Code, Problem, Result},
        secret::{self, mask_url},
        text::{duration, preview},
    },
};

const MAX_DOCUMENT_BYTES: usize = 1 << 20;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);

/// The HTTP client for the OAuth of one MCP server.
#[derive(Clone)]
pub struct Web {
    /// The MCP server, without anything secret in its URL.
    pub server: Url,
    options: HttpOptions,
    pub trace: Trace,
    timeout: Duration,
    user: Option<Arc<dyn User>>,
}

/// A whole HTTP response.
pub(super) struct Page {
    pub status: StatusCode,
    pub body: Bytes,
    /// The body, if it is JSON.
    pub json: Option<JsonBuf>,
}

impl Page {
    pub fn summary(&self) -> String {
        format!("{} {}", self.status, preview(&self.body, 200))
    }
}

impl Web {
    pub fn new(server: &Url, options: &HttpOptions, trace: &Trace) -> Self {
        let mut options = HttpOptions { token: None, ..options.clone() };
        options
            .headers
            .retain(|(name, _)| ![header::AUTHORIZATION, header::ACCEPT, header::CONTENT_TYPE].contains(name));
        Self {
            server: secret::without_secrets(server),
            options,
            trace: trace.new_connection(),
            timeout: REQUEST_TIMEOUT,
            user: None,
        }
    }

    pub(super) fn reporting_to(self, user: Arc<dyn User>) -> Self {
        Self { user: Some(user), ..self }
    }

    /// Notes a step on the trace, for `-v` and recordings, and tells the user of it.
    pub(super) fn report_step(&self, step: &str) {
        self.trace.note(format!("OAuth: {step}"));
        if let Some(user) = &self.user {
            user.on_step(step);
        }
    }

    pub(super) fn warn(&self, text: &str) {
        if let Some(user) = &self.user {
            user.warn(text);
        }
    }

    pub(super) fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// Whoever reads a bearer token can use it, so it needs TLS once it leaves this machine (RFC 6750, 5.3).
    pub(super) fn require_tls(&self) -> Result<()> {
        if self.server.scheme() == "https" || is_loopback(&self.server) || self.options.insecure {
            return Ok(());
        }
        Err(Problem::new(Code::OauthLogin, "a token would go to the server without TLS")
            .so("none was requested")
            .with_evidence("server", self.server.as_str())
            .hint("connect by https; on a network that you trust, add --insecure"))
    }

    /// A URL from metadata must be https, and must lead no nearer to the user than the server is (RFC 9728, 7.7).
    pub(super) fn validate(&self, what: &str, text: &str) -> Result<Url> {
        let invalid = |why: &str| {
            Problem::new(Code::OauthMetadata, format!("the {what} {why}"))
                .with_evidence("URL", preview(text, 300))
                .with_evidence("server", self.server.as_str())
        };
        let Some(url) = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return Err(invalid("is not an http(s) URL"));
        };
        if !self.may_reach(&url) {
            return Err(invalid(
                "is an internal or plain-http URL, probably because the server ignores its proxy's forwarded headers",
            ));
        }
        Ok(url)
    }

    fn may_reach(&self, url: &Url) -> bool {
        if is_loopback(url) {
            return is_loopback(&self.server);
        }
        let is_server_public = !is_private(&self.server) && !is_loopback(&self.server);
        let is_unsafe = url.scheme() == "http" || (is_private(url) && is_server_public);
        !is_unsafe || self.options.insecure
    }

    /// The user's headers and client certificate go only to the MCP server's own origin.
    pub(super) async fn send(
        &self,
        method: Method,
        url: &Url,
        mut headers: HeaderMap,
        body: Option<Bytes>,
    ) -> Result<Page> {
        let is_own_origin = url.origin() == self.server.origin();
        if !is_own_origin && let Some(user) = &self.user {
            user.on_other_origin(&url.origin().ascii_serialization());
        }
        let options = if is_own_origin { self.options.clone() } else { self.options.anonymous() };
        let origin = Origin::new(url, &options, MAX_DOCUMENT_BYTES)?;
        headers.insert(header::ACCEPT, HeaderValue::from_static(JSON));
        let request = RequestHead { method, url: url.clone(), headers };
        let payload = body.map_or(Payload::None, Payload::Other);
        match tokio::time::timeout(self.timeout, self.fetch(&origin, request, &payload)).await {
            Ok(page) => page,
            Err(_) => {
                let message = format!("{} did not answer within {}", mask_url(url), duration(self.timeout));
                Err(Problem::new(Code::Timeout, message).hint("check that the authorization server is up"))
            }
        }
    }

    async fn fetch(&self, origin: &Origin, request: RequestHead, payload: &Payload) -> Result<Page> {
        let trace = self.trace.new_exchange();
        let mut response = origin.fetch(request, &Vec::new(), payload, &trace).await?;
        let body = response.bytes(MAX_DOCUMENT_BYTES).await?;
        let text = String::from_utf8_lossy(&body);
        let json = JsonBuf::parse(&*text).ok();
        // Its tokens must be known before the body is shown or recorded.
        secret::learn_body(&body);
        if json.is_none() {
            // The tokens in a response that cannot be parsed may be good all the same.
            secret::learn_pair("", &text);
        }
        trace.emit(EventKind::Body(Direction::ToClient, body.clone()));
        Ok(Page { status: response.head.status, body, json })
    }
}

/// Whether the host is written as an address of a private or link-local network.
fn is_private(url: &Url) -> bool {
    let is_private_v4 = |address: Ipv4Addr| address.is_private() || address.is_link_local();
    match url.host() {
        Some(Host::Ipv4(address)) => is_private_v4(address),
        Some(Host::Ipv6(address)) => {
            address.is_unique_local()
                || address.is_unicast_link_local()
                || address.to_ipv4_mapped().is_some_and(is_private_v4)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only judges the text. Nothing is sent.
    fn allows(server: &str, named: &str, insecure: bool) -> bool {
        let options = HttpOptions { insecure, ..HttpOptions::default() };
        Web::new(&server.parse().unwrap(), &options, &Trace::default()).validate("endpoint", named).is_ok()
    }

    #[test]
    fn only_a_nearby_server_may_name_a_private_address() {
        for named in ["https://10.0.0.2/", "https://[fd00::9]/", "https://[::ffff:192.168.0.2]/"] {
            assert!(!allows("https://mcp.invalid/", named, false), "{named}");
            assert!(allows("https://mcp.invalid/", named, true), "{named}");
            assert!(allows("https://10.0.0.1/", named, false) && allows("http://localhost/", named, false), "{named}");
        }
        assert!(!allows("https://mcp.invalid/", "https://localhost/", true));
    }
}
