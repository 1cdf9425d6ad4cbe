//! Puts what was seen of a server through one host.
//!
//! `check` may speak both eras with a server, and a host speaks one. So each host is judged on the connection of the
//! era that it would choose. A tool is called only once, so the calls of every connection count for every host.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use indexmap::IndexSet;

use super::connection;
use crate::{
    hosts::{
        profile::{Effect, Host, Profile, Trigger},
        view::{self, Catalogue, Impact, Message, Offered},
    },
    protocol::{
        Revision, TransportKind,
        catalogue::ListKind,
        transcript::{Conversation, Turn},
    },
    support::json::{Json, JsonBuf, Kind},
    verify::rules::{self, Facts, ServerFacts, Source, is_side_connection, uniqueness},
};

/// What a host's model would get.
#[derive(Default)]
pub struct Prediction {
    pub tools: Vec<Offered>,
    /// For the last call, unless that fails in the host.
    pub message: Option<Message>,
    pub impacts: Vec<Impact>,
}

/// What the conversations with a server show, read once for all the hosts.
pub struct Server<'a> {
    name: &'a str,
    facts: &'a ServerFacts<'a>,
    /// The first connection of each era, with preference for one that listed tools.
    stateless: Option<Connection<'a>>,
    handshake: Option<Connection<'a>>,
    calls: Vec<SeenCall<'a>>,
}

struct Connection<'a> {
    facts: &'a Facts<'a>,
    catalogue: Catalogue<'a>,
}

struct SeenCall<'a> {
    call: &'a rules::Call<'a>,
    is_stateless: bool,
    has_progress: bool,
    /// Shared by the calls for which it is the same, which are most.
    traits: Rc<CallTraits>,
}

#[derive(PartialEq, Eq, Hash)]
struct CallTraits {
    /// What some host minds in its result.
    triggers: Vec<Trigger>,
    /// What was wrong on the wire meanwhile.
    wire: Vec<Trigger>,
    /// The client capabilities that the server used in it.
    used: Vec<&'static str>,
}

impl Server<'_> {
    /// Lends the server to `work`, since its parts borrow from each other.
    pub fn read<T>(conversations: &[Conversation], name: &str, work: impl FnOnce(&Server<'_>) -> T) -> T {
        let facts = ServerFacts::of(conversations, Source::Recording);
        let ordinary = conversations.iter().filter(|conversation| !is_side_connection(conversation));
        let each: Vec<Facts> = ordinary.map(|conversation| Facts::of(conversation, &facts)).collect();
        let mut calls = Vec::new();
        for facts in &each {
            add_seen_calls(facts, &mut calls);
        }
        let stateless = Connection::first(&each, |revision| !revision.has().handshake);
        let handshake = Connection::first(&each, |revision| revision.has().handshake);
        work(&Server { name, facts: &facts, stateless, handshake, calls })
    }

    pub fn has_tool_list(&self) -> bool {
        [&self.stateless, &self.handshake].into_iter().flatten().any(Connection::has_tool_list)
    }

    pub fn has_results(&self) -> bool {
        !self.calls.is_empty()
    }

    /// Whether the host needs the handshake, and nothing shows whether the server has one.
    pub fn is_handshake_untried(&self, profile: &'static Profile) -> bool {
        let Some(stateless) = &self.stateless else { return false };
        let mut listed = stateless.facts.introduction.into_iter().flat_map(|result| result.items("supportedVersions"));
        let lists_handshake =
            listed.any(|version| version.plain().parse::<Revision>().is_ok_and(|revision| revision.has().handshake));
        self.handshake.is_none() && !lists_handshake && !self.host(profile).discovers()
    }

    fn host(&self, profile: &'static Profile) -> Host {
        let last = self.facts.conversations.iter().rfind(|conversation| conversation.revision.is_some());
        profile.on(last.or(self.facts.conversations.last()).map_or(TransportKind::Stdio, |found| found.transport))
    }

    pub fn predict(&self, profile: &'static Profile) -> Prediction {
        let host = self.host(profile);
        let mut prediction = Prediction { impacts: connection::of_server(host, self.facts), ..Prediction::default() };
        if let Some(connection) = self.connection_of(host) {
            prediction.impacts.extend(connection::of_conversation(host, connection.facts));
            prediction.tools = view::offer(host, self.name, &connection.catalogue, &mut prediction.impacts);
        }
        let offered: HashSet<&str> = prediction.tools.iter().map(|offered| offered.tool.as_str()).collect();
        let has_no_list = !self.has_tool_list();
        // A recording may repeat one call a million times.
        let mut of_calls = IndexSet::new();
        for seen in self.calls.iter().filter(|seen| has_no_list || offered.contains(&*seen.call.name())) {
            let mut impacts = Vec::new();
            prediction.message = seen.receive(host, self.name, &mut impacts);
            of_calls.extend(impacts);
        }
        prediction.impacts.extend(of_calls);
        prediction
    }

    fn connection_of(&self, host: Host) -> Option<&Connection<'_>> {
        let mut eras = [&self.handshake, &self.stateless];
        if host.discovers() {
            eras.reverse();
        }
        let mut seen = eras.into_iter().flatten();
        seen.clone().find(|connection| connection.has_tool_list()).or(seen.next())
    }
}

