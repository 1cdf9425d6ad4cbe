//! The findings that a project has accepted for now.

use std::{collections::BTreeSet, path::Path};

use serde::{Deserialize, Serialize};

use crate::{
    support::{
        files,
        problem::{Problem, Result},
    },
    verify::rules::{Judged, Verdict},
};

const VERSION: u64 = 1;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Accepted {
    pub rule: String,
    pub subject: String,
}

#[derive(Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: BTreeSet<Accepted>,
}

fn found(judged: &[Judged]) -> BTreeSet<Accepted> {
    let of_rule = |judged: &Judged| {
        judged
            .findings
            .iter()
            .map(|finding| Accepted { rule: judged.rule.id.to_owned(), subject: finding.subject.clone() })
            .collect::<Vec<_>>()
    };
    judged.iter().flat_map(of_rule).collect()
}

impl Baseline {
    pub fn read(path: &Path, may_be_missing: bool) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a version")]
        struct Versioned {
            version: u64,
        }
        if may_be_missing && !path.exists() {
            return Ok(Self { version: VERSION, findings: BTreeSet::new() });
        }
        let text = files::read_text(path).map_err(|problem| problem.hint("--update-baseline creates it"))?;
        let unusable = |error| {
            Problem::file("read", path, format!("it is not a baseline: {error}"))
                .hint("correct it, or delete it and run with --update-baseline")
        };
        match serde_json::from_str::<Versioned>(&text).map_err(unusable)?.version {
            VERSION => serde_json::from_str(&text).map_err(unusable),
            other => Err(Problem::unknown_format(path, other, VERSION)),
        }
    }

    /// Marks the findings that it has, and gives its entries that are fixed. A rule that was not tested fixes nothing.
    pub fn apply(&self, judged: &mut [Judged]) -> Vec<Accepted> {
        for Judged { rule, findings, .. } in judged.iter_mut() {
            for finding in findings {
                finding.known =
                    self.findings.contains(&Accepted { rule: rule.id.to_owned(), subject: finding.subject.clone() });
            }
        }
        let was_tested = |accepted: &&Accepted| {
            judged.iter().any(|judged| judged.rule.id == accepted.rule && judged.verdict != Verdict::Skip)
        };
        self.findings.difference(&found(judged)).filter(was_tested).cloned().collect()
    }

    /// Accepts all that was found, and drops what is fixed.
    pub fn update(&mut self, judged: &mut [Judged], path: &Path) -> Result<()> {
        self.apply(judged).iter().for_each(|fixed| _ = self.findings.remove(fixed));
        self.findings.extend(found(judged));
        files::replace(path, (serde_json::to_string_pretty(self).unwrap_or_default() + "\n").as_bytes())
    }
}
