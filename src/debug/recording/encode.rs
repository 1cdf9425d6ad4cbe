//! Turns events into the lines of a recording.

use base64::{Engine, prelude::BASE64_STANDARD};
use http::HeaderMap;

use super::{
    JSON_MEMBER, Kind, Line, VERSION, from_latin1,
    share::{shared, whole_message},
};
use crate::protocol::{
    event::{Event, EventKind},
    wire::data_value,
};

/// Room for a line's members other than its frame.
const USUAL_HEAD_LENGTH: usize = 160;

/// The line that opens a run.
pub fn start_line(run: &str, time: jiff::Timestamp) -> Vec<u8> {
    serialize(&Line { run, version: Some(VERSION), time: Some(time.to_string()), ..Line::default() }, None)
}

/// An event's line, with its credentials masked. SSE data lines are left to the frames that they make.
pub fn event_line(run: &str, event: &Event) -> Option<Vec<u8>> {
    if let EventKind::SseLine(line) = &event.kind
        && data_value(line).is_some_and(|data| data.trim_ascii_start().starts_with(b"{"))
    {
        return None;
    }
    let event = shared(event);
    let mut line = without_bytes(run, &event);
    if let EventKind::Frame(_, frame) = &event.kind
        && let Some(json) = whole_message(frame)
        && memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_none()
    {
        return Some(serialize(&line, Some(json)));
    }
    if let Some(bytes) = event.bytes() {
        match str::from_utf8(bytes) {
            Ok(text) => line.text = Some(text.to_owned()),
            Err(_) => line.base64 = Some(BASE64_STANDARD.encode(bytes)),
        }
    }
    Some(serialize(&line, None))
}

/// An event's line, but for the bytes of its frame, body or line.
fn without_bytes<'a>(run: &'a str, event: &Event) -> Line<'a> {
    let base = Line {
        run,
        us: Some(event.at.as_micros() as u64),
        conn: Some(event.connection),
        exchange: event.exchange,
        ..Line::default()
    };
    match &event.kind {
        EventKind::Opened { transport, server, cwd } => Line {
            kind: Kind::Open,
            transport: Some(*transport),
            server: Some(server.clone()),
            cwd: cwd.clone(),
            ..base
        },
        EventKind::Frame(direction, _) => Line { kind: Kind::Frame, from: Some(*direction), ..base },
        EventKind::Request(head) => Line {
            kind: Kind::Request,
            method: Some(head.method.to_string()),
            url: Some(head.url.to_string()),
            headers: Some(header_pairs(&head.headers)),
            ..base
        },
        EventKind::Response(head) => Line {
            kind: Kind::Response,
            status: Some(head.status.as_u16()),
            headers: Some(header_pairs(&head.headers)),
            ..base
        },
        EventKind::Body(direction, _) => Line { kind: Kind::Body, from: Some(*direction), ..base },
        EventKind::SseLine(_) => Line { kind: Kind::Sse, ..base },
        EventKind::Stderr(_) => Line { kind: Kind::Stderr, ..base },
        EventKind::Defect(defect) => Line { kind: Kind::Defect, defect: Some(defect.clone()), ..base },
        EventKind::End(direction, error) => {
            Line { kind: Kind::End, from: Some(*direction), text: error.clone(), ..base }
        }
        EventKind::Exit(exit) => Line { kind: Kind::Exit, exit: Some(exit.clone()), ..base },
        EventKind::Note(note) => Line { kind: Kind::Note, text: Some(note.clone()), ..base },
    }
}

fn header_pairs(headers: &HeaderMap) -> Vec<(String, String)> {
    headers.iter().map(|(name, value)| (name.to_string(), from_latin1(value.as_bytes()))).collect()
}

fn serialize(line: &Line, json: Option<&str>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(USUAL_HEAD_LENGTH + json.map_or(0, str::len));
    serde_json::to_writer(&mut bytes, line).expect("a line has only string keys, and a Vec takes any write");
    if let Some(json) = json {
        // The frame goes in before the closing brace.
        bytes.pop();
        bytes.extend_from_slice(JSON_MEMBER);
        bytes.extend_from_slice(json.as_bytes());
        bytes.push(b'}');
    }
    bytes.push(b'\n');
    bytes
}
