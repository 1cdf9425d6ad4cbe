//! `tap` in place of a command.

use nix::sys::signal::Signal;

use super::*;

#[test]
fn a_host_gets_what_it_would_without_the_tap() {
    for script in [Script::legacy(), Script::modern()] {
        let server = script.stdio();
        let tapped = shell_words::join([env!("CARGO_BIN_EXE_mcpcli"), "tap", "--record", "rec", "--"]);
        server.run(&format!("call echo text=hi -- {tapped} {}", server.address)).prints("hi\n");
        let call = lines_of(&server.run("show rec --json -v --tool echo").stdout).remove(0);
        assert_eq!((&call["message"], &call["outcome"]), (&server.only("tools/call").message, &json!("ok")));
    }
}

#[test]
fn malformed_bytes_and_the_end_of_input_pass_unchanged() {
    let sandbox = Sandbox::new();
    let bytes =
        [&b"\xef\xbb\xbf{\"a\":\r\n\n\xff\x00 not JSON\n"[..], &vec![b'x'; 300_000], b"\n{\"no\":\"newline\""].concat();
    let outcome = sandbox.command("tap --record rec --max-message-size 100KiB -- cat").stdin(&*bytes).run().exits(0);
    assert!(outcome.stdout_bytes == bytes && outcome.stderr.is_empty(), "{}", outcome.stderr);
    assert_eq!(members(&recorded(&sandbox), "end", "from"), ["client", "server"]);
}

#[test]
fn bytes_pass_before_their_line_has_ended() {
    let mut running =
        Sandbox::new().command("tap --record rec -- sh -c 'dd bs=1 count=3 2>/dev/null; echo; cat'").spawn();
    running.send("abc");
    assert_eq!(running.wait_for("abc"), "abc");
    running.wait().exits(0);
}

#[test]
fn stderr_and_the_exit_status_pass() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.run("tap --record rec -- sh -c 'printf oops >&2; exit 7'").exits(7);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("", "oops"));
    sandbox.run("tap --record rec -- sh -c 'kill -KILL $$'").exits(-9);
    let recording = recorded(&sandbox);
    assert_eq!(members(&recording, "exit", "exit"), [json!({"status": 7}), json!({"signal": "SIGKILL"})]);
    assert_eq!(members(&recording, "stderr", "text"), ["oops"]);
}

#[test]
fn signals_reach_the_server() {
    for signal in [Signal::SIGTERM, Signal::SIGINT, Signal::SIGHUP] {
        let name = signal.as_str().trim_start_matches("SIG");
        let script =
            format!("trap \"echo caught; exit 9\" {name}; echo ready; while kill -0 $PPID; do sleep 0.02; done");
        let running = Sandbox::new().command(&format!("tap --record rec -- sh -c '{script}'")).spawn();
        running.wait_for("ready");
        running.signal(signal);
        running.wait_for("caught");
        running.wait().exits(9);
    }
}

#[test]
fn a_recording_that_fails_does_not_harm_the_traffic() {
    let (sandbox, traffic) = (Sandbox::new(), "a line of traffic\n".repeat(1000));
    let absent = sandbox.command("tap --record no/folder -- cat").stdin(&*traffic).run().warns();
    // A limit on the size of files fails a write half way, as a full disk does.
    let full = sandbox.shell("sh", "ulimit -f 2; exec mcpcli tap --record rec -- cat");
    let full = full.stdin(&*traffic).run().warns().says("has stopped");
    assert!(absent.stdout == traffic && full.stdout == traffic);
    sandbox.run("show rec").exits(0).says("stdio: cat");
}

#[test]
fn print_config_gives_the_entry_to_paste() {
    let sandbox = Sandbox::new();
    let notes = json!({"command": "node", "args": ["notes.js"], "env": {"API_KEY": SECRET, "REGION": "${REGION}"}});
    let remote = json!({"type": "http", "url": "https://notes.invalid/v1/mcp"});
    sandbox.write("host.json", json!({"mcpServers": {"notes": notes, "remote": remote}}).to_string());
    let print = |rest| sandbox.run(&format!("tap --config host.json --print-config {rest}")).never_says(SECRET);
    snapshot!(print("notes").exits(0), print("remote --listen 9000 --record rec").exits(0), print("other").exits(2));
    assert!(!sandbox.path("rec").exists());
}

#[test]
fn mistakes_in_usage() {
    snapshot!(mcpcli("tap --record rec --listen 0 -- cat").exits(2), mcpcli("tap @kept --record rec").exits(2));
}
