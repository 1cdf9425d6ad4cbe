//! An HTTP client bound to one origin. Its credentials cannot go anywhere else.

use std::sync::atomic::{AtomicBool, Ordering};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, header};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use reqwest::cookie::{CookieStore, Jar};
use url::Url;

use super::{HttpOptions, Proxy, Reply, network, redirect};
use crate::{
    client::{trace::Trace, transport::HeaderEdits},
    protocol::{
        event::{Direction, EventKind},
        wire::{DefectKind, Frame, RequestHead, ResponseHead},
    },
    support::{
        problem::{Code, Problem, Result},
        secret::{self, Secret, mask_url, spot},
    },
};

const MAX_REDIRECTS: usize = 5;
const USER_AGENT: &str = concat!("mcpcli/", env!("CARGO_PKG_VERSION"));

pub enum Payload {
    None,
    Frame(Frame),
    /// A body that is not MCP.
    Other(Bytes),
}

pub struct Origin {
    client: reqwest::Client,
    origin: url::Origin,
    user_headers: HeaderEdits,
    authorization: Mutex<Option<HeaderValue>>,
    cookies: Jar,
    has_responded: AtomicBool,
    pub proxy: Option<Proxy>,
    /// The largest body that is read.
    pub limit: usize,
}

impl Origin {
    pub fn new(url: &Url, options: &HttpOptions, limit: usize) -> Result<Self> {
        let proxy = options.proxy_for(url)?;
        let origin = Self {
            client: options.client(url, proxy.as_ref())?,
            origin: url.origin(),
            user_headers: options.headers.clone(),
            authorization: Mutex::new(None),
            cookies: Jar::default(),
            has_responded: AtomicBool::new(false),
            proxy,
            limit,
        };
        if let Some(token) = &options.token {
            origin.authorize("Bearer", token)?;
        } else if !url.username().is_empty() || url.password().is_some() {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            let decoded: Vec<u8> = percent_decode_str(&pair).collect();
            origin.authorize("Basic", &BASE64_STANDARD.encode(decoded).into())?;
        }
        Ok(origin)
    }

    /// Sets the `Authorization` header of every later request.
    pub fn authorize(&self, scheme: &str, credential: &Secret) -> Result<()> {
        let Ok(value) = HeaderValue::try_from(format!("{scheme} {}", credential.expose())) else {
            return Err(Problem::usage("the token has characters that a header cannot carry"));
        };
        *self.authorization.lock() = Some(value);
        Ok(())
    }

    pub fn serves(&self, url: &Url) -> bool {
        url.origin() == self.origin
    }

    /// Someone else's request, with nothing of ours but the credentials and headers that the user gave.
    pub fn pass_on(&self, mut head: RequestHead) -> RequestHead {
        remove_userinfo(&mut head.url);
        self.add_authorization(&mut head.headers);
        apply_edits(&mut head.headers, &self.user_headers);
        head
    }

    /// One request, exactly as it is given.
    pub async fn execute(&self, head: &RequestHead, body: Option<Bytes>) -> Result<reqwest::Response> {
        let mut request = reqwest::Request::new(head.method.clone(), head.url.clone());
        *request.headers_mut() = head.headers.clone();
        *request.body_mut() = body.map(Into::into);
        let response = self.client.execute(request).await.map_err(|error| self.explain(&error, &head.url))?;
        self.has_responded.store(true, Ordering::Relaxed);
        Ok(response)
    }

    fn explain(&self, error: &reqwest::Error, url: &Url) -> Problem {
        let problem = network::explain(error, url, self.proxy.as_ref());
        if self.has_responded.load(Ordering::Relaxed) || self.proxy.is_some() {
            return problem;
        }
        network::as_first_contact(problem)
    }

    /// Sends a request and follows redirects on this origin, with the same method and body.
    pub async fn fetch(
        &self,
        request: RequestHead,
        edits: &HeaderEdits,
        payload: &Payload,
        trace: &Trace,
    ) -> Result<Reply> {
        let RequestHead { method, mut url, headers: own_headers } = request;
        let mut first_redirect = None;
        for _ in 0..=MAX_REDIRECTS {
            remove_userinfo(&mut url);
            url.set_fragment(None);
            if !self.serves(&url) {
                return Err(Problem::new(Code::Redirect, format!("{} is on another origin", mask_url(&url))));
            }
            let headers = self.all_headers(&url, &own_headers, edits);
            let head = RequestHead { method: method.clone(), url: url.clone(), headers };
            trace_request(&head, trace);
            if first_redirect.is_none() {
                payload.trace(trace);
            }
            let reply = self.round_trip(head, payload, trace).await?;
            let Some(target) = redirect::target(&reply, payload)? else {
                let is_mcp = matches!(payload, Payload::Frame(_)) || reply.head.is_event_stream();
                if is_mcp && let Some(redirect) = first_redirect {
                    trace.defect(DefectKind::Redirect, format!("{redirect}; use {} instead", mask_url(&url)));
                }
                return Ok(reply);
            };
            if first_redirect.is_none() {
                first_redirect = Some(format!("{} redirects ({})", mask_url(&url), reply.head.status.as_u16()));
            }
            url = target;
        }
        let message = format!("the server redirected more than the limit of {MAX_REDIRECTS} times, probably in a loop");
        Err(Problem::new(Code::Redirect, message)
            .with_evidence("last", mask_url(&url))
            .hint("look for two redirect rules, in the server or a proxy, that disagree about the trailing slash or the scheme"))
    }

