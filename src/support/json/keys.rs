//! What is known of a document's keys: which are overridden, and where to find those of a large object.
//!
//! Of duplicate keys the last wins, as in JavaScript and Python. Finding the others once, while the text is indexed,
//! lets a lookup stop at its first match and lets iteration stay one pass.
//!
//! The keys of a small object are compared in pairs. Those of any other are sorted by a hash, which brings equal keys
//! together. A large object keeps that sorted list, so that a lookup in it is a binary search.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use super::{scan::string_end, string};

/// Up to this many keys, comparing each pair is faster than sorting.
const MAX_PAIRED_KEYS: usize = 12;
/// An object with more keys than this gets a lookup table.
const MAX_SCANNED_KEYS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HashedKey {
    hash: u32,
    start: u32,
}

#[derive(Default)]
pub(super) struct Keys {
    /// The offsets of the keys that their object repeats later, in order.
    overridden: Vec<u32>,
    /// The sorted keys of each large object, by the object's offset.
    tables: BTreeMap<u32, Vec<HashedKey>>,
    /// If no key has an escape, keys can be compared as they are written.
    pub has_escapes: bool,
}

impl Keys {
    #[inline]
    pub fn is_overridden(&self, key_start: u32) -> bool {
        !self.overridden.is_empty() && self.overridden.binary_search(&key_start).is_ok()
    }

    #[inline]
    pub fn are_all_distinct(&self) -> bool {
        self.overridden.is_empty()
    }

    /// The offsets of the keys that may be `name`, the last first. `None` if the object has no lookup table.
    #[inline]
    pub fn candidates(&self, object_start: u32, name: &str) -> Option<impl Iterator<Item = u32>> {
        let table = self.tables.get(&object_start)?;
        let hash = hash_of(name);
        let end = table.partition_point(|key| key.hash <= hash);
        Some(table[..end].iter().rev().take_while(move |key| key.hash == hash).map(|key| key.start))
    }
}

/// The keys of the objects that the indexing pass is inside, outermost first.
pub(super) struct OpenKeys<'a> {
    text: &'a str,
    /// Where each is written, with its quotes.
    written: Vec<Range<usize>>,
    /// Reused for each object that is sorted.
    hashed: Vec<HashedKey>,
    /// The keys of the last object that sorting found nothing to note in. The next row of a table has the same.
    last_distinct: Vec<Range<usize>>,
    /// The end of the latest key that has an escape, or zero.
    last_escape: usize,
    keys: Keys,
}

impl<'a> OpenKeys<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            written: Vec::with_capacity(16),
            hashed: Vec::new(),
            last_distinct: Vec::new(),
            last_escape: 0,
            keys: Keys::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.written.len()
    }

    #[inline]
    pub fn add(&mut self, written: Range<usize>, has_escape: bool) {
        if has_escape {
            self.last_escape = written.end;
        }
        self.written.push(written);
    }

    /// Ends the object at offset `start`, whose keys are those from `first_key` on.
    #[inline]
    pub fn close_object(&mut self, start: u32, first_key: usize) {
        let own = &self.written[first_key..];
        if own.len() > 1 {
            let may_have_escapes = self.last_escape > start as usize;
            if may_have_escapes || own.len() > MAX_PAIRED_KEYS || has_equal_pair(self.text, own) {
                self.sort_keys(start, first_key, may_have_escapes);
            }
        }
        self.written.truncate(first_key);
    }

    /// Notes the overridden keys of an object, and its lookup table if it is large.
    fn sort_keys(&mut self, object_start: u32, first_key: usize, may_have_escapes: bool) {
        let own = &self.written[first_key..];
        if are_written_alike(self.text, own, &self.last_distinct) {
            return;
        }
        let overridden_before = self.keys.overridden.len();
        self.hashed.clear();
        for key in own {
            let hash = if may_have_escapes {
                hash_of(&name_at(self.text, key.start as u32))
            } else {
                hash_of(&self.text[key.start + 1..key.end - 1])
            };
            self.hashed.push(HashedKey { hash, start: key.start as u32 });
        }
        self.hashed.sort_unstable();
        for alike in self.hashed.chunk_by(|one, two| one.hash == two.hash).filter(|alike| alike.len() > 1) {
            let mut later_names = HashSet::new();
            for key in alike.iter().rev() {
                if !later_names.insert(name_at(self.text, key.start)) {
                    self.keys.overridden.push(key.start);
                }
            }
        }
        if self.hashed.len() > MAX_SCANNED_KEYS {
            self.keys.tables.insert(object_start, self.hashed.clone());
        } else if self.keys.overridden.len() == overridden_before {
            own.clone_into(&mut self.last_distinct);
        }
    }

    pub fn finish(mut self) -> Keys {
        self.keys.overridden.sort_unstable();
        self.keys.has_escapes = self.last_escape > 0;
        self.keys
    }
}

#[inline]
fn has_equal_pair(text: &str, keys: &[Range<usize>]) -> bool {
    let bytes = text.as_bytes();
    for (position, key) in keys.iter().enumerate() {
        for earlier in &keys[..position] {
            // Nearly all differ in their length or their first letter, which saves a call to compare the rest.
            let starts_alike =
                earlier.end - earlier.start == key.end - key.start && bytes[earlier.start + 1] == bytes[key.start + 1];
            if starts_alike && bytes[earlier.clone()] == bytes[key.clone()] {
                return true;
            }
        }
    }
    false
}

fn are_written_alike(text: &str, keys: &[Range<usize>], others: &[Range<usize>]) -> bool {
    let bytes = text.as_bytes();
    keys.len() == others.len() && keys.iter().zip(others).all(|(key, other)| bytes[key.clone()] == bytes[other.clone()])
}

fn name_at(text: &str, start: u32) -> Cow<'_, str> {
    let start = start as usize;
    string::decode(&text[start..string_end(text.as_bytes(), start)]).unwrap_or_default()
}

/// FNV-1a. Keys that collide are told apart by their text, so a weak hash costs only time.
fn hash_of(name: &str) -> u32 {
    let mut hash: u32 = 0x811c_9dc5;
    for byte in name.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    }
    hash
}
