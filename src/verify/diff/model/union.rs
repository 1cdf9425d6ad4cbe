//! The arms of one place, indexed so that an arm of another schema finds the few that concern it.
//!
//! Comparing every arm with every other would take quadratic time. So arms are looked up by the values that they list,
//! by their tags, by the names that they declare, and by their text. An arm is known by its position in the union.

use std::{borrow::Cow, cell::OnceCell, collections::HashMap};

use indexmap::IndexMap;

use super::{Arm, Budget};
use crate::schema::Type;

/// The positions of some arms, as slices of the index. A position may come more than once.
pub struct Shortlist<'u> {
    groups: Vec<&'u [usize]>,
}

impl<'u> Shortlist<'u> {
    pub fn of(positions: &'u [usize]) -> Self {
        Self { groups: vec![positions] }
    }

    fn len(&self) -> usize {
        self.groups.iter().map(|group| group.len()).sum()
    }

    pub fn into_positions(self) -> impl Iterator<Item = usize> {
        self.groups.into_iter().flatten().copied()
    }

    pub fn or_shorter(self, other: Self) -> Self {
        if other.len() < self.len() { other } else { self }
    }
}

/// The arms that allow one type.
#[derive(Default)]
struct ArmsOfType {
    open: Vec<usize>,
    listing: Vec<usize>,
}

/// The arms by the value of one tag.
#[derive(Default)]
struct TagIndex {
    by_value: HashMap<String, Vec<usize>>,
    /// The arms that lack the tag, and so may take any value for it.
    untagged: Vec<usize>,
}

#[derive(Default)]
struct ObjectIndex<'a> {
    tags: HashMap<Cow<'a, str>, TagIndex>,
    by_property: HashMap<Cow<'a, str>, Vec<usize>>,
    unsealed: Vec<usize>,
}

pub struct Union<'a> {
    pub arms: Vec<Arm<'a>>,
    /// How many of the arms come from a `oneOf`.
    pub arms_in_one_of: usize,
    by_type: [ArmsOfType; Type::ALL.len()],
    by_value: IndexMap<String, Vec<usize>>,
    objects: OnceCell<ObjectIndex<'a>>,
    by_variants: OnceCell<HashMap<String, Vec<usize>>>,
}

impl<'a> Union<'a> {
    pub(super) fn of(arms: Vec<Arm<'a>>, budget: &Budget) -> Self {
        let mut by_type: [ArmsOfType; Type::ALL.len()] = Default::default();
        let mut by_value: IndexMap<String, Vec<usize>> = IndexMap::new();
        for (position, arm) in arms.iter().enumerate() {
            budget.spend(arm.weight);
            for kind in Type::ALL.into_iter().filter(|kind| arm.allows(*kind)) {
                let of_type = &mut by_type[kind as usize];
                if arm.choices().is_some() { of_type.listing.push(position) } else { of_type.open.push(position) }
            }
            let Some(choices) = arm.choices() else { continue };
            for (text, value) in choices {
                if arm.allows(Type::of(*value)) {
                    by_value.entry(text.clone()).or_default().push(position);
                }
            }
        }
        let arms_in_one_of = arms.iter().filter(|arm| !arm.picks.is_empty()).count();
        Self { arms, arms_in_one_of, by_type, by_value, objects: OnceCell::new(), by_variants: OnceCell::new() }
    }

    /// The arms that allow a type and do not list their values.
    pub fn open_arms(&self, kind: Type) -> &[usize] {
        &self.by_type[kind as usize].open
    }

    /// The arms that list values of a type.
    pub fn listing_arms(&self, kind: Type) -> &[usize] {
        &self.by_type[kind as usize].listing
    }

    /// How many arms allow a type.
    pub fn count(&self, kind: Type) -> usize {
        self.open_arms(kind).len() + self.listing_arms(kind).len()
    }

    /// The arms that list a value, which is given by its canonical text.
    pub fn arms_with_value(&self, text: &str) -> &[usize] {
        self.by_value.get(text).map(Vec::as_slice).unwrap_or_default()
    }

