//! `test`, and the language that it shares with the REPL.

mod files;
mod jq;
mod repl;
mod rules;
mod snapshots;

use std::sync::atomic::{AtomicU64, Ordering};

use crate::support::*;

const BIG: &str = "12345678901234567890123";

fn tool(name: &str) -> Value {
    json!({"name": name, "description": "A tool.", "inputSchema": {"type": "object"}})
}

/// An issue tracker whose ids are never the same twice. `mirror` returns its arguments, with every digit.
fn tracker(script: Script) -> Script {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1000);
    let mut get_issue = tool("get_issue");
    get_issue["inputSchema"] = json!({"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]});
    let script = script.tool(tool("create_issue")).tool(get_issue).tool(tool("delete_issue")).tool(tool("mirror"));
    script.on("tools/call", |turn| {
        let arguments = turn.got.params()["arguments"].clone();
        let issue = |id: u64| text(&json!({"id": id, "title": "Abc", "tags": ["new"]}).to_string());
        match (turn.got.params()["name"].as_str().unwrap(), arguments["id"].as_u64()) {
            ("create_issue", _) => turn.result(issue(NEXT_ID.fetch_add(1, Ordering::Relaxed))),
            ("get_issue", Some(id @ 1000..)) => turn.result(issue(id)),
            ("get_issue", Some(0)) => turn.error(-32602, "ids start at 1"),
            ("get_issue", _) => {
                turn.result(json!({"isError": true, "content": [{"type": "text", "text": "no issue here"}]}))
            }
            ("delete_issue", _) => {
                let form = json!({"type": "object", "properties": {"confirm": {"type": "boolean"}}});
                let asked = turn.question("elicitation/create", json!({"message": "Sure?", "requestedSchema": form}));
                if let Some(answer) = asked {
                    turn.result(text(&answer.to_string()));
                }
            }
            _ => turn.proceed(),
        }
    })
}

/// Runs one test.
fn run(server: &Server, test: &str, flags: &str) -> Outcome {
    server.sandbox.write("a.mcp", test);
    server.run(format!("test SERVER a.mcp {flags}").trim_end())
}

const ISSUES: &str = r#"# The life of an issue.
new = create_issue title=abc
get_issue id:=$new.id
expect .title == "Abc" # it's capitalised
expect .tags | length == 1
expect .id == $new.id and $last == . and ($result.content | length) == 1

get_issue id=999
expect error "no issue"
get_issue id=0
expect error "start at"
expect .code == -32602

delete_issue id:=$new.id --answer confirm=true
expect .content.confirm
delete_issue id:=($new.id + 1)
expect .action == "decline"

mirror plain=$new.id filter:={"$gt": 5} ids:=[$new.id, 1] word:=[$new.title | scan("[a-z]")][1]
expect . == {plain: "$new.id", filter: {"$gt": 5}, ids: [$new.id, 1], word: "c"}
reconnect
list
expect any(.tools[]; .name == "mirror") and $new.title == "Abc"
"#;

#[test]
fn a_test_passes_in_each_era_and_on_each_transport() {
    let outcomes =
        each([tracker(Script::legacy()).stdio(), tracker(Script::modern()).http()], |server| run(&server, ISSUES, ""));
    assert_eq!(outcomes[0].stderr, "");
    snapshot!(Vec::from_iter(outcomes.into_iter().map(|outcome| outcome.exits(0))));
}

#[test]
fn failures_read_like_a_compilers() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.stderr_first(&format!("handling {}\n", turn.got.params()["arguments"]));
        turn.proceed();
    });
    let server = tracker(script).stdio();
    let long = "x".repeat(70);
    for (name, assertion) in [
        ("equal", r#"expect .title == "abc""#),
        ("piped", "expect .tags | length == 0"),
        ("order", "expect .id > 5000"),
        ("other", r#"expect .tags[] | startswith("old")"#),
        ("long", &format!(r#"expect . == {{id: 1000, title: "{long}", tags: ["new"]}}"#)),
        ("nothing", "expect .tags[] | select(false)"),
        ("not-boolean", "expect .title"),
        ("broken", "expect .title + 1 == 2"),
        ("no-error", "expect error"),
        ("unexpected", "get_issue id=7"),
        ("wrong-error", "get_issue id=7\nexpect error \"forbidden\""),
    ] {
        server
            .sandbox
            .write(&format!("t/{name}.mcp"), format!("echo text=first\nget_issue id=1000\n{assertion}\nmirror\n"));
    }
    snapshot!(server.run("test SERVER t").exits(1));
    assert!(server.all("tools/call").iter().all(|call| call.params()["name"] != "mirror"));
}

#[test]
fn only_the_servers_own_refusal_is_an_expected_error() {
    let script = Script::legacy().on("tools/call", |turn| match turn.got.params()["arguments"]["text"].as_str() {
        Some("crash") => turn.exit(1),
        Some("hang") => {}
        _ => turn.proceed(),
    });
    let server = tracker(script).stdio();
    for (command, code) in [
        ("get_isue id=1", "unknown-name"),
        ("get_isue id=1 --no-validate", "unknown-name"),
        ("get_issue id=one", "invalid-arguments"),
        ("echo text=crash", "server-exited"),
        ("echo text=hang --timeout 50ms", "timeout"),
    ] {
        run(&server, &format!("list\n{command}\nexpect error\n"), "")
            .exits(1)
            .says("a.mcp:3:")
            .says(&format!("[{code}]"));
    }
    run(&server, "get_issue id=one --no-validate\nexpect error\n", "").exits(0);

    let unlisted = Script::legacy().on("tools/list", |turn| turn.error(-32603, "broken")).stdio();
    run(&unlisted, "echo\nexpect error\n", "").exits(1).says("not because the server refused it");
}

#[test]
fn json_and_junit_name_the_line_and_hold_no_secret() {
    let server = tracker(Script::legacy()).stdio();
    server.sandbox.write("b.mcp", "echo\n");
    let test = "mirror password=testing-secret-1 note='<b>'\nexpect .password == \"\"\n";
    let outcome = run(&server, test, "b.mcp --json --junit out.xml").exits(1).never_says("testing-secret-1");
    let report = outcome.json();
    assert_eq!((&report["summary"]["pass"], &report["tests"][0]["failure"]["line"]), (&json!(1), &json!(2)));
    assert_eq!(report["uncalledTools"], json!(["create_issue", "get_issue", "delete_issue"]));
    let junit = String::from_utf8(server.sandbox.read("out.xml")).unwrap();
    assert!(junit.contains(r#"tests="2""#) && junit.contains("a.mcp:2") && junit.contains("&lt;b&gt;"), "{junit}");
    assert!(!junit.contains("testing-secret-1"));
}

#[test]
fn frames_are_shown_for_the_line_that_asks() {
    run(&Script::legacy().stdio(), "echo text=one\necho text=two -v\necho text=three\n", "")
        .exits(0)
        .says("two")
        .never_says("one")
        .never_says("three");
}
