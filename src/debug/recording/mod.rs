//! The recording format: one JSON object on each line. `docs/recordings.md` describes it.

use std::{borrow::Cow, collections::HashMap, sync::LazyLock, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    protocol::{
        TransportKind,
        event::{Direction, Event, EventKind},
        wire::{Defect, Frame, Medium, RequestHead, ResponseHead, data_value},
    },
    support::{
        os::Exit,
        secret::{mask, mask_bytes, mask_pair, mask_url},
    },
};

pub const VERSION: u64 = 1;
/// How every line starts.
pub const LINE_START: &[u8] = br#"{"run":""#;
/// A frame that is valid JSON comes last in its line, as it is.
const JSON_MEMBER: &[u8] = br#","json":"#;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Start,
    Open,
    Frame,
    Request,
    Response,
    Body,
    Sse,
    Stderr,
    Defect,
    End,
    Exit,
    Note,
}

/// Declares a line's optional members, none of which is written when absent.
macro_rules! line {
    ($($name:ident: $type:ty,)*) => {
        #[derive(Default, Serialize, Deserialize)]
        struct Line<'a> {
            run: &'a str,
            kind: Kind,
            $(#[serde(skip_serializing_if = "Option::is_none")] $name: Option<$type>,)*
            #[serde(borrow, skip_serializing)]
            json: Option<&'a RawValue>,
        }
    };
}

line! {
    version: u64,
    time: String,
    us: u64,
    conn: u64,
    exchange: u64,
    from: Direction,
    transport: TransportKind,
    server: String,
    method: String,
    url: String,
    status: u16,
    headers: Vec<(String, String)>,
    defect: Defect,
    exit: Exit,
    text: String,
    base64: String,
}

/// Header bytes beyond ASCII are kept as the characters of the same number.
fn masked_headers(headers: &HeaderMap) -> Option<Vec<(String, String)>> {
    let latin1 = |value: &HeaderValue| value.as_bytes().iter().copied().map(char::from).collect::<String>();
    Some(
        headers
            .iter()
            .map(|(name, value)| (name.to_string(), mask_pair(name.as_str(), &latin1(value)).into()))
            .collect(),
    )
}

fn header_map(pairs: Option<Vec<(String, String)>>) -> HeaderMap {
    let header = |(name, value): (String, String)| {
        Some((
            HeaderName::try_from(name).ok()?,
            HeaderValue::from_bytes(&value.chars().map(|c| c as u8).collect::<Vec<u8>>()).ok()?,
        ))
    };
    pairs.into_iter().flatten().take(10_000).filter_map(header).collect()
}

/// The line that opens a run.
pub fn start_line(run: &str, time: jiff::Timestamp) -> Vec<u8> {
    finish(&Line { run, version: Some(VERSION), time: Some(time.to_string()), ..Line::default() }, None)
}

fn finish(line: &Line, json: Option<&[u8]>) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(160 + json.map_or(0, <[u8]>::len));
    let _ = serde_json::to_writer(&mut bytes, line);
    if let Some(json) = json {
        bytes.pop();
        [JSON_MEMBER, json, b"}"].iter().for_each(|part| bytes.extend_from_slice(part));
    }
    bytes.push(b'\n');
    bytes
}

