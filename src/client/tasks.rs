//! Follows a task to its result: the 2025-11-25 kind, and the 2026 extension.

use std::{collections::HashSet, time::Duration};

use super::{Client, Request, Timeouts};
use crate::{
    protocol::{rpc, wire::RpcError},
    support::{
        json::{Json, JsonBuf, Object},
        problem::{Code, Problem, Result},
        text::{duration, preview},
    },
};

const POLL_INTERVAL_MS: i64 = 500;
const MIN_POLL_MS: i64 = 20;

/// A task of ours. Dropping it before its end cancels it.
struct Task<'a> {
    client: &'a Client,
    id: Object,
    has_ended: bool,
}

impl Client {
    pub(super) async fn follow_task(&self, created: Json<'_>) -> Result<JsonBuf> {
        let mut task =
            Task { client: self, id: Object::new().maybe("taskId", created.get("taskId")), has_ended: false };
        let (clock, total) = (self.connection.clock(), self.options.timeouts.total);
        let deadline = clock.now().saturating_add(total);
        let outcome = tokio::select! {
            outcome = async {
                if self.revision().has().requested_tasks { task.await_result(created).await } else { task.poll_result(created).await }
            } => outcome,
            () = clock.reach(|| deadline) => {
                let fate = if self.cancels_tasks() { "was cancelled" } else { "the server offers no way to cancel it" };
                let message = format!("the task did not finish within the --max-time of {}, and {fate}", duration(total));
                return Err(Problem::new(Code::Timeout, message).hint("allow more with --max-time"));
            }
        };
        task.has_ended =
            outcome.as_ref().map_or_else(|problem| problem.rpc.is_some() || problem.code == Code::TaskEnded, |_| true);
        outcome
    }

    pub(super) fn cancels_tasks(&self) -> bool {
        !self.revision().has().requested_tasks || self.identity.declares(&["tasks", "cancel"])
    }
}

impl Task<'_> {
    fn request(&self, method: &str) -> Request {
        Request::new(method, self.id.clone())
    }

    /// Shows a state, waits as long as it asks, and gets the next.
    async fn next(&self, state: Json<'_>) -> Result<JsonBuf> {
        let status = state.get_str("status").unwrap_or_default();
        let detail = state.get_str("statusMessage").map(|message| format!(": {}", preview(&*message, 200)));
        self.client.options.host.task_status(&format!("task {}{}", preview(&*status, 40), detail.unwrap_or_default()));
        if matches!(&*status, "working" | "input_required") {
            let asked = state.get("pollIntervalMs").or(state.get("pollInterval")).and_then(Json::as_i64);
            tokio::time::sleep(Duration::from_millis(asked.unwrap_or(POLL_INTERVAL_MS).max(MIN_POLL_MS) as u64)).await;
        }
        self.client.result(&self.request("tasks/get")).await
    }

    /// 2025-11-25: `tasks/result` blocks until the end and carries the questions, while polling shows the status.
    async fn await_result(&self, created: Json<'_>) -> Result<JsonBuf> {
        let is = |state: &JsonBuf, statuses: &[&str]| {
            state.view().get_str("status").is_some_and(|status| statuses.contains(&&*status))
        };
        let mut state = created.to_buf();
        while is(&state, &["working"]) {
            state = self.next(state.view()).await?;
        }
        if is(&state, &["cancelled"]) {
            return Err(ended(state.view()));
        }
        let request = Request { timeouts: Some(Timeouts::NONE), ..self.request("tasks/result") };
        let show_status = async {
            while is(&state, &["working", "input_required"]) {
                let Ok(next) = self.next(state.view()).await else { break };
                state = next;
            }
            std::future::pending().await
        };
        tokio::select! { result = self.client.result(&request) => result, never = show_status => never }
    }

    /// The extension: `tasks/get` carries the questions and, at the end, the result.
    async fn poll_result(&self, created: Json<'_>) -> Result<JsonBuf> {
        let mut answered = HashSet::new();
        let mut state = self.next(created).await?;
        loop {
            let view = state.view();
            match (&*view.get_str("status").unwrap_or_default(), view.get("result"), view.get("error")) {
                ("completed", Some(result), _) => return Ok(result.to_buf()),
                ("failed", _, Some(error)) => return Err(rpc::problem("the task", RpcError(error))),
                ("working", ..) => {}
                ("input_required", ..) => {
                    let new: Vec<_> =
                        view.entries("inputRequests").filter(|(key, _)| answered.insert(key.to_string())).collect();
                    let answers = self.client.answer_all(new.into_iter()).await?;
                    if !answers.is_empty() {
                        self.client
                            .result(&Request::new("tasks/update", self.id.clone().object("inputResponses", &answers)))
                            .await?;
                    }
                }
                _ => return Err(ended(view)),
            }
            state = self.next(view).await?;
        }
    }
}

fn ended(state: Json<'_>) -> Problem {
    let text = |key| preview(&*state.get_str(key).unwrap_or_default(), 300);
    Problem::new(Code::TaskEnded, format!("the task ended as \"{}\", with no result", text("status")))
        .with_evidence("message", text("statusMessage"))
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        if !self.has_ended && self.client.cancels_tasks() && self.client.connection.ended().is_none() {
            self.client.connection.send_farewell(self.client.compose(&self.request("tasks/cancel")));
        }
    }
}
