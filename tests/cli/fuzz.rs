//! `fuzz`: what it finds, what it leaves alone, and what it is allowed to send.

use std::sync::Mutex;

use crate::support::*;

fn tool(name: &str, annotations: Value, properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
    let schema = json!({"type": "object", "properties": properties, "required": required});
    json!({"name": name, "inputSchema": schema, "annotations": annotations})
}

fn reader(name: &str, properties: Value) -> Value {
    tool(name, json!({"readOnlyHint": true}), properties)
}

fn writer(name: &str, properties: Value) -> Value {
    tool(name, json!({"readOnlyHint": false, "destructiveHint": false}), properties)
}

fn refusal(words: &str) -> Value {
    json!({"content": text(words)["content"], "isError": true})
}

fn data(value: Value) -> Value {
    json!({"content": [], "structuredContent": value})
}

/// A server whose `handler` gets each call's tool and arguments.
fn serving(tools: Vec<Value>, handler: impl Fn(&mut Turn, &str, &Value) + Send + Sync + 'static) -> Script {
    let mut script = Script::legacy();
    for tool in tools {
        script = script.tool(tool);
    }
    script.on("tools/call", move |turn| {
        let params = turn.got.params().clone();
        handler(turn, params["name"].as_str().unwrap(), &params["arguments"]);
    })
}

/// The tool `work`, which misbehaves when its text has an apostrophe.
fn with_bug(bug: impl Fn(&mut Turn) + Send + Sync + 'static) -> Script {
    let mut work = reader("work", json!({"text": {"type": "string"}}));
    work["inputSchema"]["properties"]["limit"] = json!({"type": "integer"});
    serving(vec![work], move |turn, _, arguments| {
        if arguments["text"].as_str().is_some_and(|text| text.contains('\'')) {
            bug(turn);
        } else {
            turn.result(text("done"));
        }
    })
}

fn only_finding(outcome: Outcome) -> Value {
    let report = outcome.exits(1).json();
    assert_eq!(report["findings"].as_array().unwrap().len(), 1, "{report}");
    report["findings"][0].clone()
}

fn arguments_sent(server: &Server, tool: &str) -> Vec<Value> {
    let calls = server.all("tools/call").into_iter().filter(|call| call.params()["name"] == tool);
    calls.map(|call| call.params()["arguments"].clone()).collect()
}

#[test]
fn each_kind_of_bug_is_found_with_the_smallest_call() {
    type Handler = fn(&mut Turn);
    let cases: [(&str, Handler); 7] = [
        ("exit", |turn| turn.exit(1)),
        ("exception", |turn| turn.error(-32603, "oops")),
        ("exception", |turn| turn.result(refusal("Cannot read properties of undefined (reading 'id')"))),
        ("exception", |turn| turn.result(refusal("Error executing tool work"))),
        ("stack-trace", |turn| turn.result(text("TypeError: no\n    at work (file:///server.js:1:2)"))),
        ("secret", |turn| turn.result(refusal("cannot reach https://example.invalid/?key=k7Qx2Vm9Tz4Lw8Rb"))),
        ("stray-stdout", |turn| {
            turn.write("working\n");
            turn.result(text("done"));
        }),
    ];
    each(cases, |(kind, bug)| {
        let server = with_bug(bug).stdio();
        let outcome = server.run("fuzz SERVER --json -e API_KEY=k7Qx2Vm9Tz4Lw8Rb").never_says("k7Qx2Vm9Tz4Lw8Rb");
        let finding = only_finding(outcome);
        assert_eq!((&finding["tool"], &finding["kind"]), (&json!("work"), &json!(kind)));
        assert_eq!(finding["calls"], json!([{"tool": "work", "arguments": {"text": "O'Brien"}}]));
        assert!(server.count("START") >= 2, "it was not confirmed on a fresh server");
    });
}

#[test]
fn an_exit_after_the_reply_is_laid_to_its_own_call() {
    let tools =
        vec![reader("work", json!({"text": {"type": "string"}})), reader("other", json!({"n": {"type": "integer"}}))];
    let script = serving(tools, |turn, _, arguments| {
        turn.result(text("done"));
        if arguments["text"] == "O'Brien" {
            turn.exit(1);
        }
    });
    let finding = only_finding(script.stdio().run("fuzz SERVER --json"));
    assert_eq!(finding["calls"], json!([{"tool": "work", "arguments": {"text": "O'Brien"}}]));
}

#[test]
fn an_exit_is_not_laid_to_the_call_that_only_took_an_id() {
    let tools = vec![writer("create_order", json!({})), reader("get_order", json!({"order_id": {"type": "string"}}))];
    // The server outlives the first reply on its first connection, so that the id has been used when it is seen to die.
    let script = serving(tools, |turn, name, arguments| {
        let is_first_connection = turn.journal().all("tools/call")[0].connection == turn.got.connection;
        turn.result(data(json!({"id": "order-4711"})));
        if arguments["order_id"] == "order-4711" || (name == "create_order" && !is_first_connection) {
            turn.exit(1);
        }
    });
    let finding = only_finding(script.stdio().run("fuzz SERVER create_order get_order --json"));
    assert_eq!(finding["calls"], json!([{"tool": "create_order", "arguments": {}}]));
}

