//! `open --watch`.

use std::sync::{Arc, Barrier};

use super::Kept;
use crate::support::*;

const WATCH: &str = "--watch '*.py' --protocol 2026-07-28";

#[test]
fn a_call_straight_after_a_save_gets_the_new_server_and_its_changes() {
    let kept = Kept::open(Script::modern().edited(None), WATCH);
    kept.save("server.py");
    assert_eq!(
        kept.run("call @it echo").warns().says("server.py changed").says("tool search: added").stdout,
        "process 2\n"
    );
    kept.run("call @it echo").prints("process 2\n");
}

#[test]
fn a_syntax_error_is_shown_and_the_next_save_mends_it() {
    let kept = Kept::open(Script::modern().edited(Some(2)), WATCH);
    kept.save("server.py");
    kept.run("call @it echo").fails(3, "kept-connection").says("SyntaxError");
    kept.run("logs @it").exits(0).says("SyntaxError");
    kept.save("server.py");
    kept.run("call @it echo").warns().says("process 3").says("tool search: added");
}

#[test]
fn a_save_waits_for_the_call_that_is_running() {
    let saved = Arc::new(Barrier::new(2));
    let waiting = saved.clone();
    let script = Script::modern().once("tools/call", move |turn| {
        waiting.wait();
        turn.proceed();
    });
    let kept = Kept::open(script.edited(None), WATCH);
    let call = kept.command("call @it echo").spawn();
    kept.wait_for("tools/call");
    kept.save("server.py");
    // The daemon looks at the files before it takes a command, so it now knows of the save.
    kept.run("logs @it").prints("");
    saved.wait();
    call.wait().prints("process 1\n");
    kept.command("logs @it -f").spawn().wait_for("restarted");
    kept.run("call @it echo").says("process 2");
}

#[test]
fn a_repl_follows_the_server_through_a_syntax_error() {
    let kept = Kept::open(Script::modern().edited(Some(3)), WATCH);
    let mut terminal = Terminal::start(kept.command("repl @it").command);
    terminal.at("scripted>");
    kept.save("server.py");
    terminal.says("tool search: added");
    kept.save("server.py");
    terminal.says("SyntaxError");
    kept.save("server.py");
    terminal.answer("scripted>", "echo").shows("process 4").at("scripted>").press(CTRL_D).exits(0);
}

/// A connection whose server has been saved, and hangs as it starts again.
fn hanging() -> Kept {
    let script = Script::modern().on("server/discover", |turn| {
        if turn.got.connection == 2 { turn.stderr_first("compiling\n") } else { turn.proceed() }
    });
    let kept = Kept::open(script.edited(None), &format!("{WATCH} --timeout 10m"));
    kept.save("server.py");
    kept.command("logs @it -f").spawn().wait_for("compiling");
    kept
}

#[test]
fn a_server_that_hangs_as_it_starts_gives_way_to_a_save_a_restart_or_close() {
    let kept = hanging();
    kept.save("server.py");
    kept.run("call @it echo").exits(0).says("process 3");
    hanging().run("restart @it").exits(0).says("tool search: added");
    hanging().run("close @it").exits(0);
}
