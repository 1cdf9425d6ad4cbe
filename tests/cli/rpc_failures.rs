//! JSON-RPC errors, and replies that cannot be used.

use crate::support::*;

#[test]
fn each_error_code_has_its_meaning() {
    snapshot!([-32700, -32600, -32601, -32602, -32603, -32000, 42].map(|code| {
        Script::legacy().on("tools/call", move |turn| turn.error(code, "the server's words")).http().run(ECHO).exits(1)
    }));
}

#[test]
fn errors_with_data() {
    let failing = |script: Script, error: Value| {
        let reply = move |turn: &mut Turn| turn.reply(json!({"jsonrpc": "2.0", "id": turn.got.id(), "error": error}));
        script.on("tools/call", reply).stdio().run(ECHO).exits(1)
    };
    let capability = json!({"requiredCapabilities": {"roots": {}}});
    let page = json!({"mode": "url", "elicitationId": "1", "url": "https://pay.invalid/1", "message": "Pay first."});
    snapshot!(
        failing(Script::modern(), json!({"code": -32021, "message": "Missing capability", "data": capability})),
        failing(Script::legacy(), json!({"code": -32042, "message": "Visit a page", "data": {"elicitations": [page]}})),
    );
}

#[test]
fn an_unknown_method_under_404_is_not_a_wrong_path() {
    snapshot!(Script::modern().http().run("raw SERVER acme/absent").fails(1, "rpc-method-not-found"));
}

#[test]
fn an_error_with_a_null_id_belongs_to_its_post() {
    let server = Script::legacy().on("tools/call", |turn| turn.refuse(200, Value::Null, -32603, "it broke")).http();
    snapshot!(server.run(ECHO).fails(1, "rpc-internal-error"));
}

#[test]
fn an_unknown_tool_reported_as_a_result() {
    let result =
        json!({"content": [{"type": "text", "text": "MCP error -32602: Tool absent not found"}], "isError": true});
    Script::legacy()
        .returning("tools/call", result)
        .http()
        .run("call SERVER absent --no-validate")
        .fails(1, "tool-error");
}

#[test]
fn a_reply_under_the_wrong_id() {
    let server = Script::legacy().edit("tools/call", |reply| reply["id"] = json!("ticket-7")).stdio();
    let outcome =
        server.spawn_paused("call SERVER echo --protocol 2025-11-25 --timeout 300s").after(&["ticket-7"]).jump().wait();
    snapshot!(outcome.fails(5, "timeout").says("may have run"));
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_reply_that_lacks_what_the_method_returns() {
    let outcomes = [
        Script::legacy().returning("tools/call", json!("done")).http().run(ECHO),
        Script::legacy().returning("tools/list", json!({"items": []})).http().run(ECHO),
        Script::legacy().returning("initialize", json!({"ok": true})).stdio().run(ECHO),
        Script::modern().returning("tools/call", json!({"resultType": "later"})).http().run(ECHO),
    ];
    snapshot!(outcomes.map(|outcome| outcome.fails(3, "bad-message")));
}

#[test]
fn a_tools_error_fails_raw_too() {
    let server = Script::legacy().returning("tools/call", json!({"isError": true, "content": []})).stdio();
    server.run("raw SERVER tools/call name=echo").exits(1).says("isError");
}
