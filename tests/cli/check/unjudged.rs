//! What a rule cannot judge, what masking has changed, and what a report must not show.

use super::{broken_rules, entry, in_turns, tape::Tape};
use crate::support::{LEGACY, MODERN, Script, Value, json};

fn with_input(schema: Value) -> Tape {
    Tape::legacy()
        .tools(json!([{"name": "plain", "inputSchema": {"type": "object"}}, {"name": "t", "inputSchema": schema}]))
}

fn giving(schema: Value, content: Value) -> Tape {
    let listed = Tape::legacy().tools(json!([{"name": "t", "outputSchema": schema}]));
    listed.calling().result(json!({"content": [], "structuredContent": content}))
}

fn over_http() -> Tape {
    Tape::open("http", LEGACY).initialize(json!({}))
}

fn verdict(tape: &Tape, id: &str) -> Value {
    entry(&tape.check("--json").json(), id)["verdict"].clone()
}

#[test]
fn what_could_not_be_judged_is_skipped() {
    let gap = json!({"kind": "defect", "defect": {"kind": "unrecorded", "evidence": "too long"}});
    let cases = [
        ("tool-schema-valid", with_input(json!({"$schema": "https://example.com/own", "type": "nonsense"}))),
        ("tool-output-matches", giving(json!({"$ref": "https://example.com/output.json"}), json!({}))),
        ("jsonrpc-answers", Tape::legacy().calling()),
        ("jsonrpc-one-response", Tape::legacy().event(gap).server(json!({"id": 9, "result": {}}))),
        ("pagination-ends", Tape::legacy().ask("tools/list", json!({}), json!({"tools": [], "nextCursor": "2"}))),
        ("server-survives", Tape::legacy()),
        ("stdio-exits", Tape::legacy().end_input().exit(json!({"signal": "SIGTERM"}))),
        (
            "progress-increases",
            Tape::legacy().calling().notify("progress", json!({"progressToken": "p", "progress": 1})),
        ),
        ("auth-metadata", over_http().post(json!([])).status(401, json!([]))),
        ("http-header-spelling", over_http().post(json!([["content-type", "a/b; charset=x"]])).status(401, json!([]))),
        ("http-no-unasked-compression", over_http()),
    ];
    in_turns(cases, |(id, tape)| assert_eq!(verdict(&tape, id), "skip", "{id}"));
}

#[test]
fn a_taps_recording_is_judged_by_its_heads() {
    let headers = json!([["content-type", "text/plain"], ["content-encoding", "gzip"]]);
    let tape = over_http().post(json!([["accept-encoding", "identity"]])).status(200, headers).result(json!({}));
    let report = tape.check("--json --only http-*").json();
    assert_eq!(broken_rules(&report), ["http-content-type", "http-no-unasked-compression"]);
}

#[test]
fn a_masked_value_is_not_judged() {
    let token = json!({"type": "string", "pattern": "^t"});
    let routed =
        json!([["mcp-protocol-version", MODERN], ["mcp-method", "resources/read"], ["mcp-name", "db://u:***@h"]]);
    let stateless =
        Tape::open("http", MODERN).ask("server/discover", json!({}), json!({"supportedVersions": [MODERN]}));
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AA***A"});
    let cases = [
        ("tool-output-matches", giving(json!({"properties": {"password": token}}), json!({"password": "***"}))),
        ("tool-output-matches", giving(json!({"anyOf": [{"properties": {"a": token}}, false]}), json!({"a": "***"}))),
        ("content-base64", Tape::legacy().calling().result(json!({"content": [image]}))),
        ("resource-uri", Tape::legacy().ask("resources/list", json!({}), json!({"resources": [{"uri": "***"}]}))),
        ("tool-name-unique", Tape::legacy().tools(json!([{"name": "a_***"}, {"name": "a_***"}]))),
        ("client-headers", stateless.http("POST", routed).request("resources/read", json!({"uri": "db://***"}))),
    ];
    in_turns(cases, |(id, tape)| assert_eq!(entry(&tape.check("--json").json(), id)["evidence"], json!([]), "{id}"));

    let beside = giving(json!({"properties": {"password": token}, "required": ["n"]}), json!({"password": "***"}));
    assert_eq!(verdict(&beside, "tool-output-matches"), "fail");
}

#[test]
fn no_report_shows_a_password_from_the_traffic() {
    let output = json!({"type": "object", "properties": {"access_token": {"type": "integer"}}});
    let tool = json!({"name": "login", "inputSchema": {"type": "object"}, "outputSchema": output});
    let script = Script::legacy().tool(tool).on("tools/call", |turn| {
        if turn.got.params()["arguments"]["password"].is_null() {
            return turn.result(json!({"content": [], "structuredContent": {"access_token": "sesame-5678"}}));
        }
        turn.stderr_first("nobody has sesame-1234\n");
        turn.error(-32603, "not sesame-1234");
    });
    let server = script.stdio();
    let line = "check SERVER --only tool-* --call login --call 'login password=sesame-1234' --junit report.xml";
    server.run(line).exits(1).says("nobody has ***").says("access_token").never_says("sesame");
    server.run(&format!("{line} --json --baseline known.json --update-baseline")).exits(0).never_says("sesame");
    for name in ["report.xml", "known.json"] {
        let text = String::from_utf8(server.sandbox.read(name)).unwrap();
        assert!(text.contains("password") && !text.contains("sesame"), "{text}");
    }
}
