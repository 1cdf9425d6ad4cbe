//! Parts of an `allOf`, `anyOf` or `oneOf` that leave no value, with each other or with the schema that has them.
//!
//! Only what a part says in its own keywords counts, so a reference is taken to allow anything.

use std::collections::HashSet;

use super::{Contradiction, contradictions::allowed_types, shown};
use crate::{
    schema::Type,
    support::{
        json::{Json, Kind},
        text::quoted,
    },
};

/// How many closed parts of one `allOf` are compared with what the others require.
const MAX_CLOSED_PARTS: usize = 16;

pub(super) fn impossible_combinations(schema: Json<'_>) -> Vec<Contradiction> {
    let found = [
        parts_of_other_types(schema),
        closed_part(schema),
        arms_of_other_types(schema, "anyOf"),
        arms_of_other_types(schema, "oneOf"),
        repeated_arm(schema),
    ];
    found.into_iter().flatten().collect()
}

fn allows(schema: Json<'_>, wanted: Type) -> bool {
    let types = allowed_types(schema);
    types.is_empty() || types.iter().any(|allowed| allowed.includes(wanted))
}

fn parts_of_other_types(schema: Json<'_>) -> Option<Contradiction> {
    let fits_all = |wanted: Type| allows(schema, wanted) && schema.items("allOf").all(|part| allows(part, wanted));
    if Type::ALL.into_iter().any(fits_all) {
        return None;
    }
    Some(Contradiction::new("allOf", "asks for different types with its allOf, so no value fits"))
}

fn arms_of_other_types(schema: Json<'_>, union: &'static str) -> Option<Contradiction> {
    let declared = schema.get("type")?;
    schema.items(union).next()?;
    let fits = |wanted: Type| allows(schema, wanted) && schema.items(union).any(|arm| allows(arm, wanted));
    if Type::ALL.into_iter().any(fits) {
        return None;
    }
    Some(Contradiction::new(union, format!("has the type {}, which no arm of its {union} allows", shown(declared))))
}

/// Zod 3 writes the intersection of two objects so.
fn closed_part(schema: Json<'_>) -> Option<Contradiction> {
    schema.items("allOf").next()?;
    let parts: Vec<Json> = std::iter::once(schema).chain(schema.items("allOf")).collect();
    for closed in parts.iter().filter(|part| is_closed(**part)).take(MAX_CLOSED_PARTS) {
        // What it requires itself and does not define has a rule of its own.
        let own = closed.items("required").filter_map(Json::as_str);
        let named: HashSet<_> = closed.entries("properties").map(|(name, _)| name).chain(own).collect();
        let mut required = parts.iter().flat_map(|part| part.items("required")).filter_map(Json::as_str);
        if let Some(name) = required.find(|name| !named.contains(name)) {
            let detail = format!(
                "requires {} in one part of its allOf, and forbids it in another with additionalProperties",
                quoted(&name)
            );
            return Some(Contradiction::new("allOf", detail));
        }
    }
    None
}

fn is_closed(schema: Json<'_>) -> bool {
    schema.get("additionalProperties").and_then(Json::as_bool) == Some(false)
        && schema.get("patternProperties").is_none()
}

/// A value that fits two arms of a `oneOf` is refused.
fn repeated_arm(schema: Json<'_>) -> Option<Contradiction> {
    let mut seen = HashSet::new();
    // Nested unions would be read again at each level.
    let is_flat = |arm: &Json| arm.is(Kind::Object) && arm.members().all(|(_, member)| !has_objects(member));
    let arm = schema.items("oneOf").filter(is_flat).find(|arm| !seen.insert(arm.canonical()))?;
    Some(Contradiction::new("oneOf", format!("has {} twice in its oneOf, so no such value fits", shown(arm))))
}

fn has_objects(value: Json<'_>) -> bool {
    value.is(Kind::Object) || value.elements().any(|element| element.is(Kind::Object))
}
