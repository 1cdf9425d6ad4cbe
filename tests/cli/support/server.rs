//! A server as a test holds it: its address, its journal, and commands to run against it.

use std::{ops::Deref, sync::Arc};

use mcpcli::protocol::TransportKind;
use parking_lot::Mutex;

use super::{
    Outcome, Sandbox, Script,
    http::{MESSAGES, Wire},
    journal::Journal,
    run::{Run, Running},
    stdio::Process,
};

/// What the turns of one server share.
pub(super) struct State {
    pub script: Script,
    pub journal: Journal,
    pub is_old_sse: bool,
    /// Whether each session that was issued is still live.
    pub sessions: Mutex<Vec<bool>>,
    pub streams: Mutex<Vec<Wire>>,
    /// Held so that a process runs until a closure ends it, or the server is dropped.
    pub processes: Mutex<Vec<Arc<Process>>>,
}

impl State {
    pub fn new(script: Script, transport: TransportKind) -> Arc<Self> {
        Arc::new(Self {
            script,
            journal: Journal::default(),
            is_old_sse: transport == TransportKind::Sse,
            sessions: Mutex::default(),
            streams: Mutex::default(),
            processes: Mutex::default(),
        })
    }

    pub fn path(&self) -> &'static str {
        self.script.path.unwrap_or(if self.is_old_sse { "/sse" } else { "/mcp" })
    }

    pub fn serves(&self, path: &str) -> bool {
        path == self.path() || (self.is_old_sse && path == MESSAGES)
    }
}

/// A script that is being served. It dereferences to its [`Journal`].
pub struct Server {
    /// Its URL or command.
    pub address: String,
    /// Its URL without the path.
    pub origin: String,
    /// Where the commands against it run.
    pub sandbox: Sandbox,
    state: Arc<State>,
    stop: Box<dyn Fn() + Send + Sync>,
}

impl Server {
    pub(super) fn new(
        address: String,
        origin: String,
        state: Arc<State>,
        sandbox: Sandbox,
        stop: Box<dyn Fn() + Send + Sync>,
    ) -> Self {
        Self { address, origin, sandbox, state, stop }
    }

    /// A command line in which `SERVER` stands for this server's address, and `ORIGIN` for its origin.
    pub fn command(&self, line: &str) -> Run {
        self.sandbox.command(&self.fill_in(line))
    }

    pub(super) fn fill_in(&self, line: &str) -> String {
        line.replace("ORIGIN", &self.origin).replace("SERVER", &shell_words::quote(&self.address))
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.command(line).run()
    }
}

impl Deref for Server {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        &self.state.journal
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        (self.stop)();
    }
}

/// The built-in server, on Streamable HTTP.
pub struct Demo {
    pub url: String,
    _process: Running,
}

impl Demo {
    pub fn listen() -> Self {
        let process = Sandbox::new().command("demo --listen 127.0.0.1:0").spawn();
        Self { url: process.url(), _process: process }
    }
}
