//! Finding, reading and running the files.

use std::sync::Barrier;

use super::{ISSUES, run, tracker};
use crate::support::*;

#[test]
fn a_mistake_in_any_file_keeps_all_from_running() {
    let server = Script::legacy().stdio();
    server.sandbox.write("t/a.mcp", "echo\n");
    server.sandbox.write(
        "t/b.mcp",
        "expect true\necho\nexpect .a ==\necho text:=$nope\necho --bogus\necho word\nx = ping\necho '\n",
    );
    snapshot!(server.run("test SERVER t").exits(2));
    assert_eq!(server.count("initialize"), 0);
}

#[test]
fn in_github_actions_a_mistake_and_a_failure_are_annotated_on_their_lines() {
    let server = Script::legacy().stdio();
    for (test, exit) in [("echo\nexpect (\n", 2), ("echo\nexpect false\n", 1)] {
        server.sandbox.write("a.mcp", test);
        let command = server.command("test SERVER").env("GITHUB_ACTIONS", "true");
        command.env("GITHUB_WORKSPACE", server.sandbox.path("")).run().exits(exit).says("file=a.mcp,line=2");
    }
}

#[test]
fn finding_no_file_is_a_mistake() {
    let server = Script::legacy().stdio();
    server.sandbox.write("t/notes.txt", "").write("t/node_modules/a.mcp", "echo").write("t/.#a.mcp", "echo");
    server.run("test SERVER t").fails(2, "usage");
    server.run("test SERVER").fails(2, "usage");
    run(&server, "# To do.\n", "").fails(2, "usage").says("a.mcp has no commands");
    server.run("test SERVER absent.mcp").fails(2, "file");
}

#[test]
fn a_test_runs_however_it_was_saved() {
    let server = tracker(Script::legacy()).stdio();
    for test in windows_forms(ISSUES).into_iter().chain([ISSUES.replace('\n', "\r").into()]) {
        server.sandbox.write("a.mcp", test);
        server.run("test SERVER").exits(0).says("10 assertions");
    }
}

#[test]
fn each_file_runs_once_on_a_connection_of_its_own_and_reads_files_beside_it() {
    let server = Script::legacy().stdio();
    server.sandbox.write("t/a.mcp", "echo text@a.txt\nexpect . == \"beside\"\n").write("t/a.txt", "beside");
    server.sandbox.write("t/deep/b.mcp", "echo\n");
    server.run("test SERVER t ./t/a.mcp").exits(0).says("2 passed");
    assert_eq!(Vec::from_iter(server.all("tools/call").iter().map(|call| call.connection)), [1, 2]);
}

#[test]
fn jobs_run_side_by_side_with_their_own_variables() {
    let all_called = Barrier::new(3);
    let script = Script::legacy().on("tools/call", move |turn| {
        all_called.wait();
        turn.proceed();
    });
    let server = script.stdio();
    for name in ["a", "b", "c"] {
        server.sandbox.write(&format!("{name}.mcp"), format!("x = echo text={name}\nexpect $x == \"{name}\"\n"));
    }
    let report = server.run("test SERVER --jobs 3 --json").exits(0).json();
    assert_eq!(Vec::from_iter((0..3).map(|index| report["tests"][index]["file"].clone())), ["a.mcp", "b.mcp", "c.mcp"]);
}

#[test]
fn a_server_that_does_not_start_is_no_failed_test() {
    let server = Script::legacy().on("START", |turn| turn.exit(1)).stdio();
    run(&server, "echo\n", "--junit out.xml").fails(3, "server-exited");
    assert!(String::from_utf8(server.sandbox.read("out.xml")).unwrap().contains("<error"));
}

#[test]
fn a_report_never_replaces_a_test() {
    let server = Script::legacy().stdio();
    run(&server, "echo\n", "--junit a.mcp").exits(2);
    assert_eq!(server.sandbox.read("a.mcp"), b"echo\n");
}
