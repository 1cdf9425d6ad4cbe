//! Tools as a model API's function definitions, with an account of all that had to change.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::{
    json::{Json, JsonBuf, Kind},
    protocol::catalogue::Listing,
    rules::portability::{Api, Snag, SnagKind, accepts_property_name, snags},
    schema::{Wants, resolve, walk},
    text::{preview, quoted},
};

/// The fields of Gemini's Schema object.
const IN_GEMINI: [&str; 21] = [
    "type",
    "format",
    "title",
    "description",
    "nullable",
    "enum",
    "maxItems",
    "minItems",
    "properties",
    "required",
    "minProperties",
    "maxProperties",
    "minLength",
    "maxLength",
    "pattern",
    "example",
    "anyOf",
    "default",
    "items",
    "minimum",
    "maximum",
];
/// How many references are copied into one schema, and how deep.
const MOST_INLINED: usize = 500;
const DEEPEST: usize = 32;

pub struct Function {
    /// The tool's own name, and the one that the API gets.
    pub tool: String,
    pub name: String,
    pub definition: Value,
    pub changes: Vec<String>,
}

/// A name within the limits, that is not taken. Takes it.
fn fresh_name(
    wanted: &str,
    longest: usize,
    allows: impl Fn(usize, char) -> bool,
    taken: &mut HashSet<String>,
) -> String {
    let lead = if wanted.chars().next().is_none_or(|c| !allows(0, c) && allows(1, c)) { "_" } else { "" };
    let clean: String = lead.chars().chain(wanted.chars().map(|c| if allows(1, c) { c } else { '_' })).collect();
    let numbered = |suffix: String| format!("{}{suffix}", &clean[..clean.len().min(longest - suffix.len())]);
    // Counting from the number of names so far finds a free one at once, however many collide.
    let suffixes =
        [String::new(), "_2".to_owned()].into_iter().chain((taken.len()..).map(|number| format!("_{number}")));
    suffixes.map(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
}

pub fn functions(tools: &Listing, api: Api) -> Vec<Function> {
    // Names that are fine as they are come first, so that a mapped one never takes their place.
    let mut taken: HashSet<String> = tools.names().filter(|name| api.accepts_name(name)).map(String::from).collect();
    let mut seen = HashSet::new();
    let mut functions: Vec<Function> = Vec::new();
    for (tool, item) in tools.named() {
        if !seen.insert(tool.clone()) {
            functions
                .iter_mut()
                .rfind(|function| function.tool == tool)
                .into_iter()
                .for_each(|first| first.changes.push("a second tool of this name is left out".to_owned()));
            continue;
        }
        let name = if api.accepts_name(&tool) {
            tool.to_string()
        } else {
            fresh_name(&tool, api.longest_name(), |at, c| api.allows_in_name(at, c), &mut taken)
        };
        let mut changes: Vec<String> =
            (name != tool).then(|| format!("renamed to {name}, as {} requires", api.name())).into_iter().collect();
        let schema = parameters(item.get("inputSchema"), api, &mut changes);
        let mut function = json!({ "name": name });
        if let Some(description) = item.get_str("description").or_else(|| item.get_str("title")) {
            function["description"] = description.into();
        }
        // Gemini refuses an object with no properties, and wants the member left out.
        if api != Api::Gemini || schema["properties"] != json!({}) {
            function[if api == Api::Anthropic { "input_schema" } else { "parameters" }] = schema;
        }
        let definition = if api == Api::Openai { json!({"type": "function", "function": function}) } else { function };
        functions.push(Function { tool: tool.into(), name, definition, changes });
    }
    functions
}

/// The value of a request's `tools` member.
pub fn tools_member(functions: &[Function], api: Api) -> Value {
    let definitions: Vec<&Value> = functions.iter().map(|function| &function.definition).collect();
    if api == Api::Gemini && !definitions.is_empty() {
        json!([{ "functionDeclarations": definitions }])
    } else {
        json!(definitions)
    }
}

fn parameters(schema: Option<Json<'_>>, api: Api, changes: &mut Vec<String>) -> Value {
    let Some(source) = schema.filter(|schema| schema.is(Kind::Object)) else {
        changes.push("it has no usable inputSchema, so it is given no parameters".to_owned());
        return json!({"type": "object", "properties": {}});
    };
    let mut tree = source.to_value();
    // Inner schemas first, since mending an outer one may move them.
    for snag in snags(source).iter().rev().filter(|snag| snag.kind.refused_by(api)) {
        if let Some(remedy) = tree.pointer_mut(&snag.pointer).and_then(|place| mend(place, snag)) {
            changes.push(format!("inputSchema{} {}: {remedy}", preview(&snag.pointer, 120), snag.detail));
        }
    }
    walk(source, "", &mut |pointer, schema| {
        let is_dangling = schema.get_str("$ref").is_some_and(|reference| resolve(source, &reference).is_none());
        let Some(Value::Object(place)) = tree.pointer_mut(pointer) else { return };
        if is_dangling && place.shift_remove("$ref").is_some() {
            changes.push(format!("inputSchema{} has a $ref that points to nothing: dropped", preview(pointer, 120)));
        }
    });
    flatten_root(&mut tree, changes);
    modernise(&mut tree, changes);
    match api {
        Api::Gemini => Gemini { root: &tree, inlined: Vec::new(), budget: MOST_INLINED, changes }.convert(&tree, "", 0),
        Api::Anthropic => rename_properties(tree, changes),
        Api::Openai => tree,
    }
}

/// Mends one snag in place, and says how. Those of the root are left to the functions below.
fn mend(place: &mut Value, snag: &Snag) -> Option<String> {
    if snag.kind == SnagKind::BooleanSchema {
        let was_true = std::mem::replace(place, json!({})) == true;
        return Some(if was_true { "written as {}" } else { "written as {}, which no longer forbids it" }.to_owned());
    }
    let schema = place.as_object_mut()?;
    let keyword = &*snag.keyword;
    let remedy = match (snag.kind, keyword) {
        (SnagKind::RootCombinator | SnagKind::PropertyName, _) => return None,
        (SnagKind::ArrayWithoutItems | SnagKind::ObjectWithoutProperties, _) => {
            schema.insert(keyword.to_owned(), json!({}));
            "added, empty"
        }
        (_, "type") => {
            let (nulls, types): (Vec<Value>, Vec<Value>) =
                schema.shift_remove(keyword)?.as_array()?.iter().cloned().partition(|name| name == "null");
            schema.extend((!nulls.is_empty()).then(|| ("nullable".to_owned(), json!(true))));
            schema.extend([match &types[..] {
                [one] => ("type".to_owned(), one.clone()),
                _ => ("anyOf".to_owned(), types.iter().map(|name| json!({ "type": name })).collect()),
            }]);
            "written with nullable or anyOf"
        }
        (_, "const") if schema[keyword].is_string() => {
            let only = schema.shift_remove(keyword)?;
            schema.extend([("enum".to_owned(), json!([only])), ("type".to_owned(), json!("string"))]);
            "written as an enum"
        }
        (SnagKind::ExternalRef, _) => schema.shift_remove(keyword).map(|_| "dropped")?,
        _ => {
            let said = format!(
                "{} ({keyword}: {})",
                schema.get("description").and_then(Value::as_str).unwrap_or_default(),
                schema.get(keyword)?
            );
            schema.shift_remove(keyword);
            schema.insert("description".to_owned(), said.trim_start().into());
            "moved to the description, where it is not enforced"
        }
    };
    Some(remedy.to_owned())
}

/// Every API wants a plain object at the root.
fn flatten_root(tree: &mut Value, changes: &mut Vec<String>) {
    let present: Vec<&str> = ["anyOf", "oneOf", "allOf", "not", "enum", "$ref"]
        .into_iter()
        .filter(|keyword| tree.get(keyword).is_some())
        .collect();
    if let Some(source) = (!present.is_empty()).then(|| JsonBuf::parse(tree.to_string()).ok()).flatten() {
        let wants = Wants::of(Some(source.view()));
        let properties = wants.properties();
        let merged = |name: &str| {
            let forms: indexmap::IndexMap<String, Value> = wants
                .schemas()
                .filter_map(|arm| arm.at(&["properties", name]))
                .map(|form| (form.canonical(), form.to_value()))
                .collect();
            let mut forms: Vec<Value> = forms.into_values().collect();
            if forms.len() > 1 { json!({ "anyOf": forms }) } else { forms.pop().unwrap_or(json!({})) }
        };
        tree["properties"] =
            properties.iter().map(|property| (property.name.to_string(), merged(&property.name))).collect();
        tree["required"] =
            properties.iter().filter(|property| property.is_required).map(|property| &*property.name).collect();
        present.iter().for_each(|keyword| _ = tree.as_object_mut().map(|root| root.shift_remove(*keyword)));
        changes.push(format!(
            "inputSchema has {} at its root: its properties are merged into one object, and which go together is lost",
            present.join(" and ")
        ));
    }
    if tree["type"] != "object" {
        tree["type"] = "object".into();
        changes.push("inputSchema is not of type object: it is now".to_owned());
    }
    if !tree["properties"].is_object() {
        tree["properties"] = json!({});
    }
}

/// The APIs read 2020-12, whatever a schema declares.
fn modernise(tree: &mut Value, changes: &mut Vec<String>) {
    let dialect = tree.as_object_mut().and_then(|root| root.shift_remove("$schema"));
    changes.extend(
        dialect
            .filter(|name| !name.as_str().is_some_and(|name| name.contains("2020-12")))
            .map(|name| format!("inputSchema declares {}: written as 2020-12", preview(name.to_string(), 80))),
    );
    let Ok(source) = JsonBuf::parse(tree.to_string()) else { return };
    let mut pointers = Vec::new();
    walk(source.view(), "", &mut |pointer, _| pointers.push(pointer.to_owned()));
    for pointer in pointers.iter().rev() {
        let Some(Value::Object(schema)) = tree.pointer_mut(pointer) else { continue };
        if let Some(tuple) = schema.get("items").filter(|items| items.is_array()).cloned() {
            let rest = schema.shift_remove("additionalItems").unwrap_or(json!({}));
            schema.extend([("prefixItems".to_owned(), tuple), ("items".to_owned(), rest)]);
            changes
                .push(format!("inputSchema{} has a list as its items: written as prefixItems", preview(pointer, 120)));
        }
        for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
            if let Some(is_on) = schema.get(exclusive).and_then(Value::as_bool) {
                schema.shift_remove(exclusive);
                let limit = is_on.then(|| schema.shift_remove(bound)).flatten();
                schema.extend(limit.map(|limit| (exclusive.to_owned(), limit)));
            }
        }
    }
}

