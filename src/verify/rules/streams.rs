//! Server-sent events.

use std::{
    collections::{BTreeSet, HashSet},
    time::Duration,
};

use super::{
    Level, Rule,
    finding::Finding,
    judge::Judge,
    scope::{ALL_REVISIONS, HTTP_TRANSPORTS, STATELESS, STREAMABLE_HTTP, WITH_HANDSHAKE, only},
    turns::{has_header, opens_stream, sent_session},
};
use crate::{
    protocol::{
        Revision,
        event::Direction,
        headers,
        transcript::{Conversation, Turn},
        wire::DefectKind,
    },
    support::text::preview,
};

/// How long after its reply a stream may take to end.
const STREAM_END_TIMEOUT: Duration = Duration::from_millis(150);

pub(super) static RULES: &[Rule] = &[
    SSE_EVENT_COMPLETE,
    SSE_EVENT_NAME,
    SSE_EVENT_ID_UNIQUE,
    SSE_PRIMING_EVENT,
    SSE_STREAM_ENDS,
    SSE_GET_NO_RESPONSE,
    SSE_NO_BUFFERING,
];

fn streams(conversation: &Conversation) -> impl Iterator<Item = &Turn> {
    conversation.turns_of_agreed_era().filter(|turn| opens_stream(turn))
}

fn forbid_in_streams(judge: &mut Judge, kind: DefectKind) {
    if streams(judge.conversation).next().is_some() {
        judge.mark_tested();
    }
    judge.report_defects(&[kind]);
}

const SSE_EVENT_COMPLETE: Rule = Rule {
    id: "sse-event-complete",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "https://html.spec.whatwg.org/multipage/server-sent-events.html#event-stream-interpretation",
    expects: "Each event is terminated by a blank line.",
    fix: "End every event with two newlines; an incomplete one is discarded.",
    judge: event_complete,
};

fn event_complete(judge: &mut Judge) {
    forbid_in_streams(judge, DefectKind::UnterminatedEvent);
}

const SSE_EVENT_NAME: Rule = Rule {
    id: "sse-event-name",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: HTTP_TRANSPORTS,
    page: "https://modelcontextprotocol.io/specification/2024-11-05/basic/transports#http-with-sse",
    expects: "Messages come in events named message, or with no name.",
    fix: "Leave the event field out; hosts ignore other names.",
    judge: event_name,
};

fn event_name(judge: &mut Judge) {
    forbid_in_streams(judge, DefectKind::EventName);
}

const SSE_EVENT_ID_UNIQUE: Rule = Rule {
    id: "sse-event-id-unique",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#resumability-and-redelivery",
    expects: "Event ids are unique across all the streams of a session.",
    fix: "Include the stream's identity in each id, or send none.",
    judge: event_id_unique,
};

fn event_id_unique(judge: &mut Judge) {
    let mut seen = HashSet::new();
    for turn in streams(judge.conversation) {
        let is_resumed = turn.header(headers::LAST_EVENT_ID.as_str()).is_some();
        if is_resumed || turn.method() == "initialize" {
            continue;
        }
        let fields = turn.sse_fields.iter().filter_map(|line| line.strip_prefix(b"id:"));
        let ids: BTreeSet<&[u8]> = fields.map(<[u8]>::trim_ascii).filter(|id| !id.is_empty()).collect();
        for id in ids {
            let is_new = seen.insert((sent_session(turn), id));
            judge.expect_value(&String::from_utf8_lossy(id), is_new, || {
                Finding::labelled("event id", format!("the event id \"{}\" is used in two streams", preview(id, 60)))
                    .with_turn(turn)
            });
        }
    }
}

const SSE_PRIMING_EVENT: Rule = Rule {
    id: "sse-priming-event",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: only(Revision::Nov2025),
    transports: STREAMABLE_HTTP,
    page: "basic/transports#sending-messages-to-the-server",
    expects: "A request's stream opens with an event that has an id and empty data.",
    fix: "Enable resumability (an event store, in the official SDKs), so that a client can reconnect.",
    judge: priming_event,
};

fn priming_event(judge: &mut Judge) {
    for turn in streams(judge.conversation).filter(|turn| turn.reply.is_some() && turn.method() != "initialize") {
        if has_header(turn, headers::VERSION.as_str(), Revision::Nov2025.date()) {
            judge.expect(is_primed(turn), || {
                Finding::labelled("priming", format!("the stream of {} has no priming event", turn.method()))
                    .with_turn(turn)
            });
        }
    }
}

/// A turn keeps only those data lines that are empty, so any in the first event will do.
fn is_primed(turn: &Turn) -> bool {
    let first_event: Vec<_> = turn
        .sse_fields
        .iter()
        .skip_while(|line| line.is_empty() || line.starts_with(b":") || line.starts_with(b"retry:"))
        .take_while(|line| !line.is_empty())
        .collect();
    first_event.iter().any(|line| line.starts_with(b"id:")) && first_event.iter().any(|line| line.starts_with(b"data"))
}

const SSE_STREAM_ENDS: Rule = Rule {
    id: "sse-stream-ends",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#receiving-messages",
    expects: "A request's stream ends after its response.",
    fix: "Close the stream once the response is written; otherwise connections pile up.",
    judge: stream_ends,
};

fn stream_ends(judge: &mut Judge) {
    let conversation = judge.conversation;
    let answered: Vec<&Turn> = streams(conversation).filter(|turn| turn.reply.is_some()).collect();
    if answered.iter().any(|turn| turn.ended_at.is_some()) {
        judge.mark_tested();
    } else if let Some(turn) =
        answered.iter().find(|turn| turn.at + turn.latency + STREAM_END_TIMEOUT < conversation.last_at)
    {
        judge.report(Finding::labelled("open", "streams stay open after their responses").with_turn(*turn));
    }
}

const SSE_GET_NO_RESPONSE: Rule = Rule {
    id: "sse-get-no-response",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#listening-for-messages-from-the-server",
    expects: "The GET stream carries no response, except when it resumes a request's stream.",
    fix: "Send each response on the stream of its own POST.",
    judge: get_has_no_response,
};

fn get_has_no_response(judge: &mut Judge) {
    if !streams(judge.conversation).any(|turn| turn.is_http("GET")) {
        return;
    }
    judge.mark_tested();
    for turn in judge.facts.requests().filter(|turn| turn.status() == Some(202) && turn.reply.is_some()) {
        let message = format!("{} got 202, and its response came on the GET stream", turn.method());
        judge.report(Finding::labelled("response", message).with_frame(turn.reply.as_ref()));
    }
}

const SSE_NO_BUFFERING: Rule = Rule {
    id: "sse-no-buffering",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#receiving-messages",
    expects: "An event stream has the header X-Accel-Buffering: no.",
    fix: "Add it, or nginx and its like hold the events back.",
    judge: no_buffering,
};

fn no_buffering(judge: &mut Judge) {
    for turn in streams(judge.conversation) {
        // nginx consumes the header, so behind it there is no telling.
        let software = turn.response_header("server").unwrap_or_default();
        if software.contains("nginx") || software.contains("openresty") {
            continue;
        }
        judge.expect(turn.response_header("x-accel-buffering").is_some_and(|value| value == "no"), || {
            Finding::labelled("header", format!("the stream of {} lacks X-Accel-Buffering: no", turn.method()))
                .with_turn(turn)
        });
    }
}
