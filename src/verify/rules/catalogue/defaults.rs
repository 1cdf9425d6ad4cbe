//! Defaults that their own schemas refuse.
//!
//! Compiling a validator for each default would cost more than all other rules together. So a default is compared only
//! with types, choices and bounds, through references, unions and the elements of an array.

use super::{
    Contradiction, INPUT,
    contradictions::{allowed_types, is_of_types},
    shown, tool_schemas,
};
use crate::{
    protocol::event::Direction,
    schema::{ElementSchemas, References},
    support::json::{Json, Kind},
    verify::rules::{
        Level, Rule,
        judge::Judge,
        scope::{ALL_REVISIONS, ALL_TRANSPORTS, TOOL_PAGE},
    },
};

/// How many subschemas and choices are read for one tool, and how deep. Past either, a default is taken to fit.
const MAX_STEPS: usize = 100_000;
const MAX_DEPTH: usize = 16;

pub(super) const SCHEMA_DEFAULT_FITS: Rule = Rule {
    id: "schema-default-fits",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "A parameter's default is null, or within its type, enum and bounds.",
    fix: "Correct or remove the default; models and forms send it as it stands.",
    judge: default_fits,
};

fn default_fits(judge: &mut Judge) {
    for schema in tool_schemas(judge, &[INPUT]) {
        let mut comparison = Comparison { references: &schema.references, steps: 0 };
        schema.report_each(judge, |subschema| {
            // `get` passes over null, which pydantic writes for a parameter that may be left out.
            let Some(default) = subschema.get("default") else { return Vec::new() };
            let Some(keyword) = comparison.broken_keyword(subschema, default, 0) else { return Vec::new() };
            let detail = format!("has the default {}, which its {keyword} does not allow", shown(default));
            vec![Contradiction::new("default", detail)]
        });
    }
}

struct Comparison<'s, 'a> {
    references: &'s References<'a>,
    steps: usize,
}

impl<'a> Comparison<'_, 'a> {
    /// A keyword that certainly refuses the value.
    fn broken_keyword(&mut self, schema: Json<'a>, value: Json<'a>, depth: usize) -> Option<&'static str> {
        if self.steps > MAX_STEPS || depth > MAX_DEPTH {
            return None;
        }
        self.steps += 1 + schema.items("enum").count();
        if let Some(keyword) = broken_own_keyword(schema, value) {
            return Some(keyword);
        }
        for union in ["anyOf", "oneOf"] {
            let has_arms = schema.items(union).next().is_some();
            if has_arms && schema.items(union).all(|arm| self.broken_keyword(arm, value, depth + 1).is_some()) {
                return Some(union);
            }
        }
        for part in self.references.follow_all(schema).chain(schema.items("allOf")) {
            if let Some(keyword) = self.broken_keyword(part, value, depth + 1) {
                return Some(keyword);
            }
        }
        let elements = ElementSchemas::of(schema);
        let rest = elements.rest?;
        let mut others = value.elements().skip(elements.tuple().len());
        if others.any(|element| self.broken_keyword(rest, element, depth + 1).is_some()) {
            return Some("items");
        }
        None
    }
}

fn broken_own_keyword(schema: Json<'_>, value: Json<'_>) -> Option<&'static str> {
    if !is_of_types(value, &allowed_types(schema)) {
        return Some("type");
    }
    let has_choices = schema.get("enum").is_some_and(|choices| choices.is(Kind::Array));
    if has_choices && !schema.items("enum").any(|choice| is_same(choice, value)) {
        return Some("enum");
    }
    if schema.member("const").is_some_and(|only| !is_same(only, value)) {
        return Some("const");
    }
    let has_any = |keywords: [&str; 2]| keywords.iter().any(|keyword| schema.get(keyword).is_some());
    match value.kind() {
        Kind::String if has_any(["minLength", "maxLength"]) => {
            broken_length(schema, value.plain().chars().count(), "minLength", "maxLength")
        }
        Kind::Array if has_any(["minItems", "maxItems"]) => {
            broken_length(schema, value.elements().count(), "minItems", "maxItems")
        }
        _ => broken_bound(schema, value),
    }
}

fn broken_length(schema: Json<'_>, length: usize, lower: &'static str, upper: &'static str) -> Option<&'static str> {
    let bound = |keyword| schema.get(keyword).and_then(Json::as_f64);
    if bound(lower).is_some_and(|least| (length as f64) < least) {
        return Some(lower);
    }
    if bound(upper).is_some_and(|most| length as f64 > most) {
        return Some(upper);
    }
    None
}

fn broken_bound(schema: Json<'_>, value: Json<'_>) -> Option<&'static str> {
    let number = value.as_decimal()?;
    for keyword in ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"] {
        let Some(bound) = schema.get(keyword).and_then(Json::as_decimal) else { continue };
        let is_within = match keyword {
            "minimum" => number >= bound,
            "maximum" => number <= bound,
            "exclusiveMinimum" => number > bound,
            _ => number < bound,
        };
        if !is_within {
            return Some(keyword);
        }
    }
    None
}

fn is_same(first: Json<'_>, second: Json<'_>) -> bool {
    first.kind() == second.kind() && first.canonical() == second.canonical()
}
