//! Prints a timeline as it is read, or collects it for a page.

mod worker;

use std::path::{Path, PathBuf};

use self::worker::{Row, Then, Wanted, Worker};
use super::Show;
use crate::{
    cli::{
        output::Output,
        render::{
            Paint,
            frames::{Detail, FrameView},
            html::Page,
            timeline::{self as view, Extras},
        },
    },
    debug::timeline::Timeline,
    protocol::event::Event,
    support::{files, problem::Result},
};

/// Lines are written to stdout in batches of about this size.
const BATCH_BYTES: usize = 1 << 16;

enum Format {
    Text { paint: Paint, has_frames: bool },
    Json(Extras),
    Html { page: Page, path: PathBuf },
}

pub struct Printer {
    output: Output,
    format: Format,
    worker: Worker,
    unprinted: String,
}

impl Printer {
    pub fn new(flags: &Show, file: &Path, output: &Output) -> Result<Self> {
        let filter = flags.filter();
        let has_frames = output.detail().is_some();
        let format = match &flags.html {
            Some(path) => {
                let title = file.file_name().unwrap_or_default().to_string_lossy();
                Format::Html { page: Page::new(&title), path: path.clone() }
            }
            None if output.is_json() => Format::Json(Extras {
                has_frames,
                has_stderr_objects: filter.has_only_failures(),
                has_defect_objects: filter.is_empty() || filter.has_only_failures(),
            }),
            None => Format::Text { paint: output.stdout_paint(), has_frames },
        };
        let is_text = matches!(format, Format::Text { .. });
        let has_http = is_text && filter.is_empty() && output.detail() == Some(Detail::Wire);
        let has_every_line = matches!(format, Format::Json(_)) && filter.is_empty();
        let mut timeline = Timeline::new(filter);
        if has_every_line {
            timeline = timeline.with_every_stderr_line();
        }
        let worker = Worker::start(timeline, Wanted { has_waiting: is_text, has_http })?;
        Ok(Self { output: output.clone(), format, worker, unprinted: String::new() })
    }

    pub fn add_event(&mut self, event: Event) -> Result<()> {
        if self.worker.add(event) {
            self.take_rows(Then::More)?;
        }
        if self.unprinted.len() > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    /// Shows all that there is for now.
    pub fn pause(&mut self) -> Result<()> {
        self.take_rows(Then::Pause)?;
        self.flush()
    }

    fn take_rows(&mut self, then: Then) -> Result<()> {
        self.worker.exchange(then, |row| self.format.add(&row, &mut self.unprinted))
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
        self.take_rows(Then::End)?;
        self.flush()?;
        let tallies = self.worker.into_tallies()?;
        let summary = match self.format {
            Format::Text { paint, .. } => view::summary(paint, &tallies),
            Format::Json(_) => view::summary_json(&tallies),
            Format::Html { mut page, path } => {
                files::replace_private(&path, page.finish(&tallies).as_bytes())?;
                self.output.note(&format!("wrote {}", path.display()));
                return Ok(());
            }
        };
        self.output.result(|stdout, _| writeln!(stdout, "{summary}"))
    }
}

impl Format {
    fn add(&mut self, row: &Row, text: &mut String) {
        match (self, row) {
            (Self::Text { paint, has_frames }, Row::Entry(entry)) => {
                view::push_entry(text, *paint, entry, *has_frames);
                text.push('\n');
            }
            (Self::Text { paint, .. }, Row::Waiting(call)) => *text += &format!("{}\n", view::waiting(*paint, call)),
            // Under `-vv`, HTTP heads and bodies stand between the entries as they do in a live run.
            (Self::Text { paint, .. }, Row::Http(event)) => {
                if let Some(lines) = FrameView::new(*paint).show(event, Detail::Wire) {
                    *text += &format!("  {}\n", lines.replace('\n', "\n  "));
                }
            }
            (Self::Json(extras), Row::Entry(entry)) => *text += &view::json(entry, *extras),
            (Self::Html { page, .. }, Row::Entry(entry)) => page.add(entry),
            (_, Row::Waiting(_) | Row::Http(_)) => {}
        }
    }
}
