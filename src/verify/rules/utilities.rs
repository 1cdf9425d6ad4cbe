//! Progress, logging and cancellation.

use std::collections::HashMap;

use super::prelude::*;
use crate::protocol::asks_for_log;

rules! {
    "progress-token", Must, ALWAYS, ANY, "basic/patterns/progress#behavior-requirements";
    "Progress names the token of a request that is still open.";
    "Send progress only with the client's token, and stop before the response.";
    |j| for heard in j.heard("notifications/progress") {
        let token = heard.message.param(meta::PROGRESS_TOKEN).map(Json::text);
        let turn = heard.turn.map(|turn| &j.talk.turns[turn]).filter(|turn| turn.meta(meta::PROGRESS_TOKEN).map(Json::text) == token);
        // A task's token outlives the request, and on HTTP the GET stream races with the response.
        let may_lag = |turn: &Turn| turn.param("task").is_some() || (j.talk.transport == TransportKind::Http && j.revision().has().handshake);
        let fault = match turn {
            Some(turn) if turn.is_open_at(heard.position) || may_lag(turn) => "",
            Some(_) => "progress came after the response",
            None => "progress came with a token that no request gave",
        };
        j.expect(fault.is_empty(), fault, Some(&heard.message), || fault.to_owned());
    };

    "progress-increases", Must, ALWAYS, ANY, "basic/patterns/progress#progress-flow";
    "The progress value increases with each notification.";
    "Send a notification only when the value has grown.";
    |j| {
        let mut last = HashMap::new();
        for heard in j.heard("notifications/progress").filter(|heard| heard.is_tied) {
            let Some(now) = heard.message.param("progress").and_then(Json::as_f64) else { continue };
            let (before, subject) = (last.insert(heard.turn, now), heard.turn.map(|turn| j.talk.turns[turn].subject()).unwrap_or_default());
            j.expect(before.is_none_or(|before| before < now), subject, Some(&heard.message), || format!("progress went from {} to {now}", before.unwrap_or_default()));
        }
    };

    "logging-invalid-level", Should, ALWAYS, ANY, "server/utilities/logging#error-handling";
    "An unknown log level gets error -32602.";
    "Check the level against the eight of RFC 5424.";
    |j| {
        let is_baited = |turn: &&Turn| turn.param("level").or(turn.meta(meta::LOG_LEVEL)).is_some_and(|level| level.plain() == probe_value::NAME);
        j.expect_error(j.talk.own_turns().filter(is_baited), "an unknown log level", rpc::INVALID_PARAMS);
    };

    "logging-requested", Must, STATELESS, ANY, "server/utilities/logging#per-request-log-level";
    "A log message comes only during a request that asked for its level, and never on a subscription.";
    "Log to the client only when the request's _meta has a logLevel, and only at or above it.";
    |j| for heard in j.heard("notifications/message") {
        let allows = |turn: &Turn| turn.method() != "subscriptions/listen" && turn.message.as_ref().is_some_and(|request| asks_for_log(request, &heard.message));
        let is_allowed = match heard.turn.filter(|_| heard.is_tied) {
            Some(turn) => allows(&j.talk.turns[turn]),
            None => j.talk.turns.iter().any(|turn| turn.is_open_at(heard.position) && allows(turn)),
        };
        j.expect(is_allowed, "log", Some(&heard.message), || "a log message came that no open request had asked for".to_owned());
    };

    "cancellation-own-requests", Must, ALWAYS, ANY, "basic/patterns/cancellation#behavior-requirements";
    "The server cancels only its own requests, or in 2026-07-28 a subscription.";
    "To give up on a client's request, answer it with an error.";
    |j| for cancel in j.heard("notifications/cancelled") {
        let mut allowed = j.server_requests().chain(j.talk.calls("subscriptions/listen").filter_map(|turn| turn.message.as_ref()));
        let is_allowed = cancel.message.param("requestId").is_none_or(|id| allowed.any(|request| request.loose_id() == Some(Message::loose(id))));
        j.expect(is_allowed, "cancel", Some(&cancel.message), || "the server cancelled a request that was not its own".to_owned());
    };
}
