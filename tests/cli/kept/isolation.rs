//! What one command on a kept connection must not get of another's: its elicitations, and its stderr.

use nix::sys::signal::Signal;

use super::{Kept, form};
use crate::support::*;

/// A server that leaves a call with `text=hang` unanswered. Any other call asks for a name, and returns the reply.
fn asking(script: Script, params: Value) -> Script {
    script.on("tools/call", move |turn| {
        if turn.got.params()["arguments"]["text"] != "hang" {
            let reply = turn.ask("elicitation/create", params.clone());
            turn.result(text(&reply["result"].to_string()));
        }
    })
}

fn abandon_a_call(kept: &Kept, signal: Signal) {
    let running = kept.command("call @it echo text=hang").spawn();
    kept.wait_for("tools/call");
    running.signal(signal);
    running.wait();
    kept.wait_for("notifications/cancelled");
}

#[test]
fn no_command_answers_while_an_abandoned_call_may_be_the_one_that_asks() {
    each([Signal::SIGINT, Signal::SIGKILL], |signal| {
        let kept = Kept::open(asking(Script::legacy(), form()).stdio(), "");
        abandon_a_call(&kept, signal);
        kept.run("call @it echo --answer name=Bo").exits(0).says("decline").says("was cancelled").never_says("Bo");

        kept.command("repl @it").stdin("reconnect\n").run().exits(0);
        kept.run("call @it echo --answer name=Bo").exits(0).says(r#""name":"Bo""#);
    });
}

#[test]
fn the_late_response_to_an_abandoned_call_ends_the_doubt() {
    let script = asking(Script::legacy(), form()).on("notifications/cancelled", |turn| {
        let id = turn.got.params()["requestId"].clone();
        turn.send(json!({"jsonrpc": "2.0", "id": id, "error": {"code": 0, "message": "Request cancelled"}}));
    });
    let kept = Kept::open(script.stdio(), "");
    abandon_a_call(&kept, Signal::SIGINT);
    kept.run("call @it echo --answer name=Bo").exits(0).says(r#""name":"Bo""#);
}

#[test]
fn an_elicitation_on_the_calls_own_stream_is_never_in_doubt() {
    let kept = Kept::open(asking(Script::legacy(), form()).http(), "");
    abandon_a_call(&kept, Signal::SIGINT);
    kept.run("call @it echo --answer name=Bo").exits(0).says(r#""name":"Bo""#);
}

#[test]
fn an_elicitation_of_anothers_task_is_not_answered() {
    let mut params = form();
    params["_meta"] = json!({"io.modelcontextprotocol/related-task": {"taskId": "anothers"}});
    let kept = Kept::open(asking(Script::legacy(), params).stdio(), "");
    kept.run("call @it echo --answer name=Bo").exits(0).says("decline").never_says("Bo");
}

#[test]
fn an_error_shows_the_stderr_of_its_own_call() {
    let script = Script::legacy().on("tools/call", |turn| {
        let word = turn.got.params()["arguments"]["text"].as_str().unwrap().to_owned();
        turn.stderr_first(&format!("Traceback:\n    raised by {word}\n"));
        turn.error(-32603, "Internal error");
    });
    let kept = Kept::open(script.stdio(), "");
    kept.run("call @it echo text=first").fails(1, "rpc-internal-error").says("    raised by first");
    kept.run("call @it echo text=second").exits(1).says("raised by second").never_says("first");
}

#[test]
fn stray_stdout_reaches_the_command() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.write("working\n");
        turn.proceed();
    });
    let kept = Kept::open(script.stdio(), "");
    kept.run("call @it echo text=hi").exits(0).says("stdout has a line that is not a message: working");
    kept.run("fuzz @it echo --yes --seed 1").exits(1).says("stray-stdout");
}

#[test]
fn no_output_replaces_the_daemons_recording() {
    let kept = Kept::open(Script::legacy().stdio(), "--record tape");
    kept.run("call @it echo text=hi -o tape").fails(2, "file");
    kept.run("show tape").exits(0).says("initialize");
}
