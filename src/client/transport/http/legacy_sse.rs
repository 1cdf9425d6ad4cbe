//! HTTP+SSE, the transport of 2024-11-05: one stream from the server, and POSTs to a URL that it announces.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use http::{HeaderMap, HeaderValue, Method, header};
use parking_lot::Mutex;
use tokio::{sync::SetOnce, time::timeout};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::{Events, HttpError, Origin, Payload};
use crate::{
    client::{
        trace::Trace,
        transport::{Outgoing, TransportError},
    },
    protocol::{
        Revision, TransportKind,
        event::{Direction, EventKind},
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
    pub revision: OnceLock<Revision>,
    ended: Arc<SetOnce<Problem>>,
    reader: AbortOnDropHandle<()>,
}

impl LegacySse {
    pub async fn open(
        origin: Arc<Origin>,
        url: &Url,
        patience: Duration,
        trace: &Trace,
    ) -> Result<Self, TransportError> {
        trace.emit(EventKind::Opened { transport: TransportKind::Sse, server: mask_url(url) });
        let headers = HeaderMap::from_iter([(header::ACCEPT, HeaderValue::from_static(EVENT_STREAM))]);
        let (request, edits, exchange) =
            (RequestHead { method: Method::GET, url: url.clone(), headers }, Vec::new(), trace.new_exchange());
        let silent = |what: &str| {
            let message = format!(
                "GET {} {what} within {}; if it is an HTTP+SSE stream, a proxy probably buffers it",
                url.path(),
                duration(patience)
            );
            Problem::new(Code::Buffered, message)
        };
        let reply = timeout(patience, origin.fetch(request, &edits, &Payload::None, &exchange))
            .await
            .map_err(|_| silent("was not answered"))??;
        if !reply.head.status.is_success() || !reply.head.is_event_stream() {
            return Err(reply.refuse().await);
        }
        let stream_url = reply.request.url.clone();
        let mut events = reply.events(origin.limit);
        let endpoint = timeout(patience, announced(&mut events, &stream_url))
            .await
            .map_err(|_| silent("sent no `endpoint` event"))??;
        if !origin.serves(&endpoint) {
            let problem = Problem::new(
                Code::SseEndpoint,
                "the server's `endpoint` event names another origin, where nothing was sent",
            );
            return Err(problem
                .with_evidence("stream", mask_url(&stream_url))
                .with_evidence("endpoint", mask_url(&endpoint))
                .into());
        }
        let ended = Arc::new(SetOnce::new());
        let reader = tokio::spawn({
            let ended = ended.clone();
            async move {
                let broken = events.deliver_all().await.err();
                let _ = ended.set(broken.unwrap_or_else(|| {
                    events.with_idle_time(Problem::new(Code::ConnectionLost, "the server ended its event stream"))
                }));
            }
        });
        Ok(Self {
            origin,
            stream_url,
            endpoint: Mutex::new(endpoint),
            revision: OnceLock::new(),
            ended,
            reader: AbortOnDropHandle::new(reader),
        })
    }

    pub async fn post(&self, outgoing: &Outgoing, trace: &Trace) -> Result<(), TransportError> {
        let endpoint = self.endpoint.lock().clone();
        let mut reply = self.post_to(&endpoint, outgoing, trace).await?;
        if !reply.head.status.is_success() {
            return Err(match reply.refuse().await {
                TransportError::Http(refusal) if matches!(refusal.status(), 404 | 405) => {
                    self.explain(&refusal, outgoing, trace).await.into()
                }
                other => other,
            });
        }
        *self.endpoint.lock() = reply.request.url.clone();
        // Some servers put the reply here instead of on the stream.
        let frame = Frame::read(reply.bytes(self.origin.limit).await?, Medium::Http);
        if frame.message().is_some_and(|message| message.id().is_some()) && reply.head.status == http::StatusCode::OK {
            trace.emit(EventKind::Frame(Direction::ToClient, frame));
        }
        Ok(())
    }

    async fn post_to(&self, url: &Url, outgoing: &Outgoing, trace: &Trace) -> Result<super::Reply> {
        let mut headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(JSON))]);
        headers.extend(self.revision.get().map(|revision| (VERSION, HeaderValue::from_static(revision.date()))));
        let request = RequestHead { method: Method::POST, url: url.clone(), headers };
        self.origin.fetch(request, &outgoing.edits, &Payload::Frame(outgoing.frame.clone()), trace).await
    }

    /// The announced URL was refused. A notification under each prefix of the stream's path shows whether that was left out.
    async fn explain(&self, refusal: &HttpError, outgoing: &Outgoing, trace: &Trace) -> Problem {
        let seen = refusal.explain().evidence.clone();
        if refusal.mentions(&["session"]) {
            let message = format!(
                "{}: the server does not know its own stream's session, probably because another replica holds it",
                refusal.headline()
            );
            return Problem::new(Code::SessionLost, message).with_all_evidence(seen);
        }
        let probe = Outgoing {
            frame: Frame::read(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#, Medium::Http),
            ..outgoing.clone()
        };
        let path = self.stream_url.path().trim_end_matches('/');
        for (end, _) in path.rmatch_indices('/').filter(|(end, _)| *end > 0) {
            let mut prefixed = self.endpoint.lock().clone();
            prefixed.set_path(&format!("{}{}", &path[..end], prefixed.path()));
            // The probe is no part of the conversation, so it goes to a trace that nobody reads.
            if self
                .post_to(&prefixed, &probe, &Trace::default())
                .await
                .is_ok_and(|reply| reply.head.status.is_success())
            {
                trace.note(format!("a notification to {} was accepted", prefixed.path()));
                let message =
                    format!("{}: the server's `endpoint` event lost the prefix {}", refusal.headline(), &path[..end]);
                return Problem::new(Code::SseEndpoint, message)
                    .with_all_evidence(seen)
                    .with_evidence("works", format!("POST {}", prefixed.path()));
            }
        }
        Problem::new(Code::SseEndpoint, format!("{}: the URL in the server's `endpoint` event is not served", refusal.headline()))
            .with_all_evidence(seen)
            .hint("if a proxy is in front, route the message path to the server too; if the server is mounted under a prefix, tell it so")
    }

    pub fn ended(&self) -> &SetOnce<Problem> {
        &self.ended
    }

    pub fn close(&self) {
        self.reader.abort();
    }
}

async fn announced(events: &mut Events, stream_url: &Url) -> Result<Url> {
    while let Some(event) = events.next().await? {
        if event.name == "endpoint" {
            let unusable = |error| {
                Problem::new(
                    Code::SseEndpoint,
                    format!("the `endpoint` event is not a URL ({error}): {}", preview(&event.data, 200)),
                )
            };
            return stream_url
                .join(String::from_utf8_lossy(&event.data).trim())
                .map_err(unusable)
                .inspect(secret::learn_url);
        }
    }
    Err(Problem::new(Code::NotMcp, "the event stream ended with no `endpoint` event"))
}
