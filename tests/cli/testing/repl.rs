//! The language in the REPL's scripts, and saving a session as a test.

use super::{BIG, ISSUES, tracker};
use crate::support::*;

fn pipe(server: &Server, flags: &str, script: &str) -> Outcome {
    server.command(format!("repl SERVER {flags}").trim_end()).stdin(script).run()
}

#[test]
fn a_script_stops_at_a_refusal_unless_it_keeps_going() {
    let server = tracker(Script::legacy()).stdio();
    pipe(&server, "", ISSUES).fails(1, "tool-error");
    pipe(&server, "--keep-going", ISSUES).exits(0);
    pipe(&server, "--keep-going", "get_issue id=7\nget_issue id=8\nexpect error\n").exits(1);
    pipe(&server, "--keep-going", "nonesuch\nexpect error\n").exits(2);
    pipe(&server, "", "echo text=a\nexpect . == \"b\"\necho text=later\n").fails(1, "assertion").never_says("later");
    pipe(&server, "", "echo\nexpect snapshot\n").fails(2, "usage");
}

#[test]
fn a_failed_command_leaves_no_older_value() {
    let server = tracker(Script::legacy()).stdio();
    let script = "x = create_issue\nx = nonesuch\nexpect .id > 0\ndelete_issue id:=$x.id\ndelete_issue id:=$last.id\n";
    pipe(&server, "--keep-going", script).exits(2).says("there is no value to test");
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_large_integer_is_passed_on_exactly() {
    let server = tracker(Script::legacy()).stdio();
    let script = format!("echo text=[{BIG}]\nexpect .[0] == {BIG} and .[0] != {BIG} + 1\nmirror n:=$last[0]\nlast\n");
    pipe(&server, "", &script).exits(0).says(&format!(r#""arguments":{{"n":{BIG}}}"#));
}

#[test]
fn under_json_each_statement_prints_one_line() {
    let outcome = pipe(&Script::legacy().stdio(), "--json", "echo text=[1,2] --jq .[]\nexpect length == 2\n");
    outcome.prints("[1,2]\n{}\n");
}

#[test]
fn saving_a_crash_as_a_test_warns() {
    let crash = json!({"isError": true, "content": [{"type": "text", "text": "Error executing tool echo"}]});
    let server = Script::legacy().returning("tools/call", crash).stdio();
    pipe(&server, "--keep-going --record tape", "echo\nsave a.mcp\n").says("looks like a bug in 1 call");
    server.run("show tape --script").exits(0).says("looks like a bug in 1 call");
}

#[test]
fn a_saved_session_passes_as_a_test() {
    let server = tracker(Script::legacy()).stdio();
    let mut repl = server.command("repl SERVER --keep-going").spawn();
    repl.send("create_issue title='a b' --jq '\"made \\(.id)\"'\n");
    let id = repl.wait_for("made ").replace("made ", "");
    repl.send(format!("get_issue id={id}\nnonesuch\nget_issue id=7\ndelete_issue id={id} --answer confirm=true\n"));
    repl.send("x = echo text=hi\nexpect . == \"hi\"\necho text:=$x\nsave a.mcp\nsave a.mcp\n");
    repl.wait().says("saved the session").never_says("looks like a bug");

    let saved = String::from_utf8(server.sandbox.read("a.mcp")).unwrap();
    assert_snapshot(|| insta::assert_snapshot!(saved));
    server.run("test SERVER --update").exits(0);
    server.run("test SERVER").exits(0);
    pipe(&server, "", "echo\nsave a.mcp\n").fails(2, "file");
}
