//! Whether two schemas say the same in the same way. It settles the parts whose effect is not worked out.
//!
//! The two are walked side by side, through their references. The order of keys, the spelling of values and the names
//! of definitions do not count. At a limit the answer is `Different`, so a limit never hides a change.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::Sides;
use crate::{
    schema::{Address, REFERENCES, References, Target, holds_schemas, subschemas},
    support::json::{Json, Kind},
    verify::diff::model::WORDING,
};

/// These count only through the references to them.
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];
/// How often the two documents may be read over. Many parts may refer to the same definitions.
const MAX_READINGS: usize = 256;
/// How many schemas are tried as the like of one, beside those in the same position and with the same text.
const MAX_GUESSES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Same,
    Reworded,
    Different,
}

/// The one keyword of two schemas that is compared, or `None` for all.
type OnlyKeyword = Option<&'static str>;

/// A schema of the narrow side that is the same as one of the wide side, or only reworded.
pub(super) struct Like {
    pub position: usize,
    likeness: Likeness,
}

pub(super) struct Comparer<'a> {
    documents: Sides<&'a References<'a>>,
    known: HashMap<(Sides<Address>, OnlyKeyword), Likeness>,
    bytes_left: usize,
}

impl<'a> Comparer<'a> {
    /// `bytes` is the size of the two documents.
    pub fn new(documents: Sides<&'a References<'a>>, bytes: usize) -> Self {
        Self { documents, known: HashMap::new(), bytes_left: bytes.saturating_mul(MAX_READINGS) }
    }

    /// How far each schema of the wide side has its like on the narrow side, which then asks no less.
    pub fn compare_lists(&mut self, lists: &Sides<Vec<Json<'a>>>, only: OnlyKeyword) -> Likeness {
        let likes = self.pair_up(lists, only);
        likes
            .into_iter()
            .map(|like| like.map_or(Likeness::Different, |like| like.likeness))
            .max()
            .unwrap_or(Likeness::Same)
    }

    /// For each schema of the wide side, its like on the narrow side. None of those is used twice.
    pub fn pair_up(&mut self, lists: &Sides<Vec<Json<'a>>>, only: OnlyKeyword) -> Vec<Option<Like>> {
        // In a short list, the guesses reach every schema.
        let mut by_text: HashMap<String, VecDeque<usize>> = HashMap::new();
        if lists.narrow.len() > MAX_GUESSES {
            for (position, schema) in lists.narrow.iter().enumerate() {
                by_text.entry(schema.canonical()).or_default().push_back(position);
            }
        }
        let mut unused: BTreeMap<usize, Json> = lists.narrow.iter().copied().enumerate().collect();
        let mut likes = Vec::new();
        for (position, &wide) in lists.wide.iter().enumerate() {
            let mut guesses = Vec::new();
            if !by_text.is_empty()
                && let Some(same_text) = by_text.get_mut(&wide.canonical()).and_then(VecDeque::pop_front)
            {
                guesses.push(same_text);
            }
            guesses.push(position);
            guesses.extend(unused.keys().take(MAX_GUESSES));
            let like = self.first_like(wide, &guesses, &unused, only);
            if let Some(like) = &like {
                unused.remove(&like.position);
            }
            likes.push(like);
        }
        likes
    }

    fn first_like(
        &mut self,
        wide: Json<'a>,
        guesses: &[usize],
        unused: &BTreeMap<usize, Json<'a>>,
        only: OnlyKeyword,
    ) -> Option<Like> {
        for &position in guesses {
            let Some(&narrow) = unused.get(&position) else { continue };
            let likeness = self.compare(Sides { narrow, wide }, only);
            if likeness != Likeness::Different {
                return Some(Like { position, likeness });
            }
        }
        None
    }

    fn compare(&mut self, pair: Sides<Json<'a>>, only: OnlyKeyword) -> Likeness {
        let key = (pair.map(Address::of), only);
        if let Some(&likeness) = self.known.get(&key) {
            return likeness;
        }
        let likeness = self.walk(pair, only);
        self.known.insert(key, likeness);
        likeness
    }

