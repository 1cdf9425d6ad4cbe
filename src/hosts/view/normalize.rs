//! Claude Code's guard against hidden text: all of a tool is put in the form NFKC, and loses what does not print.

use serde_json::Value;
use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

use super::{Impact, schema::Keywords};
use crate::hosts::profile::{Effect, Trigger};

pub(super) fn normalize_text(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.chars().filter(|character| !is_hidden(*character)).nfkc().collect()
}

fn is_hidden(character: char) -> bool {
    use GeneralCategory::{Format, PrivateUse, Unassigned};
    matches!(get_general_category(character), Format | PrivateUse | Unassigned)
}

/// Prose means the same afterwards. A changed name or allowed value makes the model send what the server refuses.
pub(super) fn normalize_schema(root: &mut Keywords, impacts: &mut Vec<Impact>) {
    let mut normalizer = Normalizer::default();
    normalizer.object(root);
    if normalizer.has_changed_meaning {
        impacts.push(Impact::new(Trigger::UnusualCharacters, Effect::Changes));
    }
}

#[derive(Default)]
struct Normalizer {
    has_changed_meaning: bool,
}

impl Normalizer {
    fn object(&mut self, object: &mut Keywords) {
        for (mut key, mut value) in std::mem::take(object) {
            self.value(&mut value, matches!(key.as_str(), "enum" | "const" | "pattern"));
            self.text(&mut key, true);
            object.insert(key, value);
        }
    }

    fn value(&mut self, value: &mut Value, is_literal: bool) {
        match value {
            Value::Object(object) => self.object(object),
            Value::Array(elements) => {
                for element in elements {
                    self.value(element, is_literal);
                }
            }
            Value::String(text) => self.text(text, is_literal),
            _ => {}
        }
    }

    fn text(&mut self, text: &mut String, is_literal: bool) {
        let normal = normalize_text(text);
        self.has_changed_meaning |= is_literal && normal != *text;
        *text = normal;
    }
}
