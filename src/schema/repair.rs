//! Finds the parts of a schema that cannot be used and takes them out, so that the rest still can be.

use std::collections::HashMap;

use jsonschema::Draft;
use serde_json::{Value, json};
use url::Url;

use super::{local_pointer, steps, subschemas};
use crate::{
    json::{Json, Kind},
    text::{preview, quoted},
    wire::{Defect, DefectKind},
};

/// How many subschemas may apply to one value, counting each way that leads to one.
pub(super) const MOST_PER_VALUE: u64 = 10_000;
/// How long a chain of references and combinators may be.
const LONGEST_CHAIN: usize = 64;
const MOST_SUBSCHEMAS: usize = 100_000;
const LONGEST_URI: usize = 2048;

const APPLIED_IN_PLACE: [&str; 9] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"];
const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    /// It breaks the meta-schema of its dialect.
    Invalid,
    DanglingRef,
    ExternalRef,
    Pattern,
    Dialect,
    TooCostly,
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    /// A clause that follows the schema's name.
    pub detail: String,
}

impl Flaw {
    pub(super) fn new(kind: FlawKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }

    /// The warning for a flaw of the schema called `name`. Regex dialects differ within the
    /// specification, so a pattern is never called a defect of the server.
    pub fn defect(&self, name: &str) -> Defect {
        let is_broken = matches!(self.kind, FlawKind::Invalid | FlawKind::DanglingRef);
        let kind = if is_broken { DefectKind::BadSchema } else { DefectKind::UncheckedSchema };
        Defect::new(kind, format!("{name} {}", self.detail))
    }
}

pub(super) fn compiles(pattern: &str) -> bool {
    jsonschema::validator_for(&json!({ "pattern": pattern })).is_ok()
}

/// A schema on its way to being compiled.
pub(super) struct Repair<'a> {
    source: Json<'a>,
    pub tree: Value,
    pub dialect: Draft,
    pub flaws: Vec<Flaw>,
    /// Every subschema, by its pointer.
    places: HashMap<String, Json<'a>>,
    /// The pointers in document order.
    order: Vec<String>,
    /// Where each anchor and `$id` stands, by its whole URI.
    named: HashMap<String, String>,
    /// The URI of the root and of each schema with an `$id`, by its pointer.
    resources: HashMap<String, Url>,
    /// Whether a check was taken out, after which `oneOf` and `not` could refuse what is valid.
    is_loosened: bool,
}

impl<'a> Repair<'a> {
    pub fn read(source: Json<'a>) -> Self {
        let tree = source.to_value();
        let (places, named) = (HashMap::new(), HashMap::new());
        let dialect = Draft::Draft202012.detect(&tree);
        let mut repair = Self {
            source,
            tree,
            dialect,
            flaws: Vec::new(),
            places,
            order: Vec::new(),
            named,
            resources: HashMap::new(),
            is_loosened: false,
        };
        if dialect == Draft::Unknown {
            let name = quoted(&source.get_str("$schema").unwrap_or_default());
            repair.flaws.push(Flaw::new(
                FlawKind::Dialect,
                format!("names the unsupported dialect {name}, and is read as 2020-12"),
            ));
            repair.dialect = Draft::Draft202012;
            repair.remove("/$schema");
        }
        let root = Url::parse("json-schema:///").expect("it is a URL");
        repair.named.insert(root.to_string(), String::new());
        repair.resources.insert(String::new(), root);
        super::walk(source, "", &mut |pointer, schema| {
            repair.name(pointer, schema);
            repair.order.push(pointer.to_owned());
            repair.places.insert(pointer.to_owned(), schema);
        });
        repair
    }

