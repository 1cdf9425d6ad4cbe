//! One profile for each host, as data.
//!
//! A profile is a list of [`Facts`]. Each of those says where its facts come from and on which transports they hold.
//! `tests/interop/run hosts` compares the measured ones with the hosts themselves.

pub mod config;
mod facts;
mod measured;
mod reported;
mod trigger;

pub use self::{
    facts::{Basis, Collision, Environment, Facts, Greeting, Host, Layout, Naming, Overflow, SchemaEdit, Source},
    trigger::{Effect, Trigger},
};
use crate::protocol::TransportKind;

pub struct Profile {
    /// What `--host` and JSON reports call it.
    pub id: &'static str,
    pub name: &'static str,
    /// What it does with a server. A host with none gets no verdict.
    pub facts: &'static [Facts],
    /// Where its servers are configured, and how it starts them: one for each of its programs that has a file.
    pub config: &'static [config::Setup],
}

pub static PROFILES: &[Profile] = &[
    Profile {
        id: "claude-code",
        name: "Claude Code",
        facts: measured::CLAUDE_CODE,
        config: config::measured::CLAUDE_CODE,
    },
    Profile { id: "codex", name: "Codex", facts: measured::CODEX, config: config::measured::CODEX },
    Profile { id: "gemini-cli", name: "Gemini CLI", facts: measured::GEMINI_CLI, config: config::measured::GEMINI_CLI },
    Profile { id: "opencode", name: "opencode", facts: measured::OPENCODE, config: config::measured::OPENCODE },
    Profile { id: "cline", name: "Cline", facts: measured::CLINE, config: config::measured::CLINE },
    Profile {
        id: "claude-desktop",
        name: "Claude Desktop",
        facts: reported::CLAUDE_DESKTOP,
        config: config::reported::CLAUDE_DESKTOP,
    },
    Profile { id: "claude-ai", name: "claude.ai", facts: reported::CLAUDE_AI, config: &[] },
    Profile { id: "chatgpt", name: "ChatGPT", facts: reported::CHATGPT, config: &[] },
    Profile { id: "vscode", name: "VS Code", facts: reported::VS_CODE, config: config::reported::VS_CODE },
    Profile { id: "cursor", name: "Cursor", facts: reported::CURSOR, config: config::reported::CURSOR },
    Profile { id: "zed", name: "Zed", facts: reported::ZED, config: config::reported::ZED },
    Profile { id: "windsurf", name: "Windsurf", facts: &[], config: config::reported::WINDSURF },
    Profile { id: "copilot-cli", name: "Copilot CLI", facts: &[], config: config::reported::COPILOT_CLI },
];

impl Profile {
    /// The hosts that get a verdict.
    pub fn judged() -> impl Iterator<Item = &'static Self> {
        PROFILES.iter().filter(|profile| !profile.facts.is_empty())
    }

    /// The version that was run, unless the host cannot be.
    pub fn measured_version(&self) -> Option<&'static str> {
        let measured = self.facts.iter().find(|facts| facts.source.basis == Basis::Measured)?;
        Some(measured.source.version)
    }

    pub fn on(&'static self, transport: TransportKind) -> Host {
        Host { profile: self, transport }
    }
}
