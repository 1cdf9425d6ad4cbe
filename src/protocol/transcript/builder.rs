//! Builds the conversation of one connection from its events, in one pass.

use std::collections::HashMap;

use super::{
    Conversation, NotedDefect, Probe, ServerMessage, StderrLine, Turn,
    compact::{Heads, Slot},
};
use crate::{
    protocol::{
        Revision, TransportKind,
        event::{Direction, Event, EventKind},
        meta, negotiate,
        pairing::{Fact, Pairing, Traffic},
        rpc,
        wire::{Message, RequestHead, Role, data_value},
    },
    support::{fingerprint::Fingerprint, json::Json},
};

/// How many of the newest open requests are considered for a message that names none.
const MAX_PRESUMED: usize = 8;

/// Turns are named by their index in the conversation.
pub(super) struct Builder {
    pub conversation: Conversation,
    pub is_opened: bool,
    /// The messages that were added since the caller last emptied this.
    pub new_messages: Vec<Slot>,
    heads: Heads,
    position: usize,
    pairing: Pairing<usize>,
    /// These two hold answered turns too, since a stream or progress may outlast the reply.
    by_exchange: HashMap<u64, usize>,
    by_token: HashMap<Fingerprint, usize>,
    /// The exchanges that are marked as probes. A mark may come before its turn.
    probes: HashMap<u64, Probe>,
}

impl Builder {
    pub fn new() -> Self {
        let conversation = Conversation {
            transport: TransportKind::Stdio,
            revision: None,
            turns: Vec::new(),
            server_messages: Vec::new(),
            batches: Vec::new(),
            defects: Vec::new(),
            stderr: Vec::new(),
            input_ended: None,
            exit: None,
            last_at: Default::default(),
            probe: None,
        };
        Self {
            conversation,
            is_opened: false,
            new_messages: Vec::new(),
            heads: Heads::default(),
            position: 0,
            // Every turn is kept anyway, so a limit would save nothing.
            pairing: Pairing::new(usize::MAX),
            by_exchange: HashMap::new(),
            by_token: HashMap::new(),
            probes: HashMap::new(),
        }
    }

    pub fn add(&mut self, event: &Event) {
        self.position += 1;
        self.conversation.last_at = event.at;
        let carrier = event.exchange.and_then(|exchange| self.by_exchange.get(&exchange).copied());
        self.add_defects(event, carrier);
        if let Some(traffic) = Traffic::of(event) {
            match traffic.direction {
                Direction::ToServer => self.add_client_frame(event, traffic, carrier),
                Direction::ToClient => self.add_server_frame(event, traffic, carrier),
            }
            return;
        }
        match &event.kind {
            EventKind::Opened { transport, .. } => {
                self.conversation.transport = *transport;
                self.is_opened = true;
            }
            EventKind::Request(head) => self.add_request_head(event, head, carrier),
            EventKind::Response(head) => {
                self.pairing.add_head(event.exchange, head);
            }
            EventKind::Stderr(line) => {
                self.conversation.stderr.push(StderrLine { position: self.position, bytes: line.clone() });
            }
            EventKind::End(Direction::ToServer, _) => {
                self.conversation.input_ended.get_or_insert(event.at);
            }
            EventKind::Note(note) => self.add_mark(note, event.exchange),
            EventKind::Exit(exit) => self.conversation.exit = Some((event.at, exit.clone())),
            _ => {}
        }
        if let Some(index) = carrier {
            add_to_response(&mut self.conversation.turns[index], event, &mut self.heads);
        }
    }

    fn add_defects(&mut self, event: &Event, carrier: Option<usize>) {
        let (side, defects) = event.defects();
        for defect in defects {
            let frame = if let EventKind::Frame(_, frame) = &event.kind { Some(frame.clone()) } else { None };
            self.conversation.defects.push(NotedDefect {
                defect: defect.clone(),
                side,
                position: self.position,
                frame,
                carrier,
                open_turn: self.presumed_turn(),
                is_after_input: self.conversation.input_ended.is_some(),
            });
        }
    }

