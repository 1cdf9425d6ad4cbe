//! `diff`: what breaks callers, what does not, and what each side may be.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Outcome, Sandbox, Script, Value, json};

fn compare(old: &Value, new: &Value, flags: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", old.to_string()).write("new.json", new.to_string());
    sandbox.run(&format!("diff old.json new.json {flags}"))
}

fn tool(key: &str, schema: Value) -> Value {
    json!({"tools": [{"name": "order", key: schema}]})
}

/// A copy with these members set, each named by its JSON Pointer. `None` removes one.
fn changed<const N: usize>(value: &Value, edits: [(&str, Option<Value>); N]) -> Value {
    let mut copy = value.clone();
    for (pointer, member) in edits {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let parent = copy.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        match member {
            Some(member) => {
                parent.insert(key.to_owned(), member);
            }
            None => assert!(parent.shift_remove(key).is_some(), "{pointer}"),
        }
    }
    copy
}

/// In the style of Pydantic 2: titles, `$defs`, `anyOf` with null, a discriminated union and a recursive model.
fn pydantic() -> Value {
    let method = |kind: &str, field: &str| {
        let properties = json!({"kind": {"const": kind, "title": "Kind", "type": "string"}, field: {"type": "string"}});
        json!({"properties": properties, "required": ["kind", field], "type": "object"})
    };
    json!({
        "$defs": {
            "Speed": {"enum": ["slow", "fast", "same-day"], "title": "Speed", "type": "string"},
            "Card": method("card", "number"),
            "Bank": method("bank", "iban"),
            "Item": {
                "properties": {
                    "count": {"default": 1, "exclusiveMinimum": 0, "maximum": 99, "title": "Count", "type": "integer"},
                    "parts": {"items": {"$ref": "#/$defs/Item"}, "title": "Parts", "type": "array"},
                },
                "title": "Item", "type": "object",
            },
        },
        "properties": {
            "items": {"items": {"$ref": "#/$defs/Item"}, "minItems": 1, "title": "Items", "type": "array"},
            "speed": {"$ref": "#/$defs/Speed", "default": "slow"},
            "note": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "title": "Note"},
            "pay": {"discriminator": {"propertyName": "kind"}, "oneOf": [{"$ref": "#/$defs/Card"}, {"$ref": "#/$defs/Bank"}]},
            "labels": {"additionalProperties": {"type": "string"}, "title": "Labels", "type": "object"},
        },
        "required": ["items", "pay"], "title": "orderArguments", "type": "object",
    })
}

/// In the style of Zod: draft-07, closed objects, tuples, and a `$ref` to a sibling.
fn zod() -> Value {
    json!({
        "type": "object",
        "properties": {
            "from": {"type": "object", "properties": {"city": {"type": "string", "minLength": 1}}, "required": ["city"], "additionalProperties": false},
            "to": {"$ref": "#/properties/from"},
            "point": {"type": "array", "minItems": 2, "maxItems": 2, "items": [{"type": "number"}, {"type": "number"}]},
            "email": {"type": ["string", "null"]},
            "urgent": {"type": "boolean", "default": false},
        },
        "required": ["from", "to"],
        "additionalProperties": false,
        "$schema": "http://json-schema.org/draft-07/schema#",
    })
}

fn narrowed_pydantic() -> Value {
    changed(
        &pydantic(),
        [
            ("/$defs/Speed/enum", Some(json!(["fast", "slow"]))),
            ("/$defs/Item/properties/count/maximum", Some(json!(10))),
            ("/$defs/Card/properties/expiry", Some(json!({"type": "string"}))),
            ("/$defs/Card/required", Some(json!(["kind", "number", "expiry"]))),
            ("/properties/pay/oneOf", Some(json!([{"$ref": "#/$defs/Card"}]))),
            ("/properties/note/anyOf", Some(json!([{"type": "string", "maxLength": 200}]))),
            ("/properties/labels/additionalProperties", Some(json!({"type": "integer"}))),
            ("/required", Some(json!(["items", "pay", "speed"]))),
        ],
    )
}

#[test]
fn a_narrowed_pydantic_input_breaks_callers() {
    snapshot!(compare(&tool("inputSchema", pydantic()), &tool("inputSchema", narrowed_pydantic()), "").exits(1));
}

