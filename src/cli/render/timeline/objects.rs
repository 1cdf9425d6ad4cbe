//! A timeline for programs: one JSON object on each line.

use std::time::Duration;

use super::STDERR_LABEL;
use crate::{
    cli::render::json::safe,
    debug::timeline::{Call, Entry, EntryKind, Finding, Passage, Question},
    protocol::wire::Message,
    support::{
        json::{Json, Object, array},
        secret::mask_json,
        text::milliseconds,
    },
};

/// What is written besides each entry's own members. A call's stderr and defects are in the call, and are also objects
/// of their own, for a program that looks for them by their `type`.
#[derive(Clone, Copy)]
pub struct Extras {
    pub has_frames: bool,
    pub has_stderr_objects: bool,
    pub has_defect_objects: bool,
}

/// The lines for an entry, each with its end.
pub fn json(entry: &Entry, extras: Extras) -> String {
    let mut object = match &entry.kind {
        EntryKind::Call(call) => call_object(call),
        EntryKind::Notification { direction, message } => {
            let object = of_type("notification", entry.at).value("from", direction).value("method", message.method());
            with(object, "params", message.params())
        }
        EntryKind::Defect(finding) => with_finding(of_type("defect", entry.at), finding),
        EntryKind::Stderr(lines) => stderr_remark(entry.at, lines),
        EntryKind::Remark { text, is_failure } => {
            of_type("remark", entry.at).value("text", text).value("failure", is_failure)
        }
    };
    if extras.has_frames {
        for (key, message) in ["message", "reply"].into_iter().zip(entry.messages()) {
            object = object.json(key, message.json.view());
        }
    }
    let EntryKind::Call(call) = &entry.kind else { return line(&object) };
    let mut lines = String::new();
    if extras.has_stderr_objects {
        for Passage { at, text, .. } in &call.stderr {
            lines += &line(&stderr_remark(*at, text));
        }
    }
    lines += &line(&object);
    if extras.has_defect_objects {
        for finding in &call.findings {
            lines += &line(&with_finding(of_type("defect", call.ended_at()), finding));
        }
    }
    lines
}

fn line(object: &Object) -> String {
    format!("{}\n", safe(&mask_json(&object.to_text())))
}

fn of_type(name: &str, at: Duration) -> Object {
    Object::new().value("type", name).value("atMs", milliseconds(at))
}

fn with(object: Object, key: &str, value: Option<Json<'_>>) -> Object {
    match value {
        Some(value) => object.json(key, value),
        None => object,
    }
}

fn stderr_remark(at: Duration, lines: &str) -> Object {
    of_type("remark", at).value("text", format!("{STDERR_LABEL}{lines}")).value("failure", false)
}

fn with_finding(object: Object, Finding { direction, defect }: &Finding) -> Object {
    object.value("from", direction).value("kind", defect.kind).value("evidence", &defect.evidence)
}

fn call_object(call: &Call) -> Object {
    let mut object = of_type("call", call.at)
        .value("connection", call.ordinal)
        .value("from", call.direction)
        .value("id", call.request.id())
        .value("method", call.request.method())
        .maybe("name", call.request.subject())
        .value("outcome", call.outcome)
        .maybe("latencyMs", call.latency.map(milliseconds))
        .maybe("status", call.status.map(|status| status.as_u16()))
        .maybe("body", call.body.as_ref())
        .maybe("error", call.reply.as_ref().and_then(Message::error).map(|error| error.0))
        .value("progress", call.progress)
        .maybe("cancelled", call.is_cancelled.then_some(true));
    object = with(object, "arguments", call.arguments());
    object = with(object, "answers", call.answers());
    object = with(object, "result", call.result());
    if !call.questions.is_empty() {
        object = object.text("questions", array(call.questions.iter().map(question_text)));
    }
    if !call.findings.is_empty() {
        let findings = call.findings.iter().map(|finding| with_finding(Object::new(), finding).to_text());
        object = object.text("defects", array(findings));
    }
    if !call.stderr.is_empty() {
        let passages: Vec<&str> = call.stderr.iter().map(|passage| passage.text.as_str()).collect();
        object = object.value("stderr", passages.join("\n"));
    }
    object
}

fn question_text(Question { request, reply }: &Question) -> String {
    let mut object = with(Object::new(), "method", request.get("method"));
    object = with(object, "params", request.get("params"));
    if let Some(reply) = reply {
        object = with(object, "result", reply.result());
        object = with(object, "error", reply.error().map(|error| error.0));
    }
    object.to_text()
}
