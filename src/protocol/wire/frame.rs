//! A frame: the bytes of one unit on the wire, the best reading of them, and their defects.
//!
//! Reading never fails. The bytes are decoded as UTF-8, with repairs, and parsed as one JSON value. If that fails, any
//! whole messages among them are salvaged. Each repair is noted as a defect, and so is a frame that holds no message.

use std::{
    borrow::Cow,
    ops::Deref,
    sync::{Arc, LazyLock},
};

use bytes::Bytes;
use bytestring::ByteString;
use memchr::memmem;

use super::{Defect, DefectKind, Message, Role, defect::DefectSubject};
use crate::support::{
    json::{Json, JsonBuf, JsonError, Kind, MAX_DEPTH, Nesting},
    secret::mask_bytes,
    text::preview,
};

pub(super) const BOM: &[u8] = b"\xEF\xBB\xBF";
const ESCAPE_LENGTH: usize = r"\u0000".len();

/// What carried a frame. It decides which layouts are defects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Stdio,
    Http,
}

/// A stdio line, an HTTP body or an event's data. Clones share one reading.
#[derive(Clone, Debug)]
pub struct Frame(Arc<Reading>);

/// What a [`Frame`] holds.
#[derive(Debug)]
pub struct Reading {
    /// Exactly what was sent, without the newline or SSE field names around it.
    pub bytes: Bytes,
    pub messages: Vec<Message>,
    pub defects: Vec<Defect>,
    pub is_batch: bool,
}

impl Deref for Frame {
    type Target = Reading;

    fn deref(&self) -> &Reading {
        &self.0
    }
}

impl Frame {
    /// Reads any bytes. Where they hold no message, a defect says why.
    pub fn read(bytes: impl Into<Bytes>, medium: Medium) -> Self {
        let messages = Vec::with_capacity(1);
        let mut reading = Reading { bytes: bytes.into(), messages, defects: Vec::new(), is_batch: false };
        let text = reading.decode();
        let parsed = JsonBuf::parse(text.clone());
        match &parsed {
            Ok(json) => reading.add_messages(json),
            Err(JsonError::Syntax(error)) => reading.salvage(&text, error),
            Err(_) => {
                let evidence = format!("a message is nested deeper than the limit of {MAX_DEPTH} levels");
                reading.add_defect(DefectKind::TooDeep, evidence);
            }
        }
        if reading.messages.is_empty() {
            reading.explain_stray(&text, medium);
        } else {
            reading.check_text(&text, parsed.as_ref().ok(), medium);
        }
        Self(Arc::new(reading))
    }

    /// The first message, which is the only one unless the frame is a batch.
    pub fn message(&self) -> Option<&Message> {
        self.messages.first()
    }

    /// The defect that kept a response from being read. Bytes count as a response if `"result"` or `"error"` comes
    /// before any `"method"`.
    pub fn unreadable_reply(&self) -> Option<&Defect> {
        let defect = self.unreadable()?;
        let offset_of = |key: &str| memmem::find(&self.bytes, key.as_bytes()).unwrap_or(usize::MAX);
        let is_response = offset_of("\"result\"").min(offset_of("\"error\"")) < offset_of("\"method\"");
        is_response.then_some(defect)
    }

    /// The defect that kept what looks like a message from being read.
    pub fn unreadable(&self) -> Option<&Defect> {
        self.defects.iter().find(|defect| prevents_reading(defect))
    }
}

fn prevents_reading(defect: &Defect) -> bool {
    matches!(defect.kind, DefectKind::Malformed | DefectKind::TooDeep)
}

impl Reading {
    fn add_defect(&mut self, kind: DefectKind, evidence: impl Into<String>) {
        self.defects.push(Defect::new(kind, evidence));
    }

    fn add_defect_about(&mut self, kind: DefectKind, subject: DefectSubject, evidence: String) {
        self.defects.push(Defect::new(kind, evidence).about(subject));
    }

    /// The bytes as text: without a byte order mark, and with U+FFFD for what is not UTF-8.
    fn decode(&mut self) -> ByteString {
        let mut bytes = self.bytes.clone();
        if bytes.starts_with(BOM) {
            bytes = bytes.slice(BOM.len()..);
            self.add_defect(DefectKind::ByteOrderMark, "a message starts with a byte order mark (EF BB BF)");
        }
        let offset = match ByteString::try_from(bytes.clone()) {
            Ok(text) => return text,
            Err(error) => error.valid_up_to(),
        };
        let near = excerpt(&bytes, offset);
        let evidence = format!("a message is not UTF-8: byte 0x{:02X} at offset {offset}, in {near}", bytes[offset]);
        self.add_defect_about(DefectKind::InvalidUtf8, DefectSubject::Excerpt(near), evidence);
        String::from_utf8_lossy(&bytes).into_owned().into()
    }

