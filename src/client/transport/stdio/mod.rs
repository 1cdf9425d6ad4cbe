//! The stdio transport: a child process, with one message on each line.

pub mod pipes;
mod supervisor;
mod tail;

use std::sync::{Arc, atomic::Ordering};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::{SetOnce, mpsc},
};
use tokio_util::task::AbortOnDropHandle;

pub use self::tail::Tail;
use self::{
    pipes::{deliver_frames, write_lines},
    supervisor::Supervisor,
};
use super::{Inbox, Launch, daemon};
use crate::{
    client::trace::Trace,
    protocol::{
        event::{Direction, EventKind},
        wire::Frame,
    },
    support::{
        os::PipeGauge,
        problem::{Evidence, Problem, Result},
    },
};

/// How many frames may wait for a server that is not reading.
const MAX_QUEUED: usize = 1024;

pub struct Stdio {
    /// `None` once the input is closed.
    outbox: Mutex<Option<mpsc::Sender<Bytes>>>,
    gauge: Mutex<Option<PipeGauge>>,
    supervisor: Arc<Supervisor>,
    /// The connection's trace, with the tail as one more sink.
    trace: Trace,
    _task: AbortOnDropHandle<()>,
}

fn spawn_task<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> AbortOnDropHandle<T> {
    AbortOnDropHandle::new(tokio::spawn(task))
}

impl Stdio {
    pub fn spawn(launch: &Launch, limit: usize, trace: &Trace, inbox: Inbox) -> Result<Self> {
        let (process, (stdin, stdout, stderr)) = launch.spawn()?;
        trace.emit(launch.opened());
        let gauge = PipeGauge::of(&stdin);
        let supervise = async move |supervisor: Arc<Supervisor>, trace: Trace| {
            let stderr = spawn_task(supervisor.tail.clone().read_stderr(stderr, trace.clone()));
            let stdout_trace = trace.clone();
            let stdout = spawn_task(async move {
                let deliver = |frame| inbox.deliver(frame, &stdout_trace);
                deliver_frames(stdout, limit, Direction::ToClient, &stdout_trace, deliver).await
            });
            supervisor.supervise_process(process, stdout, stderr, &trace).await;
        };
        Ok(Self::start(stdin, gauge, limit, trace, supervise))
    }

    /// The same framing on the socket of a daemon, which also relays its server's stderr.
    pub fn over(
        reader: impl AsyncRead + Unpin + Send + 'static,
        writer: impl AsyncWrite + Unpin + Send + 'static,
        limit: usize,
        trace: &Trace,
        inbox: Inbox,
    ) -> Self {
        let supervise = async move |supervisor: Arc<Supervisor>, trace: Trace| {
            let output = spawn_task(async move {
                let deliver = |frame| match daemon::stderr_line(&frame) {
                    Some(line) => trace.emit(EventKind::Stderr(line)),
                    None => inbox.deliver(daemon::unwrap_stray(frame), &trace),
                };
                deliver_frames(reader, limit, Direction::ToClient, &trace, deliver).await
            });
            supervisor.supervise_socket(output).await;
        };
        Self::start(writer, None, limit, trace, supervise)
    }

    /// Writes frames to `input` for as long as `supervise` runs, which reads the server's output until it is gone.
    fn start<F: Future<Output = ()> + Send + 'static>(
        input: impl AsyncWrite + Unpin + Send + 'static,
        gauge: Option<PipeGauge>,
        limit: usize,
        trace: &Trace,
        supervise: impl FnOnce(Arc<Supervisor>, Trace) -> F,
    ) -> Self {
        let supervisor = Arc::new(Supervisor::new(limit));
        let trace = trace.with(supervisor.tail.clone());
        let (outbox, queued) = mpsc::channel(MAX_QUEUED);
        let supervising = supervise(supervisor.clone(), trace.clone());
        let task = spawn_task(async move {
            let _writer = spawn_task(write_lines(queued, input));
            supervising.await;
        });
        Self { outbox: Mutex::new(Some(outbox)), gauge: Mutex::new(gauge), supervisor, trace, _task: task }
    }

    /// A write that fails is not reported: the exit that follows says more.
    pub async fn send(&self, frame: &Frame, exchange: Option<u64>) {
        let Some(outbox) = self.outbox.lock().clone() else { return };
        if let Ok(permit) = outbox.reserve().await {
            self.trace.emit_in(exchange, EventKind::Frame(Direction::ToServer, frame.clone()));
            permit.send(frame.bytes.clone());
        }
    }

    pub fn ended(&self) -> &SetOnce<Problem> {
        &self.supervisor.ended
    }

    /// Whether the server has yet to read something that was sent, where the system can tell.
    pub fn has_unread_input(&self) -> bool {
        self.gauge.lock().as_ref().is_some_and(PipeGauge::has_unread)
    }

    pub fn tail(&self) -> &Tail {
        &self.supervisor.tail
    }

    /// What may explain a silence.
    pub fn evidence(&self) -> Vec<Evidence> {
        let mut evidence = self.tail().evidence();
        if self.has_unread_input() {
            evidence.insert(0, Evidence::unread_input());
        }
        evidence
    }

    /// Ends the input, then the process. True if the end of input was enough.
    pub async fn close(&self) -> bool {
        let outbox = self.outbox.lock().take();
        if outbox.is_some() {
            self.trace.emit(EventKind::End(Direction::ToServer, None));
        }
        // The server sees the end of its input only when both of these are gone.
        drop(outbox);
        *self.gauge.lock() = None;
        self.supervisor.closing.notify_one();
        self.supervisor.finished.wait().await;
        !self.supervisor.was_forced.load(Ordering::Relaxed)
    }
}