    fn add_mark(&mut self, note: &str, exchange: Option<u64>) {
        let Some(probe) = Probe::of_note(note) else { return };
        if let Some(exchange) = exchange {
            self.probes.insert(exchange, probe);
        } else {
            self.conversation.probe = Some(probe);
        }
    }

    fn start_turn(&mut self, event: &Event) -> usize {
        let index = self.conversation.turns.len();
        if let Some(exchange) = event.exchange {
            self.by_exchange.entry(exchange).or_insert(index);
        }
        self.conversation.turns.push(Turn { sent: self.position, at: event.at, ..Turn::default() });
        index
    }

    fn add_request_head(&mut self, event: &Event, head: &RequestHead, carrier: Option<usize>) {
        let index = carrier.unwrap_or_else(|| self.start_turn(event));
        let turn = &mut self.conversation.turns[index];
        // A redirect repeats the request, but a GET that resumes its stream does not replace it.
        if carrier.is_none() || turn.is_http(head.method.as_str()) {
            let http = turn.http.get_or_insert_default();
            http.request = Some(self.heads.request(head));
            http.response = None;
        }
    }

    /// On HTTP, the turn of a frame's first message began with the request's head. Any other is a turn of its own.
    fn add_client_frame(&mut self, event: &Event, traffic: Traffic<'_>, carrier: Option<usize>) {
        let mut index = carrier.unwrap_or_else(|| self.start_turn(event));
        if traffic.frame.messages.is_empty() {
            self.conversation.turns[index].odd_frame = Some(traffic.frame.clone());
            self.pairing.add_unreadable(traffic, || index);
        }
        for (place, message) in traffic.frame.messages.iter().enumerate() {
            if place > 0 {
                index = self.start_turn(event);
            }
            let turn = &mut self.conversation.turns[index];
            let is_whole_frame =
                message.json.view().text().as_bytes().as_ptr_range() == traffic.frame.bytes.as_ptr_range();
            turn.odd_frame = (!is_whole_frame).then(|| traffic.frame.clone());
            turn.message = Some(message.clone());
            if is_whole_frame {
                self.new_messages.push(Slot::Sent { turn: index });
            }
            if let Some(token) = message.meta(meta::PROGRESS_TOKEN) {
                self.by_token.insert(Fingerprint::of(Message::normalize_id(token)), index);
            }
            self.pairing.add_message(traffic, message, || index);
        }
    }

    fn add_server_frame(&mut self, event: &Event, traffic: Traffic<'_>, carrier: Option<usize>) {
        // The server's requests are no turns, so the value that they get in the pairing is never read.
        let no_turn = || usize::MAX;
        if traffic.frame.messages.is_empty() {
            self.pairing.add_unreadable(traffic, no_turn);
        } else if traffic.frame.is_batch {
            self.conversation.batches.push(traffic.frame.clone());
        }
        for message in &traffic.frame.messages {
            match (self.pairing.add_message(traffic, message, no_turn), carrier) {
                (Fact::Reply(paired), _) => self.set_reply(paired.value, event, message),
                // The rules need to see that a notification, or a reply of the client's, was answered.
                (Fact::ErrorWithoutRequest | Fact::Unmatched, Some(index)) if self.is_unanswered_non_request(index) => {
                    self.set_reply(index, event, message);
                }
                _ => self.add_server_message(message, carrier),
            }
        }
    }

    fn is_unanswered_non_request(&self, index: usize) -> bool {
        let turn = &self.conversation.turns[index];
        turn.message.is_some() && !turn.is_request() && turn.reply.is_none()
    }

    fn set_reply(&mut self, index: usize, event: &Event, reply: &Message) {
        let turn = &mut self.conversation.turns[index];
        turn.reply = Some(reply.clone());
        self.new_messages.push(Slot::Reply { turn: index });
        turn.answered = Some(self.position);
        turn.latency = event.at.saturating_sub(turn.at);
    }

