//! The kinds of fact that a profile holds.

use std::time::Duration;

use indexmap::IndexSet;
use serde::Serialize;

use super::{Effect, Profile, Trigger};
use crate::protocol::{Revision, TransportKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Seen in a run of the host itself.
    Measured,
    /// Read in its source code or its documentation, or in what others say of it.
    Reported,
}

/// Where a fact comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Source {
    pub basis: Basis,
    /// The host's version, or the month of the report where that is unknown.
    pub version: &'static str,
    /// The run, file, page or issue.
    pub origin: &'static str,
}

impl Source {
    pub const fn measured(version: &'static str, origin: &'static str) -> Self {
        Self { basis: Basis::Measured, version, origin }
    }

    pub const fn reported(version: &'static str, origin: &'static str) -> Self {
        Self { basis: Basis::Reported, version, origin }
    }
}

pub(super) const STDIO: &[TransportKind] = &[TransportKind::Stdio];
pub(super) const HTTP: &[TransportKind] = &[TransportKind::Http, TransportKind::Sse];

/// What one source says of a host. `None` means that it says nothing.
pub struct Facts {
    pub source: Source,
    pub transports: &'static [TransportKind],
    /// The name in its `clientInfo`.
    pub client_name: Option<&'static str>,
    pub greeting: Option<Greeting>,
    pub environment: Option<Environment>,
    /// How long it waits for a server's first reply.
    pub start_timeout: Option<Duration>,
    /// How long it holds back its first request to the model, if it goes on without a server that is still starting.
    pub first_request_wait: Option<Duration>,
    /// For an entry that sets none.
    pub call_timeout: Option<CallTimeout>,
    /// The client capabilities that it lacks, where its greeting is unknown.
    pub missing_capabilities: &'static [&'static str],
    pub naming: Option<Naming>,
    /// It puts a tool's name, description and schema in the Unicode form NFKC, without what does not print.
    pub normalizes_text: bool,
    /// It holds every number in a double, as JavaScript does.
    pub rounds_numbers: bool,
    /// What it does to an input schema, in order.
    pub schema_edits: &'static [SchemaEdit],
    /// Lengths count UTF-16 code units, as JavaScript does.
    pub max_description: Option<usize>,
    pub trims_description: bool,
    /// For a tool that has none, with `{tool}` and `{server}` in it.
    pub default_description: Option<&'static str>,
    pub max_instructions: Option<usize>,
    pub max_tools: Option<usize>,
    /// Beyond this a result is cut. The layout says how, and in which unit.
    pub max_result: Option<usize>,
    pub layout: Option<Layout>,
    /// What it does not tolerate.
    pub reactions: &'static [(Trigger, Effect)],
}

impl Facts {
    /// No facts yet, for every transport.
    pub(super) const fn from(source: Source) -> Self {
        Self {
            source,
            transports: &[TransportKind::Stdio, TransportKind::Http, TransportKind::Sse],
            client_name: None,
            greeting: None,
            environment: None,
            start_timeout: None,
            first_request_wait: None,
            call_timeout: None,
            missing_capabilities: &[],
            naming: None,
            normalizes_text: false,
            rounds_numbers: false,
            schema_edits: &[],
            max_description: None,
            trims_description: false,
            default_description: None,
            max_instructions: None,
            max_tools: None,
            max_result: None,
            layout: None,
            reactions: &[],
        }
    }
}

/// How a host opens a connection.
#[derive(Clone, Copy)]
pub struct Greeting {
    /// JSON.
    pub client_info: &'static str,
    /// Whether it tries `server/discover` first, and so speaks 2026-07-28.
    pub discovers: bool,
    /// The revision that its `initialize` asks for.
    pub revision: Revision,
    /// JSON.
    pub capabilities: &'static str,
}

#[derive(Clone, Copy)]
pub struct CallTimeout {
    pub limit: Duration,
    pub restarts_on_progress: bool,
}

impl CallTimeout {
    pub(super) const fn seconds(seconds: u64) -> Self {
        Self { limit: Duration::from_secs(seconds), restarts_on_progress: false }
    }
}

/// The variables that a stdio server gets, beside those of its entry.
#[derive(Clone, Copy)]
pub struct Environment {
    /// If there is such a list, only these are inherited, with the few that every program needs.
    pub allowed: Option<&'static [&'static str]>,
    /// Regular expressions, which ignore case.
    pub withheld_names: Option<&'static str>,
    pub withheld_values: Option<&'static str>,
    /// These are set to 1.
    pub flags: &'static [&'static str],
    /// This is set to the project's folder.
    pub project_variable: Option<&'static str>,
}

impl Environment {
    pub(super) const INHERITED: Self =
        Self { allowed: None, withheld_names: None, withheld_values: None, flags: &[], project_variable: None };
}