    /// Adds the message that a value is, or the messages of a batch.
    fn add_messages(&mut self, json: &JsonBuf) {
        let json = json.view();
        self.is_batch = json.is(Kind::Array);
        if self.is_batch {
            for element in json.elements() {
                self.add_message(element);
            }
        } else {
            self.add_message(json);
        }
    }

    fn add_message(&mut self, json: Json<'_>) {
        if let Some(message) = Message::read(json, &mut self.defects) {
            self.messages.push(message);
        }
    }

    /// Finds messages that share their line with one another, or with a print that had no newline.
    fn salvage(&mut self, text: &ByteString, error: &serde_json::Error) {
        let Some(jsonrpc_key) = memmem::find(text.as_bytes(), br#""jsonrpc""#) else { return };
        if text.trim_start().starts_with('{') {
            self.salvage_from_start(text, error);
        } else if let Some(first_object) = text.find("{\"") {
            self.add_adjacent_values(text, &text[first_object.min(jsonrpc_key)..]);
            // A log line that quotes a request is not that request.
            self.messages.retain(|message| message.role == Role::Response);
            self.defects.retain(|defect| defect.kind != DefectKind::Envelope);
            if !self.messages.is_empty() {
                self.note_text_beside_message(&text[..first_object]);
            }
        }
    }

    /// For text that starts as a message does, and is not one JSON value.
    fn salvage_from_start(&mut self, text: &ByteString, error: &serde_json::Error) {
        let rest = self.add_adjacent_values(text, text.trim_start());
        if self.messages.is_empty() {
            let earlier_lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let line_start: usize = earlier_lines.map(str::len).sum();
            let near = excerpt(text.as_bytes(), line_start + error.column());
            let evidence = format!("a message is not valid JSON ({error}), in {near}");
            self.add_defect_about(DefectKind::Malformed, DefectSubject::Excerpt(near), evidence);
        } else if rest.is_empty() {
            let evidence = format!("{} messages came with nothing between them", self.messages.len());
            self.add_defect(DefectKind::JoinedMessages, evidence);
        } else {
            self.note_text_beside_message(rest);
        }
    }

    /// Adds the messages at the start of `rest`, which is a part of `text`, and returns what follows them.
    fn add_adjacent_values<'a>(&mut self, text: &ByteString, mut rest: &'a str) -> &'a str {
        while let Some(end) = Nesting::default().closes_at(rest.as_bytes()) {
            let Ok(json) = JsonBuf::parse(text.slice_ref(&rest[..end])) else { break };
            self.add_messages(&json);
            rest = rest[end..].trim_start();
        }
        rest
    }

    fn note_text_beside_message(&mut self, stray: &str) {
        let evidence = format!("stdout has other text on a message's line: {}", preview(stray, 120));
        self.add_defect_about(DefectKind::StrayOutput, DefectSubject::beside_message(stray), evidence);
    }

    /// Says what a frame without a message is instead. Its encoding no longer matters.
    fn explain_stray(&mut self, text: &str, medium: Medium) {
        self.defects.retain(prevents_reading);
        if !self.defects.is_empty() || text.trim().is_empty() {
            return;
        }
        let line = preview(text, 120);
        let lower = line.to_ascii_lowercase();
        let (kind, evidence) = if medium == Medium::Http {
            (DefectKind::StrayEvent, format!("an event or body is not a JSON-RPC message: {line}"))
        } else if lower.starts_with("content-length:") || lower.starts_with("content-type:") {
            (DefectKind::ContentLength, format!("stdout has a header line: {line}"))
        } else {
            // dotenv 17 prints a banner on stdout by default.
            let is_dotenv = lower.contains("dotenv") || lower.contains("injected env");
            let hint = if is_dotenv { " (that is dotenv; DOTENV_CONFIG_QUIET=true silences it)" } else { "" };
            (DefectKind::StrayOutput, format!("stdout has a line that is not a message: {line}{hint}"))
        };
        self.add_defect_about(kind, DefectSubject::line(text), evidence);
    }

    /// Notes what our parser accepts in a message's text, and others do not. `whole` is that text, if it is one value.
    fn check_text(&mut self, text: &str, whole: Option<&JsonBuf>, medium: Medium) {
        if medium == Medium::Stdio
            && whole.is_none_or(JsonBuf::may_span_lines)
            && memchr::memchr(b'\n', text.as_bytes()).is_some()
        {
            let evidence = format!("a message on stdout spans {} lines: {}", text.lines().count(), preview(text, 80));
            self.add_defect(DefectKind::SplitMessage, evidence);
        }
        if whole.is_none_or(JsonBuf::may_have_surrogates)
            && let Some(offset) = lone_surrogate(text)
        {
            let near = excerpt(text.as_bytes(), offset);
            let evidence = format!("a string holds half a surrogate pair, in {near}");
            self.add_defect_about(DefectKind::LoneSurrogate, DefectSubject::Excerpt(near), evidence);
        }
    }
}

