//! Authorization, which is optional. These apply once a server has refused a request for lack of it.

use super::{
    Level, Rule,
    facts::Facts,
    finding::Finding,
    judge::{Judge, Source},
    probe_value,
    scope::{HTTP_TRANSPORTS, STATELESS, since},
    turns::{has_header, outcome, response_list},
};
use crate::{
    protocol::{
        Revision,
        event::Direction,
        transcript::{Conversation, Turn},
        wire::{DefectKind, bearer_parameter},
    },
    support::text::{preview, quoted},
};

pub(super) static RULES: &[Rule] = &[
    AUTH_DISCOVERABLE,
    AUTH_EXACT_METADATA,
    AUTH_METADATA,
    AUTH_INVALID_TOKEN,
    AUTH_CHALLENGE_SCOPE,
    AUTH_INSUFFICIENT_SCOPE,
    AUTH_OFFLINE_ACCESS,
];

const AUTH_DISCOVERABLE: Rule = Rule {
    id: "auth-discoverable",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: since(Revision::Mar2025),
    transports: HTTP_TRANSPORTS,
    page: "basic/authorization/authorization-server-discovery",
    expects: "A server that wants authorization publishes OAuth metadata, and in 2025-06-18 its 401 points to it.",
    fix: "Serve /.well-known/oauth-protected-resource for the exact URL, and name it in WWW-Authenticate.",
    judge: discoverable,
};

fn discoverable(judge: &mut Judge) {
    mark_metadata_tested(judge);
    judge.report_defects(&[DefectKind::NoOauth]);
    if judge.revision() == Revision::Jun2025 {
        judge.report_defects(&[DefectKind::Challenge]);
    }
}

const AUTH_EXACT_METADATA: Rule = Rule {
    id: "auth-exact-metadata",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: since(Revision::Mar2025),
    transports: HTTP_TRANSPORTS,
    page: "https://www.rfc-editor.org/rfc/rfc9728#section-3.3",
    expects: "The 401 names the resource metadata, and that is for this very URL, not a parent of it.",
    fix: "Add resource_metadata to WWW-Authenticate, and make resource the endpoint's URL; some hosts cannot log in \
          otherwise.",
    judge: exact_metadata,
};

fn exact_metadata(judge: &mut Judge) {
    mark_metadata_tested(judge);
    judge.report_defects(&[DefectKind::ResourceMismatch]);
    if judge.revision() != Revision::Jun2025 {
        judge.report_defects(&[DefectKind::Challenge]);
    }
}

const AUTH_METADATA: Rule = Rule {
    id: "auth-metadata",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Mar2025),
    transports: HTTP_TRANSPORTS,
    page: "basic/authorization/authorization-server-discovery",
    expects: "The OAuth metadata is for this resource, and leads to an authorization server with the right issuer, \
              https endpoints and PKCE.",
    fix: "Correct the public URLs in the metadata, and list S256 in code_challenge_methods_supported.",
    judge: metadata,
};

fn metadata(judge: &mut Judge) {
    mark_metadata_tested(judge);
    judge.report_defects(&[DefectKind::OauthMetadata]);
}

/// A live check fetches the metadata and notes its defects. In a recording, their absence proves nothing.
fn mark_metadata_tested(judge: &mut Judge) {
    if !has_oauth(judge.facts) {
        return;
    }
    match judge.source {
        Source::Live => judge.mark_tested(),
        Source::Recording | Source::SavedList => judge.cannot_judge("only a live check examines the OAuth metadata"),
    }
}

const AUTH_INVALID_TOKEN: Rule = Rule {
    id: "auth-invalid-token",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Mar2025),
    transports: HTTP_TRANSPORTS,
    page: "basic/authorization#token-handling",
    expects: "A request with an invalid token gets 401.",
    fix: "Validate the token on every request, and answer 401, which is what makes a client log in.",
    judge: invalid_token,
};

