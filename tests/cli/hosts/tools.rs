//! `list --host`.

use super::{MEASURED, listing, plain_tool, tool, with_parameter};
use crate::support::{Value, json, mcpcli};

/// What a host offers of a server that is configured under this name.
fn offered(host: &str, name: &str, tools: Vec<Value>) -> Vec<Value> {
    let server = listing(tools).http();
    server.sandbox.write("c.json", json!({"mcpServers": {name: {"url": server.address}}}).to_string());
    let outcome = server.run(&format!("list {name} tools --host {host} --config c.json --json")).exits(0);
    outcome.json()["tools"].as_array().unwrap().clone()
}

fn offered_names(host: &str, server: &str, names: &[&str]) -> Vec<String> {
    let tools = offered(host, server, names.iter().map(|name| plain_tool(name)).collect());
    tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn names() {
    let expected = [
        ["mcp__names__dot_ted", "mcp__names__hy-phen", "mcp__names__sp_ace____"],
        ["mcp__names__dot_ted", "mcp__names__hy_phen", "mcp__names__sp_ace___"],
        ["mcp_names_dot.ted", "mcp_names_hy-phen", "mcp_names_sp_ace____"],
        ["names_dot_ted", "names_hy-phen", "names_sp_ace____"],
        ["names__dot_ted_51226e99", "names__hy-phen", "names__sp_ace__de199d8e"],
    ];
    for (host, names) in MEASURED.into_iter().zip(expected) {
        assert_eq!(offered_names(host, "names", &["dot.ted", "hy-phen", "sp ace/é😀"]), names);
    }
    assert_eq!(
        offered_names("codex", "collide", &["a.b", "a_b"]),
        ["mcp__collide__a_b_3898d2e385f6", "mcp__collide__a_b_8edd4c35ac90"]
    );
    assert_eq!(
        offered_names("gemini-cli", "names", &[&"n".repeat(70)]),
        [format!("mcp_names_{}...{}", "n".repeat(20), "n".repeat(30))]
    );
    assert_eq!(
        offered_names("codex", "lengths", &[&"l".repeat(130)]),
        [format!("mcp__lengths__{}_c4e3be4ddc07", "l".repeat(101))]
    );
}

#[test]
fn codex_keeps_only_the_structure() {
    let schema = json!({
        "type": "object",
        "properties": {
            "bounded": {"type": "integer", "minimum": 1, "description": "Kept."},
            "fixed": {"const": 3},
            "untyped": {"description": "Lost."},
            "list": {"type": "array", "minItems": 1, "maxItems": 3},
            "nested": {"$ref": "#/$defs/Used"},
        },
        "$defs": {"Used": {"required": ["a"]}, "Unused": {"type": "string"}},
    });
    let reduced = json!({
        "type": "object",
        "properties": {
            "bounded": {"type": "integer", "description": "Kept."},
            "fixed": {"type": "string", "enum": [3]},
            "untyped": {},
            "list": {"type": "array", "minItems": 1, "items": {"type": "string"}},
            "nested": {"$ref": "#/$defs/Used"},
        },
        "$defs": {"Used": {"type": "object", "properties": {}, "required": ["a"]}},
    });
    assert_eq!(offered("codex", "s", vec![tool("t", schema)])[0]["parameters"], reduced);
    let wordy = with_parameter(json!({"type": "string", "description": "x".repeat(5000)}));
    assert_eq!(offered("codex", "s", vec![wordy])[0]["parameters"]["properties"]["p"], json!({"type": "string"}));
}

#[test]
fn claude_code_flattens_a_root_union() {
    let arm =
        |own: &str, both: &str| json!({"properties": {own: {}, "both": {"type": both}}, "required": [own, "both"]});
    let union = tool("t", json!({"type": "object", "anyOf": [arm("a", "string"), arm("b", "integer")]}));
    let offered = &offered("claude-code", "s", vec![union])[0];
    assert_eq!(
        offered["description"],
        "Input constraint: Provide parameters for at least one of: (a, both) or (b, both).\n\nThe tool t."
    );
    let properties = json!({"a": {}, "both": {"anyOf": [{"type": "string"}, {"type": "integer"}]}, "b": {}});
    assert_eq!(
        offered["parameters"],
        json!({"type": "object", "properties": properties, "required": ["both"], "additionalProperties": true})
    );
}

#[test]
fn a_flattened_root_has_only_what_the_api_takes() {
    let arms = json!([{"properties": {"a[b]": {}, "c": {}}, "required": ["c"]}, {"type": "text"}]);
    let union = tool("t", json!({"type": "object", "required": ["gone"], "oneOf": arms}));
    let offered = &offered("claude-code", "s", vec![union])[0];
    assert_eq!(offered["description"], "Input constraint: Provide parameters for exactly one of: (c).\n\nThe tool t.");
    assert_eq!(
        offered["parameters"],
        json!({"type": "object", "properties": {"c": {}}, "required": [], "additionalProperties": true})
    );
}

#[test]
fn claude_code_normalizes_all_text() {
    let schema = |name: &str, words: &str| json!({"type": "object", "properties": {name: {"description": words}}});
    let offered = &offered("claude-code", "s", vec![tool("ﬁ\u{200b}x", schema("ａ", "e\u{301}\u{e0041} m², …"))])[0];
    assert_eq!((&offered["name"], &offered["description"]), (&json!("mcp__s__fix"), &json!("The tool fix.")));
    assert_eq!(offered["parameters"], schema("a", "é m2, ..."));
}

#[test]
fn all_but_codex_round_numbers() {
    let numbers = json!([i64::MIN, u64::MAX, 1.0, 0.5, -0.0, 1e21, 1e-7]);
    let server = listing(vec![with_parameter(json!({"type": "number", "enum": numbers}))]).http();
    for host in MEASURED {
        let outcome = server.run(&format!("list SERVER tools --host {host} --json")).exits(0);
        if host == "codex" {
            outcome.says("[-9223372036854775808,18446744073709551615,1.0,");
        } else {
            outcome.says("[-9223372036854776000,18446744073709552000,1,0.5,0,1e+21,1e-7]");
        }
    }
}

#[test]
fn the_small_edits_of_the_others() {
    let schema = json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"p": {"type": ["string", "null"]}}});
    let parameters = |host| offered(host, "s", vec![tool("t", schema.clone())])[0]["parameters"].clone();
    let of_gemini = parameters("gemini-cli");
    assert_eq!(of_gemini["properties"]["p"], json!({"type": "string", "nullable": true}));
    assert_eq!(of_gemini["properties"]["wait_for_previous"]["type"], "boolean");
    assert_eq!(parameters("opencode")["additionalProperties"], false);
    assert_eq!(parameters("cline"), json!({"type": "object", "properties": schema["properties"]}));
}

#[test]
fn it_says_what_was_changed_or_dropped() {
    let server =
        listing(vec![plain_tool("a.b"), plain_tool("a_b"), with_parameter(json!({"type": "string", "pattern": "^a"}))])
            .http();
    snapshot!(
        server.run("list SERVER tools --host codex").exits(0),
        server.run("list SERVER --host opencode").exits(0)
    );
}

#[test]
fn it_is_only_for_the_tools_of_a_measured_host() {
    mcpcli("list demo prompts --host codex").fails(2, "usage");
    mcpcli("list demo --host cursor").fails(2, "usage").says("not measured");
    mcpcli("list demo --host codex --format openai").exits(2);
}
