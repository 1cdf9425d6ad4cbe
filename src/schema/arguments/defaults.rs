//! Gives a required member that is missing its default.
//!
//! zod calls every member that has a default required, when it describes what comes out of parsing and not what goes in.

use super::tree::{Node, Step};
use crate::{
    schema::{Constraints, member_path},
    support::json::{Json, JsonBuf, Kind},
};

pub struct WithDefaults {
    pub arguments: JsonBuf,
    /// Each default that was put in, as `path=value`.
    pub added: Vec<String>,
}

/// Nested members get theirs only in objects that are given.
pub fn with_defaults(arguments: JsonBuf, schema: Json<'_>) -> WithDefaults {
    let mut added = Vec::new();
    if schema.text().contains("\"default\"")
        && let Some(filled) = fill(&Constraints::of(Some(schema)), arguments.view(), "", &mut added)
        && let Ok(arguments) = JsonBuf::parse(filled)
    {
        return WithDefaults { arguments, added };
    }
    WithDefaults { arguments, added: Vec::new() }
}

/// The value's new text, or `None` if it stays as it is.
fn fill(constraints: &Constraints, value: Json<'_>, path: &str, added: &mut Vec<String>) -> Option<String> {
    let is_container = |value: Json| matches!(value.kind(), Kind::Object | Kind::Array);
    constraints.schemas().next()?;
    let constraints = constraints.for_object(value);
    let mut changed = None;
    let mut set = |step: Step, json: String| {
        if let Ok(slot) = changed.get_or_insert_with(|| Node::Base(value.to_buf())).reach(&[step]) {
            *slot = Node::Assigned(json);
        }
    };
    for (index, element) in value.elements().enumerate().filter(|(_, element)| is_container(*element)) {
        if let Some(json) = fill(&constraints.element(index), element, &format!("{path}[{index}]"), added) {
            set(Step::Element(index), json);
        }
    }
    for (name, member) in value.members().filter(|(_, member)| is_container(*member)) {
        if let Some(json) = fill(&constraints.member(&name), member, &member_path(path, &name), added) {
            set(Step::Member(&name), json);
        }
    }
    let required = constraints.certain().flat_map(|schema| schema.items("required")).filter_map(Json::as_str);
    for name in required.filter(|name| value.is(Kind::Object) && value.member(name).is_none()) {
        if let Some(default) = constraints.member(&name).certain().find_map(|schema| schema.member("default")) {
            added.push(format!("{}={}", member_path(path, &name), default.plain()));
            set(Step::Member(&name), default.one_line().into());
        }
    }
    changed.map(Node::into_text)
}
