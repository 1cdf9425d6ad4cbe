//! Rewrites a schema in 2020-12, with references that all lead somewhere.

use std::collections::HashSet;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::{Changes, editable::EditableSchema, root::NOT_AT_THE_ROOT};
use crate::{
    hosts::portability::{Api, accepts_property_name},
    schema::{Address, References, walk},
    support::{
        json::{Json, Kind},
        text::preview,
    },
};

/// How many targets are copied for references that would lose them.
const MAX_ANCHORED: usize = 100;

const EXCLUSIVE_BOUNDS: [(&str, &str); 2] = [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")];

/// The schemas that `is_wanted` takes, each with its pointer. Inner ones come first, since changing an outer one may
/// move them.
fn find<'a>(root: Json<'a>, is_wanted: impl Fn(Json<'a>) -> bool) -> Vec<(String, Json<'a>)> {
    let mut found = Vec::new();
    walk(root, "", &mut |pointer, schema| {
        if is_wanted(schema) {
            found.push((pointer.to_owned(), schema));
        }
    });
    found.reverse();
    found
}

/// Whether a later step of the export renames or removes the place that a reference points to.
fn target_will_move(reference: &str, api: Api) -> bool {
    let steps: Vec<&str> = reference.split('/').collect();
    let is_in_tuple = steps.windows(2).any(|pair| pair[0] == "items" && pair[1].parse::<usize>().is_ok());
    let is_in_old_keyword = steps.iter().any(|step| ["additionalItems", "dependencies"].contains(step));
    match steps[..] {
        ["#", "properties", name, ..] if api == Api::Anthropic && !accepts_property_name(name) => true,
        ["#", first, ..] => is_in_tuple || is_in_old_keyword || NOT_AT_THE_ROOT.contains(&first),
        _ => false,
    }
}

/// A target that is to be copied to `$defs`.
struct Anchor {
    name: String,
    /// Where it stands now.
    pointer: String,
}

/// Zod refers to where a type first appeared. Where that place is about to move, the type is copied to `$defs`.
pub fn anchor_references(editable: &mut EditableSchema, api: Api, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    let references = References::of(text.view());
    let taken: HashSet<_> = text.view().entries("$defs").map(|(name, _)| name).collect();
    let mut free_names = (1..).map(|number| format!("moved{number}")).filter(|name| !taken.contains(name.as_str()));
    let mut anchors = IndexMap::new();
    let refers_to_moving = |schema: Json| schema.get_str("$ref").is_some_and(|target| target_will_move(&target, api));
    for (pointer, schema) in find(text.view(), refers_to_moving) {
        let Some(target) = references.follow(schema).map(Address::of) else { continue };
        if !anchors.contains_key(&target) {
            if anchors.len() == MAX_ANCHORED {
                continue;
            }
            let reference = schema.get_str("$ref")?;
            let target_pointer = percent_decode_str(&reference[1..]).decode_utf8_lossy().into_owned();
            anchors.insert(target, Anchor { name: free_names.next()?, pointer: target_pointer });
        }
        let copy = format!("#/$defs/{}", anchors[&target].name);
        changes.note(&pointer, format!("refers to a place that moves: it now refers to a copy, {copy}"));
        if let Some(keywords) = editable.keywords(&pointer) {
            keywords.insert("$ref".to_owned(), copy.into());
        }
    }
    copy_to_defs(editable, anchors.into_values())
}

/// Runs after the references are rewritten, so that those inside the copies are the new ones.
fn copy_to_defs(editable: &mut EditableSchema, anchors: impl Iterator<Item = Anchor>) -> Option<()> {
    let mut copies = Vec::new();
    for anchor in anchors {
        let copy = editable.edit(&anchor.pointer).cloned().unwrap_or(json!({}));
        copies.push((anchor.name, copy));
    }
    for (name, copy) in copies {
        let root = editable.edit("")?;
        if !root["$defs"].is_object() {
            root["$defs"] = json!({});
        }
        root["$defs"][name] = copy;
    }
    Some(())
}

/// Removes each `$ref` that points to nothing.
pub fn drop_dangling(editable: &mut EditableSchema, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    let references = References::of(text.view());
    let is_dangling = |schema| references.target(schema, "$ref").is_some_and(|target| target.schema().is_none());
    for (pointer, _) in find(text.view(), is_dangling) {
        if let Some(keywords) = editable.keywords(&pointer) {
            keywords.shift_remove("$ref");
        }
        changes.note(&pointer, "has a $ref that points to nothing: dropped");
    }
    Some(())
}

/// Rewrites the keywords of older dialects, since the APIs read 2020-12 whatever a schema declares.
pub fn modernise(editable: &mut EditableSchema, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    note_dialect(text.view(), changes);
    for (pointer, _) in find(text.view(), has_old_keyword) {
        if let Some(schema) = editable.keywords(&pointer) {
            rewrite_tuple(schema, &pointer, changes);
            rewrite_exclusive_bounds(schema, &pointer, changes);
            rewrite_dependencies(schema, &pointer, changes);
            rewrite_fragment_id(schema, &pointer, changes);
        }
    }
    Some(())
}

pub fn note_dialect(root: Json<'_>, changes: &mut Changes) {
    if let Some(dialect) = root.get("$schema")
        && !dialect.plain().contains("2020-12")
    {
        changes.note("", format!("declares {}: written as 2020-12", preview(dialect.text(), 80)));
    }
}

fn has_old_keyword(schema: Json<'_>) -> bool {
    schema.members().any(|(keyword, value)| match &*keyword {
        "items" => value.is(Kind::Array),
        "exclusiveMinimum" | "exclusiveMaximum" => value.is(Kind::Boolean),
        "dependencies" => value.is(Kind::Object),
        "$id" => value.plain().starts_with('#'),
        _ => false,
    })
}

fn rewrite_tuple(schema: &mut Map<String, Value>, pointer: &str, changes: &mut Changes) {
    let Some(items @ Value::Array(_)) = schema.get_mut("items") else { return };
    let tuple = items.take();
    let rest = schema.shift_remove("additionalItems").unwrap_or(json!({}));
    schema.insert("prefixItems".to_owned(), tuple);
    schema.insert("items".to_owned(), rest);
    changes.note(pointer, "has a list as its items: written as prefixItems");
}

/// In draft 4, `exclusiveMinimum` is a flag on `minimum`. Later it is the bound itself.
fn rewrite_exclusive_bounds(schema: &mut Map<String, Value>, pointer: &str, changes: &mut Changes) {
    for (exclusive, inclusive) in EXCLUSIVE_BOUNDS {
        let Some(is_exclusive) = schema.get(exclusive).and_then(Value::as_bool) else { continue };
        schema.shift_remove(exclusive);
        if is_exclusive && let Some(bound) = schema.shift_remove(inclusive) {
            schema.insert(exclusive.to_owned(), bound);
        }
        changes.note(pointer, format!("has a boolean {exclusive}: written as one bound"));
    }
}

fn rewrite_dependencies(schema: &mut Map<String, Value>, pointer: &str, changes: &mut Changes) {
    let Some(Value::Object(dependencies)) = schema.get_mut("dependencies") else { return };
    let dependencies = std::mem::take(dependencies);
    schema.shift_remove("dependencies");
    let (names, schemas): (Map<_, _>, Map<_, _>) = dependencies.into_iter().partition(|(_, value)| value.is_array());
    for (keyword, part) in [("dependentRequired", names), ("dependentSchemas", schemas)] {
        if !part.is_empty() {
            schema.entry(keyword).or_insert(part.into());
            changes.note(pointer, format!("has dependencies: written as {keyword}"));
        }
    }
}

fn rewrite_fragment_id(schema: &mut Map<String, Value>, pointer: &str, changes: &mut Changes) {
    let Some(id) = schema.get("$id").and_then(Value::as_str) else { return };
    let Some(fragment) = id.strip_prefix('#').map(String::from) else { return };
    schema.shift_remove("$id");
    // Some generators give each schema its own pointer as an `$id`, which names nothing.
    if fragment.is_empty() || fragment.starts_with('/') {
        changes.note(pointer, "has a pointer as its $id: dropped");
    } else {
        schema.insert("$anchor".to_owned(), fragment.into());
        changes.note(pointer, "has a fragment as its $id: written as $anchor");
    }
}
