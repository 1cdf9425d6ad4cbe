//! Prints a timeline as it is read, or collects it for a page.

mod worker;
mod writer;

use std::path::Path;

use self::{
    worker::{Then, Worker},
    writer::{Format, Writer},
};
use super::Show;
use crate::{
    cli::{
        output::Output,
        render::{
            frames::Detail,
            html::Page,
            timeline::{self as view, Extras},
        },
    },
    protocol::event::Event,
    support::{files, problem::Result},
};

/// Lines are written to stdout in batches of about this size.
const BATCH_BYTES: usize = 1 << 16;

pub struct Printer {
    output: Output,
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
            None => {
                let has_http_heads = filter.is_empty() && output.detail() == Some(Detail::Wire);
                Format::Text { paint: output.stdout_paint(), has_frames, has_http_heads }
            }
        };
        let worker = Worker::start(Writer::new(filter, format))?;
        Ok(Self { output: output.clone(), worker, unprinted: String::new() })
    }

    pub fn add_event(&mut self, event: Event) -> Result<()> {
        if self.worker.add(event) {
            self.worker.exchange(Then::More, &mut self.unprinted)?;
        }
        if self.unprinted.len() > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    /// Shows all that there is for now.
    pub fn pause(&mut self) -> Result<()> {
        self.worker.exchange(Then::Pause, &mut self.unprinted)?;
        self.flush()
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
        self.worker.exchange(Then::End, &mut self.unprinted)?;
        self.flush()?;
        let writer = self.worker.stop()?;
        let tallies = writer.timeline.into_tallies();
        let summary = match writer.format {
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
