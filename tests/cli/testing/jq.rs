//! `--jq`, and expressions that go wrong.

use nix::sys::signal::Signal;

use super::{BIG, tracker};
use crate::support::*;

#[test]
fn it_prints_a_part_of_each_kind_of_value() {
    let resource = json!({"uri": "x://a", "name": "a"});
    let server = tracker(Script::modern()).resource(resource).prompt(json!({"name": "p"})).http();
    server.run("call SERVER get_issue id=1000 --jq '.title, .tags, .id'").prints("Abc\n[\"new\"]\n1000\n");
    server.run("call SERVER get_issue id=1000 --jq .title --json").prints("\"Abc\"\n");
    server.run(&format!("call SERVER echo text=[{BIG}] --jq '.[0]'")).prints(&format!("{BIG}\n"));
    server.run("read SERVER x://a --jq ascii_upcase").prints("CONTENTS OF X://A\n");
    server.run("prompt SERVER p --jq '$result.messages[0].role'").prints("user\n");
    server.run("list SERVER --jq '.tools[:2][].name'").prints("echo\ncreate_issue\n");
    server.run("call SERVER get_issue id=7 --jq .title").fails(1, "tool-error").says("no issue");
}

#[test]
fn a_mistake_is_found_before_the_call() {
    let server = Script::modern().http();
    for expression in [".a |", "$nope", "input"] {
        server.run(&format!("{ECHO} --jq '{expression}'")).fails(2, "usage");
    }
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn no_expression_ends_the_repl() {
    let expressions = [
        "halt",
        "\"x\" | halt_error",
        "def f: 1 + f; f",
        "\"x\" * 9223372036854775807",
        "\"ba\" | test(\"((a)|(b))*\") | error",
    ];
    let script: String = expressions.iter().map(|expression| format!("expect {expression}\n")).collect();
    let server = Script::modern().http();
    let script = format!("x = echo text=hi\n{script}echo text:='$x + \" again\"'\n");
    let outcome = server.command("repl SERVER --keep-going").stdin(script).run().exits(1).says("hi again");
    assert_eq!(outcome.stderr.matches("[expression]").count(), expressions.len(), "{outcome}");
}

#[test]
fn an_endless_expression_ends_at_the_timeout_or_a_signal() {
    let server = Script::modern().http();
    // The time is also the call's, and on a busy machine a short one may not be enough for that.
    let mut attempts = ["300ms", "2s", "10s"]
        .into_iter()
        .map(|time| server.run(&format!("{ECHO} --jq 'def f: f; f' --timeout {time}")));
    attempts.find(|outcome| outcome.code != 5).unwrap().fails(1, "expression").says("did not end");

    let mut repl = server.command("repl SERVER").spawn();
    repl.send("echo text=started --jq .\nexpect def f: f; f\n");
    repl.wait_for("started");
    repl.signal(Signal::SIGINT);
    repl.wait().exits(130);
}
