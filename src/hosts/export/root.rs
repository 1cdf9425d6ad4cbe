//! Every API wants a plain object at the root.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::{Changes, editable::EditableSchema};
use crate::{
    schema::{Address, Constraints, References},
    support::json::Json,
};

/// The keywords that no API takes at the root.
pub const NOT_AT_THE_ROOT: [&str; 6] = ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"];
/// What the root takes over from the target of its `$ref`, beside the properties.
const INHERITED: [&str; 3] = ["description", "patternProperties", "additionalProperties"];

/// Makes the root a plain object schema. `None` if earlier edits have nested the schema too deeply.
pub fn flatten(editable: &mut EditableSchema, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    let source = text.view();
    let refused: Vec<&str> = NOT_AT_THE_ROOT.into_iter().filter(|keyword| source.member(keyword).is_some()).collect();
    if !refused.is_empty() {
        let constraints = Constraints::of(Some(source));
        merge_into_root(editable.keywords("")?, source, &constraints);
        let loss = if constraints.schemas().any(has_alternatives) { ", and which go together is lost" } else { "" };
        let found = refused.join(" and ");
        changes.note("", format!("has {found} at its root: its properties are merged into one object{loss}"));
    }
    if source.get_str("type").as_deref() != Some("object") {
        editable.edit("")?["type"] = "object".into();
        if refused.is_empty() {
            changes.note("", "is not of type object: it is now");
        }
    }
    Some(())
}

fn has_alternatives(schema: Json<'_>) -> bool {
    ["anyOf", "oneOf", "not", "enum"].iter().any(|keyword| schema.get(keyword).is_some())
}

/// Replaces the root's combinators with the properties that they declare.
fn merge_into_root<'a>(root: &mut Map<String, Value>, source: Json<'a>, constraints: &Constraints<'a>) {
    let references = References::of(source);
    let in_every_arm = required_by_every_arm(constraints, &references);
    let mut merged = merged_properties(constraints);
    let mut properties = Map::new();
    let mut required = Vec::new();
    for property in constraints.properties() {
        let name = property.name.to_string();
        if property.is_required || in_every_arm.contains(&name) {
            required.push(name.clone());
        }
        let schema = merged.swap_remove(&name).unwrap_or(json!({}));
        properties.insert(name, schema);
    }
    root.insert("properties".to_owned(), properties.into());
    root.insert("required".to_owned(), required.into());
    if let Some(target) = references.follow(source) {
        for keyword in INHERITED {
            if let Some(value) = target.get(keyword) {
                root.entry(keyword).or_insert_with(|| value.to_value());
            }
        }
    }
    root.retain(|keyword, _| !NOT_AT_THE_ROOT.contains(&keyword.as_str()));
}

/// The schemas that one property has in the parts of the root.
#[derive(Default)]
struct Declarations<'a> {
    /// By their canonical text, so that equal ones count once.
    schemas: IndexMap<String, Json<'a>>,
    is_in_a_union: bool,
}

impl Declarations<'_> {
    /// All of the schemas apply, unless one comes from the arm of a union.
    fn merge(self) -> Value {
        let mut schemas: Vec<Value> = self.schemas.into_values().map(Json::to_value).collect();
        if schemas.len() == 1 {
            return schemas.remove(0);
        }
        let combinator = if self.is_in_a_union { "anyOf" } else { "allOf" };
        Value::from_iter([(combinator, schemas)])
    }
}

fn merged_properties(constraints: &Constraints<'_>) -> IndexMap<String, Value> {
    let certain: HashSet<Address> = constraints.certain().map(Address::of).collect();
    let mut found: IndexMap<String, Declarations> = IndexMap::new();
    for part in constraints.schemas() {
        for (name, schema) in part.entries("properties") {
            let declarations = found.entry(name.into()).or_default();
            declarations.schemas.insert(schema.canonical(), schema);
            declarations.is_in_a_union |= !certain.contains(&Address::of(part));
        }
    }
    found.into_iter().map(|(name, declarations)| (name, declarations.merge())).collect()
}

fn required_by_every_arm<'a>(constraints: &Constraints<'a>, references: &References<'a>) -> HashSet<String> {
    let mut names = HashSet::new();
    for schema in constraints.certain() {
        for keyword in ["anyOf", "oneOf"] {
            let each_arm = schema.items(keyword).map(|arm| required_by(arm, references));
            names.extend(each_arm.reduce(|common, next| &common & &next).unwrap_or_default());
        }
    }
    names
}

/// The names that a schema requires, itself or through its `$ref`.
fn required_by<'a>(schema: Json<'a>, references: &References<'a>) -> HashSet<String> {
    let mut names: Vec<Json> = schema.items("required").collect();
    if let Some(target) = references.follow(schema) {
        names.extend(target.items("required"));
    }
    names.into_iter().map(|name| name.plain().into()).collect()
}

/// The two edits that nearly every schema gets. They come last, so that they cause no second reading.
pub fn finish(root: &mut Value) {
    if let Some(keywords) = root.as_object_mut() {
        keywords.shift_remove("$schema");
    }
    if !root["properties"].is_object() {
        root["properties"] = json!({});
    }
}
