//! The verdicts of `check` and `test`.

use super::{MEASURED, answering, lines, listing, plain_tool, tool, with_parameter};
use crate::support::{Outcome, Sandbox, Script, Server, Value, each, json, mcpcli, text};

fn host(outcome: &Outcome, id: &str) -> Value {
    outcome.json()["hosts"].as_array().unwrap().iter().find(|host| host["id"] == id).unwrap().clone()
}

/// The first letter of each measured host's verdict. A slow start on a busy machine is not counted.
fn letters(outcome: &Outcome) -> String {
    let letter = |id: &str| {
        let host = host(outcome, id);
        let reasons = host["reasons"].as_array().unwrap();
        let is_only_slow = reasons.len() == 1 && reasons[0]["id"] == "slow-start";
        if is_only_slow { 'w' } else { host["verdict"].as_str().unwrap().chars().next().unwrap() }
    };
    MEASURED.map(letter).iter().collect()
}

/// Records one command, which is quicker than a live check and shows the same.
fn judge(server: &Server, command: &str) -> Outcome {
    server.run(&format!("{command} --record t.jsonl"));
    server.run("check --trace t.jsonl --json")
}

fn expect_verdicts(command: &str, cases: Vec<(&str, Script, &str)>) {
    each(cases, |(name, script, expected)| {
        let outcome = judge(&script.stdio(), command);
        assert_eq!(letters(&outcome), expected, "{name}: {:#}", outcome.json()["hosts"]);
    });
}

fn names(names: &[&str]) -> Script {
    listing(names.iter().map(|name| plain_tool(name)).collect())
}

#[test]
fn of_tools() {
    let arms = json!([{"properties": {"a": {"type": "string"}}, "required": ["a"]}, {"required": ["b"]}]);
    let described =
        |length| listing(vec![json!({"description": lines(length), "name": "t", "inputSchema": {"type": "object"}})]);
    let mut nulled = plain_tool("t");
    nulled["annotations"] = json!({"readOnlyHint": null});
    let cases = vec![
        ("plain", names(&["t"]), "wwwww"),
        ("dot", names(&["dot.ted"]), "ddwdd"),
        ("hyphen", names(&["hy-phen"]), "wdwww"),
        ("70 characters", names(&[&"n".repeat(70)]), "wwdwd"),
        ("130 characters", names(&[&"n".repeat(130)]), "bddwd"),
        ("collision", names(&["a.b", "a_b"]), "bdwbd"),
        ("bounds", listing(vec![with_parameter(json!({"type": "integer", "minimum": 1}))]), "wdwww"),
        ("boolean", listing(vec![with_parameter(json!(true))]), "wdbbw"),
        ("tuple", listing(vec![with_parameter(json!({"type": "array", "items": [{}]}))]), "bbwww"),
        ("root union", listing(vec![tool("t", json!({"type": "object", "anyOf": arms}))]), "dwwbw"),
        ("no root type", listing(vec![tool("t", json!({"properties": {}}))]), "bwbbw"),
        (
            "constructor",
            listing(vec![tool("t", json!({"type": "object", "properties": {"constructor": {}}}))]),
            "wwbww",
        ),
        (
            "odd parameter name",
            listing(vec![tool("t", json!({"type": "object", "properties": {"a[b]": {}}}))]),
            "bwwww",
        ),
        ("full-width value", listing(vec![with_parameter(json!({"type": "string", "enum": ["（a）"]}))]), "dwwww"),
        ("ellipsis", listing(vec![with_parameter(json!({"type": "string", "description": "a, b, …"}))]), "wwwww"),
        ("null hint", listing(vec![nulled]), "wwbbw"),
        ("3 KB description", described(3000), "wwwww"),
        ("20 KB description", described(20_000), "dwwww"),
    ];
    expect_verdicts("list SERVER tools", cases);
}

