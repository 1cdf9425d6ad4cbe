//! What looks like a fault and is not, or is one that another rule reports.

use super::{
    UNTIMED, broken_rules, entry, in_turns,
    sound::{Style, guarded, sound},
    tape::Tape,
};
use crate::support::{LEGACY, MODERN, Script, Server, TEXT, Turn, Value, json, text};
use mcpcli::verify::rules::probe_value;

const NONE: Value = Value::Array(Vec::new());
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";

fn over(transport: &str, revision: &'static str) -> Tape {
    Tape::open(transport, revision).initialize(json!({}))
}

fn stateless_http() -> Tape {
    Tape::open("http", MODERN).ask("server/discover", json!({}), json!({"supportedVersions": [MODERN]}))
}

fn asking_again(method: &str, params: Value) -> Tape {
    let prompts = json!({"prompts": [{"name": "p", "arguments": [{"name": "topic", "required": true}]}]});
    let interim = json!({"resultType": "input_required", "requestState": "s"});
    Tape::modern().ask("prompts/list", json!({}), prompts).ask(method, params, interim)
}

fn second_page_twice() -> Tape {
    let second = |tape: Tape| {
        tape.ask("tools/list", json!({"cursor": "2"}), json!({"tools": [{"name": "t"}], "nextCursor": "3"}))
    };
    second(second(Tape::legacy().ask("tools/list", json!({}), json!({"nextCursor": "2"}))))
}

fn giving(kind: &str) -> Value {
    json!([{"name": "t", "outputSchema": {"type": "object", "properties": {"n": {"type": kind}}}}])
}

fn mirroring(name: &str) -> Tape {
    let schema = json!({"properties": {name: {"type": "string", "x-mcp-header": "P"}}});
    Tape::modern().tools(json!([{"name": "t", "inputSchema": schema}]))
}

