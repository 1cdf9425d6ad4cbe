//! A stream of events as a timeline: requests paired with replies, and a summary for each method.
//!
//! It keeps only what is still open, so a recording of any length fits in memory.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use hdrhistogram::Histogram;
use http::StatusCode;
use indexmap::{IndexMap, IndexSet};

use crate::{
    protocol::{
        Revision,
        event::{Direction, Event, EventKind},
        meta, negotiate, shape,
        wire::{Defect, DefectKind, Message, Role},
    },
    support::{secret::mask_url, text::preview},
};

/// Past these, the oldest requests are reported as unanswered and further methods share a row.
const MAX_OPEN: usize = 20_000;
const MAX_METHODS: usize = 200;

#[derive(Clone)]
pub struct Call {
    pub at: Duration,
    connection: u64,
    /// The connection's place among those of the recording, from 1.
    pub ordinal: usize,
    pub direction: Direction,
    pub request: Message,
    pub reply: Option<Message>,
    /// An HTTP status that refused it.
    pub status: Option<StatusCode>,
    /// The start of that refusal's body.
    pub body: Option<String>,
    pub latency: Option<Duration>,
    pub progress: usize,
    exchange: Option<u64>,
}

impl Call {
    pub fn is_unanswered(&self) -> bool {
        self.reply.is_none() && self.status.is_none()
    }

    pub fn is_error(&self) -> bool {
        self.status.is_some()
            || self.reply.as_ref().is_some_and(|reply| reply.result().is_none_or(|result| result.flag("isError")))
    }
}

pub enum Entry {
    Call(Call),
    Notice(Duration, Direction, Message),
    Defect(Duration, Direction, Defect),
    /// A connection, a line of stderr, an exit and the like. The flag marks a failure.
    Remark(Duration, String, bool),
}

pub struct Tally {
    pub calls: u64,
    pub errors: u64,
    pub unanswered: u64,
    /// In microseconds.
    pub latencies: Histogram<u64>,
    pub slowest: Duration,
}

type Key = (u64, Direction, String);

#[derive(Default)]
pub struct Timeline {
    open: HashMap<Key, Call>,
    /// Requests in the order of their times, until `newly_waiting` has passed them.
    unannounced: VecDeque<(Duration, Key)>,
    by_exchange: HashMap<u64, Key>,
    by_token: HashMap<(u64, String), Key>,
    /// The last HTTP request, in case it carries no message.
    bare_requests: HashMap<u64, String>,
    revisions: HashMap<u64, Revision>,
    ordinals: IndexSet<u64>,
    pub tallies: IndexMap<String, Tally>,
    ready: Vec<Entry>,
}

/// What tells the later connections of a recording from its first.
pub fn tag(ordinal: usize) -> String {
    if ordinal == 1 { String::new() } else { format!("[{ordinal}] ") }
}

fn token_of(request: &Message) -> Option<String> {
    request.meta(meta::PROGRESS_TOKEN).map(Message::loose)
}

