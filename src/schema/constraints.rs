//! What a schema wants at one place, seen through references, unions and nullable forms.

use std::{borrow::Cow, sync::Arc};

use indexmap::IndexMap;

use super::{Address, References, compiler::Compiler, elements_of};
use crate::support::json::{Json, Kind};

/// How many schemas are gathered for one place. References can multiply them without end.
const MAX_BRANCHES: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

impl Type {
    pub const ALL: [Self; 7] =
        [Self::String, Self::Integer, Self::Number, Self::Boolean, Self::Array, Self::Object, Self::Null];

    pub fn name(self) -> &'static str {
        ["string", "integer", "number", "boolean", "array", "object", "null"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    pub fn of(value: Json<'_>) -> Self {
        match value.kind() {
            Kind::Null => Self::Null,
            Kind::Boolean => Self::Boolean,
            Kind::Number if value.is_integer() => Self::Integer,
            Kind::Number => Self::Number,
            Kind::String => Self::String,
            Kind::Array => Self::Array,
            Kind::Object => Self::Object,
        }
    }

    pub fn includes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Number, Self::Integer)
    }

    /// The types that a schema's own `type` keyword names.
    pub fn declared(schema: Json<'_>) -> impl Iterator<Item = Self> {
        let names = schema.get("type").into_iter().flat_map(|one| one.elements().chain([one]));
        names.filter_map(|name| Self::named(&name.as_str()?))
    }
}

#[derive(Clone, Copy)]
struct Branch<'a> {
    schema: Json<'a>,
    /// It applies to every value, not only to one arm of a union.
    is_certain: bool,
}

/// What all places of one schema share.
struct Document<'a> {
    references: References<'a>,
    compiler: Compiler,
}

/// All the schemas that may apply at one place. With none, anything goes.
#[derive(Clone, Default)]
pub struct Constraints<'a> {
    document: Option<Arc<Document<'a>>>,
    branches: Vec<Branch<'a>>,
}

pub struct Property<'a> {
    pub name: Cow<'a, str>,
    pub is_required: bool,
    pub wants: Constraints<'a>,
}

impl<'a> Constraints<'a> {
    pub fn of(root: Option<Json<'a>>) -> Self {
        let document =
            root.map(|root| Arc::new(Document { references: References::of(root), compiler: Compiler::default() }));
        Self { document, branches: Vec::new() }.gather(root.map(|schema| Branch { schema, is_certain: true }))
    }

    fn gather(&self, schemas: impl IntoIterator<Item = Branch<'a>>) -> Self {
        let mut branches: Vec<Branch> = schemas.into_iter().take(MAX_BRANCHES).collect();
        let mut next = 0;
        while let Some(&Branch { schema, is_certain }) = branches.get(next) {
            next += 1;
            for (keyword, value) in schema.members() {
                let (target, is_certain) = match &*keyword {
                    "$ref" | "$dynamicRef" | "$recursiveRef" => (self.follow(schema, &keyword), is_certain),
                    "allOf" => (None, is_certain),
                    "anyOf" | "oneOf" => (None, false),
                    "then" | "else" => (Some(value), false),
                    _ => continue,
                };
                for schema in value.elements().chain(target).take(MAX_BRANCHES - branches.len()) {
                    if !branches.iter().any(|known| Address::of(known.schema) == Address::of(schema)) {
                        branches.push(Branch { schema, is_certain });
                    }
                }
            }
        }
        Self { document: self.document.clone(), branches }
    }

    fn follow(&self, schema: Json<'a>, keyword: &str) -> Option<Json<'a>> {
        self.document.as_ref()?.references.target(schema, keyword)?.schema()
    }

    fn each(&self, pick: impl Fn(Json<'a>) -> Option<Json<'a>>) -> Self {
        self.gather(self.branches.iter().filter_map(|branch| Some(Branch { schema: pick(branch.schema)?, ..*branch })))
    }

    pub fn schemas(&self) -> impl Iterator<Item = Json<'a>> {
        self.branches.iter().map(|branch| branch.schema)
    }

    /// The schemas that apply to every value, not only to one arm of a union.
    pub fn certain(&self) -> impl Iterator<Item = Json<'a>> {
        self.branches.iter().filter(|branch| branch.is_certain).map(|branch| branch.schema)
    }

