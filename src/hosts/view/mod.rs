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
    text.chars().map(char::len_utf16).sum()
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
    &text[head(text, utf16_length(text).saturating_sub(units)).len()..]
}
