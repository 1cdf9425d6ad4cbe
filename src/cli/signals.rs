//! Ctrl-C and the signals that end a command.
//!
//! Until a command first calls [`until_stopped`] it has nothing to clean up, and a signal simply kills the process.
//! From then on there are two ways out:
//!
//! - The orderly one. `until_stopped` takes the signal and drops the work, which cancels its requests. The command
//!   closes its session and returns.
//! - The forced one. The runtime has one thread, which may be stuck in a write to a full pipe or in a long
//!   computation. So each signal starts a watchdog thread, which ends the servers and the process if the command does
//!   not respond.

use std::{
    sync::{Once, OnceLock, mpsc},
    task::Poll,
    thread,
    time::{Duration, Instant},
};

use futures_util::task::AtomicWaker;
use tokio::runtime::Handle;

use crate::support::{
    os::{self, Stop},
    problem::{Code, Problem, Result, Status},
    shutdown::{self, ExitGuard},
};

/// How long a command may leave a signal untaken, or keep the runtime's thread busy after one.
const STALL_TIMEOUT: Duration = Duration::from_secs(1);
/// How long the process may live after a signal, even to finish a token refresh.
const STOP_TIMEOUT: Duration = Duration::from_secs(6);
/// How long a forced exit waits for its error message to be written.
const REPORT_TIMEOUT: Duration = Duration::from_millis(200);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

type Report = Box<dyn Fn(&Problem) + Send + Sync>;

/// Wakes the task that waits in [`next_stop`].
static WAITING: AtomicWaker = AtomicWaker::new();
static REPORT: OnceLock<Report> = OnceLock::new();

/// Sets how a forced exit prints its error.
pub fn report_with(report: impl Fn(&Problem) + Send + Sync + 'static) {
    let _ = REPORT.set(Box::new(report));
}

/// Waits for a signal. Only the command's own task may call it.
pub async fn next_stop() -> Stop {
    static LISTEN: Once = Once::new();
    LISTEN.call_once(listen);
    std::future::poll_fn(|context| {
        WAITING.register(context.waker());
        match shutdown::take_signal() {
            Some(stop) => Poll::Ready(stop),
            None => Poll::Pending,
        }
    })
    .await
}

/// Runs the work unless a signal comes first. Dropping the work is what cancels its requests.
pub async fn until_stopped<T>(work: impl Future<Output = T>) -> Result<T, Stop> {
    let outcome = tokio::select! {
        biased;
        stop = next_stop() => return Err(stop),
        outcome = work => outcome,
    };
    // A signal that came during the work's last step is meant for this work, and not for the clean-up that follows.
    match shutdown::take_signal() {
        Some(stop) => Err(stop),
        None => Ok(outcome),
    }
}

/// For a listener, whose usual end is a signal.
pub async fn serve(work: impl Future<Output = Result<()>>) -> Result<()> {
    until_stopped(work).await.unwrap_or(Ok(()))
}

pub fn interrupted() -> Problem {
    Problem::new(Code::Interrupted, "interrupted")
}

pub async fn interruptible<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    until_stopped(work).await.unwrap_or_else(|_| Err(interrupted()))
}

fn listen() {
    let runtime = Handle::current();
    // If this fails, signals go on killing the process, which is the next best thing.
    let _ = shutdown::listen(move || {
        WAITING.wake();
        let runtime = runtime.clone();
        let _ = thread::Builder::new().spawn(move || watchdog(&runtime));
    });
}

/// Returns if the process is to go on after the signal. Otherwise it sees to it that the process ends.
fn watchdog(runtime: &Handle) {
    let signalled = Instant::now();
    loop {
        let is_responsive = is_responsive(runtime);
        if !shutdown::is_requested() {
            return;
        }
        let is_ignored = shutdown::has_pending_signal() && signalled.elapsed() > STALL_TIMEOUT;
        if !is_responsive || is_ignored || signalled.elapsed() > STOP_TIMEOUT {
            break;
        }
        thread::sleep(POLL_INTERVAL);
    }
    while ExitGuard::is_any_held() && signalled.elapsed() < STOP_TIMEOUT {
        thread::sleep(POLL_INTERVAL);
    }
    force_exit();
}

/// Whether the runtime gets round to a new task in time. One that has shut down never does.
fn is_responsive(runtime: &Handle) -> bool {
    let (sender, receiver) = mpsc::channel();
    // A runtime that has shut down drops the task at once. The sender that stays here makes us wait all the same.
    let reply = sender.clone();
    runtime.spawn(async move { reply.send(()) });
    receiver.recv_timeout(STALL_TIMEOUT).is_ok()
}

fn force_exit() -> ! {
    // Stderr may be the very thing that is stuck.
    let (done, finished) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        super::viewer::restore_screen();
        os::restore_terminal();
        if let Some(report) = REPORT.get() {
            report(&interrupted());
        }
        done.send(())
    });
    let _ = finished.recv_timeout(REPORT_TIMEOUT);
    os::kill_process_trees();
    std::process::exit(Status::Interrupted as i32)
}
