//! Reading what a server plainly means, though it spells or encodes it wrongly.

use crate::support::*;

#[test]
fn snake_case_fields_are_read_and_those_of_a_tool_stay() {
    let schema = json!({"type": "object", "properties": {"max_size": {"type": "integer"}}});
    let script = Script::legacy()
        .returning("tools/list", json!({"tools": [{"name": "echo", "input_schema": schema}]}))
        .on("tools/call", |turn| {
            let arguments = turn.got.params()["arguments"].clone();
            turn.result(json!({"content": [], "structured_content": arguments}));
        });
    let outcome = script.stdio().run("call SERVER echo max_size=3 --json").exits(0).says("camelCase");
    assert_eq!(outcome.json(), json!({"content": [], "structuredContent": {"max_size": 3}}));
}

#[test]
fn a_snake_case_handshake_gives_the_revision_and_the_name() {
    let result =
        json!({"protocol_version": "2025-03-26", "capabilities": {}, "server_info": {"name": "s", "version": "1"}});
    let identity = Script::legacy().returning("initialize", result).stdio().run("init SERVER --json").exits(0).json();
    assert_eq!(identity["protocolVersion"], "2025-03-26");
    assert_eq!(identity["serverInfo"]["name"], "s");
}

#[test]
fn a_failure_in_any_clear_form_exits_1_with_a_warning() {
    for (key, value) in
        [("is_error", json!(true)), ("isError", json!("true")), ("isError", json!(1)), ("error", json!("full"))]
    {
        for script in [Script::legacy(), Script::modern()] {
            let value = value.clone();
            let server = script.edit("tools/call", move |reply| reply["result"][key] = value.clone()).stdio();
            server.run(ECHO).fails(1, "tool-error").says("warning:").says("hi\n");
        }
    }
}

#[test]
fn an_error_in_place_of_contents_fails_a_read() {
    let result = json!({"error": {"code": -32002, "message": "no such note"}});
    Script::legacy()
        .returning("resources/read", result)
        .stdio()
        .run("read SERVER note://1")
        .exits(1)
        .says("no such note");
}

fn answering(headers: &'static [(&str, &str)], encode: fn(String) -> Vec<u8>) -> Outcome {
    let script =
        Script::legacy().on("tools/call", move |turn| turn.respond(200, headers, encode(turn.answer().to_string())));
    script.http().run("call SERVER echo text=café").warns().says("café\n")
}

fn latin1(text: String) -> Vec<u8> {
    text.chars().map(|c| c as u8).collect()
}

#[test]
fn a_declared_charset_is_decoded_unless_the_bytes_are_utf8() {
    const LATIN1: &[(&str, &str)] = &[("Content-Type", "application/json; Charset=\"ISO-8859-1\"")];
    answering(LATIN1, latin1).says("charset ISO-8859-1");
    answering(LATIN1, String::into_bytes).says("charset ISO-8859-1");
    answering(&[("Content-Type", "text/event-stream;charset=latin1")], |reply| latin1(format!("data: {reply}\n\n")));
    answering(&[("Content-Type", "application/json; charset=utf-16")], |reply| {
        format!("\u{FEFF}{reply}").encode_utf16().flat_map(u16::to_be_bytes).collect()
    });
}

#[test]
fn a_body_that_a_proxy_has_decoded_is_read_as_it_is() {
    answering(&[JSON, ("Content-Encoding", "gzip")], String::into_bytes).says("is not compressed");
    answering(&[SSE, ("Content-Encoding", "br")], |reply| format!("data: {reply}\n\n").into())
        .says("is not compressed");
}

#[test]
fn null_as_a_word_gets_a_warning_only_where_null_could_be_meant() {
    let properties = json!({"note": {"type": ["string", "null"]}, "name": {"type": "string"}});
    let tool = json!({"name": "save", "inputSchema": {"type": "object", "properties": properties}});
    let server = Script::legacy().tool(tool).stdio();
    server.run("call SERVER save note=null").warns().says(r#"{"note":"null"}"#).says("note:=null");
    server.run("call SERVER save note:=null name=null").prints("{\"note\":null,\"name\":\"null\"}\n");
}