/// How a host names a tool to its model: the prefix, the server's name, the separator, and the tool's name.
#[derive(Clone, Copy)]
pub struct Naming {
    pub prefix: &'static str,
    pub separator: &'static str,
    /// A name that starts with the prefix already does not get it again.
    pub shares_prefix: bool,
    /// The server's name is cut to this length.
    pub max_server_length: Option<usize>,
    /// What stays beside ASCII letters and digits. Anything else becomes `_`.
    pub punctuation: &'static str,
    pub replaces: Replaced,
    pub max_length: usize,
    pub overflow: Overflow,
    pub collision: Collision,
}

impl Naming {
    /// What most hosts do.
    pub(super) const USUAL: Self = Self {
        prefix: "",
        separator: "_",
        shares_prefix: false,
        max_server_length: None,
        punctuation: "_-",
        replaces: Replaced::Utf16Unit,
        max_length: usize::MAX,
        overflow: Overflow::Cut,
        collision: Collision::LastWins,
    };

    /// The whole name, before anything in it is replaced or cut.
    pub fn join(self, server: &str, tool: &str) -> String {
        let server: String = server.chars().take(self.max_server_length.unwrap_or(usize::MAX)).collect();
        let name = format!("{server}{}{tool}", self.separator);
        if self.shares_prefix && name.starts_with(self.prefix) { name } else { format!("{}{name}", self.prefix) }
    }

    /// The result is ASCII.
    pub fn replace_characters(self, name: &str) -> String {
        let mut clean = String::new();
        let mut is_in_run = false;
        for character in name.chars() {
            let is_kept = character.is_ascii_alphanumeric() || self.punctuation.contains(character);
            match self.replaces {
                _ if is_kept => clean.push(character),
                Replaced::Run if is_in_run => {}
                Replaced::Run | Replaced::Character => clean.push('_'),
                Replaced::Utf16Unit => clean += &"_".repeat(character.len_utf16()),
            }
            is_in_run = !is_kept;
        }
        clean
    }
}

/// What one `_` stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Replaced {
    Character,
    Utf16Unit,
    Run,
}

/// What becomes of a name that is too long.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    Dropped,
    Cut,
    /// Its middle becomes `...`.
    Elided,
    /// It ends in 12 hex digits of a hash of the server's name and the tool's.
    HashOfParts,
    /// It ends in 8 hex digits of its own hash. So does a name in which anything was replaced.
    HashOfName,
}

/// What becomes of two tools that end up with one name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collision {
    FirstWins,
    LastWins,
    /// Both get the hash that a long name gets.
    Hashed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SchemaEdit {
    /// Gives the root `properties`, if it has none.
    AddProperties,
    /// Adds the parameter `wait_for_previous`.
    AddWaitParameter,
    /// Sets the root's `additionalProperties` to false.
    CloseRoot,
    DropDialect,
    /// Deletes the root's keywords that are null.
    DropNulls,
    /// Merges the arms of a root `anyOf`, `oneOf` or `allOf`, and says so in the description.
    FlattenRoot,
    /// Gives a root with no type that of an object.
    InferRootType,
    /// Deletes the root's combinators and conditionals.
    StripRoot,
    /// Writes a list of one type and null as that type with `nullable`.
    UseNullable,
    /// Drops the tool if Anthropic's API would refuse a parameter's name, or the schema as JSON Schema 2020-12.
    Validate,
    /// Keeps only the keywords that give structure, and drops more until the schema has this many bytes.
    Reduce {
        max_bytes: usize,
    },
}

/// How a result is turned into a message for the model. No two hosts do it alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    ClaudeCode,
    Codex,
    GeminiCli,
    Opencode,
    Cline,
}

impl Profile {
    /// Where its facts come from.
    pub fn sources(&self) -> IndexSet<Source> {
        self.facts.iter().map(|facts| facts.source).collect()
    }
}

/// A host on one transport.
#[derive(Clone, Copy)]
pub struct Host {
    pub profile: &'static Profile,
    pub transport: TransportKind,
}

impl Host {
    pub fn facts(self) -> impl Iterator<Item = &'static Facts> {
        self.profile.facts.iter().filter(move |facts| facts.transports.contains(&self.transport))
    }

    /// One fact, from the first source that has it.
    pub fn fact<T>(self, pick: impl Fn(&'static Facts) -> Option<T>) -> Option<T> {
        self.facts().find_map(pick)
    }

    /// Whether any source says so.
    pub fn does(self, pick: impl Fn(&'static Facts) -> bool) -> bool {
        self.facts().any(pick)
    }

    pub fn schema_edits(self) -> impl Iterator<Item = SchemaEdit> {
        self.facts().flat_map(|facts| facts.schema_edits).copied()
    }

    /// `None` if it is not known to mind.
    pub fn reaction(self, wanted: Trigger) -> Option<Effect> {
        let (_, effect) = self.facts().flat_map(|facts| facts.reactions).find(|(trigger, _)| *trigger == wanted)?;
        Some(*effect)
    }

    /// Whether it is known to speak 2026-07-28 where a server does.
    pub fn discovers(self) -> bool {
        self.fact(|facts| facts.greeting).is_some_and(|greeting| greeting.discovers)
    }
}