fn rename_properties(mut tree: Value, changes: &mut Vec<String>) -> Value {
    let properties = tree["properties"].as_object_mut().map(std::mem::take).unwrap_or_default();
    let mut taken: HashSet<String> = properties.keys().filter(|name| accepts_property_name(name)).cloned().collect();
    for (name, schema) in properties {
        let allows = |_, c: char| accepts_property_name(c.encode_utf8(&mut [0; 4]));
        let new = if accepts_property_name(&name) { name.clone() } else { fresh_name(&name, 64, allows, &mut taken) };
        if new != name {
            tree.get_mut("required")
                .and_then(Value::as_array_mut)
                .into_iter()
                .flatten()
                .filter(|required| **required == name)
                .for_each(|required| *required = new.clone().into());
            changes.push(format!("the parameter {} is renamed to {new}; map it back before a call", quoted(&name)));
        }
        tree["properties"][new] = schema;
    }
    tree
}

/// Copies a schema into Gemini's subset, which has no references.
struct Gemini<'a> {
    root: &'a Value,
    /// The references that are being copied, so that recursion is seen.
    inlined: Vec<&'a str>,
    budget: usize,
    changes: &'a mut Vec<String>,
}

impl<'a> Gemini<'a> {
    fn note(&mut self, pointer: &str, change: &str) {
        self.changes.push(format!("inputSchema{} {change}", preview(pointer, 120)));
    }

