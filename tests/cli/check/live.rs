//! The rules that a probe provokes or a transport detects: each against a server with its fault, and all against
//! sound servers.

use std::{
    collections::BTreeSet,
    io::Write,
    sync::atomic::{AtomicBool, Ordering},
};

use super::{
    UNTIMED, entry, fired, in_turns, snapshot_lines,
    sound::{Style, guarded, plain, sound},
};
use crate::support::{JSON, LEGACY, MODERN, Received, Script, Server, TEXT, Turn, Value, json};
use mcpcli::verify::rules::probe_value;

const SCOPE: &str = r#", scope="notes""#;
const BATCHING: &str = "2025-03-26";

/// The plain script is careless: it takes any Origin, cursor, URI, prompt, level or version header.
fn legacy() -> Script {
    Script::legacy()
}

fn modern() -> Script {
    Script::modern()
}

fn offering(script: Script, capability: &str) -> Script {
    script.capabilities(json!({capability: {}}))
}

fn with_prompt() -> Script {
    legacy().prompt(json!({"name": "essay", "arguments": [{"name": "topic", "required": true}]}))
}

fn with_resource(script: Script) -> Script {
    script.resource(json!({"uri": "note://one", "name": "one"}))
}

fn failing(script: Script, step: &'static str, code: i64) -> Script {
    script.on(step, move |turn| turn.error(code, "No"))
}

/// Writes the reply to `tools/list` between these two texts.
fn wrapped(before: &'static str, after: &'static str) -> Script {
    legacy().on("tools/list", move |turn| turn.write(format!("{before}{}{after}", turn.answer())))
}

fn streamed(before: &'static str, after: &'static str) -> Server {
    let stream = move |turn: &mut Turn| {
        turn.write(format!("{before}data: {}{after}", turn.answer()));
        turn.end_stream();
    };
    legacy().on("tools/list", stream).http()
}

/// Answers with 400 wherever a header is like this.
fn refusing(name: &'static str, is_odd: fn(&str) -> bool, script: Script) -> Server {
    let refuse = move |turn: &mut Turn| match turn.got.header(name).is_some_and(is_odd) {
        true => turn.refuse(400, turn.got.id().clone(), -32020, "Bad header"),
        false => turn.proceed(),
    };
    script.on("*", refuse).http()
}

/// Answers `initialize` with a version that depends on the one asked for.
fn agreeing(version: fn(&str) -> &str) -> Server {
    let greet = move |turn: &mut Turn| {
        let mut reply = turn.answer();
        reply["result"]["protocolVersion"] = json!(version(turn.got.params()["protocolVersion"].as_str().unwrap()));
        turn.reply(reply);
    };
    legacy().on("initialize", greet).http()
}

/// Acknowledges a subscription with these params.
fn acknowledging(params: fn(&Value) -> Value) -> Server {
    let acknowledge =
        move |turn: &mut Turn| turn.notify("notifications/subscriptions/acknowledged", params(turn.got.id()));
    modern().capabilities(json!({"tools": {"listChanged": true}})).on("subscriptions/listen", acknowledge).http()
}

fn completing(values: usize) -> Server {
    let result = json!({"completion": {"values": vec!["a"; values]}});
    with_prompt()
        .capabilities(json!({"prompts": {}, "completions": {}}))
        .returning("completion/complete", result)
        .http()
}

/// Takes this step otherwise where the request is like this.
fn when(step: &'static str, is_odd: fn(&Received) -> bool, instead: fn(&mut Turn)) -> Script {
    legacy().on(step, move |turn| if is_odd(&turn.got) { instead(turn) } else { turn.proceed() })
}

fn adding_a_tool() -> Server {
    let has_listed = AtomicBool::new(false);
    let add = move |reply: &mut Value| {
        if has_listed.swap(true, Ordering::SeqCst) {
            reply["result"]["tools"].as_array_mut().unwrap().push(json!({"name": "tardy"}));
        }
    };
    legacy().edit("tools/list", add).http()
}

fn without_session(status: u16) -> Server {
    let answer = move |turn: &mut Turn| match turn.got.header("mcp-session-id") {
        None => turn.respond(status, &[], ""),
        Some(_) => turn.proceed(),
    };
    legacy().on("ping", answer).http()
}

/// A guarded server whose resource metadata has this path and scope.
fn publishing(script: Script, path: &'static str, scope: &'static str) -> Server {
    let publish = move |turn: &mut Turn| {
        if turn.got.path() != "/resource.json" {
            return turn.proceed();
        }
        let origin = format!("http://{}", turn.got.header("host").unwrap());
        let metadata = json!({"resource": format!("{origin}{path}"), "authorization_servers": [origin], "scopes_supported": [scope]});
        turn.respond(200, &[JSON], metadata.to_string())
    };
    guarded(script.on("*", publish), SCOPE, |_| {}).http()
}

