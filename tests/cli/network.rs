//! What lies under HTTP: names, ports, TLS and proxies.

use crate::support::*;

/// Runs a command on a system whose only root certificate is that of another authority.
fn run(server: &Server, line: &str) -> Outcome {
    server.sandbox.write("system.pem", Authority::new("The system's").pem());
    server.command(line).env("SSL_CERT_FILE", "system.pem").run()
}

#[test]
fn a_name_that_does_not_resolve() {
    let mut outcome = mcpcli(&format!("init http://{UNRESOLVABLE}/mcp")).fails(3, "dns");
    // Each C library has its own words for it.
    outcome.stderr = outcome.stderr.split_inclusive('\n').filter(|line| !line.starts_with("  cause:")).collect();
    snapshot!(outcome);
}

#[test]
fn a_port_that_refuses() {
    let port = ClosedPort::new();
    snapshot!(mcpcli(&format!("init {}/mcp", port.address)).fails(3, "connection-refused"));
}

#[test]
fn a_port_that_speaks_something_else() {
    let server = Script::legacy().on("*", |turn| turn.hang_up("-ERR unknown command\r\n")).http();
    snapshot!(server.run("init SERVER").fails(3, "network"));
}

#[test]
fn a_private_ca_is_trusted_only_when_named() {
    let server = Script::legacy().https(&Authority::new("Private"));
    snapshot!(run(&server, ECHO).fails(3, "tls-untrusted"));
    assert_eq!(server.steps(), [""; 0]);
    run(&server, "call SERVER echo --cacert ca.pem").prints("echo\n");
    assert_eq!(run(&server, "call SERVER echo --insecure").exits(0).stdout, "echo\n");
}

