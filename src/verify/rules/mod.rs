//! Conformance and portability rules. Each is declared once, and judges a conversation without I/O.
//!
//! Probes provoke and rules judge, so a live check and a recording get the same verdicts.

mod auth;
mod calls;
mod client;
mod features;
mod framing;
mod hazards;
mod http;
mod jsonrpc;
mod judge;
mod lifecycle;
mod messages;
mod questions;
mod streams;
mod subscriptions;
mod tasks;
mod tools;
mod utilities;

use std::ops::RangeInclusive;

pub use judge::{Finding, Judged, Source, Verdict, judge};
use serde::Serialize;

use crate::{
    protocol::{Revision, TransportKind, event::Direction},
    support::{
        problem::{Problem, Result},
        text::{near_miss, quoted},
    },
};

/// What probes send that no real client would. A rule knows its provocation by these.
pub mod probe_value {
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
    /// A hazard that a live check meets only where the user has asked for something, and so expects it to work.
    #[serde(rename = "hazard")]
    Requested,
}

impl Level {
    pub fn when_broken(self, source: Source) -> Verdict {
        match (self, source) {
            (Self::Must, _) | (Self::Requested, Source::Live) => Verdict::Fail,
            _ => Verdict::Warn,
        }
    }
}

pub struct Rule {
    pub id: &'static str,
    pub level: Level,
    /// The traffic that it judges.
    pub side: Direction,
    pub revisions: RangeInclusive<Revision>,
    pub transports: &'static [TransportKind],
    /// A URL, or a page of the specification's newest revision that the rule applies to.
    page: &'static str,
    pub expects: &'static str,
    pub fix: &'static str,
    judge: fn(&mut judge::Judge),
}

/// Pages and sections, the revision that each came with, and where its subject was before. The first match counts.
const MOVED: &[(&str, Revision, &str)] = &[
    ("basic/transports/stdio", Revision::Jul2026, "basic/transports#stdio"),
    ("basic/transports/streamable-http#security", Revision::Jul2026, "basic/transports#security-warning"),
    ("basic/transports/streamable-http", Revision::Jul2026, "basic/transports#streamable-http"),
    ("basic/patterns/progress", Revision::Jul2026, "basic/utilities/progress"),
    ("basic/patterns/cancellation", Revision::Jul2026, "basic/utilities/cancellation"),
    ("basic/patterns/mrtr", Revision::Jul2026, "basic/lifecycle#operation"),
    ("basic/authorization/", Revision::Jul2026, "basic/authorization"),
    ("basic/authorization#", Revision::Jun2025, "basic/authorization"),
    ("basic#json-schema-usage", Revision::Nov2025, "server/tools#tool"),
    ("basic#", Revision::Mar2025, "basic/messages"),
    ("server/resources#custom-uri-schemes", Revision::Jun2025, "server/resources#resource"),
    ("client/elicitation#requested-schema", Revision::Nov2025, "client/elicitation#request-schema"),
    ("schema", Revision::Jun2025, "basic"),
];

impl Rule {
    pub fn spec(&self) -> String {
        self.spec_in(*self.revisions.end())
    }

    /// The page that binds a server of this revision. Advice is linked where it is newest, since it holds for all.
    pub fn spec_in(&self, revision: Revision) -> String {
        if self.page.starts_with("https://") {
            return self.page.to_owned();
        }
        let (first, last) = (*self.revisions.start(), *self.revisions.end());
        let first = if self.transports == prelude::HTTP { first.max(Revision::Mar2025) } else { first };
        let revision = if self.level == Level::Must { revision.max(first).min(last) } else { last };
        let moved = MOVED.iter().find(|(page, since, _)| self.page.starts_with(page) && revision < *since);
        let page = moved.map_or(self.page, |(.., before)| before);
        format!("https://modelcontextprotocol.io/specification/{revision}/{page}")
    }
}

