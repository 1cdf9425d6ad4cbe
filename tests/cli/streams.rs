//! Event streams: every legal form of SSE, resumption, the GET stream, pings, and the old HTTP+SSE transport.

use crate::support::*;

#[test]
fn legal_sse_gets_no_warning() {
    let forms = [
        "data: {REST\n\n",
        "data:{REST\r\r",
        "event: message\r\ndata: {REST\r\n\r\n",
        "\u{feff}data: {REST\n\n",
        ": a comment\n\nid: 1\nretry: 10\ndata:\n\ndata: {REST\n\n",
        "data: {\n: between\ndata: REST\n\n",
        "event: heartbeat\ndata: tick\n\nunknown: field\ndata: {REST\n\n",
    ];
    each(forms, |form| {
        // Each byte is a chunk of its own, and the stream stays open after the reply.
        let script = Script::legacy().on("tools/call", move |turn| {
            for byte in form.replace("REST", &turn.answer().to_string()[1..]).bytes() {
                turn.write([byte]);
            }
        });
        script.http().run("call SERVER echo text=é").prints("é\n");
    });
}

#[test]
fn a_ping_is_answered_while_the_stream_is_open_on_every_transport() {
    let script = Script::legacy().on("tools/call", |turn| {
        let pong = turn.ask("ping", json!({}));
        let unknown = turn.ask("acme/unknown", json!({}));
        turn.result(text(&format!("{} {}", pong["result"], unknown["error"]["code"])));
    });
    for server in [script.clone().stdio(), script.clone().http(), script.legacy_sse()] {
        assert_eq!(server.run(ECHO).exits(0).stdout, "{} -32601\n");
    }
}

#[test]
fn a_request_on_the_get_stream_is_answered() {
    let script = Script::legacy().streaming().on("tools/call", |turn| {
        turn.push(json!({"jsonrpc": "2.0", "id": 77, "method": "ping"}));
        turn.journal().wait_for("REPLY");
        turn.proceed();
    });
    let server = script.http();
    server.run(ECHO).prints("hi\n");
    assert_eq!(server.only("REPLY").message, json!({"jsonrpc": "2.0", "id": 77, "result": {}}));
    assert_eq!(server.only("GET").header("accept"), Some("text/event-stream"));
}

/// A server that cuts the stream of a call after a priming event, and answers GETs that resume it with `resume`.
fn resumable(resume: fn(&mut Turn, &str)) -> Server {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.write("id: e1\nretry: 1\ndata:\n\n");
        turn.hang_up("");
    });
    let get = move |turn: &mut Turn| match turn.got.header("last-event-id").map(String::from) {
        Some(last) => resume(turn, &last),
        None => turn.proceed(),
    };
    script.on("GET", get).http()
}

#[test]
fn a_stream_is_resumed_as_often_as_it_ends() {
    let server = resumable(|turn, last| {
        let reply = json!({"jsonrpc": "2.0", "id": turn.journal().only("tools/call").id(), "result": text("resumed")});
        turn.write(if last == "e1" { "id: e2\ndata:\n\n".to_owned() } else { format!("id: e3\ndata: {reply}\n\n") });
        turn.end_stream();
    });
    server.run(ECHO).prints("resumed\n");
    let gets = server.all("GET");
    assert_eq!(Vec::from_iter(gets.iter().filter_map(|get| get.header("last-event-id"))), ["e1", "e2"]);
    assert!(gets.iter().all(|get| get.header("mcp-session-id") == Some("session-1")));
}

#[test]
fn a_resumption_that_is_refused_does_not_repeat_the_call() {
    let server = resumable(|turn, _| turn.refuse(404, Value::Null, -32001, "Session not found"));
    snapshot!(server.run(ECHO).fails(3, "connection-lost"));
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_stateless_stream_is_not_resumed() {
    let script = Script::modern().on("tools/call", |turn| {
        turn.write("id: e1\ndata:\n\n");
        turn.end_stream();
    });
    let server = script.http();
    snapshot!(server.run(ECHO).fails(3, "connection-lost"));
    assert_eq!((server.count("GET"), server.count("tools/call")), (0, 1));
}

#[test]
fn an_idle_stream_that_is_cut() {
    let script = Script::legacy().on("tools/call", |turn| {
        // The answer to the ping shows that the client has started to count the silence.
        turn.ask("ping", json!({}));
        turn.journal().wait_for("CLOCK");
        turn.hang_up("");
    });
    let server = script.http();
    let paused = server.spawn_paused("call SERVER echo text=hi --timeout 600s");
    server.wait_for("REPLY");
    snapshot!(paused.jump().wait().fails(3, "connection-lost").says("idle"));
}

#[test]
fn a_buffered_stream() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.set_header("Server", "nginx");
        turn.open_stream();
    });
    let server = script.http();
    let paused = server.spawn_paused("call SERVER echo --timeout 300s").after(&["nginx"]);
    snapshot!(paused.jump().wait().fails(5, "stream-buffered"));
}