    /// Takes out one keyword or subschema.
    pub fn remove(&mut self, pointer: &str) -> bool {
        let Some((parent, last)) = pointer.rfind('/').map(|slash| pointer.split_at(slash)) else { return false };
        let is_named =
            super::NAMED.iter().any(|keyword| parent.ends_with(keyword)) && !self.places.contains_key(parent);
        self.is_loosened = true;
        match (self.tree.pointer_mut(parent), steps(last).next()) {
            // A property stays declared, or `additionalProperties` would refuse it.
            (Some(Value::Object(members)), Some(key)) if is_named && members.get(&key) != Some(&json!({})) => {
                members.insert(key, json!({})).is_some()
            }
            (Some(Value::Object(members)), Some(key)) => members.shift_remove(&key).is_some(),
            _ => self.remove(parent),
        }
    }

    /// Notes the URIs by which references can reach a schema. Those above it must have been noted.
    fn name(&mut self, pointer: &str, schema: Json<'_>) {
        let id = schema.get_str(if self.dialect == Draft::Draft4 { "id" } else { "$id" });
        // Before 2019-09, an `$id` beside a `$ref` is ignored, and one may be an anchor.
        let is_old = matches!(self.dialect, Draft::Draft4 | Draft::Draft6 | Draft::Draft7);
        let id = id.filter(|_| !is_old || schema.get("$ref").is_none()).unwrap_or_default();
        let (own, fragment) = id.split_once('#').unwrap_or((&id, ""));
        if let Some(uri) = (!own.is_empty()).then(|| self.uri(pointer, own)).flatten() {
            self.named.insert(uri.to_string(), pointer.to_owned());
            self.resources.insert(pointer.to_owned(), uri);
        }
        let anchors = ["$anchor", "$dynamicAnchor"].into_iter().filter_map(|keyword| schema.get_str(keyword));
        for anchor in anchors.chain((!fragment.is_empty()).then_some(fragment.into())) {
            let uri = self.uri(pointer, "").map(|base| format!("{base}#{anchor}"));
            self.named.extend(uri.map(|uri| (uri, pointer.to_owned())));
        }
    }

    /// A reference with no fragment, resolved against the nearest `$id` at or above a pointer.
    fn uri(&self, pointer: &str, reference: &str) -> Option<Url> {
        let above = pointer.rmatch_indices('/').map(|(slash, _)| &pointer[..slash]);
        let base = [pointer].into_iter().chain(above).find_map(|place| self.resources.get(place))?;
        let uri = if reference.is_empty() { base.clone() } else { base.join(reference).ok()? };
        (uri.as_str().len() <= LONGEST_URI).then_some(uri)
    }

    fn target(&self, from: &str, reference: &str) -> Option<String> {
        let (base, fragment) = reference.find('#').map_or((reference, "#"), |at| reference.split_at(at));
        let base = self.uri(from, base)?;
        match local_pointer(fragment) {
            Some(pointer) => Some(format!("{}{pointer}", self.named.get(base.as_str())?)),
            None => self.named.get(&format!("{base}{fragment}")).cloned(),
        }
    }

