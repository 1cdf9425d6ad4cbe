//! The REPL on a pseudo-terminal.

use std::{os::unix::fs::PermissionsExt, sync::Arc};

use parking_lot::Mutex;

use super::{PROMPT, quit, repl_with, shop};
use crate::support::*;

/// Ctrl-U.
const ERASE: &str = "\x15";

fn repl(server: &Server) -> Terminal {
    repl_with(server, "")
}

/// A server of each era whose tool asks this question, and returns the answer.
fn asking(method: &'static str, params: Value) -> [Server; 2] {
    [Script::legacy(), Script::modern()].map(|script| {
        let params = params.clone();
        let ask = move |turn: &mut Turn| {
            if let Some(answer) = turn.question(method, params.clone()) {
                turn.result(text(&format!("got {answer}")))
            }
        };
        script.on("tools/call", ask).http()
    })
}

/// A server that can send a notification at any time, and the function that does so.
fn announcing(script: Script) -> (Server, impl Fn(&str, Value)) {
    let outbox = Arc::new(Mutex::new(None));
    let taken = outbox.clone();
    let server = script.streaming().once("GET", move |turn| {
        turn.open_stream();
        let (sender, notifications) = std::sync::mpsc::channel::<(String, Value)>();
        *taken.lock() = Some(sender);
        for (method, params) in notifications {
            turn.notify(&method, params);
        }
    });
    let announce = move |method: &str, params| {
        eventually("the GET stream", || outbox.lock().clone()).send((method.to_owned(), params)).unwrap();
    };
    (server.http(), announce)
}

#[test]
fn tab_completes_commands_tools_parameters_values_prompts_and_resources() {
    let server = shop(Script::modern()).http();
    let mut terminal = repl(&server);
    for (keys, line) in [
        ("desc\t", "describe"),
        ("describe sh\t", "describe ship"),
        ("call ec\tt\t", "call echo text="),
        ("sh\tcount=1 i\tp\tf\tt\t", "ship count=1 item=pear fragile=true"),
        ("ship count=1 item=pear t\t\t", "ship count=1 item=pear to.city="),
        ("read sh\t", "read shop://stock"),
        ("prompt r\tt\t", "prompt review tone="),
        ("log deb\t", "log debug"),
        ("help sh\t", "help ship"),
        ("expect ha\t", "expect handled"),
    ] {
        terminal.press(keys).at(&format!("{PROMPT} {line}")).press(ERASE).at(PROMPT);
    }
    terminal.press("ship item=\t").shows("apple  pear").press(ERASE);
    quit(&mut terminal);
    assert_eq!(server.count("completion/complete"), 0, "the server does not declare completions");
}

