//! Applies a host's edits to an input schema.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::{Impact, flatten::flatten, normalize::normalize_schema, reduce::reduce};
use crate::{
    hosts::{
        portability::accepts_property_name,
        profile::{Effect, Host, SchemaEdit, Trigger},
    },
    support::json::Json,
};

pub(super) type Keywords = Map<String, Value>;

pub(super) const COMBINATORS: [&str; 3] = ["anyOf", "oneOf", "allOf"];
const CONDITIONALS: [&str; 4] = ["not", "if", "then", "else"];

/// Gemini CLI's own words, which its model gets with every tool.
const WAIT_DESCRIPTION: &str = "Set to true to wait for all previously requested tools in this turn to complete before \
    starting. Set to false (or omit) to run in parallel. Use true when this tool depends on the output of previous tools.";

pub(super) struct Edited {
    pub parameters: Value,
    /// What the host puts before the tool's description.
    pub preface: String,
}

/// `None` if the host drops the tool for its schema.
pub(super) fn edit(host: Host, schema: Option<Json<'_>>, impacts: &mut Vec<Impact>) -> Option<Edited> {
    let mut root = match schema.map(Json::to_value) {
        Some(Value::Object(root)) => root,
        _ => Keywords::new(),
    };
    if host.does(|facts| facts.normalizes_text) {
        normalize_schema(&mut root, impacts);
    }
    let mut preface = String::new();
    for edit in host.schema_edits() {
        match edit {
            SchemaEdit::AddProperties => add_properties(&mut root),
            SchemaEdit::AddWaitParameter => add_wait_parameter(&mut root),
            SchemaEdit::CloseRoot => close_root(&mut root, impacts),
            SchemaEdit::DropDialect => root.retain(|keyword, _| keyword != "$schema"),
            SchemaEdit::DropNulls => root.retain(|_, value| !value.is_null()),
            SchemaEdit::FlattenRoot => preface = flatten(&mut root, impacts),
            SchemaEdit::InferRootType => infer_root_type(&mut root),
            SchemaEdit::StripRoot => strip_root(&mut root, impacts),
            SchemaEdit::UseNullable => use_nullable(&mut root),
            SchemaEdit::Validate => {
                if let Some(trigger) = refusal(&root) {
                    impacts.push(Impact::new(trigger, Effect::LosesTool));
                    return None;
                }
            }
            SchemaEdit::Reduce { max_bytes } => root = reduce(&root, max_bytes, impacts)?,
        }
    }
    Some(Edited { parameters: root.into(), preface })
}

/// Claude Code does not check the rest of a schema that declares another dialect.
fn refusal(root: &Keywords) -> Option<Trigger> {
    if !property_names(root).into_iter().all(accepts_property_name) {
        return Some(Trigger::PropertyName);
    }
    let is_older = root.get("$schema").and_then(Value::as_str).is_some_and(is_older_dialect);
    if is_older || jsonschema::draft202012::meta::is_valid(&root.clone().into()) {
        return None;
    }
    Some(Trigger::InvalidSchema)
}

pub(super) fn is_older_dialect(uri: &str) -> bool {
    !uri.contains("2020-12")
}

fn add_properties(root: &mut Keywords) {
    if root.get("properties").is_none_or(Value::is_null) {
        root.insert("properties".to_owned(), json!({}));
    }
}

fn add_wait_parameter(root: &mut Keywords) {
    if let Some(Value::Object(properties)) = root.get_mut("properties") {
        properties.insert("wait_for_previous".to_owned(), json!({"type": "boolean", "description": WAIT_DESCRIPTION}));
    }
}

fn infer_root_type(root: &mut Keywords) {
    let mut hints = ["properties", "required", "additionalProperties"].iter().chain(&COMBINATORS);
    if hints.any(|keyword| root.contains_key(*keyword)) {
        root.entry("type").or_insert("object".into());
    }
}

fn strip_root(root: &mut Keywords, impacts: &mut Vec<Impact>) {
    let before = root.len();
    root.retain(|keyword, _| !COMBINATORS.contains(&keyword.as_str()) && !CONDITIONALS.contains(&keyword.as_str()));
    if root.len() < before {
        impacts.push(Impact::new(Trigger::RootCombinator, Effect::Changes));
    }
}

