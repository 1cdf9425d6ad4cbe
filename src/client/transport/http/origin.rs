//! An HTTP client bound to one origin. Its credentials cannot go anywhere else.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use reqwest::cookie::{CookieStore, Jar};
use url::Url;

use super::{HttpOptions, Proxy, Reply, network};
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

    pub proxy: Option<Proxy>,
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

            proxy,
            limit,
        };
        if let Some(token) = &options.token {
            origin.authorize("Bearer", token)?;
        } else if !url.username().is_empty() || url.password().is_some() {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
            origin
                .authorize("Basic", &BASE64_STANDARD.encode(percent_decode_str(&pair).collect::<Vec<u8>>()).into())?;
        }
        Ok(origin)
    }

    pub fn authorize(&self, scheme: &str, credential: &Secret) -> Result<()> {
        let value = HeaderValue::try_from(format!("{scheme} {}", credential.expose()));
        *self.authorization.lock() =
            Some(value.map_err(|_| Problem::usage("the token has characters that a header cannot carry"))?);
        Ok(())
    }

    pub fn serves(&self, url: &Url) -> bool {
        url.origin() == self.origin
    }

    /// Someone else's request, with nothing of ours but the credentials and headers that the user gave.
    pub fn pass_on(&self, mut head: RequestHead) -> RequestHead {
        let _ = (head.url.set_username(""), head.url.set_password(None));
        head.headers.extend(self.authorization.lock().clone().map(|value| (header::AUTHORIZATION, value)));
        edit(&mut head.headers, &self.user_headers);
        head
    }

    /// One request, exactly as it is given.
    pub async fn execute(&self, head: &RequestHead, body: Option<Bytes>) -> Result<reqwest::Response> {
        let mut request = reqwest::Request::new(head.method.clone(), head.url.clone());
        (*request.headers_mut(), *request.body_mut()) = (head.headers.clone(), body.map(Into::into));
        self.client.execute(request).await.map_err(|error| network::explain(&error, &head.url, self.proxy.as_ref()))
    }

    /// Our defaults, then `ours`, then the user's headers, then `edits`.
    fn headers(&self, url: &Url, ours: &HeaderMap, edits: &HeaderEdits) -> HeaderMap {
        let mut headers = HeaderMap::with_capacity(12);
        headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        headers.extend(self.authorization.lock().clone().map(|value| (header::AUTHORIZATION, value)));
        headers.extend(ours.clone());
        edit(&mut headers, &self.user_headers);
        edit(&mut headers, edits);
        // reqwest sends this where there is none, and the head that we report must be the one that was sent.
        headers.entry(header::ACCEPT).or_insert(HeaderValue::from_static("*/*"));
        if let Some(stored) = self.cookies.cookies(url).filter(|_| edits.iter().all(|(name, _)| name != header::COOKIE))
        {
            let all: Vec<&[u8]> =
                headers.get_all(header::COOKIE).iter().chain([&stored]).map(HeaderValue::as_bytes).collect();
            headers.extend(HeaderValue::from_bytes(&all.join(&b"; "[..])).map(|joined| (header::COOKIE, joined)));
        }
        headers
    }

    /// Sends a request and follows redirects on this origin, with the same method and body.
    pub async fn fetch(
        &self,
        request: RequestHead,
        edits: &HeaderEdits,
        payload: &Payload,
        trace: &Trace,
    ) -> Result<Reply> {
        let RequestHead { method, mut url, headers: ours } = request;
        let mut first_hop = None;
        for hop in 0..=MAX_REDIRECTS {
            let _ = (url.set_username(""), url.set_password(None));
            url.set_fragment(None);
            if !self.serves(&url) {
                return Err(Problem::new(Code::Redirect, format!("{} is on another origin", mask_url(&url))));
            }
            let request =
                RequestHead { method: method.clone(), url: url.clone(), headers: self.headers(&url, &ours, edits) };
            let reply = self.round_trip(request, payload, hop == 0, trace).await?;
            let Some(next) = self.redirect(&reply, payload)? else {
                let is_mcp = matches!(payload, Payload::Frame(_)) || reply.head.is_event_stream();
                if let Some((from, status)) = first_hop.filter(|_| is_mcp) {
                    trace.defect(
                        DefectKind::Redirect,
                        format!("{from} redirects ({status}); use {} instead", mask_url(&url)),
                    );
                }
                return Ok(reply);
            };
            first_hop.get_or_insert_with(|| (mask_url(&url), reply.head.status.as_u16()));
            url = next;
        }
        Err(Problem::new(
            Code::Redirect,
            format!("the server redirected more than the limit of {MAX_REDIRECTS} times, probably in a loop"),
        )
        .with_evidence("last", mask_url(&url))
        .hint("look for a proxy and a server that disagree about the trailing slash or the scheme"))
    }

    async fn round_trip(&self, head: RequestHead, payload: &Payload, is_first: bool, trace: &Trace) -> Result<Reply> {
        // A cookie that was set long ago may have been forgotten, and the response may repeat it.
        head.header("cookie").inspect(|cookies| secret::overhear(spot::in_pair("cookie", cookies)));
        trace.emit(EventKind::Request(head.clone()));

        let body = match payload {
            Payload::None => None,
            Payload::Frame(frame) => Some((frame.bytes.clone(), EventKind::Frame(Direction::ToServer, frame.clone()))),
            Payload::Other(bytes) => Some((bytes.clone(), EventKind::Body(Direction::ToServer, bytes.clone()))),
        };
        let (bytes, event) = body.unzip();
        event.filter(|_| is_first).into_iter().for_each(|event| trace.emit(event));
        let response = self.execute(&head, bytes).await?;
        self.cookies.set_cookies(&mut response.headers().get_all(header::SET_COOKIE).iter(), &head.url);
        let response_head = ResponseHead { status: response.status(), headers: response.headers().clone() };
        secret::overhear(response_head.secrets(&head.url));
        trace.emit(EventKind::Response(response_head.clone()));
        let overridden: Vec<HeaderName> = self.user_headers.iter().map(|(name, _)| name.clone()).collect();
        Ok(Reply::new(head, response_head, response, overridden, self.proxy.clone(), trace.clone()))
    }

    fn redirect(&self, reply: &Reply, payload: &Payload) -> Result<Option<Url>> {
        let (status, from) = (reply.head.status, &reply.request.url);
        let location = reply.head.header("location").filter(|_| status.is_redirection());
        let Some(to) = location.and_then(|location| from.join(&location).ok()) else { return Ok(None) };
        let refuse = |code, why: &str| {
            Problem::new(code, format!("the server redirects ({status}) {why}"))
                .with_evidence("from", mask_url(from))
                .with_evidence("to", mask_url(&to))
        };
        if from.scheme() == "https" && to.scheme() == "http" {
            let mut secure = to.clone();
            let _ = secure.set_scheme("https");
            return Err(refuse(Code::Redirect, "from https to http, where nothing was sent").hint(format!(
                "use {}; probably TLS ends at a proxy whose X-Forwarded-Proto the server does not trust (for uvicorn, set FORWARDED_ALLOW_IPS)",
                mask_url(&secure)
            )));
        }
        if !self.serves(&to) {
            let problem = refuse(Code::Redirect, "to another origin, where nothing was sent");
            let is_login =
                ["login", "signin", "sign_in", "authorize", "sso"].iter().any(|word| to.path().contains(word));
            return Err(match (is_login, reply.request.credentials().next()) {
                (true, None) => problem
                    .hint("that is probably a login page for browsers: give the gateway a token with --token or -H"),
                (true, Some(name)) => problem.hint(format!(
                    "that is probably a login page, so the gateway did not take the credentials in {name}"
                )),
                (false, _) => problem,
            });
        }
        // 303 means that the request was handled, and 302 is often used so. Repeating it could run a tool twice.
        let is_call =
            matches!(payload, Payload::Frame(frame) if frame.messages.iter().any(|sent| sent.method() == "tools/call"));
        if (status == StatusCode::SEE_OTHER && reply.request.method == Method::POST)
            || (status == StatusCode::FOUND && is_call)
        {
            return Err(refuse(Code::HttpStatus, "to a page for a browser, and the POST is not repeated")
                .hint("check the URL; a redirect for MCP is 307 or 308"));
        }
        Ok(Some(to))
    }
}

fn edit(headers: &mut HeaderMap, edits: &HeaderEdits) {
    edits.iter().for_each(|(name, _)| _ = headers.remove(name));
    edits
        .iter()
        .filter_map(|(name, value)| Some((name, value.clone()?)))
        .for_each(|(name, value)| _ = headers.append(name, value));
}
