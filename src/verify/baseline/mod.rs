//! The findings that a project has accepted for now.
//!
//! An entry is a rule and a subject, whichever command found it. `judged` applies a baseline to the verdicts of
//! `check`'s rules, which alone may have entries of `version1`.

mod coverage;
mod judged;
mod version1;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub use self::coverage::Coverage;
use crate::support::{
    files,
    problem::{Problem, Result},
};

const VERSION: u64 = 2;

/// An entry of a baseline. The file is made to be committed, so a subject must be masked, and the same on each run.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Accepted {
    pub rule: String,
    pub subject: String,
}

impl Accepted {
    pub fn new(rule: &str, subject: String) -> Self {
        Self { rule: rule.to_owned(), subject }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Baseline {
    version: u64,
    findings: BTreeSet<Accepted>,
    /// The entries from a file of version 1. Each stays until a run tests its rule, which gives its subject anew.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    version1: BTreeSet<Accepted>,
    /// The files of `test` that provoked the findings, as paths from `folder`.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    tests: BTreeSet<String>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Baseline {
    fn empty(path: &Path) -> Self {
        Self {
            version: VERSION,
            findings: BTreeSet::new(),
            version1: BTreeSet::new(),
            tests: BTreeSet::new(),
            folder: files::folder_of(path).to_owned(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        files::protect(path)?;
        let text = files::read_text(path).map_err(|problem| problem.hint("--update-baseline creates it"))?;
        Self::parse(&text, path)
    }

    /// Reads a file that [`Self::update`] will replace, and that need not exist yet.
    pub fn read_for_update(path: &Path) -> Result<Self> {
        files::reserve(path)?;
        if !path.exists() {
            return Ok(Self::empty(path));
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
            return Ok(Self { version1: stored.findings, ..Self::empty(path) });
        }
        Ok(Self { folder: files::folder_of(path).to_owned(), ..stored })
    }

    pub fn has(&self, entry: &Accepted) -> bool {
        self.findings.contains(entry)
    }

    /// The entries that a run looked for and did not find.
    pub fn fixed(&self, found: &BTreeSet<Accepted>, is_tested: impl Fn(&Accepted) -> bool) -> Vec<Accepted> {
        self.findings.difference(found).filter(|entry| is_tested(entry)).cloned().collect()
    }

    /// Accepts all that was found, drops what is fixed, and saves the file.
    pub fn update(
        &mut self,
        found: &BTreeSet<Accepted>,
        is_tested: impl Fn(&Accepted) -> bool,
        path: &Path,
    ) -> Result<()> {
        self.findings.retain(|entry| !is_tested(entry));
        self.version1.retain(|entry| !is_tested(entry));
        self.findings.extend(found.iter().cloned());
        if self.findings.is_empty() {
            self.tests.clear();
        }
        let text = serde_json::to_string_pretty(self).unwrap_or_default() + "\n";
        files::replace(path, text.as_bytes())
    }
}
