//! Servers that share an origin, an issuer and a `resource`, and must not share a token.

use super::{
    MACHINE,
    site::{CREDENTIALS, SECRET, Site},
};
use crate::support::*;

#[test]
fn a_url_that_claims_the_resource_of_another_does_not_get_its_token() {
    each(["ORIGIN/mcp/other", "SERVER?tenant=other"], |neighbour| {
        let site = Site::new().logged_in();
        site.server.clear();
        site.run(&format!("init {neighbour}")).exits(4).says("needs a login");
        assert!(site.tokens_sent().is_empty());
    });
}

#[test]
fn each_url_keeps_its_own_login() {
    let site = Site::new().logged_in();
    let own = site.tokens_sent().pop().unwrap();
    site.browse("login SERVER?tenant=other", 1).exits(0);
    site.run("logout SERVER?tenant=other").exits(0);
    site.server.clear();
    site.run(ECHO).prints("hi\n");
    assert!(site.tokens_sent().iter().all(|sent| *sent == own));
}

#[test]
fn a_last_slash_makes_no_other_server() {
    Site::new().logged_in().run("logout SERVER/").exits(0).says("logged out of");
}

#[test]
fn a_stored_login_that_lists_two_urls_serves_both_after_a_refresh() {
    let site = Site::new().logged_in();
    let mut stored: Value = serde_json::from_slice(&site.server.sandbox.read(CREDENTIALS)).unwrap();
    stored["logins"][0]["servers"] = json!([site.server.address, format!("{}?page=2", site.server.address)]);
    site.server.sandbox.write(CREDENTIALS, stored.to_string());
    site.state().access.clear();
    site.run(ECHO).prints("hi\n");
    site.run("call SERVER?page=2 echo text=hi").prints("hi\n");
}

#[test]
fn client_credentials_need_a_secret_or_key_which_may_be_the_stored_one() {
    let site = Site::new();
    let login = format!("login SERVER {MACHINE}");
    site.run(&login).fails(2, "usage");
    assert!(site.grants().is_empty());
    site.run(&format!("{login} --client-secret {SECRET}")).exits(0);
    site.run(&login).exits(0);
}

#[test]
fn a_client_is_not_taken_to_another_issuer() {
    let site = Site::new();
    let other = Site::new();
    let login = format!("login SERVER {MACHINE} --client-secret {SECRET}");
    site.run(&login).exits(0);
    site.state().resource["authorization_servers"] = json!([other.issuer.origin]);
    site.run(&login).fails(4, "oauth-client").says("run `logout` first");
    assert!(other.grants().is_empty());
}
