//! The parts of a call's row, which each view of a timeline lays out in its own way.
//!
//! Each is short and on one line. The timeline has masked them, and the view must escape them.

mod line;

use std::fmt::Write;

use self::line::Line;
use crate::{
    debug::timeline::{Call, Finding, Question, connection_label},
    protocol::{catalogue::ListKind, event::Direction, failure::inner_error, rpc, value::one_or_many, wire::Message},
    support::{
        json::{Json, Kind, to_text},
        text::{count, size},
    },
};

const MAX_NAME_CHARS: usize = 80;
const MAX_QUESTION_CHARS: usize = 120;
/// Parameters that the title, the questions or nobody needs to show.
const HIDDEN_PARAMS: [&str; 4] = ["_meta", "capabilities", "requestState", "inputResponses"];

/// `#3 tools/call get_time`. An id that is a string keeps its quotes, since `"3"` is another id than `3`.
pub fn title(call: &Call) -> String {
    let mut line = Line::new(3 * MAX_NAME_CHARS);
    line.text += &connection_label(call.ordinal);
    line.text.push('#');
    line.push_at_most(call.request.id().map_or("", Json::text), MAX_NAME_CHARS / 2);
    line.text.push(' ');
    line.push_at_most(&call.request.method(), MAX_NAME_CHARS);
    if let Some(subject) = call.request.subject() {
        line.text.push(' ');
        line.push_at_most(&subject, MAX_NAME_CHARS);
    }
    line.finish()
}

/// What was asked, beyond the title: `query=rent limit=2`. It may be empty.
pub fn arguments(call: &Call, max_chars: usize) -> String {
    let mut line = Line::new(max_chars);
    let Some(params) = call.request.params() else { return String::new() };
    if let Some(arguments) = params.get("arguments") {
        line.push_members(arguments, |_| true);
    } else if call.request.method() == "initialize" {
        push_peer(&mut line, params, "clientInfo");
    } else if let Some(asked) = question_text(params) {
        line.push(&asked);
    } else if call.request.subject().is_none() {
        line.push_members(params, |key| !HIDDEN_PARAMS.contains(&key));
    }
    line.finish()
}

/// `notes 1.2, 2025-11-25`.
fn push_peer(line: &mut Line, greeting: Json<'_>, key: &str) {
    for part in [greeting.at(&[key, "name"]), greeting.at(&[key, "version"])].into_iter().flatten() {
        line.push(" ");
        line.push(&part.plain());
    }
    if let Some(version) = greeting.get("protocolVersion") {
        line.push(if line.text.is_empty() { "" } else { ", " });
        line.push(&version.plain());
    }
}

/// How a call ended, and then at most this many characters of its result or error.
pub fn outcome(call: &Call, max_chars: usize) -> String {
    let mut text = String::with_capacity(64);
    if let Some(status) = call.status {
        let _ = write!(text, "{status} ");
    }
    let mut said = Line::new(max_chars);
    if let Some(error) = call.reply.as_ref().and_then(Message::error) {
        text += "error ";
        text += &rpc::describe_code(error);
        said.push(&error.message());
        if let Some(data) = error.data() {
            said.push(" ");
            said.push(&data.plain());
        }
    } else if let Some(reply) = &call.reply {
        text += result_word(call);
        text += ", ";
        text += &size(reply.json.view().text().len());
        if let Some(result) = reply.result() {
            push_result(&mut said, call, result);
        }
    } else if call.is_unanswered() {
        text += "unanswered";
    } else if let Some(body) = &call.body {
        said.push(body);
    }
    text.truncate(text.trim_ascii_end().len());
    if call.is_cancelled {
        text += ", cancelled";
    }
    if call.progress > 0 {
        let _ = write!(text, ", {} progress", call.progress);
    }
    let said = said.finish();
    if !said.is_empty() {
        text += ": ";
        text += &said;
    }
    text
}

/// Only what the result says, for a view that shows in another way how the call ended. It may be empty.
pub fn start_of_result(call: &Call, max_chars: usize) -> String {
    let mut line = Line::new(max_chars);
    if let Some(result) = call.result() {
        push_result(&mut line, call, result);
    }
    line.finish()
}

fn result_word(call: &Call) -> &'static str {
    if call.is_error() {
        "isError"
    } else if call.needs_input {
        "input required"
    } else {
        "ok"
    }
}

