//! Turns the events of one connection into entries. This file follows its messages, `http` the heads and bodies around
//! them, and `process` a server's stderr and exit.

mod http;
mod process;

use std::{collections::HashMap, time::Duration};

use self::{http::RequestLine, process::Process};
use super::{
    Call, EntryKind, Finding, Outcome, Question, connection_label, outputs::OutputChecker, selection::Selection,
};
use crate::{
    protocol::{
        Revision, TransportKind,
        catalogue::ListKind,
        event::{Direction, Event, EventKind},
        failure::is_failure,
        meta, negotiate,
        pairing::{Fact, Key, Pairing, Traffic},
        reading, rpc,
        wire::{Defect, DefectKind, Message, Role},
    },
    support::{json::Json, text::preview},
};

/// Past this many open requests, the oldest is reported as unanswered.
const MAX_OPEN: usize = 20_000;
const MAX_SHAPE_DEFECTS: usize = 3;
const MAX_QUESTIONS: usize = 20;
/// How many of the newest open requests are considered as the cause of a question or of stderr.
const MAX_RIVALS: usize = 64;

pub struct Connection {
    id: u64,
    ordinal: usize,
    opened_at: Option<u64>,
    is_stdio: bool,
    pub last_event_at: Duration,
    /// The client's frames that hold no message are paired too, and have no call.
    pairing: Pairing<Option<Box<Call>>>,
    /// The HTTP requests that have no response yet, by exchange. One that carries no call gets a remark.
    http_requests: HashMap<u64, RequestLine>,
    /// What the handshake settled on.
    revision: Option<Revision>,
    /// `server/discover` has had a result.
    is_discovered: bool,
    outputs: OutputChecker,
    /// How many output mismatches were found here that the recording has not yet repeated.
    mismatches_found: usize,
    /// The defects of the event at hand, until a call takes them.
    findings: Vec<Finding>,
    process: Process,
}

impl Connection {
    pub fn new(id: u64, ordinal: usize) -> Self {
        Self {
            id,
            ordinal,
            opened_at: None,
            is_stdio: false,
            last_event_at: Duration::ZERO,
            pairing: Pairing::new(MAX_OPEN),
            http_requests: HashMap::new(),
            revision: None,
            is_discovered: false,
            outputs: OutputChecker::default(),
            mismatches_found: 0,
            findings: Vec::new(),
            process: Process::default(),
        }
    }

    pub fn add(&mut self, event: &Event, selection: &mut Selection) {
        self.last_event_at = event.at;
        self.add_recorded_defects(event, selection);
        match &event.kind {
            EventKind::Frame(direction, frame) => {
                self.add_frame(Traffic { direction: *direction, exchange: event.exchange, frame }, selection);
            }
            EventKind::Opened { transport, server, .. } => {
                self.opened_at = selection.position;
                self.is_stdio = *transport == TransportKind::Stdio;
                selection.add_remark(format!("{}{transport}: {server}", connection_label(self.ordinal)));
            }
            EventKind::Stderr(line) => self.add_stderr(line, selection),
            EventKind::Note(note) => selection.add_remark(note.clone()),
            EventKind::End(_, Some(error)) => selection.add_failure(format!("the stream broke: {error}")),
            EventKind::End(Direction::ToServer, None) => self.process.has_input_ended = true,
            EventKind::Exit(exit) => self.add_exit(exit, selection),
            EventKind::Request(head) => self.add_http_request(event.exchange, head, selection),
            EventKind::Response(head) => self.add_http_response(event.exchange, head, selection),
            EventKind::Body(Direction::ToClient, body) => self.add_http_body(event.exchange, body, selection),
            _ => {}
        }
        for finding in self.findings.drain(..) {
            selection.add(EntryKind::Defect(finding));
        }
    }

    /// Our own client records what it finds in a reply, and a tap does not. So those defects are found again here, and
    /// the recorded ones are left out.
    fn add_recorded_defects(&mut self, event: &Event, selection: &mut Selection) {
        let (direction, defects) = event.defects();
        for defect in defects {
            match defect.kind {
                DefectKind::Shape | DefectKind::NullField | DefectKind::Unsolicited | DefectKind::IdChanged => {}
                // The client may have known a schema that is not in the recording.
                DefectKind::OutputMismatch if self.mismatches_found > 0 => self.mismatches_found -= 1,
                // This one is the recorder's, and no peer's.
                DefectKind::Unrecorded => selection.add_failure(format!("a gap in the recording: {}", defect.evidence)),
                _ => self.findings.push(Finding { direction, defect: defect.clone() }),
            }
        }
    }

