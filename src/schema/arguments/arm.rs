//! Which arm of a tagged union the words have picked. The tag may come after the words whose types it decides.

use super::{
    Word, locate,
    tree::{Node, Step},
};
use crate::{
    schema::{Constraints, Type},
    support::json::{Json, JsonBuf, to_text},
};

/// Whether the arms may disagree on the type at a place, or on that of its elements.
pub fn decides_type(constraints: &Constraints) -> bool {
    let is_mixed = |place: &Constraints| place.types().iter().filter(|allowed| **allowed != Type::Null).count() > 1;
    is_mixed(constraints) || is_mixed(&constraints.element(0))
}

/// The object with each text as a string, which is enough to read its tags. Mistakes are left for the real build.
pub fn draft(words: &[Word], root: &Constraints) -> JsonBuf {
    let mut tree = Node::default();
    for word in words {
        let (key, json) = match word {
            Word::Object(object) => {
                tree.merge(object.view());
                continue;
            }
            Word::Literal(key, json) => (key, json.view().one_line().into_owned()),
            Word::Text(key, text) => (key, to_text(text)),
            // A file is no tag, and may be large.
            Word::File(key, _) => (key, "null".to_owned()),
        };
        let _ = locate(root, key).and_then(|(path, _)| tree.reach(&path)?.set(json));
    }
    JsonBuf::parse(tree.into_text()).unwrap_or_else(|_| JsonBuf::of(&()))
}

/// The constraints at a path, without the arms that the tags on the way rule out, and the value that is there.
pub fn chosen_at<'a, 'v>(
    root: &Constraints<'a>,
    path: &[Step],
    arguments: Json<'v>,
) -> (Constraints<'a>, Option<Json<'v>>) {
    let mut constraints = root.clone();
    let mut value = Some(arguments);
    for step in path {
        if let Some(object) = value {
            constraints = constraints.for_object(object).into_owned();
        }
        (constraints, value) = match *step {
            Step::Member(name) => (constraints.member(name), value.and_then(|object| object.member(name))),
            Step::Element(index) => (constraints.element(index), value.and_then(|array| array.elements().nth(index))),
        };
    }
    (constraints, value)
}