    /// The canonical texts of all listed values.
    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.by_value.keys()
    }

    /// The first arm that `is_wanted`, among those that may share a value of this type with `arm`.
    pub fn find_overlapping(
        &self,
        arm: &Arm<'a>,
        kind: Type,
        budget: &Budget,
        is_wanted: impl Fn(usize, &Arm<'a>) -> bool,
    ) -> Option<usize> {
        for position in self.possible_overlaps(arm, kind).into_positions() {
            budget.spend(1);
            let other = &self.arms[position];
            if is_wanted(position, other) && arm.may_overlap(other, kind) {
                return Some(position);
            }
        }
        None
    }

    /// All the arms that may share a value of this type with `arm`, and perhaps others.
    pub fn possible_overlaps(&self, arm: &Arm<'a>, kind: Type) -> Shortlist<'_> {
        if let Some(values) = arm.choices_of(kind) {
            let mut groups: Vec<_> = values.map(|(text, _)| self.arms_with_value(text)).collect();
            groups.push(self.open_arms(kind));
            return Shortlist { groups };
        }
        let mut shortlist = Shortlist { groups: vec![self.open_arms(kind), self.listing_arms(kind)] };
        if kind == Type::Object {
            shortlist = self.narrow_by_tags(arm, shortlist);
            // A sealed arm overlaps only if it declares each name that is required.
            for name in arm.required() {
                let groups = vec![self.arms_declaring(name), &self.objects().unsealed];
                shortlist = shortlist.or_shorter(Shortlist { groups });
            }
        }
        shortlist
    }

    /// All the open arms of this type whose tags agree with those of `arm`, and perhaps others. The likeliest come
    /// first: those written the same, the one in the same position, and those that declare its rarest property.
    pub fn possible_counterparts(&self, arm: &Arm<'a>, position: usize, kind: Type) -> impl Iterator<Item = usize> {
        let written_alike = self.by_variants().get(&variants_text(arm)).map(Vec::as_slice).unwrap_or_default();
        let same_position = position..self.arms.len().min(position + 1);
        let mut rest = self.narrow_by_tags(arm, Shortlist::of(self.open_arms(kind)));
        let namesakes = arm.properties().keys().map(|name| self.arms_declaring(name)).filter(|arms| !arms.is_empty());
        if let Some(rarest) = namesakes.min_by_key(|arms| arms.len())
            && rarest.len() < rest.len()
        {
            rest.groups.insert(0, rarest);
        }
        written_alike.iter().copied().chain(same_position).chain(rest.into_positions())
    }

    /// The arms that agree with one tag of `arm`, if they are fewer than those on the shortlist.
    fn narrow_by_tags<'u>(&'u self, arm: &Arm<'a>, mut shortlist: Shortlist<'u>) -> Shortlist<'u> {
        for (name, values) in arm.tags() {
            let Some(index) = self.objects().tags.get(name) else { continue };
            let mut groups: Vec<_> =
                values.keys().filter_map(|text| index.by_value.get(text)).map(Vec::as_slice).collect();
            groups.push(&index.untagged);
            shortlist = shortlist.or_shorter(Shortlist { groups });
        }
        shortlist
    }

    pub fn arms_declaring(&self, name: &str) -> &[usize] {
        self.objects().by_property.get(name).map(Vec::as_slice).unwrap_or_default()
    }

    fn objects(&self) -> &ObjectIndex<'a> {
        self.objects.get_or_init(|| ObjectIndex::of(&self.arms))
    }

    fn by_variants(&self) -> &HashMap<String, Vec<usize>> {
        self.by_variants.get_or_init(|| {
            let mut by_variants: HashMap<_, Vec<_>> = HashMap::new();
            for (position, arm) in self.arms.iter().enumerate() {
                by_variants.entry(variants_text(arm)).or_default().push(position);
            }
            by_variants
        })
    }
}

fn variants_text(arm: &Arm<'_>) -> String {
    arm.variants.iter().map(|variant| variant.canonical()).collect()
}

impl<'a> ObjectIndex<'a> {
    fn of(arms: &[Arm<'a>]) -> Self {
        let mut index = Self::default();
        let mut arms_per_tag: HashMap<&Cow<str>, usize> = HashMap::new();
        for (position, arm) in arms.iter().enumerate() {
            for name in arm.properties().keys() {
                index.by_property.entry(name.clone()).or_default().push(position);
            }
            for name in arm.tags().keys() {
                *arms_per_tag.entry(name).or_default() += 1;
            }
            if !arm.is_sealed() {
                index.unsealed.push(position);
            }
        }
        // Indexing a tag takes a pass over all arms, and one that few of them have would rule out little.
        for (name, count) in arms_per_tag {
            if count * 4 >= arms.len() {
                index.tags.insert(name.clone(), TagIndex::of(arms, name));
            }
        }
        index
    }
}

impl TagIndex {
    fn of(arms: &[Arm<'_>], name: &str) -> Self {
        let mut index = Self::default();
        for (position, arm) in arms.iter().enumerate() {
            let Some(values) = arm.tags().get(name) else {
                index.untagged.push(position);
                continue;
            };
            for text in values.keys() {
                index.by_value.entry(text.clone()).or_default().push(position);
            }
        }
        index
    }
}
