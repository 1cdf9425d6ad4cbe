//! `doctor`: its stages, its one diagnosis, and each experiment. Every fix that it prints is run.

mod launch;

use std::{
    collections::HashMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use parking_lot::Mutex;

use crate::support::*;

/// The command that the report gives as its fix, without `mcpcli`.
#[track_caller]
fn fix_in(report: &Outcome) -> &str {
    let fix = report.stdout.lines().find_map(|line| line.strip_prefix("fix: mcpcli "));
    fix.unwrap_or_else(|| panic!("no command to run in\n{report}"))
}

/// Runs the command that the report gives as its fix, which must work.
#[track_caller]
fn with_working_fix(server: &Server, report: Outcome) -> Outcome {
    server.command(fix_in(&report)).env("SSL_CERT_FILE", "ca.pem").run().exits(0);
    assert_eq!(server.count("tools/call"), 0);
    one_cause(report)
}

#[track_caller]
fn one_cause(report: Outcome) -> Outcome {
    assert_eq!(report.stdout.lines().filter(|line| line.starts_with("cause:")).count(), 1, "{report}");
    report
}

/// Runs a `doctor` that must fail with exit code 3, and then the fix that it prints.
#[track_caller]
fn fixed(server: &Server, line: &str) -> Outcome {
    with_working_fix(server, server.command(line).env("SSL_CERT_FILE", "ca.pem").run().exits(3))
}

#[test]
fn healthy_servers() {
    let servers = [Script::legacy().stdio(), Script::legacy().streaming().http(), Script::modern().http()];
    snapshot!(servers.each_ref().map(|server| server.run("doctor SERVER").exits(0)));
    assert!(servers.iter().all(|server| server.count("tools/call") == 0));
}

#[test]
fn tolerated_defects_are_warnings() {
    let noisy = Script::legacy().on("START", |turn| turn.write("ready\n")).stdio();
    snapshot!(
        noisy.run("doctor SERVER").exits(0).says("warning:"),
        Script::legacy().legacy_sse().run("doctor SERVER").exits(0).says("warning:")
    );
}

#[test]
fn a_sibling_path() {
    snapshot!(fixed(&Script::legacy().at("/mcp/").http(), "doctor ORIGIN/"));
    let cases = [("/mcp/", "/mcp"), ("/api", "/api/mcp"), ("/api/v1", "/mcp"), ("/api/sse", "/api/mcp"), ("/mcp", "/")];
    for (given, served) in cases {
        let server = Script::modern().at(served).http();
        fixed(&server, &format!("doctor ORIGIN{given}")).says(&format!("fix: mcpcli init {}\n", server.address));
    }
    fixed(&Script::legacy().legacy_sse(), "doctor ORIGIN/mcp").says("/sse\n");
}

#[test]
fn as_json() {
    let report = Script::legacy().http().run("doctor ORIGIN/ --json").exits(3);
    assert_eq!((&report.json()["ok"], &report.json()["diagnosis"]["code"]), (&json!(false), &json!("http-not-found")));
    snapshot!(report);
}

#[test]
fn the_fix_is_quoted_and_it_and_the_curl_line_hold_no_secret() {
    let server = Script::legacy().http();
    let line = r#"doctor 'ORIGIN/?a=1&b=2' -H "X-Note: it's \$(plain)" --token token-of-the-test"#;
    snapshot!(fixed(&server, line).never_says("token-of-the-test"));
    let last = server.all("initialize").pop().unwrap();
    assert_eq!((&*last.target, last.header("x-note")), ("/mcp?a=1&b=2", Some("it's $(plain)")));
}

#[test]
fn the_other_scheme_is_tried_without_credentials() {
    let authority = Authority::new("Public");
    let plain = Script::legacy().http();
    let secure = Script::legacy().https(&authority);
    plain.sandbox.write("ca.pem", authority.pem());
    snapshot!([(plain, "http:", "https:"), (secure, "https:", "http:")].map(|(server, right, wrong)| {
        let url = server.address.replace(right, wrong);
        let report = fixed(
            &server,
            &format!("doctor {url} --cacert ca.pem --token token-of-the-test -H 'X-Api-Key: key-of-the-test'"),
        );
        assert!(!format!("{:?}", server.all("*")).contains("of-the-test"));
        report
    }));
}

#[test]
fn the_other_ip_family() {
    let mut port = ClosedPort::new();
    let server = Script::legacy().http_on(port.open_on_ipv4());
    let report = fixed(&server, &format!("doctor {}", server.address.replace("127.0.0.1", "[::1]")));
    report.says(&format!("fix: mcpcli init {}\n", server.address));

    // The other direction needs a machine that has IPv6.
    let mut port = ClosedPort::new();
    if let Some(listener) = port.open_on_ipv6() {
        let server = Script::legacy().http_on(listener);
        let report = fixed(&server, &format!("doctor http://{}/mcp", port.address));
        report.says("[connection-refused]").says(&format!("fix: mcpcli init '{}'", server.address));
    }
}

#[test]
fn a_fix_at_another_path_keeps_the_headers_of_a_configured_name() {
    let script = Script::legacy().on("initialize", |turn| match turn.got.header("x-tenant") {
        Some("acme") => turn.proceed(),
        _ => turn.respond(400, &[TEXT], "no tenant"),
    });
    let server = script.http();
    let entry = json!({"url": format!("{}/api", server.origin), "headers": {"X-Tenant": "acme"}});
    server.sandbox.write("servers.json", json!({"mcpServers": {"it": entry}}).to_string());
    fixed(&server, "doctor it --config servers.json --max-message-size 1MiB")
        .says("-H 'x-tenant: acme'")
        .says("--max-message-size");
}

#[test]
fn a_header_that_is_dropped_stays_dropped_wherever_it_came_from() {
    let script = Script::legacy().on("*", |turn| match turn.got.header("x-mode") {
        Some(_) => turn.respond(400, &[TEXT], "unknown mode"),
        None => turn.proceed(),
    });
    let server = script.http();
    let entry = json!({"url": server.address, "headers": {"X-Mode": "old", "X-Tenant": "acme"}});
    server.sandbox.write("servers.json", json!({"mcpServers": {"it": entry}}).to_string());
    server.sandbox.write("headers", "X-Mode: old\nX-Tenant: acme\n");
    for line in ["doctor it --config servers.json", "doctor SERVER -H @headers"] {
        fixed(&server, line).says(&format!("fix: mcpcli init {} -H 'x-tenant: acme'\n", server.address));
    }
}

#[test]
fn the_fix_for_another_origin_withholds_a_token_from_the_environment() {
    let server = Script::legacy().http();
    let run = |line: &str| server.command(line).env("MCPCLI_TOKEN", "token-of-the-test").run();
    let report = run(&format!("doctor {} --insecure", server.address.replace("http:", "https:"))).exits(3);
    run(fix_in(&report)).exits(0);
    assert!(server.all("*").iter().all(|got| got.header("authorization").is_none()));
}

#[test]
fn the_other_transport() {
    snapshot!(fixed(&Script::legacy().legacy_sse(), "doctor SERVER --transport http"));
    fixed(&Script::legacy().http(), "doctor SERVER --transport sse");
}

#[test]
fn another_revision() {
    let picky = Script::speaking(&["2025-03-26"]).on("initialize", |turn| {
        if turn.got.params()["protocolVersion"] == "2025-03-26" {
            turn.proceed();
        } else {
            turn.error(-32602, "Invalid request parameters");
        }
    });
    snapshot!(
        fixed(&picky.clone().http(), "doctor SERVER").says(r#""method":"initialize""#).never_says("wants a session"),
        fixed(&picky.stdio(), "doctor SERVER").never_says("skip  framing").never_says("check that this is an MCP"),
        fixed(&Script::modern().stdio(), "doctor SERVER --protocol 2025-06-18"),
    );
}

#[test]
fn another_accept_header() {
    let wanting = |accept: &'static str| {
        let script = Script::legacy().on("*", move |turn| {
            if turn.got.header("accept") == Some(accept) {
                turn.proceed();
            } else {
                turn.respond(406, &[TEXT], "Not Acceptable");
            }
        });
        script.http()
    };
    snapshot!(
        fixed(&wanting("application/json, text/event-stream"), "doctor SERVER -H 'Accept: */*'"),
        fixed(&wanting("text/event-stream, application/json"), "doctor SERVER").never_says("dropped or rewrote"),
    );
}

#[test]
fn no_proxy() {
    let proxy = Script::legacy().responding("*", 502, &[TEXT], "Bad Gateway").http();
    snapshot!(
        fixed(&Script::legacy().http(), &format!("doctor SERVER --proxy {}", proxy.origin)).never_says("NO_PROXY")
    );
}

#[test]
fn failures_without_a_fix_keep_their_exit_codes() {
    let port = ClosedPort::new();
    let untrusted = Script::legacy().https(&Authority::new("Private"));
    untrusted.sandbox.write("system.pem", Authority::new("The system's").pem());
    let guarded = Script::legacy().responding("*", 401, &[("WWW-Authenticate", "ApiKey")], "").http();
    snapshot!(
        one_cause(mcpcli(&format!("doctor {}/mcp", port.address)).fails(3, "connection-refused")),
        untrusted.command("doctor SERVER").env("SSL_CERT_FILE", "system.pem").run().fails(3, "tls-untrusted"),
        guarded.run("doctor SERVER").fails(4, "unauthorized"),
        Script::legacy()
            .on("tools/list", |turn| turn.error(-32603, "no database"))
            .http()
            .run("doctor SERVER")
            .exits(1)
            .says(r#""method":"tools/list""#),
        mcpcli("doctor 'absent-command --stdio'").fails(3, "command-not-found"),
    );
}

#[test]
fn a_load_balancer_without_affinity() {
    let pings = AtomicUsize::new(0);
    let script = Script::legacy().on("ping", move |turn| match pings.fetch_add(1, Ordering::SeqCst) % 2 {
        0 => turn.proceed(),
        _ => turn.refuse(404, Value::Null, -32001, "Session not found"),
    });
    let server = script.http();
    snapshot!(server.run("doctor SERVER").fails(3, "session-lost"));
    assert!(server.all("ping").windows(2).all(|pair| pair[0].connection != pair[1].connection));
}

#[test]
fn a_load_balancer_that_needs_its_cookie() {
    let script = Script::legacy().on("*", |turn| {
        turn.set_header("Set-Cookie", "route=a");
        if turn.got.step == "ping" && turn.got.header("cookie").is_none() {
            turn.refuse(404, Value::Null, -32001, "Session not found");
        } else {
            turn.proceed();
        }
    });
    snapshot!(script.http().run("doctor SERVER").exits(0));
}

#[test]
fn a_session_header_hidden_by_cors() {
    let script = Script::legacy().on("*", |turn| {
        turn.set_header("Access-Control-Allow-Origin", "*");
        turn.proceed();
    });
    snapshot!(script.http().run("doctor SERVER").exits(0).says("Access-Control-Expose-Headers"));
}

#[test]
fn a_proxy_that_buffers_streams() {
    let legacy = Script::legacy().on("GET", |_| {});
    let modern = Script::modern().capabilities(json!({"tools": {"listChanged": true}}));
    let scripts = [(legacy, 0), (modern.on("subscriptions/listen", Turn::open_stream), 5)];
    snapshot!(each(scripts, |(script, exit)| script.http().run("doctor SERVER").exits(exit).says("buffers")));
}

/// It answers nothing until its input ends, unless it is run with `PYTHONUNBUFFERED`.
fn unflushed() -> Server {
    // The replies that each process holds back.
    let held = Mutex::new(HashMap::<usize, Vec<Value>>::new());
    let script = Script::legacy().on("*", move |turn| {
        if turn.got.is_request() && turn.variable("PYTHONUNBUFFERED").is_none() {
            held.lock().entry(turn.got.connection).or_default().push(turn.answer());
            return;
        }
        if turn.got.step == "EOF" {
            let replies = held.lock().remove(&turn.got.connection).unwrap_or_default();
            for reply in replies {
                turn.send(reply);
            }
        }
        turn.proceed();
    });
    script.stdio()
}

/// It answers only a process that has been sent a `Content-Length` header.
fn language_server() -> Server {
    let script = Script::legacy().on("*", |turn| {
        let is_header =
            |line: &Received| line.connection == turn.got.connection && line.body.starts_with("Content-Length");
        if turn.got.is_request() && turn.journal().all("LINE").iter().any(is_header) {
            let reply = turn.answer().to_string();
            turn.write(format!("Content-Length: {}\r\n\r\n{reply}", reply.len()));
        } else if !turn.got.is_request() {
            turn.proceed();
        }
    });
    script.stdio()
}

/// One test, because each of these waits for seconds of silence.
#[test]
fn servers_that_are_silent_on_stdio() {
    let cases: [fn() -> Outcome; _] = [
        || fixed(&unflushed(), "doctor SERVER").says("[unflushed-stdout]"),
        || language_server().run("doctor SERVER").fails(3, "content-length-framing"),
    ];
    snapshot!(each(cases, |case| case()));
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_that_starts_an_http_server() {
    let line =
        shell_words::join(["doctor", "--timeout", "3s", "--", env!("CARGO_BIN_EXE_mcpcli"), "demo", "--listen", "0"]);
    // The server ends with `doctor`, so this fix cannot be run.
    snapshot!(mcpcli(&line).fails(3, "not-stdio"));
}

#[test]
fn a_crash_on_text_encoding() {
    let script = Script::legacy().on("START", |turn| {
        if turn.variable("PYTHONUTF8").is_none() {
            turn.stderr("UnicodeEncodeError: 'charmap' codec can't encode character\n");
            turn.exit(1);
        }
    });
    snapshot!(fixed(&script.stdio(), "doctor SERVER"));
}

#[test]
fn a_server_that_works_in_a_shell_and_not_in_a_host() {
    let needing = |is_met: fn(&Turn) -> bool| {
        let script = Script::legacy().on("START", move |turn| {
            if !is_met(turn) {
                turn.stderr("cannot load the settings\n");
                turn.exit(1);
            }
        });
        script.stdio().command("doctor SERVER").env("ACME_HOME", "a").env("UNRELATED", "b").run().exits(0)
    };
    snapshot!(
        needing(|turn| turn.variable("ACME_HOME").is_some()).says("ACME_HOME"),
        needing(|turn| turn.got.body != "/").says("working directory"),
    );
}

#[test]
fn a_server_that_outlives_its_input() {
    let script = Script::legacy().on("EOF", |turn| {
        if turn.got.connection > 1 {
            turn.proceed();
        }
    });
    snapshot!(script.stdio().run("doctor SERVER").exits(0).says("keeps running"));
}

#[test]
fn replies_on_stderr_are_found_before_the_timeout() {
    let to_stderr = |turn: &mut Turn| turn.stderr(&format!("{}\n", turn.answer()));
    let server = Script::modern().on("server/discover", to_stderr).on("initialize", to_stderr).stdio();
    server.run("doctor SERVER").exits(3).says("reply is on stderr").never_says("--timeout");
}

#[test]
fn a_program_that_only_this_shell_finds_is_given_its_path() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("venv")).unwrap();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_mcpcli"), sandbox.path("venv/serve")).unwrap();
    let outcome = sandbox.command("doctor 'serve demo'").env("PATH", sandbox.path("venv")).run().exits(0);
    outcome.says("give it absolute paths").says("/venv/serve demo");
}

#[test]
fn the_stage_of_a_warning_is_not_ok() {
    let cases = [
        (Script::legacy().responding("notifications/initialized", 200, &[], ""), "transport"),
        (Script::legacy().responding("GET", 400, &[], ""), "streaming"),
        (
            Script::legacy().edit("tools/list", |reply| reply["result"]["tools"][0]["annotations"] = Value::Null),
            "catalogue",
        ),
        (
            Script::legacy().tool(json!({"name": "any", "inputSchema": {"type": "object", "properties": {"a": true}}})),
            "catalogue",
        ),
    ];
    each(cases, |(script, stage)| {
        let report = script.http().run("doctor SERVER --json").exits(0).json();
        let not_ok = report["stages"].as_array().unwrap().iter().filter(|result| result["verdict"] != "ok");
        assert_eq!(Vec::from_iter(not_ok.map(|result| &result["name"])), [stage], "{report}");
    });
}

#[test]
fn a_port_that_only_ever_hangs_up_may_be_a_containers() {
    let server = Script::legacy().on("*", |turn| turn.hang_up("")).http();
    for command in ["init", "doctor"] {
        server.run(&format!("{command} SERVER")).fails(3, "connection-lost").says("bind 0.0.0.0");
    }
    let crashing = Script::legacy().on("tools/call", |turn| turn.hang_up("")).http();
    crashing.run(ECHO).fails(3, "connection-lost").never_says("container");
}
