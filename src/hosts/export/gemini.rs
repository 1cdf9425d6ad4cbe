//! Copies a schema into Gemini's subset, which has no references and wants a type everywhere.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::Changes;
use crate::{
    schema::{Address, References, subschemas},
    support::{
        json::{Json, Kind, to_text},
        text::preview,
    },
};

/// The fields of Gemini's Schema object that hold no schema.
const COPIED: [&str; 17] = [
    "type",
    "format",
    "title",
    "description",
    "nullable",
    "enum",
    "maxItems",
    "minItems",
    "minProperties",
    "maxProperties",
    "minLength",
    "maxLength",
    "pattern",
    "example",
    "default",
    "minimum",
    "maximum",
];
/// How many references are copied into one schema, and how deep.
const MAX_INLINED: usize = 500;
const MAX_DEPTH: usize = 32;

type Converted = Map<String, Value>;

struct Copier<'a, 'c> {
    references: References<'a>,
    /// The targets that are being copied, so that recursion is seen.
    inlined: Vec<Address>,
    /// How many more references may be copied.
    budget: usize,
    changes: &'c mut Changes,
}

/// The schema in Gemini's subset, with each change noted.
pub fn subset(root: Json<'_>, changes: &mut Changes) -> Value {
    let mut copier =
        Copier { references: References::of(root), inlined: vec![Address::of(root)], budget: MAX_INLINED, changes };
    copier.convert(&[root], "", 0)
}

