//! Writes the schema that the validator compiles, in which every reference is a plain pointer into one table.
//!
//! The validator then follows just the references whose cost was measured. Left to resolve them itself, it may choose
//! other targets, and it compiles a target once for each sequence of `$id`s that leads there.

use indexmap::IndexMap;
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::{Address, NAMED, REFERENCES, References, Target, UNNAMED, dialect};
use crate::support::json::{Json, Kind};

/// Keywords that only name or hold the targets of references.
const LINKED_AWAY: [&str; 8] =
    ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$defs", "definitions"];
/// Keywords that can refuse more when a schema under or beside them refuses less. So can `oneOf`.
const INVERTING: [&str; 5] = ["not", "if", "unevaluatedProperties", "unevaluatedItems", "maxContains"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fidelity {
    Exact,
    /// A check was taken out, and the rest must not refuse more than the whole would.
    Lenient,
    /// The same, and with no references, which are what makes a small schema costly.
    WithoutReferences,
}

struct Linker<'r, 'a> {
    references: &'r References<'a>,
    fidelity: Fidelity,
    /// The root and every target. Each is written once, so the result is no larger than the source.
    table: IndexMap<Address, Json<'a>>,
}

/// The schema of an array whose elements fit the document, which is how [`super::instance::Node`] presents a value.
pub(super) fn link(references: &References<'_>, fidelity: Fidelity) -> Value {
    let root = references.root();
    let targets = references.schemas().flat_map(|schema| references.follow_all(schema));
    let targets = targets.take_while(|_| fidelity != Fidelity::WithoutReferences);
    let table = [root].into_iter().chain(targets).map(|schema| (Address::of(schema), schema)).collect();
    let linker = Linker { references, fidelity, table };
    let dialect = references.dialect(root);
    let mut linked = json!({"$schema": dialect::uri(dialect), "items": linker.nested(root, dialect)});
    let entries = linker.table.values().enumerate();
    linked["definitions"] = entries.map(|(at, schema)| (at.to_string(), linker.copy(*schema, dialect))).collect();
    linked
}

impl<'a> Linker<'_, 'a> {
    fn pointer(&self, schema: Json<'a>) -> Option<Value> {
        Some(format!("#/definitions/{}", self.table.get_index_of(&Address::of(schema))?).into())
    }

    fn nested(&self, schema: Json<'a>, outer: Draft) -> Value {
        self.pointer(schema).map_or_else(|| self.copy(schema, outer), |pointer| json!({ "$ref": pointer }))
    }

    fn reference(&self, schema: Json<'a>, keyword: &str) -> Option<Value> {
        match self.references.target(schema, keyword).filter(|_| self.fidelity != Fidelity::WithoutReferences)? {
            Target::Schema(target) => self.pointer(target),
            Target::MetaSchema(dialect) => Some(dialect::uri(dialect).into()),
            Target::Dangling | Target::External | Target::Ambiguous => None,
        }
    }

    fn copy(&self, schema: Json<'a>, outer: Draft) -> Value {
        if !schema.is(Kind::Object) {
            return schema.to_value();
        }
        let dialect = self.references.dialect(schema);
        let nested = |child| self.nested(child, dialect);
        let is_lenient = self.fidelity != Fidelity::Exact;
        let mut copy = Map::from_iter((dialect != outer).then(|| ("$schema".into(), dialect::uri(dialect).into())));
        // What has to go under a keyword that the schema may be using already.
        let mut parts = Vec::new();
        for keyword in REFERENCES {
            match self.reference(schema, keyword) {
                Some(pointer) if keyword == "$ref" => _ = copy.insert("$ref".into(), pointer),
                Some(pointer) => parts.push(json!({ "$ref": pointer })),
                None => {}
            }
        }
        for (keyword, value) in schema.members() {
            let name = &*keyword;
            if REFERENCES.contains(&name) || LINKED_AWAY.contains(&name) || (is_lenient && INVERTING.contains(&name)) {
                continue;
            }
            let value = match value.kind() {
                Kind::Object if NAMED.contains(&name) => value.members().map(|(key, one)| (key, nested(one))).collect(),
                Kind::Array if UNNAMED.contains(&name) => value.elements().map(nested).collect(),
                Kind::Object if UNNAMED.contains(&name) => nested(value),
                _ => value.to_value(),
            };
            if is_lenient && name == "oneOf" {
                parts.push(Value::from_iter([("anyOf", value)]));
            } else {
                copy.insert(keyword.into(), value);
            }
        }
        if !parts.is_empty()
            && let Value::Array(all) = copy.entry("allOf").or_insert(json!([]))
        {
            all.append(&mut parts);
        }
        if schema.flag("nullable") {
            allow_null(&mut copy);
        }
        copy.into()
    }
}

/// OpenAPI's `nullable` is no part of JSON Schema, but a server that writes it means it.
fn allow_null(schema: &mut Map<String, Value>) {
    if let Some(name) = schema.get_mut("type").filter(|name| name.is_string()) {
        *name = json!([name]);
    }
    for (keyword, null) in [("type", "null".into()), ("enum", Value::Null)] {
        if let Some(Value::Array(allowed)) = schema.get_mut(keyword) {
            allowed.extend((!allowed.contains(&null)).then_some(null));
        }
    }
}
