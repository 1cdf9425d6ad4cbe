//! Every command against the demo server, which is built on rmcp and so shares no protocol code with the client.

use crate::{recording::fetch, support::*};

/// Runs a check in each revision, on stdio and on HTTP. It is given a runner that fills in `SERVER`.
fn everywhere(check: impl Fn(&dyn Fn(&str) -> Outcome, &str, &str)) {
    let demo = Demo::listen();
    for (server, transport) in [("demo", "stdio"), (&*demo.url, "http")] {
        for revision in REVISIONS {
            let run = |line: &str| mcpcli(&line.replace("SERVER", &format!("{server} --protocol {revision}")));
            check(&run, revision, transport);
        }
    }
}

const BATCHING: &str = "2025-03-26";

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn hello(revision: &str) -> Value {
    let client = json!({"name": "test", "version": "1"});
    request(0, "initialize", json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": client}))
}

fn stateless(id: u32, method: &str, log_level: &str) -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": MODERN,
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/logLevel": log_level,
    });
    request(id, method, json!({"_meta": meta}))
}

/// The lines that the demo answers these with on stdio, in the order of their ids.
fn replies(lines: &[Value]) -> Vec<Value> {
    let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let outcome = Sandbox::new().command("demo").stdin(input).run().exits(0);
    let mut replies: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    replies.sort_by_key(|reply| reply["id"].as_u64().unwrap_or(u64::MAX));
    replies
}

fn post(demo: &Demo, headers: &str, body: &Value) -> String {
    let usual = "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n";
    fetch(&demo.url, "POST /mcp", &format!("{usual}{headers}"), &body.to_string())
}

#[test]
fn init_works_everywhere() {
    everywhere(|run, revision, transport| {
        let identity = run("init SERVER --json").exits(0).never_says("warning").json();
        assert_eq!(identity["protocolVersion"], revision);
        assert_eq!(identity["transport"], transport);
        assert_eq!(identity["serverInfo"]["name"], "mcpcli-demo");
        assert!(identity["capabilities"]["tools"].is_object() && identity["instructions"].is_string());
    });
}

#[test]
fn list_and_describe_work_everywhere() {
    let listing = mcpcli("list demo").stdout;
    everywhere(|run, _, _| {
        run("list SERVER").prints(&listing);
        assert_eq!(run("describe SERVER calculate --json").json()["inputSchema"]["required"], json!(["expression"]));
    });
}

#[test]
fn call_works_everywhere() {
    everywhere(|run, _, _| {
        run("call SERVER calculate expression='(1+2)*3'").prints("9\n");
        let counted = run("call SERVER count_down steps=2 delay_ms=1").exits(0).says("progress: 1/2 1 to go");
        assert_eq!(counted.stdout, "Counted down from 2. Lift-off!\n");
    });
}

#[test]
fn a_question_is_answered_wherever_the_revision_has_questions() {
    everywhere(|run, revision, _| {
        let outcome = run("call SERVER greet --answer name=Ada");
        if revision < "2025-06-18" {
            outcome.fails(1, "tool-error")
        } else {
            outcome.prints("Hello, Ada!\n")
        };
    });
}

#[test]
fn read_prompt_and_raw_work_everywhere() {
    everywhere(|run, _, _| {
        run("read SERVER 'demo://time/{timezone}' timezone=Asia/Tokyo").exits(0).says("in Asia/Tokyo");
        run("prompt SERVER explain topic=tides").exits(0).says("Explain tides to a beginner");
        assert_eq!(run("raw SERVER prompts/list").json()["prompts"][0]["name"], "explain");
    });
}

#[test]
fn doctor_finds_nothing_wrong_anywhere() {
    everywhere(|run, _, _| assert_eq!(run("doctor SERVER --json").exits(0).json()["diagnosis"], Value::Null));
}

#[test]
fn init() {
    let demo = Demo::listen();
    snapshot!(mcpcli("init demo").exits(0), mcpcli(&format!("init {} --protocol {LEGACY}", demo.url)).exits(0));
}

#[test]
fn list() {
    snapshot!(mcpcli("list demo"), mcpcli("list demo templates"));
}

