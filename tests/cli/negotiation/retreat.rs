//! Doing without what a server refuses, and naming the suspect where a call cannot be sent again.

use crate::support::*;

const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

fn declared(got: &Received) -> Value {
    got.params().get("capabilities").unwrap_or(&got.params()["_meta"][CAPABILITIES]).clone()
}

/// A server that refuses a step when the capabilities have something at this JSON pointer.
fn refusing(script: Script, step: &'static str, pointer: &'static str) -> Script {
    script.on(step, move |turn| match declared(&turn.got).pointer(pointer) {
        Some(_) => turn.error(-32602, "Unrecognized field in ClientCapabilities"),
        None => turn.proceed(),
    })
}

#[test]
fn a_refused_handshake_keeps_as_many_capabilities_as_the_server_takes() {
    let rows = [
        ("/elicitation/form", json!({"sampling": {}, "elicitation": {}})),
        ("/elicitation", json!({"sampling": {}})),
        ("/sampling", json!({})),
    ];
    for (pointer, kept) in rows {
        let script = refusing(Script::legacy(), "initialize", pointer);
        for server in [script.clone().stdio(), script.http()] {
            server.run(ECHO).warns().says("hi\n").says("initialize was refused (Unrecognized field");
            assert_eq!(declared(server.all("initialize").last().unwrap()), kept);
        }
    }
}

#[test]
fn a_server_that_dies_of_a_capability_is_started_again_without_it() {
    let script = Script::legacy().on("initialize", |turn| {
        if declared(&turn.got).get("elicitation").is_none() {
            return turn.proceed();
        }
        turn.stderr("Error: unknown field `elicitation`\n");
        turn.exit(1);
    });
    script.stdio().run(ECHO).warns().says("hi\n").says("accepted with no elicitation or extensions");
}

#[test]
fn a_stateless_server_gets_fewer_capabilities_whichever_request_it_refuses() {
    for step in ["server/discover", "tools/list"] {
        let script = refusing(Script::modern(), step, "/elicitation/url");
        for server in [script.clone().stdio(), script.http()] {
            server.run(ECHO).warns().says("hi\n").says(&format!("{step} was refused"));
            assert_eq!(declared(&server.only("tools/call")), json!({"sampling": {}, "elicitation": {}}));
        }
    }
}

#[test]
fn a_stateless_refusal_under_status_400_is_retreated_from_too() {
    let script = Script::modern().on("tools/list", |turn| match declared(&turn.got).get("elicitation") {
        Some(_) => turn.refuse(400, turn.got.id().clone(), -32602, "unknown field `elicitation`"),
        None => turn.proceed(),
    });
    script.http().run(ECHO).warns().says("hi\n");
}

#[test]
fn when_retreating_does_not_help_the_first_error_is_reported() {
    let script = Script::legacy()
        .once("initialize", |turn| turn.error(-32603, "the database is down"))
        .on("initialize", |turn| turn.error(-32600, "already initialized"));
    script.stdio().run(ECHO).exits(3).says("the database is down").never_says("already").never_says("warning");
}

#[test]
fn a_refused_call_is_not_sent_again_and_names_the_flag_that_helps() {
    let refuses_meta = Script::legacy().on("tools/call", |turn| match turn.got.params().get("_meta") {
        Some(_) => turn.error(-32602, "No such tool"),
        None => turn.proceed(),
    });
    let refuses_tasks = refusing(Script::modern(), "tools/call", "/extensions");
    for (script, flag) in [(refuses_meta, "--no-progress"), (refuses_tasks, "--no-capabilities")] {
        let server = script.stdio();
        server.run(ECHO).exits(1).says("_meta").says(flag);
        assert_eq!(server.count("tools/call"), 1);
        server.run(&format!("{ECHO} {flag}")).prints("hi\n");
    }
}

#[test]
fn a_list_that_is_refused_names_the_meta_that_the_user_added() {
    let server = Script::legacy().responding("tools/list", 422, &[TEXT], "invalid type: map").http();
    server.run("list SERVER tools --meta a=b").says("try without --meta");
    server.run("list SERVER tools").never_says("suspect");
}

