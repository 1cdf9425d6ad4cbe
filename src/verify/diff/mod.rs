//! What changed between two catalogues, and which of it breaks callers.
//!
//! Items are matched by name, and `item` compares the members of each. Their schemas are compared by the values that
//! they accept: `model` puts a schema into a form that can be compared, and `inclusion` compares two of those.

mod change;
mod inclusion;
mod item;
mod model;
pub mod report;

use std::borrow::Cow;

use indexmap::IndexMap;
use serde::Serialize;

pub use self::change::{Change, Severity};
use crate::{protocol::catalogue::Listing, support::json::Json};

/// One thing as it was and as it is.
#[derive(Clone, Copy)]
struct Versions<T> {
    old: T,
    new: T,
}

impl<T> Versions<T> {
    fn map<U>(self, convert: impl Fn(T) -> U) -> Versions<U> {
        Versions { old: convert(self.old), new: convert(self.new) }
    }

    fn as_ref(&self) -> Versions<&T> {
        Versions { old: &self.old, new: &self.new }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

/// A tool, prompt, resource or template that differs.
#[derive(Serialize)]
pub struct Item {
    pub kind: &'static str,
    pub name: String,
    pub status: Status,
    pub changes: Vec<Change>,
}

/// How many changes are of this severity.
pub fn tally(items: &[Item], severity: Severity) -> usize {
    items.iter().flat_map(|item| &item.changes).filter(|change| change.severity == severity).count()
}

/// The items that differ, for each list that both sides have.
pub fn compare(old: &[Listing], new: &[Listing]) -> Vec<Item> {
    let mut items = Vec::new();
    for old in old {
        if let Some(new) = new.iter().find(|new| new.kind == old.kind) {
            items.extend(compare_listings(Versions { old, new }));
        }
    }
    items
}

fn compare_listings(listings: Versions<&Listing>) -> Vec<Item> {
    let kind = listings.old.kind;
    let named = listings.map(by_name);
    let added = named.new.keys().filter(|name| !named.old.contains_key(*name));
    let mut items = Vec::new();
    for name in named.old.keys().chain(added) {
        let (status, changes) = match (named.old.get(name), named.new.get(name)) {
            (Some(old), Some(new)) if old.text() == new.text() => continue,
            (Some(&old), Some(&new)) => (Status::Changed, item::changes(kind, Versions { old, new })),
            (_, None) => (Status::Removed, vec![Change::new(Severity::Breaking, "", "removed")]),
            (None, _) => (Status::Added, vec![Change::new(Severity::Compatible, "", "added")]),
        };
        if !changes.is_empty() {
            items.push(Item { kind: kind.names().noun, name: name.to_string(), status, changes });
        }
    }
    items
}

/// Of two items with one name, a call reaches the first.
fn by_name(listing: &Listing) -> IndexMap<Cow<'_, str>, Json<'_>> {
    let mut items = IndexMap::new();
    for (name, item) in listing.named() {
        items.entry(name).or_insert(item);
    }
    items
}
