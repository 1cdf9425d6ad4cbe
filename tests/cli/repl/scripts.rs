//! The REPL with a script on stdin.

use super::shop;
use crate::support::*;

const SCRIPT: &str = r#"# An order.
echo text='café au lait'   # a comment after a command

ship {
  "item": "pear",
  "count": 2
}
call ping
read \
  shop://stock
"#;

fn run(server: &Server, flags: &str, script: impl Into<Vec<u8>>) -> Outcome {
    server.command(format!("repl SERVER {flags}").trim_end()).stdin(script).run()
}

fn json_lines(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_script_runs_on_one_connection_however_it_was_saved() {
    let server = shop(Script::legacy()).http();
    for script in [SCRIPT.into(), SCRIPT.replace('\n', "\r").into()].into_iter().chain(windows_forms(SCRIPT)) {
        server.clear();
        run(&server, "", script)
            .prints("café au lait\n{\"item\":\"pear\",\"count\":2}\n{}\ncontents of shop://stock\n");
        assert_eq!(server.count("initialize"), 1);
    }
}

#[test]
fn a_script_that_is_not_text_or_not_finished() {
    let server = Script::modern().http();
    snapshot!(
        run(&server, "", b"echo text=a\necho text=caf\xe9\n".to_vec()).exits(2),
        run(&server, "", "echo text=a\necho {\n  \"text\": \"b\"\n").exits(2),
    );
}

#[test]
fn the_first_failure_ends_it_unless_it_keeps_going() {
    let server = shop(Script::modern()).on("resources/read", |turn| turn.error(-32603, "Broken")).http();
    let script = "echo text=a\nship count=1\nread shop://stock\necho text=b\n";
    snapshot!(run(&server, "", script).exits(2), run(&server, "--keep-going", script).exits(2));
    run(&server, "", "read shop://stock\necho text=b\n").exits(1).never_says("b\n");
}

#[test]
fn json_gives_one_line_for_each_command() {
    let server = shop(Script::legacy()).http();
    let commands = [
        "echo text='two\nlines'",
        "nonesuch",
        "list",
        "describe ship",
        "init",
        "prompt review",
        "raw tools/list",
        "ping",
        "last",
        "log debug",
        "frames off",
        "save out.json",
        "echo -o out.txt",
        "help",
        "reconnect",
    ];
    let lines = json_lines(&run(&server, "--json --keep-going", commands.join("\n# between\n\n")).exits(2));
    assert_eq!(lines.len(), commands.len());
    assert_eq!(lines[0], text("two\nlines"));
    assert_eq!(Vec::from_iter((0..lines.len()).filter(|at| lines[*at].get("error").is_some())), [1]);
    assert_eq!(lines[8]["last"][0]["message"]["method"], "ping");
}

#[test]
fn json_on_one_line_is_for_that_line_only() {
    let outcome = run(&Script::legacy().http(), "-q", "echo text=a --json\necho text=b\nreconnect --json\necho text=c");
    outcome.prints(&format!("{}\nb\n{{}}\nc\n", text("a")));
}

#[test]
fn each_line_runs_as_it_arrives() {
    let server = Script::modern().http();
    let mut repl = server.command("repl SERVER").spawn();
    repl.send("echo text=first\n");
    repl.wait_for("first");
    repl.send("quit\necho text=second\n");
    repl.wait().prints("first\n");
}

#[test]
fn help_frames_last_and_save() {
    let server = Script::legacy().http();
    let script = "help\necho text=a\nlast\nframes on\nping\nframes off\nping\nsave a.json\nsave a.txt\n";
    snapshot!(run(&server, "", script).exits(0));
    assert_eq!(serde_json::from_slice::<Value>(&server.sandbox.read("a.json")).unwrap(), text("a"));
    assert_eq!(server.sandbox.read("a.txt").trim_ascii_end(), b"a");
}

#[test]
fn the_log_level_and_the_last_result_outlast_a_reconnect() {
    let script = Script::legacy().capabilities(json!({"tools": {}, "logging": {}})).on("tools/call", |turn| {
        turn.notify("notifications/message", json!({"level": "debug", "data": turn.got.params()["arguments"]["text"]}));
        turn.proceed();
    });
    let server = script.stdio();
    let script = "echo text=a\nlog debug\necho text=b\nreconnect\nsave b.txt\necho text=c\n";
    run(&server, "", script).exits(0).never_says("[debug] a").says("[debug] b").says("[debug] c");
    assert_eq!(Vec::from_iter(server.all("logging/setLevel").iter().map(|got| got.connection)), [1, 2]);
    assert_eq!(server.sandbox.read("b.txt").trim_ascii_end(), b"b");
}

#[test]
fn after_a_failed_reconnect_a_line_gives_that_failure() {
    let script = Script::legacy().on("START", |turn| {
        if turn.got.connection > 1 {
            turn.stderr("SyntaxError: invalid syntax\n");
            turn.exit(1);
        }
    });
    let outcome = run(&script.stdio(), "--keep-going", "reconnect\necho text=a\n").exits(3);
    assert_eq!(outcome.stderr.matches("SyntaxError").count(), 2);
    outcome.says("nothing was sent, since the last reconnect failed").never_says("status 0");
}

#[test]
fn exit_quits() {
    let server = Script::legacy().stdio();
    run(&server, "", "exit\necho text=a\n").exits(0);
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn watch_shows_updates_between_commands() {
    let script = Script::legacy()
        .capabilities(json!({"tools": {}, "resources": {"subscribe": true}}))
        .returning("resources/subscribe", json!({}))
        .on("tools/call", |turn| {
            turn.notify("notifications/resources/updated", json!({"uri": "shop://stock"}));
            turn.proceed();
        });
    let server = script.stdio();
    let outcome = run(&server, "", "watch shop://stock\necho text=a\n").exits(0);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("a\n", "updated shop://stock\n"));
    assert_eq!(server.only("resources/subscribe").params()["uri"], "shop://stock");
}

#[test]
fn a_tool_named_like_a_command_of_the_repl() {
    let tools = json!({"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]});
    let server = Script::legacy().returning("tools/list", tools).stdio();
    server.command("repl SERVER").stdin("list\nping\n").run().exits(0).says("`call ping`");
}

#[test]
fn a_list_that_changed_while_it_was_read_is_read_again() {
    let script = Script::modern().once("tools/list", |turn| {
        let stale = json!({"name": "echo", "description": "Stale.", "inputSchema": {"type": "object"}});
        turn.notify("notifications/tools/list_changed", json!({}));
        turn.result(json!({"tools": [stale]}));
    });
    script
        .stdio()
        .command("repl SERVER")
        .stdin("describe echo\ndescribe echo\n")
        .run()
        .exits(0)
        .says("Returns its text.");
}

#[test]
fn a_script_whose_reader_has_left_fails_unless_it_had_finished() {
    let server = Script::legacy().stdio();
    let run_unread = |flags: &str, script: &str| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        server.clear();
        server.sandbox.write("script", script);
        let mut repl = server.command(&format!("repl SERVER {flags}"));
        let script = std::fs::File::open(server.sandbox.path("script")).unwrap();
        repl.command.stdin(script).stdout(writer).output().unwrap()
    };
    for flags in ["", "--keep-going", "--json"] {
        // Another test may hold the pipe open for a moment while it starts a process, so the script is a long one.
        let cut_short = run_unread(flags, &"echo text=a\n".repeat(1000));
        assert_eq!(cut_short.status.code(), Some(3));
        let stopped_at = format!("stopped before line {}", server.count("tools/call") + 1);
        assert!(String::from_utf8_lossy(&cut_short.stderr).contains(&stopped_at));
    }
    assert_eq!(run_unread("", "echo text=a\n\n# done\nquit\n").status.code(), Some(0));
}

#[test]
fn a_bad_line_says_what_the_lines_before_it_have_sent() {
    let server = Script::legacy().stdio();
    run(&server, "", "echo text=a\necho text=b\nnonesuch\n").exits(2).says("2 tool calls by earlier lines");
    run(&server, "", "ping\nnonesuch\n").exits(2).never_says("earlier lines");
}

#[test]
fn a_list_change_is_shown_after_a_reconnect_too() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.notify("notifications/tools/list_changed", json!({}));
        turn.proceed();
    });
    run(&script.stdio(), "", "reconnect\necho text=a\n").exits(0).says("changed the list of tools");
}
