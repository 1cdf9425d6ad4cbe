//! The process's two output streams. Results go to stdout as they are; all else is masked.

use std::{
    fmt::Display,
    io::{self, BufWriter, ErrorKind, IsTerminal, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
    time::Duration,
};

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use super::{
    render::{
        Paint, Style,
        cases::github::without_commands,
        fit,
        frames::{Detail, stderr_text},
        inline, json, problem,
    },
    row_limit::RowLimit,
    signals::interrupted,
};
use crate::support::{
    json::{JsonBuf, Object},
    os,
    problem::{Code, EvidenceKind, Problem, Result},
    secret::{mask, mask_json},
    shutdown,
    text::count,
};

const BUFFER_BYTES: usize = 64 * 1024;
/// How much of a result the REPL shows on a terminal.
const MAX_RESULT_ROWS: usize = 100;
const PROGRESS_STEPS: u64 = 1000;
/// The width of the bar and its figures, and of the ^C that a terminal echoes, which would otherwise wrap the line.
const PROGRESS_COLUMNS: usize = 38;

/// What the output flags ask for.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    /// `None` leaves colour to each stream's terminal and to `NO_COLOR`.
    pub color: Option<bool>,
    pub is_quiet: bool,
    pub is_json: bool,
    /// How many times `-v` was given.
    pub verbosity: u8,
    pub shows_stderr: bool,
}

type Printer = Box<dyn FnMut(String) + Send>;

/// Where a command prints. `main` makes one and passes it down; its clones share the streams.
#[derive(Clone)]
pub struct Output(Arc<Streams>);

struct Streams {
    settings: Settings,
    stdout_paint: Paint,
    stderr_paint: Paint,
    /// Results go nowhere.
    is_muted: bool,
    is_json: AtomicBool,
    cuts_results: AtomicBool,
    results_printed: AtomicUsize,
    has_reader_left: AtomicBool,
    status: Mutex<Option<ProgressBar>>,
    stderr_printer: Mutex<Option<Printer>>,
    /// The latest line of the server's stderr that has been shown since the last failure.
    last_server_line: Mutex<String>,
}

impl Streams {
    fn plain(settings: Settings) -> Self {
        Self {
            settings,
            stdout_paint: Paint::PLAIN,
            stderr_paint: Paint::PLAIN,
            is_muted: false,
            is_json: AtomicBool::new(settings.is_json),
            cuts_results: AtomicBool::new(false),
            results_printed: AtomicUsize::new(0),
            has_reader_left: AtomicBool::new(false),
            status: Mutex::new(None),
            stderr_printer: Mutex::new(None),
            last_server_line: Mutex::default(),
        }
    }
}

/// How much of the traffic is shown after `-v` has been given so many times.
pub fn detail_of(verbosity: u8) -> Option<Detail> {
    match verbosity {
        0 => None,
        1 => Some(Detail::Frames),
        _ => Some(Detail::Wire),
    }
}

