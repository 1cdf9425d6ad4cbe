//! Why a part of a schema cannot be checked.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    /// It breaks the meta-schema of its dialect.
    Invalid,
    DanglingRef,
    ExternalRef,
    Pattern,
    Dialect,
    TooCostly,
}

#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    /// A clause that follows the schema's name.
    pub detail: String,
}

impl Flaw {
    pub(super) fn new(kind: FlawKind, detail: impl Into<String>) -> Self {
        Self { kind, detail: detail.into() }
    }
}
