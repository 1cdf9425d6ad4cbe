//! What a schema asks for at one place, seen through references, unions and nullable forms.
//!
//! A place is the root, a member or an element. Its constraints are a flat list of branches: every schema that may
//! apply there, found by following references and combinators. The list forgets how they combine, except whether each
//! applies to every value. That is too loose for a verdict, and enough to name a type, offer choices or type a word.

mod document;
mod label;
mod narrow;

use std::{borrow::Cow, sync::Arc};

use indexmap::IndexMap;

use self::document::Document;
use super::{Address, ElementSchemas, Type};
use crate::support::json::Json;

/// How many schemas are gathered for one place. References can multiply them without end.
const MAX_BRANCHES: usize = 512;

#[derive(Clone, Copy)]
struct Branch<'a> {
    schema: Json<'a>,
    /// It applies to every value, not only to one arm of a union.
    is_certain: bool,
}

/// All the schemas that may apply at one place. With none, anything goes.
#[derive(Clone, Default)]
pub struct Constraints<'a> {
    document: Option<Arc<Document<'a>>>,
    branches: Vec<Branch<'a>>,
}

/// A member that an object declares or requires.
pub struct Property<'a> {
    pub name: Cow<'a, str>,
    pub is_required: bool,
    pub constraints: Constraints<'a>,
}

/// What the branches of an object say of one name.
#[derive(Default)]
struct Declaration<'a> {
    branches: Vec<Branch<'a>>,
    is_required: bool,
}

impl<'a> Constraints<'a> {
    /// The constraints at the root of a schema.
    pub fn of(root: Option<Json<'a>>) -> Self {
        let Some(schema) = root else { return Self::default() };
        let unconstrained = Self { document: Some(Arc::new(Document::of(schema))), branches: Vec::new() };
        unconstrained.gather(vec![Branch { schema, is_certain: true }])
    }

    /// The place where these branches apply, with all that their references and combinators add.
    fn gather(&self, mut branches: Vec<Branch<'a>>) -> Self {
        branches.truncate(MAX_BRANCHES);
        let mut next = 0;
        while let Some(&branch) = branches.get(next) {
            next += 1;
            for added in self.applied_with(branch, MAX_BRANCHES - branches.len()) {
                let is_known = branches.iter().any(|known| Address::of(known.schema) == Address::of(added.schema));
                if !is_known && branches.len() < MAX_BRANCHES {
                    branches.push(added);
                }
            }
        }
        Self { document: self.document.clone(), branches }
    }

    /// The schemas that a branch applies to the same value, with no more than `most` from one list.
    fn applied_with(&self, branch: Branch<'a>, max: usize) -> Vec<Branch<'a>> {
        let mut applied = Vec::new();
        for (keyword, value) in branch.schema.members() {
            let listed = value.elements().take(max);
            match &*keyword {
                "$ref" | "$dynamicRef" | "$recursiveRef" => {
                    if let Some(schema) = self.follow(branch.schema, &keyword) {
                        applied.push(Branch { schema, ..branch });
                    }
                }
                "allOf" => applied.extend(listed.map(|schema| Branch { schema, ..branch })),
                "anyOf" | "oneOf" => applied.extend(listed.map(|schema| Branch { schema, is_certain: false })),
                "then" | "else" => applied.push(Branch { schema: value, is_certain: false }),
                _ => {}
            }
        }
        applied
    }

    fn follow(&self, schema: Json<'a>, keyword: &str) -> Option<Json<'a>> {
        self.document.as_ref()?.references.target(schema, keyword)?.schema()
    }

    /// The place inside this one whose schema, in each branch, is the one that `child_of` gives.
    fn descend(&self, child_of: impl Fn(Json<'a>) -> Option<Json<'a>>) -> Self {
        let mut children = Vec::new();
        for branch in &self.branches {
            if let Some(schema) = child_of(branch.schema) {
                children.push(Branch { schema, ..*branch });
            }
        }
        self.gather(children)
    }

    /// The whole schema that this place is in.
    pub fn root(&self) -> Option<Json<'a>> {
        Some(self.document.as_ref()?.references.root())
    }

    pub fn schemas(&self) -> impl Iterator<Item = Json<'a>> {
        self.branches.iter().map(|branch| branch.schema)
    }

    /// The schemas that apply to every value, not only to one arm of a union.
    pub fn certain(&self) -> impl Iterator<Item = Json<'a>> {
        self.branches.iter().filter(|branch| branch.is_certain).map(|branch| branch.schema)
    }

