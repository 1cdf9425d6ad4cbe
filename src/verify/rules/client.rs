//! What a recording can show a client getting wrong.

use std::collections::HashMap;

use super::{
    Level, Rule,
    facts::Facts,
    finding::Finding,
    judge::{INCOMPLETE_RECORDING, Judge},
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STATELESS, STREAMABLE_HTTP, WITH_HANDSHAKE},
    sessions::has_session,
    subject::Subject,
    turns::{request_id, routing_mismatch, sent_session},
};
use crate::{
    protocol::{
        Revision, TransportKind,
        event::Direction,
        headers::{self, Mismatch},
        meta,
        transcript::Turn,
        wire::{Defect, DefectKind, DefectSubject, EVENT_STREAM, JSON},
    },
    support::{
        fingerprint::Fingerprint,
        json::Json,
        text::{preview, quoted},
    },
};

pub(super) static RULES: &[Rule] = &[
    CLIENT_FRAMING,
    CLIENT_HANDSHAKE,
    CLIENT_NO_EARLY_REQUEST,
    CLIENT_REQUEST_ID,
    CLIENT_META,
    CLIENT_ACCEPT,
    CLIENT_HEADERS,
    CLIENT_PARAM_HEADERS,
];

const CLIENT_FRAMING: Rule = Rule {
    id: "client-framing",
    level: Level::Must,
    side: Direction::ToServer,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/transports",
    expects: "The client sends only valid JSON-RPC in UTF-8, on stdio one message a line.",
    fix: "Write each message with a JSON library, compactly, and nothing else.",
    judge: framing,
};

fn framing(judge: &mut Judge) {
    const FORBIDDEN: [DefectKind; 9] = [
        DefectKind::StrayOutput,
        DefectKind::StrayEvent,
        DefectKind::Malformed,
        DefectKind::ByteOrderMark,
        DefectKind::InvalidUtf8,
        DefectKind::SplitMessage,
        DefectKind::JoinedMessages,
        DefectKind::ContentLength,
        DefectKind::Envelope,
    ];
    if !judge.conversation.turns.is_empty() {
        judge.mark_tested();
    }
    for defect in judge.defects(&FORBIDDEN) {
        let frame = judge.defect_finding(defect).frame;
        judge.report(Finding { frame, ..Finding::new(Subject::of_defect(defect), describe_on_stdin(defect)) });
    }
}

/// A frame's own account of these defects takes it to be the server's.
fn describe_on_stdin(defect: &Defect) -> String {
    match (defect.kind, &defect.subject) {
        (DefectKind::StrayOutput, Some(DefectSubject::Line(line))) => {
            format!("stdin has a line that is not a message: {}", preview(line, 120))
        }
        (DefectKind::StrayOutput, Some(DefectSubject::BesideMessage(text))) => {
            format!("stdin has other text on a message's line: {}", preview(text, 120))
        }
        (DefectKind::ContentLength, Some(DefectSubject::Line(line))) => {
            format!("stdin has a header line: {}", preview(line, 120))
        }
        (DefectKind::SplitMessage, _) => "a message on stdin spans several lines".to_owned(),
        _ => defect.evidence.clone(),
    }
}

const CLIENT_HANDSHAKE: Rule = Rule {
    id: "client-handshake",
    level: Level::Must,
    side: Direction::ToServer,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#initialization",
    expects: "The client opens with a complete initialize, and sends notifications/initialized if it goes on.",
    fix: "Send initialize with protocolVersion, capabilities and clientInfo; after its result, send the notification.",
    judge: handshake,
};

fn handshake(judge: &mut Judge) {
    let Some(initialize) = judge.conversation.calls("initialize").next() else { return };
    for key in ["protocolVersion", "capabilities", "clientInfo"] {
        judge.expect(initialize.param(key).is_some(), || {
            Finding::labelled(key, format!("initialize lacks {key}")).with_frame(initialize.message.as_ref())
        });
    }
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    let sent_initialized = judge.conversation.calls("notifications/initialized").next().is_some();
    for turn in requests_needing_handshake(judge.facts) {
        // A request that names a session may be of one from before the recording.
        let is_early = if turn.sent < initialize.sent { sent_session(turn).is_none() } else { !sent_initialized };
        if is_early {
            let awaited = if sent_initialized { "initialize" } else { "notifications/initialized" };
            let finding = Finding::labelled("order", format!("a request came before {awaited}"));
            return judge.report(finding.with_frame(turn.message.as_ref()));
        }
    }
}

const CLIENT_NO_EARLY_REQUEST: Rule = Rule {
    id: "client-no-early-request",
    level: Level::Should,
    side: Direction::ToServer,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#initialization",
    expects: "Until initialize is answered, the client sends no request but ping.",
    fix: "Wait for the result, which says what the server offers.",
    judge: no_early_request,
};

fn no_early_request(judge: &mut Judge) {
    let Some(initialize) = judge.conversation.calls("initialize").next() else { return };
    if initialize.reply.is_none() {
        return;
    }
    judge.mark_tested();
    let mut requests = requests_needing_handshake(judge.facts);
    if let Some(early) = requests.find(|turn| initialize.is_open_at(turn.sent) && sent_session(turn).is_none()) {
        let finding = Finding::labelled("order", "a request came before the result of initialize");
        judge.report(finding.with_frame(early.message.as_ref()));
    }
}

