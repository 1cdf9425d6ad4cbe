//! The stdio transport: a child process, with one message on each line.

pub mod pipes;
mod tail;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{Notify, SetOnce, mpsc},
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use self::pipes::{read_frames, read_stderr, write_lines};
pub use self::tail::Tail;
use super::{Launch, too_large};
use crate::{
    client::trace::Trace,
    protocol::{
        TransportKind,
        event::{Direction, EventKind},
        wire::{Frame, TooLong},
    },
    support::{
        os::{self, Exit, PipeGauge, ProcessTree, Stop},
        problem::{Code, Evidence, Problem, Result},
    },
};

/// How long a server gets to exit after the end of its input, and again after SIGTERM.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// How long the pipes may stay open after an exit, and an exit may lag behind the end of stdout.
const LAG: Duration = Duration::from_millis(300);

pub struct Stdio {
    outbox: Mutex<Option<mpsc::Sender<Bytes>>>,
    gauge: Mutex<Option<PipeGauge>>,
    state: Arc<State>,
    trace: Trace,
    _supervisor: AbortOnDropHandle<()>,
}

#[derive(Default)]
struct State {
    tail: Arc<Tail>,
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
        family: Option<ProcessTree>,
        gauge: Option<PipeGauge>,
        (stdin, stdout, stderr): (impl AsyncWrite + Pipe, impl AsyncRead + Pipe, impl AsyncRead + Pipe),
        limit: usize,
        trace: &Trace,
    ) -> Self {
        let state = Arc::new(State::default());
        let trace = trace.with(state.tail.clone());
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

    pub fn tail(&self) -> &Tail {
        &self.state.tail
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
        family: Option<ProcessTree>,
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
                let _ = self.ended.set(closed.with_all_evidence(self.tail.evidence()));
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
        let _ = self.ended.set(self.tail.explain(&exit));
    }

    async fn force(&self, family: &mut ProcessTree, grace: Duration) {
        if timeout(grace, family.wait()).await.is_err() {
            self.was_forced.store(true, Ordering::Relaxed);
            if !family.signal(Stop::Terminate) || timeout(EXIT_GRACE, family.wait()).await.is_err() {
                family.kill();
            }
        }
    }
}
