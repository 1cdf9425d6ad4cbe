//! Smaller forms of a call's arguments. Each step moves toward the usual arguments, so that none makes a value unsafe.

use serde_json::Value;

use super::call::{Call, parts};
use crate::schema::generate::Role;

/// A string this short is easier to read as it is than cut to the one character that matters.
const MIN_SHORTENED_LENGTH: usize = 12;

/// The arguments with one thing removed or made usual, outer parts first. They may be invalid.
pub fn simpler_arguments(call: &Call, usual: &Value) -> Vec<Value> {
    let mut simpler = Vec::new();
    for part in parts(&call.arguments).into_iter().skip(1) {
        let usual_part = usual.pointer(&part.pointer);
        if usual_part.is_none() {
            simpler.extend(without(&call.arguments, &part.pointer));
        }
        let holds_an_id = call.bindings.iter().any(|binding| binding.pointer.starts_with(&part.pointer));
        if let Some(usual_part) = usual_part
            && usual_part != part.value
            && !holds_an_id
        {
            simpler.push(replaced(&call.arguments, &part.pointer, usual_part.clone()));
        }
        if let Value::Array(elements) = part.value
            && elements.len() > 3
        {
            simpler.push(replaced(&call.arguments, &part.pointer, elements[..elements.len() / 2].into()));
        }
    }
    simpler
}

/// The long strings that may be cut, each with its pointer. A part of a path or a URL would name something else.
pub fn long_strings(call: &Call) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for part in parts(&call.arguments) {
        let is_bound = call.bindings.iter().any(|binding| binding.pointer == part.pointer);
        if let Value::String(text) = part.value
            && text.chars().count() > MIN_SHORTENED_LENGTH
            && Role::of(part.name, "", "") == Role::Other
            && !text.contains(['/', '.', ' '])
            && !is_bound
        {
            found.push((part.pointer, text.clone()));
        }
    }
    found
}

pub fn replaced(arguments: &Value, pointer: &str, value: Value) -> Value {
    let mut changed = arguments.clone();
    if let Some(place) = changed.pointer_mut(pointer) {
        *place = value;
    }
    changed
}

fn without(arguments: &Value, pointer: &str) -> Option<Value> {
    let (parent, step) = pointer.rsplit_once('/')?;
    let mut changed = arguments.clone();
    match changed.pointer_mut(parent)? {
        Value::Object(members) => members.shift_remove(&step.replace("~1", "/").replace("~0", "~"))?,
        Value::Array(elements) => elements.remove(step.parse().ok()?),
        _ => return None,
    };
    Some(changed)
}
