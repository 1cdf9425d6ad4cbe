//! The events of each connection, put together as requests with their replies.

use std::{borrow::Cow, collections::HashMap, time::Duration};

use bytes::Bytes;
use indexmap::IndexMap;
use serde::de::IgnoredAny;

use super::event::{Direction, Event, EventKind};
use crate::{
    protocol::{
        Revision, TransportKind, meta, negotiate, rpc,
        wire::{Defect, Frame, Message, RequestHead, ResponseHead, Role},
    },
    support::{json::Json, os::Exit},
};

/// One thing that the client sent, with all that came of it.
#[derive(Default)]
pub struct Turn {
    /// The position of its event in the conversation, and that of its reply's.
    pub sent: usize,
    pub answered: Option<usize>,
    pub at: Duration,
    pub latency: Duration,
    pub frame: Option<Frame>,
    /// `None` for unreadable bytes, and for an HTTP request with no message.
    pub message: Option<Message>,
    pub reply: Option<Message>,
    pub request: Option<RequestHead>,
    pub response: Option<ResponseHead>,
    /// A response body that is not MCP.
    pub body: Option<Bytes>,
    /// The lines of its event stream other than data.
    pub sse_fields: Vec<Bytes>,
    pub has_ended: bool,
}

impl Turn {
    pub fn method(&self) -> Cow<'_, str> {
        self.message.as_ref().map(Message::method).unwrap_or_default()
    }

    pub fn is_request(&self) -> bool {
        self.message.as_ref().is_some_and(|message| message.role == Role::Request)
    }

    pub fn is_unreadable(&self) -> bool {
        self.frame.is_some() && self.message.is_none()
    }

    pub fn param(&self, key: &str) -> Option<Json<'_>> {
        self.message.as_ref()?.param(key)
    }

    pub fn meta(&self, key: &str) -> Option<Json<'_>> {
        self.message.as_ref()?.meta(key)
    }

    pub fn subject(&self) -> Cow<'_, str> {
        self.message.as_ref().and_then(Message::subject).unwrap_or_default()
    }

    pub fn result(&self) -> Option<Json<'_>> {
        self.reply.as_ref()?.result()
    }

    pub fn code(&self) -> Option<i64> {
        self.reply.as_ref()?.error()?.code()
    }

    pub fn status(&self) -> Option<u16> {
        self.response.as_ref().map(|head| head.status.as_u16())
    }

    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        self.request.as_ref()?.header(name)
    }

    pub fn response_header(&self, name: &str) -> Option<Cow<'_, str>> {
        self.response.as_ref()?.header(name)
    }

    pub fn is_http(&self, method: &str) -> bool {
        self.request.as_ref().is_some_and(|head| head.method == method)
    }

    pub fn is_stateless(&self) -> bool {
        self.meta(meta::VERSION).is_some()
    }

    /// Whether the request was open at this position.
    pub fn is_open_at(&self, position: usize) -> bool {
        self.sent < position && self.answered.is_none_or(|answered| position <= answered)
    }
}

/// A message from the server that is no turn's reply.
pub struct ServerMessage {
    pub position: usize,
    pub message: Message,
    /// The turn whose response carried it or whose token it names, or else the newest open one.
    pub turn: Option<usize>,
    /// Whether `turn` is known and not presumed.
    pub is_tied: bool,
}

pub struct Conversation {
    pub transport: TransportKind,
    pub revision: Option<Revision>,
    pub turns: Vec<Turn>,
    pub heard: Vec<ServerMessage>,
    /// The server's frames that were JSON arrays.
    pub batches: Vec<Frame>,
    /// Each with the direction of the traffic that has it, and its turn.
    pub defects: Vec<(Direction, Defect, Option<usize>)>,
    pub input_ended: Option<Duration>,
    pub exit: Option<(Duration, Exit)>,
    pub last_at: Duration,
}

impl Conversation {
    /// The turns that belong to its era. The others only asked which era that is.
    pub fn own_turns(&self) -> impl Iterator<Item = &Turn> {
        self.turns.iter().filter(|turn| !self.is_foreign(turn))
    }

    pub fn is_foreign(&self, turn: &Turn) -> bool {
        match self.revision.map(|revision| revision.has().handshake) {
            Some(true) => turn.is_stateless(),
            Some(false) => turn.method() == "initialize",
            None => turn.result().is_none(),
        }
    }

