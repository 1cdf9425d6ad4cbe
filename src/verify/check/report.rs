//! What a check found, and whether that fails the run.

use indexmap::IndexSet;

use crate::{
    protocol::{Revision, TransportKind, negotiate::Identity, transcript::Conversation},
    verify::{
        baseline::Accepted,
        rules::{Judged, Source, Verdict, asks_for_unknown_version},
    },
};

pub struct Report {
    pub checked: Checked,
    pub source: Source,
    pub judged: Vec<Judged>,
    /// Baseline entries that no longer occur.
    pub fixed: Vec<Accepted>,
    pub is_strict: bool,
}

/// The server, and how it was spoken to.
#[derive(Default)]
pub struct Checked {
    pub name: Option<String>,
    pub revisions: IndexSet<Revision>,
    pub transports: IndexSet<TransportKind>,
}

impl Checked {
    pub fn of(conversations: &[Conversation]) -> Self {
        let mut checked = Self::default();
        for conversation in conversations {
            let Some(revision) = conversation.revision else { continue };
            if checked.name.is_none() {
                checked.name = conversation.greeting().map(|result| Identity::read(revision, result).name());
            }
            // The connection that asked for a made-up version shows no era of its own.
            if !conversation.turns.iter().any(asks_for_unknown_version) {
                checked.revisions.insert(revision);
                checked.transports.insert(conversation.transport);
            }
        }
        checked
    }
}

impl Report {
    /// Whether this rule fails the run.
    pub fn fails(&self, judged: &Judged) -> bool {
        (judged.verdict == Verdict::Fail || self.is_strict) && judged.new_findings().next().is_some()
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
