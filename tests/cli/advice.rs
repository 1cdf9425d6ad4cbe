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
    let line = "init demo --token first-token -H 'Authorization: Bearer second-token'";
    Sandbox::new().command(line).env("MCPCLI_TOKEN", "third-token").run().fails(2, "usage");
}

#[test]
fn a_misspelt_answer() {
    mcpcli("call demo greet --answer naem=Ada").warns().says(r#"did you mean "name"?"#);
}

fn listing(schema: Value) -> Server {
    Script::modern().returning("tools/list", json!({"tools": [{"name": "echo", "inputSchema": schema}]})).stdio()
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
fn a_prompt_that_is_called_and_a_tool_that_is_prompted() {
    mcpcli("call demo explain").fails(2, "unknown-name").says("use `prompt`");
    mcpcli("prompt demo calculate").fails(2, "unknown-name").says("use `call`");
}

#[test]
fn a_resource_that_is_not_there() {
    mcpcli("read demo demo://absent").exits(1).says("`list` shows the resources").never_says("describe");
}

#[test]
fn a_flag_that_cannot_apply_is_not_offered_and_not_silent() {
    mcpcli("tap --help").says("--record").never_says("--answer").never_says("--timeout");
    mcpcli("tap --timeout 1s --record rec -- true").warns().says("--timeout does nothing for tap");
    mcpcli("logout http://127.0.0.1:1/mcp --scope a").warns().says("--scope does nothing for logout");
}
