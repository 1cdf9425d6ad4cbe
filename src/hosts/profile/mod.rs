//! One profile for each host, as data.
//!
//! A profile is a list of [`Facts`]. Each of those says where its facts come from and on which transports they hold.
//! `tests/interop/run hosts` compares the measured ones with the hosts themselves.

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
}

pub static PROFILES: &[Profile] = &[
    Profile { id: "claude-code", name: "Claude Code", facts: measured::CLAUDE_CODE },
    Profile { id: "codex", name: "Codex", facts: measured::CODEX },
    Profile { id: "gemini-cli", name: "Gemini CLI", facts: measured::GEMINI_CLI },
    Profile { id: "opencode", name: "opencode", facts: measured::OPENCODE },
    Profile { id: "cline", name: "Cline", facts: measured::CLINE },
    Profile { id: "claude-desktop", name: "Claude Desktop", facts: reported::CLAUDE_DESKTOP },
    Profile { id: "claude-ai", name: "claude.ai", facts: reported::CLAUDE_AI },
    Profile { id: "chatgpt", name: "ChatGPT", facts: reported::CHATGPT },
    Profile { id: "vscode", name: "VS Code", facts: reported::VS_CODE },
    Profile { id: "cursor", name: "Cursor", facts: reported::CURSOR },
    Profile { id: "zed", name: "Zed", facts: reported::ZED },
    Profile { id: "windsurf", name: "Windsurf", facts: &[] },
    Profile { id: "copilot-cli", name: "Copilot CLI", facts: &[] },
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
