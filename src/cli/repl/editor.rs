//! The keyboard. rustyline blocks, so it has a thread of its own.

use std::{
    borrow::Cow,
    io::{ErrorKind, Write},
    path::PathBuf,
    sync::{Arc, atomic::Ordering, mpsc as blocking},
    time::Duration,
};

use rustyline::{
    Context, Editor, ExternalPrinter, Helper,
    completion::{Completer, Pair},
    error::ReadlineError,
    highlight::Highlighter,
    hint::{Hint, Hinter},
    history::FileHistory,
    validate::{ValidationContext, ValidationResult, Validator},
};
use tokio::sync::mpsc;

use super::{complete, history, printer::Printer, state::State};
use crate::{
    cli::{
        input::take_stdin,
        output::Output,
        prompt::{
            Terminal,
            keyboard::{editor_config, prompt_for_editor},
        },
        render::{Style, fit, inline},
        session::Session,
    },
    client::Request,
    support::{
        os,
        problem::{Problem, Result},
        secret::mask,
    },
    verify::test::statement::is_unfinished,
};

/// How long Tab waits for the server's suggestions.
pub const TAB_TIMEOUT: Duration = Duration::from_millis(1500);
const MAX_HISTORY_LINES: usize = 2000;
const MAX_PROMPT_COLUMNS: usize = 20;
const MAX_HINT_COLUMNS: usize = 60;

pub enum KeyboardEvent {
    Line(String),
    /// Ctrl-D.
    EndOfInput,
    /// The editor waits for the values that the server suggests for this `completion/complete`.
    Tab {
        request: Box<Request>,
        suggestions: blocking::Sender<Vec<String>>,
    },
}

/// What the editor's thread is asked to do.
enum EditorRequest {
    ReadLine { server_name: String },
    AddToHistory(String),
}

pub struct Keyboard {
    requests: blocking::Sender<EditorRequest>,
    events: mpsc::UnboundedReceiver<KeyboardEvent>,
    printer: Arc<Printer>,
}

impl Keyboard {
    pub fn start(session: &Session, state: Arc<State>) -> Result<Self> {
        take_stdin()?;
        os::save_terminal();
        let mut editor = new_editor().map_err(|error| {
            Problem::usage(format!("the terminal cannot be used: {error}")).hint("pipe a script to stdin instead")
        })?;
        let (event_sender, events) = mpsc::unbounded_channel();
        editor.set_helper(Some(LineHelper { state, events: event_sender.clone() }));

        let mut external_printer = editor.create_external_printer().ok();
        let printer = Printer::start(move |text| {
            if let Some(external_printer) = &mut external_printer {
                let _ = external_printer.print(text);
            } else {
                let _ = std::io::stderr().write_all(text.as_bytes());
            }
        });

        let history_file = history::file_for(&session.plan.target);
        let mut reader = LineReader { editor, history_file, output: session.plan.output.clone() };
        let (requests, received) = blocking::channel();
        std::thread::spawn(move || {
            reader.load_history();
            for request in received {
                match request {
                    EditorRequest::ReadLine { server_name } => {
                        let _ = event_sender.send(reader.read(&server_name));
                    }
                    EditorRequest::AddToHistory(line) => reader.add_to_history(&line),
                }
            }
        });
        Ok(Self { requests, events, printer })
    }

    /// Until the result is dropped, the editor has the terminal.
    pub fn show_prompt(&self, session: &Session) -> ShownPrompt {
        let terminal = session.plan.terminal.clone();
        let printer = self.printer.clone();
        terminal.output.print_through(Some(Box::new(move |text| printer.push(&text))));
        terminal.is_busy.store(true, Ordering::Relaxed);
        let server_name = for_editor(&session.client.identity.name(), MAX_PROMPT_COLUMNS);
        let _ = self.requests.send(EditorRequest::ReadLine { server_name });
        ShownPrompt { terminal, printer: self.printer.clone() }
    }

    pub fn add_to_history(&self, line: String) {
        let _ = self.requests.send(EditorRequest::AddToHistory(line));
    }

    pub async fn next(&mut self) -> KeyboardEvent {
        self.events.recv().await.unwrap_or(KeyboardEvent::EndOfInput)
    }
}

pub struct ShownPrompt {
    terminal: Arc<Terminal>,
    printer: Arc<Printer>,
}

impl Drop for ShownPrompt {
    fn drop(&mut self) {
        self.terminal.output.print_through(None);
        self.terminal.is_busy.store(false, Ordering::Relaxed);
        if let Some(lines) = self.printer.take_backlog().strip_suffix('\n') {
            self.terminal.output.say_masked(lines);
        }
    }
}

fn new_editor() -> rustyline::Result<Editor<LineHelper, FileHistory>> {
    Editor::with_config(editor_config().max_history_size(MAX_HISTORY_LINES)?.build())
}

/// The editor, on its thread.
struct LineReader {
    editor: Editor<LineHelper, FileHistory>,
    history_file: Option<PathBuf>,
    output: Output,
}

impl LineReader {
    fn load_history(&mut self) {
        if let Some(file) = &self.history_file {
            let _ = self.editor.load_history(file);
        }
    }

    fn read(&mut self, server_name: &str) -> KeyboardEvent {
        let plain = format!("{server_name}> ");
        let painted = format!("{}> ", self.output.stderr_paint().styled(Style::Name, server_name));
        match self.editor.readline(&(prompt_for_editor(&plain), &*painted)) {
            Ok(line) => {
                self.add_to_history(&line);
                KeyboardEvent::Line(line)
            }
            Err(ReadlineError::Interrupted) => KeyboardEvent::Line(String::new()),
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                self.output.warn("the line was dropped, because the terminal sent text that is not UTF-8");
                KeyboardEvent::Line(String::new())
            }
            Err(_) => KeyboardEvent::EndOfInput,
        }
    }

    fn add_to_history(&mut self, line: &str) {
        if line.trim().is_empty() || history::has_credential(line) {
            return;
        }
        let _ = self.editor.add_history_entry(line);
        if let Some(file) = &self.history_file {
            let _ = self.editor.append_history(file);
        }
    }
}

/// The editor writes to the terminal itself, so `Output` cannot mask a server's text for it.
fn for_editor(text: &str, columns: usize) -> String {
    fit(&inline(&mask(text)), columns).into()
}

/// Gives rustyline its completions and hints, and says whether a line goes on.
struct LineHelper {
    state: Arc<State>,
    events: mpsc::UnboundedSender<KeyboardEvent>,
}

impl Helper for LineHelper {}

impl Completer for LineHelper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let ask_server = |request| {
            let (suggestions, suggested) = blocking::channel();
            let _ = self.events.send(KeyboardEvent::Tab { request: Box::new(request), suggestions });
            suggested.recv_timeout(TAB_TIMEOUT).unwrap_or_default()
        };
        Ok(complete::candidates(&self.state.catalogue(), &line[..cursor], &ask_server))
    }
}

/// A hint that the right arrow does not paste into the line.
struct DisplayOnlyHint(String);

impl Hint for DisplayOnlyHint {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for LineHelper {
    type Hint = DisplayOnlyHint;

    fn hint(&self, line: &str, cursor: usize, _: &Context<'_>) -> Option<DisplayOnlyHint> {
        if cursor != line.len() {
            return None;
        }
        let missing = complete::missing_parameters(&self.state.catalogue(), line)?;
        Some(DisplayOnlyHint(for_editor(&missing, MAX_HINT_COLUMNS)))
    }
}

impl Highlighter for LineHelper {
    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.state.output.stderr_paint().dim(hint).into()
    }
}

impl Validator for LineHelper {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
