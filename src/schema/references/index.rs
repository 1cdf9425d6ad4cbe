//! Resolves all references of a document, in two passes.
//!
//! The first pass registers every schema, with the resources and anchors that they define. The second goes through
//! the registered schemas and resolves their references. A pointer may lead to a value that the first pass did not
//! take for a schema. That one is registered on the spot, and so gets its own turn in the second pass.

use std::{borrow::Cow, collections::HashMap};

use indexmap::IndexMap;
use jsonschema::Draft;
use percent_encoding::percent_decode_str;
use url::Url;

use super::{Located, Target};
use crate::{
    schema::{
        Address, dialect,
        structure::{children_by_step, is_schema, pointer_steps},
        subschemas,
    },
    support::json::Json,
};

/// Each `$id` copies the URI above it, so a long one would fill the memory.
const MAX_URI_BYTES: usize = 2048;
/// The position of the document's own resource among all resources.
const ROOT_RESOURCE: usize = 0;
/// The name under which a `$recursiveAnchor` is kept among the dynamic anchors.
const RECURSIVE_ANCHOR: &str = "";

/// What a schema inherits from those around it.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    resource: usize,
    pub dialect: Draft,
}

#[derive(Clone, Copy)]
pub(super) struct ScopedSchema<'a> {
    pub schema: Json<'a>,
    pub scope: Scope,
}

/// The root, or a schema with an `$id`.
struct Resource<'a> {
    uri: Url,
    schema: Json<'a>,
    anchors: HashMap<String, Json<'a>>,
}

/// The dynamic anchors of one name.
#[derive(Default)]
struct DynamicAnchors<'a> {
    count: usize,
    in_root_resource: Option<Json<'a>>,
}

#[derive(Default)]
pub(super) struct Index<'a> {
    pub schemas: IndexMap<Address, ScopedSchema<'a>>,
    pub outermost: Vec<Located<'a>>,
    /// By the address of the reference's own text.
    pub targets: HashMap<Address, Target<'a>>,
    resources: Vec<Resource<'a>>,
    /// Of two resources with one URI, the first.
    resource_by_uri: HashMap<Url, usize>,
    dynamic_anchors: HashMap<String, DynamicAnchors<'a>>,
    /// The children of each container that a pointer has passed through, since finding an element in the text is a scan.
    children: HashMap<Address, HashMap<Cow<'a, str>, Json<'a>>>,
}

impl<'a> Index<'a> {
    pub fn of(root: Json<'a>) -> Self {
        let mut index = Self::default();
        let base = Url::parse("json-schema:///").expect("it is a URL");
        index.resource_by_uri.insert(base.clone(), ROOT_RESOURCE);
        index.resources.push(Resource { uri: base, schema: root, anchors: HashMap::new() });
        index.outermost.push(Located { pointer: String::new(), schema: root });
        index.register(root, Scope { resource: ROOT_RESOURCE, dialect: dialect::DEFAULT });

        let mut next = 0;
        while let Some((_, &ScopedSchema { schema, scope })) = index.schemas.get_index(next) {
            next += 1;
            for (keyword, reference) in schema.members() {
                if let Some(target) = index.resolve_keyword(&keyword, reference, scope) {
                    index.targets.insert(Address::of(reference), target);
                }
            }
        }
        index
    }

    /// Registers a schema and all that lie inside it.
    fn register(&mut self, schema: Json<'a>, mut scope: Scope) {
        if self.schemas.contains_key(&Address::of(schema)) {
            return;
        }
        if let Some(uri) = schema.get_str("$schema") {
            scope.dialect = dialect::named(&uri).unwrap_or(dialect::DEFAULT);
        }
        // Before 2019-09, an `$id` beside a `$ref` is ignored, and the fragment of one is an anchor.
        let ignores_id = scope.dialect < Draft::Draft201909 && schema.get("$ref").is_some();
        if !ignores_id && let Some(id) = schema.get_str(scope.dialect.id_keyword()) {
            let (uri, anchor) = split_fragment(&id);
            if !uri.is_empty()
                && let Some(uri) = self.absolute_uri(scope, uri)
            {
                scope.resource = self.register_resource(schema, uri);
            }
            if !anchor.is_empty() {
                self.register_anchor(anchor, schema, scope);
            }
        }
        if let Some(name) = schema.get_str("$anchor") {
            self.register_anchor(&name, schema, scope);
        }
        if let Some(name) = schema.get_str("$dynamicAnchor") {
            self.register_anchor(&name, schema, scope);
            self.register_dynamic_anchor(&name, schema, scope);
        } else if schema.flag("$recursiveAnchor") {
            self.register_dynamic_anchor(RECURSIVE_ANCHOR, schema, scope);
        }
        self.schemas.insert(Address::of(schema), ScopedSchema { schema, scope });
        for child in subschemas(schema) {
            self.register(child.schema, scope);
        }
    }

