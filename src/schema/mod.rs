//! JSON Schema: reading what a schema wants, and validating against one with bounded work.

pub mod arguments;
mod compiler;
mod constraints;
mod cost;
mod defect;
mod dialect;
mod instance;
mod link;
mod references;
mod repair;
mod validate;

use std::borrow::Cow;

pub use constraints::{Constraints, Property, Type};
pub use cost::has_too_long_pointers;
pub use defect::{SchemaDefect, SchemaDefectKind};
pub use dialect::is_valid_in_an_older_dialect;
pub use references::{REFERENCES, References, Target};
pub use validate::Checker;

use crate::support::{
    json::{Json, Kind},
    text::preview,
};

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

/// Tells a value from all others in its document, even from those with the same text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address(usize);

impl Address {
    pub fn of(value: Json<'_>) -> Self {
        Self(value.text().as_ptr().addr())
    }
}

fn is_schema(value: Json<'_>) -> bool {
    matches!(value.kind(), Kind::Object | Kind::Boolean)
}

/// Whether a keyword's value is made of schemas.
pub fn holds_schemas(keyword: &str) -> bool {
    NAMED.contains(&keyword) || UNNAMED.contains(&keyword)
}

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
        let mut pointer = parent.to_owned();
        self.append_to(&mut pointer);
        pointer
    }

    fn append_to(&self, pointer: &mut String) {
        pointer.extend(["/", &self.keyword]);
        match &self.name {
            Some(name) if name.contains(['~', '/']) => {
                pointer.extend(["/", &name.replace('~', "~0").replace('/', "~1")])
            }
            Some(name) => pointer.extend(["/", name]),
            None => {}
        }
    }
}

/// The schemas directly inside one. Data, such as `default` and `enum`, is not entered.
pub fn subschemas(schema: Json<'_>) -> impl Iterator<Item = Subschema<'_>> {
    let children = schema.members().filter(|(keyword, _)| holds_schemas(keyword)).flat_map(|(keyword, value)| {
        let is_named = NAMED.contains(&&*keyword);
        let named = is_named.then(|| value.members().map(|(name, schema)| (Some(name), schema)));
        let listed =
            (!is_named).then(|| value.elements().enumerate().map(|(at, one)| (Some(at.to_string().into()), one)));
        let all =
            named.into_iter().flatten().chain(listed.into_iter().flatten()).chain((!is_named).then_some((None, value)));
        all.map(move |(name, schema)| Subschema { keyword: keyword.clone(), name, schema })
    });
    children.filter(|child| is_schema(child.schema))
}

/// Visits a schema and all that lie inside it, each with its JSON Pointer. References are not followed.
pub fn walk<'a>(schema: Json<'a>, pointer: &str, visit: &mut impl FnMut(&str, Json<'a>)) {
    // One buffer serves all, or a long name would be copied for each schema under it.
    fn descend<'a>(schema: Json<'a>, pointer: &mut String, visit: &mut impl FnMut(&str, Json<'a>)) {
        visit(pointer, schema);
        let length = pointer.len();
        for child in subschemas(schema) {
            child.append_to(pointer);
            descend(child.schema, pointer, visit);
            pointer.truncate(length);
        }
    }
    descend(schema, &mut pointer.to_owned(), visit);
}

/// The schemas of an array's first elements, one each, and the schema of the rest, in the spelling of any dialect.
pub fn elements_of(schema: Json<'_>) -> (impl Iterator<Item = Json<'_>>, Option<Json<'_>>) {
    let rest = schema.get("items").and_then(|items| match items.kind() {
        Kind::Array => schema.get("additionalItems"),
        _ => Some(items),
    });
    (schema.items("prefixItems").chain(schema.items("items")), rest)
}

/// The path to a member, as an argument is typed.
pub fn member_path(parent: &str, name: &str) -> String {
    format!("{parent}{}{}", if parent.is_empty() { "" } else { "." }, preview(name, 60))
}

fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}
