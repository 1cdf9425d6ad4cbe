//! Every command against the demo server, which is built on rmcp and so shares no protocol code with the client.

use crate::support::*;

/// Runs a check in each revision, on stdio and on HTTP. It is given a runner that fills in `SERVER`.
fn everywhere(check: impl Fn(&dyn Fn(&str) -> Outcome, &str, &str)) {
    let demo = Demo::listen();
    for (server, transport) in [("demo", "stdio"), (&*demo.url, "http")] {
        for revision in REVISIONS {
            let run = |line: &str| mcpcli(&line.replace("SERVER", &format!("{server} --protocol {revision}")));
            check(&run, revision, transport);
        }
    }
}

#[test]
fn init_works_everywhere() {
    everywhere(|run, revision, transport| {
        let identity = run("init SERVER --json").exits(0).never_says("warning").json();
        assert_eq!(identity["protocolVersion"], revision);
        assert_eq!(identity["transport"], transport);
        assert_eq!(identity["serverInfo"]["name"], "mcpcli-demo");
        assert!(identity["capabilities"]["tools"].is_object() && identity["instructions"].is_string());
    });
}

#[test]
fn list_and_describe_work_everywhere() {
    let listing = mcpcli("list demo").stdout;
    everywhere(|run, _, _| {
        run("list SERVER").prints(&listing);
        assert_eq!(run("describe SERVER calculate --json").json()["inputSchema"]["required"], json!(["expression"]));
    });
}

#[test]
fn call_works_everywhere() {
    everywhere(|run, _, _| {
        run("call SERVER calculate expression='(1+2)*3'").prints("9\n");
        let counted = run("call SERVER count_down steps=2 delay_ms=1").exits(0).says("progress: 1/2 1 to go");
        assert_eq!(counted.stdout, "Counted down from 2. Lift-off!\n");
    });
}

#[test]
fn a_question_is_answered_wherever_the_revision_has_questions() {
    everywhere(|run, revision, _| {
        let outcome = run("call SERVER greet --answer name=Ada");
        if revision < "2025-06-18" {
            outcome.fails(1, "tool-error")
        } else {
            outcome.prints("Hello, Ada!\n")
        };
    });
}

#[test]
fn read_prompt_and_raw_work_everywhere() {
    everywhere(|run, _, _| {
        run("read SERVER 'demo://time/{timezone}' timezone=Asia/Tokyo").exits(0).says("in Asia/Tokyo");
        run("prompt SERVER explain topic=tides").exits(0).says("Explain tides to a beginner");
        assert_eq!(run("raw SERVER prompts/list").json()["prompts"][0]["name"], "explain");
    });
}

#[test]
fn doctor_finds_nothing_wrong_anywhere() {
    everywhere(|run, _, _| assert_eq!(run("doctor SERVER --json").exits(0).json()["diagnosis"], Value::Null));
}

#[test]
fn init() {
    let demo = Demo::listen();
    snapshot!(mcpcli("init demo").exits(0), mcpcli(&format!("init {} --protocol {LEGACY}", demo.url)).exits(0));
}

#[test]
fn list() {
    snapshot!(mcpcli("list demo"), mcpcli("list demo templates"));
}

#[test]
fn list_as_json_has_every_kind_or_the_one_asked_for() {
    let keys = |line| mcpcli(line).json().as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys("list demo --json"), ["tools", "resources", "resourceTemplates", "prompts"]);
    assert_eq!(keys("list demo templates --json"), ["resourceTemplates"]);
}

#[test]
fn describe() {
    snapshot!(["calculate", "count_down", "explain"].map(|name| mcpcli(&format!("describe demo {name}"))));
}

#[test]
fn read_and_prompt() {
    snapshot!(mcpcli("read demo demo://about"), mcpcli("prompt demo explain topic=tides level=expert"));
}

#[test]
fn a_tool_that_fails() {
    snapshot!(mcpcli("call demo calculate expression=1/0").fails(1, "tool-error"));
}

#[test]
fn a_missing_resource_in_each_era() {
    snapshot!([LEGACY, MODERN].map(|revision| mcpcli(&format!("read demo demo://no --protocol {revision}")).exits(1)));
}

#[test]
fn the_listener_refuses_other_hosts_and_origins() {
    let demo = Demo::listen();
    let init = |header| mcpcli(&format!("init {} -H '{header}'", demo.url)).fails(3, "host-guard");
    snapshot!(init("Host: other.invalid"), init("Origin: https://other.invalid"));
}

#[test]
fn a_port_that_is_taken() {
    let server = Script::modern().http();
    snapshot!(mcpcli(&format!("demo --listen {}", &server.origin["http://".len()..])).fails(3, "cannot-listen"));
}