fn invalid_token(judge: &mut Judge) {
    if !has_oauth(judge.facts) {
        return;
    }
    for turn in
        judge.conversation.turns_of_agreed_era().filter(|turn| has_header(turn, "authorization", probe_value::TOKEN))
    {
        if matches!(turn.status(), None | Some(429)) {
            continue;
        }
        judge.expect(turn.status() == Some(401), || {
            let message = format!("a request with an invalid token got {}", outcome(turn));
            Finding::labelled("token", message).with_turn(turn)
        });
    }
}

const AUTH_CHALLENGE_SCOPE: Rule = Rule {
    id: "auth-challenge-scope",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: since(Revision::Nov2025),
    transports: HTTP_TRANSPORTS,
    page: "basic/authorization#scope-selection-strategy",
    expects: "The challenge of a 401 names the scopes that are needed.",
    fix: "Add scope=\"…\" to WWW-Authenticate; clients otherwise ask for every scope that is advertised.",
    judge: challenge_scope,
};

fn challenge_scope(judge: &mut Judge) {
    if !has_oauth(judge.facts) {
        return;
    }
    for (turn, challenge) in challenges(judge.conversation).filter(|(turn, _)| is_refused_as_anonymous(turn)) {
        judge.expect_value(&challenge, bearer_parameter(&challenge, "scope").is_some(), || {
            Finding::labelled("scope", format!("the challenge is {}", preview(&challenge, 200))).with_turn(turn)
        });
    }
}

const AUTH_INSUFFICIENT_SCOPE: Rule = Rule {
    id: "auth-insufficient-scope",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: since(Revision::Nov2025),
    transports: HTTP_TRANSPORTS,
    page: "basic/authorization#runtime-insufficient-scope-errors",
    expects: "A token with too small a scope gets 403, and a challenge that names the scopes that are needed.",
    fix: "Answer insufficient_scope with 403 and scope=\"…\", so that the client can ask for more.",
    judge: insufficient_scope,
};

fn insufficient_scope(judge: &mut Judge) {
    for (turn, challenge) in challenges(judge.conversation) {
        if bearer_parameter(&challenge, "error").is_some_and(|error| error == "insufficient_scope") {
            judge.expect(turn.status() == Some(403) && bearer_parameter(&challenge, "scope").is_some(), || {
                let message = format!("{} came with the challenge {}", outcome(turn), preview(&challenge, 200));
                Finding::labelled("scope", message).with_turn(turn)
            });
        }
    }
}

const AUTH_OFFLINE_ACCESS: Rule = Rule {
    id: "auth-offline-access",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: HTTP_TRANSPORTS,
    page: "basic/authorization#refresh-tokens",
    expects: "Neither a challenge nor the resource's scopes_supported lists offline_access.",
    fix: "Take it out; whether to ask for a refresh token is up to the client.",
    judge: no_offline_access,
};

fn no_offline_access(judge: &mut Judge) {
    mark_metadata_tested(judge);
    judge.report_defects(&[DefectKind::OfflineScope]);
    for (turn, challenge) in challenges(judge.conversation) {
        let Some(scopes) = bearer_parameter(&challenge, "scope") else { continue };
        judge.expect(scopes.split(' ').all(|scope| scope != "offline_access"), || {
            Finding::labelled("challenge", format!("a challenge asks for {}", quoted(&scopes))).with_turn(turn)
        });
    }
}

/// Each response's challenges, which may come in several headers.
fn challenges(conversation: &Conversation) -> impl Iterator<Item = (&Turn, String)> {
    let all = conversation.turns_of_agreed_era().map(|turn| (turn, response_list(turn, "www-authenticate")));
    all.filter(|(_, challenge)| !challenge.is_empty())
}

fn is_refused_as_anonymous(turn: &Turn) -> bool {
    turn.status() == Some(401) && turn.header("authorization").is_none()
}

fn has_oauth(facts: &Facts) -> bool {
    facts.conversation.turns_of_agreed_era().any(is_refused_as_anonymous) && !facts.has_defect(DefectKind::NoOauth)
}
