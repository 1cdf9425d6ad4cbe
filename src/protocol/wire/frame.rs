//! A frame: the bytes of one unit on the wire, the best reading of them, and their defects.

use std::{
    borrow::Cow,
    ops::Deref,
    sync::{Arc, LazyLock},
};

use bytes::Bytes;
use bytestring::ByteString;
use memchr::memmem;

use super::{Defect, DefectKind, Message, Role};
use crate::support::{
    json::{JsonBuf, JsonError, Kind, MAX_DEPTH, Nesting},
    text::preview,
};

pub(super) const BOM: &[u8] = b"\xEF\xBB\xBF";

/// What carried a frame. It decides which layouts are defects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Stdio,
    Http,
}

#[derive(Clone, Debug)]
pub struct Frame(Arc<Reading>);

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
        let mut reading = Reading { bytes: bytes.into(), messages: Vec::new(), defects: Vec::new(), is_batch: false };
        let text = reading.decode();
        match JsonBuf::parse(text.clone()) {
            Ok(json) => reading.take(&json),
            Err(JsonError::Syntax(error)) => reading.salvage(&text, &error),
            Err(_) => reading
                .note(DefectKind::TooDeep, format!("a message is nested deeper than the limit of {MAX_DEPTH} levels")),
        }
        if reading.messages.is_empty() {
            reading.explain_stray(&text, medium);
        } else {
            reading.inspect(&text, medium);
        }
        Self(Arc::new(reading))
    }

    pub fn message(&self) -> Option<&Message> {
        self.messages.first()
    }

    /// The defect that kept a reply from being read. It is one as far as the first of its telling keys shows.
    pub fn unreadable_reply(&self) -> Option<&Defect> {
        let place = |key: &str| memchr::memmem::find(&self.bytes, key.as_bytes()).unwrap_or(usize::MAX);
        self.unreadable().filter(|_| place("\"result\"").min(place("\"error\"")) < place("\"method\""))
    }

    /// The defect that kept what looks like a message from being read.
    pub fn unreadable(&self) -> Option<&Defect> {
        self.defects.iter().find(|defect| matches!(defect.kind, DefectKind::Malformed | DefectKind::TooDeep))
    }
}

impl Reading {
    fn note(&mut self, kind: DefectKind, evidence: impl Into<String>) {
        self.defects.push(Defect::new(kind, evidence));
    }

    fn decode(&mut self) -> ByteString {
        let mut bytes = self.bytes.clone();
        if bytes.starts_with(BOM) {
            bytes = bytes.slice(BOM.len()..);
            self.note(DefectKind::ByteOrderMark, "a message starts with a byte order mark (EF BB BF)");
        }
        ByteString::try_from(bytes.clone()).unwrap_or_else(|error| {
            let offset = error.valid_up_to();
            let near = excerpt(&bytes, offset);
            let evidence =
                format!("a message is not UTF-8: byte 0x{:02X} at offset {offset}, in {near}", bytes[offset]);
            self.note(DefectKind::InvalidUtf8, evidence);
            String::from_utf8_lossy(&bytes).into_owned().into()
        })
    }

    fn take(&mut self, json: &JsonBuf) {
        let json = json.view();
        self.is_batch = json.is(Kind::Array);
        for value in json.elements().chain((!self.is_batch).then_some(json)) {
            self.messages.extend(Message::read(value, &mut self.defects));
        }
    }

