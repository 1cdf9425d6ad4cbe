//! Streamable HTTP: one POST for each message, with sessions and resumption.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use parking_lot::Mutex;
use tokio::{
    sync::SetOnce,
    time::{sleep, timeout},
};

use url::Url;

use super::{Events, Origin, Payload, Reply, listening::Listening};
use crate::{
    client::{
        trace::Trace,
        transport::{Outgoing, TransportError},
    },
    protocol::{
        Revision, TransportKind,
        event::{Direction, EventKind},
        headers,
        wire::{DefectKind, EVENT_STREAM, Frame, JSON, Medium, RequestHead, Role, SseReader},
    },
    support::{
        problem::{Code, Problem, Result},
        secret::mask_url,
        text::{preview, quoted},
    },
};

pub const ACCEPT_BOTH: &str = "application/json, text/event-stream";

/// The wait before a stream is opened again, where the server names none, and the least.
pub(super) const RETRY: Duration = Duration::from_millis(250);
pub(super) const MIN_RETRY: Duration = Duration::from_millis(20);
/// A stream is read on for this long after its reply, so that its connection can be used again.
const DRAIN: Duration = Duration::from_millis(200);
const DELETE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Streamable {
    origin: Arc<Origin>,
    state: Mutex<State>,
    pub(super) listening: Mutex<Listening>,
    /// Why the connection cannot go on, if the client has found that it cannot.
    pub ended: SetOnce<Problem>,
    pub(super) trace: Trace,
}

struct State {
    url: Url,
    session: Option<HeaderValue>,
    revision: Option<Revision>,
}

impl Streamable {
    pub fn new(origin: Arc<Origin>, url: &Url, trace: &Trace) -> Self {
        trace.emit(EventKind::Opened { transport: TransportKind::Http, server: mask_url(url) });
        let state = Mutex::new(State { url: url.clone(), session: None, revision: None });
        Self { origin, state, listening: Mutex::default(), ended: SetOnce::new(), trace: trace.clone() }
    }

    pub fn url(&self) -> Url {
        self.state.lock().url.clone()
    }

    pub fn session(&self) -> Option<HeaderValue> {
        self.state.lock().session.clone()
    }

    pub fn set_revision(&self, revision: Revision) {
        self.state.lock().revision = Some(revision);
    }

    /// Any request to the endpoint. The newest session id that comes back wins.
    async fn fetch(
        &self,
        method: Method,
        in_session: bool,
        mut headers: HeaderMap,
        outgoing: Option<&Outgoing>,
        trace: &Trace,
    ) -> Result<Reply> {
        let (edits, payload) = outgoing.map_or((Vec::new(), Payload::None), |outgoing| {
            (outgoing.edits.clone(), Payload::Frame(outgoing.frame.clone()))
        });
        headers.insert(
            header::ACCEPT,
            HeaderValue::from_static(if method == Method::GET { EVENT_STREAM } else { ACCEPT_BOTH }),
        );
        if method == Method::POST {
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        }
        let url = {
            let state = self.state.lock();
            if in_session {
                headers.extend(state.session.clone().map(|session| (headers::SESSION, session)));
                headers.extend(
                    state.revision.map(|revision| (headers::VERSION, HeaderValue::from_static(revision.date()))),
                );
            }
            state.url.clone()
        };
        let is_post = method == Method::POST;
        let reply = self.origin.fetch(RequestHead { method, url, headers }, &edits, &payload, trace).await?;
        let mut state = self.state.lock();
        if is_post {
            state.url = reply.request.url.clone();
        }
        let issued = reply.head.headers.get(headers::SESSION).filter(|_| reply.head.status.is_success());
        if in_session && issued.is_some() && issued != reply.request.headers.get(headers::SESSION) {
            state.session = issued.cloned();
        }
        Ok(reply)
    }

    /// A request with no body.
    pub async fn ask(&self, method: Method, in_session: bool) -> Result<Reply> {
        self.fetch(method, in_session, HeaderMap::new(), None, &self.trace.new_exchange()).await
    }

    pub async fn post(
        &self,
        outgoing: &Outgoing,
        trace: &Trace,
        is_answered: &AtomicBool,
    ) -> Result<(), TransportError> {
        let message = outgoing.frame.message();
        let opens_session = message.is_some_and(|message| message.method() == "initialize");

        let mut reply = self
            .fetch(
                Method::POST,
                !outgoing.is_stateless && !opens_session,
                outgoing.headers.clone(),
                Some(outgoing),
                trace,
            )
            .await?;
        if !reply.head.status.is_success() {
            return Err(reply.refuse().await);
        }
        if opens_session {
            self.state.lock().session = reply.head.headers.get(headers::SESSION).cloned();
        }
        if message.is_some_and(|message| message.role != Role::Request) {
            acknowledge(reply, trace).await;
            return Ok(());
        }
        let is_labelled_stream = reply.head.is_event_stream();
        let is_stream = match reply.peek().await?.trim_ascii_start() {
            [b'{' | b'[', ..] => false,
            start if [&b"data:"[..], b"event:", b"id:"].iter().any(|field| start.starts_with(field)) => true,
            [] | [0xEF, ..] => is_labelled_stream,
            _ if is_labelled_stream => true,
            _ => return Err(reply.refuse().await),
        };
        if is_stream {
            inspect(&reply, EVENT_STREAM, trace);
            return self.follow(reply.events(self.origin.limit), outgoing, trace, is_answered).await;
        }
        let frame = Frame::read(reply.bytes(self.origin.limit).await?, Medium::Http);
        if frame.messages.is_empty() && frame.unreadable().is_none() {
            return Err(reply.refuse_with(frame.bytes.clone()));
        }
        inspect(&reply, JSON, trace);
        trace.emit(EventKind::Frame(Direction::ToClient, frame));
        Ok(())
    }

