//! The markup of one row of the page.

use std::{io, time::Duration};

use super::{Bar, Row, escaped, time_cell};
use crate::{
    cli::render::{
        Paint,
        json::write_pretty,
        live, row,
        timeline::{REPEATED, STDERR_LABEL},
    },
    debug::timeline::{Call, Entry, EntryKind, Finding, Outcome},
    protocol::wire::Message,
    support::text::{count, duration, size},
};

const MAX_CELL_CHARS: usize = 160;
const MAX_LINE_CHARS: usize = 300;
/// How much is shown of a frame that the page has no room for.
const CUT_FRAME_BYTES: usize = 16 * 1024;

fn cell(class: &str, text: &str) -> String {
    format!("<span class=\"{class}\">{}</span>", escaped(text))
}

fn defect(finding: &Finding) -> String {
    format!("{} — {}", row::finding(finding), finding.defect.kind.consequence())
}

fn start_of(text: &str) -> String {
    match text.char_indices().nth(MAX_LINE_CHARS) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text.to_owned(),
    }
}

/// The line that is likeliest to say what went wrong. Python names an exception after its indented stack, and the first
/// of a chain is the cause. Node and Java name it before.
fn headline(lines: &str) -> &str {
    let is_text = |line: &&str| !line.trim().is_empty();
    let is_flush = |line: &&str| is_text(line) && !line.starts_with([' ', '\t']);
    let after_traceback = lines.lines().skip_while(|line| !line.starts_with("Traceback")).skip(1).find(is_flush);
    let before_stack =
        || lines.lines().take_while(|line| !line.trim_start().starts_with("at ")).filter(is_flush).last();
    after_traceback.or_else(before_stack).or_else(|| lines.lines().find(is_text)).unwrap_or_default()
}

fn folded_stderr(lines: &str) -> String {
    let headline = start_of(headline(lines));
    match lines.lines().count() {
        0 | 1 => format!("{STDERR_LABEL}{headline}"),
        many => format!("stderr, {}: {headline}", count(many, "line")),
    }
}

/// A browser drops one line break at the start of a `pre`.
fn log(lines: &str) -> String {
    format!("<pre class=log>\n{}</pre>", escaped(lines))
}

impl Row {
    /// `room` is how many more bytes the page takes.
    pub(super) fn of(entry: &Entry, room: usize) -> Self {
        match &entry.kind {
            EntryKind::Call(call) => Self::of_call(call, &frames(entry, room)),
            EntryKind::Notification { direction, message } => {
                let text = format!("{} {}", direction.arrow(), live::notification(Paint::PLAIN, message));
                Self::folded(entry.at, "quiet", &cell("wide", &start_of(&text)), &frames(entry, room))
            }
            EntryKind::Defect(finding) => Self::line(entry.at, "defect", &cell("wide", &defect(finding))),
            EntryKind::Stderr(lines) => Self::of_stderr(entry.at, lines),
            EntryKind::Remark { text, is_failure } => {
                Self::line(entry.at, if *is_failure { "bad" } else { "quiet" }, &cell("wide", text))
            }
        }
    }

    pub(super) fn of_stderr(at: Duration, lines: &str) -> Self {
        let folded = cell("wide stderr", &folded_stderr(lines));
        // A line of this length fits in any window.
        if lines.len() <= 60 && !lines.contains('\n') {
            return Self::line(at, "quiet", &folded);
        }
        Self::folded(at, "quiet", &folded, &log(lines))
    }

    fn of_call(call: &Call, frames: &str) -> Self {
        let class = match call.outcome {
            Outcome::Ok => "",
            Outcome::Error => "bad",
            Outcome::Unanswered => "bad unanswered",
        };
        let mut cells = format!(
            "<span><b>{} {}</b> {}</span><span class=ms>{}</span><span>{}</span>",
            call.direction.arrow(),
            escaped(&row::title(call)),
            escaped(&row::arguments(call, MAX_CELL_CHARS)),
            call.latency.map(duration).unwrap_or_default(),
            escaped(&row::outcome(call, MAX_CELL_CHARS))
        );
        for question in row::questions(call) {
            cells += &cell("under", &format!("? {question}"));
        }
        let mut body = String::new();
        for finding in &call.findings {
            cells += &cell("under defect", &format!("! {}", row::finding(finding)));
            body += &format!("<p class=defect>{}</p>", escaped(&defect(finding)));
        }
        if !call.stderr.is_empty() {
            let passages: Vec<&str> = call.stderr.iter().map(|passage| passage.text.as_str()).collect();
            let lines = passages.join("\n");
            cells += &cell("under quiet stderr", &folded_stderr(&lines));
            if call.stderr.iter().any(|passage| passage.is_repeated) {
                body += &format!("<p class=quiet>{REPEATED}</p>");
            }
            body += &log(&lines);
        }
        let bar = call.latency.map_or(Bar::ToTheEnd, Bar::Lasting);
        Self { bar: Some(bar), ..Self::folded(call.at, class, &cells, &(body + frames)) }
    }

    fn line(at: Duration, class: &str, cells: &str) -> Self {
        let before_bar = format!("<div class=\"line {class}\">{}{cells}", time_cell(at));
        Self { at, before_bar, bar: None, after_bar: "</div>".to_owned() }
    }

    /// A row that opens to show its body.
    fn folded(at: Duration, class: &str, cells: &str, body: &str) -> Self {
        let before_bar = format!("<details><summary class=\"{class}\">{}{cells}", time_cell(at));
        Self { at, before_bar, bar: None, after_bar: format!("</summary>{body}</details>") }
    }
}

fn frames(entry: &Entry, room: usize) -> String {
    let mut markup = String::new();
    for message in entry.messages() {
        markup += &frame(message, room.saturating_sub(markup.len()));
    }
    markup
}

/// A frame that is too large gives way, so that it does not cost the page all the rows after it.
fn frame(message: &Message, room: usize) -> String {
    let json = message.json.view();
    let room = room.max(CUT_FRAME_BYTES);
    let mut laid_out = Bounded { bytes: Vec::new(), room };
    if json.text().len() <= room && write_pretty(&mut laid_out, Paint::PLAIN, json).is_ok() {
        let whole = escaped(String::from_utf8_lossy(&laid_out.bytes).trim_end());
        if whole.len() <= room {
            return format!("<pre>{whole}</pre>");
        }
    }
    let start = &json.text()[..json.text().floor_char_boundary(CUT_FRAME_BYTES)];
    format!(
        "<pre>{}…</pre><p class=bad>This frame of {} is cut, since the page has no room for it. \
         <code>mcpcli show -v</code> without <code>--html</code> prints it whole.</p>",
        escaped(start),
        size(json.text().len())
    )
}

/// Indentation can make a deep value hundreds of times as long, so the layout stops where the room ends.
struct Bounded {
    bytes: Vec<u8>,
    room: usize,
}

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.room {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
