//! Finds, for each arm of the narrow side, the arms of the wide side that must accept its values.
//!
//! An arm is taken one type at a time. A listed value that the wide side lists too is settled by a lookup. All other
//! values must fit one open arm of the wide side, its *counterpart*: the candidate that leaves the fewest gaps.

use indexmap::IndexSet;

use super::{Inclusion, Role, Sides, one_of::OneOfSearch};
use crate::{
    schema::Type,
    support::text::some_of,
    verify::diff::{
        Change,
        Severity::{self, Breaking, Unknown},
        model::{Arm, Choices, LIMITS, Union},
    },
};

/// How many candidates are compared with one arm. Trying fewer than all can overstate a change, and never hides one.
const MAX_CANDIDATES: usize = 64;
/// After this many, a candidate that differs only in harmless ways is good enough.
const ENOUGH_CANDIDATES: usize = 8;

/// The values of one type that one arm of the narrow side allows.
#[derive(Clone, Copy)]
pub(super) struct Subject<'s, 'a> {
    pub path: &'s str,
    pub kind: Type,
    pub arm: &'s Arm<'a>,
    /// The arm's position in its union.
    position: usize,
    pub unions: Sides<&'s Union<'a>>,
}

/// An arm of the wide side, and the gaps if it is the counterpart.
struct Candidate {
    position: usize,
    gaps: Vec<Change>,
}

impl Candidate {
    fn count(&self, severity: Severity) -> usize {
        self.gaps.iter().filter(|gap| gap.severity == severity).count()
    }

    fn is_harmless(&self) -> bool {
        self.count(Breaking) + self.count(Unknown) == 0
    }
}

impl<'a> Inclusion<'a> {
    /// The gaps for values of these types. It stops early if the budget runs out.
    pub(super) fn compare_unions(&mut self, path: &str, kinds: &[Type], unions: Sides<&Union<'a>>) -> Vec<Change> {
        let mut gaps = Vec::new();
        let mut lost_types = Vec::new();
        let mut one_of_search = OneOfSearch::default();
        for (position, arm) in unions.narrow.arms.iter().enumerate() {
            if self.budget.is_spent() {
                break;
            }
            for &kind in kinds.iter().filter(|kind| arm.allows(**kind)) {
                let subject = Subject { path, kind, arm, position, unions };
                if let Some(gap) = self.check_one_of(subject, &mut one_of_search) {
                    gaps.push(gap);
                }
                if arm.choices().is_some() {
                    gaps.extend(self.compare_listed_values(subject));
                } else if unions.wide.count(kind) > 0 {
                    gaps.extend(self.compare_open_arm(subject));
                } else if !lost_types.contains(&kind) {
                    lost_types.push(kind);
                }
            }
        }
        if !lost_types.is_empty() {
            gaps.push(self.lost_values(path, &name_lost_types(&lost_types, unions.wide)));
        }
        gaps
    }

    fn lost_values(&self, path: &str, values: &str) -> Change {
        match self.role {
            Role::Input => self.gap(path, format!("it no longer accepts {values}"), format!("it now accepts {values}")),
            Role::Output => {
                self.gap(path, format!("it no longer returns {values}"), format!("it may now return {values}"))
            }
        }
    }

    fn compare_listed_values(&mut self, subject: Subject<'_, 'a>) -> Vec<Change> {
        let Subject { path, kind, arm, unions, .. } = subject;
        let Some(values) = arm.choices_of(kind) else { return Vec::new() };
        let mut unlisted = Choices::new();
        let mut listing_arms: IndexSet<usize> = IndexSet::new();
        for (text, value) in values {
            let with_value = unions.wide.arms_with_value(text);
            self.budget.spend(with_value.len());
            listing_arms.extend(with_value);
            if with_value.is_empty() {
                unlisted.insert(text.clone(), *value);
            }
        }
        let mut gaps = if unlisted.is_empty() {
            Vec::new()
        } else if unions.wide.open_arms(kind).is_empty() {
            vec![self.lost_values(path, &some_of(unlisted.keys(), 8))]
        } else {
            self.compare_with_counterpart(Subject { arm: &arm.limited_to(unlisted), ..subject })
        };
        for position in listing_arms {
            gaps.extend(self.compare_other_keywords(
                path,
                kind,
                Sides { narrow: arm, wide: &unions.wide.arms[position] },
            ));
        }
        gaps
    }