    /// Finds messages that share their line with one another, or with a print that had no newline.
    fn salvage(&mut self, text: &ByteString, error: &serde_json::Error) {
        let Some(marker) = memmem::find(text.as_bytes(), br#""jsonrpc""#) else { return };
        let starts_clean = text.trim_start().starts_with('{');
        let Some(start) = (if starts_clean { text.find('{') } else { text.find("{\"") }) else { return };
        let mut rest = &text[start.min(marker)..];
        while let Some(end) = Nesting::default().closes_at(rest.as_bytes()) {
            let Ok(json) = JsonBuf::parse(text.slice_ref(&rest[..end])) else { break };
            self.take(&json);
            rest = rest[end..].trim_start();
        }
        if !starts_clean {
            // A log line that quotes a request is not that request.
            self.messages.retain(|message| message.role == Role::Response);
            self.defects.retain(|defect| defect.kind != DefectKind::Envelope);
        }
        let junk = if starts_clean { rest } else { &text[..start] };
        if self.messages.is_empty() && starts_clean {
            let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let near = excerpt(text.as_bytes(), line_start + error.column());
            self.note(DefectKind::Malformed, format!("a message is not valid JSON ({error}), in {near}"));
        } else if !self.messages.is_empty() && junk.is_empty() {
            self.note(
                DefectKind::JoinedMessages,
                format!("{} messages came with nothing between them", self.messages.len()),
            );
        } else if !self.messages.is_empty() {
            self.note(
                DefectKind::StrayOutput,
                format!("stdout has other text on a message's line: {}", preview(junk, 120)),
            );
        }
    }

    fn explain_stray(&mut self, text: &str, medium: Medium) {
        self.defects.retain(|defect| matches!(defect.kind, DefectKind::Malformed | DefectKind::TooDeep));
        if !self.defects.is_empty() || text.trim().is_empty() {
            return;
        }
        let line = preview(text, 120);
        let lower = line.to_ascii_lowercase();
        if medium == Medium::Http {
            self.note(DefectKind::StrayEvent, format!("an event or body is not a JSON-RPC message: {line}"));
        } else if lower.starts_with("content-length:") || lower.starts_with("content-type:") {
            self.note(DefectKind::ContentLength, format!("stdout has a header line: {line}"));
        } else {
            let is_dotenv = lower.contains("dotenv") || lower.contains("injected env");
            let cure = if is_dotenv { " (that is dotenv; DOTENV_CONFIG_QUIET=true silences it)" } else { "" };
            self.note(DefectKind::StrayOutput, format!("stdout has a line that is not a message: {line}{cure}"));
        }
    }

    fn inspect(&mut self, text: &str, medium: Medium) {
        if medium == Medium::Stdio && memchr::memchr(b'\n', text.as_bytes()).is_some() {
            let evidence = format!("a message on stdout spans {} lines: {}", text.lines().count(), preview(text, 80));
            self.note(DefectKind::SplitMessage, evidence);
        }
        if let Some(offset) = lone_surrogate(text) {
            let near = excerpt(text.as_bytes(), offset);
            self.note(DefectKind::LoneSurrogate, format!("a string holds half a surrogate pair, in {near}"));
        }
    }
}

/// The bytes around an offset. Secrets are masked in a wider window first, so that none is cut in half.
fn excerpt(bytes: &[u8], offset: usize) -> String {
    let offset = offset.min(bytes.len());
    let window = &bytes[offset.saturating_sub(8192)..bytes.len().min(offset + 8192)];
    if let Cow::Owned(masked) = crate::support::secret::mask_bytes(window) {
        return preview(masked, 60);
    }
    format!("…{}…", preview(&bytes[offset.saturating_sub(30)..bytes.len().min(offset + 20)], 50))
}

/// The offset of a `\uD800` to `\uDFFF` escape that lacks its other half.
fn lone_surrogate(json: &str) -> Option<usize> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut paired = None;
    static ESCAPE: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(b"\\u"));
    ESCAPE.find_iter(json.as_bytes()).find(|&at| {
        if !matches!(json.as_bytes().get(at + 2), Some(b'd' | b'D')) {
            return false;
        }
        let is_escape = json[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0;
        match unit(at).filter(|_| is_escape) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + 6), Some(0xDC00..=0xDFFF)) => {
                paired = Some(at + 6);
                false
            }
            Some(0xD800..=0xDFFF) => paired != Some(at),
            _ => false,
        }
    })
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
        fn a_damaged_frame_keeps_its_bytes_and_is_read_or_explained(at in 0..REPLY.len(), junk in prop::collection::vec(any::<u8>(), 0..6)) {
            let mut bytes = REPLY.as_bytes().to_vec();
            bytes.splice(at..=at, junk);
            let frame = Frame::read(bytes.clone(), Medium::Stdio);
            prop_assert_eq!(&frame.bytes, &bytes);
            prop_assert!(!frame.messages.is_empty() || !frame.defects.is_empty());
        }
    }
}