impl Timeline {
    /// The entries that an event completes.
    pub fn add(&mut self, event: &Event) -> std::vec::Drain<'_, Entry> {
        let (direction, defects) = event.defects();
        // These are found again below, so that a tapped recording has them too.
        let is_derived = |kind| {
            matches!(kind, DefectKind::Shape | DefectKind::NullField | DefectKind::Unsolicited | DefectKind::IdChanged)
        };
        self.ready.extend(
            defects
                .iter()
                .filter(|defect| !is_derived(defect.kind))
                .map(|defect| Entry::Defect(event.at, direction, defect.clone())),
        );
        let carried = event.exchange.and_then(|exchange| self.by_exchange.get(&exchange)).cloned();
        let mut remark = |text: String, is_failure| self.ready.push(Entry::Remark(event.at, text, is_failure));
        match &event.kind {
            EventKind::Frame(direction, frame) => {
                frame.messages.iter().for_each(|message| self.add_message(event, *direction, message, carried.as_ref()))
            }
            EventKind::Opened { transport, server } => {
                let ordinal = self.ordinals.insert_full(event.connection).0 + 1;
                remark(format!("{}{transport}: {server}", tag(ordinal)), false);
            }
            EventKind::Stderr(line) => remark(format!("stderr: {}", preview(line, 2000)), false),
            EventKind::Note(note) => remark(note.clone(), false),
            EventKind::End(_, Some(error)) => remark(format!("the stream broke: {error}"), true),
            EventKind::Exit(exit) => {
                remark(format!("the server {exit}"), *exit != crate::support::os::Exit::Status(0));
                self.close(|call| call.connection == event.connection);
            }
            EventKind::Request(head) if self.bare_requests.len() < MAX_OPEN => {
                self.bare_requests.extend(
                    event.exchange.map(|exchange| (exchange, format!("{} {}", head.method, mask_url(&head.url)))),
                );
            }
            EventKind::Response(head) => {
                let (asked, is_refusal) = (
                    event.exchange.and_then(|exchange| self.bare_requests.remove(&exchange)),
                    head.status.as_u16() >= 400,
                );
                match (carried.and_then(|key| self.open.get_mut(&key)), asked) {
                    (Some(call), _) if is_refusal => {
                        (call.status, call.latency) = (Some(head.status), Some(event.at.saturating_sub(call.at)))
                    }
                    (None, Some(asked)) if is_refusal || !asked.starts_with("POST") => remark(
                        format!("{asked} → {}", head.status),
                        is_refusal && head.status != StatusCode::METHOD_NOT_ALLOWED,
                    ),
                    _ => {}
                }
            }
            EventKind::Body(Direction::ToClient, body) => {
                if let Some(key) = carried
                    && let Some(call) = self.open.get_mut(&key).filter(|call| call.status.is_some())
                {
                    call.body = Some(preview(body, 160)).filter(|body| !body.is_empty());
                    self.end(&key);
                }
            }
            _ => {}
        }
        self.ready.drain(..)
    }

    fn add_message(&mut self, event: &Event, direction: Direction, message: &Message, carried: Option<&Key>) {
        let key = |direction| (event.connection, direction, message.loose_id().unwrap_or_default());
        match message.role {
            Role::Request => {
                let key = key(direction);
                self.end(&key);
                if self.open.len() == MAX_OPEN {
                    self.close(|_| true);
                }
                let exchange = event.exchange.filter(|_| direction == Direction::ToServer);
                self.by_exchange.extend(exchange.map(|exchange| (exchange, key.clone())));
                self.by_token.extend(token_of(message).map(|token| ((event.connection, token), key.clone())));
                let call = Call {
                    at: event.at,
                    connection: event.connection,
                    direction,
                    request: message.clone(),
                    reply: None,
                    status: None,
                    body: None,
                    ordinal: self.ordinals.get_index_of(&event.connection).map_or(1, |index| index + 1),
                    latency: None,
                    progress: 0,
                    exchange,
                };
                self.unannounced.push_back((event.at, key.clone()));
                self.open.insert(key, call);
            }
            Role::Notification => {
                let token = message.param(meta::PROGRESS_TOKEN).map(|token| (event.connection, Message::loose(token)));
                match token.and_then(|token| self.open.get_mut(self.by_token.get(&token)?)) {
                    Some(call) => call.progress += 1,
                    None => self.ready.push(Entry::Notice(event.at, direction, message.clone())),
                }
            }
            Role::Response => {
                let key = Some(key(direction.reverse())).filter(|key| self.open.contains_key(key)).or(carried.cloned());
                let Some((key, call)) = key.as_ref().and_then(|key| Some((key, self.open.get_mut(key)?))) else {
                    let defect = Defect::new(
                        DefectKind::Unsolicited,
                        format!("a reply matches no open request: {}", preview(message.json.view().text(), 200)),
                    );
                    return self.ready.push(Entry::Defect(event.at, direction, defect));
                };
                (call.reply, call.latency) = (Some(message.clone()), Some(event.at.saturating_sub(call.at)));
                let request = call.request.clone();
                self.end(key);
                let defects = self
                    .inspect(event.connection, &request, message)
                    .into_iter()
                    .filter(|_| direction == Direction::ToClient);
                self.ready.extend(defects.map(|defect| Entry::Defect(event.at, direction, defect)));
            }
        }
    }

    fn inspect(&mut self, connection: u64, request: &Message, reply: &Message) -> Vec<Defect> {
        let Some(result) = reply.result() else { return Vec::new() };
        let method = request.method();
        if method == "initialize" {
            self.revisions.extend(
                negotiate::settle(result, Revision::NEWEST_WITH_HANDSHAKE, None)
                    .map(|(revision, _)| (connection, revision)),
            );
        }
        let stated = || request.meta(meta::VERSION)?.plain().parse().ok();
        let shapes = self
            .revisions
            .get(&connection)
            .copied()
            .or_else(stated)
            .map(|revision| shape::of_result(revision, &method, result, 3));
        request.id().and_then(|id| reply.id_defect(id)).into_iter().chain(shapes.into_iter().flatten()).collect()
    }

    fn end(&mut self, key: &Key) {
        let Some(call) = self.open.remove(key) else { return };
        call.exchange.and_then(|exchange| self.by_exchange.remove(&exchange));
        if !self.by_token.is_empty() {
            token_of(&call.request).and_then(|token| self.by_token.remove(&(call.connection, token)));
        }
        self.ready.push(Entry::Call(call));
    }

    fn close(&mut self, is_over: impl Fn(&Call) -> bool) {
        let mut keys: Vec<(Duration, Key)> =
            self.open.iter().filter(|(_, call)| is_over(call)).map(|(key, call)| (call.at, key.clone())).collect();
        keys.sort_by_key(|(at, _)| *at);
        keys.iter().for_each(|(_, key)| self.end(key));
    }

    /// The requests that are still open at the end.
    pub fn finish(&mut self) -> std::vec::Drain<'_, Entry> {
        self.close(|_| true);
        self.ready.drain(..)
    }

    /// The requests from before this time that are still open, each given once.
    pub fn newly_waiting(&mut self, before: Duration) -> Vec<Call> {
        let earlier = std::iter::from_fn(|| self.unannounced.pop_front_if(|(at, _)| *at < before));
        let open = earlier.filter_map(|(at, key)| self.open.get(&key).filter(|call| call.at == at));
        open.cloned().collect()
    }

    pub fn tally(&mut self, call: &Call) {
        let method = call.request.method();
        let name =
            if self.tallies.len() < MAX_METHODS || self.tallies.contains_key(&*method) { &*method } else { "(others)" };
        let new = || Tally {
            calls: 0,
            errors: 0,
            unanswered: 0,
            slowest: Duration::ZERO,
            latencies: Histogram::new(3).expect("three digits is a valid precision"),
        };
        let index =
            self.tallies.get_index_of(name).unwrap_or_else(|| self.tallies.insert_full(name.to_owned(), new()).0);
        let tally = &mut self.tallies[index];
        tally.calls += 1;
        tally.slowest = tally.slowest.max(call.latency.unwrap_or_default());
        tally.errors += u64::from(call.is_error());
        tally.unanswered += u64::from(call.is_unanswered());
        let _ = call.latency.map(|latency| tally.latencies.record(latency.as_micros() as u64));
    }
}
