//! Why a server answered with this status: the cause and the fix, from the evidence in the response.

mod bad_request;

use http::{HeaderName, Method, header};
use url::Position;

use super::{ACCEPT_BOTH, HttpError, refusal::is_transport_code};
use crate::{
    client::transport::proxy_in,
    protocol::{headers, rpc, wire::JSON},
    support::{
        os,
        problem::{Code, EvidenceKind, Problem},
        secret::mask_pair,
        text::{preview, some_of},
    },
};

// What response bodies say, in lower case.
const HOST_GUARD_PHRASES: &[&str] =
    &["host header", "invalid host", "host not allowed", "allowedhosts", "allowed_hosts", "rebinding"];
const ORIGIN_GUARD_PHRASES: &[&str] =
    &["origin header", "invalid origin", "forbidden origin", "origin not allowed", "cors"];
const CONSUMED_BODY_PHRASES: &[&str] = &[
    "stream is not readable",
    "body is unusable",
    "already been read",
    "already been consumed",
    "already consumed",
    "disturbed or locked",
    "stream encoding should not be set",
];
const BOT_WALL_PHRASES: &[&str] = &[
    "just a moment",
    "attention required",
    "captcha",
    "incapsula",
    "request blocked",
    "you have been blocked",
    "errors.edgesuite",
];

/// The headers with which Cloudflare, AWS WAF, Vercel and DataDome mark a challenge.
const BOT_WALL_HEADERS: [&str; 4] = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "x-datadome"];

impl HttpError {
    /// The problem to report, with the request and the response as its evidence.
    pub fn explain(&self) -> Problem {
        let problem = self.diagnose();
        let request = format!("{} {} → {}", self.request.method, self.url(), self.head.status);
        // A JSON-RPC problem has the error's message and data already.
        let data = match self.error() {
            Some(error) if problem.rpc.is_none() => rpc::data_preview(error),
            _ => String::new(),
        };
        let body = if problem.rpc.is_some() { String::new() } else { self.body_preview() };
        let proxy = self.proxy.as_ref().map(ToString::to_string).unwrap_or_default();
        problem
            .with_typed_evidence(EvidenceKind::RefusedRequest, "request", request)
            .with_evidence("headers", self.telling_headers())
            .with_evidence("body", body)
            .with_evidence("data", data)
            .with_typed_evidence(EvidenceKind::Proxy, "proxy", proxy)
    }

    fn problem(&self, code: Code, reason: &str) -> Problem {
        Problem::new(code, self.headline()).because(reason)
    }

    /// Concludes that a header which was sent right did not arrive so. `change` is what a proxy would have done to it.
    fn lost_on_the_way(&self, problem: Problem, change: &str, header: &str) -> Problem {
        if self.proxy.is_some() || proxy_in(&self.head).is_some() {
            return problem
                .so(format!("a proxy or gateway probably {change}"))
                .hint(format!("have every proxy or gateway pass {header} on unchanged"));
        }
        problem.so(format!("the fault is in the server, or a proxy or gateway, if there is one, {change}")).hint(format!(
            "check how the server and its middleware read {header}; if a proxy is in front, have it pass that on unchanged"
        ))
    }

    /// A header as it was sent, masked.
    fn sent(&self, name: &str) -> String {
        match self.request.header(name) {
            Some(value) => format!("{name}: {}", mask_pair(name, &value)),
            None => format!("no {name} header"),
        }
    }

    fn diagnose(&self) -> Problem {
        // These three come under more than one status.
        if self.is_bot_wall() {
            return self.problem(Code::BotWall, "a CDN or firewall blocked the request as a bot's");
        }
        if self.error().is_some_and(|error| error.code() == Some(rpc::HEADER_MISMATCH)) {
            return self.header_mismatch();
        }
        if self.may_be_lost_session() {
            return self
                .problem(Code::SessionLost, "the server does not know the session")
                .hint("the session expired or the server restarted")
                .doctor_hint("if it happens again, `doctor` looks for replicas that do not share sessions");
        }
        match self.status() {
            200..300 => self.not_mcp(),
            300..400 if self.has_bearer_challenge() => self.unauthorized(),
            300..400 => self
                .problem(Code::Redirect, "a redirect with no usable Location")
                .hint("correct the redirect in the server or proxy"),
            400 | 403 if self.mentions(HOST_GUARD_PHRASES) => self.host_guard(),
            401 => self.unauthorized(),
            403 => self.forbidden(),
            405 => self.method_not_allowed(),
            406 => self.header_refused(Code::NotAcceptable, header::ACCEPT, ACCEPT_BOTH),
            407 => self
                .problem(Code::Proxy, "the proxy wants credentials")
                .hint("give them as --proxy http://USER:PASSWORD@host:port"),
            413 => self.problem(Code::TooLarge, "the request is larger than the server or a proxy takes"),
            415 => self.header_refused(Code::MediaType, header::CONTENT_TYPE, JSON),
            421 => self.host_guard(),
            429 => self.rate_limited(),
            502..=504 => self.gateway(),
            _ => self.method_error().unwrap_or_else(|| self.other_status()),
        }
    }