    async fn round_trip(&self, head: RequestHead, payload: &Payload, trace: &Trace) -> Result<Reply> {
        let response = self.execute(&head, payload.bytes()).await?;
        self.cookies.set_cookies(&mut response.headers().get_all(header::SET_COOKIE).iter(), &head.url);
        let response_head = ResponseHead { status: response.status(), headers: response.headers().clone() };
        secret::overhear(response_head.secrets(&head.url));
        trace.emit(EventKind::Response(response_head.clone()));
        let overridden: Vec<HeaderName> = self.user_headers.iter().map(|(name, _)| name.clone()).collect();
        Ok(Reply::new(head, response_head, response, overridden, self.proxy.clone(), trace.clone()))
    }

    /// Our defaults, then the request's own headers, then the user's, then `edits`.
    fn all_headers(&self, url: &Url, own: &HeaderMap, edits: &HeaderEdits) -> HeaderMap {
        let mut headers = HeaderMap::with_capacity(12);
        // reqwest sends no User-Agent, and the bot rules of CDNs refuse a request without one.
        headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        self.add_authorization(&mut headers);
        headers.extend(own.clone());
        apply_edits(&mut headers, &self.user_headers);
        apply_edits(&mut headers, edits);
        // reqwest sends this where there is none, and the head that we report must be the one that was sent.
        headers.entry(header::ACCEPT).or_insert(HeaderValue::from_static("*/*"));
        if edits.iter().all(|(name, _)| name != header::COOKIE) {
            self.add_cookies(&mut headers, url);
        }
        headers
    }

    fn add_authorization(&self, headers: &mut HeaderMap) {
        if let Some(value) = &*self.authorization.lock() {
            headers.insert(header::AUTHORIZATION, value.clone());
        }
    }

    /// Load balancers use cookies to keep a session on one replica. They join any that the user gave.
    fn add_cookies(&self, headers: &mut HeaderMap, url: &Url) {
        let Some(stored) = self.cookies.cookies(url) else { return };
        let mut cookies: Vec<&[u8]> = headers.get_all(header::COOKIE).iter().map(HeaderValue::as_bytes).collect();
        cookies.push(stored.as_bytes());
        if let Ok(joined) = HeaderValue::from_bytes(&cookies.join(&b"; "[..])) {
            headers.insert(header::COOKIE, joined);
        }
    }
}

impl Payload {
    fn bytes(&self) -> Option<Bytes> {
        match self {
            Self::None => None,
            Self::Frame(frame) => Some(frame.bytes.clone()),
            Self::Other(bytes) => Some(bytes.clone()),
        }
    }

    fn trace(&self, trace: &Trace) {
        match self {
            Self::None => {}
            Self::Frame(frame) => trace.emit(EventKind::Frame(Direction::ToServer, frame.clone())),
            Self::Other(bytes) => trace.emit(EventKind::Body(Direction::ToServer, bytes.clone())),
        }
    }
}

fn trace_request(head: &RequestHead, trace: &Trace) {
    // A cookie that was set long ago may have been forgotten as a secret, and the response may repeat it.
    if let Some(cookies) = head.header("cookie") {
        secret::overhear(spot::in_pair("cookie", &cookies));
    }
    trace.emit(EventKind::Request(head.clone()));
}

/// These fail only for a URL that cannot have a user or password.
fn remove_userinfo(url: &mut Url) {
    let _ = url.set_username("");
    let _ = url.set_password(None);
}

/// The edits of one name replace all its values together.
fn apply_edits(headers: &mut HeaderMap, edits: &HeaderEdits) {
    for (name, _) in edits {
        headers.remove(name);
    }
    for (name, value) in edits {
        if let Some(value) = value {
            headers.append(name, value.clone());
        }
    }
}
