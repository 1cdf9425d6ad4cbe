//! A baseline and the verdicts of `check`'s rules.

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
};

use super::{Accepted, Baseline, Coverage, version1};
use crate::{
    support::problem::Result,
    verify::rules::{Finding, Judged, Verdict},
};

/// The entries of a baseline that hid a finding.
#[derive(Default)]
struct Matched {
    findings: BTreeSet<Accepted>,
    version1: BTreeSet<Accepted>,
}

impl Baseline {
    /// Marks the findings that it has, and gives its entries that are fixed. A rule that was not tested fixes nothing.
    pub fn apply(&self, judged: &mut [Judged]) -> Vec<Accepted> {
        let matched = self.mark_known(judged);
        let tested = tested_rules(judged);
        let is_tested = |entry: &Accepted| tested.contains(entry.rule.as_str());
        let mut fixed = self.fixed(&matched.findings, is_tested);
        fixed.extend(self.version1.difference(&matched.version1).filter(|entry| is_tested(entry)).cloned());
        fixed
    }

    fn mark_known(&self, judged: &mut [Judged]) -> Matched {
        let old_entries = version1::Entries::new(&self.version1);
        let mut matched = Matched::default();
        for Judged { rule, findings, .. } in judged {
            for finding in findings {
                let entry = Accepted::new(rule.id, finding.subject.key());
                let is_in_version1 = is_hidden_by(&old_entries, rule.id, finding, &mut matched.version1);
                finding.known = is_in_version1 || self.has(&entry);
                matched.findings.insert(entry);
            }
        }
        matched
    }

    /// [`Self::update`] with the findings of these rules.
    pub fn update_rules(&mut self, judged: &[Judged], coverage: Coverage, path: &Path) -> Result<()> {
        let mut found = BTreeSet::new();
        for Judged { rule, findings, .. } in judged {
            found.extend(findings.iter().map(|finding| Accepted::new(rule.id, finding.subject.key())));
        }
        let tested = tested_rules(judged);
        self.update(&found, |entry| coverage == Coverage::Whole && tested.contains(entry.rule.as_str()), path)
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
