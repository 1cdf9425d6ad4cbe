//! Takes what a transport receives to where it belongs: a reply to the exchange that waits for it, and the server's
//! requests and notifications to the connection. [`Pairing`] decides which request a reply is for.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::SetOnce;

use super::{
    Clock, Connection, SendMode,
    transport::{Receiver, TransportError},
};
use crate::{
    protocol::{
        event::Direction,
        pairing::{Fact, Key, Paired, Pairing, Traffic},
        wire::{Defect, DefectKind, Frame, Message, ResponseHead, Role},
    },
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem},
        text::preview,
    },
};

/// How many unmatched replies an error shows.
const MAX_UNMATCHED: usize = 3;

/// What is known of a message in flight. Its [`Exchange`](super::Exchange) and the router share it.
pub struct Slot {
    /// The id of a request.
    pub id: Option<JsonBuf>,
    pub exchange: u64,
    pub mode: SendMode,
    /// A frame that cannot be read counts as a request.
    pub role: Role,
    pub is_subscription: bool,
    /// Whether `notifications/cancelled` is the way to give it up.
    pub is_cancellable: bool,
    /// The reply, or `None` once a message that needs none has been delivered.
    pub outcome: SetOnce<Result<Option<Message>, TransportError>>,
    pub is_answered: AtomicBool,
    pub is_delivered: SetOnce<()>,
    pub last_progress: Mutex<Duration>,
    pub response: Mutex<Option<ResponseHead>>,
    /// Whether its event stream has carried anything.
    pub has_streamed: AtomicBool,
}

impl Slot {
    /// Ends the wait with an error, unless it has ended.
    pub fn fail(&self, problem: Problem) {
        let _ = self.outcome.set(Err(problem.into()));
    }
}

struct Entry {
    slot: Arc<Slot>,
    /// The requests of a batch. A single request is found by its exchange.
    batch: Vec<Key>,
    /// [`Backlog::sent`] when it started.
    backlog_before: u64,
}

/// Counts the messages that the server may still be handling: notifications, and requests that we gave up.
/// The reply to a request that started after them confirms that they are done.
#[derive(Default)]
struct Backlog {
    sent: u64,
    confirmed: u64,
    /// We have replied to the server since its last reply to us.
    has_replied: bool,
}

struct Table {
    /// Each request's value is its exchange.
    pairing: Pairing<u64>,
    entries: BTreeMap<u64, Entry>,
    backlog: Backlog,
    unmatched: VecDeque<String>,
    /// The head of the last response that was an event stream.
    last_stream: Option<ResponseHead>,
    messages_received: usize,
}

pub struct Router {
    pub clock: Clock,
    pub connection: OnceLock<Weak<Connection>>,
    table: Mutex<Table>,
}

impl Router {
    pub fn new() -> Self {
        let table = Table {
            // A request that is awaited must never be evicted, and abandoned ones have their own limit.
            pairing: Pairing::new(usize::MAX),
            entries: BTreeMap::new(),
            backlog: Backlog::default(),
            unmatched: VecDeque::new(),
            last_stream: None,
            messages_received: 0,
        };
        Self { clock: Clock::default(), connection: OnceLock::new(), table: Mutex::new(table) }
    }

    /// Notes a frame that is about to be sent.
    pub fn expect(&self, slot: &Arc<Slot>, frame: &Frame) {
        let table = &mut *self.table.lock();
        let traffic = Traffic { direction: Direction::ToServer, exchange: Some(slot.exchange), frame };
        if frame.messages.is_empty() {
            table.pairing.add_unreadable(traffic, || slot.exchange);
        }
        let mut batch = Vec::new();
        for message in &frame.messages {
            let Fact::Request { key, .. } = table.pairing.add_message(traffic, message, || slot.exchange) else {
                continue;
            };
            if slot.mode == SendMode::Tolerant {
                table.pairing.mark_as_probe(key);
            }
            if frame.is_batch {
                batch.push(key);
            }
        }
        table.backlog.has_replied |= slot.role == Role::Response;
        table.entries.insert(slot.exchange, Entry { slot: slot.clone(), batch, backlog_before: table.backlog.sent });
    }

