//! Turns the copy of tapped stdio traffic into events.

use std::time::Duration;

use bytes::Bytes;

use super::Entry;
use crate::{
    client::{trace::Trace, transport::StderrLines},
    protocol::{
        event::{Direction, EventKind},
        wire::{DefectKind, StdioReader, TooLong},
    },
};

#[derive(Clone, Copy)]
pub enum Pipe {
    Messages(Direction),
    Stderr,
}

/// What one read of a pipe gave.
pub struct Chunk {
    pub pipe: Pipe,
    pub at: Duration,
    /// Empty at the end of the pipe.
    pub bytes: Bytes,
}

pub struct CopyReader {
    to_server: FrameReader,
    to_client: FrameReader,
    stderr: StderrLines,
    trace: Trace,
}

impl CopyReader {
    pub fn new(limit: usize, trace: Trace) -> Self {
        Self {
            to_server: FrameReader::new(Direction::ToServer, limit),
            to_client: FrameReader::new(Direction::ToClient, limit),
            stderr: StderrLines::default(),
            trace,
        }
    }

    pub fn read(&mut self, entry: Entry<Chunk>) {
        let Entry::Item(chunk) = entry else {
            self.trace
                .defect(DefectKind::Unrecorded, "the tap fell too far behind the traffic, and did not read some of it");
            self.to_server.skip_line();
            self.to_client.skip_line();
            return;
        };
        match chunk.pipe {
            Pipe::Messages(Direction::ToServer) => self.to_server.read(&chunk, &self.trace),
            Pipe::Messages(Direction::ToClient) => self.to_client.read(&chunk, &self.trace),
            Pipe::Stderr => {
                self.stderr.buffer().extend_from_slice(&chunk.bytes);
                self.stderr.drain(chunk.bytes.is_empty(), |line| self.trace.emit_at(chunk.at, EventKind::Stderr(line)));
            }
        }
    }
}

/// The frames of one direction.
struct FrameReader {
    direction: Direction,
    limit: usize,
    reader: StdioReader,
    /// The start of the current line is lost. Its rest is no message, and must not be taken for a stray line.
    is_skipping: bool,
}

impl FrameReader {
    fn new(direction: Direction, limit: usize) -> Self {
        Self { direction, limit, reader: StdioReader::new(limit), is_skipping: false }
    }

    fn skip_line(&mut self) {
        self.reader = StdioReader::new(self.limit);
        self.is_skipping = true;
    }

    fn read(&mut self, chunk: &Chunk, trace: &Trace) {
        if chunk.bytes.is_empty() {
            return self.end(chunk.at, trace);
        }
        // One line at a time, so that a line that is too long takes no other with it.
        let mut rest = &chunk.bytes[..];
        while !rest.is_empty() {
            let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
            let (piece, after) = rest.split_at(length);
            if !self.is_skipping {
                self.reader.buffer().extend_from_slice(piece);
                self.emit_frames(chunk.at, trace);
            }
            if piece.ends_with(b"\n") {
                self.is_skipping = false;
            }
            rest = after;
        }
    }

    fn end(&mut self, at: Duration, trace: &Trace) {
        let unterminated = self.reader.settle(true);
        if let Some(defect) = unterminated
            && self.direction == Direction::ToClient
        {
            trace.emit(EventKind::Defect(defect));
        }
        self.emit_frames(at, trace);
        trace.emit_at(at, EventKind::End(self.direction, None));
    }

    fn emit_frames(&mut self, at: Duration, trace: &Trace) {
        loop {
            match self.reader.next_frame() {
                Ok(Some(frame)) => trace.emit_at(at, EventKind::Frame(self.direction, frame)),
                Ok(None) => return,
                Err(TooLong) => {
                    let sender = self.direction.sender();
                    let evidence =
                        format!("a message from the {sender} passed --max-message-size, and is not recorded");
                    trace.defect(DefectKind::Unrecorded, evidence);
                    return self.skip_line();
                }
            }
        }
    }
}
