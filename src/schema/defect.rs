//! Why a part of a schema cannot be checked.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaDefectKind {
    /// It breaks the meta-schema of its dialect.
    Invalid,
    DanglingRef,
    ExternalRef,
    Pattern,
    Dialect,
    TooCostly,
}

#[derive(Clone, Debug)]
pub struct SchemaDefect {
    pub kind: SchemaDefectKind,
    /// A clause that follows the schema's name.
    pub detail: String,
}

impl SchemaDefect {
    pub(super) fn new(kind: SchemaDefectKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }
}
