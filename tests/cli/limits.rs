//! Whatever a server sends, the command ends, within bounds: size, depth, pages, redirects, rounds and schema work.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};

use crate::support::*;

const SMALL: &str = "call SERVER echo --max-message-size 64KiB";

#[test]
fn a_message_that_is_too_large_on_every_transport() {
    let script = Script::legacy().returning("tools/call", text(&"x".repeat(100_000)));
    let [stdio, ..] =
        [script.clone().stdio(), script.clone().http(), script.clone().streaming().http(), script.legacy_sse()].map(
            |server| {
                assert_eq!(server.run("call SERVER echo --max-message-size 128KiB").exits(0).stdout.len(), 100_001);
                server.run(SMALL).fails(3, "limit")
            },
        );
    snapshot!(stdio);
}

#[test]
fn a_message_that_never_ends_is_refused_without_waiting_for_its_end() {
    let unended = |start: &'static str, piece: &'static str| {
        Script::legacy().on("tools/call", move |turn| turn.write(start.to_owned() + &piece.repeat(100_000)))
    };
    let servers = [
        unended("{\"result\":\"", "x").stdio(),
        unended("{\n", " \"a\": 1,\n").stdio(),
        unended("data: ", "x").http(),
        unended("", "data: x\n").http(),
    ];
    each(servers, |server| server.run(SMALL).fails(3, "limit"));
}

#[test]
fn size_counts_after_decompression() {
    let script = Script::legacy().on("tools/call", |turn| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(turn.answer().to_string().replace("echo", &"x".repeat(200_000)).as_bytes()).unwrap();
        turn.respond(200, &[JSON, ("Content-Encoding", "gzip")], encoder.finish().unwrap());
    });
    snapshot!(script.http().run(SMALL).fails(3, "limit"));
}

#[test]
fn nesting() {
    let nested = |depth: usize| {
        Script::legacy().on("tools/call", move |turn| {
            let value = format!("{}{}", "[".repeat(depth), "]".repeat(depth));
            let result = format!(r#"{{"content":[],"structuredContent":{{"a":{value}}}}}"#);
            turn.reply(format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, turn.got.id()));
        })
    };
    assert_eq!(nested(250).http().run("call SERVER echo -v").exits(0).stdout.matches('[').count(), 250);
    nested(100_000).http().run(ECHO).fails(3, "limit");
    snapshot!(nested(100_000).stdio().run(ECHO).fails(3, "limit"));
}

#[test]
fn a_list_that_never_ends() {
    let script = Script::legacy().on("tools/list", |turn| {
        turn.result(json!({"tools": [], "nextCursor": format!("page-{}", turn.got.id())}));
    });
    let server = script.stdio();
    snapshot!(
        server.run("list SERVER --protocol 2025-11-25").fails(3, "limit"),
        server.run("list SERVER --protocol 2025-11-25 --max-message-size 1KiB").fails(3, "limit"),
    );
}

#[test]
fn a_redirect_loop() {
    let server = Script::legacy().responding("*", 307, &[("Location", "/mcp")], "").http();
    snapshot!(server.run("init SERVER").fails(3, "redirect").never_says("warning"));
    assert_eq!(server.count("server/discover"), 6);
}

#[test]
fn questions_that_never_end() {
    let result = json!({"resultType": "input_required", "inputRequests": {"q": {"method": "roots/list"}}});
    let server = Script::modern().returning("tools/call", result).http();
    snapshot!(server.run("call SERVER echo --root .").fails(3, "limit"));
    assert_eq!(server.count("tools/call"), 32);
}

#[test]
fn a_schema_that_would_take_for_ever() {
    let level = |depth: usize| {
        let next = json!({"$ref": format!("#/$defs/d{}", depth + 1)});
        (format!("d{depth}"), if depth < 50 { json!({"allOf": [next, next]}) } else { json!({"type": "string"}) })
    };
    let calling = |definitions: Value| {
        let schema = json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": definitions});
        Script::legacy().tool(json!({"name": "odd", "inputSchema": schema})).http().run("call SERVER odd a=x").warns()
    };
    snapshot!(calling((0..=50).map(level).collect()), calling(json!({"d0": {"$ref": "#/$defs/d0"}})));
}
