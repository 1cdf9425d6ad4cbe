//! The forms of ARG, and what is refused before anything is sent.

use crate::support::*;

fn server() -> Server {
    let schema = json!({
        "type": "object",
        "$defs": {"count": {"type": "integer", "minimum": 1}},
        "properties": {
            "count": {"$ref": "#/$defs/count"},
            "zip": {"type": "string"},
            "dry_run": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
            "user": {"type": "object", "properties": {"name": {"type": "string"}, "age": {"type": "integer"}}},
            "file.size": {"type": "number"},
            "rows": {"type": "array", "items": {"type": "object", "properties": {"id": {"type": "integer"}}}},
            "tag": {"type": "array", "items": {"type": "string"}},
            "filter": {"type": "object"},
        },
    });
    let strict = json!({
        "type": "object",
        "properties": {"mode": {"enum": ["fast", "safe"]}, "count": {"type": "integer", "minimum": 1}, "to": {"type": "string"}},
        "required": ["to"],
    });
    Script::modern()
        .tool(json!({"name": "show", "inputSchema": schema}))
        .tool(json!({"name": "deliver", "inputSchema": strict}))
        .resource(json!({"name": "file", "uriTemplate": "file:///{path}{?rev}"}))
        .prompt(json!({"name": "review", "arguments": [{"name": "number", "required": true}]}))
        .http()
}

