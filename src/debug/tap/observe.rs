//! Turns the copy of tapped HTTP traffic into events, each on the connection that it belongs to.

use std::{io, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::stream;
use http::Method;
use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::{io::AsyncReadExt, sync::mpsc, time::timeout};
use tokio_util::io::StreamReader;
use url::Url;

use crate::{
    client::{
        trace::{Collector, Trace},
        transport::http::{Events, decoded},
    },
    protocol::{
        TransportKind,
        event::{Direction, EventKind},
        headers, meta,
        wire::{Frame, JSON, Medium, Message, RequestHead, ResponseHead},
    },
    support::secret::{self, mask_url},
};

const MAX_SESSIONS: usize = 4096;
/// How long a GET stays unrecorded while its first event may yet show it to be HTTP+SSE.
const FIRST_EVENT: Duration = Duration::from_secs(1);

pub struct Connections {
    server: String,
    limit: usize,
    trace: Trace,
    /// The connection that each session id, announced endpoint or era stands for in the recording.
    known: Mutex<IndexMap<String, Trace>>,
}

impl Connections {
    pub fn new(upstream: &Url, limit: usize, trace: Trace) -> Self {
        Self { server: mask_url(upstream), limit, trace, known: Mutex::default() }
    }

    fn open(&self, transport: TransportKind, key: String, at: Duration) -> Trace {
        let trace = self.trace.new_connection();
        trace.emit_at(at, EventKind::Opened { transport, server: self.server.clone() });
        self.remember(key, &trace);
        trace
    }

    fn remember(&self, key: String, trace: &Trace) {
        let mut known = self.known.lock();
        if known.len() == MAX_SESSIONS {
            known.shift_remove_index(0);
        }
        known.insert(key, trace.clone());
    }

    fn of_request(&self, head: &RequestHead, message: Option<&Message>, at: Duration) -> Trace {
        let known = |key: &str| self.known.lock().get(key).cloned();
        if let Some(announced) = known(head.url.as_str()) {
            return announced;
        }
        let is_stateless = message.and_then(|message| message.meta(meta::VERSION)).is_some();
        let era = if is_stateless { "stateless" } else { "no session" };
        let key = head.header(headers::SESSION.as_str()).unwrap_or(era.into());
        let is_new = message.is_some_and(|message| message.method() == "initialize");
        known(&key).filter(|_| !is_new).unwrap_or_else(|| self.open(TransportKind::Http, key.into(), at))
    }
}

/// The event for a whole body. One that is not MCP may be OAuth's, whose secrets are learned first.
fn body_event(direction: Direction, bytes: Bytes, is_meant_as_message: bool) -> EventKind {
    let frame = Frame::read(bytes.clone(), Medium::Http);
    if frame.message().is_some() || frame.unreadable().is_some_and(|_| is_meant_as_message) {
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
    /// Its exchange. A GET outside any session has none until its transport is known, and holds its events.
    trace: Option<Trace>,
    held: Vec<(Duration, EventKind)>,
}

impl Observation {
    pub fn of_request(connections: &Arc<Connections>, head: &RequestHead, body: &Bytes) -> Self {
        let is_json = head.header("content-type").is_some_and(|label| label.starts_with(JSON));
        let sent = (!body.is_empty()).then(|| body_event(Direction::ToServer, body.clone(), is_json));
        let message = if let Some(EventKind::Frame(_, frame)) = &sent { frame.message() } else { None };
        let began = connections.trace.elapsed();
        let may_be_old = head.method == Method::GET && !head.headers.contains_key(headers::SESSION);
        let trace = (!may_be_old).then(|| connections.of_request(head, message, began).new_exchange());
        let mut this = Self { connections: connections.clone(), request: head.clone(), began, trace, held: Vec::new() };
        [EventKind::Request(head.clone())].into_iter().chain(sent).for_each(|event| this.emit(event));
        this
    }

    fn emit(&mut self, kind: EventKind) {
        match &self.trace {
            Some(trace) => trace.emit(kind),
            None => self.held.push((self.connections.trace.elapsed(), kind)),
        }
    }

    /// Its exchange, on an ordinary connection unless it has been put on another.
    fn settle(&mut self) -> Trace {
        let ordinary = || self.connections.of_request(&self.request, None, self.began).new_exchange();
        let trace = self.trace.get_or_insert_with(ordinary).clone();
        self.held.drain(..).for_each(|(at, kind)| trace.emit_at(at, kind));
        trace
    }

    pub fn broke(&mut self, why: String) {
        self.emit(EventKind::End(Direction::ToClient, Some(why)));
    }

    pub fn answered(&mut self, head: &ResponseHead) {
        self.emit(EventKind::Response(head.clone()));
        if let Some(session) = head.header(headers::SESSION.as_str()) {
            let trace = self.settle();
            self.connections.remember(session.into(), &trace);
        }
    }

    pub async fn read_body(mut self, head: ResponseHead, copies: mpsc::UnboundedReceiver<io::Result<Bytes>>) {
        let chunks = stream::unfold(copies, async |mut copies| Some((copies.recv().await?, copies)));
        let (body, _) = decoded(Box::pin(StreamReader::new(chunks)), &head.headers);
        let limit = self.connections.limit;
        if head.is_event_stream() {
            let events = Events::new(body, self.request.url.clone(), limit, Trace::default());
            return self.read_events(events).await;
        }
        let mut bytes = Vec::new();
        let read = body.take(limit as u64).read_to_end(&mut bytes).await;
        if !bytes.is_empty() {
            self.emit(body_event(Direction::ToClient, bytes.into(), read.is_ok() && head.status.is_success()));
        }
        if let Err(error) = read {
            self.broke(error.to_string());
        }
    }

    async fn read_events(mut self, mut events: Events) {
        let lines = Arc::new(Collector::default());
        events.trace = self.trace.clone().unwrap_or_else(|| Trace::default().with(lines.clone()));
        loop {
            let is_held = self.trace.is_none();
            let next = if is_held { timeout(FIRST_EVENT, events.next()).await.ok() } else { Some(events.next().await) };
            lines.take().into_iter().for_each(|line| self.emit(line.kind));
            let endpoint = match &next {
                Some(Ok(Some(event))) if event.name == "endpoint" => {
                    str::from_utf8(&event.data).ok().and_then(|target| self.request.url.join(target.trim()).ok())
                }
                _ => None,
            };
            if let Some(endpoint) = &endpoint {
                let connection = self.connections.open(TransportKind::Sse, endpoint.to_string(), self.began);
                self.trace = Some(connection.new_exchange());
            }
            events.trace = self.settle();
            match next {
                Some(Ok(Some(event))) if endpoint.is_none() => events.deliver(event),
                Some(Ok(None) | Err(_)) => return,
                _ => {}
            }
        }
    }
}

impl Drop for Observation {
    /// A host that gives up waiting must not take its request out of the recording.
    fn drop(&mut self) {
        self.settle();
    }
}
