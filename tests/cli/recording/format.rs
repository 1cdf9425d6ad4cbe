//! What `--record` writes, and what becomes of a file that is shared, cut or foreign.

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;

use super::*;

#[test]
fn frames_keep_their_exact_bytes() {
    const ODD: &str =
        r#"{"id": ID,  "result":{"content":[],"n":1.50,"big":12345678901234567890123,"s":"\u00e9"},"jsonrpc":"2.0"}"#;
    let script = Script::modern().on("tools/call", |turn| {
        turn.write(b"caf\xe9 open\n");
        turn.stderr("a log line\n");
        turn.reply(ODD.replace("ID", &turn.got.id().to_string()));
    });
    let server = script.stdio();
    server.run("call SERVER echo --record rec").exits(0);
    let recording = recorded(&server.sandbox);
    let call = server.only("tools/call");
    assert!(
        recording.contains(&ODD.replace("ID", &call.id().to_string())) && recording.contains(&call.body),
        "{recording}"
    );
    assert!(members(&recording, "frame", "base64").contains(&json!("Y2Fm6SBvcGVu")), "{recording}");
    assert_eq!(members(&recording, "start", "version"), [1]);
    assert_eq!(members(&recording, "stderr", "text"), ["a log line"]);
    assert_eq!(members(&recording, "exit", "exit"), [json!({"status": 0})]);
}

#[test]
fn http_heads_are_recorded_with_their_credentials_masked() {
    let script = Script::legacy().on("initialize", |turn| {
        turn.set_header("Set-Cookie", &format!("route=cookie-{SECRET}"));
        turn.proceed();
    });
    let server = script.http();
    let line = format!(
        "call SERVER?api_key=url-{SECRET} echo text=token-{SECRET} --token token-{SECRET} -H 'X-Api-Key: key-{SECRET}'"
    );
    server.run(&format!("{line} --record rec")).prints(&format!("token-{SECRET}\n"));
    let recording = recorded(&server.sandbox);
    assert!(!recording.contains(SECRET) && !recording.contains("session-1"), "{recording}");
    for kept in [r#"["authorization","Bearer ***"]"#, "?api_key=***", r#"["mcp-session-id","#] {
        assert!(recording.contains(kept), "{kept} in {recording}");
    }
    server.run(&format!("{line} --record rec --show-secrets")).exits(0);
    assert!(recorded(&server.sandbox).contains(&format!("Bearer token-{SECRET}")));
}

#[test]
fn secret_variables_and_arguments_of_a_command_are_masked() {
    let script = Script::modern().on("tools/call", |turn| {
        let both = ["DB_PASSWORD", "SERVICE_TOKEN"].map(|name| turn.variable(name).unwrap()).join(" ");
        turn.stderr(&format!("using {both}\n"));
        turn.result(text(&both));
    });
    let server = script.stdio();
    let line = format!("call echo --record rec -e DB_PASSWORD=a-{SECRET} -- {} --api-key c-{SECRET}", server.address);
    server.command(&line).env("SERVICE_TOKEN", format!("b-{SECRET}")).run().exits(0).says(SECRET);
    let recording = recorded(&server.sandbox);
    assert!(!recording.contains(SECRET) && recording.contains("using *** ***"), "{recording}");
}

#[test]
fn the_file_is_private_even_if_it_was_not() {
    let sandbox = Sandbox::new();
    let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
    std::fs::set_permissions(sandbox.write("old", "").path("old"), PermissionsExt::from_mode(0o644)).unwrap();
    for name in ["new", "old"] {
        sandbox.run(&format!("init demo --record {name}")).exits(0);
        assert_eq!(mode(name), 0o600);
    }
}

#[test]
fn runs_add_to_one_file_at_the_same_time() {
    let server = Script::modern().http();
    let long = "x".repeat(100_000);
    server.sandbox.write("rec", VERSION_1).write("long", &long);
    each(0..4, |_| server.run("bench SERVER echo text@long -n 5 --record rec").exits(0));
    let recording = recorded(&server.sandbox);
    assert!(recording.starts_with(VERSION_1));
    assert_eq!(members(&recording, "start", "run").len(), 2 + 4);
    let shown = server.run("show rec --json --tool echo");
    let calls = &lines_of(&shown.stdout).pop().unwrap()["methods"]["tools/call"];
    assert_eq!((&calls["calls"], &calls["unanswered"], &*shown.stderr), (&json!(20), &json!(0), ""));
}

#[test]
fn a_killed_run_is_readable_up_to_its_last_event() {
    let server = Script::modern().on("tools/call", |_| {}).http();
    let running = server.command("call SERVER echo --record rec").spawn();
    server.wait_for("tools/call");
    running.signal(Signal::SIGKILL);
    running.wait().exits(-9);
    assert_eq!(lines_of(&server.run("show rec --json --tool echo").exits(0).stdout)[0]["outcome"], "unanswered");
}

#[test]
fn a_cut_last_line_costs_only_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("rec", &VERSION_1[..VERSION_1.len() - 10]);
    sandbox.run("show rec").warns().says("tools/call export").never_says("SIGKILL");
    sandbox.run("call demo calculate expression=1 --record rec").exits(0);
    sandbox.run("show rec").warns().says("1 line of rec").says("tools/call calculate");
}

#[test]
fn files_that_are_not_recordings() {
    let sandbox = Sandbox::new();
    sandbox.write("notes", "my notes\n").write("empty", "");
    sandbox.write("newer", VERSION_1.replace(r#""version":1"#, r#""version":2"#));
    let lines = ["init demo --record notes", "show notes", "show empty", "replay newer", "show absent"];
    snapshot!(lines.map(|line| sandbox.run(line).exits(2)));
    assert_eq!(sandbox.read("notes"), b"my notes\n");
}
