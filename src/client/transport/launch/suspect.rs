//! Finds the mistake behind a start that failed, from the command and from what the server wrote.
//!
//! Each kind of mistake has a module, which gives a [`Suspect`]. Any command shows the first likely one as its hint.
//! `doctor` also starts each repaired command, which may confirm a suspect that was not likely.

use super::{Launch, docker, paths, shebang};
use crate::support::problem::{Cause, Code, EvidenceKind, Problem};

/// A mistake that may be why a server did not start.
pub struct Suspect {
    /// What is wrong, and the fix.
    pub advice: String,
    pub likelihood: Likelihood,
    /// The command without the mistake, if that can be written.
    pub repaired: Option<Launch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likelihood {
    /// The command cannot work so, or the server's output points to it.
    Likely,
    /// It is worth a warning, though the failure may have another cause.
    Possible,
    /// It is worth telling only if the repaired command works.
    Remote,
}

impl Suspect {
    pub(super) fn likely(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), likelihood: Likelihood::Likely, repaired: None }
    }
}

/// What was seen of a server that exited or stayed silent.
pub(super) struct Symptoms {
    /// Its stderr, and the lines of its stdout that are not messages.
    pub output: String,
    pub has_exited_cleanly: bool,
}

impl Symptoms {
    pub fn mentions_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.output.contains(phrase))
    }
}

impl Launch {
    /// The mistakes that may be behind a failure to connect, the most telling first.
    pub fn suspects(&self, problem: &Problem) -> Vec<Suspect> {
        if !matches!(problem.code, Code::ServerExited | Code::Timeout) {
            return Vec::new();
        }
        let streams =
            [EvidenceKind::Stdout, EvidenceKind::Stderr].map(|kind| problem.evidence_of(kind).unwrap_or_default());
        let symptoms =
            Symptoms { output: streams.join("\n"), has_exited_cleanly: problem.cause == Some(Cause::ExitedCleanly) };
        let finders = [docker::engine_error, shebang::suspect, docker::suspect, paths::unexpanded, paths::main_guard];
        finders.iter().filter_map(|find| find(self, &symptoms)).collect()
    }

    /// A failure to connect, with the fix for its likely cause as the hint.
    pub fn explain(&self, problem: Problem) -> Problem {
        match self.suspects(&problem).into_iter().find(|suspect| suspect.likelihood == Likelihood::Likely) {
            Some(suspect) => problem.hint(suspect.advice),
            None => problem,
        }
    }

    /// What is wrong with a command that has started all the same.
    pub fn hazards(&self) -> Vec<String> {
        let mut hazards = docker::hazards(self);
        if self.words.first().is_some_and(|program| program.starts_with("~/")) {
            hazards.push("a host may not expand the ~ in the command: give it the absolute path".to_owned());
        }
        hazards
    }
}
