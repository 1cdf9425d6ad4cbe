//! Serves a script as a real child process: a shell script that relays its three streams to the test through FIFOs.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::Path,
    sync::{Arc, mpsc},
    thread,
};

use nix::{sys::stat::Mode, unistd::mkfifo};
use parking_lot::Mutex;

use super::{Received, Sandbox, Script, Server, Turn, server::State, turn::Link};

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
}

/// A process that has gone is no failure of the server's.
fn put(pipe: &Mutex<Option<File>>, bytes: &[u8]) {
    let _ = pipe.lock().as_mut().map(|pipe| pipe.write_all(bytes));
}

impl Process {
    pub(super) fn write(&self, bytes: &[u8]) {
        put(&self.stdout, bytes);
    }
}

impl Script {
    /// A command that speaks on stdio. It may be started any number of times; each process takes its steps in order.
    pub fn stdio(self) -> Server {
        let (state, sandbox) = (State::new(self, false), Sandbox::new());
        sandbox.write("relay/server.sh", RELAY);
        let (folder, starts) = (sandbox.path("relay"), sandbox.path("relay/starts"));
        mkfifo(&starts, Mode::S_IRWXU).unwrap();
        // Open for writing too, so that it never ends between two processes.
        let starts = File::options().read(true).write(true).open(starts).unwrap();
        let (stopper, serving) = (starts.try_clone().unwrap(), state.clone());
        thread::spawn(move || {
            for (id, number) in BufReader::new(starts).lines().map_while(|line| line.ok()?.parse().ok()).zip(1..) {
                let (state, folder) = (serving.clone(), folder.clone());
                thread::spawn(move || converse(&state, &folder, id, number));
            }
        });
        let command = shell_words::join(["sh", sandbox.path("relay/server.sh").to_str().unwrap()]);
        Server::new(command, String::new(), state, sandbox, Box::new(move || _ = (&stopper).write_all(b"stop\n")))
    }
}

fn converse(state: &Arc<State>, folder: &Path, id: i32, number: usize) -> Option<()> {
    let path = |suffix| folder.join(format!("{id}.{suffix}"));
    let open = |suffix| Mutex::new(File::options().write(true).open(path(suffix)).ok());
    let input = BufReader::new(File::open(path("in")).ok()?);
    let process = Arc::new(Process { stdout: open("out"), stderr: open("err"), end: open("end") });
    state.processes.lock().push(process.clone());

    // Reading goes on while a closure runs, so that it can wait for the client.
    let (queue, turns) = mpsc::channel::<Turn>();
    thread::spawn(move || turns.into_iter().for_each(|mut turn| turn.proceed()));
    let take = |got| _ = queue.send(Turn::new(got, Link::Stdio(process.clone()), state));

    let surroundings = fs::read_to_string(path("env")).ok()?;
    let (directory, variables) = surroundings.split_once('\n')?;
    let variables = variables.lines().filter_map(|line| line.split_once('='));
    let headers = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
    take(Received { headers, ..Received::new(directory.to_owned(), "START", number) });
    input.lines().map_while(Result::ok).for_each(|line| take(Received::new(line, "LINE", number)));
    take(Received::new(String::new(), "EOF", number));
    Some(())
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