#[test]
fn the_tools_description_and_a_units_range_lead_to_deeper_code() {
    let mut later = reader("later", json!({"when": {"type": "string"}, "month": {"type": "integer"}}));
    later["description"] = json!("Moves a date.\nArgs:\n    when: As YYYY-MM-DD.");
    for (name, trigger) in [("when", json!("2028-02-29")), ("month", json!(12))] {
        let expected = trigger.clone();
        let script = serving(vec![later.clone()], move |turn, _, arguments| {
            if arguments[name] == trigger { turn.error(-32603, "oops") } else { turn.result(text("done")) }
        });
        assert_eq!(only_finding(script.stdio().run("fuzz SERVER --json"))["calls"][0]["arguments"][name], expected);
    }
}

#[test]
fn a_value_error_that_the_sdk_hides_gets_advice() {
    let script = with_bug(|turn| {
        turn.stderr(
            "Traceback (most recent call last):\n  File \"server.py\", line 9, in work\nValueError: no quotes\n",
        );
        turn.result(refusal("Error executing tool work"));
    });
    script.stdio().run("fuzz SERVER").exits(1).says("raise ToolError");
}

#[test]
fn a_crash_satisfies_expect_error_only_by_its_text() {
    let server = with_bug(|turn| turn.result(refusal("Error executing tool work"))).stdio();
    server.sandbox.write("any.mcp", "work text=\"'\"\nexpect error\n");
    server.run("test SERVER any.mcp").exits(1).says("not a refusal");
    server.sandbox.write("named.mcp", "work text=\"'\"\nexpect error \"executing\"\n");
    server.run("test SERVER named.mcp").exits(0);
}

#[test]
fn a_hang_is_paid_for_once() {
    let server = with_bug(|_| {}).stdio();
    assert_eq!(only_finding(server.run("fuzz SERVER --json --timeout 2s"))["kind"], "hang");
    let hung = arguments_sent(&server, "work").into_iter().filter(|arguments| arguments["text"] == "O'Brien");
    assert_eq!(hung.count(), 2, "one call to see it, and one to confirm it");
}

#[test]
fn the_report_has_the_traceback_and_the_command() {
    let script = with_bug(|turn| {
        turn.stderr("Traceback (most recent call last):\n  File \"server.py\", line 9, in work\n    rows[0]\nIndexError: no row\n");
        turn.result(refusal("Error executing tool work"));
    });
    snapshot!(script.stdio().run("fuzz SERVER --seed 1 -n 20").exits(1));
}

#[test]
fn refusals_and_honest_words_about_errors_are_no_findings() {
    let results = [
        refusal("There is no such note."),
        refusal("Invalid regular expression: /(/: Unterminated group. Correct it and try again."),
        text("10:03 the worker failed: TypeError: no card\n    at charge (pay.js:31:9)"),
        text("job 17 failed: TypeError: no card\n    at charge (pay.js:31:9)"),
        text("Cannot read properties of undefined is a common error."),
    ];
    each(results, |result| {
        with_bug(move |turn| turn.result(result.clone())).stdio().run("fuzz SERVER").exits(0).says("No findings");
    });
    with_bug(|turn| turn.error(-32602, "Invalid text")).stdio().run("fuzz SERVER").exits(0);
}

#[test]
fn a_result_outside_its_schema_and_input_outside_its_bounds_are_findings() {
    let mut rate = reader("rate", json!({"stars": {"type": "integer", "minimum": 1, "maximum": 5}}));
    rate["outputSchema"] = json!({"type": "object", "properties": {"half": {"type": "integer"}}});
    let script = serving(vec![rate], |turn, _, arguments| match arguments["stars"].as_f64() {
        Some(stars) => turn.result(data(json!({"half": stars / 2.0}))),
        None => turn.result(refusal("Give a number.")),
    });
    let report = script.stdio().run("fuzz SERVER --json").exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(
        findings.iter().map(|finding| &finding["kind"]).collect::<Vec<_>>(),
        ["invalid-accepted", "output-schema"]
    );
    assert_eq!(findings[0]["calls"][0]["arguments"], json!({"stars": 6}));
}

#[test]
fn a_symptom_that_does_not_come_again_blames_no_call() {
    let script = Script::legacy().tool(reader("work", json!({}))).once("tools/call", |turn| turn.error(-32603, "busy"));
    let report = script.stdio().run("fuzz SERVER --json").exits(0).json();
    assert_eq!((&report["findings"], &report["unconfirmed"][0]["kind"]), (&json!([]), &json!("exception")));
}

