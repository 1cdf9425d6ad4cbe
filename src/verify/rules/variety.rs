//! The legal variety of what hosts send. Each probe varies one thing in a request whose plain form was answered.

use super::{
    Level, Rule,
    finding::Finding,
    judge::Judge,
    probe_value,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STREAMABLE_HTTP, WITH_HANDSHAKE},
    subject::Subject,
    turns::{has_error_status, is_answered, is_side_connection, is_turned_away, outcome, probe_of, request_id},
};
use crate::{
    protocol::{
        catalogue::ListKind,
        event::Direction,
        rpc,
        transcript::{Probe, Turn},
        wire::DefectKind,
    },
    support::text::size,
};

pub(super) static RULES: &[Rule] = &[
    REQUEST_ANY_ID,
    REQUEST_META,
    REQUEST_UNKNOWN_CAPABILITIES,
    REQUEST_OPTIONAL_MEMBERS,
    REQUEST_NON_ASCII,
    REQUEST_LARGE,
    REQUEST_UNDECLARED_LIST,
];

/// Judges each turn that is marked as this probe, and any death or silence that was confirmed for it.
pub(super) fn expect_taken(judge: &mut Judge, probe: Probe) {
    let conversation = judge.conversation;
    let subject = Subject::Label(probe.label());
    let turn = judge.facts.marked(probe).last();
    if conversation.defects.iter().any(|noted| probe_of(noted) == Some(probe)) {
        let request = turn.map_or_else(|| probe.label().to_owned(), describe);
        let finding = match &conversation.exit {
            Some((at, exit)) if conversation.input_ended.is_none_or(|ended| *at < ended) => {
                Finding::new(subject, format!("the server {exit} at {request}")).with_stderr(&conversation.stderr)
            }
            _ => Finding::new(subject, format!("{request} got no reply under its id")),
        };
        return judge.report(finding.with_turn(turn));
    }
    let Some(turn) = turn.filter(|turn| is_answered(turn) && !is_turned_away(turn)) else { return };
    if let Some(change) = changed_id(turn) {
        return judge.report(Finding::new(subject, change).with_turn(turn));
    }
    judge.expect(is_taken(judge, turn), || {
        Finding::new(subject, format!("{} got {}", describe(turn), outcome(turn))).with_turn(turn)
    });
}

fn describe(turn: &Turn) -> String {
    let label = turn.probe.map(Probe::label).unwrap_or_default();
    match (turn.frame(), turn.probe) {
        (Some(frame), Some(Probe::LargeRequest)) => format!("{label} ({})", size(frame.bytes.len())),
        _ => label.to_owned(),
    }
}

/// How the id of a result differs from its request's. A server that changes every id breaks another rule.
fn changed_id(turn: &Turn) -> Option<String> {
    let is_about_id = matches!(
        turn.probe?,
        Probe::ZeroId | Probe::NegativeId | Probe::LargeId | Probe::UuidId | Probe::EmptyId | Probe::NonAsciiId
    );
    if !is_about_id || turn.result().is_none() {
        return None;
    }
    Some(turn.reply.as_ref()?.id_defect(request_id(turn)?)?.evidence)
}

/// Whether it got a result, or fared as its plain form did.
fn is_taken(judge: &Judge, turn: &Turn) -> bool {
    if turn.result().is_some() {
        return true;
    }
    let Some(plain) = plain_form(judge, turn) else { return true };
    let fares_alike = plain.result().is_none() && plain.code() == turn.code() && plain.status() == turn.status();
    // The tool does not exist, so any error will do that shows that the request was read.
    let was_read = turn.code().is_some_and(|code| code != rpc::PARSE_ERROR && code != rpc::INVALID_REQUEST);
    let is_refused_by_transport =
        has_error_status(turn) && turn.status() != plain.status() && turn.code() != Some(rpc::INVALID_PARAMS);
    fares_alike || (turn.method() == "tools/call" && was_read && !is_refused_by_transport)
}

/// The first request of the same method, name and era that was answered.
fn plain_form<'a>(judge: &Judge<'a>, varied: &Turn) -> Option<&'a Turn> {
    let ordinary = judge.server.conversations.iter().filter(|conversation| !is_side_connection(conversation));
    ordinary.flat_map(|conversation| conversation.turns_of_agreed_era()).find(|turn| {
        let is_same = turn.method() == varied.method() && turn.subject() == varied.subject();
        is_same && turn.is_stateless() == varied.is_stateless() && is_answered(turn)
    })
}

const REQUEST_ANY_ID: Rule = Rule {
    id: "request-any-id",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#requests",
    expects: "A request is answered under its id, whichever string or integer that is.",
    fix: "Test whether id is present, not whether it is truthy, and copy it as it came. TypeScript hosts begin with \
          the id 0.",
    judge: any_id,
};

fn any_id(judge: &mut Judge) {
    for probe in [Probe::ZeroId, Probe::NegativeId, Probe::LargeId, Probe::UuidId, Probe::EmptyId] {
        expect_taken(judge, probe);
    }
}

const REQUEST_META: Rule = Rule {
    id: "request-meta",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#meta",
    expects: "A request is served whatever its _meta holds.",
    fix: "Allow _meta in the params of every method, and ignore the keys that you do not know.",
    judge: any_meta,
};

