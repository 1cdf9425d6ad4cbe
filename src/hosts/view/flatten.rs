//! Claude Code's way with a root `anyOf`, `oneOf` or `allOf`: one object, and a sentence for what that leaves out.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::{
    Impact,
    schema::{COMBINATORS, Keywords, arms, property_names, required_names},
};
use crate::hosts::profile::{Effect, Trigger};

const KEPT: [&str; 6] = ["$defs", "definitions", "$schema", "title", "description", "additionalProperties"];

/// Gives the text that goes before the description, which is empty if the root was plain.
pub(super) fn flatten(root: &mut Keywords, impacts: &mut Vec<Impact>) -> String {
    if !COMBINATORS.iter().any(|combinator| root.contains_key(*combinator)) {
        return String::new();
    }
    impacts.push(Impact::new(Trigger::RootCombinator, Effect::Changes));
    let mut flat = Keywords::new();
    flat.insert("type".to_owned(), "object".into());
    flat.insert("properties".to_owned(), merged_properties(root).into());
    flat.insert("required".to_owned(), always_required(root).into_iter().collect());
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
        let Some(Value::Object(properties)) = part.get("properties") else { continue };
        for (name, schema) in properties {
            merged.entry(name).or_insert_with(|| schema.clone());
        }
    }
    let mut choices: IndexMap<&String, IndexSet<&Value>> = IndexMap::new();
    for arm in [distinct_arms(root, "anyOf"), distinct_arms(root, "oneOf")].concat() {
        let Some(Value::Object(properties)) = arm.get("properties") else { continue };
        for (name, schema) in properties {
            choices.entry(name).or_default().insert(schema);
        }
    }
    for (name, schemas) in choices {
        let schemas = Vec::from_iter(schemas);
        merged.entry(name).or_insert(if let [only] = schemas[..] { only.clone() } else { json!({"anyOf": schemas}) });
    }
    merged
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
        groups.insert(format!("({})", names.join(", ")));
    }
    format!("Provide parameters for {how_many} of: {}", Vec::from_iter(groups).join(" or "))
}
