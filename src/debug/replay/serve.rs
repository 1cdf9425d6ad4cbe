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
use http::{HeaderMap, StatusCode, header};
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, oneshot},
    task::AbortHandle,
};

use super::{Script, script::Play};
use crate::{
    client::{
        trace::Trace,
        transport::{DEFAULT_MESSAGE_LIMIT, read_frames, too_large},
    },
    protocol::{
        event::{Direction, Event, EventKind},
        rpc,
        wire::{EVENT_STREAM, Frame, JSON, Medium, Message, Role, RpcError, TooLong},
    },
    support::{
        json::{Json, JsonBuf, Object},
        problem::Result,
    },
};

struct Stage {
    script: Script,
    /// How many questions have been put, and those that wait for the host's answer.
    asked: Mutex<(u64, HashMap<String, oneshot::Sender<()>>)>,
    /// The GET streams, oldest first.
    streams: Mutex<Vec<mpsc::UnboundedSender<String>>>,
    trace: Trace,
}

impl Stage {
    fn new(script: Script, trace: Trace) -> Arc<Self> {
        Arc::new(Self { script, asked: Mutex::default(), streams: Mutex::default(), trace })
    }

    /// What to play for a frame from the host, with the request that each play answers.
    fn hear<'a>(&self, frame: &'a Frame, head: Option<&HeaderMap>) -> Vec<(Option<&'a Message>, Play)> {
        let invalid = |id| Play::refusal(id, RpcError::text(rpc::INVALID_REQUEST, "Invalid Request"));
        if frame.messages.is_empty() {
            let is_json = str::from_utf8(&frame.bytes).is_ok_and(|text| JsonBuf::parse(text).is_ok());
            let unparsed = || Play::refusal(None, RpcError::text(rpc::PARSE_ERROR, "Parse error"));
            return vec![(None, if is_json { invalid(None) } else { unparsed() })];
        }
        let play = |message: &'a Message| match message.role {
            Role::Request => Some((Some(message), self.script.play(message, head))),
            Role::Notification => None,
            Role::Response => {
                let waiting = message.loose_id().and_then(|id| self.asked.lock().1.remove(&id));
                let is_answer = waiting.map(|waiting| waiting.send(())).is_some()
                    || ["result", "error"].iter().any(|key| message.json.view().member(key).is_some());
                (!is_answer).then(|| (None, invalid(message.id())))
            }
        };
        frame.messages.iter().filter_map(play).collect()
    }

    /// A message may go on one stream only. An older one may be what a host left behind when it reconnected.
    fn announce(&self, news: String) {
        if let Some(newest) = self.streams.lock().iter().rfind(|stream| !stream.is_closed()) {
            let _ = newest.send(news);
        }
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
pub async fn serve_stdio(
    script: Script,
    trace: Trace,
    write: impl Fn(String) + Clone + Send + Sync + 'static,
) -> Result<()> {
    let stage = Stage::new(script, trace.clone());
    let waiting: Mutex<HashMap<String, AbortHandle>> = Mutex::default();
    let on_frame = move |event: &Event| {
        let EventKind::Frame(_, frame) = &event.kind else { return };
        for (request, play) in stage.hear(frame, None) {
            let (stage, write) = (stage.clone(), write.clone());
            let mut performance =
                Box::pin(async move { stage.perform(play, &write).await.into_iter().for_each(write) });
            // Played at once where nothing is asked, so that replies keep their order and outrun the end of input.
            if futures_util::FutureExt::now_or_never(&mut performance).is_none() {
                let (task, mut waiting) = (tokio::spawn(performance).abort_handle(), waiting.lock());
                waiting.retain(|_, task| !task.is_finished());
                waiting.extend(request.and_then(Message::id).map(|id| (id.canonical(), task)));
            }
        }
        let cancelled = frame.messages.iter().filter_map(Message::cancelled_id).map(Json::canonical);
        cancelled.filter_map(|id| waiting.lock().remove(&id)).for_each(|task| task.abort());
    };
    let read =
        read_frames(tokio::io::stdin(), DEFAULT_MESSAGE_LIMIT, Direction::ToServer, &trace.with(Arc::new(on_frame)))
            .await;
    tokio::task::yield_now().await;
    read.map_err(|TooLong| too_large(DEFAULT_MESSAGE_LIMIT))
}

/// Streamable HTTP on any path, with no sessions.
pub fn router(script: Script, trace: Trace) -> Router {
    let methods = if script.spoken.is_only_stateless() { post(answer) } else { post(answer).get(listen) };
    Router::new()
        .fallback(methods)
        .layer(DefaultBodyLimit::max(DEFAULT_MESSAGE_LIMIT))
        .with_state(Stage::new(script, trace))
}

fn event_stream(texts: mpsc::UnboundedReceiver<String>) -> Response {
    let texts = stream::unfold(texts, async |mut texts| Some((texts.recv().await?, texts)));
    let events = futures_util::StreamExt::map(texts, |text| Ok::<_, Infallible>(format!("data: {text}\n\n")));
    ([("content-type", EVENT_STREAM), ("x-accel-buffering", "no")], Body::from_stream(events)).into_response()
}

fn whole(status: StatusCode, reply: String) -> Response {
    (status, [(header::CONTENT_TYPE, JSON)], reply).into_response()
}

async fn listen(State(stage): State<Arc<Stage>>, head: HeaderMap) -> Response {
    if let Some(error) = stage.script.spoken.header_refusal(&head) {
        return whole(StatusCode::BAD_REQUEST, Message::reply(None, Err(error)));
    }
    let ((stream, news), mut streams) = (mpsc::unbounded_channel(), stage.streams.lock());
    streams.retain(|stream| !stream.is_closed());
    streams.push(stream);
    event_stream(news)
}

async fn answer(State(stage): State<Arc<Stage>>, head: HeaderMap, body: Bytes) -> Response {
    let frame = Frame::read(body, Medium::Http);
    stage.trace.emit(EventKind::Frame(Direction::ToServer, frame.clone()));
    let plays: Vec<Play> = stage.hear(&frame, Some(&head)).into_iter().map(|(_, play)| play).collect();
    let plain_status = match &plays[..] {
        [] => return StatusCode::ACCEPTED.into_response(),
        [play] if play.before.is_empty() && play.reply.is_some() => Some(play.status),
        _ => None,
    };
    let (say, mut said) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        for play in plays {
            let stays_open = play.reply.is_none();
            let news = tokio::select! {
                biased;
                news = stage.perform(play, |text| _ = say.send(text)) => news,
                () = say.closed() => return,
            };
            news.into_iter().for_each(|text| stage.announce(text));
            if stays_open {
                say.closed().await;
            }
        }
    });
    match plain_status {
        Some(status) => whole(status, said.recv().await.unwrap_or_default()),
        None => event_stream(said),
    }
}