#[test]
fn of_results() {
    let dated = json!({"type": "object", "properties": {"at": {"type": "string", "format": "date-time"}}});
    let at = |time: &str| {
        let mut tool = plain_tool("t");
        tool["outputSchema"] = dated.clone();
        let mut result = text(&json!({"at": time}).to_string());
        result["structuredContent"] = json!({"at": time});
        listing(vec![tool]).returning("tools/call", result)
    };
    let beside =
        |words: &str, data: Value| answering(json!({"content": text(words)["content"], "structuredContent": data}));
    let cases = vec![
        ("number", answering(text("42")), "wwbww"),
        ("array", answering(text("[1, 2]")), "wwbww"),
        ("object", answering(text(r#"{"a": 1}"#)), "wwwww"),
        ("wrapped", beside("[1, 2]", json!({"result": [1, 2]})), "wwwww"),
        ("two versions", beside("FROM-TEXT", json!({"v": "FROM-STRUCTURED"})), "ddddw"),
        ("a summary", beside("Found 2 books.", json!({"books": ["Emma by Austen", "Dune by Herbert"]})), "wwddw"),
        ("a sentence", beside("It is sunny, at 22 degrees.", json!({"sky": "sunny", "degrees": 22.4})), "wwwww"),
        ("a time with no zone", at("2026-01-04T10:00:00"), "wwbbw"),
        ("structured only", answering(json!({"content": [], "structuredContent": {"a": 1}})), "wwbww"),
        ("null isError", answering(json!({"content": [], "isError": null})), "bwbbw"),
        ("a time", at("2026-01-04T10:00:00Z"), "wwwww"),
        ("45,000 characters", answering(text(&lines(45_000).replace(".\n", ". "))), "wddwd"),
        ("100,000 characters", answering(text(&lines(100_000))), "ddddd"),
        ("one long line", answering(text(&"x".repeat(100_000))), "dddbd"),
        ("200,000 characters", answering(text(&lines(200_000))), "bdddd"),
    ];
    expect_verdicts("call SERVER t", cases);
}

#[test]
fn what_only_a_stateless_result_carries_does_not_count_in_cline() {
    let icons = json!([{"src": format!("data:image/png;base64,{}", "A".repeat(9000))}]);
    let server = Script::modern().edit("tools/call", move |reply| {
        reply["result"]["_meta"]["io.modelcontextprotocol/serverInfo"] =
            json!({"name": "s", "version": "1", "icons": icons});
    });
    let outcome = judge(&server.stdio(), "call SERVER echo text=x");
    assert_eq!(outcome.json()["resultsJudged"], true);
    assert!(!host(&outcome, "cline")["reasons"].to_string().contains("long-result"));
}

#[test]
fn of_connections() {
    let pages = Script::legacy().on("tools/list", |turn| {
        let is_first = turn.journal().count("tools/list") == 1;
        turn.result(if is_first {
            json!({"tools": [plain_tool("a")], "nextCursor": "2"})
        } else {
            json!({"tools": [plain_tool("b")]})
        });
    });
    let banner = Script::legacy().once("server/discover", |turn| {
        turn.write("Listening\n");
        turn.proceed();
    });
    let instructed = Script::legacy().edit("initialize", |reply| reply["result"]["instructions"] = "Be brief.".into());
    expect_verdicts(
        "list SERVER tools",
        vec![
            ("pages", pages, "wwbwb"),
            ("banner", banner, "wwwwb"),
            ("no list", Script::legacy().on("tools/list", |turn| turn.error(-32603, "No")), "bbbbb"),
            ("instructions", instructed, "wwwwd"),
        ],
    );
}

#[test]
fn hosts_differ_on_http() {
    let boolean = listing(vec![with_parameter(json!(true))]).http();
    assert_eq!(letters(&judge(&boolean, "list SERVER tools")), "wdbbb");
    assert_eq!(letters(&judge(&Script::legacy().legacy_sse(), "list SERVER tools")), "wbwww");
    let is_ok = names(&["t"]).responding("notifications/initialized", 200, &[], "").http();
    assert_eq!(letters(&judge(&is_ok, "list SERVER tools")), "wbwww");
    assert_eq!(letters(&Script::modern().http().run("check SERVER --json")), "wbbbb");
    assert_eq!(letters(&Script::modern().stdio().run("check SERVER --json")), "wwbbb");
}

/// Judges the server's recording `t.jsonl`, in which all this time passes just before one event.
fn delayed(server: &Server, seconds: u64, is_late: impl Fn(&Value) -> bool) -> Outcome {
    let mut has_waited = false;
    let mut changed = String::new();
    for line in String::from_utf8(server.sandbox.read("t.jsonl")).unwrap().lines() {
        let mut event: Value = serde_json::from_str(line).unwrap();
        has_waited |= is_late(&event);
        if event["us"].is_number() {
            event["us"] = json!(if has_waited { seconds * 1_000_000 } else { 0 });
        }
        changed += &format!("{event}\n");
    }
    Sandbox::new().write("t.jsonl", changed).run("check --trace t.jsonl --json")
}

/// A recording in which this client waits for the first reply.
fn started_after(seconds: u64, client: &str) -> Outcome {
    let server = names(&["t"]).stdio();
    server.run("list SERVER tools --protocol 2025-11-25 --record t.jsonl").exits(0);
    let recorded = String::from_utf8(server.sandbox.read("t.jsonl")).unwrap();
    server.sandbox.write("t.jsonl", recorded.replace(r#""name":"mcpcli""#, &format!(r#""name":"{client}""#)));
    delayed(&server, seconds, |event| event["from"] == "server")
}

#[test]
fn of_a_slow_start() {
    for (seconds, expected) in [
        (0, "works works works"),
        (4, "works degraded works"),
        (12, "works degraded broken"),
        (35, "broken degraded broken"),
    ] {
        let outcome = started_after(seconds, "mcpcli");
        let verdicts =
            ["claude-code", "codex", "cline"].map(|id| host(&outcome, id)["verdict"].as_str().unwrap().to_owned());
        assert_eq!(verdicts.join(" "), expected, "after {seconds} s");
    }
}

/// A recording in which the reply to a call comes after this time.
fn answered_after(seconds: u64, reports_progress: bool) -> Outcome {
    let script = names(&["t"]).on("tools/call", move |turn| {
        if reports_progress {
            turn.progress(1, 2);
        }
        turn.result(text("At last."));
    });
    let server = script.stdio();
    server.run("call SERVER t --record t.jsonl").exits(0);
    delayed(&server, seconds, |event| event.to_string().contains("At last."))
}

#[test]
fn of_a_slow_call() {
    assert_eq!(letters(&answered_after(50, false)), "wwwww");
    assert_eq!(letters(&answered_after(70, false)), "wwwbb");
    assert_eq!(letters(&answered_after(70, true)), "wwwwb");
    let outcome = answered_after(310, false);
    assert_eq!(letters(&outcome), "wbwbb");
    assert_eq!(host(&outcome, "zed")["reasons"][0]["reason"], "a slow answer fails the call (limit 60 s)");
}

#[test]
fn a_question_is_lost_where_the_host_cannot_ask_it() {
    let script = Script::legacy().streaming().on("tools/call", |turn| {
        let form = json!({"type": "object", "properties": {"name": {"type": "string"}}});
        turn.ask("elicitation/create", json!({"message": "Who?", "requestedSchema": form}));
        turn.result(text("Hello."));
    });
    let outcome = judge(&script.http(), "call SERVER echo text=x --answer name=Al");
    let is_lost = |id| host(&outcome, id)["reasons"].to_string().contains("undeclared-request");
    assert_eq!(["claude-code", "gemini-cli", "chatgpt", "cursor"].map(is_lost), [false, true, true, false]);
}

#[test]
fn a_recording_shows_its_host() {
    for (client, id) in [
        ("gemini-cli-mcp-client", json!("gemini-cli")),
        ("Visual Studio Code - Insiders", json!("vscode")),
        ("opencoder", Value::Null),
    ] {
        assert_eq!(started_after(0, client).json()["recordedHost"], id);
    }
}

#[test]
fn the_rows_give_the_tools_the_reason_and_the_fix() {
    let tools = vec![
        plain_tool("t"),
        tool("bounded", json!({"type": "object", "properties": {"n": {"type": "integer", "maximum": 9}}})),
    ];
    let server = listing(tools).returning("tools/call", text("42")).http();
    server.run("call SERVER t --record t.jsonl").exits(0);
    server
        .run("check --trace t.jsonl")
        .exits(0)
        .says("claude-code     works\n")
        .says("codex           degraded  bounded: the model never sees bounds, patterns, formats or defaults (maximum); say them")
        .says("gemini-cli      broken    t: a result whose text is a bare number, or other JSON that is no object, fails the call; add structuredContent\n")
        .says("cursor          unknown   no known hazard; this host cannot be measured\n")
        .never_says("No tool was called");
    server.run("list SERVER --record u.jsonl").exits(0);
    server.run("check --trace u.jsonl").says("No tool was called");
}

#[test]
fn what_is_only_reported_says_so() {
    let server = listing((0..81).map(|number| plain_tool(&format!("t{number}"))).collect()).stdio();
    server.run("list SERVER --record t.jsonl").exits(0);
    server.run("check --trace t.jsonl --host cursor").exits(1).says("merge tools, or split the server (reported)");
    server.run("check --trace t.jsonl").says("chatgpt         unknown   takes only remote servers");
    server.run("check --trace t.jsonl --host chatgpt").exits(1).says("chatgpt         broken    a stdio server");
}

#[test]
fn only_a_broken_host_that_is_named_fails_the_run() {
    let server = answering(text("42")).http();
    server.run("call SERVER t --record t.jsonl").exits(0);
    server.run("check --trace t.jsonl --host codex,cursor").exits(0);
    for rules in ["", "--only jsonrpc-*", "--skip host-*"] {
        let outcome = server.run(&format!("check --trace t.jsonl --host codex,gemini-cli --json {rules}")).exits(1);
        assert_eq!((letters(&outcome).as_str(), &outcome.json()["ok"]), ("wwbww", &json!(false)));
    }
    server.run("check --trace t.jsonl --host gemini").exits(2).says("gemini-cli");

    server.sandbox.write("a.mcp", "list\n").write("b.mcp", "t\n");
    server.run("test SERVER").exits(0).never_says("gemini-cli");
    server.run("test SERVER --host codex").exits(0).says("codex  works");
    server.run("test SERVER --host gemini-cli --junit out.xml").exits(1).says("broken in gemini-cli");
    assert!(String::from_utf8(server.sandbox.read("out.xml")).unwrap().contains("Gemini CLI: broken"));
}

#[test]
fn test_tries_the_handshake_that_its_tests_did_not_need() {
    let server = Script::modern().stdio();
    server.sandbox.write("a.mcp", "list\n");
    assert_eq!(letters(&server.run("test SERVER --host gemini-cli --json").exits(1)), "wwbbb");
    server.run("test SERVER --host codex").exits(0).never_says("was not tried");
    server.run("test SERVER --host opencode --protocol 2026-07-28").exits(0).says("unknown   it needs initialize");
    server.run("test demo --host gemini-cli").exits(0).says("gemini-cli  works");
}

#[test]
fn a_tool_that_comes_late_is_lost_where_the_list_is_read_once() {
    let script = Script::legacy().on("tools/list", |turn| {
        let names: &[&str] = if turn.journal().count("tools/call") == 0 { &["t"] } else { &["t", "late"] };
        turn.result(json!({"tools": Vec::from_iter(names.iter().map(|name| plain_tool(name)))}));
    });
    let server = script.on("tools/call", |turn| {
        turn.notify("notifications/tools/list_changed", json!({}));
        turn.result(text("Done."));
    });
    let outcome = server.stdio().run("check SERVER --call t --json");
    assert_eq!(letters(&outcome), "wbwwb");
    assert_eq!(host(&outcome, "codex")["reasons"][0]["tools"], json!(["late"]));
}

#[test]
fn a_server_that_needs_the_shells_variables_fails_in_codex() {
    let script = Script::legacy().on("START", |turn| {
        if turn.variable("NEEDED").is_none() {
            turn.exit(1);
        }
    });
    let server = script.stdio();
    assert_eq!(letters(&server.command("check SERVER --json").env("NEEDED", "1").run()), "wbwww");
    assert_eq!(letters(&server.run("check SERVER --json -e NEEDED=1")), "wwwww");
}

#[test]
fn the_demo_is_broken_in_none() {
    let hosts = MEASURED.join(",");
    let calls = "--call 'calculate expression=6*7' --call get_time --call 'count_down steps=1 delay_ms=0'";
    let outcome = mcpcli(&format!("check demo {calls} --host {hosts} --only tool-* --json")).exits(0);
    assert_eq!(letters(&outcome), "wdwwd");
}
