//! Where each reference in a schema leads. Nothing is ever fetched.
//!
//! A reference is a URI. Its part before `#` picks a *resource*: the root, or a schema with an `$id`, relative to the
//! resource in which the reference stands. Its fragment picks a schema in that resource, by a JSON Pointer or by the
//! name of an anchor.
//!
//! Most schemas have no reference, so nothing is done until one is asked for. Then [`Index`] resolves them all.

mod index;

use std::sync::OnceLock;

use jsonschema::Draft;

use self::index::Index;
use super::{Address, dialect};
use crate::support::json::Json;

/// The keywords that refer to another schema.
pub const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Schema(Json<'a>),
    /// The validator has these built in.
    MetaSchema(Draft),
    /// A place in this document where there is no schema.
    Dangling,
    /// Another document.
    External,
    /// One of several dynamic anchors, depending on the way by which the reference is reached.
    Ambiguous,
}

impl<'a> Target<'a> {
    /// The schema, if it is in this document.
    pub fn schema(self) -> Option<Json<'a>> {
        if let Self::Schema(schema) = self { Some(schema) } else { None }
    }
}

/// A schema with its JSON Pointer from the root.
#[derive(Clone)]
pub(super) struct Located<'a> {
    pub pointer: String,
    pub schema: Json<'a>,
}

/// The references of one document.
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
    pub fn follow_all(&self, schema: Json<'a>) -> impl Iterator<Item = Json<'a>> {
        REFERENCES.into_iter().filter_map(move |keyword| self.target(schema, keyword)?.schema())
    }

    /// Every schema of the document, including values that count as one only because a reference points to them.
    pub(super) fn schemas(&self) -> impl ExactSizeIterator<Item = Json<'a>> {
        self.index().schemas.values().map(|known| known.schema)
    }

    /// The schemas that lie in no other: the root, and the targets under a keyword that holds no schemas, such as
    /// OpenAPI's `components`.
    pub(super) fn outermost(&self) -> &[Located<'a>] {
        &self.index().outermost
    }

    /// The dialect that a schema names, or inherits from those around it.
    pub(super) fn dialect(&self, schema: Json<'_>) -> Draft {
        self.index().schemas.get(&Address::of(schema)).map_or(dialect::DEFAULT, |known| known.scope.dialect)
    }
}
