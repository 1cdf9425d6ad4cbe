//! A recording as one page for a bug report. It has no script, and loads nothing.

use std::{fmt::Write, time::Duration};

use indexmap::IndexMap;

use super::{
    Paint,
    json::pretty,
    live,
    timeline::{ending, messages, summary_rows, time_of, title},
    visible,
};
use crate::{
    debug::timeline::{Entry, Tally},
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
time, .ms { text-align: right; font-variant-numeric: tabular-nums } time, .quiet { color: #777 }
.bad { color: #d33 } .defect { color: #b70 }
.track { position: relative; height: 1.5em; margin-right: 3px; background: #8881 }
.track i { position: absolute; top: .4em; height: .7em; min-width: 3px; background: #48d; border-radius: 2px }
.bad .track i { background: #d33 } .unanswered .track i { opacity: .35 }
pre { margin: .3rem 0 .6rem 5.8rem; padding: .6rem; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere }
pre { max-height: 32rem; overflow: auto }
</style>
"#;

struct Row {
    at: Duration,
    span: Option<Duration>,
    /// The markup before and after the bar.
    around: (String, String),
}

#[derive(Default)]
pub struct Page {
    rows: Vec<Row>,
    bytes: usize,
    left_out: usize,
}

fn text(raw: &str) -> String {
    html_escape::encode_text(&visible(&mask(raw))).into_owned()
}

impl Page {
    pub fn add(&mut self, entry: &Entry) {
        if self.rows.len() == MAX_ROWS || self.bytes > MAX_BYTES {
            self.left_out += 1;
            return;
        }
        let time = format!("<time>{:.3}</time>", time_of(entry).as_secs_f64());
        let frames: String = messages(entry)
            .iter()
            .map(|message| format!("<pre>{}</pre>", text(&pretty(Paint::PLAIN, message.json.view(), 0, false))))
            .collect();
        let line = |class: &str, words: &str| {
            (format!("<div class=\"line {class}\">{time}<span class=wide>{}</span>", text(words)), "</div>".to_owned())
        };
        let expandable = |class: &str, cells: String| {
            (format!("<details><summary class=\"{class}\">{time}{cells}"), format!("</summary>{frames}</details>"))
        };
        let (span, around) = match entry {
            Entry::Call(call) => {
                let latency = call.latency.map(duration).unwrap_or_default();
                let cells = format!(
                    "<b>{} {}</b><span class=ms>{latency}</span><span>{}</span>",
                    call.direction.arrow(),
                    text(&title(call)),
                    text(&ending(call))
                );
                let class = match (call.is_unanswered(), call.is_error()) {
                    (true, _) => "bad unanswered",
                    (_, true) => "bad",
                    _ => "",
                };
                (Some(call.latency.unwrap_or(Duration::MAX)), expandable(class, cells))
            }
            Entry::Notice(_, direction, message) => (
                None,
                expandable(
                    "quiet",
                    format!(
                        "<span class=wide>{} {}</span>",
                        direction.arrow(),
                        text(&live::notification(Paint::PLAIN, message))
                    ),
                ),
            ),
            Entry::Defect(_, direction, defect) => {
                (None, line("defect", &format!("{} defect: {}", direction.sender(), live::warning(defect))))
            }
            Entry::Remark(_, words, is_failure) => (None, line(if *is_failure { "bad" } else { "quiet" }, words)),
        };
        self.bytes += around.0.len() + around.1.len();
        self.rows.push(Row { at: time_of(entry), span, around });
    }

    pub fn finish(mut self, name: &str, tallies: &IndexMap<String, Tally>) -> String {
        let mut page = format!("{HEAD}<title>{0}</title><h1>{0}</h1>\n<table>", text(name));
        for (index, row) in summary_rows(tallies).iter().enumerate() {
            let tag = if index == 0 { "th" } else { "td" };
            let _ = writeln!(
                page,
                "<tr>{}</tr>",
                row.iter().map(|cell| format!("<{tag}>{}</{tag}>", text(cell))).collect::<String>()
            );
        }
        page += "</table><p class=quiet>→ from the client, ← from the server. Select a row for its frames.</p>\n";
        self.rows.sort_by_key(|row| row.at);
        let start = self.rows.first().map(|row| row.at).unwrap_or_default();
        let end = self
            .rows
            .iter()
            .map(|row| row.span.and_then(|span| row.at.checked_add(span)).unwrap_or(row.at))
            .max()
            .unwrap_or_default();
        let share = |time: Duration| 100.0 * time.as_secs_f64() / (end - start).as_secs_f64().max(1e-6);
        let _ = writeln!(
            page,
            "<div class=heading><span class=ms>seconds</span><span>event</span><span class=ms>latency</span>\
             <span>outcome</span><span class=axis><time>{:.3}</time><time>{:.3}</time></span></div>",
            start.as_secs_f64(),
            end.as_secs_f64()
        );
        for Row { at, span, around } in &self.rows {
            let bar = span.map(|span| {
                format!(
                    "<span class=track><i style=\"left:{:.2}%;width:{:.2}%\"></i></span>",
                    share(*at - start),
                    share(span.min(end - *at))
                )
            });
            let _ = writeln!(page, "{}{}{}", around.0, bar.unwrap_or_default(), around.1);
        }
        if self.left_out > 0 {
            let _ = writeln!(
                page,
                "<p class=bad>{} later entries are left out; filter with --method, --tool or --errors.</p>",
                self.left_out
            );
        }
        page
    }
}