fn push_result(line: &mut Line, call: &Call, result: Json<'_>) {
    if call.direction == Direction::ToClient {
        return push_answer(line, result);
    }
    if let Some(content) = result.get("content").or_else(|| result.get("contents")) {
        push_blocks(line, content);
        if line.text.is_empty()
            && let Some(data) = result.get("structuredContent").or_else(|| inner_error(result))
        {
            line.push(data.text());
        }
        return;
    }
    let method = call.request.method();
    if let Some(kind) = ListKind::of_method(&method) {
        push_list(line, kind, result);
    } else if method == "initialize" {
        push_peer(line, result, "serverInfo");
    } else if let Some(messages) = result.get("messages") {
        for content in messages.elements().filter_map(|message| message.get("content")) {
            push_blocks(line, content);
        }
    } else if !call.needs_input {
        line.push_members(result, |key| !HIDDEN_PARAMS.contains(&key) && key != "resultType");
    }
}

/// `3 tools: add, search, erase`.
fn push_list(line: &mut Line, kind: ListKind, result: Json<'_>) {
    let names = kind.names();
    line.push(&count(result.items(names.member).count(), names.noun));
    let mut separator = ": ";
    for name in result.items(names.member).filter_map(|item| kind.key_of(item)) {
        if line.is_cut {
            break;
        }
        line.push(separator);
        line.push(&name);
        separator = ", ";
    }
}

/// The text of content, with a word in brackets for each block that has none.
fn push_blocks(line: &mut Line, content: Json<'_>) {
    let single = if content.is(Kind::Array) { None } else { Some(content) };
    for block in content.elements().chain(single) {
        if line.is_cut {
            break;
        }
        line.push(" ");
        let member = |key| block.get(key).or_else(|| block.at(&["resource", key]));
        if let Some(text) = if block.is(Kind::Object) { member("text") } else { Some(block) } {
            line.push(&text.plain());
        } else if let Some(label) = ["uri", "mimeType", "type"].into_iter().find_map(member) {
            line.push("[");
            line.push(&label.plain());
            line.push("]");
        }
    }
}

/// The message of an elicitation, or the last one that a model is asked to go on from.
fn question_text(params: Json<'_>) -> Option<String> {
    let mut line = Line::new(MAX_QUESTION_CHARS);
    match params.get("message") {
        Some(message) => line.push(&message.plain()),
        None => push_blocks(&mut line, one_or_many(params.get("messages")).last()?.get("content")?),
    }
    Some(line.finish())
}

/// A client's result for an elicitation, a sampling or a list of roots.
fn push_answer(line: &mut Line, answer: Json<'_>) {
    match (answer.get("action"), answer.get("content")) {
        (Some(action), content) => {
            line.push(&action.plain());
            if let Some(content) = content {
                line.push(" ");
                line.push_members(content, |_| true);
            }
        }
        (None, Some(content)) => push_blocks(line, content),
        (None, None) => line.push_members(answer, |key| key != "_meta"),
    }
}

/// A line for each answer that the call carries, and for each question that it was asked.
pub fn questions(call: &Call) -> Vec<String> {
    const MAX_ANSWERS: usize = 20;
    let mut lines = Vec::new();
    for (key, answer) in call.answers().into_iter().flat_map(Json::members).take(MAX_ANSWERS) {
        let mut line = Line::new(2 * MAX_QUESTION_CHARS);
        line.push("answer to ");
        line.push_at_most(&key, MAX_NAME_CHARS);
        line.push(": ");
        push_answer(&mut line, answer);
        lines.push(line.finish());
    }
    lines.extend(call.questions.iter().map(question));
    lines
}

/// `elicitation/create: Delete it? → accept confirm=true`.
fn question(question: &Question) -> String {
    let request = question.request.view();
    let mut line = Line::new(2 * MAX_QUESTION_CHARS);
    line.push_at_most(&request.get_str("method").unwrap_or_default(), MAX_NAME_CHARS);
    if let Some(asked) = request.get("params").and_then(question_text) {
        line.push(": ");
        line.push(&asked);
    }
    let Some(reply) = &question.reply else { return line.finish() };
    line.push(" → ");
    if let Some(error) = reply.error() {
        line.push("error ");
        line.push(&rpc::summary(error));
    } else if let Some(answer) = reply.result() {
        push_answer(&mut line, answer);
    }
    line.finish()
}

/// `server defect: … (output-mismatch)`. The word in brackets is the one that the manual explains.
pub fn finding(Finding { direction, defect }: &Finding) -> String {
    format!("{} defect: {} ({})", direction.sender(), defect.evidence, to_text(&defect.kind).trim_matches('"'))
}
