//! Copies a schema into Gemini's subset, which has no references and wants a type everywhere.

mod converted;

use std::collections::HashSet;

use indexmap::IndexMap;

use self::converted::{Converted, Field};
use super::{Changes, Parameters};
use crate::{
    schema::{Address, References, subschemas},
    support::{
        json::{Json, Kind},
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

struct Copier<'a, 'c> {
    references: References<'a>,
    /// The targets that are being copied, so that recursion is seen.
    inlined: Vec<Address>,
    /// How many more references may be copied.
    budget: usize,
    changes: &'c mut Changes,
}

/// The schema in Gemini's subset, with each change noted.
pub fn subset(root: Json<'_>, changes: &mut Changes) -> Parameters {
    let mut copier =
        Copier { references: References::of(root), inlined: vec![Address::of(root)], budget: MAX_INLINED, changes };
    let converted = copier.convert(&[root], "", 0);
    if converted.properties().is_none_or(IndexMap::is_empty) {
        return Parameters::LeftOut;
    }
    Parameters::Schema(converted.to_text())
}

impl<'a> Copier<'a, '_> {
    /// One schema that allows what any of these does.
    fn convert(&mut self, choices: &[Json<'a>], pointer: &str, depth: usize) -> Converted<'a> {
        let mut converted = Converted::default();
        self.add_choices(&mut converted, choices, pointer, depth);
        self.complete(&mut converted, pointer);
        converted
    }

    /// Each arm must stand alone, so it gets what the schema around it says of its type.
    fn complete_arms(&mut self, converted: &mut Converted<'a>, pointer: &str) {
        let Some(Field::Arms(arms)) = converted.get_mut("anyOf") else { return };
        let mut arms = std::mem::take(arms);
        for (position, arm) in arms.iter_mut().enumerate() {
            match converted.get("type") {
                Some(shared_type) => {
                    arm.get_or_set("type", shared_type.clone());
                }
                None => move_keywords_into_arm(converted, arm),
            }
            self.complete(arm, &format!("{pointer}/anyOf/{position}"));
        }
        converted.set("anyOf", Field::Arms(arms));
    }

    /// Adds what Gemini cannot do without.
    fn complete(&mut self, converted: &mut Converted<'a>, pointer: &str) {
        self.complete_arms(converted, pointer);
        if !converted.has("type") && !converted.has("anyOf") {
            let implied = implied_type(converted);
            if implied.is_none() {
                self.changes.note(pointer, "has no type: written as a string");
            }
            converted.set("type", Field::TypeName(implied.unwrap_or("string").into()));
        }
        if converted.has_type("array") && !converted.has("items") {
            converted.set("items", Field::Items(self.convert(&[], &format!("{pointer}/items"), 0)));
        }
        self.drop_undeclared_required(converted, pointer);
    }

    fn drop_undeclared_required(&mut self, converted: &mut Converted<'a>, pointer: &str) {
        let Some(Field::Required(mut names)) = converted.remove("required") else { return };
        if names.len() > 1 {
            let mut seen = HashSet::with_capacity(names.len());
            names.retain(|name| seen.insert((name.is(Kind::String), name.plain())));
        }
        let mut declared = Vec::new();
        for name in names {
            if let Some(properties) = converted.properties()
                && name.as_str().is_some_and(|name| properties.contains_key(&name))
            {
                declared.push(name);
            } else {
                let name = preview(name.to_value().to_string(), 60);
                self.changes.note(pointer, format!("requires {name}, which it does not declare: dropped"));
            }
        }
        converted.set("required", Field::Required(declared));
    }

    /// Several choices become an `anyOf`, unless they all convert to the same schema.
    fn add_choices(&mut self, converted: &mut Converted<'a>, choices: &[Json<'a>], pointer: &str, depth: usize) {
        if let [only] = choices {
            return self.add(converted, *only, pointer, depth + 1);
        }
        let mut distinct = IndexMap::new();
        for (position, choice) in choices.iter().enumerate() {
            let mut arm = Converted::default();
            self.add(&mut arm, *choice, &format!("{pointer}/anyOf/{position}"), depth + 2);
            distinct.insert(arm.to_text(), arm);
        }
        let mut arms: Vec<Converted> = distinct.into_values().collect();
        if arms.len() == 1 {
            converted.merge(arms.remove(0));
        } else if !arms.is_empty() {
            converted.set("anyOf", Field::Arms(arms));
        }
    }

    /// What a schema takes from others comes first, so that its own description wins.
    fn add(&mut self, converted: &mut Converted<'a>, schema: Json<'a>, pointer: &str, depth: usize) {
        // Most schemas have none of these keywords, and one pass finds that out.
        let (mut takes_from_others, mut has_items) = (false, false);
        for (keyword, _) in schema.members() {
            takes_from_others |= matches!(&*keyword, "$ref" | "allOf" | "anyOf" | "oneOf");
            has_items |= matches!(&*keyword, "items" | "prefixItems");
        }
        if takes_from_others {
            self.add_others(converted, schema, pointer, depth);
        }
        for (keyword, value) in schema.members() {
            match &*keyword {
                "properties" if value.is(Kind::Object) => self.add_properties(converted, schema, pointer, depth),
                "required" if value.is(Kind::Array) => {
                    if let Field::Required(names) = converted.get_or_set("required", Field::Required(Vec::new())) {
                        names.extend(value.elements());
                    }
                }
                "$schema" | "$ref" | "allOf" | "anyOf" | "oneOf" | "items" | "prefixItems" | "$defs"
                | "definitions" => {}
                other => match COPIED.iter().find(|known| **known == other) {
                    Some(known) => converted.set(known, Field::Copied(value)),
                    None => self.changes.note(pointer, format!("has {}: dropped", preview(other, 60))),
                },
            }
        }
        if has_items {
            self.add_items(converted, schema, pointer, depth);
        }
    }

    fn add_others(&mut self, converted: &mut Converted<'a>, schema: Json<'a>, pointer: &str, depth: usize) {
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
    }

    /// Gemini has no null type, so such an arm becomes `nullable`.
    fn add_union(&mut self, converted: &mut Converted<'a>, union: Json<'a>, pointer: &str, depth: usize) {
        let is_null = |arm: &Json| arm.get_str("type").is_some_and(|kind| kind == "null");
        let (nulls, others): (Vec<Json>, Vec<Json>) = union.elements().partition(is_null);
        if !nulls.is_empty() {
            self.changes.note(pointer, "may be null: written as nullable");
            converted.set("nullable", Field::True);
        }
        self.add_choices(converted, &others, pointer, depth);
    }

    fn add_properties(&mut self, converted: &mut Converted<'a>, schema: Json<'a>, pointer: &str, depth: usize) {
        let Field::Properties(known) = converted.get_or_set("properties", Field::Properties(IndexMap::new())) else {
            return;
        };
        for property in subschemas(schema).filter(|child| child.keyword == "properties") {
            let copy = self.convert(&[property.schema], &property.pointer(pointer), depth + 1);
            known.insert(property.name.unwrap_or_default(), copy);
        }
    }

    /// A tuple becomes a list of any of its types.
    fn add_items(&mut self, converted: &mut Converted<'a>, schema: Json<'a>, pointer: &str, depth: usize) {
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
            converted.set("items", Field::Items(self.convert(&choices, &format!("{pointer}/items"), depth + 1)));
        }
    }

    fn inline(&mut self, converted: &mut Converted<'a>, target: Json<'a>, pointer: &str, depth: usize) {
        if self.inlined.contains(&Address::of(target)) || self.budget == 0 || depth >= MAX_DEPTH {
            converted.get_or_set("type", Field::TypeName(target.get_str("type").unwrap_or("object".into())));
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
    if schema.has("properties") {
        Some("object")
    } else if schema.has("items") {
        Some("array")
    } else if schema.has("enum") {
        Some("string")
    } else {
        None
    }
}

/// A union with no type of its own may hold `items` or `properties`, which belong in its arm of that type.
fn move_keywords_into_arm<'a>(union: &mut Converted<'a>, arm: &mut Converted<'a>) {
    let keywords: &[&str] = if arm.has_type("array") {
        &["items"]
    } else if arm.has_type("object") {
        &["properties", "required"]
    } else {
        return;
    };
    if keywords.iter().any(|keyword| arm.has(keyword)) {
        return;
    }
    for keyword in keywords {
        if let Some(field) = union.remove(keyword) {
            arm.set(keyword, field);
        }
    }
}
