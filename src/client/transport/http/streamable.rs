//! Streamable HTTP: one POST for each message, with sessions and resumption.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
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
        transport::{HeaderEdits, Inbox, Outgoing, TransportError},
    },
    protocol::{
        Revision, TransportKind,
        event::{Direction, EventKind},
        headers,
        wire::{Defect, DefectKind, DefectSubject, EVENT_STREAM, Frame, JSON, Medium, RequestHead, Role, SseReader},
    },
    support::{
        problem::{Code, Problem, Result},
        secret::mask_url,
        text::{preview, quoted},
    },
};

pub const ACCEPT_BOTH: &str = "application/json, text/event-stream";

/// The wait before a stream is opened again, where the server names none.
pub(super) const DEFAULT_RETRY: Duration = Duration::from_millis(250);
pub(super) const MIN_RETRY: Duration = Duration::from_millis(20);
/// A stream is read on for this long after its reply, so that its connection can be used again.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);
const DELETE_TIMEOUT: Duration = Duration::from_secs(1);

pub struct Streamable {
    origin: Arc<Origin>,
    state: Mutex<State>,
    pub(super) listening: Mutex<Listening>,
    /// Why the connection cannot go on, if the client has found that it cannot.
    pub ended: SetOnce<Problem>,
    pub(super) trace: Trace,
    inbox: Inbox,
}

struct State {
    /// Where the last POST went, so that the next meets no redirect.
    url: Url,
    session: Option<HeaderValue>,
    revision: Option<Revision>,
}

/// One HTTP request to the endpoint.
struct Fetch<'a> {
    method: Method,
    /// Whether it carries the session id and the agreed version.
    in_session: bool,
    headers: HeaderMap,
    edits: &'a HeaderEdits,
    payload: Payload,
}

impl Fetch<'_> {
    fn without_body(method: Method, in_session: bool) -> Self {
        const NO_EDITS: &HeaderEdits = &Vec::new();
        Self { method, in_session, headers: HeaderMap::new(), edits: NO_EDITS, payload: Payload::None }
    }
}

/// What a response's body turns out to be, whatever its `Content-Type` says.
enum BodyKind {
    Json,
    EventStream,
    Other,
}

