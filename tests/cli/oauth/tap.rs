//! `tap --login`.

use nix::sys::signal::Signal;

use super::site::Site;
use crate::{recording::fetch, support::*};

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;

fn tapping(site: &Site, flags: &str) -> (String, Running) {
    let tap = site.server.command(&format!("tap SERVER --login --listen 0 {flags}")).spawn();
    (tap.url(), tap)
}

#[test]
fn the_login_is_added_and_renewed_and_never_shown() {
    let site = Site::serving(Script::legacy()).logged_in();
    let (url, tap) = tapping(&site, "--record rec -vv --show-secrets");
    let call = format!("call {url} echo text=hi");
    mcpcli(&call).prints("hi\n");
    site.state().access.clear();
    site.issuer.clear();
    each(0..3, |_| mcpcli(&call).prints("hi\n"));
    assert_eq!(site.grants(), ["refresh_token"]);

    tap.signal(Signal::SIGINT);
    let printed = tap.wait().exits(0);
    let recording = String::from_utf8(site.server.sandbox.read("rec")).unwrap();
    assert!(recording.contains("Bearer ***"));
    for secret in &site.state().issued {
        assert!(!printed.contains(secret) && !recording.contains(secret), "{secret}");
    }
}

#[test]
fn only_a_hosts_own_request_for_the_endpoint_gets_it() {
    let site = Site::new().logged_in();
    let (url, _tap) = tapping(&site, "");
    site.server.clear();
    for (start, headers) in [
        ("POST /other", ""),
        ("POST /mcp/../other", ""),
        ("POST /mcp/deeper", ""),
        ("POST /mcp?tenant=2", ""),
        ("PUT /mcp", ""),
        ("POST /mcp", "Origin: http://localhost:3000\r\n"),
        ("POST /mcp", "Origin: https://other.invalid\r\n"),
        ("POST /mcp", "Host: other.invalid\r\n"),
        ("GET /mcp", "Sec-Fetch-Site: cross-site\r\n"),
    ] {
        fetch(&url, start, headers, PING);
        assert!(site.tokens_sent().is_empty(), "{start} {headers}");
    }
    assert!(fetch(&url, "POST /mcp", "Authorization: Bearer the-hosts-own\r\n", PING).starts_with("HTTP/1.1 401"));
    assert_eq!(site.tokens_sent(), ["Bearer the-hosts-own"]);
}

#[test]
fn a_login_that_cannot_be_renewed_leaves_the_host_its_401() {
    let site = Site::new().logged_in();
    let (url, tap) = tapping(&site, "");
    site.state().access.clear();
    site.state().refresh.clear();
    assert!(fetch(&url, "POST /mcp", "", PING).starts_with("HTTP/1.1 401"));
    tap.wait_for("mcpcli login");
    site.browse("login SERVER", 1).exits(0);
    mcpcli(&format!("call {url} echo text=hi")).prints("hi\n");
}

#[test]
fn it_needs_a_login_and_loopback() {
    let site = Site::new();
    site.run("tap SERVER --login --listen 0").exits(2).says("mcpcli login");
    site.run("tap SERVER --login --listen 0.0.0.0:0").exits(2).says("loopback");
}
