//! A schema as the generator and an outline read it: each place in a value has one or more arms, and an arm has a single type.
//!
//! References and `allOf` are merged into an arm. Unions and lists of types multiply the arms. Keywords that do not
//! reduce to this, such as `not` and `if`, are left to the validator, which has the last word on every value.

use std::borrow::Cow;

use indexmap::IndexMap;
use serde_json::Value;

use crate::{
    schema::{Address, ElementSchemas, REFERENCES, References, Type},
    support::json::Json,
};

/// Nested unions multiply, so only this many arms of a place are read, in this many steps.
const MAX_ARMS: usize = 256;
const MAX_STEPS: usize = 4096;

/// One place in a value, with the schemas that all apply there.
#[derive(Clone)]
pub struct Place<'a> {
    /// The property that holds it. An array's elements have the array's name.
    pub name: Cow<'a, str>,
    pub depth: usize,
    schemas: Vec<Json<'a>>,
}

/// One way to fill a place.
pub struct Arm<'a> {
    pub name: Cow<'a, str>,
    pub depth: usize,
    pub kind: Type,
    schemas: Vec<Json<'a>>,
}

pub struct Field<'a> {
    pub place: Place<'a>,
    pub is_required: bool,
}

/// A choice among unions that is still being made.
#[derive(Clone, Default)]
struct Branch<'a> {
    merged: Vec<Json<'a>>,
    unread: Vec<Json<'a>>,
    open_unions: Vec<Json<'a>>,
}

impl<'a> Branch<'a> {
    /// Reads the unread schemas and all that they bring in. False if one of them allows nothing.
    fn merge(&mut self, references: &References<'a>) -> bool {
        while let Some(schema) = self.unread.pop() {
            if schema.as_bool() == Some(false) {
                return false;
            }
            let is_known = self.merged.iter().any(|merged| Address::of(*merged) == Address::of(schema));
            if is_known || self.merged.len() == MAX_ARMS {
                continue;
            }
            self.merged.push(schema);
            self.unread.extend(schema.items("allOf"));
            self.unread.extend(REFERENCES.iter().filter_map(|keyword| references.target(schema, keyword)?.schema()));
            self.open_unions.extend(["anyOf", "oneOf"].iter().filter_map(|keyword| schema.get(keyword)));
        }
        true
    }
}

impl<'a> Place<'a> {
    pub fn root(schema: Json<'a>) -> Self {
        Self { name: Cow::Borrowed(""), depth: 0, schemas: vec![schema] }
    }

    pub fn where_all_apply(schemas: Vec<Json<'a>>) -> Self {
        Self { name: Cow::Borrowed(""), depth: 0, schemas }
    }

    /// Two places with the same addresses are declared by the same text.
    pub fn addresses(&self) -> Vec<Address> {
        self.schemas.iter().copied().map(Address::of).collect()
    }

