//! The process's two output streams. Results go to stdout as they are; all else is masked.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use super::render::{Paint, Style, fit, frames::Detail, inline, json, problem};
use crate::support::{
    json::{JsonBuf, Object},
    os,
    problem::{Code, Problem, Result},
    secret::mask,
};

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// `None` leaves colour to each stream's terminal and to `NO_COLOR`.
    pub color: Option<bool>,
    pub is_quiet: bool,
    pub is_json: bool,
    /// How many times `-v` was given.
    pub verbosity: u8,
}

type PrintAbovePrompt = Box<dyn FnMut(String) + Send>;

/// Where a command prints. `main` makes one and passes it down; its clones share the streams.
#[derive(Clone)]
pub struct Output(Arc<Streams>);

struct Streams {
    settings: Settings,
    stdout_paint: Paint,
    stderr_paint: Paint,
    is_json: AtomicBool,
    results_printed: AtomicUsize,
    has_reader_left: AtomicBool,
    status: Mutex<Option<ProgressBar>>,
    above_prompt: Mutex<Option<PrintAbovePrompt>>,
}

fn paint_for(stream: &impl IsTerminal, terminal: fn() -> Term, color: Option<bool>) -> Paint {
    let is_terminal = stream.is_terminal();
    let allows_color = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
    let mut width = Paint::PLAIN.width;
    if is_terminal && let Some((_, columns)) = terminal().size_checked() {
        width = columns.into();
    }
    Paint { has_color: color.unwrap_or(is_terminal && allows_color), is_terminal, width }
}

impl Output {
    pub fn new(settings: Settings) -> Self {
        os::enable_color();
        // colored would look only at stdout. `Paint` decides for each stream instead.
        colored::control::set_override(true);
        Self(Arc::new(Streams {
            settings,
            stdout_paint: paint_for(&io::stdout(), Term::stdout, settings.color),
            stderr_paint: paint_for(&io::stderr(), Term::stderr, settings.color),
            is_json: AtomicBool::new(settings.is_json),
            results_printed: AtomicUsize::new(0),
            has_reader_left: AtomicBool::new(false),
            status: Mutex::new(None),
            above_prompt: Mutex::new(None),
        }))
    }

    pub fn is_quiet(&self) -> bool {
        self.0.settings.is_quiet
    }

    pub fn is_json(&self) -> bool {
        self.0.is_json.load(Ordering::Relaxed)
    }

    /// A line of the REPL may ask for JSON by itself.
    pub fn set_json(&self, is_json: bool) {
        self.0.is_json.store(is_json, Ordering::Relaxed);
    }

    pub fn verbosity(&self) -> u8 {
        self.0.settings.verbosity
    }

    /// How much of the traffic `-v` has asked to see.
    pub fn detail(&self) -> Option<Detail> {
        match self.verbosity() {
            0 => None,
            1 => Some(Detail::Frames),
            _ => Some(Detail::Wire),
        }
    }

    /// How often stdout has been written to.
    pub fn results_printed(&self) -> usize {
        self.0.results_printed.load(Ordering::Relaxed)
    }

    pub fn stdout_paint(&self) -> Paint {
        self.0.stdout_paint
    }

    pub fn stderr_paint(&self) -> Paint {
        self.0.stderr_paint
    }

    /// Whether there is a person to ask.
    pub fn is_interactive(&self) -> bool {
        self.stderr_paint().is_terminal && io::stdin().is_terminal()
    }

    /// Writes a result to stdout, unaltered.
    pub fn result(&self, write: impl FnOnce(&mut dyn Write, Paint) -> io::Result<()>) -> Result<()> {
        self.clear_status();
        self.0.results_printed.fetch_add(1, Ordering::Relaxed);
        let written = os::raw_stdout().and_then(|stdout| {
            let mut stdout = BufWriter::with_capacity(64 * 1024, stdout);
            write(&mut stdout, self.stdout_paint())?;
            stdout.flush()
        });
        let Err(error) = written else { return Ok(()) };
        self.0.has_reader_left.store(error.kind() == io::ErrorKind::BrokenPipe, Ordering::Relaxed);
        Err(Problem::new(Code::File, format!("cannot write to stdout: {error}")).hint("check that the disk has room"))
    }

