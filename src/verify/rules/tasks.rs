//! Calls that go on after their response.

use std::{borrow::Cow, collections::HashMap};

use super::{calls::calls, messages::is_timestamp, prelude::*};

/// The revision in which tasks are part of the protocol, and not an extension.
const CORE: std::ops::RangeInclusive<Revision> = Nov2025..=Nov2025;

rules! {
    "task-unknown", Must, since(Nov2025), ANY, "https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#protocol-errors";
    "Where tasks are declared, asking for, waiting for or cancelling an unknown one gets error -32602.";
    "Answer -32602.";
    |j| for method in ["tasks/get", "tasks/result", "tasks/cancel"] {
        let baited = j.talk.calls(method).filter(|turn| task_id(turn) == probe_value::NAME);
        j.expect_error(baited, &format!("{method} for an unknown task"), rpc::INVALID_PARAMS);
    };

    "task-invalid-cursor", Must, CORE, ANY, "basic/utilities/tasks#protocol-errors";
    "tasks/list with an invalid cursor gets error -32602.";
    "Refuse a cursor that you did not issue.";
    |j| j.expect_error(j.talk.calls("tasks/list").filter(|turn| super::features::has_false_cursor(turn)), "tasks/list with an invalid cursor", rpc::INVALID_PARAMS);

    "task-required", Must, CORE, ANY, "basic/utilities/tasks#tool-level-negotiation";
    "A plain call of a tool whose taskSupport is required gets error -32601, or -32600.";
    "Refuse the call with a protocol error, or make taskSupport optional.";
    |j| for turn in calls_against_support(j).filter(|turn| turn.param("task").is_none()) {
        let what = format!("a plain call of {}", quoted(&turn.subject()));
        j.answered(turn, &what, matches!(turn.code(), Some(rpc::METHOD_NOT_FOUND | rpc::INVALID_REQUEST)));
    };

    "task-forbidden", Should, CORE, ANY, "basic/utilities/tasks#tool-level-negotiation";
    "A call that asks for a task, of a tool that supports none, gets error -32601.";
    "Refuse the call, or declare taskSupport for the tool.";
    |j| for turn in calls_against_support(j).filter(|turn| turn.param("task").is_some()) {
        j.answered(turn, &format!("a call of {} as a task", quoted(&turn.subject())), turn.code() == Some(rpc::METHOD_NOT_FOUND));
    };

    "task-stays-ended", Must, CORE, ANY, "basic/utilities/tasks#task-status-lifecycle";
    "A task that has completed, failed or been cancelled keeps that status.";
    "Ignore what the work reports once its task has ended.";
    |j| {
        let mut ended = HashMap::new();
        for (turn, task) in j.results().filter(|(turn, _)| matches!(&*turn.method(), "tasks/get" | "tasks/cancel")) {
            let Some(status) = task.get_str("status") else { continue };
            // Only a request that was sent after the end was reported must see it.
            let before = ended.get(&turn.subject()).filter(|(at, _)| *at < Some(turn.sent)).map(|(_, status)| status);
            j.expect(before.is_none_or(|before| *before == status), "status", turn.reply.as_ref(), || format!("a task that had ended became {}", quoted(&status)));
            if is_final(&status) {
                ended.entry(turn.subject()).or_insert((turn.answered, status));
            }
        }
    };

    "task-cancel-ended", Must, CORE, ANY, "basic/utilities/tasks#task-cancellation";
    "Cancelling a task that has ended gets error -32602.";
    "Look at the task's status first.";
    |j| if j.declares(&["tasks", "cancel"]) == Some(true) {
        let ends = first_replies(j, |turn, result| turn.method() == "tasks/result" || result.get_str("status").is_some_and(|status| is_final(&status)));
        let late = j.talk.calls("tasks/cancel").filter(|turn| ends.get(&task_id(turn)).is_some_and(|end| *end < turn.sent));
        j.expect_error(late, "cancelling a task that had ended", rpc::INVALID_PARAMS);
    };

    "task-result-waits", Must, CORE, ANY, "basic/utilities/tasks#result-retrieval";
    "tasks/result gives a result only once its task has ended.";
    "Hold the response until then.";
    |j| {
        let results = first_replies(j, |turn, _| turn.method() == "tasks/result");
        for (turn, task) in j.results_of("tasks/get").filter(|(turn, _)| results.get(&task_id(turn)).is_some_and(|at| *at < turn.sent)) {
            let Some(status) = task.get_str("status") else { continue };
            j.expect(is_final(&status), "early", turn.reply.as_ref(), || format!("after its result was given, the task's status was {}", quoted(&status)));
        }
    };

    "task-timestamps", Must, CORE, ANY, "basic/utilities/tasks#ttl-and-resource-management";
    "A task's createdAt and lastUpdatedAt are in ISO 8601.";
    "Write them as in 2026-01-31T09:30:00Z.";
    |j| {
        let in_results = j.results().flat_map(|(_, result)| result.items("tasks").chain(result.get("task")).chain([result]));
        let announced = j.heard("notifications/tasks/status").filter_map(|heard| heard.message.params());
        for task in in_results.chain(announced).filter(|task| task.get("taskId").is_some()) {
            for (key, time) in ["createdAt", "lastUpdatedAt"].into_iter().filter_map(|key| Some((key, task.get_str(key)?))) {
                j.expect(is_timestamp(&time), key, None, || format!("a task's {key} is {}", quoted(&time)));
            }
        }
    };

    "task-result-related", Must, CORE, ANY, "basic/utilities/tasks#related-task-metadata";
    "The result of tasks/result names its task in _meta.";
    "Add io.modelcontextprotocol/related-task, with the taskId.";
    |j| for (turn, result) in j.results_of("tasks/result") {
        let named = result.at(&["_meta", meta::RELATED_TASK, "taskId"]).map(Json::plain);
        j.expect(named == turn.param("taskId").map(Json::plain), "related-task", turn.reply.as_ref(), || "the result does not name its task".to_owned());
    };
}

fn task_id(turn: &Turn) -> Cow<'_, str> {
    turn.param("taskId").map(Json::plain).unwrap_or_default()
}

fn is_final(status: &str) -> bool {
    matches!(status, "completed" | "failed" | "cancelled")
}

/// For each task, the position of the first result about it that `counts`.
fn first_replies<'a>(j: &Judge<'a>, counts: fn(&Turn, Json) -> bool) -> HashMap<Cow<'a, str>, usize> {
    let mut first = HashMap::new();
    for (turn, _) in j.results().filter(|(turn, result)| turn.param("taskId").is_some() && counts(turn, *result)) {
        first.entry(task_id(turn)).or_insert(turn.answered.unwrap_or_default());
    }
    first
}

/// The answered calls that do not go the way that their tool's `taskSupport` says. A probe never makes one.
fn calls_against_support<'a>(j: &Judge<'a>) -> impl Iterator<Item = &'a Turn> + use<'a> {
    let has_tasks = j.declares(&["tasks", "requests", "tools", "call"]) == Some(true);
    calls(j).into_iter().filter_map(move |call| {
        let support = call.tool?.at(&["execution", "taskSupport"]).map(Json::plain);
        let is_against = match support.as_deref() {
            Some("required") => call.turn.param("task").is_none(),
            None | Some("forbidden") => call.turn.param("task").is_some(),
            _ => false,
        };
        (has_tasks && is_against && call.turn.reply.is_some()).then_some(call.turn)
    })
}
