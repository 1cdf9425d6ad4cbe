//! Turns the lines of a recording back into events.

mod frame_line;

use std::{collections::HashMap, sync::LazyLock, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use foldhash::fast::RandomState;
use http::{HeaderMap, HeaderName, HeaderValue};
use memchr::memmem;

use self::frame_line::FrameLine;
use super::{JSON_MEMBER, Kind, LINE_START, Line, VERSION, to_latin1};
use crate::protocol::{
    event::{Event, EventKind},
    wire::{Frame, Medium, RequestHead, ResponseHead},
};

/// How far into a line our encoder may have put the frame.
const MAX_HEAD_LENGTH: usize = 160;
/// `HeaderMap` panics when it grows past its own limit.
const MAX_HEADERS: usize = 10_000;
/// A run's number goes above this bit of its connection and exchange ids.
const RUN_SHIFT: u32 = 40;

#[derive(Debug, PartialEq, Eq)]
pub enum BadLine {
    Damaged,
    /// It opens a run in this version of the format, which we do not read.
    Version(u64),
}

#[derive(Clone, Copy)]
struct Run {
    number: u64,
    /// The time from the start of the first run to its own.
    offset: Duration,
}

impl Run {
    fn time(self, microseconds: u64) -> Duration {
        self.offset.saturating_add(Duration::from_micros(microseconds))
    }

    fn unique_id(self, id: u64) -> u64 {
        (self.number << RUN_SHIFT) ^ id
    }
}

/// Runs that share a file get one clock, and ids that do not clash.
#[derive(Default)]
pub struct Decoder {
    runs: HashMap<String, Run, RandomState>,
    /// When the first run began.
    pub started: Option<jiff::Timestamp>,
    /// What carries each connection.
    media: HashMap<u64, Medium, RandomState>,
    /// A buffer for a line without its frame, kept to save an allocation for each line.
    head: Vec<u8>,
}

impl Decoder {
    /// `None` for a blank line, and for one that opens a run.
    pub fn decode(&mut self, bytes: &Bytes) -> Result<Option<Event>, BadLine> {
        let text = bytes.trim_ascii();
        if text.is_empty() {
            return Ok(None);
        }
        if let Some(line) = FrameLine::read(text)
            && let Some(event) = self.frame_event(&line, bytes.slice_ref(line.json))
        {
            return Ok(Some(event));
        }
        let bytes = bytes.slice_ref(text);
        let decoded = self.decode_whole(&bytes);
        // A run that was killed in mid-line leaves the next run's line joined to the part that it wrote.
        if matches!(decoded, Err(BadLine::Damaged))
            && let Some(start @ 1..) = memmem::rfind(&bytes, LINE_START)
        {
            return self.decode_whole(&bytes.slice(start..));
        }
        decoded
    }

    fn decode_whole(&mut self, bytes: &Bytes) -> Result<Option<Event>, BadLine> {
        let Some(head_length) = frame_offset(bytes) else { return self.decode_parts(bytes, None) };
        // The frame is cut off, so that it is scanned once and not twice.
        let frame = bytes.slice(head_length + JSON_MEMBER.len()..bytes.len() - 1);
        let mut head = std::mem::take(&mut self.head);
        head.clear();
        head.extend_from_slice(&bytes[..head_length]);
        head.push(b'}');
        let decoded = self.decode_parts(&head, Some(frame));
        self.head = head;
        decoded
    }

    fn decode_parts(&mut self, members: &[u8], frame: Option<Bytes>) -> Result<Option<Event>, BadLine> {
        let line: Line = serde_json::from_slice(members).map_err(|_| BadLine::Damaged)?;
        if let Kind::Start = line.kind {
            self.start_run(line)?;
            return Ok(None);
        }
        let json = frame.or_else(|| line.json.map(|json| Bytes::copy_from_slice(json.get().as_bytes())));
        let event = self.event(line, json).ok_or(BadLine::Damaged)?;
        Ok(Some(event))
    }

    fn start_run(&mut self, line: Line) -> Result<(), BadLine> {
        let version = line.version.ok_or(BadLine::Damaged)?;
        if version != VERSION {
            return Err(BadLine::Version(version));
        }
        let time: jiff::Timestamp = line.time.and_then(|time| time.parse().ok()).ok_or(BadLine::Damaged)?;
        let first = *self.started.get_or_insert(time);
        let microseconds = time.as_microsecond().saturating_sub(first.as_microsecond()).max(0);
        let run = Run { number: self.runs.len() as u64, offset: Duration::from_micros(microseconds as u64) };
        self.runs.insert(line.run.to_owned(), run);
        Ok(())
    }

    fn frame_event(&self, line: &FrameLine, json: Bytes) -> Option<Event> {
        let run = *self.runs.get(line.run)?;
        let connection = run.unique_id(line.conn);
        let kind = EventKind::Frame(line.from, whole_frame(json, self.medium(connection))?);
        Some(Event { at: run.time(line.us), connection, exchange: line.exchange.map(|id| run.unique_id(id)), kind })
    }

    fn medium(&self, connection: u64) -> Medium {
        self.media.get(&connection).copied().unwrap_or(Medium::Http)
    }

    /// `None` if the line lacks something that its kind needs.
    fn event(&mut self, line: Line, json: Option<Bytes>) -> Option<Event> {
        let run = *self.runs.get(line.run)?;
        let at = run.time(line.us?);
        let connection = run.unique_id(line.conn?);
        let exchange = line.exchange.map(|id| run.unique_id(id));
        let kind = match line.kind {
            Kind::Open => {
                let transport = line.transport?;
                self.media.insert(connection, transport.medium());
                EventKind::Opened { transport, server: line.server?, cwd: line.cwd }
            }
            Kind::Frame => EventKind::Frame(line.from?, read_frame(line, json, self.medium(connection))?),
            Kind::Request => EventKind::Request(RequestHead {
                method: line.method?.parse().ok()?,
                url: line.url?.parse().ok()?,
                headers: header_map(line.headers.unwrap_or_default()),
            }),
            Kind::Response => EventKind::Response(ResponseHead {
                status: line.status?.try_into().ok()?,
                headers: header_map(line.headers.unwrap_or_default()),
            }),
            Kind::Body => EventKind::Body(line.from?, payload(line, json)?),
            Kind::Sse => EventKind::SseLine(payload(line, json)?),
            Kind::Stderr => EventKind::Stderr(payload(line, json)?),
            Kind::Defect => EventKind::Defect(line.defect?),
            Kind::End => EventKind::End(line.from?, line.text),
            Kind::Exit => EventKind::Exit(line.exit?),
            Kind::Note => EventKind::Note(line.text?),
            Kind::Start => return None,
        };
        Some(Event { at, connection, exchange, kind })
    }
}

/// Where the `json` member starts, in a line that is laid out as our encoder does it.
fn frame_offset(line: &[u8]) -> Option<usize> {
    static FINDER: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(JSON_MEMBER));
    if !line.ends_with(b"}") {
        return None;
    }
    FINDER.find(&line[..line.len().min(MAX_HEAD_LENGTH)])
}

/// The bytes of a frame, body or line, from whichever member has them.
fn payload(line: Line, json: Option<Bytes>) -> Option<Bytes> {
    if json.is_some() {
        return json;
    }
    if let Some(text) = line.text {
        return Some(text.into());
    }
    BASE64_STANDARD.decode(line.base64?).ok().map(Bytes::from)
}

fn read_frame(line: Line, json: Option<Bytes>, medium: Medium) -> Option<Frame> {
    match json {
        Some(json) => whole_frame(json, medium),
        None => Some(Frame::read(payload(line, None)?, medium)),
    }
}

/// Only a whole message is stored as `json`, so anything else there was cut short.
fn whole_frame(json: Bytes, medium: Medium) -> Option<Frame> {
    let frame = Frame::read(json, medium);
    let is_whole = frame.message()?.json.view().text().len() == frame.bytes.len();
    is_whole.then_some(frame)
}

fn header_map(pairs: Vec<(String, String)>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    for (name, value) in pairs.into_iter().take(MAX_HEADERS) {
        if let Ok(name) = HeaderName::try_from(name)
            && let Ok(value) = HeaderValue::from_bytes(&to_latin1(&value))
        {
            headers.append(name, value);
        }
    }
    headers
}
