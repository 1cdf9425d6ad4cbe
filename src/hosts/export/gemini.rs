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
    budget: usize,
    changes: &'c mut Changes,
}

pub fn subset(root: Json<'_>, changes: &mut Changes) -> Value {
    let (references, inlined) = (References::of(root), vec![Address::of(root)]);
    Copier { references, inlined, budget: MAX_INLINED, changes }.convert(&[root], "", 0)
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
        let shared = converted.get("type").cloned();
        for (at, arm) in arms.iter_mut().filter_map(Value::as_object_mut).enumerate() {
            if let Some(kind) = &shared {
                arm.entry("type").or_insert(kind.clone());
            }
            let own = match arm.get("type").and_then(Value::as_str).filter(|_| shared.is_none()) {
                Some("array") => &["items"][..],
                Some("object") => &["properties", "required"],
                _ => &[],
            };
            if own.iter().all(|keyword| !arm.contains_key(*keyword)) {
                arm.extend(own.iter().filter_map(|keyword| converted.shift_remove_entry(*keyword)));
            }
            self.complete(arm, &format!("{pointer}/anyOf/{at}"));
        }
        converted.insert("anyOf".to_owned(), arms.into());
    }

    /// Adds what Gemini cannot do without.
    fn complete(&mut self, converted: &mut Converted, pointer: &str) {
        self.complete_arms(converted, pointer);
        if !converted.contains_key("type") && !converted.contains_key("anyOf") {
            let implied = [("properties", "object"), ("items", "array"), ("enum", "string")];
            let kind = implied.into_iter().find(|(keyword, _)| converted.contains_key(*keyword)).map(|(_, kind)| kind);
            if kind.is_none() {
                self.changes.note(pointer, "has no type: written as a string");
            }
            converted.insert("type".to_owned(), kind.unwrap_or("string").into());
        }
        if converted.get("type").is_some_and(|kind| kind == "array") && !converted.contains_key("items") {
            converted.insert("items".to_owned(), self.convert(&[], &format!("{pointer}/items"), 0));
        }
        if let Some(Value::Array(names)) = converted.shift_remove("required") {
            let is_declared = |name: &Value| converted.get("properties")?.get(name.as_str()?).map(drop);
            let names = IndexSet::<Value>::from_iter(names);
            let (declared, others): (Vec<Value>, _) = names.into_iter().partition(|name| is_declared(name).is_some());
            for name in others {
                let name = preview(name.to_string(), 60);
                self.changes.note(pointer, format!("requires {name}, which it does not declare: dropped"));
            }
            converted.insert("required".to_owned(), declared.into());
        }
    }

    fn add_choices(&mut self, converted: &mut Converted, choices: &[Json<'a>], pointer: &str, depth: usize) {
        match choices {
            [] => {}
            [only] => self.add(converted, *only, pointer, depth + 1),
            _ => {
                let mut distinct = IndexMap::new();
                for (at, choice) in choices.iter().enumerate() {
                    let mut arm = Map::new();
                    self.add(&mut arm, *choice, &format!("{pointer}/anyOf/{at}"), depth + 2);
                    distinct.insert(to_text(&arm), arm);
                }
                let mut arms = Vec::from_iter(distinct.into_values());
                match arms.as_mut_slice() {
                    [only] => converted.append(only),
                    _ => _ = converted.insert("anyOf".to_owned(), arms.into()),
                }
            }
        }
    }

    /// What a schema takes from others comes first, so that its own description wins.
    fn add(&mut self, converted: &mut Converted, schema: Json<'a>, pointer: &str, depth: usize) {
        if let Some(target) = self.references.follow(schema) {
            self.inline(converted, target, pointer, depth);
        }
        if schema.get("allOf").is_some() {
            self.changes.note(pointer, "has allOf: its parts are merged");
            schema.items("allOf").for_each(|part| self.add(converted, part, pointer, depth + 1));
        }
        for keyword in ["anyOf", "oneOf"].into_iter().filter(|keyword| schema.get(keyword).is_some()) {
            let is_null = |arm: &Json| arm.get_str("type").is_some_and(|kind| kind == "null");
            let (nulls, others): (Vec<Json>, Vec<Json>) = schema.items(keyword).partition(is_null);
            if keyword == "oneOf" {
                self.changes.note(pointer, "has oneOf: written as anyOf");
            }
            if !nulls.is_empty() {
                self.changes.note(pointer, "may be null: written as nullable");
                converted.insert("nullable".to_owned(), true.into());
            }
            self.add_choices(converted, &others, pointer, depth);
        }
        for (keyword, value) in schema.members() {
            match &*keyword {
                "properties" if value.is(Kind::Object) => self.add_properties(converted, schema, pointer, depth),
                "required" if value.is(Kind::Array) => {
                    let known = converted.entry("required").or_insert(json!([]));
                    known
                        .as_array_mut()
                        .into_iter()
                        .for_each(|known| known.extend(value.elements().map(Json::to_value)));
                }
                "$schema" | "$ref" | "allOf" | "anyOf" | "oneOf" | "items" | "prefixItems" | "$defs"
                | "definitions" => {}
                known if COPIED.contains(&known) => _ = converted.insert(known.to_owned(), value.to_value()),
                other => self.changes.note(pointer, format!("has {}: dropped", preview(other, 60))),
            }
        }
        self.add_items(converted, schema, pointer, depth);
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
        let rest = schema.get("items").filter(|items| items.members().next().is_some());
        let choices: Vec<Json> = schema.items("prefixItems").chain(rest).collect();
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
