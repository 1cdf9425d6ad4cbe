//! Mends what one API is known to refuse.

use serde_json::{Value, json};

use super::{Changes, editable::EditableSchema};
use crate::hosts::portability::{Api, Hazard, HazardKind, hazards};

pub fn mend(editable: &mut EditableSchema, api: Api, changes: &mut Changes) -> Option<()> {
    for hazard in hazards(editable.text()?.view()).iter().filter(|hazard| hazard.kind.refused_by(api)) {
        if let Some(remedy) = editable.edit(&hazard.pointer).and_then(|place| mend_one(place, hazard)) {
            changes.note(&hazard.pointer, format!("{}: {remedy}", hazard.detail));
        }
    }
    Some(())
}

/// Mends one hazard in place, and says how. Those of the root are mended elsewhere.
fn mend_one(place: &mut Value, hazard: &Hazard) -> Option<&'static str> {
    if hazard.kind == HazardKind::BooleanSchema {
        let was_true = std::mem::replace(place, json!({})) == true;
        return Some(if was_true { "written as {}" } else { "written as {}, which no longer forbids it" });
    }
    let (schema, keyword) = (place.as_object_mut()?, &*hazard.keyword);
    match hazard.kind {
        HazardKind::RootCombinator | HazardKind::PropertyName => None,
        HazardKind::ArrayWithoutItems | HazardKind::ObjectWithoutProperties => {
            schema.insert(keyword.to_owned(), json!({}));
            Some("added, empty")
        }
        HazardKind::ExternalRef => schema.shift_remove(keyword).map(|_| "dropped"),
        _ => {
            let value = schema.shift_remove(keyword)?;
            // The values were all that told the type.
            if let Some(name) = type_of_choices(keyword, &value).filter(|_| !schema.contains_key("type")) {
                schema.insert("type".to_owned(), name.into());
            }
            let (replacement, remedy) = substitute(keyword, &value).unwrap_or_else(|| {
                let description = schema.get("description").and_then(Value::as_str).unwrap_or_default();
                let said = format!("{description} ({keyword}: {value})");
                (json!({"description": said.trim_start()}), "moved to the description, where it is not enforced")
            });
            schema.extend(replacement.as_object().cloned().unwrap_or_default());
            Some(remedy)
        }
    }
}

/// The type of the values of an `enum` or `const`, if they are all numbers or all booleans.
fn type_of_choices(keyword: &str, value: &Value) -> Option<&'static str> {
    let choices = match (keyword, value) {
        ("enum", Value::Array(choices)) => choices,
        ("const", _) => std::slice::from_ref(value),
        _ => return None,
    };
    let choices = Vec::from_iter(choices.iter().filter(|choice| !choice.is_null()));
    let all = |is: fn(&Value) -> bool| !choices.is_empty() && choices.iter().all(|choice| is(choice));
    let types =
        [("integer", all(Value::is_i64)), ("number", all(Value::is_number)), ("boolean", all(Value::is_boolean))];
    types.into_iter().find_map(|(name, fits)| fits.then_some(name))
}

/// Keywords of Gemini's that say the same as one that it refuses.
fn substitute(keyword: &str, value: &Value) -> Option<(Value, &'static str)> {
    match (keyword, value) {
        ("const", Value::String(_)) => Some((json!({"type": "string", "enum": [value]}), "written as an enum")),
        ("enum", Value::Array(choices)) if choices.iter().all(|choice| choice.is_string() || choice.is_null()) => {
            let strings: Vec<&Value> = choices.iter().filter(|choice| choice.is_string()).collect();
            (!strings.is_empty()).then(|| (json!({"enum": strings, "nullable": true}), "null is written as nullable"))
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
