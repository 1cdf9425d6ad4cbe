//! Sessions on Streamable HTTP: their headers, rotation, expiry and end.

mod ending;
mod renewal;

use crate::support::*;

fn sessions_of(server: &Server, step: &str) -> Vec<String> {
    server.all(step).iter().map(|got| got.header("mcp-session-id").unwrap_or("none").to_owned()).collect()
}

#[test]
fn the_session_and_the_version_go_with_every_later_request() {
    let server = Script::speaking(&["2025-06-18"]).http();
    server.run(ECHO).prints("hi\n");
    assert_eq!(sessions_of(&server, "initialize"), ["none"]);
    for step in ["notifications/initialized", "tools/list", "tools/call", "DELETE"] {
        assert_eq!(sessions_of(&server, step), ["session-1"]);
        assert_eq!(server.only(step).header("mcp-protocol-version"), Some("2025-06-18"));
    }
}

#[test]
fn a_post_has_the_headers_that_strict_servers_and_cdns_want() {
    let server = Script::legacy().http();
    server.run(ECHO).prints("hi\n");
    let call = server.only("tools/call");
    assert_eq!(call.header("accept"), Some("application/json, text/event-stream"));
    assert_eq!(call.header("content-type"), Some("application/json"));
    assert_eq!(call.header("accept-encoding"), Some("identity"));
    assert_eq!(call.header("user-agent"), Some(concat!("mcpcli/", env!("CARGO_PKG_VERSION"))));
}

#[test]
fn the_newest_session_id_wins() {
    let script = Script::legacy().on("tools/list", |turn| {
        turn.start_session();
        turn.proceed();
    });
    let server = script.http();
    server.run(ECHO).prints("hi\n");
    assert_eq!([sessions_of(&server, "tools/call"), sessions_of(&server, "DELETE")], [["session-2"]; 2]);
}

#[test]
fn an_expired_session_is_renewed() {
    let script = Script::legacy().once("tools/call", |turn| {
        turn.forget_sessions();
        turn.proceed();
    });
    let server = script.http();
    server.run(ECHO).prints("hi\n");
    assert_eq!(sessions_of(&server, "initialize"), ["none", "none"]);
    assert_eq!(sessions_of(&server, "tools/call"), ["session-1", "session-2"]);
}

#[test]
fn replicas_that_do_not_share_sessions() {
    let server =
        Script::legacy().on("tools/list", |turn| turn.refuse(404, Value::Null, -32001, "Session not found")).http();
    snapshot!(server.run(ECHO).fails(3, "session-lost"));
    assert_eq!(server.count("initialize"), 2);
}

#[test]
fn a_dead_session_under_the_wrong_status() {
    snapshot!([400, 503].map(|status| {
        let script = Script::legacy().on("*", move |turn| {
            if turn.got.header("mcp-session-id") == Some("session-1") && turn.got.is_request() {
                turn.refuse(status, Value::Null, -32000, "No valid session ID provided");
            } else {
                turn.proceed();
            }
        });
        script.http().run(ECHO).warns()
    }));
}

#[test]
fn a_tool_that_fails_with_the_word_session_is_not_run_again() {
    let server = Script::legacy().responding("tools/call", 400, &[TEXT], "The browser session has crashed").http();
    server.run(ECHO).exits(3);
    assert_eq!((server.count("initialize"), server.count("tools/call")), (1, 1));
}

#[test]
fn a_session_header_that_a_proxy_drops() {
    let script = Script::legacy().on("*", |turn| {
        turn.got.headers.retain(|(name, _)| name != "mcp-session-id");
        turn.proceed();
    });
    snapshot!(script.http().run(ECHO).exits(3).says("drop").never_says("replicas").never_says("warning"));
}

#[test]
fn the_cookie_of_a_load_balancer_is_sent_back() {
    let script = Script::legacy().on("initialize", |turn| {
        turn.set_header("Set-Cookie", "route=b; Path=/");
        turn.proceed();
    });
    let server = script.http();
    server.run(ECHO).prints("hi\n");
    assert_eq!(server.only("tools/call").header("cookie"), Some("route=b"));
}

#[test]
fn a_session_is_deleted_after_a_failure_too_and_delete_may_be_refused() {
    let server = Script::legacy().responding("DELETE", 405, &[], "").http();
    server.run(ECHO).prints("hi\n");
    server.run("call SERVER absent").exits(2);
    assert_eq!(sessions_of(&server, "DELETE"), ["session-1", "session-2"]);
}

