//! JSON-RPC over a transport: any number of exchanges at once, each with its timeouts and cancellation.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{
    sync::{Semaphore, SetOnce, watch},
    task::AbortHandle,
    time::timeout,
};
use tokio_util::task::TaskTracker;

use super::{
    Answer, Clock, Host, Question, Timeouts,
    router::{Router, Slot},
};
use crate::{
    diagnostic::{Code, Problem},
    json::{Json, JsonBuf, Object},
    protocol::{Revision, TransportKind, meta, shape},
    text::{duration, quoted},
    trace::Trace,
    transport::{Failure, Outgoing, Transport},
    wire::{DefectKind, Frame, Message, ResponseHead, Role},
};

/// Requests from the server beyond this many unanswered ones are dropped.
const MOST_OPEN_QUESTIONS: usize = 4096;
/// How long closing waits for cancellations that are still on their way.
const FAREWELL: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// A proper request. If it is given up, it is cancelled.
    Polite,
    /// One that the server may not understand. A reply with no id is taken as its reply.
    Probe,
}

pub struct Connection {
    pub transport: Transport,
    pub trace: Trace,
    pub(super) host: Arc<dyn Host>,
    /// The filter in the last acknowledgement of a subscription.
    acknowledged: watch::Sender<Option<JsonBuf>>,
    router: Arc<Router>,
    revision: OnceLock<Revision>,
    last_id: AtomicU64,
    questions: Arc<Semaphore>,
    farewells: TaskTracker,
}

impl Connection {
    /// `open` makes the transport, on a trace that this connection reads.
    pub async fn open<E>(
        trace: &Trace,
        host: Arc<dyn Host>,
        open: impl AsyncFnOnce(&Trace) -> Result<Transport, E>,
    ) -> Result<Arc<Self>, E> {
        let router = Arc::new(Router::default());
        let trace = trace.new_connection().with(router.clone());
        let connection = Arc::new(Self {
            transport: open(&trace).await?,
            trace,
            host,
            router,
            acknowledged: watch::Sender::new(None),
            revision: OnceLock::new(),
            last_id: AtomicU64::new(0),
            questions: Arc::new(Semaphore::new(MOST_OPEN_QUESTIONS)),
            farewells: TaskTracker::new(),
        });
        connection.router.connection.get_or_init(|| Arc::downgrade(&connection));
        Ok(connection)
    }

    pub fn kind(&self) -> TransportKind {
        self.transport.kind()
    }

    pub fn clock(&self) -> &Clock {
        &self.router.clock
    }

