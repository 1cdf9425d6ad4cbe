//! Authorization, which is optional. These apply once a server has refused a request for lack of it.

use super::prelude::*;

rules! {
    "auth-discoverable", Should, Mar2025..=Jul2026, WEB, "basic/authorization/authorization-server-discovery";
    "A server that wants authorization publishes OAuth metadata, and its 401 points to it.";
    "Serve /.well-known/oauth-protected-resource for the exact URL, and name it in WWW-Authenticate.";
    |j| j.forbid(is_guarded(j), &[DefectKind::NoOauth, DefectKind::Challenge, DefectKind::ResourceMismatch]);

    "auth-metadata", Must, Mar2025..=Jul2026, WEB, "basic/authorization/authorization-server-discovery";
    "The OAuth metadata is for this resource, and leads to an authorization server with the right issuer, https endpoints and PKCE.";
    "Correct the public URLs in the metadata, and list S256 in code_challenge_methods_supported.";
    |j| j.forbid(is_guarded(j) && j.talk.defects.iter().all(|(_, defect, _)| defect.kind != DefectKind::NoOauth), &[DefectKind::OauthMetadata]);

    "auth-invalid-token", Must, Mar2025..=Jul2026, WEB, "basic/authorization#token-handling";
    "A request with an invalid token gets 401.";
    "Validate the token on every request, and answer 401, which is what makes a client log in.";
    |j| {
        let has_oauth = is_guarded(j) && j.talk.defects.iter().all(|(_, defect, _)| defect.kind != DefectKind::NoOauth);
        for turn in j.talk.own_turns().filter(|turn| has_oauth && turn.response.is_some() && turn.header("authorization").is_some_and(|sent| sent == bait::TOKEN)) {
            j.answered(turn, "a request with an invalid token", turn.status() == Some(401));
        }
    };
}

fn is_guarded(j: &Judge) -> bool {
    j.talk.own_turns().any(|turn| turn.status() == Some(401) && turn.header("authorization").is_none())
}