/// An event's line, with its credentials masked. SSE data lines are left to the frames that they make.
pub fn event_line(run: &str, event: &Event) -> Option<Vec<u8>> {
    let base = Line {
        run,
        us: Some(event.at.as_micros() as u64),
        conn: Some(event.connection),
        exchange: event.exchange,
        ..Line::default()
    };
    let masked = |text: &str| Some(mask(text).into_owned());
    let mut line = match &event.kind {
        EventKind::Opened { transport, server } => {
            Line { kind: Kind::Open, transport: Some(*transport), server: masked(server), ..base }
        }
        EventKind::Frame(direction, _) => Line { kind: Kind::Frame, from: Some(*direction), ..base },
        EventKind::Request(head) => Line {
            kind: Kind::Request,
            method: Some(head.method.to_string()),
            url: Some(mask_url(&head.url)),
            headers: masked_headers(&head.headers),
            ..base
        },
        EventKind::Response(head) => Line {
            kind: Kind::Response,
            status: Some(head.status.as_u16()),
            headers: masked_headers(&head.headers),
            ..base
        },
        EventKind::Body(direction, _) => Line { kind: Kind::Body, from: Some(*direction), ..base },
        EventKind::SseLine(line) if data_value(line).is_some_and(|data| data.trim_ascii_start().starts_with(b"{")) => {
            return None;
        }
        EventKind::SseLine(_) => Line { kind: Kind::Sse, ..base },
        EventKind::Stderr(_) => Line { kind: Kind::Stderr, ..base },
        EventKind::Defect(defect) => {
            Line { kind: Kind::Defect, defect: Some(Defect::new(defect.kind, mask(&defect.evidence))), ..base }
        }
        EventKind::End(direction, error) => {
            Line { kind: Kind::End, from: Some(*direction), text: error.as_deref().and_then(masked), ..base }
        }
        EventKind::Exit(exit) => Line { kind: Kind::Exit, exit: Some(exit.clone()), ..base },
        EventKind::Note(note) => Line { kind: Kind::Note, text: masked(note), ..base },
    };
    let Some(bytes) = event.bytes().map(|bytes| mask_bytes(bytes)) else { return Some(finish(&line, None)) };
    let is_one_value = |frame: &Frame| {
        frame
            .message()
            .is_some_and(|message| message.json.view().text().as_bytes().as_ptr_range() == frame.bytes.as_ptr_range())
    };
    let stays_json =
        matches!(bytes, Cow::Borrowed(_)) || serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_ok();
    if matches!(&event.kind, EventKind::Frame(_, frame) if is_one_value(frame))
        && stays_json
        && memchr::memchr2(b'\n', b'\r', &bytes).is_none()
    {
        return Some(finish(&line, Some(&bytes)));
    }
    match str::from_utf8(&bytes) {
        Ok(text) => line.text = Some(text.to_owned()),
        Err(_) => line.base64 = Some(BASE64_STANDARD.encode(&bytes)),
    }
    Some(finish(&line, None))
}

#[derive(Debug, PartialEq, Eq)]
pub enum BadLine {
    Damaged,
    Version(u64),
}

/// Turns lines back into events. Runs that share a file get one clock, and ids that do not clash.
#[derive(Default)]
pub struct Decoder {
    /// Each run's number, and when it began.
    runs: HashMap<String, (u64, Duration)>,
    pub started: Option<jiff::Timestamp>,
    media: HashMap<u64, Medium>,
    head: Vec<u8>,
}

impl Decoder {
    pub fn decode(&mut self, bytes: &Bytes) -> Result<Option<Event>, BadLine> {
        let bytes = bytes.slice_ref(bytes.trim_ascii());
        if bytes.is_empty() {
            return Ok(None);
        }
        // A run that was killed in mid-line leaves the next line glued to the stump.
        self.decode_whole(&bytes).or_else(|bad| match memchr::memmem::rfind(&bytes, LINE_START) {
            Some(start @ 1..) if bad == BadLine::Damaged => self.decode_whole(&bytes.slice(start..)),
            _ => Err(bad),
        })
    }

    fn decode_whole(&mut self, bytes: &Bytes) -> Result<Option<Event>, BadLine> {
        // The frame is cut off here, so that it is scanned once and not twice.
        static FRAME: LazyLock<memchr::memmem::Finder> = LazyLock::new(|| memchr::memmem::Finder::new(JSON_MEMBER));
        let cut = FRAME.find(&bytes[..bytes.len().min(160)]).filter(|_| bytes.ends_with(b"}"));
        let mut head = std::mem::take(&mut self.head);
        head.clear();
        cut.iter().flat_map(|cut| [&bytes[..*cut], b"}"]).for_each(|part| head.extend_from_slice(part));
        let line: Line =
            serde_json::from_slice(if cut.is_some() { &head } else { bytes }).map_err(|_| BadLine::Damaged)?;
        let embedded = cut
            .map(|cut| bytes.slice(cut + JSON_MEMBER.len()..bytes.len() - 1))
            .or_else(|| line.json.map(|json| Bytes::copy_from_slice(json.get().as_bytes())));
        let event = match line.kind {
            Kind::Start => self.start(line).map(|()| None),
            _ => self.event(line, embedded).map(Some).ok_or(BadLine::Damaged),
        };
        self.head = head;
        event
    }

