//! Compares the elements of two array arms, and the members of two object arms.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::{Inclusion, Role, Sides};
use crate::{
    schema::{ElementSchemas, Type, member_path},
    support::json::Json,
    verify::diff::{
        Change,
        Severity::{Breaking, Compatible, Unknown},
        model::{Arm, Union},
    },
};

impl<'a> Inclusion<'a> {
    pub(super) fn compare_elements(&mut self, path: &str, arms: Sides<&Arm<'a>>) -> Vec<Change> {
        let elements = arms.map(Elements::of);
        let tuple_length = elements.narrow.tuple_length().max(elements.wide.tuple_length());
        self.budget.spend(tuple_length * (elements.narrow.per_schema.len() + elements.wide.per_schema.len()));
        let mut gaps = Vec::new();
        for index in 0..tuple_length {
            gaps.extend(self.compare_place(&format!("{path}[{index}]"), elements.as_ref().map(|side| side.at(index))));
        }
        gaps.extend(self.compare_place(&format!("{path}[]"), elements.as_ref().map(|side| side.at(tuple_length))));
        gaps
    }

    pub(super) fn compare_members(&mut self, path: &str, arms: Sides<&Arm<'a>>) -> Vec<Change> {
        self.budget.spend(arms.narrow.weight + arms.wide.weight);
        let is_closed = arms.map(Arm::is_closed);
        let new_arm = Openness::of(self.direction.versions(arms).new, path);
        let declared = arms.narrow.properties().keys().chain(arms.wide.properties().keys());
        let names: IndexSet<_> = declared.chain(arms.wide.required()).collect();
        let mut gaps = Vec::new();
        for name in names {
            let path = member_path(path, name);
            let member = arms.map(|arm| Member {
                schemas: arm.properties().get(name).cloned().unwrap_or_default(),
                is_required: arm.required().contains(name),
            });
            if let Some(change) = self.added_or_removed(&path, member.as_ref(), new_arm) {
                gaps.push(change);
                continue;
            }
            if member.wide.is_required && !member.narrow.is_required {
                gaps.push(self.gap(&path, "it is now required", "it is no longer required"));
            }
            gaps.extend(self.compare_place(&path, member.map(|member| member.schemas)));
        }
        if !is_closed.narrow && !is_closed.wide {
            let others = arms.map(|arm| arm.values_of("additionalProperties").collect());
            gaps.extend(self.compare_place(&member_path(path, "*"), others));
        } else if !is_closed.narrow && self.role == Role::Input {
            gaps.push(self.gap(path, "other members are now refused", "other members are now allowed"));
        }
        gaps
    }

    /// A member that the new arm lacks was not removed, if another arm of the new union declares it. `gaps` are those
    /// of these two arms, where the only one at such a member's path is its removal.
    pub(super) fn reword_moved_members(
        &self,
        path: &str,
        arms: Sides<&Arm<'a>>,
        unions: Sides<&Union<'a>>,
        gaps: &mut [Change],
    ) {
        let arms = self.direction.versions(arms);
        let unions = self.direction.versions(unions);
        let was_split = unions.old.count(Type::Object) == 1;
        let mut is_harmless_by_path = HashMap::new();
        for name in arms.old.properties().keys().filter(|name| !arms.new.properties().contains_key(*name)) {
            let declaring = unions.new.arms_declaring(name);
            self.budget.spend(declaring.len());
            // An arm with another tag is another thing, whatever its members are called.
            if declaring.iter().any(|position| !arms.old.has_other_tag_than(&unions.new.arms[*position])) {
                let still_fits = match self.role {
                    Role::Input => !arms.new.is_closed(),
                    Role::Output => !arms.old.required().contains(name),
                };
                is_harmless_by_path.insert(member_path(path, name), was_split && still_fits);
            }
        }
        for gap in gaps {
            if let Some(is_harmless) = is_harmless_by_path.get(&gap.path) {
                let severity = if *is_harmless { Compatible } else { gap.severity };
                *gap = Change::new(severity, &gap.path, "it is now in only some arms of a union");
            }
        }
    }

    /// The change for a member that only one side declares. Callers go by declarations, so it is the same in both
    /// directions.
    fn added_or_removed(&self, path: &str, member: Sides<&Member<'a>>, new_arm: Openness) -> Option<Change> {
        let member = self.direction.versions(member);
        if member.old.is_declared() == member.new.is_declared() {
            return None;
        }
        let is_newly_required = member.new.is_required && !member.old.is_required;
        let (severity, what) = if member.new.is_declared() {
            if self.role == Role::Input && is_newly_required {
                (Breaking, "it is new, and required")
            } else {
                (Compatible, "it is new")
            }
        } else if self.role == Role::Output {
            (Breaking, "it was removed")
        } else if new_arm == Openness::FreeForm {
            (Compatible, "it is no longer described, and the object takes any member")
        } else if new_arm == Openness::Closed {
            (Breaking, "it was removed, and is now refused")
        } else {
            (Unknown, "it was removed; a caller that still sends it is probably ignored")
        };
        Some(Change::new(severity, path, what))
    }
}

/// What an object does with a member that it does not declare.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Openness {
    Closed,
    Open,
    /// It is a parameter that declares no member and invites all, so its handler reads whatever comes.
    FreeForm,
}

impl Openness {
    fn of(arm: &Arm<'_>, path: &str) -> Self {
        if arm.is_closed() {
            return Self::Closed;
        }
        let takes_anything = |others: Json| others.members().next().is_none();
        let invites_all = arm.has("additionalProperties") && arm.values_of("additionalProperties").all(takes_anything);
        if invites_all && arm.properties().is_empty() && !path.is_empty() { Self::FreeForm } else { Self::Open }
    }
}

/// What an arm says of one name.
struct Member<'a> {
    schemas: Vec<Json<'a>>,
    is_required: bool,
}

impl Member<'_> {
    fn is_declared(&self) -> bool {
        !self.schemas.is_empty()
    }
}

/// What one schema says of an array: a schema for each of the first elements, and one for the rest.
struct Tuple<'a> {
    first: Vec<Json<'a>>,
    rest: Option<Json<'a>>,
}

/// What the schemas of an arm say of an array.
struct Elements<'a> {
    per_schema: Vec<Tuple<'a>>,
}

impl<'a> Elements<'a> {
    fn of(arm: &Arm<'a>) -> Self {
        let described = arm.schemas.iter().map(|schema| ElementSchemas::of(*schema));
        Self { per_schema: described.map(|elements| Tuple { first: elements.tuple(), rest: elements.rest }).collect() }
    }

    /// How many elements have a schema of their own.
    fn tuple_length(&self) -> usize {
        self.per_schema.iter().map(|tuple| tuple.first.len()).max().unwrap_or(0)
    }

    /// The schemas that apply to one element.
    fn at(&self, index: usize) -> Vec<Json<'a>> {
        self.per_schema.iter().filter_map(|tuple| tuple.first.get(index).copied().or(tuple.rest)).collect()
    }
}
