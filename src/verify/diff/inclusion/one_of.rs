//! `oneOf` refuses a value that fits two of its alternatives, so a new or wider alternative can narrow the whole.
//!
//! For an arm of the narrow side, this looks for two *rivals* on the wide side: arms that part at a `oneOf`, and that
//! may both accept one of its values. Rivals that the narrow side has too change nothing for an arm that stood beside
//! them. So for such an arm only the *new* alternatives are searched, which keeps a large `oneOf` linear.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::{Inclusion, Sides, unions::Subject, unknown_effect};
use crate::{
    schema::{Address, Type},
    support::json::Json,
    verify::diff::{
        Change,
        Severity::{Breaking, Unknown, Wording},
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

/// How the `oneOf`s of the wide side differ from those of the narrow side.
struct Novelties {
    /// The alternatives that only the wide side has.
    alternatives: HashSet<Address>,
    /// The positions of the arms that take one of those.
    arms: Vec<usize>,
    /// The alternatives of the narrow side that the wide side has too.
    kept: HashSet<Address>,
    /// Whether an arm of the wide side comes from more than one `oneOf`.
    has_nested_one_of: bool,
}

/// The alternatives of the wide side that are searched for rivals.
#[derive(Clone, Copy)]
enum Suspects<'n> {
    All,
    OnlyNew(&'n Novelties),
}

impl Suspects<'_> {
    fn include(self, alternative: Json<'_>) -> bool {
        match self {
            Self::All => true,
            Self::OnlyNew(novelties) => novelties.alternatives.contains(&Address::of(alternative)),
        }
    }
}

impl<'a> Inclusion<'a> {
    /// The gap, if the wide side may refuse a value of the subject for fitting two alternatives.
    pub(super) fn check_one_of(&mut self, subject: Subject<'_, 'a>, search: &mut OneOfSearch) -> Option<Change> {
        let Subject { path, kind, arm, unions, .. } = subject;
        if search.is_settled || !self.meets_two_alternatives(subject) || self.is_accepted_outside_one_of(subject) {
            return None;
        }
        let is_rival = |_, other: &Arm<'a>| arm.parts_from(other).is_some();
        let had_rivals =
            !arm.picks.is_empty() && unions.narrow.find_overlapping(arm, kind, &self.budget, is_rival).is_some();
        // Alternatives that describe objects and name no type all fit any other value, so all of those were refused.
        if had_rivals && kind != Type::Object && !arm.has("type") && arm.choices().is_none() {
            return None;
        }
        let novelties = search.novelties.get_or_insert_with(|| self.find_novelties(unions));
        let is_kept =
            !arm.picks.is_empty() && arm.picks.iter().all(|pick| novelties.kept.contains(&Address::of(pick.taken)));
        // Rivals that were there already matter to an arm that is gone only if they did not refuse its values then.
        // Those of an inner `oneOf` did not: they cancel each other, and leave the value to the outer one.
        let are_old_rivals_harmless = is_kept || (had_rivals && !novelties.has_nested_one_of);
        let suspects = if are_old_rivals_harmless { Suspects::OnlyNew(novelties) } else { Suspects::All };
        if had_rivals {
            // Some of its values were refused already, and whether others are now cannot be told.
            return if self.has_rivals(subject, suspects) { Some(unknown_effect(path, "oneOf")) } else { None };
        }
        let gap = self.gap_from_rivals(subject, suspects)?;
        search.is_settled = gap.severity == Breaking;
        Some(gap)
    }

    /// Whether an arm with a suspected alternative has a rival for the subject's values.
    fn has_rivals(&self, subject: Subject<'_, 'a>, suspects: Suspects<'_>) -> bool {
        let mut arms =
            suspected_arms(subject, suspects).into_positions().map(|position| &subject.unions.wide.arms[position]);
        arms.any(|suspect| !self.budget.is_spent() && !self.rivals_of(suspect, subject, suspects, 1).is_empty())
    }

    /// The gap for a subject that had no rivals. It is certain if two rivals each accept all its values, and no arm
    /// apart from their `oneOf` may take them instead.
    fn gap_from_rivals(&mut self, subject: Subject<'_, 'a>, suspects: Suspects<'_>) -> Option<Change> {
        let Subject { path, kind, arm, unions, .. } = subject;
        let gap = self.gap(
            path,
            "a value that fits two arms of a oneOf is now refused",
            "a value that fits two arms of a oneOf is no longer refused",
        );
        let mut has_rivals = false;
        for position in suspected_arms(subject, suspects).into_positions() {
            if self.budget.is_spent() {
                break;
            }
            let suspect = &unions.wide.arms[position];
            let rivals = self.rivals_of(suspect, subject, suspects, usize::MAX);
            if rivals.is_empty() {
                continue;
            }
            has_rivals = true;
            let is_apart = |_, other: &Arm<'a>| !suspect.shares_a_one_of_with(other);
            if self.accepts_all(subject, suspect)
                && rivals.iter().any(|rival| self.accepts_all(subject, rival))
                && unions.wide.find_overlapping(arm, kind, &self.budget, is_apart).is_none()
            {
                return Some(gap);
            }
        }
        if has_rivals { Some(Change { severity: Unknown, ..gap }) } else { None }
    }

    /// Whether an arm of the wide side that is in no `oneOf` accepts all the subject's values, whatever the others do.
    fn is_accepted_outside_one_of(&mut self, subject: Subject<'_, 'a>) -> bool {
        let Subject { kind, arm, unions, .. } = subject;
        if unions.wide.arms_in_one_of == unions.wide.arms.len() {
            return false;
        }
        let outside = unions.wide.find_overlapping(arm, kind, &self.budget, |_, other| other.picks.is_empty());
        outside.is_some_and(|position| self.accepts_all(subject, &unions.wide.arms[position]))
    }

    /// Whether the subject may overlap two arms of the wide side that come from a `oneOf`.
    fn meets_two_alternatives(&self, subject: Subject<'_, 'a>) -> bool {
        let Subject { kind, arm, unions, .. } = subject;
        if unions.wide.arms_in_one_of < 2 {
            return false;
        }
        let Some(first) = unions.wide.find_overlapping(arm, kind, &self.budget, |_, other| !other.picks.is_empty())
        else {
            return false;
        };
        let is_another = |position, other: &Arm<'a>| position != first && !other.picks.is_empty();
        unions.wide.find_overlapping(arm, kind, &self.budget, is_another).is_some()
    }

    /// Up to `most` rivals of a wide arm for the subject's values, at a `oneOf` where its alternative is suspected.
    fn rivals_of<'s>(
        &self,
        suspect: &Arm<'a>,
        subject: Subject<'s, 'a>,
        suspects: Suspects<'_>,
        most: usize,
    ) -> Vec<&'s Arm<'a>> {
        let Subject { kind, arm, unions, .. } = subject;
        let mut rivals = Vec::new();
        self.budget.spend(1);
        if !suspect.picks.iter().any(|pick| suspects.include(pick.taken)) || !arm.may_overlap(suspect, kind) {
            return rivals;
        }
        // A rival overlaps both, so either shortlist will do. Making one takes a step for each value that its arm lists.
        let value_count = |arm: &Arm| arm.choices().map_or(usize::MAX, |choices| choices.len());
        let fewer_values = if value_count(arm) < value_count(suspect) { arm } else { suspect };
        let shortlist = unions.wide.possible_overlaps(fewer_values, kind);
        for position in shortlist.into_positions() {
            self.budget.spend(1);
            let other = &unions.wide.arms[position];
            let Some(own_alternative) = suspect.parts_from(other) else { continue };
            if suspects.include(own_alternative) && suspect.may_overlap(other, kind) && arm.may_overlap(other, kind) {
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
        let mut kept = HashSet::new();
        for (pick, like) in picks.wide.iter().zip(self.comparer.pair_up(&taken, None)) {
            if let Some(like) = like {
                let Pick { among, taken } = picks.narrow[like.position];
                let list_of_neighbours = *narrow_list_of.entry(Address::of(pick.among)).or_insert(Address::of(among));
                if list_of_neighbours == Address::of(among) {
                    kept.insert(Address::of(taken));
                    continue;
                }
            }
            alternatives.insert(Address::of(pick.taken));
        }
        let mut arms = Vec::new();
        for (position, arm) in unions.wide.arms.iter().enumerate() {
            if arm.picks.iter().any(|pick| alternatives.contains(&Address::of(pick.taken))) {
                arms.push(position);
            }
        }
        let has_nested_one_of = unions.wide.arms.iter().any(|arm| arm.picks.len() > 1);
        Novelties { alternatives, arms, kept, has_nested_one_of }
    }
}

/// The wide arms that take a suspected alternative and may overlap the subject, and perhaps others.
fn suspected_arms<'s>(subject: Subject<'s, '_>, suspects: Suspects<'s>) -> Shortlist<'s> {
    let overlapping = subject.unions.wide.possible_overlaps(subject.arm, subject.kind);
    match suspects {
        Suspects::All => overlapping,
        Suspects::OnlyNew(novelties) => overlapping.or_shorter(Shortlist::of(&novelties.arms)),
    }
}

/// Every alternative of every `oneOf` in a union, once.
fn distinct_picks<'a>(union: &Union<'a>) -> Vec<Pick<'a>> {
    let picks = union.arms.iter().flat_map(|arm| &arm.picks);
    let by_address: IndexMap<Address, Pick> = picks.map(|pick| (Address::of(pick.taken), *pick)).collect();
    by_address.into_values().collect()
}
