//! `expect snapshot` and `--update`.

use super::{run, tracker};
use crate::support::*;

const TEST: &str = "create_issue\nexpect snapshot del(.id)\necho text='two\nlines'\nexpect snapshot\n";

fn stored(server: &Server) -> String {
    String::from_utf8(server.sandbox.read("a.mcp.snap")).unwrap()
}

#[test]
fn only_an_update_writes_them_and_a_difference_is_a_diff() {
    let server = tracker(Script::legacy()).stdio();
    run(&server, TEST, "").exits(1).says("there is no snapshot");
    assert!(!server.sandbox.path("a.mcp.snap").exists());

    run(&server, TEST, "--update").exits(0).says("2 snapshots updated");
    let written = stored(&server);
    let body = "> create_issue\n> expect snapshot del(.id)\n{\n  \"tags\": [\n    \"new\"\n  ],\n  \"title\": \"Abc\"\n}\n\n\
                > echo text='two lines'\n> expect snapshot\n| two\n| lines\n";
    assert_eq!(written.split_once("\n\n").unwrap().1, body);
    run(&server, TEST, "--update").exits(0).never_says("updated");
    for form in windows_forms(&written) {
        server.sandbox.write("a.mcp.snap", form);
        run(&server, &format!("echo\n\n{}", TEST.replacen('\n', " --timeout 1m\n", 1)), "").exits(0);
    }

    let edited = written.replace("Abc", "Old");
    server.sandbox.write("a.mcp.snap", &edited);
    run(&server, TEST, "").exits(1).says(r#"-   "title": "Old""#).says(r#"+   "title": "Abc""#);
    assert_eq!(stored(&server), edited);
}

#[test]
fn an_update_drops_only_what_a_whole_run_did_not_use() {
    let server = tracker(Script::legacy()).stdio();
    run(&server, TEST, "--update").exits(0);
    let written = stored(&server);
    run(&server, &format!("get_issue id=7\n{TEST}"), "--update").exits(1);
    assert_eq!(stored(&server), written);
    run(&server, "create_issue\nexpect snapshot del(.id)\n", "--update").exits(0);
    assert!(!stored(&server).contains("lines"));
}

#[test]
fn a_word_that_is_a_password_on_one_machine_only_fails_no_snapshot() {
    let server = tracker(Script::legacy()).stdio();
    let test = |flags: &str, password: &str| {
        server.command(&format!("test SERVER a.mcp {flags}")).env("DB_PASSWORD", password).run()
    };
    for (when_written, when_compared) in [("postgres", ""), ("", "postgres")] {
        server.sandbox.write("a.mcp", "mirror engine=postgres n:=1\nexpect snapshot\n").write("a.mcp.snap", "");
        test("--update", when_written).exits(0);
        assert_eq!(stored(&server).contains("postgres"), when_written.is_empty());
        test("", when_compared).exits(0);
        test("--update", when_compared).exits(0).never_says("updated");
        server.sandbox.write("a.mcp.snap", stored(&server).replace(r#""n": 1"#, r#""n": 2"#));
        test("", when_compared).exits(1).says("differs");
    }
}

#[test]
fn a_snapshot_holds_no_secret() {
    let server = tracker(Script::legacy()).stdio();
    let test = "mirror password=snapshot-secret-1 name:=$ENV.MY_TOKEN\nexpect snapshot\nexpect snapshot .password\n";
    server.sandbox.write("a.mcp", test);
    server.command("test SERVER --update").env("MY_TOKEN", "first-9f8e7d6c5b4a").run().exits(0);
    assert!(!stored(&server).contains("secret-1") && !stored(&server).contains("first-"), "{}", stored(&server));
    server.command("test SERVER").env("MY_TOKEN", "other-1a2b3c4d5e6f").run().exits(0);
}

#[test]
fn a_file_that_is_not_ours_is_left_alone() {
    let server = tracker(Script::legacy()).stdio();
    server.sandbox.write("a.mcp.snap", "notes\n");
    run(&server, TEST, "--update").fails(2, "file");
    assert_eq!(stored(&server), "notes\n");
}
