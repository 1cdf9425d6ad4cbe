//! `reconnect` on a kept connection.

use super::{Kept, everywhere};
use crate::support::*;

fn reconnect(kept: &Kept) -> Outcome {
    kept.command("repl @it").stdin("reconnect\necho text=again\n").run()
}

#[test]
fn it_opens_the_connection_anew() {
    each(everywhere(|script| script), |server| {
        let kept = Kept::open(server, "");
        let openings = || ["START", "server/discover", "initialize"].map(|step| kept.count(step));
        let at_first = openings();
        assert_eq!(reconnect(&kept).exits(0).says("reconnected").stdout, "again\n");
        assert_eq!(openings(), at_first.map(|count| count * 2));
    });
}

#[test]
fn a_relative_command_is_found_again_and_the_old_server_has_ended() {
    let mut server = Script::legacy().stdio();
    server.sandbox.write("start.sh", format!("exec {}", server.address));
    server.address = "sh start.sh".to_owned();
    let kept = Kept::open(server, "");
    reconnect(&kept).exits(0);
    assert_eq!((kept.count("START"), kept.count("EOF")), (2, 1));
}

#[test]
fn it_brings_back_a_server_that_died_under_the_repl() {
    let kept = Kept::open(Script::legacy().once("tools/call", |turn| turn.exit(3)).stdio(), "");
    let outcome = kept.command("repl @it --keep-going").stdin("echo\nreconnect\necho text=back\n").run();
    assert_eq!(outcome.exits(3).stdout, "back\n");
}

#[test]
fn a_server_that_does_not_start_again_is_reported_as_dead() {
    let script = Script::legacy().on("START", |turn| {
        if turn.got.connection > 1 {
            turn.stderr("SyntaxError: invalid syntax\n");
            turn.exit(1);
        }
    });
    let kept = Kept::open(script.stdio(), "");
    reconnect(&kept).fails(3, "server-exited").says("SyntaxError");
    kept.run("call @it echo").fails(3, "kept-connection").says("SyntaxError");
}

#[test]
fn another_commands_call_fails_with_the_reason_and_is_not_sent_again() {
    let kept = Kept::open(Script::legacy().once("tools/call", |_| {}).stdio(), "");
    let waiting = kept.command("call @it echo text=hang").spawn();
    kept.wait_for("tools/call");
    reconnect(&kept).exits(0);
    waiting.wait().exits(3).says("another command is restarting the server").says("may have run");
    assert_eq!(kept.count("tools/call"), 2);
}