    pub fn calls<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a Turn> {
        self.own_turns().filter(move |turn| turn.method() == method)
    }

    /// The result in which the server introduced itself.
    pub fn greeting(&self) -> Option<Json<'_>> {
        self.calls("initialize").chain(self.calls("server/discover")).find_map(Turn::result)
    }
}

#[derive(Default)]
struct Builder {
    transport: Option<TransportKind>,
    turns: Vec<Turn>,
    heard: Vec<ServerMessage>,
    batches: Vec<Frame>,
    defects: Vec<(Direction, Defect, Option<usize>)>,
    by_exchange: HashMap<u64, usize>,
    /// The unanswered requests, oldest first.
    open: IndexMap<String, usize>,
    by_token: HashMap<String, usize>,
    position: usize,
    input_ended: Option<Duration>,
    exit: Option<(Duration, Exit)>,
    last_at: Duration,
}

pub fn conversations<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<Conversation> {
    let mut builders: IndexMap<u64, Builder> = IndexMap::new();
    events.into_iter().for_each(|event| builders.entry(event.connection).or_default().add(event));
    builders.into_values().filter_map(Builder::finish).collect()
}

impl Builder {
    fn add(&mut self, event: &Event) {
        (self.position, self.last_at) = (self.position + 1, event.at);
        let carrier = event.exchange.and_then(|exchange| self.by_exchange.get(&exchange).copied());
        let (direction, defects) = event.defects();
        self.defects.extend(defects.iter().map(|defect| (direction, defect.clone(), carrier)));
        match (&event.kind, carrier.map(|index| &mut self.turns[index])) {
            (EventKind::Opened { transport, .. }, _) => self.transport = Some(*transport),
            // A redirect repeats the request, but a GET that resumes its stream does not replace it.
            (EventKind::Request(head), Some(turn)) if turn.is_http(head.method.as_str()) => {
                (turn.request, turn.response) = (Some(head.clone()), None)
            }
            (EventKind::Request(head), None) => self.start(event).request = Some(head.clone()),
            (EventKind::Response(head), Some(turn)) => _ = turn.response.get_or_insert_with(|| head.clone()),
            (EventKind::Body(Direction::ToClient, body), Some(turn)) => turn.body = Some(body.clone()),
            (EventKind::SseLine(line), Some(turn))
                if crate::protocol::wire::data_value(line).is_none_or(<[u8]>::is_empty) =>
            {
                turn.sse_fields.push(line.clone())
            }
            (EventKind::End(Direction::ToClient, _), Some(turn)) => turn.has_ended = true,
            (EventKind::End(Direction::ToServer, _), _) => self.input_ended = self.input_ended.or(Some(event.at)),
            (EventKind::Exit(exit), _) => self.exit = Some((event.at, exit.clone())),
            (EventKind::Frame(Direction::ToServer, frame), _) => self.add_sent(event, frame, carrier),
            (EventKind::Frame(Direction::ToClient, frame), _) => {
                self.batches.extend((frame.is_batch && !frame.messages.is_empty()).then(|| frame.clone()));
                frame.messages.iter().for_each(|message| self.add_heard(event, message, carrier));
            }
            _ => {}
        }
    }

    fn start(&mut self, event: &Event) -> &mut Turn {
        if let Some(exchange) = event.exchange {
            self.by_exchange.entry(exchange).or_insert(self.turns.len());
        }
        self.turns.push_mut(Turn { sent: self.position, at: event.at, ..Turn::default() })
    }

    fn add_sent(&mut self, event: &Event, frame: &Frame, mut carrier: Option<usize>) {
        for message in frame.messages.iter().map(Some).chain(frame.messages.is_empty().then_some(None)) {
            let index = carrier.take().unwrap_or_else(|| {
                self.start(event);
                self.turns.len() - 1
            });
            let turn = &mut self.turns[index];
            (turn.frame, turn.message) = (Some(frame.clone()), message.cloned());
            self.open.extend(message.filter(|_| turn.is_request()).and_then(Message::loose_id).map(|id| (id, index)));
            self.by_token.extend(turn.meta(meta::PROGRESS_TOKEN).map(|token| (Message::loose(token), index)));
        }
    }

