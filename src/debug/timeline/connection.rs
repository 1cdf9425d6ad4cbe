//! Turns the events of one connection into entries.

use std::{collections::HashMap, time::Duration};

use http::{Method, StatusCode};
use url::Url;

use super::{
    Call, EntryKind, OpenRequest, Selection, connection_label,
    outputs::OutputChecker,
    stderr::{Mark, StderrLog},
};
use crate::{
    protocol::{
        Revision,
        catalogue::ListKind,
        event::{Direction, Event, EventKind},
        meta, negotiate,
        pairing::{Fact, Key, Paired, Pairing, Traffic},
        reading,
        wire::{Defect, DefectKind, Message, RequestHead, ResponseHead, Role},
    },
    support::{json::Json, os::Exit, problem::Excerpt, secret::mask_url, text::preview},
};

/// Past this many open requests, the oldest is reported as unanswered.
const MAX_OPEN: usize = 20_000;
const MAX_SHAPE_DEFECTS: usize = 3;

pub struct Connection {
    ordinal: usize,
    pub last_event_at: Duration,
    /// The client's frames that hold no message are paired too, and have no call.
    pairing: Pairing<Option<Call>>,
    /// The HTTP requests that have no response yet, by exchange. One that carries no call gets a remark.
    http_requests: HashMap<u64, RequestLine>,
    /// What the handshake settled on.
    revision: Option<Revision>,
    outputs: OutputChecker,
    /// How many output mismatches were found here that the recording has not yet repeated.
    mismatches_found: usize,
    stderr: StderrLog,
    /// Where in stderr the call that was answered last began, and where it ended.
    last_call_began: Mark,
    last_call_ended: Mark,
    has_input_ended: bool,
}

struct RequestLine {
    method: Method,
    url: Url,
}

impl Connection {
    pub fn new(ordinal: usize) -> Self {
        Self {
            ordinal,
            last_event_at: Duration::ZERO,
            pairing: Pairing::new(MAX_OPEN),
            http_requests: HashMap::new(),
            revision: None,
            outputs: OutputChecker::default(),
            mismatches_found: 0,
            stderr: StderrLog::default(),
            last_call_began: Mark::default(),
            last_call_ended: Mark::default(),
            has_input_ended: false,
        }
    }

