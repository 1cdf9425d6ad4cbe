//! What a server wrote besides messages, and what that says about a failure.
//!
//! An error shows only the output of its own request, so the output is forgotten when the next request starts. A call,
//! a read or a prompt starts one by itself. A command starts one with [`Tail::start_request`].
//!
//! Stderr is a pipe of its own, so a line that was written before a reply may be read after it. Both ends of a request
//! therefore wait for the reader of that pipe.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    task::yield_now,
    time::sleep,
};

use super::pipes::StderrLines;
use crate::{
    client::trace::{Sink, Trace},
    protocol::{
        event::{Direction, Event, EventKind},
        wire::{Frame, Message, Role},
    },
    support::{
        os::Exit,
        problem::{Cause, Code, Evidence, EvidenceKind, Excerpt, Problem},
    },
};

/// How long stderr must be quiet after a failure. A launcher such as `docker run` or `ssh` relays it with some delay.
const QUIET_TIME: Duration = Duration::from_millis(15);
/// How often to wait again for a server that goes on writing.
const MAX_WAITS: usize = 16;

#[derive(Default)]
pub struct Tail(Mutex<State>);

#[derive(Default)]
struct State {
    /// Since the latest request started.
    of_request: Output,
    /// Since the process started. It explains an exit until the server has survived its start-up.
    of_process: Output,
    phase: Phase,
    /// The end of stderr, which has no line end yet.
    unfinished_line: Vec<u8>,
    /// How many bytes of that line came before the latest request.
    stale_bytes: usize,
    stderr_reads: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Connecting,
    /// The first request after the handshake has no response yet.
    FirstRequest,
    Serving,
}

#[derive(Clone, Default)]
struct Output {
    /// The lines of stdout that are not messages.
    stdout: Excerpt,
    stderr: Excerpt,
}

impl Output {
    fn evidence(&self) -> Vec<Evidence> {
        let mut evidence = vec![
            Evidence::new(EvidenceKind::Stdout, "stdout", self.stdout.text()),
            Evidence::new(EvidenceKind::Stderr, "stderr", self.stderr.text()),
        ];
        evidence.retain(|seen| !seen.text.is_empty());
        evidence
    }

    fn mentions_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.stdout.mentions(phrase) || self.stderr.mentions(phrase))
    }
}

impl State {
    fn start_request(&mut self) {
        self.of_request = Output::default();
        self.stale_bytes = self.unfinished_line.len();
        if self.phase == Phase::Connecting {
            self.phase = Phase::FirstRequest;
            // An older server's complaint about the probe would read as the cause of an exit.
            if self.of_process.mentions_any(&["server/discover"]) {
                self.of_process = Output::default();
            }
        }
    }

    fn output_of_request(&self) -> Output {
        let mut output = self.of_request.clone();
        output.stderr.push(self.unfinished_line.get(self.stale_bytes..).unwrap_or_default());
        output
    }

    fn take_stderr(&mut self, line: &[u8]) {
        self.of_request.stderr.push(line.get(self.stale_bytes..).unwrap_or_default());
        self.stale_bytes = 0;
        if self.phase != Phase::Serving {
            self.of_process.stderr.push(line);
        }
    }

    fn take_stdout(&mut self, frame: &Frame) {
        if frame.messages.is_empty() {
            for line in frame.bytes.split(|&byte| byte == b'\n') {
                self.of_request.stdout.push(line);
                if self.phase != Phase::Serving {
                    self.of_process.stdout.push(line);
                }
            }
        }
        if self.phase == Phase::FirstRequest && frame.messages.iter().any(|message| message.role == Role::Response) {
            self.phase = Phase::Serving;
        }
    }
}

impl Sink for Tail {
    fn event(&self, event: &Event) {
        match &event.kind {
            EventKind::Stderr(line) => self.0.lock().take_stderr(line),
            EventKind::Frame(Direction::ToClient, frame) => self.0.lock().take_stdout(frame),
            EventKind::Frame(Direction::ToServer, frame) if frame.messages.iter().any(runs_a_handler) => {
                self.0.lock().start_request();
            }
            _ => {}
        }
    }
}

/// Whether a message starts a call, a read or a prompt. A later round of one goes on with the same request.
fn runs_a_handler(message: &Message) -> bool {
    matches!(&*message.method(), "tools/call" | "resources/read" | "prompts/get")
        && message.param("inputResponses").is_none()
        && message.param("requestState").is_none()
}

impl Tail {
    /// Reports each line of stderr to `trace`, and notes the line that has not ended. A server stops if nobody reads.
    pub async fn read_stderr(self: Arc<Self>, mut pipe: impl AsyncRead + Unpin, trace: Trace) {
        let mut lines = StderrLines::default();
        let mut at_end = false;
        while !at_end {
            at_end = !pipe.read_buf(lines.buffer()).await.is_ok_and(|read| read > 0);
            lines.drain(at_end, |line| trace.emit(EventKind::Stderr(line)));
            let mut state = self.0.lock();
            state.unfinished_line = lines.unfinished();
            state.stderr_reads += 1;
        }
    }

    /// Forgets what the server has written so far, including what is still in the pipe.
    pub async fn start_request(&self) {
        self.wait_for_stderr(Duration::ZERO).await;
        self.0.lock().start_request();
    }

    /// The output of a request that has just failed, once all of it has been read.
    pub async fn settled_evidence(&self) -> Vec<Evidence> {
        self.wait_for_stderr(QUIET_TIME).await;
        self.evidence()
    }

