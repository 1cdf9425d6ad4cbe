//! A replay on Streamable HTTP, at any path and with no sessions.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use axum::{
    Router,
    body::Body,
    extract::{DefaultBodyLimit, State},
    response::{IntoResponse, Response},
    routing::post,
};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::{HeaderMap, StatusCode, header};
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{
    Responder,
    responder::Answer,
    server::{Call, CallId, Outlet, Server, reject_unreadable},
};
use crate::{
    client::{trace::Trace, transport::DEFAULT_MESSAGE_LIMIT},
    protocol::{
        event::{Direction, EventKind},
        wire::{EVENT_STREAM, Frame, JSON, Medium, Message},
    },
};

struct Endpoint {
    server: Server,
    get_streams: Arc<GetStreams>,
    calls_started: AtomicU64,
}

/// The open GET streams, oldest first.
#[derive(Default)]
struct GetStreams(Mutex<Vec<UnboundedSender<String>>>);

impl GetStreams {
    fn open(&self) -> UnboundedReceiver<String> {
        let (sender, receiver) = unbounded_channel();
        let mut streams = self.0.lock();
        streams.retain(|stream| !stream.is_closed());
        streams.push(sender);
        receiver
    }

    /// A message may go on one stream only. An older one may be what a host left behind when it reconnected.
    fn send(&self, notification: String) {
        if let Some(newest) = self.0.lock().iter().rfind(|stream| !stream.is_closed()) {
            let _ = newest.send(notification);
        }
    }
}

pub fn router(responder: Responder, trace: Trace) -> Router {
    let mut methods = post(handle_post);
    if !responder.revisions.is_only_stateless() {
        methods = methods.get(handle_get);
    }
    let get_streams = Arc::new(GetStreams::default());
    let broadcast_streams = get_streams.clone();
    let server = Server::new(responder, trace, Arc::new(move |notification| broadcast_streams.send(notification)));
    let endpoint = Endpoint { server, get_streams, calls_started: AtomicU64::new(0) };
    Router::new().fallback(methods).layer(DefaultBodyLimit::max(DEFAULT_MESSAGE_LIMIT)).with_state(Arc::new(endpoint))
}

async fn handle_get(State(endpoint): State<Arc<Endpoint>>, head: HeaderMap) -> Response {
    let revisions = &endpoint.server.responder.revisions;
    if let Err(error) = revisions.validate_version_header(&head) {
        return json_response(StatusCode::BAD_REQUEST, Message::reply(None, Err(revisions.error_object(&error))));
    }
    let mut notifications = endpoint.get_streams.open();
    event_stream(stream::poll_fn(move |context| notifications.poll_recv(context)))
}

async fn handle_post(State(endpoint): State<Arc<Endpoint>>, head: HeaderMap, body: Bytes) -> Response {
    let frame = Frame::read(body, Medium::Http);
    endpoint.server.trace.emit(EventKind::Frame(Direction::ToServer, frame.clone()));
    let mut answers = Vec::new();
    if frame.messages.is_empty() {
        answers.push(reject_unreadable(&frame));
    }
    for message in &frame.messages {
        if let Some(answer) = endpoint.server.receive(message, Some(&head)) {
            answers.push(answer);
        }
    }
    let status_of_single_reply = match &answers[..] {
        [] => return StatusCode::ACCEPTED.into_response(),
        [answer] if answer.before.is_empty() && answer.reply.is_some() => Some(answer.status),
        _ => None,
    };
    let mut response = PostResponse::start(endpoint, answers);
    match status_of_single_reply {
        Some(status) => json_response(status, response.messages.recv().await.unwrap_or_default()),
        None => event_stream(stream::unfold(response, PostResponse::next_message)),
    }
}

/// The messages that answer one POST. Dropping it, as happens when the host closes the response, cancels its calls.
struct PostResponse {
    endpoint: Arc<Endpoint>,
    calls: Vec<CallId>,
    /// It ends when the last call has dropped its outlet.
    messages: UnboundedReceiver<String>,
    has_open_subscription: bool,
}

impl PostResponse {
    fn start(endpoint: Arc<Endpoint>, answers: Vec<Answer>) -> Self {
        let (sender, messages) = unbounded_channel();
        let outlet: Outlet = Arc::new(move |text| {
            let _ = sender.send(text);
        });
        let has_open_subscription = answers.iter().any(|answer| answer.reply.is_none());
        let mut calls = Vec::new();
        for answer in answers {
            let id = CallId::Serial(endpoint.calls_started.fetch_add(1, Ordering::Relaxed));
            calls.push(id.clone());
            endpoint.server.run(Call { id, answer, outlet: outlet.clone() });
        }
        Self { endpoint, calls, messages, has_open_subscription }
    }

    async fn next_message(mut self) -> Option<(String, Self)> {
        match self.messages.recv().await {
            Some(text) => Some((text, self)),
            None if self.has_open_subscription => std::future::pending().await,
            None => None,
        }
    }
}

impl Drop for PostResponse {
    fn drop(&mut self) {
        for id in &self.calls {
            self.endpoint.server.cancel(id);
        }
    }
}

fn json_response(status: StatusCode, reply: String) -> Response {
    (status, [(header::CONTENT_TYPE, JSON)], reply).into_response()
}

fn event_stream(messages: impl Stream<Item = String> + Send + 'static) -> Response {
    let events = messages.map(|text| Ok::<_, Infallible>(format!("data: {text}\n\n")));
    // Without the second header, nginx holds events back.
    ([("content-type", EVENT_STREAM), ("x-accel-buffering", "no")], Body::from_stream(events)).into_response()
}