fn gzip(text: String) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

type Case = (&'static str, fn() -> Server);

pub fn cases() -> Vec<Case> {
    vec![
        ("stdio-stdout-clean", || wrapped("Listing tools\n", "\n").stdio()),
        ("stdio-one-line", || legacy().on("tools/list", |turn| turn.reply(format!("{:#}", turn.answer()))).stdio()),
        ("message-utf8", || wrapped("\u{feff}", "\n").stdio()),
        ("server-survives", || legacy().on(probe_value::NOTIFICATION, |turn| turn.exit(1)).stdio()),
        ("jsonrpc-response-id", || {
            legacy()
                .edit("ping", |reply| {
                    if let Some(number) = reply["id"].as_str().and_then(|id| id.parse::<u64>().ok()) {
                        reply["id"] = json!(number)
                    }
                })
                .http()
        }),
        ("jsonrpc-notification-silent", || failing(legacy(), probe_value::NOTIFICATION, -32601).stdio()),
        ("jsonrpc-answers", || legacy().on(probe_value::METHOD, |turn| turn.exit(1)).stdio()),
        ("jsonrpc-answers", || legacy().on(probe_value::METHOD, Turn::end_stream).http()),
        ("jsonrpc-unknown-method", || legacy().returning(probe_value::METHOD, json!({})).http()),
        ("jsonrpc-unknown-method-code", || failing(legacy(), probe_value::METHOD, -32602).http()),
        ("jsonrpc-parse-error", || legacy().stdio()),
        ("jsonrpc-invalid-request", || legacy().responding("REPLY", 500, &[TEXT], "TypeError").http()),
        ("jsonrpc-invalid-params", || failing(with_prompt(), "prompts/get", -32603).http()),
        ("jsonrpc-batch-accepted", || {
            Script::speaking(&[BATCHING]).responding("POST", 400, &[TEXT], "expected an object").http()
        }),
        ("cache-fields", || {
            modern()
                .edit("tools/list", |reply| {
                    if reply["result"].is_object() {
                        reply["result"]["ttlMs"] = json!(-1)
                    }
                })
                .http()
        }),
        ("version-not-echoed", || agreeing(|asked| asked)),
        ("version-kept", || agreeing(|asked| if asked == LEGACY { BATCHING } else { LEGACY })),
        ("version-newest", || agreeing(|asked| if asked == LEGACY { LEGACY } else { BATCHING })),
        ("version-published", || agreeing(|_| "2025-01-07")),
        ("ping", || legacy().returning("ping", json!({"pong": true})).http()),
        ("discover-lists-version", || {
            modern()
                .once("server/discover", |turn| turn.reply(turn.answer()))
                .returning("server/discover", json!({"supportedVersions": [], "capabilities": {}}))
                .http()
        }),
        ("server-info", || modern().http()),
        ("meta-required", || modern().http()),
        ("version-unsupported", || modern().returning("tools/list", json!({"tools": []})).http()),
        ("handshake-refusal-names-versions", || failing(modern(), "initialize", -32601).http()),
        ("capability-served", || offering(legacy(), "completions").http()),
        ("capability-declared", || legacy().capabilities(json!({})).http()),
        ("request-any-id", || when("ping", |got| *got.id() == 0, |turn| turn.respond(202, &[], "")).http()),
        ("request-meta", || {
            when(
                "tools/list",
                |got| got.params().get("_meta").is_some(),
                |turn| turn.respond(422, &[TEXT], "expected a unit"),
            )
            .http()
        }),
        ("request-meta", || {
            let is_numbered = |got: &Received| got.params()["_meta"]["progressToken"].is_number();
            when("tools/list", is_numbered, |turn| turn.error(-32602, "expected a string")).stdio()
        }),
        ("request-meta", || {
            let is_foreign = |got: &Received| got.params()["_meta"].get(probe_value::EXTENSION).is_some();
            when("tools/call", is_foreign, |turn| turn.exit(1)).stdio()
        }),
        ("request-unknown-capabilities", || {
            let is_odd = |got: &Received| got.params()["capabilities"].get("extensions").is_some();
            when("initialize", is_odd, |turn| turn.error(-32603, "Unrecognized field")).stdio()
        }),
        ("request-optional-members", || {
            when("tools/call", |got| got.params().get("arguments").is_none(), |turn| turn.exit(1)).stdio()
        }),
        ("request-non-ascii", || {
            when("tools/call", |got| !got.body.is_ascii(), |turn| turn.error(-32700, "Bad byte")).stdio()
        }),
        ("request-large", || when("tools/call", |got| got.body.len() > 65_536, |turn| turn.exit(0)).stdio()),
        ("request-large", || {
            when("tools/call", |got| got.body.len() > 65_536, |turn| turn.respond(413, &[], "")).http()
        }),
        ("request-undeclared-list", || legacy().responding("prompts/list", 500, &[TEXT], "no handler").http()),
        ("stdio-second-copy", || when("initialize", |got| got.connection == 2, |turn| turn.exit(1)).stdio()),
        ("http-second-client", || {
            legacy().once("initialize", |turn| turn.reply(turn.answer())).responding("initialize", 500, &[], "").http()
        }),
        ("start-directory", || when("initialize", |got| got.connection == 4, |turn| turn.exit(1)).stdio()),
        ("start-environment", || when("initialize", |got| got.connection >= 4, |turn| turn.exit(1)).stdio()),
        ("tool-late", adding_a_tool),
        ("http-origin", || legacy().http()),
        ("http-origin", || Script::speaking(&["2024-11-05"]).legacy_sse()),
        ("http-notification-202", || legacy().responding("notifications/initialized", 200, &[], "").http()),
        ("http-content-type", || {
            legacy().on("tools/list", |turn| turn.respond(200, &[TEXT], turn.answer().to_string())).http()
        }),
        ("http-get", || legacy().responding("GET", 404, &[], "").http()),
        ("http-session-id", || {
            sound(
                legacy().on("initialize", |turn| {
                    turn.set_header("Mcp-Session-Id", "my session");
                    turn.reply(turn.answer())
                }),
                &[LEGACY],
                Style::Bare,
            )
            .http()
        }),
        ("http-session-id-secure", || legacy().http()),
        ("http-session-required", || without_session(404)),
        ("http-session-delete", || legacy().responding("DELETE", 500, &[], "").http()),
        ("http-session-ended", || legacy().responding("DELETE", 200, &[], "").http()),
        ("http-version-header", || legacy().http()),
        ("http-header-mismatch", || modern().http()),
        ("http-header-base64", || {
            refusing("mcp-name", |name| name.starts_with("=?"), modern().prompt(json!({"name": "résumé"})))
        }),
        ("http-unknown-method-404", || failing(modern(), probe_value::METHOD, -32601).http()),
        ("http-no-session-traffic", || {
            modern().responding("GET", 404, &[], "").responding("DELETE", 405, &[], "").http()
        }),
        ("http-header-spelling", || refusing("content-type", |kind| kind != "application/json", legacy())),
        ("http-cors-session", || {
            legacy()
                .on("ping", |turn| {
                    turn.set_header("Access-Control-Allow-Origin", "*");
                    turn.proceed()
                })
                .http()
        }),
        ("http-no-redirect", || {
            legacy()
                .on("*", |turn| {
                    if turn.got.target == "/mcp" {
                        turn.respond(307, &[("Location", "/mcp?moved")], "")
                    } else {
                        turn.proceed()
                    }
                })
                .http()
        }),
        ("http-no-unasked-compression", || {
            legacy()
                .on("tools/list", |turn| {
                    turn.respond(200, &[JSON, ("Content-Encoding", "gzip")], gzip(turn.answer().to_string()))
                })
                .http()
        }),
        ("http-current-transport", || legacy().legacy_sse()),
        ("sse-event-complete", || streamed("", "\n")),
        ("sse-event-name", || streamed("event: result\n", "\n\n")),
        ("sse-event-id-unique", || streamed("id: 1\n", "\n\n")),
        ("sse-priming-event", || streamed("", "\n\n")),
        ("sse-stream-ends", || legacy().on("initialize", |turn| turn.send(turn.answer())).http()),
        ("sse-get-no-response", || {
            legacy()
                .streaming()
                .once("tools/list", |turn| {
                    turn.push(turn.answer());
                    turn.respond(202, &[], "")
                })
                .http()
        }),
        ("sse-no-buffering", || modern().streaming().http()),
        ("tool-order-stable", || {
            let is_second = AtomicBool::new(false);
            let shuffle = move |reply: &mut Value| {
                if let Some(Value::Array(tools)) = reply.pointer_mut("/result/tools")
                    && is_second.fetch_not(Ordering::SeqCst)
                {
                    tools.reverse()
                }
            };
            modern().tool(json!({"name": "other"})).edit("tools/list", shuffle).http()
        }),
        ("tool-unknown", || legacy().returning("tools/call", json!({"content": [], "isError": true})).http()),
        ("pagination-ends", || legacy().returning("tools/list", json!({"tools": [], "nextCursor": "again"})).http()),
        ("pagination-invalid-cursor", || legacy().http()),
        ("resource-readable", || failing(with_resource(legacy()), "resources/read", -32603).http()),
        ("resource-templates-listed", || failing(with_resource(legacy()), "resources/templates/list", -32601).http()),
        ("resource-not-found", || with_resource(modern()).returning("resources/read", json!({"contents": []})).http()),
        ("resource-not-found-code", || failing(with_resource(legacy()), "resources/read", -32603).http()),
        ("prompt-unknown", || with_prompt().http()),
        ("prompt-missing-argument", || with_prompt().http()),
        ("completion-limit", || completing(101)),
        ("completion-unknown-prompt", || completing(1)),
        ("logging-invalid-level", || offering(legacy(), "logging").http()),
        ("subscription-acknowledged", || acknowledging(|_| json!({"notifications": {}}))),
        ("subscription-filter", || {
            acknowledging(
                |id| json!({"_meta": {"io.modelcontextprotocol/subscriptionId": id}, "notifications": {"promptsListChanged": true}}),
            )
        }),
        ("task-unknown", || legacy().capabilities(json!({"tasks": {"requests": {}, "cancel": {}}})).http()),
        ("task-invalid-cursor", || {
            legacy().capabilities(json!({"tasks": {"list": {}}})).returning("tasks/list", json!({"tasks": []})).http()
        }),
        ("auth-discoverable", || {
            legacy()
                .on("*", |turn| {
                    if turn.got.header("authorization").is_some() { turn.proceed() } else { turn.respond(401, &[], "") }
                })
                .http()
        }),
        ("auth-exact-metadata", || publishing(legacy(), "", "notes")),
        ("auth-offline-access", || publishing(modern(), "/mcp", "offline_access")),
        ("auth-offline-access", || guarded(modern(), r#", scope="notes offline_access""#, |_| {}).http()),
        ("auth-metadata", || {
            guarded(legacy(), SCOPE, |metadata| metadata["code_challenge_methods_supported"] = json!(["plain"])).http()
        }),
        ("auth-invalid-token", || {
            let forbid = |turn: &mut Turn| {
                if turn.got.header("authorization") == Some(probe_value::TOKEN) {
                    turn.respond(403, &[], "")
                } else {
                    turn.proceed()
                }
            };
            guarded(legacy().on("ping", forbid), SCOPE, |_| {}).http()
        }),
        ("auth-challenge-scope", || guarded(legacy(), "", |_| {}).http()),
    ]
}

pub fn credentials(server: &Server) -> &'static str {
    if server.origin.is_empty() { "" } else { "--token good-token" }
}

#[test]
fn each_rule_fires_on_its_fault() {
    let findings = in_turns(cases(), |(id, serve)| {
        let server = serve();
        let outcome = server.run(&format!("check SERVER --json --only {id} --timeout 5m {}", credentials(&server)));
        for finding in entry(&outcome.json(), id)["evidence"].as_array().unwrap() {
            assert!(
                finding["frame"].is_string() && finding["trigger"].is_string(),
                "{id} lacks evidence in\n{outcome}"
            );
        }
        fired(id, outcome)
    });
    snapshot_lines("live_findings", findings);
}

#[test]
fn sound_servers_raise_no_alarm_and_pass_each_rule() {
    let both = [BATCHING, LEGACY, MODERN];
    let servers = [
        (plain(&both, Style::Bare).stdio(), ""),
        (plain(&[BATCHING], Style::Bare).stdio(), ""),
        (plain(&[MODERN], Style::Bare).stdio(), ""),
        (plain(&both, Style::Full).http(), "--call 'echo text=hi'"),
        (plain(&both, Style::Bare).http(), ""),
        (plain(&[BATCHING], Style::Full).http(), ""),
        (plain(&[LEGACY], Style::Full).capabilities(json!({"tools": {}})).http(), "--only request-*"),
        (plain(&[MODERN], Style::Full).http(), ""),
        (plain(&["2024-11-05"], Style::Bare).legacy_sse(), "--skip http-current-transport"),
        (sound(guarded(Script::speaking(&both), SCOPE, |_| {}), &both, Style::Full).http(), "--token good-token"),
    ];
    let reports = in_turns(servers, |(server, flags)| {
        server.run(&format!("check SERVER --json --strict --timeout 5m {UNTIMED} {flags}")).exits(0).json()
    });
    let rules = reports.iter().flat_map(|report| report["rules"].as_array().unwrap());
    let passed: BTreeSet<_> =
        rules.filter(|rule| rule["verdict"] == "pass").filter_map(|rule| rule["id"].as_str()).collect();
    let never_passed: Vec<_> = cases().into_iter().map(|case| case.0).filter(|id| !passed.contains(id)).collect();
    assert_eq!(never_passed, [""; 0]);
}
