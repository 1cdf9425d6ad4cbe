//! Each way in which OAuth goes wrong, as a command and `doctor` explain it.

use super::{
    MACHINE,
    site::{CREDENTIALS, Site, SiteState},
};
use crate::support::*;

/// A misconfiguration that shows before any page is opened. `login`, `call` and `doctor` must agree on it.
#[track_caller]
fn refused(code: &str, change: impl FnOnce(&mut SiteState)) -> Outcome {
    let site = Site::new().with(change);
    let login = site.run("login SERVER").fails(4, code);
    let cause = login.stderr.lines().next().unwrap().trim_start_matches("error: ");
    site.run(ECHO).exits(4).says(cause);
    site.run("doctor SERVER").exits(4).says(cause).says("/.well-known/oauth-protected-resource/mcp: found");
    assert!(site.requests("/register").is_empty() && site.requests("/token").is_empty());
    login
}

/// A defect that gets a warning, after which the login works.
#[track_caller]
fn tolerated(site: &Site, warning: &str) {
    site.run("doctor SERVER").exits(4).says(warning);
    site.browse("login SERVER", 1).warns().says(warning);
    site.run(ECHO).prints("hi\n");
}

fn remove(document: &mut Value, key: &str) {
    document.as_object_mut().unwrap().remove(key);
}

#[test]
fn a_401_without_a_usable_challenge_leads_to_the_well_known_urls() {
    let cases = [
        (None, "names no resource_metadata"),
        (Some(("WWW-Authenticate", "Bearer".to_owned())), "names no resource_metadata"),
        (Some(("x-amzn-remapped-www-authenticate", "Bearer".to_owned())), "AWS API Gateway"),
    ];
    each(cases, |(challenge, warning)| tolerated(&Site::new().with(|state| state.challenge = challenge), warning));
}

#[test]
fn resource_metadata_that_is_nowhere() {
    let server = Script::modern().on("*", |turn| match turn.got.path() {
        "/mcp" => turn.respond(401, &[("WWW-Authenticate", "Bearer")], ""),
        "/.well-known/oauth-protected-resource/mcp" => turn.respond(200, &[HTML], "<html>"),
        "/.well-known/oauth-protected-resource" => turn.respond(403, &[], ""),
        _ => turn.proceed(),
    });
    let server = server.http();
    snapshot!(server.run("login SERVER").fails(4, "oauth-discovery"));
    server.run("doctor SERVER").exits(4).says("probably a catch-all page").says("metadata must need no authorization");
}

#[test]
fn an_authorization_server_without_metadata() {
    snapshot!(refused("oauth-discovery", |state| state.metadata = Value::Null));
}

#[test]
fn a_resource_that_differs_by_a_slash_or_is_the_origin_is_sent_as_advertised() {
    each(["/mcp/", ""], |path| {
        let site = Site::new();
        let resource = format!("{}{path}", site.server.origin);
        site.state().resource["resource"] = json!(resource);
        tolerated(&site, "the metadata's resource is");
        assert_eq!(
            [&site.requests("/authorize")[0]["resource"], &site.requests("/token")[0]["resource"]],
            [&resource; 2]
        );
    });
}

#[test]
fn a_resource_on_another_origin() {
    snapshot!(refused("oauth-metadata", |state| state.resource["resource"] = json!("http://app.invalid:8000/mcp")));
}

#[test]
fn a_resource_with_another_query() {
    refused("oauth-metadata", |state| {
        state.resource["resource"] = json!(format!("{}?tenant=other", state.resource["resource"].as_str().unwrap()))
    });
}

#[test]
fn the_well_known_url_is_first_tried_with_the_last_slash_and_the_query() {
    let server = Script::modern().on("*", |turn| turn.respond(401, &[("WWW-Authenticate", "Bearer")], "")).http();
    server.run("login ORIGIN/mcp/?tenant=a&key=sesame").exits(4);
    let targets = Vec::from_iter(server.all("GET").into_iter().map(|got| got.target));
    let tried = targets.iter().filter_map(|target| target.strip_prefix("/.well-known/oauth-protected-resource"));
    assert_eq!(Vec::from_iter(tried.take(3)), ["/mcp/?tenant=a", "/mcp", ""]);
}

#[test]
fn metadata_of_2025_03_26_with_a_foreign_issuer_needs_an_explicit_override() {
    let site = Site::new();
    let metadata = site.state().metadata.to_string();
    let server = Script::modern().on("*", move |turn| match turn.got.path() {
        "/.well-known/oauth-authorization-server" if turn.got.header("mcp-protocol-version") == Some("2025-03-26") => {
            turn.respond(200, &[JSON], metadata.clone())
        }
        _ => turn.respond(401, &[("WWW-Authenticate", "Bearer")], ""),
    });
    let server = server.http();
    let login = format!("login SERVER {MACHINE} --client-secret wrong-one --scope read");
    server.run(&login).fails(4, "oauth-metadata").says("--trust-issuer");
    assert!(site.grants().is_empty());
    server.run(&format!("{login} --trust-issuer {}", site.issuer.origin)).fails(4, "oauth-token");
    assert_eq!(site.grants(), ["client_credentials"]);
}

