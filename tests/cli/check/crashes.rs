//! A server that exits with an error, and a `--call` that fails: whose doing it is, and the evidence.

use mcpcli::verify::rules::probe_value;

use super::{
    UNTIMED, broken_rules, entry,
    sound::{Style, sound},
    tape::Tape,
};
use crate::support::{LEGACY, MODERN, Script, Server, Turn, Value, json, text};

const RULE: &str = "stdio-no-crash";
const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"server.py\"\nKeyError: 'tide'";

fn crash(turn: &mut Turn) {
    turn.stderr(&format!("{TRACEBACK}\n"));
    turn.exit(1);
}

fn sound_but(script: Script) -> Server {
    sound(script, &[LEGACY], Style::Bare).stdio()
}

fn check(server: &Server, flags: &str) -> Value {
    server.run(&format!("check SERVER --json --timeout 5m {UNTIMED} {flags}")).json()
}

#[track_caller]
fn assert_only_the_crash_is_found(report: &Value) {
    assert_eq!(broken_rules(report), [RULE]);
    assert_eq!(entry(report, RULE)["evidence"][0]["stderr"], TRACEBACK);
}

#[test]
fn a_crash_after_a_call_is_not_held_against_the_next_call() {
    let server = sound_but(Script::legacy().once("tools/call", |turn| {
        turn.result(text("ok"));
        crash(turn);
    }));
    assert_only_the_crash_is_found(&check(&server, "--call 'echo text=a' --call 'echo text=b'"));
}

#[test]
fn a_probe_that_a_new_process_survives_is_a_bystander() {
    for step in ["prompts/list", "resources/read", "logging/setLevel", probe_value::NOTIFICATION, "LINE"] {
        assert_only_the_crash_is_found(&check(&sound_but(Script::legacy().once(step, crash)), ""));
    }
}

#[test]
fn a_recording_of_a_check_shows_the_same_crash() {
    let server = sound_but(Script::legacy().once(probe_value::NOTIFICATION, crash));
    check(&server, "--record run.jsonl");
    assert_only_the_crash_is_found(&server.run(&format!("check --trace run.jsonl --json {UNTIMED},client-*")).json());
}

#[test]
fn a_request_that_always_kills_the_server_is_named() {
    let report = check(&sound_but(Script::legacy().on("prompts/list", crash)), "");
    assert_eq!(broken_rules(&report), [RULE, "server-survives", "jsonrpc-answers"]);
    assert_eq!(entry(&report, "jsonrpc-answers")["evidence"][0]["subject"], "prompts/list");
}

#[test]
fn a_death_by_provocation_only_warns() {
    let report = check(&sound_but(Script::legacy().on(probe_value::NOTIFICATION, crash)), "");
    assert_eq!(broken_rules(&report), ["server-survives"]);
    assert_eq!(entry(&report, "server-survives")["evidence"][0]["stderr"], TRACEBACK);
}

#[test]
fn a_crash_is_shown_with_its_stderr_in_text_and_junit() {
    let tape = Tape::legacy().stderr(TRACEBACK).end_input().exit(json!({"status": 1}));
    let sandbox = tape.save();
    snapshot!(sandbox.run("check --trace tape.jsonl --only stdio-* --junit report.xml").exits(1));
    assert!(String::from_utf8(sandbox.read("report.xml")).unwrap().contains("KeyError"));
}

#[test]
fn a_recorded_exit_is_a_crash_only_if_the_client_did_not_cause_it() {
    let failure = || json!({"status": 1});
    let unfinished = Tape::open("stdio", LEGACY).initialize(json!({}));
    for (tape, verdict) in [
        (Tape::legacy().calling().exit(json!({"signal": "SIGSEGV"})), "fail"),
        (Tape::open("stdio", LEGACY).request("initialize", json!({})).exit(failure()), "fail"),
        (Tape::legacy().text("client", "oops").tools(json!([])).exit(failure()), "fail"),
        (Tape::legacy().ask("prompts/list", json!({}), json!({})).calling().exit(failure()), "fail"),
        (Tape::legacy().calling().exit(json!({"signal": "SIGTERM"})), "skip"),
        (Tape::legacy().exit(json!({"status": 130})), "skip"),
        (Tape::legacy().exit(json!({"after-signal": {"signal": "SIGINT", "status": 1}})), "skip"),
        (Tape::legacy().end_input().wait(1000).exit(failure()), "skip"),
        (Tape::legacy().text("client", "oops").exit(failure()), "skip"),
        (Tape::open("stdio", MODERN).request("server/discover", json!({})).exit(failure()), "skip"),
        (unfinished.end_input().exit(failure()), "skip"),
    ] {
        let outcome = tape.check("--json");
        assert_eq!(entry(&outcome.json(), RULE)["verdict"], verdict, "{outcome}");
        assert_ne!(entry(&outcome.json(), "jsonrpc-answers")["verdict"], "fail", "{outcome}");
    }
}

/// Its `echo` complains of its text on stderr, and fails.
fn complaining() -> Server {
    let complain = |turn: &mut Turn| {
        let Some(word) = turn.got.params()["arguments"]["text"].as_str().map(String::from) else {
            return turn.proceed();
        };
        turn.stderr_first(&format!("cannot echo {word}\n"));
        turn.result(json!({"content": [], "isError": true}));
    };
    Script::legacy().on("tools/call", complain).stdio()
}

#[test]
fn each_failed_call_has_its_own_arguments_and_stderr() {
    let report = check(&complaining(), "--call 'echo text=quince' --call 'echo text=medlar'");
    let findings = &entry(&report, "tool-call-succeeds")["evidence"];
    for (index, word) in ["quince", "medlar"].into_iter().enumerate() {
        assert_eq!(findings[index]["arguments"], json!({"text": word}).to_string());
        assert_eq!(findings[index]["stderr"], format!("cannot echo {word}"));
    }
}

#[test]
fn a_baseline_that_accepts_one_call_hides_no_other() {
    let server = complaining();
    let line = "check SERVER --only tool-call-succeeds --baseline known.json --call 'echo text=quince'";
    server.run(&format!("{line} --update-baseline")).exits(0);
    server.run(line).exits(0);
    server.run(&format!("{line} --call 'echo text=medlar'")).exits(1).says("medlar").never_says("quince");
}

#[test]
fn a_call_that_kills_the_server_is_not_hidden_by_the_next() {
    let server = sound_but(Script::legacy().once("tools/call", crash));
    let report = check(&server, "--call 'echo text=a' --call 'echo text=a'");
    assert_eq!(entry(&report, "tool-call-succeeds")["evidence"][0]["stderr"], TRACEBACK);
}