impl<'a> Connection<'a> {
    fn first(each: &'a [Facts<'a>], is_of_era: fn(Revision) -> bool) -> Option<Self> {
        // A kept connection shows no handshake, and so no revision.
        let mut of_era = each.iter().filter(|facts| {
            facts.results().next().is_some() && is_of_era(facts.conversation.revision.unwrap_or(Revision::OLDEST))
        });
        let facts = of_era.clone().find(|facts| !facts.readings(ListKind::Tools).is_empty()).or(of_era.next())?;
        let mut catalogue = Catalogue::default();
        if let [first, later @ ..] = facts.readings(ListKind::Tools) {
            catalogue = Catalogue::read(first);
            if let Some(last) = later.last() {
                catalogue.add_late(last);
            }
        }
        Some(Self { facts, catalogue })
    }

    /// A server that declares no tools has none to lose, so it need not have been asked.
    fn has_tool_list(&self) -> bool {
        let has_none = self.facts.introduction.is_some() && !self.facts.declares(&["tools"]);
        has_none || !self.facts.readings(ListKind::Tools).is_empty()
    }
}

fn add_seen_calls<'a>(facts: &'a Facts<'a>, seen: &mut Vec<SeenCall<'a>>) {
    let revision = facts.conversation.revision.unwrap_or(Revision::NEWEST_WITH_HANDSHAKE);
    let mut wire = connection::wire_triggers_by_turn(facts);
    let mut used = capabilities_by_turn(facts);
    let progress = facts.received("notifications/progress");
    let with_progress: HashSet<usize> =
        progress.filter_map(|received| Some(facts.conversation.turns.get(received.turn?)?.sent)).collect();
    let mut distinct = IndexSet::new();
    for call in &facts.calls {
        let Some(result) = call.result() else { continue };
        let arguments = call.turn.param("arguments");
        let mut triggers = view::result_triggers(call.tool.as_ref().map(|tool| tool.json), result, revision);
        triggers.extend(version_triggers(result, arguments));
        let mut used = used.remove(&call.turn.sent).unwrap_or_default();
        used.extend(answered_capabilities(call.turn));
        let traits = Rc::new(CallTraits { triggers, wire: wire.remove(&call.turn.sent).unwrap_or_default(), used });
        let (index, _) = distinct.insert_full(traits);
        seen.push(SeenCall {
            call,
            is_stateless: !revision.has().handshake,
            has_progress: with_progress.contains(&call.turn.sent),
            traits: Rc::clone(&distinct[index]),
        });
    }
}

/// What only the content, or only `structuredContent`, says. Most hosts pass on one of the two.
fn version_triggers(result: Json<'_>, arguments: Option<Json<'_>>) -> Vec<Trigger> {
    let blocks: Vec<Json> = result.items("content").collect();
    let mut triggers = Vec::new();
    if let Some(data) = result.get("structuredContent")
        && !blocks.is_empty()
        && !result.flag("isError")
    {
        let unique = uniqueness(&blocks, data, arguments);
        if unique.of_text {
            triggers.push(Trigger::TextBesideStructured);
        }
        if unique.of_data {
            triggers.push(Trigger::StructuredBesideText);
        }
    }
    triggers
}

/// The client capabilities that the server's requests used, by the position of the request that it was working on.
fn capabilities_by_turn(facts: &Facts<'_>) -> HashMap<usize, Vec<&'static str>> {
    let mut used: HashMap<usize, Vec<&str>> = HashMap::new();
    for (method, capability) in [("elicitation/create", "elicitation"), ("sampling/createMessage", "sampling")] {
        for turn in facts.received(method).filter_map(|received| facts.conversation.turns.get(received.turn?)) {
            used.entry(turn.sent).or_default().push(capability);
        }
    }
    used
}

/// The same for a stateless call, whose last round carries the answers.
fn answered_capabilities(turn: &Turn) -> Vec<&'static str> {
    let Some(answers) = turn.param("inputResponses") else { return Vec::new() };
    let marks = [("action", "elicitation"), ("model", "sampling")];
    let answered =
        marks.into_iter().filter(|(mark, _)| answers.members().any(|(_, answer)| answer.get(mark).is_some()));
    answered.map(|(_, capability)| capability).collect()
}

impl SeenCall<'_> {
    fn receive(&self, host: Host, server: &str, impacts: &mut Vec<Impact>) -> Option<Message> {
        let name = &*self.call.name();
        let result = self.call.result()?;
        if let Some(fatal) =
            view::reactions(host, &self.traits.wire).into_iter().find(|impact| impact.effect.is_breaking())
        {
            impacts.push(Impact::new(fatal.trigger, Effect::FailsCall).on(name));
            return None;
        }
        if let Some(timeout) = host.fact(|facts| facts.call_timeout)
            && self.call.turn.latency > timeout.limit
            && !(timeout.restarts_on_progress && self.has_progress)
        {
            impacts.push(Impact::past_time(Trigger::SlowCall, Effect::FailsCall, timeout.limit).on(name));
            return None;
        }
        if self.traits.used.iter().any(|capability| lacks(host, capability)) {
            impacts
                .extend(view::reactions(host, &[Trigger::UndeclaredRequest]).into_iter().map(|impact| impact.on(name)));
        }
        // Only 2026-07-28 allows such a value, so an older host would have been sent something else.
        let is_bare = result.get("structuredContent").is_some_and(|data| !data.is(Kind::Object));
        if is_bare && self.is_stateless && !host.discovers() {
            return None;
        }
        let turn = self.call.turn;
        let call = view::Call {
            server,
            name,
            arguments: turn.param("arguments"),
            result,
            latency: turn.latency,
            output_schema: self.call.tool.as_ref().and_then(|tool| tool.output_schema()),
            triggers: self.traits.triggers.clone(),
        };
        view::receive(host, &call, impacts)
    }
}

fn lacks(host: Host, capability: &str) -> bool {
    let declared = host.fact(|facts| JsonBuf::parse(facts.greeting?.capabilities).ok());
    declared.is_some_and(|capabilities| capabilities.get(capability).is_none())
        || host.does(|facts| facts.missing_capabilities.contains(&capability))
}