#[test]
fn tab_asks_the_server_with_the_arguments_so_far() {
    let server = shop(Script::modern())
        .capabilities(json!({"tools": {}, "prompts": {}, "completions": {}}))
        .returning("completion/complete", json!({"completion": {"values": ["warm and kind", "bad\u{1b}[2J"]}}))
        .http();
    let mut terminal = repl(&server);
    terminal.press("prompt review shop=x tone=w\t").at("scripted> prompt review shop=x tone='warm and kind'");
    quit(terminal.finish("\r").shows(r#"{ "shop": "x", "tone": "warm and kind" }"#));
    let asked = server.only("completion/complete");
    assert_eq!(asked.params()["ref"], json!({"type": "ref/prompt", "name": "review"}));
    assert_eq!(asked.params()["argument"], json!({"name": "tone", "value": "w"}));
    assert_eq!(asked.params()["context"], json!({"arguments": {"shop": "x"}}));
}

#[test]
fn a_dim_hint_shows_what_is_missing_and_is_not_sent() {
    let server = shop(Script::modern()).http();
    let mut terminal = repl(&server);
    terminal.press("ship").at("scripted> ship item=<apple|pear> count=<integer>");
    terminal.press(" item=pear").at("scripted> ship item=pear count=<integer>");
    assert!(terminal.raw().contains("\x1b[2m count=<integer>"));
    terminal.press(" count=2").at("scripted> ship item=pear count=2");
    quit(terminal.finish("\r").shows(r#"{ "item": "pear", "count": 2 }"#));
}

#[test]
fn a_call_that_lacks_parameters_asks_for_each() {
    let server = shop(Script::modern()).http();
    let mut terminal = repl(&server);
    terminal.answer(PROMPT, "ship fragile=true").answer("item>", "plum").answer("item>", "pear").answer("count>", "");
    terminal.answer("add>", "");
    quit(terminal.shows(r#"{ "fragile": true, "item": "pear", "count": 1 }"#));
    let screen = terminal.text();
    assert_snapshot(|| insta::assert_snapshot!(screen));
}

#[test]
fn json_goes_on_over_lines() {
    let server = Script::modern().http();
    let mut terminal = repl(&server);
    terminal.answer(PROMPT, "echo {").finish("\"text\": \"宽 wide\"\r").finish("}\r");
    quit(terminal.shows("\n宽 wide\n"));
}

#[test]
fn tab_keeps_the_quotes_of_a_parameter() {
    let schema = json!({"type": "object", "properties": {"gift wrap": {"type": "boolean"}}});
    let server = Script::modern().returning("tools/list", json!({"tools": [{"name": "pack", "inputSchema": schema}]}));
    let server = server.http();
    quit(repl(&server).press("pack g\tt\t").at("scripted> pack 'gift wrap'=true").press(ERASE));
}

#[test]
fn neither_tab_nor_the_hint_shows_a_credential() {
    let schema = json!({"properties": {"as": {"enum": ["sesame-seed", "guest"]}}, "required": ["as"]});
    let server = Script::modern().returning("tools/list", json!({"tools": [{"name": "go", "inputSchema": schema}]}));
    let server = server.http();
    let mut terminal = Terminal::start(server.command("repl SERVER --token sesame-seed").command);
    terminal.at(PROMPT).press("go").at("scripted> go as=<***|guest>").press(" as=\t").at("scripted> go as=guest");
    quit(terminal.press(ERASE));
    assert!(!terminal.raw().contains("sesame"));
}

#[test]
fn a_key_that_is_not_utf_8_drops_the_line_and_keeps_the_connection() {
    let server = Script::modern().http();
    let mut terminal = repl(&server);
    terminal.send(b"echo text=\xFC").says("not UTF-8").answer(PROMPT, "echo text=again");
    quit(terminal.shows("\nagain\n"));
}

#[test]
fn lines_that_are_typed_ahead_all_run() {
    let server = Script::modern().http();
    quit(repl(&server).press("echo text=one\recho text=two\r").shows("\none\n").shows("\ntwo\n"));
}

#[test]
fn ctrl_c_cancels_the_call_and_keeps_the_connection() {
    let server = Script::legacy().once("tools/call", |_| {}).stdio();
    let mut terminal = repl(&server);
    terminal.press("half a line").at("scripted> half a line").finish(CTRL_C).answer(PROMPT, "echo text=never");
    let call = server.wait_for("tools/call");
    terminal.press(CTRL_C).shows("cancelled; the tool may have run").answer(PROMPT, "echo text=again");
    quit(terminal.shows("\nagain\n"));
    assert_eq!(server.only("notifications/cancelled").params()["requestId"], *call.id());
    assert_eq!(server.count("START"), 1);
}

#[test]
fn ctrl_c_before_a_call_is_sent_raises_no_doubt() {
    let tool =
        json!({"name": "put", "inputSchema": {"type": "object", "properties": {"note": {}}, "required": ["note"]}});
    let server = Script::legacy().tool(tool).stdio();
    let mut terminal = repl(&server);
    terminal.answer(PROMPT, "echo text=first").shows("\nfirst\n");
    quit(terminal.answer(PROMPT, "put").at("  note>").finish(CTRL_C).shows("cancelled"));
    assert!(!terminal.text().contains("may have run"), "{}", terminal.text());
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_slow_start_has_a_spinner() {
    let server = Script::modern().on("*", |_| {}).http();
    Terminal::start(server.command("repl SERVER").command).shows("waiting for the server").press(CTRL_C).exits(130);
}

#[test]
fn progress_is_a_bar_that_goes_away() {
    let script = Script::legacy().on("tools/call", |turn| turn.progress(1, 4));
    let server = script.stdio();
    let mut terminal = repl(&server);
    terminal.answer(PROMPT, "echo").shows("25% 1/4").press(CTRL_C).shows("cancelled");
    quit(&mut terminal);
    assert!(!terminal.text().contains("25%"), "{}", terminal.text());
}

#[test]
fn a_notification_appears_above_a_half_typed_line() {
    let (server, announce) = announcing(Script::legacy());
    let mut terminal = repl(&server);
    terminal.press("echo text=ha").at("scripted> echo text=ha");
    announce("notifications/message", json!({"level": "error", "data": "disk full"}));
    terminal.shows("\n[error] disk full\nscripted> echo text=ha").finish("lf\r");
    quit(terminal.shows("\nhalf\n"));
    assert_eq!(terminal.text().matches("echo text=ha").count(), 1);
}

#[test]
fn the_catalogue_follows_the_server() {
    let script = Script::legacy().on("tools/list", |turn| match turn.journal().count("tools/list") {
        1 => turn.proceed(),
        _ => turn.result(json!({"tools": [{"name": "fresh", "inputSchema": {"type": "object"}}]})),
    });
    let (server, announce) = announcing(script);
    let mut terminal = repl(&server);
    announce("notifications/tools/list_changed", json!({}));
    terminal.shows("tools added: fresh; tools removed: echo").at(PROMPT).press("fre\t").at("scripted> fresh");
    quit(terminal.press(ERASE));
}

#[test]
fn a_form_is_asked_with_validation_and_defaults() {
    let properties =
        json!({"seats": {"type": "integer", "minimum": 1}, "window": {"type": "boolean", "default": true}});
    let schema = json!({"type": "object", "properties": properties, "required": ["seats"]});
    each(asking("elicitation/create", json!({"message": "How many?", "requestedSchema": schema})), |server| {
        let mut terminal = repl(&server);
        terminal.answer(PROMPT, "echo").shows("scripted asks: How many?");
        terminal.answer("seats>", "0").answer("seats>", "2").answer("window>", "");
        terminal.answer("[c]ancel:", "").answer("[c]ancel:", "e").answer("seats> 2", "1").answer("window> true", "");
        terminal.answer("[c]ancel:", "y");
        terminal.shows(r#"got {"action":"accept","content":{"seats":21,"window":true}}"#);
        terminal.answer(PROMPT, "echo").at("  seats>").finish(CTRL_D).shows(r#"got {"action":"decline"}"#);
        terminal.answer(PROMPT, "echo").at("  seats>").finish(CTRL_C).shows("cancelled");
        quit(&mut terminal);
    });
}

#[test]
fn a_page_is_opened_only_after_a_yes() {
    let page = "https://pay.invalid/1?a=b&c=d";
    let params = json!({"mode": "url", "message": "Pay.", "url": page, "elicitationId": "1"});
    each(asking("elicitation/create", params), |server| {
        let mut terminal = repl(&server);
        terminal.answer(PROMPT, "echo").shows(page).answer("Open it? [y/N]", "").shows(r#"got {"action":"decline"}"#);
        assert!(!server.sandbox.path("opened.env").exists());
        terminal.answer(PROMPT, "echo").answer("Open it? [y/N]", "y");
        assert_eq!(opened_page(&server.sandbox), page);
        quit(terminal.answer("done there.", "").shows(r#"got {"action":"accept"}"#));
    });
}

#[test]
fn a_one_shot_command_asks_the_user_to_be_the_model() {
    let message = json!({"role": "user", "content": {"type": "text", "text": "Name a colour."}});
    let params = json!({"systemPrompt": "Be brief.", "messages": [message], "maxTokens": 9});
    each(asking("sampling/createMessage", params), |server| {
        let mut terminal = Terminal::start(server.command(ECHO).command);
        terminal.shows("Be brief.").shows("Name a colour.").answer("declines)>", "teal");
        terminal.exits(0).shows(r#""role":"assistant","content":{"type":"text","text":"teal"}"#);
    });
}

#[test]
fn after_a_crash_reconnect_names_the_tools_that_changed() {
    let script = shop(Script::legacy())
        .once("tools/call", |turn| {
            turn.stderr("KeyError: 'text'\n");
            turn.exit(1);
        })
        .on("tools/list", |turn| {
            let mut reply = turn.answer();
            if turn.got.connection > 1 {
                reply["result"]["tools"][0]["description"] = json!("Mended.");
                reply["result"]["tools"][2]["name"] = json!("pong");
            }
            turn.reply(reply);
        });
    let server = script.stdio();
    let mut terminal = repl(&server);
    terminal.answer(PROMPT, "echo").shows("KeyError: 'text'").shows("`reconnect` starts it again");
    terminal
        .answer(PROMPT, "reconnect")
        .says("3 changes: BREAKING tool ping: removed tool echo: description changed tool pong: added");
    quit(terminal.answer(PROMPT, "echo text=mended").shows("\nmended\n"));
    assert_eq!(server.count("START"), 2);
}

#[test]
fn history_is_private_per_server_and_free_of_credentials() {
    let server = Script::modern().http();
    let start = |line: &str| Terminal::start(server.command(line).command);
    let mut first = start("repl SERVER --token given-on-the-command-line");
    for line in ["echo text=kept", "echo password=hunter2", "echo text=given-on-the-command-line"] {
        first.answer(PROMPT, line);
    }
    quit(&mut first);

    let folder = server.sandbox.path(".local/state/mcpcli/history");
    let file = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
    let saved = std::fs::read_to_string(&file).unwrap();
    assert_eq!(Vec::from_iter(saved.lines().filter(|line| !line.starts_with('#'))), ["echo text=kept"]);
    assert_eq!([folder, file].map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600]);

    let search = "\x12";
    let up = "\x1b[A";
    let mut second = start("repl SERVER");
    quit(second.at(PROMPT).press(search).press("kep").shows("echo text=kept").finish("\r").shows("\nkept\n"));
    let mut other = start("repl SERVER?other");
    quit(other.at(PROMPT).press(up).press("x").at("scripted> x").press(ERASE));
}
