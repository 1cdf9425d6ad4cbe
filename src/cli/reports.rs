//! What the commands that judge a server share: a baseline, a JUnit report, and reports to GitHub Actions.

use std::{
    collections::BTreeSet,
    env,
    fs::OpenOptions,
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::Args;

use super::{
    output::{Output, write_stderr},
    render::cases::{Suite, github, junit},
};
use crate::{
    support::{files, problem::Result},
    verify::{
        baseline::{Accepted, Baseline, Coverage},
        rules::Judged,
    },
};

#[derive(Args)]
pub struct ReportFlags {
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Fail only on findings that this file does not have
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write what is found to the baseline
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
}

impl ReportFlags {
    /// Reads the baseline, and checks that each file can be written. Call it before any server is started.
    pub fn open(&self, command: &'static str, output: &Output) -> Result<Reports> {
        if let Some(path) = &self.junit {
            files::reserve(path)?;
        }
        let mut reports =
            Reports { command, output: output.clone(), junit: self.junit.clone(), baseline: None, update_to: None };
        if let Some(path) = &self.baseline {
            if self.update_baseline {
                reports.baseline = Some(Baseline::read_for_update(path)?);
                reports.update_to = Some(path.clone());
            } else {
                reports.baseline = Some(Baseline::read(path)?);
            }
        }
        Ok(reports)
    }
}

/// The baseline and the reports of one run.
pub struct Reports {
    command: &'static str,
    output: Output,
    junit: Option<PathBuf>,
    pub baseline: Option<Baseline>,
    /// Where the baseline is saved, if it is being updated.
    pub update_to: Option<PathBuf>,
}

impl Reports {
    /// Updates the baseline if that was asked for, and gives its entries that are fixed.
    ///
    /// `is_tested` says whether the run looked for an entry. Any other is neither fixed nor dropped.
    pub fn accept(
        &mut self,
        found: &BTreeSet<Accepted>,
        is_tested: impl Fn(&Accepted) -> bool,
    ) -> Result<Vec<Accepted>> {
        let Some(baseline) = &mut self.baseline else { return Ok(Vec::new()) };
        if let Some(path) = &self.update_to {
            baseline.update(found, &is_tested, path)?;
        }
        Ok(baseline.fixed(found, is_tested))
    }

    /// Like [`Self::accept`], for the verdicts of rules. It also marks the findings that the baseline has.
    pub fn accept_rules(&mut self, judged: &mut [Judged], coverage: Coverage) -> Result<Vec<Accepted>> {
        let Some(baseline) = &mut self.baseline else { return Ok(Vec::new()) };
        if let Some(path) = &self.update_to {
            baseline.update_rules(judged, coverage, path)?;
        }
        let fixed = baseline.apply(judged);
        Ok(if coverage == Coverage::Whole { fixed } else { Vec::new() })
    }

    pub fn is_accepted(&self, entry: &Accepted) -> bool {
        self.baseline.as_ref().is_some_and(|baseline| baseline.has(entry))
    }

    /// Passes on the outcome of a run, and publishes its problem. CI would otherwise show no report, or an earlier one.
    pub fn or_publish<T>(&self, outcome: Result<T>) -> Result<T> {
        if let Err(problem) = &outcome {
            // The problem that stopped the run is the one to exit with.
            let _ = self.publish(|| Suite::of_problem(problem));
        }
        outcome
    }

    /// Writes the JUnit report, and in GitHub Actions the annotations and the step summary.
    pub fn publish(&self, suite: impl FnOnce() -> Suite) -> Result<()> {
        if self.junit.is_none() && !github::is_running() {
            return Ok(());
        }
        let suite = suite().shared();
        if github::is_running() {
            self.publish_to_github(&suite);
        }
        match &self.junit {
            Some(path) => files::replace(path, junit::report(self.command, &suite).as_bytes()),
            None => Ok(()),
        }
    }

    fn publish_to_github(&self, suite: &Suite) {
        // The runner reads commands from both streams, and stdout may be JSON, or go to a file.
        self.output.clear_status();
        write_stderr(github::annotations(self.command, suite, repository_path).as_bytes());

        let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else { return };
        if let Err(error) = self.append_summary(suite, path.as_ref()) {
            self.output.warn(&format!("cannot add to the step summary {}: {error}", path.display()));
        }
    }

    fn append_summary(&self, suite: &Suite, path: &Path) -> io::Result<()> {
        let mut file = OpenOptions::new().append(true).create(true).open(path)?;
        // The limit is for the whole step, in which other commands may have written already.
        let room = github::MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len());
        let summary = github::summary(self.command, suite, room as usize).ok_or(io::ErrorKind::FileTooLarge)?;
        file.write_all(summary.as_bytes())
    }
}

/// A file's path from the root of the repository, which a step may have left. `None` if it is not in there.
fn repository_path(file: &Path) -> Option<PathBuf> {
    let root = Path::new(&env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok()?;
    Some(file.canonicalize().ok()?.strip_prefix(root).ok()?.to_owned())
}