    /// An error of the method itself, which 2026-07-28 and some older servers send with a 4xx or 500.
    fn method_error(&self) -> Option<Problem> {
        let error = self.error()?;
        let code = error.code()?;
        let has_id = self.message.as_ref()?.id().is_some();
        if !has_id || is_transport_code(code) || code == rpc::PARSE_ERROR {
            return None;
        }
        let method = self.request.header("mcp-method").unwrap_or("the request".into());
        Some(rpc::problem(&method, error))
    }

    fn other_status(&self) -> Problem {
        match self.status() {
            400 | 422 | 500 if self.mentions(CONSUMED_BODY_PHRASES) => self.body_consumed(),
            400 | 422 => self.bad_request(),
            404 if self.mentions(&["session"]) && !self.is_html() => self.bad_request(),
            404 => self.problem(Code::NotFound, "no MCP endpoint is served at this path"),
            501 => self.method_not_allowed(),
            500.. => self.problem(Code::ServerError, "the server failed"),
            _ => self.problem(Code::HttpStatus, "MCP gives this status no meaning"),
        }
    }

    fn body_consumed(&self) -> Problem {
        let code = if self.status() == 500 { Code::ServerError } else { Code::BadRequest };
        self.problem(code, "the request's body had been read before the MCP handler got it").hint(
            "middleware such as express.json() has consumed it: give the handler the parsed body, as in \
             handleRequest(req, res, req.body), or keep that middleware off this route",
        )
    }

    fn is_bot_wall(&self) -> bool {
        let is_marked = BOT_WALL_HEADERS.iter().any(|name| self.head.headers.contains_key(*name));
        is_marked || (matches!(self.status(), 403 | 503) && self.is_html() && self.mentions(BOT_WALL_PHRASES))
    }

    /// A successful response that holds no reply.
    fn not_mcp(&self) -> Problem {
        if self.is_html() {
            return self.problem(Code::NotMcp, "this is a web page (HTML), not an MCP endpoint");
        }
        if !self.body.is_empty() {
            let media_type = preview(self.head.media_type(), 60);
            let reason = format!("the body ({media_type}) is not JSON-RPC, so this is not an MCP endpoint");
            return self.problem(Code::NotMcp, &reason);
        }
        let no_reply = "the request was accepted, and no reply came with it";
        if self.has_negotiated() {
            return self
                .problem(Code::BadMessage, no_reply)
                .hint("a request's reply must come in the response to its POST; 202 is only for notifications");
        }
        self.problem(Code::NotMcp, no_reply).hint(
            "a Streamable HTTP server replies in the response; for an HTTP+SSE server, give the URL of its stream, \
             not of its messages",
        )
    }

    /// The names of the headers that carried credentials.
    fn credentials(&self) -> String {
        some_of(self.request.credentials(), 4)
    }

    fn unauthorized(&self) -> Problem {
        let names = self.credentials();
        let reason = if names.is_empty() {
            "the server needs credentials, and none were sent".to_owned()
        } else {
            format!("the server did not accept the credentials in {names}")
        };
        let problem = self.problem(Code::Unauthorized, &reason);
        // --token sends a bearer token, which is no answer to a challenge of another scheme.
        let challenge = self.challenge().unwrap_or_default();
        if let Some(scheme) = challenge.split([' ', ',']).next()
            && !scheme.is_empty()
            && !self.has_bearer_challenge()
        {
            return problem.hint(match scheme.to_lowercase().as_str() {
                "basic" => {
                    "it asks for a user and password: give them in the URL, as https://USER:PASSWORD@host/".to_owned()
                }
                _ => format!(
                    "it asks for {}: give current credentials with -H, in the header that it expects",
                    preview(scheme, 40)
                ),
            });
        }
        if names.is_empty() {
            return problem;
        }
        problem.hint(
            "check that they are current and in the header that the server expects; --token sends \
             Authorization: Bearer",
        )
    }

    fn forbidden(&self) -> Problem {
        if self.mentions(ORIGIN_GUARD_PHRASES) {
            let has_origin = self.request.headers.contains_key(header::ORIGIN);
            return if has_origin { self.origin_guard() } else { self.host_guard() };
        }
        if self.is_html() && self.challenge().is_none() {
            let reason = "a web server or proxy denied access, probably before the MCP server saw the request";
            return self
                .problem(Code::Forbidden, reason)
                .hint("check the path and its access rules; if it wants credentials, give them with --token or -H");
        }
        if self.credentials().is_empty() {
            return self
                .problem(Code::Forbidden, "the server refuses a request that has no credentials")
                .hint(Code::Unauthorized.fix());
        }
        self.problem(Code::Forbidden, "the server does not allow this with the credentials given")
    }

    fn host_guard(&self) -> Problem {
        let host_in_url = &self.request.url[Position::BeforeHost..Position::AfterPort];
        let host = self.request.header("host").unwrap_or(host_in_url.into());
        self.problem(Code::HostGuard, "a DNS-rebinding guard refused the host; credentials are not the cause")
            .with_evidence("sent", format!("host: {host}"))
    }

