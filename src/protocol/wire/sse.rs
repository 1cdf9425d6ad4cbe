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
const LARGE_LINE: usize = 4096;

#[derive(Debug, PartialEq, Eq)]
pub struct SseEvent {
    pub name: String,
    pub data: Bytes,
}

pub struct SseReader {
    lines: LineSplitter,
    started: bool,
    block: Block,
    limit: usize,
    /// What to send as `Last-Event-ID`. Empty if the server has set none.
    pub last_id: String,
    pub retry: Option<Duration>,
}

/// The lines since the last blank one.
#[derive(Default)]
struct Block {
    lines: Vec<String>,
    /// Large or non-UTF-8 values, each with its position among the data lines.
    bypassed: Vec<(usize, Bytes)>,
    data_lines: usize,
    has_id: bool,
    size: usize,
}

impl SseReader {
    pub fn new(limit: usize) -> Self {
        let lines = LineSplitter::new(LineEnds::Any, limit.saturating_add("data: ".len()));
        Self { lines, started: false, block: Block::default(), limit, last_id: String::new(), retry: None }
    }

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
        if !std::mem::replace(&mut self.started, true) && line.starts_with(BOM) {
            line = line.slice(BOM.len()..);
        }
        if line.is_empty() {
            return self.dispatch();
        }
        let block = &mut self.block;
        if let Some(value) = data_value(&line) {
            // The empty line's own cost counts too, or endless ones would pass the limit unseen.
            block.size += value.len() + if block.data_lines == 0 { 0 } else { size_of::<String>() };
            if value.len() > LARGE_LINE || str::from_utf8(value).is_err() {
                block.bypassed.push((block.data_lines, line.slice_ref(value)));
                line = Bytes::from_static(b"data:");
            }
            block.data_lines += 1;
        } else if let Some(value) = field_value(&line, b"retry") {
            // It counts at once, even if its event never ends.
            let digits = str::from_utf8(value).ok().filter(|_| value.iter().all(u8::is_ascii_digit));
            self.retry = digits.and_then(|digits| digits.parse().ok()).map(Duration::from_millis).or(self.retry);
            return None;
        } else if line.starts_with(b":") || line.starts_with(BOM) {
            // Comments mean nothing, and the parser would misread a BOM.
            return None;
        } else {
            block.has_id |= field_value(&line, b"id").is_some_and(|id| !id.contains(&0));
            block.size += line.len() + size_of::<String>();
        }
        block.lines.push(String::from_utf8_lossy(&line).into_owned() + "\n");
        None
    }

    fn dispatch(&mut self) -> Option<SseEvent> {
        let Block { lines, bypassed, data_lines, has_id, .. } = std::mem::take(&mut self.block);
        // The parser drops a block that has no data, with its id. A last, empty data
        // line makes it report every block.
        let fed = lines.into_iter().chain(["data:\n\n".to_owned()]);
        let mut parser = EventStream::new(stream::iter(fed.map(Ok::<_, Infallible>)));
        let mut event = parser.next().now_or_never()??.ok()?;
        if has_id {
            self.last_id = event.id;
        }
        event.data.pop();
        let data = match &bypassed[..] {
            _ if data_lines == 0 => return None,
            [] => event.data.into(),
            [(_, whole)] if data_lines == 1 => whole.clone(),
            _ => {
                let mut values: Vec<&[u8]> = event.data.split('\n').map(str::as_bytes).collect();
                bypassed.iter().for_each(|(position, value)| values[*position] = value);
                values.join(&b'\n').into()
            }
        };
        Some(SseEvent { name: event.event, data })
    }

    /// Whether the unfinished event has data that ends as a JSON object does.
    pub fn is_holding(&self) -> bool {
        let block = &self.block;
        let last_line = match (self.lines.rest(), block.bypassed.last(), block.lines.last()) {
            ([], Some((position, value)), _) if position + 1 == block.data_lines => &value[..],
            ([], _, Some(line)) => line.as_bytes(),
            (rest, ..) => rest,
        };
        last_line.trim_ascii_end().ends_with(b"}")
    }

    /// Takes the unfinished event, which the standard would discard, if `is_whole` accepts its data.
    pub fn settle(&mut self, is_whole: impl Fn(&Bytes) -> bool) -> Option<SseEvent> {
        let mut ahead = Self::new(self.limit);
        (ahead.started, ahead.last_id) = (self.started, self.last_id.clone());
        ahead.block = Block { lines: self.block.lines.clone(), bypassed: self.block.bypassed.clone(), ..self.block };
        let rest = self.lines.rest();
        if !rest.is_empty() {
            ahead.add_line(Bytes::copy_from_slice(rest));
        }
        let event = ahead.dispatch().filter(|event| is_whole(&event.data))?;
        (self.block, self.last_id) = (Block::default(), ahead.last_id);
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
        [b':', b' ', value @ ..] | [b':', value @ ..] | value @ [] => Some(value),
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
