//! The process's two output streams. Results go to stdout as they are; all else is masked.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    sync::{
        LazyLock, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use super::{Paint, Style, fit, inline};
use crate::support::{
    problem::{Code, Problem, Result},
    secret::mask,
};

#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// `None` leaves colour to each stream's terminal and to `NO_COLOR`.
    pub color: Option<bool>,
    pub is_quiet: bool,
    pub is_json: bool,
}

type Printer = Box<dyn FnMut(String) + Send>;

static SETTINGS: OnceLock<Settings> = OnceLock::new();
static STDOUT: LazyLock<Paint> = LazyLock::new(|| paint_for(&io::stdout(), Term::stdout));
static STDERR: LazyLock<Paint> = LazyLock::new(|| paint_for(&io::stderr(), Term::stderr));
static IS_JSON: AtomicBool = AtomicBool::new(false);
static RESULTS: AtomicUsize = AtomicUsize::new(0);
static READER_LEFT: AtomicBool = AtomicBool::new(false);
static STATUS: Mutex<Option<ProgressBar>> = Mutex::new(None);
static ABOVE_PROMPT: Mutex<Option<Printer>> = Mutex::new(None);

pub fn set_up(settings: Settings) {
    SETTINGS.get_or_init(|| settings);
    set_json(settings.is_json);
    // colored would look only at stdout. `Paint` decides for each stream instead.
    colored::control::set_override(true);
}

pub fn settings() -> Settings {
    Settings { is_json: IS_JSON.load(Ordering::Relaxed), ..SETTINGS.get().copied().unwrap_or_default() }
}

/// A line of the REPL may ask for JSON by itself.
pub fn set_json(is_json: bool) {
    IS_JSON.store(is_json, Ordering::Relaxed);
}

/// How often stdout has been written to.
pub fn results_printed() -> usize {
    RESULTS.load(Ordering::Relaxed)
}

fn paint_for(stream: &impl IsTerminal, terminal: fn() -> Term) -> Paint {
    let is_terminal = stream.is_terminal();
    let is_wanted = || {
        std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
    };
    let width = is_terminal
        .then(|| terminal().size_checked())
        .flatten()
        .map_or(Paint::PLAIN.width, |(_, columns)| columns.into());
    Paint { has_color: settings().color.unwrap_or_else(|| is_terminal && is_wanted()), is_terminal, width }
}

pub fn out() -> Paint {
    *STDOUT
}

pub fn err() -> Paint {
    *STDERR
}

/// Whether there is a person to ask.
pub fn is_interactive() -> bool {
    err().is_terminal && io::stdin().is_terminal()
}

/// Writes a result to stdout, unaltered.
pub fn result(write: impl FnOnce(&mut dyn Write, Paint) -> io::Result<()>) -> Result<()> {
    clear_status();
    RESULTS.fetch_add(1, Ordering::Relaxed);
    let written = crate::support::os::raw_stdout().and_then(|stdout| {
        let mut stdout = BufWriter::with_capacity(64 * 1024, stdout);
        write(&mut stdout, out()).and_then(|()| stdout.flush())
    });
    written.map_err(|error| {
        READER_LEFT.store(error.kind() == io::ErrorKind::BrokenPipe, Ordering::Relaxed);
        Problem::new(Code::File, format!("cannot write to stdout: {error}")).hint("check that the disk has room")
    })
}

/// Writes a report of ours to stdout. It may quote a server, so it is masked.
pub fn report(text: &str) -> Result<()> {
    result(|stdout, _| writeln!(stdout, "{}", mask(text.trim_end_matches('\n'))))
}

/// Whether stdout was a pipe whose reader has had enough, as `head` does.
pub fn has_reader_left() -> bool {
    READER_LEFT.load(Ordering::Relaxed)
}

/// Writes painted lines to stderr, clear of any progress bar or prompt.
pub fn say(text: &str) {
    let text = format!("{}\n", mask(text));
    if let Some(print) = &mut *ABOVE_PROMPT.lock() {
        return print(text);
    }
    let write = || _ = io::stderr().write_all(text.as_bytes());
    match &*STATUS.lock() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

fn remark(style: Style, label: &str, text: &str) {
    if !settings().is_quiet {
        say(&format!("{} {}", err().styled(style, label), err().block(label.len() + 1, &mask(text))));
    }
}

pub fn warn(text: &str) {
    remark(Style::Warn, "warning:", text);
}

pub fn note(text: &str) {
    remark(Style::Dim, "note:", text);
}

/// While a line editor is reading, it must do the printing. `None` ends that.
pub fn print_through(printer: Option<Printer>) {
    *ABOVE_PROMPT.lock() = printer;
}

/// Shows a spinner, or with `fraction` a bar, on a terminal's last line. False if there is no such place.
pub fn status(text: &str, fraction: Option<f64>) -> bool {
    const STEPS: u64 = 1000;
    if !err().is_terminal || settings().is_quiet || ABOVE_PROMPT.lock().is_some() {
        return err().is_terminal;
    }
    let mut status = STATUS.lock();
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
    bar.set_message(fit(&inline(&mask(text)), err().width.saturating_sub(38).max(8)).into_owned());
    bar.set_position((fraction.unwrap_or(0.0).clamp(0.0, 1.0) * STEPS as f64) as u64);
    true
}

pub fn clear_status() {
    if let Some(bar) = STATUS.lock().take() {
        bar.finish_and_clear();
    }
}
