//! JSON-RPC 2.0: envelopes, ids, batches and error codes.

use super::prelude::*;
use crate::protocol::transcript::{Conversation, ServerMessage};

rules! {
    "jsonrpc-envelope", Must, ALWAYS, ANY, "basic#messages";
    "Each message has \"jsonrpc\":\"2.0\" and a valid id, and each response either a result or an error with an integer code and a message.";
    "Leave out the member that does not apply, rather than set it to null.";
    |j| j.forbid(&[DefectKind::Envelope]);

    "jsonrpc-response-id", Must, ALWAYS, ANY, "basic#responses";
    "A response has exactly the id of its request, in the same type.";
    "Copy the id as it came, without converting it.";
    response_ids;

    "jsonrpc-one-response", Must, ALWAYS, ANY, JSON_RPC;
    "Every response answers an open request, and none is answered twice.";
    "Send one response for each request, under that request's id.";
    |j| {
        j.pass_if(j.has_heard());
        for reply in unmatched(j).filter(|reply| reply.id().is_some()) {
            j.expect(false, "unmatched", Some(reply), || "a response's id is that of no open request".to_owned());
        }
    };

    "jsonrpc-notification-silent", Must, ALWAYS, ANY, "basic#notifications";
    "A notification gets no response.";
    "Send nothing for a message that has no id, even an unknown one.";
    notifications;

    "jsonrpc-answers", Must, ALWAYS, ANY, JSON_RPC;
    "Every valid request gets a response.";
    "Answer with an error what cannot be served, rather than ignore it or exit. For a server that is only slow, raise --timeout.";
    |j| {
        j.forbid(&[DefectKind::Unanswered]);
        // A probe that has noted the silence knows best what it was about.
        if j.talk.defects.iter().any(|(_, defect, _)| defect.kind == DefectKind::Unanswered) {
            return;
        }
        let Some((_, exit)) = j.talk.exit.as_ref().filter(|(at, _)| j.talk.input_ended.is_none_or(|ended| *at < ended)) else { return };
        // After unreadable input, it may be that which stopped the server.
        let was_provoked = j.talk.turns.iter().rev().take(2).any(|turn| !turn.is_request() && turn.method() != "notifications/initialized");
        if let Some(turn) = j.talk.own_turns().filter(|turn| turn.reply.is_none() && is_owed_a_reply(j, turn)).last().filter(|_| !was_provoked) {
            j.expect(false, turn.method(), turn.message.as_ref(), || format!("the server {exit} before it answered {}", turn.method()));
        }
    };

    "jsonrpc-unknown-method", Must, ALWAYS, ANY, JSON_RPC;
    "A request for an unknown method gets an error, not a result.";
    "Answer unknown methods with -32601.";
    |j| for turn in j.talk.calls(probe_value::METHOD).filter(|turn| turn.reply.is_some()) {
        j.answered(turn, "an unknown method", turn.result().is_none());
    };

    "jsonrpc-unknown-method-code", Should, ALWAYS, ANY, JSON_RPC;
    "The error for an unknown method is -32601.";
    "Tell an unknown method from bad params; clients use -32601 to learn what is missing.";
    |j| j.expect_error(j.talk.calls(probe_value::METHOD).filter(|turn| turn.result().is_none()), "an unknown method", rpc::METHOD_NOT_FOUND);

    "jsonrpc-parse-error", Should, ALWAYS, ANY, JSON_RPC;
    "Text that is not JSON gets error -32700, or on HTTP a 4xx.";
    "Answer it with -32700 and a null id, so that its sender does not wait.";
    |j| refuses(j, probe_value::NOT_JSON, "text that is not JSON", rpc::PARSE_ERROR);

    "jsonrpc-invalid-request", Should, ALWAYS, ANY, JSON_RPC;
    "JSON that is not a request gets error -32600, or on HTTP a 4xx.";
    "Answer it with -32600 and a null id, so that its sender does not wait.";
    |j| refuses(j, probe_value::NOT_A_REQUEST, "JSON that is not a request", rpc::INVALID_REQUEST);

    "jsonrpc-invalid-params", Should, ALWAYS, ANY, JSON_RPC;
    "A request that lacks a required param gets error -32602.";
    "Validate params before they are used, and report the failure as -32602.";
    |j| for method in ["resources/read", "prompts/get"] {
        // With no name there is no Mcp-Name either, which a server may notice first.
        let lacking = j.talk.calls(method).filter(|turn| turn.subject().is_empty() && turn.code() != Some(rpc::HEADER_MISMATCH));
        j.expect_error(lacking, &format!("{method} with no params"), rpc::INVALID_PARAMS);
    };

    "jsonrpc-batch-accepted", Must, Mar2025..=Mar2025, ANY, "basic#batching";
    "In 2025-03-26, a batch of requests is served.";
    "Serve each element of an array, or move to a later revision, which has no batches.";
    |j| for turn in j.requests().filter(|turn| turn.frame.as_ref().is_some_and(|frame| frame.is_batch)) {
        j.answered(turn, "a request in a batch", turn.reply.as_ref().is_some_and(|reply| reply.id().is_some()));
    };

    "jsonrpc-no-batch", Must, ALWAYS, ANY, "basic#messages";
    "Outside 2025-03-26, messages are not sent in arrays.";
    "Send each message by itself.";
    |j| if j.has_heard() && !j.revision().has().batches && j.talk.turns.iter().all(|turn| turn.frame.as_ref().is_none_or(|frame| !frame.is_batch)) {
        let batch = j.talk.batches.first();
        j.expect(batch.is_none(), "batch", batch.and_then(|frame| frame.message()), || "messages came in a JSON array".to_owned());
    };

    "error-code-reserved", Must, STATELESS, ANY, "basic#error-codes";
    "No error uses -32002, or a code from -32023 to -32099.";
    "Use -32602 for a missing resource, and codes outside -32768 to -32000 for errors of your own.";
    |j| error_codes(j, |code| code == rpc::RESOURCE_NOT_FOUND || (-32099..=-32023).contains(&code));

    "error-code-legacy", Should, STATELESS, ANY, "basic#error-codes";
    "No error uses the legacy range, -32000 to -32019.";
    "Use a standard code, or one outside -32768 to -32000.";
    |j| error_codes(j, |code| code != rpc::RESOURCE_NOT_FOUND && (-32019..=-32000).contains(&code));
}

