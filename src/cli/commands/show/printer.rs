//! Prints a timeline as it is read, or collects it for a page.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use super::Show;
use crate::{
    cli::{
        output::Output,
        render::{
            frames::{Detail, FrameView},
            html::Page,
            timeline::{self as view, Extras},
        },
    },
    debug::timeline::{Entry, Timeline},
    protocol::event::{Event, EventKind},
    support::{files, problem::Result},
};

/// Lines are written to stdout in batches of about this size.
const BATCH_BYTES: usize = 1 << 16;

enum Format {
    Text,
    Json(Extras),
    Html { page: Page, path: PathBuf },
}

pub struct Printer {
    output: Output,
    format: Format,
    timeline: Timeline,
    shows_frames: bool,
    shows_http_heads: bool,
    /// The entries of the event at hand. Its memory serves for all events.
    entries: Vec<Entry>,
    unprinted: String,
}

impl Printer {
    pub fn new(flags: &Show, file: &Path, output: &Output) -> Self {
        let filter = flags.filter();
        let shows_frames = output.detail().is_some();
        let format = match &flags.html {
            Some(path) => {
                let title = file.file_name().unwrap_or_default().to_string_lossy();
                Format::Html { page: Page::new(&title), path: path.clone() }
            }
            None if output.is_json() => Format::Json(Extras {
                has_frames: shows_frames,
                has_stderr_objects: filter.has_only_failures(),
                has_defect_objects: filter.is_empty() || filter.has_only_failures(),
            }),
            None => Format::Text,
        };
        let is_whole_text = matches!(format, Format::Text) && filter.is_empty();
        let has_every_line = matches!(format, Format::Json(_)) && filter.is_empty();
        let timeline = Timeline::new(filter);
        Self {
            output: output.clone(),
            shows_frames,
            shows_http_heads: output.detail() == Some(Detail::Wire) && is_whole_text,
            format,
            timeline: if has_every_line { timeline.with_every_stderr_line() } else { timeline },
            entries: Vec::new(),
            unprinted: String::new(),
        }
    }

    pub fn add_event(&mut self, event: &Event) -> Result<()> {
        if self.shows_http_heads {
            self.print_http_head(event);
        }
        self.entries.extend(self.timeline.add(event));
        self.print_entries();
        if self.unprinted.len() > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    /// Shows all that there is for now.
    pub fn pause(&mut self) -> Result<()> {
        self.entries.extend(self.timeline.pause());
        self.print_entries();
        self.mention_waiting(Duration::MAX);
        self.flush()
    }

    fn print_entries(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        for entry in entries.drain(..) {
            self.mention_waiting(entry.at);
            match &mut self.format {
                Format::Text => self.print_line(&view::human(self.output.stdout_paint(), &entry, self.shows_frames)),
                Format::Json(extras) => self.unprinted += &view::json(&entry, *extras),
                Format::Html { page, .. } => page.add(&entry),
            }
        }
        self.entries = entries;
    }

    /// Under `-vv`, HTTP heads and bodies stand between the entries as they do in a live run.
    fn print_http_head(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Request(_) | EventKind::Response(_) | EventKind::Body(..))
            && let Some(text) = FrameView::new(self.output.stdout_paint()).show(event, Detail::Wire)
        {
            self.print_line(&format!("  {}", text.replace('\n', "\n  ")));
        }
    }

    /// A call is shown when it ends. One that is overtaken is mentioned first, so that a cause stands above its effect.
    fn mention_waiting(&mut self, before: Duration) {
        if !matches!(self.format, Format::Text) {
            return;
        }
        while let Some(call) = self.timeline.next_waiting(before) {
            let line = view::waiting(self.output.stdout_paint(), call);
            self.print_line(&line);
        }
    }

    fn print_line(&mut self, text: &str) {
        self.unprinted.push_str(text);
        self.unprinted.push('\n');
    }

    /// The entries are masked already. Masking their text again could hit a name, a key or a number.
    fn flush(&mut self) -> Result<()> {
        if !self.unprinted.is_empty() {
            self.output.result(|stdout, _| stdout.write_all(self.unprinted.as_bytes()))?;
            self.unprinted.clear();
        }
        Ok(())
    }

    /// Shows the calls that never ended, and the summary.
    pub fn finish(mut self) -> Result<()> {
        self.entries.extend(self.timeline.finish());
        self.print_entries();
        let tallies = self.timeline.tallies();
        let summary = match &mut self.format {
            Format::Text => view::summary(self.output.stdout_paint(), tallies),
            Format::Json(_) => view::summary_json(tallies),
            Format::Html { page, path } => {
                files::replace_private(path, page.finish(tallies).as_bytes())?;
                self.output.note(&format!("wrote {}", path.display()));
                return Ok(());
            }
        };
        self.print_line(&summary);
        self.flush()
    }
}
