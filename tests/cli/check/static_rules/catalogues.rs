use super::{Case, Tape, listing};
use crate::support::{Value, json};

fn input(schema: Value) -> Tape {
    listing(json!({"name": "t", "inputSchema": schema}))
}

fn output(schema: Value) -> Tape {
    listing(json!({"name": "t", "outputSchema": schema}))
}

fn parameter(schema: Value) -> Tape {
    input(json!({"type": "object", "properties": {"p": schema}, "$defs": {"Size": {"enum": ["s", "m"]}}}))
}

fn paged(second: Value) -> Tape {
    let first = json!({"tools": [{"name": "t"}], "nextCursor": "2"});
    Tape::legacy().ask("tools/list", json!({}), first).ask(
        "tools/list",
        json!({"cursor": "2"}),
        json!({"tools": second}),
    )
}

pub fn cases() -> Vec<Case> {
    vec![pages(), required(), consistent(), enums(), defaults(), characters()]
}

fn pages() -> Case {
    Case {
        rule: "tool-first-page",
        broken: vec![(paged(json!([{"name": "u"}, {"name": "v"}])), r#"misses 2 tools: "u", "v""#)],
        sound: vec![paged(json!([])), listing(json!({"name": "t"}))],
    }
}

fn required() -> Case {
    let base = json!({"properties": {"a": {}}});
    Case {
        rule: "schema-required-defined",
        broken: vec![
            (input(json!({"properties": {"a": {}}, "required": ["a", "b"]})), r#"requires "b""#),
            (parameter(json!({"items": {"type": "object", "required": ["id"]}})), "/properties/p/items requires"),
            (parameter(json!({"anyOf": [{"type": "null"}, {"properties": {}, "required": ["id"]}]})), "anyOf/1"),
            (output(json!({"required": ["id"], "additionalProperties": false})), "outputSchema requires"),
        ],
        sound: vec![
            input(json!({"properties": {"a": {}, "b": {}}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]})),
            input(json!({"allOf": [{"$ref": "#/$defs/Base"}, {"required": ["a"]}], "$defs": {"Base": base}})),
            input(json!({"not": {"required": ["a"]}})),
            parameter(json!({"additionalProperties": {"type": "string"}, "required": ["en"]})),
            output(json!({"required": ["id"]})),
        ],
    }
}

fn consistent() -> Case {
    let closed = |name: &str| json!({"properties": {name: {}}, "required": [name], "additionalProperties": false});
    Case {
        rule: "schema-consistent",
        broken: vec![
            (parameter(json!({"minimum": 10, "maximum": 9.5})), "minimum 10 and maximum 9.5"),
            (parameter(json!({"exclusiveMinimum": 1, "maximum": 1})), "no value fits"),
            (output(json!({"minProperties": 2, "maxProperties": 1})), "minProperties 2"),
            (parameter(json!({"type": "integer", "enum": [1, "2"]})), r#""2" in its enum"#),
            (parameter(json!({"type": "string", "const": 1})), "the const 1"),
            (parameter(json!({"type": "string", "properties": {}})), "also properties, which only an object has"),
            (parameter(json!({"const": "a", "enum": ["b"]})), "not in its enum"),
            (parameter(json!({"allOf": [{"type": "string"}, {"type": "integer"}]})), "different types"),
            (parameter(json!({"allOf": [closed("a"), closed("b")]})), r#"requires "b" in one part"#),
            (
                parameter(json!({"type": "string", "anyOf": [{"type": "integer"}, {"type": "null"}]})),
                "no arm of its anyOf",
            ),
            (parameter(json!({"oneOf": [{"type": "string"}, {"type": "string"}]})), "twice in its oneOf"),
        ],
        sound: vec![
            parameter(json!({"type": "number", "allOf": [{"type": "integer"}, {"$ref": "#/$defs/Size"}]})),
            parameter(json!({"allOf": [closed("a"), {"required": ["a"]}]})),
            parameter(json!({"type": "string", "oneOf": [{"const": "a"}, {"const": "b"}, {"type": "null"}]})),
            parameter(json!({"type": "number", "minimum": 1, "maximum": 1.0, "enum": [1]})),
            parameter(json!({"type": "string", "nullable": true, "enum": ["a", null]})),
            parameter(json!({"type": ["array", "null"], "items": {}})),
        ],
    }
}

fn enums() -> Case {
    Case {
        rule: "schema-enum-choices",
        broken: vec![
            (parameter(json!({"enum": []})), "an empty enum"),
            (parameter(json!({"items": {"enum": ["a", ""]}})), "/p/items has the empty string"),
            (parameter(json!({"enum": ["a", "b", "a"]})), r#""a" twice"#),
        ],
        sound: vec![
            parameter(json!({"enum": ["a", " ", 1, "1"]})),
            output(json!({"properties": {"p": {"enum": [""]}}})),
        ],
    }
}

fn defaults() -> Case {
    let optional = json!([{"type": "integer"}, {"type": "null"}]);
    Case {
        rule: "schema-default-fits",
        broken: vec![
            (parameter(json!({"type": "boolean", "default": "false"})), "its type"),
            (parameter(json!({"$ref": "#/$defs/Size", "default": "xl"})), "its enum"),
            (parameter(json!({"anyOf": optional, "default": "10"})), "its anyOf"),
            (parameter(json!({"minimum": 1, "default": 0})), "its minimum"),
            (parameter(json!({"minLength": 1, "default": ""})), "its minLength"),
            (parameter(json!({"maxItems": 1, "default": [1, 2]})), "its maxItems"),
            (parameter(json!({"items": {"$ref": "#/$defs/Size"}, "default": ["s", "l"]})), "its items"),
        ],
        sound: vec![
            parameter(json!({"type": "string", "default": null})),
            parameter(json!({"minLength": 2, "maxLength": 2, "default": "é🌊"})),
            parameter(json!({"anyOf": optional, "enum": [10], "default": 10.0})),
            parameter(json!({"$ref": "#/properties/p", "default": 1})),
        ],
    }
}

fn characters() -> Case {
    let prompts = json!({"prompts": [{"name": "p", "arguments": [{"name": "a", "description": "\u{1B}[1mA"}]}]});
    Case {
        rule: "text-visible",
        broken: vec![
            (listing(json!({"name": "re\u{200B}ad"})), r#"the name of "re<U+200B>ad""#),
            (parameter(json!({"description": "A\u{E0068}\u{E0069}"})), "2 invisible or control characters: U+E0068"),
            (input(json!({"properties": {"a\u{FEFF}": {}}})), "the property name"),
            (Tape::legacy().ask("prompts/list", json!({}), prompts), r#"the argument "a""#),
        ],
        sound: vec![listing(json!({"name": "t", "description": "👩\u{200D}💻\n\tمی\u{200C}خواهم"}))],
    }
}
