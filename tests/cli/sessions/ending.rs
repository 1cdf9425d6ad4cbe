//! A session is ended only after a round trip has shown that the server is done with every message.

use nix::sys::signal::Signal;

use crate::support::*;

/// The last messages and DELETEs that the server got, without the traffic of its streams.
fn last_steps(server: &Server, count: usize) -> Vec<String> {
    let mut steps = server.steps();
    steps.retain(|step| step != "GET" && step != "CLOSED");
    steps.split_off(steps.len() - count)
}

#[test]
fn a_notification_is_followed_by_a_ping() {
    let server = Script::legacy().http();
    server.run("init SERVER").exits(0);
    assert_eq!(last_steps(&server, 3), ["notifications/initialized", "ping", "DELETE"]);
    server.run("raw SERVER notifications/roots/list_changed").exits(0);
    assert_eq!(last_steps(&server, 3), ["notifications/roots/list_changed", "ping", "DELETE"]);
}

#[test]
fn the_stream_of_the_old_transport_is_closed_after_a_ping_too() {
    let server = Script::legacy().legacy_sse();
    server.run("init SERVER --transport sse").exits(0);
    assert_eq!(last_steps(&server, 2), ["notifications/initialized", "ping"]);
}

#[test]
fn there_is_no_ping_after_a_round_trip_or_without_a_session() {
    let asking = Script::legacy().on("tools/call", |turn| {
        turn.ask("ping", json!({}));
        turn.proceed();
    });
    for server in [Script::legacy().http(), Script::legacy().legacy_sse(), asking.http()] {
        server.run(ECHO).exits(0);
        assert_eq!(server.count("ping"), 0);
    }
    for server in [Script::legacy().stdio(), Script::modern().http()] {
        server.run("init SERVER").exits(0);
        assert_eq!((server.count("ping"), server.count("server/discover")), (0, 1));
    }
}

#[test]
fn a_cancellation_is_followed_by_a_ping() {
    let server = Script::legacy().on("tools/call", |_| {}).http();
    let running = server.command(ECHO).spawn();
    server.wait_for("tools/call");
    running.signal(Signal::SIGINT);
    running.wait().exits(130);
    assert_eq!(last_steps(&server, 3), ["notifications/cancelled", "ping", "DELETE"]);
}

#[test]
fn a_daemon_cancels_what_is_in_flight_before_it_ends_the_session() {
    let server = Script::legacy().on("tools/call", |_| {}).http();
    server.run("open SERVER --as it").exits(0);
    let call = server.command("call @it echo").spawn();
    server.wait_for("tools/call");
    server.run("close @it").exits(0);
    call.wait().exits(3);
    assert_eq!(last_steps(&server, 3), ["notifications/cancelled", "ping", "DELETE"]);
}

#[test]
fn any_response_to_the_ping_will_do() {
    let server = Script::legacy().responding("ping", 500, &[], "").http();
    server.run("init SERVER").exits(0).never_says("warning");
    assert_eq!(last_steps(&server, 2), ["ping", "DELETE"]);
}

#[test]
fn the_session_of_a_busy_server_is_left_to_expire() {
    let server = Script::legacy().on("ping", |_| {}).http();
    server.run_out_of_time("init SERVER", "ping").exits(0);
    assert_eq!(server.count("DELETE"), 0);
}