    fn convert(&mut self, schema: &'a Value, pointer: &str, depth: usize) -> Value {
        let mut converted = Map::new();
        self.add(&mut converted, schema, pointer, depth);
        if converted.get("enum").is_some() {
            converted.entry("type").or_insert(json!("string"));
        }
        if converted.get("type").is_none() && converted.get("anyOf").is_none() {
            let (kind, guess) = [("properties", "object"), ("items", "array")]
                .into_iter()
                .find(|(key, _)| converted.contains_key(*key))
                .map_or(("string", true), |(_, kind)| (kind, false));
            guess.then(|| self.note(pointer, "has no type: written as a string"));
            converted.insert("type".to_owned(), kind.into());
        }
        if converted.get("type").is_some_and(|kind| kind == "array") && !converted.contains_key("items") {
            converted.insert("items".to_owned(), self.convert(&Value::Null, &format!("{pointer}/items"), depth + 1));
        }
        let declared = converted
            .get("properties")
            .and_then(Value::as_object)
            .map(|properties| properties.keys().cloned().collect::<HashSet<_>>())
            .unwrap_or_default();
        converted
            .get_mut("required")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|names| names.retain(|name| name.as_str().is_some_and(|name| declared.contains(name))));
        converted.into()
    }

    fn add(&mut self, converted: &mut Map<String, Value>, schema: &'a Value, pointer: &str, depth: usize) {
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let inner = format!("{pointer}/{keyword}");
            match (&**keyword, value) {
                ("$ref", Value::String(reference)) => self.inline(converted, reference, pointer, depth),
                ("allOf", Value::Array(parts)) => {
                    parts.iter().for_each(|part| self.add(converted, part, pointer, depth + 1))
                }
                ("anyOf" | "oneOf", Value::Array(arms)) => {
                    let (nulls, others): (Vec<&Value>, Vec<&Value>) =
                        arms.iter().partition(|arm| arm["type"] == "null");
                    converted.extend((!nulls.is_empty()).then(|| ("nullable".to_owned(), json!(true))));
                    match others[..] {
                        [only] => self.add(converted, only, pointer, depth + 1),
                        _ => {
                            _ = converted.insert(
                                "anyOf".to_owned(),
                                others
                                    .iter()
                                    .enumerate()
                                    .map(|(at, arm)| self.convert(arm, &format!("{inner}/{at}"), depth + 1))
                                    .collect(),
                            )
                        }
                    }
                    (keyword == "oneOf" || !nulls.is_empty())
                        .then(|| self.note(pointer, &format!("has {keyword}: written with nullable or anyOf")));
                }
                ("properties", Value::Object(properties)) => {
                    let all: Vec<_> = properties
                        .iter()
                        .map(|(name, property)| {
                            (name.clone(), self.convert(property, &format!("{inner}/{name}"), depth + 1))
                        })
                        .collect();
                    converted
                        .entry("properties")
                        .or_insert(json!({}))
                        .as_object_mut()
                        .into_iter()
                        .zip([all])
                        .for_each(|(known, all)| known.extend(all));
                }
                ("required", Value::Array(names)) => converted
                    .entry("required")
                    .or_insert(json!([]))
                    .as_array_mut()
                    .into_iter()
                    .for_each(|known| known.extend(names.clone())),
                ("items", _) => _ = converted.insert("items".to_owned(), self.convert(value, &inner, depth + 1)),
                ("$defs" | "definitions", _) => {}
                (known, _) if IN_GEMINI.contains(&known) => _ = converted.insert(keyword.clone(), value.clone()),
                _ => self.note(pointer, &format!("has {}: dropped", preview(keyword, 60))),
            }
        }
    }

    fn inline(&mut self, converted: &mut Map<String, Value>, reference: &'a str, pointer: &str, depth: usize) {
        let target = reference.strip_prefix('#').and_then(|target| self.root.pointer(target));
        match target.filter(|_| !self.inlined.contains(&reference) && self.budget > 0 && depth < DEEPEST) {
            Some(target) => {
                self.budget -= 1;
                self.inlined.push(reference);
                self.note(pointer, "has a $ref: its target is copied in");
                self.add(converted, target, pointer, depth + 1);
                self.inlined.pop();
            }
            None => {
                converted
                    .entry("type")
                    .or_insert(target.and_then(|target| target.get("type")).cloned().unwrap_or(json!("object")));
                self.note(pointer, "has a $ref that recurses or cannot be copied in: only its type is kept");
            }
        }
    }
}
