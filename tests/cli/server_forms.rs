//! The forms of SERVER, the flags that go with them, and mistakes in usage.

use crate::support::*;

#[test]
fn loopback_needs_no_scheme() {
    let server = Script::modern().http();
    let bare = &server.address["http://".len()..];
    for address in [bare, &bare.replace("127.0.0.1", "localhost")] {
        mcpcli(&format!("call {address} echo text=hi")).prints("hi\n");
    }
}

#[test]
fn a_command_may_come_last_and_flags_anywhere_before_it() {
    let server = Script::modern().stdio();
    server
        .run(&format!("-q call --timeout 50s echo text=hi --color never -- {} --json", server.address))
        .prints("hi\n");
}

#[test]
fn a_command_is_split_into_words_and_never_given_to_a_shell() {
    let sandbox = Sandbox::new();
    sandbox.write("words.sh", r#"printf '%s\n' "$@" >words"#);
    sandbox.run(r#"init 'sh words.sh "a b" $HOME ; * >out'"#).fails(3, "server-exited");
    assert_eq!(sandbox.read("words"), b"a b\n$HOME\n;\n*\n>out\n");
}

#[test]
fn a_path_is_a_command() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink("/bin/sh", sandbox.path("server")).unwrap();
    sandbox.write("serve.sh", format!("exec {} demo", shell_words::quote(env!("CARGO_BIN_EXE_mcpcli"))));
    sandbox.run("call './server serve.sh' calculate expression=1+1").prints("2\n");
    sandbox.run("init ./absent").fails(3, "command-not-found");
}

#[test]
fn a_server_gets_its_variables_and_directory_and_not_our_token() {
    let server = Script::modern().stdio();
    server.sandbox.write("work/file", "");
    let command = server.command("init SERVER -e MODE=a=b --cwd work");
    command.env("INHERITED", "yes").env("MCPCLI_TOKEN", "token-of-the-test").run().exits(0);
    let start = server.only("START");
    assert_eq!(["MODE", "INHERITED", "MCPCLI_TOKEN"].map(|name| start.header(name)), [Some("a=b"), Some("yes"), None]);
    assert_eq!(start.body, server.sandbox.path("work").to_str().unwrap());
}

#[test]
fn headers_and_tokens_go_with_every_request() {
    let server = Script::legacy().http();
    server.sandbox.write("headers", "# a comment\nX-Team: blue\n\n");
    let command = server.command("call SERVER echo -H 'X-Trace: 7' -H @headers");
    command.env("MCPCLI_TOKEN", "token-of-the-test").run().prints("echo\n");
    assert_eq!(server.count("DELETE"), 1);
    for got in server.all("*") {
        let sent = ["x-trace", "x-team", "authorization"].map(|name| got.header(name));
        assert_eq!(sent, [Some("7"), Some("blue"), Some("Bearer token-of-the-test")], "{}", got.step);
    }
}

#[test]
fn a_bare_word_is_neither_run_nor_dialled() {
    let sandbox = Sandbox::new();
    sandbox.write("server.py", "");
    snapshot!(
        ["sh", "server.py", "absent.py", UNRESOLVABLE]
            .map(|word| sandbox.run(&format!("init {word}")).fails(2, "unknown-server"))
    );
}

#[test]
fn a_placeholder_is_refused_before_connecting() {
    let server = Script::modern().http();
    let flags = ["-H 'Authorization: Bearer ${API_TOKEN}'", "--token '$API_TOKEN'"];
    snapshot!(flags.map(|flag| server.run(&format!("init SERVER {flag}")).fails(2, "unexpanded-placeholder")));
    assert_eq!(server.steps(), [""; 0]);
}

#[test]
fn mistakes_in_usage() {
    let lines = [
        "init ws://127.0.0.1/mcp",
        "init 'sh \"unclosed'",
        "init demo --transport http",
        "init demo --timeout soon",
        "init demo --protocol 2020-01-01",
        "init demo -H nocolon",
        "init demo --cwd absent",
        "init demo --cacert absent.pem",
        "call demo --json",
    ];
    snapshot!(lines.map(|line| mcpcli(line).exits(2)));
}

#[test]
fn a_line_for_a_shell_is_told_that_none_runs_it() {
    mcpcli("init 'source venv/bin/activate && python server.py'").says("no shell runs the command");
}

#[test]
fn a_slip_after_the_scheme_is_mended_in_the_hint() {
    for typed in ["http:/localhost:1/mcp", "http//localhost:1/mcp"] {
        mcpcli(&format!("init {typed}")).exits(2).says("write http://localhost:1/mcp");
    }
}
