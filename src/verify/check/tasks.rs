//! The probes of tasks. None of them starts one.

use super::{
    prober::Prober,
    probes::{bare_request, request},
};
use crate::{protocol::TASKS_EXTENSION, support::problem::Result, verify::rules::probe_value};

impl Prober {
    pub(super) async fn probe_tasks(&mut self) -> Result<()> {
        let runs_tasks = self.offers_for_tasks("requests");
        let can_cancel = self.offers_for_tasks("cancel");
        let has_extension = !self.has_handshake() && self.client.identity.declares(&["extensions", TASKS_EXTENSION]);
        if runs_tasks || has_extension {
            self.ask(request("tasks/get", "taskId", probe_value::NAME)).await?;
        }
        if runs_tasks {
            self.ask(request("tasks/result", "taskId", probe_value::NAME)).await?;
        }
        if can_cancel {
            self.ask(request("tasks/cancel", "taskId", probe_value::NAME)).await?;
        }
        if self.offers_for_tasks("list") {
            self.ask(bare_request("tasks/list")).await?;
            let list = request("tasks/list", "cursor", probe_value::NAME);
            self.ask_as("tasks/list with an invalid cursor", &list).await?;
        }
        if runs_tasks && let Some(task) = self.finished_task() {
            self.ask(request("tasks/get", "taskId", &task)).await?;
            if can_cancel {
                self.ask_as("cancelling a task that had ended", &request("tasks/cancel", "taskId", &task)).await?;
            }
        }
        Ok(())
    }

    /// Servers declare the same capabilities in every revision, and this one counts only in a revision that has it.
    fn offers_for_tasks(&self, part: &str) -> bool {
        self.client.revision().has().requested_tasks && self.client.identity.declares(&["tasks", part])
    }

    /// A task that one of the user's calls became, and that has given its result.
    fn finished_task(&self) -> Option<String> {
        let turns = self.turns();
        let results = turns.iter().filter(|turn| turn.method() == "tasks/result" && turn.result().is_some());
        let mut tasks = results.filter_map(|turn| turn.param("taskId")?.as_str());
        tasks.find(|task| task != probe_value::NAME).map(String::from)
    }
}
