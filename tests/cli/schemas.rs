//! Tools whose schemas are unusual, broken, or at odds with their results.

use crate::support::*;

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn taking(schema: Value) -> Server {
    Script::legacy().tool(json!({"name": "odd", "inputSchema": schema})).http()
}

fn with_properties(properties: Value) -> Server {
    taking(json!({"type": "object", "properties": properties}))
}

fn promising(schema: Value, structured: Option<Value>) -> Outcome {
    let mut result = text(&structured.as_ref().map_or("done".to_owned(), Value::to_string));
    if let Some(structured) = structured {
        result["structuredContent"] = structured;
    }
    let tool = json!({"name": "odd", "inputSchema": {"type": "object"}, "outputSchema": schema});
    Script::legacy().tool(tool).returning("tools/call", result).http().run("call SERVER odd")
}

#[test]
fn a_dangling_reference_leaves_the_rest_checked() {
    let server = with_properties(json!({"a": {"$ref": "#/$defs/absent"}, "b": {"type": "integer"}}));
    let output = json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/absent"}}});
    snapshot!(
        server.run("call SERVER odd a=1").warns(),
        server.run("call SERVER odd b=x").fails(2, "invalid-arguments"),
        promising(output, Some(json!({"a": 1}))).warns(),
    );
}

#[test]
fn a_remote_reference_is_never_fetched() {
    let other = Script::legacy().http();
    snapshot!(with_properties(json!({"a": {"$ref": other.address}})).run("call SERVER odd a=1").warns());
    assert_eq!(other.steps(), [""; 0]);
}

