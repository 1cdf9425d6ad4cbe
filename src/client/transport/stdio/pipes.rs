//! Reading and writing the three pipes.

use std::time::Duration;

use bytes::Bytes;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufWriter},
    sync::mpsc,
    time::timeout,
};

use crate::{
    client::trace::Trace,
    protocol::{
        event::{Direction, EventKind},
        wire::{LineEnds, LineSplitter, StdioReader, TooLong},
    },
};

/// How long a message that looks whole may wait for its terminator.
pub const SETTLE_AFTER: Duration = Duration::from_millis(500);
pub const MAX_STDERR_LINE: usize = 64 * 1024;

pub async fn write_lines(mut queued: mpsc::Receiver<Bytes>, stdin: impl AsyncWrite + Unpin) -> std::io::Result<()> {
    let mut stdin = BufWriter::new(stdin);
    while let Some(bytes) = queued.recv().await {
        stdin.write_all(&bytes).await?;
        stdin.write_all(b"\n").await?;
        if queued.is_empty() {
            stdin.flush().await?;
        }
    }
    stdin.shutdown().await
}

/// Reports each frame of a stdio stream, until the stream ends.
pub async fn read_frames(
    mut pipe: impl AsyncRead + Unpin,
    limit: usize,
    direction: Direction,
    trace: &Trace,
) -> Result<(), TooLong> {
    let mut reader = StdioReader::new(limit);
    loop {
        let may_settle = reader.is_holding();
        let read = pipe.read_buf(reader.buffer());
        let read = if may_settle { timeout(SETTLE_AFTER, read).await.ok() } else { Some(read.await) };
        let at_end = matches!(read, Some(Ok(0) | Err(_)));
        if at_end || read.is_none() {
            trace.defects(reader.settle(at_end).filter(|_| direction == Direction::ToClient));
        }
        while let Some(frame) = reader.next_frame()? {
            trace.emit(EventKind::Frame(direction, frame));
        }
        if at_end {
            trace.emit(EventKind::End(direction, None));
            return Ok(());
        }
    }
}

/// Reads from the start, because a server whose stderr fills up stops.
pub async fn read_stderr(mut pipe: impl AsyncRead + Unpin, trace: Trace) {
    let mut lines = StderrLines::default();
    let mut at_end = false;
    while !at_end {
        at_end = !pipe.read_buf(lines.buffer()).await.is_ok_and(|read| read > 0);
        lines.drain(at_end, |line| trace.emit(EventKind::Stderr(line)));
    }
}

/// Splits a log into lines, and an endless line into pieces.
pub struct StderrLines(LineSplitter);

impl Default for StderrLines {
    fn default() -> Self {
        Self(LineSplitter::new(LineEnds::Any, MAX_STDERR_LINE))
    }
}

impl StderrLines {
    pub fn buffer(&mut self) -> &mut bytes::BytesMut {
        self.0.buffer()
    }

    pub fn drain(&mut self, at_end: bool, mut take: impl FnMut(Bytes)) {
        while let Some(line) = self.0.next_line().unwrap_or_else(|TooLong| Some(self.0.take_rest())) {
            take(line);
        }
        if at_end && !self.0.rest().is_empty() {
            take(self.0.take_rest());
        }
    }
}
