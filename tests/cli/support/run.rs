//! Runs the real binary, with a clean environment and a temporary home and working directory.

use std::{
    fmt,
    io::{Read, Write},
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Arc,
    thread::{self, JoinHandle},
};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use parking_lot::Mutex;
use serde_json::Value;
use tempfile::TempDir;

use super::eventually;

/// A folder that is both HOME and the working directory. Commands that share one see each other's files.
#[derive(Clone)]
pub struct Sandbox(Arc<TempDir>);

impl Sandbox {
    pub fn new() -> Self {
        // The temporary folder of macOS is so deep that a socket's path in it would pass the limit of 104 bytes.
        let parent = if cfg!(target_os = "macos") { "/tmp".into() } else { std::env::temp_dir() };
        let parent = parent.canonicalize().unwrap();
        Self(Arc::new(tempfile::Builder::new().prefix("mcpcli-test-").tempdir_in(parent).unwrap()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name).components().collect()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `line` is what follows `mcpcli`, split as a shell splits words.
    pub fn command(&self, line: &str) -> Run {
        self.program(env!("CARGO_BIN_EXE_mcpcli"), shell_words::split(line).unwrap(), line)
    }

    /// A shell script in which `mcpcli` is the binary under test.
    pub fn shell(&self, shell: &str, script: &str) -> Run {
        let ours = Path::new(env!("CARGO_BIN_EXE_mcpcli")).parent().unwrap();
        let path = format!("{}:{}", ours.display(), std::env::var("PATH").unwrap());
        self.program(shell, vec!["-c".to_owned(), script.to_owned()], script).env("PATH", path)
    }

    pub(super) fn program(&self, program: &str, arguments: Vec<String>, line: &str) -> Run {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.path(""));
        command.env_clear().env("HOME", self.path(""));
        if let Some(path) = std::env::var_os("PATH") {
            command.env("PATH", path);
        }
        Run { command, line: line.to_owned(), input: Vec::new(), stdout_limit: u64::MAX, sandbox: self.clone() }
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.command(line).run()
    }
}

/// Runs a command in a sandbox of its own.
pub fn mcpcli(line: &str) -> Outcome {
    Sandbox::new().run(line)
}

/// A command that has not started yet.
pub struct Run {
    /// For a test that starts it in another way, such as on a terminal.
    pub command: Command,
    line: String,
    input: Vec<u8>,
    stdout_limit: u64,
    sandbox: Sandbox,
}

impl Run {
    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn stdin(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    /// Closes stdout after this many bytes, as `| head -c` does.
    pub fn head(self, bytes: u64) -> Self {
        Self { stdout_limit: bytes, ..self }
    }

    /// Starts it. Its stdin stays open until [`Running::wait`].
    pub fn spawn(self) -> Running {
        let (reader, writer) = std::io::pipe().unwrap();
        self.start(reader, writer.into())
    }

    /// Runs it with stdout, and only that, on a terminal.
    pub fn run_on_terminal(self) -> Outcome {
        let terminal = nix::pty::openpty(None, None).unwrap();
        // Copies are closed on exec, so that the commands of other tests do not keep the terminal open.
        let [screen, stdout] = [terminal.master, terminal.slave].map(|end| end.try_clone().unwrap());
        let outcome = self.env("TERM", "xterm").start(std::fs::File::from(screen), stdout.into()).wait();
        Outcome { stdout: outcome.stdout.replace("\r\n", "\n"), ..outcome }
    }

    fn start(mut self, reader: impl Read + Send + 'static, stdout: Stdio) -> Running {
        let mut child = self.command.stdin(Stdio::piped()).stdout(stdout).stderr(Stdio::piped()).spawn().unwrap();
        let stdout = Capture::of(reader.take(self.stdout_limit));
        let stderr = Capture::of(child.stderr.take().unwrap());
        let mut running = Running { child, stdout, stderr, line: self.line, _sandbox: self.sandbox };
        running.send(&self.input);
        running
    }

    pub fn run(self) -> Outcome {
        self.spawn().wait()
    }
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn of(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let sink = bytes.clone();
        let reader = thread::spawn(move || {
            let mut buffer = [0; 16384];
            while let Ok(length @ 1..) = pipe.read(&mut buffer) {
                sink.lock().extend(&buffer[..length]);
            }
        });
        Self { bytes, reader }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock()).into_owned()
    }

