//! What changed between two catalogues, and which of it breaks callers.

mod arm;
mod inclusion;
mod schemas;

use std::collections::HashMap;

use serde::Serialize;

use crate::{
    json::{Json, JsonBuf},
    protocol::catalogue::{ListKind, Listing, prompt_schema},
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
        let text = |value: Json| {
            let mut members: Vec<String> =
                value.members().map(|(name, member)| format!("{name}: {}", member.canonical())).collect();
            members.sort();
            if members.is_empty() && value.text() != "{}" {
                value.as_str().map_or_else(|| value.canonical(), String::from)
            } else {
                members.join("\n")
            }
        };
        let texts = sides.map(|side| side.map(text).unwrap_or_default());
        (texts[0] != texts[1])
            .then(|| Self { texts: Some(texts), ..Self::new(Severity::Wording, path, format!("{key} changed")) })
    }
}

#[derive(Serialize)]
pub struct Item {
    pub kind: &'static str,
    pub name: String,
    pub status: &'static str,
    pub changes: Vec<Change>,
}

/// The items that differ, for each list that both sides have.
pub fn compare(old: &[Listing], new: &[Listing]) -> Vec<Item> {
    let mut items = Vec::new();
    for (old, new) in old.iter().filter_map(|old| Some((old, new.iter().find(|new| new.kind == old.kind)?))) {
        let item =
            |name: &str, status, changes| Item { kind: old.kind.words().noun, name: name.to_owned(), status, changes };
        let [before, now]: [HashMap<_, _>; 2] = [old, new].map(|listing| listing.named().collect());
        for (name, was) in old.named() {
            match now.get(&name) {
                None => items.push(item(&name, "removed", vec![Change::new(Severity::Breaking, "", "removed")])),
                Some(is) if was.text() == is.text() => {}
                Some(is) => items.extend(
                    Some(changes(old.kind, [was, *is]))
                        .filter(|changes| !changes.is_empty())
                        .map(|changes| item(&name, "changed", changes)),
                ),
            }
        }
        items.extend(
            new.names()
                .filter(|name| !before.contains_key(name))
                .map(|name| item(&name, "added", vec![Change::new(Severity::Compatible, "", "added")])),
        );
    }
    items
}

fn changes(kind: ListKind, sides: [Json<'_>; 2]) -> Vec<Change> {
    let member = |key: &str| sides.map(|side| side.get(key));
    let mut changes = Vec::new();
    if kind == ListKind::Prompts {
        changes
            .extend(schemas::of_input(sides.map(prompt_schema).each_ref().map(|schema| Some(JsonBuf::view(schema)))));
    }
    match member("inputSchema") {
        [Some(_), None] => changes.push(Change::new(
            Severity::Breaking,
            "",
            "its inputSchema is gone, and hosts refuse a tool without one",
        )),
        both => changes.extend(schemas::of_input(both)),
    }
    match member("outputSchema") {
        [Some(_), None] => changes.push(Change::new(Severity::Breaking, "output", "its schema was removed")),
        [None, Some(_)] => changes.push(Change::new(Severity::Compatible, "output", "a schema was added")),
        both => changes.extend(schemas::of_output(both)),
    }
    let [was_task, is_task] =
        sides.map(|side| side.at(&["execution", "taskSupport"]).is_some_and(|support| support.plain() == "required"));
    changes
        .extend((is_task && !was_task).then(|| Change::new(Severity::Breaking, "", "it must now be called as a task")));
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