fn requests_needing_handshake<'a>(facts: &Facts<'a>) -> impl Iterator<Item = &'a Turn> + use<'a> {
    facts.requests().filter(|turn| !matches!(&*turn.method(), "initialize" | "ping"))
}

const CLIENT_REQUEST_ID: Rule = Rule {
    id: "client-request-id",
    level: Level::Must,
    side: Direction::ToServer,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#requests",
    expects: "The client does not use an id again in a session, or in 2026-07-28 while its request is open.",
    fix: "Count them up.",
    judge: unique_request_id,
};

fn unique_request_id(judge: &mut Judge) {
    let conversation = judge.conversation;
    // Without a session, HTTP shows whose request each is only where there was a single handshake.
    let has_one_client = conversation.transport != TransportKind::Http || conversation.calls("initialize").count() == 1;
    let must_never_repeat = judge.revision().has().handshake;
    let mut last_with_id = HashMap::new();
    for turn in judge.facts.requests().filter(|turn| has_one_client || sent_session(turn).is_some()) {
        let earlier =
            last_with_id.insert(Fingerprint::of((sent_session(turn), request_id(turn).map(Json::text))), turn);
        let is_reused = earlier.is_some_and(|earlier| {
            let was_accepted = earlier.status().is_none_or(|status| status < 300);
            was_accepted && (must_never_repeat || earlier.is_open_at(turn.sent))
        });
        judge.expect(!is_reused || turn.method() == "initialize", || {
            Finding::labelled("id", "a request id was used again").with_frame(turn.message.as_ref())
        });
    }
}

const CLIENT_META: Rule = Rule {
    id: "client-meta",
    level: Level::Must,
    side: Direction::ToServer,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#meta",
    expects: "Each request's _meta has the protocol version and the client's capabilities.",
    fix: "Add both to every request.",
    judge: required_meta,
};

fn required_meta(judge: &mut Judge) {
    for turn in judge.facts.requests() {
        judge.expect(turn.is_stateless() && turn.meta(meta::CAPABILITIES).is_some(), || {
            let method = turn.method();
            Finding::named(&method, format!("{method} lacks a required _meta field")).with_frame(turn.message.as_ref())
        });
    }
}

const CLIENT_ACCEPT: Rule = Rule {
    id: "client-accept",
    level: Level::Must,
    side: Direction::ToServer,
    revisions: ALL_REVISIONS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#sending-messages",
    expects: "Each POST accepts both application/json and text/event-stream.",
    fix: "Send Accept: application/json, text/event-stream.",
    judge: accept,
};

fn accept(judge: &mut Judge) {
    for turn in judge.conversation.turns.iter().filter(|turn| turn.is_http("POST") && turn.message.is_some()) {
        let accept = turn.header("accept").unwrap_or_default();
        judge.expect(accept.contains(JSON) && accept.contains(EVENT_STREAM), || {
            Finding::labelled("accept", format!("a POST has Accept: {}", quoted(&accept)))
                .with_frame(turn.message.as_ref())
        });
    }
}

const CLIENT_HEADERS: Rule = Rule {
    id: "client-headers",
    level: Level::Must,
    side: Direction::ToServer,
    revisions: ALL_REVISIONS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#request-metadata",
    expects: "Each request has the session id, version header and routing headers that its revision wants.",
    fix: "Send Mcp-Session-Id once one is issued, MCP-Protocol-Version from 2025-06-18, and Mcp-Method and Mcp-Name \
          from 2026-07-28.",
    judge: required_headers,
};

fn required_headers(judge: &mut Judge) {
    let mut required = Vec::new();
    if has_session(judge.facts) {
        required.push(headers::SESSION);
    }
    if judge.revision() >= Revision::Jun2025 {
        required.push(headers::VERSION);
    }
    for turn in judge.facts.requests().filter(|turn| turn.request.is_some() && turn.method() != "initialize") {
        judge.mark_tested();
        let missing = required.iter().find(|name| turn.header(name.as_str()).is_none());
        let Some(mismatch) = routing_mismatch(judge.conversation, turn).or(missing.cloned().map(Mismatch::Missing))
        else {
            continue;
        };
        let finding = Finding::new(Subject::Header((&mismatch).into()), format!("{} has {mismatch}", turn.method()));
        judge.report(finding.with_frame(turn.message.as_ref()));
    }
}

const CLIENT_PARAM_HEADERS: Rule = Rule {
    id: "client-param-headers",
    level: Level::Must,
    side: Direction::ToServer,
    revisions: STATELESS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#client-behavior",
    expects: "A call repeats each argument that has an x-mcp-header in its Mcp-Param-* header.",
    fix: "Read the annotations in the tool's inputSchema, and send the values, in Base64 where they are not plain \
          ASCII.",
    judge: param_headers,
};

fn param_headers(judge: &mut Judge) {
    for call in judge.facts.calls.iter().filter(|call| call.needs_param_headers()) {
        judge.mark_tested();
        if let Some(mismatch) = call.param_mismatch() {
            let subject = Subject::CallWith { tool: call.name().into_owned(), header: (&mismatch).into() };
            let finding = Finding::new(subject, format!("the call of {} has {mismatch}", quoted(&call.name())));
            judge.report(finding.with_frame(call.turn.message.as_ref()));
        }
    }
}
