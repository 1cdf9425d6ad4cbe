//! `logs`, and what the shell completes for a kept connection.

use super::Kept;
use crate::{completions::bash_offers, support::*};

#[test]
fn it_shows_stderr_and_log_messages_masked_and_as_text() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.stderr_first("using key-4f9a8b7c6d \x1b[2J\n");
        turn.notify("notifications/message", json!({"level": "info", "logger": "db", "data": "connected"}));
        turn.error(-32603, "failed");
    });
    let kept = Kept::open(script.stdio(), "-e API_KEY=key-4f9a8b7c6d");
    kept.run("call @it echo").exits(1).says("using *** \\x1b[2J");
    kept.run("logs @it").exits(0).says("using *** \\x1b[2J\n").says("[info db] connected\n");
    kept.run("logs @it --json").exits(0).says(r#"{"line":"using *** \u001b[2J"}"#);
    kept.run("logs @absent").fails(3, "kept-connection");
}

#[test]
fn it_keeps_only_the_latest_lines() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.stderr_first(&String::from_iter((0..10_005).map(|line| format!("line {line}\n"))));
        turn.proceed();
    });
    let kept = Kept::open(script.stdio(), "");
    kept.run("call @it echo").exits(0);
    let log =
        eventually("the last line", || Some(kept.run("logs @it").stdout).filter(|log| log.ends_with("line 10004\n")));
    assert!(log.starts_with("mcpcli: 5 lines no longer kept\nline 5\n"), "{}", &log[..100]);
}

#[test]
fn following_outlasts_a_restart_and_ends_with_the_connection() {
    let script = Script::legacy().on("START", |turn| turn.stderr(&format!("start {}\n", turn.got.connection)));
    let kept = Kept::open(script.stdio(), "");
    let following = kept.command("logs @it -f").spawn();
    following.wait_for("start 1");
    kept.run("restart @it").prints("@it is restarted; no tool changed\n");
    following.wait_for("start 2");
    kept.run("close @it").exits(0);
    following.wait().exits(0).says("mcpcli: restarted");
}

#[test]
fn bash_completes_its_name_and_its_plain_tools() {
    let hostile = json!({"name": "e$(touch ran)", "inputSchema": {"type": "object"}});
    let kept = Kept::open(Script::legacy().tool(hostile).prompt(json!({"name": "review"})).stdio(), "");
    for (line, offered) in [
        ("mcpcli logs ", "@it"),
        ("mcpcli call @i", "@it"),
        ("mcpcli call @it e", "echo"),
        // As bash itself breaks the words.
        ("mcpcli describe @ it ", "echo"),
        ("mcpcli prompt @it ", "review"),
    ] {
        assert_eq!(bash_offers(&kept.sandbox, line), offered, "{line}");
    }
    assert!(!kept.sandbox.path("ran").exists());
}
