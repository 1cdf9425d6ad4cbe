//! A server's questions, answered by flags: elicitation, sampling and roots, as requests and as `input_required`.

use crate::support::*;

/// Asks a question in each era's way, and checks that the same answer comes back. The tool's result is that answer.
fn asking(method: &'static str, params: Value, flags: &str) -> Outcome {
    let serve = |script: Script| {
        let params = params.clone();
        let ask = move |turn: &mut Turn| {
            if let Some(answer) = turn.question(method, params.clone()) {
                turn.result(text(&answer.to_string()))
            }
        };
        script.on("tools/call", ask).http()
    };
    let sandbox = Sandbox::new();
    sandbox.write("project/file", "");
    let run = |server: &Server| sandbox.run(format!("call {} echo {flags}", server.address).trim_end()).exits(0);
    let old = run(&serve(Script::legacy()));
    let new = run(&serve(Script::modern()));
    assert_eq!((&old.stdout, &old.stderr), (&new.stdout, &new.stderr));
    new
}

fn form(flags: &str) -> Outcome {
    let properties =
        json!({"seats": {"type": "integer", "minimum": 1}, "window": {"type": "boolean", "default": true}});
    let schema = json!({"type": "object", "properties": properties, "required": ["seats"]});
    asking("elicitation/create", json!({"message": "How many?", "requestedSchema": schema}), flags)
}

fn sampling() -> Value {
    json!({"messages": [{"role": "user", "content": {"type": "text", "text": "Name a colour."}}], "maxTokens": 9})
}

#[test]
fn a_form_is_filled_from_flags_and_defaults() {
    assert_eq!(form("--answer seats=2").json(), json!({"action": "accept", "content": {"seats": 2, "window": true}}));
}

#[test]
fn a_form_without_a_valid_answer_is_declined() {
    snapshot!(["", "--answer seats=0", "--accept-defaults"].map(|flags| form(flags).warns()));
}

#[test]
fn a_page_is_never_opened_without_a_terminal() {
    let visit = |url, flags| {
        let params = json!({"mode": "url", "message": "Sign in.", "url": url, "elicitationId": "1"});
        asking("elicitation/create", params, flags).warns()
    };
    let page = "https://pay.invalid/1";
    snapshot!(visit(page, ""), visit(page, "--answer url=accept"), visit("file:///page", "--answer url=accept"));
}

#[test]
fn sampling_gets_the_reply_given() {
    let answer = asking("sampling/createMessage", sampling(), "--sampling-reply teal").json();
    assert_eq!((&answer["role"], &answer["content"]), (&json!("assistant"), &json!({"type": "text", "text": "teal"})));
}

#[test]
fn sampling_without_a_reply_is_refused() {
    let legacy = Script::legacy().on("tools/call", |turn| {
        let answer = turn.ask("sampling/createMessage", sampling());
        turn.result(text(&answer["error"].to_string()));
    });
    let questions = json!({"q": {"method": "sampling/createMessage", "params": sampling()}});
    let modern =
        Script::modern().returning("tools/call", json!({"resultType": "input_required", "inputRequests": questions}));
    snapshot!(legacy.stdio().run(ECHO).warns(), modern.stdio().run(ECHO).fails(1, "unanswered"));
}

#[test]
fn only_the_roots_given_are_shared() {
    snapshot!(asking("roots/list", json!({}), "--root project"));
    let legacy = Script::legacy().on("tools/call", |turn| {
        let answer = turn.ask("roots/list", json!({}));
        turn.result(text(&answer["error"]["code"].to_string()));
    });
    assert_eq!(legacy.stdio().run(ECHO).warns().says("--root DIR").stdout, "-32601\n");
    let modern = Script::modern().on("tools/call", |turn| {
        if let Some(answer) = turn.question("roots/list", json!({})) {
            turn.result(text(&answer.to_string()))
        }
    });
    assert_eq!(modern.stdio().run(ECHO).warns().json(), json!({"roots": []}));
}

#[test]
fn roots_are_declared_only_when_given() {
    let server = Script::legacy().http();
    server.run("init SERVER").exits(0);
    server.run("init SERVER --root .").exits(0);
    let declares = |got: &Received| got.params()["capabilities"].get("roots").is_some();
    assert_eq!(Vec::from_iter(server.all("initialize").iter().map(declares)), [false, true]);
}

#[test]
fn each_round_has_a_new_id_the_same_arguments_and_only_the_last_state() {
    let script = Script::modern().on("tools/call", |turn| match turn.journal().count("tools/call") {
        1 => turn.result(json!({"resultType": "input_required", "requestState": "opaque ✓"})),
        2 => turn.result(json!({"resultType": "input_required", "inputRequests": {"q": {"method": "roots/list"}}})),
        _ => turn.proceed(),
    });
    let server = script.stdio();
    server.run("call SERVER echo text=hi --root .").prints("hi\n");
    let calls = server.all("tools/call");
    let states = Vec::from_iter(calls.iter().map(|call| call.params()["requestState"].as_str()));
    assert_eq!(states, [None, Some("opaque ✓"), None]);
    assert!(calls[0].id() != calls[1].id() && calls[1].id() != calls[2].id());
}

