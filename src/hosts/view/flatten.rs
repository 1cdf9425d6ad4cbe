//! Claude Code's way with a root `anyOf`, `oneOf` or `allOf`: one object, and a sentence for what that leaves out.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::{
    Impact,
    schema::{COMBINATORS, Keywords, arms, property_names, required_names},
};
use crate::hosts::{
    portability::accepts_property_name,
    profile::{Effect, Trigger},
};

const KEPT: [&str; 6] = ["$defs", "definitions", "$schema", "title", "description", "additionalProperties"];

/// Gives the text that goes before the description, which is empty if the root was plain.
pub(super) fn flatten(root: &mut Keywords, impacts: &mut Vec<Impact>) -> String {
    if !COMBINATORS.iter().any(|combinator| root.get(*combinator).is_some_and(Value::is_array)) {
        return String::new();
    }
    impacts.push(Impact::new(Trigger::RootCombinator, Effect::Changes));
    let properties = merged_properties(root);
    let required = always_required(root).into_iter().filter(|name| properties.contains_key(*name)).collect();
    let mut flat = Keywords::new();
    flat.insert("type".to_owned(), "object".into());
    flat.insert("properties".to_owned(), properties.into());
    flat.insert("required".to_owned(), required);
    for keyword in KEPT {
        if let Some(value) = root.get(keyword) {
            flat.insert(keyword.to_owned(), value.clone());
        }
    }
    flat.entry("additionalProperties").or_insert(true.into());
    let preface = format!("Input constraint: {}.\n\n", constraint(root));
    *root = flat;
    preface
}

/// Several arms often refer to one definition, which then counts once.
fn distinct_arms<'a>(root: &'a Keywords, combinator: &str) -> Vec<&'a Keywords> {
    let by_address: IndexMap<_, _> =
        arms(root, combinator).into_iter().map(|arm| (std::ptr::from_ref(arm), arm)).collect();
    by_address.into_values().collect()
}

/// The first schema of a property counts, but the arms of a union each keep theirs.
fn merged_properties(root: &Keywords) -> Keywords {
    let mut merged = Keywords::new();
    for part in [vec![root], distinct_arms(root, "allOf")].concat() {
        for (name, schema) in usable_properties(part) {
            merged.entry(name).or_insert_with(|| schema.clone());
        }
    }
    // Schemas are the same only if their texts are.
    let mut choices: IndexMap<&String, IndexMap<String, &Value>> = IndexMap::new();
    for arm in [distinct_arms(root, "anyOf"), distinct_arms(root, "oneOf")].concat() {
        for (name, schema) in usable_properties(arm) {
            choices.entry(name).or_default().insert(schema.to_string(), schema);
        }
    }
    for (name, schemas) in choices {
        let schemas = Vec::from_iter(schemas.into_values());
        merged.entry(name).or_insert(if let [only] = schemas[..] { only.clone() } else { json!({"anyOf": schemas}) });
    }
    merged
}

fn usable_properties(schema: &Keywords) -> impl Iterator<Item = (&String, &Value)> {
    let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
    properties.filter(|(name, property)| accepts_property_name(name) && property.is_object())
}

fn always_required(root: &Keywords) -> IndexSet<&str> {
    let mut names = IndexSet::from_iter(required_names(root));
    for part in distinct_arms(root, "allOf") {
        names.extend(required_names(part));
    }
    for union in ["anyOf", "oneOf"] {
        let each_arm =
            distinct_arms(root, union).into_iter().map(|arm| IndexSet::<&str>::from_iter(required_names(arm)));
        names.extend(each_arm.reduce(|common, next| &common & &next).unwrap_or_default());
    }
    names
}

/// The host's own words.
fn constraint(root: &Keywords) -> String {
    let (union, how_many) = if root.contains_key("oneOf") {
        ("oneOf", "exactly one")
    } else if root.contains_key("anyOf") {
        ("anyOf", "at least one")
    } else {
        return "all listed parameters apply together (flattened from a JSON Schema allOf)".to_owned();
    };
    let mut groups = IndexSet::new();
    for arm in distinct_arms(root, union) {
        let required = required_names(arm);
        let names = if required.is_empty() { property_names(arm) } else { required };
        if !names.is_empty() {
            groups.insert(format!("({})", names.join(", ")));
        }
    }
    if groups.is_empty() {
        let groups = format!("the documented parameter groups (flattened from a JSON Schema {union})");
        return format!("Provide parameters for {how_many} of {groups}");
    }
    format!("Provide parameters for {how_many} of: {}", Vec::from_iter(groups).join(" or "))
}
