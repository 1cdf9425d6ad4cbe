//! A recording's timeline for people and for programs.

use std::{fmt::Write, time::Duration};

use indexmap::IndexMap;

use super::{Paint, Style, inline, json::pretty, live};
use crate::{
    debug::timeline::{self, Call, Entry, Tally},
    protocol::{rpc, wire::Message},
    support::{
        json::Object,
        text::{duration, milliseconds, preview, size},
    },
};

const COLUMN: usize = 13;

pub fn time_of(entry: &Entry) -> Duration {
    match entry {
        Entry::Call(Call { at, .. }) | Entry::Notice(at, ..) | Entry::Defect(at, ..) | Entry::Remark(at, ..) => *at,
    }
}

/// `#3 tools/call get_time`.
pub fn title(Call { request, ordinal, .. }: &Call) -> String {
    let id = super::frames::id_label(request);
    let subject = request.subject().map(|subject| format!(" {}", preview(&*subject, 80))).unwrap_or_default();
    [&*timeline::tag(*ordinal), &id, &preview(&*request.method(), 80), &subject].concat()
}

/// How a call ended, in a few words.
pub fn ending(call: &Call) -> String {
    let mut text = call.status.map(|status| format!("{status} ")).unwrap_or_default();
    let _ = match call.reply.as_ref().map(|reply| (reply, reply.error())) {
        Some((_, Some(error))) => write!(text, "error {}", preview(rpc::summary(error), 160)),
        Some((reply, None)) => {
            write!(text, "{}, {}", if call.is_error() { "isError" } else { "ok" }, size(reply.json.view().text().len()))
        }
        None if call.is_unanswered() => write!(text, "unanswered"),
        None => write!(text, "{}", call.body.as_deref().unwrap_or_default()),
    };
    text.truncate(text.trim_end().len());
    if call.progress > 0 {
        let _ = write!(text, ", {} progress", call.progress);
    }
    text
}

pub fn messages(entry: &Entry) -> Vec<&Message> {
    match entry {
        Entry::Call(call) => [&call.request].into_iter().chain(&call.reply).collect(),
        Entry::Notice(.., message) => vec![message],
        _ => Vec::new(),
    }
}

fn stamp(paint: Paint, at: Duration) -> String {
    paint.dim(&format!("{:5}.{:03}", at.as_secs(), at.subsec_millis()))
}

pub fn waiting(paint: Paint, call: &Call) -> String {
    format!("{}  {}", stamp(paint, call.at), paint.dim(&format!("{} {} …", call.direction.arrow(), title(call))))
}

pub fn human(paint: Paint, entry: &Entry, has_frames: bool) -> String {
    let text = match entry {
        Entry::Call(call) => {
            let style = if call.is_error() || call.is_unanswered() { Style::Bad } else { Style::Dim };
            let latency = call.latency.map(duration).unwrap_or_default();
            format!(
                "{} {:38} {latency:>8}  {}",
                call.direction.arrow(),
                inline(&title(call)),
                paint.styled(style, &ending(call))
            )
        }
        Entry::Notice(_, direction, message) => format!("{} {}", direction.arrow(), live::notification(paint, message)),
        Entry::Defect(_, direction, defect) => format!(
            "{} {}",
            paint.styled(Style::Warn, &format!("! {} defect:", direction.sender())),
            inline(&defect.evidence)
        ),
        Entry::Remark(_, text, is_failure) => {
            paint.styled(if *is_failure { Style::Bad } else { Style::Dim }, &format!("* {text}"))
        }
    };
    let mut text = format!("{}  {text}", stamp(paint, time_of(entry)));
    if has_frames {
        text.extend(
            messages(entry)
                .iter()
                .map(|message| format!("\n{:COLUMN$}{}", "", pretty(paint, message.json.view(), COLUMN, true))),
        );
    }
    text
}

