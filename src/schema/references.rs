//! Where each reference in a schema leads. Nothing is ever fetched.

use std::{borrow::Cow, collections::HashMap, sync::OnceLock};

use indexmap::IndexMap;
use jsonschema::Draft;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{Address, dialect, is_schema, steps, subschemas};
use crate::support::json::Json;

pub const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// Each `$id` copies the URI above it, so a long one would fill the memory.
const MAX_URI: usize = 2048;
/// The index of the document's own resource.
const ROOT: usize = 0;
/// The name under which a `$recursiveAnchor` is kept among the dynamic anchors.
const RECURSIVE: &str = "";

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Schema(Json<'a>),
    /// The validator has these built in.
    MetaSchema(Draft),
    Dangling,
    External,
    /// One of several dynamic anchors, depending on the way by which the reference is reached.
    Ambiguous,
}

impl<'a> Target<'a> {
    pub fn schema(self) -> Option<Json<'a>> {
        if let Self::Schema(schema) = self { Some(schema) } else { None }
    }
}

/// The references of one document, all resolved when the first is asked for.
pub struct References<'a> {
    root: Json<'a>,
    index: OnceLock<Index<'a>>,
}

impl<'a> References<'a> {
    pub fn of(root: Json<'a>) -> Self {
        Self { root, index: OnceLock::new() }
    }

    pub fn root(&self) -> Json<'a> {
        self.root
    }

    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| Index::of(self.root))
    }

    /// Where one of the [`REFERENCES`] of a schema leads, if it has that keyword.
    pub fn target(&self, schema: Json<'_>, keyword: &str) -> Option<Target<'a>> {
        let reference = schema.get(keyword)?;
        self.index().targets.get(&Address::of(reference)).copied()
    }

    /// The schema that a schema's `$ref` leads to.
    pub fn follow(&self, schema: Json<'_>) -> Option<Json<'a>> {
        self.target(schema, "$ref")?.schema()
    }

    /// The schemas that all of a schema's references lead to.
    pub(super) fn follow_all(&self, schema: Json<'a>) -> impl Iterator<Item = Json<'a>> {
        REFERENCES.into_iter().filter_map(move |keyword| self.target(schema, keyword)?.schema())
    }

    /// Every schema of the document, with those that only a reference makes one.
    pub(super) fn schemas(&self) -> impl ExactSizeIterator<Item = Json<'a>> {
        self.index().schemas.values().map(|(schema, _)| *schema)
    }

    /// The schemas that lie in no other, with their pointers: the root, and the targets under a keyword that holds
    /// no schemas, such as OpenAPI's `components`.
    pub(super) fn tops(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        let outliers = self.index().outliers.iter().map(|(pointer, schema)| (&**pointer, *schema));
        [("", self.root)].into_iter().chain(outliers)
    }

    pub(super) fn dialect(&self, schema: Json<'_>) -> Draft {
        self.index().schemas.get(&Address::of(schema)).map_or(dialect::DEFAULT, |(_, scope)| scope.dialect)
    }
}

/// What a schema inherits from those above it.
#[derive(Clone, Copy)]
struct Scope {
    resource: usize,
    dialect: Draft,
}

/// The root, or a schema with an `$id`.
struct Resource<'a> {
    uri: Url,
    schema: Json<'a>,
    anchors: HashMap<String, Json<'a>>,
}

