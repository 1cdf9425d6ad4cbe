//! JSON-RPC 2.0, and the shapes of MCP's messages.

use super::prelude::*;
use crate::{json::JsonBuf, protocol::shape, wire::Defect};

rules! {
    "jsonrpc-envelope", Must, ALWAYS, ANY, "basic#messages";
    "Each message has \"jsonrpc\":\"2.0\" and a valid id, and each response either a result or an error with an integer code and a message.";
    "Leave out the member that does not apply, rather than set it to null.";
    |j| j.forbid(j.has_heard(), &[DefectKind::Envelope]);

    "jsonrpc-response-id", Must, ALWAYS, ANY, "basic#responses";
    "A response has exactly the id of its request, in the same type.";
    "Copy the id as it came, without converting it.";
    |j| for turn in j.talk.own_turns().filter(|turn| turn.is_request()) {
        let Some((sent, reply)) = turn.message.as_ref().and_then(Message::id).zip(turn.reply.as_ref()) else { continue };
        let is_excused = reply.id().is_none() && reply.error().is_some() && turn.frame.as_ref().is_some_and(|frame| frame.is_batch);
        let defect = reply.id_defect(sent).filter(|_| !is_excused && turn.status().is_none_or(|status| status < 400));
        j.expect(defect.is_none(), sent.kind().phrase(), Some(reply), || defect.map(|defect| defect.evidence).unwrap_or_default());
    };

    "jsonrpc-one-response", Must, ALWAYS, ANY, JSON_RPC;
    "Every response answers an open request, and none is answered twice.";
    "Send one response for each request, under that request's id.";
    |j| {
        j.forbid(j.has_heard(), &[]);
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
        j.forbid(j.has_heard(), &[DefectKind::Unanswered]);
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
    |j| for turn in j.talk.calls(bait::METHOD).filter(|turn| turn.reply.is_some()) {
        j.answered(turn, "an unknown method", turn.result().is_none());
    };

    "jsonrpc-unknown-method-code", Should, ALWAYS, ANY, JSON_RPC;
    "The error for an unknown method is -32601.";
    "Tell an unknown method from bad params; clients use -32601 to learn what is missing.";
    |j| j.expect_error(j.talk.calls(bait::METHOD).filter(|turn| turn.result().is_none()), "an unknown method", rpc::METHOD_NOT_FOUND);

    "jsonrpc-parse-error", Should, ALWAYS, ANY, JSON_RPC;
    "Text that is not JSON gets error -32700, or on HTTP a 4xx.";
    "Answer it with -32700 and a null id, so that its sender does not wait.";
    |j| refuses(j, bait::NOT_JSON, "text that is not JSON", rpc::PARSE_ERROR);

    "jsonrpc-invalid-request", Should, ALWAYS, ANY, JSON_RPC;
    "JSON that is not a request gets error -32600, or on HTTP a 4xx.";
    "Answer it with -32600 and a null id, so that its sender does not wait.";
    |j| refuses(j, bait::NOT_A_REQUEST, "JSON that is not a request", rpc::INVALID_REQUEST);

    "jsonrpc-invalid-params", Should, ALWAYS, ANY, JSON_RPC;
    "A request that lacks a required param gets error -32602.";
    "Validate params before they are used, and report the failure as -32602.";
    |j| for method in ["resources/read", "prompts/get"] {
        j.expect_error(j.talk.calls(method).filter(|turn| turn.subject().is_empty()), &format!("{method} with no params"), rpc::INVALID_PARAMS);
    };

    "jsonrpc-batch-accepted", Must, Mar2025..=Mar2025, ANY, "basic#batching";
    "In 2025-03-26, a batch of requests is served.";
    "Serve each element of an array, or move to a later revision, which has no batches.";
    |j| for turn in j.talk.own_turns().filter(|turn| turn.is_request() && turn.frame.as_ref().is_some_and(|frame| frame.is_batch)) {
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

    "message-shape", Must, ALWAYS, ANY, "schema";
    "Every result, notification and request has the fields, of the types, that its revision's schema gives it.";
    "Add or correct the field at that path.";
    |j| shapes(j, |defect| defect.kind == DefectKind::Shape && !is_about_caching(defect));

    "message-no-null", Must, ALWAYS, ANY, "schema";
    "An optional field is left out, not null.";
    "Have the serializer omit empty fields (exclude_none, omitempty, skip_serializing_if).";
    |j| shapes(j, |defect| defect.kind == DefectKind::NullField);

    "cache-fields", Must, STATELESS, ANY, "server/utilities/caching";
    "Discovery, lists and resource reads carry ttlMs and cacheScope.";
    "Add both; ttlMs 0 with cacheScope \"private\" is always safe.";
    |j| shapes(j, |defect| defect.kind == DefectKind::Shape && is_about_caching(defect));

    "result-type", Must, STATELESS, ANY, "basic#resulttype";
    "resultType is complete, or input_required for a call, read or prompt, or task where the client declared tasks.";
    "Use \"complete\" for an ordinary result.";
    |j| for (turn, result) in j.results() {
        let Some(kind) = result.get_str("resultType") else { continue };
        let is_allowed = match &*kind {
            "input_required" => matches!(&*turn.method(), "tools/call" | "resources/read" | "prompts/get"),
            "complete" => true,
            _ => turn.meta(meta::CAPABILITIES).and_then(|declared| declared.get("extensions")).is_some_and(|extensions| {
                extensions.members().any(|(name, _)| kind == "task" || name != crate::protocol::TASKS_EXTENSION)
            }),
        };
        j.expect(is_allowed, turn.method(), turn.reply.as_ref(), || format!("{} has the resultType {}", turn.method(), quoted(&kind)));
    };

    "meta-key-format", Must, Jun2025..=Jul2026, ANY, "basic#meta";
    "A key in _meta is an optional dotted prefix with a slash, then a name that starts and ends with a letter or digit.";
    "Rename the key, as in com.example/name.";
    |j| for (turn, result) in j.results() {
        let items = ListKind::of_method(&turn.method()).into_iter().flat_map(|kind| result.items(kind.words().member));
        for (key, _) in items.chain([result]).flat_map(|holder| holder.entries("_meta")) {
            j.expect(is_meta_key(&key), &key, None, || format!("the {} result has the _meta key {}", turn.method(), quoted(&key)));
        }
    };
}

fn is_owed_a_reply(j: &Judge, turn: &Turn) -> bool {
    let id = turn.message.as_ref().and_then(Message::loose_id);
    let mut cancelled =
        j.talk.calls("notifications/cancelled").map(|notice| notice.param("requestId").map(Message::loose));
    turn.is_request() && turn.method() != "subscriptions/listen" && !cancelled.any(|other| other == id)
}

fn unmatched<'a>(j: &Judge<'a>) -> impl Iterator<Item = &'a Message> + use<'a> {
    let talk = j.talk;
    let is_excused = move |turn: &Turn| turn.status() >= Some(400) || talk.is_foreign(turn);
    let stray = talk.heard.iter().filter(move |heard| {
        heard.message.role == Role::Response
            && talk.revision.is_some()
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
    for turn in j
        .talk
        .own_turns()
        .filter(|turn| turn.is_request() && turn.reply.as_ref().is_some_and(|reply| reply.id().is_some()))
    {
        let Some(code) = turn.code() else { continue };
        j.expect(!is_wrong(code), format!("{code} {}", turn.method()), turn.reply.as_ref(), || {
            format!("{} got {}", turn.method(), outcome(turn))
        });
    }
}

fn is_about_caching(defect: &Defect) -> bool {
    let is_about = |field| {
        defect.evidence.ends_with(&format!("lacks {field}")) || defect.evidence.contains(&format!(", {field} is"))
    };
    is_about("ttlMs") || is_about("cacheScope")
}

fn shapes(j: &mut Judge, is_wanted: fn(&Defect) -> bool) {
    let revision = j.revision();
    let results = j
        .results()
        .filter(|(turn, _)| turn.method() != bait::METHOD)
        .map(|(turn, result)| shape::of_result(revision, &turn.method(), result, usize::MAX));
    let none = JsonBuf::of(&serde_json::json!({}));
    let others = j.talk.heard.iter().map(|heard| &heard.message).filter(|message| message.role != Role::Response);
    let others =
        others.map(|message| shape::of_params(revision, &message.method(), message.params().unwrap_or(none.view())));
    for defects in results.chain(others) {
        j.pass();
        for defect in defects.into_iter().filter(is_wanted) {
            // An item's position changes when another is added; its name does not.
            let unnumbered =
                defect.evidence.split('[').map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
            j.expect(false, unnumbered.collect::<Vec<_>>().join("["), None, || defect.evidence.clone());
        }
    }
}

pub(super) fn is_meta_key(key: &str) -> bool {
    let is_word = |word: &str, inside: &str| {
        let is_edge = |c: char| c.is_ascii_alphanumeric();
        word.starts_with(is_edge) && word.ends_with(is_edge) && word.chars().all(|c| is_edge(c) || inside.contains(c))
    };
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_label = |label: &str| label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, "-");
    prefix.is_none_or(|prefix| prefix.split('.').all(is_label)) && (name.is_empty() || is_word(name, "-_."))
}
