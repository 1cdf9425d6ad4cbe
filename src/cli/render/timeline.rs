//! A recording's timeline for people and for programs.
//!
//! Names and prose are masked here, each in its own way. Whole frames are shown as they are given.

use std::time::Duration;

use super::{
    Paint, Style,
    frames::{id_label, short_name, subject_label},
    inline,
    json::{pretty, safe},
    live, visible,
};
use crate::{
    debug::timeline::{Call, Entry, EntryKind, Tallies, connection_label},
    protocol::{rpc, wire::Message},
    support::{
        json::Object,
        secret::{mask, mask_json},
        text::{duration, milliseconds, preview, size},
    },
};

/// The column at which frames start, under the text of their entry.
const COLUMN: usize = 13;
pub const STDERR_LABEL: &str = "stderr: ";

/// `#3 tools/call get_time`.
pub fn title(call: &Call) -> String {
    let request = &call.request;
    [connection_label(call.ordinal), id_label(request), short_name(&request.method(), 80), subject_label(request)]
        .concat()
}

/// How a call ended, in a few words.
pub fn outcome(call: &Call) -> String {
    let mut text = call.status.map(|status| format!("{status} ")).unwrap_or_default();
    if let Some(reply) = &call.reply {
        text += &reply_outcome(call, reply);
    } else if call.is_unanswered() {
        text += "unanswered";
    } else if let Some(body) = &call.body {
        text += body;
    }
    text.truncate(text.trim_end().len());
    if call.progress > 0 {
        text += &format!(", {} progress", call.progress);
    }
    text
}

fn reply_outcome(call: &Call, reply: &Message) -> String {
    if let Some(error) = reply.error() {
        return format!("error {}", preview(rpc::summary(error), 160));
    }
    let word = if call.is_error() { "isError" } else { "ok" };
    format!("{word}, {}", size(reply.json.view().text().len()))
}

fn timestamp(paint: Paint, at: Duration) -> String {
    paint.dim(&format!("{:5}.{:03}", at.as_secs(), at.subsec_millis()))
}

/// The line for a call that has not ended yet.
pub fn waiting(paint: Paint, call: &Call) -> String {
    let text = format!("{} {} …", call.direction.arrow(), title(call));
    format!("{}  {}", timestamp(paint, call.at), paint.dim(&text))
}

pub fn human(paint: Paint, entry: &Entry, has_frames: bool) -> String {
    let description = match &entry.kind {
        EntryKind::Call(call) => human_call(paint, call),
        EntryKind::Notification { direction, message } => {
            format!("{} {}", direction.arrow(), live::notification(paint, message))
        }
        EntryKind::Defect { direction, defect } => {
            let label = paint.styled(Style::Warn, &format!("! {} defect:", direction.sender()));
            format!("{label} {}", inline(&mask(&defect.evidence)))
        }
        EntryKind::Stderr(lines) => human_stderr(paint, lines),
        EntryKind::Remark { text, is_failure } => {
            let style = if *is_failure { Style::Bad } else { Style::Dim };
            paint.styled(style, &format!("* {}", mask(text)))
        }
    };
    let mut text = format!("{}  {description}", timestamp(paint, entry.at));
    if has_frames {
        for message in entry.messages() {
            text += &format!("\n{:COLUMN$}{}", "", pretty(paint, message.json.view(), COLUMN, true));
        }
    }
    text
}

fn human_call(paint: Paint, call: &Call) -> String {
    let style = if call.has_failed() { Style::Bad } else { Style::Dim };
    let latency = call.latency.map(duration).unwrap_or_default();
    let outcome = paint.styled(style, &outcome(call));
    format!("{} {:38} {latency:>8}  {outcome}", call.direction.arrow(), inline(&title(call)))
}

/// The lines stand one below the other, with their own indentation and unwrapped.
fn human_stderr(paint: Paint, lines: &str) -> String {
    let mut text = format!("* {STDERR_LABEL}");
    for (index, line) in lines.lines().enumerate() {
        if index > 0 {
            text.push('\n');
            if !line.is_empty() {
                text += &" ".repeat(COLUMN + STDERR_LABEL.len());
            }
        }
        text += &visible(line);
    }
    paint.escaped(Style::Dim, &text).into_owned()
}

