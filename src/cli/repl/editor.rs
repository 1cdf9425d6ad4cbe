//! The keyboard. rustyline blocks, so it has a thread of its own, and its printer another.

use std::{
    borrow::Cow,
    io::ErrorKind,
    sync::{Arc, atomic::Ordering, mpsc as blocking},
    time::Duration,
};

use rustyline::{
    Behavior, CompletionType, Config, Context, Editor, ExternalPrinter, Helper,
    completion::{Completer, Pair},
    error::ReadlineError,
    highlight::Highlighter,
    hint::{Hint, Hinter},
    history::FileHistory,
    validate::{ValidationContext, ValidationResult, Validator},
};
use tokio::sync::mpsc;

use super::{complete, history, state::State};
use crate::{
    cli::{
        input::take_stdin,
        prompt::{Terminal, keyboard::prompt_for_editor},
        render::{Style, fit, inline},
        session::Session,
    },
    client::Request,
    schema::arguments::split,
    support::{
        os,
        problem::{Problem, Result},
        secret::mask,
    },
};

/// How long Tab waits for the server's suggestions.
pub const TAB_TIMEOUT: Duration = Duration::from_millis(1500);

pub enum Typed {
    /// `None` is Ctrl-D.
    Line(Option<String>),
    Tab(Request, blocking::Sender<Vec<String>>),
}

pub struct Keyboard {
    prompts: blocking::Sender<String>,
    typed: mpsc::UnboundedReceiver<Typed>,
    above: blocking::SyncSender<String>,
}

impl Keyboard {
    pub fn start(session: &Session, state: Arc<State>) -> Result<Self> {
        take_stdin()?;
        os::save_terminal();
        let unusable = |error: ReadlineError| {
            Problem::usage(format!("the terminal cannot be used: {error}")).hint("pipe a script to stdin instead")
        };
        let config = Config::builder()
            .behavior(Behavior::PreferTerm)
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true);
        let mut editor: Editor<Assistant, FileHistory> =
            Editor::with_config(config.max_history_size(2000).map_err(unusable)?.build()).map_err(unusable)?;
        let (sender, typed) = mpsc::unbounded_channel();
        editor.set_helper(Some(Assistant { state, typed: sender.clone() }));

        // A flood that the terminal cannot keep up with is dropped rather than kept.
        let (above, queued) = blocking::sync_channel::<String>(1024);
        let mut printer = editor.create_external_printer().ok();
        std::thread::spawn(move || {
            queued.iter().for_each(|text| match &mut printer {
                Some(printer) => _ = printer.print(text),
                None => eprint!("{text}"),
            });
        });

        let output = session.plan.output.clone();
        let file = history::file_for(&session.plan.target);
        let (prompts, wanted) = blocking::channel::<String>();
        std::thread::spawn(move || {
            file.iter().for_each(|file| _ = editor.load_history(file));
            for name in wanted {
                let (plain, painted) =
                    (format!("{name}> "), format!("{}> ", output.stderr_paint().styled(Style::Name, &name)));
                let line = match editor.readline(&(prompt_for_editor(&plain), &*painted)) {
                    Err(ReadlineError::Interrupted) => Some(String::new()),
                    Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                        output.warn("the line was dropped, because the terminal sent text that is not UTF-8");
                        Some(String::new())
                    }
                    line => line.ok(),
                };
                if let Some(line) =
                    line.as_ref().filter(|line| !line.trim().is_empty() && !history::has_credential(line))
                {
                    let _ = editor.add_history_entry(line);
                    file.iter().for_each(|file| _ = editor.append_history(file));
                }
                let _ = sender.send(Typed::Line(line));
            }
        });
        Ok(Self { prompts, typed, above })
    }

    /// Shows the prompt. Until the guard is dropped, the editor has the terminal.
    pub fn prompt(&self, session: &Session) -> impl Drop + use<> {
        struct Shown(Arc<Terminal>);
        impl Drop for Shown {
            fn drop(&mut self) {
                self.0.output.print_through(None);
                self.0.is_busy.store(false, Ordering::Relaxed);
            }
        }
        let above = self.above.clone();
        session.plan.output.print_through(Some(Box::new(move |text| _ = above.try_send(text))));
        session.plan.terminal.is_busy.store(true, Ordering::Relaxed);
        let _ = self.prompts.send(for_editor(&session.client.identity.name(), 20));
        Shown(session.plan.terminal.clone())
    }

    pub async fn next(&mut self) -> Typed {
        self.typed.recv().await.unwrap_or(Typed::Line(None))
    }
}

/// The editor writes to the terminal itself, so `Output` cannot mask a server's text for it.
fn for_editor(text: &str, columns: usize) -> String {
    fit(&inline(&mask(text)), columns).into()
}

struct Assistant {
    state: Arc<State>,
    typed: mpsc::UnboundedSender<Typed>,
}

impl Helper for Assistant {}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let ask = |request| {
            let (answer, answered) = blocking::channel();
            let _ = self.typed.send(Typed::Tab(request, answer));
            answered.recv_timeout(TAB_TIMEOUT).unwrap_or_default()
        };
        let (start, candidates) = complete::candidates(&self.state.catalogue(), &line[..cursor], &ask);
        Ok((start, candidates.into_iter().map(|(display, replacement)| Pair { display, replacement }).collect()))
    }
}

/// A hint that the right arrow does not paste into the line.
struct Reminder(String);

impl Hint for Reminder {
    fn display(&self) -> &str {
        &self.0
    }

    fn completion(&self) -> Option<&str> {
        None
    }
}

impl Hinter for Assistant {
    type Hint = Reminder;

    fn hint(&self, line: &str, cursor: usize, _: &Context<'_>) -> Option<Reminder> {
        let missing = (cursor == line.len()).then(|| complete::missing(&self.state.catalogue(), line))??;
        Some(Reminder(for_editor(&missing, 60)))
    }
}

impl Highlighter for Assistant {
    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        self.state.output.stderr_paint().dim(hint).into()
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if split(context.input()).is_open { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
