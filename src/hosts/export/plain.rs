//! Recognises in one pass a schema that needs no edit, as most do not, so that no tree is built for it.
//!
//! It is cautious: a schema that it does not vouch for only takes the longer way, to the same result.

use std::collections::HashSet;

use super::{
    Changes,
    definitions::{SECTIONS, note_unused},
    root::NOT_AT_THE_ROOT,
};
use crate::{
    hosts::portability::{Api, accepts_property_name, refuses_keyword},
    schema::{Address, Type, holds_schemas},
    support::json::{Json, Kind, Writer},
};

/// A schema that is valid 2020-12 whatever it declares, has no hazard, and refers only to its root's definitions.
pub struct PlainSchema<'a> {
    root: Json<'a>,
    used_definitions: HashSet<Address>,
}

impl<'a> PlainSchema<'a> {
    pub fn of(root: Json<'a>, api: Api) -> Option<Self> {
        let mut survey = Survey { root, api, targets: Vec::new() };
        if !survey.has_plain_root() {
            return None;
        }
        let mut used_definitions = HashSet::new();
        while let Some(target) = survey.targets.pop() {
            if used_definitions.insert(Address::of(target)) && !survey.is_plain(target) {
                return None;
            }
        }
        let mut definitions = SECTIONS.iter().flat_map(|section| root.entries(section));
        // For Gemini the unused ones are dropped before any edit.
        let is_plain = api == Api::Gemini
            || definitions
                .all(|(_, schema)| used_definitions.contains(&Address::of(schema)) || survey.is_plain(schema));
        is_plain.then_some(Self { root, used_definitions })
    }

    /// Its text without `$schema` and the unused definitions.
    pub fn to_text(&self, changes: &mut Changes) -> String {
        for section in SECTIONS {
            let unused = self.root.entries(section).filter(|(_, definition)| !self.uses(*definition));
            note_unused(section, &Vec::from_iter(unused.map(|(name, _)| name)), changes);
        }
        let mut writer = Writer::with_capacity(self.root.text().len());
        writer.object(|writer| {
            for (keyword, value) in self.root.members() {
                if SECTIONS.contains(&&*keyword) {
                    self.write_definitions(writer, &keyword, value);
                } else if keyword != "$schema" {
                    writer.key(&keyword).value(value);
                }
            }
        });
        writer.into_text()
    }

    fn uses(&self, definition: Json<'_>) -> bool {
        self.used_definitions.contains(&Address::of(definition))
    }

    fn write_definitions(&self, writer: &mut Writer, section: &str, definitions: Json<'_>) {
        let used: Vec<_> = definitions.members().filter(|(_, definition)| self.uses(*definition)).collect();
        if used.is_empty() && definitions.members().next().is_some() {
            return;
        }
        writer.key(section).object(|writer| {
            for (name, definition) in used {
                writer.key(&name).value(definition);
            }
        });
    }
}

struct Survey<'a> {
    root: Json<'a>,
    api: Api,
    /// Of the references that were met.
    targets: Vec<Json<'a>>,
}

impl<'a> Survey<'a> {
    fn has_plain_root(&mut self) -> bool {
        let (mut is_object, mut has_properties) = (false, false);
        for (keyword, value) in self.root.members() {
            let is_plain = match &*keyword {
                "$schema" => value.is(Kind::String),
                "type" => {
                    is_object = value.text() == r#""object""#;
                    is_object
                }
                "properties" => {
                    has_properties = true;
                    (self.api != Api::Anthropic || value.members().all(|(name, _)| accepts_property_name(&name)))
                        && self.is_plain_keyword(self.root, &keyword, value)
                }
                section if SECTIONS.contains(&section) => value.is(Kind::Object),
                other => !NOT_AT_THE_ROOT.contains(&other) && self.is_plain_keyword(self.root, other, value),
            };
            if !is_plain {
                return false;
            }
        }
        is_object && has_properties
    }

    fn is_plain(&mut self, schema: Json<'a>) -> bool {
        schema.is(Kind::Object)
            && schema.members().all(|(keyword, value)| self.is_plain_keyword(schema, &keyword, value))
    }

