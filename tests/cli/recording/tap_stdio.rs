//! `tap` in place of a command.

use std::process::Stdio;

use nix::sys::signal::Signal;

use super::*;
use crate::processes::pipes::{Process, full_pipe, make_fifo, set_non_blocking};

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
        let sandbox = Sandbox::new();
        let running = sandbox.command(&format!("tap --record rec -- sh -c '{script}'")).spawn();
        running.wait_for("ready");
        running.signal(signal);
        running.wait_for("caught");
        running.wait().exits(9);
        let exit = json!({"after-signal": {"signal": signal.as_str(), "status": 9}});
        assert_eq!(members(&recorded(&sandbox), "exit", "exit"), [exit]);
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

const PING: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n";

#[test]
fn every_byte_passes_on_non_blocking_pipes() {
    let sandbox = Sandbox::new();
    let (stdin, mut to_tap) = std::io::pipe().unwrap();
    let (mut from_tap, stdout) = std::io::pipe().unwrap();
    set_non_blocking(&stdin);
    set_non_blocking(&stdout);
    let command = sandbox.command("tap --record rec -- sh -c 'echo; cat; head -c 1000000 /dev/zero'").command;
    let mut tap = Process::start(command, |command| command.stdin(stdin).stdout(stdout));
    from_tap.read_exact(&mut [0]).unwrap();
    to_tap.write_all(PING.as_bytes()).unwrap();
    drop(to_tap);
    let mut passed = Vec::new();
    from_tap.read_to_end(&mut passed).unwrap();
    assert_eq!((passed.len(), tap.wait()), (PING.len() + 1_000_000, Some(0)));
}

#[test]
fn traffic_passes_while_stderr_and_the_recording_are_blocked() {
    let sandbox = Sandbox::new();
    make_fifo(&sandbox, "rec");
    let (_unread, stderr) = full_pipe();
    let command = sandbox.command("tap -v --record rec -- sh -c 'head -c 2000000 /dev/zero >&2; cat; exit 7'").command;
    let mut tap =
        Process::start(command, |command| command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr));
    tap.0.stdin.take().unwrap().write_all(PING.as_bytes()).unwrap();
    assert_eq!(std::io::read_to_string(tap.0.stdout.take().unwrap()).unwrap(), PING);
    assert_eq!(tap.wait(), Some(7));
}

#[test]
fn a_server_goes_on_serving_after_its_launcher_has_exited() {
    let sandbox = Sandbox::new();
    let launcher = "exec 3<&0; { while kill -0 $$; do sleep 0.01; done; echo orphaned; exec cat <&3; } 2>&- & exit 0";
    let mut tap = sandbox.command(&format!("tap --record rec -- sh -c '{launcher}'")).spawn();
    tap.wait_for("orphaned");
    tap.send(PING);
    tap.wait_for("ping");
    tap.wait().exits(0);
    assert_eq!(members(&recorded(&sandbox), "frame", "from"), ["server", "client", "server"]);
}

#[test]
fn a_child_of_the_server_outlives_the_tap_and_can_still_write() {
    let sandbox = Sandbox::new();
    let go = make_fifo(&sandbox, "go");
    let command = sandbox.command("tap --record rec -- sh -c '{ read word <go; echo $word; } & exit 4'").command;
    let mut tap = Process::start(command, |command| command.stdin(Stdio::piped()).stdout(Stdio::piped()));
    assert_eq!(tap.wait(), Some(4));
    std::thread::spawn(move || std::fs::write(go, "alive\n"));
    assert_eq!(std::io::read_to_string(tap.0.stdout.take().unwrap()).unwrap(), "alive\n");
}

#[test]
#[cfg(target_os = "linux")]
fn killing_the_tap_kills_the_server() {
    let sandbox = Sandbox::new();
    let alive = make_fifo(&sandbox, "alive");
    let tap = sandbox.command("tap --record rec -- sh -c 'exec sleep 600 9>alive'").spawn();
    let mut held_by_server = std::fs::File::open(alive).unwrap();
    tap.signal(Signal::SIGKILL);
    let reader = std::thread::spawn(move || held_by_server.read(&mut [0]));
    eventually("the server to end", || if reader.is_finished() { Some(()) } else { None });
}

#[test]
fn a_recording_that_is_emptied_or_rotated_starts_again() {
    let changes: [fn(&Sandbox); 3] = [
        |sandbox| std::fs::write(sandbox.path("rec"), "").unwrap(),
        |sandbox| std::fs::rename(sandbox.path("rec"), sandbox.path("rec.1")).unwrap(),
        |sandbox| std::fs::remove_file(sandbox.path("rec")).unwrap(),
    ];
    each(changes, |change| {
        let sandbox = Sandbox::new();
        let mut tap = sandbox.command("tap --record rec -- sh -c 'cat >/dev/null'").spawn();
        tap.send(PING);
        eventually("the recording", || sandbox.path("rec").metadata().ok());
        recorded_with(&sandbox, "ping");
        change(&sandbox);
        tap.send("{\"jsonrpc\":\"2.0\",\"method\":\"afterwards\"}\n");
        tap.wait().exits(0);
        let shown = sandbox.run("show rec").exits(0).says("afterwards").says("stdio: sh").says("emptied or rotated");
        assert_eq!(shown.stderr, "");
    });
}

#[test]
fn show_follows_a_recording_that_is_rotated() {
    let sandbox = with_fixture();
    let follower = sandbox.command("show -f rec").spawn();
    follower.wait_for("initialize");
    std::fs::rename(sandbox.path("rec"), sandbox.path("rec.1")).unwrap();
    sandbox.run("call demo get_time --record rec").exits(0);
    follower.wait_for("get_time");
}

#[test]
fn a_line_past_the_limit_is_left_out_and_spares_its_neighbours() {
    let sandbox = Sandbox::new();
    let traffic = format!("{PING}{}\n{PING}", "x".repeat(200_000));
    sandbox.command("tap --record rec --max-message-size 1KiB -- sh -c 'cat >/dev/null'").stdin(traffic).run().exits(0);
    let recording = recorded(&sandbox);
    assert_eq!(members(&recording, "frame", "json"), lines_of(&PING.repeat(2)));
    assert_eq!(members(&recording, "defect", "defect")[0]["kind"], "unrecorded");
}