#[test]
fn a_weakened_pydantic_output_breaks_callers() {
    snapshot!(compare(&tool("outputSchema", narrowed_pydantic()), &tool("outputSchema", pydantic()), "").exits(1));
}

#[test]
fn a_narrowed_zod_input_breaks_callers() {
    let new = changed(
        &zod(),
        [
            ("/properties/from/properties/city/minLength", Some(json!(2))),
            ("/properties/point/items", Some(json!([{"type": "number"}, {"type": "integer"}]))),
            ("/properties/email/format", Some(json!("email"))),
            ("/properties/urgent", None),
        ],
    );
    snapshot!(compare(&tool("inputSchema", zod()), &tool("inputSchema", new), "").exits(1));
}

#[test]
fn a_wider_input_and_a_stronger_output_break_nobody() {
    let wider = changed(
        &zod(),
        [
            ("/properties/gift", Some(json!({"type": "boolean"}))),
            ("/properties/from/properties/city/minLength", None),
            ("/required", Some(json!(["from"]))),
        ],
    );
    let fuller = changed(
        &zod(),
        [
            ("/properties/id", Some(json!({"type": "string"}))),
            ("/properties/email/type", Some(json!("string"))),
            ("/required", Some(json!(["from", "to", "id", "email"]))),
        ],
    );
    let both = |input, output| json!({"tools": [{"name": "order", "inputSchema": input, "outputSchema": output}]});
    snapshot!(compare(&both(zod(), zod()), &both(wider, fuller), "--strict").exits(0));
}

#[test]
fn order_and_spelling_are_no_change() {
    let old = pydantic();
    let new = changed(
        &old,
        [
            ("/$defs/Pace", Some(json!({"type": "string", "enum": ["same-day", "fast", "slow"]}))),
            ("/$defs/Speed", None),
            ("/properties/speed", Some(json!({"default": "slow", "allOf": [{"$ref": "#/$defs/Pace"}]}))),
            ("/properties/note", Some(json!({"type": ["null", "string"], "default": null}))),
            ("/properties/pay", Some(json!({"anyOf": [old["$defs"]["Bank"], old["$defs"]["Card"]]}))),
            ("/properties/labels/propertyNames", Some(json!({"type": "string"}))),
            ("/required", Some(json!(["pay", "items"]))),
        ],
    );
    let (old, new) = (json!({"name": "order", "inputSchema": old}), json!({"inputSchema": new, "name": "order"}));
    compare(&json!({"tools": [old, {"name": "z"}]}), &json!({"tools": [{"name": "z"}, new]}), "--strict")
        .prints("no changes\n");
}

#[test]
fn what_is_removed_or_added_in_each_list() {
    let old = json!({
        "tools": [{"name": "gone"}, {"name": "typed", "outputSchema": {"type": "object"}}],
        "resources": [{"uri": "note://gone", "name": "n"}],
        "resourceTemplates": [{"uriTemplate": "note://{id}", "name": "n"}],
        "prompts": [{"name": "gone"}, {"name": "essay", "arguments": [{"name": "topic"}]}],
    });
    let new = json!({
        "tools": [{"name": "fresh"}, {"name": "typed", "execution": {"taskSupport": "required"}}],
        "resources": [],
        "resourceTemplates": [],
        "prompts": [{"name": "essay", "arguments": [{"name": "topic", "required": true}, {"name": "tone"}]}],
    });
    snapshot!(compare(&old, &new, "").exits(1));
}

#[test]
fn wording_is_shown_as_a_text_diff_and_fails_only_when_strict() {
    let worded = |text: &str, hint: bool| {
        let schema = json!({"properties": {"id": {"description": text.lines().last()}}});
        json!({"tools": [{"name": "order", "description": text, "annotations": {"idempotentHint": hint}, "inputSchema": schema}]})
    };
    let (old, new) =
        (worded("Looks an order up.\nBy its number.", true), worded("Looks an order up.\nBy its code.", false));
    snapshot!(compare(&old, &new, "").exits(0), compare(&old, &new, "--strict --json").exits(1));
}

