//! What a live check does to a server, and how it copes with one that is slow, mute or dying.

use super::{
    UNTIMED, entry, in_turns,
    sound::{Style, sound},
};
use crate::support::{ClosedPort, Demo, LEGACY, MODERN, REVISIONS, Received, Script, Server, Turn, json, mcpcli};
use mcpcli::verify::rules::probe_value;

const BOTH: [&str; 2] = [LEGACY, MODERN];

fn real_calls(server: &Server) -> Vec<String> {
    let names = server.all("tools/call").into_iter().map(|call| call.params()["name"].as_str().unwrap().to_owned());
    names.filter(|name| !name.starts_with(probe_value::NAME)).collect()
}

#[test]
fn no_real_tool_runs_unasked() {
    for server in [Script::speaking(&BOTH).stdio(), Script::speaking(&BOTH).http(), Script::legacy().legacy_sse()] {
        server.run("check SERVER --only tool-unknown").exits(0).says("1 passed");
        assert_eq!(real_calls(&server), [""; 0]);
    }
}

#[test]
fn a_call_runs_once_though_both_eras_are_checked() {
    let script = || Script::speaking(&BOTH).tool(json!({"name": "add", "inputSchema": {"type": "object"}}));
    for server in [script().stdio(), script().http()] {
        let outcome = server.run("check SERVER --call 'echo text=\"a b\"' --call add --only tool-call-succeeds");
        outcome.exits(0).says("(2026-07-28, 2025-11-25;").says("1 passed");
        assert_eq!(real_calls(&server), ["echo", "add"]);
        assert_eq!(server.all("tools/call")[0].params()["arguments"], json!({"text": "a b"}));
    }
}

#[test]
fn a_call_that_kills_the_server_fails_and_is_not_repeated() {
    let server = Script::speaking(&BOTH).once("tools/call", |turn| turn.exit(1)).stdio();
    server.run("check SERVER --call echo --only jsonrpc-answers").exits(1).says("the call of echo failed");
    assert_eq!(real_calls(&server), ["echo"]);
}

#[test]
fn a_call_that_gets_no_reply_fails_its_own_rule() {
    let line = "check SERVER --call echo --only tool-call-succeeds";
    let crashing = Script::legacy().once("tools/call", |turn| turn.exit(1)).stdio();
    crashing.run(line).exits(1).says("the call of \"echo\" got no reply");
    let mute = Script::legacy().on("tools/call", |turn| {
        if turn.got.params()["name"] != "echo" {
            turn.proceed();
        }
    });
    let mute = mute.stdio();
    mute.run_out_of_time(&format!("{line} --timeout 300s"), "tools/call").exits(1).says("got no reply");
    assert_eq!(real_calls(&mute), ["echo"]);
}

#[test]
fn a_result_with_no_id_is_held_against_its_request() {
    let script = Script::legacy().on("tools/call", |turn| {
        if turn.got.params()["name"] != "echo" {
            return turn.proceed();
        }
        turn.send(json!({"jsonrpc": "2.0", "result": {"content": []}}));
    });
    let line = "check SERVER --call echo --timeout 300s --only jsonrpc-response-id,jsonrpc-notification-silent";
    let server = script.stdio();
    let outcome = server.spawn_paused(line).after(&["tools/call", "content"]).jump().wait();
    outcome.exits(1).says("the result of tools/call has no id").says("1 passed, 1 failed");
}

