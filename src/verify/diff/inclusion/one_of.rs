//! `oneOf` refuses a value that fits two of its alternatives, so a new or wider alternative can narrow the whole.
//!
//! For an arm of the narrow side, this looks for two *rivals* on the wide side: arms that part at a `oneOf`, and that
//! may both accept one of its values. Rivals whose alternatives the narrow side has too change nothing, so
//! only the arms with a *new* alternative are searched.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{Inclusion, Sides, unions::Subject, unknown_effect};
use crate::{
    schema::{Address, Type},
    support::json::Json,
    verify::diff::{
        Change,
        Severity::{Unknown, Wording},
        model::{Arm, Pick, Shortlist, Union},
    },
};

/// What the searches for all arms of one place share.
#[derive(Default)]
pub(super) struct OneOfSearch {
    novelties: Option<Novelties>,
    /// A certain gap has been found, and another would say the same.
    is_settled: bool,
}

/// What is new in the `oneOf`s of the wide side.
struct Novelties {
    alternatives: HashSet<Address>,
    /// The positions of the arms that take a new alternative.
    arms: Vec<usize>,
}

impl Novelties {
    /// Whether an alternative is new to a narrow arm. To one that is in no `oneOf`, all are.
    fn is_new_to(&self, arm: &Arm<'_>, alternative: Json<'_>) -> bool {
        arm.picks.is_empty() || self.alternatives.contains(&Address::of(alternative))
    }
}

impl<'a> Inclusion<'a> {
    pub(super) fn check_one_of(&mut self, subject: Subject<'_, 'a>, search: &mut OneOfSearch) -> Option<Change> {
        let Subject { path, kind, arm, unions, .. } = subject;
        if search.is_settled || !self.meets_two_alternatives(subject) {
            return None;
        }
        // If the arm has rivals on its own side, some of its values were refused already, and which cannot be told.
        let is_rival = |_, other: &Arm<'a>| arm.parts_from(other).is_some();
        let had_rivals =
            !arm.picks.is_empty() && unions.narrow.find_overlapping(arm, kind, &self.budget, is_rival).is_some();
        // Alternatives that describe objects and name no type all fit any other value, so all of those were refused.
        if had_rivals && kind != Type::Object && !arm.has("type") && arm.choices().is_none() {
            return None;
        }
        let novelties = search.novelties.get_or_insert_with(|| self.find_novelties(unions));
        let mut suspects = unions.wide.possible_overlaps(arm, kind);
        if !arm.picks.is_empty() {
            suspects = suspects.or_shorter(Shortlist::of(&novelties.arms));
        }
        let mut doubt = None;
        for position in suspects.positions() {
            if self.budget.is_spent() {
                break;
            }
            let suspect = &unions.wide.arms[position];
            let rivals = self.rivals_of(suspect, subject, novelties, if had_rivals { 1 } else { usize::MAX });
            if rivals.is_empty() {
                continue;
            }
            if had_rivals {
                return Some(unknown_effect(path, "oneOf"));
            }
            let gap = self.gap(
                path,
                "a value that fits two arms of a oneOf is now refused",
                "a value that fits two arms of a oneOf is no longer refused",
            );
            if self.accepts_all(subject, suspect) && rivals.iter().any(|rival| self.accepts_all(subject, rival)) {
                search.is_settled = true;
                return Some(gap);
            }
            doubt = Some(Change { severity: Unknown, ..gap });
        }
        doubt
    }

    /// Whether the subject may overlap two arms of the wide side that come from a `oneOf`.
    fn meets_two_alternatives(&self, subject: Subject<'_, 'a>) -> bool {
        let Subject { kind, arm, unions, .. } = subject;
        if !unions.wide.has_one_of {
            return false;
        }
        let Some(first) = unions.wide.find_overlapping(arm, kind, &self.budget, |_, other| !other.picks.is_empty())
        else {
            return false;
        };
        let is_another = |position, other: &Arm<'a>| position != first && !other.picks.is_empty();
        unions.wide.find_overlapping(arm, kind, &self.budget, is_another).is_some()
    }

    /// Up to `most` rivals of a wide arm for the subject's values, where that arm's alternative is new.
    fn rivals_of<'s>(
        &self,
        suspect: &Arm<'a>,
        subject: Subject<'s, 'a>,
        novelties: &Novelties,
        most: usize,
    ) -> Vec<&'s Arm<'a>> {
        let Subject { kind, arm, unions, .. } = subject;
        let mut rivals = Vec::new();
        self.budget.spend(1);
        if !suspect.picks.iter().any(|pick| novelties.is_new_to(arm, pick.taken)) || !arm.may_overlap(suspect, kind) {
            return rivals;
        }
        // A rival overlaps both, so either shortlist will do. Making one takes a step for each value that its arm lists.
        let value_count = |arm: &Arm| arm.choices().map_or(usize::MAX, |choices| choices.len());
        let fewer_values = if value_count(arm) < value_count(suspect) { arm } else { suspect };
        let shortlist = unions.wide.possible_overlaps(fewer_values, kind);
        for position in shortlist.positions() {
            self.budget.spend(1);
            let other = &unions.wide.arms[position];
            let Some(own_alternative) = suspect.parts_from(other) else { continue };
            if novelties.is_new_to(arm, own_alternative)
                && suspect.may_overlap(other, kind)
                && arm.may_overlap(other, kind)
            {
                rivals.push(other);
                if rivals.len() == most {
                    break;
                }
            }
        }
        rivals
    }

    /// Whether a wide arm certainly accepts every value of the subject.
    fn accepts_all(&mut self, subject: Subject<'_, 'a>, wide: &Arm<'a>) -> bool {
        let Subject { path, kind, arm, .. } = subject;
        if let Some(values) = wide.choices()
            && !self.has_only_values_in(arm, kind, |text| values.contains_key(text))
        {
            return false;
        }
        self.compare_arms(path, kind, Sides { narrow: arm, wide }).iter().all(|gap| gap.severity == Wording)
    }

    /// An alternative is old if the narrow side has its like, in the same `oneOf` as the likes of its neighbours.
    fn find_novelties(&mut self, unions: Sides<&Union<'a>>) -> Novelties {
        let picks = unions.map(distinct_picks);
        let taken = picks.as_ref().map(|picks| picks.iter().map(|pick| pick.taken).collect());
        let mut narrow_list_of = HashMap::new();
        let mut alternatives = HashSet::new();
        for (pick, like) in picks.wide.iter().zip(self.comparer.pair_up(&taken, None)) {
            let mut is_old = false;
            if let Some(like) = like {
                let narrow_list = Address::of(picks.narrow[like.position].among);
                is_old = *narrow_list_of.entry(Address::of(pick.among)).or_insert(narrow_list) == narrow_list;
            }
            if !is_old {
                alternatives.insert(Address::of(pick.taken));
            }
        }
        let mut arms = Vec::new();
        for (position, arm) in unions.wide.arms.iter().enumerate() {
            if arm.picks.iter().any(|pick| alternatives.contains(&Address::of(pick.taken))) {
                arms.push(position);
            }
        }
        Novelties { alternatives, arms }
    }
}

/// Every alternative of every `oneOf` in a union, once.
fn distinct_picks<'a>(union: &Union<'a>) -> Vec<Pick<'a>> {
    let picks = union.arms.iter().flat_map(|arm| &arm.picks);
    let by_address: IndexMap<Address, Pick> = picks.map(|pick| (Address::of(pick.taken), *pick)).collect();
    by_address.into_values().collect()
}
