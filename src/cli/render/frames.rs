//! The event stream for people: `-v` and `-vv`. It is masked as a recording is, before it is laid out.

use std::{borrow::Cow, collections::HashMap, time::Duration};

use http::{HeaderMap, Method};

use super::{Paint, Style, inline, json::pretty};
use crate::{
    debug::recording::shared,
    protocol::{
        catalogue::ListKind,
        event::{Direction, Event, EventKind},
        pairing::{Fact, Pairing, Traffic},
        wire::{Message, ResponseHead, Role},
    },
    support::{
        json::JsonBuf,
        secret::{mask_name, share_bytes, share_json},
        text::{count, duration, preview, size},
    },
};

/// The column at which frames start, under the text of their heading.
const COLUMN: usize = 11;
/// Requests that are never answered must not pile up.
const MAX_OPEN: usize = 100_000;
/// How much `-v` shows of bytes that are not JSON.
const MAX_RAW_CHARS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Frames and the server's stderr.
    Frames,
    /// Also HTTP heads and raw SSE lines, with nothing cut.
    Wire,
}

/// A method, id or tool name, cut to a length. A password that is also a word does not rename it.
pub fn short_name(name: &str, max_chars: usize) -> String {
    let masked = mask_name(name);
    match masked.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}…", &masked[..cut]),
        None => masked.into_owned(),
    }
}

/// `#3 `, or nothing for a notification. A string keeps its quotes, since `"3"` is another id than `3`.
pub fn id_label(message: &Message) -> String {
    message.id().map(|id| format!("#{} ", short_name(id.text(), 40))).unwrap_or_default()
}

/// The tool, prompt, resource or task of a request, after a space. It is empty if there is none.
pub fn subject_label(message: &Message) -> String {
    message.subject().map(|subject| format!(" {}", short_name(&subject, 80))).unwrap_or_default()
}

/// A line of the server's stderr, safe for a terminal.
pub fn stderr_text(line: &[u8]) -> String {
    inline(&String::from_utf8_lossy(line).replace('\t', "    ")).into_owned()
}

/// What stands for a page of a list, if the message is one.
fn folded_list(message: &Message) -> Option<String> {
    let result = message.result()?;
    let words = ListKind::ALL.map(ListKind::names).into_iter().find(|words| result.get(words.member).is_some())?;
    Some(format!("{}, folded (-vv shows them)", count(result.items(words.member).count(), words.noun)))
}

pub struct FrameView {
    /// Whether a list is one line, below [`Detail::Wire`].
    pub folds_lists: bool,
    paint: Paint,
    /// For each connection, when its open requests were sent.
    sent_at: HashMap<u64, Pairing<Duration>>,
    last_request: Option<HttpRequest>,
}

struct HttpRequest {
    exchange: Option<u64>,
    method: Method,
}

impl FrameView {
    pub fn new(paint: Paint) -> Self {
        Self { folds_lists: false, paint, sent_at: HashMap::new(), last_request: None }
    }

    /// The lines for an event, if it is shown at this detail. They are masked, and must not be masked again.
    pub fn show(&mut self, event: &Event, detail: Detail) -> Option<String> {
        let text = match Traffic::of(event) {
            Some(traffic) => self.frame(event, traffic, detail),
            None => {
                self.observe(event);
                self.other_event(&shared(event), detail)?
            }
        };
        Some(format!("{}  {text}", self.paint.dim(&format!("{:7.3}", event.at.as_secs_f64()))))
    }

    fn pairing(&mut self, event: &Event) -> &mut Pairing<Duration> {
        self.sent_at.entry(event.connection).or_insert_with(|| Pairing::new(MAX_OPEN))
    }

