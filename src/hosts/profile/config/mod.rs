//! Where a host keeps its servers, and how it turns an entry into a server. `hosts::config` acts on these facts.

pub(super) mod measured;
pub(super) mod reported;
mod withheld;

use std::time::Duration;

pub use self::withheld::Withheld;
use super::Source;

/// Facts that one source gives.
pub struct Sourced<T> {
    pub source: Source,
    pub facts: T,
}

/// The configuration of one program. `None` means that no source says.
pub struct Setup {
    pub places: Sourced<Places>,
    pub variables: Sourced<Variables>,
    pub start: Option<Sourced<Start>>,
    pub timeout: Option<Sourced<Timeout>>,
    pub redirect: Option<Sourced<Redirect>>,
}

pub struct Places {
    /// A later one overrides an earlier one.
    pub locations: &'static [Location],
    pub layering: Layering,
}

/// What an entry does to one of the same name in an earlier file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layering {
    Replaces,
    /// Objects are merged member by member, at every depth. Lists are replaced.
    Merges,
}

pub struct Location {
    pub base: Base,
    /// Each from the base. An empty one means that the base is the file.
    pub paths: &'static [&'static str],
    /// Variables that move the file, each with the path from its value. The first that is set counts.
    pub moved_by: &'static [(&'static str, &'static str)],
}

impl Location {
    const fn at(base: Base, paths: &'static [&'static str]) -> Self {
        Self { base, paths, moved_by: &[] }
    }

    const fn moved_by(self, moved_by: &'static [(&'static str, &'static str)]) -> Self {
        Self { moved_by, ..self }
    }
}

/// The folder from which a file's path starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Base {
    Home,
    /// Where desktop applications keep their settings on this system.
    Application,
    /// `$XDG_CONFIG_HOME`, or `~/.config` on every system.
    DotConfig,
    /// The value of a variable.
    Variable(&'static str),
    /// No folder: this variable holds the text of a file.
    Content(&'static str),
    /// The folder of each MSIX package whose name starts so.
    WindowsPackage(&'static str),
    /// The current folder, and those above it within its repository. A nearer one overrides.
    Project,
    /// As `Project`, but up to the top of the file system.
    Ancestors,
    /// The folder of each plugin that Claude Code has installed.
    ClaudePlugins,
}

/// A form in which variables are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `${NAME}` and `${NAME:-default}`.
    Braced,
    /// `$NAME`.
    Bare,
    /// `${env:NAME}`.
    Prefixed,
    /// `${file:path}`, `${input:id}`, `${workspaceFolder}` and the like.
    Editor,
    /// `{env:NAME}` and `{file:path}`.
    Opencode,
    /// `${config:name}` and the like, whose value only the running host has.
    HostState,
}

/// What becomes of a variable that is not set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unset {
    Empty,
    AsWritten,
    /// Empty in `env` and `headers`, and as written elsewhere.
    EmptyInMaps,
    /// It is not known, so nothing is started.
    Unknown,
}

pub struct Variables {
    pub syntaxes: &'static [Syntax],
    pub unset: Unset,
    /// Whether `${NAME:-default}` gives the default for an empty variable too, as a shell does.
    pub empty_gets_default: bool,
    pub own: Option<OwnVariables>,
}

impl Variables {
    const NONE: Self = Self { syntaxes: &[], unset: Unset::Unknown, empty_gets_default: true, own: None };
    /// For a file of no known host. `$NAME` is left out, since a password may look like it.
    pub const ANY: Self =
        Self { syntaxes: &[Syntax::Braced, Syntax::Prefixed, Syntax::Editor, Syntax::Opencode], ..Self::NONE };
}

/// Where a host finds variables to add to its own environment.
#[derive(Clone, Copy)]
pub enum OwnVariables {
    /// The `env` of `settings.json`, which overrides the environment. A project's reaches servers but not placeholders.
    ClaudeSettings,
    /// The `.env` in Codex's home, which overrides the environment. A server gets only those that it names.
    CodexEnvFile,
    /// The nearest `.gemini/.env` or `.env`, which the environment overrides.
    GeminiEnvFile,
}

/// What a host makes of a `~` at the start of the command, an argument or `cwd`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tilde {
    Home,
    AsWritten,
    Unknown,
}

/// How a stdio server is started.
pub struct Start {
    pub tilde: Tilde,
    /// An entry's `PATH` goes after the inherited one, rather than in its place.
    pub appends_path: bool,
    /// A variable that is null is taken out of the environment.
    pub null_removes: bool,
    /// Members of an entry that other hosts read, and this one does not.
    pub ignored_members: &'static [&'static str],
    /// Variables that an entry may not set.
    pub blocked_variables: &'static [&'static str],
}

impl Start {
    pub const PLAIN: Self = Self {
        tilde: Tilde::Unknown,
        appends_path: false,
        null_removes: false,
        ignored_members: &[],
        blocked_variables: &[],
    };
}

/// What an entry's `timeout` means.
pub struct Timeout {
    pub unit: Duration,
    /// For an entry that has none.
    pub default: Option<Duration>,
    /// A shorter one is ignored.
    pub min: Duration,
    pub max: Option<Duration>,
}

impl Timeout {
    pub const MILLISECONDS: Self =
        Self { unit: Duration::from_millis(1), default: None, min: Duration::ZERO, max: None };
    const SECONDS: Self = Self { unit: Duration::from_secs(1), ..Self::MILLISECONDS };
}

/// The redirect URI of an entry that names none, and so the one that is registered for its client.
pub struct Redirect {
    /// Port 0 stands for a free one.
    pub uri: &'static str,
    /// The path goes on with a hash of the server's URL.
    pub ends_with_server_id: bool,
}

impl Redirect {
    /// Claude Code's, whose `callbackPort` is the one that files of no known host have.
    pub const USUAL: Self = Self::at("http://localhost:0/callback");

    const fn at(uri: &'static str) -> Self {
        Self { uri, ends_with_server_id: false }
    }
}
