use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::support::json::tests::{any_value, json, seeded};

const SCHEMA: &str = r##"{"type":"object","$defs":{"N":{"type":"integer"}},"properties":{
    "count":{"$ref":"#/$defs/N"}, "zip":{"type":"string"}, "ratio":{"type":"number","nullable":true},
    "note":{"anyOf":[{"type":"string"},{"type":"null"}]}, "either":{"type":["string","integer"]},
    "dry_run":{"type":"boolean"}, "a.b":{"type":"integer"}, "level":{"enum":["1",2]},
    "tag":{"type":"array","items":{"type":"string"}}, "one_or_more":{"anyOf":[{"type":"string"},{"type":"array"}]},
    "rows":{"type":"array","items":{"properties":{"id":{"type":"integer"}}}},
    "user":{"type":"object","properties":{"name":{"type":"string"}}},
    "limits":{"additionalProperties":{"type":"integer"}}}}"##;

fn built(words: &[&str]) -> Result<String> {
    let read = |path: &str| Ok(if path.ends_with(".json") { r#"{"count":1,"tag":["x"]}"# } else { "12\n" }.to_owned());
    let words = words.iter().map(|word| Word::parse(word, read)).collect::<Result<Vec<_>>>()?;
    Ok(build(&words, Some(json(SCHEMA).view()))?.view().text().to_owned())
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

#[test]
fn unclear_words_are_refused() {
    let cases: &[&[&str]] = &[
        &["count"],
        &["=1"],
        &["count=1", "count=2"],
        &["rows[9].id=1"],
        &["rows[x]=1"],
        &["zip=1", "zip.a=1"],
        &["a:={"],
        &["{"],
    ];
    for words in cases {
        assert_eq!(built(words).unwrap_err().code, Code::BadArguments, "{words:?}");
    }
}

#[test]
fn a_slip_is_refused_and_another_key_is_only_named() {
    let vetted = |arguments| validate("t", json(SCHEMA).view(), json(arguments).view());
    let refusal = vetted(r#"{"user":{"nmae":"a"}}"#).refusal.unwrap();
    assert_eq!(refusal.message, r#"t has no parameter "user.nmae"; did you mean "user.name"?"#);
    let other = vetted(r#"{"colour":1,"limits":{"cpu":1}}"#);
    assert!(other.refusal.is_none());
    assert_eq!(other.undeclared, ["colour"]);
}

fn flatten(path: String, value: &Value, words: &mut Vec<String>) {
    match value {
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(at, item)| flatten(format!("{path}[{at}]"), item, words));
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
    fn any_words_give_an_object_or_a_refusal(words in prop::collection::vec(r#"(tag|rows|user|é|[.\[\]0=:@{}"1-]){0,8}"#, 0..4)) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match built(&words) {
            Ok(text) => prop_assert!(json(&text).view().is(Kind::Object)),
            Err(problem) => prop_assert_eq!(problem.code, Code::BadArguments),
        }
    }
}
