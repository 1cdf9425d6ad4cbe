//! What changed between two catalogues, and which of it breaks callers.

mod arm;
mod inclusion;
mod likeness;
mod limit;
mod schemas;

use indexmap::IndexMap;
use serde::Serialize;

use self::inclusion::Role;
use crate::{
    protocol::catalogue::{ListKind, Listing, prompt_schema},
    support::json::{Json, JsonBuf, Kind},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Breaking,
    /// The schemas differ in a way whose effect cannot be worked out.
    Unknown,
    /// A description or annotation, which steers a model and binds no caller.
    Wording,
    Compatible,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub severity: Severity,
    /// The parameter or member, or nothing for the item as a whole.
    pub path: String,
    pub what: String,
    /// The old and the new text, for a change of wording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub texts: Option<[String; 2]>,
}

impl Change {
    fn new(severity: Severity, path: &str, what: impl Into<String>) -> Self {
        Self { severity, path: path.to_owned(), what: what.into(), texts: None }
    }

    /// The change in a member that is only read by people and models, if there is one.
    fn of_wording(path: &str, key: &str, sides: [Option<Json<'_>>; 2]) -> Option<Self> {
        let text = |value: Json| match value.kind() {
            Kind::Object => {
                let mut lines =
                    Vec::from_iter(value.members().map(|(name, one)| format!("{name}: {}", one.canonical())));
                lines.sort();
                lines.join("\n")
            }
            Kind::String => value.plain().into(),
            _ => value.canonical(),
        };
        let mut texts = sides.map(|side| side.map(text).unwrap_or_default());
        // As text, `"1"` and `1` look alike.
        if let ([Some(old), Some(new)], true) = (sides, texts[0] == texts[1]) {
            texts = [old, new].map(Json::canonical);
        }
        (texts[0] != texts[1])
            .then(|| Self { texts: Some(texts), ..Self::new(Severity::Wording, path, format!("{key} changed")) })
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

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
    for (old, new) in old.iter().filter_map(|old| Some((old, new.iter().find(|new| new.kind == old.kind)?))) {
        // Of two items with one name, a call reaches the first.
        let [before, now] = [old, new].map(|listing| {
            let mut first = IndexMap::new();
            listing.named().for_each(|(name, item)| _ = first.entry(name).or_insert(item));
            first
        });
        for name in before.keys().chain(now.keys().filter(|name| !before.contains_key(*name))) {
            let (status, changes) = match (before.get(name), now.get(name)) {
                (Some(was), Some(is)) if was.text() == is.text() => continue,
                (Some(was), Some(is)) => (Status::Changed, changes(old.kind, [*was, *is])),
                (_, None) => (Status::Removed, vec![Change::new(Severity::Breaking, "", "removed")]),
                (None, _) => (Status::Added, vec![Change::new(Severity::Compatible, "", "added")]),
            };
            if !changes.is_empty() {
                items.push(Item { kind: old.kind.words().noun, name: name.to_string(), status, changes });
            }
        }
    }
    items
}

fn changes(kind: ListKind, sides: [Json<'_>; 2]) -> Vec<Change> {
    let member = |key: &str| sides.map(|side| side.get(key));
    let breaking = |path, what| vec![Change::new(Severity::Breaking, path, what)];
    let mut changes = match member("inputSchema") {
        _ if kind == ListKind::Prompts => {
            schemas::compare(sides.map(prompt_schema).each_ref().map(JsonBuf::view), Role::Input)
        }
        [Some(old), Some(new)] => schemas::compare([old, new], Role::Input),
        [Some(_), None] => breaking("", "its inputSchema is gone, and hosts refuse a tool without one"),
        [None, Some(new)] => schemas::compare([JsonBuf::of(&true).view(), new], Role::Input),
        [None, None] => Vec::new(),
    };
    changes.extend(match member("outputSchema") {
        [Some(old), Some(new)] => schemas::compare([old, new], Role::Output),
        [Some(_), None] => breaking("output", "its schema was removed"),
        [None, Some(_)] => vec![Change::new(Severity::Compatible, "output", "a schema was added")],
        [None, None] => Vec::new(),
    });
    let tasks = sides.map(|side| side.at(&["execution", "taskSupport"]).map(Json::plain));
    changes.extend(match tasks.each_ref().map(|support| support.as_deref().unwrap_or("forbidden")) {
        [was, "required"] if was != "required" => breaking("", "it must now be called as a task"),
        ["optional" | "required", "forbidden"] => breaking("", "it can no longer be called as a task"),
        _ => Vec::new(),
    });
    if let [Some(was), Some(is)] = member("mimeType").map(|side| side.map(Json::plain)) {
        changes.extend(
            (was != is).then(|| Change::new(Severity::Unknown, "", format!("mimeType went from {was} to {is}"))),
        );
    }
    let worded = ["description", "title", "annotations", "name"].into_iter();
    changes.extend(worded.filter_map(|key| Change::of_wording("", key, member(key))));
    changes.sort_by_key(|change| change.severity);
    changes
}
