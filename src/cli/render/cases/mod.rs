//! A run as a list of cases, whichever command made it. The reports for CI are all written from this.

pub mod github;
pub mod junit;

use std::{path::PathBuf, time::Duration};

use super::{
    Paint, Style, inline,
    problem::{Row, labelled},
    visible,
};
use crate::{
    support::{problem::Problem, secret::share_text},
    verify::baseline::Accepted,
};

/// Its texts are plain, and may be a server's own. They are masked and escaped when it is published.
pub struct Suite {
    /// What was judged, such as a server's name.
    pub title: String,
    /// The counts with which the report for people ends.
    pub summary: String,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub outcome: Outcome,
    /// One line that says why it did not pass.
    pub message: String,
    pub details: String,
    pub location: Option<Location>,
    pub time: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    /// It has a finding that does not fail the run.
    Warned,
    Skipped,
    Failed,
    /// It could not be judged.
    Error,
}

pub struct Location {
    pub file: PathBuf,
    /// Counted from 1.
    pub line: usize,
}

impl Case {
    pub fn new(name: impl Into<String>, outcome: Outcome, message: impl Into<String>) -> Self {
        Self { name: name.into(), outcome, message: message.into(), details: String::new(), location: None, time: None }
    }

    /// A case whose message is a problem's, and whose details are its evidence and hint.
    pub fn of_problem(name: impl Into<String>, outcome: Outcome, problem: &Problem) -> Self {
        let hint = problem.hint.to_string();
        let mut rows: Vec<Row> = problem.evidence.iter().map(Row::from).collect();
        rows.push(Row::from(("hint", hint.as_str())));
        Self { details: labelled(Paint::PLAIN, 0, rows), ..Self::new(name, outcome, problem.to_string()) }
    }
}

impl Suite {
    /// The suite of a run that could not be made.
    pub fn of_problem(problem: &Problem) -> Self {
        let case = Case::of_problem(problem.code.id(), Outcome::Error, problem);
        Self { title: "the server".to_owned(), summary: "it could not run".to_owned(), cases: vec![case] }
    }

    /// The same with its secrets masked, and its control characters spelled out.
    pub fn shared(mut self) -> Self {
        self.title = shared_line(&self.title);
        self.summary = shared_lines(&self.summary);
        for case in &mut self.cases {
            case.name = shared_line(&case.name);
            case.message = shared_line(&case.message);
            case.details = shared_lines(&case.details);
        }
        self
    }
}

fn shared_line(text: &str) -> String {
    inline(&share_text(text)).into_owned()
}

fn shared_lines(text: &str) -> String {
    visible(share_text(text).trim_end()).into_owned()
}

/// A line for each entry of a baseline that no longer occurs.
pub fn fixed_lines(paint: Paint, fixed: &[Accepted]) -> String {
    let word = paint.styled(Style::Good, "fixed");
    let advice = paint.dim("(--update-baseline drops it)");
    fixed.iter().map(|entry| format!("{word} {}: {} {advice}\n", inline(&entry.rule), inline(&entry.subject))).collect()
}
