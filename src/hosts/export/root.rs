//! Every API wants a plain object at the root.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Changes, editable::EditableSchema};
use crate::{
    schema::{Address, Constraints, References},
    support::json::Json,
};

/// The keywords that no API takes at the root.
pub const NOT_AT_THE_ROOT: [&str; 6] = ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"];
/// What the root takes over from the target of its `$ref`, beside the properties.
const INHERITED: [&str; 3] = ["description", "patternProperties", "additionalProperties"];

pub fn flatten(editable: &mut EditableSchema, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    let source = text.view();
    let present: Vec<&str> = NOT_AT_THE_ROOT.into_iter().filter(|keyword| source.member(keyword).is_some()).collect();
    if !present.is_empty() {
        let (constraints, references) = (Constraints::of(Some(source)), References::of(source));
        let root = editable.keywords("")?;
        let in_every_arm = required_by_every_arm(&constraints, &references);
        let properties = constraints.properties();
        let required = properties.iter().filter(|one| one.is_required || in_every_arm.contains(&*one.name));
        let mut merged = merged_properties(&constraints);
        let mut form = |name: &str| merged.swap_remove(name).unwrap_or(json!({}));
        root.insert("properties".to_owned(), properties.iter().map(|one| (&*one.name, form(&one.name))).collect());
        root.insert("required".to_owned(), required.map(|one| &*one.name).collect());
        for keyword in INHERITED {
            if let Some(value) = references.follow(source).and_then(|target| target.get(keyword)) {
                root.entry(keyword).or_insert_with(|| value.to_value());
            }
        }
        root.retain(|keyword, _| !NOT_AT_THE_ROOT.contains(&&**keyword));
        let has = |schema: Json| ["anyOf", "oneOf", "not", "enum"].iter().any(|keyword| schema.get(keyword).is_some());
        let loss = if constraints.schemas().any(has) { ", and which go together is lost" } else { "" };
        let found = present.join(" and ");
        changes.note("", format!("has {found} at its root: its properties are merged into one object{loss}"));
    }
    if source.get_str("type").as_deref() != Some("object") {
        editable.edit("")?["type"] = "object".into();
        if present.is_empty() {
            changes.note("", "is not of type object: it is now");
        }
    }
    Some(())
}

/// A property with several forms has all of them if they all apply, and otherwise any.
fn merged_properties(constraints: &Constraints<'_>) -> IndexMap<String, Value> {
    let certain: HashSet<Address> = constraints.certain().map(Address::of).collect();
    let mut found: IndexMap<String, (IndexMap<String, Json>, bool)> = IndexMap::new();
    for schema in constraints.schemas() {
        for (name, form) in schema.entries("properties") {
            let (forms, is_in_a_union) = found.entry(name.into()).or_default();
            forms.insert(form.canonical(), form);
            *is_in_a_union |= !certain.contains(&Address::of(schema));
        }
    }
    let merge = |(forms, is_in_a_union): (IndexMap<String, Json>, bool)| {
        let mut forms: Vec<Value> = forms.into_values().map(Json::to_value).collect();
        match forms.len() {
            1 => forms.remove(0),
            _ => Value::from_iter([(if is_in_a_union { "anyOf" } else { "allOf" }, forms)]),
        }
    };
    found.into_iter().map(|(name, forms)| (name, merge(forms))).collect()
}

fn required_by_every_arm<'a>(constraints: &Constraints<'a>, references: &References<'a>) -> HashSet<String> {
    let required = |arm: Json<'a>| -> HashSet<String> {
        let names = [arm].into_iter().chain(references.follow(arm)).flat_map(|schema| schema.items("required"));
        names.map(|name| name.plain().into()).collect()
    };
    let unions = constraints.certain().flat_map(|schema| [schema.get("anyOf"), schema.get("oneOf")]).flatten();
    unions.filter_map(|union| union.elements().map(required).reduce(|one, two| &one & &two)).flatten().collect()
}

/// The two edits that nearly every schema gets. They come last, so that they cause no second reading.
pub fn finish(root: &mut Value) {
    root.as_object_mut().map(|root| root.shift_remove("$schema"));
    if !root["properties"].is_object() {
        root["properties"] = json!({});
    }
}
