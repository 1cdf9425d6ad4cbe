//! `show`: the timeline, its filters, and the page.

use nix::sys::signal::Signal;

use super::*;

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
