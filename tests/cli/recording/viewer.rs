//! `show -i`, on a pseudo-terminal.

use std::io::Write;

use nix::sys::signal::Signal;

use super::{VERSION_1, with_fixture};
use crate::support::*;

const LEAVE_SCREEN: &str = "\x1b[?1049l\x1b[?25h";
const START: &str = r#"{"run":"a","kind":"start","version":1,"time":"2026-10-01T09:00:00Z"}
{"run":"a","kind":"open","us":0,"conn":1,"transport":"stdio","server":"MODE=test python 'my server.py'"}
"#;

fn line(ms: u64, kind: &str, members: &str) -> String {
    format!("{{\"run\":\"a\",\"kind\":\"{kind}\",\"us\":{},\"conn\":1,{members}}}\n", ms * 1000)
}

fn request(ms: u64, id: u64, tool: &str, arguments: Value) -> String {
    let message =
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
    line(ms, "frame", &format!(r#""from":"client","json":{message}"#))
}

fn reply(ms: u64, id: u64, text: &str, is_error: bool) -> String {
    let result = json!({"content": [{"type": "text", "text": text}], "isError": is_error});
    line(ms, "frame", &format!(r#""from":"server","json":{}"#, json!({"jsonrpc": "2.0", "id": id, "result": result})))
}

fn stderr(ms: u64, text: &str) -> String {
    text.lines().map(|text| line(ms, "stderr", &format!(r#""text":{}"#, json!(text)))).collect()
}

fn with_failure() -> Sandbox {
    let traceback = r#"Tool 'mean' raised an exception
Traceback (most recent call last):
  File "/home/ada/statistics/.venv/lib/python3.13/site-packages/sdk/tools.py", line 213, in run
    return await tool(**arguments)
           ^^^^^^^^^^^^^^^^^^^^^^^
  File "stats.py", line 9, in mean
    return sum(of) / len(of)
           ~~~~~~~~^~~~~~~~~
ZeroDivisionError: division by zero"#;
    let lines = [
        request(100, 1, "mean", json!({"of": [1, 2]})),
        reply(104, 1, "1.5", false),
        request(200, 2, "mean", json!({"of": [], "label": "it's empty"})),
        stderr(201, traceback),
        reply(230, 2, "Error executing tool mean", true),
        request(2000, 3, "report", json!({})),
        reply(4500, 3, "Two lines\nof a Café's report", false),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("rec", START.to_owned() + &lines.concat());
    sandbox
}

fn view(sandbox: &Sandbox, flags: &str) -> Terminal {
    Terminal::start(sandbox.command(&format!("show -i {flags}")).command)
}

fn append(sandbox: &Sandbox, text: &str) {
    std::fs::File::options().append(true).open(sandbox.path("rec")).unwrap().write_all(text.as_bytes()).unwrap();
}

/// The screens after each of some keys, as the snapshot that is named after the test.
macro_rules! screens {
    ($terminal:expr, $(($keys:expr, $awaited:expr)),+ $(,)?) => {{
        let screens = [$(format!("[{}]\n{}", $keys.escape_debug(), $terminal.press($keys).whole_screen($awaited))),+];
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots"));
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(screens.join("\n\n")));
    }};
}

#[test]
fn a_failure_leads_to_its_traceback_and_to_a_command() {
    let sandbox = with_failure();
    let mut terminal = view(&sandbox, "rec");
    screens!(
        terminal,
        ("", "1/4"),
        ("e", "stderr  9 lines"),
        ("\r", "Tab section"),
        ("-", "▸ stderr"),
        ("t", "expect error"),
        ("c", "mcpcli call"),
    );
    terminal.press("y").shows("copied");
    assert!(terminal.raw().contains("\x1b]52;c;bWNwY2xpIGNhbGwg"));
    terminal.press("\r").exits(0);
    let command =
        r#"mcpcli call mean '{"of":[],"label":"it'\''s empty"}' --no-validate -e MODE=test -- python 'my server.py'"#;
    assert!(
        terminal.raw().split_once(LEAVE_SCREEN).unwrap().1.ends_with(&format!("{command}\r\n")),
        "{:?}",
        terminal.raw()
    );
}

#[test]
fn every_kind_of_row_is_shown_at_any_size() {
    let sandbox = with_fixture();
    let mut terminal = view(&sandbox, "rec");
    screens!(
        terminal,
        ("", "node notes.js"),
        ("/token expired\r", "n next"),
        ("\r", "Tab section"),
        ("?", "half a page")
    );
    terminal.press("qq");
    for (columns, rows) in [(1, 1), (7, 3), (30, 8)] {
        terminal.resize(columns, rows).press("j\r\t-+q");
    }
    terminal.resize(160, 50).shows("node notes.js").shows("was killed by SIGKILL").press("q").exits(0);
}

#[test]
fn a_filter_applies_as_it_is_typed_and_a_search_moves() {
    let sandbox = with_failure();
    let mut terminal = view(&sandbox, "rec");
    screens!(
        terminal,
        ("ftool:me", "filter: tool:me*"),
        ("an slower:x", "slower:x "),
        ("\x17\x01\x0bslower:10ms\r", "Esc drop it"),
        ("/CAFÉ\r", "n next"),
    );
    terminal.press("\x1b").shows("Esc drop it").press("\x1b").shows("4/4").press("q").exits(0);
}

#[test]
fn the_flags_are_the_first_filter() {
    let sandbox = with_failure();
    view(&sandbox, "rec --tool mean --errors").shows("1/1").shows("ZeroDivisionError").press("\x1b").shows("3/4");
}

#[test]
fn a_live_recording_is_followed_through_all_that_befalls_it() {
    let sandbox = Sandbox::new();
    let mut terminal = view(&sandbox, "rec -f");
    terminal.shows("waiting");
    sandbox.write("rec", START.to_owned() + &request(1, 1, "slow", json!({})));
    terminal.shows("… slow").shows("following");
    let done = reply(900, 1, "done at last", false);
    append(&sandbox, &done[..40]);
    append(&sandbox, done[40..].trim_end());
    terminal.shows("✓ slow").shows(r#""text": "done at last""#);

    std::fs::rename(sandbox.path("rec"), sandbox.path("old")).unwrap();
    sandbox
        .write("rec", (START.to_owned() + &request(1, 1, "later", json!({}))).replace(r#""run":"a""#, r#""run":"b""#));
    terminal.shows("… [2] later").shows("2 calls").press("gj").shows(r#""text": "done at last""#);

    sandbox.write("rec", "");
    terminal.shows("No traffic yet").press("q").exits(0);
}

#[test]
fn with_no_file_it_follows_one_saved_recording_after_another() {
    let sandbox = Sandbox::new();
    let tap = |id| {
        let ping = format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "ping"}));
        sandbox.command("tap --save demo").stdin(ping).run().exits(0);
    };
    tap(1);
    let mut terminal = view(&sandbox, "");
    terminal.shows("1 call");
    tap(2);
    terminal.shows("2 calls").shows("[2] ping").press("q").exits(0);
}

#[test]
fn a_declined_probe_is_no_failure_and_a_refused_handshake_is() {
    let exchange = |id: u64, method: &str, answer: &str| {
        let asked = format!(r#""from":"client","json":{{"jsonrpc":"2.0","id":{id},"method":"{method}"}}"#);
        let answered = format!(r#""from":"server","json":{{"jsonrpc":"2.0","id":{id},{answer}}}"#);
        line(id, "frame", &asked) + &line(id, "frame", &answered)
    };
    let discovered = exchange(1, "server/discover", r#""result":{}"#);
    let unknown = exchange(1, "server/discover", r#""error":{"code":-32601,"message":"no"}"#);
    let refused = exchange(2, "initialize", r#""error":{"code":-32022,"message":"no"}"#);
    let failure = request(3, 3, "mean", json!({})) + &reply(4, 3, "empty", true);
    for (probe, heading) in [(discovered, "3 calls, 1 failed"), (unknown, "3 calls, 2 failed")] {
        let sandbox = Sandbox::new();
        sandbox.write("rec", [START, &probe, &refused, &failure].concat());
        let mut terminal = view(&sandbox, "rec");
        terminal.whole_screen(heading);
        terminal.press("q").exits(0);
    }
}

#[test]
fn the_command_of_any_round_repeats_the_whole_call() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("call demo greet --answer name=Ada --record rec").exits(0);
    for (key, place) in [("g", " 1/2"), ("G", " 2/2")] {
        let mut terminal = view(&sandbox, "rec");
        terminal.press("ftool:greet\r").whole_screen("Esc drop it");
        terminal.press(key).whole_screen(place);
        let raw = terminal.press("c").shows("mcpcli call").press("\r").exits(0).raw();
        let command = &raw[raw.rfind("mcpcli call greet").unwrap()..];
        sandbox.shell("sh", command.trim_end()).run().exits(0).prints(&first.stdout);
    }
}

#[test]
fn the_command_starts_the_server_in_its_own_directory() {
    let sandbox = Sandbox::new();
    sandbox.write("project/serve.sh", format!("exec '{}' demo", env!("CARGO_BIN_EXE_mcpcli")));
    sandbox.run("call calculate expression=6*7 --cwd project --record rec -- sh serve.sh").prints("42\n");
    let mut terminal = view(&sandbox, "rec");
    terminal.press("ftool:calculate\r").whole_screen("Esc drop it");
    let raw = terminal.press("c").shows("mcpcli call").press("\r").exits(0).raw();
    let command = &raw[raw.rfind("mcpcli call calculate").unwrap()..];
    sandbox.shell("sh", command.trim_end()).run().exits(0).prints("42\n");
}

#[test]
fn rows_beyond_those_in_memory_are_found_and_read() {
    let padding = "x".repeat(60);
    let call =
        |id| request(id, id, "echo", json!({"n": padding})) + &reply(id, id, &format!("{id} {padding}"), id == 7);
    let sandbox = Sandbox::new();
    sandbox.write("rec", START.to_owned() + &(1..=8000).map(call).collect::<String>());
    let mut terminal = view(&sandbox, "rec");
    terminal.press("G").shows("8001/8001").press("E").shows("8/8001").shows("→ request #7");
}

#[test]
fn a_servers_text_stays_text_and_a_password_is_masked() {
    let hostile = "\x1b]0;title\x07\u{9b}2J\u{202e}";
    let lines = [
        request(1, 1, hostile, json!({hostile: hostile, "password": "hunter2-of-the-test"})),
        stderr(2, hostile),
        reply(3, 1, hostile, true),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("rec", START.replace("python", r"\u001b]0;title\u0007") + &lines.concat());
    let mut terminal = Terminal::start(sandbox.command("show -i rec").env("NO_COLOR", "1").command);
    terminal.resize(200, 60).press("e").shows(r"\x1b]0;title\x07\u{9b}2J\u{202e}").shows(r#""password": "***""#);
    terminal.press("c").shows("mcpcli call").press("\r").exits(0);
    for unwanted in ["\x1b]0", "\x07", "\u{9b}", "\u{202e}", "hunter2", "38;5"] {
        assert!(!terminal.raw().contains(unwanted), "{unwanted:?}");
    }
}

#[test]
fn files_are_read_as_people_save_them_and_from_a_pipe() {
    let crlf = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    let sandbox = with_fixture();
    sandbox.write("bom", &crlf).write("wide", Vec::from_iter(crlf.encode_utf16().flat_map(u16::to_le_bytes)));
    each(["mcpcli show -i bom", "mcpcli show -i wide", "cat rec | mcpcli show -i -"], |line| {
        let mut terminal = Terminal::start(sandbox.shell("sh", line).command);
        terminal.shows("node notes.js").press("/3 notes\r").shows("← reply #3").press("q").exits(0);
    });
}

#[test]
fn the_terminal_is_given_back_however_it_ends() {
    let sandbox = with_failure();
    each([None, Some(Signal::SIGINT), Some(Signal::SIGTERM), Some(Signal::SIGHUP)], |signal| {
        let mut terminal = view(&sandbox, "rec");
        terminal.shows("1/4");
        match signal {
            Some(signal) => terminal.signal(signal),
            None => terminal.press(CTRL_C),
        };
        assert!(terminal.exits(0).raw().contains(LEAVE_SCREEN));
    });
}

#[test]
fn an_error_is_printed_on_the_terminal_as_it_was() {
    let sandbox = with_failure();
    let mut terminal =
        Terminal::start(sandbox.shell("sh", "a=$(stty -g); mcpcli show -i rec; [ $a = $(stty -g) ]").command);
    terminal.shows("1/4");
    append(&sandbox, "{\"run\":\"b\",\"kind\":\"start\",\"version\":99}\n");
    let raw = terminal.exits(0).raw();
    assert!(raw.split_once(LEAVE_SCREEN).unwrap().1.contains("99"), "{raw:?}");
}

#[test]
fn ctrl_z_hands_the_terminal_to_the_shell_until_fg() {
    let sandbox = with_failure();
    let script = "set -m; a=$(stty -g); mcpcli show -i rec; [ $a = $(stty -g) ] && echo in the shell; read _; fg";
    let mut terminal = Terminal::start(sandbox.shell("sh", script).command);
    terminal.shows("1/4").press("j\x1a").shows("in the shell").press("\r").shows("2/4").press("j").shows("3/4");
    terminal.press("q").exits(0);
}

#[test]
fn without_a_terminal_it_is_a_usage_error() {
    with_fixture().run("show -i rec").fails(2, "usage").says("needs a terminal");
}