    /// The arms in the schema's order, but with null last.
    pub fn arms(&self, references: &References<'a>) -> Vec<Arm<'a>> {
        let mut arms = Vec::new();
        let mut branches = vec![Branch { unread: self.schemas.iter().rev().copied().collect(), ..Branch::default() }];
        for _ in 0..MAX_STEPS {
            let Some(mut branch) = branches.pop() else { break };
            if !branch.merge(references) {
                continue;
            }
            if let Some(union) = branch.open_unions.pop() {
                let choices: Vec<Json> = union.elements().take(MAX_ARMS).collect();
                for choice in choices.into_iter().rev() {
                    branches.push(Branch { unread: vec![choice], ..branch.clone() });
                }
                continue;
            }
            for kind in types_allowed_by(&branch.merged) {
                arms.push(Arm { name: self.name.clone(), depth: self.depth, kind, schemas: branch.merged.clone() });
            }
            if arms.len() >= MAX_ARMS {
                break;
            }
        }
        arms.sort_by_key(|arm| arm.kind == Type::Null);
        arms
    }
}

/// The types that every one of the schemas allows.
fn types_allowed_by(schemas: &[Json<'_>]) -> Vec<Type> {
    let mut allowed: Option<Vec<Type>> = None;
    for schema in schemas {
        let mut declared: Vec<Type> = Type::declared(*schema).collect();
        if declared.is_empty() {
            declared = choices_in(*schema).into_iter().map(Type::of).collect();
        }
        if declared.is_empty() {
            continue;
        }
        let earlier = allowed.unwrap_or_else(|| declared.clone());
        let mut common = Vec::new();
        for kind in earlier {
            let narrowed = declared.iter().find_map(|other| narrower(kind, *other));
            if let Some(narrowed) = narrowed
                && !common.contains(&narrowed)
            {
                common.push(narrowed);
            }
        }
        allowed = Some(common);
    }
    allowed.unwrap_or_else(|| implied_types(schemas))
}

fn narrower(one: Type, other: Type) -> Option<Type> {
    if one.includes(other) {
        Some(other)
    } else if other.includes(one) {
        Some(one)
    } else {
        None
    }
}

/// The types of a place whose schemas name none.
fn implied_types(schemas: &[Json<'_>]) -> Vec<Type> {
    let has = |keywords: &[&str]| schemas.iter().any(|schema| keywords.iter().any(|word| schema.get(word).is_some()));
    if has(&["properties", "required", "additionalProperties"]) {
        vec![Type::Object]
    } else if has(&["items", "prefixItems"]) {
        vec![Type::Array]
    } else if has(&["minimum", "maximum"]) {
        vec![Type::Number]
    } else if has(&["pattern", "format", "minLength", "maxLength"]) {
        vec![Type::String]
    } else {
        vec![Type::String, Type::Integer, Type::Boolean, Type::Null]
    }
}

fn choices_in(schema: Json<'_>) -> Vec<Json<'_>> {
    match schema.member("const") {
        Some(only) => vec![only],
        None => schema.items("enum").collect(),
    }
}

impl<'a> Arm<'a> {
    /// Each value that the arm's schemas give for a keyword.
    pub fn values_of(&self, keyword: &'static str) -> impl Iterator<Item = Json<'a>> {
        self.schemas.iter().filter_map(move |schema| schema.get(keyword))
    }

    /// Whether its type is only one of those that stand in for a schema which allows any.
    pub fn is_untyped(&self) -> bool {
        let names_type = |schema: &Json| Type::declared(*schema).next().is_some() || !choices_in(*schema).is_empty();
        !self.schemas.iter().any(names_type) && implied_types(&self.schemas).len() > 1
    }

    pub fn text_of(&self, keyword: &'static str) -> Cow<'a, str> {
        self.values_of(keyword).find_map(Json::as_str).unwrap_or_default()
    }

    /// The tightest value of a keyword such as `minLength`, or zero.
    pub fn at_least(&self, keyword: &'static str) -> usize {
        self.values_of(keyword).filter_map(Json::as_f64).map(|count| count as usize).max().unwrap_or(0)
    }

    /// The tightest value of a keyword such as `maxLength`.
    pub fn at_most(&self, keyword: &'static str) -> Option<usize> {
        self.values_of(keyword).filter_map(Json::as_f64).map(|count| count as usize).min()
    }

    fn of_this_type(&self, values: Vec<Json<'a>>) -> Vec<Value> {
        values.into_iter().filter(|value| self.kind.includes(Type::of(*value))).map(Json::to_value).collect()
    }

    /// The values of `const` or `enum`, if the arm is limited to them.
    pub fn choices(&self) -> Option<Vec<Value>> {
        let lists = self.schemas.iter().map(|schema| choices_in(*schema)).filter(|choices| !choices.is_empty());
        Some(self.of_this_type(lists.min_by_key(Vec::len)?))
    }

    /// The schema's examples, and then its default.
    pub fn suggestions(&self) -> Vec<Value> {
        let mut suggestions: Vec<Json> = self.values_of("examples").flat_map(Json::elements).collect();
        suggestions.extend(self.values_of("example"));
        suggestions.extend(self.values_of("default"));
        self.of_this_type(suggestions)
    }

    fn child(&self, name: Cow<'a, str>, schemas: Vec<Json<'a>>) -> Place<'a> {
        Place { name, depth: self.depth + 1, schemas }
    }

    /// An object's declared and required members, in the schema's order.
    pub fn fields(&self) -> Vec<Field<'a>> {
        let mut fields: IndexMap<Cow<str>, Field> = IndexMap::new();
        for (name, schema) in self.values_of("properties").flat_map(Json::members) {
            let place = self.child(name.clone(), Vec::new());
            fields.entry(name).or_insert(Field { place, is_required: false }).place.schemas.push(schema);
        }
        for name in self.values_of("required").flat_map(Json::elements).filter_map(Json::as_str) {
            let place = self.undeclared_member(name.clone());
            fields.entry(name).or_insert(Field { place, is_required: true }).is_required = true;
        }
        fields.into_values().collect()
    }

    /// A member that `properties` does not name, as in a map.
    pub fn undeclared_member(&self, name: Cow<'a, str>) -> Place<'a> {
        self.child(name, self.values_of("additionalProperties").collect())
    }

    /// The place of the keys of a map.
    pub fn member_names(&self, name: Cow<'a, str>) -> Place<'a> {
        self.child(name, self.values_of("propertyNames").collect())
    }

    pub fn element(&self, index: usize) -> Place<'a> {
        let mut schemas = Vec::new();
        for schema in &self.schemas {
            if let Some(element) = ElementSchemas::of(*schema).at(index) {
                schemas.push(element);
            }
        }
        self.child(self.name.clone(), schemas)
    }

    pub fn describes_elements_after_tuple(&self) -> bool {
        self.schemas
            .iter()
            .any(|schema| ElementSchemas::of(*schema).rest.is_some_and(|rest| rest.as_bool() != Some(false)))
    }

    /// How many leading elements have a schema of their own, as in a tuple.
    pub fn tuple_length(&self) -> usize {
        self.schemas.iter().map(|schema| ElementSchemas::of(*schema).tuple().len()).max().unwrap_or(0)
    }
}
