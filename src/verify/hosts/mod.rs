//! Whether a server works in each host.
//!
//! A verdict says what that host would do with the traffic that was seen. It does not depend on the rules, since a
//! host may tolerate what the specification forbids, and refuse what it allows.

mod connection;
mod prediction;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

pub use self::prediction::{Prediction, Server};
use crate::{
    hosts::{
        profile::{Effect, Profile, Trigger},
        view::Impact,
    },
    protocol::{meta, transcript::Conversation},
    support::secret::share_text,
};

/// The name under which a server is taken to be configured, if it has none.
pub const DEFAULT_SERVER_NAME: &str = "server";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Works,
    /// Something is cut or changed.
    Degraded,
    /// A tool is lost, or a call fails or loses its result.
    Broken,
    /// Nothing is known against it, and the host cannot be measured, or too little was seen.
    Unknown,
}

/// All the impacts of one kind.
pub struct Reason {
    pub trigger: Trigger,
    pub effect: Effect,
    /// Masked, since reports are made to be shared.
    pub tools: IndexSet<String>,
    /// The detail that the impacts have in common.
    pub detail: Option<String>,
}

#[derive(Default)]
pub struct Reasons(IndexMap<(Trigger, Effect), Reason>);

impl Reasons {
    pub fn of(impacts: impl IntoIterator<Item = Impact>) -> Self {
        let mut reasons = Self::default();
        for Impact { trigger, effect, tool, detail } in impacts {
            let mut tools = IndexSet::new();
            if let Some(tool) = tool {
                tools.insert(share_text(&tool).into_owned());
            }
            reasons.add(Reason { trigger, effect, tools, detail });
        }
        reasons
    }

    fn add(&mut self, reason: Reason) {
        let key = (reason.trigger, reason.effect);
        let Some(known) = self.0.get_mut(&key) else {
            self.0.insert(key, reason);
            return;
        };
        known.tools.extend(reason.tools);
        if known.detail != reason.detail {
            known.detail = None;
        }
    }

    /// The gravest first.
    pub fn sorted(&self) -> Vec<&Reason> {
        let mut reasons: Vec<&Reason> = self.0.values().collect();
        reasons.sort_by_key(|reason| reason.effect);
        reasons
    }
}

pub struct HostReport {
    pub profile: &'static Profile,
    pub reasons: Reasons,
    /// It needs the handshake, and only 2026-07-28 was spoken.
    pub is_handshake_untried: bool,
    /// `--host` names it, so it fails the run if it is broken.
    pub is_required: bool,
}

impl HostReport {
    /// A local server is not meant for a host on the web, unless `--host` says that it is.
    pub fn is_out_of_reach(&self) -> bool {
        !self.is_required && self.reasons.0.keys().any(|(trigger, _)| *trigger == Trigger::Stdio)
    }
}

/// The host that made a recording.
pub struct RecordedHost {
    pub profile: &'static Profile,
    pub version: String,
}

/// The verdict for each host.
#[derive(Default)]
pub struct Verdicts {
    pub hosts: Vec<HostReport>,
    pub has_tool_list: bool,
    pub has_results: bool,
    pub recorded: Option<RecordedHost>,
}

impl Verdicts {
    /// `server_name` is what hosts put before the names of its tools.
    pub fn of(conversations: &[Conversation], server_name: &str) -> Self {
        Server::read(conversations, server_name, |server| {
            let report = |profile| {
                let mut impacts = server.predict(profile).impacts;
                impacts.retain(|impact| impact.effect != Effect::Hides);
                let is_handshake_untried = server.is_handshake_untried(profile);
                HostReport { profile, reasons: Reasons::of(impacts), is_handshake_untried, is_required: false }
            };
            Self {
                hosts: Profile::judged().map(report).collect(),
                has_tool_list: server.has_tool_list(),
                has_results: server.has_results(),
                recorded: conversations.iter().find_map(recognise),
            }
        })
    }

    /// Adds what other connections to the same server showed.
    pub fn merge(&mut self, other: Self) {
        if self.hosts.is_empty() {
            *self = other;
            return;
        }
        self.has_tool_list |= other.has_tool_list;
        self.has_results |= other.has_results;
        for (own, added) in self.hosts.iter_mut().zip(other.hosts) {
            own.is_handshake_untried &= added.is_handshake_untried;
            for reason in added.reasons.0.into_values() {
                own.reasons.add(reason);
            }
        }
    }

    pub fn require(&mut self, profiles: &[&'static Profile]) {
        for host in &mut self.hosts {
            host.is_required = profiles.iter().any(|profile| profile.id == host.profile.id);
        }
    }

    pub fn verdict(&self, host: &HostReport) -> Verdict {
        match host.reasons.sorted().first() {
            Some(_) if host.is_out_of_reach() => Verdict::Unknown,
            Some(gravest) if gravest.effect.is_breaking() => Verdict::Broken,
            Some(_) => Verdict::Degraded,
            None if host.is_handshake_untried => Verdict::Unknown,
            None if self.has_tool_list && host.profile.measured_version().is_some() => Verdict::Works,
            None => Verdict::Unknown,
        }
    }

    /// The ids of the hosts that fail the run.
    pub fn failures(&self) -> Vec<&'static str> {
        let failed = self.hosts.iter().filter(|host| host.is_required && self.verdict(host) == Verdict::Broken);
        failed.map(|host| host.profile.id).collect()
    }
}

fn recognise(conversation: &Conversation) -> Option<RecordedHost> {
    let info = conversation.turns.iter().find_map(|turn| turn.param("clientInfo").or(turn.meta(meta::CLIENT_INFO)))?;
    let name = info.get_str("name")?;
    // A host may add its edition, as in "Visual Studio Code - Insiders".
    let is_named = |known: &str| name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    let profile = Profile::judged()
        .find(|profile| profile.on(conversation.transport).fact(|facts| facts.client_name).is_some_and(is_named))?;
    Some(RecordedHost { profile, version: share_text(&info.get_str("version").unwrap_or_default()).into_owned() })
}