#[test]
fn a_mode_that_was_not_declared_is_invalid() {
    let script = Script::legacy().on("tools/call", |turn| {
        let answer = turn.ask("elicitation/create", json!({"mode": "voice", "message": "Agree?"}));
        turn.result(text(&answer["error"]["code"].to_string()));
    });
    assert_eq!(script.stdio().run("call SERVER echo --accept-defaults").exits(0).stdout, "-32602\n");
}

#[test]
fn a_page_is_not_asked_for_under_a_revision_without_modes() {
    let script = Script::speaking(&["2025-06-18"]).on("tools/call", |turn| {
        let answer =
            turn.ask("elicitation/create", json!({"mode": "url", "message": "Go.", "url": "https://a.invalid"}));
        turn.result(text(&answer["error"]["code"].to_string()));
    });
    let outcome = script.stdio().run("call SERVER echo --answer url=accept").exits(0).says("does not provide for");
    assert_eq!(outcome.stdout, "-32602\n");
}

#[test]
fn a_question_that_the_server_withdraws_gets_no_reply() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.send(json!({"jsonrpc": "2.0", "id": "gone", "method": "sampling/createMessage", "params": sampling()}));
        // The test makes a file once the question is on the screen, and another once it has been left.
        let folder = std::path::PathBuf::from(turn.got.params()["arguments"]["text"].as_str().unwrap());
        eventually("the question", || folder.join("asked").metadata().ok());
        turn.notify("notifications/cancelled", json!({"requestId": "gone"}));
        eventually("the prompt to be left", || folder.join("left").metadata().ok());
        turn.result(text("over"));
    });
    each([false, true], |is_kept| {
        let server = script.clone().http();
        let name = if is_kept { "@it" } else { "SERVER" };
        if is_kept {
            server.run("open SERVER --as it --idle 10s").exits(0);
        }
        let line = format!("call {name} echo text={}", server.sandbox.path("").display());
        let mut terminal = Terminal::start(server.command(&line).command);
        terminal.shows("reply (empty declines)>");
        server.sandbox.write("asked", "");
        terminal.shows("no longer applies").finish(CTRL_D);
        server.sandbox.write("left", "");
        terminal.shows("over").exits(0);
        if is_kept {
            server.run("close @it").exits(0);
        }
        assert_eq!(server.count("REPLY"), 0);
    });
}

#[test]
fn a_dumb_terminal_gets_its_prompt_on_stderr() {
    let script = Script::legacy().on("tools/call", |turn| {
        let answer = turn.ask("sampling/createMessage", sampling());
        turn.result(json!({"content": [answer["result"]["content"]]}));
    });
    let server = script.http();
    let run = server.sandbox.shell("sh", &format!("mcpcli call {} echo >out", server.address)).env("TERM", "dumb");
    Terminal::start(run.command).shows("reply (empty declines)>").press("teal\r").exits(0);
    assert_eq!(server.sandbox.read("out"), b"teal\n");
}

#[test]
fn sampling_with_tools_is_refused() {
    let script = Script::legacy().on("tools/call", |turn| {
        let mut request = sampling();
        request["toolChoice"] = json!({"mode": "required"});
        let answer = turn.ask("sampling/createMessage", request);
        turn.result(text(&answer["error"]["code"].to_string()));
    });
    assert_eq!(script.stdio().run("call SERVER echo --sampling-reply teal").warns().stdout, "-32602\n");
}

#[test]
fn a_server_that_waits_for_a_visit_is_given_time_and_its_page_is_shown_once() {
    let script = Script::modern().on("tools/call", |turn| {
        let page = json!({"mode": "url", "message": "Go.", "url": "https://a.invalid"});
        let questions = json!({"q": {"method": "elicitation/create", "params": page}});
        let round = turn.journal().count("tools/call");
        if round > 2 {
            turn.proceed();
            return;
        }
        turn.result(json!({"resultType": "input_required", "inputRequests": questions}));
    });
    let server = script.stdio();
    let paused = server.spawn_paused("call SERVER echo --answer url=accept");
    // The step of no length gives the command a turn, in which one that does not wait would send its third round.
    let paused = paused.after(&["inputResponses", "input_required"]).advance(0);
    assert_eq!(paused.recording().matches("tools/call").count(), 2);
    paused.jump().wait().warns();
    assert_eq!(server.count("tools/call"), 3);
}
