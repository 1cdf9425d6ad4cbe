//! Compares one arm of each side, keyword by keyword, for the values of one type.

use indexmap::IndexSet;

use super::{Inclusion, Sides, likeness::Likeness, reworded, unknown_effect};
use crate::{
    schema::Type,
    support::{
        json::{Decimal, Json},
        text::some_of,
    },
    verify::diff::{
        Change,
        Severity::Breaking,
        model::{Arm, LIMITS, divisors},
    },
};

/// Keywords that only ever narrow one type, and whose different values cannot be ranked.
const UNRANKED: [(&str, Type); 3] = [("pattern", Type::String), ("format", Type::String), ("uniqueItems", Type::Array)];
/// Keywords whose effect is not worked out.
const OPAQUE: [&str; 14] = [
    "not",
    "if",
    "then",
    "else",
    "contains",
    "minContains",
    "maxContains",
    "patternProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "dependencies",
    "unevaluatedProperties",
    "unevaluatedItems",
];

impl<'a> Inclusion<'a> {
    /// The gaps between two arms, apart from the values that the wide one lists.
    pub(super) fn compare_arms(&mut self, path: &str, kind: Type, arms: Sides<&Arm<'a>>) -> Vec<Change> {
        let mut gaps = self.compare_bounds(path, kind, arms);
        if Type::Number.includes(kind)
            && let Some(gap) = self.compare_multiple_of(path, kind, arms)
        {
            gaps.push(gap);
        }
        gaps.extend(self.compare_other_keywords(path, kind, arms));
        match kind {
            Type::Array => gaps.extend(self.compare_elements(path, arms)),
            Type::Object => gaps.extend(self.compare_members(path, arms)),
            _ => {}
        }
        gaps
    }

    fn compare_bounds(&self, path: &str, kind: Type, arms: Sides<&Arm<'a>>) -> Vec<Change> {
        let mut gaps = Vec::new();
        for limit in LIMITS.iter().filter(|limit| limit.applies_to.includes(kind)) {
            let bounds = arms.map(|arm| limit.tightest(&arm.schemas, kind));
            let Some(wide_bound) = &bounds.wide else { continue };
            let is_implied = match arms.narrow.choices_of(kind) {
                Some(mut values) => values.all(|(_, value)| limit.admits(wide_bound, *value)),
                None => bounds.narrow >= bounds.wide,
            };
            if !is_implied {
                let shown = self.direction.versions(bounds).map(|bound| limit.show(bound.as_ref()));
                gaps.push(Change::new(
                    Breaking,
                    path,
                    format!("{} went from {} to {}", limit.keyword, shown.old, shown.new),
                ));
            }
        }
        gaps
    }

    fn compare_multiple_of(&self, path: &str, kind: Type, arms: Sides<&Arm<'a>>) -> Option<Change> {
        let stated = arms.map(|arm| divisors(&arm.schemas));
        for divisor in &stated.wide {
            match has_only_multiples(arms.narrow, kind, divisor) {
                Some(true) => {}
                None => return Some(unknown_effect(path, "multipleOf")),
                Some(false) if stated.narrow.is_empty() => return Some(self.one_sided_gap(path, "multipleOf")),
                Some(false) => {
                    let shown = self
                        .direction
                        .versions(stated.as_ref())
                        .map(|all| some_of(all.iter().map(Decimal::to_string), 4));
                    return Some(Change::new(
                        Breaking,
                        path,
                        format!("multipleOf went from {} to {}", shown.old, shown.new),
                    ));
                }
            }
        }
        None
    }

    /// The gaps from the keywords that are only compared for being the same.
    pub(super) fn compare_other_keywords(&mut self, path: &str, kind: Type, arms: Sides<&Arm<'a>>) -> Vec<Change> {
        self.budget.spend(1 + arms.narrow.schemas.len() + arms.wide.schemas.len());
        let mut gaps = Vec::new();
        for (keyword, applies_to) in UNRANKED {
            if applies_to == kind
                && arms.wide.has(keyword)
                && let Some(gap) = self.compare_unranked(path, keyword, arms)
            {
                gaps.push(gap);
            }
        }
        for keyword in OPAQUE {
            if (arms.narrow.has(keyword) || arms.wide.has(keyword))
                && let Some(gap) = self.compare_opaque(path, keyword, arms)
            {
                gaps.push(gap);
            }
        }
        gaps
    }