#[test]
fn an_error_about_an_argument_has_no_suspect() {
    let script = Script::legacy().on("tools/call", |turn| turn.error(-32602, "'text' is too short"));
    script.stdio().run(ECHO).exits(1).never_says("suspect");
}

#[test]
fn only_a_large_request_is_suspected_for_its_size() {
    let server = Script::legacy().on("tools/call", |turn| turn.exit(0)).stdio();
    server.run(&format!("{ECHO}{}", "x".repeat(5000))).exits(3).says("the request's size");
    server.run(ECHO).exits(3).never_says("suspect");
}

fn open_streams(turn: &Turn) -> usize {
    let closed = turn.journal().all("CLOSED").iter().filter(|got| got.verb == "GET").count();
    turn.journal().count("GET").saturating_sub(closed)
}

/// Runs a call, and lets time pass after each of so many pings.
fn run_stalled(server: &Server, pings: usize) -> Outcome {
    let mut paused = server.spawn_paused(ECHO);
    for sent in 1..=pings {
        eventually("a ping", || (server.count("ping") >= sent).then_some(()));
        paused = paused.advance(16);
    }
    paused.wait()
}

#[test]
fn a_get_stream_that_blocks_posts_is_closed() {
    let script = Script::legacy().streaming().on("*", |turn| {
        if turn.got.verb == "POST" {
            eventually("the stream to close", || (open_streams(turn) == 0).then_some(()));
        }
        turn.proceed();
    });
    let server = script.http();
    run_stalled(&server, 2).warns().says("hi\n").says("while the optional GET stream is open");
    assert_eq!(server.count("tools/call"), 1);

    server.clear();
    server.run(&format!("{ECHO} --no-get-stream")).prints("hi\n");
    assert_eq!(server.count("GET"), 0);
}

#[test]
fn a_server_that_was_only_busy_gets_its_stream_back_and_no_warning() {
    let script = Script::legacy().streaming().on("*", |turn| {
        if turn.got.step == "ping" {
            turn.journal().wait_for("CLOSED");
        }
        turn.proceed();
    });
    let server = script.http();
    run_stalled(&server, 1).exits(0).says("hi\n").never_says("warning");
    assert_eq!(server.count("GET"), 2);
}

#[test]
fn the_stream_stays_open_however_long_a_tool_keeps_its_server_busy() {
    let server = Script::legacy().streaming().on("tools/call", |_| {}).http();
    server.run_out_of_time(ECHO, "tools/call").exits(5).never_says("GET");
    assert_eq!(server.count("GET"), 1);
}

#[test]
fn a_get_that_is_never_answered_is_not_waited_for() {
    Script::legacy().on("GET", |_| {}).http().run(ECHO).warns().says("hi\n").says("GET has had no response");
}

#[test]
fn a_get_that_ends_its_session_is_left_out() {
    let script = Script::legacy().responding("GET", 500, &[], "").on("tools/call", |turn| {
        let session = turn.got.header("mcp-session-id");
        let has_ended = turn.journal().all("GET").iter().any(|get| get.header("mcp-session-id") == session);
        if has_ended { turn.respond(404, &[], "") } else { turn.proceed() }
    });
    let server = script.http();
    server.run(ECHO).exits(0).says("hi\n").says("optional GET stream had failed or ended");
    assert_eq!(server.count("GET"), 2);
}

#[test]
fn a_tool_that_is_added_late_is_waited_for_only_if_the_list_may_change() {
    let late = Script::legacy().once("tools/list", |turn| turn.result(json!({"tools": []})));
    let server = late.capabilities(json!({"tools": {"listChanged": true}})).stdio();
    server.run(ECHO).prints("hi\n");

    let server = Script::legacy().stdio();
    server.run("call SERVER other").fails(2, "unknown-name");
    assert_eq!(server.count("tools/list"), 1);
}
