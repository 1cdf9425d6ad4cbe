//! HTTP+SSE, the transport of 2024-11-05: one stream from the server, and POSTs to a URL that it announces.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use parking_lot::Mutex;
use tokio::{sync::SetOnce, time::timeout};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::{Events, HttpError, Origin, Payload, Reply};
use crate::{
    client::{
        trace::Trace,
        transport::{Inbox, Outgoing, TransportError},
    },
    protocol::{
        Revision, TransportKind,
        event::EventKind,
        headers::VERSION,
        wire::{EVENT_STREAM, Frame, JSON, Medium, RequestHead},
    },
    support::{
        problem::{Code, Problem, Result},
        secret::{self, mask_url},
        text::{duration, preview},
    },
};

pub struct LegacySse {
    origin: Arc<Origin>,
    stream_url: Url,
    /// Where the last POST that was taken went, so that a call meets no redirect.
    endpoint: Mutex<Url>,
    revision: OnceLock<Revision>,
    ended: Arc<SetOnce<Problem>>,
    inbox: Inbox,
    reader: AbortOnDropHandle<()>,
}

impl LegacySse {
    /// Opens the stream, and waits up to `limit` for its head and again for its `endpoint` event.
    pub async fn open(
        origin: Arc<Origin>,
        url: &Url,
        limit: Duration,
        trace: &Trace,
        inbox: Inbox,
    ) -> Result<Self, TransportError> {
        trace.emit(EventKind::Opened { transport: TransportKind::Sse, server: mask_url(url), cwd: None });
        let headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(EVENT_STREAM))]);
        let request = RequestHead { method: Method::GET, url: url.clone(), headers };
        let fetched = timeout(limit, origin.fetch(request, &Vec::new(), &Payload::None, &trace.new_exchange())).await;
        let mut reply = fetched.map_err(|_| silent(url, "was not answered", limit))??;
        reply.deliver_to(&inbox);
        if !reply.head.status.is_success() || !reply.head.is_event_stream() {
            return Err(reply.into_error().await);
        }

        let stream_url = reply.request.url.clone();
        let mut events = reply.events(origin.limit);
        let announced = timeout(limit, announced_endpoint(&mut events, &stream_url)).await;
        let endpoint = announced.map_err(|_| silent(url, "sent no `endpoint` event", limit))??;
        if !origin.serves(&endpoint) {
            let message = "the server's `endpoint` event names another origin, where nothing was sent";
            let problem = Problem::new(Code::SseEndpoint, message)
                .with_evidence("stream", mask_url(&stream_url))
                .with_evidence("endpoint", mask_url(&endpoint));
            return Err(problem.into());
        }

        let ended = Arc::new(SetOnce::new());
        let reader = AbortOnDropHandle::new(tokio::spawn(read_stream(events, ended.clone())));
        Ok(Self { origin, stream_url, endpoint: Mutex::new(endpoint), revision: OnceLock::new(), ended, inbox, reader })
    }

    pub fn set_revision(&self, revision: Revision) {
        let _ = self.revision.set(revision);
    }

    pub async fn post(&self, outgoing: &Outgoing, trace: &Trace) -> Result<(), TransportError> {
        let endpoint = self.endpoint.lock().clone();
        let mut reply = self.post_to(&endpoint, outgoing, trace).await?;
        reply.deliver_to(&self.inbox);
        if !reply.head.status.is_success() {
            return Err(match reply.into_error().await {
                TransportError::Http(error) if matches!(error.status(), 404 | 405) => {
                    self.explain_unserved(&error, outgoing, trace).await.into()
                }
                other => other,
            });
        }
        *self.endpoint.lock() = reply.request.url.clone();
        // Some servers put the reply here instead of on the stream.
        let frame = Frame::read(reply.bytes(self.origin.limit).await?, Medium::Http);
        if frame.message().is_some_and(|message| message.id().is_some()) && reply.head.status == StatusCode::OK {
            self.inbox.deliver(frame, trace);
        }
        Ok(())
    }

    async fn post_to(&self, url: &Url, outgoing: &Outgoing, trace: &Trace) -> Result<Reply> {
        let mut headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(JSON))]);
        if let Some(revision) = self.revision.get() {
            headers.insert(VERSION, HeaderValue::from_static(revision.date()));
        }
        let request = RequestHead { method: Method::POST, url: url.clone(), headers };
        self.origin.fetch(request, &outgoing.edits, &Payload::Frame(outgoing.frame.clone()), trace).await
    }

    /// Why the URL that the server announced does not take our POST.
    async fn explain_unserved(&self, error: &HttpError, outgoing: &Outgoing, trace: &Trace) -> Problem {
        let evidence = error.explain().evidence.clone();
        if error.mentions(&["session"]) {
            return Problem::new(Code::SessionLost, error.headline())
                .because("the server does not know its own stream's session, probably because another replica holds it")
                .with_all_evidence(evidence);
        }
        let problem = Problem::new(Code::SseEndpoint, error.headline()).with_all_evidence(evidence);
        let Some(prefix) = self.lost_prefix(outgoing).await else {
            return problem.because("the URL in the server's `endpoint` event is not served").hint(
                "if a proxy is in front, route the message path to the server too; \
                 if the server is mounted under a prefix, tell it so",
            );
        };
        let working = self.endpoint_under(prefix);
        trace.note(format!("a notification to {} was accepted", working.path()));
        problem
            .because(format!("the server's `endpoint` event lost the prefix {prefix}"))
            .with_evidence("works", format!("POST {}", working.path()))
    }

    /// An app that does not know its mount path announces a URL without it. A notification under each prefix of the
    /// stream's path shows whether that has happened.
    async fn lost_prefix(&self, outgoing: &Outgoing) -> Option<&str> {
        let frame = Frame::read(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#, Medium::Http);
        let probe = Outgoing { frame, ..outgoing.clone() };
        let path = self.stream_url.path().trim_end_matches('/');
        for (end, _) in path.rmatch_indices('/').filter(|(end, _)| *end > 0) {
            let prefix = &path[..end];
            // The probe is no part of the conversation, so it goes to a trace that nobody reads.
            let reply = self.post_to(&self.endpoint_under(prefix), &probe, &Trace::default()).await;
            if reply.is_ok_and(|reply| reply.head.status.is_success()) {
                return Some(prefix);
            }
        }
        None
    }

    fn endpoint_under(&self, prefix: &str) -> Url {
        let mut url = self.endpoint.lock().clone();
        url.set_path(&format!("{prefix}{}", url.path()));
        url
    }

    pub fn ended(&self) -> &SetOnce<Problem> {
        &self.ended
    }

    pub(in crate::client) fn close(&self) {
        self.reader.abort();
        let _ = self.ended.set(Problem::new(Code::ConnectionLost, "the connection was closed"));
    }
}

