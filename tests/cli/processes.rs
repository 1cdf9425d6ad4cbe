//! The process of a stdio server: why it does not start, how it ends, and that nothing of it outlives the command.

pub mod pipes;
mod signals;

use std::{
    fs::{self, File, Permissions},
    io::Read,
    os::unix::fs::PermissionsExt,
    thread::{self, JoinHandle},
};

use nix::{
    sys::{signal::Signal, stat::Mode},
    unistd::mkfifo,
};

use crate::support::*;

/// Has a wrapper start the server beside a grandchild that ignores SIGTERM. All of them hold a FIFO open, so the
/// thread that reads it ends when the last has gone.
fn with_grandchild(server: &Server) -> (&'static str, JoinHandle<()>) {
    let alive = server.sandbox.path("alive");
    mkfifo(&alive, Mode::S_IRWXU).unwrap();
    let wrapper =
        format!("exec 9>alive\ntrap '' TERM\nsleep 120 >/dev/null 2>&1 &\ntrap - TERM\nexec {}", server.address);
    server.sandbox.write("wrapper.sh", wrapper);
    (
        "call 'sh wrapper.sh' echo text=hi",
        thread::spawn(move || assert_eq!(File::open(alive).unwrap().read(&mut [0]).unwrap(), 0)),
    )
}

#[track_caller]
fn assert_gone(tree: &JoinHandle<()>) {
    eventually("every process of the server to end", || tree.is_finished().then_some(()));
}

#[test]
fn a_grandchild_does_not_outlive_a_command_that_succeeds() {
    let server = Script::modern().stdio();
    let (line, tree) = with_grandchild(&server);
    server.run(line).prints("hi\n");
    assert_gone(&tree);
}

#[test]
fn a_grandchild_does_not_outlive_a_signal() {
    each([Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP], |signal| {
        let server = Script::modern().on("tools/call", |_| {}).stdio();
        let (line, tree) = with_grandchild(&server);
        let running = server.command(line).spawn();
        server.wait_for("tools/call");
        running.signal(signal);
        running.wait().fails(130, "interrupted");
        assert_gone(&tree);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_grandchild_does_not_outlive_a_command_that_is_killed() {
    let server = Script::modern().on("tools/call", |_| {}).stdio();
    let (line, tree) = with_grandchild(&server);
    let running = server.command(line).spawn();
    server.wait_for("tools/call");
    running.signal(Signal::SIGKILL);
    assert_gone(&tree);
}

#[test]
fn a_script_without_an_interpreter_line_runs_in_the_shell() {
    let server = Script::modern().stdio();
    server.sandbox.write("start", format!("exec {}\n", server.address));
    fs::set_permissions(server.sandbox.path("start"), Permissions::from_mode(0o700)).unwrap();
    server.run("call ./start echo text=hi").prints("hi\n");
}

#[test]
fn a_server_that_ignores_the_end_of_input_and_sigterm_is_killed() {
    let server = Script::modern().on("EOF", |turn| turn.end_with("trap '' TERM; sleep 120")).stdio();
    let (line, tree) = with_grandchild(&server);
    server.run(line).prints("hi\n");
    assert_gone(&tree);
}

#[test]
fn the_result_is_printed_before_the_server_is_waited_for() {
    let server = Script::modern().on("EOF", |_| {}).stdio();
    // One file for both streams shows their order.
    let script = format!("mcpcli call {} echo text=done -v 2>&1", shell_words::quote(&server.address));
    let printed = server.sandbox.shell("sh", &script).run().exits(0).stdout;
    let (_, after) = printed.split_once("\ndone\n").expect("the result");
    assert!(after.contains("SIGTERM"), "{printed}");
}

#[test]
fn a_command_that_cannot_start() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.sh", "").write("foreign", "#!/absent/python\n").write("crlf", "#!/bin/sh\r\n");
    for name in ["foreign", "crlf"] {
        // A copy by another process, because a file that this one has just written may still be open in a fork.
        let executable = sandbox.path(&format!("{name}.sh"));
        assert!(std::process::Command::new("cp").arg(sandbox.path(name)).arg(&executable).status().unwrap().success());
        fs::set_permissions(executable, Permissions::from_mode(0o755)).unwrap();
    }
    let lines = ["'absent-command --stdio'", "./absent", "-- 'sh plain.sh'", "./plain.sh", "./foreign.sh", "./crlf.sh"];
    snapshot!(lines.map(|line| sandbox.run(&format!("init {line}")).exits(3)));
}

#[test]
fn a_server_that_exits_at_once() {
    let cases = [
        (1, "Error: GITHUB_TOKEN is not set\n"),
        (
            1,
            "Traceback (most recent call last):\n  File \"s.py\", line 1\nModuleNotFoundError: No module named 'mcp'\n",
        ),
        (1, "UnicodeEncodeError: 'charmap' codec can't encode character\n"),
        (1, "Error: listen EADDRINUSE\n"),
        (0, "usage: server [--stdio]\n"),
        (2, ""),
    ];
    snapshot!(each(cases, |(status, stderr)| {
        let script = Script::legacy().on("START", move |turn| {
            turn.stderr(stderr);
            turn.exit(status);
        });
        script.stdio().run("init SERVER").fails(3, "server-exited")
    }));
}

#[test]
fn a_server_that_dies_during_a_call() {
    snapshot!(["exit 7", "kill -KILL $$"].map(|end| {
        let server = Script::legacy().on("tools/call", move |turn| turn.end_with(end)).stdio();
        let outcome = server.run(ECHO).fails(3, "server-exited").says("may have run");
        assert_eq!((server.count("START"), server.count("tools/call")), (1, 1));
        outcome
    }));
}

#[test]
fn a_server_that_closes_its_stdout() {
    snapshot!(Script::legacy().on("tools/call", Turn::close_stdout).stdio().run(ECHO).fails(3, "server-exited"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_that_never_reads() {
    snapshot!(mcpcli("init 'sleep 120' --timeout 100ms").fails(5, "timeout"));
}

#[test]
fn a_flood_on_stderr_is_drained_and_its_tail_kept() {
    let flood =
        |turn: &mut Turn| turn.stderr(&String::from_iter((1..=20_000).map(|line| format!("log line {line}\n"))));
    Script::legacy().on("START", flood).stdio().run(ECHO).prints("hi\n");
    let crashing = Script::legacy().on("tools/call", move |turn| {
        flood(turn);
        turn.exit(1);
    });
    snapshot!(crashing.stdio().run(ECHO).fails(3, "server-exited"));
}
