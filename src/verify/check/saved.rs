//! Judges a saved `list --json`, by the rules that need nothing but the lists.

use std::sync::Arc;

use crate::{
    protocol::{
        Revision, TransportKind,
        catalogue::{self, Listing},
        event::{Direction, Event, EventKind},
        transcript::{self, Conversation},
        wire::{Frame, Medium},
    },
    support::json::Object,
    verify::rules::{self, Judged, Rule, Source, Verdict},
};

/// The others judge what a file does not show, and would pass or fail on the envelopes that are made up here.
const RULES: [&str; 35] = [
    "message-shape",
    "message-no-null",
    "message-field-spelling",
    "meta-key-format",
    "annotation-timestamp",
    "tool-schema-valid",
    "tool-name",
    "tool-name-unique",
    "tool-header-annotation",
    "tool-header-no-secrets",
    "schema-required-defined",
    "schema-default-fits",
    "schema-consistent",
    "schema-enum-choices",
    "text-visible",
    "resource-uri",
    "icon-source",
    "app-tool-meta",
    "app-tool-meta-read",
    "host-tool-name",
    "host-property-name",
    "host-root-combinator",
    "host-array-items",
    "host-object-properties",
    "host-pattern",
    "host-boolean-schema",
    "host-external-ref",
    "host-gemini-subset",
    "host-output-dialect",
    "host-description-length",
    "host-tool-count",
    "model-tool-description",
    "model-parameter-description",
    "model-parameter-type",
    "model-catalogue-size",
];

/// The conversation in which a server of this revision would have sent these lists.
pub fn conversations(listings: &[Arc<Listing>], revision: Revision) -> Vec<Conversation> {
    // Every host speaks this transport, so none is blamed for it.
    let mut kinds = vec![EventKind::Opened { transport: TransportKind::Http, server: String::new(), cwd: None }];
    for (id, listing) in listings.iter().enumerate() {
        let envelope = Object::new().value("jsonrpc", "2.0").value("id", id);
        let request = envelope.clone().value("method", listing.kind.names().method);
        let mut result = catalogue::to_json([&**listing]);
        if revision.has().result_types {
            result = result.value("resultType", "complete").value("ttlMs", 0).value("cacheScope", "private");
        }
        for (direction, message) in
            [(Direction::ToServer, request), (Direction::ToClient, envelope.object("result", &result))]
        {
            kinds.push(EventKind::Frame(direction, Frame::read(message.to_text(), Medium::Http)));
        }
    }
    let events: Vec<Event> =
        kinds.into_iter().map(|kind| Event { at: Default::default(), connection: 0, exchange: None, kind }).collect();
    let mut conversations = transcript::conversations(&events);
    for conversation in &mut conversations {
        conversation.revision = Some(revision);
    }
    conversations
}

/// A verdict for each of a server's rules, of which most are skipped.
pub fn judge(conversations: &[Conversation], selected: Vec<&'static Rule>) -> Vec<Judged> {
    let applicable = selected.iter().copied().filter(|rule| RULES.contains(&rule.id));
    let mut verdicts = rules::judge(conversations, Source::SavedList, applicable).into_iter().peekable();
    let mut all = Vec::new();
    for rule in selected.into_iter().filter(|rule| rule.side == Direction::ToClient) {
        let skipped = || Judged {
            rule,
            verdict: Verdict::Skip,
            findings: Vec::new(),
            reason: Some("it needs the server itself"),
        };
        let mut judged = verdicts.next_if(|judged| judged.rule.id == rule.id).unwrap_or_else(skipped);
        for finding in &mut judged.findings {
            finding.trigger = None;
        }
        all.push(judged);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_id_names_a_rule() {
        for id in RULES {
            assert!(rules::all().any(|rule| rule.id == id), "{id}");
        }
    }
}
