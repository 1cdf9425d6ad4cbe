//! The rules that need no provocation, each on a recording with its fault and on the same one without.

use super::{entry, fired, in_turns, snapshot_lines, tape::Tape};
use crate::support::{LEGACY, MODERN, Value, json, text};

const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

/// Whether the recording is to have the fault.
#[derive(Clone, Copy)]
pub struct Bad(pub bool);

impl Bad {
    fn or<T>(self, wrong: T, right: T) -> T {
        if self.0 { wrong } else { right }
    }
}

fn with_input(tape: Tape, schema: Value) -> Tape {
    tape.tools(json!([{"name": "t", "inputSchema": schema}]))
}

/// A tool whose one parameter has this schema.
fn parameter(schema: Value) -> Tape {
    with_input(Tape::legacy(), json!({"type": "object", "properties": {"p": schema}}))
}

fn mirrored(name: &str, kind: &str) -> Tape {
    with_input(Tape::modern(), json!({"type": "object", "properties": {name: {"type": kind, "x-mcp-header": "P"}}}))
}

fn tool(tool: Value) -> Tape {
    Tape::legacy().tools(json!([tool]))
}

fn called(result: Value) -> Tape {
    let output = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    tool(json!({"name": "t", "outputSchema": output})).calling().result(result)
}

fn called_as_task(result: Value) -> Tape {
    called(json!({"task": {"taskId": "a"}})).ask("tasks/result", json!({"taskId": "a"}), result)
}

fn by_url(url: &str) -> Value {
    let params = json!({"mode": "url", "url": url, "message": "?", "elicitationId": "e"});
    json!({"id": 1, "method": "elicitation/create", "params": params})
}

fn form(name: &str, kind: &str) -> Tape {
    let schema = json!({"type": "object", "properties": {name: {"type": kind}}});
    Tape::legacy()
        .server(json!({"id": 1, "method": "elicitation/create", "params": {"message": "?", "requestedSchema": schema}}))
}

fn asking(tape: Tape, bad: Bad) -> Tape {
    tape.server(json!({"id": 1, "method": bad.or("roots/list", "sampling/createMessage")}))
}

fn progress(token: &str, done: u32) -> Value {
    json!({"progressToken": token, "progress": done})
}

fn task(tape: Tape, status: &str) -> Tape {
    tape.ask("tasks/get", json!({"taskId": "a"}), json!({"taskId": "a", "status": status}))
}

fn with_tasks(support: &str) -> Tape {
    let capabilities = json!({"tasks": {"cancel": {}, "requests": {"tools": {"call": {}}}}});
    Tape::greeted(LEGACY, capabilities).tools(json!([{"name": "t", "execution": {"taskSupport": support}}]))
}

fn traced(key: &str, value: &str) -> Tape {
    Tape::modern().calling().result(json!({"_meta": {key: value}}))
}

fn after_tool_use(content: Value) -> Tape {
    let messages = json!([{"content": {"type": "tool_use", "id": "a"}}, {"content": content}]);
    Tape::legacy().server(json!({"id": 1, "method": "sampling/createMessage", "params": {"messages": messages}}))
}

/// A call whose mirrored argument is 7, with this in its header.
fn with_param_header(value: &str) -> Tape {
    let schema = json!({"properties": {"p": {"type": "integer", "x-mcp-header": "P"}}});
    let posting = with_input(Tape::open("http", MODERN), schema).http("POST", json!([["mcp-param-p", value]]));
    posting.request("tools/call", json!({"name": "t", "arguments": {"p": 7}}))
}

fn over_http() -> Tape {
    Tape::open("http", LEGACY).initialize(json!({}))
}

fn getting() -> Tape {
    over_http().http("GET", json!([["accept", "text/event-stream"]]))
}

