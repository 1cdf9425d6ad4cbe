//! `call --host`.

use super::{MEASURED, answering, lines, listing, plain_tool, with_parameter};
use crate::support::{Script, json, mcpcli, text};

#[test]
fn each_model_gets_the_result_in_its_hosts_form() {
    let result = json!({"content": [{"type": "text", "text": "1"}], "structuredContent": {"result": 1.0}});
    let server = answering(result).http();
    let run = |host: &str| server.run(&format!("call SERVER t --host {host}"));
    run("claude-code").prints("{\"result\":1}\n");
    run("codex").exits(0).says("\nOutput:\n{\"result\":1.0}\n");
    run("gemini-cli").prints("<untrusted_context>\n1\n</untrusted_context>\n");
    run("opencode").prints("1\n");
    run("cline").prints("{\"content\":[{\"type\":\"text\",\"text\":\"1\"}],\"structuredContent\":{\"result\":1}}\n");
    assert_eq!(server.count("tools/call"), MEASURED.len());
}

#[test]
fn a_result_that_the_host_rejects_fails_and_is_shown() {
    let server = answering(text("4217")).http();
    server.run("call SERVER t --host gemini-cli").fails(1, "host-failure").says("add structuredContent").says("4217");
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_tool_that_the_host_loses_is_not_called() {
    let server = listing(vec![plain_tool("other"), with_parameter(json!(true))]).http();
    server.run("call SERVER other --host opencode").fails(1, "host-failure").says("it was not sent");
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn a_long_result_is_cut() {
    let server = answering(text(&lines(60_000).replace('a', "é"))).http();
    for (host, length) in MEASURED.into_iter().zip([2000, 11_400, 40_000, 38_000, 8400]) {
        let outcome = server.run(&format!("call SERVER t --host {host} --json")).exits(0).says("a long result is cut");
        let got = outcome.json()["content"][0]["text"].as_str().unwrap().chars().count();
        assert!(got.abs_diff(length) < length / 8, "{host} passed on {got} characters");
    }
}

#[test]
fn the_server_is_greeted_as_the_host_greets_it() {
    let greeting = |flags: &str| {
        let server = answering(text("ok")).stdio();
        server.run(&format!("call SERVER t {flags}")).exits(0);
        (server.count("server/discover"), server.only("initialize").message["params"].clone())
    };
    let client_info = json!({"name": "@cline/core", "version": "0.0.0"});
    assert_eq!(
        greeting("--host cline"),
        (0, json!({"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client_info}))
    );
    let (probes, params) = greeting("--host codex");
    assert_eq!((probes, &params["protocolVersion"]), (1, &json!("2025-06-18")));
    assert_eq!(greeting("--host opencode").1["capabilities"], json!({}));
    assert_eq!(greeting("--host opencode --root .").1["capabilities"], json!({"roots": {}}));
}

#[test]
fn the_server_gets_the_hosts_environment() {
    let names = ["PLAIN", "MY_KEY", "LOGIN", "OTEL_X", "GIVEN_TOKEN", "GEMINI_CLI"];
    let script = Script::legacy().on("tools/call", move |turn| {
        let present: Vec<&str> = names.into_iter().filter(|name| turn.variable(name).is_some()).collect();
        turn.result(text(&format!("<{}>", present.join(" "))));
    });
    let server = script.stdio();
    let expected = [
        "<PLAIN MY_KEY LOGIN GIVEN_TOKEN>",
        "<GIVEN_TOKEN>",
        "<PLAIN OTEL_X GIVEN_TOKEN GEMINI_CLI>",
        "<PLAIN MY_KEY LOGIN OTEL_X GIVEN_TOKEN>",
        "<PLAIN MY_KEY LOGIN OTEL_X GIVEN_TOKEN>",
    ];
    for (host, variables) in MEASURED.into_iter().zip(expected) {
        let command = server.command(&format!("call SERVER echo text=x --host {host} -e GIVEN_TOKEN=1"));
        let command =
            command.env("PLAIN", "1").env("MY_KEY", "1").env("LOGIN", "https://me:word@localhost").env("OTEL_X", "1");
        command.env("GIVEN_TOKEN", "0").run().exits(0).says(variables);
    }
}

#[test]
fn it_needs_a_measured_host_and_a_connection_of_its_own() {
    mcpcli("call demo get_time --host zed").fails(2, "usage").says("not measured");
    mcpcli("list @kept --host codex").fails(2, "usage").says("a connection of its own");
    mcpcli("call @kept get_time --host codex").fails(2, "usage").says("a connection of its own");
}