#[test]
fn a_stateless_server_gets_no_session_no_get_and_no_delete() {
    let script = Script::modern().on("*", |turn| {
        turn.set_header("Mcp-Session-Id", "stray");
        turn.proceed();
    });
    let server = script.http();
    server.run("call SERVER echo --protocol 2026-07-28").prints("echo\n");
    assert_eq!(server.steps(), ["server/discover", "tools/list", "tools/call"]);
    assert_eq!(sessions_of(&server, "*"), ["none"; 3]);
}

#[test]
fn a_tool_that_misses_a_session_of_its_own_is_not_run_again() {
    let refuse = |turn: &mut Turn| turn.refuse(404, turn.got.id().clone(), -32603, "Browser session not found");
    let server = Script::legacy().on("tools/call", refuse).http();
    server.run(ECHO).exits(1).says("Browser session not found");
    assert_eq!((server.count("initialize"), server.count("tools/call")), (1, 1));
}

fn losing_the_session_at(step: &'static str, script: Script) -> Script {
    script.once(step, |turn| {
        turn.forget_sessions();
        turn.proceed();
    })
}

#[test]
fn a_new_session_is_subscribed_and_listed_again() {
    let script = Script::legacy().streaming().capabilities(json!({"tools": {}, "resources": {"subscribe": true}}));
    let server = losing_the_session_at("ping", script).returning("resources/subscribe", json!({})).http();
    server.command("repl SERVER").stdin("echo\nwatch x://a\nping\necho\n").run().exits(0);
    assert_eq!(sessions_of(&server, "resources/subscribe").last().unwrap(), "session-2");
    assert_eq!(sessions_of(&server, "tools/list"), ["session-1", "session-2"]);
}

#[test]
fn a_new_session_under_another_revision_is_not_used() {
    let script = losing_the_session_at("tools/call", Script::legacy()).on("initialize", |turn| {
        let mut reply = turn.answer();
        if turn.journal().count("initialize") > 1 {
            reply["result"]["protocolVersion"] = json!("2025-03-26");
        }
        turn.start_session();
        turn.reply(reply);
    });
    let server = script.http();
    server.run(ECHO).fails(3, "session-lost").says("now speaks 2025-03-26");
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_cursor_is_not_carried_into_a_new_session() {
    let script = Script::legacy().on("tools/list", |turn| match turn.journal().count("tools/list") {
        1 => {
            turn.forget_sessions();
            turn.result(json!({"tools": [{"name": "old", "inputSchema": {"type": "object"}}], "nextCursor": "c"}));
        }
        _ => turn.proceed(),
    });
    let server = script.http();
    server.run("list SERVER tools").exits(0).says("echo").never_says("old");
    let cursors = Vec::from_iter(server.all("tools/list").iter().map(|got| got.params().get("cursor").is_some()));
    assert_eq!(cursors, [false, true, false]);
}

#[test]
fn the_version_goes_with_posts_on_the_old_transport_too() {
    let server = Script::legacy().legacy_sse();
    server.run(ECHO).exits(0);
    assert_eq!(server.only("tools/call").header("mcp-protocol-version"), Some(LEGACY));
}

#[test]
fn the_client_show_and_replay_all_pass_over_a_repeated_reply() {
    let repeats =
        [json!({"result": {"content": [], "isError": true}}), json!({"error": {"code": 1, "message": "old"}})];
    for repeat in repeats {
        let script = Script::legacy().on("tools/call", move |turn| {
            let mut stale = repeat.clone();
            stale["jsonrpc"] = json!("2.0");
            stale["id"] = turn.journal().only("tools/list").id().clone();
            turn.send(stale);
            turn.proceed();
        });
        let server = script.http();
        assert_eq!(server.run(&format!("{ECHO} --record run.jsonl")).exits(0).stdout, "hi\n");
        let shown = server.run("show run.jsonl --json").stdout;
        let rows = shown.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let calls = Vec::from_iter(rows.filter(|row| row["type"] == "call" && row["method"] == "tools/call"));
        assert_eq!((calls.len(), &calls[0]["outcome"]), (1, &json!("ok")));
        let replay = format!("call '{} replay run.jsonl' echo text=hi", env!("CARGO_BIN_EXE_mcpcli"));
        assert_eq!(server.run(&replay).exits(0).stdout, "hi\n");
    }
}
