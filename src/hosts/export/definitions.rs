//! Leaves out the definitions that nothing refers to. Some generators give every tool those of the whole server.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{Changes, editable::EditableSchema};
use crate::{
    schema::{Address, REFERENCES, References, Target, subschemas},
    support::{
        json::Json,
        text::{count, some_of},
    },
};

pub const SECTIONS: [&str; 2] = ["$defs", "definitions"];

/// `None` if earlier edits have nested the schema too deeply.
pub fn drop_unused(editable: &mut EditableSchema, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    let root = text.view();
    if SECTIONS.iter().all(|section| root.get(section).is_none()) {
        return Some(());
    }
    let Some(used) = used_definitions(root) else { return Some(()) };
    for section in SECTIONS {
        let is_unused = |definition: Json| !used.contains(&Address::of(definition));
        let unused: Vec<String> = root
            .entries(section)
            .filter(|(_, definition)| is_unused(*definition))
            .map(|(name, _)| name.into())
            .collect();
        if unused.is_empty() {
            continue;
        }
        note_unused(section, &unused, changes);
        let unused: HashSet<String> = unused.into_iter().collect();
        let keywords = editable.keywords("")?;
        let definitions = keywords.get_mut(section).and_then(Value::as_object_mut)?;
        definitions.retain(|name, _| !unused.contains(name));
        if definitions.is_empty() {
            keywords.shift_remove(section);
        }
    }
    Some(())
}

pub fn note_unused(section: &str, names: &[impl AsRef<str>], changes: &mut Changes) {
    if !names.is_empty() {
        let what = count(names.len(), "unused definition");
        changes.note("", format!("has {what} in {section}: left out ({})", some_of(names, 3)));
    }
}

/// The root's definitions that a reference leads to or into. `None` if a dynamic reference makes that uncertain.
fn used_definitions(root: Json<'_>) -> Option<HashSet<Address>> {
    let references = References::of(root);
    let containing = containing_definitions(root);
    let mut used = HashSet::new();
    let mut seen = HashSet::from([Address::of(root)]);
    let mut pending = vec![root];
    while let Some(schema) = pending.pop() {
        let is_root = Address::of(schema) == Address::of(root);
        let children = subschemas(schema).filter(|child| !is_root || !SECTIONS.contains(&&*child.keyword));
        let mut reached: Vec<Json> = children.map(|child| child.schema).collect();
        for keyword in REFERENCES {
            match references.target(schema, keyword) {
                Some(Target::Schema(target)) => reached.push(target),
                Some(Target::Ambiguous) => return None,
                _ => {}
            }
        }
        // All of a definition stays, so all that it refers to must.
        if let Some(&definition) = containing.get(&Address::of(schema)) {
            used.insert(Address::of(definition));
            reached.push(definition);
        }
        for next in reached {
            if seen.insert(Address::of(next)) {
                pending.push(next);
            }
        }
    }
    Some(used)
}

/// For each value in one of the root's definitions, that definition.
fn containing_definitions(root: Json<'_>) -> HashMap<Address, Json<'_>> {
    let mut containing = HashMap::new();
    for (_, definition) in SECTIONS.iter().flat_map(|section| root.entries(section)) {
        let mut pending = vec![definition];
        while let Some(value) = pending.pop() {
            containing.insert(Address::of(value), definition);
            pending.extend(value.members().map(|(_, member)| member).chain(value.elements()));
        }
    }
    containing
}
