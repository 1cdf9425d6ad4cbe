//! Pairs what arrives with the request that waits for it.

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::SetOnce;

use super::{Clock, Connection, SendMode};
use crate::{
    client::{trace::Sink, transport::TransportError},
    protocol::{
        event::{Direction, Event, EventKind},
        meta, rpc,
        wire::{Defect, DefectKind, Frame, Message, ResponseHead, Role},
    },
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem},
        text::preview,
    },
};

const UNMATCHED_KEPT: usize = 3;
const ABANDONED_KEPT: usize = 4096;

/// What is known of a request in flight.
pub struct Slot {
    pub id: Option<JsonBuf>,
    pub exchange: u64,
    pub manner: SendMode,
    pub is_subscription: bool,
    /// The reply, or `None` once a message that needs none has been delivered.
    pub outcome: SetOnce<Result<Option<Message>, TransportError>>,
    pub is_answered: AtomicBool,
    pub is_delivered: SetOnce<()>,
    pub last_progress: Mutex<Duration>,
    pub response: Mutex<Option<ResponseHead>>,
    /// Whether its response stream has carried anything.
    pub has_heard: AtomicBool,
}

impl Slot {
    pub fn key(&self) -> Option<String> {
        self.id.as_ref().map(|id| Message::loose(id.view()))
    }
}

#[derive(Default)]
struct Table {
    by_id: HashMap<String, Arc<Slot>>,
    by_exchange: HashMap<u64, Arc<Slot>>,
    /// Requests that were given up, whose replies may still come.
    abandoned: VecDeque<String>,
    unmatched: VecDeque<String>,
    /// A message that needs no reply was sent since the last reply, so an error with no id may be about that.
    is_doubtful: bool,
    /// The head of the last response that was an event stream.
    last_stream: Option<ResponseHead>,
}

#[derive(Default)]
pub struct Router {
    pub clock: Clock,
    pub connection: OnceLock<Weak<Connection>>,
    table: Mutex<Table>,
}

impl Router {
    pub fn expect(&self, slot: &Arc<Slot>) {
        let mut table = self.table.lock();
        table.by_id.extend(slot.key().map(|key| (key, slot.clone())));
        table.by_exchange.insert(slot.exchange, slot.clone());
    }

    pub fn forget(&self, slot: &Slot) {
        let mut table = self.table.lock();
        table.by_exchange.remove(&slot.exchange);
        if let Some(key) = slot.key().filter(|key| table.by_id.remove(key).is_some()) {
            if table.abandoned.len() == ABANDONED_KEPT {
                table.abandoned.pop_front();
            }
            table.abandoned.push_back(key);
        }
    }

    /// The open `subscriptions/listen` with this id.
    pub fn subscription(&self, id: Json<'_>) -> Option<Arc<Slot>> {
        self.table.lock().by_id.get(&Message::loose(id)).filter(|slot| slot.is_subscription).cloned()
    }

    /// Whether a request with this id is open, or was given up.
    pub fn has_sent(&self, id: Json<'_>) -> bool {
        let (table, key) = (self.table.lock(), Message::loose(id));
        table.by_id.contains_key(&key) || table.abandoned.contains(&key)
    }

    pub fn last_stream(&self) -> Option<ResponseHead> {
        self.table.lock().last_stream.clone()
    }

    /// The last replies that answered no request.
    pub fn unmatched(&self) -> String {
        self.table.lock().unmatched.make_contiguous().join("\n")
    }

    fn route(&self, frame: &Frame, exchange: Option<u64>) {
        let Some(connection) = self.connection.get().and_then(Weak::upgrade) else { return };
        if let Some(defect) = frame.unreadable_reply() {
            let ownerless = self.table.lock().fail_owner(defect, exchange);
            connection.trace.defects(ownerless);
        }
        for message in &frame.messages {
            if message.role == Role::Response {
                let defect = self.table.lock().settle(message, exchange);
                connection.trace.defects(defect);
                continue;
            }
            let token = message.param(meta::PROGRESS_TOKEN).filter(|_| message.method() == "notifications/progress");
            if let Some(slot) = token.and_then(|token| self.table.lock().by_id.get(&Message::loose(token)).cloned()) {
                *slot.last_progress.lock() = self.clock.now();
            }
            // On stdio there is no stream to close, so this may be all that ends a subscription.
            if let Some(slot) = message.cancelled_id().and_then(|id| self.subscription(id)) {
                let problem = Problem::new(Code::ConnectionLost, "the server cancelled the subscription")
                    .with_evidence(
                        "reason",
                        message.param("reason").map(|why| preview(&*why.plain(), 200)).unwrap_or_default(),
                    );
                let _ = slot.outcome.set(Err(problem.into()));
            }
            connection.receive(message, exchange);
        }
        connection.inspect(frame);
    }
}

impl Table {
    fn waiting(&self) -> impl Iterator<Item = &Arc<Slot>> {
        self.by_exchange.values().filter(|slot| !slot.outcome.initialized())
    }

