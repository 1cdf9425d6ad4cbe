//! `--timeout`, `--max-time` and Ctrl-C cancel a request as its revision prescribes.

use nix::sys::signal::Signal;

use crate::support::*;

/// Servers that never answer a call, each with whether a closed connection is what cancels it.
fn silent_servers() -> Vec<(Server, bool)> {
    let silent = |revision| Script::speaking(&[revision]).on("tools/call", |_| {});
    let both = |revision| [(silent(revision).stdio(), false), (silent(revision).http(), revision == MODERN)];
    REVISIONS.into_iter().flat_map(both).chain([(silent("2024-11-05").legacy_sse(), false)]).collect()
}

#[track_caller]
fn assert_cancelled(server: &Server, by_closing: bool) {
    let call = server.only("tools/call");
    if by_closing {
        eventually("the call to be closed", || server.all("CLOSED").into_iter().find(|got| got.id() == call.id()));
        assert_eq!(server.count("notifications/cancelled"), 0);
    } else {
        assert_eq!(server.wait_for("notifications/cancelled").params()["requestId"], *call.id());
    }
}

#[test]
fn ctrl_c_cancels_the_call() {
    for (server, by_closing) in silent_servers() {
        let running = server.command(ECHO).spawn();
        server.wait_for("tools/call");
        running.signal(Signal::SIGINT);
        running.wait().fails(130, "interrupted");
        assert_cancelled(&server, by_closing);
    }
}

#[test]
fn the_timeout_cancels_the_call() {
    each(silent_servers(), |(server, by_closing)| {
        server
            .run_out_of_time("call SERVER echo --timeout 300s", "tools/call")
            .says("no reply to tools/call")
            .fails(5, "timeout");
        assert_cancelled(&server, by_closing);
    });
}

#[test]
fn a_call_that_is_never_answered() {
    let server = Script::legacy().on("tools/call", |_| {}).http();
    let running = server.command(ECHO).spawn();
    server.wait_for("tools/call");
    running.signal(Signal::SIGINT);
    snapshot!(
        running.wait(),
        server.run_out_of_time("call SERVER echo --timeout 300s", "tools/call").says("no reply to tools/call")
    );
}

#[test]
fn progress_starts_the_timeout_again_and_max_time_ends_the_call() {
    let script = Script::modern().on("tools/call", |turn| {
        for done in 1..=2 {
            eventually("the clock to move", || (turn.journal().count("CLOCK") >= done as usize).then_some(()));
            turn.progress(done, 3);
        }
    });
    let server = script.stdio();
    let paused = server.spawn_paused("call SERVER echo -q --timeout 100s --max-time 300s");
    server.wait_for("tools/call");
    let paused = paused.advance(80).after(&[r#""progress":1"#]).advance(80).after(&[r#""progress":2"#]);
    snapshot!(paused.jump().wait().fails(5, "timeout").says("tools/call did not finish"));
    assert_cancelled(&server, false);
}

#[test]
fn the_handshake_is_never_cancelled() {
    let server = Script::legacy().on("initialize", |_| {}).http();
    let running = server.command("init SERVER").spawn();
    server.wait_for("initialize");
    running.signal(Signal::SIGINT);
    running.wait().fails(130, "interrupted");
    server.wait_for("CLOSED");
    assert_eq!(server.count("notifications/cancelled"), 0);
}
