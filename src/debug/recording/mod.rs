//! The recording format: one JSON object on each line. `docs/recordings.md` describes it.

mod decode;
mod encode;
mod share;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

pub use self::{
    decode::{BadLine, Decoder},
    encode::{event_line, start_line},
    share::shared,
};
use crate::{
    protocol::{TransportKind, event::Direction, wire::Defect},
    support::os::Exit,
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

/// One line of a recording. Its kind decides which members it has.
#[derive(Default, Serialize, Deserialize)]
struct Line<'a> {
    run: &'a str,
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    conn: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exchange: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Direction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    transport: Option<TransportKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    headers: Option<Vec<(String, String)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    defect: Option<Defect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<Exit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    /// The encoder appends this itself, so that a frame keeps its exact bytes.
    #[serde(borrow, skip_serializing)]
    json: Option<&'a RawValue>,
}

/// A header's value may be any bytes. Each is stored as the character of the same number.
fn from_latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

fn to_latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use proptest::prelude::*;

    use super::*;
    use crate::{
        protocol::{
            event::{Event, EventKind},
            wire::{Frame, Medium},
        },
        support::json::tests::{any_value, seeded},
    };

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
        #![proptest_config(seeded())]

        #[test]
        fn a_frame_keeps_its_exact_bytes(value in any_value(), junk in prop::collection::vec(any::<u8>(), 0..3)) {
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
