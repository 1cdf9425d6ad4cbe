//! What is shown of a call: the server's stderr, frames, and results on a terminal.

use super::{PROMPT, quit, repl_with};
use crate::support::*;

fn logging() -> Server {
    let script = Script::modern().on("tools/call", |turn| {
        let said = turn.got.params()["arguments"]["text"].as_str().unwrap().to_owned();
        turn.stderr_first(&format!("got {said} with key-4f9a8b7c6d \x1b[2J\n"));
        turn.proceed();
    });
    script.stdio()
}

#[test]
fn stderr_is_shown_alone_masked_and_as_text() {
    let outcome = logging().run("call SERVER echo text=hi --stderr -e API_KEY=key-4f9a8b7c6d").exits(0);
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("hi\n", "stderr: got hi with *** \\x1b[2J\n"));
    Script::modern().http().run("call SERVER echo --stderr").warns();
}

#[test]
fn an_error_does_not_repeat_the_stderr_that_was_shown() {
    let script = Script::modern().on("tools/call", |turn| {
        turn.stderr_first("Traceback\n  KeyError\n");
        turn.error(-32603, "failed");
    });
    let outcome = script.stdio().run("call SERVER echo --stderr").exits(1).says("(shown above)");
    assert_eq!(outcome.stderr.matches("KeyError").count(), 1);
}

#[test]
fn stderr_is_switched_on_and_off() {
    let server = logging();
    let mut terminal = repl_with(&server, "");
    terminal.answer(PROMPT, "stderr on").answer(PROMPT, "echo text=loud").shows("stderr: got loud");
    quit(terminal.answer(PROMPT, "stderr off").answer(PROMPT, "echo text=quiet").shows("\nquiet\n"));
    assert!(!terminal.text().contains("got quiet"));
}

#[test]
fn only_the_lists_that_were_not_asked_for_are_folded() {
    let server = Script::modern().http();
    server.run("call SERVER echo -v").says("1 tool, folded").never_says("Returns its text.");
    for line in ["call SERVER echo -vv", "list SERVER -v"] {
        assert!(server.run(line).exits(0).never_says("folded").stderr.contains("Returns its text."));
    }
}

#[test]
fn json_text_is_laid_out_only_on_a_terminal_where_the_repl_cuts_it() {
    let rows = json!(Vec::from_iter((0..500).map(|row| format!("row {row}")))).to_string();
    let server = Script::modern().returning("tools/call", text(&rows)).http();
    server.run(ECHO).prints(&format!("{rows}\n"));
    server.command("repl SERVER").stdin("echo\n").run().prints(&format!("{rows}\n"));
    server.command(ECHO).run_on_terminal().says("\x1b[").says("row 499");

    let mut terminal = repl_with(&server, "");
    terminal.answer(PROMPT, "echo").shows("\n  \"row 98\",\n… 402 more lines").at(PROMPT);
    assert!(!terminal.text().contains("row 99"));
    quit(terminal.answer(PROMPT, "save -").shows("row 499"));
}
