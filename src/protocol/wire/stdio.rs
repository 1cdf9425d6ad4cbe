//! Finds the frames in a stdio stream, also where a peer spreads one over several lines.
//!
//! A line is usually a frame. A line that opens an object and does not close it is held, and the following lines are
//! added to it until the brackets balance or a message starts at the margin.

use std::collections::VecDeque;

use bytes::{Bytes, BytesMut};

use super::{Defect, DefectKind, Frame, LineEnds, LineSplitter, Medium, TooLong, frame::BOM};
use crate::support::{json::Nesting, text::preview};

/// A pretty-printed message starts with a line no longer than this, such as `{` alone.
const MAX_OPENING_LINE: usize = 20;

pub struct StdioReader {
    lines: LineSplitter,
    unclosed: Option<UnclosedObject>,
    ready: VecDeque<Frame>,
    limit: usize,
}

/// The lines so far of an object that has opened and not closed.
struct UnclosedObject {
    bytes: BytesMut,
    nesting: Nesting,
}

impl UnclosedObject {
    /// Whether it is one long line, which no further line is going to close.
    fn is_truncated(&self) -> bool {
        self.bytes.len() > MAX_OPENING_LINE && !self.bytes.contains(&b'\n')
    }
}

impl StdioReader {
    pub fn new(limit: usize) -> Self {
        Self { lines: LineSplitter::new(LineEnds::Lf, limit), unclosed: None, ready: VecDeque::new(), limit }
    }

    /// Where the next bytes go.
    pub fn buffer(&mut self) -> &mut BytesMut {
        self.lines.buffer()
    }

    /// The next frame, or `None` until more bytes have come.
    pub fn next_frame(&mut self) -> Result<Option<Frame>, TooLong> {
        while self.ready.is_empty() {
            let Some(line) = self.lines.next_line()? else { break };
            self.add_line(line);
            if self.unclosed.as_ref().is_some_and(|object| object.bytes.len() > self.limit) {
                return Err(TooLong);
            }
        }
        Ok(self.ready.pop_front())
    }

    fn add_line(&mut self, line: Bytes) {
        let opens_object = line.strip_prefix(BOM).unwrap_or(&line).starts_with(b"{");
        if !opens_object && self.unclosed.is_some() {
            return self.continue_object(&line);
        }
        let frame = Frame::read(line.clone(), Medium::Stdio);
        if !frame.messages.is_empty() {
            self.release_object();
            self.ready.push_back(frame);
            return;
        }
        let mut nesting = Nesting::default();
        if opens_object && nesting.closes_at(&line).is_none() {
            // An object that opens at the margin is not part of an earlier one.
            self.release_object();
            self.unclosed = Some(UnclosedObject { bytes: BytesMut::from(line), nesting });
        } else if self.unclosed.is_some() {
            self.continue_object(&line);
        } else if !frame.defects.is_empty() {
            // Only a blank line has neither a message nor a defect.
            self.ready.push_back(frame);
        }
    }

    fn continue_object(&mut self, line: &[u8]) {
        let Some(object) = &mut self.unclosed else { return };
        object.bytes.extend_from_slice(b"\n");
        object.bytes.extend_from_slice(line);
        if object.nesting.closes_at(line).is_some() {
            self.release_object();
        }
    }

    /// Makes a frame of the held lines, whether or not they have closed.
    fn release_object(&mut self) {
        if let Some(object) = self.unclosed.take() {
            self.ready.push_back(Frame::read(object.bytes, Medium::Stdio));
        }
    }

    /// Whether bytes are held back that [`Self::settle`] might make sense of.
    pub fn is_holding(&self) -> bool {
        self.unclosed.is_some() || self.lines.rest().trim_ascii_end().ends_with(b"}")
    }

    /// Gives up waiting for a newline, after a silence or at the end of the stream. What that
    /// frees comes from [`Self::next_frame`].
    pub fn settle(&mut self, at_end: bool) -> Option<Defect> {
        let rest = self.lines.rest();
        let closes_held_object = self.unclosed.is_some() && rest.trim_ascii() == b"}";
        let is_whole = closes_held_object || Nesting::default().closes_at(rest).is_some();
        let mut defect = None;
        if !rest.is_empty() && (at_end || is_whole) {
            defect = self.add_unterminated_line();
        }
        if at_end || self.unclosed.as_ref().is_some_and(UnclosedObject::is_truncated) {
            self.release_object();
        }
        defect
    }

    /// Takes the bytes after the last newline as a line. That is a defect if they complete a message.
    fn add_unterminated_line(&mut self) -> Option<Defect> {
        let line = self.lines.take_rest();
        self.add_line(line);
        let frame = self.ready.back()?;
        if frame.messages.is_empty() {
            return None;
        }
        let evidence = format!("a message on stdout does not end with a newline: {}", preview(&frame.bytes, 80));
        Some(Defect::new(DefectKind::UnterminatedLine, evidence))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::support::json::tests::{any_value, seeded};

    fn results(stream: &[u8], chunk: usize) -> Vec<Value> {
        let mut reader = StdioReader::new(1 << 20);
        let mut frames = Vec::new();
        for piece in stream.chunks(chunk) {
            reader.buffer().extend_from_slice(piece);
            frames.extend(std::iter::from_fn(|| reader.next_frame().unwrap()));
        }
        frames.iter().filter_map(|frame| Some(frame.message()?.result()?.to_value())).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn messages_survive_any_layout_noise_and_chunking(
            parts in prop::collection::vec((any_value(), any::<bool>(), "(|\\{|\\{ a: 1|\\[env\\] on|ready)\r?\n"), 1..4),
            chunk in 1..200usize,
        ) {
            let stream: String = parts.iter().map(|(result, pretty, noise)| {
                let message = json!({"jsonrpc": "2.0", "id": 1, "result": result});
                if *pretty { format!("{noise}{message:#}\n") } else { format!("{noise}{message}\r\n") }
            }).collect();
            let sent: Vec<Value> = parts.into_iter().map(|(result, ..)| result).collect();
            prop_assert_eq!(results(stream.as_bytes(), chunk), sent);
        }
    }

    #[test]
    fn an_object_that_never_closes_meets_the_limit() {
        let mut reader = StdioReader::new(100);
        reader.buffer().extend_from_slice(format!("{{\n{}", "\"a\": 1,\n".repeat(20)).as_bytes());
        assert_eq!(reader.next_frame().err(), Some(TooLong));
    }
}