#[test]
fn a_server_elsewhere_without_tls_gets_no_token() {
    let proxy = Script::modern().on("*", |turn| turn.respond(401, &[("WWW-Authenticate", "Bearer")], "")).http();
    let login = "login http://app.invalid/mcp --proxy ORIGIN";
    proxy.run(login).fails(4, "oauth-login").says("without TLS");
    proxy.run(&format!("{login} --insecure")).fails(4, "oauth-discovery");
}

#[test]
fn internal_or_unusable_urls_in_metadata() {
    snapshot!(
        refused("oauth-metadata", |state| state.resource["authorization_servers"] =
            json!(["http://auth.invalid:8080"])),
        refused("oauth-metadata", |state| state.metadata["token_endpoint"] = json!("http://auth.invalid:8080/token")),
        refused("oauth-metadata", |state| state.metadata["authorization_endpoint"] = json!("file:///login.html")),
    );
}

#[test]
fn an_issuer_that_differs_needs_an_explicit_override() {
    let add_slash = |state: &mut SiteState| {
        state.metadata["issuer"] = json!(format!("{}/", state.metadata["issuer"].as_str().unwrap()))
    };
    snapshot!(refused("oauth-metadata", add_slash));
    let site = Site::new().with(add_slash);
    site.browse(&format!("login SERVER --trust-issuer {}/", site.issuer.origin), 1).exits(0);
    site.run(ECHO).prints("hi\n");
    site.state().access.clear();
    site.run(ECHO).prints("hi\n");
}

#[test]
fn no_pkce() {
    snapshot!(refused("oauth-metadata", |state| state.metadata["code_challenge_methods_supported"] = json!(["plain"])));
}

#[test]
fn no_dynamic_registration() {
    let change = |state: &mut SiteState| remove(&mut state.metadata, "registration_endpoint");
    snapshot!(refused("oauth-client", change));
    Site::new().with(change).browse("login SERVER --client-id mine", 1).exits(0);
}

#[test]
fn only_client_credentials() {
    snapshot!(refused("oauth-client", |state| {
        remove(&mut state.metadata, "authorization_endpoint");
        state.metadata["grant_types_supported"] = json!(["client_credentials"]);
    }));
}

#[test]
fn a_client_that_is_turned_away() {
    let site = Site::new().answering("/register", 403, json!({"error": "not_on_the_list"}));
    snapshot!(
        site.run("login SERVER").fails(4, "oauth-client"),
        site.run(&format!("login SERVER {MACHINE} --client-secret wrong-one")).fails(4, "oauth-token"),
        site.run("login SERVER --client-credentials").exits(2),
    );
}

/// The outcome without the page, which differs each time.
fn after_the_page(outcome: Outcome) -> Outcome {
    Outcome { stderr: outcome.stderr[outcome.stderr.find("error:").unwrap()..].to_owned(), ..outcome }
}

#[test]
fn a_redirect_that_is_denied_or_not_ours_is_never_redeemed() {
    let redirects = [
        vec![("state", "another")],
        vec![("iss", "https://other.invalid")],
        vec![("iss", "")],
        vec![("code", "")],
        vec![("code", ""), ("error", "access_denied"), ("error_description", "The user said no.")],
        vec![("code", ""), ("error", "invalid_target")],
        vec![("code", ""), ("error", "invalid_scope")],
    ];
    snapshot!(each(redirects, |redirect| {
        let site = Site::new().with(|state| state.redirect = redirect);
        let outcome = site.browse("login SERVER", 1).fails(4, "oauth-login");
        assert!(site.grants().is_empty() && !site.server.sandbox.path(CREDENTIALS).exists());
        after_the_page(outcome)
    }));
}

#[test]
fn a_token_endpoint_that_gives_no_token() {
    let answers =
        [(400, json!({"error": "invalid_target"})), (200, json!({"error": "bad_code"})), (200, json!({"ok": 1}))];
    snapshot!(each(answers, |(status, body)| {
        let site = Site::new().answering("/token", status, body);
        after_the_page(site.browse("login SERVER", 1).fails(4, "oauth-token"))
    }));
}

#[test]
fn a_token_for_the_wrong_audience_is_tried_once() {
    let site = Site::new().with(|state| state.audience = Some("https://api.invalid"));
    let login = after_the_page(site.browse("login SERVER", 1).fails(4, "oauth-token"));
    assert_eq!(site.grants(), ["authorization_code"]);
    snapshot!(login);
    site.run("doctor SERVER").fails(4, "oauth-token").says("https://api.invalid");
}

#[test]
fn a_scope_that_is_never_granted_is_asked_for_once() {
    let site = Site::new().with(|state| state.call_needs = "write").with(|state| state.withheld = "write").logged_in();
    snapshot!(after_the_page(site.browse(&format!("{ECHO} --login"), 1).exits(4)));
}

#[test]
fn a_refresh_that_fails_for_now_keeps_the_login_and_one_that_is_refused_asks_for_another() {
    let site = Site::new().logged_in();
    site.state().access.clear();
    site.state().failing.insert("/token", (503, json!({"error": "temporarily_unavailable"})));
    let for_now = site.run(ECHO).exits(4);
    site.state().failing.clear();
    site.run(ECHO).prints("hi\n");

    site.state().access.clear();
    site.state().refresh.clear();
    snapshot!(for_now, site.run(ECHO).exits(4));
}