    /// The first whole line that has this text.
    fn line_with(&self, text: &str) -> Option<String> {
        let printed = self.text();
        let line = printed.split_inclusive('\n').find(|line| line.contains(text) && line.ends_with('\n'))?;
        Some(line.trim_end().to_owned())
    }
}

/// A running command. Dropping it kills it.
pub struct Running {
    child: Child,
    stdout: Capture,
    stderr: Capture,
    line: String,
    _sandbox: Sandbox,
}

impl Running {
    /// Writes to its stdin. A command may end without reading, so a broken pipe is no failure.
    pub fn send(&mut self, input: impl AsRef<[u8]>) {
        let _ = self.child.stdin.as_mut().unwrap().write_all(input.as_ref());
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    /// Waits for a whole line with this text on stdout or stderr, and returns it.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        eventually(&format!("{text:?} from `{}`", self.line), || {
            let has_ended = self.is_output_read();
            let found = self.stdout.line_with(text).or_else(|| self.stderr.line_with(text));
            assert!(found.is_some() || !has_ended, "`{}` ended without {text:?}:\n{}", self.line, self.stderr.text());
            found
        })
    }

    fn is_output_read(&self) -> bool {
        self.stdout.reader.is_finished() && self.stderr.reader.is_finished()
    }

    /// Waits until it listens, and gives the URL.
    pub fn url(&self) -> String {
        self.wait_for("listening on ").rsplit(' ').next().unwrap().to_owned()
    }

    /// Closes its stdin, and waits for its end.
    pub fn wait(mut self) -> Outcome {
        self.child.stdin.take();
        let status = eventually(&format!("the end of `{}`", self.line), || {
            if self.is_output_read() { self.child.try_wait().unwrap() } else { None }
        });
        let outcome = Outcome {
            line: self.line.clone(),
            code: status.code().unwrap_or_else(|| -status.signal().unwrap()),
            stdout: self.stdout.text(),
            stderr: self.stderr.text(),
            stdout_bytes: self.stdout.bytes.lock().clone(),
        };
        assert!(!outcome.stderr.contains("panicked at"), "{outcome}");
        outcome
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// How a command ended. The assertions return it, so that they chain.
pub struct Outcome {
    pub line: String,
    /// The exit code, or minus the signal that killed it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub stdout_bytes: Vec<u8>,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit {code} from\n{self}");
        self
    }

    /// It succeeded with exactly this on stdout, and nothing on stderr.
    #[track_caller]
    pub fn prints(self, stdout: &str) -> Self {
        assert!(
            self.code == 0 && self.stdout == stdout && self.stderr.is_empty(),
            "expected only {stdout:?} from\n{self}"
        );
        self
    }

    /// It succeeded, with exactly one warning.
    #[track_caller]
    pub fn warns(self) -> Self {
        let warnings = self.stderr.lines().filter(|line| line.starts_with("warning:")).count();
        assert!(warnings == 1, "expected one warning from\n{self}");
        self.exits(0)
    }

    /// It ended with this exit code, naming this error code.
    #[track_caller]
    pub fn fails(self, exit: i32, code: &str) -> Self {
        self.exits(exit).says(&format!("[{code}]"))
    }

    pub fn contains(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.contains(text), "expected {text:?} from\n{self}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.contains(text), "did not expect {text:?} from\n{self}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("stdout is not JSON ({error}) in\n{self}"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "$ mcpcli {}", self.line)?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                write!(f, "--- {name}\n{text}{}", if text.ends_with('\n') { "" } else { "\n--- no newline\n" })?;
            }
        }
        writeln!(f, "--- exit {}", self.code)
    }
}
