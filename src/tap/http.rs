//! The tap for an HTTP server: a reverse proxy to one origin.

use std::{io, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::{io::AsyncReadExt, sync::mpsc};
use tokio_util::io::StreamReader;
use url::Url;

use crate::{
    protocol::{TransportKind, headers, meta},
    secret::{self, mask_url},
    trace::{Direction, EventKind, Trace},
    transport::http::{Events, Origin, decoded},
    wire::{Frame, JSON, Medium, Message, RequestHead, ResponseHead, header_text},
};

const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
const MOST_SESSIONS: usize = 4096;

struct Tap {
    origin: Origin,
    upstream: Url,
    trace: Trace,
    /// The connection that each session id, announced endpoint or era stands for in the recording.
    connections: Mutex<IndexMap<String, Trace>>,
}

pub fn router(origin: Origin, upstream: Url, trace: Trace) -> Router {
    Router::new().fallback(forward).with_state(Arc::new(Tap { origin, upstream, trace, connections: Mutex::default() }))
}

fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    HOP_BY_HOP.iter().for_each(|name| _ = headers.remove(*name));
    headers
        .iter()
        .filter(|(name, _)| *name != header::SET_COOKIE && *name != header::COOKIE)
        .for_each(|(name, value)| secret::learn_pair(name.as_str(), &String::from_utf8_lossy(value.as_bytes())));
    headers
}

/// The event for a whole body. One that is not MCP may be OAuth's, whose secrets are learned first.
fn body_event(direction: Direction, bytes: Bytes, is_meant_as_message: bool) -> EventKind {
    let frame = Frame::read(bytes.clone(), Medium::Http);
    if frame.message().is_some() || frame.unreadable().is_some_and(|_| is_meant_as_message) {
        return EventKind::Frame(direction, frame);
    }
    secret::learn_body(&bytes);
    EventKind::Body(direction, bytes)
}

impl Tap {
    fn open(&self, transport: TransportKind) -> Trace {
        let trace = self.trace.new_connection();
        trace.emit(EventKind::Opened { transport, server: mask_url(&self.upstream) });
        trace
    }

    fn remember(&self, key: String, trace: &Trace) {
        let mut connections = self.connections.lock();
        if connections.len() == MOST_SESSIONS {
            connections.shift_remove_index(0);
        }
        connections.insert(key, trace.clone());
    }

    fn connection_for(&self, head: &RequestHead, message: Option<&Message>) -> Trace {
        let known = |key: &str| self.connections.lock().get(key).cloned();
        if let Some(announced) = known(head.url.as_str()) {
            return announced;
        }
        let is_stateless = message.and_then(|message| message.params()?.at(&["_meta", meta::VERSION])).is_some();
        let key = head
            .header(headers::SESSION.as_str())
            .unwrap_or(if is_stateless { "stateless" } else { "no session" }.into());
        known(&key).filter(|_| message.is_none_or(|message| message.method() != "initialize")).unwrap_or_else(|| {
            let trace = self.open(TransportKind::Http);
            self.remember(key.into(), &trace);
            trace
        })
    }

    /// Reads the copy of a response.
    async fn observe(
        &self,
        url: Url,
        head: ResponseHead,
        copies: mpsc::UnboundedReceiver<io::Result<Bytes>>,
        trace: Trace,
    ) {
        let chunks = stream::unfold(copies, async |mut copies| Some((copies.recv().await?, copies)));
        let (body, _) = decoded(Box::pin(StreamReader::new(chunks)), &head.headers);
        if !head.is_event_stream() {
            let mut bytes = Vec::new();
            if body.take(self.origin.limit as u64).read_to_end(&mut bytes).await.is_ok_and(|read| read > 0) {
                trace.emit(body_event(Direction::ToClient, bytes.into(), head.status.is_success()));
            }
            return;
        }
        let mut events = Events::new(body, self.origin.limit, trace);
        while let Ok(Some(event)) = events.next().await {
            match url.join(String::from_utf8_lossy(&event.data[..event.data.len().min(4096)]).trim()) {
                Ok(endpoint) if event.name == "endpoint" => {
                    let connection = self.open(TransportKind::Sse);
                    self.remember(endpoint.into(), &connection);
                    events.trace = connection.new_exchange();
                }
                _ => events.deliver(event),
            }
        }
    }
}

async fn forward(State(tap): State<Arc<Tap>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, tap.origin.limit).await else {
        return (StatusCode::PAYLOAD_TOO_LARGE, "mcpcli tap: the request is larger than --max-message-size")
            .into_response();
    };
    let mut url = tap.upstream.clone();
    url.set_path(parts.uri.path());
    url.set_query(parts.uri.query().or(tap.upstream.query().filter(|_| url.path() == tap.upstream.path())));
    secret::learn_url(&url);
    let ours = format!("http://{}", header_text(&parts.headers, "host").unwrap_or_default());
    let mut headers = end_to_end(parts.headers);
    headers.remove(header::HOST);
    let head = tap.origin.pass_on(RequestHead { method: parts.method, url, headers });

    let is_json = head.header("content-type").is_some_and(|label| label.starts_with(JSON));
    let sent = (!body.is_empty()).then(|| body_event(Direction::ToServer, body.clone(), is_json));
    let connection =
        tap.connection_for(&head, if let Some(EventKind::Frame(_, frame)) = &sent { frame.message() } else { None });
    let trace = connection.new_exchange();
    [EventKind::Request(head.clone())].into_iter().chain(sent).for_each(|event| trace.emit(event));

    let response = match tap.origin.execute(&head, Some(body).filter(|body| !body.is_empty())).await {
        Ok(response) => response,
        Err(problem) => {
            trace.emit(EventKind::End(Direction::ToClient, Some(problem.message.clone())));
            return (StatusCode::BAD_GATEWAY, format!("mcpcli tap: {}", secret::mask(&problem.message)))
                .into_response();
        }
    };
    let answer = ResponseHead { status: response.status(), headers: response.headers().clone() };
    let mut passed = end_to_end(answer.headers.clone());
    if let Some(location) = answer.header("location").and_then(|location| head.url.join(&location).ok()) {
        secret::learn_body(location.query().unwrap_or_default().as_bytes());
        // Otherwise the host would follow it around the tap.
        let through_us = tap
            .origin
            .serves(&location)
            .then(|| HeaderValue::try_from(format!("{ours}{}", &location[url::Position::BeforePath..])));
        passed.extend(through_us.and_then(Result::ok).map(|location| (header::LOCATION, location)));
    }
    trace.emit(EventKind::Response(answer.clone()));
    answer.header(headers::SESSION.as_str()).into_iter().for_each(|session| tap.remember(session.into(), &connection));

    let (copy, copies) = mpsc::unbounded_channel();
    let status = answer.status;
    tokio::spawn(async move { tap.observe(head.url, answer, copies, trace).await });
    let chunks = response.bytes_stream().map_err(|error| io::Error::other(error.without_url())).inspect(move |chunk| {
        let _ = copy.send(chunk.as_ref().cloned().map_err(|error| io::Error::other(error.to_string())));
    });
    let mut response = Response::new(Body::from_stream(chunks));
    (*response.status_mut(), *response.headers_mut()) = (status, passed);
    response
}
