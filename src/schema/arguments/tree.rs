//! The object under construction. Values stay text until a later word reaches inside one.

use indexmap::IndexMap;

use crate::support::json::{Json, JsonBuf, Kind, Object, array};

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
        let base = |value: Json| Self::Base(value.to_buf());
        match json.as_ref().map(|json| (json.view().kind(), json.view())) {
            Some((Kind::Object, json)) => {
                *self = Self::Object(json.members().map(|(key, value)| (key.into(), base(value))).collect())
            }
            Some((Kind::Array, json)) => *self = Self::Array(json.elements().map(base).collect()),
            Some((Kind::Null, _)) => *self = Self::Unset,
            _ => {}
        }
    }

    /// The node at a path, with the containers on the way created.
    pub fn reach(&mut self, path: &[Step<'_>]) -> Result<&mut Self, String> {
        path.iter().try_fold(self, |node, step| {
            node.open();
            if let Self::Unset = node {
                *node =
                    if let Step::Member(_) = step { Self::Object(IndexMap::new()) } else { Self::Array(Vec::new()) };
            }
            match (node, step) {
                (Self::Object(members), Step::Member(name)) => Ok(members.entry((*name).to_owned()).or_default()),
                (Self::Array(elements), &Step::Element(index)) => {
                    let next = elements.len();
                    elements.extend((index == next).then_some(Self::Unset));
                    elements
                        .get_mut(index)
                        .ok_or_else(|| format!("the next index is {next}, and {index} would leave a gap"))
                }
                (_, Step::Member(_)) => {
                    Err("an earlier argument made its parent something other than an object".to_owned())
                }
                (_, Step::Element(_)) => {
                    Err("an earlier argument made its parent something other than an array".to_owned())
                }
            }
        })
    }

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
    pub fn push(&mut self, json: impl FnOnce(usize) -> String) -> Result<(), String> {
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
        Ok(())
    }

    pub fn into_text(self) -> String {
        match self {
            Self::Unset => "{}".to_owned(),
            Self::Base(json) => json.view().one_line().into(),
            Self::Assigned(text) => text,
            Self::Array(elements) => array(elements.into_iter().map(Self::into_text)),
            Self::Object(members) => members
                .into_iter()
                .fold(Object::new(), |object, (key, node)| object.text(&key, node.into_text()))
                .to_text(),
        }
    }
}
