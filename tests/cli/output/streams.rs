//! A stdout that is closed, full or non-blocking, and what the exit code says then.

use std::{
    io::{self, Read},
    process::Stdio,
};

use super::returning;
use crate::{
    processes::pipes::{Process, set_non_blocking},
    support::*,
};

fn exit_code_with_closed_stdout(server: &Server, line: &str) -> Option<i32> {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    Process::start(server.command(line).command, |command| command.stdout(writer).stderr(Stdio::null())).wait()
}

#[test]
fn an_exit_code_survives_a_closed_stdout() {
    let server = returning(json!({"content": [{"type": "text", "text": "no"}], "isError": true}));
    server.sandbox.write("old.json", r#"{"tools": [{"name": "gone", "inputSchema": {"type": "object"}}]}"#);
    server.sandbox.write("new.json", r#"{"tools": []}"#);
    let cases = [
        ("diff new.json old.json", 0),
        ("diff old.json new.json", 1),
        ("diff old.json new.json --json", 1),
        (ECHO, 1),
        ("bench SERVER echo -n 2", 1),
        ("list SERVER", 0),
        ("doctor ./absent", 3),
    ];
    each(cases, |(line, code)| assert_eq!(exit_code_with_closed_stdout(&server, line), Some(code), "{line}"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_result_that_cannot_be_written_is_no_usage_error() {
    let sandbox = Sandbox::new();
    sandbox.shell("sh", "mcpcli call demo get_time >/dev/full").run().fails(3, "cannot-write");
    sandbox.run("call demo get_time -o /dev/full").fails(3, "cannot-write").says("on stdout instead");
}

#[test]
fn a_result_passes_whole_through_a_non_blocking_pipe() {
    let long = "x".repeat(1 << 20);
    let server = returning(text(&long));
    let (mut reader, writer) = io::pipe().unwrap();
    set_non_blocking(&writer);
    let mut call = Process::start(server.command(ECHO).command, |command| command.stdout(writer));
    let mut printed = String::new();
    reader.read_to_string(&mut printed).unwrap();
    assert_eq!((printed.trim_end().len(), call.wait()), (long.len(), Some(0)));
}