#[derive(Default)]
struct Index<'a> {
    schemas: IndexMap<Address, (Json<'a>, Scope)>,
    resources: Vec<Resource<'a>>,
    /// Of two resources with one URI, the first.
    by_uri: HashMap<Url, usize>,
    /// All dynamic anchors of each name, with their resources. One of the root's comes first.
    dynamic: HashMap<String, Vec<(usize, Json<'a>)>>,
    /// The containers that pointers have passed through, since a lookup in the text is a scan.
    children: HashMap<Address, HashMap<Cow<'a, str>, Json<'a>>>,
    outliers: Vec<(String, Json<'a>)>,
    /// By the address of the reference's own text.
    targets: HashMap<Address, Target<'a>>,
}

impl<'a> Index<'a> {
    fn of(root: Json<'a>) -> Self {
        let mut index = Self::default();
        let base = Url::parse("json-schema:///").expect("it is a URL");
        index.by_uri.insert(base.clone(), ROOT);
        index.resources.push(Resource { uri: base, schema: root, anchors: HashMap::new() });
        index.add(root, Scope { resource: ROOT, dialect: dialect::DEFAULT });
        // Resolving a reference may add schemas.
        let mut next = 0;
        while let Some((_, &(schema, scope))) = index.schemas.get_index(next) {
            next += 1;
            for (keyword, reference) in schema.members() {
                let target = match (&*keyword, scope.dialect) {
                    ("$ref", _) => reference.as_str().map(|text| index.resolve(&text, scope)),
                    ("$dynamicRef", Draft::Draft202012) => reference.as_str().map(|text| {
                        let first = index.resolve(&text, scope);
                        text.split_once('#').map_or(first, |(_, name)| index.rebind(first, name))
                    }),
                    ("$recursiveRef", Draft::Draft201909) => {
                        Some(index.rebind(Target::Schema(index.resources[scope.resource].schema), RECURSIVE))
                    }
                    _ => None,
                };
                index.targets.extend(target.map(|target| (Address::of(reference), target)));
            }
        }
        index
    }

    fn add(&mut self, schema: Json<'a>, mut scope: Scope) {
        if self.schemas.contains_key(&Address::of(schema)) {
            return;
        }
        if let Some(uri) = schema.get_str("$schema") {
            scope.dialect = dialect::named(&uri).unwrap_or(dialect::DEFAULT);
        }
        // Before 2019-09, an `$id` beside a `$ref` is ignored, and one may be an anchor.
        let id = schema.get_str(scope.dialect.id_keyword());
        let id = id.filter(|_| scope.dialect >= Draft::Draft201909 || schema.get("$ref").is_none()).unwrap_or_default();
        let (own, fragment) = id.split_once('#').unwrap_or((&id, ""));
        if let Some(uri) = (!own.is_empty()).then(|| self.join(scope, own)).flatten() {
            if self.schemas.is_empty() {
                self.resources[ROOT].uri = uri.clone();
            } else {
                scope.resource = self.resources.len();
                self.resources.push(Resource { uri: uri.clone(), schema, anchors: HashMap::new() });
            }
            self.by_uri.entry(uri).or_insert(scope.resource);
        }
        let dynamic = schema.get_str("$dynamicAnchor");
        let anchors = [schema.get_str("$anchor"), dynamic.clone(), (!fragment.is_empty()).then_some(fragment.into())];
        for name in anchors.into_iter().flatten() {
            self.resources[scope.resource].anchors.entry(name.into()).or_insert(schema);
        }
        if let Some(name) = dynamic.or(schema.flag("$recursiveAnchor").then_some(RECURSIVE.into())) {
            let namesakes = self.dynamic.entry(name.into()).or_default();
            namesakes.push((scope.resource, schema));
            if scope.resource == ROOT && namesakes[0].0 != ROOT {
                namesakes.reverse();
            }
        }
        self.schemas.insert(Address::of(schema), (schema, scope));
        subschemas(schema).for_each(|child| self.add(child.schema, scope));
    }

    fn join(&self, scope: Scope, relative: &str) -> Option<Url> {
        self.resources[scope.resource].uri.join(relative).ok().filter(|uri| uri.as_str().len() <= MAX_URI)
    }

    fn resolve(&mut self, reference: &str, scope: Scope) -> Target<'a> {
        let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let embedded = || self.by_uri.get(&self.join(scope, document)?).copied();
        let Some(resource) = document.is_empty().then_some(scope.resource).or_else(embedded) else {
            return dialect::named(reference).map_or(Target::External, Target::MetaSchema);
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let found = if fragment.is_empty() || fragment.starts_with('/') {
            self.point(resource, &fragment)
        } else {
            self.resources[resource].anchors.get(&*fragment).copied()
        };
        found.map_or(Target::Dangling, Target::Schema)
    }

    fn point(&mut self, resource: usize, pointer: &str) -> Option<Json<'a>> {
        let top = self.resources[resource].schema;
        let found = steps(pointer).try_fold(top, |value, step| {
            let children = self.children.entry(Address::of(value)).or_insert_with(|| {
                let elements = value.elements().enumerate().map(|(at, element)| (at.to_string().into(), element));
                value.members().chain(elements).collect()
            });
            children.get(&*step).copied()
        });
        let found = found.filter(|found| is_schema(*found))?;
        if !self.schemas.contains_key(&Address::of(found)) {
            self.outliers.extend((resource == ROOT).then(|| (pointer.to_owned(), found)));
            self.add(found, self.schemas[&Address::of(top)].1);
        }
        Some(found)
    }

    /// A reference to a dynamic anchor goes to the outermost one of that name on the way there. Every way starts at
    /// the root, so that is known if the root has one, or if there is no other.
    fn rebind(&self, first: Target<'a>, name: &str) -> Target<'a> {
        let is_dynamic = |schema: Json| match name {
            RECURSIVE => schema.flag("$recursiveAnchor"),
            _ => schema.get_str("$dynamicAnchor").as_deref() == Some(name),
        };
        match self.dynamic.get(name).filter(|_| first.schema().is_some_and(is_dynamic)).map(Vec::as_slice) {
            Some([(ROOT, outermost), ..]) => Target::Schema(*outermost),
            Some([_, _, ..]) => Target::Ambiguous,
            _ => first,
        }
    }
}
