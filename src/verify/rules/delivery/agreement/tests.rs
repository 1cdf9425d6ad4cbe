use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Disagreement, compare};
use crate::support::json::{
    JsonBuf,
    tests::{any_value, seeded},
};

fn judged(texts: &[&str], data: &Value) -> Option<Disagreement> {
    let blocks: Vec<Value> = texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
    let blocks = JsonBuf::of(&blocks);
    let blocks: Vec<_> = blocks.view().elements().collect();
    let arguments = JsonBuf::of(&json!({"a": 17, "b": 25, "city": "Oslo"}));
    compare(&blocks, JsonBuf::of(data).view(), Some(arguments.view()))
}

fn books() -> Value {
    json!({"books": [{"title": "Emma", "year": 1815}, {"title": "Dune", "year": 1965}, {"title": "Ubik", "year": 1969}]})
}

#[test]
fn other_forms_of_the_same_data_agree() {
    let cases: &[(&[&str], Value)] = &[
        (&["42"], json!({"result": 42.0})),
        (&["True"], json!({"result": true})),
        (&["red", "green"], json!({"result": ["red", "green"]})),
        (&[r#"{"n": 1}"#, r#"{"n": 2}"#], json!({"result": [{"n": 1}, {"n": 2}]})),
        (&[r#"{"name": "caf\u00e9"}"#], json!({"result": r#"{"name": "caf\u00e9"}"#})),
        (&[r#"{"user_name": "Al", "age": null}"#], json!({"userName": "Al", "tags": []})),
        (&[r#"{"at": "2026-03-04 05:06:07+00:00"}"#], json!({"at": "2026-03-04T05:06:07Z"})),
        (&["Here it is:", r#"[{"n": 7.50}]"#], json!({"rows": [{"n": 7.5}]})),
        (&["Found 3 books."], books()),
        (&["1. Emma (1815)\n2. Dune (1965)\n3. Ubik (1969)"], books()),
        (&["The sum of 17 and 25 is 42."], json!({"sum": 42})),
        (&["It is 22.5°C (72.4°F) in Oslo, with a light wind."], json!({"celsius": 22.46, "humidity": 65})),
        (&["The town has 1,234,567 people."], json!({"population": 1_234_567})),
        (&["Al joined on 2026-03-04 at 05:06."], json!({"name": "Al", "joined": 1_772_600_760})),
        (&["The file was deleted successfully."], json!({"ok": true})),
        (&["Your message has been sent."], json!({"id": 7})),
        (&["No books match your search."], json!({"books": [], "total": 0})),
        (&["気温は22度です。"], json!({"temperature": 22, "sky": "clear", "wind": 3, "humidity": 65})),
    ];
    for (texts, data) in cases {
        assert_eq!(judged(texts, data), None, "{texts:?}");
    }
}

#[test]
fn an_answer_that_only_the_prose_has_is_found() {
    let page: String = ('a'..='z').map(|letter| format!("{letter}ing {letter}ed ")).collect();
    for (text, data) in [
        ("The capital of Peru is Lima.", json!({"cached": true, "durationMs": 12})),
        ("The capital of Peru is Lima.", json!({})),
        ("Trains: at 07:15, 09:40 and 13:05.", json!({"title": "Trains"})),
        (&*format!("# Verbs\n{page}"), json!({"title": "Verbs", "url": "https://example.com/verbs"})),
    ] {
        assert_eq!(judged(&[text], &data), Some(Disagreement::OnlyInProse), "{text}");
    }
}

#[test]
fn text_that_stands_in_for_the_data_is_found() {
    for text in ["", "OK", "[object Object]", "See structuredContent for the books.", "{}"] {
        assert_eq!(judged(&[text], &books()), Some(Disagreement::OnlyInData), "{text}");
    }
}

#[test]
fn json_text_with_other_values_is_found_at_its_path() {
    let swapped = judged(&[r#"{"size": {"w": 1, "h": 2}}"#], &json!({"size": {"w": 2, "h": 1}}));
    assert_eq!(swapped, Some(Disagreement::Differs { path: "size.w".to_owned() }));
    let longer = judged(&[r#"{"rows": ["ash", "elm"]}"#], &json!({"rows": ["ash"]}));
    assert_eq!(longer, Some(Disagreement::OnlyInJsonText { path: "rows[1]".to_owned() }));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_value_agrees_with_its_own_json(value in any_value()) {
        let data = json!({"result": value});
        prop_assert_eq!(judged(&[&serde_json::to_string_pretty(&data).unwrap()], &data), None);
    }
}