#[test]
fn list_as_json_has_every_kind_or_the_one_asked_for() {
    let keys = |line| mcpcli(line).json().as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys("list demo --json"), ["tools", "resources", "resourceTemplates", "prompts"]);
    assert_eq!(keys("list demo templates --json"), ["resourceTemplates"]);
}

#[test]
fn describe() {
    snapshot!(["calculate", "count_down", "explain"].map(|name| mcpcli(&format!("describe demo {name}"))));
}

#[test]
fn read_and_prompt() {
    snapshot!(mcpcli("read demo demo://about"), mcpcli("prompt demo explain topic=tides level=expert"));
}

#[test]
fn a_tool_that_fails() {
    snapshot!(mcpcli("call demo calculate expression=1/0").fails(1, "tool-error"));
}

#[test]
fn a_missing_resource_in_each_era() {
    snapshot!([LEGACY, MODERN].map(|revision| mcpcli(&format!("read demo demo://no --protocol {revision}")).exits(1)));
}

#[test]
fn the_listener_refuses_other_hosts_and_origins() {
    let demo = Demo::listen();
    let init = |header| mcpcli(&format!("init {} -H '{header}'", demo.url)).fails(3, "host-guard");
    snapshot!(init("Host: other.invalid"), init("Origin: https://other.invalid"));
}

#[test]
fn a_port_that_is_taken() {
    let server = Script::modern().http();
    snapshot!(mcpcli(&format!("demo --listen {}", &server.origin["http://".len()..])).fails(3, "cannot-listen"));
}

#[test]
fn a_handshake_is_refused_once_stdio_has_become_stateless() {
    let said = replies(&[stateless(1, "prompts/list", "info"), hello(LEGACY), stateless(2, "prompts/list", "info")]);
    assert_eq!(said[0]["error"]["data"], json!({"supported": [MODERN], "requested": LEGACY}));
    assert!(said[2]["result"].is_object());
    let said = replies(&[stateless(1, "server/discover", "info"), hello(LEGACY), request(2, "ping", json!({}))]);
    assert_eq!((&said[0]["result"]["protocolVersion"], &said[2]["result"]), (&json!(LEGACY), &json!({})));
}

#[test]
fn an_unknown_log_level_is_refused() {
    let loud = stateless(1, "prompts/list", "loud");
    let headers = format!("MCP-Protocol-Version: {MODERN}\r\nMcp-Method: prompts/list\r\n");
    let response = post(&Demo::listen(), &headers, &loud);
    assert!(response.starts_with("HTTP/1.1 400") && response.contains("-32602"), "{response}");
    assert_eq!(replies(&[loud])[0]["error"]["code"], -32602);
}

#[test]
fn a_batch_on_stdio_gets_one_array() {
    let ping = |id| request(id, "ping", json!({}));
    let slow = request(3, "tools/call", json!({"name": "count_down", "arguments": {"steps": 20, "delay_ms": 1000}}));
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 3}});
    for (batch, expected) in [
        (json!([ping(1), ping(2)]), json!([[1, null], [2, null]])),
        (json!([ping(1), 7]), json!([[null, -32600], [1, null]])),
        (json!([7]), json!([[null, -32600]])),
        (json!([ping(1), slow, cancel]), json!([[1, null]])),
    ] {
        let said = replies(&[hello(BATCHING), batch, json!([cancel])]);
        let [_, Value::Array(array)] = &said[..] else { panic!("{said:?}") };
        let mut got = Vec::from_iter(array.iter().map(|reply| json!([reply["id"], reply["error"]["code"]])));
        got.sort_by_key(|pair| pair[0].as_u64());
        assert_eq!(json!(got), expected);
    }
}

#[test]
fn a_batch_on_http_is_served_around_an_invalid_element() {
    let demo = Demo::listen();
    let greeting = post(&demo, "", &hello(BATCHING));
    let session = greeting.split_inclusive('\n').find(|line| line.starts_with("mcp-session-id")).unwrap();
    let response = post(&demo, session, &json!([request(1, "ping", json!({})), 7]));
    assert!(response.contains(r#""id":1,"result":{}"#) && response.contains("-32600"), "{response}");
    assert!(post(&demo, session, &json!([7])).starts_with("HTTP/1.1 400"));
}
