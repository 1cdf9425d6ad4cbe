//! Puts a server's questions to the person at the terminal.

pub mod keyboard;
pub mod login;

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use url::Url;

use super::prompt::keyboard::{ask_fields, confirm, read_line};
use crate::{
    cli::{
        output::Output,
        render::{Style, content, inline},
    },
    client::{Prompter, Verdict, form_violations},
    schema::{Constraints, arguments},
    support::json::Json,
};

pub struct Terminal {
    pub output: Output,
    /// The status of a task that was last printed as a line.
    last_status: Mutex<String>,
    server: Mutex<String>,
    /// Held for the length of a question, so that two never share the keyboard.
    turn: Mutex<()>,
    /// The user has been told that the open question no longer applies.
    is_stale: AtomicBool,
    /// The REPL's own prompt has the keyboard.
    pub is_busy: AtomicBool,
    /// A login has begun, which a spinner would disturb.
    pub has_spoken: AtomicBool,
    /// Nothing else will read stdin, so a pasted URL may come from a pipe too.
    pub owns_stdin: AtomicBool,
}

impl Terminal {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            last_status: Mutex::default(),
            server: Mutex::default(),
            turn: Mutex::default(),
            is_stale: AtomicBool::new(false),
            is_busy: AtomicBool::new(false),
            has_spoken: AtomicBool::new(false),
            owns_stdin: AtomicBool::new(false),
        }
    }

    pub fn set_server(&self, name: String) {
        *self.server.lock() = name;
    }

    /// Waits for an open question, whose editor must give the terminal back before anything else uses it.
    pub async fn wait_for_keyboard(&self) {
        tokio::task::yield_now().await;
        for waited in (0..).take_while(|_| self.turn.is_locked()) {
            if waited == 25 {
                self.withdrawn();
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    fn ask<T>(&self, verb: &str, message: &str, ask: impl FnOnce() -> T) -> Option<T> {
        (self.output.is_interactive() && !self.is_busy.load(Ordering::Relaxed)).then(|| {
            let _turn = self.turn.lock();
            self.is_stale.store(false, Ordering::Relaxed);
            self.output.clear_status();
            let who = format!("{} {verb}:", self.server.lock());
            self.output.say(&format!(
                "{} {}",
                self.output.stderr_paint().styled(Style::Warn, &who),
                self.output.stderr_paint().block(2, message)
            ));
            ask()
        })
    }
}

impl Prompter for Terminal {
    fn form(&self, message: &str, schema: Json<'_>) -> Option<Verdict<String>> {
        self.ask("asks", message, || {
            let fields = Constraints::of(Some(schema)).properties();
            if !fields.is_empty() {
                self.output.say(&self.output.stderr_paint().dim("  (Enter takes the default; Ctrl-D declines)"));
            }
            let mut words = Vec::new();
            loop {
                let Some(answered) = ask_fields(&self.output, schema, &fields, &words, true) else {
                    return Verdict::Decline;
                };
                words = answered;
                let Ok(content) = arguments::build(&words, Some(schema)) else { return Verdict::Cancel };
                self.output.say(&format!(
                    "  {}",
                    crate::cli::render::json::pretty(self.output.stderr_paint(), content.view(), 2, true)
                ));
                let faults = form_violations(schema, content.view());
                if !faults.is_empty() {
                    self.output.warn(&faults);
                }
                loop {
                    let choice = read_line(&self.output, "  Send? [y]es, [e]dit, [n]o, [c]ancel: ", "");
                    match choice.map(|choice| choice.trim().to_lowercase()).as_deref() {
                        Some("y" | "yes") => return Verdict::Accept(content.view().text().to_owned()),
                        Some("n" | "no") | None => return Verdict::Decline,
                        Some("c" | "cancel") => return Verdict::Cancel,
                        Some("e" | "edit") => break,
                        Some(_) => {}
                    }
                }
            }
        })
    }

    fn visit(&self, message: &str, url: &Url) -> Option<Verdict<()>> {
        self.ask("asks you to visit a page", message, || {
            let (paint, host) = (self.output.stderr_paint(), url.host_str().unwrap_or_default());
            self.output.say(&format!("  {}\n  on the site {}", inline(url.as_str()), paint.styled(Style::Name, host)));
            if host.contains("xn--") {
                self.output.warn("that name is Punycode, and may imitate another");
            }
            if !confirm(&self.output, "  Open it?") {
                return Verdict::Decline;
            }
            crate::client::browser::open(url);
            read_line(&self.output, "  Press Enter when you are done there. ", "")
                .map_or(Verdict::Cancel, |_| Verdict::Accept(()))
        })
    }

    fn sample(&self, request: Json<'_>) -> Option<Verdict<String>> {
        let mut shown = request
            .get_str("systemPrompt")
            .map(|prompt| format!("\n[system]\n{prompt}\n"))
            .unwrap_or("\n".to_owned())
            .into_bytes();
        let _ = content::write(&mut shown, crate::cli::render::Paint::PLAIN, &content::pieces(request));
        self.ask("asks for a model's reply to", &String::from_utf8_lossy(&shown), || {
            read_line(&self.output, "  reply (empty declines)> ", "")
                .filter(|reply| !reply.is_empty())
                .map_or(Verdict::Decline, Verdict::Accept)
        })
    }

    fn roots(&self) -> Option<Vec<PathBuf>> {
        self.ask("asks", "which folders it should work in", || {
            let typed = std::iter::from_fn(|| {
                read_line(&self.output, "  folder (empty ends)> ", "").filter(|line| !line.is_empty())
            });
            let found = |typed: String| {
                std::fs::canonicalize(&typed)
                    .inspect_err(|error| self.output.warn(&format!("cannot share {typed}: {error}")))
                    .ok()
            };
            typed.filter_map(found).collect()
        })
    }

    fn withdrawn(&self) {
        if self.turn.is_locked() && !self.is_stale.swap(true, Ordering::Relaxed) {
            self.output.say("\r\nthe question no longer applies; press Ctrl-D\r");
        }
    }

    fn warn(&self, text: &str) {
        self.output.warn(text);
    }

    fn status(&self, text: &str) {
        if !self.output.status(text, None)
            && std::mem::replace(&mut *self.last_status.lock(), text.to_owned()) != text
            && !self.output.is_quiet()
        {
            self.output.say(&format!("{} {}", self.output.stderr_paint().dim("progress:"), inline(text)));
        }
    }
}
