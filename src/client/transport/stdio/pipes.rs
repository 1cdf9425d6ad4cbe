//! Reading and writing the three pipes.

use std::{io, time::Duration};

use bytes::{Bytes, BytesMut};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufWriter},
    sync::mpsc,
    time::timeout,
};

use crate::{
    client::trace::Trace,
    protocol::{
        event::{Direction, EventKind},
        wire::{Frame, LineEnds, LineSplitter, StdioReader, TooLong},
    },
    support::secret::StreamMask,
};

/// How long a message that looks whole may wait for its terminator.
const SETTLE_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_STDERR_LINE: usize = 64 * 1024;
const STDERR_CHUNK: usize = 8 * 1024;

/// Writes each queued frame as a line, and closes the pipe when the queue is closed.
pub async fn write_lines(mut queued: mpsc::Receiver<Bytes>, stdin: impl AsyncWrite + Unpin) -> io::Result<()> {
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

/// Shows each frame of a stdio stream to the trace, until the stream ends.
pub async fn read_frames(
    pipe: impl AsyncRead + Unpin,
    limit: usize,
    direction: Direction,
    trace: &Trace,
) -> Result<(), TooLong> {
    deliver_frames(pipe, limit, direction, trace, |frame| trace.emit(EventKind::Frame(direction, frame))).await
}

/// Gives each frame of a stdio stream to `deliver`. The trace gets only the stream's own defects and its end.
pub async fn deliver_frames(
    mut pipe: impl AsyncRead + Unpin,
    limit: usize,
    direction: Direction,
    trace: &Trace,
    mut deliver: impl FnMut(Frame),
) -> Result<(), TooLong> {
    let mut reader = StdioReader::new(limit);
    loop {
        let may_settle = reader.is_holding();
        let read = read_some(&mut pipe, reader.buffer(), may_settle).await;
        let at_end = matches!(read, Read::End | Read::Failed(_));
        if !matches!(read, Read::Bytes)
            && let Some(defect) = reader.settle(at_end)
            && direction == Direction::ToClient
        {
            trace.defects([defect]);
        }
        while let Some(frame) = reader.next_frame()? {
            deliver(frame);
        }
        if at_end {
            trace.emit(EventKind::End(direction, None));
            return Ok(());
        }
    }
}

pub enum Read {
    Bytes,
    /// Nothing came within [`SETTLE_TIMEOUT`].
    Silence,
    End,
    Failed(io::Error),
}

/// Reads into a buffer. With `may_settle`, the caller holds what looks like a whole message, and will not wait long.
pub async fn read_some(stream: &mut (impl AsyncRead + Unpin), buffer: &mut BytesMut, may_settle: bool) -> Read {
    let reading = stream.read_buf(buffer);
    let result = if may_settle { timeout(SETTLE_TIMEOUT, reading).await } else { Ok(reading.await) };
    match result {
        Ok(Ok(0)) => Read::End,
        Ok(Ok(_)) => Read::Bytes,
        Ok(Err(error)) => Read::Failed(error),
        Err(_) => Read::Silence,
    }
}

/// Masks a log and splits it into lines, and an endless line into pieces.
pub struct StderrLines {
    unmasked: BytesMut,
    mask: StreamMask,
    lines: LineSplitter,
}

impl Default for StderrLines {
    fn default() -> Self {
        let lines = LineSplitter::new(LineEnds::Any, MAX_STDERR_LINE);
        Self { unmasked: BytesMut::new(), mask: StreamMask::default(), lines }
    }
}

impl StderrLines {
    /// Where the next bytes go.
    pub fn buffer(&mut self) -> &mut BytesMut {
        self.unmasked.reserve(STDERR_CHUNK);
        &mut self.unmasked
    }

    /// Gives each line that is ready to `take`. With `at_end`, an unfinished one is too.
    pub fn drain(&mut self, at_end: bool, mut take: impl FnMut(Bytes)) {
        let masked = self.mask.push(&self.unmasked, at_end);
        self.unmasked.clear();
        self.lines.buffer().extend_from_slice(&masked);
        loop {
            match self.lines.next_line() {
                Ok(Some(line)) => take(line),
                Ok(None) => break,
                Err(TooLong) => take(self.lines.take_rest()),
            }
        }
        if at_end && !self.lines.rest().is_empty() {
            take(self.lines.take_rest());
        }
    }

    /// What has been drained and not yet given as a line. It may be unmasked.
    pub fn unfinished(&self) -> Vec<u8> {
        [self.lines.rest(), self.mask.held()].concat()
    }
}
