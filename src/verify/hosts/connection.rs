//! What a host minds in how a server starts, shakes hands and writes its messages.

use std::{collections::HashMap, time::Duration};

use crate::{
    hosts::{
        profile::{Effect, Host, Trigger},
        view::{Impact, reactions, utf16_length},
    },
    protocol::{
        Revision, TransportKind,
        catalogue::ListKind,
        event::Direction,
        rpc,
        shape::{self, Difference},
        transcript::{Conversation, NotedDefect, Probe, Turn},
        wire::{DefectKind, DefectSubject, EnvelopeDefect},
    },
    verify::rules::{Facts, ServerFacts},
};

/// What follows from all the connections together.
pub(super) fn of_server(host: Host, server: &ServerFacts<'_>) -> Vec<Impact> {
    let mut triggers = match host.transport {
        TransportKind::Stdio => vec![Trigger::Stdio],
        TransportKind::Sse => vec![Trigger::LegacySse],
        TransportKind::Http => Vec::new(),
    };
    if refuses_handshake(server) {
        triggers.push(Trigger::OnlyStateless);
    }
    if server.conversations.iter().any(fails_without_variables) {
        triggers.push(Trigger::ShellVariables);
    }
    let Some(first) = server.conversations.first() else { return Vec::new() };
    if ignores_discover(first) {
        triggers.push(Trigger::UnansweredDiscover);
    }
    let mut impacts = reactions(host, &triggers);
    if let Some(impact) = of_start(host, server.conversations) {
        impacts.push(impact);
    }
    impacts
}

/// In a recording of an older host, the refusal is all that there is to see.
fn refuses_handshake(server: &ServerFacts<'_>) -> bool {
    let has_handshake = server.revisions.iter().any(|revision| revision.has().handshake);
    let offers_stateless = |turn: &&Turn| turn.code() == Some(rpc::UNSUPPORTED_VERSION);
    let was_refused = !server.refused_handshakes.is_empty();
    !has_handshake
        && was_refused
        && (server.is_only_stateless() || server.refused_handshakes.iter().any(offers_stateless))
}

fn fails_without_variables(conversation: &Conversation) -> bool {
    conversation.probe == Some(Probe::BareStart) && conversation.turns.iter().all(|turn| turn.result().is_none())
}

/// A server that exits instead is started again at once.
fn ignores_discover(conversation: &Conversation) -> bool {
    let has_exited = match (&conversation.exit, conversation.input_ended) {
        (Some((exited, _)), Some(closed)) => *exited <= closed,
        (exit, _) => exit.is_some(),
    };
    let is_ignored = |turn: &Turn| turn.method() == "server/discover" && turn.reply.is_none();
    conversation.turns.first().is_some_and(is_ignored) && !has_exited
}

/// The quickest start counts, since one slow start may be the machine's doing.
fn of_start(host: Host, conversations: &[Conversation]) -> Option<Impact> {
    let quickest = conversations.iter().filter_map(start_time).min()?;
    let exceeded = |limit: Option<Duration>| limit.filter(|limit| quickest > *limit);
    let (effect, limit) = match exceeded(host.fact(|facts| facts.start_timeout)) {
        Some(limit) => (Effect::LosesAllTools, limit),
        None => (Effect::Delays, exceeded(host.fact(|facts| facts.first_request_wait))?),
    };
    Some(Impact::past_time(Trigger::SlowStart, effect, limit))
}

/// `None` if the connection was opened in another way than a host's.
fn start_time(conversation: &Conversation) -> Option<Duration> {
    if !matches!(&*conversation.turns.first()?.method(), "initialize" | "server/discover") {
        return None;
    }
    Some(conversation.turns.iter().find(|turn| turn.reply.is_some())?.latency)
}

