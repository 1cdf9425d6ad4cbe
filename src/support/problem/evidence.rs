//! The things that were seen when a command failed.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// What a piece of evidence is, where code needs to know. The label is only for people.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum EvidenceKind {
    #[default]
    Other,
    /// An HTTP request that the server refused.
    RefusedRequest,
    /// The outgoing proxy that the request went through.
    Proxy,
    /// The server has not read what was written to its stdin.
    UnreadInput,
    /// The places where arguments break their schema, one on each line.
    Violations,
    /// Lines on the server's stdout that are not messages.
    Stdout,
    Stderr,
    /// A value or a diff, whose layout matters.
    Value,
}

impl EvidenceKind {
    /// Whether the text is a program's own output, which is shown with its layout and never wrapped.
    pub fn is_verbatim(self) -> bool {
        matches!(self, Self::Stdout | Self::Stderr | Self::Value)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub label: Cow<'static, str>,
    pub text: String,
    #[serde(skip)]
    pub kind: EvidenceKind,
}

impl Evidence {
    pub fn new(kind: EvidenceKind, label: impl Into<Cow<'static, str>>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into(), kind }
    }

    pub fn unread_input() -> Self {
        Self::new(EvidenceKind::UnreadInput, "stdin", "the server has not read what was sent")
    }
}
