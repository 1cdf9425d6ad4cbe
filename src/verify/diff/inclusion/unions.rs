//! Finds, for each arm of the narrow side, the arms of the wide side that must accept its values.

use indexmap::IndexSet;

use super::{Inclusion, Role};
use crate::{
    schema::Type,
    support::{json::Json, text::some_of},
    verify::diff::{
        Change,
        Severity::{Breaking, Unknown, Wording},
        arm::Arm,
        likeness::Likeness,
    },
};

impl<'a> Inclusion<'a> {
    /// Takes each arm of the narrow side, one type at a time.
    pub(super) fn of_unions(&mut self, path: &str, narrow: &[Arm<'a>], wide: &[Arm<'a>]) -> Vec<Change> {
        let (mut gaps, mut lost) = (Vec::new(), IndexSet::new());
        // Arguments are an object, whatever else their schema would allow.
        let kinds: &[Type] = if self.role == Role::Input && self.depth == 1 { &[Type::Object] } else { &Type::ALL };
        for (arm, &kind) in narrow.iter().flat_map(|arm| kinds.iter().map(move |kind| (arm, kind))) {
            if !arm.allows(kind) {
                continue;
            }
            gaps.extend(self.of_rivals(path, kind, arm, [narrow, wide]));
            let is_among_numbers = kind == Type::Integer
                && arm.choices().is_none()
                && arm.allows(Type::Number)
                && wide.iter().any(|other| other.allows(Type::Number));
            if is_among_numbers {
                continue;
            }
            let candidates: Vec<&Arm> = wide.iter().filter(|other| other.allows(kind)).collect();
            let offered: Option<Vec<_>> = candidates.iter().map(|other| other.choices()).collect();
            match arm.choices_of(kind).zip(offered) {
                Some((own, offered)) => {
                    let is_gone = |text: &&String| offered.iter().all(|list| !list.contains_key(*text));
                    let gone = some_of(own.map(|(text, _)| text).filter(is_gone), 8);
                    gaps.extend((!gone.is_empty()).then(|| self.of_lost(path, &gone)));
                    for other in candidates.into_iter().filter(|other| arm.may_overlap(other, kind)) {
                        gaps.extend(self.of_other_keywords(path, kind, [arm, other]));
                    }
                }
                None if candidates.is_empty() => {
                    let keeps_integers = kind == Type::Number && wide.iter().any(|other| other.allows(Type::Integer));
                    lost.insert(if keeps_integers { "a fraction" } else { kind.name() });
                }
                None => {
                    let is_union = candidates.len() > 1 || narrow.iter().filter(|other| other.allows(kind)).count() > 1;
                    gaps.extend(self.of_best_match(path, kind, arm, candidates, is_union));
                }
            }
        }
        if lost.contains("number") {
            lost.shift_remove("integer");
        }
        gaps.extend((!lost.is_empty()).then(|| self.of_lost(path, &some_of(lost, 7))));
        gaps
    }

    fn of_lost(&self, path: &str, values: &str) -> Change {
        self.gap(path, format!("it may no longer be {values}"), format!("it may now be {values}"))
    }

    /// `oneOf` refuses a value that fits two of its alternatives, so a wider alternative can narrow the whole.
    fn of_rivals(&mut self, path: &str, kind: Type, arm: &Arm<'a>, [narrow, wide]: [&[Arm<'a>]; 2]) -> Option<Change> {
        let touched: Vec<&Arm> =
            wide.iter().filter(|other| !other.picks.is_empty() && arm.may_overlap(other, kind)).collect();
        if touched.len() < 2 {
            return None;
        }
        let is_contested = narrow.iter().any(|other| arm.rivalry(other).is_some() && arm.may_overlap(other, kind));
        // Alternatives that describe objects and name no type all fit any other value, which is refused already.
        if is_contested && kind != Type::Object && arm.all("type").next().is_none() && arm.choices().is_none() {
            return None;
        }
        let own: Vec<Json> = arm.picks.iter().flat_map(|pick| pick.among.elements()).collect();
        let mut doubt = None;
        for (at, one) in touched.iter().enumerate() {
            for two in &touched[..at] {
                let Some(rivals) = one.rivalry(two).filter(|_| one.may_overlap(two, kind)) else { continue };
                if is_contested && self.likeness(&[own.clone(), rivals.into()], None) != Likeness::Different {
                    continue;
                }
                if is_contested {
                    return Some(self.untold(path, "oneOf", false));
                }
                let [narrower, wider] =
                    ["now", "no longer"].map(|when| format!("a value that fits two arms of a oneOf is {when} refused"));
                let gap = self.gap(path, narrower, wider);
                let mut covers =
                    |other| self.of_arms(path, kind, [arm, other]).iter().all(|gap| gap.severity == Wording);
                if covers(one) && covers(two) {
                    return Some(gap);
                }
                doubt = Some(Change { severity: Unknown, ..gap });
            }
        }
        doubt
    }

    /// Among several arms of one type, the nearest that its tags allow is taken as the counterpart.
    fn of_best_match(
        &mut self,
        path: &str,
        kind: Type,
        arm: &Arm<'a>,
        mut candidates: Vec<&Arm<'a>>,
        is_union: bool,
    ) -> Vec<Change> {
        candidates.retain(|other| !(is_union && other.refuses_tags_of(arm)));
        let distance = |gaps: &Vec<Change>| (gaps.iter().filter(|gap| gap.severity == Breaking).count(), gaps.len());
        let Some(mut gaps) = candidates.iter().map(|other| self.of_arms(path, kind, [arm, other])).min_by_key(distance)
        else {
            let form = some_of(arm.tags().iter().map(|(name, value)| format!("{name} {value}")), 2);
            let [narrower, wider] = ["no longer", "now"].map(|when| format!("the form with {form} is {when} allowed"));
            return vec![self.gap(path, narrower, wider)];
        };
        // Several arms together may still cover what none does alone.
        for gap in gaps.iter_mut().filter(|gap| candidates.len() > 1 && gap.severity == Breaking) {
            (gap.severity, gap.what) = (Unknown, format!("in one arm of a union, {}", gap.what));
        }
        gaps
    }
}
