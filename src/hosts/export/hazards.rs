//! Mends what one API is known to refuse.

use serde_json::{Map, Value, json};

use super::{Changes, editable::EditableSchema};
use crate::hosts::portability::{Api, Hazard, HazardKind, hazards};

pub fn mend(editable: &mut EditableSchema, api: Api, changes: &mut Changes) -> Option<()> {
    for hazard in hazards(editable.text()?.view()) {
        if hazard.kind.refused_by(api)
            && let Some(place) = editable.edit(&hazard.pointer)
            && let Some(remedy) = mend_one(place, &hazard)
        {
            changes.note(&hazard.pointer, format!("{}: {remedy}", hazard.detail));
        }
    }
    Some(())
}

/// Mends one hazard in place, and says how. Those of the root are mended elsewhere.
fn mend_one(place: &mut Value, hazard: &Hazard) -> Option<&'static str> {
    let keyword = &hazard.keyword;
    match hazard.kind {
        HazardKind::RootCombinator | HazardKind::PropertyName => None,
        HazardKind::BooleanSchema => {
            let was_true = *place == true;
            *place = json!({});
            Some(if was_true { "written as {}" } else { "written as {}, which no longer forbids it" })
        }
        HazardKind::ArrayWithoutItems | HazardKind::ObjectWithoutProperties => {
            place.as_object_mut()?.insert(keyword.clone(), json!({}));
            Some("added, empty")
        }
        HazardKind::ExternalRef => {
            place.as_object_mut()?.shift_remove(keyword)?;
            Some("dropped")
        }
        HazardKind::Pattern | HazardKind::GeminiSubset => replace_keyword(place.as_object_mut()?, keyword),
    }
}

/// Replaces a keyword with others that say the same, or else with words in the description. Says which.
fn replace_keyword(schema: &mut Map<String, Value>, keyword: &str) -> Option<&'static str> {
    let value = schema.shift_remove(keyword)?;
    // The removed values may have been all that showed the type.
    if let Some(name) = type_of_choices(keyword, &value) {
        schema.entry("type").or_insert(name.into());
    }
    if let Some((Value::Object(replacement), remedy)) = substitute(keyword, &value) {
        schema.extend(replacement);
        return Some(remedy);
    }
    let description = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    let extended = format!("{description} ({keyword}: {value})");
    schema.insert("description".to_owned(), extended.trim_start().into());
    Some("moved to the description, where it is not enforced")
}

/// The type of the values of an `enum` or `const`, if they are all numbers or all booleans.
fn type_of_choices(keyword: &str, value: &Value) -> Option<&'static str> {
    let choices = match (keyword, value) {
        ("enum", Value::Array(choices)) => choices,
        ("const", _) => std::slice::from_ref(value),
        _ => return None,
    };
    let choices: Vec<&Value> = choices.iter().filter(|choice| !choice.is_null()).collect();
    if choices.is_empty() {
        None
    } else if choices.iter().all(|choice| choice.is_i64()) {
        Some("integer")
    } else if choices.iter().all(|choice| choice.is_number()) {
        Some("number")
    } else if choices.iter().all(|choice| choice.is_boolean()) {
        Some("boolean")
    } else {
        None
    }
}

/// Keywords of Gemini's that say the same as one that it refuses.
fn substitute(keyword: &str, value: &Value) -> Option<(Value, &'static str)> {
    match (keyword, value) {
        ("const", Value::String(_)) => Some((json!({"type": "string", "enum": [value]}), "written as an enum")),
        ("enum", Value::Array(choices)) if choices.iter().all(|choice| choice.is_string() || choice.is_null()) => {
            let strings: Vec<&Value> = choices.iter().filter(|choice| choice.is_string()).collect();
            if strings.is_empty() {
                return None;
            }
            Some((json!({"enum": strings, "nullable": true}), "null is written as nullable"))
        }
        ("type", Value::Array(names)) => {
            let types: Vec<&Value> = names.iter().filter(|name| *name != "null").collect();
            let mut replacement = match types[..] {
                [] => json!({"type": "null"}),
                [one] => json!({ "type": one }),
                _ => json!({"anyOf": Vec::from_iter(types.iter().map(|name| json!({ "type": name })))}),
            };
            if types.len() < names.len() {
                replacement["nullable"] = true.into();
            }
            Some((replacement, "written with nullable or anyOf"))
        }
        _ => None,
    }
}
