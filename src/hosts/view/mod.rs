//! What a host's model gets of a server: the tools as they are offered, and each result as it is passed on.
//!
//! Both are worked out from the host's profile, along with an [`Impact`] for each thing that is lost or changed.

mod catalogue;
mod flatten;
mod javascript;
mod layout;
mod names;
mod normalize;
mod reduce;
mod result;
mod schema;
mod start;
mod tools;

use std::time::Duration;

pub use self::{
    catalogue::Catalogue,
    layout::Message,
    result::{Call, receive, result_triggers},
    start::imitate,
    tools::{Offered, offer},
};
use super::profile::{Effect, Host, Trigger};

/// One thing that a host loses or changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Impact {
    pub trigger: Trigger,
    pub effect: Effect,
    /// The server's own name for the tool, if it is about one.
    pub tool: Option<String>,
    /// The limit that was passed, or the keywords that were lost.
    pub detail: Option<String>,
}

impl Impact {
    pub fn new(trigger: Trigger, effect: Effect) -> Self {
        Self { trigger, effect, tool: None, detail: None }
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub fn on(self, tool: &str) -> Self {
        Self { tool: Some(tool.to_owned()), ..self }
    }

    pub fn past_limit(trigger: Trigger, effect: Effect, limit: usize) -> Self {
        Self::new(trigger, effect).with_detail(format!("limit {limit}"))
    }

    pub fn past_time(trigger: Trigger, effect: Effect, limit: Duration) -> Self {
        Self::new(trigger, effect).with_detail(format!("limit {} s", limit.as_secs()))
    }
}

/// The impact of each of these that the host minds.
pub fn reactions(host: Host, triggers: &[Trigger]) -> Vec<Impact> {
    triggers.iter().filter_map(|trigger| Some(Impact::new(*trigger, host.reaction(*trigger)?))).collect()
}

/// The length that JavaScript gives a text.
pub fn utf16_length(text: &str) -> usize {
    // Counting bytes is many times faster than decoding them. A character of four bytes takes a second unit.
    text.chars().count() + text.bytes().filter(|byte| *byte >= 0xF0).count()
}

/// The start of a text, of at most this many UTF-16 code units.
fn head(text: &str, units: usize) -> &str {
    let mut used = 0;
    for (offset, character) in text.char_indices() {
        used += character.len_utf16();
        if used > units {
            return &text[..offset];
        }
    }
    text
}

/// The end of a text, of about this many UTF-16 code units.
fn tail(text: &str, units: usize) -> &str {
    let mut used = 0;
    for (offset, character) in text.char_indices().rev() {
        if used >= units {
            return &text[offset + character.len_utf8()..];
        }
        used += character.len_utf16();
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::tests::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_text_is_measured_and_cut_in_utf16_units(text in "[aé語🦀]{0,12}", units in 0..30usize) {
            let length = text.encode_utf16().count();
            prop_assert_eq!(utf16_length(&text), length);
            prop_assert_eq!(head(&text, length.saturating_sub(units)).to_owned() + tail(&text, units), text);
        }
    }
}
