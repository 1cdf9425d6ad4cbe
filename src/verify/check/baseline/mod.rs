//! The findings that a project has accepted for now.

mod version1;

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
};

use serde::{Deserialize, Serialize};

use crate::{
    support::{
        files,
        problem::{Problem, Result},
    },
    verify::rules::{Finding, Judged, Verdict},
};

const VERSION: u64 = 2;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Accepted {
    pub rule: String,
    pub subject: String,
}

impl Accepted {
    fn new(rule: &str, subject: String) -> Self {
        Self { rule: rule.to_owned(), subject }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: BTreeSet<Accepted>,
    /// The entries from a file of version 1. Each stays until a run tests its rule, which gives its subject anew.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    version1: BTreeSet<Accepted>,
}

/// The entries of a baseline that hid a finding.
#[derive(Default)]
struct Matched {
    findings: BTreeSet<Accepted>,
    version1: BTreeSet<Accepted>,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        files::protect(path)?;
        let text = files::read_text(path).map_err(|problem| problem.hint("--update-baseline creates it"))?;
        Self::parse(&text, path)
    }

    /// Reads a file that [`Self::update`] will replace, and that need not exist yet.
    pub fn read_for_update(path: &Path) -> Result<Self> {
        files::reserve(path)?;
        if !path.exists() {
            return Ok(Self { version: VERSION, findings: BTreeSet::new(), version1: BTreeSet::new() });
        }
        Self::parse(&files::read_reserved(path)?, path)
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a version")]
        struct Versioned {
            version: u64,
        }
        let unusable = |error| {
            Problem::file("read", path, format!("it is not a baseline: {error}"))
                .hint("correct it, or delete it and run with --update-baseline")
        };
        let Versioned { version } = serde_json::from_str(text).map_err(unusable)?;
        if !(1..=VERSION).contains(&version) {
            return Err(Problem::unknown_format(path, version, VERSION));
        }
        let stored: Self = serde_json::from_str(text).map_err(unusable)?;
        if version == 1 {
            return Ok(Self { version: VERSION, findings: BTreeSet::new(), version1: stored.findings });
        }
        Ok(stored)
    }

    /// Marks the findings that it has, and gives its entries that are fixed. A rule that was not tested fixes nothing.
    pub fn apply(&self, judged: &mut [Judged]) -> Vec<Accepted> {
        let matched = self.mark_known(judged);
        let tested = tested_rules(judged);
        let unmatched = self.findings.difference(&matched.findings).chain(self.version1.difference(&matched.version1));
        unmatched.filter(|entry| tested.contains(entry.rule.as_str())).cloned().collect()
    }

    fn mark_known(&self, judged: &mut [Judged]) -> Matched {
        let old_entries = version1::Entries::new(&self.version1);
        let mut matched = Matched::default();
        for Judged { rule, findings, .. } in judged {
            for finding in findings {
                let entry = Accepted::new(rule.id, finding.subject.key());
                let is_in_version1 = is_hidden_by(&old_entries, rule.id, finding, &mut matched.version1);
                finding.known = is_in_version1 || self.findings.contains(&entry);
                matched.findings.insert(entry);
            }
        }
        matched
    }

    /// Accepts all that was found, drops what is fixed, and saves the file.
    pub fn update(&mut self, judged: &[Judged], path: &Path) -> Result<()> {
        let tested = tested_rules(judged);
        self.findings.retain(|entry| !tested.contains(entry.rule.as_str()));
        self.version1.retain(|entry| !tested.contains(entry.rule.as_str()));
        for Judged { rule, findings, .. } in judged {
            self.findings.extend(findings.iter().map(|finding| Accepted::new(rule.id, finding.subject.key())));
        }
        let text = serde_json::to_string_pretty(self).unwrap_or_default() + "\n";
        files::replace(path, text.as_bytes())
    }
}

/// Version 1 told apart some occurrences that are now one finding, so it must have an entry for each of them.
fn is_hidden_by(entries: &version1::Entries, rule: &str, finding: &Finding, matched: &mut BTreeSet<Accepted>) -> bool {
    let mut has_all = true;
    for subject in std::iter::once(&finding.subject).chain(&finding.repeats) {
        let hiding = entries.hiding(rule, subject);
        has_all &= !hiding.is_empty();
        matched.extend(hiding.into_iter().cloned());
    }
    has_all
}

fn tested_rules(judged: &[Judged]) -> HashSet<&'static str> {
    judged.iter().filter(|judged| judged.verdict != Verdict::Skip).map(|judged| judged.rule.id).collect()
}