    fn is_plain_keyword(&mut self, schema: Json<'a>, keyword: &str, value: Json<'a>) -> bool {
        if refuses_keyword(self.api, schema, keyword, value) {
            return false;
        }
        match keyword {
            "type" if value.is(Kind::Array) => {
                value.elements().next().is_some()
                    && are_distinct_strings(value)
                    && value.elements().all(|name| self.is_plain_type(schema, name))
            }
            "type" => self.is_plain_type(schema, value),
            "description" | "title" | "format" | "pattern" | "contentEncoding" | "contentMediaType" | "$comment" => {
                value.is(Kind::String)
            }
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.is(Kind::Number),
            "multipleOf" => value.as_f64().is_some_and(|factor| factor > 0.0),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" | "minContains"
            | "maxContains" => value.text().parse::<u64>().is_ok(),
            "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => value.is(Kind::Boolean),
            "enum" | "examples" => value.is(Kind::Array),
            "required" => value.is(Kind::Array) && are_distinct_strings(value),
            "properties" => value.is(Kind::Object) && value.members().all(|(_, property)| self.is_plain(property)),
            "items" => self.is_plain(value),
            "additionalProperties" | "propertyNames" | "not" => value.is(Kind::Boolean) || self.is_plain(value),
            "anyOf" | "oneOf" | "allOf" | "prefixItems" => {
                value.elements().next().is_some() && value.elements().all(|part| self.is_plain(part))
            }
            "$ref" => {
                let Some(target) = self.definition_at(value) else { return false };
                self.targets.push(target);
                true
            }
            "dependentRequired" | "id" => false,
            other => !other.starts_with('$') && !holds_schemas(other),
        }
    }

    fn is_plain_type(&self, schema: Json<'_>, name: Json<'_>) -> bool {
        match name.as_str().and_then(|name| Type::named(&name)) {
            Some(Type::Array) => self.api == Api::Anthropic || schema.get("items").is_some(),
            known => known.is_some(),
        }
    }

    /// The root's definition that a reference names without any escape.
    fn definition_at(&self, reference: Json<'_>) -> Option<Json<'a>> {
        let reference = reference.as_str()?;
        let (section, name) = reference.strip_prefix("#/")?.split_once('/')?;
        if !SECTIONS.contains(&section) || name.contains(['/', '~', '%']) || holds_schemas(name) {
            return None;
        }
        self.root.at(&[section, name])
    }
}

fn are_distinct_strings(list: Json<'_>) -> bool {
    let Some(mut strings) = list.elements().map(Json::as_str).collect::<Option<Vec<_>>>() else { return false };
    strings.sort_unstable();
    strings.windows(2).all(|pair| pair[0] != pair[1])
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};
    use serde_json::{Value, json};

    use super::*;
    use crate::{
        hosts::export::{adapt, rewrite},
        support::json::{JsonBuf, tests::seeded},
    };

    /// Keywords with values that are fine, and with some that are old, refused or invalid.
    fn any_schema() -> impl Strategy<Value = Value> {
        let choices = json!({
            "type": ["string", "integer", "object", "array", "text", ["string", "null"], ["null", "null"], []],
            "description": ["é\n", 1], "format": ["uri", "date-time"], "pattern": ["^a", "(", "(?=a)"],
            "minimum": [1.5, "1"], "exclusiveMinimum": [0, true], "multipleOf": [2, 0], "minLength": [1, -1],
            "enum": [["a"], [1], [], "a"], "const": ["a"], "default": [null, {"$ref": "#/$defs/A"}], "x-more": [1],
            "required": [["a"], ["a", "a"], [1], true], "additionalProperties": [false, null], "items": [true, [{}]],
            "$ref": ["#/$defs/A", "#/$defs/B", "#/definitions/A", "#/$defs/C", "#/properties/a", "other.json"],
            "$id": ["#a"], "dependencies": [{"a": ["b"]}], "anyOf": [[]], "uniqueItems": [true, 1],
        });
        let mut members = Vec::new();
        for (keyword, values) in choices.as_object().unwrap() {
            members.extend(values.as_array().unwrap().iter().map(|value| (keyword.clone(), value.clone())));
        }
        let leaf = prop::collection::vec(select(members), 0..2).prop_map(Value::from_iter);
        leaf.prop_recursive(2, 4, 2, |inner| {
            prop_oneof![
                inner.clone().prop_map(|schema| json!({"type": "array", "items": schema})),
                inner.clone().prop_map(|schema| json!({"properties": {"a b": schema}})),
                inner.prop_map(|schema| json!({"oneOf": [schema, {"type": "null"}]})),
            ]
        })
    }

    #[test]
    fn a_plain_schema_comes_out_as_if_it_had_been_rewritten() {
        let roots = (any_schema(), any_schema(), select(vec!["a", "a b"])).prop_map(|(property, definition, name)| {
            json!({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "definitions": {"A": {}},
                "properties": {name: property}, "$defs": {"A": definition, "B": {"$ref": "#/$defs/A"}}})
        });
        let mut runner = TestRunner::new(seeded());
        let mut plain = 0;
        for _ in 0..1000 {
            let root = JsonBuf::of(&roots.new_tree(&mut runner).unwrap().current());
            for api in Api::ALL.into_iter().filter(|api| PlainSchema::of(root.view(), *api).is_some()) {
                let (mut quick, mut slow) = (Changes::default(), Changes::default());
                assert_eq!(adapt(root.view(), api, &mut quick), rewrite(root.view(), api, &mut slow), "{root:?}");
                assert_eq!(quick.0, slow.0, "{root:?}");
                plain += 1;
            }
        }
        assert!(plain > 500, "only {plain} were plain");
    }
}
