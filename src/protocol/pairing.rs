//! Pairs replies with requests, for the live client, `-v`, `show`, `replay` and the rules alike.
//!
//! A [`Pairing`] follows one connection. It is given each message and each HTTP response head, in order, and says
//! what the message is in the conversation: a [`Fact`]. The caller attaches a value of its own to each request, and
//! gets it back with the reply.
//!
//! A client's reply is paired by its id alone. A server's reply goes to the first of these that exists:
//!
//! 1. The request whose HTTP response carried it, if the reply has that request's id or is the body of a failing
//!    status. (Several clients of one stateless server may use the same id at once.)
//! 2. The open request with its id.
//! 3. The request whose HTTP response carried it, whatever its id. A JSON body can answer nothing else. An event
//!    stream can repeat old replies, so there it must have no id, or be an error that is not a repeat.
//! 4. If it has no id: a recent frame that the server probably could not read, or a recent probe.
//! 5. If it has no id and says that a message was unreadable: the only request that is awaited, unless it might as
//!    well be about a notification.
//!
//! A request that has been cancelled, refused or given up is *abandoned*. Its reply is still recognised, but it does
//! not count as awaited. No step searches the open requests, and their number is bounded.

mod id;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque, hash_map::Entry};

use foldhash::fast::RandomState;
use http::StatusCode;
use serde::de::IgnoredAny;

use self::id::LooseId;
use super::{
    event::{Direction, Event, EventKind},
    meta, rpc,
    wire::{Frame, Message, ResponseHead, Role},
};
use crate::support::json::Json;

const MAX_ABANDONED: usize = 4096;
/// How many of the latest ids, exchanges and suspects are remembered.
const MAX_RECENT: usize = 64;
/// How many further messages the client may send before an error with no id is no longer taken for a probe's.
const MAX_PROBE_AGE: u64 = 3;

/// A frame, with the way that it came.
#[derive(Clone, Copy)]
pub struct Traffic<'a> {
    pub direction: Direction,
    pub exchange: Option<u64>,
    pub frame: &'a Frame,
}

impl<'a> Traffic<'a> {
    /// The frame of an event, if it has one.
    pub fn of(event: &'a Event) -> Option<Self> {
        let EventKind::Frame(direction, frame) = &event.kind else { return None };
        Some(Self { direction: *direction, exchange: event.exchange, frame })
    }
}

/// Names an open request. Later requests have greater keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(u64);

/// What a message is in the conversation.
#[derive(Debug, PartialEq, Eq)]
pub enum Fact<T> {
    /// A request, which is now open. `evicted` is an older one that was forgotten to make room.
    Request { key: Key, evicted: Option<T> },
    /// A notification, with the open request whose progress it reports.
    Notification { progress_of: Option<Key> },
    /// The reply to a request, which is no longer open.
    Reply(Paired<T>),
    /// An error in the HTTP response to something that was no request, such as a notification or a DELETE.
    ErrorWithoutRequest,
    /// A reply that answers no open request.
    Unmatched,
    /// A reply that cannot be read, with the request that it must be for. That request is now abandoned.
    UnreadableReply(Option<Key>),
    /// Output of the server's that is no message.
    Stray,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Paired<T> {
    /// What the caller attached to the request.
    pub value: T,
    /// Whether the reply has the request's id, if only loosely.
    pub has_its_id: bool,
    /// The status of the HTTP response that carried the reply, unless that was a success.
    pub failing_status: Option<StatusCode>,
}

struct Open<T> {
    value: T,
    direction: Direction,
    /// `None` for a frame that holds no message.
    id: Option<LooseId>,
    token: Option<LooseId>,
    exchange: Option<u64>,
    is_in_batch: bool,
    is_streamed: bool,
    failing_status: Option<StatusCode>,
}

/// Something that the client sent, which the server may answer with no id.
struct Suspect {
    key: Key,
    kind: SuspectKind,
    /// The number of messages that the client had sent, with this one.
    position: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SuspectKind {
    NotJson,
    /// JSON that is no single message. A batch is such to most revisions.
    NotMessage,
    Probe,
}

type KeysById = HashMap<(Direction, LooseId), Key, RandomState>;

pub struct Pairing<T> {
    max_open: usize,
    next_key: u64,
    open: BTreeMap<Key, Open<T>>,
    by_id: KeysById,
    /// Only the progress tokens that differ from their request's id. Most clients use the id.
    by_token: KeysById,
    by_exchange: BTreeMap<u64, Key>,
    /// The client's open requests that have an id and are not abandoned.
    awaited: BTreeSet<Key>,
    abandoned: BTreeSet<Key>,
    suspects: VecDeque<Suspect>,
    /// The `server/discover` with which the client opened the connection, until it turns to `initialize`.
    opening_probe: Option<Key>,
    answered_ids: VecDeque<LooseId>,
    /// Exchanges whose whole response belongs to something other than a request.
    requestless_exchanges: VecDeque<u64>,
    client_messages: u64,
    /// Since the server's last reply, the client has sent something other than a request.
    has_sent_non_request: bool,
}

impl<T> Pairing<T> {
    /// Beyond `max_open` open requests, the oldest is evicted.
    pub fn new(max_open: usize) -> Self {
        Self {
            max_open,
            next_key: 0,
            open: BTreeMap::new(),
            by_id: KeysById::default(),
            by_token: KeysById::default(),
            by_exchange: BTreeMap::new(),
            awaited: BTreeSet::new(),
            abandoned: BTreeSet::new(),
            suspects: VecDeque::new(),
            opening_probe: None,
            answered_ids: VecDeque::new(),
            requestless_exchanges: VecDeque::new(),
            client_messages: 0,
            has_sent_non_request: false,
        }
    }

