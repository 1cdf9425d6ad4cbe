//! A timeline as text. Its entries are masked already.

mod objects;
mod summary;

use std::{fmt::Write, time::Duration};

use unicode_width::UnicodeWidthStr;

pub use self::{
    objects::{Extras, json},
    summary::{SUMMARY_HEADINGS, summary, summary_json, summary_rows},
};
use super::{Paint, Style, inline, json::pretty, live, row, visible};
use crate::{
    debug::timeline::{Call, Entry, EntryKind, Finding},
    support::text::duration,
};

/// The column at which the text of an entry starts, after its time and arrow.
const COLUMN: usize = 13;
/// What was asked is padded to this, so that most latencies stand in one column.
const ASKED_WIDTH: usize = 48;
const SECONDS_WIDTH: usize = 5;
const LATENCY_WIDTH: usize = 8;
const MAX_ARGUMENT_CHARS: usize = 100;
const MAX_RESULT_CHARS: usize = 100;
const MAX_ERROR_CHARS: usize = 300;
pub const STDERR_LABEL: &str = "stderr: ";
pub const REPEATED: &str = "(this stderr is also shown elsewhere, and may be another call's)";

fn push_spaces(text: &mut String, count: usize) {
    const SPACES: &str = "                                                                ";
    text.push_str(&SPACES[..count.min(SPACES.len())]);
}

fn push_timestamp(text: &mut String, paint: Paint, at: Duration) {
    let start = text.len();
    let mut digits = itoa::Buffer::new();
    let seconds = digits.format(at.as_secs());
    push_spaces(text, SECONDS_WIDTH.saturating_sub(seconds.len()));
    text.push_str(seconds);
    text.push('.');
    text.push_str(&digits.format(1000 + at.subsec_millis())[1..]);
    if paint.has_color {
        let time = text.split_off(start);
        text.push_str(&paint.dim(&time));
    }
    text.push_str("  ");
}

/// The line for a call that has not ended yet.
pub fn waiting(paint: Paint, call: &Call) -> String {
    let mut text = String::new();
    push_timestamp(&mut text, paint, call.at);
    text + &paint.dim(&format!("{} {} …", call.direction.arrow(), row::title(call)))
}

pub fn human(paint: Paint, entry: &Entry, has_frames: bool) -> String {
    let mut text = String::new();
    push_entry(&mut text, paint, entry, has_frames);
    text
}

pub fn push_entry(text: &mut String, paint: Paint, entry: &Entry, has_frames: bool) {
    push_timestamp(text, paint, entry.at);
    match &entry.kind {
        EntryKind::Call(call) => push_call(text, paint, call),
        EntryKind::Notification { direction, message } => {
            let _ = write!(text, "{} {}", direction.arrow(), live::notification(paint, message));
        }
        EntryKind::Defect(finding) => *text += &defect(paint, finding),
        EntryKind::Stderr(lines) => *text += &stderr(paint, &format!("* {STDERR_LABEL}"), lines),
        EntryKind::Remark { text: remark, is_failure } => {
            let style = if *is_failure { Style::Bad } else { Style::Dim };
            *text += &paint.styled(style, &format!("* {remark}"));
        }
    }
    if has_frames {
        for message in entry.messages() {
            push_under(text, &pretty(paint, message.json.view(), COLUMN, true));
        }
    }
}

fn push_under(text: &mut String, line: &str) {
    text.push('\n');
    push_spaces(text, COLUMN);
    text.push_str(line);
}

fn push_call(text: &mut String, paint: Paint, call: &Call) {
    let mut asked = row::title(call);
    asked.push(' ');
    asked += &row::arguments(call, MAX_ARGUMENT_CHARS);
    let asked = inline(asked.trim_ascii_end());
    let outcome = row::outcome(call, if call.has_failed() { MAX_ERROR_CHARS } else { MAX_RESULT_CHARS });
    let outcome = inline(&outcome);
    let latency = call.latency.map(duration).unwrap_or_default();

    text.push_str(call.direction.arrow());
    text.push(' ');
    text.push_str(&asked);
    let asked_width = if asked.is_ascii() { asked.len() } else { asked.width() };
    // In a pipe a row stays one line, for `grep`.
    if paint.is_terminal && COLUMN + asked_width.max(ASKED_WIDTH) + LATENCY_WIDTH + 3 + outcome.width() > paint.width {
        push_under(text, "");
    } else {
        push_spaces(text, ASKED_WIDTH.saturating_sub(asked_width) + 1);
    }
    push_spaces(text, LATENCY_WIDTH.saturating_sub(latency.len()));
    text.push_str(&latency);
    text.push_str("  ");
    text.push_str(&paint.escaped(if call.has_failed() { Style::Bad } else { Style::Dim }, &outcome));

    for question in row::questions(call) {
        push_under(text, &format!("{} {}", paint.styled(Style::Name, "?"), inline(&question)));
    }
    for finding in &call.findings {
        push_under(text, &defect(paint, finding));
    }
    for passage in &call.stderr {
        if passage.is_repeated {
            push_under(text, &paint.dim(REPEATED));
        }
        push_under(text, &stderr(paint, STDERR_LABEL, &passage.text));
    }
}

fn defect(paint: Paint, finding: &Finding) -> String {
    format!("{} {}", paint.styled(Style::Warn, "!"), inline(&row::finding(finding)))
}

/// The lines stand one below the other, with their own indentation and unwrapped.
fn stderr(paint: Paint, label: &str, lines: &str) -> String {
    let mut text = label.to_owned();
    for (index, line) in lines.lines().enumerate() {
        if index > 0 {
            text.push('\n');
            if !line.is_empty() {
                push_spaces(&mut text, COLUMN + STDERR_LABEL.len());
            }
        }
        text += &visible(line);
    }
    paint.escaped(Style::Dim, &text).into_owned()
}