    fn add_server_message(&mut self, message: &Message, carrier: Option<usize>) {
        let tied = self.tied_turn(message, carrier);
        let turn = match (tied, carrier) {
            (Some(index), _) => Some(index),
            (None, Some(index)) if message.role == Role::Response => Some(index),
            _ => self.presumed_turn(),
        };
        let received =
            ServerMessage { position: self.position, message: message.clone(), turn, is_tied: tied.is_some() };
        self.new_messages.push(Slot::FromServer { index: self.conversation.server_messages.len() });
        self.conversation.server_messages.push(received);
    }

    /// The turn whose token or subscription a message names, or whose POST it came in response to.
    fn tied_turn(&self, message: &Message, carrier: Option<usize>) -> Option<usize> {
        if let Some(token) = message.param(meta::PROGRESS_TOKEN)
            && let Some(index) = self.by_token.get(&Fingerprint::of(Message::normalize_id(token)))
        {
            return Some(*index);
        }
        if let Some(id) = message.meta(meta::SUBSCRIPTION)
            && let Some(key) = self.pairing.find(Direction::ToServer, id)
        {
            return self.pairing.get(key).copied();
        }
        carrier.filter(|index| self.conversation.turns[*index].frame().is_some())
    }

    /// The newest request that the server is working on.
    fn presumed_turn(&self) -> Option<usize> {
        let mut newest = self.pairing.awaited().rev().take(MAX_PRESUMED).copied();
        newest.find(|index| {
            !matches!(&*self.conversation.turns[*index].method(), "subscriptions/listen" | "server/discover")
        })
    }

    pub fn finish(mut self) -> Option<Conversation> {
        if !self.is_opened {
            return None;
        }
        for (exchange, probe) in &self.probes {
            if let Some(index) = self.by_exchange.get(exchange) {
                self.conversation.turns[*index].probe = Some(*probe);
            }
        }
        self.conversation.revision = revision_of(&self.conversation.turns);
        self.conversation.turns.shrink_to_fit();
        Some(self.conversation)
    }
}

/// Adds what an event shows of a turn's HTTP response.
fn add_to_response(turn: &mut Turn, event: &Event, heads: &mut Heads) {
    match &event.kind {
        EventKind::Response(head) if turn.response.is_none() => {
            let http = turn.http.get_or_insert_default();
            http.response = Some(heads.response(head));
            http.responded_at = Some(event.at);
        }
        EventKind::Body(Direction::ToClient, body) => turn.http.get_or_insert_default().body = Some(body.clone()),
        EventKind::SseLine(line) if data_value(line).is_none_or(<[u8]>::is_empty) => {
            turn.http.get_or_insert_default().sse_fields.push(line.clone());
        }
        EventKind::End(Direction::ToClient, _) => turn.http.get_or_insert_default().ended_at = Some(event.at),
        _ => {}
    }
}

/// The revision that the handshake settled on, or else that of the first request which the server accepted.
fn revision_of(turns: &[Turn]) -> Option<Revision> {
    if let Some(result) = turns.iter().filter(|turn| turn.method() == "initialize").find_map(Turn::result) {
        let (revision, _) = negotiate::settle(result, Revision::NEWEST_WITH_HANDSHAKE, None).ok()?;
        return Some(revision);
    }
    turns.iter().filter(|turn| proves_its_revision(turn)).find_map(stated_revision)
}

fn proves_its_revision(turn: &Turn) -> bool {
    if turn.method() != "server/discover" {
        return turn.result().is_some();
    }
    // An older server may answer an unknown method with an empty result.
    let lists_versions = turn.result().is_some_and(|result| result.get("supportedVersions").is_some());
    lists_versions || turn.code() == Some(rpc::HEADER_MISMATCH)
}

fn stated_revision(turn: &Turn) -> Option<Revision> {
    let stated = turn.meta(meta::VERSION).map(Json::plain).or_else(|| turn.header("mcp-protocol-version"))?;
    stated.parse().ok()
}