    fn compare_open_arm(&mut self, subject: Subject<'_, 'a>) -> Vec<Change> {
        let Subject { path, kind, arm, unions, .. } = subject;
        let is_compared_as_number =
            kind == Type::Integer && arm.allows(Type::Number) && unions.wide.count(Type::Number) > 0;
        if is_compared_as_number {
            return Vec::new();
        }
        if !self.has_only_values_in(arm, kind, |text| !unions.wide.arms_with_value(text).is_empty()) {
            if !unions.wide.open_arms(kind).is_empty() {
                return self.compare_with_counterpart(subject);
            }
            let values = some_of(unions.wide.values(), 8);
            return vec![self.gap(
                path,
                format!("it is now limited to {values}"),
                format!("it is no longer limited to {values}"),
            )];
        }
        let mut gaps = Vec::new();
        for &position in unions.wide.listing_arms(kind) {
            gaps.extend(self.compare_other_keywords(
                path,
                kind,
                Sides { narrow: arm, wide: &unions.wide.arms[position] },
            ));
        }
        gaps
    }

    /// Whether an arm has finitely many values of a type, and `is_listed` holds for the canonical text of each.
    pub(super) fn has_only_values_in(&self, arm: &Arm<'a>, kind: Type, is_listed: impl Fn(&str) -> bool) -> bool {
        if let Some(mut values) = arm.choices_of(kind) {
            return values.all(|(text, _)| is_listed(text));
        }
        match kind {
            Type::Null => is_listed("null"),
            Type::Boolean => is_listed("true") && is_listed("false"),
            Type::Integer => {
                let Some(range) = integer_range(arm) else { return false };
                for integer in range {
                    self.budget.spend(1);
                    if !is_listed(&integer.to_string()) {
                        return false;
                    }
                }
                true
            }
            _ => false,
        }
    }

    /// The gaps between an arm and its counterpart. The wide side must have an open arm of the type.
    fn compare_with_counterpart(&mut self, subject: Subject<'_, 'a>) -> Vec<Change> {
        let Subject { path, kind, arm, unions, .. } = subject;
        if unions.narrow.count(kind) == 1
            && unions.wide.count(kind) == 1
            && let [only] = *unions.wide.open_arms(kind)
        {
            return self.compare_arms(path, kind, Sides { narrow: arm, wide: &unions.wide.arms[only] });
        }
        let candidates = self.try_candidates(subject);
        let distance =
            |candidate: &&Candidate| (candidate.count(Breaking), candidate.count(Unknown), candidate.gaps.len());
        let Some(best) = candidates.iter().min_by_key(distance) else {
            return vec![self.lost_form(path, &name_by_tags(arm))];
        };
        if best.count(Breaking) == 0 {
            return best.gaps.clone();
        }
        if self.may_others_help(subject, best, &candidates) {
            return with_doubt(subject, best, &candidates);
        }
        // The nearest arm may be another form altogether, and its differences would then only confuse.
        if kind == Type::Object && is_another_form(arm, &unions.wide.arms[best.position]) {
            return vec![self.lost_form(path, &some_of(arm.required(), 2))];
        }
        best.gaps.clone()
    }

    fn lost_form(&self, path: &str, form: &str) -> Change {
        self.gap(
            path,
            format!("the form with {form} is no longer allowed"),
            format!("the form with {form} is now allowed"),
        )
    }

