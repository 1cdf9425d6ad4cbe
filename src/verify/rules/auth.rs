//! Authorization, which is optional. These apply once a server has refused a request for lack of it.

use super::prelude::*;
use crate::protocol::wire::bearer_parameter;

rules! {
    "auth-discoverable", Should, since(Mar2025), WEB, "basic/authorization/authorization-server-discovery";
    "A server that wants authorization publishes OAuth metadata, and in 2025-06-18 its 401 points to it.";
    "Serve /.well-known/oauth-protected-resource for the exact URL, and name it in WWW-Authenticate.";
    |j| {
        j.forbid_where(is_guarded(j), &[DefectKind::NoOauth]);
        if j.revision() == Jun2025 {
            j.forbid_where(false, &[DefectKind::Challenge]);
        }
    };

    "auth-exact-metadata", Hazard, since(Mar2025), WEB, "https://www.rfc-editor.org/rfc/rfc9728#section-3.3";
    "The 401 names the resource metadata, and that is for this very URL, not a parent of it.";
    "Add resource_metadata to WWW-Authenticate, and make resource the endpoint's URL; some hosts cannot log in otherwise.";
    |j| {
        j.forbid_where(has_oauth(j), &[DefectKind::ResourceMismatch]);
        if j.revision() != Jun2025 {
            j.forbid_where(false, &[DefectKind::Challenge]);
        }
    };

    "auth-metadata", Must, since(Mar2025), WEB, "basic/authorization/authorization-server-discovery";
    "The OAuth metadata is for this resource, and leads to an authorization server with the right issuer, https endpoints and PKCE.";
    "Correct the public URLs in the metadata, and list S256 in code_challenge_methods_supported.";
    |j| j.forbid_where(has_oauth(j), &[DefectKind::OauthMetadata]);

    "auth-invalid-token", Must, since(Mar2025), WEB, "basic/authorization#token-handling";
    "A request with an invalid token gets 401.";
    "Validate the token on every request, and answer 401, which is what makes a client log in.";
    |j| if has_oauth(j) {
        let is_baited = |turn: &&Turn| turn.header("authorization").is_some_and(|sent| sent == probe_value::TOKEN);
        for turn in j.talk.own_turns().filter(is_baited).filter(|turn| !matches!(turn.status(), None | Some(429))) {
            j.expect(turn.status() == Some(401), "token", turn.reply.as_ref(), || format!("a request with an invalid token got {}", outcome(turn)));
        }
    };

    "auth-challenge-scope", Should, since(Nov2025), WEB, "basic/authorization#scope-selection-strategy";
    "The challenge of a 401 names the scopes that are needed.";
    "Add scope=\"…\" to WWW-Authenticate; clients otherwise ask for every scope that is advertised.";
    |j| if has_oauth(j) {
        for (_, challenge) in challenges(j).filter(|(turn, _)| is_anonymous_refusal(turn)) {
            j.expect(bearer_parameter(&challenge, "scope").is_some(), "scope", None, || format!("the challenge is {}", preview(&challenge, 200)));
        }
    };

    "auth-insufficient-scope", Should, since(Nov2025), WEB, "basic/authorization#runtime-insufficient-scope-errors";
    "A token with too small a scope gets 403, and a challenge that names the scopes that are needed.";
    "Answer insufficient_scope with 403 and scope=\"…\", so that the client can ask for more.";
    |j| for (turn, challenge) in challenges(j).filter(|(_, challenge)| bearer_parameter(challenge, "error").is_some_and(|error| error == "insufficient_scope")) {
        let holds = turn.status() == Some(403) && bearer_parameter(&challenge, "scope").is_some();
        j.expect(holds, "scope", None, || format!("{} came with the challenge {}", outcome(turn), preview(&challenge, 200)));
    };

    "auth-offline-access", Should, STATELESS, WEB, "basic/authorization#refresh-tokens";
    "Neither a challenge nor the resource's scopes_supported lists offline_access.";
    "Take it out; whether to ask for a refresh token is up to the client.";
    |j| {
        j.forbid_where(has_oauth(j), &[DefectKind::OfflineScope]);
        for scopes in challenges(j).filter_map(|(_, challenge)| bearer_parameter(&challenge, "scope")) {
            j.expect(scopes.split(' ').all(|scope| scope != "offline_access"), "challenge", None, || format!("a challenge asks for {}", quoted(&scopes)));
        }
    };
}

/// Each response's challenges, which may come in several headers.
fn challenges<'a>(j: &Judge<'a>) -> impl Iterator<Item = (&'a Turn, String)> + use<'a> {
    j.talk.own_turns().filter_map(|turn| {
        let values = super::http::response_list(turn, "www-authenticate");
        (!values.is_empty()).then_some((turn, values))
    })
}

fn is_anonymous_refusal(turn: &Turn) -> bool {
    turn.status() == Some(401) && turn.header("authorization").is_none()
}

fn is_guarded(j: &Judge) -> bool {
    j.talk.own_turns().any(is_anonymous_refusal)
}

fn has_oauth(j: &Judge) -> bool {
    is_guarded(j) && j.talk.defects.iter().all(|(_, defect, _)| defect.kind != DefectKind::NoOauth)
}