    /// The schemas that apply to only one arm of a union or a condition.
    fn alternatives(&self) -> impl Iterator<Item = Json<'a>> {
        self.branches.iter().filter(|branch| !branch.is_certain).map(|branch| branch.schema)
    }

    /// The first value given for a keyword.
    pub fn keyword(&self, name: &str) -> Option<Json<'a>> {
        self.schemas().find_map(|schema| schema.get(name))
    }

    /// The types that are allowed. None at all means that the schema does not say.
    pub fn types(&self) -> Vec<Type> {
        let mut types = Vec::new();
        let Some(document) = &self.document else { return types };
        for schema in self.schemas() {
            if schema.get("type").is_some() {
                types.extend(Type::declared(schema));
            } else {
                types.extend(document.implied_types(schema));
            }
            if schema.flag("nullable") {
                types.push(Type::Null);
            }
        }
        document::distinct(types)
    }

    /// The values of `enum` and `const`.
    pub fn choices(&self) -> Vec<Json<'a>> {
        self.first_choices(usize::MAX)
    }

    fn first_choices(&self, max: usize) -> Vec<Json<'a>> {
        let mut choices = Vec::new();
        for schema in self.schemas() {
            choices.extend(schema.items("enum").take(max));
            if let Some(only) = schema.member("const") {
                choices.push(only);
            }
        }
        choices.truncate(max);
        choices
    }

    /// The first of the choices that a word spells.
    pub fn choice_spelled(&self, word: &str) -> Option<Json<'a>> {
        let document = self.document.as_ref()?;
        self.schemas().find_map(|schema| document.choice_spelled(schema, word))
    }

    /// Whether only the listed choices, or null, are allowed.
    pub fn is_enumerated(&self) -> bool {
        if self.certain().any(lists_values) {
            return true;
        }
        let is_open = |schema| !lists_values(schema) && Type::declared(schema).any(|declared| declared != Type::Null);
        self.schemas().any(lists_values) && !self.alternatives().any(is_open)
    }

    /// Whether a text that is none of the choices may fit as a string, as far as types, lengths and patterns tell.
    pub fn may_take_string(&self, text: &str) -> bool {
        let Some(document) = &self.document else { return true };
        let takes_it = |schema| !lists_values(schema) && document.admits_string(schema, text);
        let is_union = self.schemas().any(|schema| schema.get("anyOf").or(schema.get("oneOf")).is_some());
        // An alternative that only holds references or combinators is decided by the branches that those add.
        let mut arms = self.alternatives().filter(|schema| !only_combines(*schema));
        self.certain().all(takes_it) && (!is_union || arms.any(takes_it))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.schemas().any(|schema| schema.at(&["properties", name]).is_some())
    }

    /// Whether members beyond the declared ones are plainly expected.
    pub fn invites_other_members(&self) -> bool {
        let invites = |schema: Json| {
            schema.get("patternProperties").is_some()
                || schema.get("additionalProperties").is_some_and(|others| others.as_bool() != Some(false))
        };
        self.schemas().any(invites) || self.keyword("properties").is_none()
    }

    pub fn member(&self, name: &str) -> Self {
        let Some(document) = &self.document else { return Self::default() };
        if self.declares(name) {
            return self.descend(|schema| schema.at(&["properties", name]));
        }
        self.descend(|schema| {
            let mut by_pattern = schema.entries("patternProperties");
            match by_pattern.find(|(pattern, _)| document.is_match(pattern, name) == Some(true)) {
                Some((_, matched)) => Some(matched),
                None => schema.get("additionalProperties"),
            }
        })
    }

    pub fn element(&self, index: usize) -> Self {
        self.descend(|schema| ElementSchemas::of(schema).at(index))
    }

    /// The declared members in the schema's order, and then those that are only required.
    pub fn properties(&self) -> Vec<Property<'a>> {
        let mut declarations: IndexMap<Cow<str>, Declaration> = IndexMap::new();
        for branch in &self.branches {
            for (name, schema) in branch.schema.entries("properties") {
                declarations.entry(name).or_default().branches.push(Branch { schema, ..*branch });
            }
        }
        for name in self.certain().flat_map(|schema| schema.items("required")).filter_map(Json::as_str) {
            declarations.entry(name).or_default().is_required = true;
        }
        let mut properties = Vec::with_capacity(declarations.len());
        for (name, Declaration { branches, is_required }) in declarations {
            properties.push(Property { name, is_required, constraints: self.gather(branches) });
        }
        properties
    }
}

fn lists_values(schema: Json<'_>) -> bool {
    schema.get("enum").is_some() || schema.member("const").is_some()
}

fn only_combines(schema: Json<'_>) -> bool {
    schema.get("type").is_none()
        && ["$ref", "allOf", "anyOf", "oneOf"].iter().any(|keyword| schema.get(keyword).is_some())
}

#[cfg(test)]
mod tests;
