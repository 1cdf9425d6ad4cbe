//! What a host answered the server during one call, as the flags that answer the same.

use indexmap::IndexMap;

use crate::support::{
    json::{Json, Kind, to_text},
    secret::is_masked,
};

#[derive(Default)]
pub struct Answers {
    fields: IndexMap<String, String>,
    /// A form was accepted with no field filled in.
    accepts_defaults: bool,
    sampling_reply: Option<String>,
    has_roots: bool,
    /// Flags cannot cancel a form, answer one question in two ways, or reply with anything but text.
    is_inexact: bool,
    /// Other calls were open too, and nothing shows which of them asked.
    pub is_presumed: bool,
}

impl Answers {
    pub fn add(&mut self, method: &str, params: Option<Json<'_>>, response: Json<'_>) {
        match method {
            "elicitation/create" => self.add_elicitation(params, response),
            "sampling/createMessage" => self.add_sampling(response),
            "roots/list" => self.has_roots |= response.items("roots").next().is_some(),
            _ => {}
        }
    }

    fn add_elicitation(&mut self, params: Option<Json<'_>>, response: Json<'_>) {
        let action = response.get_str("action").unwrap_or_default();
        if action != "accept" {
            // A form that no flag answers is declined.
            self.is_inexact |= action != "decline";
            return;
        }
        if params.and_then(|params| params.get_str("mode")).as_deref() == Some("url") {
            self.add_field("url", "accept");
            return;
        }
        let fields: Vec<_> = response.entries("content").filter(|(_, value)| !value.is(Kind::Null)).collect();
        self.accepts_defaults |= fields.is_empty();
        for (key, value) in fields {
            self.add_field(&key, &value.plain());
        }
    }

    fn add_field(&mut self, key: &str, value: &str) {
        let earlier = self.fields.insert(key.to_owned(), value.to_owned());
        self.is_inexact |= earlier.is_some_and(|earlier| earlier != value);
    }

    fn add_sampling(&mut self, response: Json<'_>) {
        let block = response.items("content").next().or(response.get("content"));
        let Some(text) = block.and_then(|block| block.get_str("text")) else {
            self.is_inexact = true;
            return;
        };
        let earlier = self.sampling_reply.replace(text.to_string());
        self.is_inexact |= earlier.is_some_and(|earlier| earlier != text);
    }

    pub fn flags(&self) -> Vec<String> {
        let mut words = Vec::new();
        for (key, value) in &self.fields {
            if is_writable(key, value) {
                words.extend(["--answer".to_owned(), format!("{key}={value}")]);
            }
        }
        if self.accepts_defaults {
            words.push("--accept-defaults".to_owned());
        }
        if let Some(reply) = &self.sampling_reply {
            // With a space between them, a reply that starts with a dash would be read as a flag.
            words.push(format!("--sampling-reply={}", on_one_line(reply)));
        }
        words
    }

    /// What the author of the test must see to.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for (key, value) in &self.fields {
            if is_masked(value) {
                notes.push(format!("the answer for {} was masked. Give its value.", to_text(key)));
            } else if !is_writable(key, value) {
                notes.push(format!("the answer for {} cannot be written as a flag. Give one that can.", to_text(key)));
            }
        }
        if self.sampling_reply.as_deref().is_some_and(is_masked) {
            notes.push("a part of the model's reply was masked.".to_owned());
        }
        if self.has_roots {
            notes.push("the host shared folders with the next call. Run the test with --root DIR.".to_owned());
        }
        if self.is_inexact {
            notes.push("the host answered the next call's questions in a way that flags cannot repeat.".to_owned());
        }
        if self.is_presumed {
            notes.push("the next call's answers may belong to another call that was open at the time.".to_owned());
        }
        notes
    }
}

/// A flag's value has no escapes, so it can hold only what a line of a test can.
fn is_writable(key: &str, value: &str) -> bool {
    !key.starts_with('-') && !key.contains('=') && !key.contains(char::is_control) && !value.contains(char::is_control)
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
