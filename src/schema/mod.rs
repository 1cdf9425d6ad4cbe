//! JSON Schema: reading what a schema wants, and validating against one with bounded work.

mod instance;
mod repair;
mod validate;
mod wants;

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

pub use repair::{Flaw, FlawKind};
pub use validate::{Checker, Violation};
pub use wants::{Property, Type, Wants};

use crate::json::{Json, Kind};

/// Keywords whose value maps names to schemas.
const NAMED: [&str; 6] =
    ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];

/// Keywords whose value is a schema or a list of schemas.
const UNNAMED: [&str; 16] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "contentSchema",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
];

/// A schema directly inside another.
pub struct Subschema<'a> {
    pub keyword: Cow<'a, str>,
    /// Its name or position under the keyword.
    pub name: Option<Cow<'a, str>>,
    pub schema: Json<'a>,
}

impl Subschema<'_> {
    /// The JSON Pointer to this schema, given the one to its parent.
    pub fn pointer(&self, parent: &str) -> String {
        let name = self.name.as_deref().map(|name| format!("/{}", escape(name))).unwrap_or_default();
        format!("{parent}/{}{name}", self.keyword)
    }
}

/// The schemas directly inside one. Data, such as `default` and `enum`, is not entered.
pub fn subschemas(schema: Json<'_>) -> impl Iterator<Item = Subschema<'_>> {
    let children = schema.members().flat_map(|(keyword, value)| {
        let (is_named, is_unnamed) = (NAMED.contains(&&*keyword), UNNAMED.contains(&&*keyword));
        let named = is_named.then(|| value.members().map(|(name, schema)| (Some(name), schema)));
        let listed =
            is_unnamed.then(|| value.elements().enumerate().map(|(at, one)| (Some(at.to_string().into()), one)));
        let all =
            named.into_iter().flatten().chain(listed.into_iter().flatten()).chain(is_unnamed.then_some((None, value)));
        all.map(move |(name, schema)| Subschema { keyword: keyword.clone(), name, schema })
    });
    children.filter(|child| matches!(child.schema.kind(), Kind::Object | Kind::Boolean))
}

/// Visits a schema and all that lie inside it, each with its JSON Pointer. References are not followed.
pub fn walk<'a>(schema: Json<'a>, pointer: &str, visit: &mut impl FnMut(&str, Json<'a>)) {
    // One buffer serves all, or a long name would be copied for each schema under it.
    fn descend<'a>(schema: Json<'a>, pointer: &mut String, visit: &mut impl FnMut(&str, Json<'a>)) {
        visit(pointer, schema);
        let length = pointer.len();
        for child in subschemas(schema) {
            pointer.push_str(&child.pointer(""));
            descend(child.schema, pointer, visit);
            pointer.truncate(length);
        }
    }
    descend(schema, &mut pointer.to_owned(), visit);
}

/// Whoever keeps each subschema's pointer must ask first: a long name over many of them would fill the memory.
pub fn has_too_long_pointers(schema: Json<'_>) -> bool {
    const MOST_BYTES: usize = 32 << 20;
    let mut bytes = 0usize;
    walk(schema, "", &mut |pointer, _| bytes = bytes.saturating_add(pointer.len()));
    bytes > MOST_BYTES
}

fn escape(name: &str) -> String {
    name.replace('~', "~0").replace('/', "~1")
}

fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// The JSON Pointer in a reference such as `#/$defs/Item`.
fn local_pointer(reference: &str) -> Option<Cow<'_, str>> {
    let fragment = reference.strip_prefix('#').filter(|fragment| fragment.is_empty() || fragment.starts_with('/'))?;
    percent_decode_str(fragment).decode_utf8().ok()
}

/// Follows a reference within the document. Nothing is ever fetched.
pub fn resolve<'a>(root: Json<'a>, reference: &str) -> Option<Json<'a>> {
    if let Some(pointer) = local_pointer(reference) {
        return steps(&pointer)
            .try_fold(root, |value, step| value.member(&step).or_else(|| value.elements().nth(step.parse().ok()?)));
    }
    let mut found = None;
    walk(root, "", &mut |_, schema| {
        let is_anchor =
            reference.strip_prefix('#').is_some_and(|name| schema.get_str("$anchor").as_deref() == Some(name));
        if is_anchor || schema.get_str("$id").as_deref() == Some(reference) {
            found.get_or_insert(schema);
        }
    });
    found
}

/// Whether a schema that names no dialect is valid as draft-07 or draft-04.
pub fn is_valid_in_an_older_dialect(schema: Json<'_>) -> bool {
    let tree = schema.to_value();
    jsonschema::draft7::meta::is_valid(&tree) || jsonschema::draft4::meta::is_valid(&tree)
}
