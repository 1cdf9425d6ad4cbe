//! Progress, logging and cancellation.

use std::collections::{HashMap, HashSet};

use super::{
    Level, Rule,
    finding::Finding,
    judge::{INCOMPLETE_RECORDING, Judge},
    probe_value,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STATELESS},
};
use crate::{
    protocol::{
        TransportKind, asks_for_log,
        event::Direction,
        meta, rpc, severity,
        transcript::{ServerMessage, Turn},
        wire::Message,
    },
    support::json::Json,
};

pub(super) static RULES: &[Rule] =
    &[PROGRESS_TOKEN, PROGRESS_INCREASES, LOGGING_INVALID_LEVEL, LOGGING_REQUESTED, CANCELLATION_OWN_REQUESTS];

const PROGRESS_TOKEN: Rule = Rule {
    id: "progress-token",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/patterns/progress#behavior-requirements",
    expects: "Progress names the token of a request that is still open.",
    fix: "Send progress only with the client's token, and stop before the response.",
    judge: progress_token,
};

fn progress_token(judge: &mut Judge) {
    let conversation = judge.conversation;
    // The GET stream races with the response.
    let has_get_stream = conversation.transport == TransportKind::Http && judge.revision().has().handshake;
    for progress in judge.facts.received("notifications/progress") {
        let token = progress.message.param(meta::PROGRESS_TOKEN).map(Json::text);
        let turn = progress.turn.map(|index| &conversation.turns[index]);
        let Some(turn) = turn.filter(|turn| turn.meta(meta::PROGRESS_TOKEN).map(Json::text) == token) else {
            if judge.facts.has_gap() {
                judge.cannot_judge(INCOMPLETE_RECORDING);
            } else {
                let label = "progress came with a token that no request gave";
                judge.report(Finding::labelled(label, label).with_frame(&progress.message));
            }
            continue;
        };
        // A task's token outlives the request.
        let may_be_late = has_get_stream || turn.param("task").is_some();
        judge.expect(may_be_late || turn.is_open_at(progress.position), || {
            let label = "progress came after the response";
            Finding::labelled(label, label).with_frame(&progress.message)
        });
    }
}

const PROGRESS_INCREASES: Rule = Rule {
    id: "progress-increases",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/patterns/progress#progress-flow",
    expects: "The progress value increases with each notification.",
    fix: "Send a notification only when the value has grown.",
    judge: progress_increases,
};

fn progress_increases(judge: &mut Judge) {
    let mut last_of_turn = HashMap::new();
    for progress in judge.facts.received("notifications/progress").filter(|progress| progress.is_tied) {
        let Some(index) = progress.turn else { continue };
        let Some(now) = progress.message.param("progress").and_then(Json::as_f64) else { continue };
        let Some(before) = last_of_turn.insert(index, now) else { continue };
        let turn = &judge.conversation.turns[index];
        judge.expect(before < now, || {
            Finding::named(turn.subject(), format!("progress went from {before} to {now}"))
                .with_frame(&progress.message)
        });
    }
}

const LOGGING_INVALID_LEVEL: Rule = Rule {
    id: "logging-invalid-level",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/logging#error-handling",
    expects: "An unknown log level gets error -32602.",
    fix: "Check the level against the eight of RFC 5424.",
    judge: invalid_log_level,
};

fn invalid_log_level(judge: &mut Judge) {
    for turn in judge.conversation.turns_of_agreed_era() {
        let level = turn.param("level").or(turn.meta(meta::LOG_LEVEL));
        if level.is_some_and(|level| level.plain() == probe_value::NAME) {
            judge.expect_error(turn, "an unknown log level", rpc::INVALID_PARAMS);
        }
    }
}

const LOGGING_REQUESTED: Rule = Rule {
    id: "logging-requested",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/logging#per-request-log-level",
    expects: "A log message comes only during a request that asked for its level, and never on a subscription.",
    fix: "Log to the client only when the request's _meta has a logLevel, and only at or above it.",
    judge: logging_requested,
};

fn logging_requested(judge: &mut Judge) {
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    let turns = &judge.conversation.turns;
    let mut upcoming = turns.iter().peekable();
    // Of the requests sent so far that ask for each level, the one that stays open longest.
    let mut longest_open: HashMap<Option<usize>, &Turn> = HashMap::new();
    for log in judge.facts.received("notifications/message") {
        while let Some(turn) = upcoming.next_if(|turn| turn.sent < log.position) {
            let Some(level) = requested_log_level(turn) else { continue };
            let longest = longest_open.entry(severity(&level.plain())).or_insert(turn);
            if turn.answered.unwrap_or(usize::MAX) > longest.answered.unwrap_or(usize::MAX) {
                *longest = turn;
            }
        }
        let is_requested = match log.turn {
            Some(index) if log.is_tied => allows_log(&turns[index], &log.message),
            _ => longest_open.values().any(|turn| turn.is_open_at(log.position) && allows_log(turn, &log.message)),
        };
        judge.expect(is_requested, || {
            Finding::labelled("log", "a log message came that no open request had asked for").with_frame(&log.message)
        });
    }
}

/// A subscription carries no log messages, whatever it asks for.
fn requested_log_level(turn: &Turn) -> Option<Json<'_>> {
    if turn.method() == "subscriptions/listen" { None } else { turn.meta(meta::LOG_LEVEL) }
}

fn allows_log(turn: &Turn, log: &Message) -> bool {
    requested_log_level(turn).is_some() && turn.message.as_ref().is_some_and(|request| asks_for_log(request, log))
}

const CANCELLATION_OWN_REQUESTS: Rule = Rule {
    id: "cancellation-own-requests",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/patterns/cancellation#behavior-requirements",
    expects: "The server cancels only its own requests, or in 2026-07-28 a subscription.",
    fix: "To give up on a client's request, answer it with an error.",
    judge: cancels_own_requests,
};

fn cancels_own_requests(judge: &mut Judge) {
    if judge.facts.has_gap() {
        return judge.cannot_judge(INCOMPLETE_RECORDING);
    }
    let subscriptions = judge.conversation.calls("subscriptions/listen").filter_map(|turn| turn.message.as_ref());
    let own: HashSet<String> =
        judge.facts.server_requests().chain(subscriptions).filter_map(Message::normalized_id).collect();
    for ServerMessage { message, .. } in judge.facts.received("notifications/cancelled") {
        let Some(id) = message.param("requestId") else { continue };
        judge.expect(own.contains(&Message::normalize_id(id)), || {
            Finding::labelled("cancel", "the server cancelled a request that was not its own").with_frame(message)
        });
    }
}
