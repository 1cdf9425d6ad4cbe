//! Ctrl-C and the signals that end a command.

use std::sync::LazyLock;

use tokio::sync::Mutex;

use crate::support::{
    os::{Stop, Stops},
    problem::{Code, Problem, Result},
};

/// One listener for the whole run, so that no signal falls between two pieces of work.
static STOPS: LazyLock<Mutex<Option<Stops>>> = LazyLock::new(|| Mutex::new(Stops::listen().ok()));

pub async fn next_stop() -> Stop {
    match &mut *STOPS.lock().await {
        Some(stops) => stops.next().await,
        None => std::future::pending().await,
    }
}

/// Runs the work unless a signal comes first. Dropping the work is what cancels its requests.
pub async fn until_stopped<T>(work: impl Future<Output = T>) -> Result<T, Stop> {
    tokio::select! {
        biased;
        stop = next_stop() => Err(stop),
        outcome = work => Ok(outcome),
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
