//! `list --format`: tools as each model API's function definitions, and `--tokens`.

use std::collections::HashSet;

use crate::support::*;

fn offering(tools: Value) -> Server {
    Script::modern().returning("tools/list", json!({ "tools": tools })).http()
}

/// The export of awkward schemas, with one function on each line.
fn exported(api: &str) -> Outcome {
    let server = offering(serde_json::from_str(include_str!("export/tools.json")).unwrap());
    let outcome = server.run(&format!("list SERVER tools --format {api}")).exits(0);
    Outcome { stdout: functions(&outcome).iter().map(|function| format!("{function}\n")).collect(), ..outcome }
}

fn functions(outcome: &Outcome) -> Vec<Value> {
    let all = outcome.json();
    all[0].get("functionDeclarations").unwrap_or(&all).as_array().unwrap().clone()
}

#[test]
fn openai() {
    snapshot!(exported("openai"));
}

#[test]
fn anthropic() {
    snapshot!(exported("anthropic"));
}

#[test]
fn gemini() {
    snapshot!(exported("gemini"));
}

#[test]
fn a_portable_tool_is_unchanged_and_nothing_is_reported() {
    let server = Script::modern().http();
    let (name, description) = ("echo", "Returns its text.");
    let schema = json!({"type": "object", "properties": {"text": {"type": "string"}}});
    let function = json!({"name": name, "description": description, "parameters": schema});
    for (api, tools) in [
        ("openai", json!([{"type": "function", "function": function}])),
        ("anthropic", json!([{"name": name, "description": description, "input_schema": schema}])),
        ("gemini", json!([{"functionDeclarations": [function]}])),
    ] {
        server.run(&format!("list SERVER --format {api}")).prints(&format!("{tools:#}\n"));
    }
}

#[test]
fn names_never_collide() {
    let names = ('α'..='ω').map(|letter| format!("{}{letter}", "n".repeat(70))).chain(["".into(), "_".into()]);
    let tools = Vec::from_iter(names.map(|name| json!({"name": name, "inputSchema": {"type": "object"}})));
    let outcome = offering(json!(tools)).run("list SERVER --format gemini").exits(0);
    let mapped: HashSet<String> = functions(&outcome).iter().map(|one| one["name"].as_str().unwrap().into()).collect();
    assert_eq!(mapped.len(), tools.len());
    assert!(mapped.iter().all(|name| name.is_ascii() && (1..=64).contains(&name.len())), "{mapped:?}");
}

#[test]
fn schemas_that_are_broken_or_would_explode_still_export() {
    let twice = |next: usize| json!({"$ref": format!("#/$defs/d{next}")});
    let level = |at: usize| (format!("d{at}"), json!({"properties": {"a": twice(at + 1), "b": twice(at + 1)}}));
    let schemas = [
        json!({"type": "object", "properties": {"top": twice(0)}, "$defs": (0..40).map(level).collect::<Value>()}),
        json!({"type": [], "properties": [], "required": true, "$defs": 1, "anyOf": {}, "items": [1], "$ref": 7}),
        json!({"properties": {"a": {"type": ["null"], "enum": [], "oneOf": [], "properties": 3}, "b": 5}}),
        json!({"$ref": "#"}),
        json!("object"),
    ];
    let tools = schemas.iter().enumerate().map(|(at, schema)| json!({"name": format!("t{at}"), "inputSchema": schema}));
    let server = offering(tools.collect());
    for (api, remark) in [("openai", "not valid JSON Schema"), ("anthropic", "no object"), ("gemini", "one too many")] {
        let outcome = server.run(&format!("list SERVER --format {api}")).exits(0).says(remark);
        assert_eq!(functions(&outcome).len(), schemas.len());
    }
}

#[test]
fn token_costs_are_called_estimates() {
    let server = Script::modern().http();
    let lines =
        ["list SERVER --tokens", "describe SERVER echo --tokens", "list SERVER --tokens --format openai --json"];
    snapshot!(lines.map(|line| server.run(line).exits(0).says("estimate")));
    server.run("list SERVER prompts --format openai").exits(2);
}

#[test]
fn a_long_name_over_many_schemas_is_exported_as_it_stands() {
    let inner: serde_json::Map<String, Value> = (0..2000).map(|number| (format!("p{number}"), json!({}))).collect();
    let schema = json!({"type": "object", "properties": {"n".repeat(20_000): {"properties": inner}}});
    let tools = json!({"tools": [{"name": "wide", "inputSchema": schema}]});
    let server = Script::legacy().on("tools/list", move |turn| turn.result(tools.clone())).stdio();
    server.run("list SERVER --format openai").exits(0).says("too large to adapt");
}

/// What one API gets as the parameters of a tool with this schema.
fn parameters(api: &str, schema: Value) -> Value {
    let outcome = offering(json!([{"name": "t", "inputSchema": schema}])).run(&format!("list SERVER --format {api}"));
    let function = functions(&outcome.exits(0)).remove(0);
    let function = function.get("function").unwrap_or(&function);
    function.get("input_schema").unwrap_or(&function["parameters"]).clone()
}

