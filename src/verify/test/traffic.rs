//! Applies the rules of `check` to the traffic of one test, and finds the command that broke one.
//!
//! The rules read a whole conversation, so judging after each command would take quadratic time. A test is judged
//! when it has ended, and the command is then found by judging ever shorter or longer starts of it. So that a test
//! stops where it went wrong, it is also judged after a command that brought a new kind of defect.

use std::{collections::HashSet, sync::Arc};

use super::show;
use crate::{
    client::trace::Collector,
    protocol::{
        event::{Direction, Event, EventKind},
        transcript::conversations,
        wire::Message,
    },
    support::{
        problem::{Code, Evidence, EvidenceKind, Excerpt, Problem, Result},
        text::size,
    },
    verify::{
        baseline::Baseline,
        hosts::Verdicts,
        rules::{self, Finding, Judged, Level, Rule, Source, Subject},
    },
};

/// How often one test is judged before its end.
const MAX_EARLY_JUDGEMENTS: usize = 32;
/// The rules whose findings are named after the tool that they are about, whether or not it was called.
const DEFINITION_RULES: [&str; 2] = ["tool-schema-valid", "tool-header-annotation"];

/// The rules that can fail a test.
pub struct Rulebook<'a> {
    rules: Vec<&'static Rule>,
    baseline: Option<&'a Baseline>,
    /// The baseline is being updated, so every finding is accepted.
    accepts_all: bool,
    /// The server's configured name, if the hosts are to judge the traffic too.
    name_in_hosts: Option<String>,
}

impl<'a> Rulebook<'a> {
    /// A test itself says which calls must succeed, so the rule for that is left out with those that only warn.
    pub fn new(skipped: &[&Rule], baseline: Option<&'a Baseline>, accepts_all: bool) -> Self {
        let is_skipped = |rule: &Rule| skipped.iter().any(|other| other.id == rule.id);
        let rules = rules::all().filter(|rule| rule.level == Level::Must && !is_skipped(rule)).collect();
        Self { rules, baseline, accepts_all, name_in_hosts: None }
    }

    pub fn with_hosts(self, server_name: &str) -> Self {
        Self { name_in_hosts: Some(server_name.to_owned()), ..self }
    }

    fn judge(&self, events: &[Event]) -> Vec<Judged> {
        let mut judged = rules::judge(&conversations(events), Source::Live, self.rules.iter().copied());
        let called = called_tools(events);
        for Judged { rule, findings, .. } in &mut judged {
            findings.retain(|finding| defined_item(rule, finding).is_none_or(|name| called.contains(name)));
        }
        if let Some(baseline) = self.baseline {
            baseline.apply(&mut judged);
        }
        judged
    }

    fn first_broken<'j>(&self, judged: &'j [Judged]) -> Option<&'j Judged> {
        if self.accepts_all { None } else { judged.iter().find(|judged| judged.new_findings().next().is_some()) }
    }
}

/// The tool whose definition a finding is about. A test provokes that only by calling the tool.
fn defined_item<'a>(rule: &Rule, finding: &'a Finding) -> Option<&'a str> {
    match &finding.subject {
        Subject::Schema { tool, .. } | Subject::Parameter { tool, .. } | Subject::Description(tool) => Some(tool),
        Subject::Name(tool) if DEFINITION_RULES.contains(&rule.id) => Some(tool),
        Subject::Field(place) if place.unnumbered_path.starts_with("tools[") => place.item.as_deref(),
        _ => None,
    }
}

fn requests(events: &[Event]) -> impl Iterator<Item = &Message> {
    events.iter().flat_map(|event| event.messages(Direction::ToServer))
}

fn called_tools(events: &[Event]) -> HashSet<String> {
    let calls = requests(events).filter(|request| request.method() == "tools/call");
    calls.filter_map(|call| Some(call.subject()?.into_owned())).collect()
}

/// When a rule was first broken.
pub enum Moment {
    Connecting,
    /// During the command with this index among those that were run.
    Command(usize),
    Closing,
}

pub struct BrokenRule {
    pub id: &'static str,
    pub moment: Moment,
    pub problem: Problem,
}

pub struct Judgement {
    pub judged: Vec<Judged>,
    pub broken: Option<BrokenRule>,
    pub called_tools: HashSet<String>,
    pub hosts: Option<Verdicts>,
}

/// All that happens on the connections of one test.
#[derive(Default)]
pub struct Traffic {
    pub events: Arc<Collector>,
    /// How many events there were before each command, and at the end of the last.
    boundaries: Vec<usize>,
    /// How many events have been searched for defects.
    searched: usize,
    seen_defects: HashSet<String>,
    early_judgements: usize,
    /// How many events there were when an early judgement stopped the test.
    stopped_at: Option<usize>,
}