/// A writer that gives up once a signal is pending, so that Ctrl-C cuts a long result short.
struct Interruptible<W>(W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if shutdown::has_pending_signal() {
            // `ErrorKind::Interrupted` would be retried.
            return Err(io::Error::other("interrupted"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A failure is ignored, since there is nowhere left to report it.
pub fn write_stderr(bytes: &[u8]) {
    let _ = os::Blocking(io::stderr().lock()).write_all(bytes);
}

fn environment_allows_color() -> bool {
    let is_turned_off = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    !is_turned_off && !is_dumb
}

fn paint_for(stream: &impl IsTerminal, terminal: fn() -> Term, color: Option<bool>) -> Paint {
    let is_terminal = stream.is_terminal();
    let mut width = Paint::PLAIN.width;
    if is_terminal && let Some((_, columns)) = terminal().size_checked() {
        width = columns.into();
    }
    Paint { has_color: color.unwrap_or(is_terminal && environment_allows_color()), is_terminal, width }
}

fn new_progress_bar() -> ProgressBar {
    let bar = ProgressBar::with_draw_target(Some(PROGRESS_STEPS), ProgressDrawTarget::stderr());
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

impl Output {
    pub fn new(settings: Settings) -> Self {
        os::enable_color();
        // colored would look only at stdout. `Paint` decides for each stream instead.
        colored::control::set_override(true);
        Self(Arc::new(Streams {
            stdout_paint: paint_for(&io::stdout(), Term::stdout, settings.color),
            stderr_paint: paint_for(&io::stderr(), Term::stderr, settings.color),
            ..Streams::plain(settings)
        }))
    }

    /// An output for the commands of a test. Their results go nowhere, and what is meant for stderr goes to `printer`.
    pub fn muted(&self, printer: impl FnMut(String) + Send + 'static) -> Self {
        let settings = Settings { is_json: false, ..self.0.settings };
        let stderr_printer: Printer = Box::new(printer);
        Self(Arc::new(Streams {
            is_muted: true,
            stderr_printer: Mutex::new(Some(stderr_printer)),
            ..Streams::plain(settings)
        }))
    }

    pub fn is_muted(&self) -> bool {
        self.0.is_muted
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

    /// Whether `--stderr` was given.
    pub fn shows_stderr(&self) -> bool {
        self.0.settings.shows_stderr
    }

    /// Makes a terminal get only the start of a very long result. It is for the REPL, which keeps the whole.
    pub fn set_cuts_results(&self, cuts_results: bool) {
        self.0.cuts_results.store(cuts_results && self.stdout_paint().is_terminal, Ordering::Relaxed);
    }

    pub fn verbosity(&self) -> u8 {
        self.0.settings.verbosity
    }

    /// How much of the traffic `-v` has asked to see.
    pub fn detail(&self) -> Option<Detail> {
        detail_of(self.verbosity())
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
    ///
    /// A reader that has left is no error, so that the command keeps its own exit code. A command that would print
    /// without end must ask [`Self::has_reader_left`].
    pub fn result(&self, write: impl FnOnce(&mut dyn Write, Paint) -> io::Result<()>) -> Result<()> {
        if self.0.is_muted {
            return Ok(());
        }
        self.clear_status();
        self.0.results_printed.fetch_add(1, Ordering::Relaxed);
        let Err(error) = self.write_stdout(write) else { return Ok(()) };
        if shutdown::has_pending_signal() {
            return Err(interrupted());
        }
        // Node gives its children sockets for pipes, and a socket may be reset.
        if matches!(error.kind(), ErrorKind::BrokenPipe | ErrorKind::ConnectionReset) {
            self.0.has_reader_left.store(true, Ordering::Relaxed);
            return Ok(());
        }
        Err(Problem::new(Code::Unwritten, format!("cannot write to stdout: {error}"))
            .hint("check that the disk has room"))
    }

    fn write_stdout(&self, write: impl FnOnce(&mut dyn Write, Paint) -> io::Result<()>) -> io::Result<()> {
        let mut stdout = BufWriter::with_capacity(BUFFER_BYTES, Interruptible(os::Blocking(os::raw_stdout()?)));
        let paint = self.stdout_paint();
        if !self.0.cuts_results.load(Ordering::Relaxed) {
            write(&mut stdout, paint)?;
            return stdout.flush();
        }
        let mut limited = RowLimit::new(&mut stdout, MAX_RESULT_ROWS, paint.width);
        write(&mut limited, paint)?;
        let hidden_lines = limited.hidden_lines;
        if limited.has_cut_a_line() {
            stdout.write_all(if paint.has_color { b"\x1b[0m\n" } else { b"\n" })?;
        }
        if hidden_lines > 0 {
            let rest = format!("… {}; `save -` shows it all, `save FILE` keeps it", count(hidden_lines, "more line"));
            writeln!(stdout, "{}", paint.dim(&rest))?;
        }
        stdout.flush()
    }

    /// Prints a result that is JSON text of our own assembly.
    pub fn json_result(&self, text: impl Display) -> Result<()> {
        self.result(|out, paint| {
            if (paint.is_terminal || paint.has_color)
                && let Ok(value) = JsonBuf::parse(text.to_string())
            {
                return json::write_pretty(out, paint, value.view());
            }
            writeln!(out, "{text}")
        })
    }

    /// Writes a report of ours to stdout. It may quote a server, so it is masked.
    pub fn report(&self, text: &str) -> Result<()> {
        self.report_masked(&mask(text))
    }

    /// Like [`Self::report`], for text that is masked already.
    pub fn report_masked(&self, text: &str) -> Result<()> {
        self.result(|stdout, _| writeln!(stdout, "{}", without_commands(text.trim_end_matches('\n'))))
    }

    /// Prints a report of ours as JSON, masked.
    pub fn json_report(&self, report: &Object) -> Result<()> {
        self.json_result(without_commands(&json::safe(&mask_json(&report.to_text()))).into_owned())
    }

    /// Prints a short outcome, as a sentence or as JSON.
    pub fn outcome(&self, text: &str, object: &Object) -> Result<()> {
        if self.is_json() { self.json_report(object) } else { self.report(&inline(text)) }
    }

    /// Whether stdout was a pipe whose reader has had enough, as `head` does.
    pub fn has_reader_left(&self) -> bool {
        self.0.has_reader_left.load(Ordering::Relaxed)
    }

    /// Masks painted lines and writes them to stderr, clear of any progress bar or prompt.
    pub fn say(&self, text: &str) {
        self.say_masked(&mask(text));
    }

    /// Like [`Self::say`], for text that is masked already.
    pub fn say_masked(&self, text: &str) {
        let text = format!("{}\n", without_commands(text));
        if let Some(print) = &mut *self.0.stderr_printer.lock() {
            return print(text);
        }
        match &*self.0.status.lock() {
            Some(bar) => bar.suspend(|| write_stderr(text.as_bytes())),
            None => write_stderr(text.as_bytes()),
        }
    }

    /// Shows a line of the server's stderr, which is masked already.
    pub fn server_stderr(&self, line: &[u8]) {
        self.say_masked(&format!("{} {}", self.stderr_paint().dim("stderr:"), stderr_text(line)));
        if !line.trim_ascii().is_empty() {
            *self.0.last_server_line.lock() = String::from_utf8_lossy(line.trim_ascii()).into_owned();
        }
    }

    /// The problem without the stderr that has just been shown, so that a traceback is not there twice.
    fn without_shown_stderr(&self, problem: &Problem) -> Problem {
        let shown = std::mem::take(&mut *self.0.last_server_line.lock());
        let last_line =
            problem.evidence_of(EvidenceKind::Stderr).and_then(|text| text.trim_ascii().lines().next_back());
        if last_line.is_some_and(|line| line.trim_ascii() == shown) {
            return problem.clone().with_evidence_replaced(EvidenceKind::Stderr, "(shown above)");
        }
        problem.clone()
    }

    /// Prints a failure to stderr, in the form that was asked for.
    pub fn problem(&self, problem: &Problem) {
        self.clear_status();
        if self.is_json() {
            self.json_problem(problem);
        } else if !problem.is_reported {
            self.say(&problem::human(self.stderr_paint(), &self.without_shown_stderr(problem)));
        }
    }

    /// Prints a failure to stderr as one line of JSON.
    pub fn json_problem(&self, problem: &Problem) {
        self.say_masked(&problem::json(problem));
    }

    fn remark(&self, style: Style, label: &str, text: &str) {
        if self.is_quiet() {
            return;
        }
        let paint = self.stderr_paint();
        self.say(&format!("{} {}", paint.styled(style, label), paint.block(label.len() + 1, &mask(text))));
    }

    pub fn warn(&self, text: &str) {
        self.remark(Style::Warn, "warning:", text);
    }

    pub fn note(&self, text: &str) {
        self.remark(Style::Dim, "note:", text);
    }

    /// Sends what is meant for stderr to `printer`, as a line editor needs while it is reading. `None` ends that.
    pub fn print_through(&self, printer: Option<Printer>) {
        *self.0.stderr_printer.lock() = printer;
    }

    /// Shows a spinner, or with `fraction` a bar, on a terminal's last line. False if stderr is not a terminal.
    pub fn status(&self, text: &str, fraction: Option<f64>) -> bool {
        let paint = self.stderr_paint();
        if !paint.is_terminal {
            return false;
        }
        if self.is_quiet() || self.0.stderr_printer.lock().is_some() {
            return true;
        }
        let mut status = self.0.status.lock();
        let bar = status.get_or_insert_with(new_progress_bar);
        let template = match fraction {
            Some(_) => "{spinner} [{bar:24}] {percent:>3}% {msg}",
            None => "{spinner} {elapsed} {msg}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            bar.set_style(style.progress_chars("=> "));
        }
        let room = paint.width.saturating_sub(PROGRESS_COLUMNS).max(8);
        bar.set_message(fit(&inline(&mask(text)), room).into_owned());
        let done = fraction.unwrap_or(0.0).clamp(0.0, 1.0);
        bar.set_position((done * PROGRESS_STEPS as f64) as u64);
        true
    }

    pub fn clear_status(&self) {
        if let Some(bar) = self.0.status.lock().take() {
            bar.finish_and_clear();
        }
    }
}
