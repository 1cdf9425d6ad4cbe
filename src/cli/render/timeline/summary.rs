//! The summary under a timeline: a row for each method, and for each tool.

use crate::{
    cli::render::{Paint, frames::short_name, inline, json::safe},
    debug::timeline::{Tallies, Tally, TallyRows},
    support::{
        json::Object,
        text::{duration, milliseconds},
    },
};

pub const SUMMARY_HEADINGS: [&str; 7] = ["method", "calls", "errors", "unanswered", "p50", "p99", "max"];

/// The cells to go under [`SUMMARY_HEADINGS`]. The tools are indented under `tools/call`.
pub fn summary_rows(tallies: &Tallies) -> Vec<[String; 7]> {
    let mut rows = Vec::new();
    for (method, tally) in &tallies.methods {
        rows.push(cells(short_name(method, 40), tally));
        if method == "tools/call" {
            rows.extend(tallies.tools.iter().map(|(tool, tally)| cells(format!("  {}", short_name(tool, 64)), tally)));
        }
    }
    rows
}

fn cells(name: String, tally: &Tally) -> [String; 7] {
    let [p50, p99, max] = match tally.latencies() {
        Some(latencies) => [latencies.p50, latencies.p99, latencies.max].map(duration),
        None => ["-"; 3].map(String::from),
    };
    let [calls, errors, unanswered] = [tally.calls, tally.errors, tally.unanswered].map(|count| count.to_string());
    [inline(&name).into_owned(), calls, errors, unanswered, p50, p99, max]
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
        text += &format!("\n{}", aligned(row, &widths));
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
    let summary = Object::new()
        .value("type", "summary")
        .object("methods", &rows_json(&tallies.methods))
        .object("tools", &rows_json(&tallies.tools));
    safe(&summary.to_text()).into_owned()
}

fn rows_json(tallies: &TallyRows) -> Object {
    let mut rows = Object::new();
    for (name, tally) in tallies {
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
        rows = rows.object(name, &row);
    }
    rows
}
