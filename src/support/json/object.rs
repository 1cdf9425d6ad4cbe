//! Writing JSON out of parts that stay text.

use bytestring::ByteString;
use indexmap::IndexMap;
use serde::Serialize;

use super::{Json, to_text};

/// An object under construction. Setting a key again replaces its value and keeps its place.
#[derive(Clone, Debug, Default)]
pub struct Object {
    /// Each value is JSON text.
    members: IndexMap<String, ByteString>,
}

impl Object {
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the key to a small value of our own making.
    pub fn value(self, key: &str, value: impl Serialize) -> Self {
        self.text(key, to_text(&value))
    }

    /// Sets the key only if there is a value: servers differ on what null means.
    pub fn maybe(self, key: &str, value: Option<impl Serialize>) -> Self {
        match value {
            Some(value) => self.value(key, value),
            None => self,
        }
    }

    /// Sets the key to a value without copying it.
    pub fn json(self, key: &str, value: Json<'_>) -> Self {
        self.text(key, value.shared_line())
    }

    pub fn object(self, key: &str, value: &Object) -> Self {
        self.text(key, value.to_text())
    }

    /// Sets the key to text that is already JSON.
    pub fn text(mut self, key: &str, json: impl Into<ByteString>) -> Self {
        self.members.insert(key.to_owned(), json.into());
        self
    }

    /// Takes over every member of another object.
    pub fn merge(mut self, other: Json<'_>) -> Self {
        for (key, value) in other.members() {
            self = self.json(&key, value);
        }
        self
    }

    pub fn without(mut self, key: &str) -> Self {
        self.members.shift_remove(key);
        self
    }

    pub fn has(&self, key: &str) -> bool {
        self.members.contains_key(key)
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn to_text(&self) -> String {
        let size: usize = self.members.iter().map(|(key, value)| key.len() + value.len() + 4).sum();
        let mut text = String::with_capacity(size + 2);
        text.push('{');
        for (position, (key, value)) in self.members.iter().enumerate() {
            if position > 0 {
                text.push(',');
            }
            text.push_str(&to_text(key));
            text.push(':');
            text.push_str(value);
        }
        text.push('}');
        text
    }
}

impl From<Json<'_>> for Object {
    fn from(object: Json<'_>) -> Self {
        Self::new().merge(object)
    }
}

/// An array of texts that are already JSON.
pub fn array(elements: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::from("[");
    for (position, element) in elements.into_iter().enumerate() {
        if position > 0 {
            text.push(',');
        }
        text.push_str(element.as_ref());
    }
    text.push(']');
    text
}
