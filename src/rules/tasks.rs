//! Calls that go on after their response.

use std::collections::HashMap;

use super::prelude::*;

rules! {
    "task-unknown", Must, since(Nov2025), ANY, "https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#protocol-errors";
    "Where tasks are declared, tasks/get for an unknown id gets error -32602.";
    "Answer -32602.";
    |j| j.expect_error(j.baited("tasks/get"), "tasks/get for an unknown task", rpc::INVALID_PARAMS);

    "task-stays-ended", Must, Nov2025..=Nov2025, ANY, "basic/utilities/tasks#task-status-lifecycle";
    "A task that has completed, failed or been cancelled keeps that status.";
    "Ignore what the work reports once its task has ended.";
    |j| {
        let mut ended = HashMap::new();
        for (turn, task) in j.results().filter(|(turn, _)| matches!(&*turn.method(), "tasks/get" | "tasks/cancel")) {
            let Some(status) = task.get_str("status") else { continue };
            // Only a request that was sent after the end was reported must see it.
            let before = ended.get(&turn.subject()).filter(|(at, _)| *at < Some(turn.sent)).map(|(_, status)| status);
            j.expect(before.is_none_or(|before| *before == status), "status", turn.reply.as_ref(), || format!("a task that had ended became {}", quoted(&status)));
            if matches!(&*status, "completed" | "failed" | "cancelled") {
                ended.entry(turn.subject()).or_insert((turn.answered, status));
            }
        }
    };

    "task-result-related", Must, Nov2025..=Nov2025, ANY, "basic/utilities/tasks#related-task-metadata";
    "The result of tasks/result names its task in _meta.";
    "Add io.modelcontextprotocol/related-task, with the taskId.";
    |j| for (turn, result) in j.results_of("tasks/result") {
        let named = result.at(&["_meta", meta::RELATED_TASK, "taskId"]).map(Json::plain);
        j.expect(named == turn.param("taskId").map(Json::plain), "related-task", turn.reply.as_ref(), || "the result does not name its task".to_owned());
    };
}