#[test]
fn what_cannot_be_told_is_said_and_fails_only_when_strict() {
    let schema = |version: u32| {
        let properties = json!({
            "code": {"type": "string", "pattern": format!("^a{{{version}}}$")},
            "other": {"not": {"const": version}},
            "remote": {"$ref": format!("https://example.com/v{version}.json")},
        });
        tool("inputSchema", json!({"type": "object", "properties": properties}))
    };
    snapshot!(compare(&schema(1), &schema(2), "").exits(0));
    compare(&schema(1), &schema(2), "--strict").exits(1);
}

#[test]
fn references_that_multiply_or_loop_end_in_a_verdict() {
    let schema = |leaf: &str| {
        let link = |level: u32| json!({"$ref": format!("#/$defs/{level}")});
        let level = |level: u32| {
            (level.to_string(), json!({"type": "object", "properties": {"l": link(level + 1), "r": link(level + 1)}}))
        };
        let mut definitions: Value = (0..40).map(level).collect();
        definitions["40"] = json!({"type": leaf});
        tool("inputSchema", json!({"type": "object", "$defs": definitions, "properties": {"tree": link(0)}}))
    };
    let outcome = compare(&schema("string"), &schema("integer"), "").exits(1).says("l.l: it no longer accepts string");
    let looped = |name: &str| {
        tool("inputSchema", json!({"$defs": {"a": {"$ref": "#/$defs/a", "required": [name]}}, "$ref": "#/$defs/a"}))
    };
    compare(&looped("a"), &looped("b"), "").exits(0).says("too intricate");
    assert!(outcome.stdout.lines().count() < 500);
}