    /// The first value given for a keyword.
    pub fn keyword(&self, name: &str) -> Option<Json<'a>> {
        self.schemas().find_map(|schema| schema.get(name))
    }

    /// The types that are allowed. None at all means that the schema does not say.
    pub fn types(&self) -> Vec<Type> {
        let mut types: Vec<Type> = Vec::new();
        let mut add = |one| types.extend((!types.contains(&one)).then_some(one));
        for schema in self.schemas() {
            if schema.get("type").is_some() {
                Type::declared(schema).for_each(&mut add);
            } else {
                schema.items("enum").chain(schema.member("const")).map(Type::of).for_each(&mut add);
                let implied = [("properties", Type::Object), ("items", Type::Array), ("prefixItems", Type::Array)];
                implied.into_iter().filter(|(keyword, _)| schema.get(keyword).is_some()).for_each(|(_, one)| add(one));
            }
            schema.flag("nullable").then(|| add(Type::Null));
        }
        types
    }

    /// The values of `enum` and `const`.
    pub fn choices(&self) -> Vec<Json<'a>> {
        self.schemas().flat_map(|schema| schema.items("enum").chain(schema.member("const"))).collect()
    }

    /// Whether only the listed choices, or null, are allowed.
    pub fn is_enumerated(&self) -> bool {
        let lists = |schema: Json| schema.get("enum").or(schema.member("const")).is_some();
        let is_open =
            |branch: &Branch| !lists(branch.schema) && Type::declared(branch.schema).any(|one| one != Type::Null);
        self.certain().any(lists)
            || (self.schemas().any(lists) && !self.branches.iter().any(|branch| !branch.is_certain && is_open(branch)))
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
        if self.declares(name) {
            return self.each(|schema| schema.at(&["properties", name]));
        }
        let matches = |pattern: &str| {
            let validator = self.document.as_ref().and_then(|document| document.compiler.pattern(pattern));
            validator.is_some_and(|validator| validator.is_valid(&name.into()))
        };
        self.each(|schema| {
            let by_pattern = schema.entries("patternProperties").find(|(pattern, _)| matches(pattern));
            by_pattern.map(|(_, schema)| schema).or(schema.get("additionalProperties"))
        })
    }

    pub fn element(&self, index: usize) -> Self {
        self.each(|schema| {
            let (mut first, rest) = elements_of(schema);
            first.nth(index).or(rest)
        })
    }

    /// The declared members, in the schema's order.
    pub fn properties(&self) -> Vec<Property<'a>> {
        let mut found: IndexMap<Cow<str>, (Vec<Branch>, bool)> = IndexMap::new();
        for branch in &self.branches {
            for (name, schema) in branch.schema.entries("properties") {
                found.entry(name).or_default().0.push(Branch { schema, ..*branch });
            }
        }
        for name in self.certain().flat_map(|schema| schema.items("required")).filter_map(Json::as_str) {
            found.entry(name).or_default().1 = true;
        }
        let property = |(name, (schemas, is_required)): (_, (Vec<_>, _))| Property {
            name,
            is_required,
            wants: self.gather(schemas),
        };
        found.into_iter().map(property).collect()
    }

    /// A short name for the type: `string`, `red|green`, `integer[]`.
    pub fn label(&self) -> String {
        self.label_within(3)
    }

    fn label_within(&self, depth: usize) -> String {
        let choices: Vec<_> =
            self.choices().into_iter().filter(|choice| !choice.is(Kind::Null)).map(Json::plain).collect();
        if !choices.is_empty()
            && self.is_enumerated()
            && choices.iter().map(|choice| choice.len() + 1).sum::<usize>() <= 40
        {
            return choices.join("|");
        }
        let name = |one: Type| match one {
            Type::Array if depth > 0 => match self.element(0).label_within(depth - 1) {
                union if union.contains('|') => format!("({union})[]"),
                element => format!("{element}[]"),
            },
            _ => one.name().to_owned(),
        };
        let types = self.types();
        let names: Vec<String> =
            types.iter().copied().filter(|one| *one != Type::Null || types.len() == 1).map(name).collect();
        if names.is_empty() { "any".to_owned() } else { names.join("|") }
    }

    /// The parameters as they are typed: `query=<string> [limit=<integer>]`.
    pub fn signature(&self) -> Vec<String> {
        let mut properties = self.properties();
        properties.sort_by_key(|property| !property.is_required);
        properties.iter().map(Property::usage).collect()
    }
}

impl Property<'_> {
    pub fn usage(&self) -> String {
        let word = format!("{}=<{}>", self.name, self.wants.label());
        if self.is_required { word } else { format!("[{word}]") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::tests::json;

    #[test]
    fn a_signature_sees_through_references_and_unions() {
        let schema = json(
            r##"{"$defs":{"Mode":{"enum":["fast","safe"]},"Loop":{"anyOf":[{"$ref":"#/$defs/Loop"},{"type":"integer"}]}},
            "allOf":[{"required":["mode"]}],
            "properties":{"n":{"$ref":"#/$defs/Loop"},"mode":{"anyOf":[{"$ref":"#/$defs/Mode"},{"type":"null"}]},
                "tags":{"type":["array","null"],"items":{"type":"string"}},"x":true,
                "size":{"anyOf":[{"const":"auto"},{"type":"number"}]}}}"##,
        );
        assert_eq!(
            Constraints::of(Some(schema.view())).signature().join(" "),
            "mode=<fast|safe> [n=<integer>] [tags=<string[]>] [x=<any>] [size=<string|number>]"
        );
    }

    #[test]
    fn a_signature_follows_ids_and_anchors() {
        let schema = json(
            r##"{"$id":"http://h/a/root","$defs":{"n":{"$id":"n","$ref":"#/$defs/x","$defs":{"x":{"type":"integer"}}},
                "x":{"type":"string"},"b":{"$dynamicAnchor":"flag","type":"boolean"}},
            "properties":{"n":{"$ref":"/a/n"},"b":{"$dynamicRef":"#flag"},"s":{"$ref":"root#/$defs/x"}}}"##,
        );
        assert_eq!(
            Constraints::of(Some(schema.view())).signature().join(" "),
            "[n=<integer>] [b=<boolean>] [s=<string>]"
        );
    }
}
