//! A recording as one page for a bug report. It has no script, and loads nothing.

use std::time::Duration;

use super::{
    Paint,
    json::pretty,
    live,
    timeline::{STDERR_LABEL, SUMMARY_HEADINGS, outcome, summary_rows, title},
    visible,
};
use crate::{
    debug::timeline::{Call, Entry, EntryKind, Tallies},
    support::{secret::mask, text::duration},
};

/// A browser opens a page of this size with ease.
const MAX_ROWS: usize = 10_000;
const MAX_BYTES: usize = 32 << 20;

const HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
body { margin: 2rem auto; padding: 0 1rem; max-width: 80rem }
table { border-collapse: collapse; margin-bottom: 2rem }
td, th { padding: .1rem .8rem; text-align: right; border-bottom: 1px solid #8884 }
td:first-child, th:first-child { text-align: left; padding-left: 0 }
summary, .line, .heading { display: grid; grid-template-columns: 5rem minmax(0, 3fr) 4.5rem minmax(0, 3fr) 3fr }
summary, .line, .heading { gap: .8rem; padding: .15rem 0; border-top: 1px solid #8883; overflow-wrap: anywhere }
.heading { border: 0; font-weight: bold } .heading .axis { display: flex; justify-content: space-between }
summary { cursor: pointer } summary:hover { background: #8882 }
summary time::before { content: "▸"; float: left } [open] time::before { content: "▾" }
.wide { grid-column: 2 / -1 }
.stderr .wide { white-space: pre; overflow-x: auto; font-family: monospace }
time, .ms { text-align: right; font-variant-numeric: tabular-nums } time, .quiet { color: #777 }
.bad { color: #d33 } .defect { color: #b70 }
.track { position: relative; height: 1.5em; margin-right: 3px; background: #8881 }
.track i { position: absolute; top: .4em; height: .7em; min-width: 3px; background: #48d; border-radius: 2px }
.bad .track i { background: #d33 } .unanswered .track i { opacity: .35 }
pre { margin: .3rem 0 .6rem 5.8rem; padding: .6rem; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
pre { max-height: 32rem; overflow: auto }
</style>
"#;

/// It takes entries whose events were masked for sharing.
pub struct Page {
    title: String,
    rows: Vec<Row>,
    bytes: usize,
    left_out: usize,
}

/// The markup of an entry. Its bar goes in at the end, when the time axis is known.
struct Row {
    at: Duration,
    before_bar: String,
    bar: Option<Bar>,
    after_bar: String,
}

#[derive(Clone, Copy)]
enum Bar {
    Lasting(Duration),
    /// That of a call with no reply.
    ToTheEnd,
}

/// The times of the first and the last thing on the page.
struct Axis {
    start: Duration,
    end: Duration,
}

fn escaped(text: &str) -> String {
    html_escape::encode_text(&visible(text)).into_owned()
}

fn time_cell(at: Duration) -> String {
    format!("<time>{:.3}</time>", at.as_secs_f64())
}

fn wide_cell(text: &str) -> String {
    format!("<span class=wide>{}</span>", escaped(text))
}

impl Row {
    fn of(entry: &Entry) -> Self {
        match &entry.kind {
            EntryKind::Call(call) => Self::of_call(entry, call),
            EntryKind::Notification { direction, message } => {
                let text = format!("{} {}", direction.arrow(), live::notification(Paint::PLAIN, message));
                Self::expandable(entry, "quiet", &wide_cell(&text))
            }
            EntryKind::Defect { direction, defect } => {
                Self::line(entry, "defect", &format!("{} defect: {}", direction.sender(), live::warning(defect)))
            }
            EntryKind::Stderr(lines) => {
                let margin = format!("\n{}", " ".repeat(STDERR_LABEL.len()));
                Self::line(entry, "quiet stderr", &format!("{STDERR_LABEL}{}", lines.replace('\n', &margin)))
            }
            EntryKind::Remark { text, is_failure } => {
                Self::line(entry, if *is_failure { "bad" } else { "quiet" }, text)
            }
        }
    }

    fn of_call(entry: &Entry, call: &Call) -> Self {
        let class = if call.is_unanswered() {
            "bad unanswered"
        } else if call.is_error() {
            "bad"
        } else {
            ""
        };
        let cells = format!(
            "<b>{} {}</b><span class=ms>{}</span><span>{}</span>",
            call.direction.arrow(),
            escaped(&title(call)),
            call.latency.map(duration).unwrap_or_default(),
            escaped(&outcome(call))
        );
        let bar = call.latency.map_or(Bar::ToTheEnd, Bar::Lasting);
        Self { bar: Some(bar), ..Self::expandable(entry, class, &cells) }
    }

    fn line(entry: &Entry, class: &str, text: &str) -> Self {
        let before_bar = format!("<div class=\"line {class}\">{}{}", time_cell(entry.at), wide_cell(text));
        Self { at: entry.at, before_bar, bar: None, after_bar: "</div>".to_owned() }
    }

    /// A row that opens to show the entry's frames.
    fn expandable(entry: &Entry, class: &str, cells: &str) -> Self {
        let before_bar = format!("<details><summary class=\"{class}\">{}{cells}", time_cell(entry.at));
        let mut after_bar = "</summary>".to_owned();
        for message in entry.messages() {
            after_bar += &format!("<pre>{}</pre>", escaped(&pretty(Paint::PLAIN, message.json.view(), 0, false)));
        }
        after_bar += "</details>";
        Self { at: entry.at, before_bar, bar: None, after_bar }
    }

    fn end(&self) -> Duration {
        match self.bar {
            Some(Bar::Lasting(latency)) => self.at.saturating_add(latency),
            Some(Bar::ToTheEnd) | None => self.at,
        }
    }
}

impl Axis {
    fn percent(&self, time: Duration) -> f64 {
        let whole = (self.end - self.start).max(Duration::from_micros(1));
        100.0 * time.div_duration_f64(whole)
    }

    fn bar(&self, at: Duration, bar: Bar) -> String {
        let length = match bar {
            Bar::Lasting(latency) => latency,
            Bar::ToTheEnd => self.end - at,
        };
        let left = self.percent(at - self.start);
        let width = self.percent(length);
        format!("<span class=track><i style=\"left:{left:.2}%;width:{width:.2}%\"></i></span>")
    }
}

impl Page {
    pub fn new(title: &str) -> Self {
        Self { title: escaped(&mask(title)), rows: Vec::new(), bytes: 0, left_out: 0 }
    }

    pub fn add(&mut self, entry: &Entry) {
        if self.rows.len() == MAX_ROWS || self.bytes > MAX_BYTES {
            self.left_out += 1;
            return;
        }
        let row = Row::of(entry);
        self.bytes += row.before_bar.len() + row.after_bar.len();
        self.rows.push(row);
    }

    /// The whole document.
    pub fn finish(&mut self, tallies: &Tallies) -> String {
        let mut page = format!("{HEAD}<title>{0}</title><h1>{0}</h1>\n", self.title);
        page += &summary_table(tallies);
        page += "<p class=quiet>→ from the client, ← from the server. Select a row for its frames.</p>\n";
        self.rows.sort_by_key(|row| row.at);
        page += &waterfall(&self.rows);
        if self.left_out > 0 {
            page += &format!(
                "<p class=bad>{} later entries are left out; filter with --method, --tool or --errors.</p>\n",
                self.left_out
            );
        }
        page
    }
}

fn summary_table(tallies: &Tallies) -> String {
    let headings = SUMMARY_HEADINGS.map(|heading| format!("<th>{heading}</th>"));
    let mut table = format!("<table><tr>{}</tr>\n", headings.concat());
    for row in summary_rows(tallies) {
        let cells = row.map(|cell| format!("<td>{}</td>", escaped(&cell)));
        table += &format!("<tr>{}</tr>\n", cells.concat());
    }
    table + "</table>"
}

/// The rows, which are in the order of their times, under their headings.
fn waterfall(rows: &[Row]) -> String {
    let axis = Axis {
        start: rows.first().map(|row| row.at).unwrap_or_default(),
        end: rows.iter().map(Row::end).max().unwrap_or_default(),
    };
    let mut markup = format!(
        "<div class=heading><span class=ms>seconds</span><span>event</span><span class=ms>latency</span>\
         <span>outcome</span><span class=axis>{}{}</span></div>\n",
        time_cell(axis.start),
        time_cell(axis.end)
    );
    for row in rows {
        markup += &row.before_bar;
        if let Some(bar) = row.bar {
            markup += &axis.bar(row.at, bar);
        }
        markup += &row.after_bar;
        markup.push('\n');
    }
    markup
}