#[test]
fn each_side_is_a_server_a_command_or_a_saved_list() {
    let server = Script::legacy().http();
    let saved = server.run("list SERVER --json").exits(0).stdout;
    server.sandbox.write("saved.json", &saved);
    server.run("diff saved.json SERVER").prints("no changes\n");
    server.command("diff - SERVER").stdin(saved).run().prints("no changes\n");
    server.run("diff SERVER demo").exits(1).says("tool echo\n  BREAKING  removed");
    server.run(&format!("diff demo -- '{}' demo", env!("CARGO_BIN_EXE_mcpcli"))).prints("no changes\n");
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn a_saved_list_is_never_run() {
    let sandbox = Sandbox::new();
    sandbox.write("script.json", "#!/bin/sh\ntouch ran\n").write("plain", r#"{"tools":[]}"#).write("empty.json", "{}");
    std::fs::set_permissions(sandbox.path("script.json"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.run("diff ./plain plain").prints("no changes\n");
    snapshot!(
        ["./script.json", "empty.json", "absent.json"].map(|old| sandbox.run(&format!("diff {old} demo")).exits(2))
    );
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn credentials_are_refused_for_two_origins() {
    let (one, two) = (Script::legacy().http(), Script::legacy().http());
    let line = format!("diff SERVER {}", two.address);
    for flags in ["--token sesame-1234", "-H 'X-Api-Key: sesame-1234'"] {
        one.run(&format!("{line} {flags}")).exits(2).says("different origins");
    }
    one.command(&line).env("MCPCLI_TOKEN", "sesame-1234").run().exits(2);
    assert_eq!(one.steps().len() + two.steps().len(), 0);
    one.run(&line).prints("no changes\n");
    one.run("diff SERVER SERVER --token sesame-1234").prints("no changes\n");
}

#[test]
fn a_list_that_cannot_be_read_is_not_taken_for_a_removal() {
    let endless = Script::legacy().returning("tools/list", json!({"tools": [], "nextCursor": "again"})).http();
    endless.run("diff demo SERVER").exits(3).never_says("BREAKING");
    let broken = Script::legacy().on("tools/list", |turn| turn.error(-32603, "Database is down")).http();
    broken.run("diff demo SERVER").exits(1).says("Database is down").never_says("BREAKING");
}

#[test]
fn an_arm_that_overlaps_another_narrows_a_one_of() {
    let taking = |types: &[&str]| {
        let arms = Vec::from_iter(types.iter().map(|name| json!({"type": name})));
        tool("inputSchema", json!({"type": "object", "properties": {"n": {"oneOf": arms}}}))
    };
    compare(&taking(&["string", "integer"]), &taking(&["string", "integer", "number"]), "")
        .exits(1)
        .says("BREAKING  n: a value that fits two arms of a oneOf is now refused");
}

#[test]
fn arguments_were_always_an_object() {
    let old = json!({"properties": {"a": {}}});
    let new = changed(&old, [("/type", Some(json!("object")))]);
    compare(&tool("inputSchema", old), &tool("inputSchema", new), "--strict").prints("no changes\n");
}

#[test]
fn a_first_input_schema_may_ask_for_more() {
    let new = tool("inputSchema", json!({"type": "object", "properties": {"a": {}}, "required": ["a"]}));
    compare(&json!({"tools": [{"name": "order"}]}), &new, "").exits(1).says("a: it is new, and required");
}

#[test]
fn a_tool_that_stops_taking_tasks_breaks_callers() {
    let old = tool("execution", json!({"taskSupport": "required"}));
    compare(&old, &tool("execution", json!({})), "").exits(1).says("no longer be called as a task");
}

#[test]
fn a_tool_that_may_do_more_harm_breaks_callers() {
    let hinted = |old: Value, new: Value| compare(&tool("annotations", old), &tool("annotations", new), "");
    let read_only = json!({"readOnlyHint": true});
    let additive = json!({"destructiveHint": false});
    hinted(read_only.clone(), additive.clone()).exits(1).says("no longer read-only").never_says("now destructive");
    hinted(read_only.clone(), Value::Null).exits(1).says("no longer read-only").says("counts as destructive");
    hinted(additive.clone(), json!({"destructiveHint": true})).exits(1).says("it is now destructive");
    hinted(additive.clone(), json!({})).exits(1).says("counts as destructive");

    hinted(Value::Null, json!({"readOnlyHint": false, "destructiveHint": true})).exits(0);
    hinted(read_only.clone(), json!({"readOnlyHint": true, "destructiveHint": true})).exits(0);
    hinted(additive, read_only).exits(0);
}

#[test]
fn a_name_that_is_listed_twice_is_no_change() {
    let twice = json!({"tools": [{"name": "order", "outputSchema": {}}, {"name": "order"}]});
    compare(&twice, &twice, "--strict").prints("no changes\n");
}

#[test]
fn a_tool_that_loses_its_input_schema_breaks_callers() {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", r#"{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}"#);
    sandbox.write("new.json", r#"{"tools":[{"name":"t","input_schema":{"type":"object"}}]}"#);
    sandbox.run("diff old.json new.json").exits(1).says("inputSchema is gone");
}

#[test]
fn a_shared_change_is_written_once_and_breaking_ones_come_last() {
    let catalogue = |limit: &str, text: &str| {
        let schema = json!({"type": "object", "properties": {"limit": {"type": limit}}});
        let tools = ["a", "b", "c"]
            .map(|name| json!({"name": name, "description": format!("{name}\n{text}"), "inputSchema": schema}));
        json!({"tools": tools})
    };
    let old = catalogue("number", "Old.");
    let new = changed(&catalogue("integer", "New."), [("/tools/2/inputSchema/properties/page", Some(json!({})))]);
    let only_breaking = compare(&old, &new, "--breaking --json").exits(1).json();
    assert_eq!(only_breaking["items"][2]["changes"].as_array().unwrap().len(), 1);
    snapshot!([compare(&old, &new, ""), compare(&old, &new, "--breaking")]);
}

#[test]
fn a_member_that_lives_on_in_an_arm_is_not_called_removed() {
    let object = |properties: Value| json!({"type": "object", "properties": properties});
    let with = |block: Value| tool("inputSchema", object(json!({"block": block})));
    let old = with(object(json!({"text": {}, "image": {}})));
    let split = with(json!({"anyOf": [object(json!({"text": {}})), object(json!({"image": {}}))]}));
    compare(&old, &split, "--strict").exits(0).says("only some arms").never_says("removed");
    let free = with(json!({"anyOf": [{"type": "object", "additionalProperties": true}, {"type": "string"}]}));
    compare(&old, &free, "--strict").exits(0).never_says("removed");

    let arm = |kind: &str| object(json!({"kind": {"const": kind}, "name": {}}));
    let tagged = with(json!({"oneOf": [arm("cat"), arm("dog")]}));
    let nameless_cat = changed(&tagged, [("/tools/0/inputSchema/properties/block/oneOf/0/properties/name", None)]);
    compare(&tagged, &nameless_cat, "").says("block.name: it was removed");
}
