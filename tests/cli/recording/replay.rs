//! `replay`: a recording as a server.

use super::*;

fn request(id: Value, method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string() + "\n"
}

fn search(id: Value, arguments: Value) -> String {
    request(id, "tools/call", json!({"arguments": arguments, "name": "search"}))
}

fn replies(input: String) -> Vec<Value> {
    lines_of(&with_fixture().command("replay rec").stdin(input).run().exits(0).stdout)
}

/// A tool that reports progress, asks a question in its era's way, and returns the answer.
fn asking(revision: &'static str) -> Script {
    let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}});
    let form = json!({"message": "Who?", "requestedSchema": schema});
    Script::speaking(&[revision]).on("tools/call", move |turn| {
        let Some(answer) = turn.question("elicitation/create", form.clone()) else { return };
        turn.progress(1, 2);
        turn.result(text(&answer["content"].to_string()));
    })
}

#[test]
fn what_was_recorded_on_any_transport_plays_on_stdio_and_http() {
    let both = |revision| [asking(revision).stdio(), asking(revision).http()];
    each([both(LEGACY), both(MODERN)].into_iter().flatten().chain([asking(LEGACY).old_sse()]), |server| {
        const CALL: &str = "echo text=hi --answer name=Ada";
        let live = server.run(&format!("call SERVER {CALL} --record rec")).exits(0).says("Ada").says("1/2");
        let (url, _replay) = listening(&server.sandbox, "replay rec");
        let command = shell_words::join([env!("CARGO_BIN_EXE_mcpcli"), "replay", "rec"]);
        for line in [format!("call {url} {CALL}"), format!("call {CALL} -- {command}")] {
            let played = server.run(&line).exits(0).says("1/2").never_says("warning");
            assert_eq!(played.stdout, live.stdout);
        }
    });
}

#[test]
fn repeats_keep_their_order_whatever_their_ids_and_key_order() {
    let ids = [json!("a"), json!(90), json!(2)];
    let input = ids.iter().map(|id| search(id.clone(), json!({"limit": 2, "query": "rent"}))).collect();
    let expected = ids.iter().zip(["2 notes", "3 notes", "3 notes"]);
    let expected = expected.map(|(id, said)| json!({"jsonrpc": "2.0", "id": id, "result": text(said)}));
    assert_eq!(replies(input), Vec::from_iter(expected));
}

#[test]
fn progress_takes_the_new_token() {
    let meta = json!({"progressToken": 77, "trace": "new"});
    let params = json!({"name": "search", "arguments": {"query": "rent", "limit": 2}, "_meta": meta});
    let said = replies(request(json!(1), "tools/call", params));
    assert_eq!(said[0]["params"], json!({"progressToken": 77, "progress": 1, "total": 2}));
    assert_eq!(said[1]["result"], text("2 notes"));
}

#[test]
fn any_host_may_shake_hands_and_recorded_errors_are_played() {
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "other"}});
    let calls = [("initialize", hello), ("ping", json!({})), ("resources/list", json!({}))];
    let said = replies(calls.into_iter().map(|(method, params)| request(json!(0), method, params)).collect());
    assert_eq!(said[0]["result"]["serverInfo"]["name"], "notes");
    assert_eq!((&said[1]["result"], &said[2]["error"]["message"]), (&json!({}), &json!("Method not found")));
}

#[test]
fn what_was_not_recorded_names_the_nearest() {
    let input =
        search(json!(1), json!({"query": "rant"})) + &request(json!(2), "resources/lists", json!({})) + "junk\n";
    snapshot!(with_fixture().command("replay rec").stdin(input).run().exits(0));
}

#[test]
fn an_answer_goes_to_its_own_question() {
    let server = asking(LEGACY).stdio();
    server.run("call SERVER echo --answer name=Ada --record rec").exits(0);
    let mut replay = server.command("replay rec").spawn();
    replay.send(["abandoned", "wanted"].map(|id| request(json!(id), "tools/call", json!({"name": "echo"}))).concat());
    replay.wait_for(r#""id":2"#);
    replay.send(json!({"jsonrpc": "2.0", "id": 2, "result": {"action": "decline"}}).to_string() + "\n");
    replay.wait_for("wanted");
    replay.wait().exits(0).never_says("abandoned");
}

#[test]
fn the_listener_refuses_strangers_and_gives_the_statuses_of_its_era() {
    let server = Script::modern().stdio();
    server.run("list SERVER --record rec").exits(0);
    let (url, _replay) = listening(&server.sandbox, "replay rec");
    assert_refuses_strangers(&url);
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/cancelled"}).to_string();
    let asking = |method| request(json!(1), method, json!({}));
    for (body, status) in [(asking("tools/list"), 200), (asking("other"), 404), (notice, 202), ("{".into(), 400)] {
        let response = fetch(&url, "POST /mcp", "", &body);
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{body}{response}");
    }
}

#[test]
fn a_recording_without_a_reply_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("rec", VERSION_1.split_inclusive('\n').take(3).collect::<String>());
    sandbox.run("replay rec").exits(2).says("no request with a reply");
}