    pub fn acknowledgements(&self) -> watch::Receiver<Option<JsonBuf>> {
        self.acknowledged.subscribe()
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn agree(&self, revision: Revision) {
        self.revision.get_or_init(|| revision);
        if let Transport::Http(http) = &self.transport {
            http.set_revision(revision);
        }
    }

    fn stateless_revision(&self) -> Option<&Revision> {
        self.revision.get().filter(|revision| !revision.has().handshake)
    }

    /// Why the connection is over, if it is.
    pub fn ended(&self) -> Option<&Problem> {
        self.transport.ended().now_or_never()
    }

    /// Any bytes as a message of this connection, with no headers beyond the transport's.
    pub fn outgoing(&self, bytes: impl Into<bytes::Bytes>) -> Outgoing {
        Outgoing {
            frame: Frame::read(bytes, self.kind().medium()),
            headers: http::HeaderMap::new(),
            edits: Vec::new(),
            is_stateless: self.stateless_revision().is_some(),
        }
    }

    pub fn start(self: &Arc<Self>, outgoing: Outgoing, manner: Manner, timeouts: Timeouts) -> Exchange {
        let trace = self.trace.new_exchange();
        let message = outgoing.frame.message();
        let expects_reply = message.is_none_or(|message| message.role == Role::Request);
        let started = self.clock().now();
        let slot = Arc::new(Slot {
            id: message.filter(|_| expects_reply).and_then(Message::id).map(Json::to_buf),
            exchange: trace.exchange().unwrap_or_default(),
            manner,
            is_subscription: message.is_some_and(|message| message.method() == "subscriptions/listen"),
            outcome: SetOnce::new(),
            is_answered: AtomicBool::new(false),
            last_progress: Mutex::new(started),
            response: Mutex::new(None),
            has_heard: AtomicBool::new(false),
            is_delivered: SetOnce::new(),
        });
        self.router.expect(&slot);
        let method = message.map_or_else(|| "the frame".to_owned(), |message| message.method().into());
        let (this, sending) = (self.clone(), slot.clone());
        let sender = tokio::spawn(async move {
            let outcome = match this.transport.send(&outgoing, &trace, &sending.is_answered).await {
                Err(failure) => Err(failure),
                Ok(()) if !expects_reply => Ok(None),
                Ok(()) if this.kind() != TransportKind::Http || sending.outcome.initialized() => {
                    let _ = sending.is_delivered.set(());
                    return;
                }
                Ok(()) => Err(Problem::new(Code::BadMessage, "the response holds no reply to the request")
                    .saw("unmatched", this.router.unmatched())
                    .into()),
            };
            let _ = sending.outcome.set(outcome);
        });
        Exchange { connection: self.clone(), slot, sender: sender.abort_handle(), method, started, timeouts }
    }

    /// Sends a last word on behalf of something that was dropped. Closing waits for it.
    pub(super) fn send_farewell(self: &Arc<Self>, outgoing: Outgoing) {
        let mut exchange = self.start(outgoing, Manner::Probe, Timeouts::both(FAREWELL));
        self.farewells.spawn(async move { _ = exchange.outcome().await });
    }

    /// Has the host answer a question. The clock stands still meanwhile.
    pub(super) async fn ask(&self, question: Question) -> Answer {
        let _pause = self.clock().pause();
        self.host.answer(question).await
    }

    /// Takes a request or notification from the server.
    pub(super) fn receive(self: &Arc<Self>, message: &Message, exchange: Option<u64>) {
        if let Some((revision, params)) = self.revision.get().zip(message.params()) {
            self.trace.defects(shape::of_params(*revision, &message.method(), params));
        }
        let subscription = || message.params()?.at(&["_meta", meta::SUBSCRIPTION]);
        if message.method() == "notifications/subscriptions/acknowledged"
            && subscription().is_none_or(|id| self.router.subscription(id).is_some())
        {
            self.acknowledged.send_replace(message.param("notifications").map(Json::to_buf));
        }
        if message.role != Role::Request {
            return;
        }
        if let Some(revision) = self.stateless_revision() {
            let method = quoted(&message.method());
            let evidence = format!(
                "the request {method} was not answered: under {revision} a server asks only with input_required"
            );
            return self.trace.defect(DefectKind::Shape, evidence);
        }
        let Ok(permit) = self.questions.clone().try_acquire_owned() else { return };
        let (this, message) = (self.clone(), message.clone());
        tokio::spawn(async move {
            let answer = match message.method().into_owned() {
                ping if ping == "ping" => Ok("{}".to_owned()),
                method => this.ask(Question { method, params: message.params().map(Json::to_buf), exchange }).await,
            };
            let reply =
                this.outgoing(Message::reply(message.id(), answer.map(|result| tied_to_task(result, &message))));
            let _ = this.start(reply, Manner::Polite, Timeouts::both(Duration::from_secs(60))).outcome().await;
            drop(permit);
        });
    }

    pub(super) fn inspect(&self, frame: &Frame) {
        let lacks_batches = self.revision.get().filter(|revision| !revision.has().batches);
        if let Some(revision) = lacks_batches.filter(|_| frame.is_batch && !frame.messages.is_empty()) {
            self.trace.defect(DefectKind::Batch, format!("messages came in a JSON array under {revision}"));
        }
    }

    pub async fn close(&self) {
        self.farewells.close();
        if !self.farewells.is_empty() {
            let _ = timeout(FAREWELL, self.farewells.wait()).await;
        }
        self.transport.close().await;
    }
}

/// A message on its way. Dropping it before its reply cancels it, as the revision prescribes.
pub struct Exchange {
    connection: Arc<Connection>,
    slot: Arc<Slot>,
    sender: AbortHandle,
    method: String,
    started: Duration,
    timeouts: Timeouts,
}

impl Exchange {
    /// The id that the exchange's events carry.
    pub fn id(&self) -> u64 {
        self.slot.exchange
    }

    pub fn request_id(&self) -> Option<String> {
        self.slot.key()
    }

    pub fn response(&self) -> Option<ResponseHead> {
        self.slot.response.lock().clone()
    }

