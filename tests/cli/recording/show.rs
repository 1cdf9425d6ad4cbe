//! `show`: the timeline, its filters, and the page.

mod rows;

use std::os::unix::fs::PermissionsExt;

use nix::sys::signal::Signal;

use super::{written::Recording, *};

#[test]
fn a_recording_of_version_1() {
    let sandbox = with_fixture();
    snapshot!(sandbox.run("show rec").exits(0), sandbox.run("show rec --json").exits(0));
}

#[test]
fn filters_and_whole_frames() {
    let sandbox = with_fixture();
    let lines = ["--errors", "--tool search", "--method initialize --method tools/list", "--method resources/list -v"];
    snapshot!(lines.map(|flags| sandbox.run(&format!("show rec {flags}")).exits(0)));
    let calls = lines_of(&sandbox.run("show rec --json -v --tool search").stdout);
    assert_eq!((&calls[0]["latencyMs"], &calls[0]["reply"]["result"]), (&json!(250.0), &text("2 notes")));
    assert_eq!(calls[0]["message"]["params"]["arguments"]["query"], "rent");
}

#[test]
fn a_recording_may_come_on_stdin_or_from_windows() {
    let sandbox = with_fixture();
    let expected = sandbox.run("show rec").stdout;
    sandbox.command("show -").stdin(VERSION_1).run().prints(&expected);
    for form in windows_forms(VERSION_1) {
        sandbox.write("wide", form);
        sandbox.run("show wide").prints(&expected);
    }
}

#[test]
fn follow_shows_what_is_added() {
    let sandbox = Sandbox::new();
    let (early, late) = VERSION_1.split_at(VERSION_1.find("2 notes").unwrap());
    sandbox.write("rec", early);
    let running = sandbox.command("show rec --follow").spawn();
    running.wait_for("#2 tools/call search …");
    std::fs::File::options().append(true).open(sandbox.path("rec")).unwrap().write_all(late.as_bytes()).unwrap();
    running.wait_for("SIGKILL");
    running.signal(Signal::SIGINT);
    running.wait().exits(0).says("1 progress").says("p99").never_says("warning");
}

#[test]
fn the_page_stands_alone_and_a_servers_text_stays_text() {
    let sandbox = with_fixture();
    sandbox.run("show rec --html page.html").exits(0);
    let page = String::from_utf8(sandbox.read("page.html")).unwrap();
    for markup in ["<script", "<img", "<b>erase", "<link", "url("] {
        assert!(!page.contains(markup), "{markup} in {page}");
    }
    for part in ["&lt;b&gt;erase&lt;/b&gt;", "&lt;/pre&gt;&lt;script&gt;", "default-src 'none'", "class=track"] {
        assert!(page.contains(part), "{part} in {page}");
    }
    assert_eq!(page.matches("<details").count(), 8, "seven requests and a notification");
    sandbox.run("show rec --html ./rec").exits(2);
    assert_eq!(recorded(&sandbox), VERSION_1);
}

#[test]
fn the_page_is_private_even_if_the_old_one_was_not() {
    let sandbox = with_fixture();
    std::fs::set_permissions(sandbox.write("old", "").path("old"), PermissionsExt::from_mode(0o644)).unwrap();
    for name in ["new", "old"] {
        sandbox.run(&format!("show rec --html {name}")).exits(0);
        assert_eq!(sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn the_page_of_an_unmasked_recording_is_masked_for_sharing() {
    let mut recording = Recording::new();
    recording.request(1, "tools/call", json!({"name": "login", "arguments": {"password": SECRET, "cursor": "page-2"}}));
    recording.stderr(&format!("trying {SECRET}"));
    recording.result(1, text(&json!({"access_token": format!("new-{SECRET}")}).to_string()));
    let sandbox = recording.saved();
    sandbox.run("show rec --html page").exits(0);
    let page = String::from_utf8(sandbox.read("page")).unwrap();
    assert!(!page.contains(SECRET) && page.contains("trying ***") && page.contains("page-2"), "{page}");
}

#[test]
fn a_password_in_the_environment_renames_nothing_and_breaks_no_json() {
    let arguments = json!({"postgres": 81234567, "note": format!("a \"{SECRET}\"")});
    let mut recording = Recording::new();
    recording.request(123456, "tools/call", json!({"name": "postgres_query", "arguments": arguments}));
    let sandbox = recording.result(123456, text("ok")).saved();
    let show = |flags: &str| {
        let command = sandbox.command(&format!("show rec {flags}")).env("API_TOKEN", SECRET);
        command.env("DB_PASSWORD", "123456").env("PG_PASSWORD", "postgres").run().exits(0).never_says(SECRET).stdout
    };
    let call = &lines_of(&show("--json -v"))[1];
    assert_eq!((&call["id"], &call["name"]), (&json!(123456), &json!("postgres_query")));
    assert_eq!(call["message"]["params"]["arguments"], json!({"postgres": 81234567, "note": "a \"***\""}));

    show("--html page");
    for shown in [show("-v"), String::from_utf8(sandbox.read("page")).unwrap()] {
        assert!(shown.contains("#123456 tools/call postgres_query"), "{shown}");
        assert!(shown.contains("\"postgres\": 81234567") && !shown.contains(SECRET), "{shown}");
    }
}

#[test]
fn a_stale_reply_in_a_calls_stream_is_not_taken_for_its_own() {
    let frame = |from: &str, exchange: u64, json: Value| json!({"from": from, "exchange": exchange, "json": json});
    let call =
        |id: u64| json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": format!("t{id}")}});
    let reply = |id: u64, said: &str| json!({"jsonrpc": "2.0", "id": id, "result": text(said)});
    let mut recording = Recording::new();
    recording.line("frame", frame("client", 1, call(1))).line("frame", frame("server", 1, reply(1, "first")));
    recording.line("request", json!({"exchange": 2, "method": "POST", "url": "http://notes.invalid/", "headers": []}));
    recording.line("frame", frame("client", 2, call(2)));
    recording
        .line("response", json!({"exchange": 2, "status": 200, "headers": [["content-type", "text/event-stream"]]}));
    recording.line("frame", frame("server", 2, reply(1, "stale"))).line("frame", frame("server", 2, reply(2, "fresh")));
    let sandbox = recording.saved();

    assert_eq!(lines_of(&sandbox.run("show rec --json -v --tool t2").stdout)[0]["reply"], reply(2, "fresh"));
    sandbox.run("show rec --errors").says("a reply matches no open request");
    assert_eq!(sandbox.command("replay rec").stdin(format!("{}\n", call(2))).run().json(), reply(2, "fresh"));
}
