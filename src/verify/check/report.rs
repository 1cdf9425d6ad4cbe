//! What a check found, and whether that fails the run.

use std::collections::HashSet;

use indexmap::IndexSet;

use crate::{
    protocol::{
        Revision, TransportKind,
        negotiate::Identity,
        transcript::{Conversation, Turn},
    },
    verify::{
        baseline::Accepted,
        hosts::Verdicts,
        rules::{Judged, Level, Rule, Source, Verdict, is_side_connection, probe_value},
    },
};

/// The rules whose findings keep a host from using the server at all, or a call from working. The gravest is last.
const GRAVEST: [&str; 15] = [
    "start-time",
    "start-directory",
    "start-environment",
    "stdio-second-copy",
    "http-second-client",
    "http-get-not-blocking",
    "server-survives",
    "tool-output-matches",
    "message-no-null",
    "message-shape",
    "stdio-stdout-clean",
    "capability-served",
    "jsonrpc-answers",
    "tool-call-succeeds",
    "stdio-no-crash",
];

pub struct Report {
    pub checked: Checked,
    pub source: Source,
    pub judged: Vec<Judged>,
    /// Baseline entries that no longer occur.
    pub fixed: Vec<Accepted>,
    pub is_strict: bool,
    pub hosts: Verdicts,
}

/// The server, and how it was spoken to.
#[derive(Default)]
pub struct Checked {
    pub name: Option<String>,
    pub revisions: IndexSet<Revision>,
    pub transports: IndexSet<TransportKind>,
    pub listed_tools: HashSet<String>,
    pub called_tools: HashSet<String>,
}

impl Checked {
    pub fn of(conversations: &[Conversation]) -> Self {
        let mut checked = Self::default();
        for conversation in conversations.iter().filter(|conversation| !is_side_connection(conversation)) {
            let Some(revision) = conversation.revision else { continue };
            if checked.name.is_none() {
                checked.name = conversation.identity_result().map(|result| Identity::read(revision, result).name());
            }
            checked.revisions.insert(revision);
            checked.transports.insert(conversation.transport);
            checked.add_tools(conversation);
        }
        checked
    }

    fn add_tools(&mut self, conversation: &Conversation) {
        for page in conversation.calls("tools/list").filter_map(Turn::result) {
            self.listed_tools.extend(page.items("tools").filter_map(|tool| tool.get_str("name")).map(String::from));
        }
        for call in conversation.calls("tools/call").filter(|call| !call.subject().starts_with(probe_value::NAME)) {
            self.called_tools.insert(call.subject().into_owned());
        }
    }
}

impl Report {
    /// Whether this rule fails the run.
    pub fn fails(&self, judged: &Judged) -> bool {
        let is_grave = judged.verdict == Verdict::Fail || (judged.verdict == Verdict::Warn && self.is_strict);
        is_grave && judged.new_findings().next().is_some()
    }

    /// The rules of this verdict that have new findings, with the gravest last.
    pub fn broken(&self, verdict: Verdict) -> Vec<&Judged> {
        let of_verdict = self.judged.iter().filter(|judged| judged.verdict == verdict);
        let mut broken: Vec<&Judged> = of_verdict.filter(|judged| judged.new_findings().next().is_some()).collect();
        broken.sort_by_key(|judged| gravity(judged.rule));
        broken
    }

    /// How many rules fail the run.
    pub fn failures(&self) -> usize {
        self.judged.iter().filter(|judged| self.fails(judged)).count()
    }

    /// How many rules have this verdict.
    pub fn tally(&self, verdict: Verdict) -> usize {
        self.judged.iter().filter(|judged| judged.verdict == verdict).count()
    }
}

/// Advice on what a model reads ranks lowest, then a SHOULD, then what is known to break a host.
fn gravity(rule: &Rule) -> usize {
    match GRAVEST.iter().position(|id| *id == rule.id) {
        Some(rank) => 3 + rank,
        None if rule.id.starts_with("model-") => 0,
        None if rule.level == Level::Should => 1,
        None => 2,
    }
}
