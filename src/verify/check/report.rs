//! What a check found, and whether that fails the run.

use indexmap::IndexSet;

use super::baseline::Accepted;
use crate::{
    protocol::{
        Revision, TransportKind,
        negotiate::Identity,
        transcript::{Conversation, Turn},
    },
    verify::rules::{Judged, Source, Verdict, probe_value},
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
pub struct Checked {
    pub name: Option<String>,
    pub revisions: IndexSet<Revision>,
    pub transports: IndexSet<TransportKind>,
}

impl Checked {
    pub fn of(talks: &[Conversation]) -> Self {
        let name = talks.iter().find_map(|talk| Some(Identity::read(talk.revision?, talk.greeting()?).name()));
        // The connection that asked for a made-up version shows no era of its own.
        let is_bait =
            |turn: &Turn| turn.param("protocolVersion").is_some_and(|asked| asked.plain() == probe_value::VERSION);
        let main = || talks.iter().filter(|talk| talk.revision.is_some() && !talk.turns.iter().any(is_bait));
        Self {
            name,
            revisions: main().filter_map(|talk| talk.revision).collect(),
            transports: main().map(|talk| talk.transport).collect(),
        }
    }
}

impl Report {
    pub fn fails(&self, judged: &Judged) -> bool {
        (judged.verdict == Verdict::Fail || self.is_strict) && judged.new_findings().next().is_some()
    }

    /// How many rules fail the run.
    pub fn failures(&self) -> usize {
        self.judged.iter().filter(|judged| self.fails(judged)).count()
    }

    pub fn tally(&self, verdict: Verdict) -> usize {
        self.judged.iter().filter(|judged| judged.verdict == verdict).count()
    }
}
