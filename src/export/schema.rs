//! An input schema as a plain 2020-12 object, without what one API refuses.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::Changes;
use crate::{
    json::{Json, JsonBuf, Kind},
    rules::portability::{Api, Snag, SnagKind, accepts_property_name, snags},
    schema::{Wants, resolve, walk},
    text::preview,
};

/// The keywords that no API takes at the root.
const NOT_AT_THE_ROOT: [&str; 6] = ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"];
/// How many targets are copied for references that would lose them.
const MOST_ANCHORED: usize = 100;

pub fn portable(schema: Option<Json<'_>>, api: Api, changes: &mut Changes) -> Value {
    let Some(source) = schema.filter(|schema| schema.is(Kind::Object)) else {
        changes.note("", "is missing or no object: the function has no parameters");
        return json!({"type": "object", "properties": {}});
    };
    let mut root = source.to_value();
    if crate::schema::has_too_long_pointers(source) {
        changes.note("", "is too large to adapt, and may be refused as it stands");
        return root;
    }
    let has_references = source.text().contains("\"$ref\"");
    if has_references {
        anchor_references(&mut root, api, changes);
    }
    modernise(&mut root, changes);
    flatten_root(&mut root, changes);
    mend_snags(&mut root, api, changes);
    if has_references {
        drop_dangling(&mut root, changes);
    }
    if !root["properties"].is_object() {
        root["properties"] = json!({});
    }
    if api != Api::Gemini && !jsonschema::draft202012::meta::is_valid(&root) {
        changes.note("", "is not valid JSON Schema 2020-12, and may be refused as it stands; `check` says why");
    }
    root
}

/// The tree as text, for the readers of schemas. `None` if mending has made it too deep.
pub fn text_of(root: &Value) -> Option<JsonBuf> {
    JsonBuf::parse(root.to_string()).ok()
}

/// Visits every schema, inner ones first, since changing an outer one may move them.
fn edit_each(root: &mut Value, mut edit: impl FnMut(&str, &mut Map<String, Value>, Json<'_>)) {
    let Some(before) = text_of(root) else { return };
    let mut pointers = Vec::new();
    walk(before.view(), "", &mut |pointer, _| pointers.push(pointer.to_owned()));
    for pointer in pointers.iter().rev() {
        if let Some(Value::Object(schema)) = root.pointer_mut(pointer) {
            edit(pointer, schema, before.view());
        }
    }
}

/// Zod refers to where a type first appeared. Where that place is about to move, the type is copied to `$defs`.
fn anchor_references(root: &mut Value, api: Api, changes: &mut Changes) {
    let will_move = |reference: &str| {
        let steps: Vec<&str> = reference.split('/').collect();
        let is_in_tuple = steps.windows(2).any(|pair| pair[0] == "items" && pair[1].parse::<usize>().is_ok());
        match steps[..] {
            ["#", "properties", name, ..] if api == Api::Anthropic && !accepts_property_name(name) => true,
            ["#", first, ..] => is_in_tuple || NOT_AT_THE_ROOT.contains(&first),
            _ => false,
        }
    };
    let mut anchors: IndexMap<String, String> = IndexMap::new();
    edit_each(root, |pointer, schema, before| {
        let Some(Value::String(reference)) = schema.get_mut("$ref") else { return };
        let has_room = anchors.len() < MOST_ANCHORED || anchors.contains_key(reference);
        if has_room && will_move(reference) && resolve(before, reference).is_some() {
            let mut names = (anchors.len() + 1..).map(|number| format!("moved{number}"));
            let is_free = |name: &String| before.at(&["$defs", name]).is_none() && anchors.values().all(|n| n != name);
            let fresh = names.find(is_free).unwrap_or_default();
            *reference = format!("#/$defs/{}", anchors.entry(reference.clone()).or_insert(fresh));
            changes.note(pointer, format!("refers to a place that moves: it now refers to a copy, {reference}"));
        }
    });
    let Some(source) = text_of(root) else { return };
    for (reference, name) in anchors {
        if !root["$defs"].is_object() {
            root["$defs"] = json!({});
        }
        root["$defs"][name] = resolve(source.view(), &reference).map_or(json!({}), Json::to_value);
    }
}

fn drop_dangling(root: &mut Value, changes: &mut Changes) {
    edit_each(root, |pointer, schema, before| {
        if schema.get("$ref").and_then(Value::as_str).is_some_and(|reference| resolve(before, reference).is_none()) {
            schema.shift_remove("$ref");
            changes.note(pointer, "has a $ref that points to nothing: dropped");
        }
    });
}

/// The APIs read 2020-12, whatever a schema declares.
fn modernise(root: &mut Value, changes: &mut Changes) {
    let dialect = root.as_object_mut().and_then(|root| root.shift_remove("$schema"));
    if let Some(name) = dialect.filter(|name| !name.as_str().is_some_and(|name| name.contains("2020-12"))) {
        changes.note("", format!("declares {}: written as 2020-12", preview(name.to_string(), 80)));
    }
    edit_each(root, |pointer, schema, _| {
        if let Some(tuple) = schema.get("items").filter(|items| items.is_array()).cloned() {
            let rest = schema.shift_remove("additionalItems").unwrap_or(json!({}));
            schema.extend([("prefixItems".to_owned(), tuple), ("items".to_owned(), rest)]);
            changes.note(pointer, "has a list as its items: written as prefixItems");
        }
        for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if let Some(is_on) = schema.get(exclusive).and_then(Value::as_bool) {
                schema.shift_remove(exclusive);
                let limit = is_on.then(|| schema.shift_remove(bound)).flatten();
                schema.extend(limit.map(|limit| (exclusive.to_owned(), limit)));
                changes.note(pointer, format!("has a boolean {exclusive}: written as one bound"));
            }
        }
    });
}

