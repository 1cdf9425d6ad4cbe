use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::support::json::{
    Kind,
    tests::{any_value, json, seeded},
};

const SCHEMA: &str = r##"{"type":"object","$defs":{"N":{"type":"integer"}},"properties":{
    "count":{"$ref":"#/$defs/N"}, "zip":{"type":"string"}, "ratio":{"type":"number","nullable":true},
    "note":{"anyOf":[{"type":"string"},{"type":"null"}]}, "either":{"type":["string","integer"]},
    "dry_run":{"type":"boolean"}, "a.b":{"type":"integer"}, "level":{"enum":["1",2]},
    "tag":{"type":"array","items":{"type":"string"}}, "one_or_more":{"anyOf":[{"type":"string"},{"type":"array"}]},
    "rows":{"type":"array","items":{"properties":{"id":{"type":"integer"}}}},
    "user":{"type":"object","properties":{"name":{"type":"string"}}},
    "hosts":{"additionalProperties":{"properties":{"port":{"type":"integer"}}}},
    "limits":{"additionalProperties":{"type":"integer"}}}}"##;

fn built(words: &[&str]) -> Result<String> {
    let read = |path: &str| Ok(if path.ends_with(".json") { r#"{"count":1,"tag":["x"]}"# } else { "12\n" }.to_owned());
    let words = words.iter().map(|word| Word::parse(word, read)).collect::<Result<Vec<_>>>()?;
    Ok(build(&words, Some(json(SCHEMA).view()))?.view().text().to_owned())
}

#[test]
fn a_word_is_typed_by_the_arm_that_the_tag_picks() {
    let arm = |tag: &str, value: Value| json!({"properties": {"type": {"const": tag}, "value": value}});
    let union = json!({"oneOf": [
        arm("text", json!({"type": "string"})),
        arm("number", json!({"type": "number"})),
        arm("ids", json!({"type": "array", "items": {"type": "integer"}})),
        arm("names", json!({"type": "array", "items": {"type": "string"}})),
    ]});
    let schema = JsonBuf::of(&json!({"properties": {"f": union, "all": {"type": "array", "items": union}}}));
    for (line, expected) in [
        ("f.type=text f.value=12345", r#"{"f":{"type":"text","value":"12345"}}"#),
        ("f.value=1.50 f.type=number", r#"{"f":{"value":1.50,"type":"number"}}"#),
        ("f.type=names f.value=1 f.value=true", r#"{"f":{"type":"names","value":["1","true"]}}"#),
        ("all[0].type=ids all[0].value=7", r#"{"all":[{"type":"ids","value":[7]}]}"#),
        (r#"{"f":{"type":"text"}} f.value=1"#, r#"{"f":{"type":"text","value":"1"}}"#),
        ("f.type=other f.value=1", r#"{"f":{"type":"other","value":1}}"#),
    ] {
        let words: Vec<Word> = line.split(' ').map(|word| Word::parse(word, |_| Ok(String::new())).unwrap()).collect();
        assert_eq!(build(&words, Some(schema.view())).unwrap().view().text(), expected, "{line}");
    }
}

#[test]
fn each_form_gives_its_json() {
    let cases: &[(&[&str], &str)] = &[
        (&[], "{}"),
        (&["count=3", "zip=007"], r#"{"count":3,"zip":"007"}"#),
        (&["count=007", "ratio=.5", "dry_run=True"], r#"{"count":7,"ratio":0.5,"dry_run":true}"#),
        (&["count=123456789012345678901234567890"], r#"{"count":123456789012345678901234567890}"#),
        (&["count=", "ratio=null", "note=null"], r#"{"count":"","ratio":null,"note":"null"}"#),
        (&["either=7"], r#"{"either":7}"#),
        (&["either=007"], r#"{"either":"007"}"#),
        (&["level=1"], r#"{"level":"1"}"#),
        (&["level=2"], r#"{"level":2}"#),
        (&["user.name=12", "rows[0].id=7", "a.b=1"], r#"{"user":{"name":"12"},"rows":[{"id":7}],"a.b":1}"#),
        (&["limits.a.b/c=2"], r#"{"limits":{"a.b/c":2}}"#),
        (
            &["limits[a.b]=2", r#"free["c.d"].e=x"#, "free.f.g=y"],
            r#"{"limits":{"a.b":2},"free":{"c.d":{"e":"x"},"f":{"g":"y"}}}"#,
        ),
        (&["hosts.example.com.port=80", "hosts.b.other=1"], r#"{"hosts":{"example.com":{"port":80},"b":{"other":1}}}"#),
        (&["limits.cpu=2"], r#"{"limits":{"cpu":2}}"#),
        (&["tag=1"], r#"{"tag":["1"]}"#),
        (&["tag=a", "tag=b"], r#"{"tag":["a","b"]}"#),
        (&[r#"tag=["a","b"]"#, "tag=c"], r#"{"tag":["a","b","c"]}"#),
        (&[r#"rows={"id":1}"#, r#"rows={"id":2}"#], r#"{"rows":[{"id":1},{"id":2}]}"#),
        (&["one_or_more=a"], r#"{"one_or_more":"a"}"#),
        (&["one_or_more=a", "one_or_more=b"], r#"{"one_or_more":["a","b"]}"#),
        (&["zip:=7", "user:={\n\"a\":null}"], r#"{"zip":7,"user":{"a":null}}"#),
        (&["zip@notes.md", "count@n.txt"], r#"{"zip":"12\n","count":12}"#),
        (&["zip=@types/node", "@type=a:=b"], r#"{"zip":"@types/node","@type":"a:=b"}"#),
        (&["@args.json", "count=2", "tag=y"], r#"{"count":2,"tag":["y"]}"#),
        (&[r#"{"user":{"name":"a","age":1}}"#, "user.name=b"], r#"{"user":{"name":"b","age":1}}"#),
    ];
    for (words, expected) in cases {
        assert_eq!(built(words).unwrap(), *expected, "{words:?}");
    }
}

/// The JSON that a word becomes for a parameter with this schema.
fn typed(schema: &Value, text: &str) -> String {
    let schema = JsonBuf::of(&json!({"properties": {"p": schema}}));
    let built = build(&[Word::Text("p".to_owned(), text.to_owned())], Some(schema.view())).unwrap();
    built.view().member("p").unwrap().text().to_owned()
}

#[test]
fn where_a_string_fits_only_a_plain_spelling_is_a_number() {
    let schemas = [
        json!({}),
        json!({"type": ["string", "number"]}),
        json!({"anyOf": [{"type": "number"}, {"type": "string", "pattern": "^[-0-9a-fE.]+$"}]}),
    ];
    for schema in &schemas {
        for text in ["1234e56", "1e3", "1E-3", "1.10", "1.0", "-0", "007"] {
            assert_eq!(typed(schema, text), format!("\"{text}\""), "{schema}");
        }
        for text in ["0", "1000", "-7", "1.5", "0.00001", "9223372036854775807"] {
            assert_eq!(typed(schema, text), text, "{schema}");
        }
    }
    assert_eq!(typed(&json!({"type": "array"}), "1e3"), r#"["1e3"]"#);
}

#[test]
fn where_no_string_fits_any_spelling_is_a_number() {
    for schema in [
        json!({"type": "number"}),
        json!({"enum": ["auto", 1000]}),
        json!({"anyOf": [{"type": "number"}, {"const": "auto"}]}),
        json!({"anyOf": [{"type": "number"}, {"type": "string", "pattern": "px$"}]}),
    ] {
        assert_eq!(typed(&schema, "1e3"), "1e3", "{schema}");
    }
}

#[test]
fn of_duplicate_keys_in_an_object_the_last_wins() {
    assert_eq!(built(&[r#"{"count":1,"count":2}"#]).unwrap(), r#"{"count":2}"#);
    assert_eq!(built(&[r#"user:={"age":1,"age":2}"#, "user.name=a"]).unwrap(), r#"{"user":{"age":2,"name":"a"}}"#);
}

#[test]
fn unclear_words_are_refused() {
    let cases: &[&[&str]] = &[
        &["count"],
        &["=1"],
        &["count=1", "count=2"],
        &["rows[9].id=1"],
        &["rows[x]=1"],
        &["tag=['a']"],
        &["zip=1", "zip.a=1"],
        &["a:={"],
        &["{"],
    ];
    for words in cases {
        assert_eq!(built(words).unwrap_err().code, Code::BadArguments, "{words:?}");
    }
}

#[test]
fn a_typo_is_refused_and_another_key_is_only_named() {
    let validated = |arguments| validate("t", json(SCHEMA).view(), json(arguments).view());
    let problem = validated(r#"{"user":{"nmae":"a"}}"#).refusal.unwrap();
    assert_eq!(problem.message, r#"t has no parameter "user.nmae"; did you mean "user.name"?"#);
    let other = validated(r#"{"colour":1,"limits":{"cpu":1}}"#);
    assert!(other.refusal.is_none());
    assert_eq!(other.undeclared, ["colour"]);
}

fn flatten(path: String, value: &Value, words: &mut Vec<String>) {
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (at, item) in items.iter().enumerate() {
                flatten(format!("{path}[{at}]"), item, words);
            }
        }
        _ => words.push(format!("{path}:={value}")),
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_string_parameter_keeps_any_text(text in any::<String>()) {
        prop_assert_eq!(built(&[&format!("zip={text}")]).unwrap(), json!({"zip": text}).to_string());
    }

    #[test]
    fn paths_rebuild_any_value(value in any_value()) {
        let mut words = Vec::new();
        flatten("x.y".to_owned(), &value, &mut words);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        prop_assert_eq!(built(&words).unwrap(), json!({"x": {"y": value}}).to_string());
    }

    #[test]
    fn any_words_give_an_object_or_a_problem(words in prop::collection::vec(r#"(tag|rows|user|é|[.\[\]0=:@{}"1-]){0,8}"#, 0..4)) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match built(&words) {
            Ok(text) => prop_assert!(json(&text).view().is(Kind::Object)),
            Err(problem) => prop_assert_eq!(problem.code, Code::BadArguments),
        }
    }
}
