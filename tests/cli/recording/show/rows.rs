//! What a row of `show` says, and `--filter`.

use super::*;

const TRACEBACK: &str = "Traceback (most recent call last):\n  File \"a.py\",  line 3\n\nKeyError: 'isbn'";

fn calls(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    let mut rows = lines_of(&sandbox.run(&format!("show rec --json {flags}")).exits(0).stdout);
    rows.retain(|row| row["type"] == "call");
    rows
}

fn page(sandbox: &Sandbox, flags: &str) -> String {
    sandbox.run(&format!("show rec --html page {flags}")).exits(0);
    String::from_utf8(sandbox.read("page")).unwrap()
}

fn call(recording: &mut Recording, id: u64, tool: &str, arguments: Value) {
    recording.request(id, "tools/call", json!({"name": tool, "arguments": arguments}));
}

/// One call of each kind.
fn library() -> Sandbox {
    let mut recording = Recording::new();
    let schema = json!({"type": "object", "properties": {"mean": {"type": "number"}}});
    recording.request(1, "tools/list", json!({}));
    recording.result(1, json!({"tools": [{"name": "search"}, {"name": "stats", "outputSchema": schema}]}));

    call(&mut recording, 2, "search", json!({"query": "Café noir", "limit": 2, "year": "1984", "tags": ["a"]}));
    recording.stderr("searching").wait(1);
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AAAA"});
    recording.result(2, json!({"content": [{"type": "text", "text": "2 books\nfound"}, image], "isError": false}));

    call(&mut recording, 3, "search", json!({"query": "x".repeat(500), "shelf": "top"}));
    recording.stderr(TRACEBACK);
    recording.result(3, json!({"content": [{"type": "text", "text": "no isbn\u{1b}[2J"}], "isError": true}));

    recording.call(4, "stats").result(4, json!({"content": [], "structuredContent": {"mean": null}}));

    call(&mut recording, 5, "erase", json!({"id": 7}));
    recording.message("server", json!({"id": "q", "method": "elicitation/create", "params": {"message": "Sure?"}}));
    recording.message("client", json!({"id": "q", "result": {"action": "accept", "content": {"sure": true}}}));
    recording.error(5);

    let question = json!({"method": "elicitation/create", "params": {"message": "Who?"}});
    recording.call(6, "lend").result(6, json!({"resultType": "input_required", "inputRequests": {"who": question}}));
    let answers = json!({"who": {"action": "accept", "content": {"name": "Ada"}}});
    recording.request(7, "tools/call", json!({"name": "lend", "inputResponses": answers})).result(7, text("lent"));

    recording.call(8, "export").stderr("waiting for the lock");
    recording.message("client", json!({"method": "notifications/cancelled", "params": {"requestId": 8}}));
    recording.saved()
}

#[test]
fn a_row_says_what_was_asked_and_what_came_of_it() {
    let sandbox = library();
    snapshot!(sandbox.run("show rec").exits(0), sandbox.run("show rec --json --filter id:4,5,6,7,8").exits(0));
    let failed = calls(&sandbox, "--filter id:3").remove(0);
    assert_eq!(failed["arguments"], json!({"query": "x".repeat(500), "shelf": "top"}));
    assert_eq!((&failed["result"]["isError"], &failed["stderr"]), (&json!(true), &json!(TRACEBACK)));

    let page = page(&sandbox, "");
    assert!(page.contains("stderr, 4 lines: KeyError"), "{page}");
    for part in ["shelf=top", "2 books found [image/png]", "Sure? → accept sure=true", "(output-mismatch)", TRACEBACK]
    {
        assert!(page.contains(part), "{part} in {page}");
    }
}

#[test]
fn json_still_has_each_line_of_stderr_and_each_defect_as_an_object() {
    let rows = lines_of(&library().run("show rec --json").stdout);
    let lines: Vec<_> = rows.iter().filter_map(|row| row["text"].as_str()?.strip_prefix("stderr: ")).collect();
    assert_eq!(lines.join("\n"), format!("searching\n{TRACEBACK}\nwaiting for the lock"));
    assert_eq!(rows.iter().filter(|row| row["type"] == "defect").count(), 1);
    assert_eq!(rows.last().unwrap()["tools"]["search"]["errors"], 1);
}

#[test]
fn a_filter_chooses_calls() {
    let sandbox = library();
    for (flags, ids) in [
        ("--filter tool:search", "2 3"),
        ("--filter 'tool:search tool:stats'", "2 3 4"),
        ("--filter 'tool:s* -status:ok'", "3"),
        ("--filter '-method:tools/*'", "\"q\""),
        ("--filter status:error", "3 5"),
        ("--filter status:defect,unanswered", "4 8"),
        ("--filter status:failed", "3 4 5 8"),
        ("--filter status:-32603", "5"),
        ("--filter slower:0.5s", "2"),
        ("--filter 'tool:search faster:500ms'", "3"),
        ("--filter 'CAFÉ books'", "2"),
        ("--filter '\"books café\"'", ""),
        ("--filter KeyError:", "3"),
        ("--filter error", "3"),
        ("--filter shelf=top", "3"),
        ("--filter sure?", "\"q\" 5"),
        ("--filter outputschema", "4"),
        ("--filter isbn --filter top --tool search --errors", "3"),
        ("--filter tool:stats --tool search", ""),
    ] {
        let found: Vec<String> = calls(&sandbox, flags).iter().map(|call| call["id"].to_string()).collect();
        assert_eq!(found.join(" "), ids, "{flags}");
    }
    sandbox.run("show rec --filter tools:search").exits(2).says("write tool:");
}

