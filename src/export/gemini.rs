//! Copies a schema into Gemini's subset, which has no references and wants a type everywhere.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::{Changes, schema::text_of};
use crate::{
    json::{Json, Kind},
    schema::{resolve, subschemas},
    text::preview,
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
const MOST_INLINED: usize = 500;
const DEEPEST: usize = 32;

type Converted = Map<String, Value>;

struct Copier<'a> {
    root: Json<'a>,
    /// The targets that are being copied, so that recursion is seen.
    inlined: Vec<Json<'a>>,
    budget: usize,
    changes: &'a mut Changes,
}

pub fn subset(schema: &Value, changes: &mut Changes) -> Value {
    let Some(source) = text_of(schema) else {
        changes.note("", "is nested too deep: the function has no parameters");
        return json!({"type": "object", "properties": {}});
    };
    let root = source.view();
    Copier { root, inlined: vec![root], budget: MOST_INLINED, changes }.convert(&[root], "", 0)
}

impl<'a> Copier<'a> {
    /// One schema that allows what any of these does.
    fn convert(&mut self, choices: &[Json<'a>], pointer: &str, depth: usize) -> Value {
        let mut converted = Map::new();
        self.add_choices(&mut converted, choices, pointer, depth);
        if !converted.contains_key("type") && !converted.contains_key("anyOf") {
            let implied = [("properties", "object"), ("items", "array"), ("enum", "string")];
            let kind = implied.into_iter().find(|(keyword, _)| converted.contains_key(*keyword)).map(|(_, kind)| kind);
            if kind.is_none() {
                self.changes.note(pointer, "has no type: written as a string");
            }
            converted.insert("type".to_owned(), kind.unwrap_or("string").into());
        }
        if converted.get("type").is_some_and(|kind| kind == "array") && !converted.contains_key("items") {
            converted.insert("items".to_owned(), self.convert(&[], &format!("{pointer}/items"), depth + 1));
        }
        if let Some(Value::Array(names)) = converted.shift_remove("required") {
            let is_declared = |name: &Value| converted.get("properties")?.get(name.as_str()?).map(drop);
            let (declared, others): (Vec<Value>, _) = names.into_iter().partition(|name| is_declared(name).is_some());
            for name in others {
                let name = preview(name.to_string(), 60);
                self.changes.note(pointer, format!("requires {name}, which it does not declare: dropped"));
            }
            converted.insert("required".to_owned(), declared.into());
        }
        converted.into()
    }

    fn add_choices(&mut self, converted: &mut Converted, choices: &[Json<'a>], pointer: &str, depth: usize) {
        match choices {
            [] => {}
            [only] => self.add(converted, *only, pointer, depth + 1),
            _ => {
                let arms = choices.iter().enumerate();
                let arms = arms.map(|(at, arm)| self.convert(&[*arm], &format!("{pointer}/anyOf/{at}"), depth + 1));
                let distinct: IndexMap<String, Value> = arms.map(|arm| (arm.to_string(), arm)).collect();
                match Vec::from_iter(distinct.into_values()).as_mut_slice() {
                    [Value::Object(only)] => converted.append(only),
                    arms => _ = converted.insert("anyOf".to_owned(), json!(arms)),
                }
            }
        }
    }

    /// What a schema takes from others comes first, so that its own description wins.
    fn add(&mut self, converted: &mut Converted, schema: Json<'a>, pointer: &str, depth: usize) {
        if let Some(reference) = schema.get_str("$ref") {
            self.inline(converted, &reference, pointer, depth);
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
                "$ref" | "allOf" | "anyOf" | "oneOf" | "items" | "prefixItems" | "$defs" | "definitions" => {}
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

    fn inline(&mut self, converted: &mut Converted, reference: &str, pointer: &str, depth: usize) {
        let target = resolve(self.root, reference);
        let is_new = |target: &Json| self.inlined.iter().all(|known| !std::ptr::eq(known.text(), target.text()));
        let Some(target) = target.filter(|target| is_new(target) && self.budget > 0 && depth < DEEPEST) else {
            let kind = target.and_then(|target| target.get_str("type")).unwrap_or("object".into());
            converted.entry("type").or_insert(kind.into());
            return self.changes.note(pointer, "has a $ref that recurses or is one too many: only its type is kept");
        };
        self.budget -= 1;
        self.inlined.push(target);
        self.changes.note(pointer, "has a $ref: its target is copied in");
        self.add(converted, target, pointer, depth + 1);
        self.inlined.pop();
    }
}