impl<'a> Copier<'a, '_> {
    /// One schema that allows what any of these does.
    fn convert(&mut self, choices: &[Json<'a>], pointer: &str, depth: usize) -> Value {
        let mut converted = Map::new();
        self.add_choices(&mut converted, choices, pointer, depth);
        self.complete(&mut converted, pointer);
        converted.into()
    }

    /// Each arm must stand alone, so it gets what the schema around it says of its type.
    fn complete_arms(&mut self, converted: &mut Converted, pointer: &str) {
        let Some(Value::Array(mut arms)) = converted.get_mut("anyOf").map(Value::take) else { return };
        for (position, arm) in arms.iter_mut().filter_map(Value::as_object_mut).enumerate() {
            match converted.get("type") {
                Some(shared_type) => {
                    arm.entry("type").or_insert(shared_type.clone());
                }
                None => move_keywords_into_arm(converted, arm),
            }
            self.complete(arm, &format!("{pointer}/anyOf/{position}"));
        }
        converted.insert("anyOf".to_owned(), arms.into());
    }

    /// Adds what Gemini cannot do without.
    fn complete(&mut self, converted: &mut Converted, pointer: &str) {
        self.complete_arms(converted, pointer);
        if !converted.contains_key("type") && !converted.contains_key("anyOf") {
            let implied = implied_type(converted);
            if implied.is_none() {
                self.changes.note(pointer, "has no type: written as a string");
            }
            converted.insert("type".to_owned(), implied.unwrap_or("string").into());
        }
        if converted.get("type").is_some_and(|kind| kind == "array") && !converted.contains_key("items") {
            converted.insert("items".to_owned(), self.convert(&[], &format!("{pointer}/items"), 0));
        }
        self.drop_undeclared_required(converted, pointer);
    }

    fn drop_undeclared_required(&mut self, converted: &mut Converted, pointer: &str) {
        let Some(Value::Array(names)) = converted.shift_remove("required") else { return };
        let properties = converted.get("properties").unwrap_or(&Value::Null);
        let mut declared = Vec::new();
        for name in IndexSet::<Value>::from_iter(names) {
            if name.as_str().is_some_and(|name| properties.get(name).is_some()) {
                declared.push(name);
            } else {
                let name = preview(name.to_string(), 60);
                self.changes.note(pointer, format!("requires {name}, which it does not declare: dropped"));
            }
        }
        converted.insert("required".to_owned(), declared.into());
    }

    /// Several choices become an `anyOf`, unless they all convert to the same schema.
    fn add_choices(&mut self, converted: &mut Converted, choices: &[Json<'a>], pointer: &str, depth: usize) {
        if let [only] = choices {
            return self.add(converted, *only, pointer, depth + 1);
        }
        let mut distinct = IndexMap::new();
        for (position, choice) in choices.iter().enumerate() {
            let mut arm = Map::new();
            self.add(&mut arm, *choice, &format!("{pointer}/anyOf/{position}"), depth + 2);
            distinct.insert(to_text(&arm), arm);
        }
        let mut arms: Vec<Converted> = distinct.into_values().collect();
        if arms.len() == 1 {
            converted.append(&mut arms[0]);
        } else if !arms.is_empty() {
            converted.insert("anyOf".to_owned(), arms.into());
        }
    }

    /// What a schema takes from others comes first, so that its own description wins.
    fn add(&mut self, converted: &mut Converted, schema: Json<'a>, pointer: &str, depth: usize) {
        if let Some(target) = self.references.follow(schema) {
            self.inline(converted, target, pointer, depth);
        }
        if schema.get("allOf").is_some() {
            self.changes.note(pointer, "has allOf: its parts are merged");
            for part in schema.items("allOf") {
                self.add(converted, part, pointer, depth + 1);
            }
        }
        if let Some(union) = schema.get("anyOf") {
            self.add_union(converted, union, pointer, depth);
        }
        if let Some(union) = schema.get("oneOf") {
            self.changes.note(pointer, "has oneOf: written as anyOf");
            self.add_union(converted, union, pointer, depth);
        }
        for (keyword, value) in schema.members() {
            match &*keyword {
                "properties" if value.is(Kind::Object) => self.add_properties(converted, schema, pointer, depth),
                "required" if value.is(Kind::Array) => {
                    if let Value::Array(names) = converted.entry("required").or_insert(json!([])) {
                        names.extend(value.elements().map(Json::to_value));
                    }
                }
                "$schema" | "$ref" | "allOf" | "anyOf" | "oneOf" | "items" | "prefixItems" | "$defs"
                | "definitions" => {}
                known if COPIED.contains(&known) => {
                    converted.insert(known.to_owned(), value.to_value());
                }
                other => self.changes.note(pointer, format!("has {}: dropped", preview(other, 60))),
            }
        }
        self.add_items(converted, schema, pointer, depth);
    }

    /// Gemini has no null type, so such an arm becomes `nullable`.
    fn add_union(&mut self, converted: &mut Converted, union: Json<'a>, pointer: &str, depth: usize) {
        let is_null = |arm: &Json| arm.get_str("type").is_some_and(|kind| kind == "null");
        let (nulls, others): (Vec<Json>, Vec<Json>) = union.elements().partition(is_null);
        if !nulls.is_empty() {
            self.changes.note(pointer, "may be null: written as nullable");
            converted.insert("nullable".to_owned(), true.into());
        }
        self.add_choices(converted, &others, pointer, depth);
    }

    fn add_properties(&mut self, converted: &mut Converted, schema: Json<'a>, pointer: &str, depth: usize) {
        let known = converted.entry("properties").or_insert(json!({}));
        for property in subschemas(schema).filter(|child| child.keyword == "properties") {
            let name = property.name.as_deref().unwrap_or_default();
            known[name] = self.convert(&[property.schema], &property.pointer(pointer), depth + 1);
        }
    }

    /// A tuple becomes a list of any of its types.
    fn add_items(&mut self, converted: &mut Converted, schema: Json<'a>, pointer: &str, depth: usize) {
        let mut choices: Vec<Json> = schema.items("prefixItems").collect();
        if let Some(rest) = schema.get("items")
            && rest.members().next().is_some()
        {
            choices.push(rest);
        }
        if schema.get("prefixItems").is_some() {
            self.changes.note(pointer, "has prefixItems: written as items, so their order is lost");
        }
        if !choices.is_empty() {
            converted.insert("items".to_owned(), self.convert(&choices, &format!("{pointer}/items"), depth + 1));
        }
    }

    fn inline(&mut self, converted: &mut Converted, target: Json<'a>, pointer: &str, depth: usize) {
        if self.inlined.contains(&Address::of(target)) || self.budget == 0 || depth >= MAX_DEPTH {
            converted.entry("type").or_insert(target.get_str("type").unwrap_or("object".into()).into());
            return self.changes.note(pointer, "has a $ref that recurses or is one too many: only its type is kept");
        }
        self.budget -= 1;
        self.inlined.push(Address::of(target));
        self.changes.note(pointer, "has a $ref: its target is copied in");
        self.add(converted, target, pointer, depth + 1);
        self.inlined.pop();
    }
}

/// The type that a schema's other keywords call for.
fn implied_type(schema: &Converted) -> Option<&'static str> {
    if schema.contains_key("properties") {
        Some("object")
    } else if schema.contains_key("items") {
        Some("array")
    } else if schema.contains_key("enum") {
        Some("string")
    } else {
        None
    }
}

/// A union with no type of its own may hold `items` or `properties`, which belong in its arm of that type.
fn move_keywords_into_arm(union: &mut Converted, arm: &mut Converted) {
    let keywords: &[&str] = match arm.get("type").and_then(Value::as_str) {
        Some("array") => &["items"],
        Some("object") => &["properties", "required"],
        _ => return,
    };
    if keywords.iter().any(|keyword| arm.contains_key(*keyword)) {
        return;
    }
    for keyword in keywords {
        if let Some((keyword, value)) = union.shift_remove_entry(*keyword) {
            arm.insert(keyword, value);
        }
    }
}
