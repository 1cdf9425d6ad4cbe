//! Tool calls, each with the definition that it was made under and its end, which may lie in a task.

use std::{borrow::Cow, cell::OnceCell, collections::HashMap, rc::Rc};

use super::{facts::Facts, probe_value, turns::header_mismatch};
use crate::{
    protocol::{
        content::OutputSchema,
        failure::is_failure,
        headers::{self, Mirror, Mismatch},
        transcript::Turn,
    },
    support::json::Json,
};

pub struct Call<'a> {
    pub turn: &'a Turn,
    /// The tool as it was last listed, unless the server has announced a change since.
    pub tool: Option<Rc<ListedTool<'a>>>,
    /// The turn that brought the end, or the call's own if none did.
    pub last: &'a Turn,
    pub end: End<'a>,
}

#[derive(Clone, Copy)]
pub enum End<'a> {
    /// A final result, with or without `isError`.
    Result(Json<'a>),
    /// A protocol error, or a task that gave no result.
    Error,
    /// A request for input, a task whose end was not seen, or no reply.
    Open,
}

/// One listing of a tool. What is dear to work out from it is kept for all its calls.
pub struct ListedTool<'a> {
    pub json: Json<'a>,
    /// The position of the reply that listed it.
    position: usize,
    output_schema: OnceCell<Option<OutputSchema>>,
    mirrors: OnceCell<Vec<Mirror>>,
}

impl ListedTool<'_> {
    pub fn output_schema(&self) -> Option<&OutputSchema> {
        self.output_schema.get_or_init(|| OutputSchema::of(self.json)).as_ref()
    }

    pub fn mirrors(&self) -> &[Mirror] {
        self.mirrors.get_or_init(|| valid_mirrors(self.json))
    }
}

/// The parameters that a tool wants in headers too. A tool with an invalid annotation has none.
pub fn valid_mirrors(tool: Json<'_>) -> Vec<Mirror> {
    tool.get("inputSchema").and_then(|schema| headers::mirrors(schema).ok()).unwrap_or_default()
}

impl<'a> Call<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        self.turn.subject()
    }

    pub fn result(&self) -> Option<Json<'a>> {
        match self.end {
            End::Result(result) => Some(result),
            End::Error | End::Open => None,
        }
    }

    pub fn success(&self) -> Option<Json<'a>> {
        self.result().filter(|result| !is_failure(*result))
    }

    /// Whether it is a stateless call over HTTP, of a tool that wants arguments in headers.
    pub fn needs_param_headers(&self) -> bool {
        let is_routed = self.turn.request.is_some() && self.turn.is_stateless();
        is_routed && self.tool.as_ref().is_some_and(|tool| !tool.mirrors().is_empty())
    }

    /// How its `Mcp-Param-*` headers differ from its arguments. A probe never gets them wrong, as the tool might run.
    pub fn param_mismatch(&self) -> Option<Mismatch> {
        if !self.needs_param_headers() {
            return None;
        }
        let wanted = headers::mirrored(self.tool.as_ref()?.mirrors(), self.turn.param("arguments")?);
        header_mismatch(wanted, self.turn)
    }
}

/// The calls, but for those of the tool that a probe makes up.
pub fn collect<'a>(facts: &Facts<'a>) -> Vec<Call<'a>> {
    let history = ToolHistory::of(facts);
    let task_ends = task_ends(facts);
    let mut calls = Vec::new();
    for turn in facts.conversation.calls("tools/call") {
        if turn.subject().starts_with(probe_value::NAME) {
            continue;
        }
        let (last, end) = match task_of(turn) {
            Some(task) => task_ends.get(&task).copied().unwrap_or((turn, End::Open)),
            None => (turn, end_of_request(turn)),
        };
        calls.push(Call { turn, tool: history.tool_of(turn), last, end });
    }
    calls
}

/// Every listing of each tool, and the positions at which the server announced a change, all in order.
struct ToolHistory<'a> {
    listings: HashMap<Cow<'a, str>, Vec<Rc<ListedTool<'a>>>>,
    changes: Vec<usize>,
}

impl<'a> ToolHistory<'a> {
    fn of(facts: &Facts<'a>) -> Self {
        let mut pages: Vec<_> = facts.results_of("tools/list").collect();
        pages.sort_by_key(|(turn, _)| turn.answered);
        let mut listings: HashMap<_, Vec<_>> = HashMap::new();
        for (turn, page) in pages {
            let position = turn.answered.unwrap_or_default();
            for json in page.items("tools") {
                let Some(name) = json.get_str("name") else { continue };
                let tool = ListedTool { json, position, output_schema: OnceCell::new(), mirrors: OnceCell::new() };
                listings.entry(name).or_default().push(Rc::new(tool));
            }
        }
        let changes = facts.received("notifications/tools/list_changed").map(|received| received.position).collect();
        Self { listings, changes }
    }

    /// The last listing before a call, or else the first after it, unless a change lies between the two.
    fn tool_of(&self, call: &Turn) -> Option<Rc<ListedTool<'a>>> {
        let listings = self.listings.get(&*call.subject())?;
        let earlier = listings.partition_point(|tool| tool.position < call.sent);
        let tool = listings.get(earlier.saturating_sub(1))?;
        let between = call.sent.min(tool.position)..call.sent.max(tool.position);
        let next_change = self.changes.get(self.changes.partition_point(|change| *change < between.start));
        if next_change.is_some_and(|change| between.contains(change)) {
            return None;
        }
        Some(tool.clone())
    }
}

/// For each task that ended, the turn that said so and the end.
fn task_ends<'a>(facts: &Facts<'a>) -> HashMap<Cow<'a, str>, (&'a Turn, End<'a>)> {
    let mut ends = HashMap::new();
    for turn in facts.requests() {
        if let Some(task) = turn.param("taskId")
            && let Some(end) = end_of_task(turn)
        {
            ends.insert(task.plain(), (turn, end));
        }
    }
    ends
}

fn task_of(call: &Turn) -> Option<Cow<'_, str>> {
    let result = call.result()?;
    let is_task = result.get_str("resultType").is_some_and(|kind| kind == "task");
    if is_task { result.get_str("taskId") } else { result.get("task")?.get_str("taskId") }
}

fn end_of_request(turn: &Turn) -> End<'_> {
    match turn.result() {
        Some(result) if result.get_str("resultType").is_none_or(|kind| kind == "complete") => End::Result(result),
        None if turn.reply.is_some() => End::Error,
        _ => End::Open,
    }
}

/// In 2025-11-25 `tasks/result` brings the end, and in the later extension `tasks/get` does.
fn end_of_task(turn: &Turn) -> Option<End<'_>> {
    if turn.method() == "tasks/result" && turn.reply.is_some() {
        return Some(end_of_request(turn));
    }
    let state = turn.result()?;
    match &*state.get_str("status")? {
        "completed" => state.get("result").map(End::Result),
        "failed" if turn.is_stateless() => Some(End::Error),
        "cancelled" => Some(End::Error),
        _ => None,
    }
}
