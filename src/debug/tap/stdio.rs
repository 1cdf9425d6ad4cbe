//! The tap for a stdio server.
//!
//! Each pipe has a thread that copies it, so that none can hold up another. A copy of every chunk goes to a
//! [`Backlog`], whose own thread makes events of it. The task in [`relay`] forwards signals and decides when to stop:
//!
//! 1. It waits for the process that it started.
//! 2. If that was a launcher, which has left a server reading the input, it waits for that server too.
//! 3. It passes on what is left in the output pipes.

use std::{
    fs::File,
    io::{self, Read, Write},
    process::ExitStatus,
    sync::{Arc, Weak},
    thread::{self, JoinHandle},
    time::Duration,
};

use bytes::Bytes;
use tokio::time::{sleep, timeout};

use super::{
    Backlog,
    copies::{Chunk, CopyReader, Pipe},
};
use crate::{
    client::{trace::Trace, transport::Launch},
    protocol::{
        event::{Direction, EventKind},
        wire::DefectKind,
    },
    support::{
        os::{self, Blocking, Exit, ForwardedSignal, ForwardedSignals, TappedPipes, TappedProcess},
        problem::{Code, Problem, Result},
    },
};

/// How far the reading of the copies may fall behind the traffic.
const MAX_BACKLOG_BYTES: usize = 1 << 30;
const CHUNK_BYTES: usize = 1 << 16;
/// How long the output of a server's children is still recorded after it has exited.
const LINGER_TIMEOUT: Duration = Duration::from_millis(300);
/// How long a host that has told the server to stop gets to read the last of its output.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);
const DRAIN_POLL_INTERVAL: Duration = Duration::from_millis(1);
const ORPHAN_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs the server on our own stdio until it ends. Its stderr goes to `stderr`.
pub async fn relay(launch: &Launch, limit: usize, trace: &Trace, stderr: Backlog<Bytes>) -> Result<ExitStatus> {
    let mut signals = ForwardedSignals::listen().map_err(cannot_relay)?;
    let (mut server, pipes) = launch.spawn_with(TappedProcess::spawn)?;
    let trace = trace.new_connection();
    trace.emit(launch.opened());

    let mut reader = CopyReader::new(limit, trace.clone());
    let copies = Backlog::start(MAX_BACKLOG_BYTES, Duration::MAX, move |entry| reader.read(entry));
    let copier = Copier { copies: copies.clone(), trace: trace.clone() };
    let pumps = Pumps::start(pipes, &copier, stderr).map_err(cannot_relay)?;

    let mut stop_signal = None;
    let status = loop {
        tokio::select! {
            status = server.wait() => break status.map_err(cannot_relay)?,
            signal = signals.next() => {
                server.forward(signal);
                if signal.asks_to_stop() {
                    stop_signal = Some(signal);
                }
            }
        }
    };

    let mut is_stopping = stop_signal.is_some();
    if !is_stopping {
        tokio::select! {
            () = pumps.finish(&mut server) => {}
            () = next_stop(&mut signals) => is_stopping = true,
        }
    }
    if is_stopping {
        let _ = timeout(DRAIN_TIMEOUT, pumps.drain(&mut server)).await;
    }
    tokio::select! {
        _ = copies.flush() => {}
        () = sleep(DRAIN_TIMEOUT), if is_stopping => {
            trace.defect(DefectKind::Unrecorded, "the tap was stopped before it had read the last of the traffic");
        }
        () = next_stop(&mut signals) => {}
    }
    trace.emit(EventKind::Exit(recorded_exit(status, stop_signal)));
    Ok(status)
}

fn cannot_relay(error: io::Error) -> Problem {
    Problem::new(Code::CannotStart, format!("cannot relay to the server: {error}"))
}

async fn next_stop(signals: &mut ForwardedSignals) {
    while !signals.next().await.asks_to_stop() {}
}

/// A server that catches the host's signal and exits with an error has not crashed.
fn recorded_exit(status: ExitStatus, stop_signal: Option<ForwardedSignal>) -> Exit {
    match (os::exit_of(status), stop_signal) {
        (Exit::Status(status), Some(signal)) if status != 0 => Exit::AfterSignal { signal: signal.to_string(), status },
        (exit, _) => exit,
    }
}

/// The threads that copy the three pipes.
struct Pumps {
    /// The server's stdin, until the host's input ends.
    input: Weak<File>,
    stdout: JoinHandle<()>,
    stderr: JoinHandle<()>,
}

impl Pumps {
    fn start(pipes: TappedPipes, copier: &Copier, our_stderr: Backlog<Bytes>) -> io::Result<Self> {
        let TappedPipes { stdin, mut stdout, mut stderr } = pipes;
        let mut our_stdout = Blocking(os::take_stdout()?);
        let stdin = Arc::new(stdin);
        let input = Arc::downgrade(&stdin);

        let to_server = copier.clone();
        thread::spawn(move || {
            let host = &mut Blocking(io::stdin());
            to_server.pump(Pipe::Messages(Direction::ToServer), host, |chunk| (&*stdin).write_all(chunk));
        });
        let to_client = copier.clone();
        let stdout = thread::spawn(move || {
            to_client.pump(Pipe::Messages(Direction::ToClient), &mut stdout, |chunk| our_stdout.write_all(chunk));
            stdout.hand_over(our_stdout.0);
        });
        let to_log = copier.clone();
        let stderr = thread::spawn(move || {
            to_log.pump(Pipe::Stderr, &mut stderr, |chunk| {
                our_stderr.push_or_wait(Bytes::copy_from_slice(chunk), chunk.len());
                Ok(())
            });
            stderr.hand_over(io::stderr());
        });
        Ok(Self { input, stdout, stderr })
    }

    /// Waits for any server that a launcher has left behind, and then for the output.
    async fn finish(&self, server: &mut TappedProcess) {
        while self.is_still_served() {
            sleep(ORPHAN_POLL_INTERVAL).await;
        }
        self.drain(server).await;
    }

    /// Whether the host can still send, and some process can still read that and reply.
    fn is_still_served(&self) -> bool {
        !self.stdout.is_finished() && self.input.upgrade().is_some_and(|pipe| os::has_reader(&pipe))
    }

    async fn drain(&self, server: &mut TappedProcess) {
        let _ = timeout(LINGER_TIMEOUT, self.outputs_ended()).await;
        server.release_pipes();
        self.outputs_ended().await;
    }

    async fn outputs_ended(&self) {
        while !self.stdout.is_finished() || !self.stderr.is_finished() {
            sleep(DRAIN_POLL_INTERVAL).await;
        }
    }
}

#[derive(Clone)]
struct Copier {
    copies: Backlog<Chunk>,
    trace: Trace,
}

impl Copier {
    /// Passes chunks on until either side ends. The copy is queued first, so a request is recorded before its reply.
    fn pump(&self, pipe: Pipe, source: &mut impl Read, mut pass_on: impl FnMut(&[u8]) -> io::Result<()>) {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let length = match source.read(&mut buffer) {
                Ok(length) => length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(_) => 0,
            };
            let chunk = &buffer[..length];
            self.copies.push(Chunk { pipe, at: self.trace.elapsed(), bytes: Bytes::copy_from_slice(chunk) }, length);
            if chunk.is_empty() || pass_on(chunk).is_err() {
                return;
            }
        }
    }
}
