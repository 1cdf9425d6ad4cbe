//! The frame of each finding, and what triggered it.
//!
//! A rule may give both, or only the frame, or only a subject. [`Evidence::complete`] adds what is missing, so that a
//! rule on a listed tool need not carry the reply and the request that listed it.

use std::collections::HashMap;

use super::{facts::Facts, finding::Finding, probe_value, subject::Subject, turns::is_ping};
use crate::{
    protocol::{
        catalogue::ListKind,
        event::Direction,
        transcript::{Conversation, NotedDefect, Turn},
        wire::{DefectSubject, Message},
    },
    support::{
        json::Json,
        secret::{mask_url, share_bytes, share_json, share_text},
        text::preview,
    },
};

pub const END_OF_INPUT: &str = "(the end of stdin)";
const MAX_FRAME_CHARS: usize = 400;
/// The headers that a probe may be about. None holds a credential.
const PROBED_HEADERS: [&str; 5] = ["origin", "content-type", "accept", "mcp-protocol-version", "mcp-name"];

/// Where a value's text lies in memory. Every view of a message points into that message's one buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    address: usize,
}

impl Place {
    pub fn of(json: Json<'_>) -> Self {
        Self { address: json.text().as_ptr().addr() }
    }

    fn is_in(self, json: Json<'_>) -> bool {
        json.text().as_bytes().as_ptr_range().contains(&std::ptr::without_provenance(self.address))
    }
}

/// A message of the server's, and the turn that led to it.
struct Triggered<'a> {
    start: Place,
    length: usize,
    turn: &'a Turn,
}

/// An index of one conversation, which is built only if it has a finding.
pub struct Evidence<'a> {
    /// Sorted by their start.
    messages: Vec<Triggered<'a>>,
    items: HashMap<String, Json<'a>>,
    /// The first turn of each method.
    methods: HashMap<String, &'a Turn>,
}

impl<'a> Evidence<'a> {
    pub fn of(facts: &Facts<'a>) -> Self {
        let conversation = facts.conversation;
        let mut evidence = Self { messages: Vec::new(), items: HashMap::new(), methods: HashMap::new() };
        for turn in &conversation.turns {
            if let Some(reply) = &turn.reply {
                evidence.add(reply, turn);
            }
            evidence.methods.entry(turn.method().into_owned()).or_insert(turn);
        }
        for received in &conversation.server_messages {
            let open = received.turn.map(|index| &conversation.turns[index]);
            if let Some(turn) = open.or(turns_before(conversation, received.position).last()) {
                evidence.add(&received.message, turn);
            }
        }
        evidence.messages.sort_unstable_by_key(|message| message.start);
        for item in ListKind::ALL.into_iter().flat_map(|kind| facts.items(kind)) {
            evidence.items.entry(item.name.to_string()).or_insert(item.json);
        }
        evidence
    }

    fn add(&mut self, message: &Message, turn: &'a Turn) {
        let json = message.json.view();
        self.messages.push(Triggered { start: Place::of(json), length: json.text().len(), turn });
    }

    /// `message` is the one that the finding is known to be in.
    pub fn complete(&self, mut finding: Finding, message: Option<Json<'_>>) -> Finding {
        if let Some(message) = message {
            let item = self.listed_part(&finding.subject).filter(|item| Place::of(*item).is_in(message));
            finding = finding.with_part(item.unwrap_or(message));
        } else if finding.frame.is_none() {
            finding = self.with_frame_of_subject(finding);
        }
        if finding.trigger.is_none() {
            finding.trigger = finding.place.and_then(|place| self.turn_at(place)).map(show_request);
        }
        finding
    }

    fn turn_at(&self, place: Place) -> Option<&'a Turn> {
        let message = self.messages[..self.messages.partition_point(|message| message.start <= place)].last()?;
        if place.address < message.start.address + message.length { Some(message.turn) } else { None }
    }

    fn with_frame_of_subject(&self, finding: Finding) -> Finding {
        if let Some(part) = self.listed_part(&finding.subject) {
            return finding.with_part(part);
        }
        match &finding.subject {
            Subject::Name(method) | Subject::ResultOf(method) => {
                let turn = self.methods.get(method).copied();
                finding.with_turn(turn)
            }
            _ => finding,
        }
    }

    /// The part of a list that a subject names.
    fn listed_part(&self, subject: &Subject) -> Option<Json<'a>> {
        match subject {
            Subject::Name(name) | Subject::Description(name) => self.items.get(name).copied(),
            Subject::Field(place) => self.items.get(place.item.as_ref()?).copied(),
            Subject::Parameter { tool, name } => {
                let tool = *self.items.get(tool)?;
                Some(tool.at(&["inputSchema", "properties", name]).unwrap_or(tool))
            }
            Subject::Schema { tool, place } => {
                let schema = self.items.get(tool)?.get(place.member)?;
                Some(deepest_object(schema, &place.pointer))
            }
            _ => None,
        }
    }
}

