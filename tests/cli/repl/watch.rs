//! `repl --watch`.

use std::sync::{Arc, Barrier};

use super::{PROMPT, quit, repl_with};
use crate::support::*;

#[test]
fn a_save_restarts_the_server_and_keeps_what_is_typed() {
    let server = Script::modern().edited(None);
    let mut terminal = repl_with(&server, "--watch '*.py'");
    terminal.press("echo text=h").at("scripted> echo text=h");
    server.save("server.py");
    terminal.says("server.py changed").says("1 change: tool search: added").at("scripted> echo text=h");
    terminal.finish("i\r").shows("process 2").at(PROMPT);
    server.save("new.py");
    quit(terminal.says("new.py changed").says("no tool changed"));
    assert_eq!(server.only("tools/call").params()["arguments"], json!({"text": "hi"}));
}

#[test]
fn a_syntax_error_is_shown_and_the_next_save_mends_it() {
    let server = Script::modern().edited(Some(2));
    let mut terminal = repl_with(&server, "--watch server.py --protocol 2026-07-28");
    server.save("server.py");
    terminal.says("SyntaxError").says("the next save starts it again").answer(PROMPT, "echo").says("nothing was sent");
    server.save("server.py");
    quit(terminal.says("tool search: added").answer(PROMPT, "echo").shows("process 3"));
}

#[test]
fn a_server_that_is_broken_from_the_start_is_waited_for() {
    let server = Script::modern().edited(Some(1));
    let mut terminal = Terminal::start(server.command("repl SERVER --watch server.py --protocol 2026-07-28").command);
    terminal.says("SyntaxError").says("the next save starts it again");
    server.save("server.py");
    quit(terminal.answer(PROMPT, "echo").shows("process 2"));
}

#[test]
fn a_server_that_hangs_as_it_starts_gives_way_to_the_next_save() {
    let script = Script::modern().on("server/discover", |turn| {
        if turn.got.connection != 2 {
            turn.proceed();
        }
    });
    let server = script.edited(None);
    let mut terminal = repl_with(&server, "--watch server.py --protocol 2026-07-28 --timeout 10m");
    server.save("server.py");
    eventually("the second start", || (server.count("server/discover") == 2).then_some(()));
    server.save("server.py");
    quit(terminal.says("reconnected").answer(PROMPT, "echo").shows("process 3"));
}

#[test]
fn saves_during_a_call_wait_for_its_end_and_restart_once() {
    let saved = Arc::new(Barrier::new(2));
    let waiting = saved.clone();
    let script = Script::modern().once("tools/call", move |turn| {
        waiting.wait();
        turn.proceed();
    });
    let server = script.edited(None);
    let running = server.command("repl SERVER --watch '*.py'").stdin("echo\necho\necho\n").spawn();
    server.wait_for("tools/call");
    for name in ["server.py", "other.py", "server.py"] {
        server.save(name);
    }
    saved.wait();
    let outcome = running.wait().exits(0).says("other.py, server.py changed");
    assert_eq!(outcome.stdout, "process 1\nprocess 2\nprocess 2\n");
}

#[test]
fn what_cannot_be_watched_is_refused_or_warned_of() {
    Script::modern().http().run("repl SERVER --watch src").fails(2, "usage");
    mcpcli("repl demo --watch 'a{'").fails(2, "usage").says("is not a glob");
    mcpcli("repl demo --watch a.py b.py").exits(2).says("write it in quotes");
    mcpcli("repl demo --watch '*.py'").warns().says("matches no file");
}

#[test]
fn a_saved_session_restarts_where_the_server_did() {
    let server = Script::modern().edited(None);
    let mut terminal = repl_with(&server, "--watch server.py");
    terminal.answer(PROMPT, "echo").shows("process 1");
    server.save("server.py");
    terminal.says("reconnected").answer(PROMPT, "echo").shows("process 2");
    quit(terminal.answer(PROMPT, "save t.mcp").says("t.mcp"));
    let saved = std::fs::read_to_string(server.sandbox.path("t.mcp")).unwrap();
    let commands: Vec<&str> = saved.lines().filter(|line| line.ends_with("echo") || *line == "reconnect").collect();
    assert_eq!(commands, ["call echo", "reconnect", "call echo"]);
}
