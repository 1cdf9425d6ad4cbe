//! What a restart has changed in a server's lists, in the words of `diff`.

use std::sync::Arc;

use super::inline;
use crate::{
    protocol::catalogue::Listing,
    support::text::count,
    verify::diff::{self, Severity},
};

const MAX_CHANGES_SHOWN: usize = 20;

/// The end of a sentence, and then a line for each change, the breaking ones first.
pub fn changes(old: &[Arc<Listing>], new: &[Arc<Listing>]) -> String {
    let items = diff::compare(&owned(old), &owned(new));
    let mut breaking = Vec::new();
    let mut others = Vec::new();
    for item in &items {
        for change in &item.changes {
            let line = inline(&format!("{} {}: {change}", item.kind, item.name)).into_owned();
            if change.severity == Severity::Breaking {
                breaking.push(format!("BREAKING {line}"));
            } else {
                others.push(line);
            }
        }
    }
    let mut lines = [breaking, others].concat();
    let total = lines.len();
    if total == 0 {
        return "no tool changed".to_owned();
    }
    if total > MAX_CHANGES_SHOWN {
        lines.truncate(MAX_CHANGES_SHOWN);
        lines.push(format!("and {} more", total - MAX_CHANGES_SHOWN));
    }
    format!("{}:\n{}", count(total, "change"), lines.join("\n"))
}

fn owned(listings: &[Arc<Listing>]) -> Vec<Listing> {
    listings.iter().map(|listing| Listing::clone(listing)).collect()
}
