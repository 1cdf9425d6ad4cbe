//! An HTTP response that carries no reply, and what can be read from it.

use std::borrow::Cow;

use bytes::Bytes;
use http::{HeaderName, StatusCode};

use super::Proxy;
use crate::{
    protocol::{
        headers, rpc,
        wire::{Message, RequestHead, ResponseHead, RpcError},
    },
    support::{
        secret::{mask_bytes, mask_pair, mask_url},
        text::preview,
    },
};

/// How much of a body is searched for what it says.
const MAX_SEARCHED_BYTES: usize = 8192;

/// The response headers that say who answered and why.
const TELLING_HEADERS: [&str; 10] = [
    "server",
    "via",
    "x-powered-by",
    "content-type",
    "allow",
    "www-authenticate",
    "x-amzn-remapped-www-authenticate",
    "retry-after",
    "location",
    "cf-mitigated",
];

/// Whether an SDK's transport uses this JSON-RPC code for a request that it did not pass to a handler.
pub(super) fn is_transport_code(code: i64) -> bool {
    matches!(code, -32001 | -32000 | rpc::INVALID_REQUEST)
}

/// The authorization challenge, also under the name that AWS API Gateway gives it.
fn challenge_in(head: &ResponseHead) -> Option<String> {
    let names = ["www-authenticate", "x-amzn-remapped-www-authenticate"];
    let values = names.iter().flat_map(|name| head.headers.get_all(*name));
    let values: Vec<Cow<str>> = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect();
    if values.is_empty() { None } else { Some(values.join(", ")) }
}

/// Whether the response has a challenge that OAuth can answer.
pub(super) fn asks_for_token(head: &ResponseHead) -> bool {
    let challenge = challenge_in(head).unwrap_or_default().to_lowercase();
    challenge.contains("bearer") || challenge.contains("resource_metadata")
}

#[derive(Clone, Debug)]
pub struct HttpError {
    pub request: RequestHead,
    pub head: ResponseHead,
    pub body: Bytes,
    /// The body, if it is JSON-RPC.
    pub message: Option<Message>,
    /// The headers that the user set with `-H`.
    pub overridden: Vec<HeaderName>,
    pub proxy: Option<Proxy>,
}

impl HttpError {
    pub fn status(&self) -> u16 {
        self.head.status.as_u16()
    }

    pub fn error(&self) -> Option<RpcError<'_>> {
        self.message.as_ref()?.error()
    }

    /// The start of the body, in lower case.
    pub fn words(&self) -> String {
        String::from_utf8_lossy(&self.body[..self.body.len().min(MAX_SEARCHED_BYTES)]).to_lowercase()
    }

    /// Whether the body has one of these phrases, which must be in lower case.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        let words = self.words();
        phrases.iter().any(|phrase| words.contains(phrase))
    }

    pub fn is_html(&self) -> bool {
        self.head.media_type().contains("html") || self.body.trim_ascii_start().starts_with(b"<")
    }

    pub fn challenge(&self) -> Option<String> {
        challenge_in(&self.head)
    }

    /// Whether it asks for a bearer token: with a 401, or on a redirect as Cloudflare Access does.
    pub fn has_bearer_challenge(&self) -> bool {
        let status = self.head.status;
        (status == StatusCode::UNAUTHORIZED || status.is_redirection()) && asks_for_token(&self.head)
    }

    pub fn had_session(&self) -> bool {
        self.request.headers.contains_key(headers::SESSION)
    }

    /// Whether the server says that the request had no session id, rather than one that it does not know.
    pub fn says_session_is_missing(&self) -> bool {
        self.mentions(&["session"])
            && self.mentions(&["missing", "required"])
            && !self.mentions(&["invalid", "valid session", "expired", "unknown"])
    }

    /// Whether the server may be saying that it does not know the session that was sent.
    pub fn may_be_lost_session(&self) -> bool {
        // Any other code comes from the method itself, which has therefore run.
        let is_from_transport = self
            .error()
            .and_then(RpcError::code)
            .is_none_or(|code| is_transport_code(code) || self.mentions(&["session"]));
        let says_so = match self.status() {
            404 => true,
            400 | 410 | 503 => self.mentions(&["session"]) && !self.says_session_is_missing(),
            _ => false,
        };
        self.had_session() && is_from_transport && says_so
    }

    /// `POST /mcp answered 404 Not Found`.
    pub fn headline(&self) -> String {
        format!("{} {} answered {}", self.request.method, preview(self.request.url.path(), 200), self.head.status)
    }

    /// The URL of the request, masked.
    pub fn url(&self) -> String {
        mask_url(&self.request.url)
    }

    /// The response headers that say who answered and why, one on each line.
    pub fn telling_headers(&self) -> String {
        let mut lines = Vec::new();
        for name in TELLING_HEADERS {
            if let Some(value) = self.head.header(name) {
                lines.push(format!("{name}: {}", preview(&*mask_pair(name, &value), 300)));
            }
        }
        lines.join("\n")
    }

    /// The body as a person would read it: an error's message, or a page without its tags.
    pub fn body_preview(&self) -> String {
        if let Some(error) = self.error() {
            format!("JSON-RPC error {}", rpc::summary(error))
        } else if self.is_html() {
            preview(text_of_page(&String::from_utf8_lossy(&mask_bytes(&self.body))), 160)
        } else {
            preview(&self.body, 300)
        }
    }
}

/// The text between the tags of an HTML page, without its scripts and styles.
fn text_of_page(page: &str) -> String {
    let mut texts = Vec::new();
    for piece in page.split('<') {
        let Some((tag, text)) = piece.split_once('>') else { continue };
        let is_code = tag.starts_with("script") || tag.starts_with("style");
        if !is_code && !text.trim().is_empty() {
            texts.push(text.trim());
        }
    }
    // The title of an error page is often its heading too.
    texts.dedup();
    texts.join(" · ")
}