    fn start(&mut self, line: Line) -> Result<(), BadLine> {
        match line.version.ok_or(BadLine::Damaged)? {
            VERSION => {}
            other => return Err(BadLine::Version(other)),
        }
        let time: jiff::Timestamp = line.time.and_then(|time| time.parse().ok()).ok_or(BadLine::Damaged)?;
        let since_first = time.as_microsecond().saturating_sub(self.started.get_or_insert(time).as_microsecond());
        self.runs
            .insert(line.run.to_owned(), (self.runs.len() as u64, Duration::from_micros(since_first.max(0) as u64)));
        Ok(())
    }

    fn event(&mut self, line: Line, embedded: Option<Bytes>) -> Option<Event> {
        let &(run, began) = self.runs.get(line.run)?;
        let own = |id: u64| (run << 40) ^ id;
        let (connection, is_embedded) = (own(line.conn?), embedded.is_some());
        let Line { text, base64, .. } = &line;
        let bytes = || {
            embedded
                .or_else(|| Some(text.clone()?.into()))
                .or_else(|| Some(BASE64_STANDARD.decode(base64.as_ref()?).ok()?.into()))
        };
        let kind = match line.kind {
            Kind::Open => {
                self.media.insert(connection, line.transport?.medium());
                EventKind::Opened { transport: line.transport?, server: line.server? }
            }
            Kind::Frame => {
                let frame = Frame::read(bytes()?, self.media.get(&connection).copied().unwrap_or(Medium::Http));
                let is_cut_short = is_embedded
                    && frame.message().is_none_or(|message| message.json.view().text().len() != frame.bytes.len());
                EventKind::Frame(line.from.filter(|_| !is_cut_short)?, frame)
            }
            Kind::Request => EventKind::Request(RequestHead {
                method: line.method?.parse().ok()?,
                url: line.url?.parse().ok()?,
                headers: header_map(line.headers),
            }),
            Kind::Response => EventKind::Response(ResponseHead {
                status: line.status?.try_into().ok()?,
                headers: header_map(line.headers),
            }),
            Kind::Body => EventKind::Body(line.from?, bytes()?),
            Kind::Sse => EventKind::SseLine(bytes()?),
            Kind::Stderr => EventKind::Stderr(bytes()?),
            Kind::Defect => EventKind::Defect(line.defect?),
            Kind::End => EventKind::End(line.from?, line.text),
            Kind::Exit => EventKind::Exit(line.exit?),
            Kind::Note => EventKind::Note(line.text?),
            Kind::Start => return None,
        };
        Some(Event {
            at: began.saturating_add(Duration::from_micros(line.us?)),
            connection,
            exchange: line.exchange.map(own),
            kind,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn decoder() -> Decoder {
        let mut decoder = Decoder::default();
        decoder.decode(&start_line("r", jiff::Timestamp::UNIX_EPOCH).into()).unwrap();
        decoder
    }

    fn line_of(bytes: Vec<u8>) -> Vec<u8> {
        let kind = EventKind::Frame(Direction::ToClient, Frame::read(bytes, Medium::Stdio));
        event_line("r", &Event { at: Duration::from_micros(7), connection: 1, exchange: None, kind }).unwrap()
    }

    proptest! {
        #![proptest_config(crate::support::json::tests::seeded())]

        #[test]
        fn a_frame_keeps_its_exact_bytes(value in crate::support::json::tests::any_value(), junk in prop::collection::vec(any::<u8>(), 0..3)) {
            let bytes = [format!(r#"{{"jsonrpc":"2.0", "id":1,"result":{value}}}"#).into_bytes(), junk].concat();
            let event = decoder().decode(&line_of(bytes.clone()).into()).unwrap().unwrap();
            prop_assert_eq!(event.bytes().unwrap(), &bytes);
        }

        #[test]
        fn a_line_cut_short_is_damaged_and_spares_the_next(cut in 1..100usize) {
            let line = line_of(br#"{"jsonrpc":"2.0","id":1,"result":{"a":{"b":{}}}}"#.to_vec());
            let stump = &line[..line.len() - 1 - cut];
            prop_assert_eq!(decoder().decode(&stump.to_vec().into()).err(), Some(BadLine::Damaged));
            let next = decoder().decode(&[stump, &line].concat().into()).unwrap().unwrap();
            prop_assert_eq!(next.messages(Direction::ToClient).len(), 1);
        }
    }
}
