//! What goes to stdout, to stderr and to files: content types, `--json`, `-o`, `-v`, colour and control characters.

mod files;
mod reports;
mod streams;

use crate::support::*;

const CONTROLS: &str = "a\x1b]0;title\x07\x1b[2J\u{9b}b";

fn returning(result: Value) -> Server {
    Script::legacy().returning("tools/call", result).http()
}

fn image(base64: &str) -> Value {
    json!({"type": "image", "mimeType": "image/png", "data": base64})
}

#[test]
fn every_content_type() {
    let content = json!([
        {"type": "text", "text": "words"},
        image("iVBORw=="),
        {"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="},
        {"type": "resource", "resource": {"uri": "file:///a.txt", "text": "embedded"}},
        {"type": "resource", "resource": {"uri": "file:///a.pdf", "mimeType": "application/pdf", "blob": "JVBERg=="}},
        {"type": "resource_link", "uri": "file:///b.txt", "name": "b", "mimeType": "text/plain"},
    ]);
    snapshot!(returning(json!({"content": content})).run(ECHO).exits(0));
}

#[test]
fn structured_content_alone_and_beside_text() {
    let results = [json!([]), text("It is mild.")["content"].take(), text(r#"{"celsius":18}"#)["content"].take()];
    snapshot!(
        results.map(|content| returning(json!({"content": content, "structuredContent": {"celsius": 18}})).run(ECHO))
    );
}

#[test]
fn piped_text_is_unchanged_and_ends_in_one_newline() {
    returning(text(&format!("  {CONTROLS}\r\n\té "))).run(ECHO).prints(&format!("  {CONTROLS}\r\n\té \n"));
    returning(text("ended\n")).run(ECHO).prints("ended\n");
}

#[test]
fn json_keeps_key_order_and_every_digit() {
    const RESULT: &str = r#"{"z":1,"content":[],"structuredContent":{"b":9007199254740993,"a":1.10,"c":1e400}}"#;
    let script = Script::legacy().on("tools/call", |turn| {
        turn.reply(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{RESULT}}}"#, turn.got.id()));
    });
    script.stdio().run("call SERVER echo --json").prints(&format!("{RESULT}\n"));
}

#[test]
fn with_json_a_failure_is_the_last_line_of_stderr() {
    let server = Script::legacy().on("tools/call", |turn| turn.error(-32603, "broken")).http();
    let lost = Script::legacy().at("/other").http();
    let outcomes = [
        server.run("call SERVER echo --json").exits(1),
        server.run("call SERVER ecko --json").exits(2),
        lost.run("call ORIGIN/mcp echo --json").exits(3),
    ];
    for outcome in &outcomes {
        let last: Value = serde_json::from_str(outcome.stderr.lines().last().unwrap()).unwrap();
        assert!(["code", "message", "hint"].iter().all(|key| last["error"][key].is_string()), "{outcome}");
        assert_eq!(outcome.stdout, "");
    }
    snapshot!(outcomes);
}

#[test]
fn binary_content_is_saved_or_piped() {
    let server = returning(json!({"content": [image("iVBORw=="), image("AAEC")]}));
    snapshot!(server.run("call SERVER echo -o plot.png").exits(0));
    assert_eq!(server.sandbox.read("plot.png"), b"\x89PNG");
    assert_eq!(server.sandbox.read("plot-2.png"), [0, 1, 2]);
    assert_eq!(server.run("call SERVER echo -o -").stdout_bytes, b"\x89PNG\0\x01\x02");
}

#[test]
fn a_name_of_our_choosing_never_replaces_a_file() {
    let server = returning(json!({"content": [image("AAEC")]}));
    server.sandbox.write("out/result-1.png", "earlier");
    server.run("call SERVER echo -o out").exits(0);
    assert_eq!(server.sandbox.read("out/result-1.png"), b"earlier");
    assert_eq!(server.sandbox.read("out/result-2.png"), [0, 1, 2]);
}

#[test]
fn text_is_saved_exactly() {
    let server = Script::legacy().http();
    assert_eq!(server.run("call SERVER echo text=hi -o out.txt").exits(0).stdout, "");
    assert_eq!(server.sandbox.read("out.txt"), b"hi");
}

#[test]
fn an_error_does_not_replace_the_file() {
    let server = returning(json!({"content": [{"type": "text", "text": "no"}], "isError": true}));
    server.sandbox.write("out.txt", "earlier");
    server.run("call SERVER echo -o out.txt").fails(1, "tool-error");
    assert_eq!(server.sandbox.read("out.txt"), b"earlier");
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_the_call() {
    let server = Script::legacy().http();
    server.run("call SERVER echo -o absent/out.txt").fails(2, "file");
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn content_that_is_not_base64() {
    snapshot!(returning(json!({"content": [image("***")]})).run("call SERVER echo -o out.png").fails(3, "bad-message"));
}

#[test]
fn verbose_shows_frames() {
    snapshot!(Script::legacy().stdio().run("call -v SERVER echo text=hi --protocol 2025-11-25").exits(0));
}

#[test]
fn very_verbose_adds_heads_and_sse_lines() {
    let script = Script::modern().on("server/discover", |turn| {
        turn.write(format!(": hello\nid: 1\ndata: {}\n\n", turn.answer()));
    });
    snapshot!(script.http().run("init -vv SERVER --protocol 2026-07-28").exits(0));
}

#[test]
fn the_stderr_of_a_server_is_shown_only_under_verbose() {
    let server = Script::modern().on("START", |turn| turn.stderr("warming up\n")).stdio();
    server.run(ECHO).prints("hi\n");
    assert_eq!(server.run("call SERVER echo text=hi -v").says("! stderr: warming up").stdout, "hi\n");
}

#[test]
fn progress_and_log_messages_go_to_stderr_unless_quiet() {
    let script = Script::legacy().capabilities(json!({"tools": {}, "logging": {}})).on("tools/call", |turn| {
        turn.progress(1, 2);
        for level in ["debug", "info", "error"] {
            turn.notify("notifications/message", json!({"level": level, "logger": "db", "data": "a line"}));
        }
        turn.proceed();
    });
    let server = script.stdio();
    snapshot!(server.run(ECHO), server.run("call SERVER echo --log-level info"));
    assert_eq!(server.only("logging/setLevel").params()["level"], "info");
    server.run("call SERVER echo undeclared=1 -q").prints("echo\n");
}

#[test]
fn colour_follows_each_stream_and_no_color() {
    let server = Script::legacy().http();
    let on_terminal = server.command("list SERVER -v").run_on_terminal();
    assert!(on_terminal.stdout.contains("\x1b[") && !on_terminal.stderr.contains('\x1b'), "{on_terminal}");
    server.command("list SERVER").env("NO_COLOR", "1").run_on_terminal().says("echo").never_says("\x1b");
    server.run("list SERVER --color always").says("\x1b[");
}

#[test]
fn a_terminal_is_shown_control_characters_and_does_not_obey_them() {
    let server = returning(text(CONTROLS));
    snapshot!(["", " --json"].map(|flag| {
        let outcome = server.command(&format!("call SERVER echo{flag}")).env("NO_COLOR", "1").run_on_terminal();
        outcome.never_says("\x1b").never_says("\u{9b}")
    }));
}

#[test]
fn names_errors_and_frames_carry_no_control_characters() {
    let schema = json!({"type": "object", "properties": {CONTROLS: {"description": CONTROLS, "enum": [CONTROLS]}}});
    let script = Script::legacy()
        .tool(json!({"name": CONTROLS, "description": CONTROLS, "inputSchema": schema}))
        .tool(json!({"name": "odd", "title": CONTROLS, "inputSchema": schema}))
        .on("START", |turn| {
            turn.stderr(&format!("{CONTROLS}\n"));
            turn.write(format!("{CONTROLS}\n"));
        })
        .edit("initialize", |reply| {
            reply["result"]["serverInfo"]["name"] = json!(CONTROLS);
            reply["result"]["instructions"] = json!(CONTROLS);
        })
        .on("tools/call", |turn| {
            turn.notify("notifications/message", json!({"level": "error", "data": CONTROLS}));
            turn.error(-32000, CONTROLS);
        });
    let server = script.stdio();
    for line in ["init", "list", "doctor"].map(|command| format!("{command} SERVER")).into_iter().chain(
        ["describe SERVER odd", "call SERVER echo -vv", "call SERVER echo --json", "call SERVER absent"]
            .map(String::from),
    ) {
        let outcome = server.command(&line).env("NO_COLOR", "1").run_on_terminal().says("title");
        outcome.never_says("\x1b").never_says("\x07").never_says("\u{9b}");
    }
}

#[test]
fn a_reader_that_leaves_ends_the_command_quietly() {
    returning(text(&"line\n".repeat(100_000))).command(ECHO).head(5).run().prints("line\n");
}

#[test]
fn every_page_of_a_list_is_read() {
    let script = Script::legacy().on("tools/list", |turn| {
        let tools = |name| json!([{"name": name, "inputSchema": {"type": "object"}}]);
        turn.result(match turn.got.params()["cursor"].as_str() {
            None => json!({"tools": tools("first"), "nextCursor": ""}),
            Some("") => json!({"tools": [], "nextCursor": "last"}),
            Some(_) => json!({"tools": tools("last")}),
        });
    });
    script.http().run("list SERVER").prints("tools (2)\n  first\n  last\n");
}