    /// The turn that a reply answers: by the response that carried it, by its id, or as an error about unreadable input.
    fn owner(&self, reply: &Message, carrier: Option<usize>) -> Option<usize> {
        let is_whole = |turn: &Turn| {
            turn.reply.is_none() && turn.frame.as_ref().is_some_and(|frame| !frame.is_batch || reply.id().is_none())
        };
        let by_response = carrier.filter(|index| is_whole(&self.turns[*index]));
        let by_id = || self.open.get(&reply.loose_id()?).copied();
        by_response.or_else(by_id).or_else(|| self.provoker(reply))
    }

    /// What an error with no id is about. It may come late, and after the errors for what was sent later.
    fn provoker(&self, reply: &Message) -> Option<usize> {
        const NEAR: usize = 4;
        const FAR: usize = 64;
        let is_parse_error = reply.error().filter(|_| reply.id().is_none())?.code() == Some(rpc::PARSE_ERROR);
        let unanswered = |most| self.turns.iter().enumerate().rev().take(most).filter(|(_, turn)| turn.reply.is_none());
        let is_odd = |turn: &Turn| turn.is_unreadable() || turn.frame.as_ref().is_some_and(|frame| frame.is_batch);
        let odd = || unanswered(FAR).filter(|(_, turn)| is_odd(turn));
        let is_not_json = |turn: &Turn| {
            turn.frame.as_ref().is_some_and(|frame| serde_json::from_slice::<IgnoredAny>(&frame.bytes).is_err())
        };
        let fitting = odd().find(|(_, turn)| is_not_json(turn) == is_parse_error);
        let first_probe = || unanswered(NEAR).find(|(index, turn)| *index == 0 && turn.method() == "server/discover");
        fitting.or_else(|| odd().next()).or_else(first_probe).map(|(index, _)| index)
    }

    fn add_heard(&mut self, event: &Event, message: &Message, carrier: Option<usize>) {
        if let Some(index) = (message.role == Role::Response).then(|| self.owner(message, carrier)).flatten() {
            let turn = &mut self.turns[index];
            (turn.reply, turn.answered, turn.latency) =
                (Some(message.clone()), Some(self.position), event.at.saturating_sub(turn.at));
            turn.message.as_ref().and_then(Message::loose_id).and_then(|id| self.open.shift_remove(&id));
            return;
        }
        let token = message.param(meta::PROGRESS_TOKEN).and_then(|token| self.by_token.get(&Message::loose(token)));
        let subscription = message.meta(meta::SUBSCRIPTION).and_then(|id| self.open.get(&Message::loose(id)));
        let tied = token.or(subscription).copied().or(carrier.filter(|index| self.turns[*index].frame.is_some()));
        let newest = || {
            self.open.values().rev().take(8).copied().find(|index| {
                self.turns[*index].method() != "subscriptions/listen"
                    && self.turns[*index].method() != "server/discover"
            })
        };
        let turn = tied.or(carrier.filter(|_| message.role == Role::Response)).or_else(newest);
        self.heard.push(ServerMessage {
            position: self.position,
            message: message.clone(),
            turn,
            is_tied: tied.is_some(),
        });
    }

    fn revision(&self) -> Option<Revision> {
        let handshake = self.turns.iter().filter(|turn| turn.method() == "initialize").find_map(Turn::result);
        if let Some(result) = handshake {
            return negotiate::settle(result, Revision::NEWEST_WITH_HANDSHAKE, None).ok().map(|(revision, _)| revision);
        }
        let proves = |turn: &&Turn| match turn.method().as_ref() {
            "server/discover" => {
                turn.result().is_some_and(|result| result.get("supportedVersions").is_some())
                    || turn.code() == Some(rpc::HEADER_MISMATCH)
            }
            _ => turn.result().is_some(),
        };
        let mut answered = self.turns.iter().filter(proves);
        answered.find_map(|turn| {
            turn.meta(meta::VERSION).map(Json::plain).or_else(|| turn.header("mcp-protocol-version"))?.parse().ok()
        })
    }

    fn finish(self) -> Option<Conversation> {
        let revision = self.revision();
        let Self { transport, turns, heard, batches, defects, input_ended, exit, last_at, .. } = self;
        Some(Conversation {
            transport: transport?,
            revision,
            turns,
            heard,
            batches,
            defects,
            input_ended,
            exit,
            last_at,
        })
    }
}