pub fn json(entry: &Entry, has_frames: bool) -> String {
    let of_type = |name| Object::new().value("type", name).value("atMs", milliseconds(time_of(entry)));
    let object = match entry {
        Entry::Call(call) => {
            let outcome = if call.is_unanswered() {
                "unanswered"
            } else if call.is_error() {
                "error"
            } else {
                "ok"
            };
            let object = of_type("call")
                .value("connection", call.ordinal)
                .value("from", call.direction)
                .value("id", call.request.id())
                .value("method", call.request.method());
            let object = object
                .maybe("name", call.request.subject())
                .value("outcome", outcome)
                .maybe("latencyMs", call.latency.map(milliseconds));
            let error = call.reply.as_ref().and_then(|reply| Some(reply.error()?.0));
            object
                .maybe("status", call.status.map(|status| status.as_u16()))
                .maybe("body", call.body.as_ref())
                .maybe("error", error)
                .value("progress", call.progress)
        }
        Entry::Notice(_, from, message) => {
            of_type("notification").value("from", from).value("method", message.method())
        }
        Entry::Defect(_, from, defect) => {
            of_type("defect").value("from", from).value("kind", defect.kind).value("evidence", &defect.evidence)
        }
        Entry::Remark(_, text, is_failure) => of_type("remark").value("text", text).value("failure", is_failure),
    };
    let frames = ["message", "reply"].into_iter().zip(if has_frames { messages(entry) } else { Vec::new() });
    frames.fold(object, |object, (key, message)| object.json(key, message.json.view())).to_text()
}

const SUMMARY_HEADINGS: [&str; 7] = ["method", "calls", "errors", "unanswered", "p50", "p99", "max"];

fn percentiles(tally: &Tally) -> Option<[Duration; 3]> {
    (!tally.latencies.is_empty()).then(|| {
        [0.5, 0.99, 1.0]
            .map(|quantile| Duration::from_micros(tally.latencies.value_at_quantile(quantile)).min(tally.slowest))
    })
}

/// The summary's cells, with its headings first.
pub fn summary_rows(tallies: &IndexMap<String, Tally>) -> Vec<Vec<String>> {
    let row = |(method, tally): (&String, &Tally)| {
        let counts = [tally.calls, tally.errors, tally.unanswered].map(|count| count.to_string());
        [preview(method, 40)]
            .into_iter()
            .chain(counts)
            .chain(percentiles(tally).map_or([(); 3].map(|()| "-".to_owned()), |times| times.map(duration)))
            .collect()
    };
    [SUMMARY_HEADINGS.map(String::from).to_vec()].into_iter().chain(tallies.iter().map(row)).collect()
}

pub fn summary(paint: Paint, tallies: &IndexMap<String, Tally>) -> String {
    let rows = summary_rows(tallies);
    let widths: Vec<usize> = (0..SUMMARY_HEADINGS.len())
        .map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0))
        .collect();
    let line = |(index, row): (usize, &Vec<String>)| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            if column == 0 { format!("{cell:width$}") } else { format!("{cell:>width$}") }
        });
        format!(
            "\n{}",
            paint.styled(if index == 0 { Style::Bold } else { Style::Plain }, &cells.collect::<Vec<_>>().join("  "))
        )
    };
    rows.iter().enumerate().map(line).collect()
}

pub fn summary_json(tallies: &IndexMap<String, Tally>) -> String {
    let methods = tallies.iter().fold(Object::new(), |methods, (method, tally)| {
        let counts = Object::new()
            .value("calls", tally.calls)
            .value("errors", tally.errors)
            .value("unanswered", tally.unanswered);
        let times = ["p50Ms", "p99Ms", "maxMs"].into_iter().zip(percentiles(tally).into_iter().flatten());
        methods.object(method, &times.fold(counts, |object, (key, time)| object.value(key, milliseconds(time))))
    });
    Object::new().value("type", "summary").object("methods", &methods).to_text()
}