type Case = (&'static str, fn() -> Tape);

static RECORDED: &[Case] = &[
    ("pagination-ends", second_page_twice),
    ("tool-name-unique", second_page_twice),
    ("prompt-missing-argument", || asking_again("prompts/get", json!({"name": "p"}))),
    ("resource-not-found", || asking_again("resources/read", json!({"uri": probe_value::URI}))),
    ("prompt-media-type", || {
        Tape::legacy().ask(
            "prompts/get",
            json!({"name": "p"}),
            json!({"messages": [{"content": {"type": "resource_link", "mimeType": ""}}]}),
        )
    }),
    ("completion-unknown-prompt", || {
        over("stdio", "2024-11-05").ask("completion/complete", json!({"ref": {"name": probe_value::NAME}}), json!({}))
    }),
    ("tool-output-matches", || {
        Tape::legacy()
            .tools(giving("string"))
            .tools(giving("integer"))
            .calling()
            .result(json!({"structuredContent": {"n": 1}}))
    }),
    ("tool-output-matches", || {
        Tape::legacy()
            .tools(giving("string"))
            .notify("tools/list_changed", json!({}))
            .calling()
            .result(json!({"structuredContent": {"n": 1}}))
    }),
    ("tool-header-no-secrets", || mirroring("partition_key")),
    ("tool-header-no-secrets", || mirroring("pageToken")),
    ("message-shape", || Tape::open("stdio", MODERN).calling().result(json!({"resultType": "com.example/deferred"}))),
    ("ping", || {
        over("http", LEGACY)
            .ask("ping", json!({}), json!({}))
            .post(json!([["mcp-protocol-version", probe_value::VERSION]]))
            .status(200, NONE)
            .error(-32600, json!({}))
    }),
    ("version-unsupported", || {
        Tape::modern()
            .client(json!({"id": 2, "method": "tools/list", "params": {"_meta": {VERSION: probe_value::VERSION}}}))
    }),
    ("discover-lists-version", || {
        let sent =
            stateless_http().http("POST", json!([["mcp-protocol-version", MODERN], ["mcp-method", "server/discover"]]));
        let asked = sent.client(json!({"id": 2, "method": "server/discover", "params": {"_meta": {VERSION: LEGACY}}}));
        asked.status(200, NONE).server(json!({"id": 2, "result": {"supportedVersions": [MODERN]}}))
    }),
    ("jsonrpc-invalid-params", || {
        stateless_http().http("POST", NONE).request("prompts/get", json!({})).status(400, NONE).error(-32020, json!({}))
    }),
    ("http-header-mismatch", || {
        stateless_http()
            .http("POST", json!([["mcp-protocol-version", MODERN]]))
            .request("tools/list", json!({}))
            .status(400, NONE)
    }),
    ("http-header-mismatch", || {
        stateless_http().http("POST", NONE).request("tools/list", json!({})).status(200, NONE).result(json!({}))
    }),
    ("http-origin", || over("sse", LEGACY).post(json!([["origin", probe_value::ORIGIN]])).status(400, NONE)),
    ("http-get", || over("http", LEGACY).http("GET", json!([["accept", "text/html"]])).status(406, NONE)),
    ("http-session-delete", || over("http", LEGACY).http("DELETE", NONE).status(400, NONE)),
    ("http-session-ended", || {
        over("http", LEGACY).http("DELETE", NONE).status(200, NONE).post(NONE).status(200, NONE).result(json!({}))
    }),
    ("http-notification-202", || {
        let batch =
            r#"[{"jsonrpc":"2.0","method":"notifications/initialized"},{"jsonrpc":"2.0","id":2,"method":"ping"}]"#;
        over("http", "2025-03-26").http("POST", NONE).text("client", batch).status(200, NONE)
    }),
    ("client-request-id", || {
        let listing = |tape: Tape| {
            tape.client(json!({"id": "a", "method": "tools/list"})).server(json!({"id": "a", "result": {}}))
        };
        listing(listing(over("http", LEGACY)).initialize(json!({})))
    }),
    ("host-concurrent-requests", || {
        let nudged = Tape::legacy()
            .request("tools/call", json!({"name": probe_value::NAME}))
            .wait(400)
            .request("ping", json!({}));
        nudged.wait(900).server(json!({"id": 2, "result": {}})).result(json!({}))
    }),
    ("client-handshake", || {
        over("http", LEGACY).tools(json!([])).client(json!({"method": "notifications/initialized"}))
    }),
];

fn has_findings(report: &Value, id: &str) -> bool {
    entry(report, id)["evidence"] != NONE
}

#[test]
fn no_rule_fires_on_a_recording_that_keeps_it() {
    let fired = in_turns(RECORDED, |(id, tape)| has_findings(&tape().check("--json").json(), id).then_some(*id));
    assert_eq!(Vec::from_iter(fired.into_iter().flatten()), [""; 0]);
}

/// The rules that fail or warn.
fn broken(server: &Server, flags: &str) -> Vec<String> {
    broken_rules(&server.run(&format!("check SERVER --json --timeout 5m {UNTIMED} {flags}")).json())
}

#[test]
fn a_reply_of_the_wrong_shape_is_one_fault() {
    for (step, result, flags) in [
        ("prompts/list", json!([]), ""),
        ("prompts/list", json!({"prompts": {}}), ""),
        ("tools/call", text("hi")["content"].clone(), "--call 'echo text=hi'"),
    ] {
        let script = Script::legacy().once(step, move |turn| turn.result(result.clone()));
        assert_eq!(broken(&sound(script, &[LEGACY], Style::Bare).stdio(), flags), ["message-shape"]);
    }
}

#[test]
fn tasks_are_probed_only_in_a_revision_that_has_their_capability() {
    for revision in ["2025-06-18", MODERN] {
        let script = Script::speaking(&[revision]).on("tasks/get", |turn| turn.error(-32601, "No"));
        assert_eq!(broken(&sound(script, &[revision], Style::Bare).stdio(), ""), [""; 0]);
    }
}

#[test]
fn a_retry_field_may_come_before_the_priming_event() {
    let script = Script::legacy().once("tools/list", |turn| {
        turn.write("retry: 500\n\nid: first\ndata:\n\n");
        turn.reply(turn.answer());
    });
    script.http().run("check SERVER --strict --only sse-priming-event").exits(0).says("1 passed");
}

#[test]
fn a_challenge_need_not_name_well_known_metadata_but_in_2025_06_18() {
    let quiet = |turn: &mut Turn| match turn.got.path() {
        "/mcp" if turn.got.header("authorization").is_none() => turn.respond(401, &[TEXT], ""),
        _ => turn.proceed(),
    };
    for (revision, rule) in [(LEGACY, "auth-exact-metadata"), ("2025-06-18", "auth-discoverable")] {
        let server = guarded(Script::speaking(&[revision]).on("*", quiet), "", |_| {}).http();
        assert_eq!(broken(&server, "--only auth-* --token good-token"), [rule]);
    }
}
