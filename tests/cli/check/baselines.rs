//! Baselines: of this version, and those that mcpcli 0.1.0 wrote.

use super::{entry, in_turns, live, recorded, reports, tape::Tape};
use crate::support::{Outcome, Sandbox, Script, Server, Value, json};

const VERSION_1: &str = include_str!("baseline-v1.json");
/// What mcpcli 0.1.0 wrote for each case in the two tables of rules, in one file.
const VERSION_1_OF_ALL: &str = include_str!("baseline-v1-all.json");
const WITH_BASELINE: &str = "check SERVER --only http-origin,message-shape --baseline known.json";

/// A server whose tools of these names lack a schema, with a baseline of version 1 beside it.
fn lacking(names: &[&str]) -> Server {
    let server = reports::lacking(names);
    server.sandbox.write("known.json", VERSION_1);
    server
}

fn was_in_version_1(rule: &str) -> bool {
    VERSION_1_OF_ALL.contains(&format!(r#""rule": "{rule}""#))
}

fn saved(server: &Server) -> Value {
    serde_json::from_slice(&server.sandbox.read("known.json")).unwrap()
}

fn check_with(tape: &Tape, baseline: impl AsRef<[u8]>, flags: &str) -> Outcome {
    tape.save().write("known.json", baseline).run(&format!("check --trace tape.jsonl --baseline known.json {flags}"))
}

#[track_caller]
fn assert_all_hidden(id: &str, outcome: Outcome) {
    assert_ne!(entry(&outcome.json(), id)["evidence"], json!([]), "{outcome}");
    outcome.exits(0);
}

#[test]
fn version_1_still_hides_the_findings_of_every_live_rule() {
    in_turns(live::cases().into_iter().filter(|(id, _)| was_in_version_1(id)), |(id, serve)| {
        let server = serve();
        server.sandbox.write("known.json", VERSION_1_OF_ALL);
        let flags = format!("--json --strict --only {id} --timeout 5m {}", live::credentials(&server));
        assert_all_hidden(id, server.run(&format!("check SERVER --baseline known.json {flags}")));
    });
}

#[test]
fn version_1_still_hides_the_findings_of_every_recorded_rule() {
    in_turns(recorded::CASES.iter().filter(|(id, _)| was_in_version_1(id)), |(id, tape)| {
        let flags = format!("--json --strict --only {id}");
        assert_all_hidden(id, check_with(&tape(recorded::Bad(true)), VERSION_1_OF_ALL, &flags));
    });
}

#[test]
fn a_finding_that_is_now_a_note_stays_hidden_and_is_not_called_fixed() {
    let server = Script::legacy().on("LINE", |turn| turn.exit(1)).stdio();
    let findings = json!([
        {"rule": "pagination-invalid-cursor", "subject": "a list with an invalid cursor"},
        {"rule": "server-survives", "subject": "after text that is not JSON, the server exited with status"},
    ]);
    server.sandbox.write("known.json", json!({"version": 1, "findings": findings}).to_string());
    let line = "check SERVER --strict --all --only pagination-invalid-cursor,server-survives --baseline known.json";
    server.run(line).exits(0).says("2 findings in the baseline").never_says("fixed").never_says("found:");
}

#[test]
fn version_1_hides_nothing_that_it_did_not() {
    let listing = |tool: Value| Tape::legacy().tools(json!([tool]));
    let schema =
        |name: &str, schema: Value| listing(json!({"name": "t", "inputSchema": {"properties": {name: schema}}}));
    let cases = [
        ("stdio-stdout-clean", Tape::legacy().text("server", "Listing tools").text("server", "Listing prompts")),
        ("jsonrpc-envelope", Tape::legacy().calling().server(json!({"id": 2}))),
        ("message-shape", Tape::legacy().calling().result(json!({"content": [{"type": "text", "text": 8}]}))),
        ("tool-name", listing(json!({"name": "get date"}))),
        ("tool-schema-valid", schema("q", json!({"type": "str"}))),
        ("host-property-name", schema("$filter2", json!({}))),
        ("host-external-ref", schema("p", json!({"$ref": "https://example.com/q.json"}))),
        ("model-parameter-type", schema("p2", json!({}))),
    ];
    in_turns(cases, |(id, tape)| check_with(&tape, VERSION_1_OF_ALL, &format!("--strict --only {id}")).exits(1));
}

#[test]
fn version_1_hides_the_crash_that_it_had_as_an_unanswered_call() {
    let baseline =
        json!({"version": 1, "findings": [{"rule": "jsonrpc-answers", "subject": "tools/call"}]}).to_string();
    let crash = |tape: Tape| check_with(&tape.exit(json!({"status": 1})), &baseline, "--only stdio-*,jsonrpc-*");
    crash(Tape::legacy().calling()).exits(0).says("1 finding in the baseline");
    crash(Tape::legacy()).exits(1);
}

#[test]
fn an_update_brings_the_tested_rules_to_version_2_and_keeps_the_others() {
    let server = lacking(&["first"]);
    server.run(WITH_BASELINE).exits(0).says("2 findings in the baseline").never_says("FAIL");
    let old = saved(&server)["findings"].clone();

    server.run("check SERVER --only message-shape --baseline known.json --update-baseline").exits(0);
    assert_eq!(saved(&server), json!({"version": 2, "findings": [old[1]], "version1": [old[0]]}));
    server.run(WITH_BASELINE).exits(0).says("2 findings in the baseline");

    server.run(&format!("{WITH_BASELINE} --update-baseline")).exits(0);
    assert_eq!(saved(&server), json!({"version": 2, "findings": old}));
}

#[test]
fn a_missing_baseline_is_created_only_on_request() {
    let server = Script::legacy().http();
    server.run(WITH_BASELINE).exits(2).says("--update-baseline creates it");
    server.run(&format!("{WITH_BASELINE} --update-baseline")).exits(0);
    assert_eq!(saved(&server)["findings"][0]["rule"], "http-origin");
}

#[test]
fn a_stray_line_is_held_whatever_its_id_and_another_line_is_not() {
    let printing = |line| Tape::legacy().text("server", line);
    let sandbox = printing("instance 0e1f7c52-abcd-4bde-9a55-0f6d3c1b2a90 on port 80").save();
    sandbox.run("check --trace tape.jsonl --baseline known.json --update-baseline").exits(0);
    let baseline = sandbox.read("known.json");
    check_with(&printing("instance fa3b9d10-77e2-4c01-beef-aa01b2c3d4e5 on port 51234"), &baseline, "").exits(0);
    check_with(&printing("instance 7 failed"), &baseline, "").exits(1);
}

#[test]
fn a_new_finding_fails_under_a_known_rule_and_a_moved_one_does_not() {
    snapshot!(lacking(&["second", "first"]).run(WITH_BASELINE).exits(1).never_says("\"first\""));
}

#[test]
fn a_fixed_finding_is_pointed_out_and_dropped_on_update() {
    let server = lacking(&[]);
    snapshot!(server.run(WITH_BASELINE).exits(0));
    assert_eq!(server.sandbox.read("known.json"), VERSION_1.as_bytes());
    server.run("check SERVER --only message-shape --baseline known.json --update-baseline").exits(0);
    let kept = saved(&server).to_string();
    assert!(kept.contains("http-origin") && !kept.contains("message-shape"), "{kept}");
}

#[test]
fn a_baseline_holds_no_secret_and_still_matches() {
    let server = lacking(&["sesame-1234"]);
    server.run(&format!("{WITH_BASELINE} --token sesame-1234 --update-baseline")).exits(0);
    assert!(!saved(&server).to_string().contains("sesame"));
    server.run(&format!("{WITH_BASELINE} --token sesame-1234")).exits(0);
}

#[test]
fn an_unusable_baseline_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("later.json", r#"{"version":3}"#).write("other.json", "true");
    let update = |name| sandbox.run(&format!("check demo --update-baseline --baseline {name}")).exits(2);
    snapshot!(update("later.json"), update("other.json"));
    assert_eq!(sandbox.read("other.json"), b"true");
}
