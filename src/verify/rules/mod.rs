//! Conformance and portability rules. Each is a [`Rule`] beside the function that judges it, and none does I/O.
//!
//! Probes provoke and rules judge, so a live check and a recording get the same verdicts. To add a rule, write it in
//! the module of its topic and name it in its group's `RULES`. `judge` says how a rule reports what it saw, `facts`
//! and `turns` hold what rules commonly ask, and `subject` is how a baseline knows a finding.

mod apps;
mod auth;
mod calls;
mod capabilities;
mod catalogue;
mod client;
mod delivery;
mod ending;
mod errors;
mod evidence;
mod facts;
mod features;
mod finding;
mod framing;
mod get_stream;
mod hazards;
mod http;
mod jsonrpc;
mod judge;
mod lifecycle;
mod messages;
mod models;
mod questions;
mod request_headers;
mod results;
mod scope;
mod sessions;
mod starts;
mod streams;
mod subject;
mod subscriptions;
mod tasks;
mod tolerated;
mod tools;
mod turns;
mod utilities;
mod variety;

use std::ops::RangeInclusive;

use serde::Serialize;

pub use self::{
    apps::app_resource_uri,
    calls::Call,
    delivery::agreement::uniqueness,
    facts::{Facts, ServerFacts},
    finding::{Finding, Judged, Verdict},
    judge::{Source, judge},
    starts::missing_tools,
    subject::{Crash, DefectDetail, Repetition, SchemaPlace, Subject},
    turns::{is_in_unknown_version, is_side_connection},
};
use crate::{
    protocol::{Revision, TransportKind, event::Direction},
    support::{
        os,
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
    /// For a stateless request. The Go SDK takes any date before 2026-07-28 for a revision with a handshake.
    pub const LATER_VERSION: &str = "2999-01-01";
    pub const ORIGIN: &str = "http://mcpcli-rebinding.invalid";
    pub const LOCAL_ORIGIN: &str = "http://localhost:6274";
    pub const TOKEN: &str = "Bearer mcpcli-not-a-token";
    pub const NOT_JSON: &str = r#"{"jsonrpc":"2.0","id":}"#;
    pub const NOT_A_REQUEST: &str = r#"{"jsonrpc":"2.0","method":1}"#;
    /// A capability, an extension and a key of `_meta` that no server knows.
    pub const CAPABILITY: &str = "mcpcliUnknown";
    pub const EXTENSION: &str = "org.example.mcpcli/unknown";
    /// A message that has a made-up method, name or URI holds one of these.
    pub const MARKS: [&str; 2] = ["mcpcli/no-such-", "mcpcli-no-such-"];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A MUST of MCP, JSON-RPC or SSE, a capability that is declared, or not crashing.
    Must,
    Should,
    /// A SHOULD that the official SDKs themselves break, and that no measured host minds.
    Note,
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
            (Self::Note, _) => Verdict::Note,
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

/// A page or section of the specification whose subject was somewhere else in earlier revisions.
struct MovedPage {
    prefix: &'static str,
    since: Revision,
    before: &'static str,
}

/// The first match counts.
const MOVED_PAGES: &[MovedPage] = &[
    MovedPage { prefix: "basic/transports/stdio", since: Revision::Jul2026, before: "basic/transports#stdio" },
    MovedPage {
        prefix: "basic/transports/streamable-http#security",
        since: Revision::Jul2026,
        before: "basic/transports#security-warning",
    },
    MovedPage {
        prefix: "basic/transports/streamable-http",
        since: Revision::Jul2026,
        before: "basic/transports#streamable-http",
    },
    MovedPage { prefix: "basic/patterns/progress", since: Revision::Jul2026, before: "basic/utilities/progress" },
    MovedPage {
        prefix: "basic/patterns/cancellation",
        since: Revision::Jul2026,
        before: "basic/utilities/cancellation",
    },
    MovedPage { prefix: "basic/patterns/mrtr", since: Revision::Jul2026, before: "basic/lifecycle#operation" },
    MovedPage { prefix: "basic/authorization/", since: Revision::Jul2026, before: "basic/authorization" },
    MovedPage { prefix: "basic/authorization#", since: Revision::Jun2025, before: "basic/authorization" },
    MovedPage { prefix: "basic#json-schema-usage", since: Revision::Nov2025, before: "server/tools#tool" },
    MovedPage { prefix: "basic#", since: Revision::Mar2025, before: "basic/messages" },
    MovedPage {
        prefix: "server/resources#custom-uri-schemes",
        since: Revision::Jun2025,
        before: "server/resources#resource",
    },
    MovedPage {
        prefix: "client/elicitation#requested-schema",
        since: Revision::Nov2025,
        before: "client/elicitation#request-schema",
    },
    MovedPage { prefix: "schema", since: Revision::Jun2025, before: "basic" },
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
        let mut first = *self.revisions.start();
        if self.transports == scope::STREAMABLE_HTTP {
            first = first.max(Revision::Mar2025);
        }
        let last = *self.revisions.end();
        let revision = if self.level == Level::Must { revision.max(first).min(last) } else { last };
        let moved = MOVED_PAGES.iter().find(|moved| self.page.starts_with(moved.prefix) && revision < moved.since);
        let page = moved.map_or(self.page, |moved| moved.before);
        format!("https://modelcontextprotocol.io/specification/{revision}/{page}")
    }

    /// Whether this is its id, or a prefix of it followed by `*`.
    fn is_named_by(&self, pattern: &str) -> bool {
        match pattern.strip_suffix('*') {
            Some(prefix) => self.id.starts_with(prefix),
            None => self.id == pattern,
        }
    }
}

pub struct Group {
    pub title: &'static str,
    pub rules: &'static [Rule],
}

pub static GROUPS: &[Group] = &[
    Group { title: "Framing", rules: framing::RULES },
    Group { title: "JSON-RPC", rules: jsonrpc::RULES },
    Group { title: "Messages", rules: messages::RULES },
    Group { title: "Spellings and encodings", rules: tolerated::RULES },
    Group { title: "Lifecycle and capabilities", rules: lifecycle::RULES },
    Group { title: "What hosts send", rules: variety::RULES },
    Group { title: "Starts and second clients", rules: starts::RULES },
    Group { title: "HTTP", rules: http::RULES },
    Group { title: "Event streams", rules: streams::RULES },
    Group { title: "Tools", rules: tools::RULES },
    Group { title: "Schemas and descriptions", rules: catalogue::RULES },
    Group { title: "What reaches the model", rules: delivery::RULES },
    Group { title: "Resources, prompts and lists", rules: features::RULES },
    Group { title: "Progress, logging and cancellation", rules: utilities::RULES },
    Group { title: "Subscriptions", rules: subscriptions::RULES },
    Group { title: "Tasks", rules: tasks::RULES },
    Group { title: "MCP Apps", rules: apps::RULES },
    Group { title: "The server's questions", rules: questions::RULES },
    Group { title: "Authorization", rules: auth::RULES },
    Group { title: "Hosts and model APIs", rules: hazards::RULES },
    Group { title: "Clients", rules: client::RULES },
];

pub fn all() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|group| group.rules)
}

/// The rules that any of these ids or prefixes names. One that names none is a usage error.
pub fn select(patterns: &[String]) -> Result<Vec<&'static Rule>> {
    for pattern in patterns {
        if !all().any(|rule| rule.is_named_by(pattern)) {
            return Err(unknown_rule(pattern));
        }
    }
    Ok(all().filter(|rule| patterns.iter().any(|pattern| rule.is_named_by(pattern))).collect())
}

fn unknown_rule(pattern: &str) -> Problem {
    let mut message = format!("there is no rule {}", quoted(pattern));
    if let Some(meant) = near_miss(pattern, all().map(|rule| rule.id)) {
        message += &format!("; did you mean {}?", quoted(meant));
    }
    Problem::usage(message).hint(os::examples("`mcpcli check --explain '*'` lists them"))
}
