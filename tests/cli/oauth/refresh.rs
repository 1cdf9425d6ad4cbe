//! A refresh token is good once here, so a refresh that is cut short would lose the login.

use nix::sys::signal::Signal;

use super::site::{CREDENTIALS, Site};
use crate::support::*;

/// Starts a command whose token has expired, and returns once its refresh is with the authorization server.
fn start_refreshing(site: &Site, line: &str) -> Running {
    site.state().access.clear();
    site.state().holds_token_responses = true;
    site.issuer.clear();
    let running = site.server.command(line).spawn();
    eventually("the refresh", || site.grants().pop());
    running
}

fn finish_refreshing(site: &Site) {
    site.state().holds_token_responses = false;
}

#[test]
fn a_refresh_outlasts_any_signal() {
    let cases = [
        (ECHO, Signal::SIGINT),
        (ECHO, Signal::SIGHUP),
        ("repl SERVER", Signal::SIGTERM),
        ("check SERVER", Signal::SIGINT),
    ];
    each(cases, |(line, signal)| {
        let site = Site::new().logged_in();
        let running = start_refreshing(&site, line);
        running.signal(signal);
        finish_refreshing(&site);
        running.wait().exits(130);
        site.run(ECHO).prints("hi\n");
        assert_eq!(site.grants(), ["refresh_token"]);
    });
}

#[test]
fn the_daemons_refresh_outlasts_its_command_and_close() {
    let site = Site::new().logged_in();
    site.run("open SERVER --as it").exits(0);
    let running = start_refreshing(&site, "call @it echo");
    running.signal(Signal::SIGKILL);
    running.wait();
    site.run("close @it").exits(0);
    finish_refreshing(&site);
    site.run(ECHO).prints("hi\n");
    assert_eq!(site.grants(), ["refresh_token"]);
}

#[test]
fn no_refresh_is_sent_without_room_for_its_tokens() {
    let site = Site::new().logged_in();
    site.state().access.clear();
    site.issuer.clear();
    let stored = site.server.sandbox.read(CREDENTIALS);
    // The second limit has room for the file as it is, and none for longer tokens.
    for blocks in [0, 4] {
        let script = format!("ulimit -f {blocks}; mcpcli call {} echo", site.server.address);
        site.server.sandbox.shell("sh", &script).run().exits(3).says("the login is kept");
    }
    assert!(site.grants().is_empty());
    assert_eq!(site.server.sandbox.read(CREDENTIALS), stored);
    site.run(ECHO).prints("hi\n");
}
