//! Keywords of one schema that rule each other out, and enums that model APIs refuse.

use std::collections::HashSet;

use super::{Contradiction, INPUT, OUTPUT, combinations::impossible_combinations, shown, tool_schemas};
use crate::{
    protocol::event::Direction,
    schema::Type,
    support::json::{Json, Kind},
    verify::rules::{
        Level, Rule,
        judge::Judge,
        scope::{ALL_REVISIONS, ALL_TRANSPORTS, TOOL_PAGE},
    },
};

/// A lower bound and an upper one.
const BOUNDS: [(&str, &str); 8] = [
    ("minimum", "maximum"),
    ("minimum", "exclusiveMaximum"),
    ("exclusiveMinimum", "maximum"),
    ("exclusiveMinimum", "exclusiveMaximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minContains", "maxContains"),
    ("minProperties", "maxProperties"),
];

/// Keywords that mean nothing on another type, where Gemini refuses them.
const TYPED_KEYWORDS: [(&str, Type); 3] =
    [("properties", Type::Object), ("required", Type::Object), ("items", Type::Array)];

pub(super) const SCHEMA_CONSISTENT: Rule = Rule {
    id: "schema-consistent",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "A schema agrees with itself: its bounds and its parts leave room for a value, and its enum, const, properties and \
              items suit its type.",
    fix: "Correct the type or the other keyword. The choices for an array's elements belong in its items.",
    judge: consistent,
};

fn consistent(judge: &mut Judge) {
    for schema in tool_schemas(judge, &[INPUT, OUTPUT]) {
        schema.report_each(judge, |subschema| {
            let mut found = crossed_bounds(subschema);
            found.extend(choices_of_other_types(subschema));
            found.extend(keywords_of_other_types(subschema));
            found.extend(const_outside_enum(subschema));
            found.extend(impossible_combinations(subschema));
            found
        });
    }
}

fn crossed_bounds(schema: Json<'_>) -> Vec<Contradiction> {
    let mut found = Vec::new();
    for (lower, upper) in BOUNDS {
        let (Some(least), Some(most)) = (schema.get(lower), schema.get(upper)) else { continue };
        let (Some(low), Some(high)) = (least.as_decimal(), most.as_decimal()) else { continue };
        let is_exclusive = lower == "exclusiveMinimum" || upper == "exclusiveMaximum";
        if low > high || (low == high && is_exclusive) {
            let detail = format!("has {lower} {} and {upper} {}, so no value fits", shown(least), shown(most));
            found.push(Contradiction::new(lower, detail));
        }
    }
    found
}

fn choices_of_other_types(schema: Json<'_>) -> Vec<Contradiction> {
    let mut found = Vec::new();
    let Some(declared) = schema.get("type").map(shown) else { return found };
    let types = allowed_types(schema);
    if let Some(choice) = schema.items("enum").find(|choice| !is_of_types(*choice, &types)) {
        let detail = format!("has the type {declared}, but {} in its enum", shown(choice));
        found.push(Contradiction::new("enum", detail));
    }
    if let Some(only) = schema.member("const").filter(|only| !is_of_types(*only, &types)) {
        found.push(Contradiction::new("const", format!("has the type {declared}, but the const {}", shown(only))));
    }
    found
}

fn const_outside_enum(schema: Json<'_>) -> Option<Contradiction> {
    let only = schema.member("const")?;
    let choices = schema.get("enum").filter(|choices| choices.is(Kind::Array))?;
    let wanted = only.canonical();
    if choices.elements().any(|choice| choice.canonical() == wanted) {
        return None;
    }
    Some(Contradiction::new("const", format!("has the const {}, which is not in its enum", shown(only))))
}

fn keywords_of_other_types(schema: Json<'_>) -> Vec<Contradiction> {
    let mut found = Vec::new();
    let Some(declared) = schema.get("type").map(shown) else { return found };
    let types = allowed_types(schema);
    for (keyword, owner) in TYPED_KEYWORDS {
        // `required: true` is an invalid schema, which another rule reports.
        let is_present = schema.get(keyword).is_some_and(|value| !value.is(Kind::Boolean));
        if is_present && !types.is_empty() && !types.contains(&owner) {
            let detail = format!("has the type {declared}, but also {keyword}, which only an {} has", owner.name());
            found.push(Contradiction::new(keyword, detail));
        }
    }
    found
}

/// The types that a schema itself names, with OpenAPI's `nullable`. None at all means any.
pub(super) fn allowed_types(schema: Json<'_>) -> Vec<Type> {
    let mut types: Vec<Type> = Type::declared(schema).collect();
    if !types.is_empty() && schema.flag("nullable") {
        types.push(Type::Null);
    }
    types
}

pub(super) fn is_of_types(value: Json<'_>, types: &[Type]) -> bool {
    types.is_empty() || types.iter().any(|allowed| allowed.includes(Type::of(value)))
}

pub(super) const SCHEMA_ENUM_CHOICES: Rule = Rule {
    id: "schema-enum-choices",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "An enum has at least one choice and none twice. A parameter's has no empty string, for which Gemini \
              refuses every prompt.",
    fix: "List each real choice once. To allow no choice, make the parameter optional.",
    judge: enum_choices,
};

fn enum_choices(judge: &mut Judge) {
    for schema in tool_schemas(judge, &[INPUT, OUTPUT]) {
        schema.report_each(judge, |subschema| match describe_bad_enum(subschema, schema.member) {
            Some(detail) => vec![Contradiction::new("enum", detail)],
            None => Vec::new(),
        });
    }
}

fn describe_bad_enum(schema: Json<'_>, member: &str) -> Option<String> {
    let choices = schema.get("enum").filter(|choices| choices.is(Kind::Array))?;
    let mut seen = HashSet::new();
    for choice in choices.elements() {
        if member == INPUT && choice.as_str().is_some_and(|text| text.is_empty()) {
            return Some("has the empty string in its enum".to_owned());
        }
        if !seen.insert(choice.canonical()) {
            return Some(format!("has {} twice in its enum", shown(choice)));
        }
    }
    if seen.is_empty() {
        return Some("has an empty enum, so no value fits".to_owned());
    }
    None
}