impl Traffic {
    /// Is called before each command, and before the connection is closed.
    pub fn mark(&mut self) {
        self.boundaries.push(self.events.look(<[Event]>::len));
    }

    /// Whether the events so far are known to break a rule.
    pub fn must_stop(&mut self, rulebook: &Rulebook) -> bool {
        if self.early_judgements == MAX_EARLY_JUDGEMENTS || !self.has_new_defect() {
            return false;
        }
        self.early_judgements += 1;
        let judged = self.events.look(|events| rulebook.judge(events));
        if rulebook.first_broken(&judged).is_some() {
            self.stopped_at = Some(self.searched);
        }
        self.stopped_at.is_some()
    }

    fn has_new_defect(&mut self) -> bool {
        let known = self.seen_defects.len();
        self.events.look(|events| {
            let defects = events[self.searched..].iter().flat_map(|event| event.defects().1);
            self.seen_defects.extend(defects.map(|defect| Subject::of_defect(defect).key()));
            self.searched = events.len();
        });
        self.seen_defects.len() > known
    }

    /// Judges a test whose connection has been closed.
    pub fn judge(self, rulebook: &Rulebook) -> Result<Judgement> {
        if self.events.is_full() {
            let message =
                format!("the traffic is more than the {} that one test can judge", size(Collector::MAX_BYTES));
            return Err(Problem::new(Code::Limit, message).hint("split the test into several files"));
        }
        let events = self.events.take();
        let judged = rulebook.judge(&events[..self.stopped_at.unwrap_or(events.len())]);
        let broken = rulebook.first_broken(&judged).and_then(|broken| self.locate(broken, &events, rulebook));
        let hosts = rulebook.name_in_hosts.as_ref().map(|name| Verdicts::of(&conversations(&events), name));
        Ok(Judgement { judged, broken, called_tools: called_tools(&events), hosts })
    }

    fn locate(&self, broken: &Judged, events: &[Event], rulebook: &Rulebook) -> Option<BrokenRule> {
        let finding = broken.new_findings().next()?;
        let key = finding.subject.key();
        let is_found_in = |events: &[Event]| {
            let judged = rulebook.judge(events);
            let of_rule = judged.iter().filter(|judged| judged.rule.id == broken.rule.id);
            of_rule.flat_map(|judged| &judged.findings).any(|other| other.subject.key() == key)
        };
        let mut problem = problem_of(broken, finding);
        let moment = match self.boundaries.partition_point(|end| !is_found_in(&events[..*end])) {
            0 => Moment::Connecting,
            next if next == self.boundaries.len() => Moment::Closing,
            next => {
                // Stderr may be read after the reply, so the last command also has what came until the close.
                let end = if next + 1 == self.boundaries.len() { events.len() } else { self.boundaries[next] };
                problem = with_command(problem, &events[self.boundaries[next - 1]..end]);
                Moment::Command(next - 1)
            }
        };
        Some(BrokenRule { id: broken.rule.id, moment, problem })
    }
}

fn problem_of(broken: &Judged, finding: &Finding) -> Problem {
    let rule = broken.rule;
    Problem::new(Code::Findings, &finding.message)
        .with_evidence("expected", rule.expects)
        .with_typed_evidence(EvidenceKind::Value, "frame", finding.frame.clone().unwrap_or_default())
        .with_typed_evidence(EvidenceKind::Stderr, "stderr", finding.stderr.clone().unwrap_or_default())
        .with_evidence("spec", broken.spec())
        .hint(format!("{} `--skip {}` leaves this rule out.", rule.fix, rule.id))
}

/// Adds the request and the stderr of one command.
fn with_command(mut problem: Problem, events: &[Event]) -> Problem {
    if let Some(request) = requests(events).find(|request| runs_a_handler(request)) {
        problem = problem.with_all_evidence([show::request_evidence(request)]);
    }
    if problem.has_evidence(EvidenceKind::Stderr) {
        return problem;
    }
    let mut stderr = Excerpt::default();
    for event in events {
        if let EventKind::Stderr(line) = &event.kind {
            stderr.push(line);
        }
    }
    problem.with_all_evidence([Evidence::new(EvidenceKind::Stderr, "stderr", stderr.text())])
}

/// Whether a request is a call, a read or a prompt.
pub fn runs_a_handler(request: &Message) -> bool {
    matches!(&*request.method(), "tools/call" | "resources/read" | "prompts/get")
}
