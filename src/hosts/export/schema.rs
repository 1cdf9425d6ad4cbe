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

/// The schemas that `pick` takes, inner ones first, since changing an outer one may move them.
fn find<'a, T>(root: Json<'a>, mut pick: impl FnMut(Json<'a>) -> Option<T>) -> Vec<(String, T)> {
    let mut found = Vec::new();
    walk(root, "", &mut |pointer, schema| found.extend(pick(schema).map(|picked| (pointer.to_owned(), picked))));
    found.reverse();
    found
}

/// Zod refers to where a type first appeared. Where that place is about to move, the type is copied to `$defs`.
pub fn anchor_references(editable: &mut EditableSchema, api: Api, changes: &mut Changes) -> Option<()> {
    let will_move = |reference: &str| {
        let steps: Vec<&str> = reference.split('/').collect();
        let is_in_tuple = steps.windows(2).any(|pair| pair[0] == "items" && pair[1].parse::<usize>().is_ok());
        let is_in_old_keyword = steps.iter().any(|step| ["additionalItems", "dependencies"].contains(step));
        match steps[..] {
            ["#", "properties", name, ..] if api == Api::Anthropic && !accepts_property_name(name) => true,
            ["#", first, ..] => is_in_tuple || is_in_old_keyword || NOT_AT_THE_ROOT.contains(&first),
            _ => false,
        }
    };
    let text = editable.text()?;
    let references = References::of(text.view());
    let moving = find(text.view(), |schema| {
        let reference = schema.get_str("$ref").filter(|reference| will_move(reference))?;
        Some((reference, references.follow(schema)?))
    });
    let taken = HashSet::<_>::from_iter(text.view().entries("$defs").map(|(name, _)| name));
    let mut names = (1..).map(|number| format!("moved{number}")).filter(|name| !taken.contains(&**name));
    let mut anchors = IndexMap::new();
    for (pointer, (reference, target)) in moving {
        if anchors.len() == MAX_ANCHORED && !anchors.contains_key(&Address::of(target)) {
            continue;
        }
        let (name, _) =
            anchors.entry(Address::of(target)).or_insert_with(|| (names.next().unwrap_or_default(), reference));
        let copy = format!("#/$defs/{name}");
        changes.note(&pointer, format!("refers to a place that moves: it now refers to a copy, {copy}"));
        editable.keywords(&pointer).map(|schema| schema.insert("$ref".to_owned(), copy.into()));
    }
    // The copies are taken now, so that the references in them are the new ones.
    let mut copy_of = |reference: &str| editable.edit(&percent_decode_str(&reference[1..]).decode_utf8_lossy()).cloned();
    for (name, copy) in Vec::from_iter(anchors.into_values().map(|(name, reference)| (name, copy_of(&reference)))) {
        let root = editable.edit("")?;
        if !root["$defs"].is_object() {
            root["$defs"] = json!({});
        }
        root["$defs"][name] = copy.unwrap_or(json!({}));
    }
    Some(())
}

pub fn drop_dangling(editable: &mut EditableSchema, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    let references = References::of(text.view());
    let dangling = |schema| references.target(schema, "$ref").filter(|target| target.schema().is_none());
    for (pointer, _) in find(text.view(), dangling) {
        editable.keywords(&pointer).map(|schema| schema.shift_remove("$ref"));
        changes.note(&pointer, "has a $ref that points to nothing: dropped");
    }
    Some(())
}

/// The APIs read 2020-12, whatever a schema declares.
pub fn modernise(editable: &mut EditableSchema, changes: &mut Changes) -> Option<()> {
    let text = editable.text()?;
    let dialect = text.get("$schema").filter(|name| !name.plain().contains("2020-12"));
    if let Some(name) = dialect {
        changes.note("", format!("declares {}: written as 2020-12", preview(name.text(), 80)));
    }
    let is_old = |schema: Json| {
        schema.members().any(|(keyword, value)| match &*keyword {
            "items" => value.is(Kind::Array),
            "exclusiveMinimum" | "exclusiveMaximum" => value.is(Kind::Boolean),
            "dependencies" => value.is(Kind::Object),
            "$id" => value.plain().starts_with('#'),
            _ => false,
        })
    };
    for (pointer, ()) in find(text.view(), |schema| is_old(schema).then_some(())) {
        if let Some(schema) = editable.keywords(&pointer) {
            respell(schema, |change| changes.note(&pointer, change));
        }
    }
    Some(())
}

fn respell(schema: &mut Map<String, Value>, mut note: impl FnMut(&str)) {
    if let Some(tuple) = schema.get_mut("items").filter(|items| items.is_array()).map(Value::take) {
        let rest = schema.shift_remove("additionalItems").unwrap_or(json!({}));
        schema.extend([("prefixItems".to_owned(), tuple), ("items".to_owned(), rest)]);
        note("has a list as its items: written as prefixItems");
    }
    for (exclusive, bound) in EXCLUSIVE_BOUNDS {
        if let Some(is_on) = schema.get(exclusive).and_then(Value::as_bool) {
            schema.shift_remove(exclusive);
            let limit = is_on.then(|| schema.shift_remove(bound)).flatten();
            schema.extend(limit.map(|limit| (exclusive.to_owned(), limit)));
            note(&format!("has a boolean {exclusive}: written as one bound"));
        }
    }
    if let Some(dependencies) = schema.get_mut("dependencies").and_then(Value::as_object_mut).map(std::mem::take) {
        schema.shift_remove("dependencies");
        let (names, schemas): (Map<_, _>, Map<_, _>) = dependencies.into_iter().partition(|(_, one)| one.is_array());
        let split = [("dependentRequired", names), ("dependentSchemas", schemas)];
        for (keyword, part) in split.into_iter().filter(|(_, part)| !part.is_empty()) {
            schema.entry(keyword).or_insert(part.into());
            note(&format!("has dependencies: written as {keyword}"));
        }
    }
    if let Some(name) = schema.get("$id").and_then(|id| Some(id.as_str()?.strip_prefix('#')?.to_owned())) {
        schema.shift_remove("$id");
        // Some generators give each schema its own pointer as an `$id`, which names nothing.
        let is_anchor = !name.is_empty() && !name.starts_with('/');
        schema.extend(is_anchor.then(|| ("$anchor".to_owned(), name.into())));
        note(if is_anchor {
            "has a fragment as its $id: written as $anchor"
        } else {
            "has a pointer as its $id: dropped"
        });
    }
}
