//! Why a server answered with this status: the cause and the fix, from the evidence in the response.

use http::{Method, header};

use super::{ACCEPT_BOTH, HttpError};
use crate::{
    protocol::{headers, rpc},
    support::{
        problem::{Code, Problem},
        secret::mask_pair,
        text::{preview, some_of},
    },
};

impl HttpError {
    pub fn explain(&self) -> Problem {
        let problem = self.diagnose();
        let body = if problem.rpc.is_some() { String::new() } else { self.body_preview() };
        problem
            .with_evidence("request", format!("{} {} → {}", self.request.method, self.url(), self.head.status))
            .with_evidence("headers", self.telling_headers())
            .with_evidence("body", body)
            .with_evidence("proxy", self.proxy.as_ref().map(<_>::to_string).unwrap_or_default())
    }

    fn because(&self, code: Code, cause: &str) -> Problem {
        Problem::new(code, format!("{}: {cause}", self.headline()))
    }

    fn sent(&self, name: &str) -> String {
        self.request
            .header(name)
            .map_or_else(|| format!("no {name} header"), |value| format!("{name}: {}", mask_pair(name, &value)))
    }

    fn diagnose(&self) -> Problem {
        let code = self.error().and_then(|error| error.code());
        match self.status() {
            _ if self.is_bot_wall() => self.because(Code::BotWall, "a CDN or firewall blocked the request as a bot's"),
            _ if code == Some(rpc::HEADER_MISMATCH) => self.header_mismatch(),
            _ if self.may_be_lost_session() => self.because(Code::SessionLost, "the server does not know the session").hint(
                "the session expired or the server restarted; if it happens again, `doctor` looks for replicas that do not share sessions",
            ),
            200..300 => self.not_mcp(),
            300..400 => self.because(Code::Redirect, "a redirect with no usable Location").hint("correct the redirect in the server or proxy"),
            401 => self.unauthorized(),
            421 => self.host_guard("host"),
            400 | 403 if self.mentions(&["host header", "invalid host", "host not allowed", "allowedhosts", "allowed_hosts", "rebinding"]) => {
                self.host_guard("host")
            }
            403 if self.mentions(&["origin header", "invalid origin", "forbidden origin", "origin not allowed", "cors"]) => {
                self.host_guard(if self.request.headers.contains_key(header::ORIGIN) { "origin" } else { "host" })
            }
            403 if self.is_html() && self.challenge().is_none() => self
                .because(Code::Forbidden, "a web server or proxy denied access, probably before the MCP server saw the request")
                .hint("check the path and the proxy's access rules; if it wants credentials, give them with --token or -H"),
            403 if self.credentials().is_empty() => self.because(Code::Forbidden, "the server refuses a request that has no credentials").hint(Code::Unauthorized.fix()),
            403 => self.because(Code::Forbidden, "the server does not allow this with the credentials given"),
            405 => self.method_not_allowed(),
            406 => self.header_refused(Code::NotAcceptable, header::ACCEPT, ACCEPT_BOTH),
            407 => self.because(Code::Proxy, "the proxy wants credentials").hint("give them as --proxy http://USER:PASSWORD@host:port"),
            413 => self.because(Code::TooLarge, "the request is larger than the server or a proxy takes"),
            415 => self.header_refused(Code::MediaType, header::CONTENT_TYPE, crate::protocol::wire::JSON),
            429 => self.rate_limited(),
            502..=504 => self.gateway(),
            _ if let Some(problem) = self.method_error() => problem,
            400 | 422 => self.bad_request(),
            404 => self.not_found(),
            501 => self.method_not_allowed(),
            500.. => self.because(Code::ServerError, "the server failed"),
            _ => self.because(Code::HttpStatus, "MCP gives this status no meaning"),
        }
    }

    /// An error of the method itself, which 2026-07-28 and some older servers send with a 4xx or 500.
    fn method_error(&self) -> Option<Problem> {
        let error = self.error()?;
        let has_id = self.message.as_ref()?.id().is_some();
        let is_of_transport = matches!(error.code()?, -32001 | -32000 | rpc::INVALID_REQUEST | rpc::PARSE_ERROR);
        (has_id && !is_of_transport)
            .then(|| rpc::problem(&self.request.header("mcp-method").unwrap_or("the request".into()), error))
    }