    /// Notes that nobody waits for this slot any more.
    pub fn forget(&self, slot: &Slot) {
        let table = &mut *self.table.lock();
        let Some(entry) = table.entries.remove(&slot.exchange) else { return };
        for key in entry.batch {
            table.pairing.abandon(key);
        }
        if slot.is_answered.load(Ordering::Relaxed) {
            return;
        }
        if let Some(key) = table.pairing.carried_by(Some(slot.exchange)) {
            table.pairing.abandon(key);
        }
        let was_refused = matches!(slot.outcome.get(), Some(Err(TransportError::Http(_))));
        // The server may still be working on a message that it took and has not answered, which closing must allow for.
        if slot.role != Role::Response && !was_refused {
            table.backlog.sent += 1;
        }
    }

    /// The requests that are in flight and may be cancelled.
    pub fn cancellable(&self) -> Vec<Arc<Slot>> {
        let table = self.table.lock();
        let slots = table.entries.values().map(|entry| &entry.slot);
        slots.filter(|slot| slot.is_cancellable && !slot.outcome.initialized()).cloned().collect()
    }

    /// Whether we have sent something that the server has not shown itself to be done with.
    pub fn may_be_handling(&self) -> bool {
        let table = self.table.lock();
        let is_unanswered = |slot: &Slot| slot.role != Role::Response && !slot.is_answered.load(Ordering::Relaxed);
        table.backlog.sent > table.backlog.confirmed
            || table.backlog.has_replied
            || table.entries.values().any(|entry| is_unanswered(&entry.slot))
    }

    /// The open `subscriptions/listen` with this id.
    pub fn subscription(&self, id: Json<'_>) -> Option<Arc<Slot>> {
        let table = self.table.lock();
        let key = table.pairing.find(Direction::ToServer, id)?;
        table.slot_of(key).filter(|slot| slot.is_subscription).cloned()
    }

    /// Whether a request with this id has had no reply, even if it was given up.
    pub fn is_open(&self, id: Json<'_>) -> bool {
        self.table.lock().pairing.find(Direction::ToServer, id).is_some()
    }

    /// The same for the request of an exchange.
    pub fn is_unanswered(&self, exchange: u64) -> bool {
        self.table.lock().pairing.carried_by(Some(exchange)).is_some()
    }

    pub fn last_stream(&self) -> Option<ResponseHead> {
        self.table.lock().last_stream.clone()
    }

    pub fn messages_received(&self) -> usize {
        self.table.lock().messages_received
    }

    /// The last replies that answered no request, one on each line.
    pub fn unmatched(&self) -> String {
        self.table.lock().unmatched.make_contiguous().join("\n")
    }
}

impl Receiver for Router {
    fn frame(&self, frame: &Frame, exchange: Option<u64>) {
        let Some(connection) = self.connection.get().and_then(Weak::upgrade) else { return };
        let traffic = Traffic { direction: Direction::ToClient, exchange, frame };
        if let Some(unreadable) = frame.unreadable_reply() {
            let defect = self.table.lock().take_unreadable(traffic, unreadable);
            if let Some(defect) = defect {
                connection.trace.defects([defect]);
            }
        }
        for message in &frame.messages {
            let defect = self.table.lock().take_message(traffic, message, &self.clock);
            if let Some(defect) = defect {
                connection.trace.defects([defect]);
            }
            if message.role != Role::Response {
                connection.receive(message, exchange);
            }
        }
        if frame.is_batch && !frame.messages.is_empty() {
            connection.inspect_batch();
        }
    }

    fn head(&self, head: &ResponseHead, exchange: Option<u64>) {
        let mut table = self.table.lock();
        table.pairing.add_head(exchange, head);
        if let Some(slot) = table.slot_in(exchange) {
            *slot.response.lock() = Some(head.clone());
        }
        if head.is_event_stream() {
            table.last_stream = Some(head.clone());
        }
    }

