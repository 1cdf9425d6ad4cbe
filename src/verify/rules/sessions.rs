//! Sessions on Streamable HTTP.

use std::{borrow::Cow, collections::HashSet};

use super::{
    Level, Rule,
    facts::Facts,
    finding::Finding,
    judge::Judge,
    scope::{STATELESS, STREAMABLE_HTTP, WITH_HANDSHAKE},
    subject::Subject,
    turns::{has_success_status, issued_session, response_list, sent_session},
};
use crate::{
    protocol::{event::Direction, headers, transcript::Turn},
    support::text::count,
};

/// Fewer characters cannot hold enough randomness to resist guessing.
const MIN_SESSION_ID_CHARS: usize = 16;

fn session_ids<'a>(facts: &Facts<'a>) -> impl Iterator<Item = (&'a Turn, Cow<'a, str>)> + use<'a> {
    facts.conversation.calls("initialize").filter_map(|turn| Some((turn, turn.result().and(issued_session(turn))?)))
}

pub(super) fn has_session(facts: &Facts) -> bool {
    session_ids(facts).next().is_some()
}

fn ends_session(turn: &Turn) -> bool {
    turn.is_http("DELETE") && sent_session(turn).is_some()
}

pub(super) const HTTP_SESSION_ID: Rule = Rule {
    id: "http-session-id",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#session-management",
    expects: "A session id has only visible ASCII characters.",
    fix: "Use a UUID or another token without spaces.",
    judge: session_id,
};

fn session_id(judge: &mut Judge) {
    for (turn, id) in session_ids(judge.facts) {
        let is_visible = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_graphic());
        judge.expect_value(&id, is_visible, || {
            // A session id is a credential, so the finding shows only what is wrong with it.
            let message = match id.chars().find(|c| !c.is_ascii_graphic()) {
                Some(invisible) => format!("the session id has the character {invisible:?}"),
                None => "the session id is empty".to_owned(),
            };
            Finding::labelled("characters", message).with_turn(turn)
        });
    }
}

pub(super) const HTTP_SESSION_ID_SECURE: Rule = Rule {
    id: "http-session-id-secure",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#session-management",
    expects: "Session ids are unique, and too long to guess.",
    fix: "Draw each one from a secure random source, as a version 4 UUID is.",
    judge: session_id_secure,
};

fn session_id_secure(judge: &mut Judge) {
    for (turn, id) in session_ids(judge.facts) {
        let is_repeated = judge.server.session_ids.get(&*id).is_some_and(|times| *times > 1);
        judge.expect_value(&id, id.len() >= MIN_SESSION_ID_CHARS && !is_repeated, || {
            let message = if is_repeated {
                "a session id was issued twice".to_owned()
            } else {
                format!("a session id has only {}", count(id.len(), "character"))
            };
            Finding::labelled("guessable", message).with_turn(turn)
        });
    }
}

pub(super) const HTTP_SESSION_REQUIRED: Rule = Rule {
    id: "http-session-required",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#session-management",
    expects: "A request that lacks a required session id gets 400.",
    fix: "Answer 400 for a missing id, and keep 404 for one that has ended.",
    judge: session_required,
};

fn session_required(judge: &mut Judge) {
    if !has_session(judge.facts) {
        return;
    }
    for turn in judge.conversation.calls("ping").filter(|turn| sent_session(turn).is_none() && turn.response.is_some())
    {
        let is_served_or_refused = has_success_status(turn) || turn.status() == Some(400);
        judge.expect_answer(turn, Subject::Label("a request with no session id"), is_served_or_refused);
    }
}

pub(super) const HTTP_SESSION_DELETE: Rule = Rule {
    id: "http-session-delete",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#session-management",
    expects: "A DELETE of the session succeeds, or gets 405.",
    fix: "End the session, or answer 405 if clients may not; some report any other status as a failure to close.",
    judge: session_delete,
};

fn session_delete(judge: &mut Judge) {
    if let Some(turn) =
        judge.conversation.turns_of_agreed_era().find(|turn| ends_session(turn) && turn.response.is_some())
    {
        let is_expected = has_success_status(turn) || turn.status() == Some(405);
        judge.expect_answer(turn, Subject::Label("a DELETE of the session"), is_expected);
    }
}

pub(super) const HTTP_SESSION_ENDED: Rule = Rule {
    id: "http-session-ended",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#session-management",
    expects: "A request in a session that has ended gets 404.",
    fix: "Answer 404 for any unknown session id; hosts start a new session on nothing else.",
    judge: session_ended,
};

fn session_ended(judge: &mut Judge) {
    let mut deleted = HashSet::new();
    for turn in judge.conversation.turns_of_agreed_era() {
        let Some(session) = sent_session(turn) else { continue };
        if judge.is_masked(&session) {
            continue;
        }
        if ends_session(turn) && has_success_status(turn) {
            deleted.insert(session);
        } else if turn.is_request() && turn.response.is_some() && deleted.contains(&session) {
            judge.expect_answer(turn, Subject::Label("a request in a deleted session"), turn.status() == Some(404));
        }
    }
}

pub(super) const HTTP_NO_SESSION_TRAFFIC: Rule = Rule {
    id: "http-no-session-traffic",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#earlier-streamable-http-revisions",
    expects: "A server with no handshake answers GET and DELETE with 405, and issues no session id.",
    fix: "Route only POST to the endpoint.",
    judge: no_session_traffic,
};

fn no_session_traffic(judge: &mut Judge) {
    if !judge.server.is_only_stateless() {
        return;
    }
    for turn in judge.conversation.turns_of_agreed_era().filter(|turn| turn.response.is_some()) {
        judge.expect(issued_session(turn).is_none(), || {
            Finding::labelled("session", "a response carries Mcp-Session-Id").with_turn(turn)
        });
        for (method, label) in [("GET", "a GET"), ("DELETE", "a DELETE")] {
            if turn.is_http(method) {
                judge.expect_answer(turn, Subject::Label(label), turn.status() == Some(405));
            }
        }
    }
}

pub(super) const HTTP_CORS_SESSION: Rule = Rule {
    id: "http-cors-session",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: STREAMABLE_HTTP,
    page: "https://fetch.spec.whatwg.org/#http-access-control-expose-headers",
    expects: "A server that allows other origins and uses sessions exposes Mcp-Session-Id.",
    fix: "Add Mcp-Session-Id to Access-Control-Expose-Headers; a client in a browser cannot read it otherwise.",
    judge: cors_session,
};

fn cors_session(judge: &mut Judge) {
    if !has_session(judge.facts) {
        return;
    }
    for turn in
        judge.conversation.turns_of_agreed_era().filter(|turn| turn.is_http("POST") && turn.status() == Some(200))
    {
        if turn.response_header("access-control-allow-origin").is_none() {
            continue;
        }
        let exposed = response_list(turn, "access-control-expose-headers").to_lowercase();
        judge.expect(exposed.contains(headers::SESSION.as_str()) || exposed.contains('*'), || {
            Finding::labelled("cors", "CORS is on, and Mcp-Session-Id is not exposed").with_turn(turn)
        });
    }
}
