//! `watch`, in both eras.

use std::sync::{Arc, Barrier};

use nix::sys::signal::Signal;

use crate::support::*;

fn watchable(script: Script) -> Script {
    script.capabilities(json!({"tools": {"listChanged": true}, "resources": {"subscribe": true}, "logging": {}}))
}

fn updated(uri: &str) -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/resources/updated", "params": {"uri": uri}})
}

fn acknowledge(turn: &mut Turn, granted: Value) {
    let meta = json!({"io.modelcontextprotocol/subscriptionId": turn.got.id()});
    turn.notify("notifications/subscriptions/acknowledged", json!({"_meta": meta, "notifications": granted}));
}

/// Watches until a line has this text, and stops as a user does.
fn watch_until(server: &Server, line: &str, text: &str) -> Outcome {
    let running = server.command(line).spawn();
    running.wait_for(text);
    running.signal(Signal::SIGINT);
    running.wait().exits(130).never_says("error:")
}

#[test]
fn a_subscription_is_made_again_when_a_stdio_server_dies() {
    let script = watchable(Script::legacy()).on("resources/subscribe", |turn| {
        turn.result(json!({}));
        turn.send(updated(&format!("file:///a/{}", turn.got.connection)));
        if turn.got.connection == 1 {
            turn.exit(1);
        }
    });
    let server = script.stdio();
    let outcome = watch_until(&server, "watch SERVER file:///a --json", "file:///a/2").says("trying again in");
    assert_eq!(outcome.stdout, format!("{}\n{}\n", updated("file:///a/1"), updated("file:///a/2")));
}

#[test]
fn the_get_stream_carries_updates_list_changes_and_logs() {
    let script = watchable(Script::legacy()).streaming().on("resources/subscribe", |turn| {
        turn.result(json!({}));
        let log = |level| json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": level, "data": "slow"}});
        turn.push(log("debug"));
        turn.push(log("warning"));
        turn.push(json!({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}));
        turn.push(updated("file:///a"));
    });
    let server = script.http();
    let outcome = watch_until(&server, "watch SERVER file:///a --log-level info", "updated");
    let shown = Vec::from_iter(outcome.stdout.lines().map(|line| &line["00:00:00 ".len()..]));
    assert_eq!(shown, ["[warning] slow", "changed the list of tools", "updated file:///a"]);
    assert_eq!(server.only("logging/setLevel").params()["level"], "info");
}

#[test]
fn a_restarted_http_server_gets_a_new_session_and_subscription() {
    let is_watching = Arc::new(Barrier::new(2));
    let restart = is_watching.clone();
    let script = watchable(Script::legacy())
        .streaming()
        .once("GET", move |turn| {
            turn.write("retry: 1\n\n");
            restart.wait();
            turn.forget_sessions();
            turn.end_stream();
        })
        .on("resources/subscribe", |turn| {
            turn.result(json!({}));
            if turn.got.header("mcp-session-id") == Some("session-2") {
                turn.push(updated("file:///a"));
            }
        });
    let server = script.http();
    let running = server.command("watch SERVER file:///a").spawn();
    running.wait_for("watching; Ctrl-C stops");
    is_watching.wait();
    running.wait_for("updated file:///a");
    running.wait_for("changes in between were missed");
}

#[test]
fn the_stateless_era_listens_and_listens_again() {
    let script = watchable(Script::modern()).on("subscriptions/listen", |turn| {
        let round = turn.journal().count("subscriptions/listen");
        acknowledge(turn, turn.got.params()["notifications"].clone());
        turn.send(updated(&format!("file:///a/{round}")));
        if round == 1 {
            turn.result(json!({}));
        }
    });
    each([script.clone().http(), script.stdio()], |server| {
        let outcome = watch_until(&server, "watch SERVER file:///a --json", "file:///a/2");
        assert_eq!(outcome.stdout, format!("{}\n{}\n", updated("file:///a/1"), updated("file:///a/2")));
        let filter = json!({"toolsListChanged": true, "resourceSubscriptions": ["file:///a"]});
        assert!(server.all("subscriptions/listen").iter().all(|got| got.params()["notifications"] == filter));
    });
}

#[test]
fn what_cannot_be_watched_is_refused_at_once() {
    let ungranted = watchable(Script::modern()).on("subscriptions/listen", |turn| acknowledge(turn, json!({})));
    snapshot!(
        Script::legacy().http().run("watch SERVER file:///a").exits(1),
        Script::legacy().http().run("watch SERVER").exits(1),
        Script::modern().http().run("watch SERVER").exits(1),
        ungranted.http().run("watch SERVER file:///a").exits(1),
    );
    let port = ClosedPort::new();
    mcpcli(&format!("watch {}/mcp", port.address)).exits(3).never_says("trying again");
}

#[test]
fn a_subscription_that_the_server_cancels_is_made_again() {
    let script = watchable(Script::modern()).on("subscriptions/listen", |turn| {
        acknowledge(turn, turn.got.params()["notifications"].clone());
        match turn.journal().count("subscriptions/listen") {
            1 => turn.notify("notifications/cancelled", json!({"requestId": turn.got.id()})),
            _ => turn.send(updated("file:///a/2")),
        }
    });
    watch_until(&script.stdio(), "watch SERVER file:///a --json", "file:///a/2");
}

#[test]
fn the_acknowledgement_of_another_subscription_is_not_taken() {
    let has_read_it = Arc::new(Barrier::new(2));
    let proceed = has_read_it.clone();
    let script = watchable(Script::modern()).on("subscriptions/listen", move |turn| {
        let meta = json!({"io.modelcontextprotocol/subscriptionId": 900});
        turn.notify("notifications/subscriptions/acknowledged", json!({"_meta": meta, "notifications": {}}));
        proceed.wait();
        acknowledge(turn, turn.got.params()["notifications"].clone());
        turn.send(updated("file:///a/1"));
    });
    let server = script.stdio();
    let running = server.command("watch SERVER file:///a --json").spawn();
    running.wait_for("subscription 900, which is not open");
    has_read_it.wait();
    running.wait_for("file:///a/1");
}

#[test]
fn a_log_message_of_an_unknown_level_is_not_hidden() {
    let script = watchable(Script::legacy()).on("resources/subscribe", |turn| {
        turn.result(json!({}));
        turn.notify("notifications/message", json!({"level": "fatal", "data": "on fire"}));
    });
    watch_until(&script.stdio(), "watch SERVER x://a --log-level error", "[fatal] on fire");
}

#[test]
fn list_changes_that_are_not_granted_are_named() {
    let granting = |granted: Value| {
        watchable(Script::modern()).on("subscriptions/listen", move |turn| acknowledge(turn, granted.clone())).stdio()
    };
    granting(json!({})).run("watch SERVER").exits(1).says("granted no part");
    watch_until(&granting(json!({"resourceSubscriptions": ["x://a"]})), "watch SERVER x://a", "watching")
        .says("declared for tools");
}
