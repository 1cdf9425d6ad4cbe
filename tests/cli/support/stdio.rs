//! Serves a script as a real child process: a shell script that relays its three streams to the test through FIFOs.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
};

use mcpcli::protocol::TransportKind;
use nix::{sys::stat::Mode, unistd::mkfifo};
use parking_lot::Mutex;

use super::{Received, Sandbox, Script, Server, Turn, eventually, server::State, turn::Link};

/// It announces its process id, relays, and runs the commands that the test sends it.
const RELAY: &str = r#"
run="${0%/*}/$$"
mkfifo "$run.in" "$run.out" "$run.err" "$run.end"
{ pwd -P; env; } >"$run.env"
exec 3<&0
cat <&3 >"$run.in" 2>/dev/null &
cat "$run.out" & out=$!
cat "$run.err" >&2 & err=$!
exec </dev/null 3<&-
echo $$ >"${0%/*}/starts"
while read -r command; do eval "$command"; done <"$run.end"
"#;

pub(super) struct Process {
    stdout: Mutex<Option<File>>,
    stderr: Mutex<Option<File>>,
    end: Mutex<Option<File>>,
    /// A file that is this process's alone.
    scratch: PathBuf,
}

/// A process that has gone is no failure of the server's.
fn put(pipe: &Mutex<Option<File>>, bytes: &[u8]) {
    if let Some(pipe) = pipe.lock().as_mut() {
        let _ = pipe.write_all(bytes);
    }
}

impl Process {
    pub(super) fn write(&self, bytes: &[u8]) {
        put(&self.stdout, bytes);
    }
}

impl Script {
    /// A command that speaks on stdio. It may be started any number of times; each process takes its steps in order.
    pub fn stdio(self) -> Server {
        let state = State::new(self, TransportKind::Stdio);
        let sandbox = Sandbox::new();
        sandbox.write("relay/server.sh", RELAY);
        let folder = sandbox.path("relay");
        let starts = folder.join("starts");
        mkfifo(&starts, Mode::S_IRWXU).unwrap();
        // Open for writing too, so that it never ends between two processes.
        let starts = File::options().read(true).write(true).open(starts).unwrap();
        let stopper = starts.try_clone().unwrap();
        let serving = state.clone();
        thread::spawn(move || accept_processes(starts, &serving, &folder));
        let stop = Box::new(move || {
            let _ = (&stopper).write_all(b"stop\n");
        });
        let command = shell_words::join(["sh", sandbox.path("relay/server.sh").to_str().unwrap()]);
        Server::new(command, String::new(), state, sandbox, stop)
    }
}

/// Serves each process that announces its id, until a line comes that is no id.
fn accept_processes(starts: File, state: &Arc<State>, folder: &Path) {
    for (index, line) in BufReader::new(starts).lines().map_while(Result::ok).enumerate() {
        let Ok(id) = line.parse() else { return };
        let state = state.clone();
        let folder = folder.to_owned();
        thread::spawn(move || serve_process(&state, &folder, id, index + 1));
    }
}

/// `None` if the process went away before it could be served.
fn serve_process(state: &Arc<State>, folder: &Path, id: i32, number: usize) -> Option<()> {
    let path = |suffix| folder.join(format!("{id}.{suffix}"));
    let open = |suffix| Mutex::new(File::options().write(true).open(path(suffix)).ok());
    let input = BufReader::new(File::open(path("in")).ok()?);
    let process =
        Arc::new(Process { stdout: open("out"), stderr: open("err"), end: open("end"), scratch: path("scratch") });
    state.processes.lock().push(process.clone());

    // Reading goes on while a closure runs, so that it can wait for the client.
    let (queue, turns) = mpsc::channel::<Turn>();
    thread::spawn(move || {
        for mut turn in turns {
            turn.proceed();
        }
    });
    let enqueue = |got| {
        let _ = queue.send(Turn::new(got, Link::Stdio(process.clone()), state));
    };
    enqueue(start_step(&path("env"), number)?);
    for line in input.lines().map_while(Result::ok) {
        enqueue(Received::new(line, "LINE", number));
    }
    enqueue(Received::new(String::new(), "EOF", number));
    Some(())
}

/// The `START` step, from the file to which the relay wrote its directory and its variables.
fn start_step(file: &Path, number: usize) -> Option<Received> {
    let surroundings = fs::read_to_string(file).ok()?;
    let (directory, variables) = surroundings.split_once('\n')?;
    let variables = variables.lines().filter_map(|line| line.split_once('='));
    let headers = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    Some(Received { headers, ..Received::new(directory.to_owned(), "START", number) })
}

/// What a turn can do on stdio.
impl Turn {
    fn process(&self) -> &Process {
        let Link::Stdio(process) = &self.link else { panic!("this step is not on stdio") };
        process
    }

    /// A variable of this process's environment.
    pub fn variable(&self, name: &str) -> Option<String> {
        let start = self.journal().all("START").into_iter().find(|start| start.connection == self.got.connection)?;
        start.header(name).map(String::from)
    }

    pub fn stderr(&mut self, text: &str) {
        put(&self.process().stderr, text.as_bytes());
    }

    /// The same, but it returns only when the text is in the real pipe, so that it is ahead of a reply that follows.
    pub fn stderr_first(&mut self, text: &str) {
        let process = self.process();
        fs::write(&process.scratch, text).unwrap();
        put(&process.end, b"cat \"$run.scratch\" >&2; rm \"$run.scratch\"\n");
        eventually("stderr to be written", || (!process.scratch.exists()).then_some(()));
    }

    pub fn close_stdout(&mut self) {
        self.process().stdout.lock().take();
        put(&self.process().end, b"exec >&-\n");
    }

    pub fn exit(&mut self, status: i32) {
        self.end_with(&format!("exit {status}"));
    }

    /// Has the process run one last line of shell, such as `kill -KILL $$`, once its output has been relayed.
    pub fn end_with(&mut self, command: &str) {
        let process = self.process();
        put(&process.end, format!("wait $out $err; {command}\n").as_bytes());
        for pipe in [&process.stdout, &process.stderr, &process.end] {
            pipe.lock().take();
        }
    }
}