#[test]
fn an_old_endpoint_that_lost_its_prefix() {
    let script = Script::legacy().at("/team/sse").on("*", |turn| match turn.got.path() {
        "/messages" => turn.respond(404, &[TEXT], "Not Found"),
        "/team/messages" => turn.respond(202, &[], ""),
        _ => turn.proceed(),
    });
    snapshot!(script.legacy_sse().run(ECHO).fails(3, "sse-endpoint").says("/team/messages"));
}

#[test]
fn an_old_endpoint_that_is_only_a_query_is_resolved_against_the_stream() {
    let script = Script::legacy().on("GET", |turn| turn.write("event: endpoint\ndata: ?id=7\n\n"));
    let server = script.legacy_sse();
    server.run("init SERVER --transport sse").fails(3, "sse-endpoint");
    assert_eq!(server.only("initialize").target, "/sse?id=7");
}

#[test]
fn an_old_endpoint_on_another_origin_gets_nothing() {
    let other = Script::legacy().http();
    let event = format!("event: endpoint\ndata: {}\n\n", other.address);
    let server = Script::legacy().on("GET", move |turn| turn.write(&event)).legacy_sse();
    snapshot!(server.run("init SERVER --token token-of-the-test").fails(3, "sse-endpoint"));
    assert_eq!(other.steps(), [""; 0]);
}

#[test]
fn an_old_stream_that_never_names_its_endpoint() {
    let ended = Script::legacy().on("GET", Turn::end_stream).legacy_sse();
    let silent = Script::legacy().on("GET", Turn::open_stream).legacy_sse();
    let paused = silent.spawn_paused("init SERVER --timeout 300s").after(&[r#""status":200"#]);
    snapshot!(
        ended.run("init SERVER --transport sse").exits(3),
        paused.jump().wait().says("sent no `endpoint` event").fails(5, "stream-buffered"),
    );
}

#[test]
fn a_stateless_server_gets_no_reply_to_a_request() {
    let script = Script::modern().on("tools/call", |turn| {
        turn.send(json!({"jsonrpc": "2.0", "id": 77, "method": "ping"}));
        turn.proceed();
    });
    each([script.clone().stdio(), script.http()], |server| {
        // The ping is dealt with before the first call ends, so a reply to it would go out before the second call does.
        let outcome = server.command("repl SERVER").stdin("echo\necho\n").run().exits(0);
        assert_eq!((server.count("tools/call"), server.count("REPLY")), (2, 0));
        outcome.says("not answered");
    });
}

#[test]
fn a_retry_counts_though_its_event_is_never_ended() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.write("id: e1\ndata:\n\nretry: 600000\n");
        turn.end_stream();
    });
    let server = script.http();
    let paused = server.spawn_paused("call SERVER echo --timeout 300s").after(&["tools/call", r#""kind":"end""#]);
    // The usual pause is over after the first step, and the second gives the command a turn to act on that.
    paused.advance(100).advance(100).jump().wait().exits(5).says("no reply to tools/call");
    assert!(server.all("GET").iter().all(|get| get.header("last-event-id").is_none()));
}

#[test]
fn a_long_event_id_is_not_read_again_for_each_event() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.write(format!("id: {}{}", "x".repeat(8 << 20), "\n".repeat(200_000)));
        turn.proceed();
    });
    script.http().run(ECHO).prints("hi\n");
}

#[test]
fn an_id_that_no_header_can_carry_is_not_resumed_without_it() {
    let script = Script::legacy().streaming().on("tools/call", |turn| {
        turn.write("id: a\x01\ndata:\n\n");
        turn.end_stream();
    });
    script.http().run(ECHO).fails(3, "connection-lost");
}

#[test]
fn the_get_stream_is_opened_again_after_a_network_error() {
    let script = Script::legacy().streaming().on("GET", |turn| match turn.journal().count("GET") {
        1 => {
            turn.write("retry: 1\n\n");
            turn.end_stream();
        }
        2 => turn.hang_up(""),
        _ => turn.send(json!({"jsonrpc": "2.0", "id": 77, "method": "ping"})),
    });
    let script = script.on("tools/call", |turn| {
        turn.journal().wait_for("REPLY");
        turn.proceed();
    });
    script.http().run(ECHO).prints("hi\n");
}

#[test]
fn a_head_shows_the_accept_that_was_sent_in_place_of_none() {
    let server = Script::legacy().http();
    server.run("init SERVER -H Accept: -vv").says("accept: */*");
    assert_eq!(server.count("initialize"), 1);
    assert!(server.all("*").iter().all(|got| got.step == "CLOSED" || got.header("accept") == Some("*/*")));
}

#[test]
fn a_read_whose_stateless_stream_breaks_is_sent_again_under_a_new_id() {
    let server = Script::modern().once("resources/read", Turn::end_stream).http();
    server.run("read SERVER x://a").prints("contents of x://a\n");
    let reads = server.all("resources/read");
    assert_ne!(reads[0].id(), reads[1].id());
}