#[test]
fn a_schema_that_is_too_large_gains_nothing() {
    let schema = json!({"type": "object", "$defs": {"n".repeat(20_000): {"allOf": vec![json!({}); 2000]}}});
    for api in ["anthropic", "gemini"] {
        assert!(parameters(api, schema.clone()) == schema, "{api}");
    }
}

#[test]
fn all_parts_of_a_root_still_apply() {
    let part = |form: Value| json!({"properties": {"n": form}});
    let (typed, bounded) = (json!({"type": "integer"}), json!({"minimum": 1}));
    let flat = parameters("openai", json!({"allOf": [part(typed.clone()), part(bounded.clone())]}));
    assert_eq!(flat["properties"]["n"], json!({"allOf": [typed, bounded]}));

    let arm = |name: &str| json!({"required": ["n", name]});
    let model = json!({"properties": {"n": typed}, "additionalProperties": false, "anyOf": [arm("a"), arm("b")]});
    let flat = parameters("openai", json!({"$ref": "#/$defs/M", "$defs": {"M": model}}));
    assert_eq!((&flat["additionalProperties"], &flat["required"]), (&json!(false), &json!(["n"])));
}

#[test]
fn old_keywords_are_respelled_and_references_to_them_kept() {
    let properties = json!({
        "a": {"$id": "#first", "type": "integer"},
        "b": {"$id": "#/properties/b", "items": [{}], "additionalItems": {"type": "null"}},
        "c": {"$ref": "#first"},
        "d": {"$ref": "#/properties/b/additionalItems"},
    });
    let modern =
        parameters("anthropic", json!({"type": "object", "properties": properties, "dependencies": {"a": ["b"]}}));
    let properties = json!({
        "a": {"$anchor": "first", "type": "integer"},
        "b": {"prefixItems": [{}], "items": {"type": "null"}},
        "c": {"$ref": "#first"},
        "d": {"$ref": "#/$defs/moved1"},
    });
    let (needs, moved) = (json!({"a": ["b"]}), json!({"moved1": {"type": "null"}}));
    assert_eq!(modern, json!({"type": "object", "properties": properties, "dependentRequired": needs, "$defs": moved}));
}

#[test]
fn gemini_is_not_told_that_a_number_is_a_string() {
    let integer = json!({"type": "integer"});
    let properties = json!({
        "listed": {"enum": [1, 2]},
        "ranges": {"type": "integer", "anyOf": [{"maximum": 1}, {"minimum": 5}]},
        "either": {"type": ["array", "integer"], "items": integer},
    });
    let ranges = json!([{"maximum": 1, "type": "integer"}, {"minimum": 5, "type": "integer"}]);
    assert_eq!(
        parameters("gemini", json!({"type": "object", "properties": properties}))["properties"],
        json!({
            "listed": {"type": "integer", "description": "(enum: [1,2])"},
            "ranges": {"type": "integer", "anyOf": ranges},
            "either": {"anyOf": [{"type": "array", "items": integer}, integer]},
        })
    );
}

#[test]
fn definitions_that_nothing_reaches_are_left_out() {
    let definitions = json!({
        "Used": {"properties": {"inner": {"type": "string"}, "other": {"$ref": "#/$defs/Indirect"}}},
        "Indirect": {"type": "string"},
        "Anchored": {"$anchor": "named", "type": "string"},
        "Loop": {"type": "array", "items": {"$ref": "#/$defs/Loop"}},
    });
    let properties = json!({"a": {"$ref": "#/$defs/Used/properties/inner"}, "b": {"$ref": "#named"}});
    let schema = json!({"type": "object", "properties": properties, "$defs": definitions, "definitions": {"Old": {}}});
    let outcome = offering(json!([{"name": "t", "inputSchema": schema}])).run("list SERVER --format anthropic");
    let exported = &outcome.exits(0).says("1 unused definition in $defs").json()[0]["input_schema"];
    let mut kept = Vec::from_iter(exported["$defs"].as_object().unwrap().keys());
    kept.sort();
    assert_eq!(kept, ["Anchored", "Indirect", "Used"]);
    assert!(exported.get("definitions").is_none());
}

#[test]
fn a_count_that_the_api_refuses_is_noted_and_a_subset_mends_it() {
    let server =
        offering((0..129).map(|n| json!({"name": format!("t{n}"), "inputSchema": {"type": "object"}})).collect());
    server.run("list SERVER --format openai").exits(0).says("more than 128 tools");
    server.run("list SERVER --format gemini").exits(0).never_says("refuses");
    let chosen = server.run("list SERVER --format openai --tool 't12*8' --tool t7,t3").exits(0).never_says("refuses");
    let names = Vec::from_iter(functions(&chosen).iter().map(|function| function["function"]["name"].clone()));
    assert_eq!(names, ["t3", "t7", "t128"]);
    server.run("list SERVER --format openai --tool 'x*'").fails(2, "unknown-name");
}
