//! The tap for a stdio server. Each pipe has a thread, so that no stream and no recording can hold up another.

use std::{
    io::{Read, Write},
    process::ExitStatus,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
        mpsc,
    },
    thread,
    time::Duration,
};

use bytes::Bytes;

use crate::{
    client::{
        trace::Trace,
        transport::{Launch, StderrLines},
    },
    protocol::{
        TransportKind,
        event::{Direction, EventKind},
        wire::{StdioReader, TooLong},
    },
    support::{
        os,
        problem::{Code, Problem, Result},
    },
};

/// How far the recording may fall behind the traffic before it is given up.
const MAX_BACKLOG: usize = 1 << 30;
/// How long a server's children may keep its pipes open and silent after it has exited.
const DRAIN: Duration = Duration::from_millis(300);

#[derive(Clone, Copy)]
enum Pipe {
    Messages(Direction),
    Stderr,
}

enum Copy {
    /// An empty chunk is the end of the pipe.
    Chunk(Pipe, Duration, Bytes),
    Exit(ExitStatus),
}

#[derive(Clone)]
struct Copier {
    queue: mpsc::Sender<Copy>,
    backlog: Arc<AtomicUsize>,
    /// How many output pipes are in the middle of a write, and how many chunks they have passed.
    activity: Arc<[AtomicUsize; 2]>,
    trace: Trace,
}

impl Copier {
    /// The copy is queued first, so that a request is always recorded before its reply.
    fn pump(&self, pipe: Pipe, mut from: impl Read, mut to: impl Write) {
        let mut buffer = vec![0; 1 << 16];
        let is_output = usize::from(!matches!(pipe, Pipe::Messages(Direction::ToServer)));
        loop {
            let chunk = match from.read(&mut buffer) {
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => continue,
                read => &buffer[..read.unwrap_or(0)],
            };
            if self.backlog.fetch_add(chunk.len(), Ordering::Relaxed) < MAX_BACKLOG {
                let _ = self.queue.send(Copy::Chunk(pipe, self.trace.elapsed(), Bytes::copy_from_slice(chunk)));
            }
            self.activity.iter().for_each(|count| _ = count.fetch_add(is_output, Ordering::Relaxed));
            let written = to.write_all(chunk).and_then(|()| to.flush());
            self.activity[0].fetch_sub(is_output, Ordering::Relaxed);
            if chunk.is_empty() || written.is_err() {
                return;
            }
        }
    }
}

/// Runs the server on our own stdio until it exits.
pub async fn relay(launch: &Launch, limit: usize, trace: &Trace) -> Result<ExitStatus> {
    let failed =
        |error: std::io::Error| Problem::new(Code::CannotStart, format!("cannot relay to the server: {error}"));
    let mut signals = os::ForwardedSignals::listen().map_err(failed)?;
    let (mut family, pipes) = launch.spawn()?;
    let [stdin, stdout, stderr] = os::blocking(pipes).map_err(failed)?;
    let trace = trace.new_connection();
    trace.emit(EventKind::Opened { transport: TransportKind::Stdio, server: launch.shown() });

    let (queue, copies) = mpsc::channel();
    let copier = Copier { queue, backlog: Arc::default(), activity: Arc::default(), trace };
    let (backlog, trace) = (copier.backlog.clone(), copier.trace.clone());
    let reader = thread::spawn(move || read_copies(&copies, &backlog, limit, &trace));
    let [input, output, errors] = [(); 3].map(|()| copier.clone());
    let our_stdout = os::take_stdout().map_err(failed)?;
    thread::spawn(move || input.pump(Pipe::Messages(Direction::ToServer), std::io::stdin(), stdin));
    let outputs = [
        thread::spawn(move || output.pump(Pipe::Messages(Direction::ToClient), stdout, our_stdout)),
        thread::spawn(move || errors.pump(Pipe::Stderr, stderr, std::io::stderr())),
    ];

    let status = loop {
        tokio::select! {
            status = family.wait() => break status.map_err(failed)?,
            signal = signals.next() => family.forward(signal),
        }
    };
    let (mut passed, mut quiet_since) = (0, tokio::time::Instant::now());
    while !outputs.iter().all(thread::JoinHandle::is_finished) && quiet_since.elapsed() < DRAIN {
        let [writing, count] = [0, 1].map(|index| copier.activity[index].load(Ordering::Relaxed));
        if writing > 0 || std::mem::replace(&mut passed, count) != count {
            quiet_since = tokio::time::Instant::now();
        }
        tokio::select! { () = tokio::time::sleep(Duration::from_millis(1)) => {}, _ = signals.next() => break }
    }
    let _ = copier.queue.send(Copy::Exit(status));
    let _ = reader.join();
    Ok(status)
}

fn read_copies(copies: &mpsc::Receiver<Copy>, backlog: &AtomicUsize, limit: usize, trace: &Trace) {
    let mut readers = [StdioReader::new(limit), StdioReader::new(limit)];
    let mut stderr = StderrLines::default();
    for copy in copies {
        let (pipe, at, chunk) = match copy {
            Copy::Chunk(pipe, at, chunk) => (pipe, at, chunk),
            Copy::Exit(status) => return trace.emit(EventKind::Exit(os::exit_of(status))),
        };
        // Past the bound, chunks have been left out, and the count stays there.
        if backlog
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |behind| {
                (behind < MAX_BACKLOG).then(|| behind - chunk.len())
            })
            .is_err()
        {
            return trace.note("the recording fell too far behind the traffic, and ends here");
        }
        let Pipe::Messages(direction) = pipe else {
            stderr.buffer().extend_from_slice(&chunk);
            stderr.drain(chunk.is_empty(), |line| trace.emit_at(at, EventKind::Stderr(line)));
            continue;
        };
        let reader = &mut readers[usize::from(direction == Direction::ToClient)];
        reader.buffer().extend_from_slice(&chunk);
        if chunk.is_empty() {
            trace.defects(reader.settle(true).filter(|_| direction == Direction::ToClient));
        }
        while let Some(frame) = reader.next_frame().unwrap_or_else(|TooLong| {
            trace.note("a message passed --max-message-size, and its start is not recorded");
            *reader = StdioReader::new(limit);
            None
        }) {
            trace.emit_at(at, EventKind::Frame(direction, frame));
        }
        if chunk.is_empty() {
            trace.emit_at(at, EventKind::End(direction, None));
        }
    }
}
