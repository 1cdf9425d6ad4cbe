//! What 2026-07-28 puts in every request: `_meta`, the `Mcp-*` headers, and parameters marked with `x-mcp-header`.

use crate::support::*;

fn tool(name: &str, properties: Value) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": properties}})
}

fn query() -> Value {
    let properties = json!({
        "region": {"type": "string", "x-mcp-header": "Region"},
        "limit": {"type": "integer", "x-mcp-header": "Limit"},
        "options": {"type": "object", "properties": {"dry": {"type": "boolean", "x-mcp-header": "Dry"}}},
    });
    tool("query", properties)
}

#[test]
fn every_request_describes_itself() {
    let server = Script::modern().capabilities(json!({"tools": {}, "logging": {}})).http();
    server.run("call SERVER echo --log-level info").prints("echo\n");
    server.run("read SERVER file:///a").exits(0);
    for (step, name) in [("tools/list", None), ("tools/call", Some("echo")), ("resources/read", Some("file:///a"))] {
        let got = server.only(step);
        let headers = ["mcp-protocol-version", "mcp-method", "mcp-name"].map(|header| got.header(header));
        assert_eq!(headers, [Some(MODERN), Some(step), name]);
        let meta = |key| got.params()["_meta"][format!("io.modelcontextprotocol/{key}")].clone();
        assert_eq!((meta("protocolVersion"), meta("clientInfo")["name"].take()), (json!(MODERN), json!("mcpcli")));
        assert!(meta("clientCapabilities").is_object());
    }
    assert_eq!(server.only("tools/call").params()["_meta"]["io.modelcontextprotocol/logLevel"], "info");
}

#[test]
fn marked_parameters_are_mirrored() {
    let server = Script::modern().tool(query()).http();
    let cases = [
        ("region=north limit=5 options.dry=true", [Some("north"), Some("5"), Some("true")]),
        ("region=é", [Some("=?base64?w6k=?="), None, None]),
        ("region=' a'", [Some("=?base64?IGE=?="), None, None]),
        ("region=north --no-validate", [Some("north"), None, None]),
    ];
    for (words, expected) in cases {
        server.clear();
        server.run(&format!("call SERVER query {words}")).exits(0);
        let call = server.only("tools/call");
        assert_eq!(["mcp-param-region", "mcp-param-limit", "mcp-param-dry"].map(|name| call.header(name)), expected);
    }
}

#[test]
fn a_tool_with_an_invalid_annotation_is_left_out_on_http_only() {
    let script = Script::modern().tool(tool("odd", json!({"ratio": {"type": "number", "x-mcp-header": "Ratio"}})));
    let server = script.clone().http();
    snapshot!(server.run("list SERVER").warns(), server.run("call SERVER odd").fails(3, "invalid-tool"));
    server.run("call SERVER odd --no-validate").fails(3, "invalid-tool");
    assert_eq!(server.count("tools/call"), 0);
    script.stdio().run("call SERVER odd").prints("{}\n");
}

#[test]
fn a_schema_that_gained_an_annotation_is_read_again() {
    let script = Script::modern()
        .tool(query())
        .once("tools/list", |turn| {
            turn.result(json!({"tools": [tool("query", json!({"region": {"type": "string"}}))]}))
        })
        .on("tools/call", |turn| match turn.got.header("mcp-param-region") {
            Some(_) => turn.proceed(),
            None => turn.refuse(400, turn.got.id().clone(), -32020, "Missing Mcp-Param-Region"),
        });
    let server = script.http();
    server.run("call SERVER query region=north").prints("{\"region\":\"north\"}\n");
    assert_eq!(server.count("tools/call"), 2);
}

#[test]
fn a_header_that_no_schema_asks_for() {
    let refuse = |turn: &mut Turn| turn.refuse(400, turn.got.id().clone(), -32020, "Missing Mcp-Param-Region");
    let server = Script::modern().on("tools/call", refuse).http();
    snapshot!(server.run(ECHO).fails(3, "header-mismatch"));
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn headers_that_a_proxy_drops_or_the_user_replaces() {
    let script = Script::speaking(&REVISIONS).on("*", |turn| {
        turn.got.headers.retain(|(name, _)| name != "mcp-method");
        turn.proceed();
    });
    let server = script.http();
    snapshot!(
        server.run("init SERVER").fails(3, "header-mismatch"),
        Script::modern().http().run("init SERVER -H 'Mcp-Method: ping'").fails(3, "header-mismatch"),
    );
    assert_eq!(server.count("initialize"), 0);
}

#[test]
fn a_mismatch_after_the_call_became_a_task_does_not_repeat_it() {
    let script = Script::modern()
        .tool(query())
        .once("tools/list", |turn| {
            turn.result(json!({"tools": [tool("query", json!({"region": {"type": "string"}}))]}))
        })
        .returning(
            "tools/call",
            json!({"resultType": "task", "taskId": "t1", "status": "working", "pollIntervalMs": 1}),
        )
        .on("tasks/get", |turn| turn.refuse(400, turn.got.id().clone(), -32020, "Missing Mcp-Name"));
    let server = script.http();
    server.run("call SERVER query region=north").fails(3, "header-mismatch");
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn an_integer_that_a_header_may_not_carry_is_refused() {
    let server = Script::modern().tool(tool("page", json!({"n": {"type": "integer", "x-mcp-header": "N"}}))).http();
    server.run("call SERVER page n=9007199254740991").exits(0);
    server.run("call SERVER page n=-9007199254740993").fails(2, "invalid-arguments");
    assert_eq!(server.count("tools/call"), 1);
}
