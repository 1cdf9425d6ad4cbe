//! Why a server answered 400 or 422, which only the body can tell.

use http::header;

use crate::{
    client::transport::{http::HttpError, proxy_in},
    protocol::{
        rpc,
        wire::{JSON, RpcError},
    },
    support::problem::{Cause, Code, Hint, Problem},
};

// What response bodies say, in lower case.
const TLS_PORT_PHRASES: &[&str] = &["plain http request", "http request to an https", "speaking plain http"];
const CREDENTIAL_PHRASES: &[&str] = &[
    "authorization header",
    "bearer",
    "access token",
    "api key",
    "api_key",
    "api-key",
    "unauthorized",
    "unauthenticated",
];

impl HttpError {
    pub(super) fn bad_request(&self) -> Problem {
        if self.mentions(TLS_PORT_PHRASES) {
            return self
                .problem(Code::BadRequest, "this port speaks HTTPS")
                .with_cause(Cause::PortSpeaksTls)
                .hint("use https:// in the URL");
        }
        if self.mentions(&["ssl certificate"]) {
            return self.problem(Code::TlsClientCertificate, "the server wants a client certificate that it trusts");
        }
        if self.had_session() && self.says_session_is_missing() {
            let problem = self.problem(Code::BadRequest, "the Mcp-Session-Id header was sent and the server misses it");
            return self.lost_on_the_way(problem, "dropped it", "Mcp-Session-Id");
        }
        if !self.had_session() && self.mentions(&["session"]) {
            return self.session_not_received();
        }
        if self.mentions(&["content-type", "content type"]) && !self.is_html() {
            return self.header_refused(Code::MediaType, header::CONTENT_TYPE, JSON);
        }
        if self.mentions(CREDENTIAL_PHRASES) && !self.is_html() {
            return self.problem(Code::BadRequest, "the body speaks of credentials").hint(Code::Unauthorized.fix());
        }
        if self.error().and_then(RpcError::code) == Some(rpc::PARSE_ERROR) {
            return self.problem(Code::BadRequest, "the server could not parse the request").hint(
                "-vv shows what was sent; if that is valid JSON, middleware has probably read the body before the MCP \
                 handler, or parsed it and not handed it on",
            );
        }
        let problem = self.problem(Code::BadRequest, "the server refused the request");
        if self.body.trim_ascii().is_empty() {
            let advice = "it gave no reason, so look at its log; -vv shows the request".to_owned();
            let hint = Hint { advice, ..problem.hint.clone() };
            return problem.with_hint(hint);
        }
        problem
    }

    fn session_not_received(&self) -> Problem {
        if !self.has_negotiated() {
            return self.problem(Code::BadRequest, "the server wants a session before it has given one").hint(
                "if this is the message URL of an HTTP+SSE server, give the URL of its stream; otherwise have the server \
                 take initialize without a session",
            );
        }
        let reason = "the server wants a session, and its response to initialize came without an Mcp-Session-Id header";
        let hint = if proxy_in(&self.head).is_some() {
            "a proxy or gateway probably dropped that header: have it pass Mcp-Session-Id on, in both directions"
        } else {
            "have the server send that header; if a proxy or gateway is in front, have it pass the header on, in both \
             directions"
        };
        self.problem(Code::BadRequest, reason).with_cause(Cause::SessionIdNotReceived).hint(hint)
    }
}