    fn stream_started(&self, exchange: Option<u64>) {
        if let Some(slot) = self.table.lock().slot_in(exchange) {
            slot.has_streamed.store(true, Ordering::Relaxed);
        }
    }
}

impl Table {
    fn slot_in(&self, exchange: Option<u64>) -> Option<&Arc<Slot>> {
        Some(&self.entries.get(&exchange?)?.slot)
    }

    fn slot_of(&self, key: Key) -> Option<&Arc<Slot>> {
        self.slot_in(self.pairing.get(key).copied())
    }

    /// Settles the request that a message answers or reports progress of. Gives any defect that this shows.
    fn take_message(&mut self, traffic: Traffic<'_>, message: &Message, clock: &Clock) -> Option<Defect> {
        self.messages_received += 1;
        // The task that answers a server's request keeps track of it, so it needs no pairing here.
        if message.role == Role::Request {
            return None;
        }
        match self.pairing.add_message(traffic, message, u64::default) {
            Fact::Reply(paired) => self.settle(&paired, message),
            Fact::Notification { progress_of: Some(key) } => {
                *self.slot_of(key)?.last_progress.lock() = clock.now();
                None
            }
            Fact::Unmatched => {
                // Servers put errors about the stream itself on a stream that belongs to no request.
                let is_on_shared_stream = traffic.exchange.is_some() && self.slot_in(traffic.exchange).is_none();
                if is_on_shared_stream && message.error().is_some() { None } else { Some(self.note_unmatched(message)) }
            }
            _ => None,
        }
    }

    fn settle(&mut self, paired: &Paired<u64>, reply: &Message) -> Option<Defect> {
        // The transport reports an error under a failing status, together with that status.
        if paired.failing_status.is_some() && (reply.error().is_some() || !paired.has_its_id) {
            return None;
        }
        // There is no entry for a request that was given up.
        let Entry { slot, backlog_before, batch } = self.entries.get(&paired.value)?;
        self.backlog.confirmed = self.backlog.confirmed.max(*backlog_before);
        self.backlog.has_replied = false;
        slot.is_answered.store(true, Ordering::Relaxed);
        let _ = slot.outcome.set(Ok(Some(reply.clone())));

        if let Some(status) = paired.failing_status {
            return Some(Defect::new(DefectKind::ReplyStatus, format!("a result came with the status {status}")));
        }
        // JSON-RPC allows an error with no id, for a request whose id could not be read.
        let is_anonymous_error = reply.id().is_none() && reply.error().is_some();
        if slot.mode == SendMode::Tolerant || is_anonymous_error || !batch.is_empty() {
            return None;
        }
        reply.id_defect(slot.id.as_ref()?.view())
    }

    fn note_unmatched(&mut self, reply: &Message) -> Defect {
        let shown = preview(reply.json.view().text(), 200);
        let id = reply.id().map_or("no id".to_owned(), |id| format!("id {}", preview(id.text(), 60)));
        if self.unmatched.len() == MAX_UNMATCHED {
            self.unmatched.pop_front();
        }
        self.unmatched.push_back(format!("{id}: {shown}"));
        Defect::new(DefectKind::Unsolicited, format!("a reply with {id} matches no open request: {shown}"))
    }

    /// A reply that cannot be read fails its request at once, rather than at the timeout.
    fn take_unreadable(&mut self, traffic: Traffic<'_>, defect: &Defect) -> Option<Defect> {
        let slot = match self.pairing.add_unreadable(traffic, u64::default) {
            Fact::UnreadableReply(Some(key)) => self.slot_of(key),
            _ => None,
        };
        let Some(slot) = slot else {
            let evidence = format!("a reply cannot be read, so its request is unknown: {}", defect.evidence);
            return Some(Defect::new(DefectKind::Unsolicited, evidence));
        };
        let code = if defect.kind == DefectKind::TooDeep { Code::Limit } else { Code::BadMessage };
        slot.fail(
            Problem::new(code, "the reply cannot be read").because(&defect.evidence).hint(defect.kind.consequence()),
        );
        None
    }
}
