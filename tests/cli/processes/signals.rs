//! A signal ends a command whatever it is stuck in, and no call follows it.

use std::{
    fs::File,
    io::{self, Read, Write},
    process::Stdio,
};

use nix::sys::signal::Signal;

use super::{
    assert_gone,
    pipes::{Process, full_pipe, make_fifo},
    with_grandchild,
};
use crate::support::*;

#[test]
fn a_signal_ends_a_command_whose_stdout_is_not_read() {
    let server = Script::modern().returning("tools/call", text(&"x".repeat(1 << 20))).stdio();
    let (line, tree) = with_grandchild(&server);
    let (mut reader, writer) = io::pipe().unwrap();
    let mut call = Process::start(server.command(line).command, |command| command.stdout(writer).stderr(Stdio::null()));
    reader.read_exact(&mut [0]).unwrap();
    call.signal(Signal::SIGINT);
    assert_eq!(call.wait(), Some(130));
    assert_gone(&tree);
}

#[test]
fn a_signal_ends_a_command_whose_stderr_is_not_read() {
    let server = Script::modern().stdio();
    let (line, tree) = with_grandchild(&server);
    let (_reader, writer) = full_pipe();
    let mut call = Process::start(server.command(&format!("{line} -v")).command, |command| command.stderr(writer));
    server.wait_for("START");
    call.signal(Signal::SIGTERM);
    assert_eq!(call.wait(), Some(130));
    assert_gone(&tree);
}

/// A REPL that is in the middle of reading its second call's argument from the returned pipe. It has the list of tools
/// from the first, so nothing is left to wait for between that read and the call.
fn reading_an_argument(server: &Server) -> (Running, File) {
    let fifo = make_fifo(&server.sandbox, "argument");
    let repl = server.command("repl SERVER").stdin("echo text=first\necho text@argument\n").spawn();
    (repl, File::options().write(true).open(fifo).unwrap())
}

#[test]
fn a_signal_ends_a_command_that_is_stuck_in_a_read() {
    let server = Script::modern().stdio();
    let (repl, _argument) = reading_an_argument(&server);
    repl.signal(Signal::SIGTERM);
    repl.wait().fails(130, "interrupted");
}

#[test]
fn no_call_is_sent_after_a_signal_that_came_during_synchronous_work() {
    each([Script::modern().stdio(), Script::legacy().http()], |server| {
        let (repl, mut argument) = reading_an_argument(&server);
        repl.signal(Signal::SIGINT);
        let _ = argument.write_all(b"hi");
        drop(argument);
        repl.wait().fails(130, "interrupted");
        assert_eq!(server.count("tools/call"), 1);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn the_orphans_of_a_server_are_reaped_while_it_runs() {
    let server = Script::modern().stdio();
    server.sandbox.write("wrapper.sh", format!("(true & echo $! >orphan)\nexec {}", server.address));
    let repl = server.command("repl 'sh wrapper.sh'").stdin("echo text=ready\n").spawn();
    repl.wait_for("ready");
    let orphan = String::from_utf8(server.sandbox.read("orphan")).unwrap();
    let entry = std::path::Path::new("/proc").join(orphan.trim());
    eventually("the orphan to be reaped", || if entry.exists() { None } else { Some(()) });
    repl.wait().exits(0);
}
