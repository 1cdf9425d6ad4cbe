//! The object under construction. Values stay text until a later word reaches inside one.

use indexmap::IndexMap;

use crate::support::json::{Json, JsonBuf, Kind, to_text};

/// One step of a key such as `rows[0].id`.
pub enum Step<'a> {
    Member(&'a str),
    Element(usize),
}

#[derive(Default)]
pub enum Node {
    #[default]
    Unset,
    /// From a whole-object argument, which later words override.
    Base(JsonBuf),
    /// Set by a word, as JSON text.
    Assigned(String),
    Object(IndexMap<String, Node>),
    Array(Vec<Node>),
}

impl Node {
    /// Replaces the members that a whole-object argument has.
    pub fn merge(&mut self, object: Json<'_>) {
        for (key, value) in object.members() {
            if let Ok(slot) = self.reach(&[Step::Member(&key)]) {
                *slot = Self::Base(value.to_buf());
            }
        }
    }

    /// Turns a container that is still text into nodes.
    fn open(&mut self) {
        let json = match self {
            Self::Base(json) => Some(json.clone()),
            Self::Assigned(text) => JsonBuf::parse(text.as_str()).ok(),
            _ => None,
        };
        let Some(json) = json else { return };
        let json = json.view();
        match json.kind() {
            Kind::Object => {
                *self =
                    Self::Object(json.members().map(|(key, value)| (key.into(), Self::Base(value.to_buf()))).collect());
            }
            Kind::Array => *self = Self::Array(json.elements().map(|value| Self::Base(value.to_buf())).collect()),
            Kind::Null => *self = Self::Unset,
            _ => {}
        }
    }

    /// The node at a path, with the containers on the way created.
    pub fn reach(&mut self, path: &[Step<'_>]) -> Result<&mut Self, String> {
        let mut node = self;
        for step in path {
            node.open();
            node = match *step {
                Step::Member(name) => node.member(name)?,
                Step::Element(index) => node.element(index)?,
            };
        }
        Ok(node)
    }

    fn member(&mut self, name: &str) -> Result<&mut Self, String> {
        if let Self::Unset = self {
            *self = Self::Object(IndexMap::new());
        }
        let Self::Object(members) = self else {
            return Err("an earlier argument made its parent something other than an object".to_owned());
        };
        Ok(members.entry(name.to_owned()).or_default())
    }

    fn element(&mut self, index: usize) -> Result<&mut Self, String> {
        if let Self::Unset = self {
            *self = Self::Array(Vec::new());
        }
        let Self::Array(elements) = self else {
            return Err("an earlier argument made its parent something other than an array".to_owned());
        };
        let next = elements.len();
        if index == next {
            elements.push(Self::Unset);
        }
        elements.get_mut(index).ok_or_else(|| format!("the next index is {next}, and {index} would leave a gap"))
    }

    /// Whether a word has set it, or something inside it.
    pub fn is_assigned(&self) -> bool {
        !matches!(self, Self::Unset | Self::Base(_))
    }

    pub fn set(&mut self, json: String) -> Result<(), String> {
        if self.is_assigned() {
            return Err("it is given more than once, and takes one value".to_owned());
        }
        *self = Self::Assigned(json);
        Ok(())
    }

    /// Adds an element, whose JSON depends on its index. An earlier single value becomes the first.
    pub fn push(&mut self, json: impl FnOnce(usize) -> String) {
        if matches!(self, Self::Assigned(text) if text.starts_with('[')) {
            self.open();
        }
        let mut elements = match std::mem::take(self) {
            Self::Array(elements) => elements,
            Self::Unset | Self::Base(_) => Vec::new(),
            single => vec![single],
        };
        elements.push(Self::Assigned(json(elements.len())));
        *self = Self::Array(elements);
    }

    pub fn into_text(self) -> String {
        match self {
            Self::Unset => "{}".to_owned(),
            Self::Base(json) => json.view().one_line().into(),
            Self::Assigned(text) => text,
            Self::Array(elements) => enclose('[', elements.into_iter().map(Self::into_text), ']'),
            Self::Object(members) => {
                let members = members.into_iter().map(|(key, node)| join(to_text(&key) + ":", node.into_text()));
                enclose('{', members, '}')
            }
        }
    }
}

fn enclose(opening: char, parts: impl Iterator<Item = String>, closing: char) -> String {
    let mut text = String::from(opening);
    for (position, part) in parts.enumerate() {
        if position > 0 {
            text.push(',');
        }
        text = join(text, part);
    }
    text.push(closing);
    text
}

/// Joins them in the memory of the longer, which may hold a large file.
fn join(first: String, mut second: String) -> String {
    if first.len() >= second.len() {
        return first + &second;
    }
    second.insert_str(0, &first);
    second
}
