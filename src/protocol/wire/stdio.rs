//! Finds the frames in a stdio stream, also where a peer spreads one over several lines.

use std::collections::VecDeque;

use bytes::{Bytes, BytesMut};

use super::{Defect, DefectKind, Frame, LineEnds, LineSplitter, Medium, TooLong, frame::BOM};
use crate::support::{json::Nesting, text::preview};

pub struct StdioReader {
    lines: LineSplitter,
    /// The lines so far of an object that has opened and not closed.
    open: Option<(BytesMut, Nesting)>,
    ready: VecDeque<Frame>,
    limit: usize,
}

impl StdioReader {
    pub fn new(limit: usize) -> Self {
        Self { lines: LineSplitter::new(LineEnds::Lf, limit), open: None, ready: VecDeque::new(), limit }
    }

    pub fn buffer(&mut self) -> &mut BytesMut {
        self.lines.buffer()
    }

    pub fn next_frame(&mut self) -> Result<Option<Frame>, TooLong> {
        while self.ready.is_empty() {
            let Some(line) = self.lines.next_line()? else { break };
            self.add_line(line);
            if self.open.as_ref().is_some_and(|(held, _)| held.len() > self.limit) {
                return Err(TooLong);
            }
        }
        Ok(self.ready.pop_front())
    }

    fn add_line(&mut self, line: Bytes) {
        let opens = line.strip_prefix(BOM).unwrap_or(&line).starts_with(b"{");
        if opens || self.open.is_none() {
            let frame = Frame::read(line.clone(), Medium::Stdio);
            let mut nesting = Nesting::default();
            if frame.messages.is_empty() && opens && nesting.closes_at(&line).is_none() {
                // An object that opens at the margin is not part of an earlier one.
                self.release();
                self.open = Some((BytesMut::from(line), nesting));
                return;
            }
            if !frame.messages.is_empty() || self.open.is_none() {
                self.release();
                self.ready.extend((!frame.messages.is_empty() || !frame.defects.is_empty()).then_some(frame));
                return;
            }
        }
        if let Some((held, nesting)) = &mut self.open {
            held.extend_from_slice(b"\n");
            held.extend_from_slice(&line);
            if nesting.closes_at(&line).is_some() {
                self.release();
            }
        }
    }

    fn release(&mut self) {
        self.ready.extend(self.open.take().map(|(held, _)| Frame::read(held, Medium::Stdio)));
    }

    /// Whether bytes are held back that [`Self::settle`] might make sense of.
    pub fn is_holding(&self) -> bool {
        self.open.is_some() || self.lines.rest().trim_ascii_end().ends_with(b"}")
    }

    /// Gives up waiting for a newline, after a silence or at the end of the stream. What that
    /// frees comes from [`Self::next_frame`].
    pub fn settle(&mut self, at_end: bool) -> Option<Defect> {
        let rest = self.lines.rest();
        let is_whole = self.open.is_some() && rest.trim_ascii() == b"}" || Nesting::default().closes_at(rest).is_some();
        let mut defect = None;
        if !rest.is_empty() && (at_end || is_whole) {
            let line = self.lines.take_rest();
            self.add_line(line);
            defect = self.ready.back().filter(|frame| !frame.messages.is_empty()).map(|frame| {
                let evidence =
                    format!("a message on stdout does not end with a newline: {}", preview(&frame.bytes, 80));
                Defect::new(DefectKind::UnterminatedLine, evidence)
            });
        }
        // A lone long line that never closes was cut short; `{` alone may yet be continued.
        if at_end || self.open.as_ref().is_some_and(|(held, _)| held.len() > 20 && !held.contains(&b'\n')) {
            self.release();
        }
        defect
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
