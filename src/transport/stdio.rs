//! The stdio transport: a child process, with one message on each line.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufWriter},
    sync::{Notify, SetOnce, mpsc},
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{Launch, too_large};
use crate::{
    diagnostic::{Code, Evidence, Problem, Result},
    os::{self, Family, PipeGauge, Stop},
    protocol::TransportKind,
    trace::{Direction, Event, EventKind, Exit, Sink, Trace},
    wire::{Frame, LineEnds, LineSplitter, StdioReader, TooLong},
};

/// How long a message that looks whole may wait for its terminator.
pub(super) const SETTLE_AFTER: Duration = Duration::from_millis(500);
/// How long a server gets to exit after the end of its input, and again after SIGTERM.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long the pipes may stay open after an exit, and an exit may lag behind the end of stdout.
const LAG: Duration = Duration::from_millis(300);
const LONGEST_STDERR_LINE: usize = 64 * 1024;

pub struct Stdio {
    outbox: Mutex<Option<mpsc::Sender<Bytes>>>,
    gauge: Mutex<Option<PipeGauge>>,
    state: Arc<State>,
    trace: Trace,
    _supervisor: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct State {
    tail: Tail,
    ended: SetOnce<Problem>,
    closing: Notify,
    was_forced: AtomicBool,
    gone: SetOnce<()>,
}

impl Stdio {
    pub fn spawn(launch: &Launch, limit: usize, trace: &Trace) -> Result<Self> {
        let (family, (stdin, stdout, stderr)) = launch.spawn()?;
        trace.emit(EventKind::Opened { transport: TransportKind::Stdio, server: launch.shown() });
        let gauge = PipeGauge::of(&stdin);
        Ok(Self::start(Some(family), gauge, (stdin, stdout, stderr), limit, trace))
    }

    /// The same framing on a stream that has no process of ours behind it.
    pub fn over(reader: impl AsyncRead + Pipe, writer: impl AsyncWrite + Pipe, limit: usize, trace: &Trace) -> Self {
        Self::start(None, None, (writer, reader, tokio::io::empty()), limit, trace)
    }

    fn start(
        family: Option<Family>,
        gauge: Option<PipeGauge>,
        (stdin, stdout, stderr): (impl AsyncWrite + Pipe, impl AsyncRead + Pipe, impl AsyncRead + Pipe),
        limit: usize,
        trace: &Trace,
    ) -> Self {
        let state = Arc::new(State::default());
        let trace = trace.with(state.clone());
        let (outbox, queued) = mpsc::channel(1024);
        let supervisor = tokio::spawn({
            let (state, trace) = (state.clone(), trace.clone());
            async move {
                let _writer = AbortOnDropHandle::new(tokio::spawn(write_lines(queued, stdin)));
                let stderr = AbortOnDropHandle::new(tokio::spawn(read_stderr(stderr, trace.clone())));
                let reading = trace.clone();
                let stdout =
                    tokio::spawn(async move { read_frames(stdout, limit, Direction::ToClient, &reading).await });
                state.supervise(family, AbortOnDropHandle::new(stdout), stderr, limit, &trace).await;
                let _ = state.gone.set(());
            }
        });
        Self {
            outbox: Mutex::new(Some(outbox)),
            gauge: Mutex::new(gauge),
            state,
            trace,
            _supervisor: AbortOnDropHandle::new(supervisor),
        }
    }

    /// A write that fails is not reported: the exit that follows says more.
    pub async fn send(&self, frame: &Frame, trace: &Trace) {
        let Some(outbox) = self.outbox.lock().clone() else { return };
        if let Ok(slot) = outbox.reserve().await {
            trace.emit(EventKind::Frame(Direction::ToServer, frame.clone()));
            slot.send(frame.bytes.clone());
        }
    }

    pub fn ended(&self) -> &SetOnce<Problem> {
        &self.state.ended
    }

    /// Whether the server has yet to read something that was sent, where the system can tell.
    pub fn has_unread_input(&self) -> bool {
        self.gauge.lock().as_ref().is_some_and(PipeGauge::has_unread)
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        let unread = self
            .has_unread_input()
            .then(|| Evidence { label: "stdin".into(), text: "the server has not read what was sent".into() });
        unread.into_iter().chain(self.state.tail.evidence()).collect()
    }

