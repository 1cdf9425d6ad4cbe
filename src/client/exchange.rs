//! One message and the wait for its reply: sending, timeouts and cancellation.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::SetOnce, task::AbortHandle, time::timeout};

use super::{
    Connection, Request, Timeouts,
    close::CLEANUP_TIMEOUT,
    router::Slot,
    silence::Silence,
    trace::Trace,
    transport::{Outgoing, TransportError},
};
use crate::{
    protocol::{
        TransportKind,
        wire::{Message, Role},
    },
    support::{
        json::{Json, Object},
        problem::{Code, Problem},
        shutdown,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendMode {
    /// A proper request. If it is given up, it is cancelled.
    Normal,
    /// One that the server may not understand. A reply with no id is taken as its reply.
    Tolerant,
}

/// What may hold a message back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Priority {
    /// It waits while the session is being renewed, and is not sent after a signal such as Ctrl-C.
    Ordinary,
    /// It undoes something, so it is sent after a signal too.
    Cleanup,
    /// Nothing holds it back: it is part of a handshake, or the server is waiting for it.
    Immediate,
}

impl Connection {
    /// Sends a frame in the background.
    pub fn start(self: &Arc<Self>, outgoing: Outgoing, mode: SendMode, timeouts: Timeouts) -> Exchange {
        let is_cleanup = outgoing.frame.message().is_some_and(|message| {
            matches!(&*message.method(), "notifications/cancelled" | "tasks/cancel" | "resources/unsubscribe")
        });
        self.start_with(if is_cleanup { Priority::Cleanup } else { Priority::Ordinary }, outgoing, mode, timeouts)
    }

    pub(super) fn start_with(
        self: &Arc<Self>,
        priority: Priority,
        outgoing: Outgoing,
        mode: SendMode,
        timeouts: Timeouts,
    ) -> Exchange {
        let trace = self.trace.new_exchange();
        let started = self.clock().now();
        let message = outgoing.frame.message();
        let method = message.map_or_else(|| "the frame".to_owned(), |message| message.method().into());
        let role = message.map_or(Role::Request, |message| message.role);
        let asks_for_task = message.is_some_and(|message| self.asks_for_task(message));
        let slot = Arc::new(Slot {
            id: if role == Role::Request { message.and_then(Message::id).map(Json::to_buf) } else { None },
            exchange: trace.exchange().unwrap_or_default(),
            mode,
            role,
            is_subscription: method == "subscriptions/listen",
            is_cancellable: role == Role::Request
                && mode == SendMode::Normal
                && method != "initialize"
                && !asks_for_task
                && !self.cancels_by_closing(),
            outcome: SetOnce::new(),
            is_answered: AtomicBool::new(false),
            is_delivered: SetOnce::new(),
            last_progress: Mutex::new(started),
            response: Mutex::new(None),
            has_streamed: AtomicBool::new(false),
        });
        self.router.expect(&slot, &outgoing.frame);
        let sender = tokio::spawn(self.clone().send(priority, outgoing, slot.clone(), trace)).abort_handle();
        Exchange { connection: self.clone(), slot, sender, method, asks_for_task, started, timeouts }
    }

    /// Hands a frame to the transport, and settles its slot unless a reply is still to come.
    async fn send(self: Arc<Self>, priority: Priority, outgoing: Outgoing, slot: Arc<Slot>, trace: Trace) {
        let is_streamable = self.kind() == TransportKind::Http;
        if is_streamable && priority != Priority::Immediate {
            // A renewal holds this lock.
            drop(self.negotiation.lock().await);
        }
        if priority == Priority::Ordinary && shutdown::is_requested() {
            slot.fail(Problem::new(Code::Interrupted, "interrupted"));
            return;
        }
        let outcome = match self.transport.send(&outgoing, &trace, &slot.is_answered).await {
            Err(error) => Err(error),
            Ok(()) if slot.role != Role::Request => Ok(None),
            // On Streamable HTTP the reply must be in the response, which has now been read.
            Ok(()) if is_streamable && !slot.outcome.initialized() => {
                let problem = Problem::new(Code::BadMessage, "the response holds no reply to the request");
                Err(problem.with_evidence("unmatched", self.router.unmatched()).into())
            }
            Ok(()) => {
                let _ = slot.is_delivered.set(());
                return;
            }
        };
        let _ = slot.outcome.set(outcome);
    }

    /// Whether it is a call that asks to be run as a task, as 2025-11-25 allows.
    fn asks_for_task(&self, message: &Message) -> bool {
        self.revision.get().is_some_and(|revision| revision.has().requested_tasks)
            && message.method() == "tools/call"
            && message.param("task").is_some()
    }

    fn cancels_by_closing(&self) -> bool {
        self.kind() == TransportKind::Http
            && self.revision.get().is_some_and(|revision| revision.has().cancels_by_closing)
    }
}

/// A message on its way. Dropping it before its reply cancels it, as the revision prescribes.
pub struct Exchange {
    connection: Arc<Connection>,
    slot: Arc<Slot>,
    sender: AbortHandle,
    method: String,
    asks_for_task: bool,
    started: Duration,
    timeouts: Timeouts,
}

impl Exchange {
    /// The id that the exchange's events carry.
    pub fn id(&self) -> u64 {
        self.slot.exchange
    }

    /// The JSON-RPC id of a request, in the form of [`Message::normalize_id`].
    pub fn request_id(&self) -> Option<String> {
        self.slot.id.as_ref().map(|id| Message::normalize_id(id.view()))
    }

    /// Whether the head of an HTTP response has come.
    pub(super) fn has_response(&self) -> bool {
        self.slot.response.lock().is_some()
    }

    /// The reply, or `None` for a message that needs none. It may be awaited again after a `select!`.
    pub async fn outcome(&mut self) -> Result<Option<Message>, TransportError> {
        tokio::select! {
            biased;
            outcome = self.slot.outcome.wait() => outcome.clone(),
            problem = self.connection.transport.ended() => {
                Err(problem.clone().with_evidence("unmatched", self.connection.router.unmatched()).into())
            }
            () = self.connection.clock().reach(|| self.deadline()) => Err(self.silence().explain().into()),
        }
    }

    /// Waits until the transport has done its part, whether or not a reply is to follow.
    pub async fn delivered(&mut self) -> Result<(), TransportError> {
        let slot = self.slot.clone();
        tokio::select! {
            biased;
            outcome = self.outcome() => outcome.map(drop),
            _ = slot.is_delivered.wait() => Ok(()),
        }
    }

    /// The reply to a request.
    pub async fn reply(&mut self) -> Result<Message, TransportError> {
        self.outcome().await?.ok_or_else(|| Problem::usage("the message is not a request, so it has no reply").into())
    }

    fn deadline(&self) -> Duration {
        let idle_deadline = self.slot.last_progress.lock().saturating_add(self.timeouts.idle);
        idle_deadline.min(self.started.saturating_add(self.timeouts.total))
    }

    fn silence(&self) -> Silence<'_> {
        Silence {
            connection: &self.connection,
            slot: &self.slot,
            method: &self.method,
            timeouts: self.timeouts,
            waited: self.connection.clock().now().saturating_sub(self.started),
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let connection = &self.connection;
        let is_in_flight = !self.slot.outcome.initialized() && connection.ended().is_none();
        if is_in_flight && self.asks_for_task {
            connection.cleanups.spawn(cancel_coming_task(connection.clone(), self.slot.clone(), self.sender.clone()));
            return;
        }
        connection.router.forget(&self.slot);
        // After a reply, the sender reads the rest of the response so that its TCP connection can be used again.
        if !self.slot.is_answered.load(Ordering::Relaxed) {
            self.sender.abort();
        }
        if is_in_flight {
            connection.cancel(&self.slot);
        }
    }
}

/// A call that asks for a task may be cancelled only as that task, whose id is still to come.
async fn cancel_coming_task(connection: Arc<Connection>, slot: Arc<Slot>, sender: AbortHandle) {
    if let Ok(Ok(Some(reply))) = timeout(CLEANUP_TIMEOUT, slot.outcome.wait()).await
        && let Some(task_id) = reply.result().and_then(|result| result.at(&["task", "taskId"]))
        && let Some(revision) = connection.revision.get()
        && connection.cancels_tasks.get() == Some(&true)
    {
        let cancel = Request::new("tasks/cancel", Object::new().json("taskId", task_id));
        connection.send_cleanup(cancel.compose(&connection, *revision, None));
    }
    connection.router.forget(&slot);
    sender.abort();
}
