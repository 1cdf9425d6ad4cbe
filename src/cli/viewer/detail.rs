//! All that belongs to one row, as a document: its findings, stderr, HTTP heads and frames.

use std::time::Duration;

use http::HeaderMap;

use super::{
    document::Document,
    summary::{State, Summary},
};
use crate::{
    cli::render::{
        Style,
        frames::{id_label, short_name},
    },
    protocol::{
        event::{Direction, Event, EventKind},
        wire::{Frame, Message, Role},
    },
    support::{
        json::JsonBuf,
        text::{count, duration, size},
    },
    verify::fuzz::stack_trace::StackTrace,
};

const INDENT: usize = 2;
/// A longer stderr has its exception, and the place that raised it, repeated above it.
const MAX_LINES_AT_A_GLANCE: usize = 8;
const MAX_EXCEPTION_CHARS: usize = 200;

/// The events must be masked already.
pub fn detail(summary: &Summary, events: impl Iterator<Item = Event>) -> Document {
    let mut traffic = Document::default();
    let mut stderr = String::new();
    for event in events {
        if let EventKind::Stderr(line) = &event.kind {
            stderr += &String::from_utf8_lossy(line);
            stderr.push('\n');
        } else {
            add_event(&mut traffic, &event, event.at.saturating_sub(summary.at()));
        }
    }
    let mut document = Document::default();
    if !summary.findings.is_empty() {
        document.add_section(&[(Style::Warn, &count(summary.findings.len(), "finding"))], |document| {
            for finding in &summary.findings {
                document.add_text(INDENT, Style::Plain, finding);
            }
        });
    }
    // What explains a failure comes first, so that it is in view without a key.
    let has_failed = matches!(summary.state, State::Failed | State::Waiting);
    if has_failed {
        add_stderr(&mut document, &stderr);
    }
    document.lines.append(&mut traffic.lines);
    if !has_failed {
        add_stderr(&mut document, &stderr);
    }
    if document.lines.is_empty() {
        document.add_text(0, Style::Plain, &summary.title);
    }
    document
}

fn add_stderr(document: &mut Document, stderr: &str) {
    let Some(text) = stderr.strip_suffix('\n') else { return };
    let lines = stderr.lines().count();
    if lines > MAX_LINES_AT_A_GLANCE
        && let Some(trace) = StackTrace::find(text)
    {
        document.add_text(0, Style::Bad, &short_name(trace.exception, MAX_EXCEPTION_CHARS));
        document.add_log(&format!("  {}", trace.innermost_frame));
    }
    let lines = format!("  {}", count(lines, "line"));
    document.add_section(&[(Style::Bold, "stderr"), (Style::Dim, &lines)], |document| {
        document.add_log(text);
    });
}

fn add_event(document: &mut Document, event: &Event, delay: Duration) {
    let delay = if delay.is_zero() { String::new() } else { format!("  after {}", duration(delay)) };
    match &event.kind {
        EventKind::Frame(direction, frame) => add_frame(document, *direction, frame, &delay),
        EventKind::Request(head) => {
            let title = format!("→ {} {}", head.method, head.url);
            add_head(document, (Style::Bold, &title), &delay, &head.headers, true);
        }
        EventKind::Response(head) => {
            let is_error = head.status.as_u16() >= 400;
            let style = if is_error { Style::Bad } else { Style::Bold };
            add_head(document, (style, &format!("← HTTP {}", head.status)), &delay, &head.headers, !is_error);
        }
        EventKind::Body(direction, body) => add_bytes(document, &format!("{} body", direction.arrow()), body),
        EventKind::SseLine(line) => document.add_text(0, Style::Dim, &format!("| {}", String::from_utf8_lossy(line))),
        EventKind::Opened { transport, server, .. } => {
            document.add_text(0, Style::Plain, &format!("{transport}: {server}"))
        }
        EventKind::Defect(defect) => document.add_text(0, Style::Plain, &defect.evidence),
        EventKind::End(_, Some(error)) => document.add_text(0, Style::Bad, &format!("the stream broke: {error}")),
        EventKind::Exit(exit) => document.add_text(0, Style::Plain, &format!("the server {exit}")),
        EventKind::Note(note) => document.add_text(0, Style::Plain, note),
        EventKind::End(_, None) | EventKind::Stderr(_) => {}
    }
}

fn add_head(document: &mut Document, title: (Style, &str), delay: &str, headers: &HeaderMap, is_folded: bool) {
    let heading = document.add_section(&[title, (Style::Dim, delay)], |document| {
        for (name, value) in headers {
            let line = document.add_line(INDENT).push(Style::Key, name.as_str()).push(Style::Plain, ": ");
            line.push(Style::Plain, &String::from_utf8_lossy(value.as_bytes()));
        }
    });
    heading.placeholder = format!("  {}", count(headers.len(), "header"));
    heading.is_folded = is_folded;
}

fn add_bytes(document: &mut Document, title: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let title = [(Style::Bold, title), (Style::Dim, &format!("  {}", size(bytes.len())))];
    document.add_section(&title, |document| match JsonBuf::parse(&*text) {
        Ok(json) => document.add_json(json.view()),
        Err(_) => document.add_text(0, Style::Plain, &text),
    });
}

fn add_frame(document: &mut Document, direction: Direction, frame: &Frame, delay: &str) {
    if frame.messages.is_empty() {
        add_bytes(document, &format!("{} not a message", direction.arrow()), &frame.bytes);
    }
    for message in &frame.messages {
        let json = message.json.view();
        let title = format!("{} {}", direction.arrow(), title_of(message));
        let batch = if frame.is_batch { ", in a batch" } else { "" };
        let measures = format!("  {}{batch}{delay}", size(json.text().len()));
        let heading = document.add_section(&[(Style::Bold, &title), (Style::Dim, &measures)], |document| {
            document.add_message(json);
        });
        // There may be hundreds between a request and its reply.
        heading.is_folded = message.method() == "notifications/progress";
    }
}

fn title_of(message: &Message) -> String {
    let (id, method) = (id_label(message), short_name(&message.method(), 80));
    match message.role {
        Role::Request => format!("request {id}{method}"),
        Role::Response => format!("reply {id}").trim_end().to_owned(),
        _ => method,
    }
}
