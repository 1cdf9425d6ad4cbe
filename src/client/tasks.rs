//! Follows a task to its result: the 2025-11-25 kind, and the 2026 extension.

use std::{borrow::Cow, collections::HashSet, time::Duration};

use super::{Client, Request, Timeouts};
use crate::{
    protocol::{
        reading, rpc,
        wire::{DefectKind, RpcError},
    },
    support::{
        json::{Json, JsonBuf, Object},
        problem::{Code, Problem, Result},
        text::{duration, preview},
    },
};

const DEFAULT_POLL_MS: i64 = 500;
const MIN_POLL_MS: i64 = 20;

/// A task of ours. Dropping it before its end cancels it.
struct Task<'a> {
    client: &'a Client,
    /// The params of any request about it: its `taskId`.
    params: Object,
    has_ended: bool,
}

impl Client {
    /// Waits for the result of a task, given its state when it was created.
    pub(super) async fn follow_task(&self, created: Json<'_>) -> Result<JsonBuf> {
        let params = Object::new().maybe("taskId", created.get("taskId"));
        let mut task = Task { client: self, params, has_ended: false };
        let clock = self.connection.clock();
        let deadline = clock.now().saturating_add(self.timeouts().total);
        let outcome = tokio::select! {
            outcome = task.result(created) => outcome,
            () = clock.reach(|| deadline) => return Err(self.task_timed_out()),
        };
        task.has_ended = match &outcome {
            Ok(_) => true,
            Err(problem) => problem.rpc.is_some() || problem.code == Code::TaskEnded,
        };
        outcome
    }

    fn task_timed_out(&self) -> Problem {
        let limit = duration(self.timeouts().total);
        let sequel = if self.cancels_tasks() { "was cancelled" } else { "the server offers no way to cancel it" };
        let message = format!("the task did not finish within the --max-time of {limit}, and {sequel}");
        Problem::new(Code::Timeout, message).hint("allow more with --max-time")
    }

    /// Whether the server takes `tasks/cancel`.
    pub(super) fn cancels_tasks(&self) -> bool {
        !self.revision().has().requested_tasks || self.identity.declares(&["tasks", "cancel"])
    }
}

impl Task<'_> {
    fn request(&self, method: &str) -> Request {
        Request::new(method, self.params.clone())
    }

    async fn result(&self, created: Json<'_>) -> Result<JsonBuf> {
        if self.client.revision().has().requested_tasks {
            self.await_result(created).await
        } else {
            self.poll_result(created).await
        }
    }

    /// Shows a state, waits as long as it asks, and gets the next.
    async fn next_state(&self, state: Json<'_>) -> Result<JsonBuf> {
        let mut shown = format!("task {}", preview(&*status(state), 40));
        if let Some(message) = state.get_str("statusMessage") {
            shown += &format!(": {}", preview(&*message, 200));
        }
        self.client.options.handler.task_status(&shown);
        if is_running(state) {
            let asked = state.get("pollIntervalMs").or(state.get("pollInterval")).and_then(Json::as_i64);
            let interval = asked.unwrap_or(DEFAULT_POLL_MS).max(MIN_POLL_MS);
            tokio::time::sleep(Duration::from_millis(interval as u64)).await;
        }
        self.client.result(&self.request("tasks/get")).await
    }

    /// 2025-11-25: `tasks/result` blocks until the end and carries the server's requests. Polling shows the status.
    async fn await_result(&self, created: Json<'_>) -> Result<JsonBuf> {
        let mut state = created.to_buf();
        while status(state.view()) == "working" {
            state = self.next_state(state.view()).await?;
        }
        if status(state.view()) == "cancelled" {
            return Err(ended(state.view()));
        }
        let request = Request { timeouts: Some(Timeouts::NONE), ..self.request("tasks/result") };
        let show_status = async {
            while is_running(state.view()) {
                let Ok(next) = self.next_state(state.view()).await else { break };
                state = next;
            }
            std::future::pending().await
        };
        tokio::select! {
            result = self.client.result(&request) => result,
            never = show_status => never,
        }
    }

    /// The extension: `tasks/get` carries the input requests and, at the end, the result.
    async fn poll_result(&self, created: Json<'_>) -> Result<JsonBuf> {
        let mut answered_keys = HashSet::new();
        let mut state = self.next_state(created).await?;
        loop {
            let view = state.view();
            match &*status(view) {
                "completed" if let Some(result) = view.get("result") => return Ok(self.as_meant(result)),
                "failed" if let Some(error) = view.get("error") => {
                    return Err(rpc::problem("the task", RpcError(error)));
                }
                "working" => {}
                "input_required" => self.answer_new(view, &mut answered_keys).await?,
                _ => return Err(ended(view)),
            }
            state = self.next_state(view).await?;
        }
    }

    /// The tool's result inside a state. It need not have the fields of a whole result, so only its repairs are reported.
    fn as_meant(&self, result: Json<'_>) -> JsonBuf {
        let mut reading = reading::of_result(self.client.revision(), "tools/call", result);
        reading.defects.retain(|defect| matches!(defect.kind, DefectKind::FieldSpelling | DefectKind::FailureForm));
        self.client.trace().defects(reading.defects);
        reading.json
    }

    /// A state may repeat input requests that have been answered.
    async fn answer_new(&self, state: Json<'_>, answered_keys: &mut HashSet<String>) -> Result<()> {
        let mut unanswered = Vec::new();
        for (key, input_request) in state.entries("inputRequests") {
            let is_new = answered_keys.insert(key.to_string());
            if is_new {
                unanswered.push((key, input_request));
            }
        }
        let answers = self.client.answer_all(unanswered.into_iter()).await?;
        if !answers.is_empty() {
            let params = self.params.clone().object("inputResponses", &answers);
            self.client.result(&Request::new("tasks/update", params)).await?;
        }
        Ok(())
    }
}

fn status(state: Json<'_>) -> Cow<'_, str> {
    state.get_str("status").unwrap_or_default()
}

fn is_running(state: Json<'_>) -> bool {
    matches!(&*status(state), "working" | "input_required")
}

/// The problem for a task that has ended with no result.
fn ended(state: Json<'_>) -> Problem {
    let text = |key| preview(&*state.get_str(key).unwrap_or_default(), 300);
    Problem::new(Code::TaskEnded, format!("the task ended as \"{}\", with no result", text("status")))
        .with_evidence("message", text("statusMessage"))
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        if !self.has_ended && self.client.cancels_tasks() && self.client.connection.ended().is_none() {
            self.client.connection.send_cleanup(self.client.compose(&self.request("tasks/cancel")));
        }
    }
}
