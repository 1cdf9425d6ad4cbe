//! Conformance and portability rules. Each is declared once, and judges a conversation without I/O.
//!
//! Probes provoke and rules judge, so a live check and a recording get the same verdicts.

mod auth;
mod client;
mod features;
mod framing;
mod hazards;
mod http;
mod jsonrpc;
mod judge;
mod lifecycle;
pub mod portability;
mod streams;
mod tools;
mod utilities;

use std::ops::RangeInclusive;

pub use judge::{Finding, Judged, Verdict, judge};
use serde::Serialize;

use crate::protocol::{Revision, TransportKind};

/// What probes send that no real client would. A rule knows its provocation by these.
pub mod bait {
    pub const METHOD: &str = "mcpcli/no-such-method";
    pub const NOTIFICATION: &str = "notifications/mcpcli/no-such-event";
    pub const NAME: &str = "mcpcli-no-such-name";
    pub const URI: &str = "mcpcli-no-such-scheme://nothing/here";
    pub const VERSION: &str = "1999-01-01";
    pub const ORIGIN: &str = "http://mcpcli-rebinding.invalid";
    pub const LOCAL_ORIGIN: &str = "http://localhost:6274";
    pub const TOKEN: &str = "Bearer mcpcli-not-a-token";
    pub const NOT_JSON: &str = r#"{"jsonrpc":"2.0","id":}"#;
    pub const NOT_A_REQUEST: &str = r#"{"jsonrpc":"2.0","method":1}"#;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A MUST of MCP, JSON-RPC or SSE, or a capability that is declared.
    Must,
    Should,
    /// Legal, and known to break some host.
    Hazard,
}

pub struct Rule {
    pub id: &'static str,
    pub level: Level,
    pub revisions: RangeInclusive<Revision>,
    pub transports: &'static [TransportKind],
    /// A URL, or a page of the specification's newest revision that the rule applies to.
    page: &'static str,
    pub expects: &'static str,
    pub fix: &'static str,
    judge: fn(&mut judge::Judge),
}

impl Rule {
    pub fn spec(&self) -> String {
        match self.page.starts_with("https://") {
            true => self.page.to_owned(),
            false => format!("https://modelcontextprotocol.io/specification/{}/{}", self.revisions.end(), self.page),
        }
    }

    /// Rules on clients judge only recordings, since a live check misbehaves on purpose.
    pub fn is_about_clients(&self) -> bool {
        self.id.starts_with("client-")
    }
}

/// The words that a module of rules needs.
mod prelude {
    use std::ops::RangeInclusive;

    pub(super) use super::{
        Level::*,
        Rule, bait,
        judge::{Judge, outcome},
    };
    pub(super) use crate::{
        json::{Json, Kind},
        protocol::{
            Revision::{self, *},
            TransportKind,
            catalogue::ListKind,
            meta, rpc,
        },
        text::{preview, quoted},
        trace::transcript::Turn,
        wire::{DefectKind, Message, Role},
    };

    pub const ALWAYS: RangeInclusive<Revision> = Revision::OLDEST..=Revision::NEWEST;
    pub const HANDSHAKE: RangeInclusive<Revision> = Revision::OLDEST..=Revision::NEWEST_WITH_HANDSHAKE;
    pub const STATELESS: RangeInclusive<Revision> = Jul2026..=Revision::NEWEST;
    pub const ANY: &[TransportKind] = &[TransportKind::Stdio, TransportKind::Http, TransportKind::Sse];
    pub const STDIO: &[TransportKind] = &[TransportKind::Stdio];
    pub const HTTP: &[TransportKind] = &[TransportKind::Http];
    pub const WEB: &[TransportKind] = &[TransportKind::Http, TransportKind::Sse];
    pub const JSON_RPC: &str = "https://www.jsonrpc.org/specification";

    /// Declares a module's rules: id, level, revisions, transports and page; what is expected; the fix; the judge.
    macro_rules! rules {
        ($($id:literal, $level:expr, $revisions:expr, $transports:expr, $page:expr; $expects:literal; $fix:literal; $judge:expr;)*) => {
            pub(super) static RULES: &[Rule] = &[$(Rule {
                id: $id, level: $level, revisions: $revisions, transports: $transports, page: $page,
                expects: $expects, fix: $fix, judge: $judge,
            }),*];
        };
    }
    pub(super) use rules;
}

/// The rules in their groups.
pub static GROUPS: &[(&str, &[Rule])] = &[
    ("Framing", framing::RULES),
    ("JSON-RPC", jsonrpc::RULES),
    ("Lifecycle and capabilities", lifecycle::RULES),
    ("HTTP", http::RULES),
    ("Event streams", streams::RULES),
    ("Tools", tools::RULES),
    ("Resources, prompts and lists", features::RULES),
    ("Progress, logging, subscriptions and questions", utilities::RULES),
    ("Authorization", auth::RULES),
    ("Hosts and model APIs", hazards::RULES),
    ("Clients", client::RULES),
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| rules.iter())
}
