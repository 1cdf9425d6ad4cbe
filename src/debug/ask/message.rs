//! The messages of a chat: reading the model's, and writing those of the next request.

use crate::{
    hosts::export::Function,
    support::json::{Json, JsonBuf, Kind, Object, array},
};

/// A call that the model chose.
pub struct ToolCall {
    id: String,
    /// The name as the model wrote it.
    function: String,
    /// The tool's own name, or the model's word for one that does not exist.
    pub tool: String,
    /// As the model wrote them.
    pub arguments: String,
}

/// The calls in the model's message. One whose id is missing or repeated gets an id of ours.
pub(super) fn tool_calls(message: Json<'_>, turn: usize, functions: &[Function]) -> Vec<ToolCall> {
    let mut calls: Vec<ToolCall> = Vec::new();
    for (position, written) in message.items("tool_calls").enumerate() {
        let mut id = written.get_str("id").unwrap_or_default().into_owned();
        if id.is_empty() || calls.iter().any(|earlier| earlier.id == id) {
            id = format!("call_{turn}_{position}");
        }
        let function = function_member(written, "name");
        let tool = match functions.iter().find(|offered| offered.name == function) {
            Some(offered) => offered.tool.clone(),
            None => function.clone(),
        };
        calls.push(ToolCall { id, function, tool, arguments: function_member(written, "arguments") });
    }
    calls
}

fn function_member(call: Json<'_>, key: &str) -> String {
    call.at(&["function", key]).map(Json::plain).unwrap_or_default().into_owned()
}

/// The model's message as the next request must have it. `calls` are those that were read from it.
pub(super) fn assistant_message(message: Json<'_>, calls: &[ToolCall]) -> String {
    // A provider's own members go back to it, since some carry its reasoning. A request has no `annotations`.
    let mut kept = Object::new();
    for (key, value) in message.members() {
        if key != "annotations" && (key == "content" || !value.is(Kind::Null)) {
            kept = kept.json(&key, value);
        }
    }
    kept = kept.value("role", "assistant").without("tool_calls");
    if !calls.is_empty() {
        let repaired = message.items("tool_calls").zip(calls).map(|(written, call)| repaired_call(written, call));
        kept = kept.text("tool_calls", array(repaired));
    }
    kept.to_text()
}

/// A call with its id, its type, and its arguments as a string.
fn repaired_call(written: Json<'_>, call: &ToolCall) -> String {
    // Endpoints that render the history through a template refuse it if the arguments are not an object.
    let is_object = JsonBuf::parse(call.arguments.as_str()).is_ok_and(|json| json.view().is(Kind::Object));
    let arguments = if is_object { &call.arguments } else { "{}" };
    let function = Object::new().value("name", &call.function).value("arguments", arguments);
    Object::from(written).value("id", &call.id).value("type", "function").object("function", &function).to_text()
}

/// The message that tells the model what came of a call.
pub(super) fn tool_message(call: &ToolCall, feedback: &str) -> String {
    Object::new().value("role", "tool").value("tool_call_id", &call.id).value("content", feedback).to_text()
}

/// What the model wrote for a person to read.
pub(super) fn text_of(message: Json<'_>) -> String {
    match message.get("content").or(message.get("refusal")) {
        Some(parts) if parts.is(Kind::Array) => parts.elements().filter_map(|part| part.get_str("text")).collect(),
        Some(text) => text.plain().into_owned(),
        None => String::new(),
    }
}
