//! Calls that go on after their response. Only in 2025-11-25 are tasks part of the protocol, and not an extension.

use std::{borrow::Cow, collections::HashMap};

use super::{
    Level, Rule,
    calls::Call,
    facts::Facts,
    finding::Finding,
    judge::Judge,
    messages::is_timestamp,
    scope::{ALL_TRANSPORTS, only, since},
    subject::Subject,
    turns::has_made_up,
};
use crate::{
    protocol::{Revision, event::Direction, meta, rpc, transcript::Turn},
    support::{json::Json, text::quoted},
};

pub(super) static RULES: &[Rule] = &[
    TASK_UNKNOWN,
    TASK_INVALID_CURSOR,
    TASK_REQUIRED,
    TASK_FORBIDDEN,
    TASK_STAYS_ENDED,
    TASK_CANCEL_ENDED,
    TASK_RESULT_WAITS,
    TASK_TIMESTAMPS,
    TASK_RESULT_RELATED,
];

const TASK_UNKNOWN: Rule = Rule {
    id: "task-unknown",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#protocol-errors",
    expects: "Where tasks are declared, asking for, waiting for or cancelling an unknown one gets error -32602.",
    fix: "Answer -32602.",
    judge: unknown_task,
};

fn unknown_task(judge: &mut Judge) {
    for (method, label) in [
        ("tasks/get", "tasks/get for an unknown task"),
        ("tasks/result", "tasks/result for an unknown task"),
        ("tasks/cancel", "tasks/cancel for an unknown task"),
    ] {
        for turn in judge.conversation.calls(method).filter(|turn| has_made_up(turn, "taskId")) {
            judge.expect_error(turn, label, rpc::INVALID_PARAMS);
        }
    }
}

const TASK_INVALID_CURSOR: Rule = Rule {
    id: "task-invalid-cursor",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#protocol-errors",
    expects: "tasks/list with an invalid cursor gets error -32602.",
    fix: "Refuse a cursor that you did not issue.",
    judge: invalid_cursor,
};

fn invalid_cursor(judge: &mut Judge) {
    for turn in judge.conversation.calls("tasks/list").filter(|turn| has_made_up(turn, "cursor")) {
        judge.expect_error(turn, "tasks/list with an invalid cursor", rpc::INVALID_PARAMS);
    }
}

const TASK_REQUIRED: Rule = Rule {
    id: "task-required",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#tool-level-negotiation",
    expects: "A plain call of a tool whose taskSupport is required gets error -32601, or -32600.",
    fix: "Refuse the call with a protocol error, or make taskSupport optional.",
    judge: task_required,
};

fn task_required(judge: &mut Judge) {
    for call in &judge.facts.calls {
        if task_support(judge.facts, call).as_deref() == Some("required") && call.turn.param("task").is_none() {
            let is_refused = matches!(call.turn.code(), Some(rpc::METHOD_NOT_FOUND | rpc::INVALID_REQUEST));
            judge.expect_answer(call.turn, Subject::PlainCall(call.name().into_owned()), is_refused);
        }
    }
}

const TASK_FORBIDDEN: Rule = Rule {
    id: "task-forbidden",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#tool-level-negotiation",
    expects: "A call that asks for a task, of a tool that supports none, gets error -32601.",
    fix: "Refuse the call, or declare taskSupport for the tool.",
    judge: task_forbidden,
};

fn task_forbidden(judge: &mut Judge) {
    for call in &judge.facts.calls {
        if task_support(judge.facts, call).as_deref() == Some("forbidden") && call.turn.param("task").is_some() {
            let is_refused = call.turn.code() == Some(rpc::METHOD_NOT_FOUND);
            judge.expect_answer(call.turn, Subject::TaskCall(call.name().into_owned()), is_refused);
        }
    }
}

/// The `taskSupport` of an answered call's tool, on a server that runs calls as tasks.
fn task_support<'a>(facts: &Facts, call: &Call<'a>) -> Option<Cow<'a, str>> {
    if call.turn.reply.is_none() || !facts.declares(&["tasks", "requests", "tools", "call"]) {
        return None;
    }
    let declared = call.tool.as_ref()?.json.at(&["execution", "taskSupport"]);
    Some(declared.map_or(Cow::Borrowed("forbidden"), Json::plain))
}

const TASK_STAYS_ENDED: Rule = Rule {
    id: "task-stays-ended",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#task-status-lifecycle",
    expects: "A task that has completed, failed or been cancelled keeps that status.",
    fix: "Ignore what the work reports once its task has ended.",
    judge: stays_ended,
};

