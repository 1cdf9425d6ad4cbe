//! Names in `required` that no `properties` defines.
//!
//! A name may be defined by any schema that applies to the same value: the one around an arm of `anyOf`, another part
//! of an `allOf`, or the target of a reference. So a name is looked for from the outermost of these.

use std::collections::{HashMap, HashSet};

use super::{Contradiction, INPUT, OUTPUT, ToolSchema, tool_schemas};
use crate::{
    protocol::event::Direction,
    schema::{Address, References, subschemas},
    support::{
        json::{Json, Kind},
        text::quoted,
    },
    verify::rules::{
        Level, Rule,
        judge::Judge,
        scope::{ALL_REVISIONS, ALL_TRANSPORTS, TOOL_PAGE},
    },
};

/// The keywords whose schemas apply to the same value as the schema that has them.
const IN_PLACE: [&str; 7] = ["allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas", "dependencies"];
/// How many subschemas are read for one tool's schema. Past that, a name is taken to be defined.
const MAX_STEPS: usize = 100_000;

pub(super) const SCHEMA_REQUIRED_DEFINED: Rule = Rule {
    id: "schema-required-defined",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Each name in required is one of the properties; Gemini refuses every prompt otherwise.",
    fix: "Define the property, or take its name out of required.",
    judge: required_defined,
};

fn required_defined(judge: &mut Judge) {
    for schema in tool_schemas(judge, &[INPUT, OUTPUT]) {
        let mut search = Search { schema: &schema, outermost: HashMap::new(), mixins: HashSet::new(), steps: 0 };
        schema.report_each(judge, |subschema| search.visit(subschema));
    }
}

struct Search<'s, 'a> {
    schema: &'s ToolSchema<'a>,
    /// For each arm or part, the outermost schema that applies to the same value.
    outermost: HashMap<Address, Json<'a>>,
    /// The definitions with no properties, which may count on those of the schema that refers to them.
    mixins: HashSet<Address>,
    steps: usize,
}

impl<'a> Search<'_, 'a> {
    fn visit(&mut self, schema: Json<'a>) -> Vec<Contradiction> {
        let outermost = self.outermost.get(&Address::of(schema)).copied().unwrap_or(schema);
        for child in subschemas(schema) {
            if IN_PLACE.contains(&&*child.keyword) {
                self.outermost.insert(Address::of(child.schema), outermost);
            } else if matches!(&*child.keyword, "$defs" | "definitions") && child.schema.get("properties").is_none() {
                self.mixins.insert(Address::of(child.schema));
            }
        }
        // No model is shown an output schema, so there it matters only if no value can fit.
        let is_closed = schema.get("additionalProperties").and_then(Json::as_bool) == Some(false);
        if self.mixins.contains(&Address::of(outermost)) || (self.schema.member == OUTPUT && !is_closed) {
            return Vec::new();
        }

        let mut found = Vec::new();
        for name in schema.items("required").filter_map(Json::as_str) {
            if schema.at(&["properties", &name]).is_none() && !self.may_define(outermost, &name) {
                let detail = format!("requires {}, which is not among its properties", quoted(&name));
                found.push(Contradiction { keyword: "required", value: Some(name.into_owned()), detail });
            }
        }
        found
    }

    fn may_define(&mut self, outermost: Json<'a>, name: &str) -> bool {
        let references = &self.schema.references;
        let mut seen = HashSet::new();
        let mut pending = vec![outermost];
        while let Some(schema) = pending.pop() {
            if !seen.insert(Address::of(schema)) {
                continue;
            }
            if self.steps > MAX_STEPS || schema.at(&["properties", name]).is_some() || is_open(references, schema) {
                return true;
            }
            pending.extend(references.follow_all(schema));
            for child in subschemas(schema) {
                self.steps += 1;
                if IN_PLACE.contains(&&*child.keyword) {
                    pending.push(child.schema);
                }
            }
        }
        false
    }
}

/// Whether a schema describes members that it does not name, as a map does, or has a part that we cannot see.
fn is_open(references: &References<'_>, schema: Json<'_>) -> bool {
    let others = schema.get("additionalProperties").filter(|others| others.is(Kind::Object));
    others.is_some_and(|others| others.members().next().is_some())
        || schema.get("patternProperties").is_some()
        || schema.get("propertyNames").is_some()
        || (schema.get("$ref").is_some() && references.follow(schema).is_none())
}
