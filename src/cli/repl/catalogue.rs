//! The server's lists, as the REPL last read them.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use crate::{
    protocol::catalogue::{ListKind, Listing},
    support::{
        json::Json,
        text::{count, some_of},
    },
};

const MAX_NAMES_SHOWN: usize = 10;

#[derive(Clone, Default)]
pub struct Catalogue {
    pub listings: Vec<Arc<Listing>>,
}

impl Catalogue {
    pub fn is_loaded(&self) -> bool {
        !self.listings.is_empty()
    }

    /// The items of one list, each with its name.
    pub fn named(&self, kind: ListKind) -> impl Iterator<Item = (Cow<'_, str>, Json<'_>)> {
        self.listings.iter().filter(move |listing| listing.kind == kind).flat_map(|listing| listing.named())
    }

    pub fn find(&self, kind: ListKind, name: &str) -> Option<Json<'_>> {
        self.named(kind).find(|(known, _)| known == name).map(|(_, item)| item)
    }

    /// How many tools there are, and how many of whatever else there is.
    pub fn summary(&self) -> String {
        let shown = self.listings.iter().filter(|listing| listing.kind == ListKind::Tools || !listing.items.is_empty());
        shown.map(|listing| count(listing.items.len(), listing.kind.names().noun)).collect::<Vec<_>>().join(", ")
    }

    /// What was added, removed and changed since an earlier catalogue.
    pub fn changes_since(&self, old: &Self) -> String {
        ListKind::ALL.into_iter().flat_map(|kind| self.changes_in(kind, old)).collect::<Vec<_>>().join("; ")
    }

    fn changes_in(&self, kind: ListKind, old: &Self) -> Vec<String> {
        let before: HashMap<_, _> = old.named(kind).collect();
        let now: HashMap<_, _> = self.named(kind).collect();
        let mut added = Vec::new();
        let mut changed = Vec::new();
        for (name, item) in self.named(kind) {
            match before.get(&name) {
                None => added.push(name),
                Some(was) if was.text() != item.text() && was.canonical() != item.canonical() => changed.push(name),
                Some(_) => {}
            }
        }
        let removed = old.named(kind).map(|(name, _)| name).filter(|name| !now.contains_key(name)).collect();

        let mut changes = Vec::new();
        for (verb, names) in [("added", added), ("removed", removed), ("changed", changed)] {
            if !names.is_empty() {
                changes.push(format!("{}s {verb}: {}", kind.names().noun, some_of(names, MAX_NAMES_SHOWN)));
            }
        }
        changes
    }
}