    pub fn add(&mut self, event: &Event, selection: &mut Selection) {
        self.last_event_at = event.at;
        self.add_recorded_defects(event, selection);
        match &event.kind {
            EventKind::Frame(direction, frame) => {
                self.add_frame(event, Traffic { direction: *direction, exchange: event.exchange, frame }, selection);
            }
            EventKind::Opened { transport, server } => {
                selection.add_remark(event.at, format!("{}{transport}: {server}", connection_label(self.ordinal)));
            }
            EventKind::Stderr(line) => self.add_stderr(event.at, line, selection),
            EventKind::Note(note) => selection.add_remark(event.at, note.clone()),
            EventKind::End(_, Some(error)) => selection.add_failure(event.at, format!("the stream broke: {error}")),
            EventKind::End(Direction::ToServer, None) => self.has_input_ended = true,
            EventKind::Exit(exit) => self.add_exit(event.at, exit, selection),
            EventKind::Request(head) => self.add_http_request(event, head),
            EventKind::Response(head) => self.add_http_response(event, head, selection),
            EventKind::Body(Direction::ToClient, body) => self.add_http_body(event, body, selection),
            _ => {}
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
                DefectKind::Unrecorded => {
                    selection.add_failure(event.at, format!("a gap in the recording: {}", defect.evidence))
                }
                _ => selection.add_defect(event.at, direction, defect.clone()),
            }
        }
    }

    fn add_frame(&mut self, event: &Event, traffic: Traffic<'_>, selection: &mut Selection) {
        if traffic.frame.messages.is_empty()
            && let Fact::Request { evicted: Some(Some(evicted)), .. } = self.pairing.add_unreadable(traffic, || None)
        {
            self.end_call(evicted, Vec::new(), selection);
        }
        for message in &traffic.frame.messages {
            if message.role == Role::Request {
                self.add_request(event, traffic, message, selection);
                continue;
            }
            match self.pairing.add_message(traffic, message, || None) {
                Fact::Notification { progress_of: Some(key) } => self.add_progress(key),
                Fact::Notification { progress_of: None } => {
                    if ListKind::Tools.is_changed_by(&message.method()) {
                        self.outputs.forget_tools();
                    }
                    selection.add_notification(event.at, traffic.direction, message);
                }
                Fact::Reply(paired) => self.add_reply(event.at, paired, message, selection),
                Fact::Unmatched => selection.add_defect(event.at, traffic.direction, unsolicited(message)),
                Fact::Request { .. } | Fact::ErrorWithoutRequest | Fact::UnreadableReply(_) | Fact::Stray => {}
            }
        }
    }

    fn add_request(&mut self, event: &Event, traffic: Traffic<'_>, request: &Message, selection: &mut Selection) {
        // A request that is sent again ends its first attempt, whose HTTP error may have had no body.
        if event.exchange.is_some()
            && let Some(earlier) = request.id().and_then(|id| self.pairing.find(traffic.direction, id))
            && let Some(call) = self.take_if_http_error(earlier)
        {
            self.end_call(call, Vec::new(), selection);
        }
        let call = Call {
            at: event.at,
            ordinal: self.ordinal,
            direction: traffic.direction,
            request: request.clone(),
            reply: None,
            status: None,
            body: None,
            latency: None,
            progress: 0,
            stderr_from: if traffic.direction == Direction::ToServer {
                self.stderr.cut_at_request()
            } else {
                Mark::default()
            },
        };
        let Fact::Request { key, evicted } = self.pairing.add_message(traffic, request, || Some(call)) else { return };
        if !selection.filter.only_errors && selection.filter.matches(request) {
            selection.unannounced.push_back(OpenRequest { at: event.at, connection: event.connection, key });
        }
        if let Some(evicted) = evicted.flatten() {
            self.end_call(evicted, Vec::new(), selection);
        }
    }

    fn add_progress(&mut self, key: Key) {
        if let Some(Some(call)) = self.pairing.get_mut(key) {
            call.progress += 1;
        }
    }

    fn add_reply(&mut self, at: Duration, paired: Paired<Option<Call>>, reply: &Message, selection: &mut Selection) {
        let Some(mut call) = paired.value else { return };
        call.reply = Some(reply.clone());
        call.latency = Some(at.saturating_sub(call.at));
        let mut defects = Vec::new();
        if call.direction == Direction::ToServer {
            self.last_call_began = call.stderr_from;
            self.last_call_ended = self.stderr.cut();
            if let Some(result) = reply.result() {
                defects = self.result_defects(&call.request, reply, result);
            }
        }
        self.end_call(call, defects, selection);
    }

    /// What is wrong with a server's reply: its id, its shape, and its fit to an output schema.
    fn result_defects(&mut self, request: &Message, reply: &Message, result: Json<'_>) -> Vec<Defect> {
        let method = request.method();
        if method == "initialize"
            && let Ok((revision, _)) = negotiate::settle(result, Revision::NEWEST_WITH_HANDSHAKE, None)
        {
            self.revision = Some(revision);
        }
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

    /// Makes the entries of a call that has ended: the stderr that explains it, the call, and its reply's defects.
    pub fn end_call(&mut self, call: Call, defects: Vec<Defect>, selection: &mut Selection) {
        if !selection.filter.matches(&call.request) {
            return;
        }
        selection.tallies.add(&call);
        let ended_at = call.at.saturating_add(call.latency.unwrap_or_default());
        let only_errors = selection.filter.only_errors;
        if !only_errors {
            selection.push(call.at, EntryKind::Call(call));
        } else if call.has_failed() || defects.iter().any(|defect| defect.kind == DefectKind::OutputMismatch) {
            if has_own_stderr(&call) {
                selection.entries.extend(self.stderr.explain_failure(call.stderr_from, self.last_event_at));
            }
            selection.push(call.at, EntryKind::Call(call));
        }
        if only_errors || !selection.filter.has_names() {
            for defect in defects {
                selection.push(ended_at, EntryKind::Defect { direction: Direction::ToClient, defect });
            }
        }
    }

    fn add_stderr(&mut self, at: Duration, line: &[u8], selection: &mut Selection) {
        let filter = &selection.filter;
        let is_shown_now = if filter.only_errors { self.stderr.follows_failure(at) } else { !filter.has_names() };
        if is_shown_now {
            selection.push(at, EntryKind::Stderr(Excerpt::from_iter([line]).text()));
        } else if filter.only_errors {
            self.stderr.hold(at, line);
        }
    }

    fn add_exit(&mut self, at: Duration, exit: &Exit, selection: &mut Selection) {
        let open_calls = self.take_open_calls();
        let text = format!("the server {exit}");
        if *exit == Exit::Status(0) {
            selection.add_remark(at, text);
        } else {
            if !selection.filter.has_names() {
                let since = self.start_of_crash(&open_calls);
                selection.entries.extend(self.stderr.explain_failure(since, at));
            }
            selection.add_failure(at, text);
        }
        for call in open_calls {
            self.end_call(call, Vec::new(), selection);
        }
        self.outputs = OutputChecker::default();
    }

    /// From where on stderr may explain a crash: the calls that it cut short, and all since the last reply.
    fn start_of_crash(&self, open_calls: &[Call]) -> Mark {
        match open_calls.iter().find(|call| has_own_stderr(call)) {
            Some(oldest) => oldest.stderr_from.min(self.last_call_ended),
            None if self.has_input_ended => self.last_call_ended,
            // Nothing has happened since the last call, so its handler may have logged the cause before it replied.
            None => self.last_call_began,
        }
    }

    fn add_http_request(&mut self, event: &Event, head: &RequestHead) {
        if let Some(exchange) = event.exchange
            && self.http_requests.len() < MAX_OPEN
        {
            self.http_requests.insert(exchange, RequestLine { method: head.method.clone(), url: head.url.clone() });
        }
    }

    fn add_http_response(&mut self, event: &Event, head: &ResponseHead, selection: &mut Selection) {
        let request_line = event.exchange.and_then(|exchange| self.http_requests.remove(&exchange));
        let is_error = head.status.as_u16() >= 400;
        if let Some(key) = self.pairing.add_head(event.exchange, head)
            && let Some(Some(call)) = self.pairing.get_mut(key)
        {
            if is_error {
                call.status = Some(head.status);
                call.latency = Some(event.at.saturating_sub(call.at));
            }
            return;
        }
        let Some(RequestLine { method, url }) = request_line else { return };
        if method == Method::POST && !is_error {
            return;
        }
        let text = format!("{method} {} → {}", mask_url(&url), head.status);
        // 405 is how a server says that it offers no GET stream or DELETE.
        if is_error && head.status != StatusCode::METHOD_NOT_ALLOWED {
            selection.add_failure(event.at, text);
        } else {
            selection.add_remark(event.at, text);
        }
    }

    fn add_http_body(&mut self, event: &Event, body: &[u8], selection: &mut Selection) {
        let Some(key) = self.pairing.carried_by(event.exchange) else { return };
        let Some(mut call) = self.take_if_http_error(key) else { return };
        let start = preview(body, 160);
        if !start.is_empty() {
            call.body = Some(start);
        }
        self.end_call(call, Vec::new(), selection);
    }

    fn take_if_http_error(&mut self, key: Key) -> Option<Call> {
        let has_http_error = self.open_call(key)?.status.is_some();
        if has_http_error { self.pairing.remove(key)? } else { None }
    }

    pub fn open_call(&self, key: Key) -> Option<&Call> {
        self.pairing.get(key)?.as_ref()
    }

    /// The calls that are still open, oldest first.
    pub fn take_open_calls(&mut self) -> Vec<Call> {
        let pairing = std::mem::replace(&mut self.pairing, Pairing::new(MAX_OPEN));
        pairing.into_unanswered().flatten().collect()
    }

    pub fn end_open_calls(&mut self, selection: &mut Selection) {
        for call in self.take_open_calls() {
            self.end_call(call, Vec::new(), selection);
        }
    }
}

/// Whether what the server logged while this call was open is likely to be about it. A subscription, and a probe that
/// was ignored, stay open through all the other calls.
fn has_own_stderr(call: &Call) -> bool {
    let may_stay_open = matches!(&*call.request.method(), "subscriptions/listen" | "server/discover");
    call.direction == Direction::ToServer && !(may_stay_open && call.is_unanswered())
}

/// The revision that a stateless request names.
fn stated_revision(request: &Message) -> Option<Revision> {
    request.meta(meta::VERSION)?.plain().parse().ok()
}

fn unsolicited(reply: &Message) -> Defect {
    let evidence = format!("a reply matches no open request: {}", preview(reply.json.view().text(), 200));
    Defect::new(DefectKind::Unsolicited, evidence)
}
