//! `show --errors`: the stderr that explains a failure, and results that break their output schema.

use super::{written::Recording, *};

const TRACEBACK: &str = "Traceback:\n  File \"a.py\",  line 3\n\n\traise <Boom>";

/// The texts of the stderr entries that these flags show.
fn stderr_shown(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let entries = lines_of(&sandbox.run(&format!("show rec --errors --json {flags}")).exits(0).stdout);
    let texts = entries.iter().filter_map(|entry| entry["text"].as_str()?.strip_prefix("stderr: "));
    texts.map(String::from).collect()
}

fn mismatches(sandbox: &Sandbox, flags: &str) -> usize {
    let entries = lines_of(&sandbox.run(&format!("show rec --json {flags}")).exits(0).stdout);
    entries.iter().filter(|entry| entry["kind"] == "output-mismatch").count()
}

fn with_listed_schema() -> Recording {
    let schema = json!({"type": "object", "properties": {"mean": {"type": "number"}, "id": {"pattern": "^[0-9]+$"}}});
    let mut recording = Recording::new();
    recording.request(1, "tools/list", json!({}));
    recording.result(1, json!({"tools": [{"name": "stats", "inputSchema": {}, "outputSchema": schema}]}));
    recording
}

fn structured(content: Value) -> Value {
    json!({"content": [], "structuredContent": content})
}

#[test]
fn an_error_has_its_own_stderr_verbatim_in_each_format() {
    let mut recording = Recording::new();
    recording.stderr("starting").call(1, "fine").stderr("innocent").result(1, text("ok"));
    recording.stderr("idle").call(2, "broken").stderr(TRACEBACK).error(2).stderr("lagging");
    recording
        .wait(5)
        .stderr("much later")
        .call(3, "other")
        .error(3)
        .call(4, "fine")
        .stderr("next")
        .result(4, text("ok"));
    let sandbox = recording.saved();
    assert_eq!(stderr_shown(&sandbox, ""), [TRACEBACK, "lagging"]);
    assert_eq!(stderr_shown(&sandbox, "--tool broken"), [TRACEBACK, "lagging"]);
    assert_eq!(stderr_shown(&sandbox, "--tool other"), [""; 0]);
    snapshot!(sandbox.run("show rec --errors").exits(0));

    sandbox.run("show rec --errors --html page").exits(0);
    let page = String::from_utf8(sandbox.read("page")).unwrap();
    assert!(page.contains("  File \"a.py\",  line 3\n") && page.contains("\traise &lt;Boom&gt;"), "{page}");
    assert!(!page.contains("innocent"), "{page}");
}

#[test]
fn a_long_stderr_keeps_its_first_and_last_lines() {
    let lines: String = (1..=1000).map(|number| format!("line {number}\n")).collect();
    let sandbox = Recording::new().call(1, "noisy").stderr(&lines).error(1).saved();
    let shown = stderr_shown(&sandbox, "").concat();
    assert!(shown.starts_with("line 1\n") && shown.ends_with("\nline 1000"), "{shown}");
    assert!(shown.contains("lines left out") && !shown.contains("line 500"), "{shown}");
}

#[test]
fn a_crash_has_the_stderr_that_led_to_it() {
    let after_one_call = || {
        let mut recording = Recording::new();
        recording.stderr("starting").call(1, "fine").stderr("during the first").result(1, text("ok"));
        recording
    };
    let at_start = Recording::new().stderr("no key").request(1, "initialize", json!({})).exit(1).saved();
    assert_eq!(stderr_shown(&at_start, ""), ["no key"]);

    let in_a_call = after_one_call().stderr("dying").call(2, "fatal").stderr("cause").exit(1).stderr("lagging").saved();
    assert_eq!(stderr_shown(&in_a_call, ""), ["dying", "cause", "lagging"]);
    assert_eq!(stderr_shown(&in_a_call, "--tool fatal"), ["cause", "lagging"]);

    let after_a_reply = after_one_call().stderr("cause").exit(1).saved();
    assert_eq!(stderr_shown(&after_a_reply, ""), ["during the first", "cause"]);

    let clean = after_one_call().request(2, "subscriptions/listen", json!({})).stderr("bye").exit(0).saved();
    assert_eq!(stderr_shown(&clean, ""), [""; 0]);
}

#[test]
fn a_result_that_breaks_its_output_schema_is_shown_with_its_call() {
    let mut recording = with_listed_schema();
    recording.call(2, "stats").result(2, structured(json!({"mean": 1.5})));
    recording.call(3, "stats").stderr("no rows").result(3, structured(json!({"mean": null})));
    recording.call(4, "stats").result(4, text("no structure"));
    let sandbox = recording.saved();
    snapshot!(sandbox.run("show rec --errors").exits(0));
    assert_eq!(
        ["", "--errors --tool stats", "--errors --tool other"].map(|flags| mismatches(&sandbox, flags)),
        [2, 2, 0]
    );
    sandbox.run("show rec --errors --html page").exits(0);
    assert!(String::from_utf8(sandbox.read("page")).unwrap().contains("breaks the outputSchema of stats"));
}

#[test]
fn the_result_of_a_task_is_checked_and_its_handle_is_not() {
    let mut recording = with_listed_schema();
    recording.call(2, "stats").result(2, json!({"task": {"taskId": "old"}}));
    recording.call(3, "stats").result(3, json!({"resultType": "task", "taskId": "new"}));
    assert_eq!(mismatches(&recording.saved(), "--errors"), 0);

    let broken = structured(json!({"mean": "none"}));
    recording.request(4, "tasks/result", json!({"taskId": "old"})).result(4, broken.clone());
    recording.request(5, "tasks/get", json!({"taskId": "new"})).result(5, json!({"status": "working"}));
    recording.request(6, "tasks/get", json!({"taskId": "new"})).result(6, json!({"result": broken}));
    assert_eq!(mismatches(&recording.saved(), "--errors"), 2);
}

#[test]
fn what_cannot_be_held_against_a_schema_is_no_mismatch() {
    let mut recording = with_listed_schema();
    recording.call(2, "stats").result(2, json!({"content": [], "isError": true}));
    recording.call(3, "stats").result(3, json!({"resultType": "input_required", "requestState": "s"}));
    recording.call(4, "stats").result(4, structured(json!({"id": "***"})));
    recording.message("server", json!({"method": "notifications/tools/list_changed"}));
    recording.call(5, "stats").result(5, text("from the changed tool"));
    assert_eq!(mismatches(&recording.saved(), "--errors"), 0);
}

#[test]
fn a_mismatch_that_our_client_recorded_is_shown_once() {
    let recorded = json!({"defect": {"kind": "output-mismatch", "evidence": "the result has no structuredContent"}});
    for mut recording in [with_listed_schema(), Recording::new()] {
        recording.call(2, "stats").result(2, text("plain")).line("defect", recorded.clone());
        assert_eq!(mismatches(&recording.saved(), "--errors"), 1);
    }
}

#[test]
fn a_gap_in_the_recording_is_not_blamed_on_the_server() {
    let gap = json!({"defect": {"kind": "unrecorded", "evidence": "the tap fell behind"}});
    let sandbox = Recording::new().line("defect", gap).saved();
    sandbox.run("show rec --errors").says("a gap in the recording: the tap fell behind").never_says("server defect");
}
