//! The slips of a first day, and what is said about them.

use crate::support::*;

#[test]
fn a_command_without_its_quotes() {
    mcpcli("call node server.js echo").fails(2, "invalid-arguments").says("'node server.js' in quotes");
    mcpcli("list python server.py").exits(2).says("'python server.py' in quotes");
}

#[test]
fn an_argument_written_as_a_flag() {
    mcpcli("call demo calculate --expression 1").exits(2).says("is written expression=VALUE");
}

#[test]
fn a_token_given_twice() {
    mcpcli("init demo --token first-token -H 'Authorization: Bearer second-token'").fails(2, "usage");
}

#[test]
fn a_misspelt_answer() {
    mcpcli("call demo greet --answer naem=Ada").says(r#"did you mean "name"?"#);
}

fn listing(schema: Value) -> Server {
    Script::modern()
        .on("tools/list", move |turn| turn.result(json!({"tools": [{"name": "echo", "inputSchema": schema}]})))
        .stdio()
}

#[test]
fn a_list_that_the_shell_took_the_quotes_from() {
    let server =
        listing(json!({"type": "object", "properties": {"tag": {"type": "array", "items": {"type": "string"}}}}));
    server.run("call SERVER echo tag=[a,b]").fails(2, "invalid-arguments").says("is not JSON");
    server.run("call SERVER echo tag=[draft] tag=b").exits(0);
    server.run("call SERVER echo tag[0]=[a,b]").exits(0);
}

#[test]
fn the_example_of_a_tool_has_nested_members_and_the_connection_flags() {
    let user = json!({"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}});
    let server = listing(json!({"type": "object", "required": ["user"], "properties": {"user": user}}));
    server
        .run("describe SERVER echo -e A=b -e API_KEY=key-of-the-test")
        .says("echo user.name=NAME -e A=b -e 'API_KEY=***'");
}

#[test]
fn a_broken_list_does_not_stop_a_call_without_validation() {
    let server = Script::legacy().on("tools/list", |turn| turn.result(json!([]))).stdio();
    server.run(ECHO).fails(3, "bad-message");
    assert_eq!(server.run(&format!("{ECHO} --no-validate")).exits(0).stdout, "hi\n");
}

#[test]
fn a_check_that_cannot_connect_still_writes_its_report() {
    let sandbox = Sandbox::new();
    sandbox.run("check ./missing --junit report.xml").fails(3, "command-not-found");
    assert!(String::from_utf8(sandbox.read("report.xml")).unwrap().contains(r#"errors="1""#));
    sandbox.run("check ./missing --junit no/folder.xml").fails(2, "file");
}

#[test]
fn a_named_call_that_fails_fails_the_check() {
    mcpcli("check demo --call 'calculate expression=1/0' --only tool-call-succeeds").exits(1).says("1 failed");
}

#[test]
fn a_tool_that_loses_its_input_schema_breaks_callers() {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", r#"{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}"#);
    sandbox.write("new.json", r#"{"tools":[{"name":"t","input_schema":{"type":"object"}}]}"#);
    sandbox.run("diff old.json new.json").exits(1).says("inputSchema is gone");
}

#[test]
fn a_tool_named_like_a_command_of_the_repl() {
    let tools = json!({"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]});
    let server = Script::legacy().on("tools/list", move |turn| turn.result(tools.clone())).stdio();
    server.command("repl SERVER").stdin("list\nping\n").run().exits(0).says("`call ping`");
}
