//! Several files of one host may have the same name. This decides which entry counts, as that host does.

use std::{collections::HashMap, path::Path};

use serde_json::Value;
use url::Url;

use super::{
    Definition, Entry,
    definition::URL_KEYS,
    parse::{Document, Settings},
};
use crate::hosts::profile::config::Layering;

/// The members of an entry that may hold a credential for its URL.
const CREDENTIALS: [&str; 5] = ["headers", "http_headers", "env_http_headers", "bearer_token_env_var", "oauth"];

/// The entries of one host's files, of which a later one overrides an earlier one. Each keeps its place.
pub(super) fn stack(documents: Vec<Document>) -> Vec<Entry> {
    let mut settings = Settings::default();
    for document in &documents {
        settings.overlay(&document.settings);
    }
    let mut entries: Vec<Entry> = documents.into_iter().flat_map(|document| document.entries).collect();
    let mut order: Vec<usize> = (0..entries.len()).collect();
    order.sort_by_key(|&index| entries[index].is_private);
    let mut winners: HashMap<String, usize> = HashMap::new();
    for index in order {
        let lower = winners.get(&entries[index].name).copied();
        let is_merged = entries[index].source.layering() == Layering::Merges;
        if is_merged && let Some(lower) = lower {
            let lower = entries[lower].clone();
            inherit(&mut entries[index], &lower);
        }
        let entry = &mut entries[index];
        entry.define(&settings);
        // A host passes over an entry that it cannot read, unless that has become part of another.
        if is_merged || entry.definition.is_ok() {
            winners.insert(entry.name.clone(), index);
            if let Some(lower) = lower {
                entries[lower].is_overridden = true;
            }
        }
    }
    // What is left of an overridden entry that cannot stand alone is only a part of the one that counts.
    entries.retain(|entry| !entry.is_overridden || entry.definition.is_ok());
    entries
}

impl Entry {
    fn define(&mut self, settings: &Settings) {
        self.definition = Definition::read(&self.merged, &self.source, settings);
        if let Ok(definition) = &mut self.definition {
            definition.is_disabled |= settings.disabled.contains(&self.name);
        }
    }
}

/// Completes an entry with the members of the one that it overrides.
fn inherit(entry: &mut Entry, lower: &Entry) {
    let has_url = |value: &Value| url_of(value).is_some();
    let has_command = |value: &Value| !value["command"].is_null();
    let changes_transport =
        has_url(&entry.written) && has_command(&lower.merged) || has_command(&entry.written) && has_url(&lower.merged);
    if changes_transport {
        return;
    }
    let mut merged = lower.merged.clone();
    anchor_files(&mut merged, &lower.source.path);
    if let (Some(own), Some(inherited)) = (url_of(&entry.written), url_of(&lower.merged))
        && !is_same_origin(own, inherited)
        && let Some(members) = merged.as_object_mut()
    {
        for key in CREDENTIALS {
            if members.shift_remove(key).is_some() {
                entry
                    .warnings
                    .push(format!("its URL is on another origin, so it does not get the {key} of {}", lower.place()));
            }
        }
    }
    merge(&mut merged, &entry.written);
    entry.merged = merged;
    entry.needs_trust |= lower.needs_trust;
}

fn url_of(entry: &Value) -> Option<&str> {
    URL_KEYS.into_iter().find_map(|key| entry[key].as_str())
}

fn is_same_origin(one: &str, other: &str) -> bool {
    match (Url::parse(one), Url::parse(other)) {
        (Ok(one), Ok(other)) => one.origin() == other.origin(),
        _ => one == other,
    }
}

fn merge(lower: &mut Value, upper: &Value) {
    let (Value::Object(members), Value::Object(overrides)) = (&mut *lower, upper) else {
        *lower = upper.clone();
        return;
    };
    for (name, value) in overrides {
        merge(members.entry(name).or_insert(Value::Null), value);
    }
}

/// opencode's `{file:PATH}` starts at the file in which it is written, which a merge would lose.
fn anchor_files(value: &mut Value, file: &Path) {
    const START: &str = "{file:";
    match value {
        Value::String(text) if text.contains(START) => {
            let mut parts: Vec<String> = text.split(START).map(String::from).collect();
            for part in parts.iter_mut().skip(1).filter(|part| !part.starts_with("~/")) {
                *part = file.with_file_name("").join(&part).to_string_lossy().into_owned();
            }
            *text = parts.join(START);
        }
        Value::Array(items) => {
            for item in items {
                anchor_files(item, file);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                anchor_files(member, file);
            }
        }
        _ => {}
    }
}