    /// Gives the position of the resource that a schema with an `$id` is.
    fn register_resource(&mut self, schema: Json<'a>, uri: Url) -> usize {
        let is_root = self.schemas.is_empty();
        let resource = if is_root {
            self.resources[ROOT_RESOURCE].uri = uri.clone();
            ROOT_RESOURCE
        } else {
            self.resources.push(Resource { uri: uri.clone(), schema, anchors: HashMap::new() });
            self.resources.len() - 1
        };
        self.resource_by_uri.entry(uri).or_insert(resource);
        resource
    }

    fn register_anchor(&mut self, name: &str, schema: Json<'a>, scope: Scope) {
        self.resources[scope.resource].anchors.entry(name.to_owned()).or_insert(schema);
    }

    fn register_dynamic_anchor(&mut self, name: &str, schema: Json<'a>, scope: Scope) {
        let anchors = self.dynamic_anchors.entry(name.to_owned()).or_default();
        anchors.count += 1;
        if scope.resource == ROOT_RESOURCE {
            anchors.in_root_resource.get_or_insert(schema);
        }
    }

    fn absolute_uri(&self, scope: Scope, relative: &str) -> Option<Url> {
        self.resources[scope.resource].uri.join(relative).ok().filter(|uri| uri.as_str().len() <= MAX_URI_BYTES)
    }

    /// `None` if the keyword is not a reference in the scope's dialect.
    fn resolve_keyword(&mut self, keyword: &str, value: Json<'a>, scope: Scope) -> Option<Target<'a>> {
        match keyword {
            "$ref" => Some(self.resolve(&value.as_str()?, scope)),
            "$dynamicRef" if scope.dialect == Draft::Draft202012 => {
                let reference = value.as_str()?;
                let initial = self.resolve(&reference, scope);
                match reference.split_once('#') {
                    Some((_, anchor)) => Some(self.resolve_dynamically(initial, anchor)),
                    None => Some(initial),
                }
            }
            "$recursiveRef" if scope.dialect == Draft::Draft201909 => {
                let initial = Target::Schema(self.resources[scope.resource].schema);
                Some(self.resolve_dynamically(initial, RECURSIVE_ANCHOR))
            }
            _ => None,
        }
    }

    fn resolve(&mut self, reference: &str, scope: Scope) -> Target<'a> {
        let (uri, fragment) = split_fragment(reference);
        let Some(resource) = self.find_resource(uri, scope) else {
            return dialect::named(reference).map_or(Target::External, Target::MetaSchema);
        };
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let found = if fragment.is_empty() || fragment.starts_with('/') {
            self.follow_pointer(resource, &fragment)
        } else {
            self.resources[resource].anchors.get(&*fragment).copied()
        };
        found.map_or(Target::Dangling, Target::Schema)
    }

    fn find_resource(&self, uri: &str, scope: Scope) -> Option<usize> {
        if uri.is_empty() {
            return Some(scope.resource);
        }
        self.resource_by_uri.get(&self.absolute_uri(scope, uri)?).copied()
    }

    /// The schema at a pointer, which is registered if it was not yet.
    fn follow_pointer(&mut self, resource: usize, pointer: &str) -> Option<Json<'a>> {
        let start = self.resources[resource].schema;
        let mut value = start;
        for step in pointer_steps(pointer) {
            let children = self.children.entry(Address::of(value)).or_insert_with(|| children_by_step(value).collect());
            value = *children.get(&*step)?;
        }
        if !is_schema(value) {
            return None;
        }
        if !self.schemas.contains_key(&Address::of(value)) {
            if resource == ROOT_RESOURCE {
                self.outermost.push(Located { pointer: pointer.to_owned(), schema: value });
            }
            self.register(value, self.schemas[&Address::of(start)].scope);
        }
        Some(value)
    }

    /// A reference whose initial target is a dynamic anchor goes to the outermost anchor of that name on the way to
    /// the reference. Every way starts at the root, so that anchor is known if the root resource has one, or if there
    /// is no other.
    fn resolve_dynamically(&self, initial: Target<'a>, name: &str) -> Target<'a> {
        if !initial.schema().is_some_and(|schema| has_dynamic_anchor(schema, name)) {
            return initial;
        }
        match self.dynamic_anchors.get(name) {
            Some(DynamicAnchors { in_root_resource: Some(outermost), .. }) => Target::Schema(*outermost),
            Some(anchors) if anchors.count > 1 => Target::Ambiguous,
            _ => initial,
        }
    }
}

/// What stands before and after the `#` of a URI.
fn split_fragment(uri: &str) -> (&str, &str) {
    uri.split_once('#').unwrap_or((uri, ""))
}

fn has_dynamic_anchor(schema: Json<'_>, name: &str) -> bool {
    if name == RECURSIVE_ANCHOR {
        schema.flag("$recursiveAnchor")
    } else {
        schema.get_str("$dynamicAnchor").as_deref() == Some(name)
    }
}
