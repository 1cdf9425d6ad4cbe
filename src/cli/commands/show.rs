//! `show`.

use std::{path::PathBuf, time::Duration};

use clap::Args;

use crate::{
    cli::{
        output::Output,
        recording::Reader,
        render::{
            frames::{Detail, FrameView},
            html::Page,
            json, timeline as view,
        },
        signals::until_stopped,
    },
    debug::timeline::{Entry, Timeline},
    protocol::{
        event::{Event, EventKind},
        wire::Message,
    },
    support::{
        files,
        problem::{Problem, Result},
    },
};

const POLL: Duration = Duration::from_millis(100);
const BATCH_BYTES: usize = 1 << 16;

#[derive(Args)]
pub struct Show {
    /// A recording
    file: PathBuf,
    /// Keep reading as the recording grows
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
}

struct Showing {
    flags: Show,
    output: Output,
    timeline: Timeline,
    page: Page,
    unprinted: String,
}

impl Show {
    pub async fn run(self, output: &Output) -> Result<()> {
        if self
            .html
            .as_ref()
            .and_then(|html| html.canonicalize().ok())
            .is_some_and(|html| self.file.canonicalize().is_ok_and(|file| file == html))
        {
            return Err(Problem::usage("--html names the recording itself").hint("give the page another name"));
        }
        let mut reader = Reader::open(&self.file)?;
        let mut showing = Showing {
            flags: self,
            output: output.clone(),
            timeline: Timeline::default(),
            page: Page::default(),
            unprinted: String::new(),
        };
        let mut entries = Vec::new();
        loop {
            while let Some(event) = reader.next_event()? {
                showing.show_head(&event);
                entries.extend(showing.timeline.add(&event));
                entries.drain(..).try_for_each(|entry| showing.add(&entry))?;
            }
            if !showing.flags.follow || !showing.pause().await? {
                break;
            }
        }
        if let Some(event) = reader.finish(output)? {
            entries.extend(showing.timeline.add(&event));
        }
        entries.extend(showing.timeline.finish());
        entries.iter().try_for_each(|entry| showing.add(entry))?;
        showing.finish()
    }

    fn wants(&self, message: Option<&Message>) -> bool {
        let is_among = |names: &[String], name: Option<&str>| {
            names.is_empty() || names.iter().any(|listed| Some(&**listed) == name)
        };
        (self.method.is_empty() && self.tool.is_empty())
            || message.is_some_and(|message| {
                is_among(&self.method, Some(&message.method()))
                    && is_among(&self.tool, message.subject().filter(|_| message.method() == "tools/call").as_deref())
            })
    }
}

impl Showing {
    fn add(&mut self, entry: &Entry) -> Result<()> {
        let (message, is_trouble) = match entry {
            Entry::Call(call) => (Some(&call.request), !self.flags.errors || call.is_error() || call.is_unanswered()),
            Entry::Notice(.., message) => (Some(message), false),
            Entry::Defect(..) => (None, true),
            Entry::Remark(.., is_failure) => (None, *is_failure),
        };
        self.mention_waiting(view::time_of(entry));
        if !self.flags.wants(message) {
            return Ok(());
        }
        if let Entry::Call(call) = entry {
            self.timeline.tally(call);
        }
        match () {
            () if self.flags.errors && !is_trouble => {}
            () if self.flags.html.is_some() => self.page.add(entry),
            () if self.output.is_json() => self.line(&json::safe(&view::json(entry, self.output.verbosity() > 0))),
            () => self.line(&view::human(self.output.stdout_paint(), entry, self.output.verbosity() > 0)),
        }
        if self.unprinted.len() > BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    /// Under `-vv`, HTTP heads stand between the entries as they do in a live run.
    fn show_head(&mut self, event: &Event) {
        let is_wanted = self.output.verbosity() > 1 && self.is_for_people() && self.flags.wants(None);
        if is_wanted && matches!(event.kind, EventKind::Request(_) | EventKind::Response(_) | EventKind::Body(..)) {
            let shown = FrameView::new(self.output.stdout_paint()).show(event, Detail::Wire);
            shown.iter().for_each(|text| self.line(&format!("  {}", text.replace('\n', "\n  "))));
        }
    }

    fn is_for_people(&self) -> bool {
        !self.flags.errors && self.flags.html.is_none() && !self.output.is_json()
    }

    fn line(&mut self, text: &str) {
        self.unprinted.extend([text, "\n"]);
    }

    fn flush(&mut self) -> Result<()> {
        if self.unprinted.is_empty() { Ok(()) } else { self.output.report(&std::mem::take(&mut self.unprinted)) }
    }

    /// A call is shown when it ends. One that is overtaken is mentioned first, so that a cause stands above its effect.
    fn mention_waiting(&mut self, before: Duration) {
        for waiting in self.timeline.newly_waiting(before) {
            if self.is_for_people() && self.flags.wants(Some(&waiting.request)) {
                self.line(&view::waiting(self.output.stdout_paint(), &waiting));
            }
        }
    }

    /// Shows what is waiting, and waits for more. False once the user has had enough.
    async fn pause(&mut self) -> Result<bool> {
        self.mention_waiting(Duration::MAX);
        self.flush()?;
        Ok(until_stopped(tokio::time::sleep(POLL)).await.is_ok())
    }

    fn finish(mut self) -> Result<()> {
        let tallies = &self.timeline.tallies;
        if let Some(path) = &self.flags.html {
            let name = self.flags.file.file_name().unwrap_or_default().to_string_lossy();
            return files::replace(path, self.page.finish(&name, tallies).as_bytes())
                .inspect(|()| self.output.note(&format!("wrote {}", path.display())));
        }
        self.line(&if self.output.is_json() {
            json::safe(&view::summary_json(tallies)).into()
        } else {
            view::summary(self.output.stdout_paint(), tallies)
        });
        self.flush()
    }
}