async fn read_stream(mut events: Events, ended: Arc<SetOnce<Problem>>) {
    let problem = match events.deliver_all().await {
        Ok(()) => events.with_idle_time(Problem::new(Code::ConnectionLost, "the server ended its event stream")),
        Err(problem) => problem,
    };
    let _ = ended.set(problem);
}

async fn announced_endpoint(events: &mut Events, stream_url: &Url) -> Result<Url> {
    while let Some(event) = events.next().await? {
        if event.name != "endpoint" {
            continue;
        }
        let endpoint = stream_url.join(String::from_utf8_lossy(&event.data).trim()).map_err(|error| {
            let problem = Problem::new(Code::SseEndpoint, format!("the `endpoint` event is not a URL ({error})"));
            problem.because(preview(&event.data, 200))
        })?;
        secret::learn_url(&endpoint);
        return Ok(endpoint);
    }
    Err(Problem::new(Code::NotMcp, "the event stream ended with no `endpoint` event"))
}

fn silent(url: &Url, what: &str, limit: Duration) -> Problem {
    let seen = format!("GET {} {what} within {}", url.path(), duration(limit));
    Problem::new(
        Code::Buffered,
        format!("{seen}; if it is an HTTP+SSE stream, the server does not flush it or a proxy buffers it"),
    )
}