/// The bytes around an offset. Secrets are masked in a wider window first, so that none is cut in half.
fn excerpt(bytes: &[u8], offset: usize) -> String {
    const MASKED_MARGIN: usize = 8192;
    let offset = offset.min(bytes.len());
    let window = &bytes[offset.saturating_sub(MASKED_MARGIN)..bytes.len().min(offset + MASKED_MARGIN)];
    if let Cow::Owned(masked) = mask_bytes(window) {
        return preview(masked, 60);
    }
    let near = &bytes[offset.saturating_sub(30)..bytes.len().min(offset + 20)];
    format!("…{}…", preview(near, 50))
}

/// The offset of a `\uD800` to `\uDFFF` escape that lacks its other half.
fn lone_surrogate(json: &str) -> Option<usize> {
    static ESCAPE: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(b"\\u"));
    let mut paired_low_half = None;
    for at in ESCAPE.find_iter(json.as_bytes()) {
        let may_be_surrogate = matches!(json.as_bytes().get(at + 2), Some(b'd' | b'D'));
        if !may_be_surrogate || paired_low_half == Some(at) || is_escaped(json, at) {
            continue;
        }
        let next = at + ESCAPE_LENGTH;
        match (code_unit(json, at), code_unit(json, next)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => paired_low_half = Some(next),
            (Some(0xD800..=0xDFFF), _) => return Some(at),
            _ => {}
        }
    }
    None
}

/// Whether an odd number of backslashes comes before this offset.
fn is_escaped(json: &str, at: usize) -> bool {
    json[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}

/// The value of the `\uXXXX` escape at this offset.
fn code_unit(json: &str, at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix("\\u")?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{DefectKind::*, *};

    const REPLY: &str = r#"{"jsonrpc":"2.0","id":1,"result":{}}"#;

    fn reading(bytes: impl Into<Bytes>) -> (usize, Vec<DefectKind>) {
        let frame = Frame::read(bytes, Medium::Stdio);
        (frame.messages.len(), frame.defects.iter().map(|defect| defect.kind).collect())
    }

    #[test]
    fn each_layout_gives_its_messages_and_defects() {
        let with_text = |text: &str| REPLY.replace("{}", &format!("{{\"t\":{text}}}"));
        assert_eq!(reading(format!("{REPLY}\r")), (1, vec![]));
        assert_eq!(reading(format!("[{REPLY},{REPLY}]")), (2, vec![]));
        assert_eq!(reading(format!("\u{FEFF}{REPLY}")), (1, vec![ByteOrderMark]));
        assert_eq!(reading(format!("{REPLY}{REPLY}")), (2, vec![JoinedMessages]));
        assert_eq!(reading(format!("Loading...{REPLY}")), (1, vec![StrayOutput]));
        assert_eq!(reading(r#"got {"jsonrpc":"2.0","id":1,"method":"ping"}"#), (0, vec![StrayOutput]));
        assert_eq!(reading(r#"{"level":"info","error":"none","id":4}"#), (0, vec![StrayOutput]));
        assert_eq!(reading(r#"{"id":1,"result":{}}"#), (1, vec![Envelope]));
        assert_eq!(reading(with_text("NaN")), (0, vec![Malformed]));
        assert_eq!(reading(with_text(r#""\ud83d""#)), (1, vec![LoneSurrogate]));
        assert_eq!(reading(with_text(r#""\ud83d\ude00 \\ud83d""#)), (1, vec![]));
        assert_eq!(reading(&b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"\xE9\"}"[..]), (1, vec![InvalidUtf8]));
    }

    proptest! {
        #![proptest_config(crate::support::json::tests::seeded())]

        #[test]
        fn a_damaged_frame_keeps_its_bytes_and_is_read_or_explained(
            at in 0..REPLY.len(),
            junk in prop::collection::vec(any::<u8>(), 0..6),
        ) {
            let mut bytes = REPLY.as_bytes().to_vec();
            bytes.splice(at..=at, junk);
            let frame = Frame::read(bytes.clone(), Medium::Stdio);
            prop_assert_eq!(&frame.bytes, &bytes);
            prop_assert!(!frame.messages.is_empty() || !frame.defects.is_empty());
        }
    }
}
