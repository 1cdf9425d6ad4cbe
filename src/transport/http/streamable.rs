//! Streamable HTTP: one POST for each message, with sessions, resumption and the GET stream.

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
    sync::{SetOnce, oneshot},
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::{Events, Origin, Payload, Reply};
use crate::{
    diagnostic::{Code, Problem, Result},
    protocol::{Revision, TransportKind, headers},
    secret::mask_url,
    text::{preview, quoted},
    trace::{Direction, EventKind, Trace},
    transport::{Failure, Outgoing},
    wire::{DefectKind, EVENT_STREAM, Frame, JSON, Medium, RequestHead, Role, SseReader},
};

pub const ACCEPT_BOTH: &str = "application/json, text/event-stream";

/// The wait before a stream is opened again, where the server names none, and its bounds.
const RETRY: Duration = Duration::from_millis(250);
const SHORTEST_RETRY: Duration = Duration::from_millis(20);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);
const MOST_REOPENINGS: u32 = 4;
/// Some servers hold back the head of the GET stream until its first event.
const GET_HEAD_PATIENCE: Duration = Duration::from_millis(300);
/// A stream is read on for this long after its reply, so that its connection can be used again.
const DRAIN: Duration = Duration::from_millis(200);
const DELETE_PATIENCE: Duration = Duration::from_secs(1);

pub struct Streamable {
    origin: Arc<Origin>,
    state: Mutex<State>,
    listener: Mutex<Option<AbortOnDropHandle<()>>>,
    /// Why the connection cannot go on, if the client has found that it cannot.
    pub ended: SetOnce<Problem>,
    trace: Trace,
}

struct State {
    url: Url,
    session: Option<HeaderValue>,
    revision: Option<Revision>,
    has_streamed: bool,
    /// What has kept a GET stream that was once open from being opened again.
    interruption: Option<Failure>,
}

impl Streamable {
    pub fn new(origin: Arc<Origin>, url: &Url, trace: &Trace) -> Self {
        trace.emit(EventKind::Opened { transport: TransportKind::Http, server: mask_url(url) });
        let state = Mutex::new(State {
            url: url.clone(),
            session: None,
            revision: None,
            has_streamed: false,
            interruption: None,
        });
        Self { origin, state, listener: Mutex::new(None), ended: SetOnce::new(), trace: trace.clone() }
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

    pub async fn post(&self, outgoing: &Outgoing, trace: &Trace, is_answered: &AtomicBool) -> Result<(), Failure> {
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
    ) -> Result<(), Failure> {
        loop {
            let problem = match events.next().await {
                Ok(Some(event)) if event.name == "endpoint" => return Err(Failure::OldTransport),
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
            sleep(events.reader.retry.unwrap_or(RETRY).max(SHORTEST_RETRY)).await;
            if is_answered.load(Ordering::Relaxed) {
                return Ok(());
            }
            // The request has been taken, so no refusal from here on may lead to sending it again.
            events = self
                .open_stream(Some(&events.reader), trace)
                .await
                .map_err(|failure| problem.saw("resuming", Problem::from(failure).message.clone()))?;
        }
    }

    async fn open_stream(&self, previous: Option<&SseReader>, trace: &Trace) -> Result<Events, Failure> {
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

    /// Whether the GET stream is open, or is being opened again.
    pub fn is_listening(&self) -> bool {
        self.listener.lock().as_ref().is_some_and(|task| !task.is_finished())
    }

    pub fn has_listened(&self) -> bool {
        self.listener.lock().is_some()
    }

    pub fn has_streamed(&self) -> bool {
        self.state.lock().has_streamed
    }

    pub fn take_interruption(&self) -> Option<Failure> {
        self.state.lock().interruption.take()
    }

    /// Opens the optional GET stream, and keeps it open for as long as the session lasts.
    pub async fn listen(self: &Arc<Self>) {
        let (tried, has_tried) = oneshot::channel::<()>();
        let this = self.clone();
        self.take_interruption();
        let task = tokio::spawn(async move {
            let trace = this.trace.new_exchange();
            let opened = this.open_stream(None, &trace).await;
            drop(tried);
            match opened {
                Ok(events) => {
                    this.state.lock().has_streamed = true;
                    let interruption = this.keep_listening(events).await;
                    this.state.lock().interruption = interruption;
                }
                Err(failure) if this.has_streamed() => this.state.lock().interruption = Some(failure),
                Err(Failure::Refused(refusal))
                    if matches!(refusal.status(), 200..300 | 400 | 404 | 500 | 501)
                        && !refusal.mentions(&["session"]) =>
                {
                    trace.defect(
                        DefectKind::GetRefused,
                        format!("the optional {}, not 405 or an event stream", refusal.headline()),
                    );
                }
                Err(_) => {}
            }
        });
        *self.listener.lock() = Some(AbortOnDropHandle::new(task));
        let _ = timeout(GET_HEAD_PATIENCE, has_tried).await;
    }

    async fn keep_listening(&self, mut events: Events) -> Option<Failure> {
        let mut back_off = RETRY;
        loop {
            let opened = tokio::time::Instant::now();
            if events.deliver_all().await.is_err_and(|problem| problem.code == Code::Limit) {
                return None;
            }
            back_off = if opened.elapsed() > back_off { RETRY } else { (back_off * 2).min(LONGEST_BACK_OFF) };
            events = match self.reopen(&events.reader, back_off).await {
                Ok(reopened) => reopened,
                Err(failure) => return Some(failure),
            };
        }
    }

    /// A refusal is final. A network error is not, unless it lasts.
    async fn reopen(&self, previous: &SseReader, back_off: Duration) -> Result<Events, Failure> {
        let (wait, mut failures) = (previous.retry.unwrap_or(back_off).max(SHORTEST_RETRY), 0);
        loop {
            sleep(wait.max(wait.saturating_mul(1 << failures).min(LONGEST_BACK_OFF))).await;
            failures += 1;
            match self.open_stream(Some(previous), &self.trace.new_exchange()).await {
                Err(Failure::Problem(_)) if failures < MOST_REOPENINGS => {}
                opened => return opened,
            }
        }
    }

    pub fn forget_session(&self) {
        self.listener.lock().take();
        self.state.lock().session = None;
    }

    pub async fn close(&self) {
        self.listener.lock().take();
        if self.session().is_some() {
            let _ = timeout(DELETE_PATIENCE, self.ask(Method::DELETE, true)).await;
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
