//! `show`: prints a recording as a timeline or as a test, or writes it as a page.

mod printer;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use self::printer::Printer;
use crate::{
    cli::{
        output::Output,
        recording::{self, Reader, saved},
        render::json,
        signals::until_stopped,
        viewer,
    },
    debug::{recording::shared, script::script, timeline::Filter},
    protocol::event::Event,
    support::{
        files,
        json::Object,
        problem::{Problem, Result},
        text::count,
    },
};

const FOLLOW_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Show {
    /// A recording [default: the newest of `tap --save`]
    file: Option<PathBuf>,
    /// Browse it in the terminal, live; ? lists the keys
    #[arg(short, long, conflicts_with_all = ["html", "script"])]
    interactive: bool,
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
    /// Only what matches, such as 'tool:search status:error slower:500ms some text'
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, value_parser = WrittenFilter::parse)]
    filter: Vec<WrittenFilter>,
    /// Write one page for a bug report, with a waterfall and every frame
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print the calls as a test for `mcpcli test`
    #[arg(long, conflicts_with_all = ["follow", "errors", "html"])]
    script: bool,
}

/// A filter with its text, which the viewer lets the user edit.
#[derive(Clone)]
struct WrittenFilter {
    text: String,
    filter: Filter,
}

impl WrittenFilter {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self { text: text.to_owned(), filter: Filter::parse(text)? })
    }
}

impl Show {
    pub async fn run(self, output: &Output) -> Result<()> {
        if self.interactive {
            return self.view(output).await;
        }
        let mut file = recording::locate(output, self.file.as_deref(), self.follow).await?;
        if self.script {
            return self.print_script(&file, output);
        }
        let mut reader = Reader::open(&file)?;
        if let Some(path) = &self.html {
            files::reserve(path)?;
        }
        let mut printer = Printer::new(&self, &file, output)?;
        loop {
            while let Some(event) = reader.next_event()? {
                printer.add_event(event)?;
                if output.has_reader_left() {
                    return Ok(());
                }
            }
            if !self.follow {
                break;
            }
            printer.pause()?;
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
            printer.add_event(event)?;
        }
        printer.finish()
    }

    async fn view(&self, output: &Output) -> Result<()> {
        viewer::check_terminal(output)?;
        let file = recording::locate(output, self.file.as_deref(), self.follow).await?;
        let mut source = viewer::Source::open(&file)?;
        if self.file.is_none() {
            source = source.following_saved();
        }
        viewer::view(output, source, self.filter(), self.filter_text(), self.follow).await
    }

    fn filter(&self) -> Filter {
        let written = self.filter.iter().map(|written| written.filter.clone());
        written.fold(Filter::of_flags(&self.method, &self.tool, self.errors), Filter::and)
    }

    /// The flags in the words of `--filter`.
    fn filter_text(&self) -> String {
        let mut words = Vec::new();
        for (key, names) in [("method", &self.method), ("tool", &self.tool)] {
            for name in names {
                words.push(if name.contains([' ', ',']) {
                    format!("{key}:\"{name}\"")
                } else {
                    format!("{key}:{name}")
                });
            }
        }
        if self.errors {
            words.push("status:failed".to_owned());
        }
        words.extend(self.filter.iter().map(|written| written.text.clone()));
        words.join(" ")
    }

    fn print_script(&self, file: &Path, output: &Output) -> Result<()> {
        // A test is made to be committed, and the recording may be unmasked.
        let events: Vec<Event> = recording::load(output, file)?.into_iter().map(|event| shared(&event)).collect();
        let script = script(&events, &self.filter());
        if script.calls == 0 {
            let which = if self.filter().is_empty() { "call" } else { "chosen call" };
            return Err(Problem::usage(format!("{} has no {which} that a test can repeat", file.display()))
                .hint("a test needs a call, a read or a prompt that got its result; without --script, `show` lists what there is"));
        }
        if script.left_out > 0 {
            output.warn(&format!("{} left out; the test's comments say why", count(script.left_out, "call")));
        }
        if let Some(warning) = &script.warning {
            output.warn(warning);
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
