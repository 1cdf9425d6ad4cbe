//! Renewing the session of a kept connection, which several commands use at once.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use nix::sys::signal::Signal;

use super::{losing_the_session_at, sessions_of};
use crate::support::*;

const CALL: &str = "raw @it tools/call name=echo";

/// A server that is kept as `@it`, and that holds up the end of its second handshake until it is released.
struct SlowRenewal {
    server: Server,
    is_released: Arc<AtomicBool>,
}

impl SlowRenewal {
    fn open() -> Self {
        let is_released = Arc::new(AtomicBool::new(false));
        let released = is_released.clone();
        let script =
            losing_the_session_at("tools/call", Script::legacy()).on("notifications/initialized", move |turn| {
                if turn.journal().count("notifications/initialized") == 2 {
                    eventually("the handshake to be released", || released.load(Ordering::SeqCst).then_some(()));
                }
                turn.proceed();
            });
        let server = script.http();
        server.run("open SERVER --as it").exits(0);
        Self { server, is_released }
    }

    /// Starts a call, and waits until the renewal that it causes is held up.
    fn start(&self) -> Running {
        let running = self.server.command(CALL).spawn();
        eventually("the second handshake", || self.server.all("notifications/initialized").into_iter().nth(1));
        running
    }

    fn release(&self) {
        self.is_released.store(true, Ordering::SeqCst);
    }
}

impl Drop for SlowRenewal {
    fn drop(&mut self) {
        self.release();
        self.server.run("close @it");
    }
}

#[test]
fn other_messages_wait_until_the_new_handshake_is_complete() {
    let renewal = SlowRenewal::open();
    let server = &renewal.server;
    let first = renewal.start();
    let second = server.command(&format!("{CALL} -v")).spawn();
    second.wait_for("tools/call");
    server.run("raw @it notifications/roots/list_changed").exits(0);
    // The daemon has answered a later command, so it has had its chance to pass on the earlier ones.
    server.run("init @it").exits(0);
    assert_eq!(server.steps().last().unwrap(), "notifications/initialized");

    renewal.release();
    first.wait().exits(0);
    second.wait().exits(0);
    assert_eq!(sessions_of(server, "tools/call"), ["session-1", "session-2", "session-2"]);
}

#[test]
fn a_renewal_that_was_interrupted_is_started_again() {
    let renewal = SlowRenewal::open();
    let first = renewal.start();
    first.signal(Signal::SIGINT);
    first.wait().exits(130);
    renewal.server.run(CALL).exits(0);
    assert_eq!(sessions_of(&renewal.server, "tools/call"), ["session-1", "session-3"]);
}

#[test]
fn what_earlier_commands_have_set_is_set_again_before_the_call() {
    let capabilities = json!({"tools": {}, "logging": {}, "resources": {"subscribe": true}});
    let mut script = losing_the_session_at("tools/call", Script::legacy().capabilities(capabilities));
    for method in ["logging/setLevel", "resources/subscribe", "resources/unsubscribe"] {
        script = script.returning(method, json!({}));
    }
    let server = script.http();
    server.run("open SERVER --as it").exits(0);
    let settings = [
        "logging/setLevel level=debug",
        "resources/subscribe uri=x://kept",
        "resources/subscribe uri=x://dropped",
        "resources/unsubscribe uri=x://dropped",
        "tools/call name=echo",
    ];
    let outcomes = settings.map(|request| server.run(&format!("raw @it {request}")));
    server.run("close @it");
    for outcome in outcomes {
        outcome.exits(0);
    }

    let mut renewed = server.all("*");
    renewed.retain(|got| got.is_request() && got.header("mcp-session-id") == Some("session-2"));
    let steps = Vec::from_iter(renewed.iter().map(|got| got.step.as_str()));
    assert_eq!(steps, ["logging/setLevel", "resources/subscribe", "tools/call"]);
    assert_eq!(renewed[0].params()["level"], "debug");
    assert_eq!(renewed[1].params()["uri"], "x://kept");
}