fn stays_ended(judge: &mut Judge) {
    // For each task, the position at which its end was first reported, and its status then.
    let mut ends: HashMap<Cow<str>, (usize, Cow<str>)> = HashMap::new();
    for (turn, task) in
        judge.facts.results().filter(|(turn, _)| matches!(&*turn.method(), "tasks/get" | "tasks/cancel"))
    {
        let Some(status) = task.get_str("status") else { continue };
        // Only a request that was sent after the end was reported must see it.
        if let Some((position, final_status)) = ends.get(&task_id(turn))
            && *position < turn.sent
        {
            judge.expect_value(&task_id(turn), *final_status == status, || {
                let message = format!("a task that had ended became {}", quoted(&status));
                Finding::labelled("status", message).with_frame(turn.reply.as_ref())
            });
        }
        if is_final(&status) {
            ends.entry(task_id(turn)).or_insert((turn.answered.unwrap_or_default(), status));
        }
    }
}

const TASK_CANCEL_ENDED: Rule = Rule {
    id: "task-cancel-ended",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#task-cancellation",
    expects: "Cancelling a task that has ended gets error -32602.",
    fix: "Look at the task's status first.",
    judge: cancel_ended,
};

fn cancel_ended(judge: &mut Judge) {
    if !judge.facts.declares(&["tasks", "cancel"]) {
        return;
    }
    let ends = first_results(judge, |turn, result| {
        turn.method() == "tasks/result" || result.get_str("status").is_some_and(|status| is_final(&status))
    });
    for turn in judge.conversation.calls("tasks/cancel") {
        if ends.get(&task_id(turn)).is_some_and(|end| *end < turn.sent) {
            judge.expect_error(turn, "cancelling a task that had ended", rpc::INVALID_PARAMS);
        }
    }
}

const TASK_RESULT_WAITS: Rule = Rule {
    id: "task-result-waits",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#result-retrieval",
    expects: "tasks/result gives a result only once its task has ended.",
    fix: "Hold the response until then.",
    judge: result_waits,
};

fn result_waits(judge: &mut Judge) {
    let results = first_results(judge, |turn, _| turn.method() == "tasks/result");
    for (turn, task) in judge.facts.results_of("tasks/get") {
        let Some(status) = task.get_str("status") else { continue };
        if results.get(&task_id(turn)).is_some_and(|given| *given < turn.sent) {
            judge.expect(is_final(&status), || {
                let message = format!("after its result was given, the task's status was {}", quoted(&status));
                Finding::labelled("early", message).with_frame(turn.reply.as_ref())
            });
        }
    }
}

const TASK_TIMESTAMPS: Rule = Rule {
    id: "task-timestamps",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#ttl-and-resource-management",
    expects: "A task's createdAt and lastUpdatedAt are in ISO 8601.",
    fix: "Write them as in 2026-01-31T09:30:00Z.",
    judge: timestamps,
};

fn timestamps(judge: &mut Judge) {
    let mut candidates = Vec::new();
    for (_, result) in judge.facts.results() {
        candidates.extend(result.items("tasks"));
        candidates.push(result.get("task").unwrap_or(result));
    }
    candidates.extend(judge.facts.received("notifications/tasks/status").filter_map(|status| status.message.params()));
    for task in candidates.into_iter().filter(|candidate| candidate.get("taskId").is_some()) {
        for key in ["createdAt", "lastUpdatedAt"] {
            let Some(time) = task.get_str(key) else { continue };
            judge.expect_value(&time, is_timestamp(&time), || {
                Finding::labelled(key, format!("a task's {key} is {}", quoted(&time))).with_part(task)
            });
        }
    }
}

const TASK_RESULT_RELATED: Rule = Rule {
    id: "task-result-related",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/tasks#related-task-metadata",
    expects: "The result of tasks/result names its task in _meta.",
    fix: "Add io.modelcontextprotocol/related-task, with the taskId.",
    judge: result_names_task,
};

fn result_names_task(judge: &mut Judge) {
    for (turn, result) in judge.facts.results_of("tasks/result") {
        let named = result.at(&["_meta", meta::RELATED_TASK, "taskId"]).map(Json::plain);
        judge.expect(named == turn.param("taskId").map(Json::plain), || {
            Finding::labelled("related-task", "the result does not name its task").with_frame(turn.reply.as_ref())
        });
    }
}

fn task_id(turn: &Turn) -> Cow<'_, str> {
    turn.param("taskId").map(Json::plain).unwrap_or_default()
}

fn is_final(status: &str) -> bool {
    matches!(status, "completed" | "failed" | "cancelled")
}

/// For each task, the position of the first result about it that `counts`.
fn first_results<'a>(judge: &Judge<'a>, counts: fn(&Turn, Json) -> bool) -> HashMap<Cow<'a, str>, usize> {
    let mut first = HashMap::new();
    for (turn, result) in judge.facts.results().filter(|(turn, _)| turn.param("taskId").is_some()) {
        if counts(turn, result) && !judge.is_masked(&task_id(turn)) {
            first.entry(task_id(turn)).or_insert(turn.answered.unwrap_or_default());
        }
    }
    first
}