    fn origin_guard(&self) -> Problem {
        self.problem(Code::HostGuard, "a DNS-rebinding guard refused the origin; credentials are not the cause")
            .with_evidence("sent", self.sent("origin"))
            .hint("leave out -H Origin, or add it to the server's allowed origins")
    }

    fn method_not_allowed(&self) -> Problem {
        if self.request.method == Method::GET {
            let reason = "there is no HTTP+SSE stream here; a Streamable HTTP server may refuse GET";
            return self.problem(Code::MethodNotAllowed, reason).hint("leave --transport out, or use --transport http");
        }
        let allowed = self.head.header("allow").unwrap_or_default().to_uppercase();
        let reason = if self.is_html() {
            "probably a static site or a web server serves this path, not an MCP server"
        } else if allowed.contains("GET") {
            "this path takes GET and not POST"
        } else {
            "this path does not take POST, so it is not a Streamable HTTP endpoint"
        };
        self.problem(Code::MethodNotAllowed, reason)
    }

    /// A header was refused. Either the user replaced ours, or ours was right and did not arrive.
    fn header_refused(&self, code: Code, name: HeaderName, right_value: &str) -> Problem {
        let problem = if self.overridden.contains(&name) {
            self.problem(code, &format!("your -H replaced the {name} header"))
                .hint(format!("leave that -H out; MCP needs {name}: {right_value}"))
        } else {
            let reason = format!("the {name} header was right when sent");
            self.lost_on_the_way(self.problem(code, &reason), "dropped or rewrote it", name.as_str())
        };
        problem.with_evidence("sent", self.sent(name.as_str()))
    }

    fn header_mismatch(&self) -> Problem {
        let sent: Vec<&HeaderName> = self.request.headers.keys().filter(|name| is_routing_header(name)).collect();
        let has_sent_parameter = sent.iter().any(|name| name.as_str().starts_with("mcp-param-"));
        let problem = if let Some(name) = self.overridden.iter().find(|name| is_routing_header(name)) {
            self.problem(Code::HeaderMismatch, &format!("your -H replaced {name}, which must match the body"))
                .hint("leave that -H out")
        } else if self.mentions(&["mcp-param-"]) && !has_sent_parameter {
            let reason = "the server wants an Mcp-Param header that the request's schema does not ask for";
            self.problem(Code::HeaderMismatch, reason)
                .hint("the tool's inputSchema must mark that parameter with x-mcp-header; with `raw`, add it with -H")
        } else {
            let problem = self.problem(Code::HeaderMismatch, "each Mcp-* header matched the body when sent");
            self.lost_on_the_way(
                problem,
                "dropped or changed one",
                "MCP-Protocol-Version, Mcp-Method, Mcp-Name and Mcp-Param-*",
            )
        };
        let lines: Vec<String> = sent.iter().map(|name| self.sent(name.as_str())).collect();
        problem.with_evidence("sent", lines.join("\n"))
    }

    fn rate_limited(&self) -> Problem {
        let problem = self.problem(Code::RateLimited, "the server limits the rate of requests");
        let Some(retry_after) = self.head.header("retry-after") else { return problem };
        let is_seconds = retry_after.parse::<u64>().is_ok();
        let how_long =
            if is_seconds { format!("{retry_after} s") } else { format!("until {}", preview(&*retry_after, 60)) };
        problem.hint(format!("wait {how_long}, as Retry-After asks, then run the command again"))
    }

    fn gateway(&self) -> Problem {
        // An https request goes through a tunnel, inside which the outgoing proxy cannot answer.
        if let Some(proxy) = &self.proxy
            && self.request.url.scheme() == "http"
        {
            return self
                .problem(Code::Gateway, "probably the outgoing proxy could not reach the server behind it")
                .hint(format!("{} chose that proxy; --proxy {} bypasses it", proxy.source, os::quote("")));
        }
        // A proxy does not speak JSON-RPC.
        if self.error().is_some() {
            let reason = "the server, or an MCP gateway before it, reports an error";
            return self.problem(Code::Gateway, reason).hint("the body says why; if it is a passing cause, try again");
        }
        match self.status() {
            502 => self.problem(Code::Gateway, "a proxy is up, and the upstream server behind it is down or broke off"),
            504 => self
                .problem(Code::Gateway, "a proxy gave up waiting for the upstream server behind it")
                .hint("raise the proxy's read timeout, or have the server stream progress while it works"),
            _ => self
                .problem(
                    Code::Gateway,
                    "the server is overloaded or starting, or a proxy, if there is one, has no healthy backend",
                )
                .hint("try again shortly; if it stays, look at the server's log"),
        }
    }

    /// Whether the request came after the probe and the handshake.
    fn has_negotiated(&self) -> bool {
        let is_probe = self.request.header("mcp-method").is_some_and(|method| method == "server/discover");
        self.request.headers.contains_key(headers::VERSION) && !is_probe
    }
}

/// Whether a header repeats part of the body, as 2026-07-28 has them do.
fn is_routing_header(name: &HeaderName) -> bool {
    name.as_str().starts_with("mcp-") && *name != headers::SESSION
}