    /// Compares an arm with the open arms that its tags allow, until one is good enough.
    fn try_candidates(&mut self, subject: Subject<'_, 'a>) -> Vec<Candidate> {
        let Subject { path, kind, arm, unions, .. } = subject;
        let mut candidates: Vec<Candidate> = Vec::new();
        for position in unions.wide.possible_counterparts(arm, subject.position, kind) {
            self.budget.spend(1);
            let other = &unions.wide.arms[position];
            let is_eligible = other.allows(kind) && other.choices().is_none() && !arm.has_other_tag_than(other);
            if !is_eligible || candidates.iter().any(|tried| tried.position == position) {
                continue;
            }
            let arms = Sides { narrow: arm, wide: other };
            let mut gaps = self.compare_arms(path, kind, arms);
            if kind == Type::Object {
                self.reword_moved_members(path, arms, unions, &mut gaps);
            }
            let is_perfect = gaps.is_empty();
            candidates.push(Candidate { position, gaps });
            let is_good_enough = candidates.len() >= ENOUGH_CANDIDATES && candidates.iter().any(Candidate::is_harmless);
            if is_perfect || is_good_enough || candidates.len() == MAX_CANDIDATES {
                break;
            }
        }
        candidates
    }

    /// Whether other arms of the wide side may accept some of what the best candidate refuses.
    fn may_others_help(&self, subject: Subject<'_, 'a>, best: &Candidate, candidates: &[Candidate]) -> bool {
        let Subject { kind, arm, unions, .. } = subject;
        if kind == Type::Object {
            return unions
                .wide
                .find_overlapping(arm, kind, &self.budget, |position, _| position != best.position)
                .is_some();
        }
        candidates.len() > 1 || may_listed_values_help(subject)
    }
}

/// Whether the wide side lists values that may fill a gap. Those of a narrow arm that lists its own are settled already.
fn may_listed_values_help(subject: Subject<'_, '_>) -> bool {
    subject.arm.choices().is_none() && !subject.unions.wide.listing_arms(subject.kind).is_empty()
}

/// The gaps of the best candidate, where several arms together may cover what none does alone. A gap stays certain only
/// if every candidate has it.
fn with_doubt(subject: Subject<'_, '_>, best: &Candidate, candidates: &[Candidate]) -> Vec<Change> {
    let mut gaps = best.gaps.clone();
    for gap in gaps.iter_mut().filter(|gap| gap.severity == Breaking) {
        let is_in_all = candidates.iter().all(|candidate| candidate.gaps.contains(gap));
        if !is_in_all || may_listed_values_help(subject) {
            gap.severity = Unknown;
            gap.what = format!("in one arm of a union, {}", gap.what);
        }
    }
    gaps
}

/// Whether an arm declares and requires properties, and the other arm knows none of its names.
fn is_another_form<'a>(arm: &Arm<'a>, other: &Arm<'a>) -> bool {
    let requires_own =
        !arm.required().is_empty() && arm.required().iter().all(|name| arm.properties().contains_key(name));
    requires_own && !arm.properties().keys().any(|name| other.properties().contains_key(name))
}

/// The integers between an arm's bounds, if it has both.
fn integer_range(arm: &Arm<'_>) -> Option<std::ops::RangeInclusive<i64>> {
    let [minimum, maximum, ..] = &LIMITS;
    let least = minimum.number(&minimum.tightest(&arm.schemas, Type::Integer)?).to_i64()?;
    let most = maximum.number(&maximum.tightest(&arm.schemas, Type::Integer)?).to_i64()?;
    // An empty range would pass for listed where nothing is.
    (least <= most).then_some(least..=most)
}

fn name_lost_types(lost: &[Type], wide: &Union<'_>) -> String {
    let mut names = Vec::new();
    for &kind in lost {
        match kind {
            Type::Integer if lost.contains(&Type::Number) => {}
            Type::Number if wide.count(Type::Integer) > 0 => names.push("a fraction"),
            _ => names.push(kind.name()),
        }
    }
    names.join(", ")
}

/// Names an arm by its most telling tags: `kind "card"`.
fn name_by_tags(arm: &Arm<'_>) -> String {
    let fewest_values = arm.tags().values().map(Choices::len).min();
    let mut names = Vec::new();
    for (name, values) in arm.tags() {
        if Some(values.len()) == fewest_values {
            names.push(format!("{name} {}", Vec::from_iter(values.keys().map(String::as_str)).join(" or ")));
        }
    }
    some_of(names, 2)
}
