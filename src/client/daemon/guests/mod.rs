//! The commands that have joined a keeper, and their requests.

mod routing;

use std::{cell::Cell, collections::HashMap, rc::Rc, sync::Arc, time::Instant};

use bytes::Bytes;
use futures_util::FutureExt;
use parking_lot::Mutex;
use serde_json::value::to_raw_value;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{Notify, mpsc, oneshot},
    task::{AbortHandle, JoinSet},
};

use crate::{
    client::{
        Answer, Client, Exchange, Request, RequestHandler, Timeouts,
        trace::Trace,
        transport::{
            daemon::{CLOSE, END_OF_NOTIFICATIONS, Greeting, OPEN_NOTIFICATIONS, PROBLEM},
            read_frames, write_lines,
        },
    },
    protocol::{
        catalogue::ListKind,
        event::{Direction, Event},
        meta, rpc,
        wire::{Message, Role},
    },
    support::{
        json::{JsonBuf, Object, to_text},
        problem::{Code, Problem, Result},
        secret,
    },
};

/// How many messages may wait for a guest that is not reading. Past that, notifications are dropped.
const BACKLOG: usize = 4096;

type Outbox = mpsc::Sender<Bytes>;

/// A guest's request that is with the server.
struct Errand {
    outbox: Outbox,
    request: Message,
    exchange: u64,
    /// It was answered with a task, whose progress still comes under its token.
    is_task: bool,
}

/// The id of an errand, which is struck from the book when this is dropped.
struct Noted(Arc<Guests>, Option<String>);

impl Drop for Noted {
    fn drop(&mut self) {
        self.1.take().and_then(|id| self.0.book.lock().errands.remove(&id));
    }
}

#[derive(Default)]
struct Book {
    outboxes: Vec<Outbox>,
    /// By the id that we gave the request, which is also its progress token.
    errands: HashMap<String, Errand>,
    questions: HashMap<String, (Outbox, oneshot::Sender<Answer>)>,
    asked: u64,
}

pub struct Guests {
    book: Mutex<Book>,
    /// Answers, by the flags of `open`, what belongs to no one guest.
    fallback: Arc<dyn RequestHandler>,
}

fn problem_text(problem: &Problem) -> String {
    secret::mask_always(&to_text(problem)).into()
}

impl Guests {
    pub fn new(fallback: Arc<dyn RequestHandler>) -> Self {
        Self { book: Mutex::default(), fallback }
    }

    pub(super) async fn serve(
        self: Arc<Self>,
        client: Rc<Client>,
        reader: impl AsyncRead + Unpin,
        writer: impl AsyncWrite + Unpin,
        closed: Rc<Notify>,
        last_used: Rc<Cell<Instant>>,
    ) {
        let (outbox, queued) = mpsc::channel(BACKLOG);
        let raw = |text: String| serde_json::from_str(&text).ok();
        let Ok(identity) = to_raw_value(&client.identity) else { return };
        let ended = client.connection.ended().map(problem_text).and_then(raw);
        let greeting = Greeting {
            server: client.target.to_string(),
            transport: client.transport,
            identity,
            secrets: secret::all(),
            ended,
        };
        let _ = outbox.try_send(to_text(&greeting).into());
        self.book.lock().outboxes.push(outbox.clone());

        let (heard, mut messages) = mpsc::unbounded_channel();
        let trace = Trace::default().with(Arc::new(move |event: &Event| {
            event.messages(Direction::ToServer).iter().for_each(|message| _ = heard.send(message.clone()))
        }));
        let limit = client.options.message_limit;
        let reading = async move { _ = read_frames(reader, limit, Direction::ToServer, &trace).await };
        let mut was_used = false;
        let dispatch = async {
            // Dropping the set cancels whatever the guest has left running.
            let (mut running, mut by_id) = (JoinSet::new(), HashMap::<String, AbortHandle>::new());
            while let Some(message) = messages.recv().await {
                was_used = true;
                while let Some(done) = running.try_join_next() {
                    done.ok().and_then(|id| by_id.remove(&id));
                }
                let id = message.loose_id().unwrap_or_default();
                match (message.role, &*message.method()) {
                    (Role::Response, _) => self.pass_answer(&id, &message),
                    (Role::Notification, CLOSE) => closed.notify_one(),
                    (Role::Notification, _) if let Some(id) = message.cancelled_id() => {
                        by_id.remove(&Message::loose(id)).iter().for_each(AbortHandle::abort)
                    }
                    (Role::Notification, method) => {
                        _ = client.start(&Request::with_params(method, message.params())).outcome().await
                    }
                    (Role::Request, _) => {
                        _ = by_id.insert(
                            id.clone(),
                            running.spawn_local(
                                self.clone().run_errand(client.clone(), message.clone(), outbox.clone()).map(|()| id),
                            ),
                        )
                    }
                }
            }
            // A last word, such as tasks/cancel, gets a moment to go out.
            tokio::task::yield_now().await;
        };
        tokio::select! { _ = async { tokio::join!(reading, dispatch) } => {}, _ = write_lines(queued, writer) => {} }
        let mut book = self.book.lock();
        book.outboxes.retain(|other| !other.same_channel(&outbox));
        book.errands.retain(|_, errand| !errand.outbox.same_channel(&outbox));
        book.questions.retain(|_, (asked, _)| !asked.same_channel(&outbox));
        was_used.then(|| last_used.set(Instant::now()));
    }

