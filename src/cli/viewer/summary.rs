//! What is kept of a row: the words for the list, and where its events are.

use std::{io, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    cli::render::{Paint, frames::short_name, live, row},
    debug::timeline::{Call, Entry, EntryKind, Outcome, connection_label},
    protocol::event::Direction,
    support::text::{count, preview},
};

/// The list of a wide terminal shows about this much of the arguments, and of the outcome.
const MAX_CHARS: usize = 120;
const MAX_FINDINGS: usize = 20;

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum State {
    /// No call, and nothing wrong.
    #[default]
    Plain,
    Ok,
    Failed,
    /// It breaks a rule.
    Defective,
    Waiting,
}

#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Summary {
    microseconds: u64,
    pub state: State,
    /// The row's name in the list, and in full above its pane.
    pub title: String,
    pub heading: String,
    pub findings: Vec<String>,
    pub positions: Vec<u64>,
    pub call: Option<CallSummary>,
}

#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct CallSummary {
    pub arguments: String,
    pub outcome: String,
    latency_microseconds: Option<u64>,
    /// Tells its request from the others of a batch.
    pub id: String,
    pub opened_at: Option<u64>,
    /// Whether it goes on from an earlier round of the same call, and whether it asks for another.
    pub has_round_before: bool,
    pub has_round_after: bool,
}

impl CallSummary {
    fn of(call: &Call) -> Self {
        let mut outcome = row::start_of_result(call, MAX_CHARS);
        if outcome.is_empty() {
            // A call that waits for an answer is best told by its question.
            let question = if call.is_error() { None } else { row::questions(call).pop() };
            outcome = question.unwrap_or_else(|| row::outcome(call, MAX_CHARS));
        }
        Self {
            arguments: row::arguments(call, MAX_CHARS),
            outcome,
            latency_microseconds: call.latency.map(|latency| latency.as_micros() as u64),
            id: call.request.id().map_or_else(String::new, |id| id_start(id.text()).to_owned()),
            opened_at: call.opened_at,
            has_round_before: call.answers().or(call.request.param("requestState")).is_some(),
            has_round_after: call.needs_input,
        }
    }

    pub fn latency(&self) -> Option<Duration> {
        self.latency_microseconds.map(Duration::from_micros)
    }
}

/// As much of an id as is kept.
pub fn id_start(id: &str) -> &str {
    &id[..id.floor_char_boundary(MAX_CHARS)]
}

impl Summary {
    pub fn of(entry: &Entry, is_open: bool) -> Self {
        let state = if entry.has_failed() { State::Failed } else { State::Plain };
        let microseconds = entry.at.as_micros() as u64;
        let mut summary = Self { microseconds, state, positions: entry.positions.clone(), ..Self::default() };
        match &entry.kind {
            EntryKind::Call(call) => summary.describe_call(call, is_open),
            EntryKind::Notification { direction, message } => {
                let text = live::notification(Paint::PLAIN, message);
                summary.title = format!("{} {}", direction.arrow(), preview(text, 2 * MAX_CHARS));
                summary.heading = format!("a notification from the {}", direction.sender());
            }
            EntryKind::Defect(finding) => {
                summary.state = State::Defective;
                summary.findings.push(row::finding(finding));
                summary.title = preview(&summary.findings[0], 2 * MAX_CHARS);
                summary.heading = format!("a defect of the {}", finding.direction.sender());
            }
            EntryKind::Stderr(text) => {
                summary.title =
                    format!("stderr: {}", short_name(text.lines().next().unwrap_or_default(), 2 * MAX_CHARS));
                if let more @ 1.. = text.lines().skip(1).count() {
                    summary.title += &format!(" (and {})", count(more, "more line"));
                }
                summary.heading = "the server's stderr".to_owned();
            }
            EntryKind::Remark { text, .. } => {
                summary.title = preview(text, 2 * MAX_CHARS);
                summary.heading = "the connection".to_owned();
            }
        }
        summary
    }

    fn describe_call(&mut self, call: &Call, is_open: bool) {
        self.state = match call.outcome {
            Outcome::Unanswered if is_open && !call.is_cancelled => State::Waiting,
            _ if call.has_failed() && !call.is_declined_probe => State::Failed,
            _ if call.findings.is_empty() => State::Ok,
            _ => State::Defective,
        };
        let arrow = if call.direction == Direction::ToClient { "← " } else { "" };
        let name = match (call.tool(), call.request.subject()) {
            (Some(tool), _) => tool,
            (None, Some(subject)) => format!("{} {}", call.request.method(), short_name(&subject, MAX_CHARS)).into(),
            (None, None) => call.request.method(),
        };
        self.title = [&connection_label(call.ordinal), arrow, &short_name(&name, MAX_CHARS)].concat();
        self.heading = row::title(call);
        self.findings = call.findings.iter().take(MAX_FINDINGS).map(row::finding).collect();
        self.call = Some(CallSummary::of(call));
    }

    pub fn at(&self) -> Duration {
        Duration::from_micros(self.microseconds)
    }

    /// As one line of JSON. Arrays stand for the objects, whose keys would be most of it.
    pub fn write(&self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let Self { microseconds, state, title, heading, findings, positions, call } = self;
        let call = call.as_ref().map(|call| {
            let CallSummary { arguments, outcome, latency_microseconds, id, opened_at, .. } = call;
            (arguments, outcome, latency_microseconds, id, opened_at, call.has_round_before, call.has_round_after)
        });
        serde_json::to_writer(&mut *bytes, &(microseconds, state, title, heading, findings, positions, call))?;
        bytes.push(b'\n');
        Ok(())
    }

    pub fn read(line: &[u8]) -> Option<Self> {
        serde_json::from_slice(line).ok()
    }
}
