//! What Codex leaves of a schema.
//!
//! It reads a schema into a type of its own, which has a dozen keywords and guesses a missing `type`. A schema that
//! does not fit that type costs the tool. One that is then still too large loses, in turn and until it is small enough,
//! its descriptions, its definitions, its deep parts and its unions.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::{
    Impact,
    schema::{COMBINATORS, DEFINITION_TABLES, Definition, Keywords},
};
use crate::{
    hosts::profile::{Effect, Trigger},
    support::json::to_text,
};

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];
const NUMERIC: &[&str] = &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"];
/// The type of a schema that has none, by the first row that has one of its keywords.
const GUESSES: [(&str, &[&str]); 4] = [
    ("object", &["properties", "required", "additionalProperties"]),
    ("array", &["items", "prefixItems"]),
    ("string", &["enum", "const", "format"]),
    ("number", NUMERIC),
];
/// Beside the numeric ones, the keywords whose loss a model would feel.
const CONSTRAINTS: [&str; 13] = [
    "default",
    "examples",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "maxItems",
    "uniqueItems",
    "prefixItems",
    "patternProperties",
    "dependentRequired",
    "not",
    "if",
];
/// From this depth on, a large schema keeps only simple values.
const COLLAPSED_DEPTH: usize = 3;

/// `None` if the schema cannot be read.
pub(super) fn reduce(root: &Keywords, max_bytes: usize, impacts: &mut Vec<Impact>) -> Option<Keywords> {
    let mut reader = Reader::default();
    let Some(mut reduced) = reader.read_root(root) else {
        impacts.push(Impact::new(Trigger::UnreadableSchema, Effect::LosesTool));
        return None;
    };
    if !reader.lost.is_empty() {
        let keywords = Vec::from_iter(reader.lost).join(", ");
        impacts.push(Impact::new(Trigger::Constraints, Effect::Omits).with_detail(keywords));
    }
    if reader.has_guessed {
        impacts.push(Impact::new(Trigger::UntypedParameter, Effect::Changes));
    }
    if to_text(&reduced).len() > max_bytes {
        impacts.push(Impact::past_limit(Trigger::LargeSchema, Effect::Omits, max_bytes));
        shrink(&mut reduced, max_bytes);
    }
    Some(reduced)
}

#[derive(Default)]
struct Reader {
    lost: BTreeSet<&'static str>,
    /// Something that allowed any value has been given a type, or has lost its description.
    has_guessed: bool,
}

impl Reader {
    fn read_root(&mut self, root: &Keywords) -> Option<Keywords> {
        let mut body = root.clone();
        body.retain(|keyword, _| !DEFINITION_TABLES.contains(&keyword.as_str()));
        let mut reduced = self.read_keywords(&body)?;

        let mut pending = Vec::new();
        find_references(&reduced.clone().into(), &mut pending);
        let mut seen = HashSet::new();
        while let Some(definition) = pending.pop() {
            let Some(schema) = definition.find(root) else { continue };
            if seen.insert(definition.clone()) {
                find_references(schema, &mut pending);
                reduced.entry(definition.table).or_insert(json!({}))[&definition.name] = self.read(schema)?;
            }
        }
        Some(reduced)
    }

    fn read(&mut self, schema: &Value) -> Option<Value> {
        if schema.is_boolean() {
            self.has_guessed = true;
            return Some(json!({"type": "string"}));
        }
        Some(self.read_keywords(schema.as_object()?)?.into())
    }

    fn read_keywords(&mut self, schema: &Keywords) -> Option<Keywords> {
        let constraints = CONSTRAINTS.iter().chain(NUMERIC);
        self.lost.extend(constraints.filter(|keyword| schema.get(**keyword).is_some_and(|value| !value.is_null())));
        let types = types_of(schema);
        let mut reduced = Keywords::new();
        match types[..] {
            [] if refers_or_combines(schema) => {}
            [] => {
                self.has_guessed |= schema.contains_key("description");
                return Some(reduced);
            }
            [one] => reduced.extend([("type".to_owned(), one.into())]),
            _ => reduced.extend([("type".to_owned(), types.clone().into())]),
        }
        for (keyword, value) in schema {
            self.copy(keyword, value, &mut reduced)?;
        }
        if let Some(value) = schema.get("const") {
            reduced.insert("enum".to_owned(), json!([value]));
        }
        if types.contains(&"object") && !schema.contains_key("properties") {
            reduced.insert("properties".to_owned(), json!({}));
        }
        if types.contains(&"array") && !schema.contains_key("items") {
            reduced.insert("items".to_owned(), self.read(&Value::Bool(true))?);
        }
        Some(reduced)
    }

