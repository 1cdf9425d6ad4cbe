//! Looks for a text in all that an entry holds, in any case and however JSON has escaped it.
//!
//! The protocol's own keys are passed over, or `error` would be found in each `"isError":false`.

use aho_corasick::AhoCorasick;

use crate::{
    debug::timeline::{Call, Entry, EntryKind, Finding},
    protocol::wire::Message,
    support::json::{Json, Kind, to_text},
};

#[derive(Clone, Debug)]
pub struct Phrase {
    lower_case: String,
    /// For a phrase in ASCII, which can be found without a copy of the text.
    automaton: Option<AhoCorasick>,
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        let automaton =
            if text.is_ascii() { AhoCorasick::builder().ascii_case_insensitive(true).build([text]).ok() } else { None };
        Self { lower_case: text.to_lowercase(), automaton }
    }

    fn is_in(&self, text: &str) -> bool {
        match &self.automaton {
            Some(automaton) => automaton.is_match(text),
            None => text.to_lowercase().contains(&self.lower_case),
        }
    }

    pub fn is_in_entry(&self, entry: &Entry) -> bool {
        match &entry.kind {
            EntryKind::Call(call) => self.is_in_call(call),
            EntryKind::Notification { message, .. } => self.is_in_message(message),
            EntryKind::Defect(finding) => self.is_in_finding(finding),
            EntryKind::Stderr(text) | EntryKind::Remark { text, .. } => self.is_in(text),
        }
    }

    fn is_in_call(&self, call: &Call) -> bool {
        let replies = call.questions.iter().filter_map(|question| question.reply.as_ref());
        let mut messages = std::iter::once(&call.request).chain(&call.reply).chain(replies);
        messages.any(|message| self.is_in_message(message))
            || call.arguments().is_some_and(|arguments| self.is_an_argument(arguments))
            || call.questions.iter().any(|question| self.is_in_json(question.request.view(), false))
            || call.stderr.iter().any(|passage| self.is_in(&passage.text))
            || call.findings.iter().any(|finding| self.is_in_finding(finding))
            || call.status.is_some_and(|status| self.is_in(&status.to_string()))
            || call.body.as_ref().is_some_and(|body| self.is_in(body))
    }

    fn is_in_finding(&self, finding: &Finding) -> bool {
        self.is_in(&finding.defect.evidence) || self.is_in(&to_text(&finding.defect.kind))
    }

    fn is_in_message(&self, message: &Message) -> bool {
        let parts = [message.params(), message.result(), message.error().map(|error| error.0)];
        self.is_in(&message.method()) || parts.into_iter().flatten().any(|part| self.is_in_json(part, false))
    }

    /// `key=value`, as a row shows it.
    fn is_an_argument(&self, arguments: Json<'_>) -> bool {
        self.lower_case.contains('=')
            && arguments.members().any(|(key, value)| self.is_in(&format!("{key}={}", value.plain())))
    }

    /// In a tool's own data the keys count too.
    fn is_in_json(&self, value: Json<'_>, is_data: bool) -> bool {
        let written = value.text();
        let is_written = self.is_in(written);
        if is_written && is_data {
            return true;
        }
        if !is_written && !written.contains('\\') {
            return false;
        }
        match value.kind() {
            Kind::Object => value.members().any(|(key, member)| match &*key {
                _ if is_data => self.is_in(&key) || self.is_in_json(member, true),
                "_meta" | "type" | "isError" | "resultType" => false,
                "arguments" | "structuredContent" | "data" => self.is_in_json(member, true),
                _ => self.is_in_json(member, false),
            }),
            Kind::Array => value.elements().any(|element| self.is_in_json(element, is_data)),
            _ => self.is_in(&value.plain()),
        }
    }
}