    /// Keeps track of an event that is not a frame.
    fn observe(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Request(head) => {
                self.last_request = Some(HttpRequest { exchange: event.exchange, method: head.method.clone() });
            }
            EventKind::Response(head) => {
                self.pairing(event).add_head(event.exchange, head);
            }
            EventKind::Exit(_) => {
                self.sent_at.remove(&event.connection);
            }
            _ => {}
        }
    }

    fn other_event(&mut self, event: &Event, detail: Detail) -> Option<String> {
        match &event.kind {
            EventKind::Opened { transport, server, .. } => Some(self.remark(&format!("{transport}: {server}"))),
            EventKind::Stderr(line) => Some(format!("{} {}", self.paint.dim("! stderr:"), stderr_text(line))),
            EventKind::Exit(exit) => Some(self.remark(&format!("the server {exit}"))),
            EventKind::Note(note) => Some(self.remark(note)),
            EventKind::End(_, Some(error)) => Some(self.remark(&format!("the stream broke: {error}"))),
            other if detail == Detail::Wire => self.wire_event(other),
            EventKind::Response(head) if !head.status.is_success() => Some(self.failing_status(event.exchange, head)),
            _ => None,
        }
    }

    /// What only `-vv` shows.
    fn wire_event(&self, kind: &EventKind) -> Option<String> {
        let text = match kind {
            EventKind::Request(head) => {
                let method = self.paint.bold(head.method.as_str());
                format!("> {method} {}{}", inline(head.url.as_str()), self.headers(&head.headers))
            }
            EventKind::Response(head) => self.status(head) + &self.headers(&head.headers),
            EventKind::Body(Direction::ToServer, bytes) => format!("> {}", self.body(bytes)),
            EventKind::Body(Direction::ToClient, bytes) => format!("< {}", self.body(bytes)),
            EventKind::SseLine(line) => {
                self.paint.dim(&format!("| {}", short_name(&String::from_utf8_lossy(line), usize::MAX)))
            }
            EventKind::End(Direction::ToServer, _) => self.remark("the server's input was closed"),
            EventKind::End(Direction::ToClient, _) => self.remark("the stream ended"),
            _ => return None,
        };
        Some(text)
    }

    fn remark(&self, text: &str) -> String {
        self.paint.dim(&format!("* {text}"))
    }

    fn status(&self, head: &ResponseHead) -> String {
        let style = if head.status.is_success() { Style::Good } else { Style::Warn };
        format!("< {}", self.paint.styled(style, &head.status.to_string()))
    }

    /// `-v` does not show the request's head, so its method is named here.
    fn failing_status(&mut self, exchange: Option<u64>, head: &ResponseHead) -> String {
        let mut text = self.status(head);
        if let Some(request) = self.last_request.take()
            && request.exchange == exchange
        {
            text += &self.paint.dim(&format!(" (to {})", request.method));
        }
        text
    }

    fn headers(&self, headers: &HeaderMap) -> String {
        let mut text = String::new();
        for (name, value) in headers {
            let name = self.paint.styled(Style::Key, name.as_str());
            text += &format!("\n{:COLUMN$}{name}: {}", "", inline(&String::from_utf8_lossy(value.as_bytes())));
        }
        text
    }

    fn body(&self, bytes: &[u8]) -> String {
        match JsonBuf::parse(&*String::from_utf8_lossy(bytes)) {
            Ok(json) => pretty(self.paint, json.view(), COLUMN, true),
            Err(_) => self.paint.dim(&preview(bytes, bytes.len())),
        }
    }

    fn frame(&mut self, event: &Event, traffic: Traffic<'_>, detail: Detail) -> String {
        let paint = self.paint;
        let style = if traffic.direction == Direction::ToServer { Style::Name } else { Style::Good };
        let arrow = paint.styled(style, traffic.direction.arrow());
        if traffic.frame.messages.is_empty() {
            self.pairing(event).add_unreadable(traffic, || event.at);
            let bytes = share_bytes(&traffic.frame.bytes);
            let start = preview(&bytes, if detail == Detail::Wire { bytes.len() } else { MAX_RAW_CHARS });
            return format!("{arrow} {} {}", paint.styled(Style::Warn, "not a message:"), inline(&start));
        }
        let mut shown = Vec::new();
        for message in &traffic.frame.messages {
            let latency = match self.pairing(event).add_message(traffic, message, || event.at) {
                Fact::Reply(paired) => Some(event.at.saturating_sub(paired.value)),
                _ => None,
            };
            let mut heading = self.heading(message, latency);
            if traffic.frame.is_batch {
                heading += &paint.dim(" (in a batch)");
            }
            let json = self.message_body(message, detail);
            shown.push(format!("{arrow} {heading}\n{:COLUMN$}{json}", ""));
        }
        // The later messages of a batch have no time before their arrow.
        shown.join(&format!("\n{}", " ".repeat(COLUMN - 2)))
    }

    fn message_body(&self, message: &Message, detail: Detail) -> String {
        if self.folds_lists
            && detail == Detail::Frames
            && let Some(folded) = folded_list(message)
        {
            return self.paint.dim(&folded);
        }
        pretty(self.paint, masked_json(message).view(), COLUMN, detail == Detail::Wire)
    }

    fn heading(&self, message: &Message, latency: Option<Duration>) -> String {
        let paint = self.paint;
        let id = paint.dim(&id_label(message));
        if message.role != Role::Response {
            let method = paint.bold(&short_name(&message.method(), 80));
            return format!("{id}{method}{}", inline(&subject_label(message)));
        }
        let outcome = match message.error() {
            Some(error) => {
                let code = error.code().map(|code| code.to_string()).unwrap_or_default();
                paint.styled(Style::Bad, &format!("error {code}"))
            }
            None => paint.bold("result"),
        };
        let size = size(message.json.view().text().len());
        let measures = match latency {
            Some(latency) => format!("({}, {size})", duration(latency)),
            None => format!("({size})"),
        };
        format!("{id}{outcome} {}", paint.dim(&measures))
    }
}

fn masked_json(message: &Message) -> JsonBuf {
    match share_json(message.json.view().text()) {
        Cow::Borrowed(_) => message.json.clone(),
        // Masking keeps JSON valid. If it ever did not, nothing of the message could be shown.
        Cow::Owned(masked) => JsonBuf::parse(masked).unwrap_or_else(|_| JsonBuf::of(&())),
    }
}