    /// Takes one message of a frame. `value` is called only for a request.
    pub fn add_message(&mut self, traffic: Traffic<'_>, message: &Message, value: impl FnOnce() -> T) -> Fact<T> {
        if traffic.direction == Direction::ToServer {
            self.client_messages += 1;
            self.has_sent_non_request |= message.role != Role::Request;
        }
        match (message.role, traffic.direction) {
            (Role::Request, _) => self.add_request(traffic, Some(message), value()),
            (Role::Notification, direction) => self.add_notification(direction, message),
            (Role::Response, Direction::ToServer) => self.add_client_reply(message),
            (Role::Response, Direction::ToClient) => self.add_server_reply(traffic.exchange, message),
        }
    }

    /// Takes a frame that holds no message. The client's counts as a request, since it may get an error.
    pub fn add_unreadable(&mut self, traffic: Traffic<'_>, value: impl FnOnce() -> T) -> Fact<T> {
        if traffic.direction == Direction::ToServer {
            self.client_messages += 1;
            self.has_sent_non_request = true;
            return self.add_request(traffic, None, value());
        }
        if traffic.frame.unreadable_reply().is_none() {
            return Fact::Stray;
        }
        let request = self.carried_by(traffic.exchange).or_else(|| self.only_awaited());
        if let Some(key) = request {
            self.abandon(key);
        }
        Fact::UnreadableReply(request)
    }

    /// Takes the head of an HTTP response, and gives the open request that it is the response to.
    pub fn add_head(&mut self, exchange: Option<u64>, head: &ResponseHead) -> Option<Key> {
        let is_success = head.status.is_success();
        let is_streamed = is_success && head.is_event_stream();
        let Some(key) = self.carried_by(exchange) else {
            if !is_streamed && !head.status.is_redirection() {
                remember(&mut self.requestless_exchanges, exchange?);
            }
            return None;
        };
        let request = self.open.get_mut(&key)?;
        request.is_streamed = is_streamed;
        request.failing_status = if is_success { None } else { Some(head.status) };
        if head.status.as_u16() >= 400 {
            self.abandon(key);
        }
        Some(key)
    }

    /// Says of the request just added that the server may not understand it, and so may answer with no id.
    pub fn mark_as_probe(&mut self, key: Key) {
        if self.suspects.back().is_none_or(|last| last.key != key) {
            self.suspect(key, SuspectKind::Probe);
        }
    }

    /// Notes that nobody waits for this request any more.
    pub fn abandon(&mut self, key: Key) {
        if self.open.contains_key(&key) {
            self.awaited.remove(&key);
            self.abandoned.insert(key);
        }
    }

    /// The open request with this id, among those that went in this direction.
    pub fn find(&self, direction: Direction, id: Json<'_>) -> Option<Key> {
        self.by_id.get(&(direction, LooseId::of(id))).copied()
    }

    /// The client's open request in this exchange. Of a batch, it is the first.
    pub fn carried_by(&self, exchange: Option<u64>) -> Option<Key> {
        self.by_exchange.get(&exchange?).copied()
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        Some(&self.open.get(&key)?.value)
    }

    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        Some(&mut self.open.get_mut(&key)?.value)
    }

    /// The client's requests that are awaited, oldest first.
    pub fn awaited(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.awaited.iter().filter_map(|key| self.get(*key))
    }