    fn add_frame(&mut self, traffic: Traffic<'_>, selection: &mut Selection) {
        if traffic.frame.messages.is_empty() {
            self.add_unreadable(traffic, selection);
        }
        for message in &traffic.frame.messages {
            if message.role == Role::Request {
                self.add_request(traffic, message, selection);
                continue;
            }
            match self.pairing.add_message(traffic, message, || None) {
                Fact::Notification { progress_of: Some(key) } => {
                    if let Some(call) = self.involve(key, selection) {
                        call.progress += 1;
                    }
                }
                Fact::Notification { progress_of: None } => {
                    self.add_notification(traffic.direction, message, selection)
                }
                Fact::Reply(paired) => {
                    if let Some(call) = paired.value {
                        self.add_reply(call, message, selection);
                    }
                }
                Fact::Unmatched => {
                    let finding = Finding { direction: traffic.direction, defect: unsolicited(message) };
                    selection.add(EntryKind::Defect(finding));
                }
                Fact::Request { .. } | Fact::ErrorWithoutRequest | Fact::UnreadableReply(_) | Fact::Stray => {}
            }
        }
    }

    fn add_unreadable(&mut self, traffic: Traffic<'_>, selection: &mut Selection) {
        match self.pairing.add_unreadable(traffic, || None) {
            Fact::Request { evicted: Some(Some(evicted)), .. } => self.end_call(evicted, selection),
            Fact::UnreadableReply(Some(key)) => _ = self.involve(key, selection),
            _ => {}
        }
    }

    fn add_notification(&mut self, direction: Direction, message: &Message, selection: &mut Selection) {
        if ListKind::Tools.is_changed_by(&message.method()) {
            self.outputs.forget_tools();
        }
        if let Some(key) = message.cancelled_id().and_then(|id| self.pairing.find(direction, id))
            && let Some(call) = self.involve(key, selection)
        {
            call.is_cancelled = true;
        }
        selection.add(EntryKind::Notification { direction, message: message.clone() });
    }

    fn add_request(&mut self, traffic: Traffic<'_>, request: &Message, selection: &mut Selection) {
        self.end_earlier_attempt(traffic, request, selection);
        let mut call = Call::new(selection.next_number(), self.last_event_at, traffic.direction, request.clone());
        call.ordinal = self.ordinal;
        call.opened_at = self.opened_at;
        call.findings = std::mem::take(&mut self.findings);
        call.positions.add(selection.position);
        if traffic.direction == Direction::ToServer {
            call.positions.add(self.position_of_http_request(traffic.exchange));
            call.stderr_from = self.begin_stderr(selection);
        } else {
            call.asked_for = self.add_question(traffic.exchange, request, selection);
        }
        let Fact::Request { key, evicted } = self.pairing.add_message(traffic, request, || Some(call)) else { return };
        selection.announce(self.id, key, request);
        if let Some(evicted) = evicted.flatten() {
            self.end_call(evicted, selection);
        }
    }

    /// Notes a server's request in the call that it is probably for, and says where.
    fn add_question(
        &mut self,
        exchange: Option<u64>,
        request: &Message,
        selection: &Selection,
    ) -> Option<(Key, usize)> {
        if request.method() == "ping" {
            return None;
        }
        let key = self.pairing.carried_by(exchange).or_else(|| self.newest_working_call())?;
        let call = self.involve(key, selection)?;
        if call.questions.len() == MAX_QUESTIONS {
            return None;
        }
        call.questions.push(Question { request: request.json.clone(), reply: None });
        Some((key, call.questions.len() - 1))
    }