#[test]
fn a_filter_works_in_every_view() {
    let sandbox = library();
    let filter = "--filter 'tool:search status:error isbn'";
    let [text, script] = ["", "--script"].map(|view| sandbox.run(&format!("show rec {filter} {view}")).exits(0).stdout);
    for shown in [text, script, page(&sandbox, filter)] {
        assert!(shown.contains("shelf=top") && !shown.contains("noir") && !shown.contains("erase"), "{shown}");
    }
}

#[test]
fn text_is_found_however_json_has_escaped_it() {
    let sandbox = library();
    sandbox.write("rec", recorded(&sandbox).replace('é', r"\u00e9"));
    assert_eq!(calls(&sandbox, "--filter café").len(), 1);
}

#[test]
fn of_overlapping_calls_a_failure_has_the_stderr() {
    let stderr = |recording: &mut Recording| -> Vec<Value> {
        calls(&recording.saved(), "").iter().map(|call| json!([call["id"], call["stderr"]])).collect()
    };
    let both = || {
        let mut recording = Recording::new();
        recording.call(1, "a").call(2, "b");
        recording
    };
    assert_eq!(stderr(both().stderr("one").error(1).stderr("two").error(2)), [json!([1, "one"]), json!([2, "two"])]);
    assert_eq!(stderr(both().stderr("one").error(1).result(2, text(""))), [json!([1, "one"]), json!([2, null])]);
    assert_eq!(stderr(both().stderr("one").result(2, text("")).error(1)), [json!([2, "one"]), json!([1, "one"])]);
    assert_eq!(stderr(both().stderr("all").error(1).error(2)), [json!([1, "all"]), json!([2, "all"])]);
}

#[test]
fn a_call_that_outlasts_many_others_loses_none_of_its_stderr() {
    let mut recording = Recording::new();
    recording.call(1000, "slow");
    for id in 0..100 {
        recording.stderr(&format!("step {id}.")).call(id, "quick").result(id, text(""));
    }
    let shown = recording.result(1000, text("")).saved().run("show rec").stdout;
    assert!((0..100).all(|id| shown.matches(&format!("step {id}.")).count() == 1), "{shown}");
}

#[test]
fn follow_shows_the_stderr_of_a_call_that_hangs() {
    let sandbox = Recording::new().call(1, "stuck").stderr("waiting for the lock").saved();
    sandbox.command("show -f rec").spawn().wait_for("waiting for the lock");
}

#[test]
fn all_that_a_row_shows_of_an_unmasked_recording_is_masked() {
    let mut recording = Recording::new();
    let padded = format!("{} {SECRET}", "x".repeat(90));
    call(&mut recording, 1, "login", json!({"password": SECRET}));
    recording.stderr(&format!("trying {SECRET}"));
    recording.message("server", json!({"id": 1, "method": "elicitation/create", "params": {"message": SECRET}}));
    recording.message("client", json!({"id": 1, "result": {"action": "accept", "content": {"apiKey": "s3cond-key"}}}));
    recording.result(1, text(&padded));
    let sandbox = recording.saved();
    let [text, json] = ["", "--json"].map(|flags| sandbox.run(&format!("show rec {flags}")).exits(0).stdout);
    for shown in [text, json, page(&sandbox, "")] {
        assert!(!shown.contains("s3c") && shown.contains("trying ***"), "{shown}");
    }
    sandbox.run("show rec --show-secrets").says(&format!("password={SECRET}"));
}

#[test]
fn the_page_has_whole_frames_up_to_its_limit() {
    let tools: Vec<Value> = (0..600).map(|number| json!({"name": format!("tool-{number}")})).collect();
    let mut recording = Recording::new();
    recording.request(1, "tools/list", json!({})).result(1, json!({"tools": tools}));
    recording.call(2, "long").result(2, text(&format!("{} the end", "x".repeat(12_000))));
    let whole = page(&recording.saved(), "");
    assert!(whole.contains("tool-599") && whole.contains("x the end") && !whole.contains("is cut"));

    // Each level indents each of the numbers further.
    let deep = (0..100).fold(json!(vec![0; 200_000]), |inner, _| json!([inner]));
    recording.call(3, "deep").result(3, json!({"content": [], "structuredContent": deep}));
    let cut = page(&recording.call(4, "later").result(4, text("still here")).saved(), "");
    assert!(cut.contains("is cut") && cut.contains("still here") && cut.len() < 1 << 20);
}