    fn only_request(&self) -> Option<&Arc<Slot>> {
        self.by_id.values().next().filter(|_| self.by_id.len() == 1)
    }

    /// The request that a reply with no known id must be for, if the transport or the moment shows it.
    fn owner(&self, reply: &Message, exchange: Option<&Arc<Slot>>) -> Option<Arc<Slot>> {
        let is_unreadable =
            reply.error().is_some_and(|error| matches!(error.code(), Some(rpc::PARSE_ERROR | rpc::INVALID_REQUEST)));
        // A stream may replay the reply to an earlier request, but a whole response cannot.
        let own = exchange.filter(|slot| {
            let is_stream = slot.response.lock().as_ref().is_some_and(ResponseHead::is_event_stream);
            !slot.outcome.initialized() && (!is_stream || reply.error().is_some() || reply.id().is_none())
        });
        let anonymous = || {
            let expectant =
                self.waiting().filter(|slot| slot.manner != SendMode::Normal).min_by_key(|slot| slot.exchange);
            expectant
                .or(self.only_request().filter(|_| is_unreadable && !self.is_doubtful))
                .filter(|_| reply.id().is_none())
        };
        own.or_else(anonymous).cloned()
    }

    fn settle(&mut self, reply: &Message, exchange: Option<u64>) -> Option<Defect> {
        let key = reply.loose_id();
        let carrier = exchange.and_then(|exchange| self.by_exchange.get(&exchange));
        let status =
            carrier.and_then(|slot| Some(slot.response.lock().as_ref()?.status)).filter(|status| !status.is_success());
        let by_id = key.as_ref().and_then(|key| self.by_id.get(key)).cloned();
        // An error under a failing status is explained together with that status.
        if status.is_some() && (reply.error().is_some() || by_id.is_none()) {
            return None;
        }
        let Some(slot) = by_id.or_else(|| self.owner(reply, carrier)) else {
            let is_late = key.is_some_and(|key| self.abandoned.contains(&key));
            return (!is_late && (exchange.is_none() || carrier.is_some() || reply.error().is_none()))
                .then(|| self.note_unmatched(reply));
        };
        slot.key().and_then(|key| self.by_id.remove(&key));
        self.is_doubtful = false;
        slot.is_answered.store(true, Ordering::Relaxed);
        let _ = slot.outcome.set(Ok(Some(reply.clone())));
        if let Some(status) = status {
            return Some(Defect::new(DefectKind::ReplyStatus, format!("a result came with the status {status}")));
        }
        let sent = slot
            .id
            .as_ref()
            .filter(|_| slot.manner == SendMode::Normal && (reply.id().is_some() || reply.error().is_none()))?;
        reply.id_defect(sent.view())
    }

    fn note_unmatched(&mut self, reply: &Message) -> Defect {
        let shown = preview(reply.json.view().text(), 200);
        let id = reply.id().map_or("no id".to_owned(), |id| format!("id {}", preview(id.text(), 60)));
        if self.unmatched.len() == UNMATCHED_KEPT {
            self.unmatched.pop_front();
        }
        self.unmatched.push_back(format!("{id}: {shown}"));
        Defect::new(DefectKind::Unsolicited, format!("a reply with {id} matches no open request: {shown}"))
    }

    /// A reply that cannot be read fails its request at once, rather than at the timeout.
    fn fail_owner(&mut self, defect: &Defect, exchange: Option<u64>) -> Option<Defect> {
        let carrier = exchange.and_then(|exchange| self.by_exchange.get(&exchange));
        let Some(slot) =
            carrier.filter(|slot| !slot.outcome.initialized()).or(self.only_request().filter(|_| carrier.is_none()))
        else {
            let evidence = format!("a reply cannot be read, so its request is unknown: {}", defect.evidence);
            return Some(Defect::new(DefectKind::Unsolicited, evidence));
        };
        let code = if defect.kind == DefectKind::TooDeep { Code::Limit } else { Code::BadMessage };
        let problem = Problem::new(code, format!("the reply cannot be read: {}", defect.evidence));
        let _ = slot.outcome.set(Err(problem.hint(defect.kind.consequence()).into()));
        None
    }
}

impl Sink for Router {
    fn event(&self, event: &Event) {
        let slot = || self.table.lock().by_exchange.get(&event.exchange?).cloned();
        match &event.kind {
            EventKind::Frame(Direction::ToClient, frame) => self.route(frame, event.exchange),
            EventKind::Frame(_, frame) if frame.message().is_none_or(|sent| sent.role != Role::Request) => {
                self.table.lock().is_doubtful = true;
            }
            EventKind::Response(head) => {
                slot().iter().for_each(|slot| *slot.response.lock() = Some(head.clone()));
                if head.is_event_stream() {
                    self.table.lock().last_stream = Some(head.clone());
                }
            }
            EventKind::SseLine(_) => slot().iter().for_each(|slot| slot.has_heard.store(true, Ordering::Relaxed)),
            _ => {}
        }
    }
}
