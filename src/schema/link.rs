//! Writes the schema that the validator compiles, in which every reference is a plain pointer into one table.
//!
//! The validator then follows just the references whose cost was measured. Left to resolve them itself, it may choose
//! other targets, and it compiles a target once for each sequence of `$id`s that leads there.

use indexmap::IndexMap;
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::{
    Address, REFERENCES, References, Target, dialect,
    structure::{NAMED_SUBSCHEMAS, UNNAMED_SUBSCHEMAS},
};
use crate::support::json::{Json, Kind};

/// Keywords that only name or hold the targets of references.
const LINKED_AWAY: [&str; 8] =
    ["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$defs", "definitions"];
/// Keywords that can refuse more when a schema under or beside them refuses less. So can `oneOf`.
const INVERTING: [&str; 5] = ["not", "if", "unevaluatedProperties", "unevaluatedItems", "maxContains"];

/// How much of a schema is kept.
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
    let mut table = IndexMap::from([(Address::of(root), root)]);
    if fidelity != Fidelity::WithoutReferences {
        for target in references.schemas().flat_map(|schema| references.follow_all(schema)) {
            table.insert(Address::of(target), target);
        }
    }
    let linker = Linker { references, fidelity, table };
    let dialect = references.dialect(root);
    let mut definitions = Map::new();
    for (position, schema) in linker.table.values().enumerate() {
        definitions.insert(position.to_string(), linker.copy(*schema, dialect));
    }
    let mut linked = json!({"$schema": dialect::uri(dialect), "items": linker.refer_or_copy(root, dialect)});
    linked["definitions"] = definitions.into();
    linked
}

impl<'a> Linker<'_, 'a> {
    /// The reference to a schema's entry in the table, if it has one.
    fn table_pointer(&self, schema: Json<'a>) -> Option<Value> {
        let position = self.table.get_index_of(&Address::of(schema))?;
        Some(format!("#/definitions/{position}").into())
    }

    fn refer_or_copy(&self, schema: Json<'a>, outer_dialect: Draft) -> Value {
        match self.table_pointer(schema) {
            Some(pointer) => json!({ "$ref": pointer }),
            None => self.copy(schema, outer_dialect),
        }
    }

    /// The new value of one of a schema's references, unless it is absent or dropped.
    fn linked_reference(&self, schema: Json<'a>, keyword: &str) -> Option<Value> {
        if self.fidelity == Fidelity::WithoutReferences {
            return None;
        }
        match self.references.target(schema, keyword)? {
            Target::Schema(target) => self.table_pointer(target),
            Target::MetaSchema(dialect) => Some(dialect::uri(dialect).into()),
            Target::Dangling | Target::External | Target::Ambiguous => None,
        }
    }

    fn copy(&self, schema: Json<'a>, outer_dialect: Draft) -> Value {
        if !schema.is(Kind::Object) {
            return schema.to_value();
        }
        let mut copy = Map::new();
        let dialect = self.references.dialect(schema);
        if dialect != outer_dialect {
            copy.insert("$schema".into(), dialect::uri(dialect).into());
        }
        // What turns into a keyword that the schema may be using already goes under `allOf`.
        let mut all_of = Vec::new();
        for keyword in REFERENCES {
            let Some(pointer) = self.linked_reference(schema, keyword) else { continue };
            if keyword == "$ref" {
                copy.insert("$ref".into(), pointer);
            } else {
                all_of.push(json!({ "$ref": pointer }));
            }
        }
        for (keyword, value) in schema.members().filter(|(keyword, _)| self.keeps(keyword)) {
            let value = self.copy_keyword(&keyword, value, dialect);
            if keyword == "oneOf" && self.fidelity != Fidelity::Exact {
                all_of.push(Value::from_iter([("anyOf", value)]));
            } else {
                copy.insert(keyword.into(), value);
            }
        }
        if !all_of.is_empty()
            && let Value::Array(existing) = copy.entry("allOf").or_insert(json!([]))
        {
            existing.append(&mut all_of);
        }
        if schema.flag("nullable") {
            allow_null(&mut copy);
        }
        copy.into()
    }

    fn keeps(&self, keyword: &str) -> bool {
        let may_refuse_too_much = self.fidelity != Fidelity::Exact && INVERTING.contains(&keyword);
        !REFERENCES.contains(&keyword) && !LINKED_AWAY.contains(&keyword) && !may_refuse_too_much
    }

    /// The value of a keyword, with any schemas in it linked.
    fn copy_keyword(&self, keyword: &str, value: Json<'a>, dialect: Draft) -> Value {
        match value.kind() {
            Kind::Object if NAMED_SUBSCHEMAS.contains(&keyword) => {
                value.members().map(|(name, schema)| (name, self.refer_or_copy(schema, dialect))).collect()
            }
            Kind::Array if UNNAMED_SUBSCHEMAS.contains(&keyword) => {
                value.elements().map(|schema| self.refer_or_copy(schema, dialect)).collect()
            }
            Kind::Object if UNNAMED_SUBSCHEMAS.contains(&keyword) => self.refer_or_copy(value, dialect),
            _ => value.to_value(),
        }
    }
}

/// OpenAPI's `nullable` is no part of JSON Schema, but a server that writes it means it.
fn allow_null(schema: &mut Map<String, Value>) {
    if let Some(name) = schema.get_mut("type").filter(|name| name.is_string()) {
        *name = json!([name]);
    }
    for (keyword, null) in [("type", "null".into()), ("enum", Value::Null)] {
        if let Some(Value::Array(allowed)) = schema.get_mut(keyword)
            && !allowed.contains(&null)
        {
            allowed.push(null);
        }
    }
}
