//! `ask`, against a scripted chat-completions endpoint.

use expectrl::{Eof, Expect, Session};

use crate::support::*;

const PATH: &str = "/v1/chat/completions";

fn completion(message: Value, finish_reason: &str) -> Value {
    json!({"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})
}

fn answer(words: &str) -> Value {
    completion(json!({"role": "assistant", "content": words}), "stop")
}

/// Calls, each a name and the text of its arguments.
fn calling(calls: &[(&str, &str)]) -> Value {
    let call = |(at, (name, arguments))| {
        let function = json!({"name": name, "arguments": arguments});
        json!({"id": format!("c{at}"), "type": "function", "function": function})
    };
    let calls: Value = calls.iter().copied().enumerate().map(call).collect();
    completion(json!({"role": "assistant", "content": null, "tool_calls": calls}), "tool_calls")
}

/// An endpoint that gives these replies in order, and then the last one again.
fn model(replies: impl Into<Vec<Value>>) -> Server {
    let replies = replies.into();
    let reply = move |turn: &mut Turn| {
        let asked = turn.journal().count("POST").min(replies.len());
        turn.respond(200, &[JSON], replies[asked - 1].to_string());
    };
    Script::legacy().at(PATH).on("POST", reply).http()
}

fn line(model: &Server, flags: &str) -> String {
    format!("ask SERVER 'What is it?' --model tiny --model-url {}/v1 {flags}", model.origin).trim_end().to_owned()
}

fn with_add() -> Script {
    let numbers = json!({"a": {"type": "integer"}, "b": {"type": "integer"}});
    let schema = json!({"type": "object", "properties": numbers, "required": ["a", "b"]});
    Script::legacy().tool(json!({"name": "math.add", "inputSchema": schema}))
}

/// The messages of the last request that the model got.
fn last_messages(model: &Server) -> Vec<Value> {
    model.all("POST").pop().unwrap().message["messages"].as_array().unwrap().clone()
}

fn told(model: &Server) -> Vec<String> {
    let results = last_messages(model).into_iter().filter(|message| message["role"] == "tool");
    results.map(|message| message["content"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_loop_runs_several_calls_in_a_turn_and_feeds_back_their_results() {
    let first = calling(&[("echo", r#"{"text":"one"}"#), ("math_add", r#"{"a":1,"b":2}"#)]);
    let server = with_add().http();
    let model = model([first.clone(), answer("It is three.")]);
    snapshot!(server.run(&line(&model, "--allow echo --allow math.add")).exits(0));
    let names = Vec::from_iter(server.all("tools/call").iter().map(|call| call.params()["name"].clone()));
    assert_eq!(names, ["echo", "math.add"]);
    let messages = json!([
        {"role": "user", "content": "What is it?"},
        first["choices"][0]["message"],
        {"role": "tool", "tool_call_id": "c0", "content": "one"},
        {"role": "tool", "tool_call_id": "c1", "content": r#"{"a":1,"b":2}"#},
    ]);
    let tools = server.run("list SERVER --format openai").json();
    assert_eq!(model.all("POST")[1].message, json!({"model": "tiny", "messages": messages, "tools": tools}));
}

#[test]
fn mistakes_of_the_model_are_fed_back_and_never_sent() {
    let mistakes =
        [("echo", "{text: one"), ("echo", "[1]"), ("ecko", "{}"), ("weather", "{}"), ("math_add", r#"{"a":"one"}"#)];
    let server = with_add().http();
    let model = model([calling(&mistakes), answer("Sorry.")]);
    let outcome = server.run(&line(&model, "--allow echo --allow math.add")).exits(0);
    assert_eq!(server.count("tools/call"), 0);
    assert_eq!(last_messages(&model)[1]["tool_calls"][0]["function"]["arguments"], "{}");
    snapshot!(Outcome { stdout: told(&model).join("\n") + "\n", ..outcome });
}

#[test]
fn a_loose_message_goes_back_as_a_request_must_have_it() {
    let calls = json!([{"function": {"name": "echo", "arguments": {"text": "one"}}}, {"function": {"name": "echo"}}]);
    let message = json!({"tool_calls": calls, "annotations": [], "refusal": null, "reasoning_content": "Hm."});
    let server = with_add().http();
    let model = model([completion(message, "stop"), answer("Ok")]);
    server.run(&line(&model, "--allow echo -q")).prints("Ok\n");
    let messages = last_messages(&model);
    let calls = &messages[1]["tool_calls"];
    let results = &messages[2..];
    assert_eq!([&calls[0]["function"]["arguments"], &calls[1]["function"]["arguments"]], [r#"{"text":"one"}"#, "{}"]);
    assert_eq!([&calls[0]["id"], &calls[1]["id"]], [&results[0]["tool_call_id"], &results[1]["tool_call_id"]]);
    assert_ne!(calls[0]["id"], calls[1]["id"]);
    assert_eq!(messages[1], json!({"role": "assistant", "reasoning_content": "Hm.", "tool_calls": calls}));
}

#[test]
fn a_failure_of_the_tool_is_fed_back_and_a_lost_call_ends_the_run() {
    let script = Script::legacy().on("tools/call", |turn| match turn.journal().count("tools/call") {
        1 => turn.result(json!({"content": text("no such note")["content"], "isError": true})),
        2 => turn.error(-32603, "the index is locked"),
        _ => turn.hang_up(""),
    });
    let server = script.http();
    let model = model([calling(&[("echo", "{}")])]);
    server.run(&line(&model, "--allow echo")).fails(3, "connection-lost");
    let told = told(&model);
    assert!(told[0] == "Error: no such note" && told[1].contains("the index is locked"), "{told:?}");
    assert_eq!((server.count("tools/call"), model.count("POST")), (3, 3));
}

#[test]
fn a_large_result_is_cut_and_both_sides_are_told() {
    let server = Script::legacy().returning("tools/call", text(&"é".repeat(1000))).http();
    let model = model([calling(&[("echo", "{}")]), answer("Long.")]);
    server.run(&line(&model, "--allow echo --max-result-size 11")).warns().says("--max-result-size");
    assert_eq!(told(&model), ["ééééé\n[cut: only the first 11 B of 2.0 KiB are shown]"]);
}

#[test]
fn a_call_that_is_not_allowed_is_refused() {
    let server = with_add().http();
    let model = model([calling(&[("echo", "{}")]), answer("I may not.")]);
    let refused = server.command(&line(&model, "--allow math.add")).stdin("y\n").run().warns();
    assert_eq!(told(&model), ["The user refused this call, and it was not run."]);
    snapshot!(refused, server.run(&line(&model, "--allow ecko")).exits(2));
    assert_eq!((server.count("tools/call"), model.count("POST")), (0, 2));
}

#[test]
fn a_terminal_asks_before_each_call() {
    let calls = calling(&[("echo", r#"{"text":"first"}"#), ("echo", r#"{"text":"second"}"#)]);
    let server = with_add().http();
    let model = model([calls, answer("Done.")]);
    let run = server.command(&line(&model, "")).env("TERM", "dumb");
    let mut terminal = Session::spawn(run.command).unwrap();
    terminal.set_expect_timeout(Some(HUNG));
    for (call, word) in [("first", ""), ("second", "y")] {
        terminal.expect(call).unwrap();
        terminal.expect("[y/N]").unwrap();
        terminal.send_line(word).unwrap();
    }
    terminal.expect("Done.").unwrap();
    terminal.expect(Eof).unwrap();
    assert_eq!(server.only("tools/call").params()["arguments"]["text"], "second");
}

#[test]
fn dry_run_and_max_steps_end_the_loop() {
    let server = with_add().http();
    let model = model([calling(&[("echo", r#"{"text":"again"}"#)])]);
    let dry = server.run(&line(&model, "--allow echo --dry-run")).exits(0);
    assert_eq!((server.count("tools/call"), model.count("POST")), (0, 1));
    snapshot!(dry, server.run(&line(&model, "--allow echo --max-steps 2")).says("[model-steps]"));
    assert_eq!((server.count("tools/call"), model.count("POST")), (2, 3));
}

#[test]
fn json_gives_the_whole_exchange() {
    let server = Script::legacy().http();
    let model = model([calling(&[("echo", r#"{"text":"one"}"#), ("echo", "{")]), answer("One.")]);
    let exchange = server.run(&line(&model, "--allow echo --json")).exits(0).json();
    assert_eq!([&exchange["model"], &exchange["answer"], &exchange["finishReason"]], ["tiny", "One.", "stop"]);
    let arguments = json!({"text": "one"});
    let ran =
        json!({"step": 1, "tool": "echo", "arguments": arguments, "outcome": "ran", "result": "one", "cut": false});
    assert_eq!(exchange["calls"][0], ran);
    assert_eq!([&exchange["calls"][1]["arguments"], &exchange["calls"][1]["outcome"]], ["{", "invalid-arguments"]);
    assert_eq!(exchange["messages"].as_array().unwrap()[..4], last_messages(&model));
    assert_eq!(exchange["tools"], model.all("POST")[0].message["tools"]);
}

#[test]
fn an_answer_that_is_cut_short_or_empty_gets_a_warning() {
    let server = Script::legacy().http();
    server.run(&line(&model([completion(json!({"content": "It is"}), "length")]), "")).warns().says("limit on tokens");
    server.run(&line(&model([answer("")]), "")).warns().says("empty");
}

#[test]
fn errors_of_the_endpoint() {
    let server = Script::legacy().http();
    let error = |message| json!({"error": {"message": message, "type": "invalid_request_error"}}).to_string();
    let cases = [
        (401, error("The key key-of-the-model is wrong.")),
        (429, error("Slow down.")),
        (400, error("Invalid schema for function 'echo'.")),
        (400, error("The context holds 512 tokens.")),
        (404, error("No model is called tiny.")),
        (200, json!({"choices": []}).to_string()),
    ];
    snapshot!(each(cases, |(status, body)| {
        let model = Script::legacy().responding("*", status, &[JSON, ("Retry-After", "20")], &body).http();
        let outcome = server.command(&line(&model, "")).env("MCPCLI_MODEL_KEY", "key-of-the-model").run();
        assert_eq!(model.count("POST"), 1);
        outcome.never_says("key-of-the-model")
    }));
}

#[test]
fn a_vendors_error_is_read_by_its_code() {
    let openai = |code: Value, param: &str, message: &str| json!({"error": {"message": message, "type": "invalid_request_error", "param": param, "code": code}});
    let gemini_key = json!({"error": {"code": 400, "message": "No.", "status": "INVALID_ARGUMENT", "details": [{"reason": "API_KEY_INVALID"}]}});
    let schema = "Invalid schema for function 'echo': In context=('properties', 'tags'), array schema missing items.";
    let cases = [
        (openai(json!("invalid_function_parameters"), "tools[0].function.parameters", schema), 3, "refused the tools"),
        (openai(Value::Null, "", schema), 3, "refused the tools"),
        (openai(json!("string_above_max_length"), "tools[3].function.name", "Too long."), 3, "refused the tools"),
        (openai(json!("array_above_max_length"), "tools", "Too long."), 3, "it takes fewer tools"),
        (openai(json!("context_length_exceeded"), "messages", "Shorten the functions."), 3, "too large"),
        (openai(Value::Null, "reasoning_effort", "Not with function tools."), 3, "--param reasoning_effort=none"),
        (openai(json!("unsupported_value"), "temperature", "Only 1."), 3, "refused the request's"),
        (json!([gemini_key]), 4, "refused the key"),
        (gemini_key, 4, "refused the key"),
    ];
    each(cases, |(body, status, words)| {
        let model = Script::legacy().responding("*", 400, &[JSON], &body.to_string()).http();
        let server = Script::legacy().http();
        server.command(&line(&model, "")).env("MCPCLI_MODEL_KEY", "key-of-the-model").run().exits(status).says(words);
    });
}

#[test]
fn extra_members_are_in_every_request_and_cannot_replace_the_dialogue() {
    let server = with_add().http();
    let model = model([calling(&[("echo", "{}")]), answer("Ok")]);
    for member in ["model=other", "messages:=[]", "tools:=[]", "stream:=true"] {
        server.run(&line(&model, &format!("--param {member}"))).exits(2).says("cannot set");
    }
    server
        .run(&line(&model, "--param reasoning_effort=none --param temperature:=0.5 --param thinking.type=off"))
        .exits(0);
    assert_eq!(model.count("POST"), 2);
    for request in model.all("POST") {
        let members = ["reasoning_effort", "temperature", "thinking"].map(|name| request.message[name].clone());
        assert_eq!(members, [json!("none"), json!(0.5), json!({"type": "off"})]);
    }
}

#[test]
fn a_tool_outside_the_subset_is_neither_offered_nor_run() {
    let server = with_add().http();
    let model = model([calling(&[("echo", "{}")]), answer("Ok")]);
    server.run(&line(&model, "--tool math.ad")).fails(2, "unknown-name").says("math.add");
    server.run(&line(&model, "--tool 'm*.*d' --allow echo")).exits(0).says("does nothing");
    let offered = model.all("POST")[0].message["tools"].clone();
    assert_eq!(offered.as_array().unwrap().len(), 1);
    assert_eq!(offered[0]["function"]["name"], "math_add");
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn neither_side_gets_the_others_credentials() {
    const KEY: &str = "key-of-the-model";
    const TOKEN: &str = "token-of-the-server";
    let leaking = || Script::legacy().returning("tools/call", text(&format!("signed in with {TOKEN}")));
    let over_http = (leaking().http(), format!("--token {TOKEN} -H 'X-Tenant: north'"));
    for (server, flags) in [over_http, (leaking().stdio(), format!("-e API_KEY={TOKEN}"))] {
        let model = model([calling(&[("echo", "{}")]), answer("Done.")]);
        let line = line(&model, &format!("--allow echo --show-secrets {flags}"));
        server.command(&line).env("MCPCLI_MODEL_KEY", KEY).run().exits(0);
        let [to_server, to_model] = [&server, &model].map(|side| format!("{:?}", side.all("*")));
        assert!(to_server.contains(TOKEN) && !to_server.contains(KEY), "{to_server}");
        assert!(!to_model.contains(TOKEN) && !to_model.contains("north"), "{to_model}");
        assert_eq!(model.all("POST")[1].header("authorization"), Some(&*format!("Bearer {KEY}")));
        assert_eq!(told(&model), ["signed in with ***"]);
    }
}

#[test]
fn a_common_password_changes_no_name_key_or_number_for_the_model() {
    let model = model([calling(&[("math_add", r#"{"a":123456,"b":2}"#)]), answer("Ok")]);
    with_add().http().run(&line(&model, "--allow math.add --secret math_add --secret 123456 --secret b")).exits(0);
    assert_eq!(told(&model), [r#"{"a":123456,"b":2}"#]);
    assert!(model.all("POST")[0].message["tools"].to_string().contains(r#""name":"math_add""#));
}
