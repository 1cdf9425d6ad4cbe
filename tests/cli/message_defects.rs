//! Faulty messages whose meaning is clear: the job is finished, with one warning for each kind of defect.

mod meaning;

use crate::support::*;

fn editing(step: &'static str, edit: fn(&mut Value)) -> Server {
    Script::legacy().edit(step, edit).stdio()
}

fn remove(object: &mut Value, key: &str) {
    object.as_object_mut().unwrap().shift_remove(key).unwrap();
}

#[test]
fn an_id_that_changes_its_type() {
    snapshot!(
        editing("tools/call", |reply| reply["id"] = json!(reply["id"].to_string())).run(ECHO).warns(),
        editing("tools/call", |reply| reply["id"] = json!(reply["id"].as_f64())).run(ECHO).warns(),
    );
}

#[test]
fn a_wrong_id_in_an_http_response() {
    snapshot!(Script::legacy().edit("tools/call", |reply| reply["id"] = json!(99)).http().run(ECHO).warns());
}

#[test]
fn a_faulty_envelope() {
    let edits: [fn(&mut Value); 3] = [
        |reply| remove(reply, "jsonrpc"),
        |reply| reply["jsonrpc"] = json!("1.0"),
        |reply| reply["error"] = Value::Null,
    ];
    snapshot!(edits.map(|edit| editing("tools/call", edit).run(ECHO).warns()));
}

#[test]
fn a_batch_is_a_defect_except_in_the_revision_that_has_them() {
    let batching =
        |revision| Script::speaking(&[revision]).edit("tools/call", |reply| *reply = json!([reply])).stdio().run(ECHO);
    batching("2025-03-26").prints("hi\n");
    snapshot!(batching(LEGACY).warns());
}

#[test]
fn a_reply_to_a_notification() {
    let script = Script::legacy().on("notifications/initialized", |turn| turn.error(-32601, "Method not found"));
    snapshot!(script.stdio().run(ECHO).warns());
}

#[test]
fn null_for_absent() {
    let edit = |reply: &mut Value| {
        reply["result"]["tools"][0]["annotations"] = json!({"readOnlyHint": null});
        reply["result"]["nextCursor"] = Value::Null;
    };
    snapshot!(editing("tools/list", edit).run(ECHO).warns());
}

#[test]
fn half_a_surrogate_pair() {
    let script =
        Script::legacy().on("tools/call", |turn| turn.reply(turn.answer().to_string().replace("hi", r"cut \ud83d")));
    snapshot!(script.stdio().run(ECHO).warns());
}

#[test]
fn results_of_the_wrong_shape() {
    snapshot!(
        editing("initialize", |reply| remove(&mut reply["result"], "serverInfo")).run(ECHO).warns(),
        editing("tools/list", |reply| remove(&mut reply["result"]["tools"][0], "inputSchema")).run(ECHO).warns(),
        editing("tools/call", |reply| reply["result"]["content"] = json!("bare text")).run(ECHO).warns(),
        editing("tools/call", |reply| reply["result"]["content"][0] = json!({"type": "video"})).run(ECHO).warns(),
    );
}

#[test]
fn a_half_migrated_server() {
    let script = Script::modern().edit("tools/list", |reply| {
        remove(&mut reply["result"], "ttlMs");
        remove(&mut reply["result"], "cacheScope");
    });
    snapshot!(script.http().run("list SERVER").warns());
}

#[test]
fn a_bad_tool_does_not_hide_the_others() {
    let server = Script::legacy().tool(json!(7)).tool(json!({"description": "It has no name."})).http();
    snapshot!(server.run("list SERVER").warns().says("echo"));
    assert_eq!(server.run(ECHO).exits(0).stdout, "hi\n");
}

#[test]
fn a_cursor_that_never_advances() {
    let server = editing("tools/list", |reply| reply["result"]["nextCursor"] = json!("more"));
    snapshot!(server.run("list SERVER").warns(), server.run("call SERVER later").fails(3, "cursor-loop"));
}

#[test]
fn capabilities_that_do_not_match_what_is_served() {
    let undeclared = Script::legacy().capabilities(json!({}));
    let unserved = Script::legacy()
        .capabilities(json!({"tools": {}, "prompts": {}}))
        .on("prompts/list", |turn| turn.error(-32601, "Method not found"));
    snapshot!([undeclared, unserved].map(|script| script.stdio().run("list SERVER").warns()));
}

#[test]
fn unknown_fields_and_notifications_get_no_warning() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.notify("notifications/acme", json!({"any": 1}));
        turn.result(json!({"content": [{"type": "text", "text": "hi", "acme": 1}], "acme": true}));
    });
    script.stdio().run(ECHO).prints("hi\n");
}
