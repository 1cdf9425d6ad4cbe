//! Finding the transport and the revision from how a server behaves.

mod offer;
mod retreat;

use crate::support::*;

#[test]
fn every_revision_is_found_on_every_transport() {
    for revision in REVISIONS {
        let script = Script::speaking(&[revision]);
        for server in [script.clone().stdio(), script.clone().http(), script.streaming().http()] {
            assert_eq!(server.run("init SERVER --json").json()["protocolVersion"], revision);
            server.run("call SERVER echo text=hi").prints("hi\n");
            assert_eq!(server.count("tools/call"), 1);
        }
    }
}

#[test]
fn the_old_transport_is_found_whatever_its_path() {
    let server = Script::speaking(&["2024-11-05"]).at("/mcp").legacy_sse();
    snapshot!(server.run("call SERVER echo text=hi").warns());
    assert_eq!(server.run("init SERVER --json").json()["transport"], "sse");
    server.run("call SERVER echo text=hi --transport sse").prints("hi\n");
}

#[track_caller]
fn agreed(server: &Server) -> Value {
    server.run("init SERVER --json").exits(0).never_says("warning").json()["protocolVersion"].take()
}

#[test]
fn the_url_says_nothing_about_the_transport() {
    assert_eq!(Script::legacy().at("/sse").http().run("init SERVER --json").json()["transport"], "http");
}

#[test]
fn a_server_of_both_eras_gets_the_newest_or_the_pinned_one() {
    let server = Script::speaking(&REVISIONS).http();
    assert_eq!(agreed(&server), MODERN);
    server.clear();
    server.run("init SERVER --protocol 2025-03-26").exits(0);
    assert_eq!(server.steps(), ["initialize", "notifications/initialized", "ping", "DELETE"]);
    assert_eq!(server.only("initialize").params()["protocolVersion"], "2025-03-26");
}