    fn is_bot_wall(&self) -> bool {
        let is_marked = ["cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "x-datadome"]
            .iter()
            .any(|name| self.head.headers.contains_key(*name));
        let phrases = [
            "just a moment",
            "attention required",
            "captcha",
            "incapsula",
            "request blocked",
            "you have been blocked",
            "errors.edgesuite",
        ];
        is_marked || (matches!(self.status(), 403 | 503) && self.is_html() && self.mentions(&phrases))
    }

    fn not_mcp(&self) -> Problem {
        match self.head.media_type() {
            _ if self.is_html() => self.because(Code::NotMcp, "this is a web page (HTML), not an MCP endpoint"),
            _ if self.body.is_empty() && self.request.headers.contains_key(headers::VERSION) && self.request.header("mcp-method").is_none_or(|method| method != "server/discover") => self.because(Code::BadMessage, "the request was accepted, and no reply came with it").hint("a request's reply must come in the response to its POST; 202 is only for notifications"),
            _ if self.body.is_empty() => self
                .because(Code::NotMcp, "the request was accepted, and no reply came with it")
                .hint("a Streamable HTTP server replies in the response; for an HTTP+SSE server, give the URL of its stream, not of its messages"),
            media_type => self.because(Code::NotMcp, &format!("the body ({}) is not JSON-RPC, so this is not an MCP endpoint", preview(media_type, 60))),
        }
    }

    /// The names of the headers that carried credentials.
    fn credentials(&self) -> String {
        some_of(self.request.credentials(), 4)
    }

    fn unauthorized(&self) -> Problem {
        match self.credentials() {
            none if none.is_empty() => self.because(Code::Unauthorized, "the server needs credentials, and none were sent"),
            names => self
                .because(Code::Unauthorized, &format!("the server did not accept the credentials in {names}"))
                .hint("check that they are current and in the header that the server expects; --token sends Authorization: Bearer"),
        }
    }

    fn host_guard(&self, header: &str) -> Problem {
        let url = &self.request.url;
        let host =
            self.request.header("host").unwrap_or(url[url::Position::BeforeHost..url::Position::AfterPort].into());
        let problem = self.because(
            Code::HostGuard,
            &format!("a DNS-rebinding guard refused the {header}; credentials are not the cause"),
        );
        match header {
            "origin" => problem
                .with_evidence("sent", self.sent("origin"))
                .hint("leave out -H Origin, or add it to the server's allowed origins"),
            _ => problem.with_evidence("sent", format!("host: {host}")),
        }
    }

    fn method_not_allowed(&self) -> Problem {
        let allowed = self.head.header("allow").unwrap_or_default().to_uppercase();
        match self.request.method {
            Method::GET => self
                .because(
                    Code::MethodNotAllowed,
                    "there is no HTTP+SSE stream here; a Streamable HTTP server may refuse GET",
                )
                .hint("leave --transport out, or use --transport http"),
            _ if self.is_html() => self.because(
                Code::MethodNotAllowed,
                "probably a static site or a proxy serves this path, not an MCP server",
            ),
            _ if allowed.contains("GET") => self.because(Code::MethodNotAllowed, "this path takes GET and not POST"),
            _ => self.because(
                Code::MethodNotAllowed,
                "this path does not take POST, so it is not a Streamable HTTP endpoint",
            ),
        }
    }

    /// A header was refused. Either the user replaced ours, or ours was right and did not arrive.
    fn header_refused(&self, code: Code, name: header::HeaderName, right: &str) -> Problem {
        let problem = if self.overridden.contains(&name) {
            self.because(code, &format!("your -H replaced the {name} header"))
                .hint(format!("leave that -H out; MCP needs {name}: {right}"))
        } else {
            self.because(
                code,
                &format!("the {name} header was right when sent, so a proxy or gateway probably dropped or rewrote it"),
            )
        };
        problem.with_evidence("sent", self.sent(name.as_str()))
    }

    fn header_mismatch(&self) -> Problem {
        let is_routing = |name: &&header::HeaderName| name.as_str().starts_with("mcp-") && **name != headers::SESSION;
        let sent: Vec<String> =
            self.request.headers.keys().filter(is_routing).map(|name| self.sent(name.as_str())).collect();
        let problem = match self.overridden.iter().find(is_routing) {
            Some(name) => self
                .because(Code::HeaderMismatch, &format!("your -H replaced {name}, which must match the body"))
                .hint("leave that -H out"),
            None if self.mentions(&["mcp-param-"]) && !sent.iter().any(|line| line.starts_with("mcp-param-")) => self
                .because(
                    Code::HeaderMismatch,
                    "the server wants an Mcp-Param header that the request's schema does not ask for",
                )
                .hint("the tool's inputSchema must mark that parameter with x-mcp-header; with `raw`, add it with -H"),
            None => self.because(
                Code::HeaderMismatch,
                "the Mcp-* headers matched the body when sent, so a proxy or gateway probably dropped or changed one",
            ),
        };
        problem.with_evidence("sent", sent.join("\n"))
    }

    fn rate_limited(&self) -> Problem {
        let problem = self.because(Code::RateLimited, "the server limits the rate of requests");
        match self.head.header("retry-after") {
            Some(wait) if wait.parse::<u64>().is_ok() => {
                problem.hint(format!("wait {wait} s, as Retry-After asks, then run the command again"))
            }
            Some(date) => problem
                .hint(format!("wait until {}, as Retry-After asks, then run the command again", preview(&*date, 60))),
            None => problem,
        }
    }

    fn gateway(&self) -> Problem {
        match (self.status(), &self.proxy) {
            (_, Some(proxy)) if self.request.url.scheme() == "http" => self
                .because(Code::Gateway, "probably the outgoing proxy could not reach the server behind it")
                .hint(format!("{} chose that proxy; --proxy '' bypasses it", proxy.source)),
            (502, _) => {
                self.because(Code::Gateway, "a proxy is up, and the upstream server behind it is down or broke off")
            }
            (504, _) => self
                .because(Code::Gateway, "a proxy gave up waiting for the upstream server behind it")
                .hint("raise the proxy's read timeout, or have the server stream progress while it works"),
            _ => self
                .because(Code::Gateway, "the server is overloaded or starting, or a proxy has no healthy backend")
                .hint("try again shortly; if it stays, check the upstream server"),
        }
    }

    fn bad_request(&self) -> Problem {
        match () {
            () if self.mentions(&["plain http request", "http request to an https", "speaking plain http"]) => {
                self.because(Code::BadRequest, "this port speaks HTTPS").hint("use https:// in the URL")
            }
            () if self.mentions(&["ssl certificate"]) => self.because(Code::TlsClientCertificate, "the server wants a client certificate that it trusts"),
            () if self.had_session() && self.says_session_is_missing() => self.because(Code::BadRequest, "the Mcp-Session-Id header was sent and the server misses it, so a proxy or gateway probably dropped it").hint("have every proxy or gateway pass Mcp-Session-Id on, in both directions"),
            () if self.mentions(&["session"]) && !self.had_session() => self.because(Code::BadRequest, "the server wants a session, and has given us none").hint(
                "a proxy may be dropping the Mcp-Session-Id header; or this is an HTTP+SSE message URL, and its stream's URL is the one to give",
            ),
            () if self.mentions(&["content-type", "content type"]) => self.header_refused(Code::MediaType, header::CONTENT_TYPE, crate::protocol::wire::JSON),
            () => self.because(Code::BadRequest, "the server refused the request"),
        }
    }

    fn not_found(&self) -> Problem {
        if self.mentions(&["session"]) && !self.is_html() {
            return self.bad_request();
        }
        self.because(Code::NotFound, "no MCP endpoint is served at this path")
    }
}
