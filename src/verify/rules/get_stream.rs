//! The optional GET stream of Streamable HTTP.

use std::time::Duration;

use super::{
    Level, Rule,
    finding::Finding,
    judge::Judge,
    scope::{STREAMABLE_HTTP, WITH_HANDSHAKE},
    sessions::has_session,
    subject::Subject,
    turns::{opens_stream, sent_session},
};
use crate::protocol::{
    event::Direction,
    headers,
    transcript::Turn,
    wire::{DefectKind, EVENT_STREAM},
};

const PAGE: &str = "basic/transports#listening-for-messages-from-the-server";
/// A stream that lasts no longer has ended at once.
const MIN_STREAM_TIME: Duration = Duration::from_millis(250);
/// A GET that has no response after this long, while POSTs have theirs, is not being answered.
const HEAD_TIMEOUT: Duration = Duration::from_secs(1);

/// The first GET that asks for a new stream as it must, so that a refusal is not the client's own doing.
fn first_get<'a>(judge: &Judge<'a>) -> Option<&'a Turn> {
    let needs_session = has_session(judge.facts);
    judge.conversation.turns_of_agreed_era().find(|turn| {
        let accepts_stream = turn.header("accept").is_some_and(|types| types.contains(EVENT_STREAM));
        let is_new = turn.header(headers::LAST_EVENT_ID.as_str()).is_none();
        turn.is_http("GET") && accepts_stream && is_new && (!needs_session || sent_session(turn).is_some())
    })
}

pub(super) const HTTP_GET: Rule = Rule {
    id: "http-get",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: PAGE,
    expects: "A GET opens an event stream, or gets 405.",
    fix: "Answer 405 if there is no stream to offer; other statuses send some hosts into a reconnect loop.",
    judge: stream_or_405,
};

fn stream_or_405(judge: &mut Judge) {
    if let Some(turn) = first_get(judge).filter(|turn| turn.response.is_some()) {
        judge.expect_answer(turn, Subject::Label("a GET"), turn.status() == Some(405) || opens_stream(turn));
    }
}

pub(super) const HTTP_GET_ANSWERED: Rule = Rule {
    id: "http-get-answered",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: PAGE,
    expects: "A GET gets its status and headers at once, even if there is no event to send.",
    fix: "Flush the headers when the stream opens, or answer 405; a client that waits for them never gets ready.",
    judge: get_answered,
};

fn get_answered(judge: &mut Judge) {
    let Some(get) = first_get(judge) else { return };
    if get.response.is_some() {
        return judge.mark_tested();
    }
    if get.ended_at.is_some() {
        let message = "the GET's connection was closed before any response";
        return judge.report(Finding::labelled("a GET", message).with_turn(get));
    }
    let mut answered = judge.conversation.turns.iter().filter(|turn| turn.reply.is_some());
    let was_overtaken = answered.any(|turn| turn.at > get.at + HEAD_TIMEOUT + turn.latency);
    let was_given_up = judge.facts.has_defect(DefectKind::GetBlocks);
    if was_overtaken && !was_given_up && !judge.facts.has_gap() {
        let message = "the GET had no response after a second, while POSTs were answered";
        judge.report(Finding::labelled("a GET", message).with_turn(get));
    }
}

pub(super) const HTTP_GET_STAYS_OPEN: Rule = Rule {
    id: "http-get-stays-open",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: PAGE,
    expects: "The GET stream stays open, or says with a retry field when to come back.",
    fix: "Answer 405 if there is nothing to stream; hosts reconnect for ever to a stream that ends at once.",
    judge: get_stays_open,
};

fn get_stays_open(judge: &mut Judge) {
    let Some(get) = first_get(judge).filter(|turn| opens_stream(turn)) else { return };
    let (Some(opened), Some(ended)) = (get.responded_at, get.ended_at) else { return judge.mark_tested() };
    // The end of the session ends its stream, and so may input that is no message or another client.
    let mut disturbances =
        judge.conversation.turns.iter().filter(|turn| turn.is_http("DELETE") || turn.is_unreadable());
    let was_disturbed = disturbances.any(|turn| turn.at < ended);
    let asks_for_polling = get.sse_fields.iter().any(|line| line.starts_with(b"retry:"));
    let is_brief = ended.saturating_sub(opened) < MIN_STREAM_TIME;
    judge.expect(!is_brief || was_disturbed || asks_for_polling, || {
        Finding::labelled("a GET", "the GET stream ended as soon as it had opened").with_turn(get)
    });
}

pub(super) const HTTP_GET_NOT_BLOCKING: Rule = Rule {
    id: "http-get-not-blocking",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: PAGE,
    expects: "POSTs are answered while the GET stream is open, and after it has ended.",
    fix: "Serve requests concurrently and keep the session when the stream ends, or answer GET with 405; most hosts open it.",
    judge: get_not_blocking,
};

fn get_not_blocking(judge: &mut Judge) {
    let get = first_get(judge);
    for defect in judge.defects(&[DefectKind::GetBlocks]) {
        judge.report(Finding::labelled("a POST", &defect.evidence).with_turn(get));
    }
    let Some(get) = get.filter(|turn| opens_stream(turn)) else { return };
    let is_beside_stream =
        |turn: &Turn| turn.sent > get.sent && get.ended_at.is_none_or(|ended| turn.at + turn.latency < ended);
    if judge.facts.requests().any(|turn| turn.reply.is_some() && is_beside_stream(turn)) {
        judge.mark_tested();
    }
}
