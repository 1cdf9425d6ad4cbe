//! The reports that the judging commands share: JUnit, baselines, and GitHub's annotations and step summary.

use crate::support::*;

const SECRET: &str = "s3cret-of-the-test";
const UNRULY: &str = "a\n::warning::b ##[group]c </pre><img src=x> `d` 100%";

fn in_actions(sandbox: &Sandbox, line: &str) -> Outcome {
    sandbox.command(line).env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md").run()
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

/// The lines that GitHub's runner would take for workflow commands.
fn commands(outcome: &Outcome) -> Vec<&str> {
    let lines = outcome.stdout.lines().chain(outcome.stderr.lines());
    lines.filter(|line| line.trim_start().starts_with("::") || line.contains("##[")).collect()
}

fn catalogues(old: Value, new: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", json!({"tools": old}).to_string()).write("new.json", json!({"tools": new}).to_string());
    sandbox
}

fn tool_with_limit(limit: u32) -> Value {
    json!({"name": "order", "inputSchema": {"type": "object", "properties": {"count": {"type": "integer", "maximum": limit}}}})
}

#[test]
fn a_break_is_annotated_and_added_to_the_summary() {
    let sandbox = catalogues(json!([tool_with_limit(9), {"name": UNRULY}]), json!([tool_with_limit(5)]));
    sandbox.write("summary.md", "an earlier command");
    let outcome = in_actions(&sandbox, "diff old.json new.json --junit report.xml").exits(1);
    assert_eq!(commands(&outcome).len(), 2);
    snapshot!(outcome, sandbox.shell("sh", "cat summary.md report.xml").run());
}

#[test]
fn nothing_is_written_for_github_elsewhere() {
    let sandbox = catalogues(json!([{"name": "gone"}]), json!([]));
    let outcome = sandbox.command("diff old.json new.json").env("GITHUB_STEP_SUMMARY", "summary.md").run().exits(1);
    assert!(commands(&outcome).is_empty() && !sandbox.path("summary.md").exists());
}

#[test]
fn json_keeps_its_value_and_its_error_comes_last() {
    let sandbox = catalogues(json!([{"name": UNRULY}]), json!([]));
    // A summary that cannot be written costs only a warning.
    std::fs::create_dir(sandbox.path("summary.md")).unwrap();
    let outcome = in_actions(&sandbox, "diff old.json new.json --json").exits(1).says("step summary");
    assert_eq!(outcome.json()["items"][0]["name"], UNRULY);
    assert_eq!(commands(&outcome).len(), 1);
    let last: Value = serde_json::from_str(outcome.stderr.lines().last().unwrap()).unwrap();
    assert_eq!(last["error"]["code"], "findings");
}

#[test]
fn what_a_server_writes_starts_no_command_and_is_masked() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.stderr(&format!("{UNRULY}\n  ::stop-commands::x {SECRET}\n"));
        turn.exit(1);
    });
    let server = script.stdio();
    server.sandbox.write("a.mcp", "\necho text=a\n");
    for line in ["check SERVER --call echo --only stdio-no-crash", "test SERVER a.mcp"] {
        let line = format!("{} -v -e API_TOKEN={SECRET}", line.replace("SERVER", &shell_words::quote(&server.address)));
        let outcome = in_actions(&server.sandbox, &line).exits(1).never_says(SECRET);
        let [annotation] = commands(&outcome)[..] else { panic!("{}", outcome.stderr) };
        assert!(
            annotation.starts_with("::error ") && annotation.contains("100%25") && !annotation.contains("##["),
            "{annotation}"
        );
    }
    let summary = read(&server.sandbox, "summary.md");
    assert_eq!(summary.matches("### mcpcli").count(), 2);
    assert!(summary.contains("&lt;img") && !summary.contains("<img") && !summary.contains(SECRET), "{summary}");
}

#[test]
fn a_failed_test_is_annotated_by_its_path_in_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.write("server/tests/a.mcp", "calculate expression=1\nexpect false\n");
    let run = sandbox.shell("sh", "cd server && mcpcli test demo tests").env("GITHUB_WORKSPACE", sandbox.path(""));
    run.env("GITHUB_ACTIONS", "true").run().exits(1).says("::error file=server/tests/a.mcp,line=2,");
}

#[test]
fn a_run_that_cannot_be_made_is_reported() {
    let sandbox = Sandbox::new();
    in_actions(&sandbox, "diff missing.json demo --junit report.xml").exits(2).says("::error title=mcpcli diff");
    assert!(read(&sandbox, "report.xml").contains("errors=\"1\""));
}

#[test]
fn a_baseline_accepts_one_break_and_no_other() {
    let sandbox = catalogues(json!([tool_with_limit(9)]), json!([tool_with_limit(5)]));
    let diff = |flags: &str| sandbox.run(&format!("diff old.json new.json --baseline known.json {flags}"));
    diff("").exits(2).says("--update-baseline");
    diff("--update-baseline").exits(0);
    diff("").exits(0).says("1 change in the baseline");
    assert_eq!(diff("--json").json()["items"][0]["changes"][0]["known"], true);

    sandbox.write("new.json", json!({"tools": [tool_with_limit(4)]}).to_string());
    diff("").exits(1).says("BREAKING");

    sandbox.write("new.json", sandbox.read("old.json"));
    diff("").exits(0).says("fixed diff-breaking: tool order");
    diff("--update-baseline").exits(0).prints("no changes\n");
}

#[test]
fn accepted_wording_hides_no_later_wording() {
    let described = |text: &str| json!([{"name": "order", "description": text}]);
    let sandbox = catalogues(described("one"), described("two"));
    let diff = |flags: &str| sandbox.run(&format!("diff old.json new.json --baseline known.json {flags}"));
    diff("--strict --update-baseline").exits(0);
    diff("--update-baseline").exits(0);
    diff("--strict").exits(0);
    sandbox.write("new.json", json!({"tools": described("three")}).to_string());
    diff("--strict").exits(1);
}

#[test]
fn a_report_never_replaces_a_catalogue() {
    let sandbox = catalogues(json!([{"name": "gone"}]), json!([]));
    let before = sandbox.read("old.json");
    sandbox.run("diff old.json new.json --junit old.json").exits(2);
    sandbox.run("diff missing.json old.json --junit old.json").exits(2);
    sandbox.run("diff old.json new.json --baseline old.json --update-baseline").exits(2);
    assert_eq!(sandbox.read("old.json"), before);
}
