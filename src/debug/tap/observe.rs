//! Turns the copy of tapped HTTP traffic into events, each on the connection that it belongs to.
//!
//! HTTP has no connection in MCP's sense, so requests are grouped by their session id, or by the endpoint that an
//! HTTP+SSE stream announced. A GET with no session may be either transport's. Its events are held back until its first
//! SSE event tells which.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{Stream, stream};
use http::Method;
use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;
use tokio::{io::AsyncReadExt, sync::mpsc, time::timeout};
use tokio_util::io::StreamReader;
use url::Url;

use crate::{
    client::{
        oauth::is_same_server,
        trace::{Collector, Trace},
        transport::http::{Events, decoded},
    },
    protocol::{
        TransportKind,
        event::{Direction, EventKind},
        headers, meta,
        wire::{Defect, DefectKind, Frame, JSON, Medium, Message, RequestHead, ResponseHead, SseEvent},
    },
    support::{
        problem::{Code, Result},
        secret::{self, mask_url},
    },
};

const MAX_SESSIONS: usize = 4096;
/// How long a GET stays unrecorded while its first event may yet show it to be HTTP+SSE.
const FIRST_EVENT_TIMEOUT: Duration = Duration::from_secs(1);

/// What the requests of one connection have in common.
#[derive(PartialEq, Eq, Hash)]
enum ConnectionKey {
    Session(String),
    /// The URL that an HTTP+SSE stream announced.
    Endpoint(Url),
    /// Requests that name their revision themselves, and need no handshake.
    Stateless,
    NoSession,
}

pub struct Connections {
    upstream: Url,
    server: String,
    limit: usize,
    trace: Trace,
    known: Mutex<IndexMap<ConnectionKey, Trace>>,
    /// The URLs that HTTP+SSE streams at `upstream` have announced.
    announced: Mutex<IndexSet<Url>>,
}

impl Connections {
    pub fn new(upstream: &Url, limit: usize, trace: Trace) -> Self {
        let server = mask_url(upstream);
        Self { upstream: upstream.clone(), server, limit, trace, known: Mutex::default(), announced: Mutex::default() }
    }

    /// Whether this is the tapped endpoint, or where that has told an HTTP+SSE client to post.
    pub fn is_mcp_endpoint(&self, url: &Url) -> bool {
        is_same_server(self.upstream.as_str(), url) || self.announced.lock().contains(url)
    }

    fn note_announcement(&self, stream: &Url, endpoint: &Url) {
        if !is_same_server(self.upstream.as_str(), stream) {
            return;
        }
        let mut announced = self.announced.lock();
        if announced.len() == MAX_SESSIONS {
            announced.shift_remove_index(0);
        }
        announced.insert(endpoint.clone());
    }

    fn open(&self, transport: TransportKind, key: ConnectionKey, at: Duration) -> Trace {
        let trace = self.trace.new_connection();
        trace.emit_at(at, EventKind::Opened { transport, server: self.server.clone(), cwd: None });
        self.remember(key, &trace);
        trace
    }

    fn remember(&self, key: ConnectionKey, trace: &Trace) {
        let mut known = self.known.lock();
        if known.len() == MAX_SESSIONS {
            known.shift_remove_index(0);
        }
        known.insert(key, trace.clone());
    }

    fn find(&self, key: &ConnectionKey) -> Option<Trace> {
        self.known.lock().get(key).cloned()
    }

    /// The connection of a request, which is opened if need be.
    fn of_request(&self, head: &RequestHead, message: Option<&Message>, at: Duration) -> Trace {
        if let Some(announced) = self.find(&ConnectionKey::Endpoint(head.url.clone())) {
            return announced;
        }
        let is_stateless = message.is_some_and(|message| message.meta(meta::VERSION).is_some());
        let key = match head.header(headers::SESSION.as_str()) {
            Some(session) => ConnectionKey::Session(session.into()),
            None if is_stateless => ConnectionKey::Stateless,
            None => ConnectionKey::NoSession,
        };
        let is_handshake = message.is_some_and(|message| message.method() == "initialize");
        match self.find(&key) {
            Some(known) if !is_handshake => known,
            _ => self.open(TransportKind::Http, key, at),
        }
    }
}

/// A piece of the copy of a response's body. If the copy stops without `End` or `Broken`, the host has hung up.
pub enum BodyPart {
    Chunk(Bytes),
    Broken(String),
    End,
}

/// The parts as a stream of bytes. `has_host_left` is set if it ends early.
fn body_stream(
    mut parts: mpsc::UnboundedReceiver<BodyPart>,
    has_host_left: Arc<AtomicBool>,
) -> impl Stream<Item = io::Result<Bytes>> {
    let chunks = stream::poll_fn(move |context| match ready!(parts.poll_recv(context)) {
        Some(BodyPart::Chunk(bytes)) => Poll::Ready(Some(Ok(bytes))),
        Some(BodyPart::Broken(why)) => Poll::Ready(Some(Err(io::Error::other(why)))),
        Some(BodyPart::End) => Poll::Ready(None),
        None => {
            has_host_left.store(true, Ordering::Relaxed);
            Poll::Ready(None)
        }
    });
    futures_util::StreamExt::fuse(chunks)
}

/// The event for a whole body. One that is not MCP may be OAuth's, whose secrets are learned first.
fn body_event(direction: Direction, bytes: Bytes, is_meant_as_message: bool) -> EventKind {
    let frame = Frame::read(bytes.clone(), Medium::Http);
    if frame.message().is_some() || (is_meant_as_message && frame.unreadable().is_some()) {
        return EventKind::Frame(direction, frame);
    }
    secret::overhear(secret::spot::in_body(&bytes));
    EventKind::Body(direction, bytes)
}