/// Gemini CLI does this to every object in the schema, even to one that is data.
fn use_nullable(object: &mut Keywords) {
    if let Some(Value::Array(types)) = object.get("type")
        && let [first, second] = types.as_slice()
        && (first == "null" || second == "null")
    {
        let other = if first == "null" { second } else { first };
        object.insert("type".to_owned(), other.clone());
        object.insert("nullable".to_owned(), true.into());
    }
    for value in object.values_mut() {
        use_nullable_within(value);
    }
}

fn use_nullable_within(value: &mut Value) {
    match value {
        Value::Object(object) => use_nullable(object),
        Value::Array(elements) => {
            for element in elements {
                use_nullable_within(element);
            }
        }
        _ => {}
    }
}

fn close_root(root: &mut Keywords, impacts: &mut Vec<Impact>) {
    let before = root.insert("additionalProperties".to_owned(), false.into());
    let is_undeclared = |name: &str| root.get("properties").is_none_or(|properties| properties.get(name).is_none());
    let needs_undeclared = |schema: &Keywords| required_names(schema).into_iter().any(is_undeclared);
    let has_undeclared = |schema: &Keywords| property_names(schema).into_iter().any(is_undeclared);

    let mut parts = arms(root, "allOf");
    parts.push(resolve(root, root));
    let unions = [arms(root, "anyOf"), arms(root, "oneOf")];
    let is_blocked = |union: &Vec<&Keywords>| !union.is_empty() && union.iter().copied().all(needs_undeclared);
    if parts.iter().copied().any(needs_undeclared) || unions.iter().any(is_blocked) {
        impacts.push(Impact::new(Trigger::UnsatisfiableRoot, Effect::FailsCall));
    } else if parts.into_iter().chain(unions.into_iter().flatten()).any(has_undeclared) {
        impacts.push(Impact::new(Trigger::RootCombinator, Effect::Changes));
    } else if before.is_some_and(|allowed| allowed != false) {
        impacts.push(Impact::new(Trigger::ExtraArguments, Effect::Omits));
    }
}

/// The arms of one of the root's combinators, each after its `$ref`.
pub(super) fn arms<'a>(root: &'a Keywords, combinator: &str) -> Vec<&'a Keywords> {
    static EMPTY: LazyLock<Keywords> = LazyLock::new(Keywords::new);
    let Some(Value::Array(arms)) = root.get(combinator) else { return Vec::new() };
    arms.iter().map(|arm| resolve(root, arm.as_object().unwrap_or(&EMPTY))).collect()
}

/// The definition that a schema refers to, or else the schema itself.
fn resolve<'a>(root: &'a Keywords, schema: &'a Keywords) -> &'a Keywords {
    let definition = Definition::referred_to_by(schema).and_then(|definition| definition.find(root));
    definition.and_then(Value::as_object).unwrap_or(schema)
}

pub(super) fn required_names(schema: &Keywords) -> Vec<&str> {
    let Some(Value::Array(names)) = schema.get("required") else { return Vec::new() };
    names.iter().filter_map(Value::as_str).collect()
}

pub(super) fn property_names(schema: &Keywords) -> Vec<&str> {
    let Some(Value::Object(properties)) = schema.get("properties") else { return Vec::new() };
    properties.keys().map(String::as_str).collect()
}

pub(super) const DEFINITION_TABLES: [&str; 2] = ["$defs", "definitions"];

/// An entry of the root's `$defs` or `definitions`. Hosts follow no other kind of reference.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Definition {
    pub table: &'static str,
    pub name: String,
}

impl Definition {
    /// The definition that a schema's `$ref` points to, or into.
    pub fn referred_to_by(schema: &Keywords) -> Option<Self> {
        let fragment = schema.get("$ref")?.as_str()?.strip_prefix("#/")?;
        let pointer = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
        let mut steps = pointer.split('/');
        let first = steps.next()?;
        let table = DEFINITION_TABLES.into_iter().find(|table| *table == first)?;
        Some(Self { table, name: steps.next()?.replace("~1", "/").replace("~0", "~") })
    }

    pub fn find<'a>(&self, root: &'a Keywords) -> Option<&'a Value> {
        root.get(self.table)?.get(&self.name)
    }
}
