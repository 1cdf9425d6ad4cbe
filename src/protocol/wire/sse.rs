//! Server-sent events as the WHATWG standard reads them.
//!
//! eventsource-stream interprets the fields. It is given whole lines, a block at a time, because
//! on raw chunks it panics at a BOM, stalls at invalid UTF-8, holds back a line that ends in CR,
//! has no size limit and takes quadratic time.

use std::{convert::Infallible, time::Duration};

use bytes::{Bytes, BytesMut};
use eventsource_stream::EventStream;
use futures_util::{FutureExt, StreamExt, stream};

use super::{LineEnds, LineSplitter, TooLong, frame::BOM};

/// A data line longer than this goes around the parser, which would copy it three times.
const MAX_PARSED_LINE: usize = 4096;
const LINE_COST: usize = size_of::<String>();

#[derive(Debug, PartialEq, Eq)]
pub struct SseEvent {
    pub name: String,
    pub data: Bytes,
}

pub struct SseReader {
    lines: LineSplitter,
    /// Whether the first line, which may start with a byte order mark, has been read.
    started: bool,
    block: Block,
    limit: usize,
    /// What to send as `Last-Event-ID`. Empty if the server has set none.
    pub last_id: String,
    pub retry: Option<Duration>,
}

/// The lines since the last blank one.
#[derive(Clone, Default)]
struct Block {
    /// What the parser will be given, each line with its newline.
    lines: Vec<String>,
    bypassed: Vec<BypassedData>,
    data_lines: usize,
    has_id: bool,
    /// What counts against the limit. Each line adds its own cost too, or endless empty ones would never reach it.
    size: usize,
}

/// The value of a data line that is large or not UTF-8. The parser gets an empty line in its place.
#[derive(Clone)]
struct BypassedData {
    /// Its position among the block's data lines.
    position: usize,
    value: Bytes,
}

impl Block {
    fn add_data(&mut self, line: &Bytes, value: &[u8]) {
        self.size += value.len();
        if self.data_lines > 0 {
            self.size += LINE_COST;
        }
        if value.len() > MAX_PARSED_LINE || str::from_utf8(value).is_err() {
            self.bypassed.push(BypassedData { position: self.data_lines, value: line.slice_ref(value) });
            self.push(b"data:");
        } else {
            self.push(line);
        }
        self.data_lines += 1;
    }

    fn add_other_field(&mut self, line: &[u8]) {
        // The standard ignores an id that holds a NUL.
        self.has_id |= field_value(line, b"id").is_some_and(|id| !id.contains(&0));
        self.size += line.len() + LINE_COST;
        self.push(line);
    }

    fn push(&mut self, line: &[u8]) {
        self.lines.push(String::from_utf8_lossy(line).into_owned() + "\n");
    }

    fn last_line(&self) -> &[u8] {
        if let Some(bypassed) = self.bypassed.last()
            && bypassed.position + 1 == self.data_lines
        {
            return &bypassed.value;
        }
        self.lines.last().map_or(b"", |line| line.as_bytes())
    }

    /// The data that the parser gave, with the values that went around it put back.
    fn restore_bypassed(&self, parsed: String) -> Bytes {
        match &self.bypassed[..] {
            [] => parsed.into(),
            [only] if self.data_lines == 1 => only.value.clone(),
            several => {
                let mut values: Vec<&[u8]> = parsed.split('\n').map(str::as_bytes).collect();
                for bypassed in several {
                    values[bypassed.position] = &bypassed.value;
                }
                values.join(&b'\n').into()
            }
        }
    }
}

fn parse_block(mut lines: Vec<String>) -> Option<eventsource_stream::Event> {
    // eventsource-stream drops a block that has no data, and its id with it. An empty data line makes it report each.
    lines.push("data:\n\n".to_owned());
    let input = stream::iter(lines).map(Ok::<_, Infallible>);
    let parsed = EventStream::new(input).next().now_or_never()??;
    let mut event = parsed.ok()?;
    // The newline that the empty line added.
    event.data.pop();
    Some(event)
}

fn parse_retry(value: &[u8]) -> Option<Duration> {
    if !value.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let milliseconds = str::from_utf8(value).ok()?.parse().ok()?;
    Some(Duration::from_millis(milliseconds))
}

impl SseReader {
    pub fn new(limit: usize) -> Self {
        let lines = LineSplitter::new(LineEnds::Any, limit.saturating_add("data: ".len()));
        Self { lines, started: false, block: Block::default(), limit, last_id: String::new(), retry: None }
    }

    /// Where the next bytes go.
    pub fn buffer(&mut self) -> &mut BytesMut {
        self.lines.buffer()
    }

    /// The next complete event. `on_line` sees each raw line on the way.
    pub fn next_event(&mut self, mut on_line: impl FnMut(&Bytes)) -> Result<Option<SseEvent>, TooLong> {
        while let Some(line) = self.lines.next_line()? {
            on_line(&line);
            if let Some(event) = self.add_line(line) {
                return Ok(Some(event));
            }
            if self.block.size > self.limit {
                return Err(TooLong);
            }
        }
        Ok(None)
    }

    fn add_line(&mut self, mut line: Bytes) -> Option<SseEvent> {
        if !self.started && line.starts_with(BOM) {
            line = line.slice(BOM.len()..);
        }
        self.started = true;
        if line.is_empty() {
            return self.dispatch();
        }
        // Comments mean nothing, and the parser would misread a BOM.
        if line.starts_with(b":") || line.starts_with(BOM) {
            return None;
        }
        if let Some(value) = data_value(&line) {
            self.block.add_data(&line, value);
        } else if let Some(value) = field_value(&line, b"retry") {
            // It counts at once, even if its event never ends.
            self.retry = parse_retry(value).or(self.retry);
        } else {
            self.block.add_other_field(&line);
        }
        None
    }

