//! Large and intricate schemas. The budget grows in step with the schemas, so a comparison that took quadratic time
//! would use it up here, and a compatible change would then count as breaking.

use serde_json::{Value, json};

use super::*;

const ARMS: usize = 1200;

fn input_changes(old: &Value, new: &Value) -> Vec<Change> {
    let documents = Versions { old, new }.map(|schema| json(&schema.to_string()));
    compare_schemas(documents.as_ref().map(|document| document.view()), Role::Input)
}

/// The gravest change between two schemas, which must both be compared to the end.
fn verdict(old: &Value, new: &Value) -> Option<Severity> {
    let changes = input_changes(old, new);
    assert!(changes.iter().all(|change| !change.what.contains("too large")), "{changes:?}");
    changes.iter().map(|change| change.severity).min()
}

fn taking(schema: Value) -> Value {
    json!({"type": "object", "properties": {"p": schema}})
}

/// Removing the first arm must break callers, and adding it must not.
fn assert_each_arm_counts(keyword: &str, arm: impl Fn(usize) -> Value) {
    let [all, rest] = [0, 1].map(|first| taking(json!({keyword: Vec::from_iter((first..ARMS).map(&arm))})));
    assert_eq!(verdict(&all, &rest), Some(Breaking));
    assert_eq!(verdict(&rest, &all), Some(Compatible));
}

#[test]
fn a_union_of_values() {
    assert_each_arm_counts("oneOf", |n| json!({"const": format!("v{n}"), "title": "A value"}));
}

#[test]
fn a_union_of_tagged_objects() {
    assert_each_arm_counts("oneOf", |n| json!({"type": "object", "properties": {"op": {"enum": [2 * n, 2 * n + 1]}}}));
}

#[test]
fn a_union_of_closed_objects_told_apart_by_their_names() {
    assert_each_arm_counts("oneOf", |n| {
        let name = format!("k{n}");
        json!({"type": "object", "properties": {&name: {}}, "required": [name], "additionalProperties": false})
    });
}

#[test]
fn a_union_of_arms_that_may_overlap() {
    let patterns =
        |first: usize| Vec::from_iter((first..ARMS).map(|n| json!({"type": "string", "pattern": format!("^{n}$")})));
    assert_eq!(
        verdict(&taking(json!({"anyOf": patterns(1)})), &taking(json!({"anyOf": patterns(0)}))),
        Some(Compatible)
    );
    assert_eq!(verdict(&taking(json!({"oneOf": patterns(0)})), &taking(json!({"oneOf": patterns(1)}))), Some(Unknown));
}

#[test]
fn a_product_too_large_to_multiply_out_is_compared_by_its_factors() {
    let either = |n: usize| json!({"anyOf": [{"required": [format!("a{n}")]}, {"required": [format!("b{n}")]}]});
    let schema =
        |most: usize| json!({"allOf": Vec::from_iter((0..40).map(either)), "properties": {"p": {"maxLength": most}}});
    assert_eq!(verdict(&schema(5), &schema(9)), Some(Compatible));
    assert_eq!(verdict(&schema(9), &schema(5)), Some(Breaking));
}

#[test]
fn a_change_at_the_end_of_a_long_path_is_found() {
    let schema = |most: usize| {
        let link = |n: usize| (n.to_string(), json!({"properties": {"next": {"$ref": format!("#/$defs/{}", n + 1)}}}));
        let mut definitions: Value = (0..300).map(link).collect();
        definitions["300"] = json!({"maxLength": most});
        json!({"$ref": "#/$defs/0", "$defs": definitions})
    };
    assert_eq!(verdict(&schema(5), &schema(9)), Some(Compatible));
    assert_eq!(verdict(&schema(9), &schema(5)), Some(Breaking));
}

#[test]
fn a_changed_place_that_is_too_large_counts_as_breaking_and_an_unchanged_one_does_not() {
    let schema = |last: usize, most: usize| {
        let twice =
            |n: usize| (n.to_string(), json!({"anyOf": vec![json!({"$ref": format!("#/$defs/{}", n + 1)}); 2]}));
        let mut definitions: Value = (0..40).map(twice).collect();
        definitions["40"] = json!({"const": last});
        json!({"properties": {"p": {"$ref": "#/$defs/0"}, "q": {"maxLength": most}}, "$defs": definitions})
    };
    let gave_up = &input_changes(&schema(1, 5), &schema(2, 5))[0];
    assert_eq!((gave_up.severity, &*gave_up.path), (Breaking, "p"));
    assert!(gave_up.what.contains("too large"));
    assert_eq!(verdict(&schema(1, 5), &schema(1, 9)), Some(Compatible));
}

#[test]
fn a_list_of_changes_that_is_cut_says_so_and_keeps_the_gravest() {
    let described =
        |text: &str| -> Value { (0..300).map(|n| (format!("p{n}"), json!({"description": text}))).collect() };
    let changes = input_changes(
        &json!({"properties": described("a")}),
        &json!({"properties": described("b"), "required": ["p299"]}),
    );
    assert_eq!(changes[0].what, "it is now required");
    assert!(changes.iter().any(|change| change.what.contains("there are more")));
}
