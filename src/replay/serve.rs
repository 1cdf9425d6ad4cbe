//! Plays a script over stdio or Streamable HTTP.

use std::{collections::HashMap, convert::Infallible, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::{DefaultBodyLimit, State},
    response::{IntoResponse, Response},
    routing::post,
};
use bytes::Bytes;
use futures_util::stream;
use http::{StatusCode, header};
use parking_lot::Mutex;
use tokio::sync::{broadcast, mpsc, oneshot};

use super::{Script, script::Play};
use crate::{
    diagnostic::Result,
    json::{JsonBuf, Object},
    protocol::rpc,
    trace::{Direction, Event, EventKind, Trace},
    transport::{DEFAULT_MESSAGE_LIMIT, read_frames, too_large},
    wire::{EVENT_STREAM, Frame, JSON, Medium, Message, Role, RpcError, TooLong},
};

struct Stage {
    script: Script,
    /// How many questions have been put, and those that wait for the host's answer.
    asked: Mutex<(u64, HashMap<String, oneshot::Sender<()>>)>,
    /// News for the GET streams.
    news: broadcast::Sender<String>,
    trace: Trace,
}

impl Stage {
    fn new(script: Script, trace: Trace) -> Arc<Self> {
        Arc::new(Self { script, asked: Mutex::default(), news: broadcast::Sender::new(1024), trace })
    }

    /// What to play for a frame from the host.
    fn hear(&self, frame: &Frame) -> Vec<Play> {
        if frame.messages.is_empty() {
            let reply = Message::reply(None, Err(RpcError::text(rpc::PARSE_ERROR, "Parse error")));
            return vec![Play { reply: Some(reply), ..Play::default() }];
        }
        for id in frame.messages.iter().filter(|message| message.role == Role::Response).filter_map(Message::loose_id) {
            self.asked.lock().1.remove(&id).map(|waiting| waiting.send(()));
        }
        frame
            .messages
            .iter()
            .filter(|message| message.role == Role::Request)
            .map(|request| self.script.play(request))
            .collect()
    }

    fn show(&self, text: &str) {
        self.trace.emit(EventKind::Frame(Direction::ToClient, Frame::read(text.to_owned(), Medium::Http)));
    }

    /// A recorded question under an id of its own, so that a call that was given up cannot take another's answer.
    fn pose(&self, question: String) -> (String, oneshot::Receiver<()>) {
        let ((count, open), (waiting, answer)) = (&mut *self.asked.lock(), oneshot::channel());
        *count += 1;
        open.retain(|_, waiting| !waiting.is_closed());
        open.insert(count.to_string(), waiting);
        let renumbered = JsonBuf::parse(question.as_str()).map(|json| Object::from(json.view()).value("id", *count));
        (renumbered.map_or(question, |object| object.to_text()), answer)
    }

    /// The status that a whole reply comes under. The stateless revision ties some errors to one.
    fn status_of(&self, reply: &Frame) -> StatusCode {
        match reply.message().and_then(|reply| reply.error()?.code()) {
            Some(rpc::PARSE_ERROR) => StatusCode::BAD_REQUEST,
            Some(rpc::METHOD_NOT_FOUND) if self.script.is_stateless => StatusCode::NOT_FOUND,
            Some(rpc::UNSUPPORTED_VERSION) if self.script.is_stateless => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        }
    }

    /// Says a play's lines up to its reply, and gives the news that follows it.
    async fn perform(&self, play: Play, say: impl Fn(String) + Sync) -> Vec<String> {
        let tell = |text: String| {
            self.show(&text);
            say(text);
        };
        for (role, text) in play.before.into_iter().chain(play.reply.map(|reply| (Role::Response, reply))) {
            if role == Role::Request {
                let (question, answer) = self.pose(text);
                tell(question);
                let _ = answer.await;
            } else {
                tell(text);
            }
        }
        play.after.iter().for_each(|text| self.show(text));
        play.after
    }
}

/// `write` puts one line on stdout.
pub async fn serve_stdio(script: Script, trace: Trace, write: fn(String)) -> Result<()> {
    let stage = Stage::new(script, trace.clone());
    let on_frame = move |event: &Event| {
        let EventKind::Frame(_, frame) = &event.kind else { return };
        for play in stage.hear(frame) {
            let stage = stage.clone();
            let mut performance = Box::pin(async move { stage.perform(play, write).await.into_iter().for_each(write) });
            // Played at once where nothing is asked, so that replies keep their order and outrun the end of input.
            if futures_util::FutureExt::now_or_never(&mut performance).is_none() {
                tokio::spawn(performance);
            }
        }
    };
    let read =
        read_frames(tokio::io::stdin(), DEFAULT_MESSAGE_LIMIT, Direction::ToServer, &trace.with(Arc::new(on_frame)))
            .await;
    tokio::task::yield_now().await;
    read.map_err(|TooLong| too_large(DEFAULT_MESSAGE_LIMIT))
}

/// Streamable HTTP on any path, with no sessions.
pub fn router(script: Script, trace: Trace) -> Router {
    Router::new()
        .fallback(post(answer).get(listen))
        .layer(DefaultBodyLimit::max(DEFAULT_MESSAGE_LIMIT))
        .with_state(Stage::new(script, trace))
}

fn event_stream(texts: impl futures_util::Stream<Item = String> + Send + 'static) -> Response {
    let events = futures_util::StreamExt::map(texts, |text| Ok::<_, Infallible>(format!("data: {text}\n\n")));
    ([("content-type", EVENT_STREAM), ("x-accel-buffering", "no")], Body::from_stream(events)).into_response()
}

async fn listen(State(stage): State<Arc<Stage>>) -> Response {
    event_stream(stream::unfold(stage.news.subscribe(), async |mut news| Some((news.recv().await.ok()?, news))))
}

async fn answer(State(stage): State<Arc<Stage>>, body: Bytes) -> Response {
    let frame = Frame::read(body, Medium::Http);
    stage.trace.emit(EventKind::Frame(Direction::ToServer, frame.clone()));
    let plays = stage.hear(&frame);
    let is_plain = matches!(&plays[..], [play] if play.before.is_empty() && play.reply.is_some());
    if plays.is_empty() {
        return StatusCode::ACCEPTED.into_response();
    }
    let (say, mut said) = mpsc::unbounded_channel();
    let judge = stage.clone();
    tokio::spawn(async move {
        for play in plays {
            let stays_open = play.reply.is_none();
            let news = tokio::select! {
                biased;
                news = stage.perform(play, |text| _ = say.send(text)) => news,
                () = say.closed() => return,
            };
            news.into_iter().for_each(|text| _ = stage.news.send(text));
            if stays_open {
                say.closed().await;
            }
        }
    });
    if !is_plain {
        return event_stream(stream::unfold(said, async |mut said| Some((said.recv().await?, said))));
    }
    let reply = Frame::read(said.recv().await.unwrap_or_default(), Medium::Http);
    (judge.status_of(&reply), [(header::CONTENT_TYPE, JSON)], reply.bytes.clone()).into_response()
}
