//! Compares one place of each side, and keeps the walk over all places bounded.
//!
//! Shared definitions can be reached by exponentially many paths, so the gaps of each pair of places are remembered.
//! Definitions that refer to one another make paths longer than the stack allows, so a place that lies too deep is put
//! off until the rest is done.

use std::collections::{HashMap, VecDeque};

use super::{Inclusion, Role, Sides, likeness::Likeness, reworded};
use crate::{
    schema::{Address, References, Type},
    support::json::Json,
    verify::diff::{
        Change,
        Severity::{Breaking, Unknown},
        change::without_repeats,
        model::{ExpandError, Factors, without_aliases},
    },
};

/// How many places may be inside one another on the stack.
const MAX_DEPTH: usize = 64;
/// How much of the end of its path is kept for a place that is put off.
const MAX_DEFERRED_PATH_BYTES: usize = 120;
const MAX_GAPS: usize = 200;
/// A union of more arms than this is first tested for being unchanged, which is quicker than comparing it.
const MANY_ARMS: usize = 64;

/// The schemas that apply at one place of each side.
pub(super) type Place<'a> = Sides<Vec<Json<'a>>>;

/// The gaps of a pair of places, with the path at which it was first met.
struct Compared {
    path: String,
    gaps: Vec<Change>,
}

impl Compared {
    fn gaps_at(&self, path: &str) -> Vec<Change> {
        let mut gaps = self.gaps.clone();
        for gap in &mut gaps {
            gap.path = format!("{path}{}", gap.path.strip_prefix(&self.path).unwrap_or_default());
        }
        gaps
    }
}

struct Deferred<'a> {
    path: String,
    place: Place<'a>,
}

/// The state of the walk.
#[derive(Default)]
pub(super) struct Places<'a> {
    compared: HashMap<Sides<Vec<Address>>, Compared>,
    deferred: VecDeque<Deferred<'a>>,
    depth: usize,
    wording: WordingFinder<'a>,
    /// The path of the first changed place that was too large to compare.
    gave_up_at: Option<String>,
    has_dropped_gaps: bool,
}

impl<'a> Inclusion<'a> {
    /// All gaps between the two documents.
    pub(super) fn gaps(mut self) -> Vec<Change> {
        let root_path = if self.role == Role::Output { "output" } else { "" };
        let mut gaps = self.compare_place(root_path, self.documents.map(|document| vec![document.root()]));
        // A deferred place is not the root, though nothing is around it on the stack.
        self.places.depth = 1;
        while let Some(Deferred { path, place }) = self.places.deferred.pop_front() {
            gaps.extend(self.compare_once(&path, place));
        }
        let mut gaps = self.gravest(gaps);
        if self.places.has_dropped_gaps && gaps.len() == MAX_GAPS {
            let mildest = gaps.iter().map(|gap| gap.severity).max().unwrap_or(Unknown);
            gaps.push(Change::new(
                mildest,
                root_path,
                format!("only {MAX_GAPS} changes are listed, and there are more"),
            ));
        }
        if let Some(path) = &self.places.gave_up_at {
            let what = if self.seeks_breaking_changes() {
                "it changed, and is too large or intricate to compare, so it counts as breaking"
            } else {
                "it is too large or intricate for all its compatible changes to be listed"
            };
            gaps.push(Change::new(Breaking, path, what));
        }
        gaps
    }

    /// The gaps at a place and inside it.
    pub(super) fn compare_place(&mut self, path: &str, place: Place<'a>) -> Vec<Change> {
        if place.narrow.is_empty() && place.wide.is_empty() {
            return Vec::new();
        }
        let mut gaps = self.compare_wording(path, &place);
        // All references to one definition are then the same place.
        let targets = Sides {
            narrow: place.narrow.iter().map(|schema| without_aliases(self.documents.narrow, *schema)).collect(),
            wide: place.wide.iter().map(|schema| without_aliases(self.documents.wide, *schema)).collect(),
        };
        gaps.extend(self.compare_once(path, targets));
        gaps
    }

    fn compare_once(&mut self, path: &str, place: Place<'a>) -> Vec<Change> {
        let key = place.as_ref().map(|schemas| schemas.iter().copied().map(Address::of).collect());
        if let Some(compared) = self.places.compared.get(&key) {
            return compared.gaps_at(path);
        }
        if self.places.depth >= MAX_DEPTH {
            let cut = path.floor_char_boundary(path.len().saturating_sub(MAX_DEFERRED_PATH_BYTES));
            let path = if cut > 0 { format!("…{}", &path[cut..]) } else { path.to_owned() };
            self.places.deferred.push_back(Deferred { path, place });
            return Vec::new();
        }
        // A pair that is met again inside itself is recursion, and adds nothing.
        self.places.compared.insert(key.clone(), Compared { path: path.to_owned(), gaps: Vec::new() });
        self.places.depth += 1;
        let gaps = self.compare_values(path, &place);
        self.places.depth -= 1;
        let gaps = self.gravest(gaps);
        // The deferred places are inside the root, so for them it is still recursion.
        if self.places.depth > 0 {
            self.places.compared.insert(key, Compared { path: path.to_owned(), gaps: gaps.clone() });
        }
        gaps
    }