/// An entry as one line of JSON.
pub fn json(entry: &Entry, has_frames: bool) -> String {
    let of_type = |name| Object::new().value("type", name).value("atMs", milliseconds(entry.at));
    let mut object = match &entry.kind {
        EntryKind::Call(call) => add_call_members(of_type("call"), call),
        EntryKind::Notification { direction, message } => {
            of_type("notification").value("from", direction).value("method", message.method())
        }
        EntryKind::Defect { direction, defect } => {
            of_type("defect").value("from", direction).value("kind", defect.kind).value("evidence", &defect.evidence)
        }
        EntryKind::Stderr(lines) => {
            of_type("remark").value("text", format!("{STDERR_LABEL}{lines}")).value("failure", false)
        }
        EntryKind::Remark { text, is_failure } => of_type("remark").value("text", text).value("failure", is_failure),
    };
    if has_frames {
        for (key, message) in ["message", "reply"].into_iter().zip(entry.messages()) {
            object = object.json(key, message.json.view());
        }
    }
    safe(&mask_json(&object.to_text())).into_owned()
}

fn add_call_members(object: Object, call: &Call) -> Object {
    let outcome = if call.is_unanswered() {
        "unanswered"
    } else if call.is_error() {
        "error"
    } else {
        "ok"
    };
    let error = call.reply.as_ref().and_then(Message::error);
    object
        .value("connection", call.ordinal)
        .value("from", call.direction)
        .value("id", call.request.id())
        .value("method", call.request.method())
        .maybe("name", call.request.subject())
        .value("outcome", outcome)
        .maybe("latencyMs", call.latency.map(milliseconds))
        .maybe("status", call.status.map(|status| status.as_u16()))
        .maybe("body", call.body.as_ref())
        .maybe("error", error.map(|error| error.0))
        .value("progress", call.progress)
}

pub const SUMMARY_HEADINGS: [&str; 7] = ["method", "calls", "errors", "unanswered", "p50", "p99", "max"];

/// One row of cells for each method, to go under [`SUMMARY_HEADINGS`].
pub fn summary_rows(tallies: &Tallies) -> Vec<[String; 7]> {
    let mut rows = Vec::new();
    for (method, tally) in tallies.iter() {
        let [p50, p99, max] = match tally.latencies() {
            Some(latencies) => [latencies.p50, latencies.p99, latencies.max].map(duration),
            None => ["-"; 3].map(String::from),
        };
        let [calls, errors, unanswered] = [tally.calls, tally.errors, tally.unanswered].map(|count| count.to_string());
        rows.push([short_name(method, 40), calls, errors, unanswered, p50, p99, max]);
    }
    rows
}

/// The summary as a table, after an empty line.
pub fn summary(paint: Paint, tallies: &Tallies) -> String {
    let headings = SUMMARY_HEADINGS.map(String::from);
    let rows = summary_rows(tallies);
    let mut widths = SUMMARY_HEADINGS.map(str::len);
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut text = format!("\n{}", paint.bold(&aligned(&headings, &widths)));
    for row in &rows {
        text += &format!("\n{}", inline(&aligned(row, &widths)));
    }
    text
}

/// The first cell is aligned left, and the numbers right.
fn aligned(cells: &[String; 7], widths: &[usize; 7]) -> String {
    let mut line = format!("{:width$}", cells[0], width = widths[0]);
    for (cell, width) in cells.iter().zip(widths).skip(1) {
        line += &format!("  {cell:>width$}");
    }
    line
}

pub fn summary_json(tallies: &Tallies) -> String {
    let mut methods = Object::new();
    for (method, tally) in tallies.iter() {
        let mut row = Object::new()
            .value("calls", tally.calls)
            .value("errors", tally.errors)
            .value("unanswered", tally.unanswered);
        if let Some(latencies) = tally.latencies() {
            row = row
                .value("p50Ms", milliseconds(latencies.p50))
                .value("p99Ms", milliseconds(latencies.p99))
                .value("maxMs", milliseconds(latencies.max));
        }
        methods = methods.object(method, &row);
    }
    safe(&Object::new().value("type", "summary").object("methods", &methods).to_text()).into_owned()
}