    /// The keys of those requests.
    pub fn awaited_keys(&self) -> impl DoubleEndedIterator<Item = Key> {
        self.awaited.iter().copied()
    }

    /// The keys of all open requests, oldest first.
    pub fn open_keys(&self) -> impl Iterator<Item = Key> {
        self.open.keys().copied()
    }

    /// Forgets a request, so that a reply to it is unmatched.
    pub fn remove(&mut self, key: Key) -> Option<T> {
        Some(self.close(key)?.value)
    }

    /// The requests that were never answered, oldest first.
    pub fn into_unanswered(self) -> impl Iterator<Item = T> {
        self.open.into_values().map(|request| request.value)
    }

    fn add_request(&mut self, traffic: Traffic<'_>, message: Option<&Message>, value: T) -> Fact<T> {
        let evicted = self.make_room();
        let key = Key(self.next_key);
        self.next_key += 1;

        let direction = traffic.direction;
        let id = message.and_then(Message::id).map(LooseId::of);
        let token = message.and_then(|request| request.meta(meta::PROGRESS_TOKEN)).map(LooseId::of);
        if let Some(id) = &id {
            self.by_id.insert((direction, id.clone()), key);
        }
        if token != id
            && let Some(token) = &token
        {
            self.by_token.insert((direction, token.clone()), key);
        }
        if direction == Direction::ToServer {
            self.index_client_request(key, traffic, message);
        }
        let request = Open {
            value,
            direction,
            id,
            token,
            exchange: traffic.exchange,
            is_in_batch: traffic.frame.is_batch,
            is_streamed: false,
            failing_status: None,
        };
        self.open.insert(key, request);
        Fact::Request { key, evicted }
    }

    fn index_client_request(&mut self, key: Key, traffic: Traffic<'_>, message: Option<&Message>) {
        if let Some(exchange) = traffic.exchange {
            self.by_exchange.entry(exchange).or_insert(key);
        }
        let Some(request) = message else {
            let is_json = serde_json::from_slice::<IgnoredAny>(&traffic.frame.bytes).is_ok();
            self.suspect(key, if is_json { SuspectKind::NotMessage } else { SuspectKind::NotJson });
            return;
        };
        self.awaited.insert(key);
        if traffic.frame.is_batch {
            self.suspect(key, SuspectKind::NotMessage);
        } else if self.client_messages == 1 && request.method() == "server/discover" {
            self.opening_probe = Some(key);
            self.suspect(key, SuspectKind::Probe);
        }
    }

    fn suspect(&mut self, key: Key, kind: SuspectKind) {
        remember(&mut self.suspects, Suspect { key, kind, position: self.client_messages });
    }

    fn make_room(&mut self) -> Option<T> {
        let oldest = if self.open.len() >= self.max_open {
            *self.open.first_key_value()?.0
        } else if self.abandoned.len() >= MAX_ABANDONED {
            *self.abandoned.first()?
        } else {
            return None;
        };
        self.remove(oldest)
    }

    fn add_notification(&mut self, direction: Direction, notification: &Message) -> Fact<T> {
        let mut progress_of = None;
        match &*notification.method() {
            "notifications/progress" => {
                if let Some(token) = notification.param(meta::PROGRESS_TOKEN) {
                    progress_of = self.find_by_token(direction.reverse(), LooseId::of(token));
                }
            }
            "notifications/cancelled" => {
                if let Some(key) = notification.cancelled_id().and_then(|id| self.find(direction, id)) {
                    self.abandon(key);
                }
            }
            // The client has settled on the handshake, so it has given up the probe.
            "notifications/initialized" => {
                if let Some(probe) = self.opening_probe.take() {
                    self.abandon(probe);
                }
            }
            _ => {}
        }
        Fact::Notification { progress_of }
    }

    fn find_by_token(&self, direction: Direction, token: LooseId) -> Option<Key> {
        let name = (direction, token);
        let key = *self.by_token.get(&name).or_else(|| self.by_id.get(&name))?;
        if self.open.get(&key)?.token == Some(name.1) { Some(key) } else { None }
    }

    fn add_client_reply(&mut self, reply: &Message) -> Fact<T> {
        let key = reply.id().and_then(|id| self.find(Direction::ToClient, id));
        match key.and_then(|key| self.remove(key)) {
            Some(value) => Fact::Reply(Paired { value, has_its_id: true, failing_status: None }),
            None => Fact::Unmatched,
        }
    }

