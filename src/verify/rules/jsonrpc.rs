//! JSON-RPC 2.0: envelopes, ids, responses and batches.

use super::{
    Level, Rule,
    ending::{
        Ending, ends_in_provocation, is_provocation, shows_answer, shutdown_time, unanswered_requests,
        was_stopped_by_marked_probe,
    },
    errors,
    finding::Finding,
    judge::{INCOMPLETE_RECORDING, Judge, Source},
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, JSON_RPC_PAGE, only},
    subject::Subject,
    turns::{has_error_status, is_in_batch, is_ping, request_id},
};
use crate::{
    protocol::{
        Revision,
        event::Direction,
        transcript::{Conversation, ServerMessage, Turn},
        wire::{DefectKind, Message, Role},
    },
    support::json::Kind,
};

pub(super) static RULES: &[Rule] = &[
    JSONRPC_ENVELOPE,
    JSONRPC_RESPONSE_ID,
    JSONRPC_ONE_RESPONSE,
    JSONRPC_NOTIFICATION_SILENT,
    JSONRPC_ANSWERS,
    errors::JSONRPC_UNKNOWN_METHOD,
    errors::JSONRPC_UNKNOWN_METHOD_CODE,
    errors::JSONRPC_PARSE_ERROR,
    errors::JSONRPC_INVALID_REQUEST,
    errors::JSONRPC_INVALID_PARAMS,
    JSONRPC_BATCH_ACCEPTED,
    JSONRPC_NO_BATCH,
    errors::ERROR_CODE_RESERVED,
    errors::ERROR_CODE_LEGACY,
];

const JSONRPC_ENVELOPE: Rule = Rule {
    id: "jsonrpc-envelope",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#messages",
    expects: "Each message has \"jsonrpc\":\"2.0\" and a valid id, and each response either a result or an error with \
              an integer code and a message.",
    fix: "Leave out the member that does not apply, rather than set it to null.",
    judge: envelope,
};

fn envelope(judge: &mut Judge) {
    judge.forbid(&[DefectKind::Envelope]);
}

const JSONRPC_RESPONSE_ID: Rule = Rule {
    id: "jsonrpc-response-id",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#responses",
    expects: "A response has exactly the id of its request, in the same type.",
    fix: "Copy the id as it came, without converting it.",
    judge: response_id,
};

fn response_id(judge: &mut Judge) {
    for turn in judge.facts.requests() {
        let (Some(sent), Some(reply)) = (request_id(turn), &turn.reply) else { continue };
        let refuses_whole_batch = is_in_batch(turn) && reply.id().is_none() && reply.error().is_some();
        if refuses_whole_batch || has_error_status(turn) {
            continue;
        }
        judge.mark_tested();
        if let Some(defect) = reply.id_defect(sent) {
            let label = if sent.is(Kind::String) { "a string" } else { "a number" };
            judge.report(Finding::labelled(label, defect.evidence).with_frame(reply));
        }
    }
    for received in &judge.conversation.server_messages {
        if let Some(turn) = request_of_result_without_id(judge.conversation, received) {
            let finding = Finding::labelled("none", format!("the result of {} has no id", turn.method()));
            judge.report(finding.with_frame(&received.message));
        }
    }
}

/// The request that a result with no id was for: it was open then, and got no other reply.
fn request_of_result_without_id<'a>(conversation: &'a Conversation, received: &ServerMessage) -> Option<&'a Turn> {
    let turn = &conversation.turns[received.turn?];
    let lacks_id = received.message.result().is_some() && received.message.id().is_none();
    if lacks_id && turn.is_request() && turn.reply.is_none() { Some(turn) } else { None }
}

const JSONRPC_ONE_RESPONSE: Rule = Rule {
    id: "jsonrpc-one-response",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: JSON_RPC_PAGE,
    expects: "Every response answers an open request, and none is answered twice.",
    fix: "Send one response for each request, under that request's id.",
    judge: one_response,
};

fn one_response(judge: &mut Judge) {
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    judge.mark_tested_by_any_reply();
    for reply in unmatched_responses(judge.conversation) {
        if reply.id().is_some() {
            judge
                .report(Finding::labelled("unmatched", "a response's id is that of no open request").with_frame(reply));
        }
    }
}

