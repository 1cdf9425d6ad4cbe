//! One message and the wait for its reply: timeouts, what explains a silence, and cancellation.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::SetOnce, task::AbortHandle, time::timeout};

use super::{Connection, Request, Timeouts, connection::FAREWELL, router::Slot};
use crate::{
    client::transport::{Outgoing, Transport, TransportError},
    protocol::{
        TransportKind,
        wire::{Message, ResponseHead, Role},
    },
    support::{
        json::{Json, Object},
        problem::{Code, Problem},
        text::duration,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SendMode {
    /// A proper request. If it is given up, it is cancelled.
    Normal,
    /// One that the server may not understand. A reply with no id is taken as its reply.
    Probe,
}

impl Connection {
    pub fn start(self: &Arc<Self>, outgoing: Outgoing, manner: SendMode, timeouts: Timeouts) -> Exchange {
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
        let asks_for_task = method == "tools/call" && message.is_some_and(|call| call.param("task").is_some());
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
                    .with_evidence("unmatched", this.router.unmatched())
                    .into()),
            };
            let _ = sending.outcome.set(outcome);
        });
        Exchange {
            connection: self.clone(),
            slot,
            sender: sender.abort_handle(),
            method,
            asks_for_task,
            started,
            timeouts,
        }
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

    pub fn request_id(&self) -> Option<String> {
        self.slot.key()
    }

    pub fn response(&self) -> Option<ResponseHead> {
        self.slot.response.lock().clone()
    }

    /// The reply, or `None` for a message that needs none. It may be awaited again after a `select!`.
    pub async fn outcome(&mut self) -> Result<Option<Message>, TransportError> {
        let Timeouts { idle, total } = self.timeouts;
        let deadline = || self.slot.last_progress.lock().saturating_add(idle).min(self.started.saturating_add(total));
        tokio::select! {
            biased;
            outcome = self.slot.outcome.wait() => outcome.clone(),
            problem = self.connection.transport.ended() => {
                Err(problem.clone().with_evidence("unmatched", self.connection.router.unmatched()).into())
            }
            () = self.connection.clock().reach(deadline) => Err(self.explain_silence().into()),
        }
    }

    /// Waits until the transport has done its part, whether or not a reply is to follow.
    pub async fn delivered(&mut self) -> Result<(), TransportError> {
        let slot = self.slot.clone();
        tokio::select! { biased; outcome = self.outcome() => outcome.map(drop), _ = slot.is_delivered.wait() => Ok(()) }
    }

    /// The reply to a request.
    pub async fn reply(&mut self) -> Result<Message, TransportError> {
        self.outcome().await?.ok_or_else(|| Problem::usage("the message is not a request, so it has no reply").into())
    }

    fn explain_silence(&self) -> Problem {
        let Timeouts { idle, total } = self.timeouts;
        let (method, unmatched) = (&self.method, self.connection.router.unmatched());
        let mute_stream =
            self.response().filter(|head| head.is_event_stream() && !self.slot.has_heard.load(Ordering::Relaxed));
        let silent = format!("no reply to {method} came within {}", duration(idle.min(total)));
        // A chunked body may be waiting for a slow tool.
        let is_unended = |head: &ResponseHead| {
            self.connection.kind() == TransportKind::Http
                && !head.is_event_stream()
                && head.header("transfer-encoding").is_none()
        };
        let problem = match mute_stream {
            _ if total != idle && self.connection.clock().now() - self.started >= total => {
                Problem::new(Code::Timeout, format!("{method} did not finish within the --max-time of {}", duration(total))).hint("allow more with --max-time")
            }
            Some(head) => Problem::new(Code::Buffered, format!("{silent}: its event stream opened and stayed empty, so a proxy probably buffers it, or the server is slow"))
                .with_evidence("server", head.header("server").unwrap_or_default()),
            None if self.response().is_none() && let Some(proxy) = self.connection.router.last_stream().and_then(|head| Some(head.header("via").or(head.header("server").filter(|name| is_proxy(name)))?.into_owned())) => Problem::new(Code::Buffered, format!("{silent}, not even the head of its stream, so a proxy probably buffers it, or the server is slow")).with_evidence("proxy", proxy),
            None if let Some(misplaced) = self.misplaced_reply() => misplaced,
            None if let Some(head) = self.response().filter(is_unended) => Problem::new(Code::Timeout, format!("{silent}: the response began with {}, and its body did not end", head.status)).hint("the server probably gives no Content-Length or too large a one: give the body's size in bytes, or send it in chunks"),
            None if unmatched.is_empty() => Problem::new(Code::Timeout, silent),
            None => Problem::new(Code::Timeout, silent).hint("the server probably answered under the wrong id: a reply must carry its request's id"),
        };
        let sent = self.slot.id.as_ref().filter(|_| !unmatched.is_empty()).map(|id| format!("id {}", id.view().text()));
        problem
            .with_evidence("sent", sent.unwrap_or_default())
            .with_evidence("unmatched", unmatched)
            .with_all_evidence(self.connection.transport.evidence())
    }

    fn misplaced_reply(&self) -> Option<Problem> {
        let Transport::Stdio(stdio) = &self.connection.transport else { return None };
        stdio.tail().misplaced_reply(self.slot.id.as_ref()?.view().text())
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        let connection = &self.connection;
        let is_in_flight = !self.slot.outcome.initialized() && connection.ended().is_none();
        if is_in_flight
            && self.asks_for_task
            && connection.revision.get().is_some_and(|revision| revision.has().requested_tasks)
        {
            connection.farewells.spawn(cancel_coming_task(connection.clone(), self.slot.clone(), self.sender.clone()));
            return;
        }
        connection.router.forget(&self.slot);
        if self.slot.is_answered.load(Ordering::Relaxed) {
            return;
        }
        self.sender.abort();
        let closing_cancels = connection.kind() == TransportKind::Http
            && connection.revision.get().is_some_and(|revision| revision.has().cancels_by_closing);
        let may_cancel = self.slot.manner == SendMode::Normal && self.method != "initialize" && !closing_cancels;
        if let Some(id) = self.slot.id.as_ref().filter(|_| is_in_flight && may_cancel) {
            connection
                .send_farewell(connection.outgoing(Message::cancellation(id.view(), "the client stopped waiting")));
        }
    }
}

/// A call that asks for a task may be cancelled only as that task, whose id is still to come.
async fn cancel_coming_task(connection: Arc<Connection>, slot: Arc<Slot>, sender: AbortHandle) {
    let created = timeout(FAREWELL, slot.outcome.wait()).await.ok().and_then(|outcome| outcome.as_ref().ok()?.as_ref());
    let id = created.and_then(|reply| reply.result()?.at(&["task", "taskId"]));
    if let (Some(id), Some(revision), Some(true)) = (id, connection.revision.get(), connection.cancels_tasks.get()) {
        let cancel = Request::new("tasks/cancel", Object::new().json("taskId", id));
        connection.send_farewell(cancel.compose(&connection, *revision, None));
    }
    connection.router.forget(&slot);
    sender.abort();
}

fn is_proxy(server: &str) -> bool {
    ["nginx", "openresty", "apache", "cloudflare", "envoy", "caddy", "iis"]
        .iter()
        .any(|name| server.to_lowercase().contains(name))
}
