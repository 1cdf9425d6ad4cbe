//! Runs a command on a clock that stands still until the test moves it, so that no timeout depends on the machine.
//!
//! Only tests are built with tokio's paused clock. So the test binary starts itself, and runs mcpcli's own `main` in
//! place of a test. The command keeps a recording, from which the test can tell what it has read.

use std::{ffi::OsString, time::Duration};

use tokio::{
    task::{JoinHandle, spawn_blocking, yield_now},
    time::{advance, resume},
};

use super::{Outcome, Received, Running, Server, eventually};

/// How far the clock jumps. To reach `--timeout` or `--max-time`, give it `300s`.
const JUMP: Duration = Duration::from_secs(301);

/// Every task that is ready runs in each turn, and no message passes through this many.
const TURNS_BEFORE_STEP: usize = 32;

/// The variable that holds the command line.
const LINE_VARIABLE: &str = "PAUSED_MCPCLI";
const SIGNAL_FILE: &str = "clock.step";
const RECORDING: &str = "clock.jsonl";
/// It parts the test runner's own output from the command's.
const START_OF_OUTPUT: &str = "--- mcpcli\n";

#[test]
#[ignore = "it is the entry point of a command on a paused clock"]
fn paused_main() {
    let Ok(line) = std::env::var(LINE_VARIABLE) else { return };
    let words = shell_words::split(&format!("mcpcli {line} --record {RECORDING}")).unwrap();
    print!("{START_OF_OUTPUT}");
    let status = mcpcli::cli::main_with(words.into_iter().map(OsString::from).collect(), || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().start_paused(true).build()?;
        runtime.spawn(follow_signals(runtime.spawn_blocking(next_signal)));
        Ok(runtime)
    });
    std::process::exit(status.into());
}

/// Waits until the test says by how much to move the clock.
fn next_signal() -> Duration {
    let read_seconds = || std::fs::read_to_string(SIGNAL_FILE).ok()?.strip_suffix('\n')?.parse().ok();
    Duration::from_secs(eventually("the clock to be moved", read_seconds))
}

/// Each wait is a blocking task, because tokio moves a paused clock by itself unless one is running.
async fn follow_signals(mut signal: JoinHandle<Duration>) {
    loop {
        let step = signal.await.unwrap();
        // What the command has recorded may still be on its way between tasks, and must set its deadlines first.
        for _ in 0..TURNS_BEFORE_STEP {
            yield_now().await;
        }
        // The command shares this thread, so it cannot act between this receipt and the step.
        std::fs::remove_file(SIGNAL_FILE).unwrap();
        if step == JUMP {
            advance(step).await;
            resume();
            return;
        }
        signal = spawn_blocking(next_signal);
        advance(step).await;
    }
}

/// A running command for which no time passes.
pub struct Paused<'a> {
    running: Running,
    server: &'a Server,
}

impl Server {
    /// Starts a command as [`Server::command`] would, but on a paused clock. The line may not hold `--` or `--record`.
    pub fn spawn_paused(&self, line: &str) -> Paused<'_> {
        let _ = std::fs::remove_file(self.sandbox.path(RECORDING));
        let line = self.fill_in(line);
        let tests = std::env::current_exe().unwrap();
        let arguments = ["support::clock::paused_main", "--exact", "--ignored", "--nocapture"].map(String::from);
        let run = self.sandbox.program(tests.to_str().unwrap(), arguments.to_vec(), &line);
        Paused { running: run.env(LINE_VARIABLE, &line).spawn(), server: self }
    }

    /// Runs a command whose time runs out once the server has received `step`. It clears the journal first.
    #[track_caller]
    pub fn run_out_of_time(&self, line: &str, step: &str) -> Outcome {
        self.clear();
        let paused = self.spawn_paused(line);
        self.wait_for(step);
        paused.jump().wait()
    }
}

impl Paused<'_> {
    /// What the command has recorded so far.
    pub fn recording(&self) -> String {
        std::fs::read_to_string(self.server.sandbox.path(RECORDING)).unwrap_or_default()
    }

    /// Waits until the command has recorded these texts, in this order.
    #[track_caller]
    pub fn after(self, texts: &[&str]) -> Self {
        eventually(&format!("{texts:?} to be recorded"), || {
            let recording = self.recording();
            let mut rest = recording.as_str();
            for text in texts {
                rest = rest.split_once(text)?.1;
            }
            Some(())
        });
        self
    }

    /// Writes to its stdin.
    pub fn send(mut self, input: &str) -> Self {
        self.running.send(input);
        self
    }

    /// Moves the clock, which then stands still again. The server's journal gets a `CLOCK` entry.
    pub fn advance(self, seconds: u64) -> Self {
        let sandbox = &self.server.sandbox;
        sandbox.write(SIGNAL_FILE, format!("{seconds}\n"));
        eventually("the clock to move", || (!sandbox.path(SIGNAL_FILE).exists()).then_some(()));
        self.server.record(&Received { step: "CLOCK".to_owned(), ..Received::default() });
        self
    }

    /// Lets a little more than five minutes pass at once. From then on the clock runs as usual.
    pub fn jump(self) -> Self {
        self.advance(JUMP.as_secs())
    }

    pub fn wait(self) -> Outcome {
        let outcome = self.running.wait();
        let (_, stdout) = outcome.stdout.split_once(START_OF_OUTPUT).expect("the command did not start");
        Outcome { stdout: stdout.to_owned(), stdout_bytes: stdout.into(), ..outcome }
    }
}
