//! Why a part of a schema cannot be checked.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaDefectKind {
    /// It breaks the meta-schema of its dialect.
    Invalid,
    /// A reference points to nothing.
    DanglingRef,
    /// A reference leads to another document.
    ExternalRef,
    /// A pattern does not compile.
    Pattern,
    /// Its dialect is not supported.
    Dialect,
    /// Checking it would pass a limit.
    TooCostly,
}

#[derive(Clone, Debug)]
pub struct SchemaDefect {
    pub kind: SchemaDefectKind,
    /// The JSON Pointer to the part, which is empty for the whole schema.
    pub pointer: String,
    /// A clause that follows the schema's name.
    pub detail: String,
}

impl SchemaDefect {
    /// A defect of the whole schema.
    pub(super) fn new(kind: SchemaDefectKind, detail: impl Into<String>) -> Self {
        Self::at("", kind, detail)
    }

    pub(super) fn at(pointer: &str, kind: SchemaDefectKind, detail: impl Into<String>) -> Self {
        Self { kind, pointer: pointer.to_owned(), detail: detail.into() }
    }
}
