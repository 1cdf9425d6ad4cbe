//! What fails a test that asserts nothing.

use super::run;
use crate::support::*;

const TEST: &str = "echo text=a\necho text=odd\necho text=b\n";

/// A server that does something more in the call whose text is `odd`.
fn server_that(misbehave: impl Fn(&mut Turn) + Send + Sync + 'static) -> Server {
    let script = Script::legacy().on("tools/call", move |turn| {
        if turn.got.params()["arguments"]["text"] == "odd" { misbehave(turn) } else { turn.proceed() }
    });
    script.stdio()
}

fn noisy() -> Server {
    server_that(|turn| {
        turn.write("debug: here\n");
        turn.proceed();
    })
}

#[test]
fn stray_stdout_stops_the_file_at_its_call() {
    let server = noisy();
    snapshot!(run(&server, TEST, "").exits(1));
    assert_eq!(server.count("tools/call"), 2);
}

#[test]
fn a_rule_that_no_defect_shows_is_traced_to_its_call() {
    let image = json!({"content": [{"type": "image", "mimeType": "image/png", "data": "not base64!"}]});
    let server = server_that(move |turn| turn.result(image.clone()));
    run(&server, TEST, "").exits(1).says("a.mcp:2:").says("[content-base64]").says(r#"echo {"text":"odd"}"#);
}

#[test]
fn a_crash_fails() {
    let server = server_that(|turn| {
        turn.stderr("Traceback\n");
        turn.exit(1);
    });
    run(&server, TEST, "").exits(1).says("a.mcp:2:").says("[server-exited]").says("Traceback");
}

#[test]
fn a_result_must_fit_its_schema_and_an_uncalled_tool_is_not_judged() {
    let schema = json!({"type": "object"});
    let typed = json!({"name": "typed", "inputSchema": schema, "outputSchema": schema});
    let invalid = json!({"name": "invalid", "inputSchema": {"type": "object", "required": 5}});
    let server = Script::legacy().tool(typed).tool(invalid).stdio();
    run(&server, "echo\n", "").exits(0);
    run(&server, "echo\ntyped\n", "").exits(1).says("a.mcp:2:").says("[tool-output-matches]");
    run(&server, "invalid\n", "").exits(1).says("inputSchema.required");
}

#[test]
fn a_rule_can_be_skipped_or_its_finding_accepted() {
    let server = noisy();
    run(&server, TEST, "--skip 'stdio-*'").exits(0);
    run(&server, TEST, "--skip nonesuch").exits(2);
    run(&server, TEST, "--baseline known.json --update-baseline").exits(0);
    run(&server, TEST, "--baseline known.json").exits(0).says("3 commands").says("1 finding in the baseline");
    run(&server, "echo\n", "--baseline known.json").exits(0).says("fixed stdio-stdout-clean");
}

#[test]
fn updating_keeps_the_findings_of_tests_that_were_left_out_or_stopped() {
    let server = noisy();
    let sandbox = &server.sandbox;
    sandbox.write("noisy/a.mcp", TEST);
    sandbox.write("quiet/b.mcp", "echo\n");
    sandbox.write("ci/known.json", r#"{"version": 2, "findings": []}"#);
    let test = |rest: &str| server.run(format!("test SERVER --baseline ci/known.json {rest}").trim_end());
    let baseline = || String::from_utf8(sandbox.read("ci/known.json")).unwrap();
    test("--update-baseline").exits(0);
    let known = baseline();
    assert!(known.contains(r#""../noisy/a.mcp""#) && !known.contains("b.mcp"), "{known}");

    test("quiet").exits(0).never_says("fixed");
    test("quiet --update-baseline").exits(0);
    assert_eq!(baseline(), known);

    sandbox.write("noisy/a.mcp", format!("echo\nexpect false\n{TEST}"));
    test("--update-baseline").exits(1);
    assert_eq!(baseline(), known);

    sandbox.write("noisy/a.mcp", "echo\n");
    test("./noisy/a.mcp --update-baseline").exits(0);
    assert!(!baseline().contains("stdio-stdout-clean"));
}