    fn add_reply(&mut self, mut call: Box<Call>, reply: &Message, selection: &mut Selection) {
        let has_failed = call.status.is_some() || reply.result().is_none_or(is_failure);
        call.outcome = if has_failed { Outcome::Error } else { Outcome::Ok };
        call.is_declined_probe = self.is_declined_probe(&call.request, reply);
        call.reply = Some(reply.clone());
        call.latency = Some(self.last_event_at.saturating_sub(call.at));
        call.findings.append(&mut self.findings);
        call.positions.add(selection.position);
        if let Some((key, index)) = call.asked_for
            && let Some(question) = self.involve(key, selection).and_then(|cause| cause.questions.get_mut(index))
        {
            question.reply = Some(reply.clone());
        }
        if call.direction == Direction::ToServer
            && let Some(result) = reply.result()
        {
            for defect in self.result_defects(&call.request, reply, result) {
                call.findings.push(Finding { direction: Direction::ToClient, defect });
            }
            // The revisions with a handshake have no rounds.
            if self.revision.is_none() {
                call.needs_input = result.get_str("resultType").as_deref() == Some("input_required");
                for (_, request) in result.entries("inputRequests").take(MAX_QUESTIONS) {
                    call.questions.push(Question { request: request.to_buf(), reply: None });
                }
            }
        }
        self.end_call(call, selection);
    }

    /// A client that has waited too long for `server/discover` tries the handshake too, so either may be declined.
    fn is_declined_probe(&self, request: &Message, reply: &Message) -> bool {
        let Some(code) = reply.error().and_then(|error| error.code()) else { return false };
        match &*request.method() {
            "server/discover" => code == rpc::METHOD_NOT_FOUND,
            "initialize" => self.is_discovered,
            _ => false,
        }
    }

    /// What is wrong with a server's reply: its id, its shape, and its fit to an output schema.
    fn result_defects(&mut self, request: &Message, reply: &Message, result: Json<'_>) -> Vec<Defect> {
        let method = request.method();
        if method == "initialize"
            && let Ok((revision, _)) = negotiate::settle(result, Revision::NEWEST_WITH_HANDSHAKE, None)
        {
            self.revision = Some(revision);
        }
        self.is_discovered |= method == "server/discover";
        let mut defects = Vec::new();
        if let Some(defect) = request.id().and_then(|id| reply.id_defect(id)) {
            defects.push(defect);
        }
        if let Some(revision) = self.revision.or_else(|| stated_revision(request)) {
            defects.extend(reading::of_result(revision, &method, result).defects.into_iter().take(MAX_SHAPE_DEFECTS));
        }
        if let Some(mismatch) = self.outputs.add_result(request, result) {
            self.mismatches_found += 1;
            defects.push(mismatch);
        }
        defects
    }

    /// Takes a call that the pairing no longer has.
    fn end_call(&mut self, mut call: Box<Call>, selection: &mut Selection) {
        if call.direction == Direction::ToClient {
            return selection.add_call(call);
        }
        self.end_stderr(&mut call, selection);
        if self.is_stdio { selection.hold(self.id, call) } else { selection.add_call(call) }
    }

    /// An open call, of which the event at hand is now a part.
    fn involve(&mut self, key: Key, selection: &Selection) -> Option<&mut Call> {
        let call = self.pairing.get_mut(key)?.as_deref_mut()?;
        call.positions.add(selection.position);
        Some(call)
    }

    pub fn open_call(&self, key: Key) -> Option<&Call> {
        self.pairing.get(key)?.as_deref()
    }

    /// The newest of the client's calls that the server is probably working on.
    fn newest_working_call(&self) -> Option<Key> {
        let mut newest = self.pairing.awaited_keys().rev().take(MAX_RIVALS);
        newest.find(|key| self.open_call(*key).is_some_and(is_work))
    }
}

/// Whether what the server does while this call is open is likely to be about it. A subscription, and a probe that
/// was ignored, stay open through all the other calls.
fn is_work(call: &Call) -> bool {
    let may_stay_open = || matches!(&*call.request.method(), "subscriptions/listen" | "server/discover");
    call.direction == Direction::ToServer && !(call.is_unanswered() && may_stay_open())
}

/// The revision that a stateless request names.
fn stated_revision(request: &Message) -> Option<Revision> {
    request.meta(meta::VERSION)?.plain().parse().ok()
}

fn unsolicited(reply: &Message) -> Defect {
    let evidence = format!("a reply matches no open request: {}", preview(reply.json.view().text(), 200));
    Defect::new(DefectKind::Unsolicited, evidence)
}
