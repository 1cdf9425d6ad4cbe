//! OAuth against a local authorization server: logging in, staying logged in, and logging out.

mod discovery;
mod entries;
mod failures;
mod providers;
mod redirects;
mod refresh;
mod site;
mod tap;
mod tenants;
mod tokens;

use std::os::unix::fs::PermissionsExt;

use site::{CREDENTIALS, SECRET, Site, query, visit};

use crate::support::*;

const MACHINE: &str = "--client-credentials --client-id machine";

#[test]
fn a_login_is_stored_privately_and_used_in_both_eras() {
    each([Script::legacy(), Script::modern()], |script| {
        let site = Site::serving(script);
        site.browse("login SERVER", 1).exits(0).says("logged in to scripted").says("/authorize?");
        let asked = &site.requests("/authorize")[0];
        let sent = ["client_id", "code_challenge_method", "resource", "scope"].map(|name| &*asked[name]);
        assert_eq!(sent, ["client-1", "S256", &site.server.address, "read"]);
        assert!(asked["redirect_uri"].starts_with("http://127.0.0.1:"));

        site.issuer.clear();
        site.run(ECHO).prints("hi\n");
        assert!(site.issuer.steps().is_empty());
        let file = site.server.sandbox.path(CREDENTIALS);
        let modes = [&*file, file.parent().unwrap()].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
        assert_eq!(modes, [0o600, 0o700]);
    });
}

#[test]
fn without_a_terminal_a_command_names_the_login_unless_it_may_do_it() {
    let site = Site::new();
    snapshot!(site.run(ECHO).exits(4));
    site.run("doctor SERVER").exits(4).says("/.well-known/oauth-authorization-server: found").says("`mcpcli login ");
    assert!(site.requests("/register").is_empty());
    assert_eq!(site.browse(&format!("{ECHO} --login"), 1).exits(0).stdout, "hi\n");
    site.run("doctor SERVER").exits(0);
}

#[test]
fn on_a_terminal_a_login_is_offered_and_the_redirect_can_be_pasted() {
    let site = Site::new();
    let start =
        || Terminal::start(site.server.command(ECHO).env("BROWSER", fake_browser(&site.server.sandbox)).command);
    start().shows("The server needs a login").answer("[y/N]", "n").exits(4);
    let mut terminal = start();
    terminal.answer("[y/N]", "y").shows("paste here");
    let redirect = visit(&opened_page(&site.server.sandbox)).unwrap();
    terminal.press(&format!("{redirect}\r")).exits(0).shows("\nhi\n");
}

#[test]
fn with_no_browser_the_page_is_printed_and_the_redirect_piped_in() {
    let site = Site::new();
    let mut login = site.server.command("login SERVER").env("BROWSER", "./no-such-browser").spawn();
    let redirect = visit(&login.wait_for("/authorize?")).unwrap();
    login.send(format!("  {redirect}\r\n"));
    login.wait().exits(0).says("no browser could be started");
    site.run(ECHO).prints("hi\n");
}

#[test]
fn a_given_client_or_a_metadata_document_is_not_registered() {
    let document = "https://client.invalid/mcpcli.json";
    let cases = [("--client-id mine".to_owned(), "mine"), (format!("--client-metadata-url {document}"), document)];
    each(cases, |(flags, id)| {
        let site = Site::new().with(|state| state.metadata["client_id_metadata_document_supported"] = json!(true));
        site.browse(&format!("login SERVER {flags} --scope 'read write'"), 1).exits(0);
        let asked = &site.requests("/authorize")[0];
        assert_eq!((&*asked["client_id"], &*asked["scope"], site.requests("/register").len()), (id, "read write", 0));
    });
}

#[test]
fn a_configured_server_brings_its_client() {
    let site = Site::new();
    let entry = json!({"url": site.server.address, "oauth": {"clientId": "from-the-file"}});
    site.server.sandbox.write(".claude.json", json!({"mcpServers": {"s": entry}}).to_string());
    site.run("init s").exits(4).says("`mcpcli login s`");
    site.browse("login s", 1).exits(0);
    assert_eq!(site.requests("/authorize")[0]["client_id"], "from-the-file");
}