    fn place(&self, pointer: &str) -> Option<Json<'a>> {
        let elsewhere = || super::resolve(self.source, &format!("#{}", pointer.replace('%', "%25")));
        self.places.get(pointer).copied().or_else(elsewhere)
    }

    /// Takes out the references that lead nowhere, and patterns that do not compile.
    pub fn remove_unusable(&mut self) {
        for pointer in self.order.clone() {
            let schema = self.places[&pointer];
            let at = preview(format!("#{pointer}"), 120);
            if let Some(reference) = schema.get_str("$ref")
                && self.target(&pointer, &reference).and_then(|target| self.place(&target)).is_none()
            {
                let (kind, why) = match reference.starts_with('#') {
                    true => (FlawKind::DanglingRef, "that points to nothing"),
                    false => (FlawKind::ExternalRef, "to an external document, which is never fetched"),
                };
                self.flaws.push(Flaw::new(kind, format!("has a $ref at {at} {why}: {}", quoted(&reference))));
                self.remove(&format!("{pointer}/$ref"));
            }
            let keyed = schema.entries("patternProperties").map(|(pattern, _)| ("patternProperties", pattern));
            for (keyword, pattern) in keyed.chain(schema.get_str("pattern").map(|pattern| ("pattern", pattern))) {
                if !compiles(&pattern) {
                    let detail = format!("has a pattern at {at} that cannot be compiled: {}", quoted(&pattern));
                    self.flaws.push(Flaw::new(FlawKind::Pattern, detail));
                    self.remove(&format!("{pointer}/{keyword}"));
                    if keyword == "patternProperties" {
                        self.remove(&format!("{pointer}/additionalProperties"));
                    }
                }
            }
        }
    }

    /// Keeps a schema that lost a check from refusing more than the whole one would.
    pub fn keep_lenient(&mut self) {
        for pointer in self.order.iter().rev().filter(|_| self.is_loosened) {
            if let Some(Value::Object(schema)) = self.tree.pointer_mut(pointer) {
                for keyword in ["not", "if", "unevaluatedProperties", "unevaluatedItems", "maxContains"] {
                    schema.shift_remove(keyword);
                }
                if let Some(arms) = schema.shift_remove("oneOf") {
                    schema.entry("anyOf").or_insert(arms);
                }
            }
        }
    }

    /// OpenAPI's `nullable` is no part of JSON Schema, but a server that writes it means it.
    pub fn honour_nullable(&mut self) {
        for (pointer, _) in self.places.iter().filter(|(_, schema)| schema.flag("nullable")) {
            let Some(Value::Object(schema)) = self.tree.pointer_mut(pointer) else { continue };
            if let Some(name) = schema.get_mut("type").filter(|name| name.is_string() && **name != "null") {
                *name = json!([name, "null"]);
            }
            if let Some(Value::Array(choices)) = schema.get_mut("enum") {
                choices.extend((!choices.contains(&Value::Null)).then_some(Value::Null));
            }
        }
    }

    /// The most subschemas that apply to any one value, or `None` past the limits.
    pub fn cost(&self) -> Option<u64> {
        let mut known = HashMap::new();
        let costs = self.order.iter().map(|pointer| self.cost_at(pointer, 0, &mut known).map(|(cost, _)| cost));
        costs.collect::<Option<Vec<_>>>()?.into_iter().max().filter(|_| self.order.len() <= MOST_SUBSCHEMAS)
    }

    /// The cost of one schema and the length of its longest chain. A cycle is a chain with no end.
    fn cost_at(&self, pointer: &str, depth: usize, known: &mut HashMap<String, (u64, usize)>) -> Option<(u64, usize)> {
        if let Some(&measured) = known.get(pointer) {
            return Some(measured);
        }
        let Some(schema) = self.place(pointer).filter(|schema| schema.is(Kind::Object)) else { return Some((1, 1)) };
        let nested = subschemas(schema).filter(|child| APPLIED_IN_PLACE.contains(&&*child.keyword));
        let referred = REFERENCES.iter().filter_map(|keyword| self.target(pointer, &schema.get_str(keyword)?));
        let (mut cost, mut chain) = (1, 1);
        for next in nested.map(|child| child.pointer(pointer)).chain(referred) {
            let (next_cost, next_chain) = (depth < LONGEST_CHAIN).then(|| self.cost_at(&next, depth + 1, known))??;
            (cost, chain) = (cost + next_cost, chain.max(next_chain + 1));
        }
        known.insert(pointer.to_owned(), (cost, chain));
        (cost <= MOST_PER_VALUE && chain <= LONGEST_CHAIN).then_some((cost, chain))
    }

    /// Takes out every reference, which is what makes a small schema costly.
    pub fn remove_references(&mut self) {
        for (pointer, keyword) in
            self.order.clone().iter().flat_map(|pointer| REFERENCES.map(|keyword| (pointer, keyword)))
        {
            if self.places[pointer].get(keyword).is_some() {
                self.remove(&format!("{pointer}/{keyword}"));
            }
        }
    }
}
