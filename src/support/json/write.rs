//! Writes JSON as serde_json would write its tree, without building one.

use super::{Json, Kind, scan, to_text};

/// An integer of so many characters fits in 64 bits.
const EXACT_INTEGER_LENGTH: usize = 18;
const INDENT: &str = "  ";

/// Compact JSON text that is being written.
#[derive(Default)]
pub struct Writer {
    text: String,
}

impl Writer {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes) }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// Writes text that is already JSON.
    pub fn raw(&mut self, json: &str) {
        self.separate();
        self.text.push_str(json);
    }

    pub fn string(&mut self, content: &str) {
        if content.bytes().any(|byte| matches!(byte, b'"' | b'\\' | ..b' ')) {
            return self.raw(&to_text(content));
        }
        self.raw("\"");
        self.text.push_str(content);
        self.text.push('"');
    }

    /// Starts a member, whose value is written next.
    pub fn key(&mut self, key: &str) -> &mut Self {
        self.string(key);
        self.text.push(':');
        self
    }

    pub fn object(&mut self, write_members: impl FnOnce(&mut Self)) {
        self.raw("{");
        write_members(self);
        self.text.push('}');
    }

    pub fn array(&mut self, write_elements: impl FnOnce(&mut Self)) {
        self.raw("[");
        write_elements(self);
        self.text.push(']');
    }

    /// Writes a value with one spelling for each string and number, and no duplicate keys. Large numbers are rounded.
    pub fn value(&mut self, value: Json<'_>) {
        match value.kind() {
            Kind::Object => self.object(|writer| {
                let mut members = value.members();
                while let Some((key, member)) = members.next_raw() {
                    writer.value(key);
                    writer.text.push(':');
                    writer.value(member);
                }
            }),
            Kind::Array => self.array(|writer| {
                for element in value.elements() {
                    writer.value(element);
                }
            }),
            Kind::String if has_optional_escape(value.text()) => self.raw(&to_text(&value.plain())),
            Kind::Number if !is_small_integer(value.text()) => self.raw(&to_text(&value.to_value())),
            _ => self.raw(value.text()),
        }
    }

    /// Adds a comma if a value has just ended.
    fn separate(&mut self) {
        if !matches!(self.text.as_bytes().last(), None | Some(b'{' | b'[' | b':')) {
            self.text.push(',');
        }
    }
}

/// Whether a string may have an escape for a character that needs none.
fn has_optional_escape(written: &str) -> bool {
    let bytes = written.as_bytes();
    bytes.contains(&b'\\') && memchr::memchr_iter(b'\\', bytes).any(|at| matches!(bytes.get(at + 1), Some(b'u' | b'/')))
}

fn is_small_integer(written: &str) -> bool {
    written.len() <= EXACT_INTEGER_LENGTH && written.bytes().all(|byte| byte.is_ascii_digit())
}

/// Lays out compact JSON text with each member and element on a line of its own.
pub fn indented(compact: &str) -> String {
    let bytes = compact.as_bytes();
    let mut text = String::with_capacity(compact.len() * 2);
    let mut new_line = String::from("\n");
    let mut copied = 0;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (cut, inserted) = match byte {
            b'"' => {
                at = scan::string_end(bytes, at);
                continue;
            }
            b'{' | b'[' if matches!(bytes.get(at + 1), Some(b'}' | b']')) => {
                at += 2;
                continue;
            }
            b'{' | b'[' => {
                new_line.push_str(INDENT);
                (at + 1, new_line.as_str())
            }
            b'}' | b']' => {
                new_line.truncate(new_line.len().saturating_sub(INDENT.len()));
                (at, new_line.as_str())
            }
            b',' => (at + 1, new_line.as_str()),
            b':' => (at + 1, " "),
            _ => {
                at += 1;
                continue;
            }
        };
        text.push_str(&compact[copied..cut]);
        text.push_str(inserted);
        copied = cut;
        at += 1;
    }
    text + &compact[copied..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::tests::{any_value, json, seeded};

    fn rewritten(text: &str) -> String {
        let mut writer = Writer::default();
        writer.value(json(text).view());
        writer.into_text()
    }

    #[test]
    fn spellings_become_those_of_a_tree() {
        let text = r#"{"a": 1, "\u00e9\/": ["\ud800", "\\u\n", 1e2, -0, 1.50, 123456789012345678901], "a": {}}"#;
        assert_eq!(rewritten(text), json(text).view().to_value().to_string());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn both_layouts_are_those_of_serde_json(value in any_value()) {
            let pretty = format!("{value:#}");
            let compact = rewritten(&pretty);
            prop_assert_eq!(&compact, &value.to_string());
            prop_assert_eq!(indented(&compact), pretty);
        }
    }
}
