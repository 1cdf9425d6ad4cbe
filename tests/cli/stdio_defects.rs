//! Faulty framing on stdio: what is tolerated with one warning, and what can only be explained.

use parking_lot::Mutex;

use crate::support::*;

mod stderr;

/// Calls `echo` on a server that writes every reply in this way.
fn framing(frame: fn(Value) -> Vec<u8>) -> Outcome {
    let script = Script::legacy().on("*", move |turn| {
        if turn.got.is_request() {
            turn.write(frame(turn.answer()));
        } else {
            turn.proceed();
        }
    });
    script.stdio().run(ECHO).says("hi")
}

/// Runs a call whose reply, as text, is written in this way.
fn writing(write: fn(String) -> Vec<u8>) -> Outcome {
    Script::legacy().on("tools/call", move |turn| turn.write(write(turn.answer().to_string()))).stdio().run(ECHO)
}

#[test]
fn a_banner_or_a_log_on_stdout() {
    let banners = [
        "[dotenv@17.2.0] injecting env (2) from .env\n",
        "╭────╮\n│ v1 │\n╰────╯\n",
        "{\"level\":30,\"msg\":\"up\"}\n",
    ];
    snapshot!(
        banners.map(|banner| Script::legacy().on("START", move |turn| turn.write(banner)).stdio().run(ECHO).warns())
    );
}

#[test]
fn a_print_without_a_newline() {
    snapshot!(writing(|reply| format!("working...{reply}\n").into()).warns());
}

#[test]
fn a_byte_order_mark() {
    snapshot!(framing(|reply| format!("\u{feff}{reply}\n").into()).warns());
}

#[test]
fn crlf_and_blank_lines_get_no_warning() {
    framing(|reply| format!("\r\n{reply}\r\n\n").into()).prints("hi\n");
}

#[test]
fn pretty_printed_messages() {
    snapshot!(writing(|reply| format!("{:#}\n", reply.parse::<Value>().unwrap()).into()).warns());
}

#[test]
fn two_messages_on_a_line() {
    snapshot!(
        writing(|reply| format!(r#"{{"jsonrpc":"2.0","method":"notifications/acme"}}{reply}{}"#, '\n').into()).warns()
    );
}

#[test]
fn a_message_without_its_newline() {
    snapshot!(writing(String::into_bytes).warns());
}

#[test]
fn replies_with_content_length_headers() {
    snapshot!(writing(|reply| format!("Content-Length: {}\r\n\r\n{reply}\n", reply.len() + 1).into()).warns());
    writing(|reply| format!("Content-Length: {}\r\n\r\n{reply}", reply.len()).into()).exits(0).says("hi\n");
}

#[test]
fn text_that_is_not_utf8() {
    let latin1 =
        |reply: String| (reply.replace("hi", "café") + "\n").chars().map(|character| character as u8).collect();
    snapshot!(writing(latin1).warns());
}

#[test]
fn a_reply_that_is_not_json() {
    snapshot!(writing(|reply| (reply.replace("\"hi\"", "NaN") + "\n").into()).fails(3, "bad-message"));
}

#[test]
fn replies_that_are_never_flushed() {
    let held = Mutex::new(String::new());
    let script = Script::legacy().on("*", move |turn| match &*turn.got.step {
        "EOF" => {
            turn.write(std::mem::take(&mut *held.lock()));
            turn.proceed();
        }
        _ if turn.got.is_request() => *held.lock() += &format!("{}\n", turn.answer()),
        _ => {}
    });
    let outcome = script.stdio().run_out_of_time("init SERVER --protocol 2025-11-25 --timeout 300s", "initialize");
    snapshot!(outcome.fails(3, "unflushed-stdout"));
}

#[test]
fn a_broken_log_message_about_an_error_does_not_fail_the_call() {
    let script = Script::legacy().on("tools/call", |turn| {
        turn.send(r#"{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error","data":NaN}}"#);
        turn.proceed();
    });
    assert_eq!(script.stdio().run(ECHO).warns().stdout, "hi\n");
}

#[test]
fn a_reply_in_the_wrong_form_or_place_is_not_taken_for_slowness() {
    type WrongReply = fn(&mut Turn);
    let cases: [(WrongReply, &str); 4] = [
        (|turn| turn.write(turn.answer().to_string().replace('"', "'") + "\n"), "not as JSON"),
        (
            |turn| turn.write(format!("{{\n  jsonrpc: '2.0',\n  id: {},\n  result: {{}}\n}}\n", turn.got.id())),
            "not as JSON",
        ),
        (|turn| turn.write(format!("{}\n", json!(turn.answer().to_string()))), "encode each message once"),
        (|turn| turn.stderr(&format!("{}\n", turn.answer())), "is on stderr"),
    ];
    each(cases, |(wrong_reply, words)| {
        let server = Script::legacy().on("tools/call", wrong_reply).stdio();
        let paused = server.spawn_paused("call SERVER echo --timeout 300s").after(&["tools/call", "result"]);
        paused.jump().wait().fails(3, "bad-message").says(words).says("may have run");
    });
}

#[test]
fn a_logged_reply_to_another_request_does_not_explain_a_silence() {
    let script = Script::legacy().on("tools/call", |_| {}).on("tools/list", |turn| {
        turn.stderr_first(&format!("sending {}\n", turn.answer()));
        turn.proceed();
    });
    script
        .stdio()
        .run_out_of_time("call SERVER echo --timeout 300s", "tools/call")
        .fails(5, "timeout")
        .says("no reply to tools/call");
}
