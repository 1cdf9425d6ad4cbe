//! The environment stage: starts the server as a desktop host would, with few variables and in another directory.

use std::path::{Path, PathBuf};

use crate::{
    client::transport::{Launch, OWN_VARIABLES, Target},
    debug::doctor::{Doctor, Stage, Verdict, experiments::Experiment},
    support::{os, problem::Result, text::some_of},
};

/// A name and its value.
type Variable = (String, String);

impl Doctor<'_> {
    /// `program` is the file that the command's first word stands for in this shell.
    pub(super) async fn environment(&mut self, launch: &Launch, program: &Path) {
        let bare = Launch { is_bare: true, ..launch.clone() };
        let cwd = launch.cwd.clone().or_else(root_directory);
        let in_host = Launch { words: with_absolute_paths(launch, program), cwd, ..bare.clone() };
        let Err(problem) = self.start(in_host.clone()).await else {
            let detail = if in_host.words == launch.words {
                "it also starts with a host's few variables, in another directory".to_owned()
            } else {
                format!("a host starts it elsewhere, so give it absolute paths: {}", in_host.shown())
            };
            self.end(Stage::Environment, Verdict::Ok, detail);
            return;
        };

        let need = if self.start(bare.clone()).await.is_ok() {
            "this working directory; set cwd in the host's configuration, or use absolute paths".to_owned()
        } else {
            let variables = self.needed_variables(&bare).await;
            format!("{variables} from this shell; set that under env in the host's configuration")
        };
        let detail = format!("it fails in a host's bare environment, because it needs {need}");
        self.end(Stage::Environment, Verdict::Warn, detail);

        let mut hazard = format!("in a bare environment {problem}");
        if let Some(last_line) = problem.evidence.last().and_then(|seen| seen.text.lines().last()) {
            hazard += &format!(": {}", last_line.trim());
        }
        self.report.hazards.push(hazard);
    }

    async fn start(&self, launch: Launch) -> Result<()> {
        self.attempt(Experiment::at(Target::Command(launch))).await.outcome
    }

    /// Names what the server needs of our variables, by halving them for as long as one half is enough.
    async fn needed_variables(&self, bare: &Launch) -> String {
        let mut suspects = withheld_variables();
        while suspects.len() > 1 {
            match self.sufficient_half(bare, &suspects).await {
                Some(half) => suspects = half,
                None => return format!("several of {}", some_of(suspects.iter().map(|(name, _)| name), 12)),
            }
        }
        match suspects.pop() {
            Some((name, _)) => name,
            None => "something".to_owned(),
        }
    }

    async fn sufficient_half(&self, bare: &Launch, variables: &[Variable]) -> Option<Vec<Variable>> {
        for half in variables.chunks(variables.len().div_ceil(2)) {
            let launch = Launch { env: [half, &bare.env].concat(), ..bare.clone() };
            if self.start(launch).await.is_ok() {
                return Some(half.to_vec());
            }
        }
        None
    }
}

fn root_directory() -> Option<PathBuf> {
    let here = std::env::current_dir().ok()?;
    Some(here.ancestors().last()?.to_owned())
}

/// The words of the command, as they must be written to work from any directory and without this shell's PATH.
fn with_absolute_paths(launch: &Launch, program: &Path) -> Vec<String> {
    let cwd = launch.cwd.as_deref().unwrap_or(Path::new("."));
    let mut words = launch.words.clone();
    for word in &mut words {
        let file = cwd.join(&*word);
        if word.contains(['/', '.'])
            && file.exists()
            && let Ok(absolute) = std::path::absolute(file)
        {
            *word = absolute.to_string_lossy().into_owned();
        }
    }
    // A virtual environment or a version manager is on this shell's PATH only.
    let is_system_program = os::SYSTEM_PROGRAMS.iter().any(|folder| program.starts_with(folder));
    if let Some(first) = words.first_mut()
        && !first.contains(['/', '\\'])
        && !is_system_program
    {
        *first = program.to_string_lossy().into_owned();
    }
    words
}

/// The variables that a server gets from this shell and would not get from a host.
fn withheld_variables() -> Vec<Variable> {
    let mut withheld = Vec::new();
    for (name, value) in std::env::vars_os() {
        let (Some(name), Some(value)) = (name.to_str(), value.to_str()) else { continue };
        if !os::is_host_variable(name) && !OWN_VARIABLES.contains(&name) {
            withheld.push((name.to_owned(), value.to_owned()));
        }
    }
    withheld
}