fn is_owed_a_reply(j: &Judge, turn: &Turn) -> bool {
    let id = turn.message.as_ref().and_then(Message::loose_id);
    let mut cancelled =
        j.talk.calls("notifications/cancelled").map(|notice| notice.param("requestId").map(Message::loose));
    turn.is_request() && turn.method() != "subscriptions/listen" && !cancelled.any(|other| other == id)
}

fn response_ids(j: &mut Judge) {
    for turn in j.requests() {
        let Some((sent, reply)) = turn.message.as_ref().and_then(Message::id).zip(turn.reply.as_ref()) else {
            continue;
        };
        let is_excused =
            reply.id().is_none() && reply.error().is_some() && turn.frame.as_ref().is_some_and(|frame| frame.is_batch);
        let defect = reply.id_defect(sent).filter(|_| !is_excused && turn.status().is_none_or(|status| status < 400));
        j.expect(defect.is_none(), sent.kind().phrase(), Some(reply), || {
            defect.map(|defect| defect.evidence).unwrap_or_default()
        });
    }
    for (turn, reply) in j.talk.heard.iter().filter_map(|heard| Some((left_unanswered(j.talk, heard)?, &heard.message)))
    {
        j.expect(false, "none", Some(reply), || format!("the result of {} has no id", turn.method()));
    }
}

/// The request that a result with no id was for: it was open then, and got no other reply.
fn left_unanswered<'a>(talk: &'a Conversation, heard: &ServerMessage) -> Option<&'a Turn> {
    let turn = &talk.turns[heard.turn?];
    let is_anonymous = heard.message.result().is_some() && heard.message.id().is_none();
    (is_anonymous && turn.is_request() && turn.reply.is_none()).then_some(turn)
}

fn unmatched<'a>(j: &Judge<'a>) -> impl Iterator<Item = &'a Message> + use<'a> {
    let talk = j.talk;
    let is_excused = move |turn: &Turn| turn.status() >= Some(400) || talk.is_foreign(turn);
    let stray = talk.heard.iter().filter(move |heard| {
        heard.message.role == Role::Response
            && talk.revision.is_some()
            && left_unanswered(talk, heard).is_none()
            && !heard.turn.is_some_and(|turn| is_excused(&talk.turns[turn]))
    });
    stray.map(|heard| &heard.message)
}

fn notifications(j: &mut Judge) {
    let sent: Vec<&Turn> = j
        .talk
        .own_turns()
        .filter(|turn| turn.message.as_ref().is_some_and(|sent| sent.role == Role::Notification))
        .collect();
    if sent.is_empty() {
        return;
    }
    j.pass();
    let in_response = sent.iter().filter(|turn| turn.status() < Some(400)).filter_map(|turn| turn.reply.as_ref());
    for reply in in_response.chain(unmatched(j).filter(|reply| reply.id().is_none())) {
        j.expect(false, "reply", Some(reply), || "a response with no id followed a notification".to_owned());
    }
}

fn refuses(j: &mut Judge, bytes: &str, what: &str, code: i64) {
    for turn in j.talk.turns.iter().filter(|turn| turn.frame.as_ref().is_some_and(|frame| frame.bytes == bytes)) {
        j.answered(turn, what, turn.code() == Some(code) || matches!(turn.status(), Some(400..500)));
    }
}

fn error_codes(j: &mut Judge, is_wrong: fn(i64) -> bool) {
    for turn in j.requests().filter(|turn| turn.reply.as_ref().is_some_and(|reply| reply.id().is_some())) {
        let Some(code) = turn.code() else { continue };
        j.expect(!is_wrong(code), format!("{code} {}", turn.method()), turn.reply.as_ref(), || {
            format!("{} got {}", turn.method(), outcome(turn))
        });
    }
}
