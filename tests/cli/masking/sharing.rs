//! What a recording and the frames of `-v` hide besides known secrets, and what they leave alone.

use super::SECRET;
use crate::support::*;

fn recording(server: &Server) -> String {
    String::from_utf8(server.sandbox.read("tape")).unwrap()
}

#[test]
fn a_password_argument_is_sent_and_printed_but_not_recorded() {
    let script = Script::legacy().on("tools/call", |turn| {
        let password = turn.got.params()["arguments"]["password"].as_str().unwrap().to_owned();
        turn.result(text(&format!("welcome, {password}")));
    });
    let server = script.tool(json!({"name": "login", "inputSchema": {"type": "object"}})).stdio();
    let outcome = server.run(&format!("call SERVER login password={SECRET} key=colour --record tape")).exits(0);
    assert_eq!(outcome.stdout, format!("welcome, {SECRET}\n"));
    let recorded = recording(&server);
    assert!(recorded.contains(r#""password":"***","key":"colour""#) && !recorded.contains(SECRET), "{recorded}");
}

#[test]
fn a_password_argument_that_the_server_logs_is_masked_in_the_error() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.stderr_first(&format!("cannot connect with {SECRET}\n"));
        turn.result(json!({"isError": true, "content": []}));
    });
    let server = script.stdio();
    let by_call = format!("call SERVER echo password={SECRET}");
    let by_raw = format!(r#"raw SERVER tools/call name=echo 'arguments:={{"password":"{SECRET}"}}'"#);
    for line in [by_call, by_raw] {
        server.run(&line).exits(1).says("cannot connect with ***").never_says(SECRET);
    }
}

#[test]
fn a_common_password_changes_no_name_key_or_number() {
    let result = json!({"content": [], "structuredContent": {"postgres": 81234567, "rows": 123456}});
    let tool = json!({"name": "postgres", "inputSchema": {"type": "object", "required": []}});
    let server = Script::legacy().tool(tool.clone()).returning("tools/call", result.clone()).stdio();
    let command = server.command("call SERVER postgres --record tape");
    command
        .env("POSTGRES_PASSWORD", "postgres")
        .env("DB_PASSWORD", "123456")
        .env("APP_SECRET", "object")
        .run()
        .exits(0);
    let recorded = recording(&server);
    assert!(recorded.contains(&result.to_string()) && recorded.contains(&tool.to_string()), "{recorded}");
}

#[test]
fn a_session_id_has_one_stand_in_throughout() {
    let server = Script::legacy().returning("tools/call", text("this is session-1")).http();
    server.run("call SERVER echo text=hi --record tape").prints("this is session-1\n");
    let recorded = recording(&server);
    let ids: Vec<&str> =
        recorded.split(r#"["mcp-session-id",""#).skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(ids.len() > 2 && ids.iter().all(|id| *id == ids[0] && id.len() == "session-1".len()), "{ids:?}");
    assert!(!recorded.contains("session-1") && recorded.contains(&format!("this is {}", ids[0])), "{recorded}");
}

#[test]
fn the_session_id_in_an_endpoint_of_http_sse_is_replaced() {
    const ID: &str = "9f1c4e7a20b84d6f";
    each([format!("/m?sessionId={ID}"), format!("/m/{ID}")], |endpoint| {
        let announce = move |turn: &mut Turn| turn.write(format!("event: endpoint\ndata: {endpoint}\n\n"));
        let server = Script::legacy().on("GET", announce).legacy_sse();
        server.run("init SERVER --transport sse --record tape").exits(3);
        let recorded = recording(&server);
        assert!(recorded.contains("data: /m") && !recorded.contains(ID), "{recorded}");
    });
}
