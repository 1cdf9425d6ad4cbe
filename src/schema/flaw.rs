//! Why a part of a schema cannot be checked.

use crate::wire::{Defect, DefectKind};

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

    /// The warning for a flaw of the schema called `name`. Regex dialects differ within the
    /// specification, so a pattern is never called a defect of the server.
    pub fn defect(&self, name: &str) -> Defect {
        let is_broken = matches!(self.kind, FlawKind::Invalid | FlawKind::DanglingRef);
        let kind = if is_broken { DefectKind::BadSchema } else { DefectKind::UncheckedSchema };
        Defect::new(kind, format!("{name} {}", self.detail))
    }
}
