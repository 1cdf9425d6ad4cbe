//! Reading a challenge, and choosing among what the metadata offers.

use super::{
    MACHINE,
    site::{SECRET, Site},
};
use crate::support::*;

#[test]
fn a_bearer_challenge_is_found_after_one_that_has_a_token() {
    let challenge = r#"Negotiate YWJjZA==, Bearer scope="read extra""#.to_owned();
    let site = Site::new().with(|state| state.challenge = Some(("WWW-Authenticate", challenge))).logged_in();
    assert_eq!(site.requests("/authorize")[0]["scope"], "read extra");
}

#[test]
fn a_step_up_that_names_no_scope_asks_for_those_of_the_resource() {
    let site = Site::serving(Script::modern().once("tools/call", |turn| {
        turn.respond(403, &[("WWW-Authenticate", r#"Bearer error="insufficient_scope""#)], "")
    }));
    let site = site.logged_in().with(|state| state.resource["scopes_supported"] = json!(["write"]));
    site.browse(&format!("{ECHO} --login"), 1).exits(0);
    assert_eq!(site.requests("/authorize")[1]["scope"], "read write");
}

#[test]
fn no_endpoint_is_guessed_for_a_server_that_names_its_metadata() {
    let site = Site::new().with(|state| state.resource = Value::Null);
    let outcome = site.run(&format!("login SERVER {MACHINE} --client-secret {SECRET}"));
    outcome.fails(4, "oauth-discovery").says("oauth-protected-resource/mcp: 404");
    assert!(site.server.all("*").iter().all(|got| got.path() != "/token"));
}

#[test]
fn a_resource_with_a_fragment_is_refused() {
    let site = Site::new();
    site.state().resource["resource"] = json!(format!("{}#part", site.server.address));
    site.run(ECHO).fails(4, "oauth-metadata");
}

#[test]
fn the_metadata_at_the_root_rightly_names_the_origin() {
    let issuer = Site::new();
    let issuers = json!([issuer.issuer.origin]);
    let server = Script::modern().on("*", move |turn| match turn.got.path() {
        "/.well-known/oauth-protected-resource" => {
            let origin = format!("http://{}", turn.got.header("host").unwrap());
            turn.respond(200, &[JSON], json!({"resource": origin, "authorization_servers": issuers}).to_string())
        }
        _ => turn.respond(401, &[("WWW-Authenticate", "Bearer")], ""),
    });
    server.http().run(ECHO).exits(4).says("needs a login").never_says("the metadata's resource is");
}

#[test]
fn the_next_issuer_is_tried_unless_the_client_belongs_to_one() {
    let site = Site::new();
    let missing = format!("{}/gone", site.issuer.origin);
    site.state().resource["authorization_servers"] = json!([missing, site.issuer.origin]);
    let machine = format!("login SERVER {MACHINE} --client-secret {SECRET}");
    site.run(&machine).fails(4, "oauth-discovery");
    site.run(ECHO).exits(4).says("needs a login");
    site.run(&format!("{machine} --trust-issuer {}", site.issuer.origin)).exits(0);
}

#[test]
fn a_login_stays_with_its_issuer_while_that_is_listed() {
    let site = Site::new().logged_in();
    let other = Site::new();
    site.state().resource["authorization_servers"] = json!([other.issuer.origin, site.issuer.origin]);
    site.state().access.clear();
    site.run(ECHO).prints("hi\n");
    assert!(other.issuer.steps().is_empty());

    site.run(&format!("login SERVER {MACHINE} --client-secret {SECRET}"));
    assert_eq!(other.grants(), ["client_credentials"]);
}
