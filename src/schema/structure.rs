//! Where the schemas inside a schema are, and how a place in one is named.

use std::borrow::Cow;

use crate::support::{
    json::{Json, Kind},
    text::preview,
};

/// Keywords whose value maps names to schemas.
pub(super) const NAMED_SUBSCHEMAS: [&str; 6] =
    ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies"];

/// Keywords whose value is a schema or a list of schemas.
pub(super) const UNNAMED_SUBSCHEMAS: [&str; 16] = [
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

    pub(super) fn as_usize(self) -> usize {
        self.0
    }
}

pub(super) fn is_schema(value: Json<'_>) -> bool {
    matches!(value.kind(), Kind::Object | Kind::Boolean)
}

/// Whether a keyword's value is made of schemas.
pub fn holds_schemas(keyword: &str) -> bool {
    NAMED_SUBSCHEMAS.contains(&keyword) || UNNAMED_SUBSCHEMAS.contains(&keyword)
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
        pointer.push('/');
        pointer.push_str(&self.keyword);
        let Some(name) = &self.name else { return };
        pointer.push('/');
        if name.contains(['~', '/']) {
            pointer.push_str(&name.replace('~', "~0").replace('/', "~1"));
        } else {
            pointer.push_str(name);
        }
    }
}

/// The schemas directly inside one. Data, such as `default` and `enum`, is not entered.
pub fn subschemas(schema: Json<'_>) -> impl Iterator<Item = Subschema<'_>> {
    let mut children = Vec::new();
    for (keyword, value) in schema.members() {
        if NAMED_SUBSCHEMAS.contains(&&*keyword) {
            for (name, schema) in value.members() {
                children.push(Subschema { keyword: keyword.clone(), name: Some(name), schema });
            }
        } else if UNNAMED_SUBSCHEMAS.contains(&&*keyword) {
            for (position, schema) in value.elements().enumerate() {
                children.push(Subschema { keyword: keyword.clone(), name: Some(position.to_string().into()), schema });
            }
            children.push(Subschema { keyword, name: None, schema: value });
        }
    }
    children.into_iter().filter(|child| is_schema(child.schema))
}

/// Visits a schema and all that lie inside it, each with its JSON Pointer. References are not followed.
pub fn walk<'a>(schema: Json<'a>, pointer: &str, visit: &mut impl FnMut(&str, Json<'a>)) {
    walk_from(schema, &mut pointer.to_owned(), visit);
}

/// One buffer holds every pointer in turn, or a long name would be copied for each schema under it.
fn walk_from<'a>(schema: Json<'a>, pointer: &mut String, visit: &mut impl FnMut(&str, Json<'a>)) {
    visit(pointer, schema);
    let length = pointer.len();
    for child in subschemas(schema) {
        child.append_to(pointer);
        walk_from(child.schema, pointer, visit);
        pointer.truncate(length);
    }
}

/// What a schema says of an array's elements, in the spelling of any dialect.
pub struct ElementSchemas<'a> {
    /// The list that gives each of the first elements a schema of its own.
    tuple: Option<Json<'a>>,
    /// The schema of the elements after those.
    pub rest: Option<Json<'a>>,
}

impl<'a> ElementSchemas<'a> {
    pub fn of(schema: Json<'a>) -> Self {
        let prefix_items = schema.get("prefixItems");
        match schema.get("items") {
            // Before 2020-12, a tuple is a list under `items`.
            Some(items) if items.is(Kind::Array) => {
                Self { tuple: prefix_items.or(Some(items)), rest: schema.get("additionalItems") }
            }
            items => Self { tuple: prefix_items, rest: items },
        }
    }

    /// The schemas of the first elements, one each.
    pub fn tuple(&self) -> Vec<Json<'a>> {
        self.tuple.map(|list| list.elements().collect()).unwrap_or_default()
    }

    pub fn at(&self, index: usize) -> Option<Json<'a>> {
        self.tuple.and_then(|list| list.elements().nth(index)).or(self.rest)
    }
}

/// The path to a member, as an argument is typed.
pub fn member_path(parent: &str, name: &str) -> String {
    let name = preview(name, 60);
    if parent.is_empty() { name } else { format!("{parent}.{name}") }
}

/// The decoded steps of a JSON Pointer.
pub(super) fn pointer_steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// The members or elements of a value, each with the step of a JSON Pointer that leads to it.
pub(super) fn children_by_step(value: Json<'_>) -> impl Iterator<Item = (Cow<'_, str>, Json<'_>)> {
    let elements = value.elements().enumerate().map(|(position, element)| (position.to_string().into(), element));
    value.members().chain(elements)
}