/// The last object on the way to a JSON pointer's target.
fn deepest_object<'a>(root: Json<'a>, pointer: &str) -> Json<'a> {
    let mut object = root;
    for segment in pointer.split('/').skip(1) {
        let key = segment.replace("~1", "/").replace("~0", "~");
        match object.get(&key) {
            Some(member) if member.members().next().is_some() => object = member,
            _ => break,
        }
    }
    object
}

fn turns_before(conversation: &Conversation, position: usize) -> &[Turn] {
    &conversation.turns[..conversation.turns.partition_point(|turn| turn.sent <= position)]
}

/// The finding for a defect, with the frame that has it and the request that led to it.
pub fn of_defect(conversation: &Conversation, noted: &NotedDefect) -> Finding {
    let finding = Finding::of_defect(noted);
    let earlier = turns_before(conversation, noted.position);
    if let Some(DefectSubject::Request(label) | DefectSubject::TimedOut(label)) = &noted.subject {
        // A server that dies of the probe is started again, and the defect is noted on that later connection.
        if label == "server/discover" {
            return finding.with_trigger(label);
        }
        return finding.with_turn(earlier.iter().rfind(|turn| !is_follow_up(turn)));
    }
    let turn = noted.carrier.or(noted.open_turn).map(|index| &conversation.turns[index]);
    let Some(frame) = &noted.frame else { return finding.with_turn(turn.or(earlier.last())) };
    let trigger = match noted.side {
        Direction::ToClient if noted.is_after_input => Some(END_OF_INPUT.to_owned()),
        Direction::ToClient => turn.or(earlier.last()).map(show_request),
        Direction::ToServer => None,
    };
    Finding { frame: Some(show_bytes(&frame.bytes)), trigger, ..finding }
}

/// Whether it is what we send after a probe, to see if the server lives or to give the probe up.
fn is_follow_up(turn: &Turn) -> bool {
    let is_plain_ping = is_ping(turn) && turn.probe.is_none() && !turn.frame().is_some_and(|frame| frame.is_batch);
    let is_own_cancellation = turn.method() == "notifications/cancelled" && turn.param("reason").is_some();
    is_plain_ping || is_own_cancellation
}

pub fn show_json(json: Json<'_>) -> String {
    preview(&*share_json(json.text()), MAX_FRAME_CHARS)
}

fn show_bytes(bytes: &[u8]) -> String {
    preview(share_bytes(bytes), MAX_FRAME_CHARS)
}

/// What the client sent: the message with any unusual header before it, or the line of an HTTP request that has none.
pub fn show_request(turn: &Turn) -> String {
    let mut parts = Vec::new();
    for name in PROBED_HEADERS {
        if let Some(value) = turn.header(name).filter(|value| is_unusual(name, value)) {
            parts.push(format!("({name}: {})", share_text(&value)));
        }
    }
    match (turn.frame(), &turn.request) {
        (Some(frame), _) => parts.push(show_bytes(frame.bytes)),
        (None, Some(head)) => parts.push(share_text(&format!("{} {}", head.method, mask_url(&head.url))).into_owned()),
        (None, None) => {}
    }
    parts.join(" ")
}

fn is_unusual(header: &str, value: &str) -> bool {
    match header {
        "origin" => true,
        "content-type" => value.contains("charset"),
        "accept" => value.starts_with("text/event-stream,"),
        _ => value == probe_value::VERSION || value.starts_with(probe_value::NAME),
    }
}

/// What the server answered: its reply, or else the status and body of its HTTP response.
pub fn show_response(turn: &Turn) -> Option<String> {
    if let Some(reply) = &turn.reply {
        return Some(show_json(reply.json.view()));
    }
    let status = turn.response.as_ref()?.status;
    match &turn.body {
        Some(body) if !body.is_empty() => Some(format!("HTTP {status}: {}", show_bytes(body))),
        _ => Some(format!("HTTP {status}")),
    }
}
