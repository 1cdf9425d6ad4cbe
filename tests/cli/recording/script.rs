//! `show --script`: a recording becomes a test, which passes on a server whose ids are others.

use std::sync::{Arc, Mutex};

use super::SECRET;
use crate::support::*;

fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}})
}

/// No id is given twice. `delete_issue` asks first, and fails unless it is confirmed.
fn tracker(script: Script) -> Script {
    let newest = Arc::new(Mutex::new(String::new()));
    script.tool(tool("create_issue")).tool(tool("delete_issue")).on("tools/call", move |turn| {
        if turn.got.params()["name"] == "create_issue" {
            let id = format!("issue-{:06}", turn.journal().count("tools/call"));
            newest.lock().unwrap().clone_from(&id);
            return turn.result(text(&json!({"id": id, "state": "open"}).to_string()));
        }
        if turn.got.params()["arguments"]["id"] != *newest.lock().unwrap() {
            return turn.error(-32602, "no such issue");
        }
        let schema = json!({"type": "object", "properties": {"confirm": {"type": "boolean"}}});
        let Some(answer) = turn.question("elicitation/create", json!({"message": "Sure?", "requestedSchema": schema}))
        else {
            return;
        };
        if answer["content"]["confirm"] == true { turn.result(text("deleted")) } else { turn.error(-32603, "kept") }
    })
}

/// Writes the test of `rec`, and runs it twice.
fn passing_script(server: &Server) -> Outcome {
    let script = server.run("show rec --script").exits(0);
    server.sandbox.write("a.mcp", &script.stdout);
    server.run("test SERVER a.mcp --update").exits(0);
    server.run("test SERVER a.mcp").exits(0);
    script
}

#[test]
fn ids_and_answers_are_passed_on_in_both_eras() {
    let session = "new = create_issue\ndelete_issue id=none\ndelete_issue id:=$new.id --answer confirm=true\n";
    let servers =
        [tracker(Script::legacy()).stdio(), tracker(Script::legacy()).http(), tracker(Script::modern()).http()];
    let scripts = servers.map(|server| {
        server.command("repl SERVER --keep-going --record rec").stdin(session).run().exits(1);
        passing_script(&server)
    });
    let [first, others @ ..] = scripts;
    for other in others {
        assert_eq!(other.stdout, first.stdout);
    }
    snapshot!(first);
}

#[test]
fn a_task_is_one_call() {
    let state = |status: &str| {
        let time = "2026-01-01T00:00:00Z";
        json!({"taskId": "t1", "status": status, "createdAt": time, "lastUpdatedAt": time, "ttl": 9, "ttlMs": 9})
    };
    let mut build = tool("build_all");
    build["execution"] = json!({"taskSupport": "required"});
    let requested = Script::legacy()
        .capabilities(json!({"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}}))
        .tool(build)
        .returning("tools/call", json!({"task": state("completed")}))
        .on("tasks/result", |turn| turn.error(-32603, "disk full"));
    let mut created = state("failed");
    created["resultType"] = json!("task");
    let mut failed = state("failed");
    failed["error"] = json!({"code": -32603, "message": "disk full"});
    let extension = Script::modern()
        .capabilities(json!({"tools": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}}))
        .tool(tool("build_all"))
        .returning("tools/call", created)
        .returning("tasks/get", failed);
    for script in [requested, extension] {
        let server = script.stdio();
        server.run("call SERVER build_all --record rec").exits(1);
        let script = passing_script(&server).stdout;
        assert!(script.matches("build_all").count() == 1 && script.contains("expect error \"disk full\""), "{script}");
    }
}

#[test]
fn connections_follow_one_another_and_filters_choose() {
    let server = Script::legacy().resource(json!({"uri": "file:///a", "name": "a"})).stdio();
    server.run("call SERVER echo text=one --record rec").exits(0);
    server.run("read SERVER file:///a --record rec").exits(0);
    server.run("call demo calculate expression=1 --record rec").exits(0);
    snapshot!(passing_script(&server));
    server.run("show rec --script --method resources/read").exits(0).never_says("echo").never_says("reconnect");
    server.run("show rec --script --tool calculate").exits(0).says("calculate expression").never_says("Left out");
    server.run("show rec --script --tool other").fails(2, "usage");
}

/// A recording of one connection on stdio. Each message comes with its sender.
fn recording_of(messages: &[(&str, Value)]) -> Sandbox {
    let mut lines = vec![
        json!({"run": "a", "kind": "start", "version": 1, "time": "2026-10-01T09:00:00Z"}),
        json!({"run": "a", "kind": "open", "us": 0, "conn": 1, "transport": "stdio", "server": "node notes.js"}),
    ];
    for (from, message) in messages {
        let mut message = message.clone();
        message["jsonrpc"] = json!("2.0");
        lines.push(json!({"run": "a", "kind": "frame", "us": lines.len(), "conn": 1, "from": from, "json": message}));
    }
    let sandbox = Sandbox::new();
    sandbox.write("rec", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    sandbox
}

#[test]
fn what_a_test_cannot_repeat_is_marked() {
    let call = |id: u32, name: &str, arguments: Value| {
        ("client", json!({"id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}))
    };
    let error = |id: u32| ("server", json!({"id": id, "error": {"code": 0, "message": "no"}}));
    let sandbox = recording_of(&[
        ("client", json!({"id": 0, "method": "tools/list"})),
        ("server", json!({"id": 0, "result": {"tools": [tool("log_in")]}})),
        call(1, "log_in", json!({"password": SECRET})),
        ("server", json!({"id": 1, "method": "elicitation/create", "params": {"message": "Again?"}})),
        (
            "client",
            json!({"id": 1, "result": {"action": "accept", "content": {"password": "another-s3cret", "note": "a\nquit"}}}),
        ),
        ("server", json!({"id": 2, "method": "sampling/createMessage", "params": {}})),
        ("client", json!({"id": 2, "result": {"content": {"type": "text", "text": "- it's\nfine"}}})),
        ("server", json!({"id": 1, "result": text("welcome")})),
        call(2, "made\nup", json!({})),
        error(2),
        call(3, "log_in", json!({})),
        ("client", json!({"method": "notifications/cancelled", "params": {"requestId": 3}})),
        error(3),
        call(4, "log_in", json!({})),
    ]);
    snapshot!(sandbox.run("show rec --script").exits(0).never_says("s3cret"));
}