#[test]
fn a_server_may_present_the_given_ca_itself_if_its_name_and_dates_hold() {
    let serve = |host: &str, year| {
        let mut params = rcgen::CertificateParams::new([host.to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        let mut authority = Authority::of("Itself", params);
        authority.is_the_server = true;
        Script::legacy().https(&authority)
    };
    let server = serve("127.0.0.1", 3000);
    run(&server, "call SERVER echo --cacert ca.pem").prints("echo\n");
    run(&server, ECHO).fails(3, "tls-untrusted");
    server.sandbox.write("other.pem", Authority::new("Itself").pem());
    run(&server, "call SERVER echo --cacert other.pem").fails(3, "tls-untrusted");
    for server in [serve("other.invalid", 3000), serve("127.0.0.1", 2020)] {
        run(&server, "call SERVER echo --cacert ca.pem").fails(3, "tls-certificate");
    }
}

#[test]
fn doctor_finds_tls_with_an_untrusted_certificate_behind_a_plain_url() {
    let server = Script::legacy().https(&Authority::new("Private"));
    let plain = server.address.replace("https:", "http:");
    server.run(&format!("doctor {plain}")).exits(3).says(&format!("mcpcli init {} --insecure", server.address));
}

#[cfg(target_os = "linux")]
#[test]
fn the_roots_of_the_system_are_trusted() {
    Script::legacy().https(&Authority::new("Public")).command(ECHO).env("SSL_CERT_FILE", "ca.pem").run().prints("hi\n");
}

#[test]
fn a_certificate_that_is_not_valid() {
    let (mut misnamed, mut expired) = (Authority::new("Private"), Authority::new("Private"));
    misnamed.server = rcgen::CertificateParams::new(["other.invalid".to_owned()]).unwrap();
    expired.server.not_after = rcgen::date_time_ymd(2020, 1, 1);
    let [misnamed, expired] = [misnamed, expired].map(|authority| {
        run(&Script::legacy().https(&authority), "init SERVER --cacert ca.pem").fails(3, "tls-certificate")
    });
    expired.says("expired");
    snapshot!(misnamed);
}

#[test]
fn a_client_certificate() {
    let mut authority = Authority::new("Private");
    authority.requires_client = true;
    let server = Script::legacy().https(&authority);
    let ((certificate, key), (foreign, foreign_key)) = (authority.client(), Authority::new("Foreign").client());
    server.sandbox.write("cert.pem", &certificate).write("key.pem", &key).write("both.pem", certificate + &key);
    server.sandbox.write("foreign.pem", foreign + &foreign_key);
    let call = |flags| run(&server, &format!("call SERVER echo --cacert ca.pem{flags}"));
    call(" --cert cert.pem --key key.pem").prints("echo\n");
    call(" --cert both.pem").prints("echo\n");
    snapshot!(
        call("").fails(4, "tls-client-certificate"),
        call(" --cert foreign.pem").fails(4, "tls-client-certificate"),
        call(" --cert cert.pem").fails(2, "file"),
    );
}

#[test]
fn the_wrong_scheme() {
    let (plain, secure) = (Script::legacy().http(), Script::legacy().https(&Authority::new("Private")));
    snapshot!(
        run(&plain, &format!("init {}", plain.address.replace("http:", "https:"))).fails(3, "tls"),
        run(&secure, &format!("init {}", secure.address.replace("https:", "http:"))).exits(3).says("https://"),
    );
}

#[test]
fn a_redirect_from_https_to_http_gets_no_credentials() {
    let plain = Script::legacy().http();
    let location = plain.address.clone();
    let script = Script::legacy().on("*", move |turn| turn.respond(307, &[("Location", &location)], ""));
    let server = script.https(&Authority::new("Private"));
    snapshot!(run(&server, "init SERVER --cacert ca.pem --token token-of-the-test").fails(3, "redirect"));
    assert_eq!(plain.steps(), [""; 0]);
}

#[test]
fn a_proxy_gets_its_own_credentials() {
    let server = Script::legacy().http();
    let proxy = Proxy::to(&server);
    let url = proxy.url.replace("://", "://ada:proxy-password@");
    server.run(&format!("call SERVER echo -vv --proxy {url}")).exits(0).never_says("proxy-password");
    let call = proxy.only("tools/call");
    assert_eq!(call.target, server.address);
    assert_eq!(call.header("proxy-authorization"), Some("Basic YWRhOnByb3h5LXBhc3N3b3Jk"));
}

#[test]
fn https_is_tunnelled_so_the_proxy_sees_no_token() {
    let server = Script::legacy().https(&Authority::new("Private"));
    let proxy = Proxy::to(&server);
    run(&server, &format!("call SERVER echo --cacert ca.pem --token token-of-the-test --proxy {}", proxy.url))
        .prints("echo\n");
    assert!(proxy.count("CONNECT") > 0);
    assert!(proxy.all("*").iter().all(|got| got.verb == "CONNECT" && got.header("authorization").is_none()));
}

#[test]
fn the_environment_chooses_a_proxy_except_for_loopback_and_exempt_hosts() {
    let server = Script::legacy().http();
    let proxy = Proxy::to(&server);
    let remote = format!("call http://{UNRESOLVABLE}/mcp echo");
    let command = |line: &str| server.command(line).env("HTTP_PROXY", &proxy.url);
    command(ECHO).run().prints("hi\n");
    command(&remote).env("NO_PROXY", ".invalid").run().fails(3, "dns");
    command(&format!("{remote} --proxy ''")).run().fails(3, "dns");
    assert_eq!(proxy.steps(), [""; 0]);
    command(&remote).run().prints("echo\n");
    assert_eq!(proxy.count("tools/call"), 1);
}

#[test]
fn a_proxy_that_fails() {
    let (closed, sandbox) = (ClosedPort::new(), Sandbox::new());
    let refusing =
        |status| Script::legacy().responding("*", status, &[("Server", "squid"), HTML], "<h1>ERROR</h1>").http();
    let (bad_gateway, guarded) = (refusing(502), refusing(407));
    sandbox.write("system.pem", Authority::new("The system's").pem());
    let through = |scheme: &str, proxy: &str| {
        let command =
            sandbox.command(&format!("init {scheme}://{UNRESOLVABLE}/mcp")).env("SSL_CERT_FILE", "system.pem");
        command.env(&format!("{}_PROXY", scheme.to_uppercase()), proxy).run()
    };
    snapshot!(
        through("http", &format!("http://{}", closed.address)).fails(3, "proxy"),
        through("http", &bad_gateway.origin).fails(3, "http-gateway"),
        through("http", &guarded.origin).fails(3, "proxy"),
        through("https", &guarded.origin).fails(3, "proxy"),
    );
}
