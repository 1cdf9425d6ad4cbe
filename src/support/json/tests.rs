use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::Value;

use super::*;

/// The settings of every property test: seeded, so that a run can be repeated.
pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(20_260_728), failure_persistence: None, ..ProptestConfig::default() }
}

pub fn json(text: &str) -> JsonBuf {
    JsonBuf::parse(text).unwrap()
}

pub fn any_value() -> impl Strategy<Value = Value> {
    let text = r#"[a-c"\\{}\[\],: \né世😀]{0,70}"#;
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1e9..1e9).prop_map(Value::from),
        text.prop_map(Value::from),
    ];
    leaf.prop_recursive(5, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_view_reads_what_serde_json_wrote(value in any_value()) {
        let pretty = json(&format!(" {value:#}\n"));
        prop_assert_eq!(&pretty.view().to_value(), &value);
        prop_assert_eq!(pretty.view().one_line(), value.to_string());
        prop_assert_eq!(JsonBuf::of(&value).view().to_value(), value);
    }
}

#[test]
fn numbers_keep_their_digits() {
    let value = json(r#"{"n": 123456789012345678901234567890, "f": 1.10}"#);
    assert_eq!(Object::from(value.view()).to_text(), r#"{"n":123456789012345678901234567890,"f":1.10}"#);
}

#[test]
fn half_a_surrogate_pair_is_one_replacement_character() {
    assert_eq!(json(r#""a\ud83d b\ud83d\ude00""#).view().plain(), "a\u{FFFD} b😀");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| JsonBuf::parse("[".repeat(depth) + &"]".repeat(depth));
    assert!(nested(MAX_DEPTH).is_ok());
    assert!(matches!(nested(MAX_DEPTH + 1), Err(JsonError::TooDeep)));
}

#[test]
fn the_canonical_form_ignores_order_and_spelling() {
    let canonical = |text| json(text).view().canonical();
    assert_eq!(canonical(r#"{"b":1.0,"a":"\u0041"}"#), canonical(r#"{"a":"A", "b":1}"#));
    assert_ne!(canonical("[1,2]"), canonical("[2,1]"));
}

#[test]
fn the_canonical_form_keeps_the_exact_value_of_a_number() {
    let canonical = |text| json(text).view().canonical();
    assert_eq!(canonical("[1e-05,1E2,-0]"), canonical("[0.00001,100.0,0]"));
    assert_ne!(canonical("9223372036854775807.0"), canonical("9223372036854775806.0"));
    assert!(!json("9007199254740993.5").view().is_integer());
}

#[test]
fn an_overridden_member_stays_in_the_text() {
    let written = r#"{"a":1,"b":{"a":2},"\u0061" : 3}"#;
    let value = json(written);
    assert_eq!(value.view().text(), written);
    assert_eq!(
        Vec::from_iter(value.view().members_as_written().map(|(_, value)| value.text())),
        ["1", r#"{"a":2}"#, "3"]
    );
    assert_eq!(Object::from(value.view()).to_text(), r#"{"b":{"a":2},"a":3}"#);
}

#[test]
fn keys_whose_hashes_collide_are_told_apart() {
    let padding = Vec::from_iter((0..100).map(|n| format!(r#""k{n}":0"#))).join(",");
    let value = json(&format!(r#"{{"costarring":1,"liquid":2,{padding}}}"#));
    assert_eq!(["costarring", "liquid"].map(|key| value.get(key).unwrap().text()), ["1", "2"]);
    assert_eq!(value.view().members().count(), 102);
}

/// The text of an object whose keys repeat, in a size and a spelling for each way in which duplicates are found.
fn object_with_duplicates() -> impl Strategy<Value = String> {
    let object = |key: &'static str, most: usize| {
        let member = (key, any_value()).prop_map(|(key, value)| format!("\"{key}\": {value}"));
        prop::collection::vec(member, 0..most).prop_map(|members| format!("{{{}}}", members.join(",")))
    };
    prop_oneof![object("[ab]{0,2}", 6), object(r"(x{40})?(a|b|\\u0061|\\\\){0,2}", 8), object("[a-d]{0,3}", 100)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn of_duplicate_keys_the_last_wins_as_in_serde_json(text in object_with_duplicates()) {
        let expected: serde_json::Map<String, Value> = serde_json::from_str(&text).unwrap();
        let outer = json(&format!(r#"{{"a":{text},"a":{text},"b":0}}"#));
        let object = outer.get("a").unwrap();
        prop_assert_eq!((object.members().count(), object.child_count()), (expected.len(), expected.len()));
        for (key, value) in &expected {
            prop_assert_eq!(&object.member(key).unwrap().to_value(), value);
        }
        prop_assert!(object.member("absent").is_none());
        prop_assert_eq!(object.canonical(), JsonBuf::of(&expected).view().canonical());
    }
}

/// Short runs of tokens, most of them not JSON, and long strings with escapes at every offset in a block.
fn almost_json() -> impl Strategy<Value = String> {
    let tokens = r#"([\[\]{},:" \n\t\x0c01.eE+-]|true|false|null|nul|"a":|"a"){0,7}"#;
    let string = r#"\{"(a{0,70}(\\["\\/bfnrt]|\\u00eF|\\ud83d|é)){0,5}([\\"\x1f\x7fn]|\\x|\\u12)?a{0,70}": ?0\}"#;
    let damaged =
        (any_value(), any::<prop::sample::Index>(), "[,:\"\\\\}\\] 0e-]?").prop_map(|(value, place, junk)| {
            let mut text = format!("{value:#}");
            let at = text.floor_char_boundary(place.index(text.len()));
            text.remove(at);
            text.insert_str(at, &junk);
            text
        });
    prop_oneof![tokens, "-?[01]{0,2}(\\.[01]?)?([eE][+-]?1?)?", string, damaged]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, ..seeded() })]

    #[test]
    fn the_texts_that_are_accepted_are_those_that_serde_json_accepts(text in almost_json()) {
        let parsed = JsonBuf::parse(text.as_str());
        prop_assert_eq!(parsed.is_ok(), serde_json::from_str::<IgnoredAny>(&text).is_ok());
        if let Ok(parsed) = parsed {
            prop_assert_eq!(parsed.may_span_lines(), text.contains('\n'));
            prop_assert_eq!(parsed.may_have_surrogates(), text.contains(r"\ud83d"));
            if let Ok(tree) = serde_json::from_str::<Value>(&text) {
                let children = tree.as_array().map(Vec::len).or(tree.as_object().map(serde_json::Map::len));
                prop_assert_eq!(parsed.view().child_count(), children.unwrap_or(0));
                prop_assert_eq!(parsed.view().to_value(), tree);
            }
        }
    }
}
