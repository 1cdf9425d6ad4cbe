//! The servers that hosts have configured. Their files are only ever read, and nothing in them is run.

mod definition;
mod expand;
mod hosts;
mod parse;
mod rewrite;

use std::{borrow::Cow, path::PathBuf};

pub use definition::{Definition, OauthSettings, Reach};
pub use expand::AskInput;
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
    written: serde_json::Value,
    /// Or why it cannot be understood.
    pub definition: Result<Definition, String>,
}

impl Entry {
    pub fn place(&self) -> String {
        format!("{}:{}", self.source.path.display(), self.line)
    }

    /// One of its values as it may be shown. A placeholder is shown even under a secret's name,
    /// since it says which of the user's values would be sent.
    pub fn mask<'a>(&self, name: &str, value: &'a str) -> Cow<'a, str> {
        if expand::has_placeholder(value, self.source.syntaxes) { mask(value) } else { mask_pair(name, value) }
    }

    fn broken(&self, why: &str) -> Problem {
        Problem::new(Code::Config, format!("the server {} cannot be used: {why}", quoted(&self.name)))
            .with_evidence("in", self.place())
    }

    /// The definition with its variables filled in, and warnings about what was left as it is.
    pub fn resolve(&self, ask: AskInput) -> Result<(Definition, Vec<String>)> {
        let definition = self.definition.as_ref().map_err(|why| self.broken(why).hint("correct the entry"))?;
        expand::expand(definition, &self.source, ask)
            .map_err(|why| self.broken(&why).hint("supply it, or correct the entry"))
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
        let mut configured = Self::default();
        let Some(path) = file else {
            for source in hosts::sources() {
                match parse::entries(&source) {
                    Ok(entries) => configured.entries.extend(entries),
                    Err(problem) => configured.broken.push(problem.message.clone()),
                }
            }
            return Ok(configured);
        };
        configured.entries = parse::entries(&Source::named(path))?;
        if configured.entries.is_empty() {
            configured
                .broken
                .push(format!("{} defines no servers; most hosts put them under \"mcpServers\"", path.display()));
        }
        Ok(configured)
    }

    /// The one definition of a name. Where files agree, one of the user's own is preferred.
    pub fn find(&self, name: &str) -> Result<Option<&Entry>> {
        let mut named: Vec<&Entry> = self.entries.iter().filter(|entry| entry.name == name).collect();
        named.sort_by_key(|entry| (entry.definition.is_err(), entry.source.is_project));
        let Some(&first) = named.first() else { return Ok(None) };
        let filled = |entry: &Entry| entry.resolve(&|_, _| None).ok().map(|(definition, _)| definition.reach);
        let agrees = |other: &Entry| match (&first.definition, &other.definition) {
            (Ok(one), Ok(two)) => {
                one.reach == two.reach || filled(first).is_some_and(|reach| Some(reach) == filled(other))
            }
            _ => true,
        };
        if named.iter().all(|other| agrees(other)) {
            return Ok(Some(first));
        }
        let places: Vec<String> =
            named.iter().map(|entry| format!("{} ({})", entry.place(), entry.source.host)).collect();
        Err(Problem::new(
            Code::Config,
            format!("the server {} is defined differently in more than one file", quoted(name)),
        )
        .with_evidence("in", places.join("\n"))
        .hint("pick one with --config FILE"))
    }
}