    /// Waits until the pipe is empty and has been so for `quiet_time`.
    async fn wait_for_stderr(&self, quiet_time: Duration) {
        for _ in 0..MAX_WAITS {
            let reads_before = self.0.lock().stderr_reads;
            if !quiet_time.is_zero() {
                sleep(quiet_time).await;
            }
            // In the first turn the runtime polls the pipe, and in the second its reader runs.
            yield_now().await;
            yield_now().await;
            if self.0.lock().stderr_reads == reads_before {
                return;
            }
        }
    }

    /// The output of the latest request, as far as it has been read.
    pub fn evidence(&self) -> Vec<Evidence> {
        self.0.lock().output_of_request().evidence()
    }

    /// Whether the server has written this text since the latest request started.
    pub fn mentions(&self, text: &str) -> bool {
        self.0.lock().output_of_request().mentions_any(&[text])
    }

    /// Why a reply that was written for this id was not taken as one. Only a silence shows that it was no log line.
    pub fn misplaced_reply(&self, id: &str) -> Option<Problem> {
        let output = self.0.lock().output_of_request();
        let problem = |what: &str| Problem::new(Code::BadMessage, format!("the server's reply {what}"));
        if holds_reply(&output.stdout, id) {
            if output.stdout.mentions(r#"\"id\""#) {
                return Some(
                    problem("is a JSON string with the message inside").hint("encode each message once, not twice"),
                );
            }
            let printed = problem("is printed as a language shows its objects, not as JSON");
            return Some(printed.hint("write it with json.dumps or JSON.stringify"));
        }
        if holds_reply(&output.stderr, id) {
            let on_stderr = problem("is on stderr, and not on stdout");
            return Some(on_stderr.hint("write messages to stdout, flush it, and keep stderr for logs"));
        }
        None
    }

    /// The problem for a server that has exited, with the hint that its output suggests.
    pub fn explain(&self, exit: &Exit) -> Problem {
        let state = self.0.lock();
        let output = if state.phase == Phase::Serving { state.output_of_request() } else { state.of_process.clone() };
        let problem =
            Problem::new(Code::ServerExited, format!("the server {exit}")).with_all_evidence(output.evidence());
        if matches!(exit, Exit::Signal(name) if name == "SIGKILL") {
            return problem
                .hint("mcpcli did not send that signal: probably memory ran out, or another process killed it");
        }
        if output.mentions_any(&["'charmap' codec", "UnicodeEncodeError", "UnicodeDecodeError"]) {
            return problem
                .with_cause(Cause::StreamsNotUtf8)
                .hint("its streams are probably not UTF-8: add -e PYTHONUTF8=1");
        }
        let hint = if output.mentions_any(&["ModuleNotFoundError", "Cannot find module", "ERR_MODULE_NOT_FOUND"]) {
            "a module is missing: check the path, install the server's dependencies, or run it from its own folder \
             with --cwd"
        } else if output.mentions_any(&["EADDRINUSE", "Address already in use", "address already in use"]) {
            "it tried to listen on a port, so it is probably an HTTP server: give its URL as SERVER"
        } else if matches!(exit, Exit::Status(0)) {
            let hint =
                "it ended by itself, with no error: check that this command serves MCP on stdio until its input ends";
            return problem.with_cause(Cause::ExitedCleanly).hint(hint);
        } else if !problem.evidence.is_empty() {
            "its output probably says why; -e KEY=VALUE sets a variable and --cwd the directory"
        } else {
            return problem;
        };
        problem.hint(hint)
    }
}

/// Whether the lines hold a response with this id, however it is quoted, escaped or spread over lines.
fn holds_reply(output: &Excerpt, id: &str) -> bool {
    let lines: Vec<&[u8]> = output.lines().collect();
    let text = without_quotes_and_spaces(&lines.concat());
    ["result", "error"].iter().any(|key| {
        let start_of_reply = without_quotes_and_spaces(format!("id:{id},{key}:").as_bytes());
        memchr::memmem::find(&text, &start_of_reply).is_some()
    })
}

fn without_quotes_and_spaces(text: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !b"\"'\\ \r\n".contains(byte)).collect()
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncWriteExt, DuplexStream, duplex};

    use super::*;

    /// A tail, and the server's end of its stderr. Nothing that is written is read until the test yields.
    fn piped() -> (Arc<Tail>, DuplexStream) {
        let tail = Arc::new(Tail::default());
        let (stderr, pipe) = duplex(1024);
        tokio::spawn(tail.clone().read_stderr(pipe, Trace::default().with(tail.clone())));
        (tail, stderr)
    }

    #[tokio::test(start_paused = true)]
    async fn output_that_is_still_in_the_pipe_goes_to_the_request_that_wrote_it() {
        let (tail, mut stderr) = piped();
        stderr.write_all(b"earlier\nunfinished").await.unwrap();
        tail.start_request().await;
        stderr.write_all(b"own\n  also unfinished").await.unwrap();
        assert!(tail.evidence().is_empty());
        assert_eq!(tail.settled_evidence().await[0].text, "own\n  also unfinished");
    }

    #[tokio::test(start_paused = true)]
    async fn a_server_that_never_stops_writing_is_not_waited_for() {
        let (tail, mut stderr) = piped();
        tokio::spawn(async move {
            while stderr.write_all(b"more\n").await.is_ok() {
                sleep(QUIET_TIME / 2).await;
            }
        });
        assert!(tail.settled_evidence().await[0].text.starts_with("more\nmore\n"));
    }

    #[tokio::test(start_paused = true)]
    async fn an_exit_before_the_first_response_shows_the_start_up() {
        let (tail, mut stderr) = piped();
        stderr.write_all(b"no database\n").await.unwrap();
        tail.start_request().await;
        assert_eq!(tail.explain(&Exit::Status(1)).evidence_of(EvidenceKind::Stderr), Some("no database"));
    }
}
