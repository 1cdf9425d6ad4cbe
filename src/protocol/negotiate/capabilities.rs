//! Declaring fewer client capabilities to a server that refuses those it does not know.
//!
//! Older versions of the Java SDK fail `initialize` at any unknown member, such as `elicitation.form`.

use crate::{
    protocol::wire::{Defect, DefectKind, DefectSubject},
    support::{
        json::{JsonBuf, Object},
        text::preview,
    },
};

/// What a server is likely to say when it fails at a capability. serde names only the innermost field.
pub const CAPABILITY_WORDS: [&str; 5] = ["capabilit", "elicitation", "sampling", "extensions", "field `form`"];

/// How many of our capabilities are declared. Each set gives up what the one before it has from a later revision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CapabilitySet {
    #[default]
    All,
    /// Each capability is an empty object, and there are no extensions.
    Plain,
    /// Only those of 2024-11-05: sampling and roots.
    Oldest,
    Empty,
}

impl CapabilitySet {
    /// The next set to try.
    pub fn fewer(self) -> Option<Self> {
        match self {
            Self::All => Some(Self::Plain),
            Self::Plain => Some(Self::Oldest),
            Self::Oldest => Some(Self::Empty),
            Self::Empty => None,
        }
    }

    /// The part of `capabilities` that is in this set.
    pub fn select(self, capabilities: Object) -> Object {
        let names: &[&str] = match self {
            Self::All => return capabilities,
            Self::Plain => &["sampling", "elicitation", "roots"],
            Self::Oldest => &["sampling", "roots"],
            Self::Empty => &[],
        };
        let mut selected = Object::new();
        for name in names {
            if capabilities.has(name) {
                selected = selected.text(name, "{}");
            }
        }
        selected
    }

    /// The defect of a server that accepted `method` with this set, after it had answered `error` to a larger one.
    pub fn defect(self, method: &str, error: &str) -> Defect {
        let accepted = match self {
            Self::All | Self::Plain => "with no elicitation modes or extensions among the client capabilities",
            Self::Oldest => "with no elicitation or extensions among the client capabilities",
            Self::Empty => "with no client capabilities",
        };
        let evidence = format!("{method} was refused ({}), and then accepted {accepted}", preview(error, 160));
        Defect::new(DefectKind::CapabilitiesRefused, evidence).about(DefectSubject::Request(method.to_owned()))
    }
}

/// Whether a server's error speaks of client capabilities.
pub fn names_capability(error: &str) -> bool {
    let error = error.to_ascii_lowercase();
    CAPABILITY_WORDS.iter().any(|word| error.contains(word))
}

/// Capabilities with more extensions. The settings of one that they have are kept.
pub fn with_extensions(capabilities: Object, mut extensions: Object) -> Object {
    if extensions.is_empty() {
        return capabilities;
    }
    if capabilities.has("extensions")
        && let Ok(parsed) = JsonBuf::parse(capabilities.to_text())
        && let Some(declared) = parsed.get("extensions")
    {
        extensions = extensions.merge(declared);
    }
    capabilities.object("extensions", &extensions)
}
