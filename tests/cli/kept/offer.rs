//! What `open` and a later command each add to a request, or leave out of it.

use super::Kept;
use crate::support::*;

const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

#[test]
fn a_command_adds_to_the_meta_of_open_and_may_leave_out_the_progress_token() {
    let kept = Kept::open(Script::legacy().stdio(), "--meta a=open --meta b=open");
    kept.run("call @it echo text=hi --meta b=call --no-progress").prints("hi\n");
    assert_eq!(kept.only("tools/call").params()["_meta"], json!({"a": "open", "b": "call"}));
}

#[test]
fn an_extension_can_be_added_later_only_without_a_handshake() {
    let line = "call @it echo text=hi --extension com.example/late";
    Kept::open(Script::legacy().stdio(), "").run(line).exits(2).says("give --extension to `open`");

    let kept = Kept::open(Script::modern().stdio(), "--extension com.example/early");
    kept.run(line).prints("hi\n");
    let expected = json!({"com.example/early": {}, "com.example/late": {}, "io.modelcontextprotocol/tasks": {}});
    assert_eq!(kept.only("tools/call").params()["_meta"][CAPABILITIES]["extensions"], expected);
}

#[test]
fn a_retreat_of_the_daemon_is_reported_and_holds_for_later_commands() {
    let script =
        Script::modern().on("tools/list", |turn| match turn.got.params()["_meta"][CAPABILITIES].get("elicitation") {
            Some(_) => turn.error(-32602, "unknown capability"),
            None => turn.proceed(),
        });
    let kept = Kept::open(script.stdio(), "");
    kept.run("call @it echo text=hi").warns().says("tools/list was refused");
    kept.run("call @it echo text=hi").prints("hi\n");
}