#[test]
fn every_form_gives_the_json_that_the_schema_wants() {
    let server = server();
    server.sandbox.write("notes.md", "one\n").write("args.json", r#"{"count":3,"zip":"1"}"#);
    let cases = [
        ("", "{}"),
        ("count=3 zip=007 dry_run=true", r#"{"count":3,"zip":"007","dry_run":true}"#),
        ("dry_run=null", r#"{"dry_run":null}"#),
        ("user.name=Ada user.age=36", r#"{"user":{"name":"Ada","age":36}}"#),
        ("file.size=1.5", r#"{"file.size":1.5}"#),
        ("rows[0].id=7 rows[1].id=8", r#"{"rows":[{"id":7},{"id":8}]}"#),
        ("tag=a", r#"{"tag":["a"]}"#),
        ("tag=a tag=1", r#"{"tag":["a","1"]}"#),
        (r#"tag='["a","b"]'"#, r#"{"tag":["a","b"]}"#),
        (r#"filter:='{"a":null}'"#, r#"{"filter":{"a":null}}"#),
        ("zip@notes.md", r#"{"zip":"one\n"}"#),
        ("zip=@types/node", r#"{"zip":"@types/node"}"#),
        (r#"'{"count":3}'"#, r#"{"count":3}"#),
        ("@args.json zip=2", r#"{"count":3,"zip":"2"}"#),
    ];
    for (words, sent) in cases {
        server.run(&format!("call SERVER show {words}")).prints(&format!("{sent}\n"));
    }
}

#[test]
fn stdin_gives_the_object_or_one_value() {
    let server = server();
    server.command("call SERVER show -").stdin(r#"{"count":3}"#).run().prints("{\"count\":3}\n");
    server.command("call SERVER show zip@-").stdin("12").run().prints("{\"zip\":\"12\"}\n");
}

#[test]
fn numbers_are_sent_digit_for_digit() {
    let server = server();
    server.run("call SERVER show count=123456789012345678901234567890 file.size=1.10").exits(0);
    let sent = server.only("tools/call").body;
    assert!(sent.contains(r#"{"count":123456789012345678901234567890,"file.size":1.10}"#), "{sent}");
}

#[test]
fn what_breaks_the_schema_is_not_sent() {
    let server = server();
    let lines = [
        "deliver mode=slow count=0",
        "show dryrun=true",
        "show count=many",
        "show filter:={",
        "show zip",
        "show zip@absent",
    ];
    snapshot!(lines.map(|line| server.run(&format!("call SERVER {line}")).exits(2)));
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn a_mistyped_name_gets_a_suggestion_and_no_guess() {
    let server = server();
    let lines = ["call SERVER delivr", "call SERVER nothing", "prompt SERVER reviw", "describe SERVER nothing"];
    snapshot!(lines.map(|line| server.run(line).fails(2, "unknown-name")));
    assert_eq!(server.count("tools/call") + server.count("prompts/get"), 0);
}

#[test]
fn an_undeclared_key_is_sent_with_a_warning() {
    snapshot!(server().run("call SERVER show colour=red").warns());
}

#[test]
fn no_validate_lifts_the_refusals_and_keeps_the_types() {
    let server = server();
    server.run("call SERVER deliver count=0 --no-validate").prints("{\"count\":0}\n");
    server.run("call SERVER unlisted --no-validate").fails(1, "rpc-invalid-params");
}

#[test]
fn arguments_fill_a_template() {
    let server = server();
    server.run("read SERVER 'file:///{path}{?rev}' path='a b' rev=2").prints("contents of file:///a%20b?rev=2\n");
    snapshot!(
        server.run("read SERVER 'file:///{path}{?rev}'").exits(2),
        server.run("read SERVER file:///a rev=2").exits(2)
    );
}

#[test]
fn the_arguments_of_a_prompt_are_strings() {
    let server = server();
    server.run("prompt SERVER review number=7").prints("[user]\n{\"number\":\"7\"}\n");
    server.run("prompt SERVER review").fails(2, "invalid-arguments");
}

#[test]
fn raw_sends_any_method_a_notification_or_exact_bytes() {
    let server = Script::legacy().returning("acme/sum", json!({"sum": 3})).http();
    assert_eq!(server.run("raw SERVER acme/sum a=1 name=2").json(), json!({"sum": 3}));
    assert_eq!(*server.only("acme/sum").params(), json!({"a": 1, "name": "2"}));

    server.run("raw SERVER notifications/acme").prints("");
    assert!(!server.only("notifications/acme").is_request());

    let frame = r#"{ "id":"x",  "method":"ping", "jsonrpc":"2.0" }"#;
    let reply = server.run(&format!("raw SERVER --frame '{frame}'")).json();
    assert_eq!(reply, json!({"jsonrpc": "2.0", "id": "x", "result": {}}));
    assert_eq!(server.all("ping").iter().filter(|ping| ping.body == frame).count(), 1);
}

#[test]
fn nothing_absent_is_sent_as_null() {
    let server = Script::legacy().http();
    server.run("call SERVER echo").prints("echo\n");
    assert!(server.all("*").iter().all(|got| !got.body.contains("null")));
}

#[test]
fn a_broken_list_does_not_stop_a_call_without_validation() {
    let server = Script::legacy().returning("tools/list", json!([])).stdio();
    server.run(ECHO).fails(3, "bad-message");
    assert_eq!(server.run(&format!("{ECHO} --no-validate")).exits(0).stdout, "hi\n");
}

#[test]
fn a_script_goes_on_after_a_long_argument_with_an_indented_end() {
    let server = server();
    let rows = vec![r#"  {"id": 1234567890}"#; 4000].join(",\n");
    server.command("repl SERVER").stdin(format!("show {{\"rows\": [\n{rows}\n  ]}}\nshow\n")).run().exits(0);
    assert_eq!(server.count("tools/call"), 2);
}

/// Its one tool has what pydantic and zod write.
fn adopting() -> Script {
    let pet = |kind: &str, field: &str| {
        let properties = json!({"kind": {"const": kind}, field: {"type": "integer"}, "size": {"enum": [kind, "big"]}});
        json!({"type": "object", "properties": properties, "required": ["kind", field]})
    };
    let frame = json!({"type": "object", "properties": {"width": {"default": 1}}, "required": ["width"]});
    Script::legacy().returning("tools/call", json!({"content": []})).tool(json!({"name": "adopt", "inputSchema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
            "pet": {"anyOf": [{"oneOf": [pet("cat", "lives"), pet("dog", "tricks")]}, {"type": "null"}]},
            "scale": {"type": "string", "default": "css"},
            "frames": {"type": "array", "items": {"anyOf": [frame, {"type": "null"}]}},
            "names": {"type": "array", "items": {"type": "string"}},
            "page": {"type": "string", "format": "uri"},
        },
        "required": ["scale"],
    }}))
}

#[test]
fn a_required_parameter_takes_its_default() {
    let server = adopting().http();
    let sent = |words: &str| server.run(&format!("call SERVER adopt -v {words}")).exits(0);
    sent("frames[0].x=7").says("default: frames[0].width=1, scale=css").says(r#""width""#);
    sent("scale=device").never_says("takes its default");
    sent("--no-validate").never_says("takes its default");
}

#[test]
fn an_error_in_a_union_is_about_the_arm_that_the_tag_picks() {
    let server = adopting().http();
    let words = [
        "pet.kind=dog",
        "pet.kind=cat pet.lives=1 pet.size=dog",
        "pet.kind=fish",
        "pet.lives=1",
        "pet.kind=dog pet.triks=1",
        "pet.kind=dog pet.lives=1",
    ];
    snapshot!(words.map(|words| server.run(&format!("call SERVER adopt -q {words}")).exits(2)));
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn a_url_may_have_any_letters_and_a_list_that_is_text_gets_a_warning() {
    let server = adopting().http();
    server.run("call SERVER adopt page=https://bücher.example/straße").exits(0);
    server.run("call SERVER adopt page=nowhere").exits(2);
    server.run("call SERVER adopt names=['Ada']").exits(0).says(r#"the one string "[Ada]""#);
}