    fn compare_unranked(&self, path: &str, keyword: &'static str, arms: Sides<&Arm<'a>>) -> Option<Change> {
        let is_set = |value: &Json| keyword != "uniqueItems" || value.as_bool() == Some(true);
        let values: Sides<IndexSet<String>> =
            arms.map(|arm| arm.values_of(keyword).filter(is_set).map(Json::canonical).collect());
        if values.wide.is_subset(&values.narrow) {
            return None;
        }
        if !values.narrow.is_empty() {
            return Some(unknown_effect(path, keyword));
        }
        // Listed values may all meet it.
        if arms.narrow.choices().is_some() {
            return Some(self.possible_one_sided_gap(path, keyword));
        }
        Some(self.one_sided_gap(path, keyword))
    }

    fn compare_opaque(&mut self, path: &str, keyword: &'static str, arms: Sides<&Arm<'a>>) -> Option<Change> {
        let holders: Sides<Vec<Json>> =
            arms.map(|arm| arm.schemas.iter().copied().filter(|schema| is_in_force(*schema, keyword)).collect());
        if holders.narrow.len() > holders.wide.len() && may_refuse_more_without(arms.wide, keyword) {
            return Some(unknown_effect(path, keyword));
        }
        // Which elements are left to `unevaluatedItems` depends on all that stands beside it.
        let only = if keyword == "unevaluatedItems" { None } else { Some(keyword) };
        match self.comparer.compare_lists(&holders, only) {
            Likeness::Same => None,
            Likeness::Reworded => Some(reworded(path)),
            Likeness::Different if holders.narrow.is_empty() => Some(self.possible_one_sided_gap(path, keyword)),
            Likeness::Different => Some(unknown_effect(path, keyword)),
        }
    }

    /// The change for a keyword that only the wide side has, and that may or may not refuse anything. Among the
    /// compatible changes it is harmless either way.
    fn possible_one_sided_gap(&self, path: &str, keyword: &str) -> Change {
        if self.seeks_breaking_changes() { unknown_effect(path, keyword) } else { self.one_sided_gap(path, keyword) }
    }
}

/// Whether each of an arm's numbers of this type is a multiple of the divisor. `None` if that cannot be told.
fn has_only_multiples(arm: &Arm<'_>, kind: Type, divisor: &Decimal) -> Option<bool> {
    let own_divisors = divisors(&arm.schemas);
    if own_divisors.contains(divisor) {
        return Some(true);
    }
    if let Some(values) = arm.choices_of(kind) {
        for (_, value) in values {
            if !value.as_decimal()?.is_multiple_of(divisor)? {
                return Some(false);
            }
        }
        return Some(true);
    }
    if kind == Type::Integer && Decimal::from(1).is_multiple_of(divisor)? {
        return Some(true);
    }
    for own in &own_divisors {
        if own.is_multiple_of(divisor)? {
            return Some(true);
        }
    }
    // Constraints may imply together what none does alone: an integer that is a multiple of 1.5 is one of 3.
    let is_combined =
        own_divisors.len() > 1 || (kind == Type::Integer && own_divisors.iter().any(|own| !own.is_integer()));
    if is_combined { None } else { Some(false) }
}

/// Whether a schema has a keyword, with a value that may refuse something.
fn is_in_force(schema: Json<'_>, keyword: &str) -> bool {
    let Some(value) = schema.get(keyword) else { return false };
    // Zod says this of every record, and it is true of every object.
    keyword != "propertyNames" || value.canonical() != r#"{"type":"string"}"#
}

/// A keyword that describes members also exempts them from `unevaluatedProperties`, and `patternProperties` from
/// `additionalProperties` too. So losing it can narrow an arm that has those.
fn may_refuse_more_without(arm: &Arm<'_>, keyword: &str) -> bool {
    let is_limited_by = |others| arm.values_of(others).any(|schema| schema.as_bool() != Some(true));
    is_limited_by("unevaluatedProperties") || (keyword == "patternProperties" && is_limited_by("additionalProperties"))
}
