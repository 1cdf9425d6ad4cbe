//! Authorization servers that depart from the specification, and the ways to log in to them all the same.

use base64::prelude::*;

use super::{
    MACHINE,
    site::{SECRET, Site},
};
use crate::support::*;

/// Ends the access token, and makes a call that must refresh it.
fn refresh(site: &Site) {
    site.state().access.clear();
    site.run(ECHO).prints("hi\n");
}

#[test]
fn an_error_that_a_flag_mends_names_the_flag() {
    let cases = [
        ("invalid_target", "The resource does not match the scopes.", "--no-resource"),
        ("invalid_request", "The 'resource' request parameter is not supported.", "--no-resource"),
        ("invalid_request", "The redirect_uri is not allowed.", "--redirect-uri"),
    ];
    each(cases, |(error, description, flag)| {
        let redirect = vec![("code", ""), ("error", error), ("error_description", description)];
        Site::new().with(|state| state.redirect = redirect).browse("login SERVER", 1).exits(4).says(flag);
        let body = json!({"error": error, "error_description": description});
        Site::new().answering("/token", 400, body).browse("login SERVER", 1).exits(4).says(flag);
    });
    let site = Site::new().answering("/register", 400, json!({"error": "invalid_redirect_uri"}));
    site.run("login SERVER").fails(4, "oauth-client").says("--redirect-uri");
}

#[test]
fn a_login_is_refreshed_and_stepped_up_as_it_was_made() {
    let site = Site::new().with(|state| state.metadata["code_challenge_methods_supported"] = Value::Null);
    site.run("login SERVER").fails(4, "oauth-metadata").says("--assume-pkce");
    let flags = "--no-resource --assume-pkce --redirect-uri http://localhost:0/back";
    site.browse(&format!("login SERVER {flags}"), 1).exits(0);
    refresh(&site);
    site.state().call_needs = "write";
    site.run(ECHO).exits(4).says(flags);
    site.browse(&format!("{ECHO} --login"), 1).exits(0);

    assert_eq!(site.grants(), ["authorization_code", "refresh_token", "authorization_code"]);
    assert!(site.requests("/token").iter().all(|form| !form.contains_key("resource")));
    for asked in site.requests("/authorize") {
        assert!(!asked.contains_key("resource") && asked["code_challenge_method"] == "S256");
        assert!(asked["redirect_uri"].starts_with("http://localhost:") && asked["redirect_uri"].ends_with("/back"));
    }
}

#[test]
fn a_given_client_keeps_its_redirect_uri_to_the_letter() {
    let site = Site::new();
    site.browse("login SERVER --client-id mine", 1).exits(0).says("--redirect-uri");
    site.browse("login SERVER --client-id mine --redirect-uri http://localhost:0", 1).exits(0);
    site.browse("login SERVER", 1).exits(0).never_says("--redirect-uri");
    for asked in &site.requests("/authorize")[1..] {
        let port = asked["redirect_uri"].strip_prefix("http://localhost:").unwrap();
        assert!(port.parse::<u16>().is_ok(), "{port}");
    }
    site.run("login SERVER --redirect-uri https://app.invalid/back").exits(2).says("localhost");
}

#[test]
fn a_challenge_on_a_redirect_is_answered_and_the_redirect_is_not_followed() {
    each(["Cloudflare-Access", "Bearer"], |scheme| {
        let portal = Script::modern().http();
        let site = Site::new().with(|state| {
            state.login_page = Some(format!("{}/login", portal.origin));
            let (_, challenge) = state.challenge.as_mut().unwrap();
            *challenge = challenge.replace("Bearer", scheme);
        });
        site.run(ECHO).exits(4).says("`mcpcli login ");
        site.browse("login SERVER", 1).warns().says("on a redirect (302)");
        site.state().access.clear();
        assert_eq!(site.run(ECHO).exits(0).stdout, "hi\n");
        assert!(portal.all("*").is_empty());
    });
}

#[test]
fn a_registration_that_leaves_the_method_in_doubt_gets_the_one_that_works() {
    let cases = [
        (json!("none"), SECRET, "client_secret_post"),
        (json!("none"), SECRET, "none"),
        (Value::Null, SECRET, "client_secret_basic"),
        (Value::Null, SECRET, "client_secret_post"),
        (json!("client_secret_basic"), "", "none"),
    ];
    each(cases, |(named, secret, wanted)| {
        let response = json!({"client_id": "client-1", "client_secret": secret, "token_endpoint_auth_method": named});
        let site = Site::new().answering("/register", 201, response).with(|state| state.client_method = Some(wanted));
        let login = site.browse("login SERVER", 1).exits(0);
        assert_eq!(login.contains("warning: the registration"), !named.is_null(), "{login}");
        site.issuer.clear();
        refresh(&site);
        assert_eq!(site.grants(), ["refresh_token"]);
    });
}

#[test]
fn a_code_that_is_refused_for_itself_is_sent_once() {
    let site = Site::new().answering("/register", 201, json!({"client_id": "client-1", "client_secret": SECRET}));
    let site = site.answering("/token", 400, json!({"error": "invalid_grant"}));
    site.browse("login SERVER", 1).fails(4, "oauth-token");
    assert_eq!(site.grants(), ["authorization_code"]);
}

#[test]
fn a_redirect_uri_that_the_registration_replaces_is_used_only_on_loopback() {
    each([("http://localhost:0/theirs", "/theirs"), ("https://app.invalid/theirs", "/callback")], |(listed, path)| {
        let response = json!({"client_id": "client-1", "redirect_uris": [listed]});
        let site = Site::new().answering("/register", 201, response);
        site.browse("login SERVER", 1).warns().says("does not list the redirect URI");
        assert!(site.requests("/authorize")[0]["redirect_uri"].ends_with(path));
    });
}

#[test]
fn a_key_id_goes_into_every_assertion() {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let site = Site::new();
    site.server.sandbox.write("key.pem", key.serialize_pem());
    let login = format!("login SERVER {MACHINE} --client-key key.pem");
    site.run(&login).fails(4, "oauth-token").says("--client-key-id");

    site.state().public_key = key.public_key_raw().to_vec();
    site.run(&format!("{login} --client-key-id second")).exits(0);
    refresh(&site);
    let key_ids = Vec::from_iter(site.requests("/token").into_iter().map(|form| {
        let header = BASE64_URL_SAFE_NO_PAD.decode(form["client_assertion"].split('.').next().unwrap()).unwrap();
        serde_json::from_slice::<Value>(&header).unwrap()["kid"].clone()
    }));
    assert_eq!(key_ids, [Value::Null, json!("second"), json!("second")]);
}

#[test]
fn doctor_says_once_which_other_origin_it_contacts() {
    let site = Site::new();
    let report = site.run("doctor SERVER").exits(4);
    assert_eq!(report.stderr.matches(&format!("note: contacting {},", site.issuer.origin)).count(), 1, "{report}");
    site.run(ECHO).never_says("contacting");
}
