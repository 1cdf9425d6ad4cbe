//! A schema that is being edited. It is read as text and changed as a tree.

use serde_json::{Map, Value};

use crate::support::json::{Json, JsonBuf, to_text};

pub struct EditableSchema {
    tree: Value,
    /// `None` while it is behind the tree.
    text: Option<JsonBuf>,
}

impl EditableSchema {
    pub fn of(source: Json<'_>) -> Self {
        Self { tree: source.to_value(), text: Some(source.to_buf()) }
    }

    /// The schema as it now stands. `None` if the edits have nested it too deeply.
    pub fn text(&mut self) -> Option<JsonBuf> {
        if self.text.is_none() {
            self.text = JsonBuf::parse(to_text(&self.tree)).ok();
        }
        self.text.clone()
    }

    pub fn edit(&mut self, pointer: &str) -> Option<&mut Value> {
        self.text = None;
        self.tree.pointer_mut(pointer)
    }

    pub fn keywords(&mut self, pointer: &str) -> Option<&mut Map<String, Value>> {
        self.edit(pointer)?.as_object_mut()
    }

    pub fn into_tree(self) -> Value {
        self.tree
    }
}