    fn add_server_reply(&mut self, exchange: Option<u64>, reply: &Message) -> Fact<T> {
        if reply.error().is_some() && exchange.is_some_and(|exchange| self.requestless_exchanges.contains(&exchange)) {
            return Fact::ErrorWithoutRequest;
        }
        let id = reply.id().map(LooseId::of);
        let carrier = self.carried_by(exchange);
        let failing_status = carrier.and_then(|key| self.open.get(&key)?.failing_status);
        let owner = self.owner_of(reply, id.as_ref(), carrier);
        let Some(request) = owner.and_then(|key| self.close(key)) else { return Fact::Unmatched };

        self.has_sent_non_request = false;
        let has_its_id = id.is_some() && id == request.id;
        if let Some(id) = request.id {
            remember(&mut self.answered_ids, id);
        }
        Fact::Reply(Paired { value: request.value, has_its_id, failing_status })
    }

    /// The five steps at the top of this file.
    fn owner_of(&self, reply: &Message, id: Option<&LooseId>, carrier: Option<Key>) -> Option<Key> {
        let carried = carrier.and_then(|key| self.open.get(&key));
        let Some(id) = id else { return carrier.or_else(|| self.owner_of_anonymous(reply)) };
        if let Some(request) = carried {
            let is_error_body = request.failing_status.is_some() && reply.error().is_some();
            if request.id.as_ref() == Some(id) || (is_error_body && !request.is_in_batch) {
                return carrier;
            }
        }
        if let Some(key) = self.by_id.get(&(Direction::ToServer, id.clone())) {
            return Some(*key);
        }
        let request = carried?;
        // The Python SDK gives its transport's errors the id "server-error".
        let is_new_error = reply.error().is_some() && !self.answered_ids.contains(id);
        if !request.is_in_batch && (!request.is_streamed || is_new_error) { carrier } else { None }
    }

    fn owner_of_anonymous(&self, reply: &Message) -> Option<Key> {
        let Some(error) = reply.error() else {
            // A result is never a complaint about older input, so it can only be for the very last message.
            let last = self.recent_suspects().next()?;
            return if last.position == self.client_messages { Some(last.key) } else { None };
        };
        // Such errors may come late and out of order, so the code says which frame is meant.
        let code = error.code();
        let fitting = if code == Some(rpc::PARSE_ERROR) { SuspectKind::NotJson } else { SuspectKind::NotMessage };
        let suspect = self.recent_suspects().find(|suspect| suspect.kind == fitting);
        if let Some(suspect) = suspect.or_else(|| self.recent_suspects().next()) {
            return Some(suspect.key);
        }
        let says_unreadable = matches!(code, Some(rpc::PARSE_ERROR | rpc::INVALID_REQUEST));
        if says_unreadable && !self.has_sent_non_request { self.only_awaited() } else { None }
    }

    /// The suspects that are still open and not too old, newest first.
    fn recent_suspects(&self) -> impl Iterator<Item = &Suspect> {
        self.suspects.iter().rev().filter(|suspect| {
            let max_age = if suspect.kind == SuspectKind::Probe { MAX_PROBE_AGE } else { MAX_RECENT as u64 };
            self.client_messages - suspect.position <= max_age && self.open.contains_key(&suspect.key)
        })
    }

    fn only_awaited(&self) -> Option<Key> {
        if self.awaited.len() == 1 { self.awaited.first().copied() } else { None }
    }

    /// Takes a request out of every index. A newer one with the same id, token or exchange keeps its place there.
    fn close(&mut self, key: Key) -> Option<Open<T>> {
        let request = self.open.remove(&key)?;
        if let Some(id) = &request.id {
            unindex(&mut self.by_id, (request.direction, id.clone()), key);
        }
        if request.token != request.id
            && let Some(token) = &request.token
        {
            unindex(&mut self.by_token, (request.direction, token.clone()), key);
        }
        if let Some(exchange) = request.exchange
            && self.by_exchange.get(&exchange) == Some(&key)
        {
            self.by_exchange.remove(&exchange);
        }
        self.awaited.remove(&key);
        self.abandoned.remove(&key);
        Some(request)
    }
}

fn unindex(index: &mut KeysById, name: (Direction, LooseId), key: Key) {
    if let Entry::Occupied(entry) = index.entry(name)
        && *entry.get() == key
    {
        entry.remove();
    }
}

fn remember<T>(recent: &mut VecDeque<T>, item: T) {
    if recent.len() == MAX_RECENT {
        recent.pop_front();
    }
    recent.push_back(item);
}
