//! What `describe` says of the schemas that libraries write, and its example.

use super::saved;
use crate::support::{Sandbox, Script, Value, json, mcpcli};

fn nullable(schema: Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}], "default": null})
}

fn pydantic() -> Value {
    let method = |kind: &str, field: &str| {
        let properties = json!({"kind": {"const": kind, "type": "string"}, field: {"type": "string"}});
        json!({"description": format!("Pay by {kind}."), "properties": properties, "required": ["kind", field], "type": "object"})
    };
    let part = json!({"$ref": "#/$defs/Part"});
    let of_part =
        json!({"sku": {"type": "string", "pattern": "^[a-f]{4}$"}, "parts": {"type": "array", "items": part}});
    json!({"name": "order", "inputSchema": {
        "$defs": {"Card": method("card", "number"), "Bank": method("bank", "iban"),
            "Part": {"type": "object", "properties": of_part, "required": ["sku"]}},
        "properties": {
            "pay": {"discriminator": {"propertyName": "kind"}, "oneOf": [{"$ref": "#/$defs/Card"}, {"$ref": "#/$defs/Bank"}]},
            "gift": nullable(part),
            "slot": {"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}], "minItems": 2, "maxItems": 2},
            "due": nullable(json!({"type": "string", "format": "date"})),
            "counts": {"type": "object", "additionalProperties": {"type": "integer"}},
            "size": {"anyOf": [{"type": "string", "maxLength": 3}, {"type": "integer", "exclusiveMinimum": 5}]},
        },
        "required": ["pay", "slot", "counts"], "type": "object",
    }})
}

fn zod() -> Value {
    const SAFE: i64 = (1 << 53) - 1;
    let date = r"^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d";
    let object = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}, "required": [name]});
    json!({"name": "book", "inputSchema": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
            "seats": {"type": "integer", "minimum": -SAFE, "maximum": SAFE},
            "from": {"type": "string", "format": "date-time", "pattern": format!("{date}Z$")},
            "local": {"type": "string", "pattern": format!("{date}$")},
            "route": {"type": "array", "items": [{"type": "string"}], "additionalItems": {"type": "number"}},
            "guests": {"type": "array", "items": {"anyOf": [object("email"), object("phone")]}},
        },
        "required": ["seats", "from", "local", "route", "guests"],
    }})
}

#[test]
fn what_pydantic_and_zod_write() {
    let sandbox = saved(json!([pydantic(), zod()]));
    snapshot!(
        ["describe tools.json order", "describe tools.json book", "list tools.json"].map(|line| sandbox.run(line))
    );
}

#[test]
fn one_branch_or_a_limited_depth() {
    let sandbox = saved(json!([pydantic(), zod()]));
    let lines = ["order --depth 1", "order gift", "book 'guests[0].phone'", "order iban"];
    snapshot!(lines.map(|line| sandbox.run(&format!("describe tools.json {line}"))));
}

#[test]
fn a_terminal_gets_the_levels_that_fit() {
    let wide: serde_json::Map<String, Value> =
        (0..100).map(|n| (format!("field{n}"), json!({"type": "string"}))).collect();
    let sandbox = saved(json!([{"name": "wide", "inputSchema": {"properties": {"spec": {"properties": wide}}}}]));
    sandbox.command("describe tools.json wide").run_on_terminal().says("--depth").never_says("field99");
    sandbox.command("describe tools.json wide spec").run_on_terminal().says("spec.field99");
    sandbox.run("describe tools.json wide").says("spec.field99");
}

/// Pastes the line under `example` into a shell.
fn paste(description: &str) {
    let (_, example) = description.split_once("\nexample\n").unwrap();
    assert!(example.lines().count() == 1 && !example.contains("[]") && !example.contains("{}"), "{example}");
    let script = example.replacen("mcpcli", env!("CARGO_BIN_EXE_mcpcli"), 1);
    Sandbox::new().shell("sh", &script).run().exits(0);
}

#[test]
fn the_example_is_accepted_as_it_stands() {
    let all_required = |name: &str, properties: Value| {
        let required = Vec::from_iter(properties.as_object().unwrap().keys().cloned());
        json!({"name": name, "inputSchema": {"type": "object", "properties": properties, "required": required}})
    };
    let tools = [
        pydantic(),
        zod(),
        all_required("keys", json!({"-x": {"type": "string"}, "a=b": {"type": "integer"}, "free": {"type": "object"}})),
        all_required(
            "secret",
            json!({"password": {"type": "string", "minLength": 8}, "n": {"type": "integer", "minimum": 7, "default": 0}}),
        ),
        all_required(
            "texts",
            json!({"id": {"type": ["string", "integer"], "examples": ["12"]}, "body": {"type": "string", "default": "it's\n$x"}}),
        ),
    ];
    let server = tools
        .iter()
        .cloned()
        .fold(Script::legacy(), Script::tool)
        .returning("tools/call", json!({"content": []}))
        .http();
    for tool in &tools {
        paste(&server.run(&format!("describe SERVER {}", tool["name"].as_str().unwrap())).exits(0).stdout);
    }
    assert_eq!(server.count("tools/call"), tools.len());
}

#[test]
fn a_template_is_described_with_a_read_that_works() {
    let outcome = mcpcli("describe demo 'demo://time/{timezone}'").exits(0);
    paste(&outcome.stdout);
    snapshot!([outcome, mcpcli("describe demo demo://about")]);
}
