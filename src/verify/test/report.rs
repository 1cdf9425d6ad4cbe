//! What a run of tests came to.

use std::{collections::HashSet, path::PathBuf, time::Duration};

use indexmap::IndexSet;

use super::{show, statement::Source};
use crate::{
    support::problem::Problem,
    verify::{baseline::Accepted, hosts::Verdicts, rules::Judged},
};

#[derive(Default)]
pub struct Report {
    /// The server's name.
    pub server: String,
    /// In the order in which they were found.
    pub files: Vec<FileReport>,
    /// The verdicts of the rules on all the files, with the baseline applied.
    pub judged: Vec<Judged>,
    /// The baseline's entries that no longer occur.
    pub fixed: Vec<Accepted>,
    pub time: Duration,
    /// Only with `--host`.
    pub hosts: Option<Verdicts>,
}

#[derive(Default)]
pub struct FileReport {
    pub path: PathBuf,
    pub failure: Option<Failure>,
    /// How many commands and assertions were run.
    pub commands: usize,
    pub assertions: usize,
    pub updated_snapshots: usize,
    pub time: Duration,
    pub listed_tools: Vec<String>,
    pub called_tools: HashSet<String>,
    /// The verdicts of the rules on its traffic, until they are gathered in the report.
    pub judged: Vec<Judged>,
    /// A rule found something, whether or not the baseline has it.
    pub has_findings: bool,
    pub hosts: Option<Verdicts>,
}

/// Why a file stopped, or why it cannot be run.
pub struct Failure {
    pub line: usize,
    /// The statement on that line, masked. It is empty if the failure belongs to none.
    pub source: String,
    /// The rule that was broken, if it was one.
    pub rule: Option<&'static str>,
    pub problem: Problem,
}

impl Failure {
    pub fn at(source: &Source, problem: Problem) -> Self {
        Self { line: source.line, source: show::shared_line(source.text.trim()), rule: None, problem }
    }

    /// A failure of the file as a whole, such as that of its connection.
    pub fn of_file(problem: Problem) -> Self {
        Self { line: 1, source: String::new(), rule: None, problem }
    }
}

impl FileReport {
    /// Fails the file as a whole, unless one of its lines has failed already.
    pub fn fail(&mut self, problem: Problem) {
        self.failure.get_or_insert(Failure::of_file(problem));
    }
}

impl Report {
    /// Takes in a file that has ended, and gathers its verdicts.
    pub fn add(&mut self, mut file: FileReport) {
        file.has_findings = file.judged.iter().any(|judged| !judged.findings.is_empty());
        self.judged.append(&mut file.judged);
        if let Some(verdicts) = file.hosts.take() {
            self.hosts.get_or_insert_default().merge(verdicts);
        }
        self.files.push(file);
    }

    pub fn failed(&self) -> usize {
        self.files.iter().filter(|file| file.failure.is_some()).count()
    }

    pub fn passed(&self) -> usize {
        self.files.len() - self.failed()
    }

    pub fn total(&self, of_file: fn(&FileReport) -> usize) -> usize {
        self.files.iter().map(of_file).sum()
    }

    /// The tools that the server listed and no test called.
    pub fn uncalled_tools(&self) -> IndexSet<&str> {
        let called: HashSet<&String> = self.files.iter().flat_map(|file| &file.called_tools).collect();
        let listed = self.files.iter().flat_map(|file| &file.listed_tools);
        listed.filter(|name| !called.contains(name)).map(String::as_str).collect()
    }

    /// How many distinct findings the baseline has hidden.
    pub fn known_findings(&self) -> usize {
        let mut known = HashSet::new();
        for judged in &self.judged {
            let findings = judged.findings.iter().filter(|finding| finding.known);
            known.extend(findings.map(|finding| (judged.rule.id, finding.subject.key())));
        }
        known.len()
    }
}