    fn walk(&mut self, start: Sides<Json<'a>>, mut only: OnlyKeyword) -> Likeness {
        let mut pending = vec![start];
        let mut seen = HashSet::new();
        let mut likeness = Likeness::Same;
        while let Some(pair) = pending.pop() {
            if self.bytes_left == 0 {
                return Likeness::Different;
            }
            let narrow = Parts::of(self.documents.narrow, pair.narrow, only);
            let wide = Parts::of(self.documents.wide, pair.wide, only);
            // Inside the one keyword, everything counts.
            only = None;
            self.bytes_left = self.bytes_left.saturating_sub(narrow.size() + wide.size());
            if narrow.data != wide.data || !narrow.schemas.keys().eq(wide.schemas.keys()) {
                return Likeness::Different;
            }
            if narrow.wording != wide.wording {
                likeness = Likeness::Reworded;
            }
            for (narrow, wide) in narrow.schemas.into_values().zip(wide.schemas.into_values()) {
                let inner = Sides { narrow, wide };
                let addresses = inner.map(Address::of);
                if self.known.get(&(addresses, None)) != Some(&Likeness::Same) && seen.insert(addresses) {
                    pending.push(inner);
                }
            }
        }
        // All that lies inside two equal schemas is equal too, so no later walk need enter it.
        if likeness == Likeness::Same {
            self.known.extend(seen.into_iter().map(|addresses| ((addresses, None), Likeness::Same)));
        }
        likeness
    }
}

/// Where a part stands in its schema.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct PartKey {
    keyword: String,
    /// Its name or position under the keyword, if that holds several parts.
    name: String,
}

impl PartKey {
    fn new(keyword: &str, name: &str) -> Self {
        Self { keyword: keyword.to_owned(), name: name.to_owned() }
    }
}

/// One schema, taken apart. Wording and data are kept as canonical text.
#[derive(Default)]
struct Parts<'a> {
    wording: BTreeMap<PartKey, String>,
    data: BTreeMap<PartKey, String>,
    /// Its subschemas, and the targets of its references.
    schemas: BTreeMap<PartKey, Json<'a>>,
}

impl<'a> Parts<'a> {
    fn of(document: &References<'a>, schema: Json<'a>, only: OnlyKeyword) -> Self {
        let mut parts = Self::default();
        if !schema.is(Kind::Object) {
            parts.data.insert(PartKey::default(), schema.canonical());
        }
        let counts = |keyword: &str| only.is_none_or(|only| only == keyword) && !DEFINITIONS.contains(&keyword);
        for (keyword, value) in schema.members().filter(|(keyword, _)| counts(keyword)) {
            let key = PartKey::new(&keyword, "");
            if REFERENCES.contains(&&*keyword)
                && let Some(Target::Schema(target)) = document.target(schema, &keyword)
            {
                parts.schemas.insert(key, target);
            } else if WORDING.contains(&&*keyword) {
                parts.wording.insert(key, value.canonical());
            } else if keyword == "dependencies" {
                // It holds lists of names as well as schemas.
                for (name, list) in value.members().filter(|(_, list)| list.is(Kind::Array)) {
                    parts.data.insert(PartKey::new(&keyword, &name), list.canonical());
                }
            } else if !holds_schemas(&keyword) {
                parts.data.insert(key, value.canonical());
            }
        }
        for child in subschemas(schema).filter(|child| counts(&child.keyword)) {
            parts.schemas.insert(PartKey::new(&child.keyword, child.name.as_deref().unwrap_or_default()), child.schema);
        }
        parts
    }

    /// About how many bytes were read to make it.
    fn size(&self) -> usize {
        1 + self.schemas.len() + self.wording.values().chain(self.data.values()).map(String::len).sum::<usize>()
    }
}
