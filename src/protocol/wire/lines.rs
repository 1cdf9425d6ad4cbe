//! Splits a byte stream into lines of bounded length, in linear time and without copying.

use bytes::{Buf, Bytes, BytesMut};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEnds {
    /// LF alone, as on stdio. A CR before it stays in the line.
    Lf,
    /// CR, LF or CRLF, as in SSE.
    Any,
}

/// A line or message passed the size limit.
#[derive(Debug, PartialEq, Eq)]
pub struct TooLong;

pub struct LineSplitter {
    buffer: BytesMut,
    /// How many bytes at the start of the buffer are known to hold no line end.
    searched: usize,
    /// Whether the last line ended in a CR, whose LF may be yet to come.
    after_cr: bool,
    ends: LineEnds,
    limit: usize,
}

impl LineSplitter {
    pub fn new(ends: LineEnds, limit: usize) -> Self {
        Self { buffer: BytesMut::new(), searched: 0, after_cr: false, ends, limit }
    }

    /// Where the next bytes go. It has room for them.
    pub fn buffer(&mut self) -> &mut BytesMut {
        const MIN_ROOM: usize = 1024;
        const GROWTH: usize = 32 * 1024;
        // A line this long may well be far longer. Room costs nothing until it is used, and a lot of it can have huge pages.
        const LONG_LINE: usize = 256 * 1024;
        const LONG_GROWTH: usize = 16 << 20;
        if self.buffer.capacity() - self.buffer.len() < MIN_ROOM {
            self.buffer.reserve(if self.searched < LONG_LINE { GROWTH } else { LONG_GROWTH });
        }
        &mut self.buffer
    }

    /// The next whole line, without its terminator.
    pub fn next_line(&mut self) -> Result<Option<Bytes>, TooLong> {
        // A CR ends its line at once, so the LF of a CRLF may come in a later chunk.
        if self.after_cr && !self.buffer.is_empty() {
            self.after_cr = false;
            if self.buffer[0] == b'\n' {
                self.buffer.advance(1);
            }
        }
        let unsearched = &self.buffer[self.searched..];
        let found = match self.ends {
            LineEnds::Lf => memchr::memchr(b'\n', unsearched),
            LineEnds::Any => memchr::memchr2(b'\n', b'\r', unsearched),
        };
        self.searched += found.unwrap_or(unsearched.len());
        if self.searched > self.limit {
            return Err(TooLong);
        }
        if found.is_none() {
            return Ok(None);
        }
        let line = self.buffer.split_to(self.searched).freeze();
        let terminator = self.buffer.get_u8();
        self.after_cr = terminator == b'\r';
        self.searched = 0;
        Ok(Some(line))
    }

    /// The bytes of the line that has not ended yet.
    pub fn rest(&self) -> &[u8] {
        &self.buffer
    }

    pub fn take_rest(&mut self) -> Bytes {
        self.searched = 0;
        self.buffer.split().freeze()
    }
}
