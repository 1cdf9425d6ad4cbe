//! Compares one arm of each side, keyword by keyword, for the values of one type.

use indexmap::IndexSet;

use super::{Inclusion, Role};
use crate::{
    schema::{Type, member_path},
    support::{json::Json, text::some_of},
    verify::diff::{
        Change,
        Severity::{Breaking, Compatible, Unknown},
        arm::Arm,
        likeness::Likeness,
        limit::LIMITS,
    },
};

/// Keywords that only ever narrow one type, and whose different values cannot be ranked.
const UNRANKED: [(&str, Type); 4] =
    [("pattern", Type::String), ("format", Type::String), ("multipleOf", Type::Number), ("uniqueItems", Type::Array)];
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
    pub(super) fn of_arms(&mut self, path: &str, kind: Type, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let mut gaps = Vec::from_iter(self.of_choices(path, kind, arms));
        gaps.extend(self.of_bounds(path, kind, arms));
        gaps.extend(self.of_other_keywords(path, kind, arms));
        match kind {
            Type::Array => gaps.extend(self.of_elements(path, arms)),
            Type::Object => gaps.extend(self.of_members(path, arms)),
            _ => {}
        }
        gaps
    }

    fn of_choices(&self, path: &str, kind: Type, [narrow, wide]: [&Arm<'a>; 2]) -> Option<Change> {
        let values = wide.choices()?;
        let is_covered = match (narrow.choices_of(kind), kind) {
            (Some(mut own), _) => own.all(|(text, _)| values.contains_key(text)),
            (None, Type::Boolean) => values.contains_key("true") && values.contains_key("false"),
            (None, _) => kind == Type::Null,
        };
        let values = some_of(values.keys(), 8);
        (!is_covered).then(|| {
            self.gap(path, format!("it is now limited to {values}"), format!("it is no longer limited to {values}"))
        })
    }

    fn of_bounds(&self, path: &str, kind: Type, [narrow, wide]: [&Arm<'a>; 2]) -> Vec<Change> {
        let mut gaps = Vec::new();
        for limit in LIMITS.iter().filter(|limit| limit.of.includes(kind)) {
            let bounds = [narrow, wide].map(|arm| limit.stated(&arm.schemas, kind));
            let is_kept =
                |bound| narrow.choices_of(kind).is_some_and(|mut own| own.all(|(_, one)| limit.admits(bound, *one)));
            if bounds[1] > bounds[0] && !bounds[1].is_some_and(is_kept) {
                let [old, new] = self.direction.order(bounds).map(|bound| limit.show(bound));
                gaps.push(Change::new(Breaking, path, format!("{} went from {old} to {new}", limit.keyword)));
            }
        }
        gaps
    }

    pub(super) fn of_other_keywords(&mut self, path: &str, kind: Type, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let values = |keyword: &'static str| {
            let is_set = |value: &Json| keyword != "uniqueItems" || value.as_bool() == Some(true);
            arms.map(|arm| arm.all(keyword).filter(is_set).map(Json::canonical).collect::<IndexSet<_>>())
        };
        let mut gaps = Vec::new();
        for (keyword, _) in UNRANKED.into_iter().filter(|(_, narrowed)| narrowed.includes(kind)) {
            match values(keyword) {
                [narrow, wide] if wide.is_subset(&narrow) => {}
                // Listed values may all meet it.
                [narrow, _] if narrow.is_empty() && arms[0].choices().is_none() => {
                    gaps.push(self.of_one_side(path, keyword))
                }
                [narrow, _] => gaps.push(self.untold(path, keyword, narrow.is_empty())),
            }
        }
        for keyword in OPAQUE {
            // Zod says this of every record, and it is true of every object.
            let is_vacuous = |value: Json| keyword == "propertyNames" && value.canonical() == r#"{"type":"string"}"#;
            let has = |schema: &Json| schema.get(keyword).is_some_and(|value| !is_vacuous(value));
            let holders = arms.map(|arm| arm.schemas.iter().copied().filter(has).collect::<Vec<_>>());
            // A keyword that describes members also exempts them from these two, so losing it can narrow.
            let limits = |others| arms[1].all(others).any(|others| others.as_bool() != Some(true));
            let has_lost_exemption = holders[0].len() > holders[1].len()
                && (limits("unevaluatedProperties")
                    || (keyword == "patternProperties" && limits("additionalProperties")));
            // Which elements are left to `unevaluatedItems` depends on all that stands beside it.
            match self.likeness(&holders, Some(keyword).filter(|keyword| *keyword != "unevaluatedItems")) {
                _ if has_lost_exemption => gaps.push(self.untold(path, keyword, false)),
                Likeness::Different => gaps.push(self.untold(path, keyword, holders[0].is_empty())),
                Likeness::Reworded => gaps.push(Self::reworded(path)),
                Likeness::Same => {}
            }
        }
        gaps
    }

    fn of_elements(&mut self, path: &str, [narrow, wide]: [&Arm<'a>; 2]) -> Vec<Change> {
        let positions = narrow.positions().max(wide.positions());
        let at = |index| if index == positions { format!("{path}[]") } else { format!("{path}[{index}]") };
        let pairs = (0..=positions).zip(narrow.elements().zip(wide.elements()));
        pairs.flat_map(|(index, pair)| self.gaps(&at(index), pair.into())).collect()
    }

    fn of_members(&mut self, path: &str, arms: [&Arm<'a>; 2]) -> Vec<Change> {
        let (properties, required, mut gaps) = (arms.map(Arm::properties), arms.map(Arm::required), Vec::new());
        let [_, is_now_closed] = self.direction.order(arms.map(Arm::is_closed));
        for name in properties[0].keys().chain(properties[1].keys()).chain(&required[1]).collect::<IndexSet<_>>() {
            let at = member_path(path, name);
            let declared = properties.map(|properties| properties.get(name));
            let is_required = required.each_ref().map(|required| required.contains(name));
            // Callers go by declarations, so one that only one side has is the same in both directions.
            let presence = match (self.direction.order(declared), self.role) {
                ([Some(_), None], Role::Output) => Some((Breaking, "it was removed")),
                ([Some(_), None], _) if is_now_closed => Some((Breaking, "it was removed, and is now refused")),
                ([Some(_), None], _) => {
                    Some((Unknown, "it was removed; a caller that still sends it is probably ignored"))
                }
                ([None, Some(_)], Role::Input) if self.direction.order(is_required) == [false, true] => {
                    Some((Breaking, "it is new, and required"))
                }
                ([None, Some(_)], _) => Some((Compatible, "it is new")),
                _ => None,
            };
            if let Some((severity, what)) = presence {
                gaps.push(Change::new(severity, &at, what));
                continue;
            }
            if is_required == [false, true] {
                gaps.push(self.gap(&at, "it is now required", "it is no longer required"));
            }
            gaps.extend(self.gaps(&at, declared.map(|schemas| schemas.cloned().unwrap_or_default())));
        }
        match arms.map(Arm::is_closed) {
            [false, true] if self.role == Role::Input => {
                gaps.push(self.gap(path, "other members are now refused", "other members are now allowed"));
            }
            [false, false] => {
                let others = arms.map(|arm| arm.all("additionalProperties").collect());
                gaps.extend(self.gaps(&member_path(path, "*"), others));
            }
            _ => {}
        }
        gaps
    }
}