    /// Ends the input, then the process. True if the end of input was enough.
    pub async fn close(&self) -> bool {
        if self.outbox.lock().take().is_some() {
            self.trace.emit(EventKind::End(Direction::ToServer, None));
        }
        self.gauge.lock().take();
        self.state.closing.notify_one();
        self.state.gone.wait().await;
        !self.state.was_forced.load(Ordering::Relaxed)
    }
}

pub trait Pipe: Unpin + Send + 'static {}
impl<T: Unpin + Send + 'static> Pipe for T {}

impl State {
    async fn supervise(
        &self,
        family: Option<Family>,
        stdout: AbortOnDropHandle<Result<(), TooLong>>,
        stderr: AbortOnDropHandle<()>,
        limit: usize,
        trace: &Trace,
    ) {
        let output_ended = async {
            if let Ok(Err(TooLong)) = stdout.await {
                let _ = self.ended.set(too_large(limit));
            }
        };
        let Some(mut family) = family else {
            tokio::select! { () = output_ended => (), () = async { self.closing.notified().await; sleep(LAG).await } => () };
            let _ = self.ended.set(Problem::new(Code::ConnectionLost, "the connection closed"));
            return;
        };
        let mut output_ended = std::pin::pin!(futures_util::future::maybe_done(output_ended));
        let grace = tokio::select! {
            _ = family.wait() => Duration::ZERO,
            () = &mut output_ended => LAG,
            () = self.closing.notified() => EXIT_GRACE,
        };
        if timeout(grace, family.wait()).await.is_err() {
            if grace == LAG {
                let closed = Problem::new(Code::ServerExited, "the server closed its stdout and kept running");
                let _ = self.ended.set(closed.saw_all(self.tail.evidence()));
                self.closing.notified().await;
            }
            self.force(&mut family, if grace == LAG { EXIT_GRACE } else { Duration::ZERO }).await;
        }
        let exit = family.wait().await.map_or(Exit::Status(-1), os::exit_of);
        if family.signal(Stop::Terminate) {
            let _ = timeout(LAG, async {
                while family.has_members() {
                    sleep(Duration::from_millis(5)).await
                }
            })
            .await;
        }
        family.kill();
        let _ = timeout(LAG, async { tokio::join!(output_ended, stderr) }).await;
        trace.emit(EventKind::Exit(exit.clone()));
        let _ = self.ended.set(self.explain(&exit));
    }

    async fn force(&self, family: &mut Family, grace: Duration) {
        if timeout(grace, family.wait()).await.is_err() {
            self.was_forced.store(true, Ordering::Relaxed);
            if !family.signal(Stop::Terminate) || timeout(EXIT_GRACE, family.wait()).await.is_err() {
                family.kill();
            }
        }
    }

    fn explain(&self, exit: &Exit) -> Problem {
        let evidence = self.tail.evidence();
        let said = |words: &[&str]| evidence.iter().any(|seen| words.iter().any(|word| seen.text.contains(word)));
        let hint = match exit {
            Exit::Signal(name) if name == "SIGKILL" => {
                "mcpcli did not send that signal: probably memory ran out, or another process killed it"
            }
            _ if said(&["'charmap' codec", "UnicodeEncodeError", "UnicodeDecodeError"]) => {
                "its streams are probably not UTF-8: add -e PYTHONUTF8=1"
            }
            _ if said(&["ModuleNotFoundError", "Cannot find module", "ERR_MODULE_NOT_FOUND"]) => {
                "a module is missing: check the path, install the server's dependencies, or run it from its own folder with --cwd"
            }
            _ if said(&["EADDRINUSE", "ddress already in use"]) => {
                "it tried to listen on a port, so it is probably an HTTP server: give its URL as SERVER"
            }
            Exit::Status(0) => {
                "it ended by itself, with no error: check that this command serves MCP on stdio until its input ends"
            }
            _ if !evidence.is_empty() => {
                "its output probably says why; -e KEY=VALUE sets a variable and --cwd the directory"
            }
            _ => Code::ServerExited.fix(),
        };
        Problem::new(Code::ServerExited, format!("the server {exit}")).saw_all(evidence).hint(hint)
    }
}

/// The last lines of stderr, and of whatever else stdout carried besides messages.
#[derive(Default)]
struct Tail(Mutex<[VecDeque<Vec<u8>>; 2]>);

impl Tail {
    const LINES: usize = 15;
    const SHOWN_CHARS: usize = 300;

    fn evidence(&self) -> Vec<Evidence> {
        let shown = |line: &Vec<u8>| {
            let indent = line.iter().take(16).take_while(|&&byte| byte == b' ').count();
            " ".repeat(indent) + &crate::text::preview(line, Self::SHOWN_CHARS)
        };
        let streams = self.0.lock();
        let texts = streams.iter().map(|lines| lines.iter().map(shown).collect::<Vec<_>>().join("\n"));
        ["stdout", "stderr"]
            .into_iter()
            .zip(texts)
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| Evidence { label: label.into(), text })
            .collect()
    }
}

impl Sink for State {
    fn event(&self, event: &Event) {
        let (stream, line) = match &event.kind {
            EventKind::Frame(_, frame) if frame.messages.is_empty() => (0, &frame.bytes),
            // An old server's complaints about the probe would read as if they were about the call.
            EventKind::Frame(Direction::ToServer, frame) if frame.messages[0].method() == "tools/call" => {
                let stderr = &mut self.tail.0.lock()[1];
                if stderr.iter().any(|line| memchr::memmem::find(line, b"server/discover").is_some()) {
                    stderr.clear();
                }
                return;
            }
            EventKind::Stderr(line) if !line.trim_ascii().is_empty() => (1, line),
            _ => return,
        };
        let lines = &mut self.tail.0.lock()[stream];
        if lines.len() == Tail::LINES {
            lines.pop_front();
        }
        lines.push_back(line[..line.len().min(LONGEST_STDERR_LINE)].to_vec());
    }
}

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
        Self(LineSplitter::new(LineEnds::Any, LONGEST_STDERR_LINE))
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
