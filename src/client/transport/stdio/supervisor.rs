//! Watches a stdio server until it is gone, and says why the connection ended.
//!
//! A server is stopped as the specification's lifecycle page describes: the end of its input, then SIGTERM, then
//! SIGKILL. Its whole process tree goes with it, since launchers such as npx leave their child behind.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::future::maybe_done;
use tokio::{
    sync::{Notify, SetOnce},
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::Tail;
use crate::{
    client::{trace::Trace, transport::too_large},
    protocol::{event::EventKind, wire::TooLong},
    support::{
        os::{self, Exit, ProcessTree, Stop},
        problem::{Code, Problem},
    },
};

/// How long a server gets to exit after the end of its input, and again after SIGTERM.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
/// How long the pipes may stay open after an exit, and an exit may lag behind the end of stdout.
const LAG_TIMEOUT: Duration = Duration::from_millis(300);
const TREE_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The task that reads the server's messages.
type OutputTask = AbortOnDropHandle<Result<(), TooLong>>;

pub(super) struct Supervisor {
    pub tail: Arc<Tail>,
    /// Why nothing more can arrive.
    pub ended: SetOnce<Problem>,
    /// Notified when the client has closed the server's input.
    pub closing: Notify,
    /// The server needed a signal to stop.
    pub was_forced: AtomicBool,
    pub finished: SetOnce<()>,
    message_limit: usize,
}

/// What happened first.
enum Trigger {
    Exited,
    OutputEnded,
    Closing,
}

impl Supervisor {
    pub fn new(message_limit: usize) -> Self {
        Self {
            tail: Arc::default(),
            ended: SetOnce::new(),
            closing: Notify::new(),
            was_forced: AtomicBool::new(false),
            finished: SetOnce::new(),
            message_limit,
        }
    }

    pub async fn supervise_socket(&self, output: OutputTask) {
        let closed = async {
            self.closing.notified().await;
            sleep(LAG_TIMEOUT).await;
        };
        tokio::select! {
            () = self.end_of_output(output) => {}
            () = closed => {}
        }
        let _ = self.ended.set(Problem::new(Code::ConnectionLost, "the connection closed"));
        let _ = self.finished.set(());
    }

    pub async fn supervise_process(
        &self,
        mut process: ProcessTree,
        stdout: OutputTask,
        stderr: AbortOnDropHandle<()>,
        trace: &Trace,
    ) {
        let mut stdout_ended = pin!(maybe_done(self.end_of_output(stdout)));
        let trigger = tokio::select! {
            _ = process.wait() => Trigger::Exited,
            () = &mut stdout_ended => Trigger::OutputEnded,
            () = self.closing.notified() => Trigger::Closing,
        };
        match trigger {
            Trigger::Exited => {}
            Trigger::OutputEnded => self.outlive_stdout(&mut process).await,
            Trigger::Closing => self.stop(&mut process).await,
        }
        let exit = process.wait().await.map_or(Exit::Status(-1), os::exit_of);
        stop_descendants(&mut process).await;
        let _ = timeout(LAG_TIMEOUT, async { tokio::join!(stdout_ended, stderr) }).await;
        trace.emit(EventKind::Exit(exit.clone()));
        let _ = self.ended.set(self.tail.explain(&exit));
        let _ = self.finished.set(());
    }

    async fn end_of_output(&self, output: OutputTask) {
        if let Ok(Err(TooLong)) = output.await {
            let _ = self.ended.set(too_large(self.message_limit));
        }
    }

    /// An exit usually follows the end of stdout. If none does, the connection is over all the same.
    async fn outlive_stdout(&self, process: &mut ProcessTree) {
        if exits_within(LAG_TIMEOUT, process).await {
            return;
        }
        let problem = Problem::new(Code::ServerExited, "the server closed its stdout and kept running");
        let _ = self.ended.set(problem.with_all_evidence(self.tail.evidence()));
        self.closing.notified().await;
        self.stop(process).await;
    }

    /// Stops a server whose input has been closed.
    async fn stop(&self, process: &mut ProcessTree) {
        if exits_within(EXIT_TIMEOUT, process).await {
            return;
        }
        self.was_forced.store(true, Ordering::Relaxed);
        let was_signalled = process.signal(Stop::Terminate);
        if !was_signalled || !exits_within(EXIT_TIMEOUT, process).await {
            process.kill();
        }
    }
}

async fn exits_within(limit: Duration, process: &mut ProcessTree) -> bool {
    timeout(limit, process.wait()).await.is_ok()
}

/// Stops whatever a server that has exited has left running.
async fn stop_descendants(process: &mut ProcessTree) {
    let has_descendants = process.signal(Stop::Terminate);
    if has_descendants {
        let all_gone = async {
            while process.has_members() {
                sleep(TREE_POLL_INTERVAL).await;
            }
        };
        let _ = timeout(LAG_TIMEOUT, all_gone).await;
    }
    process.kill();
}