/// One request and its response.
pub struct Observation {
    connections: Arc<Connections>,
    request: RequestHead,
    began: Duration,
    /// Its exchange, or `None` while its events are held back.
    trace: Option<Trace>,
    held: Vec<HeldEvent>,
}

struct HeldEvent {
    at: Duration,
    kind: EventKind,
}

impl Observation {
    pub fn of_request(connections: &Arc<Connections>, head: &RequestHead, body: &Bytes) -> Self {
        let began = connections.trace.elapsed();
        let is_json = head.header("content-type").is_some_and(|label| label.starts_with(JSON));
        let sent = if body.is_empty() { None } else { Some(body_event(Direction::ToServer, body.clone(), is_json)) };
        let message = match &sent {
            Some(EventKind::Frame(_, frame)) => frame.message(),
            _ => None,
        };
        let may_be_http_sse = head.method == Method::GET && !head.headers.contains_key(headers::SESSION);
        let trace =
            if may_be_http_sse { None } else { Some(connections.of_request(head, message, began).new_exchange()) };
        let mut observation =
            Self { connections: connections.clone(), request: head.clone(), began, trace, held: Vec::new() };
        observation.emit(EventKind::Request(head.clone()));
        if let Some(sent) = sent {
            observation.emit(sent);
        }
        observation
    }

    fn emit(&mut self, kind: EventKind) {
        match &self.trace {
            Some(trace) => trace.emit(kind),
            None => self.held.push(HeldEvent { at: self.connections.trace.elapsed(), kind }),
        }
    }

    /// Stops holding events back, and gives the exchange. If it has no connection yet, it is Streamable HTTP.
    fn release(&mut self) -> Trace {
        let trace = match &self.trace {
            Some(trace) => trace.clone(),
            None => self.connections.of_request(&self.request, None, self.began).new_exchange(),
        };
        self.trace = Some(trace.clone());
        for held in self.held.drain(..) {
            trace.emit_at(held.at, held.kind);
        }
        trace
    }

    pub fn broke(&mut self, why: String) {
        self.emit(EventKind::End(Direction::ToClient, Some(why)));
    }

    /// Stands for what the recording lacks, so that no rule blames the server for it.
    fn unrecorded(&mut self, why: &str) {
        self.emit(EventKind::Defect(Defect::new(DefectKind::Unrecorded, why)));
    }

    pub fn responded(&mut self, head: &ResponseHead) {
        self.emit(EventKind::Response(head.clone()));
        if let Some(session) = head.header(headers::SESSION.as_str()) {
            let trace = self.release();
            self.connections.remember(ConnectionKey::Session(session.into()), &trace);
        }
    }

    pub async fn read_body(mut self, head: ResponseHead, parts: mpsc::UnboundedReceiver<BodyPart>) {
        let has_host_left = Arc::new(AtomicBool::new(false));
        let raw = StreamReader::new(body_stream(parts, has_host_left.clone()));
        let (body, _encoding) = decoded(Box::pin(raw), &head.headers);
        let limit = self.connections.limit;
        if head.is_event_stream() {
            let events = Events::new(body, self.request.url.clone(), limit, Trace::default());
            return self.read_events(events).await;
        }
        let mut bytes = Vec::new();
        let read = body.take(limit as u64 + 1).read_to_end(&mut bytes).await;
        if bytes.len() > limit {
            return self.unrecorded("a response passed --max-message-size, and is not recorded");
        }
        let is_cut_by_host = has_host_left.load(Ordering::Relaxed) && !bytes.is_empty();
        if is_cut_by_host {
            return self.unrecorded("the host hung up before the end of a response, which is not recorded");
        }
        if !bytes.is_empty() {
            let is_meant_as_message = read.is_ok() && head.status.is_success();
            self.emit(body_event(Direction::ToClient, bytes.into(), is_meant_as_message));
        }
        if let Err(error) = read {
            self.broke(error.to_string());
        }
    }

    async fn read_events(mut self, mut events: Events) {
        let mut next = match self.trace.clone() {
            Some(trace) => {
                events.trace = trace;
                events.next().await
            }
            None => self.first_event(&mut events).await,
        };
        while let Ok(Some(event)) = next {
            if let Some(endpoint) = self.announced_endpoint(&event) {
                self.connections.note_announcement(&self.request.url, &endpoint);
                let key = ConnectionKey::Endpoint(endpoint);
                self.trace = Some(self.connections.open(TransportKind::Sse, key, self.began).new_exchange());
                events.trace = self.release();
            } else {
                events.trace = self.release();
                events.deliver(event);
            }
            next = events.next().await;
        }
        if next.is_err_and(|problem| problem.code == Code::Limit) {
            self.unrecorded("an event passed --max-message-size, and the rest of its stream is not recorded");
        }
    }

    /// Reads the first event of a stream whose connection is not known, and holds its lines back.
    async fn first_event(&mut self, events: &mut Events) -> Result<Option<SseEvent>> {
        let lines = Arc::new(Collector::default());
        events.trace = Trace::default().with(lines.clone());
        let first = timeout(FIRST_EVENT_TIMEOUT, events.next()).await;
        for line in lines.take() {
            self.emit(line.kind);
        }
        if let Ok(first) = first {
            return first;
        }
        events.trace = self.release();
        events.next().await
    }

    fn announced_endpoint(&self, event: &SseEvent) -> Option<Url> {
        if event.name != "endpoint" {
            return None;
        }
        let target = str::from_utf8(&event.data).ok()?;
        self.request.url.join(target.trim()).ok()
    }
}

impl Drop for Observation {
    /// A host that gives up waiting must not take its request out of the recording.
    fn drop(&mut self) {
        self.release();
    }
}
