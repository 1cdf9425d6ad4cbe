//! The stderr under an error: that request's own, as it was written.

use crate::support::*;

/// A hook that logs, and then answers with a JSON-RPC error.
fn failing(log: &'static str) -> impl Fn(&mut Turn) + Send + Sync {
    move |turn| {
        turn.stderr_first(log);
        turn.error(-32603, "Internal error");
    }
}

fn logging(log: &'static str) -> impl Fn(&mut Turn) + Send + Sync {
    move |turn| {
        turn.stderr_first(log);
        turn.proceed();
    }
}

fn tool_error() -> Value {
    json!({"isError": true, "content": [{"type": "text", "text": "no"}]})
}

#[test]
fn every_action_shows_the_stderr_of_its_failed_request_and_no_other() {
    let cases = [
        ("tools/call", "call SERVER echo"),
        ("resources/read", "read SERVER x://a"),
        ("prompts/get", "prompt SERVER review"),
        ("acme/work", "raw SERVER acme/work"),
        ("acme/work", r#"raw SERVER --frame '{"jsonrpc":"2.0","id":9,"method":"acme/work"}'"#),
        ("tools/list", "list SERVER tools"),
    ];
    each(cases, |(method, line)| {
        let script = Script::legacy()
            .prompt(json!({"name": "review"}))
            .on(method, failing("own line, with no end"))
            .on("server/discover", logging("other: unknown method\n"))
            .on("initialize", logging("other: starting..."))
            .on("tools/list", logging("other: listing\n"));
        let outcome = script.stdio().run(line).fails(1, "rpc-internal-error");
        outcome.says("stderr: own line, with no end\n").never_says("other:");
    });
}

#[test]
fn an_earlier_call_is_not_blamed_for_an_error_or_a_crash() {
    let script = Script::legacy().on("tools/call", |turn| match turn.journal().count("tools/call") {
        1 => {
            turn.stderr_first("the first call's traceback\n");
            turn.result(tool_error());
        }
        2 => logging("a log line of the second\n")(turn),
        3 => turn.result(tool_error()),
        _ => turn.exit(1),
    });
    let outcome = script.stdio().command("repl SERVER --keep-going").stdin("echo\n".repeat(4)).run();
    assert_eq!(outcome.stderr.matches("[tool-error]").count(), 2, "{outcome}");
    assert_eq!(outcome.stderr.matches("the first call's traceback").count(), 1, "{outcome}");
    outcome.says("[server-exited]").never_says("of the second");
}

#[test]
fn every_round_of_a_call_counts_as_that_call() {
    let script = Script::modern().once("tools/call", |turn| {
        turn.stderr_first("round one\n");
        turn.result(json!({"resultType": "input_required", "requestState": "again"}));
    });
    let server = script.on("tools/call", failing("round two\n")).stdio();
    server.run(ECHO).exits(1).says("round one").says("round two");
}

#[test]
fn a_long_stderr_keeps_its_start_its_end_and_its_layout() {
    let frames: String = (1..=100).map(|number| format!("    at frame{number}\n")).collect();
    let log = format!("Error:  the cause\n\n\tby a tab \x1b[31m token-of-the-test\n{frames}the end\n");
    let script = Script::legacy().on("tools/call", move |turn| {
        turn.stderr_first(&log);
        turn.result(tool_error());
    });
    let server = script.stdio();
    let line = "call SERVER echo -e API_TOKEN=token-of-the-test";
    server
        .run(line)
        .exits(1)
        .says("  stderr: Error:  the cause\n\n          \tby a tab \\x1b[31m ***\n              at frame1\n")
        .says("… 64 lines left out\n")
        .says("    at frame100\n          the end\n");

    let outcome = server.run(&format!("{line} --json")).exits(1);
    let error: Value = serde_json::from_str(outcome.stderr.lines().last().unwrap()).unwrap();
    let text = error["error"]["evidence"][0]["text"].as_str().unwrap();
    assert!(text.starts_with("Error:  the cause\n\n\tby a tab \x1b[31m ***\n    at frame1\n"), "{outcome}");
}

#[test]
fn a_wide_line_is_not_wrapped_on_a_terminal() {
    let wide = "word ".repeat(60) + "end";
    let log = wide.clone();
    let script = Script::legacy().on("tools/call", move |turn| {
        turn.stderr_first(&format!("{log}\n"));
        turn.result(tool_error());
    });
    let server = script.stdio();
    let mut terminal = Terminal::start(server.command(ECHO).command);
    assert!(terminal.shows("hint:").exits(1).text().contains(&wide));
}