#[test]
fn a_schema_is_read_in_its_own_dialect() {
    let pair = json!({"type": "array", "items": [{"type": "string"}, {"type": "integer"}]});
    let schema = json!({"$schema": DRAFT_7, "type": "object", "properties": {"pair": pair}});
    let server = taking(schema.clone());
    server.run(r#"call SERVER odd pair:='["a",1]'"#).prints("{\"pair\":[\"a\",1]}\n");
    server.run(r#"call SERVER odd pair:='["a","b"]'"#).fails(2, "invalid-arguments");
    promising(schema, Some(json!({"pair": ["a", 1]}))).prints("{\"pair\":[\"a\",1]}\n");
}

#[test]
fn legal_oddities_get_no_warning() {
    let server = with_properties(json!({
        "any": true,
        "tree": {"$ref": "#"},
        "listed": {"type": ["integer", "null"]},
        "open": {"type": "integer", "nullable": true},
        "word": {"type": "string", "pattern": r"^(?!x)\p{L}+$"},
    }));
    let outcome = server.run("call SERVER odd any=1 tree.listed=2 listed=null open=null word=é");
    outcome.prints("{\"any\":1,\"tree\":{\"listed\":2},\"listed\":null,\"open\":null,\"word\":\"é\"}\n");
}

#[test]
fn a_pattern_that_does_not_compile_blocks_nothing() {
    snapshot!(with_properties(json!({"a": {"type": "string", "pattern": "(["}})).run("call SERVER odd a=1").warns());
}

#[test]
fn an_unknown_type() {
    snapshot!(with_properties(json!({"a": {"type": "int"}})).run("call SERVER odd a=1").warns());
}

#[test]
fn a_root_that_is_not_an_object() {
    snapshot!(
        [json!({"$schema": DRAFT_7}), json!({"type": "string"})]
            .map(|schema| taking(schema).run("call SERVER odd").exits(0))
    );
}

#[test]
fn a_result_that_breaks_its_schema() {
    let schema = json!({"type": "object", "properties": {"celsius": {"type": "number"}}});
    snapshot!([None, Some(json!({"celsius": null}))].map(|structured| promising(schema.clone(), structured).warns()));
}

#[test]
fn references_that_multiply_under_an_id_are_cut_short() {
    let level = |n: u32| (format!("d{n}"), json!({"anyOf": vec![json!({"$ref": format!("#/$defs/d{}", n + 1)}); 2]}));
    let levels: Value = (0..40).map(level).chain([("d40".to_owned(), json!(false))]).collect();
    let schema =
        json!({"type": "object", "properties": {"a": {"$id": "urn:x", "$ref": "#/$defs/d0", "$defs": levels}}});
    let server = Script::legacy().tool(json!({"name": "t", "inputSchema": schema})).stdio();
    server.run("call SERVER t a=x").exits(0).says("multiply");
}

#[test]
fn a_long_name_over_many_subschemas_is_not_checked() {
    let schema = json!({"type": "object", "properties": {"n".repeat(50_000): {"allOf": vec![json!({}); 2000]}}});
    let server = Script::legacy().tool(json!({"name": "t", "inputSchema": schema})).stdio();
    server.run("call SERVER t").exits(0).says("too large");
}

/// Forty definitions, each of which applies the next one twice, by the reference that `to` makes for it.
fn doubling(own: impl Fn(u32) -> Value, to: impl Fn(u32) -> Value) -> Value {
    let level = |n: u32| {
        let mut schema = own(n);
        schema["anyOf"] = if n < 40 { json!([to(n + 1), to(n + 1)]) } else { json!([false]) };
        (format!("d{n}"), schema)
    };
    (0..=40).map(level).collect()
}

#[test]
fn references_that_multiply_by_dynamic_anchors_are_cut_short() {
    let anchor = |n: u32| json!({"$dynamicAnchor": format!("n{n}")});
    let mut levels = doubling(anchor, |n| json!({"$dynamicRef": format!("urn:decoy#n{n}")}));
    levels["decoy"] = json!({"$id": "urn:decoy", "allOf": Vec::from_iter((0..=40).map(anchor))});
    let schema = json!({"$id": "urn:root", "type": "object", "properties": {"a": {"$ref": "#n0"}}, "$defs": levels});
    taking(schema).run("call SERVER odd a=x").exits(0).says("multiply");
}

#[test]
fn references_that_multiply_under_an_unknown_keyword_are_cut_short() {
    let mut levels = doubling(|_| json!({}), |n| json!({"$ref": format!("#/x/d{n}")}));
    levels["top"] = json!({"properties": {"b": {"$ref": "#/x/d0"}}});
    let schema = json!({"type": "object", "properties": {"a": {"$ref": "#/x/top"}}, "x": levels});
    taking(schema).run("call SERVER odd a.b=x").exits(0).says("multiply");
}

#[test]
fn many_ways_through_ids_are_compiled_once() {
    let resource = |n: u32, side: &str| {
        let next = |side: &str| if n < 40 { json!({"$ref": format!("urn:{side}{}", n + 1)}) } else { json!({}) };
        let properties = json!({"l": next("l"), "r": next("r"), "n": {"type": "integer"}});
        (format!("{side}{n}"), json!({"$id": format!("urn:{side}{n}"), "properties": properties}))
    };
    let resources: Value = (0..=40).flat_map(|n| [resource(n, "l"), resource(n, "r")]).collect();
    let server = taking(json!({"type": "object", "$ref": "urn:l0", "$defs": resources}));
    server.run("call SERVER odd l.r.n=1").prints("{\"l\":{\"r\":{\"n\":1}}}\n");
    server.run("call SERVER odd l.r.n=x").fails(2, "invalid-arguments");
}

#[test]
fn a_long_chain_on_a_deep_value_is_left_to_the_server() {
    let link = |n: u32| (format!("d{n}"), json!({"minItems": 0, "$ref": format!("#/$defs/d{}", n + 1)}));
    let mut chain: Value = (0..60).map(link).collect();
    chain["d60"] = json!({"type": "array", "items": {"$ref": "#/$defs/d0"}});
    let server = taking(json!({"type": "object", "properties": {"a": {"$ref": "#/$defs/d0"}}, "$defs": chain}));
    let deep = "[".repeat(100) + "1" + &"]".repeat(100);
    server.run(&format!("call SERVER odd a:={deep}")).exits(0).says("more work");
}

#[test]
fn a_pattern_that_backtracks_too_much_is_left_to_the_server() {
    let server = with_properties(json!({"a": {"type": "string", "pattern": r"^(a|aa|\1a)*(?!x)b$"}}));
    server.run(&format!("call SERVER odd a={}", "a".repeat(300))).exits(0).says("more work");
}
