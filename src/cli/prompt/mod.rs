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
    cli::render::{Style, content, inline, screen},
    client::{Asker, Verdict, form_violations},
    schema::{Wants, arguments},
    support::json::Json,
};

#[derive(Default)]
pub struct Terminal {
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
        (screen::is_interactive() && !self.is_busy.load(Ordering::Relaxed)).then(|| {
            let _turn = self.turn.lock();
            self.is_stale.store(false, Ordering::Relaxed);
            screen::clear_status();
            let who = format!("{} {verb}:", self.server.lock());
            screen::say(&format!("{} {}", screen::err().styled(Style::Warn, &who), screen::err().block(2, message)));
            ask()
        })
    }
}

impl Asker for Terminal {
    fn form(&self, message: &str, schema: Json<'_>) -> Option<Verdict<String>> {
        self.ask("asks", message, || {
            let fields = Wants::of(Some(schema)).properties();
            if !fields.is_empty() {
                screen::say(&screen::err().dim("  (Enter takes the default; Ctrl-D declines)"));
            }
            let mut words = Vec::new();
            loop {
                let Some(answered) = ask_fields(schema, &fields, &words, true) else { return Verdict::Decline };
                words = answered;
                let Ok(content) = arguments::build(&words, Some(schema)) else { return Verdict::Cancel };
                screen::say(&format!("  {}", crate::cli::render::json::pretty(screen::err(), content.view(), 2, true)));
                let faults = form_violations(schema, content.view());
                if !faults.is_empty() {
                    screen::warn(&faults);
                }
                loop {
                    let choice = read_line("  Send? [y]es, [e]dit, [n]o, [c]ancel: ", "");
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
            let (paint, host) = (screen::err(), url.host_str().unwrap_or_default());
            screen::say(&format!("  {}\n  on the site {}", inline(url.as_str()), paint.styled(Style::Name, host)));
            if host.contains("xn--") {
                screen::warn("that name is Punycode, and may imitate another");
            }
            if !confirm("  Open it?") {
                return Verdict::Decline;
            }
            crate::client::browser::open(url);
            read_line("  Press Enter when you are done there. ", "").map_or(Verdict::Cancel, |_| Verdict::Accept(()))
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
            read_line("  reply (empty declines)> ", "")
                .filter(|reply| !reply.is_empty())
                .map_or(Verdict::Decline, Verdict::Accept)
        })
    }

    fn roots(&self) -> Option<Vec<PathBuf>> {
        self.ask("asks", "which folders it should work in", || {
            let typed = std::iter::from_fn(|| read_line("  folder (empty ends)> ", "").filter(|line| !line.is_empty()));
            let found = |typed: String| {
                std::fs::canonicalize(&typed)
                    .inspect_err(|error| screen::warn(&format!("cannot share {typed}: {error}")))
                    .ok()
            };
            typed.filter_map(found).collect()
        })
    }

    fn withdrawn(&self) {
        if self.turn.is_locked() && !self.is_stale.swap(true, Ordering::Relaxed) {
            screen::say("\r\nthe question no longer applies; press Ctrl-D\r");
        }
    }

    fn warn(&self, text: &str) {
        screen::warn(text);
    }

    fn status(&self, text: &str) {
        static LAST: Mutex<String> = Mutex::new(String::new());
        if !screen::status(text, None)
            && std::mem::replace(&mut *LAST.lock(), text.to_owned()) != text
            && !screen::settings().is_quiet
        {
            screen::say(&format!("{} {}", screen::err().dim("progress:"), inline(text)));
        }
    }
}
