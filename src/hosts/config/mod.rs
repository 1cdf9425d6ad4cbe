//! The servers that hosts have configured. Their files are only ever read, and nothing in them is run.
//!
//! `source` finds each host's files where its profile says, `parse` finds their entries, and `layers` decides which
//! of one host's entries count. `definition` reads an entry as it is written, which is all that a list needs. For the
//! one that is used, `expand` fills in its variables and gives it the surroundings that its host would.

mod claude;
mod definition;
mod env_file;
mod environment;
mod expand;
mod fill;
mod layers;
mod parse;
mod placeholder;
mod plugin;
mod redirect;
mod rewrite;
mod source;

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

use serde_json::Value;

pub use self::{
    definition::{Connection, Definition, EntryTimeouts, OauthSettings},
    expand::Expanded,
    fill::{AskInput, Input},
};
use self::{
    environment::HostEnvironment,
    source::{Named, Source},
};
use crate::support::{
    problem::{Code, Problem, Result},
    secret::{mask, mask_pair},
    text::quoted,
};

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub source: Source,
    pub line: usize,
    /// As it is in the file.
    written: Value,
    /// With what it takes over from the entries that it overrides.
    merged: Value,
    /// Or why it cannot be understood.
    pub definition: Result<Definition, String>,
    /// Its host uses another entry of this name.
    pub is_overridden: bool,
    /// Some of it is from the project's files, which the user has not named.
    pub needs_trust: bool,
    /// It is in Claude Code's local scope, which overrides all others.
    is_private: bool,
    /// About the host's other files.
    warnings: Vec<String>,
}

impl Entry {
    fn new(name: String, source: Source, line: usize, written: Value) -> Self {
        Self {
            name,
            needs_trust: source.is_project,
            source,
            line,
            merged: written.clone(),
            written,
            definition: Err(String::new()),
            is_overridden: false,
            is_private: false,
            warnings: Vec::new(),
        }
    }

    /// Its file and line.
    pub fn place(&self) -> String {
        format!("{}:{}", self.source.path.display(), self.line)
    }

    /// One of its values as it may be shown. A placeholder is shown even under a secret's name,
    /// since it says which of the user's values would be sent.
    pub fn mask<'a>(&self, name: &str, value: &'a str) -> Cow<'a, str> {
        let syntaxes = self.source.variables().syntaxes;
        if placeholder::has_placeholder(value, syntaxes) { mask(value) } else { mask_pair(name, value) }
    }

    /// The project's files from which its host adds variables.
    pub fn project_env_files(&self) -> Vec<PathBuf> {
        HostEnvironment::of(&self.source).project_files
    }

    fn broken(&self, why: &str) -> Problem {
        Problem::new(Code::Config, format!("the server {} cannot be used: {why}", quoted(&self.name)))
            .with_evidence("in", self.place())
            .with_evidence("also", self.warnings.join("\n"))
    }

    /// The definition with its variables filled in.
    pub fn expand(&self, ask: AskInput) -> Result<Expanded> {
        let definition = self.definition.as_ref().map_err(|why| self.broken(why).hint("correct the entry"))?;
        let mut expanded = expand::expand(definition, &self.source, ask)
            .map_err(|why| self.broken(&why).hint("supply it, or correct the entry"))?;
        expanded.warnings.splice(..0, self.warnings.clone());
        Ok(expanded)
    }

    /// Its connection with the variables filled in, if that needs nothing from the user.
    fn expanded_connection(&self) -> Option<Connection> {
        let expanded = self.expand(&|_| None).ok()?;
        Some(expanded.definition.connection)
    }

    /// Whether both mean the same server, as written or once filled in. A broken entry contradicts none.
    fn agrees_with(&self, other: &Self) -> bool {
        let (Ok(own), Ok(others)) = (&self.definition, &other.definition) else { return true };
        if own.connection == others.connection {
            return true;
        }
        let expanded = self.expanded_connection();
        expanded.is_some() && expanded == other.expanded_connection()
    }

    /// Whether an entry that overrides this one changes nothing that is used.
    fn is_repeated_by(&self, other: &Self) -> bool {
        let (Ok(own), Ok(others)) = (&self.definition, &other.definition) else { return false };
        self.agrees_with(other) && own.oauth == others.oauth && own.timeouts == others.timeouts
    }
}

#[derive(Default)]
pub struct Configured {
    pub entries: Vec<Entry>,
    /// The files that could not be read, and a named one that has no servers, each with the reason.
    pub broken: Vec<String>,
}

impl Configured {
    /// Reads one file, or else those of every host.
    pub fn load(file: Option<&PathBuf>) -> Result<Self> {
        if let Some(path) = file {
            return Self::of_file(path);
        }
        let mut configured = Self::default();
        for sources in source::of_every_host() {
            let (documents, unreadable) = read_all(sources);
            configured.add(documents, &unreadable);
            configured.broken.extend(unreadable);
        }
        configured.entries.sort_by_key(|entry| entry.source.is_project);
        Ok(configured)
    }

    fn of_file(path: &Path) -> Result<Self> {
        let Named { files, beneath } = Named::of(path);
        let named: Vec<PathBuf> = files.iter().map(|file| file.path.clone()).collect();
        let (mut documents, unreadable) = read_all(beneath);
        for file in files {
            documents.push(parse::read(file)?);
        }
        let mut configured = Self::default();
        configured.add(documents, &unreadable);
        configured.entries.retain(|entry| named.contains(&entry.source.path));
        for entry in &mut configured.entries {
            entry.needs_trust = false;
        }
        if configured.entries.is_empty() {
            let reason = format!("{} defines no servers; most hosts put them under \"mcpServers\"", path.display());
            configured.broken.push(reason);
        }
        Ok(configured)
    }

    /// Adds the files of one host. One that is unreadable may have overridden any entry.
    fn add(&mut self, documents: Vec<parse::Document>, unreadable: &[String]) {
        for mut entry in layers::stack(documents) {
            entry
                .warnings
                .extend(unreadable.iter().map(|reason| format!("a file that may override it is left out: {reason}")));
            self.entries.push(entry);
        }
    }

    /// The one definition of a name. Where files agree, one of the user's own is preferred.
    pub fn find(&self, name: &str) -> Result<Option<&Entry>> {
        let (overridden, mut named): (Vec<&Entry>, Vec<&Entry>) =
            self.entries.iter().filter(|entry| entry.name == name).partition(|entry| entry.is_overridden);
        named.sort_by_key(|entry| (entry.definition.is_err(), entry.needs_trust));
        let Some(&first) = named.first() else { return Ok(None) };
        if named.iter().all(|other| first.agrees_with(other)) {
            let spares_question = |own: &&Entry| first.needs_trust && !own.needs_trust && own.is_repeated_by(first);
            return Ok(Some(overridden.into_iter().find(spares_question).unwrap_or(first)));
        }
        let places: Vec<String> =
            named.iter().map(|entry| format!("{} ({})", entry.place(), entry.source.host())).collect();
        let message = format!("the server {} is defined differently in more than one file", quoted(name));
        Err(Problem::new(Code::Config, message)
            .with_evidence("in", places.join("\n"))
            .hint("pick one with --config FILE"))
    }
}

/// The files that can be read, and why the others cannot.
fn read_all(sources: Vec<Source>) -> (Vec<parse::Document>, Vec<String>) {
    let mut documents = Vec::new();
    let mut unreadable = Vec::new();
    for source in sources {
        match parse::read(source) {
            Ok(document) => documents.push(document),
            Err(problem) => unreadable.push(problem.to_string()),
        }
    }
    (documents, unreadable)
}
