//! Which arm of a union a value was meant for, told from the errors of each arm.

use indexmap::IndexMap;
use jsonschema::{ValidationError, error::ValidationErrorKind};
use serde_json::Value;

use crate::schema::structure::pointer_steps;

/// The errors that one arm has for the value.
pub(super) type Arm<'e, 'v> = &'e [ValidationError<'v>];

/// A member for which the arms list different values, and the arms that refuse the given one.
#[derive(Default)]
pub(super) struct Tag<'e> {
    pub name: String,
    pub refusing_arms: Vec<usize>,
    /// The values that those arms take.
    pub choices: Vec<&'e Value>,
    /// An ordinary enum has several values, so only a single one shows that a member is a tag.
    has_single_value: bool,
}

/// The tag that at most one arm accepts.
pub(super) fn deciding_tag<'e>(arms: &[Arm<'e, '_>], union: &ValidationError<'_>) -> Option<Tag<'e>> {
    let depth = pointer_steps(union.instance_path().as_str()).count();
    let mut tags: IndexMap<String, Tag> = IndexMap::new();
    for (position, arm) in arms.iter().enumerate() {
        for error in *arm {
            let choices = match error.kind() {
                ValidationErrorKind::Constant { expected_value } => std::slice::from_ref(&**expected_value),
                ValidationErrorKind::Enum { options } => options.as_array().map(Vec::as_slice).unwrap_or_default(),
                _ => continue,
            };
            let mut steps = pointer_steps(error.instance_path().as_str()).skip(depth);
            let (Some(name), None) = (steps.next(), steps.next()) else { continue };
            let tag = tags.entry(name.clone()).or_insert_with(|| Tag { name, ..Tag::default() });
            if tag.refusing_arms.last() != Some(&position) {
                tag.refusing_arms.push(position);
            }
            tag.choices.extend(choices);
            tag.has_single_value |= choices.len() == 1;
        }
    }
    let is_tag = |tag: &Tag| tag.has_single_value || matches!(&*tag.name, "type" | "kind");
    let deciding = tags.into_values().filter(|tag| is_tag(tag) && tag.refusing_arms.len() + 1 >= arms.len());
    deciding.min_by_key(|tag| (!tag.has_single_value, std::cmp::Reverse(tag.refusing_arms.len())))
}

/// The first member that every arm misses, such as a tag that was left out.
pub(super) fn missed_by_all<'e, 'v>(
    arms: &[Arm<'e, 'v>],
    union: &ValidationError<'_>,
) -> Option<&'e ValidationError<'v>> {
    const MAX_TRIED: usize = 16;
    let missed = |error: &'e ValidationError<'v>| match error.kind() {
        ValidationErrorKind::Required { property } if error.instance_path() == union.instance_path() => Some(property),
        _ => None,
    };
    let is_in_all = |name| arms.iter().all(|arm| arm.iter().any(|error| missed(error) == Some(name)));
    arms.first()?.iter().take(MAX_TRIED).find(|error| missed(error).is_some_and(is_in_all))
}

/// Whether the errors of one arm say that the value itself is of the wrong type.
pub(super) fn refuses_the_type(arm: Arm<'_, '_>, union: &ValidationError<'_>) -> bool {
    arm.iter().any(|error| {
        matches!(error.kind(), ValidationErrorKind::Type { .. }) && error.instance_path() == union.instance_path()
    })
}
