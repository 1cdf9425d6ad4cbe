//! Whether two schemas say the same in the same way. It settles the parts whose effect is not worked out.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::{
    schema::{Address, REFERENCES, References, Target, holds_schemas, subschemas},
    support::json::{Json, Kind},
};

const WORDING: [&str; 5] = ["description", "title", "default", "examples", "$comment"];
/// These count only through the references to them.
const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];
/// How often the two documents may be read over. Many parts may refer to the same definitions.
const MAX_READINGS: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    Reworded,
    Different,
}

pub struct Comparer<'a> {
    documents: [&'a References<'a>; 2],
    known: HashMap<([Address; 2], Option<&'static str>), Likeness>,
    bytes_left: usize,
}

/// One schema, taken apart. Each part is keyed by its keyword and its name under that.
#[derive(Default)]
struct Parts<'a> {
    wording: BTreeMap<String, String>,
    data: BTreeMap<(String, String), String>,
    schemas: BTreeMap<(String, String), Json<'a>>,
}

impl<'a> Parts<'a> {
    fn of(document: &References<'a>, schema: Json<'a>, only: Option<&str>) -> Self {
        let mut parts = Self::default();
        if !schema.is(Kind::Object) {
            parts.data.insert(<_>::default(), schema.canonical());
        }
        let counts = |keyword: &str| only.is_none_or(|only| only == keyword) && !DEFINITIONS.contains(&keyword);
        for (keyword, value) in schema.members().filter(|(keyword, _)| counts(keyword)) {
            let key = (keyword.to_string(), String::new());
            let target = REFERENCES.contains(&&*keyword).then(|| document.target(schema, &keyword)).flatten();
            if let Some(Target::Schema(target)) = target {
                parts.schemas.insert(key, target);
            } else if WORDING.contains(&&*keyword) {
                parts.wording.insert(key.0, value.canonical());
            } else if keyword == "dependencies" {
                // It holds lists of names as well as schemas.
                let lists = value.members().filter(|(_, list)| list.is(Kind::Array));
                parts.data.extend(lists.map(|(name, list)| ((key.0.clone(), name.into()), list.canonical())));
            } else if !holds_schemas(&keyword) {
                parts.data.insert(key, value.canonical());
            }
        }
        for child in subschemas(schema).filter(|child| counts(&child.keyword)) {
            parts.schemas.insert((child.keyword.into(), child.name.unwrap_or_default().into()), child.schema);
        }
        parts
    }

    fn size(&self) -> usize {
        1 + self.schemas.len() + self.wording.values().chain(self.data.values()).map(String::len).sum::<usize>()
    }
}

impl<'a> Comparer<'a> {
    pub fn new(documents: [&'a References<'a>; 2]) -> Self {
        let size: usize = documents.iter().map(|document| document.root().text().len()).sum();
        Self { documents, known: HashMap::new(), bytes_left: size.saturating_mul(MAX_READINGS) }
    }

    /// Compares one schema of each document, or `only` one of their keywords, through all references.
    pub fn compare(&mut self, pair: [Json<'a>; 2], only: Option<&'static str>) -> Likeness {
        let key = (pair.map(Address::of), only);
        if let Some(&likeness) = self.known.get(&key) {
            return likeness;
        }
        let likeness = self.walk(pair, only).unwrap_or(Likeness::Different);
        self.known.insert(key, likeness);
        likeness
    }

    /// `None` at the first difference, or when the work is used up.
    fn walk(&mut self, pair: [Json<'a>; 2], mut only: Option<&str>) -> Option<Likeness> {
        let (mut pending, mut seen, mut likeness) = (vec![pair], HashSet::new(), Likeness::Same);
        while let Some(pair) = pending.pop() {
            self.bytes_left.checked_sub(1)?;
            let [one, two] = [0, 1].map(|side| Parts::of(self.documents[side], pair[side], only));
            only = None;
            self.bytes_left = self.bytes_left.saturating_sub(one.size() + two.size());
            if one.data != two.data || !one.schemas.keys().eq(two.schemas.keys()) {
                return None;
            }
            if one.wording != two.wording {
                likeness = Likeness::Reworded;
            }
            let inner = one.schemas.into_values().zip(two.schemas.into_values()).map(<[Json; 2]>::from);
            pending.extend(inner.filter(|pair| seen.insert(pair.map(Address::of))));
        }
        Some(likeness)
    }
}