    /// The reply, or `None` for a message that needs none. It may be awaited again after a `select!`.
    pub async fn outcome(&mut self) -> Result<Option<Message>, Failure> {
        let Timeouts { idle, total } = self.timeouts;
        let deadline = || self.slot.last_progress.lock().saturating_add(idle).min(self.started.saturating_add(total));
        tokio::select! {
            biased;
            outcome = self.slot.outcome.wait() => outcome.clone(),
            problem = self.connection.transport.ended() => {
                Err(problem.clone().saw("unmatched", self.connection.router.unmatched()).into())
            }
            () = self.connection.clock().reach(deadline) => Err(self.explain_silence().into()),
        }
    }

    /// Waits until the transport has done its part, whether or not a reply is to follow.
    pub async fn delivered(&mut self) -> Result<(), Failure> {
        let slot = self.slot.clone();
        tokio::select! { biased; outcome = self.outcome() => outcome.map(drop), _ = slot.is_delivered.wait() => Ok(()) }
    }

    /// The reply to a request.
    pub async fn reply(&mut self) -> Result<Message, Failure> {
        self.outcome().await?.ok_or_else(|| Problem::usage("the message is not a request, so it has no reply").into())
    }

    fn explain_silence(&self) -> Problem {
        let Timeouts { idle, total } = self.timeouts;
        let (method, unmatched) = (&self.method, self.connection.router.unmatched());
        let mute_stream =
            self.response().filter(|head| head.is_event_stream() && !self.slot.has_heard.load(Ordering::Relaxed));
        let silent = format!("no reply to {method} came within {}", duration(idle.min(total)));
        let problem = match mute_stream {
            _ if total != idle && self.connection.clock().now() - self.started >= total => {
                Problem::new(Code::Timeout, format!("{method} did not finish within the --max-time of {}", duration(total))).hint("allow more with --max-time")
            }
            Some(head) => Problem::new(Code::Buffered, format!("{silent}: its event stream opened and stayed empty, so a proxy probably buffers it, or the server is slow"))
                .saw("server", head.header("server").unwrap_or_default()),
            None if self.response().is_none() && let Some(proxy) = self.connection.router.last_stream().and_then(|head| Some(head.header("via").or(head.header("server").filter(|name| is_proxy(name)))?.into_owned())) => Problem::new(Code::Buffered, format!("{silent}, not even the head of its stream, so a proxy probably buffers it, or the server is slow")).saw("proxy", proxy),
            None if unmatched.is_empty() => Problem::new(Code::Timeout, silent),
            None => Problem::new(Code::Timeout, silent).hint("the server probably answered under the wrong id: a reply must carry its request's id"),
        };
        let sent = self.slot.id.as_ref().filter(|_| !unmatched.is_empty()).map(|id| format!("id {}", id.view().text()));
        problem
            .saw("sent", sent.unwrap_or_default())
            .saw("unmatched", unmatched)
            .saw_all(self.connection.transport.evidence())
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let connection = &self.connection;
        connection.router.forget(&self.slot);
        if self.slot.is_answered.load(Ordering::Relaxed) {
            return;
        }
        self.sender.abort();
        let closing_cancels = connection.kind() == TransportKind::Http
            && connection.revision.get().is_some_and(|revision| revision.has().cancels_by_closing);
        let is_in_flight = !self.slot.outcome.initialized() && connection.ended().is_none();
        let may_cancel = self.slot.manner == Manner::Polite && self.method != "initialize" && !closing_cancels;
        if let Some(id) = self.slot.id.as_ref().filter(|_| is_in_flight && may_cancel) {
            let params = Object::new().json("requestId", id.view()).value("reason", "the client stopped waiting");
            let notice = Message::envelope().value("method", "notifications/cancelled").object("params", &params);
            connection.send_farewell(connection.outgoing(notice.to_text()));
        }
    }
}

/// The result for a question, which must name the task that the question names.
fn tied_to_task(result: String, question: &Message) -> String {
    let task = question.params().and_then(|params| params.at(&["_meta", meta::RELATED_TASK]));
    task.and_then(|task| {
        let own = JsonBuf::parse(&*result).ok()?;
        let meta = own.get("_meta").map(Object::from).unwrap_or_default().json(meta::RELATED_TASK, task);
        Some(Object::from(own.view()).object("_meta", &meta).to_text())
    })
    .unwrap_or(result)
}

fn is_proxy(server: &str) -> bool {
    ["nginx", "openresty", "apache", "cloudflare", "envoy", "caddy", "iis"]
        .iter()
        .any(|name| server.to_lowercase().contains(name))
}
