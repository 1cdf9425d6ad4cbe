//! A call that can be made again on another server, even though it uses an id that an earlier call returned.

use std::{cell::Cell, rc::Rc};

use serde_json::Value;

use super::tool::Tool;
use crate::{schema::generate::Breach, verify::test::generate::words};

pub struct Call {
    pub tool: Rc<Tool>,
    pub arguments: Value,
    pub bindings: Vec<Binding>,
    /// How the arguments break the schema, if they are meant to.
    pub breach: Option<Breach>,
    /// A value from its result has been harvested, so the result must be kept.
    pub is_source: Cell<bool>,
}

impl Call {
    /// The same call with other arguments, and those of its bindings that they still have a place for.
    pub fn with_arguments(&self, arguments: Value) -> Self {
        let is_kept =
            |binding: &&Binding| arguments.pointer(&binding.pointer) == self.arguments.pointer(&binding.pointer);
        let bindings = self.bindings.iter().filter(is_kept).cloned().collect();
        Self { tool: self.tool.clone(), arguments, bindings, breach: self.breach, is_source: Cell::new(false) }
    }
}

/// An argument that comes from an earlier call's result.
#[derive(Clone)]
pub struct Binding {
    /// The JSON Pointer to the argument.
    pub pointer: String,
    pub origin: Origin,
}

#[derive(Clone)]
pub struct Origin {
    pub call: Rc<Call>,
    pub location: Location,
}

/// Where a value is in the value of a result.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Pointer(String),
    /// One of the words of the text at a pointer.
    Word {
        pointer: String,
        position: usize,
    },
}

impl Location {
    pub fn find(&self, result: &Value) -> Option<Value> {
        match self {
            Self::Pointer(pointer) => result.pointer(pointer).cloned(),
            Self::Word { pointer, position } => {
                words(result.pointer(pointer)?.as_str()?).nth(*position).map(Value::from)
            }
        }
    }
}

/// An id as the type that a parameter wants, since one tool may give `7` where another takes `"7"`.
pub fn converted(id: &Value, wants_string: bool) -> Option<Value> {
    match id {
        Value::String(_) if wants_string => Some(id.clone()),
        Value::String(text) => text.parse::<i64>().ok().map(Value::from),
        Value::Number(number) if wants_string => Some(number.to_string().into()),
        Value::Number(_) => Some(id.clone()),
        _ => None,
    }
}

/// A value at any depth of another.
pub struct Part<'a> {
    pub pointer: String,
    /// The member that holds it. An array's elements have the array's name.
    pub name: &'a str,
    /// The member that holds that member.
    pub owner: &'a str,
    /// It is, or is inside, one of several elements of an array.
    pub is_in_list: bool,
    pub value: &'a Value,
}

/// The value itself and all that is inside it, outer parts first, up to a limit.
pub fn parts(value: &Value) -> Vec<Part<'_>> {
    const MAX_PARTS: usize = 20_000;
    let mut parts = vec![Part { pointer: String::new(), name: "", owner: "", is_in_list: false, value }];
    let mut next = 0;
    while next < parts.len() {
        let Part { ref pointer, name, owner, is_in_list, value } = parts[next];
        let mut inner = Vec::new();
        match value {
            Value::Object(members) => {
                for (key, member) in members {
                    let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
                    inner.push(Part { pointer, name: key, owner: name, is_in_list, value: member });
                }
            }
            Value::Array(elements) => {
                let is_in_list = is_in_list || elements.len() > 1;
                for (index, element) in elements.iter().enumerate().take(MAX_PARTS) {
                    inner.push(Part { pointer: format!("{pointer}/{index}"), name, owner, is_in_list, value: element });
                }
            }
            _ => {}
        }
        inner.truncate(MAX_PARTS - parts.len());
        parts.extend(inner);
        next += 1;
    }
    parts
}
