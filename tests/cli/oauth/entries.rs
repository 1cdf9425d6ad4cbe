//! The OAuth settings of a configured server.

use std::net::TcpListener;

use super::site::{Site, visit};
use crate::support::*;

fn configured(mut entry: Value) -> Site {
    let site = Site::new();
    entry["url"] = json!(site.server.address);
    site.server.sandbox.write(".claude.json", json!({"mcpServers": {"s": entry}}).to_string());
    site
}

#[test]
fn scopes_are_read_in_each_hosts_shape() {
    let entries = [
        json!({"oauth": {"scopes": "read extra"}}),
        json!({"oauth": {"scope": "read extra"}}),
        json!({"auth": {"scopes": ["read", "extra"]}}),
        json!({"scopes": ["read", "extra"]}),
    ];
    each(entries, |entry| {
        let site = configured(entry);
        site.browse("login s", 1).exits(0);
        assert_eq!(site.requests("/authorize")[0]["scope"], "read extra");
    });
}

#[test]
fn the_flag_wins_over_the_scopes_and_a_login_without_them_stays_good() {
    let site = configured(json!({"oauth": {"scopes": "read extra"}}));
    site.browse("login s --scope read", 1).exits(0);
    assert_eq!(site.requests("/authorize")[0]["scope"], "read");
    site.run("call s echo text=hi").prints("hi\n");
}

#[test]
fn the_redirect_is_the_one_that_the_client_was_registered_with() {
    let cases = [
        (json!({"callbackPort": 0}), "", "localhost", "/callback"),
        (json!({"redirectUri": "http://localhost:0/oauth/:back"}), "", "localhost", "/oauth/:back"),
        (json!({"redirectUri": "https://app.invalid/back"}), "", "127.0.0.1", "/callback"),
        (json!({"callbackPort": "none", "scopes": {}}), "", "127.0.0.1", "/callback"),
        (json!({"callbackPort": 0}), "--callback-port 0", "127.0.0.1", "/callback"),
        (json!({"callbackPort": 0}), "--client-id another", "127.0.0.1", "/callback"),
    ];
    each(cases, |(oauth, flags, host, path)| {
        let site = configured(json!({"oauth": oauth}));
        site.browse(&format!("login s {flags}"), 1).exits(0);
        let uri = url::Url::parse(&site.requests("/authorize")[0]["redirect_uri"]).unwrap();
        assert_eq!((uri.host_str().unwrap(), uri.path()), (host, path));
    });
}

#[test]
fn a_callback_port_that_is_taken_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let site = configured(json!({"oauth": {"callbackPort": address.port()}}));
    site.answering("/register", 400, json!({})).run("login s").fails(3, "cannot-listen").says(&address.to_string());
}

#[test]
fn localhost_is_heard_on_ipv6_too() {
    if TcpListener::bind("[::1]:0").is_err() {
        return;
    }
    let site = configured(json!({"oauth": {"callbackPort": 0}}));
    let login = site.server.command("login s").env("BROWSER", fake_browser(&site.server.sandbox)).spawn();
    let redirect = visit(&opened_page(&site.server.sandbox)).unwrap();
    visit(&format!("http://[::1]{}", redirect.strip_prefix("http://localhost").unwrap()));
    login.wait().exits(0);
}
