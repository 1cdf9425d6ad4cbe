//! The flags of `check` for CI: selection, strictness, JSON, JUnit, baselines and explanations.

use super::entry;
use crate::support::{Sandbox, Script, Server, json, mcpcli};

const BASELINE: &str = include_str!("baseline-v1.json");
const WITH_BASELINE: &str = "check SERVER --only http-origin,message-shape --baseline known.json";
/// One rule for each verdict.
const FOUR: &str = "check SERVER --only ping,http-origin,pagination-invalid-cursor,stdio-exits";

/// A server whose tools of these names lack a schema, with the committed baseline beside it.
fn lacking(names: &[&str]) -> Server {
    let server = names.iter().fold(Script::legacy(), |script, name| script.tool(json!({"name": name}))).http();
    server.sandbox.write("known.json", BASELINE);
    server
}

fn file(server: &Server, name: &str) -> String {
    String::from_utf8(server.sandbox.read(name)).unwrap()
}

#[test]
fn findings_and_a_summary_or_every_rule() {
    let server = lacking(&[]);
    snapshot!(server.run(FOUR).exits(1), server.run(&format!("{FOUR} --all --skip http-*")).exits(0));
}

#[test]
fn warnings_fail_only_when_strict() {
    let server = lacking(&[]);
    let line = "check SERVER --only pagination-* --json";
    assert_eq!(server.run(line).exits(0).json()["ok"], true);
    assert_eq!(server.run(&format!("{line} --strict")).exits(1).json()["ok"], false);
}

#[test]
fn as_json_and_junit() {
    let server = lacking(&[]);
    let outcome = server.run(&format!("{FOUR} --json --junit report.xml")).exits(1);
    assert_eq!(outcome.json()["summary"], json!({"pass": 1, "fail": 1, "warn": 1, "skip": 1}));
    assert_eq!(entry(&outcome.json(), "stdio-exits")["reason"], "it is for another transport");
    super::snapshot_lines("json_and_junit", vec![format!("{:#}\n", outcome.json()), file(&server, "report.xml")]);
}

#[test]
fn junit_holds_no_markup_control_character_or_secret_of_a_server() {
    let server = lacking(&["<b>\u{1}]]> sesame-1234"]);
    server.run("check SERVER --only message-shape --junit report.xml --token sesame-1234").exits(1);
    let report = file(&server, "report.xml");
    assert!(report.contains("&lt;b&gt;") && !report.contains(['\u{1}']) && !report.contains("sesame"), "{report}");
}

#[test]
fn a_version_1_baseline_is_read_and_written() {
    let server = lacking(&["first"]);
    server.run(WITH_BASELINE).exits(0).says("2 findings in the baseline").never_says("FAIL");
    std::fs::remove_file(server.sandbox.path("known.json")).unwrap();
    server.run(WITH_BASELINE).exits(2).says("--update-baseline creates it");
    server.run(&format!("{WITH_BASELINE} --update-baseline")).exits(0);
    assert_eq!(file(&server, "known.json"), BASELINE);
}

#[test]
fn a_new_finding_fails_under_a_known_rule_and_a_moved_one_does_not() {
    snapshot!(lacking(&["second", "first"]).run(WITH_BASELINE).exits(1).never_says("\"first\""));
}

#[test]
fn a_fixed_finding_is_pointed_out_and_dropped_on_update() {
    let server = lacking(&[]);
    snapshot!(server.run(WITH_BASELINE).exits(0));
    assert_eq!(file(&server, "known.json"), BASELINE);
    server.run("check SERVER --only message-shape --baseline known.json --update-baseline").exits(0);
    let kept = file(&server, "known.json");
    assert!(kept.contains("http-origin") && !kept.contains("message-shape"), "{kept}");
}

#[test]
fn a_baseline_holds_no_secret_and_still_matches() {
    let server = lacking(&["sesame-1234"]);
    server.run(&format!("{WITH_BASELINE} --token sesame-1234 --update-baseline")).exits(0);
    assert!(!file(&server, "known.json").contains("sesame"));
    server.run(&format!("{WITH_BASELINE} --token sesame-1234")).exits(0);
}

#[test]
fn an_unusable_baseline_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("later.json", r#"{"version":2}"#).write("other.json", "true");
    let update = |name| sandbox.run(&format!("check demo --update-baseline --baseline {name}")).exits(2);
    snapshot!(update("later.json"), update("other.json"));
    assert_eq!(sandbox.read("other.json"), b"true");
}

#[test]
fn rules_are_explained_and_a_slip_gets_a_suggestion() {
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