    /// Ends the block. It is an event if it has data.
    fn dispatch(&mut self) -> Option<SseEvent> {
        let mut block = std::mem::take(&mut self.block);
        let event = parse_block(std::mem::take(&mut block.lines))?;
        if block.has_id {
            self.last_id = event.id;
        }
        if block.data_lines == 0 {
            return None;
        }
        Some(SseEvent { name: event.event, data: block.restore_bypassed(event.data) })
    }

    /// Whether the unfinished event has data that ends as a JSON object does.
    pub fn is_holding(&self) -> bool {
        let rest = self.lines.rest();
        let last_line = if rest.is_empty() { self.block.last_line() } else { rest };
        last_line.trim_ascii_end().ends_with(b"}")
    }

    /// Takes the unfinished event, which the standard would discard, if `is_whole` accepts its data.
    pub fn settle(&mut self, is_whole: impl Fn(&Bytes) -> bool) -> Option<SseEvent> {
        // A copy reads ahead, so that nothing changes if the event turns out not to be whole.
        let mut ahead = Self {
            started: self.started,
            last_id: self.last_id.clone(),
            block: self.block.clone(),
            ..Self::new(self.limit)
        };
        let rest = self.lines.rest();
        if !rest.is_empty() {
            ahead.add_line(Bytes::copy_from_slice(rest));
        }
        let event = ahead.dispatch()?;
        if !is_whole(&event.data) {
            return None;
        }
        self.block = Block::default();
        self.last_id = ahead.last_id;
        self.lines.take_rest();
        Some(event)
    }
}

/// The value of a `data` line.
pub fn data_value(line: &[u8]) -> Option<&[u8]> {
    field_value(line, b"data")
}

fn field_value<'a>(line: &'a [u8], name: &[u8]) -> Option<&'a [u8]> {
    match line.strip_prefix(name)? {
        [] => Some(&[]),
        [b':', b' ', value @ ..] | [b':', value @ ..] => Some(value),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(stream: &[u8], chunk: usize) -> (Vec<(String, Bytes)>, SseReader) {
        let mut reader = SseReader::new(1 << 20);
        let mut events = Vec::new();
        for piece in stream.chunks(chunk) {
            reader.buffer().extend_from_slice(piece);
            while let Some(event) = reader.next_event(|_| {}).unwrap() {
                events.push((event.name, event.data));
            }
        }
        (events, reader)
    }

    fn data(stream: &[u8]) -> Vec<Bytes> {
        read(stream, 1).0.into_iter().map(|(_, data)| data).collect()
    }

    #[test]
    fn fields_follow_the_standard() {
        assert_eq!(data(b"data\n\ndata\ndata\n\ndata:"), ["", "\n"]);
        assert_eq!(data(b"data:a\n\ndata:  b\r\r"), ["a", " b"]);
        assert_eq!(data(b"\xEF\xBB\xBFdata:a\n\n\xEF\xBB\xBFdata:b\n\n"), ["a"]);
        assert_eq!(data(b"Data:a\ndatum:b\n: c\n\n").len(), 0);
        assert_eq!(data(b"data:a\ndata:\xFF\n\n"), [&b"a\n\xFF"[..]]);
    }

    #[test]
    fn id_and_retry_count_without_data() {
        let (events, reader) = read(b"id: 7\n\nretry: 250\n\nretry: +9\nretry: x\nid: a\0\n\n", 3);
        assert!(events.is_empty());
        assert_eq!((&*reader.last_id, reader.retry), ("7", Some(Duration::from_millis(250))));
        assert_eq!(read(b"id: 7\n\nid\n\n", 3).1.last_id, "");
    }

    #[test]
    fn an_event_that_is_taken_unfinished_sets_the_id() {
        for (stream, id) in [(&b"id: 1\n\nid: 2\ndata: {}"[..], "2"), (b"id: 1\n\ndata: {}", "1")] {
            let mut reader = read(stream, 3).1;
            assert_eq!((reader.settle(|_| true).unwrap().data, &*reader.last_id), ("{}".into(), id));
        }
    }

    #[test]
    fn endless_short_lines_meet_the_limit() {
        let mut reader = SseReader::new(1000);
        reader.buffer().extend_from_slice(&b"data\n".repeat(1000));
        assert_eq!(reader.next_event(|_| {}), Err(TooLong));
    }

    proptest! {
        #![proptest_config(crate::support::json::tests::seeded())]

        #[test]
        fn events_survive_any_line_end_and_chunking(
            events in prop::collection::vec(("[a-z]{1,8}", prop::collection::vec("[ :a{é世\0]{0,20}|x{4100}", 1..4)), 1..4),
            end in "\r|\n|\r\n",
            bom in "\u{FEFF}?",
            chunk in 1..300usize,
        ) {
            let mut stream = bom;
            for (name, lines) in &events {
                stream += &format!("event: {name}{end}");
                stream.extend(lines.iter().map(|line| format!("data: {line}{end}: note{end}")));
                stream += &end;
            }
            let sent: Vec<_> = events.into_iter().map(|(name, lines)| (name, Bytes::from(lines.join("\n")))).collect();
            prop_assert_eq!(read(stream.as_bytes(), chunk).0, sent);
        }
    }
}
