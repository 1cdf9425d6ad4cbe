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