    /// Prints a result that is JSON text of our own assembly.
    pub fn json_result(&self, text: String) -> Result<()> {
        self.result(|out, paint| {
            if (paint.is_terminal || paint.has_color)
                && let Ok(value) = JsonBuf::parse(text.as_str())
            {
                return json::write_pretty(out, paint, value.view());
            }
            writeln!(out, "{text}")
        })
    }

    /// Writes a report of ours to stdout. It may quote a server, so it is masked.
    pub fn report(&self, text: &str) -> Result<()> {
        self.result(|stdout, _| writeln!(stdout, "{}", mask(text.trim_end_matches('\n'))))
    }

    /// Prints a report of ours as JSON, masked.
    pub fn json_report(&self, report: &Object) -> Result<()> {
        self.json_result(json::safe(&mask(&report.to_text())).into_owned())
    }

    /// Prints a short outcome, as a sentence or as JSON.
    pub fn outcome(&self, text: &str, object: &Object) -> Result<()> {
        if self.is_json() { self.json_report(object) } else { self.report(&inline(text)) }
    }

    /// Whether stdout was a pipe whose reader has had enough, as `head` does.
    pub fn has_reader_left(&self) -> bool {
        self.0.has_reader_left.load(Ordering::Relaxed)
    }

    /// Writes painted lines to stderr, clear of any progress bar or prompt.
    pub fn say(&self, text: &str) {
        let text = format!("{}\n", mask(text));
        if let Some(print) = &mut *self.0.above_prompt.lock() {
            return print(text);
        }
        let write = || _ = io::stderr().write_all(text.as_bytes());
        match &*self.0.status.lock() {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    /// Prints a failure to stderr, in the form that was asked for.
    pub fn problem(&self, problem: &Problem) {
        self.clear_status();
        if self.is_json() {
            self.say(&problem::json(problem));
        } else if !problem.is_reported {
            self.say(&problem::human(self.stderr_paint(), problem));
        }
    }

    fn remark(&self, style: Style, label: &str, text: &str) {
        if !self.is_quiet() {
            let paint = self.stderr_paint();
            self.say(&format!("{} {}", paint.styled(style, label), paint.block(label.len() + 1, &mask(text))));
        }
    }

    pub fn warn(&self, text: &str) {
        self.remark(Style::Warn, "warning:", text);
    }

    pub fn note(&self, text: &str) {
        self.remark(Style::Dim, "note:", text);
    }

    /// While a line editor is reading, it must do the printing. `None` ends that.
    pub fn print_through(&self, printer: Option<PrintAbovePrompt>) {
        *self.0.above_prompt.lock() = printer;
    }

    /// Shows a spinner, or with `fraction` a bar, on a terminal's last line. False if there is no such place.
    pub fn status(&self, text: &str, fraction: Option<f64>) -> bool {
        const STEPS: u64 = 1000;
        let paint = self.stderr_paint();
        if !paint.is_terminal || self.is_quiet() || self.0.above_prompt.lock().is_some() {
            return paint.is_terminal;
        }
        let mut status = self.0.status.lock();
        let bar = status.get_or_insert_with(|| {
            let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::stderr());
            bar.enable_steady_tick(Duration::from_millis(100));
            bar
        });
        let template =
            if fraction.is_some() { "{spinner} [{bar:24}] {percent:>3}% {msg}" } else { "{spinner} {elapsed} {msg}" };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        // The line leaves room for the ^C that a terminal echoes, which would otherwise wrap it.
        bar.set_message(fit(&inline(&mask(text)), paint.width.saturating_sub(38).max(8)).into_owned());
        bar.set_position((fraction.unwrap_or(0.0).clamp(0.0, 1.0) * STEPS as f64) as u64);
        true
    }

    pub fn clear_status(&self) {
        if let Some(bar) = self.0.status.lock().take() {
            bar.finish_and_clear();
        }
    }
}