/// What follows from the connection that the host would have had, up to its list of tools.
pub(super) fn of_conversation(host: Host, facts: &Facts<'_>) -> Vec<Impact> {
    let mut triggers = handshake_triggers(facts);
    let listed = facts.results_of("tools/list").next().and_then(|(turn, _)| turn.answered);
    let early = facts.conversation.defects.iter().filter(|noted| listed.is_none_or(|listed| noted.position <= listed));
    triggers.extend(early.filter_map(|noted| wire_trigger(facts, noted)));

    let relisted = facts.results_of("tools/list").last().map(|(turn, _)| turn.sent);
    let mut changes = facts.received("notifications/tools/list_changed");
    // Where the list was read again, the tools that came late are known by name.
    if changes.any(|change| listed.max(relisted).is_some_and(|read| change.position > read)) {
        triggers.push(Trigger::ListChange);
    }
    if !facts.tools().is_empty()
        && facts.introduction.is_some()
        && !facts.declares(&[ListKind::Tools.names().capability])
    {
        triggers.push(Trigger::UndeclaredTools);
    }

    let instructions = facts.introduction.and_then(|result| result.get_str("instructions")).unwrap_or_default();
    if !instructions.trim().is_empty() {
        triggers.push(Trigger::Instructions);
    }
    let mut impacts = reactions(host, &triggers);
    let has_failed = |turn: &Turn| turn.method() == "tools/list" && turn.code().is_some();
    if listed.is_none() && facts.declares(&["tools"]) && facts.plain_requests().any(has_failed) {
        impacts.push(Impact::new(Trigger::FailedList, Effect::LosesAllTools));
    }
    if let Some(limit) = host.fact(|facts| facts.max_instructions)
        && utf16_length(&instructions) > limit
    {
        impacts.push(Impact::past_limit(Trigger::LongInstructions, Effect::Cuts, limit));
    }
    impacts
}

fn handshake_triggers(facts: &Facts<'_>) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    let Some((_, result)) = facts.results_of("initialize").next() else { return triggers };
    if result.get_str("protocolVersion").is_some_and(|version| version.parse::<Revision>().is_err()) {
        triggers.push(Trigger::UnknownRevision);
    }
    for violation in shape::in_result(Revision::NEWEST_WITH_HANDSHAKE, "initialize", result, shape::MAX_VIOLATIONS) {
        match violation.place.difference {
            Difference::Null => triggers.push(Trigger::NullInHandshake),
            Difference::Lacks(_) => triggers.push(Trigger::IncompleteHandshake),
            Difference::Wrong { .. } | Difference::UnknownTag { .. } => {}
        }
    }
    // The client tries again where a session is split among replicas, so the last try counts.
    match facts.conversation.calls("notifications/initialized").last().and_then(Turn::status) {
        Some(200) if facts.conversation.transport == TransportKind::Http => triggers.push(Trigger::NotificationOk),
        Some(400 | 404..=428 | 500..) => triggers.push(Trigger::NotificationRefused),
        _ => {}
    }
    triggers
}

fn turn_of<'a>(facts: &Facts<'a>, noted: &NotedDefect) -> Option<&'a Turn> {
    facts.conversation.turns.get(noted.carrier.or(noted.open_turn)?)
}

/// What was wrong on the wire, by the position of the request that was open.
pub(super) fn wire_triggers_by_turn(facts: &Facts<'_>) -> HashMap<usize, Vec<Trigger>> {
    let mut triggers: HashMap<usize, Vec<Trigger>> = HashMap::new();
    for noted in &facts.conversation.defects {
        if let Some(turn) = turn_of(facts, noted)
            && let Some(trigger) = wire_trigger(facts, noted)
        {
            triggers.entry(turn.sent).or_default().push(trigger);
        }
    }
    triggers
}

fn wire_trigger(facts: &Facts<'_>, noted: &NotedDefect) -> Option<Trigger> {
    if noted.side != Direction::ToClient || facts.is_provoked_at(noted.position) {
        return None;
    }
    match (noted.kind, &noted.subject) {
        (DefectKind::StrayOutput, Some(DefectSubject::BesideMessage(_))) => Some(Trigger::BrokenFraming),
        (DefectKind::StrayOutput, _) => Some(Trigger::StrayOutput),
        (DefectKind::ByteOrderMark, _) if facts.conversation.transport == TransportKind::Stdio => {
            Some(Trigger::ByteOrderMark)
        }
        // Every host gets past a bad answer to a request of the other era, or never sends one.
        _ if turn_of(facts, noted).is_some_and(|turn| facts.conversation.is_foreign(turn)) => None,
        (DefectKind::SplitMessage | DefectKind::JoinedMessages, _) => Some(Trigger::BrokenFraming),
        (DefectKind::IdChanged, _) => Some(Trigger::ChangedId),
        (DefectKind::ContentType, _) => Some(Trigger::WrongContentType),
        (DefectKind::EventName, _) => Some(Trigger::NamedEvent),
        (DefectKind::UnterminatedEvent, _) => Some(Trigger::UnterminatedEvent),
        (_, Some(DefectSubject::Envelope(EnvelopeDefect::Version | EnvelopeDefect::ResultAndError))) => {
            Some(Trigger::BadEnvelope)
        }
        _ => None,
    }
}