fn unmatched_responses(conversation: &Conversation) -> Vec<&Message> {
    if conversation.revision.is_none() {
        return Vec::new();
    }
    let mut unmatched = Vec::new();
    for received in conversation.server_messages.iter().filter(|received| received.message.role == Role::Response) {
        let turn = received.turn.map(|index| &conversation.turns[index]);
        let is_excused =
            turn.is_some_and(|turn| has_error_status(turn) || turn.probe.is_some() || conversation.is_foreign(turn));
        if !is_excused && request_of_result_without_id(conversation, received).is_none() {
            unmatched.push(&received.message);
        }
    }
    unmatched
}

const JSONRPC_NOTIFICATION_SILENT: Rule = Rule {
    id: "jsonrpc-notification-silent",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#notifications",
    expects: "A notification gets no response.",
    fix: "Send nothing for a message that has no id, even an unknown one.",
    judge: notification_silent,
};

fn notification_silent(judge: &mut Judge) {
    let is_notification = |turn: &&Turn| turn.message.as_ref().is_some_and(|sent| sent.role == Role::Notification);
    let notifications: Vec<&Turn> = judge.conversation.turns_of_agreed_era().filter(is_notification).collect();
    if notifications.is_empty() {
        return;
    }
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    judge.mark_tested();
    let accepted = notifications.iter().filter(|turn| !has_error_status(turn));
    let in_http_response = accepted.filter_map(|turn| turn.reply.as_ref());
    let without_id = unmatched_responses(judge.conversation).into_iter().filter(|reply| reply.id().is_none());
    for reply in in_http_response.chain(without_id) {
        judge.report(Finding::labelled("reply", "a response with no id followed a notification").with_frame(reply));
    }
}

const JSONRPC_ANSWERS: Rule = Rule {
    id: "jsonrpc-answers",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: JSON_RPC_PAGE,
    expects: "Every valid request gets a response.",
    fix: "Answer with an error what cannot be served, rather than ignore it or exit. For a server that is only slow, \
          raise --timeout.",
    judge: answers,
};

fn answers(judge: &mut Judge) {
    let (conversation, facts) = (judge.conversation, judge.facts);
    judge.forbid(&[DefectKind::Unanswered]);
    // A probe that has noted the silence knows best what it was about.
    if facts.has_defect(DefectKind::Unanswered) {
        return;
    }
    let Some(open) = unanswered_requests(facts).pop() else { return };
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    // What stopped the server may be input that is owed no reply, with only our ping left open behind it.
    if ends_in_provocation(facts) && (!is_provocation(facts, open) || was_stopped_by_marked_probe(facts)) {
        return;
    }
    let left_early = facts.ending == Ending::Clean && shutdown_time(conversation).is_none();
    // A live check has then seen the same request kill a new process too.
    let is_fatal = facts.has_defect(DefectKind::ProbeKills) && !is_ping(open);
    if let Some((_, exit)) = &conversation.exit
        && (left_early || is_fatal)
    {
        let message = format!("the server {exit} before it answered {}", open.method());
        judge.report(Finding::named(open.method(), message).with_turn(open));
    } else if facts.ending == Ending::Crashed {
        judge.cannot_judge("the server crashed while a request was open");
    } else if judge.source == Source::Recording {
        judge.cannot_judge("the recording ends while a request is open");
    }
}

const JSONRPC_BATCH_ACCEPTED: Rule = Rule {
    id: "jsonrpc-batch-accepted",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: only(Revision::Mar2025),
    transports: ALL_TRANSPORTS,
    page: "basic#batching",
    expects: "In 2025-03-26, a batch of requests is served.",
    fix: "Serve each element of an array, or move to a later revision, which has no batches.",
    judge: batch_accepted,
};

fn batch_accepted(judge: &mut Judge) {
    let facts = judge.facts;
    for turn in facts.requests().filter(|turn| is_in_batch(turn) && shows_answer(facts, turn)) {
        let is_served = turn.reply.as_ref().is_some_and(|reply| reply.id().is_some());
        judge.expect_answer(turn, Subject::Label("a request in a batch"), is_served);
    }
}

const JSONRPC_NO_BATCH: Rule = Rule {
    id: "jsonrpc-no-batch",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#messages",
    expects: "Outside 2025-03-26, messages are not sent in arrays.",
    fix: "Send each message by itself.",
    judge: no_batch,
};

fn no_batch(judge: &mut Judge) {
    let may_batch = judge.revision().has().batches || judge.conversation.turns.iter().any(is_in_batch);
    if may_batch || !judge.facts.has_reply {
        return;
    }
    judge.mark_tested();
    if let Some(batch) = judge.conversation.batches.first() {
        judge.report(Finding::labelled("batch", "messages came in a JSON array").with_frame(batch.message()));
    }
}
