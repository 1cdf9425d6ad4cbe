//! The probes of tasks. None of them starts one.

use super::{Prober, probes::request};
use crate::{
    client::Request,
    protocol::TASKS_EXTENSION,
    support::{json::Object, problem::Result},
    verify::rules::probe_value,
};

impl Prober {
    /// Servers declare the same capabilities in every revision, and each counts only in one that has it.
    pub(super) async fn tasks(&mut self) -> Result<()> {
        let (has, identity) = (self.client.revision().has(), &self.client.identity);
        let [runs, lists, cancels] =
            ["requests", "list", "cancel"].map(|part| has.requested_tasks && identity.declares(&["tasks", part]));
        let is_extended = !has.handshake && identity.declares(&["extensions", TASKS_EXTENSION]);
        for (is_offered, method) in
            [(runs || is_extended, "tasks/get"), (runs, "tasks/result"), (cancels, "tasks/cancel")]
        {
            if is_offered {
                self.ask(request(method, "taskId", probe_value::NAME)).await?;
            }
        }
        if lists {
            self.ask(Request::new("tasks/list", Object::new())).await?;
            self.ask_as("tasks/list with an invalid cursor", &request("tasks/list", "cursor", probe_value::NAME))
                .await?;
        }
        if let Some(task) = runs.then(|| self.finished_task()).flatten() {
            self.ask(request("tasks/get", "taskId", &task)).await?;
            if cancels {
                self.ask_as("cancelling a task that had ended", &request("tasks/cancel", "taskId", &task)).await?;
            }
        }
        Ok(())
    }

    /// A task that one of the user's calls became, and that has given its result.
    fn finished_task(&self) -> Option<String> {
        let turns = self.turns();
        let results = turns.iter().filter(|turn| turn.method() == "tasks/result" && turn.result().is_some());
        results
            .filter_map(|turn| turn.param("taskId")?.as_str())
            .find(|task| task != probe_value::NAME)
            .map(String::from)
    }
}