/// The words that a module of rules needs.
mod prelude {
    use std::ops::RangeInclusive;

    pub(super) use super::{
        Level::*,
        Rule,
        judge::{Judge, error_data, is_answered, is_interim, outcome, session},
        probe_value,
    };
    pub(super) use crate::{
        protocol::{
            Revision::{self, *},
            TransportKind,
            catalogue::ListKind,
            event::Direction,
            meta, rpc,
            transcript::Turn,
            wire::{DefectKind, Message, Role},
        },
        support::{
            json::{Json, Kind},
            text::{preview, quoted},
        },
    };

    pub const ALWAYS: RangeInclusive<Revision> = since(Revision::OLDEST);
    pub const HANDSHAKE: RangeInclusive<Revision> = Revision::OLDEST..=Revision::NEWEST_WITH_HANDSHAKE;
    pub const STATELESS: RangeInclusive<Revision> = since(Jul2026);
    pub const ANY: &[TransportKind] = &[TransportKind::Stdio, TransportKind::Http, TransportKind::Sse];
    pub const STDIO: &[TransportKind] = &[TransportKind::Stdio];
    pub const HTTP: &[TransportKind] = &[TransportKind::Http];
    pub const WEB: &[TransportKind] = &[TransportKind::Http, TransportKind::Sse];
    pub const JSON_RPC: &str = "https://www.jsonrpc.org/specification";

    pub const fn since(first: Revision) -> RangeInclusive<Revision> {
        first..=Revision::NEWEST
    }

    /// Declares a module's rules: id, level, revisions, transports and page; what is expected; the fix; the judge.
    /// They judge the server, unless the block opens with another side.
    macro_rules! rules {
        (side: $side:expr; $($id:literal, $level:expr, $revisions:expr, $transports:expr, $page:expr; $expects:literal; $fix:literal; $judge:expr;)*) => {
            pub(super) static RULES: &[Rule] = &[$(Rule {
                id: $id, level: $level, side: $side, revisions: $revisions, transports: $transports, page: $page,
                expects: $expects, fix: $fix, judge: $judge,
            }),*];
        };
        ($($rules:tt)*) => { rules! { side: Direction::ToClient; $($rules)* } };
    }
    pub(super) use rules;
}

/// The rules in their groups.
pub static GROUPS: &[(&str, &[Rule])] = &[
    ("Framing", framing::RULES),
    ("JSON-RPC", jsonrpc::RULES),
    ("Messages", messages::RULES),
    ("Lifecycle and capabilities", lifecycle::RULES),
    ("HTTP", http::RULES),
    ("Event streams", streams::RULES),
    ("Tools", tools::RULES),
    ("Resources, prompts and lists", features::RULES),
    ("Progress, logging and cancellation", utilities::RULES),
    ("Subscriptions", subscriptions::RULES),
    ("Tasks", tasks::RULES),
    ("The server's questions", questions::RULES),
    ("Authorization", auth::RULES),
    ("Hosts and model APIs", hazards::RULES),
    ("Clients", client::RULES),
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| rules.iter())
}

/// The rules that any of these ids or prefixes names. One that names none is a slip.
pub fn select(patterns: &[String]) -> Result<Vec<&'static Rule>> {
    let names = |pattern: &str, rule: &Rule| {
        pattern.strip_suffix('*').map_or(rule.id == pattern, |prefix| rule.id.starts_with(prefix))
    };
    if let Some(slip) = patterns.iter().find(|pattern| !all().any(|rule| names(pattern, rule))) {
        let meant =
            near_miss(slip, all().map(|rule| rule.id)).map(|meant| format!("; did you mean {}?", quoted(meant)));
        return Err(Problem::usage(format!("there is no rule {}{}", quoted(slip), meant.unwrap_or_default()))
            .hint("`mcpcli check --explain '*'` lists them"));
    }
    Ok(all().filter(|rule| patterns.iter().any(|pattern| names(pattern, rule))).collect())
}
