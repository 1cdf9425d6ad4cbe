//! What a run has found, as plain data.

use std::rc::Rc;

use serde_json::Value;

use super::{isolate::Reproduction, subject::Subject, symptom::Kind};
use crate::{support::secret::share_text, verify::baseline::Accepted};

#[derive(Default)]
pub struct Report {
    pub seed: u64,
    pub calls: u64,
    pub tools: Vec<ToolReport>,
    /// The position in `tools` of the one that was called last.
    pub current_tool: usize,
    /// The tools that were not selected.
    pub left_out: Vec<String>,
    pub findings: Vec<Finding>,
    /// Symptoms that did not show again on a fresh server. They fail nothing.
    pub unconfirmed: Vec<Finding>,
    /// The entries of the baseline that were not found again.
    pub fixed: Vec<Accepted>,
}

pub struct ToolReport {
    pub name: String,
    pub calls: u64,
    pub successes: u64,
    pub usual_refusal: Option<String>,
    /// It got no more calls after it had killed or hung the server.
    pub is_retired: bool,
}

pub struct Finding {
    pub tool: String,
    pub kind: Kind,
    pub message: String,
    /// Tells the bug from others of its kind in the tool, and stays the same from run to run.
    pub subject: String,
    /// The calls that show it. The last is the one to blame.
    pub steps: Vec<Step>,
    pub stderr: String,
    /// It shows only after the last reply.
    pub is_late: bool,
    pub is_confirmed: bool,
    /// The server could not be reached again, so nothing could be confirmed.
    pub has_left_server_down: bool,
    /// It is Python's usual exception for a bad argument, and the SDK did not pass on its message.
    pub is_hidden_value_error: bool,
    /// A baseline has it.
    pub is_known: bool,
}

pub struct Step {
    pub tool: String,
    pub arguments: Value,
    /// The arguments break the tool's schema.
    pub is_invalid: bool,
    /// The value of its result, if a later step takes an id from that.
    pub value: Option<Rc<Value>>,
}

impl Report {
    /// Whether the run could have found this entry of a baseline, because it called that tool.
    pub fn tests(&self, entry: &Accepted) -> bool {
        let tool = entry.subject.split(' ').next().unwrap_or_default();
        entry.rule.starts_with("fuzz-") && self.tools.iter().any(|called| called.name == tool && called.calls > 0)
    }

    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.is_known)
    }
}

impl ToolReport {
    pub(super) fn of(subject: &Subject<'_>) -> Self {
        Self {
            name: subject.tool.name.clone(),
            calls: subject.calls,
            successes: subject.successes,
            usual_refusal: subject.usual_refusal.clone(),
            is_retired: subject.is_retired,
        }
    }
}

impl Finding {
    pub fn baseline_entry(&self) -> Accepted {
        Accepted::new(&format!("fuzz-{}", self.kind.id()), share_text(&self.subject).into_owned())
    }

    pub(super) fn of(found: Reproduction) -> Self {
        let mut steps = Vec::new();
        for sent in found.calls {
            let call = &sent.call;
            steps.push(Step {
                tool: call.tool.name.clone(),
                arguments: sent.arguments,
                is_invalid: call.breach.is_some(),
                value: sent.value,
            });
        }
        let tool = steps.last().map(|step| step.tool.clone()).unwrap_or_default();
        let symptom = found.symptom;
        Self {
            subject: format!("{tool} {}", symptom.class).trim_end().to_owned(),
            tool,
            kind: symptom.kind,
            message: symptom.message,
            steps,
            stderr: symptom.stderr,
            is_late: found.is_late,
            is_confirmed: true,
            has_left_server_down: false,
            is_hidden_value_error: symptom.is_hidden_by_sdk && symptom.class == "ValueError",
            is_known: false,
        }
    }
}