    fn pass_answer(&self, id: &str, reply: &Message) {
        let answer = reply
            .result()
            .map(|result| result.text().to_owned())
            .ok_or_else(|| reply.error().map(|error| error.0.text().to_owned()).unwrap_or_default());
        self.book.lock().questions.remove(id).map(|(_, waiting)| waiting.send(answer));
    }

    /// Has the server answer a guest's request, and meanwhile routes to the guest what comes for it.
    async fn relay(self: &Arc<Self>, client: &Client, asked: &Message, outbox: &Outbox) -> Result<Message> {
        let mut request = Request::with_params(&asked.method(), asked.params());
        // The guest keeps the time, and we give the request a token of our own.
        request.timeouts = Some(Timeouts::NONE);
        request.meta = request
            .meta
            .and_then(|meta| JsonBuf::parse(Object::from(meta.view()).without(meta::PROGRESS_TOKEN).to_text()).ok());
        let name = asked.subject().unwrap_or_default();
        let arguments = asked.param("arguments").filter(|_| request.method == "tools/call");
        if arguments.is_some() {
            client.listen().await;
        }
        let mirrored = arguments.filter(|_| client.mirrors_parameters());
        if let Some(arguments) = mirrored
            && let Ok(tools) = client.listing(ListKind::Tools).await
        {
            request.mirrored = client.call_request(&name, tools.find(&name), arguments).mirrored;
        }
        let mut noted = Noted(self.clone(), None);
        let mut note = |exchange: &Exchange| {
            noted = Noted(self.clone(), exchange.request_id());
            let errand =
                Errand { outbox: outbox.clone(), request: asked.clone(), exchange: exchange.id(), is_task: false };
            self.book.lock().errands.extend(noted.1.clone().map(|id| (id, errand)));
        };
        let reply = match (client.reply(&request, &mut note).await, mirrored) {
            (Err(mismatch), Some(arguments)) if mismatch.code == Code::HeaderMismatch => {
                client
                    .reply(&client.with_current_headers(&request, &name, arguments).await?.ok_or(mismatch)?, note)
                    .await?
            }
            (outcome, _) => outcome?,
        };
        if reply.result().is_some_and(|result| result.get("task").is_some())
            && let Some(id) = noted.1.take()
        {
            self.book.lock().errands.entry(id).and_modify(|errand| errand.is_task = true);
        }
        Ok(reply)
    }

    async fn run_errand(self: Arc<Self>, client: Rc<Client>, asked: Message, outbox: Outbox) {
        let done = |()| Message::reply(asked.id(), Ok("{}".to_owned()));
        let outcome = match &*asked.method() {
            OPEN_NOTIFICATIONS => client.open_notifications().await.map(done),
            END_OF_NOTIFICATIONS => client.end_of_notifications().await.map(done),
            _ => self
                .relay(&client, &asked, &outbox)
                .await
                .map(|reply| reply.readdressed(None, asked.id()).unwrap_or_default()),
        };
        let text = match outcome {
            Ok(text) => text,
            Err(problem) => {
                let error = Object::new()
                    .value("code", rpc::INTERNAL_ERROR)
                    .value("message", secret::mask_always(&problem.message));
                Message::reply(
                    asked.id(),
                    Err(error.object("data", &Object::new().text(PROBLEM, problem_text(&problem))).to_text()),
                )
            }
        };

        let _ = outbox.send(text.into()).await;
    }
}