/// Every API wants a plain object at the root.
fn flatten_root(root: &mut Value, changes: &mut Changes) {
    let present: Vec<&str> = NOT_AT_THE_ROOT.into_iter().filter(|keyword| root.get(keyword).is_some()).collect();
    if let Some(source) = (!present.is_empty()).then(|| text_of(root)).flatten() {
        let wants = Wants::of(Some(source.view()));
        let properties = wants.properties();
        let merged = |name: &str| {
            let forms = wants.schemas().filter_map(|arm| arm.at(&["properties", name]));
            let distinct: IndexMap<String, Json> = forms.map(|form| (form.canonical(), form)).collect();
            let mut forms: Vec<Value> = distinct.into_values().map(Json::to_value).collect();
            if forms.len() > 1 { json!({ "anyOf": forms }) } else { forms.pop().unwrap_or(json!({})) }
        };
        let is_in_every_arm = |name: &str| {
            let demands = |arm: Json| {
                let arm = arm.get_str("$ref").and_then(|reference| resolve(source.view(), &reference)).unwrap_or(arm);
                arm.items("required").any(|required| required.plain() == name)
            };
            let arms = |keyword| source.view().items(keyword);
            ["anyOf", "oneOf"].into_iter().any(|keyword| arms(keyword).next().is_some() && arms(keyword).all(demands))
        };
        let required = properties.iter().filter(|property| property.is_required || is_in_every_arm(&property.name));
        root["properties"] = properties.iter().map(|property| (&*property.name, merged(&property.name))).collect();
        root["required"] = required.map(|property| &*property.name).collect();
        present.iter().for_each(|keyword| _ = root.as_object_mut().map(|root| root.shift_remove(*keyword)));
        let is_lossy = present.iter().any(|keyword| !["$ref", "allOf"].contains(keyword));
        let loss = if is_lossy { ", and which go together is lost" } else { "" };
        let found = present.join(" and ");
        changes.note("", format!("has {found} at its root: its properties are merged into one object{loss}"));
    }
    if root["type"] != "object" {
        root["type"] = "object".into();
        if present.is_empty() {
            changes.note("", "is not of type object: it is now");
        }
    }
}

fn mend_snags(root: &mut Value, api: Api, changes: &mut Changes) {
    let Some(source) = text_of(root) else { return };
    for snag in snags(source.view()).iter().filter(|snag| snag.kind.refused_by(api)) {
        if let Some(remedy) = root.pointer_mut(&snag.pointer).and_then(|place| mend(place, snag)) {
            changes.note(&snag.pointer, format!("{}: {remedy}", snag.detail));
        }
    }
}

/// Mends one snag in place, and says how. Those of the root are mended elsewhere.
fn mend(place: &mut Value, snag: &Snag) -> Option<&'static str> {
    if snag.kind == SnagKind::BooleanSchema {
        let was_true = std::mem::replace(place, json!({})) == true;
        return Some(if was_true { "written as {}" } else { "written as {}, which no longer forbids it" });
    }
    let (schema, keyword) = (place.as_object_mut()?, &*snag.keyword);
    match snag.kind {
        SnagKind::RootCombinator | SnagKind::PropertyName => None,
        SnagKind::ArrayWithoutItems | SnagKind::ObjectWithoutProperties => {
            schema.insert(keyword.to_owned(), json!({}));
            Some("added, empty")
        }
        SnagKind::ExternalRef => schema.shift_remove(keyword).map(|_| "dropped"),
        _ => {
            let value = schema.shift_remove(keyword)?;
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
