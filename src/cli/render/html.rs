//! A recording as one page for a bug report. It has no script, and loads nothing.

mod markup;

use std::time::Duration;

use super::{
    timeline::{SUMMARY_HEADINGS, summary_rows},
    visible,
};
use crate::{
    debug::timeline::{Entry, EntryKind, Tallies},
    support::secret::mask,
};

/// A browser opens a page of this size with ease.
const MAX_ROWS: usize = 10_000;
const MAX_BYTES: usize = 32 << 20;

const HEAD: &str = r#"<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;
const STYLE: &str = include_str!("html/page.css");

pub struct Page {
    title: String,
    rows: Vec<Row>,
    /// Lines of stderr that belong to no call and have come one after the other, with the time of the first.
    stderr: Option<(Duration, String)>,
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

impl Row {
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
        Self { title: escaped(&mask(title)), rows: Vec::new(), stderr: None, bytes: 0, left_out: 0 }
    }

    pub fn add(&mut self, entry: &Entry) {
        if self.rows.len() >= MAX_ROWS || self.bytes > MAX_BYTES {
            self.left_out += 1;
            return;
        }
        if let EntryKind::Stderr(lines) = &entry.kind {
            let (_, run) = self.stderr.get_or_insert((entry.at, String::new()));
            if !run.is_empty() {
                run.push('\n');
            }
            run.push_str(lines);
            self.bytes += lines.len() + 1;
            return;
        }
        self.end_stderr();
        let row = Row::of(entry, MAX_BYTES.saturating_sub(self.bytes));
        self.bytes += row.before_bar.len() + row.after_bar.len();
        self.rows.push(row);
    }

    fn end_stderr(&mut self) {
        if let Some((at, lines)) = self.stderr.take() {
            self.rows.push(Row::of_stderr(at, &lines));
        }
    }

    /// The whole document.
    pub fn finish(&mut self, tallies: &Tallies) -> String {
        self.end_stderr();
        let mut page = format!("{HEAD}<style>\n{STYLE}</style>\n<title>{0}</title><h1>{0}</h1>\n", self.title);
        page += &summary_table(tallies);
        page += "<p class=quiet>→ from the client, ← from the server. Select a row for its stderr and frames.</p>\n";
        self.rows.sort_by_key(|row| row.at);
        page += &waterfall(&self.rows);
        if self.left_out > 0 {
            page += &format!(
                "<p class=bad>{} later entries are left out; choose fewer with --filter.</p>\n",
                self.left_out
            );
        }
        page
    }
}

fn summary_table(tallies: &Tallies) -> String {
    let headings = SUMMARY_HEADINGS.map(|heading| format!("<th>{heading}</th>"));
    let mut table = format!("<div class=totals><table><tr>{}</tr>\n", headings.concat());
    for row in summary_rows(tallies) {
        let cells = row.map(|cell| format!("<td>{}</td>", escaped(&cell)));
        table += &format!("<tr>{}</tr>\n", cells.concat());
    }
    table + "</table></div>"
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
