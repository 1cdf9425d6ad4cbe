//! Names that an API accepts, for functions and their parameters, with no two alike.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::Changes;
use crate::{
    hosts::portability::{Api, MAX_PROPERTY_NAME, accepts_property_name},
    support::text::quoted,
};

/// Past this many names that collide, numbering jumps ahead, so that the search stays short.
const NUMBERED_IN_ORDER: usize = 9;

/// A name that is not taken, and takes it. `allows` judges a character at a position, and allows only ASCII.
fn fresh(wanted: &str, longest: usize, allows: impl Fn(usize, char) -> bool, taken: &mut HashSet<String>) -> String {
    let lead = if wanted.chars().next().is_none_or(|c| !allows(0, c) && allows(1, c)) { "_" } else { "" };
    let clean: String = lead.chars().chain(wanted.chars().map(|c| if allows(1, c) { c } else { '_' })).collect();
    let with = |suffix: String| format!("{}{suffix}", &clean[..clean.len().min(longest - suffix.len())]);
    let numbers = (2..=NUMBERED_IN_ORDER).chain(taken.len()..);
    let suffixes = [String::new()].into_iter().chain(numbers.map(|number| format!("_{number}")));
    suffixes.map(with).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

pub fn of_function(tool: &str, api: Api, taken: &mut HashSet<String>) -> String {
    if api.accepts_name(tool) {
        return tool.to_owned();
    }
    fresh(tool, api.longest_name(), |position, c| api.allows_in_name(position, c), taken)
}

/// Anthropic limits the names of the root's properties.
pub fn rename_parameters(root: &mut Value, changes: &mut Changes) {
    let properties = root["properties"].as_object_mut().map(std::mem::take).unwrap_or_default();
    let mut taken: HashSet<String> = properties.keys().filter(|name| accepts_property_name(name)).cloned().collect();
    let mut renamed = HashMap::new();
    for (name, schema) in properties {
        if accepts_property_name(&name) {
            root["properties"][name] = schema;
            continue;
        }
        let allows = |_, c: char| accepts_property_name(c.encode_utf8(&mut [0; 4]));
        let new = fresh(&name, MAX_PROPERTY_NAME, allows, &mut taken);
        changes.note("", format!("has the property {}: renamed to {new}; map it back before a call", quoted(&name)));
        root["properties"][&new] = schema;
        renamed.insert(name, new);
    }
    for required in root.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(new) = required.as_str().and_then(|name| renamed.get(name)) {
            *required = new.as_str().into();
        }
    }
}