    /// Reads a request's stream, and resumes it for as long as the server keeps closing it early.
    async fn follow(
        &self,
        mut events: Events,
        outgoing: &Outgoing,
        trace: &Trace,
        is_answered: &AtomicBool,
    ) -> Result<(), TransportError> {
        loop {
            let problem = match events.next().await {
                Ok(Some(event)) if event.name == "endpoint" => return Err(TransportError::OldTransport),
                Ok(Some(event)) => {
                    events.deliver(event);
                    if is_answered.load(Ordering::Relaxed) {
                        let _ = timeout(DRAIN, events.deliver_all()).await;
                        return Ok(());
                    }
                    continue;
                }
                Ok(None) => {
                    events.with_idle_time(Problem::new(Code::ConnectionLost, "the event stream ended before the reply"))
                }
                Err(problem) => problem,
            };
            if outgoing.is_stateless || resume_header(&events.reader).is_none() || problem.code == Code::Limit {
                return Err(problem.into());
            }
            sleep(events.reader.retry.unwrap_or(RETRY).max(MIN_RETRY)).await;
            if is_answered.load(Ordering::Relaxed) {
                return Ok(());
            }
            // The request has been taken, so no refusal from here on may lead to sending it again.
            events = self
                .open_stream(Some(&events.reader), trace)
                .await
                .map_err(|failure| problem.with_evidence("resuming", Problem::from(failure).message.clone()))?;
        }
    }

    pub(super) async fn open_stream(
        &self,
        previous: Option<&SseReader>,
        trace: &Trace,
    ) -> Result<Events, TransportError> {
        let last_id = previous.map(|reader| reader.last_id.clone()).unwrap_or_default();
        let resume = previous.and_then(resume_header).map(|id| (headers::LAST_EVENT_ID, id));
        let reply = self.fetch(Method::GET, true, resume.into_iter().collect(), None, trace).await?;
        if !reply.head.status.is_success() || !reply.head.is_event_stream() {
            return Err(reply.refuse().await);
        }
        let mut events = reply.events(self.origin.limit);
        events.reader.last_id = last_id;
        events.reader.retry = previous.and_then(|reader| reader.retry);
        Ok(events)
    }

    pub fn forget_session(&self) {
        self.stop_listening();
        self.state.lock().session = None;
    }

    pub async fn close(&self) {
        self.stop_listening();
        if self.session().is_some() {
            let _ = timeout(DELETE_TIMEOUT, self.ask(Method::DELETE, true)).await;
        }
        self.forget_session();
    }
}

/// An id with a control character is legal in a stream, but no header can carry it back.
fn resume_header(reader: &SseReader) -> Option<HeaderValue> {
    HeaderValue::from_bytes(reader.last_id.as_bytes()).ok().filter(|id| !id.is_empty())
}

/// Takes the response to a notification or to a reply of ours, which should be an empty 202.
async fn acknowledge(mut reply: Reply, trace: &Trace) {
    let body = if reply.head.is_event_stream() { bytes::Bytes::new() } else { reply.excerpt().await };
    if !body.is_empty() {
        trace.emit(EventKind::Body(Direction::ToClient, body.clone()));
    }
    if reply.head.status != StatusCode::ACCEPTED || !body.is_empty() {
        let with = if body.is_empty() { String::new() } else { format!(" and the body {}", preview(&body, 80)) };
        trace.defect(
            DefectKind::NotificationStatus,
            format!("a notification was answered with {}{with}", reply.head.status),
        );
    }
}

fn inspect(reply: &Reply, actual: &str, trace: &Trace) {
    if reply.head.media_type() != actual {
        trace.defect(
            DefectKind::ContentType,
            format!(
                "a reply that is {actual} has {}",
                reply
                    .head
                    .header("content-type")
                    .map_or("no Content-Type".to_owned(), |label| format!("the Content-Type {}", quoted(&label)))
            ),
        );
    }
    let was_asked = reply.request.header("accept-encoding").is_none_or(|accepted| accepted != "identity");
    if let Some(encoding) = reply.encoding.as_ref().filter(|_| !was_asked) {
        trace.defect(
            DefectKind::Compressed,
            format!("a reply is compressed with {encoding}, though identity was asked for"),
        );
    }
}
