//! What the token, registration and revocation endpoints are sent, and how their answers are read.

use super::{
    MACHINE,
    site::{CREDENTIALS, SECRET, Site},
};
use crate::support::*;

/// A site that gives this answer for a token, and takes the token `issued-by-hand`.
fn issuing(status: u16, answer: Value) -> (Site, Outcome) {
    let site = Site::new().answering("/token", status, answer);
    site.state().access.insert("issued-by-hand".into(), "read".into());
    let outcome = site.run(&format!("login SERVER {MACHINE} --client-secret {SECRET}"));
    (site, outcome)
}

#[test]
fn a_token_that_cannot_be_sent_as_bearer_is_neither_used_nor_stored() {
    let cases = [
        ("issued-by-hand", "DPoP", "the type \"dpop\""),
        ("issued-by-hand", "urn:example:sealed", "the type \"urn:example:sealed\""),
        ("", "Bearer", "empty"),
        ("two\nlines", "Bearer", "a header cannot carry"),
    ];
    each(cases, |(token, kind, reason)| {
        let (site, outcome) = issuing(200, json!({"access_token": token, "token_type": kind}));
        outcome.fails(4, "oauth-token").says(reason);
        assert!(site.tokens_sent().is_empty() && !site.server.sandbox.path(CREDENTIALS).exists());
    });
}

#[test]
fn an_answer_whose_meaning_is_clear_is_taken() {
    let cases = [
        (200, json!({"token_type": "bEaReR"})),
        (200, json!({"token_type": "user"})),
        (200, json!({"token_type": "Bearer", "expires_in": "3600"})),
        (201, json!({"token_type": "Bearer"})),
    ];
    each(cases, |(status, mut answer)| {
        answer["access_token"] = json!("issued-by-hand");
        issuing(status, answer).1.exits(0);
    });
}

#[test]
fn an_answer_that_is_no_oauth_error_is_shown_with_its_status() {
    issuing(404, json!({"message": "no route"})).1.fails(4, "oauth-token").says("404 Not Found").says("no route");
}

#[test]
fn an_empty_refresh_token_does_not_replace_the_stored_one() {
    let answer = json!({"access_token": "issued-by-hand", "token_type": "Bearer", "refresh_token": ""});
    let site = Site::new().logged_in().answering("/token", 200, answer);
    site.state().access = [("issued-by-hand".into(), "read".into())].into();
    site.run(ECHO).prints("hi\n");
    site.state().failing.clear();
    site.state().access.clear();
    site.run(ECHO).prints("hi\n");
}

#[test]
fn a_refresh_is_over_when_it_is_refused_in_any_words_but_not_when_the_issuer_is_in_trouble() {
    let cases = [
        (400, "bad_refresh_token", "no longer accepts the stored login"),
        (400, "temporarily_unavailable", "the login is kept"),
        (500, "invalid_request", "the login is kept"),
        (429, "invalid_request", "the login is kept"),
    ];
    each(cases, |(status, error, verdict)| {
        let site = Site::new().logged_in().answering("/token", status, json!({"error": error}));
        site.state().access.clear();
        site.run(ECHO).exits(4).says(verdict);
    });
}

#[test]
fn a_new_client_that_must_have_a_secret_sends_it_in_the_body() {
    let site = Site::new().answering("/register", 201, json!({"client_id": "client-1", "client_secret": SECRET}));
    site.state().metadata["token_endpoint_auth_methods_supported"] =
        json!(["client_secret_basic", "client_secret_post"]);
    let site = site.logged_in();
    assert!(site.issuer.all("POST")[0].body.contains(r#""token_endpoint_auth_method":"client_secret_post""#));
    assert_eq!(site.requests("/token")[0]["client_secret"], SECRET);
}

#[test]
fn a_revocation_names_the_client_once() {
    let site = Site::new();
    site.run(&format!("login SERVER {MACHINE} --client-secret {SECRET}")).exits(0);
    site.issuer.clear();
    assert_eq!(site.run("logout SERVER --json").json()["revoked"], true);
    assert!(site.issuer.only("POST").header("authorization").is_some());
    assert!(!site.requests("/revoke")[0].contains_key("client_id"));
}

#[test]
fn logout_says_why_a_revocation_endpoint_was_not_used() {
    let site = Site::new().with(|state| state.metadata["revocation_endpoint"] = json!("file:///revoke"));
    site.logged_in().run("logout SERVER").warns().says("the revocation_endpoint is not an http(s) URL");
}

#[test]
fn logout_names_the_token_that_was_not_revoked() {
    let site = Site::new().logged_in().with(|state| state.keeps_access_tokens = true);
    site.run("logout SERVER").warns().says("did not revoke the access token").says("unsupported_token_type");
    assert!(site.state().refresh.is_empty());
}

#[test]
fn an_answer_that_cannot_be_parsed_shows_no_token() {
    let deep = format!(r#"{{"access_token": "open-sesame", "more": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    each([r#"{"access_token": "open-sesame", "token_type": "Bearer",}"#.to_owned(), deep], |body| {
        let server = Script::modern().on("*", move |turn| match turn.got.path() {
            "/token" => turn.respond(200, &[JSON], body.clone()),
            _ => turn.respond(401, &[("WWW-Authenticate", "Bearer")], ""),
        });
        let server = server.http();
        let line = format!("login SERVER {MACHINE} --client-secret other-word -vv --record all.jsonl");
        server.run(&line).fails(4, "oauth-token").never_says("sesame");
        assert!(!String::from_utf8_lossy(&server.sandbox.read("all.jsonl")).contains("sesame"));
    });
}
