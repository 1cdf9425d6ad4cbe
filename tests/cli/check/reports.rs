//! The flags of `check` for CI: selection, strictness, JSON, JUnit and explanations.

use super::entry;
use crate::support::{Sandbox, Script, Server, json, mcpcli};

/// One rule for each verdict.
const FIVE: &str =
    "check SERVER --only ping,http-origin,model-parameter-description,pagination-invalid-cursor,stdio-exits";

/// A server whose tools of these names lack a schema.
pub fn lacking(names: &[&str]) -> Server {
    let mut script = Script::legacy();
    for name in names {
        script = script.tool(json!({"name": name}));
    }
    script.http()
}

fn file(server: &Server, name: &str) -> String {
    String::from_utf8(server.sandbox.read(name)).unwrap()
}

#[test]
fn findings_and_a_summary_or_every_rule() {
    let server = lacking(&[]);
    snapshot!(server.run(FIVE).exits(1), server.run(&format!("{FIVE} --all --skip http-*")).exits(0));
}

#[test]
fn warnings_fail_only_when_strict() {
    let server = lacking(&[]);
    let line = "check SERVER --only model-* --json";
    assert_eq!(server.run(line).exits(0).json()["ok"], true);
    assert_eq!(server.run(&format!("{line} --strict")).exits(1).json()["ok"], false);
}

#[test]
fn notes_never_fail_and_are_listed_only_on_request() {
    let server = lacking(&[]);
    let line = "check SERVER --strict --only pagination-*";
    server.run(line).exits(0).says("1 note on").never_says("pagination-invalid-cursor");
    server.run(&format!("{line} --all")).exits(0).says("note  pagination-invalid-cursor");
}

#[test]
fn repeats_are_grouped_and_the_gravest_rule_is_last() {
    let server = lacking(&["first", "second", "third"]);
    snapshot!(server.run("check SERVER --only message-shape,http-origin,model-tool-description --call echo").exits(1));
}

#[test]
fn as_json_and_junit() {
    let server = lacking(&[]);
    let outcome = server.run(&format!("{FIVE} --json --junit report.xml")).exits(1);
    assert_eq!(outcome.json()["summary"], json!({"pass": 1, "fail": 1, "warn": 1, "note": 1, "skip": 1}));
    assert_eq!(entry(&outcome.json(), "stdio-exits")["reason"], "it is for another transport");
    super::snapshot_lines("json_and_junit", vec![format!("{:#}\n", outcome.json()), file(&server, "report.xml")]);
}

#[test]
fn junit_holds_no_markup_control_character_or_secret_of_a_server() {
    let server = lacking(&["<b>\u{1}\u{ffff}\u{fffe}]]> sesame-1234"]);
    server.run("check SERVER --only message-shape --junit report.xml --token sesame-1234").exits(1);
    let report = file(&server, "report.xml");
    assert!(
        report.contains("&lt;b&gt;")
            && !report.contains(['\u{1}', '\u{fffe}', '\u{ffff}'])
            && !report.contains("sesame"),
        "{report}"
    );
}

#[test]
fn rules_are_explained_and_a_typo_gets_a_suggestion() {
    snapshot!(mcpcli("check --explain http-origin").exits(0), mcpcli("check demo --skip http-orign").exits(2));
    let listed = mcpcli("check --explain * --json").exits(0).json();
    assert_eq!(listed["rules"].as_array().unwrap().len(), mcpcli::verify::rules::all().count());
}

#[test]
fn a_check_that_cannot_connect_still_writes_its_report() {
    let sandbox = Sandbox::new();
    sandbox.run("check ./missing --junit report.xml").fails(3, "command-not-found");
    assert!(String::from_utf8(sandbox.read("report.xml")).unwrap().contains(r#"errors="1""#));
    sandbox.run("check ./missing --junit no/folder.xml").fails(2, "file");
}

#[test]
fn a_named_call_that_fails_fails_the_check() {
    mcpcli("check demo --call 'calculate expression=1/0' --only tool-call-succeeds").exits(1).says("1 failed");
}