fn any_meta(judge: &mut Judge) {
    for probe in [Probe::ProgressToken, Probe::NumericProgressToken, Probe::ForeignMeta, Probe::ForeignMetaInCall] {
        expect_taken(judge, probe);
    }
}

const REQUEST_UNKNOWN_CAPABILITIES: Rule = Rule {
    id: "request-unknown-capabilities",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "schema#clientcapabilities",
    expects: "A client is served even if it declares capabilities or extensions that the server does not know.",
    fix: "Have the parser ignore unknown members of the client's capabilities; hosts add new ones all the time.",
    judge: unknown_capabilities,
};

fn unknown_capabilities(judge: &mut Judge) {
    expect_taken(judge, Probe::UnknownCapabilities);
    for defect in judge.defects(&[DefectKind::CapabilitiesRefused]) {
        let refused = judge.server.handshakes().find(|turn| turn.result().is_none());
        judge.report(Finding::labelled("our own capabilities", &defect.evidence).with_turn(refused));
    }
    let attempts = odd_handshakes(judge);
    // Only a handshake that worked without them shows that they were the reason.
    let Some(accepted) = attempts.iter().find(|turn| turn.result().is_some()) else { return };
    let Some(refused) = attempts.iter().rfind(|turn| has_unknown_capability(turn)) else { return };
    if !is_turned_away(refused) {
        judge.expect(has_unknown_capability(accepted), || {
            let message =
                format!("initialize with unknown capabilities got {}, and worked without them", outcome(refused));
            Finding::labelled("initialize", message).with_turn(*refused)
        });
    }
}

/// Each is less unusual than the one before, and only the last may have got a result.
fn odd_handshakes<'a>(judge: &Judge<'a>) -> Vec<&'a Turn> {
    let turns = judge.server.opened_for(Probe::OddHandshake).flat_map(|conversation| &conversation.turns);
    turns.filter(|turn| turn.method() == "initialize").collect()
}

fn has_unknown_capability(initialize: &Turn) -> bool {
    initialize.param("capabilities").is_some_and(|capabilities| capabilities.get(probe_value::CAPABILITY).is_some())
}

const REQUEST_OPTIONAL_MEMBERS: Rule = Rule {
    id: "request-optional-members",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "schema",
    expects: "A request is taken whether an optional member is left out, empty or given.",
    fix: "Give each optional member a default, such as {} for params and arguments, and ignore those that you do not use.",
    judge: optional_members,
};

fn optional_members(judge: &mut Judge) {
    for probe in [Probe::EmptyParams, Probe::NoArguments, Probe::NoClientInfo] {
        expect_taken(judge, probe);
    }
    let attempts = odd_handshakes(judge);
    let [.., refused, accepted] = attempts[..] else { return };
    let has_members = |initialize: &Turn| initialize.meta(probe_value::EXTENSION).is_some();
    if accepted.result().is_some() && !has_members(accepted) && has_members(refused) && !is_turned_away(refused) {
        let message = format!(
            "initialize with _meta and with a title and description in clientInfo got {}, and worked without them",
            outcome(refused)
        );
        judge.report(Finding::labelled("initialize", message).with_turn(refused));
    }
}

const REQUEST_NON_ASCII: Rule = Rule {
    id: "request-non-ascii",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/transports",
    expects: "A request with non-ASCII text is read as UTF-8, and such text comes back unchanged.",
    fix: "Read and write UTF-8 whatever the locale (for Python, PYTHONUTF8=1), and count lengths in bytes.",
    judge: non_ascii,
};

fn non_ascii(judge: &mut Judge) {
    expect_taken(judge, Probe::NonAsciiText);
    let takes_string_ids = judge
        .server
        .conversations
        .iter()
        .flat_map(|conversation| &conversation.turns)
        .any(|turn| turn.probe == Some(Probe::UuidId) && turn.result().is_some() && changed_id(turn).is_none());
    if takes_string_ids {
        expect_taken(judge, Probe::NonAsciiId);
    }
}

const REQUEST_LARGE: Rule = Rule {
    id: "request-large",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/transports",
    expects: "A request of 80 KB is read whole, as when a model passes a file to a tool.",
    fix: "Read until the message ends, not into a buffer of fixed size, and raise any limit on a line or a body.",
    judge: large,
};

fn large(judge: &mut Judge) {
    expect_taken(judge, Probe::LargeRequest);
}

const REQUEST_UNDECLARED_LIST: Rule = Rule {
    id: "request-undeclared-list",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#sending-messages-to-the-server",
    expects: "A request for a list that is not declared gets a JSON-RPC reply, and not just an HTTP error.",
    fix: "Answer it with 200 and -32601; many hosts ask for every list, and take an HTTP error for a failed connection.",
    judge: undeclared_list,
};

fn undeclared_list(judge: &mut Judge) {
    let facts = judge.facts;
    if !judge.server.was_probed || facts.introduction.is_none() {
        return;
    }
    for turn in facts.requests().filter(|turn| is_answered(turn)) {
        let Some(kind) = ListKind::of_method(&turn.method()) else { continue };
        if !facts.declares(&[kind.names().capability]) {
            let is_plain_refusal = turn.reply.is_some() && turn.status().is_none_or(|status| status < 500);
            judge.expect_answer(turn, Subject::name(turn.method()), is_plain_refusal);
        }
    }
}
