//! Which changes fail a run, and how a baseline knows one.

use std::collections::BTreeSet;

use ring::digest::{SHA256, digest};

use super::{Change, Item, Severity};
use crate::{support::secret::share_text, verify::baseline::Accepted};

pub struct Report {
    pub items: Vec<Item>,
    /// Baseline entries that no longer occur.
    pub fixed: Vec<Accepted>,
    pub is_strict: bool,
}

impl Report {
    fn failing_severities(&self) -> &'static [Severity] {
        if self.is_strict { &[Severity::Breaking, Severity::Unknown, Severity::Wording] } else { &[Severity::Breaking] }
    }

    fn changes(&self) -> impl Iterator<Item = &Change> {
        self.items.iter().flat_map(|item| &item.changes)
    }

    /// Whether this change fails the run.
    pub fn fails(&self, change: &Change) -> bool {
        !change.known && self.failing_severities().contains(&change.severity)
    }

    pub fn failures(&self) -> usize {
        self.changes().filter(|change| self.fails(change)).count()
    }

    /// How many changes the baseline has.
    pub fn known(&self) -> usize {
        self.changes().filter(|change| change.known).count()
    }

    /// The entries that a baseline needs for this run to pass.
    pub fn entries(&self) -> BTreeSet<Accepted> {
        let mut entries = BTreeSet::new();
        for item in &self.items {
            let failing = item.changes.iter().filter(|change| self.fails(change));
            entries.extend(failing.map(|change| entry(item.kind, &item.name, change)));
        }
        entries
    }

    /// Whether this run looks for such an entry. It leaves alone those of `--strict` and of other commands.
    pub fn tests(&self, entry: &Accepted) -> bool {
        self.failing_severities().iter().any(|severity| rule(*severity) == entry.rule)
    }

    pub fn mark_known(&mut self, is_accepted: impl Fn(&Accepted) -> bool) {
        for item in &mut self.items {
            for change in &mut item.changes {
                change.known = is_accepted(&entry(item.kind, &item.name, change));
            }
        }
    }
}

fn rule(severity: Severity) -> &'static str {
    match severity {
        Severity::Breaking => "diff-breaking",
        Severity::Unknown => "diff-unknown",
        Severity::Wording => "diff-wording",
        Severity::Compatible => "diff-compatible",
    }
}

/// An entry accepts one change, and no later one in the same place.
fn entry(kind: &str, name: &str, change: &Change) -> Accepted {
    let mut subject = share_text(&format!("{kind} {name}: {change}")).into_owned();
    if let Some([_, new]) = &change.texts {
        let digest = digest(&SHA256, share_text(new).as_bytes());
        let digits: String = digest.as_ref()[..16].iter().map(|byte| format!("{byte:02x}")).collect();
        subject += &format!(" ({digits})");
    }
    Accepted::new(rule(change.severity), subject)
}
