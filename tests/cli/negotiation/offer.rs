//! `--meta` and `--extension`.

use crate::support::*;

#[test]
fn meta_is_added_to_each_request_in_a_command_and_in_the_repl() {
    let flags = "--meta com.example/id=007 --meta 'limits:={\"n\":1}'";
    for script in [Script::legacy(), Script::modern()] {
        let server = script.stdio();
        server.run(&format!("{ECHO} {flags}")).prints("hi\n");
        server.command(&format!("repl SERVER {flags}")).stdin("echo text=hi\n").run().prints("hi\n");
        assert_eq!(server.count("tools/call"), 2);
        for request in [server.all("tools/list"), server.all("tools/call")].concat() {
            assert_eq!(request.params()["_meta"]["com.example/id"], "007");
            assert_eq!(request.params()["_meta"]["limits"], json!({"n": 1}));
        }
    }
}

#[test]
fn a_credential_in_meta_is_masked() {
    let line = format!("{ECHO} -v --meta api_key=key-of-the-test-51f0");
    Script::legacy().stdio().run(&line).exits(0).says("api_key").never_says("key-of-the-test-51f0");
}

#[test]
fn extensions_are_declared_where_the_revision_has_its_capabilities() {
    let line = format!("{ECHO} --extension apps --extension 'com.example/x={{\"on\":true}}'");
    let mut expected = json!({
        "io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]},
        "com.example/x": {"on": true},
    });
    let server = Script::legacy().stdio();
    server.run(&line).prints("hi\n");
    assert_eq!(server.only("initialize").params()["capabilities"]["extensions"], expected);

    let server = Script::modern().stdio();
    server.run(&line).prints("hi\n");
    expected["io.modelcontextprotocol/tasks"] = json!({});
    let call = server.only("tools/call");
    assert_eq!(call.params()["_meta"]["io.modelcontextprotocol/clientCapabilities"]["extensions"], expected);
}

#[test]
fn a_bad_value_is_refused_before_the_server_is_started() {
    let server = Script::legacy().stdio();
    for flag in ["--meta id", "--meta :=1", "--meta id:=nope", "--extension app", "--extension a/b=1"] {
        server.run(&format!("{ECHO} {flag}")).exits(2);
    }
    assert_eq!(server.count("initialize"), 0);
}