impl Streamable {
    pub fn new(origin: Arc<Origin>, url: &Url, trace: &Trace, inbox: Inbox) -> Self {
        trace.emit(EventKind::Opened { transport: TransportKind::Http, server: mask_url(url), cwd: None });
        let state = Mutex::new(State { url: url.clone(), session: None, revision: None });
        Self { origin, state, listening: Mutex::default(), ended: SetOnce::new(), trace: trace.clone(), inbox }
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

    async fn fetch(&self, fetch: Fetch<'_>, trace: &Trace) -> Result<Reply> {
        let head = self.request_head(fetch.method, fetch.in_session, fetch.headers);
        let mut reply = self.origin.fetch(head, fetch.edits, &fetch.payload, trace).await?;
        reply.deliver_to(&self.inbox);

        let mut state = self.state.lock();
        if reply.request.method == Method::POST {
            state.url = reply.request.url.clone();
        }
        // A server may replace the session id in any response, and the newest wins.
        if fetch.in_session
            && reply.head.status.is_success()
            && let Some(issued) = reply.head.headers.get(headers::SESSION)
            && Some(issued) != reply.request.headers.get(headers::SESSION)
        {
            state.session = Some(issued.clone());
        }
        Ok(reply)
    }

    fn request_head(&self, method: Method, in_session: bool, mut headers: HeaderMap) -> RequestHead {
        let accepted = if method == Method::GET { EVENT_STREAM } else { ACCEPT_BOTH };
        headers.insert(header::ACCEPT, HeaderValue::from_static(accepted));
        if method == Method::POST {
            // No charset: some servers compare the whole header with this string.
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        }
        let state = self.state.lock();
        if in_session && let Some(session) = &state.session {
            headers.insert(headers::SESSION, session.clone());
        }
        if in_session && let Some(revision) = state.revision {
            headers.insert(headers::VERSION, HeaderValue::from_static(revision.date()));
        }
        RequestHead { method, url: state.url.clone(), headers }
    }

    /// A request with no body.
    pub async fn ask(&self, method: Method, in_session: bool) -> Result<Reply> {
        self.fetch(Fetch::without_body(method, in_session), &self.trace.new_exchange()).await
    }

    /// Sends a frame, and delivers what comes in the response until that ends or `is_answered`.
    pub async fn post(
        &self,
        outgoing: &Outgoing,
        trace: &Trace,
        is_answered: &AtomicBool,
    ) -> Result<(), TransportError> {
        let message = outgoing.frame.message();
        let opens_session = message.is_some_and(|message| message.method() == "initialize");
        let fetch = Fetch {
            method: Method::POST,
            in_session: !outgoing.is_stateless && !opens_session,
            headers: outgoing.headers.clone(),
            edits: &outgoing.edits,
            payload: Payload::Frame(outgoing.frame.clone()),
        };
        let mut reply = self.fetch(fetch, trace).await?;
        if !reply.head.status.is_success() {
            return Err(reply.into_error().await);
        }
        if opens_session {
            self.state.lock().session = reply.head.headers.get(headers::SESSION).cloned();
        }
        if message.is_some_and(|message| message.role != Role::Request) {
            expect_accepted(reply, trace).await;
            return Ok(());
        }
        match sniff(&mut reply).await? {
            BodyKind::Json => self.read_json(reply, trace).await,
            BodyKind::EventStream => {
                report_head_defects(&reply, EVENT_STREAM, trace);
                self.read_stream(reply.events(self.origin.limit), outgoing, trace, is_answered).await
            }
            BodyKind::Other => Err(reply.into_error().await),
        }
    }

    async fn read_json(&self, mut reply: Reply, trace: &Trace) -> Result<(), TransportError> {
        let frame = Frame::read(reply.bytes(self.origin.limit).await?, Medium::Http);
        if frame.messages.is_empty() && frame.unreadable().is_none() {
            return Err(reply.into_error_with(frame.bytes.clone()));
        }
        report_head_defects(&reply, JSON, trace);
        if let Some(charset) = &reply.charset {
            trace.defects([charset.defect()]);
        }
        self.inbox.deliver(frame, trace);
        Ok(())
    }

    /// Reads a request's stream, and resumes it for as long as the server keeps closing it early.
    async fn read_stream(
        &self,
        mut events: Events,
        outgoing: &Outgoing,
        trace: &Trace,
        is_answered: &AtomicBool,
    ) -> Result<(), TransportError> {
        loop {
            let problem = match deliver_until_answered(&mut events, is_answered).await {
                Err(TransportError::Problem(problem)) => problem,
                answered_or_old_transport => return answered_or_old_transport,
            };
            let can_resume = !outgoing.is_stateless && resume_header(&events.reader).is_some();
            if !can_resume || problem.code == Code::Limit {
                return Err(problem.into());
            }
            sleep(events.reader.retry.unwrap_or(DEFAULT_RETRY).max(MIN_RETRY)).await;
            if is_answered.load(Ordering::Relaxed) {
                return Ok(());
            }
            events = match self.open_stream(Some(&events.reader), trace).await {
                Ok(resumed) => resumed,
                // The request has been taken, so this must not look like an HTTP error that allows sending it again.
                Err(error) => return Err(problem.with_evidence("resuming", &Problem::from(error).message).into()),
            };
        }
    }

    /// Opens a stream with GET, to go on where `previous` stopped if there is one.
    pub(super) async fn open_stream(
        &self,
        previous: Option<&SseReader>,
        trace: &Trace,
    ) -> Result<Events, TransportError> {
        let mut fetch = Fetch::without_body(Method::GET, true);
        if let Some(last_id) = previous.and_then(resume_header) {
            fetch.headers.insert(headers::LAST_EVENT_ID, last_id);
        }
        let reply = self.fetch(fetch, trace).await?;
        if !reply.head.status.is_success() || !reply.head.is_event_stream() {
            return Err(reply.into_error().await);
        }
        let mut events = reply.events(self.origin.limit);
        if let Some(previous) = previous {
            events.reader.last_id = previous.last_id.clone();
            events.reader.retry = previous.retry;
        }
        Ok(events)
    }

    /// Stops using the session, and does not tell the server.
    pub fn forget_session(&self) {
        self.stop_listening();
        self.state.lock().session = None;
    }

    pub(in crate::client) async fn close(&self) {
        self.stop_listening();
        if self.session().is_some() {
            let _ = timeout(DELETE_TIMEOUT, self.ask(Method::DELETE, true)).await;
        }
        self.forget_session();
    }
}

async fn sniff(reply: &mut Reply) -> Result<BodyKind> {
    let is_labelled_stream = reply.head.is_event_stream();
    let is_wide = reply.charset.as_ref().is_some_and(|charset| !charset.is_ascii_compatible());
    let start = reply.peek().await?.trim_ascii_start();
    let starts_with_field = [&b"data:"[..], b"event:", b"id:"].iter().any(|field| start.starts_with(field));
    Ok(match start {
        [b'{' | b'[', ..] => BodyKind::Json,
        _ if starts_with_field || is_labelled_stream => BodyKind::EventStream,
        // 0xEF begins a byte order mark.
        [] | [0xEF, ..] => BodyKind::Json,
        _ if is_wide => BodyKind::Json,
        _ => BodyKind::Other,
    })
}

async fn deliver_until_answered(events: &mut Events, is_answered: &AtomicBool) -> Result<(), TransportError> {
    while let Some(event) = events.next().await? {
        if event.name == "endpoint" {
            return Err(TransportError::OldTransport);
        }
        events.deliver(event);
        if is_answered.load(Ordering::Relaxed) {
            let _ = timeout(DRAIN_TIMEOUT, events.deliver_all()).await;
            return Ok(());
        }
    }
    Err(events.with_idle_time(Problem::new(Code::ConnectionLost, "the event stream ended before the reply")).into())
}

/// An id with a control character is legal in a stream, but no header can carry it back.
fn resume_header(reader: &SseReader) -> Option<HeaderValue> {
    HeaderValue::from_bytes(reader.last_id.as_bytes()).ok().filter(|id| !id.is_empty())
}

/// Takes the response to a notification or to a reply of ours, which should be an empty 202.
async fn expect_accepted(mut reply: Reply, trace: &Trace) {
    let body = if reply.head.is_event_stream() { Bytes::new() } else { reply.excerpt().await };
    if reply.head.status == StatusCode::ACCEPTED && body.is_empty() {
        return;
    }
    let mut evidence = format!("a notification was answered with {}", reply.head.status);
    if !body.is_empty() {
        evidence += &format!(" and the body {}", preview(&body, 80));
        trace.emit(EventKind::Body(Direction::ToClient, body));
    }
    trace.defect(DefectKind::NotificationStatus, evidence);
}

fn report_head_defects(reply: &Reply, actual_type: &str, trace: &Trace) {
    if reply.head.media_type() != actual_type {
        let label = reply.head.header("content-type");
        let labelled = match &label {
            Some(label) => format!("the Content-Type {}", quoted(label)),
            None => "no Content-Type".to_owned(),
        };
        let defect = Defect::new(DefectKind::ContentType, format!("a reply that is {actual_type} has {labelled}"));
        trace.defects([defect.about(DefectSubject::Value(label.unwrap_or_default().into_owned()))]);
    }
    let Some(encoding) = &reply.encoding else { return };
    let name = &encoding.name;
    let defect = if encoding.is_stale() {
        Defect::new(
            DefectKind::StaleEncoding,
            format!("a reply has the Content-Encoding {name}, and is not compressed"),
        )
    } else if reply.request.header("accept-encoding").is_some_and(|accepted| accepted == "identity") {
        Defect::new(DefectKind::Compressed, format!("a reply is compressed with {name}, though identity was asked for"))
    } else {
        return;
    };
    trace.defects([defect.about(DefectSubject::Value(name.clone()))]);
}
