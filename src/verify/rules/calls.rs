//! Tool calls, each with the definition that it was made under and its end, which may lie in a task.

use std::{borrow::Cow, collections::HashMap};

use super::prelude::*;

pub struct Call<'a> {
    pub turn: &'a Turn,
    /// The tool as it was last listed, unless the server has announced a change since.
    pub tool: Option<Json<'a>>,
    /// The turn that brought the end, or the call's own if none did.
    pub last: &'a Turn,
    pub end: End<'a>,
}

#[derive(Clone, Copy)]
pub enum End<'a> {
    /// A final result, with or without `isError`.
    Result(Json<'a>),
    /// A protocol error, or a task that gave no result.
    Failure,
    /// A request for input, a task whose end was not seen, or no reply.
    Open,
}

impl<'a> Call<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        self.turn.subject()
    }

    pub fn result(&self) -> Option<Json<'a>> {
        if let End::Result(result) = self.end { Some(result) } else { None }
    }

    pub fn success(&self) -> Option<Json<'a>> {
        self.result().filter(|result| !result.flag("isError"))
    }
}

/// The calls, but for those of the tool that a probe makes up.
pub fn calls<'a>(j: &Judge<'a>) -> Vec<Call<'a>> {
    let mut listed: HashMap<_, Vec<_>> = HashMap::new();
    for (turn, page) in j.results_of("tools/list") {
        for tool in page.items("tools") {
            listed.entry(tool.get_str("name")).or_default().push((turn.answered.unwrap_or_default(), tool));
        }
    }
    let changes: Vec<usize> = j.heard("notifications/tools/list_changed").map(|heard| heard.position).collect();
    let tool_of = |turn: &'a Turn| {
        let versions = listed.get(&Some(turn.subject()))?;
        let (at, tool) = versions.iter().rfind(|(at, _)| *at < turn.sent).or(versions.first())?;
        let between = turn.sent.min(*at)..turn.sent.max(*at);
        let next_change = changes.get(changes.partition_point(|change| *change < between.start));
        next_change.is_none_or(|change| !between.contains(change)).then_some(*tool)
    };
    let task_ends: HashMap<_, _> =
        j.requests().filter_map(|turn| Some((turn.param("taskId")?.plain(), (turn, end_of_task(turn)?)))).collect();
    let call = |turn: &'a Turn| {
        let (last, end) = match task_of(turn) {
            Some(task) => task_ends.get(&task).copied().unwrap_or((turn, End::Open)),
            None => (turn, end_of_request(turn)),
        };
        Call { turn, tool: tool_of(turn), last, end }
    };
    j.talk.calls("tools/call").filter(|turn| !turn.subject().starts_with(probe_value::NAME)).map(call).collect()
}

fn task_of(call: &Turn) -> Option<Cow<'_, str>> {
    let result = call.result()?;
    let is_task = result.get_str("resultType").is_some_and(|kind| kind == "task");
    if is_task { result.get_str("taskId") } else { result.get("task")?.get_str("taskId") }
}

fn end_of_request(turn: &Turn) -> End<'_> {
    match turn.result() {
        Some(result) if result.get_str("resultType").is_none_or(|kind| kind == "complete") => End::Result(result),
        None if turn.reply.is_some() => End::Failure,
        _ => End::Open,
    }
}

/// In 2025-11-25 `tasks/result` brings the end, and in the later extension `tasks/get` does.
fn end_of_task(turn: &Turn) -> Option<End<'_>> {
    if turn.method() == "tasks/result" {
        return turn.reply.is_some().then(|| end_of_request(turn));
    }
    let state = turn.result()?;
    match &*state.get_str("status")? {
        "completed" => state.get("result").map(End::Result),
        "failed" if turn.is_stateless() => Some(End::Failure),
        "cancelled" => Some(End::Failure),
        _ => None,
    }
}