    /// The distinct gaps, or the gravest of them if they are too many to list.
    fn gravest(&mut self, gaps: Vec<Change>) -> Vec<Change> {
        let mut gaps = without_repeats(gaps);
        if gaps.len() > MAX_GAPS {
            gaps.sort_by_key(|gap| gap.severity);
            gaps.truncate(MAX_GAPS);
            self.places.has_dropped_gaps = true;
        }
        gaps
    }

    /// Compares a place by its arms, or where that cannot be done, by how it is written.
    fn compare_values(&mut self, path: &str, place: &Place<'a>) -> Vec<Change> {
        let (gaps_so_far, error) = match self.compare_expanded(path, place) {
            Ok(gaps) if !self.budget.is_spent() => return gaps,
            Ok(gaps) => (gaps, ExpandError::TooLarge),
            Err(error) => (Vec::new(), error),
        };
        match self.comparer.compare_lists(place, None) {
            Likeness::Same => Vec::new(),
            Likeness::Reworded => vec![reworded(path)],
            Likeness::Different if error == ExpandError::Unresolvable => {
                vec![Change::new(Unknown, path, "its references cannot be followed, or are too intricate to compare")]
            }
            Likeness::Different => {
                self.places.gave_up_at.get_or_insert_with(|| path.to_owned());
                gaps_so_far
            }
        }
    }

    fn compare_expanded(&mut self, path: &str, place: &Place<'a>) -> Result<Vec<Change>, ExpandError> {
        // Arguments are an object, whatever else their schema would allow.
        let is_arguments = self.role == Role::Input && self.places.depth == 1;
        let kinds: &[Type] = if is_arguments { &[Type::Object] } else { &Type::ALL };
        let factors = Sides {
            narrow: Factors::of(self.documents.narrow, &place.narrow, &self.budget)?,
            wide: Factors::of(self.documents.wide, &place.wide, &self.budget)?,
        };
        let products = factors.as_ref().map(|factors| factors.multiply_out(&self.budget));
        let (Ok(narrow), Ok(wide)) = (products.narrow, products.wide) else {
            return self.compare_factors(path, kinds, &factors);
        };
        if narrow.arms.len() > MANY_ARMS && self.comparer.compare_lists(place, None) == Likeness::Same {
            return Ok(Vec::new());
        }
        Ok(self.compare_unions(path, kinds, Sides { narrow: &narrow, wide: &wide }))
    }

    /// Where the product is too large, compares each factor with the one in the same position. That misses no gap, but
    /// takes a constraint that only moved to another factor for one.
    fn compare_factors(
        &mut self,
        path: &str,
        kinds: &[Type],
        factors: &Sides<Factors<'a>>,
    ) -> Result<Vec<Change>, ExpandError> {
        let narrow = factors.narrow.separately(&self.budget)?;
        let wide = factors.wide.separately(&self.budget)?;
        if narrow.len() != wide.len() {
            return Err(ExpandError::TooLarge);
        }
        let mut kinds = kinds.to_vec();
        kinds.retain(|kind| narrow.iter().all(|factor| factor.count(*kind) > 0));
        let mut gaps = Vec::new();
        for (narrow, wide) in narrow.iter().zip(&wide) {
            gaps.extend(self.compare_unions(path, &kinds, Sides { narrow, wide }));
        }
        Ok(gaps)
    }

    fn compare_wording(&mut self, path: &str, place: &Place<'a>) -> Vec<Change> {
        let path = if path.is_empty() { "input" } else { path };
        let mut changes = Vec::new();
        for keyword in ["description", "default"] {
            let values = Sides {
                narrow: self.places.wording.first_in(self.documents.narrow, &place.narrow, keyword, 0),
                wide: self.places.wording.first_in(self.documents.wide, &place.wide, keyword, 0),
            };
            if let Some(change) = Change::of_wording(path, keyword, self.direction.versions(values)) {
                changes.push(change);
            }
        }
        changes
    }
}

/// Finds the description or default of a place: a schema's own, or else the first that its references and combinators
/// bring in.
#[derive(Default)]
struct WordingFinder<'a> {
    inherited: HashMap<(Address, &'static str), Option<Json<'a>>>,
}

impl<'a> WordingFinder<'a> {
    fn first_in(
        &mut self,
        document: &References<'a>,
        schemas: &[Json<'a>],
        keyword: &'static str,
        depth: usize,
    ) -> Option<Json<'a>> {
        for &schema in schemas {
            if let Some(found) = schema.member(keyword).or_else(|| self.inherited_by(document, schema, keyword, depth))
            {
                return Some(found);
            }
        }
        None
    }

    fn inherited_by(
        &mut self,
        document: &References<'a>,
        schema: Json<'a>,
        keyword: &'static str,
        depth: usize,
    ) -> Option<Json<'a>> {
        let key = (Address::of(schema), keyword);
        if let Some(known) = self.inherited.get(&key) {
            return *known;
        }
        if depth >= MAX_DEPTH {
            return None;
        }
        // A cycle of references then finds nothing the second time round.
        self.inherited.insert(key, None);
        let mut applied: Vec<Json> = schema.items("allOf").collect();
        applied.extend(document.follow_all(schema));
        applied.extend(schema.items("anyOf"));
        applied.extend(schema.items("oneOf"));
        let found = self.first_in(document, &applied, keyword, depth + 1);
        self.inherited.insert(key, found);
        found
    }
}