    /// Copies a keyword if it is one that is kept. `None` if its value is of the wrong type.
    fn copy(&mut self, keyword: &str, value: &Value, reduced: &mut Keywords) -> Option<()> {
        let kept = match keyword {
            _ if value.is_null() => return Some(()),
            "$ref" | "description" => value.as_str()?.into(),
            "enum" => value.as_array()?.clone().into(),
            // Codex keeps this mark for its own tools.
            "encrypted" if value != false => return None,
            "encrypted" => value.clone(),
            "minItems" => value.as_u64()?.into(),
            "required" => value.as_array()?.iter().map(Value::as_str).collect::<Option<Value>>()?,
            "additionalProperties" if value.is_boolean() => value.clone(),
            "items" | "additionalProperties" => self.read(value)?,
            "anyOf" | "oneOf" | "allOf" => {
                value.as_array()?.iter().map(|arm| self.read(arm)).collect::<Option<Value>>()?
            }
            "properties" | "$defs" | "definitions" => {
                let mut schemas = Keywords::new();
                for (name, schema) in value.as_object()? {
                    schemas.insert(name.clone(), self.read(schema)?);
                }
                schemas.into()
            }
            _ => return Some(()),
        };
        reduced.insert(keyword.to_owned(), kept);
        Some(())
    }
}

fn has_any(schema: &Keywords, keywords: &[&str]) -> bool {
    keywords.iter().any(|keyword| schema.contains_key(*keyword))
}

fn refers_or_combines(schema: &Keywords) -> bool {
    schema.contains_key("$ref") || has_any(schema, &COMBINATORS)
}

/// The known types that a schema declares, or else the one that its keywords suggest.
fn types_of(schema: &Keywords) -> Vec<&str> {
    let declared = match schema.get("type") {
        Some(Value::Array(names)) => names.as_slice(),
        Some(name) => std::slice::from_ref(name),
        None => &[],
    };
    let known: Vec<&str> = declared.iter().filter_map(Value::as_str).filter(|name| TYPES.contains(name)).collect();
    if !known.is_empty() || refers_or_combines(schema) {
        return known;
    }
    match GUESSES.iter().find(|(_, keywords)| has_any(schema, keywords)) {
        Some((guess, _)) => vec![guess],
        None => Vec::new(),
    }
}

fn find_references(value: &Value, found: &mut Vec<Definition>) {
    let children: Vec<&Value> = match value {
        Value::Array(elements) => elements.iter().collect(),
        Value::Object(members) => {
            if let Some(definition) = Definition::referred_to_by(members) {
                found.push(definition);
            }
            members.values().collect()
        }
        _ => return,
    };
    for child in children {
        find_references(child, found);
    }
}

fn shrink(root: &mut Keywords, max_bytes: usize) {
    let steps: [fn(&mut Keywords, usize); 4] =
        [drop_description, drop_definitions, collapse_if_deep, collapse_if_combined];
    for step in steps {
        if to_text(root).len() > max_bytes {
            apply(root, 0, step);
        }
    }
}

/// Applies a step to a reduced schema, and then to the schemas that are left inside it.
fn apply(schema: &mut Keywords, depth: usize, step: fn(&mut Keywords, usize)) {
    step(schema, depth);
    for (keyword, value) in schema {
        let children: Vec<&mut Value> = match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => named.values_mut().collect(),
            ("anyOf" | "oneOf" | "allOf", Value::Array(arms)) => arms.iter_mut().collect(),
            ("items" | "additionalProperties", child) => vec![child],
            _ => continue,
        };
        for child in children.into_iter().filter_map(Value::as_object_mut) {
            apply(child, depth + 1, step);
        }
    }
}

fn drop_description(schema: &mut Keywords, _depth: usize) {
    schema.shift_remove("description");
}

fn drop_definitions(schema: &mut Keywords, depth: usize) {
    if Definition::referred_to_by(schema).is_some() {
        schema.clear();
    } else if depth == 0 {
        schema.retain(|keyword, _| !DEFINITION_TABLES.contains(&keyword.as_str()));
    }
}

fn collapse_if_deep(schema: &mut Keywords, depth: usize) {
    let is_simple = !refers_or_combines(schema) && !has_any(schema, &["items", "properties", "additionalProperties"]);
    if depth >= COLLAPSED_DEPTH && !is_simple {
        schema.clear();
    }
}

fn collapse_if_combined(schema: &mut Keywords, _depth: usize) {
    if has_any(schema, &COMBINATORS) {
        schema.clear();
    }
}
