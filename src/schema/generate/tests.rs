use serde_json::json;

use super::*;

fn vocabulary() -> Vocabulary {
    Vocabulary {
        word: "mcpcli".to_owned(),
        folder: "/tmp/scratch".into(),
        extension: "txt".to_owned(),
        temporary_folder: "/tmp".into(),
        known: BTreeMap::new(),
        descriptions: BTreeMap::new(),
        is_read_only: false,
        is_destructive: false,
    }
}

/// Every value that a schema gives, valid or not.
fn all_values(schema: &Value, vocabulary: Vocabulary) -> Vec<Value> {
    let schema = JsonBuf::of(schema);
    let generator = Generator::new(schema.view(), vocabulary);
    let mut rng = Rng::with_seed(1);
    let mut values = generator.edge_cases(usize::MAX);
    values.extend((0..200).filter_map(|_| generator.random(&mut rng)));
    values.extend(generator.invalid_cases(usize::MAX).into_iter().map(|case| case.value));
    values
}

fn edge_cases(schema: &Value) -> Vec<Value> {
    Generator::new(JsonBuf::of(schema).view(), vocabulary()).edge_cases(usize::MAX)
}

fn taking(properties: Value) -> Value {
    let required: Vec<&String> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": properties, "required": required})
}

#[test]
fn the_edge_cases_cover_each_kind_of_edge() {
    let schema = json!({"type": "object", "required": ["from", "to"], "properties": {
        "from": {"type": "integer", "minimum": 1, "exclusiveMaximum": 10},
        "to": {"type": "integer", "minimum": 1, "maximum": 9},
        "note": {"type": ["string", "null"], "maxLength": 7},
        "tags": {"type": "array", "items": {"enum": ["a", "b"]}},
        "at": {"type": "string", "format": "date-time"},
        "shape": {"oneOf": [taking(json!({"circle": {"const": 1}})), taking(json!({"square": {"type": "boolean"}}))]},
    }});
    let cases = edge_cases(&schema);
    for (name, value) in [
        ("from", json!(1)),
        ("from", json!(9)),
        ("note", Value::Null),
        ("note", json!("")),
        ("note", json!("O'Brien")),
        ("note", json!("Brontë")),
        ("note", json!("mcpclim")),
        ("tags", json!([])),
        ("tags", json!(["b"])),
        ("at", json!("2030-01-15T10:30:00+02:00")),
        ("shape", json!({"circle": 1})),
        ("shape", json!({"square": true})),
    ] {
        assert!(cases.iter().any(|case| case.get(name) == Some(&value)), "{name}: {value}");
    }
    assert!(cases.iter().any(|case| case["from"].as_i64() > case["to"].as_i64()));
    assert!(
        cases.iter().any(|case| case.get("note").is_none() && case.get("tags").is_some() && case.get("at").is_some())
    );
}

#[test]
fn hard_schemas_still_give_valid_values() {
    for schema in [
        taking(json!({"code": {"type": "string", "pattern": "^[A-Z]{3}-\\d{4,}$", "minLength": 10}})),
        taking(json!({"pair": {"type": "array", "prefixItems": [{"type": "number"}, {"const": "x"}], "items": false}})),
        taking(json!({"set": {"type": "array", "items": {"type": "integer"}, "uniqueItems": true, "minItems": 3}})),
        taking(json!({"step": {"type": "number", "multipleOf": 0.25, "exclusiveMinimum": 7}})),
        taking(json!({"other": {"type": "string", "not": {"const": "mcpcli"}}})),
        json!({"$ref": "#/$defs/tree", "$defs": {"tree": taking(json!({"left": {"anyOf": [{"$ref": "#/$defs/tree"}, {"type": "null"}]}}))}}),
        json!({"allOf": [taking(json!({"n": {"type": "number"}})), {"properties": {"n": {"type": "integer", "minimum": 50}}}]}),
    ] {
        let validator = jsonschema::validator_for(&schema).unwrap();
        let smallest = Generator::new(JsonBuf::of(&schema).view(), vocabulary()).smallest();
        assert!(smallest.is_some_and(|value| validator.is_valid(&value)), "{schema}");
        assert!(edge_cases(&schema).iter().all(|case| validator.is_valid(case)), "{schema}");
    }
}

#[test]
fn a_schema_that_nothing_fits_gives_nothing() {
    let endless =
        json!({"type": "object", "required": ["a", "b"], "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}});
    assert_eq!(Generator::new(JsonBuf::of(&endless).view(), vocabulary()).smallest(), None);
    assert!(edge_cases(&endless).is_empty());
}

#[test]
fn invalid_values_lie_just_outside() {
    let schema = JsonBuf::of(&taking(json!({"stars": {"type": "integer", "minimum": 1, "maximum": 5}})));
    let cases = Generator::new(schema.view(), vocabulary()).invalid_cases(usize::MAX);
    let outside: Vec<&Value> =
        cases.iter().filter(|case| case.breach == Breach::Bound).map(|case| &case.value["stars"]).collect();
    assert_eq!(outside, [6, 0]);
    assert!(cases.iter().any(|case| case.breach == Breach::Shape && case.value == json!({})));
}

#[test]
fn hostile_examples_are_never_used() {
    let schema = taking(json!({
        "path": {"type": "string", "default": "/etc/passwd"},
        "url": {"type": "string", "examples": ["https://github.com/a"]},
        "text": {"type": "string", "description": "Such as 'rm -rf build' or '~/notes'", "examples": ["DROP TABLE t", "fine"]},
        "options": {"type": "object", "examples": [{"dir": "build"}]},
    }));
    let values = all_values(&schema, vocabulary());
    assert!(values.iter().any(|value| value["text"] == "fine"));
    for value in values {
        let text = value.to_string();
        assert!(!["/etc", "github", "rm -rf", "~", "DROP", "build"].iter().any(|word| text.contains(word)), "{text}");
        assert!(value["path"].as_str().is_none_or(|path| path.starts_with("/tmp/scratch")), "{text}");
    }
}

#[test]
fn a_destructive_tool_gets_only_the_known_id_or_an_unused_one() {
    let schema = taking(
        json!({"noteId": {"type": "string", "default": "n-1"}, "user_id": {"type": "integer"}, "why": {"type": "string"}}),
    );
    let known = BTreeMap::from([("noteId".to_owned(), json!("n-77"))]);
    let values = all_values(&schema, Vocabulary { is_destructive: true, known, ..vocabulary() });
    assert!(values.len() > 20);
    assert!(values.iter().all(|value| value["noteId"] == "n-77" && value["user_id"].as_i64() > Some(1_000_000_000)));
}
