//! `show`: prints a recording as a timeline or as a test, or writes it as a page.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use crate::{
    cli::{
        output::Output,
        recording::{self, Reader, saved},
        render::{
            frames::{Detail, FrameView},
            html::Page,
            json, timeline as view,
        },
        signals::until_stopped,
    },
    debug::{
        recording::shared,
        script::script,
        timeline::{Entry, Filter, Timeline},
    },
    protocol::{
        event::{Event, EventKind},
        transcript::conversations,
    },
    support::{
        files,
        json::Object,
        problem::{Problem, Result},
        text::count,
    },
};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);
/// Lines are written to stdout in batches of about this size.
const BATCH_BYTES: usize = 1 << 16;

#[derive(Args)]
pub struct Show {
    /// A recording [default: the newest of `tap --save`]
    file: Option<PathBuf>,
    /// Keep reading as the recording grows; wait for it if need be
    #[arg(short, long, conflicts_with = "html")]
    follow: bool,
    /// Only this method
    #[arg(long)]
    method: Vec<String>,
    /// Only the calls of this tool
    #[arg(long)]
    tool: Vec<String>,
    /// Only errors, unanswered requests and defects
    #[arg(long)]
    errors: bool,
    /// Write one page for a bug report, with a waterfall and every frame
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the calls as a test for `mcpcli test`
    #[arg(long, conflicts_with_all = ["follow", "errors", "html"])]
    script: bool,
}

impl Show {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut file = recording::locate(output, self.file.as_deref(), self.follow).await?;
        if self.script {
            return self.print_script(&file, output);
        }
        let mut reader = Reader::open(&file)?;
        if let Some(path) = &self.html {
            files::reserve(path)?;
        }
        let mut printer = Printer::new(&self, &file, output);
        loop {
            while let Some(event) = reader.next_event()? {
                printer.add_event(&event)?;
                if output.has_reader_left() {
                    return Ok(());
                }
            }
            if !self.follow {
                break;
            }
            printer.mention_waiting(Duration::MAX);
            printer.flush()?;
            let is_interrupted = until_stopped(tokio::time::sleep(FOLLOW_INTERVAL)).await.is_err();
            if is_interrupted || output.has_reader_left() {
                break;
            }
            // A host that restarts its server starts a new tap, and so a new file.
            if self.file.is_none()
                && let Some(next) = saved::successor(&file)
            {
                output.note(&format!("reading {}", next.display()));
                reader.then_read(&next);
                file = next;
            }
        }
        if let Some(event) = reader.finish(output)? {
            printer.add_event(&event)?;
        }
        printer.finish()
    }

    fn filter(&self) -> Filter {
        Filter { methods: self.method.clone(), tools: self.tool.clone(), only_errors: self.errors }
    }

    fn print_script(&self, file: &Path, output: &Output) -> Result<()> {
        // A test is made to be committed, and the recording may be unmasked.
        let events: Vec<Event> = recording::load(output, file)?.into_iter().map(|event| shared(&event)).collect();
        let script = script(&conversations(&events), &self.filter());
        if script.calls == 0 {
            let which = if self.filter().has_names() { "chosen call" } else { "call" };
            return Err(Problem::usage(format!("{} has no {which} that a test can repeat", file.display()))
                .hint("a test needs a call, a read or a prompt that got its result; without --script, `show` lists what there is"));
        }
        if script.left_out > 0 {
            output.warn(&format!("{} left out; the test's comments say why", count(script.left_out, "call")));
        }
        if output.is_json() {
            let report = Object::new()
                .value("script", &script.text)
                .value("calls", script.calls)
                .value("leftOut", script.left_out);
            return output.json_result(json::safe(&report.to_text()).into_owned());
        }
        output.result(|stdout, _| stdout.write_all(json::safe(&script.text).as_bytes()))
    }
}

enum Format {
    Text,
    Json,
    Html { page: Page, path: PathBuf },
}

struct Printer {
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
    fn new(flags: &Show, file: &Path, output: &Output) -> Self {
        let filter = flags.filter();
        let format = match &flags.html {
            Some(path) => {
                let title = file.file_name().unwrap_or_default().to_string_lossy();
                Format::Html { page: Page::new(&title), path: path.clone() }
            }
            None if output.is_json() => Format::Json,
            None => Format::Text,
        };
        let is_whole_text = matches!(format, Format::Text) && !filter.only_errors && !filter.has_names();
        Self {
            output: output.clone(),
            shows_frames: output.detail().is_some() || flags.html.is_some(),
            shows_http_heads: output.detail() == Some(Detail::Wire) && is_whole_text,
            format,
            timeline: Timeline::new(filter),
            entries: Vec::new(),
            unprinted: String::new(),
        }
    }

    fn add_event(&mut self, event: &Event) -> Result<()> {
        if self.shows_http_heads {
            self.print_http_head(event);
        }
        if self.shows_frames {
            // A recording may be unmasked: one of version 0.1.0, or one made with --show-secrets.
            self.entries.extend(self.timeline.add(&shared(event)));
        } else {
            self.entries.extend(self.timeline.add(event));
        }
        self.print_entries();
        if self.unprinted.len() > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn print_entries(&mut self) {
        let mut entries = std::mem::take(&mut self.entries);
        for entry in entries.drain(..) {
            self.mention_waiting(entry.at);
            match &mut self.format {
                Format::Text => self.print_line(&view::human(self.output.stdout_paint(), &entry, self.shows_frames)),
                Format::Json => self.print_line(&view::json(&entry, self.shows_frames)),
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
        for call in self.timeline.newly_waiting(before) {
            if matches!(self.format, Format::Text) {
                self.print_line(&view::waiting(self.output.stdout_paint(), &call));
            }
        }
    }

    fn print_line(&mut self, text: &str) {
        self.unprinted.push_str(text);
        self.unprinted.push('\n');
    }

    /// The views have masked each part already. Masking their text again could hit a name, a key or a number.
    fn flush(&mut self) -> Result<()> {
        if !self.unprinted.is_empty() {
            self.output.result(|stdout, _| stdout.write_all(self.unprinted.as_bytes()))?;
            self.unprinted.clear();
        }
        Ok(())
    }

    /// Shows the calls that never ended, and the summary.
    fn finish(mut self) -> Result<()> {
        self.entries.extend(self.timeline.finish());
        self.print_entries();
        let tallies = self.timeline.tallies();
        let summary = match &mut self.format {
            Format::Text => view::summary(self.output.stdout_paint(), tallies),
            Format::Json => view::summary_json(tallies),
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