type Case = (&'static str, fn(Bad) -> Tape);

pub static CASES: &[Case] = &[
    ("start-time", |bad| {
        Tape::open("stdio", LEGACY).request("initialize", json!({})).wait(bad.or(12_000, 9_000)).result(json!({}))
    }),
    ("http-get-answered", |bad| {
        let get = bad.or(getting(), getting().status(405, json!([])));
        get.wait(1100).post(json!([])).result(json!({}))
    }),
    ("http-get-stays-open", |bad| {
        let opened = getting().status(200, json!([["content-type", "text/event-stream"]]));
        opened.wait(bad.or(0, 30_000)).event(json!({"kind": "end", "from": "server"}))
    }),
    ("http-get-not-blocking", |bad| {
        let opened = getting().status(200, json!([["content-type", "text/event-stream"]])).post(json!([]));
        if bad.0 {
            return opened
                .event(json!({"kind": "defect", "defect": {"kind": "get-blocks", "evidence": "no POST is answered"}}));
        }
        opened.result(json!({}))
    }),
    ("stdio-exits", |bad| {
        let ended = Tape::legacy().event(json!({"kind": "end", "from": "client"}));
        ended
            .wait(bad.or(2000, 10))
            .event(json!({"kind": "exit", "exit": bad.or(json!({"signal": "SIGTERM"}), json!({"status": 0}))}))
    }),
    ("stdio-no-crash", |bad| Tape::legacy().end_input().exit(json!({"status": bad.or(1, 0)}))),
    ("message-json", |bad| {
        Tape::legacy()
            .calling()
            .text("server", &format!(r#"{{"jsonrpc":"2.0","id":2,"result":{{"n":{}}}}}"#, bad.or("NaN", "0")))
    }),
    ("message-parses-everywhere", |bad| {
        Tape::legacy().calling().text(
            "server",
            &format!(r#"{{"jsonrpc":"2.0","id":2,"result":{{"s":"\ud83d{}"}}}}"#, bad.or("", r"\ude00")),
        )
    }),
    ("jsonrpc-envelope", |bad| {
        Tape::legacy()
            .calling()
            .server(bad.or(json!({"id": 2, "result": {}, "error": null}), json!({"id": 2, "result": {}})))
    }),
    ("jsonrpc-one-response", |bad| {
        Tape::legacy().calling().result(text("")).calling().server(json!({"id": bad.or(2, 3), "result": {}}))
    }),
    ("jsonrpc-no-batch", |bad| {
        Tape::legacy().calling().text(
            "server",
            bad.or(r#"[{"jsonrpc":"2.0","id":2,"result":{}}]"#, r#"{"jsonrpc":"2.0","id":2,"result":{}}"#),
        )
    }),
    ("error-code-reserved", |bad| Tape::modern().calling().error(bad.or(-32002, -32602), json!({}))),
    ("error-code-legacy", |bad| Tape::modern().calling().error(bad.or(-32000, 1000), json!({}))),
    ("message-shape", |bad| {
        Tape::legacy().calling().result(json!({"content": [{"type": "text", "text": bad.or(json!(7), json!("7"))}]}))
    }),
    ("message-shape", |bad| {
        Tape::legacy().server(json!({"method": bad.or("notifications/progress", "notifications/tools/list_changed")}))
    }),
    ("message-shape", |bad| {
        let ended = json!({"resultType": "complete", "_meta": {bad.or("id", SUBSCRIPTION): 1}});
        Tape::open("stdio", MODERN).ask("subscriptions/listen", json!({}), ended)
    }),
    ("message-shape", |bad| {
        Tape::greeted(bad.or("2025-06-18", LEGACY), json!({})).server(by_url("https://example.com/key"))
    }),
    ("message-no-null", |bad| tool(json!({"name": "t", "description": bad.or(None, Some(""))}))),
    ("result-type", |bad| {
        Tape::modern().ask(bad.or("tools/list", "tools/call"), json!({}), json!({"resultType": "input_required"}))
    }),
    ("meta-key-format", |bad| called(json!({"_meta": {bad.or("my key", "com.example/key"): 1}}))),
    ("meta-key-format", |bad| Tape::legacy().notify("message", json!({"_meta": {bad.or("_own", "own"): 1}}))),
    ("meta-trace-context", |bad| {
        traced("traceparent", &format!("00-{}-{}-01", "ab".repeat(16), bad.or("00", "0c").repeat(8)))
    }),
    ("meta-trace-context", |bad| traced("baggage", bad.or("tide: high", "tide=high;unit=m, port=Brest"))),
    ("annotation-timestamp", |bad| {
        called(json!({"content": [{"annotations": {"lastModified": bad.or("31/01/2026", "2026-01-31")}}]}))
    }),
    ("http-param-mismatch", |bad| {
        let sent = with_param_header("8");
        if bad.0 {
            sent.status(200, json!([])).result(text(""))
        } else {
            sent.status(400, json!([])).error(-32020, json!({}))
        }
    }),
    ("client-param-headers", |bad| with_param_header(bad.or("8", "7.0"))),
    ("auth-insufficient-scope", |bad| {
        let challenge = r#"Bearer error="insufficient_scope", scope="notes""#;
        over_http()
            .post(json!([]))
            .status(bad.or(401, 403), json!([["www-authenticate", "Basic"], ["www-authenticate", challenge]]))
    }),
    ("handshake-no-early-request", |bad| {
        let early = json!({"id": 1, "method": bad.or("roots/list", "ping")});
        Tape::open("stdio", LEGACY)
            .initialize(json!({}))
            .server(early)
            .client(json!({"method": "notifications/initialized"}))
    }),
    ("extension-id", |bad| Tape::greeted(MODERN, json!({"extensions": {bad.or("ui", "com.example/ui"): {}}}))),
    ("capability-missing-error", |bad| {
        Tape::modern().calling().error(-32021, json!({bad.or("needs", "requiredCapabilities"): {"roots": {}}}))
    }),
    ("capability-list-changed", |bad| {
        Tape::greeted(LEGACY, json!({"tools": {"listChanged": bad.or(false, true)}}))
            .notify("tools/list_changed", json!({}))
    }),
    ("tool-schema-valid", |bad| parameter(json!({"type": bad.or("str", "string")}))),
    ("tool-schema-valid", |bad| parameter(json!({"items": {"$ref": bad.or("#/$defs/Gone", "#")}}))),
    ("tool-name", |bad| tool(json!({"name": bad.or("get time", "get.time")}))),
    ("tool-name-unique", |bad| Tape::legacy().tools(json!([{"name": "a"}, {"name": bad.or("a", "A")}]))),
    ("tool-header-annotation", |bad| mirrored("p", bad.or("number", "integer"))),
    ("tool-header-no-secrets", |bad| mirrored(bad.or("api_key", "region"), "string")),
    ("tool-call-succeeds", |bad| called(json!({"isError": bad.or(true, false)}))),
    ("tool-call-succeeds", |bad| called_as_task(json!({"isError": bad.or(true, false)}))),
    ("tool-output-matches", |bad| called_as_task(json!({"structuredContent": {"n": bad.or(json!("1"), json!(1))}}))),
    ("tool-output-matches", |bad| called(json!({"structuredContent": {"n": bad.or(None, Some(1))}}))),
    ("tool-structured-as-text", |bad| {
        called(json!({"structuredContent": {}, "content": bad.or(json!([]), text("{}")["content"].clone())}))
    }),
    ("tool-embedded-resource", |bad| {
        Tape::greeted(LEGACY, json!({bad.or("tools", "resources"): {}}))
            .calling()
            .result(json!({"content": [{"type": "resource"}]}))
    }),
    ("content-base64", |bad| {
        called(
            json!({"content": [{"type": "image", "mimeType": "image/png", "data": bad.or("data:image/png;base64,AAAA", "AAAA")}]}),
        )
    }),
    ("cache-scope-consistent", |bad| {
        let first = Tape::modern().ask("tools/list", json!({}), json!({"nextCursor": "2", "cacheScope": "private"}));
        first.ask("tools/list", json!({"cursor": "2"}), json!({"cacheScope": bad.or("public", "private")}))
    }),
    ("resource-uri", |bad| {
        Tape::legacy().ask(
            "resources/list",
            json!({}),
            json!({"resources": [{"uri": bad.or("file:///my notes", "file:///my%20notes")}]}),
        )
    }),
    ("prompt-media-type", |bad| {
        Tape::legacy().ask(
            "prompts/get",
            json!({"name": "p"}),
            json!({"messages": [{"content": {"type": "image", "mimeType": bad.or("png", "image/png")}}]}),
        )
    }),
    ("icon-source", |bad| {
        tool(json!({"name": "t", "icons": [{"src": bad.or("file:///t.png", "https://example.com/t.png")}]}))
    }),
    ("progress-token", |bad| Tape::legacy().calling().notify("progress", progress(bad.or("other", "p"), 1))),
    ("progress-token", |bad| {
        bad.or(Tape::legacy().calling().result(text("")), Tape::legacy().calling()).notify("progress", progress("p", 1))
    }),
    ("progress-increases", |bad| {
        Tape::legacy().calling().notify("progress", progress("p", 1)).notify("progress", progress("p", bad.or(1, 2)))
    }),
    ("logging-requested", |bad| {
        let asked =
            Tape::modern().request("tools/call", json!({"_meta": {"io.modelcontextprotocol/logLevel": "warning"}}));
        asked.notify("message", json!({"level": bad.or("info", "error")}))
    }),
    ("logging-requested", |bad| {
        let asked = Tape::modern().request(
            bad.or("subscriptions/listen", "tools/call"),
            json!({"_meta": {"io.modelcontextprotocol/logLevel": "info"}}),
        );
        asked.notify("message", json!({"level": "info"}))
    }),
    ("subscription-acknowledged", |bad| {
        let listening = Tape::modern()
            .request("subscriptions/listen", json!({}))
            .notify("subscriptions/acknowledged", json!({"_meta": {SUBSCRIPTION: 2}}));
        listening.notify("tools/list_changed", json!({"_meta": {bad.or("id", SUBSCRIPTION): 2}}))
    }),
    ("cancellation-own-requests", |bad| {
        Tape::legacy()
            .calling()
            .server(json!({"id": "own", "method": "ping"}))
            .notify("cancelled", json!({"requestId": bad.or(json!(2), json!("own"))}))
    }),
    ("task-stays-ended", |bad| task(task(Tape::legacy(), bad.or("cancelled", "completed")), "completed")),
    ("task-required", |bad| with_tasks("required").calling().error(bad.or(-32603, -32601), json!({}))),
    ("task-forbidden", |bad| {
        with_tasks("forbidden")
            .request("tools/call", json!({"name": "t", "task": {}}))
            .error(bad.or(-32603, -32601), json!({}))
    }),
    ("task-cancel-ended", |bad| {
        task(with_tasks("optional"), "failed")
            .request("tasks/cancel", json!({"taskId": "a"}))
            .error(bad.or(-32603, -32602), json!({}))
    }),
    ("task-result-waits", |bad| task(called_as_task(text("")), bad.or("working", "completed"))),
    ("task-timestamps", |bad| {
        called(json!({"task": {"taskId": "a", "createdAt": bad.or("1769851800", "2026-01-31T09:30:00.1234567+00:00")}}))
    }),
    ("task-result-related", |bad| {
        Tape::legacy().ask(
            "tasks/result",
            json!({"taskId": "a"}),
            json!({"_meta": {"io.modelcontextprotocol/related-task": {"taskId": bad.or("b", "a")}}}),
        )
    }),
    ("no-server-requests", |bad| {
        Tape::modern()
            .server(bad.or(json!({"id": 1, "method": "roots/list"}), json!({"method": "notifications/message"})))
    }),
    ("server-request-id", |bad| {
        Tape::legacy().server(json!({"id": 1, "method": "ping"})).server(json!({"id": bad.or(1, 2), "method": "ping"}))
    }),
    ("question-capability", |bad| asking(Tape::legacy(), bad)),
    ("question-capability", |bad| {
        Tape::modern()
            .calling()
            .result(json!({"inputRequests": {"q": {"method": bad.or("sampling/createMessage", "elicitation/create")}}}))
    }),
    ("question-capability", |bad| {
        Tape::legacy()
            .server(json!({"id": 1, "method": "sampling/createMessage", "params": {bad.or("tools", "messages"): []}}))
    }),
    ("question-capability", |bad| {
        let hello = json!({"capabilities": {"elicitation": {bad.or("url", "form"): {}}}});
        Tape::open("stdio", LEGACY)
            .ask("initialize", hello, json!({"protocolVersion": LEGACY}))
            .server(json!({"id": 1, "method": "elicitation/create"}))
    }),
    ("question-capability-advised", |bad| asking(Tape::greeted("2025-03-26", json!({})), bad)),
    ("elicitation-form-flat", |bad| form("address", bad.or("object", "string"))),
    ("elicitation-url", |bad| Tape::legacy().server(by_url(bad.or("/key", "https://example.com/key")))),
    ("elicitation-required-error", |bad| {
        Tape::legacy()
            .calling()
            .error(-32042, json!({"elicitations": bad.or(json!([]), json!([by_url("https://example.com")["params"]]))}))
    }),
    ("sampling-tool-results", |bad| after_tool_use(json!({"type": "tool_result", "toolUseId": bad.or("b", "a")}))),
    ("sampling-tool-results", |bad| {
        after_tool_use(json!([{"type": "tool_result", "toolUseId": "a"}, {"type": bad.or("text", "tool_result")}]))
    }),
    ("elicitation-no-secrets", |bad| form(bad.or("password", "name"), "string")),
    ("host-tool-name", |bad| tool(json!({"name": bad.or("get.time", "get_time")}))),
    ("host-property-name", |bad| with_input(Tape::legacy(), json!({"properties": {bad.or("$filter", "filter"): {}}}))),
    ("host-root-combinator", |bad| with_input(Tape::legacy(), json!({bad.or("anyOf", "examples"): [{}]}))),
    ("host-array-items", |bad| parameter(json!({"type": "array", bad.or("default", "items"): {}}))),
    ("host-object-properties", |bad| with_input(Tape::legacy(), json!({bad.or("default", "properties"): {}}))),
    ("host-pattern", |bad| parameter(json!({"pattern": bad.or("^(?!x)", "^[^x]")}))),
    ("host-boolean-schema", |bad| parameter(bad.or(json!(true), json!({})))),
    ("host-external-ref", |bad| parameter(json!({"$ref": bad.or("https://example.com/p.json", "#")}))),
    ("host-gemini-subset", |bad| parameter(bad.or(json!({"const": "a"}), json!({"enum": ["a"]})))),
    ("host-output-dialect", |bad| {
        let dialect = bad.or("http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema");
        tool(json!({"name": "t", "outputSchema": {"$schema": dialect}}))
    }),
    ("host-description-length", |bad| tool(json!({"name": "t", "description": "x".repeat(bad.or(4097, 4096))}))),
    ("host-tool-count", |bad| {
        Tape::legacy().tools((0..bad.or(81, 80)).map(|n| json!({"name": format!("t{n}")})).collect())
    }),
    ("host-big-integer", |bad| called(json!({"structuredContent": {"n": (1u64 << 53) - bad.or(0, 1)}}))),
    ("host-concurrent-requests", |bad| {
        let pinged = Tape::legacy().calling().wait(100).request("ping", json!({}));
        pinged.wait(bad.or(900, 0)).result(json!({})).wait(bad.or(0, 900)).server(json!({"id": 2, "result": {}}))
    }),
    ("model-tool-description", |bad| {
        tool(json!({"name": "get_weather", "description": bad.or("Get weather tool", "Gives a city's forecast.")}))
    }),
    ("model-parameter-description", |bad| parameter(json!({"description": bad.or(" ", "A city")}))),
    ("model-parameter-type", |bad| parameter(json!({bad.or("title", "type"): "string"}))),
    ("model-catalogue-size", |bad| tool(json!({"name": "t", "description": "x".repeat(bad.or(100_000, 90_000))}))),
    ("model-result-size", |bad| called(text(&"x".repeat(bad.or(100_000, 90_000))))),
    ("client-framing", |bad| {
        Tape::legacy().text("client", bad.or("hello", r#"{"jsonrpc":"2.0","id":9,"method":"ping"}"#))
    }),
    ("client-handshake", |bad| {
        Tape::open("stdio", LEGACY).initialize(json!({})).request(bad.or("tools/list", "ping"), json!({}))
    }),
    ("client-no-early-request", |bad| {
        let hasty = Tape::open("stdio", LEGACY)
            .request("initialize", json!({}))
            .request(bad.or("tools/list", "ping"), json!({}));
        hasty.server(json!({"id": 1, "result": {"protocolVersion": LEGACY}}))
    }),
    ("client-request-id", |bad| Tape::legacy().tools(json!([])).client(json!({"id": bad.or(2, 3), "method": "ping"}))),
    ("client-meta", |bad| {
        bad.or(Tape::modern().client(json!({"id": 2, "method": "tools/list"})), Tape::modern().tools(json!([])))
    }),
    ("client-accept", |bad| {
        over_http().post(json!([["accept", bad.or("application/json", "application/json, text/event-stream")]]))
    }),
    ("client-headers", |bad| over_http().post(json!([[bad.or("x-version", "mcp-protocol-version"), LEGACY]]))),
];

#[test]
fn each_rule_fires_on_its_fault() {
    let findings = in_turns(CASES, |(id, tape)| fired(id, tape(Bad(true)).check(&format!("--json --only {id}"))));
    snapshot_lines("recorded_findings", findings);
}

#[test]
fn each_rule_passes_without_its_fault() {
    in_turns(CASES, |(id, tape)| {
        let outcome = tape(Bad(false)).check(&format!("--json --only {id}"));
        assert!(entry(&outcome.json(), id)["verdict"] == "pass", "{id} did not pass in\n{outcome}");
    });
}

#[test]
fn a_recording_says_which_side_broke_each_rule() {
    let tape = Tape::legacy().text("server", "Ready!").client(json!({"id": 1, "method": "ping"}));
    let report = tape.check("--json").exits(1).json();
    let side = |id| entry(&report, id)["evidence"][0]["side"].clone();
    assert_eq!([side("stdio-stdout-clean"), side("client-request-id")], ["server", "client"]);
    snapshot!(tape.check(""));
}

#[test]
fn late_errors_without_an_id_find_the_input_that_they_are_about() {
    use mcpcli::verify::rules::probe_value;
    let sent = Tape::legacy().text("client", probe_value::NOT_A_REQUEST).text("client", probe_value::NOT_JSON);
    let busy = (0..5).fold(sent, |tape, _| tape.ask("ping", json!({}), json!({})));
    let error = |code| json!({"id": null, "error": {"code": code, "message": "no"}});
    let report =
        busy.server(error(-32600)).server(error(-32700)).check("--json --strict --only jsonrpc-*").exits(0).json();
    assert_eq!(entry(&report, "jsonrpc-parse-error")["verdict"], "pass");
}

#[test]
fn an_exit_owes_no_reply_to_a_subscription_or_a_cancelled_call() {
    let exit = |tape: Tape| tape.exit(json!({"status": 0})).check("--only jsonrpc-answers");
    let cancel = json!({"method": "notifications/cancelled", "params": {"requestId": 2}});
    exit(Tape::modern().calling().client(cancel).tools(json!([])).request("subscriptions/listen", json!({}))).exits(0);
    exit(Tape::modern().calling()).exits(1);
}

#[test]
fn a_public_server_may_invite_any_origin_and_a_local_one_may_not() {
    let answered = |url| {
        let origin = [["origin", mcpcli::verify::rules::probe_value::ORIGIN]];
        over_http()
            .event(json!({"kind": "request", "exchange": 1, "method": "POST", "url": url, "headers": origin}))
            .event(json!({"kind": "response", "exchange": 1, "status": 200, "headers": [["access-control-allow-origin", "*"]]}))
            .check("--only http-origin")
    };
    answered("https://example.com/mcp").exits(0);
    answered("http://localhost:8000/mcp").exits(1).says("2025-11-25/basic/transports#security-warning");
}
