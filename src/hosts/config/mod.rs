//! The servers that hosts have configured. Their files are only ever read, and nothing in them is run.

mod definition;
mod expand;
mod hosts;
mod parse;
mod placeholder;
mod rewrite;

use std::{borrow::Cow, path::PathBuf};

pub use definition::{Connection, Definition, OauthSettings};
pub use expand::{AskInput, Expanded};
use hosts::Source;

use crate::support::{
    problem::{Code, Problem, Result},
    secret::{mask, mask_pair},
    text::quoted,
};

pub struct Entry {
    pub name: String,
    pub source: Source,
    pub line: usize,
    /// As it is in the file.
    written: serde_json::Value,
    /// Or why it cannot be understood.
    pub definition: Result<Definition, String>,
}

impl Entry {
    /// Its file and line.
    pub fn place(&self) -> String {
        format!("{}:{}", self.source.path.display(), self.line)
    }

    /// One of its values as it may be shown. A placeholder is shown even under a secret's name,
    /// since it says which of the user's values would be sent.
    pub fn mask<'a>(&self, name: &str, value: &'a str) -> Cow<'a, str> {
        if placeholder::has_placeholder(value, self.source.syntaxes) { mask(value) } else { mask_pair(name, value) }
    }

    fn broken(&self, why: &str) -> Problem {
        Problem::new(Code::Config, format!("the server {} cannot be used: {why}", quoted(&self.name)))
            .with_evidence("in", self.place())
    }

    /// The definition with its variables filled in.
    pub fn expand(&self, ask: AskInput) -> Result<Expanded> {
        let definition = self.definition.as_ref().map_err(|why| self.broken(why).hint("correct the entry"))?;
        expand::expand(definition, &self.source, ask)
            .map_err(|why| self.broken(&why).hint("supply it, or correct the entry"))
    }

    /// Its connection with the variables filled in, if that needs nothing from the user.
    fn expanded_connection(&self) -> Option<Connection> {
        let expanded = self.expand(&|_, _| None).ok()?;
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
        let Some(path) = file else { return Ok(Self::of_every_host()) };
        let entries = parse::entries(&Source::named(path))?;
        let mut broken = Vec::new();
        if entries.is_empty() {
            broken.push(format!("{} defines no servers; most hosts put them under \"mcpServers\"", path.display()));
        }
        Ok(Self { entries, broken })
    }

    fn of_every_host() -> Self {
        let mut configured = Self::default();
        for source in hosts::sources() {
            match parse::entries(&source) {
                Ok(entries) => configured.entries.extend(entries),
                Err(problem) => configured.broken.push(problem.to_string()),
            }
        }
        configured
    }

    /// The one definition of a name. Where files agree, one of the user's own is preferred.
    pub fn find(&self, name: &str) -> Result<Option<&Entry>> {
        let mut named: Vec<&Entry> = self.entries.iter().filter(|entry| entry.name == name).collect();
        named.sort_by_key(|entry| (entry.definition.is_err(), entry.source.is_project));
        let Some(&first) = named.first() else { return Ok(None) };
        if named.iter().all(|other| first.agrees_with(other)) {
            return Ok(Some(first));
        }
        let places: Vec<String> =
            named.iter().map(|entry| format!("{} ({})", entry.place(), entry.source.host)).collect();
        let message = format!("the server {} is defined differently in more than one file", quoted(name));
        Err(Problem::new(Code::Config, message)
            .with_evidence("in", places.join("\n"))
            .hint("pick one with --config FILE"))
    }
}
