//! Writing JSON out of parts that stay text.

use std::fmt;

use bytestring::ByteString;
use indexmap::IndexMap;
use serde::Serialize;

use super::{Json, JsonBuf, to_text};

/// An object under construction. Setting a key again replaces its value and keeps its place.
#[derive(Clone, Debug, Default)]
pub struct Object {
    members: IndexMap<String, Member>,
}

/// The parts of a value are not joined until the whole is written, so that a large one is copied once.
#[derive(Clone, Debug)]
enum Member {
    Text(ByteString),
    Object(Object),
    Array(Vec<JsonBuf>),
}

impl Member {
    /// About how long its text is.
    fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Object(object) => object.size(),
            Self::Array(elements) => 2 + elements.iter().map(|element| element.view().text().len() + 1).sum::<usize>(),
        }
    }

    fn write(&self, out: &mut impl fmt::Write) -> fmt::Result {
        match self {
            Self::Text(text) => out.write_str(text),
            Self::Object(object) => object.write(out),
            Self::Array(elements) => write_array(out, elements.iter().map(|element| element.view().one_line())),
        }
    }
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
    pub fn text(self, key: &str, json: impl Into<ByteString>) -> Self {
        self.with(key, Member::Text(json.into()))
    }

    /// As [`Self::object`], for one that may be too large to copy.
    pub fn nest(self, key: &str, value: Object) -> Self {
        self.with(key, Member::Object(value))
    }

    /// Sets the key to an array of values without copying them.
    pub fn elements(self, key: &str, elements: Vec<JsonBuf>) -> Self {
        self.with(key, Member::Array(elements))
    }

    fn with(mut self, key: &str, member: Member) -> Self {
        self.members.insert(key.to_owned(), member);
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
        let mut text = String::with_capacity(self.size());
        // Writing to memory cannot fail.
        let _ = self.write(&mut text);
        text
    }

    fn size(&self) -> usize {
        2 + self.members.iter().map(|(key, value)| key.len() + value.size() + 4).sum::<usize>()
    }

    fn write(&self, out: &mut impl fmt::Write) -> fmt::Result {
        out.write_char('{')?;
        for (position, (key, value)) in self.members.iter().enumerate() {
            if position > 0 {
                out.write_char(',')?;
            }
            out.write_str(&to_text(key))?;
            out.write_char(':')?;
            value.write(out)?;
        }
        out.write_char('}')
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f)
    }
}

impl From<Json<'_>> for Object {
    fn from(object: Json<'_>) -> Self {
        Self::new().merge(object)
    }
}

/// An array of texts that are already JSON.
pub fn array(elements: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut text = String::new();
    let _ = write_array(&mut text, elements);
    text
}

fn write_array(out: &mut impl fmt::Write, elements: impl IntoIterator<Item = impl AsRef<str>>) -> fmt::Result {
    out.write_char('[')?;
    for (position, element) in elements.into_iter().enumerate() {
        if position > 0 {
            out.write_char(',')?;
        }
        out.write_str(element.as_ref())?;
    }
    out.write_char(']')
}
