//! `tap --save`, and `show` with no file.

use std::{
    fs::{self, File},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    time::SystemTime,
};

use nix::sys::signal::Signal;

use super::*;

const FOLDER: &str = ".local/state/mcpcli/recordings";

fn request(method: &str) -> String {
    format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method}))
}

fn save(sandbox: &Sandbox, method: &str) {
    sandbox.command("tap --save -- cat").stdin(request(method)).run().exits(0);
}

fn saved_path(tap: &Running) -> PathBuf {
    tap.wait_for("recording to ").rsplit(' ').next().unwrap().into()
}

/// Makes a file large and old, without filling the disk.
fn inflate(path: &Path, mebibytes: u64) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_len(mebibytes << 20).unwrap();
    file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[test]
fn show_opens_the_newest_saved_recording() {
    let sandbox = Sandbox::new();
    sandbox.run("show").exits(2).says("tap --save");
    save(&sandbox, "first/method");
    save(&sandbox, "second/method");
    sandbox.run("show").exits(0).says("second/method").never_says("first/method");
    assert_eq!(sandbox.path(FOLDER).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    for entry in fs::read_dir(sandbox.path(FOLDER)).unwrap() {
        assert_eq!(entry.unwrap().metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn room_is_made_only_by_deleting_our_own_finished_recordings() {
    let sandbox = Sandbox::new();
    let running = sandbox.command("tap --save -- cat").spawn();
    let being_written = saved_path(&running);
    eventually("its first lines", || fs::read_to_string(&being_written).ok().filter(|text| text.contains("open")));
    inflate(&being_written, 400);
    let [finished, renamed, foreign] =
        [("20200101T000000Z-1-a", VERSION_1), ("keep", VERSION_1), ("20200101T000000Z-2-b", "notes")].map(
            |(name, text)| {
                let name = format!("{FOLDER}/{name}.jsonl");
                let path = sandbox.write(&name, text).path(&name);
                inflate(&path, 200);
                path
            },
        );
    save(&sandbox, "ping");
    assert_eq!([being_written, renamed, foreign, finished].map(|path| path.exists()), [true, true, true, false]);
}

#[test]
fn a_full_recording_goes_on_in_a_new_file() {
    let sandbox = Sandbox::new();
    let mut tap = sandbox.command("tap --save -- cat").spawn();
    let path = saved_path(&tap);
    eventually("its first lines", || fs::read_to_string(&path).ok().filter(|text| text.contains("open")));
    inflate(&path, 128);
    tap.send(request("later/method"));
    tap.wait().exits(0);
    assert!(path.with_extension("1.jsonl").exists());
    sandbox.run("show").exits(0).says("later/method").says("rotated");
}

#[test]
fn a_folder_that_cannot_be_made_does_not_stop_the_traffic() {
    let sandbox = Sandbox::new();
    sandbox.write(".local", "a file");
    assert_eq!(sandbox.command("tap --save -- cat").stdin(request("ping")).run().warns().stdout, request("ping"));
}

#[test]
fn following_waits_for_a_recording_and_goes_on_to_the_next() {
    let sandbox = Sandbox::new();
    let show = sandbox.command("show -f").spawn();
    show.wait_for("waiting for");
    for method in ["first/method", "second/method"] {
        save(&sandbox, method);
        show.wait_for(method);
    }
    show.signal(Signal::SIGINT);
    show.wait().exits(0);
}

#[test]
fn following_waits_for_a_named_file() {
    let sandbox = Sandbox::new();
    let show = sandbox.command("show -f rec").spawn();
    show.wait_for("waiting for rec");
    sandbox.run("call demo get_time --record rec").exits(0);
    show.wait_for("get_time");
}

#[test]
fn the_entry_for_a_new_command_works_from_any_directory() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.sh", format!("exec '{}' demo", env!("CARGO_BIN_EXE_mcpcli")));
    let printed = sandbox.run(&format!("tap --print-config -e API_KEY={SECRET} -- sh notes.sh")).never_says(SECRET);
    assert!(!sandbox.path(FOLDER).exists());
    let host = Sandbox::new();
    host.write("host.json", json!({"mcpServers": printed.exits(0).json()}).to_string());
    host.run("call notes get_time --config host.json").exits(0);
    host.run("show").exits(0).says("get_time");
}

#[test]
fn a_printed_entry_goes_on_masking_what_was_marked() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.sh", format!("exec '{}' demo", env!("CARGO_BIN_EXE_mcpcli")));
    let printed = sandbox
        .run(&format!("tap --print-config --record tape --secret {SECRET} --show-secrets -- sh notes.sh {SECRET}"));
    sandbox.write("host.json", json!({"mcpServers": printed.exits(0).json()}).to_string());
    sandbox.run("call notes get_time --config host.json").exits(0);
    sandbox.run("show tape").exits(0).says("notes.sh").never_says(SECRET);

    let for_url =
        sandbox.run(&format!("tap --print-config --secret {SECRET} --token t0k3n http://127.0.0.1:1/{SECRET}/mcp"));
    for_url.exits(0).says("--secret=***").says("--token").never_says(SECRET).never_says("t0k3n");
}

#[test]
fn the_http_tap_prints_a_line_for_each_call() {
    let server = Script::legacy().http();
    let tap = server.command("tap SERVER --save --listen 0").spawn();
    server.run(&format!("call {} echo text=hi password={SECRET}", tap.url()));
    tap.wait_for("tools/call");
    tap.signal(Signal::SIGINT);
    let printed = tap.wait().exits(0).never_says(SECRET);
    assert_eq!((printed.stderr.matches("tools/call").count(), &*printed.stdout), (1, ""), "{printed}");
    server.run("show").exits(0).says("echo");
}

#[test]
fn a_call_that_cannot_reach_its_server_gets_a_line_too() {
    let closed = ClosedPort::new();
    let tap = Sandbox::new().command(&format!("tap http://{}/mcp --listen 0", closed.address)).spawn();
    let response = fetch(&tap.url(), "POST /mcp", "Content-Type: application/json\r\n", &request("lost/method"));
    assert!(response.starts_with("HTTP/1.1 502"), "{response}");
    tap.wait_for("lost/method");
}