#[test]
fn a_probe_may_be_refused_in_any_shape() {
    let shapes: [fn(&mut Turn); 7] = [
        |turn| turn.error(-32601, "Method not found"),
        |turn| turn.refuse(400, Value::Null, -32000, "Bad Request: Server not initialized"),
        |turn| turn.respond(400, &[JSON], r#"{"detail":"bad request"}"#),
        |turn| turn.respond(404, &[TEXT], "Session not found"),
        |turn| turn.respond(401, &[TEXT], "Unauthorized"),
        |turn| turn.respond(403, &[TEXT], "Forbidden"),
        |turn| turn.respond(500, &[JSON], r#"{"cause":null,"stackTrace":[]}"#),
    ];
    for shape in shapes {
        assert_eq!(agreed(&Script::legacy().on("server/discover", shape).http()), LEGACY);
    }
}

#[test]
fn a_probe_may_be_ignored() {
    let script = Script::legacy().on("server/discover", |_| {});
    each([script.clone().stdio(), script.http()], |server| assert_eq!(agreed(&server), LEGACY));
}

#[test]
fn a_late_answer_to_the_probe_is_honoured() {
    let script = Script::modern().on("server/discover", |turn| {
        turn.journal().wait_for("initialize");
        turn.proceed();
    });
    assert_eq!(agreed(&script.stdio()), MODERN);
}

#[test]
fn a_probe_that_kills_the_server() {
    let script = Script::legacy().on("server/discover", |turn| {
        turn.stderr("Error: ExpectedInitializeRequest\n");
        turn.exit(1);
    });
    let server = script.stdio();
    snapshot!(server.run(ECHO).warns());
    assert_eq!((server.count("START"), server.count("tools/call")), (2, 1));
}

#[test]
fn a_crash_in_discovery_is_the_cause_when_there_is_no_handshake() {
    let refusals: [fn(&mut Turn); 2] = [|turn| turn.error(-32601, "Method not found"), |turn| turn.proceed()];
    for refusal in refusals {
        let script = Script::modern().on("initialize", refusal);
        let crashing = script.clone().on("server/discover", |turn| {
            turn.stderr("KeyError: 'capabilities'\n");
            turn.exit(1);
        });
        crashing.stdio().run(ECHO).fails(3, "server-exited").says("KeyError").says("initialize failed");
        let dropping = script.on("server/discover", |turn| turn.hang_up(""));
        dropping.http().run(ECHO).fails(3, "connection-lost").says("initialize");
    }
}

#[test]
fn a_refused_handshake_after_a_deadly_probe_shows_both() {
    let script = Script::legacy().on("server/discover", |turn| turn.exit(1));
    let server = script.on("initialize", |turn| turn.error(-32603, "API_KEY is not set")).stdio();
    server.run(ECHO).fails(3, "handshake-refused").says("API_KEY is not set").says("status 1");
}

#[test]
fn a_version_listed_in_plain_text_is_tried() {
    let script = Script::speaking(&["2025-03-26"]).on("initialize", |turn| {
        if turn.got.params()["protocolVersion"] == "2025-03-26" {
            turn.proceed();
        } else {
            turn.respond(400, &[TEXT], "Unsupported protocol version. Supported: 2024-11-05, 2025-03-26");
        }
    });
    assert_eq!(agreed(&script.http()), "2025-03-26");
}

#[test]
fn an_unpublished_version() {
    let answering = |version: &'static str| {
        Script::legacy()
            .edit("initialize", move |reply| reply["result"]["protocolVersion"] = json!(version))
            .http()
            .run(ECHO)
    };
    snapshot!(answering("2025-01-15").warns(), answering("1.0").warns());
}

#[test]
fn no_revision_in_common() {
    let stateless = Script::modern().on("*", |turn| {
        let error = json!({"code": -32022, "message": "Unsupported", "data": {"supported": ["2099-01-01"]}});
        turn.respond(400, &[JSON], json!({"jsonrpc": "2.0", "id": turn.got.id(), "error": error}).to_string());
    });
    let shaking = Script::legacy().edit("initialize", |reply| reply["result"]["protocolVersion"] = json!("2099-01-01"));
    snapshot!(
        [stateless, shaking].map(|script| script
            .http()
            .run("init SERVER")
            .fails(3, "unsupported-version")
            .never_says("wants a session"))
    );
}

#[test]
fn a_pinned_revision_that_the_server_lacks() {
    snapshot!(
        Script::legacy().http().run("init SERVER --protocol 2025-03-26").fails(3, "unsupported-version"),
        Script::modern().http().run("init SERVER --protocol 2025-11-25").fails(3, "unsupported-version"),
        Script::legacy().http().run("init SERVER --protocol 2026-07-28").exits(3).says("--protocol"),
        Script::legacy().stdio().run("init SERVER --protocol 2026-07-28").exits(3).says("--protocol"),
    );
}

#[test]
fn the_probe_and_the_handshake_are_both_refused() {
    let server = Script::legacy().on("initialize", |turn| turn.error(-32603, "the database is down")).stdio();
    snapshot!(server.run("init SERVER").fails(3, "handshake-refused"));
}

#[test]
fn an_old_stream_that_answers_post() {
    let script = Script::legacy().on("*", |turn| {
        if turn.got.verb == "POST" && turn.got.path() == "/sse" {
            turn.write("event: endpoint\ndata: /messages\n\n");
        } else {
            turn.proceed();
        }
    });
    snapshot!(script.legacy_sse().run(ECHO).warns());
}

#[test]
fn the_wrong_transport_is_pinned() {
    snapshot!(
        Script::legacy().legacy_sse().run("init SERVER --transport http").fails(3, "http-method-not-allowed"),
        Script::legacy().http().run("init SERVER --transport sse").fails(3, "http-method-not-allowed"),
    );
}

#[test]
fn a_slow_stateless_server_that_knows_no_initialize_is_waited_for() {
    let answer_after_two_steps = |turn: &mut Turn| {
        eventually("the second step of the clock", || turn.journal().all("CLOCK").into_iter().nth(1));
        turn.proceed();
    };
    let script = Script::modern().on("initialize", |turn| turn.error(-32601, "Method not found"));
    let server = script.on("server/discover", answer_after_two_steps).http();
    let racing = server.spawn_paused(ECHO).after(&["server/discover"]).advance(2);
    racing.after(&["Method not found"]).advance(30).wait().prints(
        "hi
",
    );
}
