//! Calls that become tasks: those that a client asks for in 2025-11-25, and those of the 2026 extension.

use nix::sys::signal::Signal;

use crate::support::*;

/// A task's state, with the field names of both kinds.
fn state(status: &str, more: Value) -> Value {
    let time = "2026-01-01T00:00:00Z";
    let mut state = json!({
        "taskId": "t1", "status": status, "createdAt": time, "lastUpdatedAt": time,
        "ttl": 60_000, "pollInterval": 1, "ttlMs": 60_000, "pollIntervalMs": 1,
    });
    state.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    state
}

fn requested() -> Script {
    Script::legacy()
        .capabilities(json!({"tools": {}, "tasks": {"cancel": {}, "requests": {"tools": {"call": {}}}}}))
        .tool(json!({"name": "build", "inputSchema": {"type": "object"}, "execution": {"taskSupport": "required"}}))
        .returning("tools/call", json!({"task": state("working", json!({}))}))
        .returning("tasks/cancel", state("cancelled", json!({})))
}

fn extension() -> Script {
    Script::modern()
        .capabilities(json!({"tools": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}}))
        .tool(json!({"name": "build", "inputSchema": {"type": "object"}}))
        .returning("tools/call", state("working", json!({"resultType": "task"})))
        .returning("tasks/cancel", json!({}))
}

#[test]
fn a_tool_that_requires_a_task_gets_one() {
    let script = requested()
        .once("tasks/get", |turn| turn.result(state("working", json!({"statusMessage": "linking"}))))
        .returning("tasks/get", state("completed", json!({})))
        .returning("tasks/result", text("built"));
    let server = script.stdio();
    snapshot!(server.run("call SERVER build").exits(0));
    assert!(server.only("tools/call").params()["task"].is_object());
    assert_eq!(server.only("tasks/result").params()["taskId"], "t1");
    assert_eq!(server.count("tasks/cancel"), 0);
}

#[test]
fn a_task_of_the_extension_is_polled_and_each_question_answered_once() {
    let script = extension().returning("tasks/update", json!({})).on("tasks/get", |turn| {
        turn.result(match turn.journal().count("tasks/get") {
            1 | 2 => state("input_required", json!({"inputRequests": {"where": {"method": "roots/list"}}})),
            _ => state("completed", json!({"result": text("built")})),
        });
    });
    let server = script.http();
    snapshot!(server.run("call SERVER build --root .").exits(0));
    let update = server.only("tasks/update");
    assert!(update.params()["inputResponses"]["where"]["roots"].is_array());
    assert_eq!(update.header("mcp-name"), Some("t1"));
    let declared = server.only("tools/call").params()["_meta"]["io.modelcontextprotocol/clientCapabilities"].clone();
    assert!(declared["extensions"]["io.modelcontextprotocol/tasks"].is_object());
}

#[test]
fn a_task_that_fails_or_is_cancelled() {
    let cancelled = state("cancelled", json!({"statusMessage": "stopped by an operator"}));
    let scripts = [
        extension().returning("tasks/get", state("failed", json!({"error": {"code": -32603, "message": "disk full"}}))),
        extension().returning("tasks/get", cancelled.clone()),
        requested().returning("tasks/get", cancelled),
    ];
    snapshot!(scripts.map(|script| script.http().run("call SERVER build").exits(1)));
}

/// Calls the tool, and lets `--max-time` pass once the call has become a task.
fn pass_max_time(server: &Server) -> Outcome {
    let paused = server.spawn_paused("call SERVER build --max-time 300s").after(&["taskId"]);
    paused.jump().wait().says("the task did not finish")
}

#[test]
fn a_task_that_is_given_up_is_cancelled() {
    each([requested(), extension()], |script| {
        let server = script.returning("tasks/get", state("working", json!({}))).http();
        let running = server.command("call SERVER build").spawn();
        server.wait_for("tasks/get");
        running.signal(Signal::SIGINT);
        running.wait().fails(130, "interrupted");
        assert_eq!(server.wait_for("tasks/cancel").params()["taskId"], "t1");

        server.clear();
        pass_max_time(&server).fails(5, "timeout");
        assert_eq!(server.wait_for("tasks/cancel").params()["taskId"], "t1");
    });
}

#[test]
fn an_answer_names_the_task_that_asked() {
    let meta = json!({"io.modelcontextprotocol/related-task": {"taskId": "t1"}});
    let asked = json!({"_meta": meta});
    let script = requested().returning("tasks/get", state("input_required", json!({})));
    let server = script
        .on("tasks/result", move |turn| {
            turn.ask("roots/list", asked.clone());
            turn.result(text("built"));
        })
        .http();
    server.run("call SERVER build --root .").exits(0);
    assert_eq!(server.only("REPLY").message["result"]["_meta"], meta);
}

#[test]
fn a_task_is_not_cancelled_where_that_is_not_declared() {
    let script = requested().capabilities(json!({"tools": {}, "tasks": {"requests": {"tools": {"call": {}}}}}));
    let server = script.returning("tasks/get", state("working", json!({}))).http();
    let outcome = pass_max_time(&server);
    assert_eq!(server.count("tasks/cancel"), 0);
    outcome.fails(5, "timeout").never_says("was cancelled");
}

#[test]
fn a_call_that_asks_for_a_task_is_not_cancelled_by_a_notification() {
    let script = Script::legacy()
        .capabilities(json!({"tools": {}, "tasks": {"cancel": {}, "requests": {"tools": {"call": {}}}}}))
        .tool(json!({"name": "build", "inputSchema": {"type": "object"}, "execution": {"taskSupport": "required"}}))
        .returning("tasks/cancel", state("cancelled", json!({})))
        .on("tools/call", |turn| {
            // The next line of the script is sent once the call has been given up.
            turn.journal().wait_for("ping");
            turn.result(json!({"task": state("working", json!({}))}));
        });
    let server = script.http();
    let paused = server.spawn_paused("repl SERVER --keep-going --timeout 300s").send("build\nping\n");
    server.wait_for("tools/call");
    let _running = paused.jump();
    assert_eq!(server.wait_for("tasks/cancel").params()["taskId"], "t1");
    assert_eq!(server.count("notifications/cancelled"), 0);
}

#[test]
fn only_a_call_may_become_a_task_and_no_result_is_of_an_unknown_type() {
    let read = extension().returning("resources/read", state("working", json!({"resultType": "task"}))).stdio();
    read.run("read SERVER x://a").fails(3, "bad-message");
    let list = Script::modern().edit("tools/list", |reply| reply["result"]["resultType"] = json!("partial")).stdio();
    list.run("list SERVER").fails(3, "bad-message").says("partial");
}
