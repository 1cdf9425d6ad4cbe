//! The event stream for people: `-v` and `-vv`.

use std::{collections::HashMap, fmt::Write, time::Duration};

use http::HeaderMap;

use super::{Paint, Style, inline, json::pretty};
use crate::{
    protocol::{
        event::{Direction, Event, EventKind},
        wire::{Frame, Message, Role},
    },
    support::{
        json::JsonBuf,
        secret::{mask_pair, mask_url},
        text::{duration, preview, size},
    },
};

/// The column at which frames start, under the text of their heading.
const COLUMN: usize = 11;
/// Requests that are never answered must not pile up.
const MAX_OPEN: usize = 100_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Frames and the server's stderr.
    Frames,
    /// Also HTTP heads and raw SSE lines, with nothing cut.
    Wire,
}

/// `#3 `, or nothing for a notification. A string keeps its quotes, since `"3"` is another id than `3`.
pub fn id_label(message: &Message) -> String {
    message.id().map(|id| format!("#{} ", preview(id.text(), 40))).unwrap_or_default()
}

pub struct FrameView {
    paint: Paint,
    sent_at: HashMap<(u64, Direction, String), Duration>,
    last_request: Option<(Option<u64>, http::Method)>,
}

impl FrameView {
    pub fn new(paint: Paint) -> Self {
        Self { paint, sent_at: HashMap::new(), last_request: None }
    }

    /// The lines for an event, if it is shown at this detail.
    pub fn show(&mut self, event: &Event, detail: Detail) -> Option<String> {
        let paint = self.paint;
        let is_wire = detail == Detail::Wire;
        let aside = |mark: &str, text: &str| paint.dim(&format!("{mark} {text}"));
        if let EventKind::Request(head) = &event.kind {
            self.last_request = Some((event.exchange, head.method.clone()));
        }
        let text = match &event.kind {
            EventKind::Frame(direction, frame) => self.frame(event, *direction, frame, is_wire),
            EventKind::Opened { transport, server } => aside("*", &format!("{transport}: {server}")),
            EventKind::Stderr(line) => {
                format!("{} {}", paint.dim("! stderr:"), inline(&String::from_utf8_lossy(line).replace('\t', "    ")))
            }
            EventKind::Exit(exit) => aside("*", &format!("the server {exit}")),
            EventKind::Note(note) => aside("*", note),
            EventKind::End(_, Some(error)) => aside("*", &format!("the stream broke: {error}")),
            EventKind::Response(head) if is_wire || !head.status.is_success() => {
                let style = if head.status.is_success() { Style::Good } else { Style::Warn };
                let asked = self
                    .last_request
                    .take()
                    .filter(|(exchange, _)| *exchange == event.exchange && !is_wire)
                    .map(|(_, method)| paint.dim(&format!(" (to {method})")));
                format!(
                    "< {}{}{}",
                    paint.styled(style, &head.status.to_string()),
                    asked.unwrap_or_default(),
                    if is_wire { self.headers(&head.headers) } else { String::new() }
                )
            }
            _ if !is_wire => return None,
            EventKind::Request(head) => format!(
                "> {} {}{}",
                paint.bold(head.method.as_str()),
                inline(&mask_url(&head.url)),
                self.headers(&head.headers)
            ),
            EventKind::Body(direction, bytes) => {
                let body = JsonBuf::parse(&*String::from_utf8_lossy(bytes))
                    .map(|json| pretty(paint, json.view(), COLUMN, false));
                format!(
                    "{} {}",
                    if *direction == Direction::ToServer { ">" } else { "<" },
                    body.unwrap_or_else(|_| paint.dim(&preview(bytes, 2000)))
                )
            }
            EventKind::SseLine(line) => aside("|", &preview(line, 2000)),
            EventKind::End(Direction::ToServer, _) => aside("*", "the server's input was closed"),
            EventKind::End(..) => aside("*", "the stream ended"),
            EventKind::Response(_) | EventKind::Defect(_) => return None,
        };
        Some(format!("{}  {text}", paint.dim(&format!("{:7.3}", event.at.as_secs_f64()))))
    }

    fn headers(&self, headers: &HeaderMap) -> String {
        headers.iter().fold(String::new(), |mut text, (name, value)| {
            let value = String::from_utf8_lossy(value.as_bytes());
            let name_shown = self.paint.styled(Style::Key, name.as_str());
            let _ = write!(text, "\n{:COLUMN$}{name_shown}: {}", "", inline(&mask_pair(name.as_str(), &value)));
            text
        })
    }

    fn frame(&mut self, event: &Event, direction: Direction, frame: &Frame, is_whole: bool) -> String {
        let paint = self.paint;
        let arrow =
            paint.styled(if direction == Direction::ToServer { Style::Name } else { Style::Good }, direction.arrow());
        if frame.messages.is_empty() {
            return format!(
                "{arrow} {} {}",
                paint.styled(Style::Warn, "not a message:"),
                inline(&preview(&frame.bytes, 2000))
            );
        }
        let shown = frame.messages.iter().map(|message| {
            let heading =
                self.heading(event, direction, message) + &paint.dim(if frame.is_batch { " (in a batch)" } else { "" });
            format!("{arrow} {heading}\n{:COLUMN$}{}", "", pretty(paint, message.json.view(), COLUMN, is_whole))
        });
        shown.collect::<Vec<_>>().join(&format!("\n{:1$}", "", COLUMN - 2))
    }

    fn heading(&mut self, event: &Event, direction: Direction, message: &Message) -> String {
        let paint = self.paint;
        let id = paint.dim(&id_label(message));
        let key = |direction| (event.connection, direction, message.loose_id().unwrap_or_default());
        if message.role == Role::Request && self.sent_at.len() < MAX_OPEN {
            self.sent_at.insert(key(direction), event.at);
        }
        if message.role != Role::Response {
            let subject =
                message.subject().map(|subject| format!(" {}", inline(&preview(&*subject, 80)))).unwrap_or_default();
            return format!("{id}{}{subject}", paint.bold(&preview(&*message.method(), 80)));
        }
        let latency = self
            .sent_at
            .remove(&key(direction.reverse()))
            .map(|sent| format!("{}, ", duration(event.at.saturating_sub(sent))));
        let outcome = match message.error() {
            Some(error) => paint.styled(
                Style::Bad,
                &format!("error {}", error.code().map(|code| code.to_string()).unwrap_or_default()),
            ),
            None => paint.bold("result"),
        };
        format!(
            "{id}{outcome} {}",
            paint.dim(&format!("({}{})", latency.unwrap_or_default(), size(message.json.view().text().len())))
        )
    }
}