#[test]
fn a_bug_that_needs_state_comes_with_the_calls_that_make_it() {
    let tools = vec![writer("add_note", json!({"title": {"type": "string"}})), reader("list_notes", json!({}))];
    let script = serving(tools, |turn, name, _| {
        let calls = turn.journal().all("tools/call");
        let mut own = calls.iter().filter(|call| call.connection == turn.got.connection);
        if name == "list_notes" && own.any(|call| call.params()["arguments"]["title"] == "") {
            turn.result(refusal("string index out of range"));
        } else {
            turn.result(text("done"));
        }
    });
    let calls = json!([{"tool": "add_note", "arguments": {"title": ""}}, {"tool": "list_notes", "arguments": {}}]);
    assert_eq!(only_finding(script.stdio().run("fuzz SERVER --all --json"))["calls"], calls);
}

/// Notes 1 and 2 are the user's. `renew_note` crashes on any note that exists.
fn notes() -> Script {
    let id = json!({"note_id": {"type": "integer"}});
    let tools = vec![
        reader("list_notes", json!({})),
        writer("create_note", json!({})),
        writer("renew_note", id.clone()),
        tool("delete_note", json!({}), id),
    ];
    let created = Mutex::new(100);
    serving(tools, move |turn, name, arguments| match name {
        "list_notes" => turn.result(data(json!({"notes": [{"id": 1}, {"id": 2}]}))),
        "create_note" => {
            let mut created = created.lock().unwrap();
            *created += 7;
            turn.result(data(json!({"id": *created, "parent_id": 1})));
        }
        "renew_note" if arguments["note_id"] == *created.lock().unwrap() => turn.error(-32603, "no date"),
        _ => turn.result(text("done")),
    })
}

#[test]
fn a_destructive_tool_gets_only_ids_that_this_run_made() {
    let server = notes().stdio();
    server.run("fuzz SERVER list_notes create_note delete_note").exits(0);
    let ids: Vec<i64> =
        arguments_sent(&server, "delete_note").iter().map(|sent| sent["note_id"].as_i64().unwrap()).collect();
    assert!(!ids.is_empty() && ids.iter().all(|id| (107..1000).contains(id)), "{ids:?}");
}

#[test]
fn only_read_only_tools_are_called_unless_others_are_asked_for() {
    let server = notes().stdio();
    server.run("fuzz SERVER").exits(0).says("echo, create_note, renew_note, delete_note");
    assert_eq!(server.count("tools/call"), arguments_sent(&server, "list_notes").len());
    server.run("fuzz SERVER list_note").fails(2, "unknown-name");
    Script::legacy().stdio().run("fuzz SERVER").fails(2, "usage").says("--all");
}

#[test]
fn a_configured_or_kept_server_needs_consent() {
    let server = notes().http();
    server.sandbox.write("team.json", json!({"mcpServers": {"notes": {"url": server.address}}}).to_string());
    server.run("fuzz notes --config team.json").fails(2, "usage").says("--yes");
    server.run("fuzz @notes").fails(2, "usage").says("--yes");
    assert_eq!(server.count("*"), 0);
    server.run("fuzz notes --config team.json --yes").exits(0);
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_seed_repeats_a_run_within_its_budget() {
    let run = |seed: u32| {
        let server = with_bug(|turn| turn.result(text("done"))).stdio();
        let report = server.run(&format!("fuzz SERVER --json -n 120 --seed {seed}")).exits(0).json();
        assert_eq!((&report["seed"], &report["calls"]), (&json!(seed), &json!(server.count("tools/call"))));
        arguments_sent(&server, "work")
    };
    let first = run(1);
    assert!((100..=120).contains(&first.len()), "{}", first.len());
    assert_eq!(first, run(1));
    assert_ne!(first, run(2));
}

#[test]
fn a_saved_test_fails_until_the_bug_is_fixed() {
    let server = notes().stdio();
    let finding = only_finding(server.run("fuzz SERVER --all --json --save found"));
    assert_eq!(finding["calls"][0]["tool"], "create_note");
    let saved = String::from_utf8(server.sandbox.read("found/renew_note-exception.mcp")).unwrap();
    assert!(saved.contains("$create_note.id") && saved.ends_with("expect handled\n"), "{saved}");
    server.run("test SERVER found").exits(1).says("no date");

    let fixed = Script::legacy().on("tools/call", |turn| match turn.got.params()["name"].as_str() {
        Some("create_note") => turn.result(data(json!({"id": 5}))),
        _ => turn.result(refusal("A new note cannot be renewed.")),
    });
    let fixed = fixed.tool(writer("create_note", json!({}))).tool(writer("renew_note", json!({}))).stdio();
    fixed.sandbox.write("found.mcp", saved);
    fixed.run("test SERVER found.mcp").exits(0);
}

#[test]
fn a_baseline_accepts_a_finding_and_junit_reports_one() {
    let server = with_bug(|turn| turn.error(-32603, "oops")).stdio();
    server.run("fuzz SERVER --junit fuzz.xml").exits(1);
    assert!(String::from_utf8(server.sandbox.read("fuzz.xml")).unwrap().contains(r#"failures="1""#));
    server.run("fuzz SERVER --baseline known.json --update-baseline").exits(0);
    server.run("fuzz SERVER --baseline known.json").exits(0).says("1 in the baseline");
}