#[test]
fn a_token_is_refreshed_silently_when_it_is_due_or_refused() {
    let site = Site::new();
    site.browse("login SERVER", 1).exits(0);
    site.state().access.clear();
    site.state().next_life = Some(0);
    site.run(ECHO).prints("hi\n");
    site.run(ECHO).prints("hi\n");
    assert_eq!(site.grants(), ["authorization_code", "refresh_token", "refresh_token"]);
    assert!(site.requests("/token").iter().all(|form| form["resource"] == site.server.address));
}

#[test]
fn twenty_commands_at_once_spend_a_rotating_refresh_token_once() {
    let site = Site::new().logged_in();
    site.state().access.clear();
    each(0..20, |_| site.server.run(ECHO).prints("hi\n"));
    assert_eq!(site.grants(), ["authorization_code", "refresh_token"]);

    let mut stored: Value = serde_json::from_slice(&site.server.sandbox.read(CREDENTIALS)).unwrap();
    stored["logins"][0]["renew_at"] = json!(0);
    site.server.sandbox.write(CREDENTIALS, stored.to_string());
    each(0..20, |_| site.server.run(ECHO).prints("hi\n"));
    assert_eq!(site.grants(), ["authorization_code", "refresh_token", "refresh_token"]);
}

#[test]
fn a_step_up_keeps_the_scopes_that_were_held() {
    let site = Site::new().with(|state| state.call_needs = "write").logged_in();
    snapshot!(site.run(ECHO).exits(4));
    assert_eq!(site.browse(&format!("{ECHO} --login"), 1).exits(0).stdout, "hi\n");
    assert_eq!(site.requests("/authorize")[1]["scope"], "read write");
    let registrations = Vec::from_iter(site.issuer.all("POST").into_iter().filter(|got| got.path() == "/register"));
    assert!(registrations[1].body.contains(r#""scope":"read write""#));
    site.run(ECHO).prints("hi\n");
}

#[test]
fn a_challenge_is_read_though_its_realm_is_not_ascii() {
    let challenge = r#"Bearer realm="Café", scope="read extra""#.to_owned();
    let site = Site::new().with(|state| state.challenge = Some(("WWW-Authenticate", challenge))).logged_in();
    assert_eq!(site.requests("/authorize")[0]["scope"], "read extra");
}

#[test]
fn a_token_is_refreshed_while_the_resource_metadata_is_gone() {
    let site = Site::new().logged_in().with(|state| state.resource = Value::Null);
    site.state().access.clear();
    site.run(ECHO).prints("hi\n");
}

#[test]
fn client_credentials_by_secret_are_renewed_without_the_flags() {
    each(["client_secret_basic", "client_secret_post"], |method| {
        let site = Site::new().with(|state| state.metadata["token_endpoint_auth_methods_supported"] = json!([method]));
        site.server.command(&format!("{ECHO} {MACHINE}")).env("MCPCLI_CLIENT_SECRET", SECRET).run().prints("hi\n");
        site.state().access.clear();
        site.run(ECHO).prints("hi\n");
        assert_eq!(site.grants(), ["client_credentials"; 2]);
        assert_eq!(site.requests("/token")[0].contains_key("client_secret"), method == "client_secret_post");
    });
}

#[test]
fn client_credentials_by_key() {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let site = Site::new().with(|state| state.public_key = key.public_key_raw().to_vec());
    site.server.sandbox.write("key.pem", key.serialize_pem()).write("other.pem", "no key");
    site.run(&format!("login SERVER {MACHINE} --client-key other.pem")).exits(2).says("other.pem");
    let outcome = site.run(&format!("login SERVER {MACHINE} --client-key key.pem -vv")).exits(0);
    outcome.never_says(&site.requests("/token")[0]["client_assertion"]);
    site.run(ECHO).prints("hi\n");
}

#[test]
fn logout_revokes_and_forgets() {
    let site = Site::new().logged_in();
    let first = site.run("logout SERVER").exits(0);
    let second = site.run("logout SERVER --json").exits(0);
    assert!(site.state().access.is_empty() && site.state().refresh.is_empty());
    assert!(!String::from_utf8(site.server.sandbox.read(CREDENTIALS)).unwrap().contains("_token"));
    site.run(ECHO).exits(4);

    let site = site.logged_in().answering("/revoke", 503, json!({}));
    snapshot!(first, second, site.run("logout SERVER").warns());
    site.run(ECHO).exits(4);
}

#[test]
fn a_version_1_file_is_read_and_written_in_the_same_shape() {
    let site = Site::new();
    site.state().refresh.insert("refresh-of-the-fixture".into(), "read".into());
    let fixture = include_str!("oauth/credentials-v1.json")
        .replace("http://issuer.invalid", &site.issuer.origin)
        .replace("http://server.invalid", &site.server.origin);
    site.server.sandbox.write(CREDENTIALS, &fixture);
    site.run(ECHO).prints("hi\n");
    let [before, after] = [fixture.into_bytes(), site.server.sandbox.read(CREDENTIALS)].map(|bytes| {
        let mut file: Value = serde_json::from_slice(&bytes).unwrap();
        for name in ["access_token", "refresh_token", "renew_at"] {
            file["logins"][0][name] = Value::Null;
        }
        file
    });
    assert_eq!(before, after);
}

#[test]
fn a_file_that_is_damaged_or_newer_is_left_alone() {
    let site = Site::new();
    snapshot!([r#"{"version": 2}"#, "{\"version\": 1,\n\"logins\": \"sesame\"}"].map(|content| {
        site.server.sandbox.write(CREDENTIALS, content);
        let outcome = site.run("login SERVER").exits(2).never_says("sesame");
        assert_eq!(site.server.sandbox.read(CREDENTIALS), content.as_bytes());
        outcome
    }));
}

#[test]
fn no_credential_reaches_the_screen_or_a_recording() {
    let site = Site::serving(Script::legacy());
    let flags = format!("-vv --record all.jsonl --client-id mine --client-secret {SECRET}");
    let login = site.browse(&format!("login SERVER {flags}"), 1).exits(0);
    let login = login.says("/.well-known/oauth-protected-resource/mcp: found").says("a token was issued");
    site.state().access.clear();
    let later = [ECHO, "doctor SERVER", "logout SERVER"].map(|line| site.run(&format!("{line} {flags}")).exits(0));
    let recording = String::from_utf8(site.server.sandbox.read("all.jsonl")).unwrap();
    assert!(recording.contains("/token"));

    let basic = site.issuer.all("POST").iter().find_map(|got| got.header("authorization")?.get(6..).map(String::from));
    let own = [SECRET.to_owned(), basic.unwrap(), site.requests("/token")[0]["code_verifier"].clone()];
    for secret in site.state().issued.iter().chain(&own) {
        assert!(!recording.contains(secret), "{secret} is in the recording");
        for outcome in later.iter().chain([&login]) {
            assert!(!outcome.contains(secret), "{secret} in {outcome}");
        }
    }
}

#[test]
fn no_credential_reaches_a_child_or_another_resource() {
    let site = Site::new();
    let sandbox = &site.server.sandbox;
    let line = "login SERVER --client-id mine -H 'X-Tenant: ours'";
    let login =
        site.server.command(line).env("BROWSER", fake_browser(sandbox)).env("MCPCLI_CLIENT_SECRET", SECRET).spawn();
    let page = opened_page(sandbox);
    assert!(!query(&page).contains_key("client_secret"));
    visit(&visit(&page).unwrap());
    login.wait().exits(0);
    assert!(!String::from_utf8_lossy(&sandbox.read("opened.env")).contains(SECRET));
    assert!(site.issuer.all("*").iter().all(|got| got.header("x-tenant").is_none()));

    let child = Script::modern().stdio();
    let line = format!("init {}", shell_words::quote(&child.address));
    sandbox.command(&line).env("MCPCLI_CLIENT_SECRET", SECRET).run().exits(0);
    let variables = format!("{:?}", child.only("START").headers);
    assert!(!variables.contains(SECRET) && site.state().issued.iter().all(|token| !variables.contains(token)));

    // One shares the issuer, and one claims to be the first server.
    let [neighbour, impostor] = [Site::new(), Site::new()];
    neighbour.state().resource["authorization_servers"] = json!([site.issuer.origin]);
    impostor.state().resource = site.state().resource.clone();
    for other in [neighbour, impostor] {
        sandbox.run(&format!("init {}", other.server.address)).exits(4);
        assert!(other.tokens_sent().is_empty());
    }
    site.server.clear();
    site.run("init ORIGIN/sibling").exits(3);
    assert!(site.tokens_sent().is_empty());
}

#[test]
fn a_server_that_needs_no_login_or_cannot_have_one() {
    let server = Script::modern().http();
    snapshot!(
        server.run("login SERVER").exits(0),
        server.run("login SERVER --token t").exits(2),
        mcpcli("login demo").exits(2)
    );
}