#[test]
fn a_call_takes_json_as_the_repl_does() {
    let server = Script::legacy().http();
    server.run(r#"check SERVER --call 'echo {"text": "a b"}' --only tool-call-succeeds"#).exits(0);
    assert_eq!(server.all("tools/call")[0].params()["arguments"], json!({"text": "a b"}));
}

#[test]
fn a_call_with_no_words_leaves_its_arguments_out() {
    let server = Script::legacy().http();
    server
        .run("check SERVER --call echo --call 'echo {}' --only tool-call-succeeds")
        .exits(0)
        .says("1 of 1 tool called");
    let calls = server.all("tools/call");
    assert_eq!((calls[0].params().get("arguments"), &calls[1].params()["arguments"]), (None, &json!({})));
}

#[test]
fn a_dropped_session_header_stops_the_check_with_its_cause() {
    let behind_gateway = |turn: &mut Turn| {
        if turn.got.step != "initialize" {
            return turn.respond(400, &[], "Missing session ID");
        }
        let body = turn.answer().to_string();
        let head = format!("Content-Type: application/json\r\nConnection: close\r\nContent-Length: {}", body.len());
        turn.hang_up(&format!("HTTP/1.1 200 OK\r\n{head}\r\n\r\n{body}"));
    };
    Script::legacy().on("*", behind_gateway).http().run("check SERVER").exits(3).says("Mcp-Session-Id").says("gateway");
}

#[test]
fn a_call_is_not_sent_without_a_readable_list() {
    let server = Script::legacy().returning("tools/list", json!([])).http();
    server.run("check SERVER --call echo").fails(3, "bad-message").says("leave it out");
    assert_eq!(real_calls(&server), [""; 0]);
}

#[test]
fn a_call_with_a_mistake_is_not_sent() {
    let server = Script::legacy().http();
    server.run("check SERVER --call 'ecoh text=hi'").exits(2).says("no tool \"ecoh\"").never_says("--no-validate");
    server.run("check SERVER --call 'echo text:=1'").exits(2);
    server.run("check SERVER --call ''").exits(2);
    server.run("check SERVER --call 'echo text=hi' --call ecoh").exits(2);
    assert_eq!(real_calls(&server), [""; 0]);
}

#[test]
fn a_call_has_its_progress_and_its_output_judged() {
    let tool = json!({"name": "sum", "inputSchema": {"type": "object"}, "outputSchema": {"type": "object", "required": ["n"]}});
    let script = Script::legacy().tool(tool).once("tools/call", |turn| {
        turn.progress(2, 3);
        turn.progress(1, 3);
        turn.result(json!({"content": [], "structuredContent": {}}));
    });
    snapshot!(script.http().run("check SERVER -q --call sum --only 'progress-*,tool-output-matches'").exits(1));
}

#[test]
fn a_call_fails_if_it_never_comes_to_a_result_or_its_task_fails() {
    let question = json!({"resultType": "input_required", "inputRequests": {"q": {"method": "no/such-question"}}});
    let failed = json!({"taskId": "a", "status": "failed", "error": {"code": 1, "message": "disk full"}});
    let task = json!({"resultType": "task", "taskId": "a", "status": "working", "pollIntervalMs": 1});
    for (first, words) in [(question, "did not come to a result"), (task, "became a task that failed")] {
        let server = Script::modern().returning("tools/call", first).returning("tasks/get", failed.clone()).http();
        server.run("check SERVER --call echo --only tool-call-succeeds").exits(1).says(words);
    }
}

#[test]
fn the_task_of_a_call_is_probed_once_it_has_ended() {
    let state = json!({"taskId": "a", "status": "completed"});
    let server = Script::legacy()
        .capabilities(json!({"tools": {}, "tasks": {"cancel": {}, "requests": {"tools": {"call": {}}}}}))
        .tool(json!({"name": "build", "inputSchema": {"type": "object"}, "execution": {"taskSupport": "required"}}))
        .returning("tools/call", json!({"task": state}))
        .returning("tasks/result", json!({"content": []}))
        .returning("tasks/get", state.clone())
        .returning("tasks/cancel", state)
        .http();
    let outcome = server.run("check SERVER --call build --only task-cancel-ended,task-result-waits");
    outcome.exits(1).says("cancelling a task that had ended got").says("1 passed");
    assert_eq!(real_calls(&server), ["build"]);
}

#[test]
fn after_a_probe_kills_the_server_a_fresh_one_gets_the_rest() {
    let server =
        sound(Script::legacy().on(probe_value::NOTIFICATION, |turn| turn.exit(7)), &[LEGACY], Style::Bare).stdio();
    let report = server.run("check SERVER --json").exits(0).json();
    let killed = entry(&report, "server-survives");
    assert!(
        killed["evidence"][0]["message"].as_str().unwrap().starts_with("after an unknown notification"),
        "{killed}"
    );
    assert_eq!(entry(&report, "jsonrpc-parse-error")["verdict"], "pass");
    let [first, repeated] = &server.all(probe_value::NOTIFICATION)[..] else { panic!("it was not sent twice") };
    assert!(
        first.connection < repeated.connection && repeated.connection < server.only(probe_value::METHOD).connection
    );
}

#[test]
fn a_request_that_is_ignored_fails() {
    let server = Script::legacy().on(probe_value::METHOD, |_| {}).legacy_sse();
    let line = "check SERVER --only jsonrpc-answers,jsonrpc-unknown-method-code --timeout 300s";
    let outcome = server.run_out_of_time(line, probe_value::METHOD);
    outcome.exits(1).says("a request for an unknown method got no reply").says("0 warned");
}

#[test]
fn a_server_that_dies_at_the_line_after_an_unknown_method_is_not_waited_for() {
    let crashed = |turn: &mut Turn| {
        let has_crashed =
            turn.journal().all(probe_value::METHOD).iter().any(|got| got.connection == turn.got.connection);
        if has_crashed { turn.exit(1) } else { turn.proceed() }
    };
    let server = Script::legacy().on(probe_value::METHOD, |_| {}).on("ping", crashed).stdio();
    let report = server.run("check SERVER --json --only jsonrpc-answers --timeout 5m").exits(1).json();
    let found = &entry(&report, "jsonrpc-answers")["evidence"];
    assert_eq!(
        (&found[0]["subject"], &found[1]),
        (&json!("a request for an unknown method got no reply in time"), &json!(null))
    );
    let ignored = server.only(probe_value::METHOD);
    let gave_up = |got: &Received| got.connection == ignored.connection && got.params()["requestId"] == *ignored.id();
    assert!(!server.all("notifications/cancelled").iter().any(gave_up));
}

#[test]
fn a_fault_in_one_era_is_found_and_names_it() {
    let server = sound(Script::speaking(&BOTH).returning("ping", json!({"pong": 1})), &BOTH, Style::Bare).http();
    let report = server.run("check SERVER --json").exits(1).json();
    assert_eq!(entry(&report, "ping")["evidence"][0]["revision"], LEGACY);
    assert_eq!(entry(&report, "meta-required")["verdict"], "pass");
    server.clear();
    server.run(&format!("check SERVER --protocol {MODERN}")).exits(0);
    assert_eq!(server.count("initialize") + server.count("ping"), 0);
}

#[test]
fn a_slow_start_is_no_fault() {
    // The first process reads nothing until five minutes have passed, which is far more than a probe is given.
    let slow = Script::speaking(&BOTH).on("START", |turn| drop(turn.journal().wait_for("CLOCK")));
    let server = sound(slow, &BOTH, Style::Bare).stdio();
    let paused = server.spawn_paused(&format!("check SERVER --strict --timeout 10m {UNTIMED}"));
    paused.after(&["server/discover"]).jump().wait().exits(0).says("(2026-07-28, 2025-11-25; stdio)");
}

#[test]
fn a_read_that_outlasts_the_timeout_is_no_fault_and_blocks_no_probe() {
    // The process takes no other step until a later one has been probed.
    let stuck = Script::legacy().on("resources/read", |turn| {
        if turn.got.params()["uri"] != "note://one" {
            return turn.proceed();
        }
        turn.journal().wait_for(probe_value::METHOD);
    });
    let server = sound(stuck, &[LEGACY], Style::Bare).stdio();
    let line = "check SERVER --only jsonrpc-answers --timeout 300s";
    server.run_out_of_time(line, "resources/read").exits(0).says("1 passed");
}

#[test]
fn a_server_that_cannot_be_checked_has_no_verdict() {
    let port = ClosedPort::new();
    let unreachable = mcpcli(&format!("check http://{}/mcp", port.address)).exits(3);
    let unauthorized = Script::legacy().responding("*", 401, &[], "").http().run("check SERVER").exits(4);
    let mute = Script::legacy().on("*", |_| {}).http().run("check SERVER --timeout 200ms").exits(5);
    assert_eq!([unreachable.stdout, unauthorized.stdout, mute.stdout], [""; 3]);
}

#[test]
fn a_recorded_check_gets_the_verdicts_of_the_live_one() {
    let server = Script::speaking(&BOTH).streaming().http();
    let verdicts = |line| {
        let report = server.run(line).exits(1).json();
        Vec::from_iter(
            report["rules"].as_array().unwrap().iter().map(|rule| format!("{} {}", rule["id"], rule["verdict"])),
        )
    };
    assert_eq!(
        verdicts("check SERVER --json --record run.jsonl"),
        verdicts("check --trace run.jsonl --json --skip client-*")
    );
}

#[test]
fn the_demo_is_clean_on_both_transports_in_every_revision() {
    let demo = Demo::listen();
    let pins = REVISIONS.map(|revision| format!("--protocol {revision}")).into_iter().chain([String::new()]);
    let lines = pins.flat_map(|pin| ["demo", &demo.url].map(|server| format!("check {server} {pin}")));
    let calls = "--call get_time --call 'calculate expression=1+2'";
    in_turns(lines, |line| {
        mcpcli(&format!("{line} --strict --timeout 5m {UNTIMED} {calls}")).exits(0).says("0 failed, 0 warned")
    });
}

#[test]
fn a_get_whose_connection_is_closed_is_not_answered() {
    let server = Script::legacy().on("GET", |turn| turn.hang_up("")).http();
    server.run("check SERVER --strict --only http-get-answered").exits(1).says("closed before any response");
}

#[test]
fn an_undecoded_name_is_a_note_where_every_listed_name_is_ascii() {
    let script = Script::modern().on("tools/call", |turn| match turn.got.header("mcp-name") {
        Some(name) if name.starts_with("=?") => turn.refuse(400, turn.got.id().clone(), -32020, "Header mismatch"),
        _ => turn.proceed(),
    });
    script.http().run("check SERVER --strict --only http-header-base64").exits(0).says("1 noted");
}
