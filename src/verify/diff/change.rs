//! One difference, and how grave it is.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::Versions;
use crate::support::json::{Json, Kind};

/// From the gravest to the mildest.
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
    /// A baseline has it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
}

impl Change {
    pub(super) fn new(severity: Severity, path: &str, what: impl Into<String>) -> Self {
        Self { severity, path: path.to_owned(), what: what.into(), texts: None, known: false }
    }

    /// The change in a member that is only read by people and models, if there is one.
    pub(super) fn of_wording(path: &str, key: &str, values: Versions<Option<Json<'_>>>) -> Option<Self> {
        if values.old.map(Json::text) == values.new.map(Json::text) {
            return None;
        }
        let mut texts = values.map(|value| value.map(readable).unwrap_or_default());
        // As text, `"1"` and `1` look alike.
        if texts.old == texts.new {
            texts = Versions { old: values.old?.canonical(), new: values.new?.canonical() };
        }
        if texts.old == texts.new {
            return None;
        }
        Some(Self {
            texts: Some([texts.old, texts.new]),
            ..Self::new(Severity::Wording, path, format!("{key} changed"))
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() { f.write_str(&self.what) } else { write!(f, "{}: {}", self.path, self.what) }
    }
}

/// A value as lines for a text diff.
fn readable(value: Json<'_>) -> String {
    match value.kind() {
        Kind::Object => {
            let mut lines: Vec<_> =
                value.members().map(|(name, member)| format!("{name}: {}", member.canonical())).collect();
            lines.sort();
            lines.join("\n")
        }
        Kind::String => value.plain().into(),
        _ => value.canonical(),
    }
}

/// Keeps one of the changes that would print alike, at the gravest of their severities.
pub(super) fn without_repeats(changes: Vec<Change>) -> Vec<Change> {
    let mut distinct = IndexMap::new();
    for change in changes {
        let severity = change.severity;
        let kept: &mut Change = distinct.entry((change.path.clone(), change.what.clone())).or_insert(change);
        kept.severity = kept.severity.min(severity);
    }
    distinct.into_values().collect()
}
