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

/// The nearest legal name that is still free, which is added to `taken`.
/// `allows` judges a character at a position, and must allow only ASCII.
fn claim_name(
    wanted: &str,
    max_length: usize,
    allows: impl Fn(usize, char) -> bool,
    taken: &mut HashSet<String>,
) -> String {
    let mut clean = String::new();
    let needs_prefix = wanted.chars().next().is_none_or(|first| !allows(0, first) && allows(1, first));
    if needs_prefix {
        clean.push('_');
    }
    for character in wanted.chars() {
        clean.push(if allows(1, character) { character } else { '_' });
    }
    let mut number = 1;
    loop {
        let suffix = if number == 1 { String::new() } else { format!("_{number}") };
        let stem = &clean[..clean.len().min(max_length - suffix.len())];
        let name = format!("{stem}{suffix}");
        if taken.insert(name.clone()) {
            return name;
        }
        number = if number == NUMBERED_IN_ORDER { taken.len().max(number + 1) } else { number + 1 };
    }
}

/// For a tool whose own name the API refuses.
pub fn of_function(tool: &str, api: Api, taken: &mut HashSet<String>) -> String {
    claim_name(tool, api.longest_name(), |position, c| api.allows_in_name(position, c), taken)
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
        let new = claim_name(&name, MAX_PROPERTY_NAME, allows, &mut taken);
        changes.note("", format!("has the property {}: renamed to {new}; map it back before a call", quoted(&name)));
        root["properties"][&new] = schema;
        renamed.insert(name, new);
    }
    let Some(Value::Array(required_names)) = root.get_mut("required") else { return };
    for required in required_names {
        if let Some(new) = required.as_str().and_then(|name| renamed.get(name)) {
            *required = new.as_str().into();
        }
    }
}
