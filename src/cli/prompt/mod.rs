//! Puts a server's elicitation, sampling and roots requests to the person at the terminal.

pub mod guide;
pub mod keyboard;
pub mod login;
pub mod notifications;

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use url::Url;

use self::keyboard::{ask_fields, confirm, read_line};
use crate::{
    cli::{
        output::Output,
        render::{Paint, Style, content, inline, json},
    },
    client::{Decision, Prompter, browser, form_violations},
    schema::{Constraints, arguments},
    support::json::Json,
};

const KEYBOARD_POLL_INTERVAL: Duration = Duration::from_millis(20);
/// How long a prompt may outlast its call before the user is told to leave it.
const STALE_PROMPT_TIMEOUT: Duration = Duration::from_millis(500);

/// The user's terminal, which prompts, a login and the REPL take turns at.
pub struct Terminal {
    pub output: Output,
    /// The status of a task that was last printed as a line.
    last_task_status: Mutex<String>,
    server_name: Mutex<String>,
    /// Held for the length of a prompt, so that two never share the keyboard.
    keyboard: Mutex<()>,
    /// The user has been told that the open prompt no longer applies.
    is_stale: AtomicBool,
    /// Nobody can be asked: the REPL's own prompt has the keyboard, or this is the daemon.
    pub is_busy: AtomicBool,
    is_muted: AtomicBool,
    /// A login has begun, which a spinner would disturb.
    pub is_logging_in: AtomicBool,
    /// Nothing else will read stdin, so a pasted URL may come from a pipe too.
    pub owns_stdin: AtomicBool,
    /// The arguments that a guided call has added to its line, for the history.
    pub guided_words: Mutex<String>,
}

impl Terminal {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            last_task_status: Mutex::default(),
            server_name: Mutex::default(),
            keyboard: Mutex::default(),
            is_stale: AtomicBool::new(false),
            is_busy: AtomicBool::new(false),
            is_logging_in: AtomicBool::new(false),
            is_muted: AtomicBool::new(false),
            owns_stdin: AtomicBool::new(false),
            guided_words: Mutex::default(),
        }
    }

    /// For a command that makes many calls: nobody is asked, and what is declined gets no warning.
    pub fn mute(&self) {
        self.is_busy.store(true, Ordering::Relaxed);
        self.is_muted.store(true, Ordering::Relaxed);
    }

    /// Sets the name under which the server's requests are shown.
    pub fn set_server(&self, name: String) {
        *self.server_name.lock() = name;
    }

    /// Waits for an open prompt, whose editor must give the terminal back before anything else uses it.
    pub async fn wait_for_keyboard(&self) {
        tokio::task::yield_now().await;
        let started = Instant::now();
        while self.keyboard.is_locked() {
            if started.elapsed() >= STALE_PROMPT_TIMEOUT {
                self.request_cancelled();
            }
            tokio::time::sleep(KEYBOARD_POLL_INTERVAL).await;
        }
    }

    fn can_ask(&self) -> bool {
        self.output.is_interactive() && !self.is_busy.load(Ordering::Relaxed)
    }

    /// Takes the keyboard until the guard is dropped, and shows who asks what. `None` if nobody can be asked.
    fn begin_prompt(&self, verb: &str, message: &str) -> Option<MutexGuard<'_, ()>> {
        if !self.can_ask() {
            return None;
        }
        let keyboard = self.keyboard.lock();
        self.is_stale.store(false, Ordering::Relaxed);
        self.output.clear_status();
        let paint = self.output.stderr_paint();
        let who = format!("{} {verb}:", self.server_name.lock());
        self.output.say(&format!("{} {}", paint.styled(Style::Warn, &who), paint.block(2, message)));
        Some(keyboard)
    }

    /// Shows the content of a form, and asks what to do with it. `None` is to edit it.
    fn review_form(&self, schema: Json<'_>, content: Json<'_>) -> Option<Decision<String>> {
        self.output.say(&format!("  {}", json::pretty(self.output.stderr_paint(), content, 2, true)));
        let violations = form_violations(schema, content);
        if !violations.is_empty() {
            self.output.warn(&violations);
        }
        loop {
            let choice = read_line(&self.output, "  Send? [y]es, [e]dit, [n]o, [c]ancel: ", "");
            match choice.map(|choice| choice.trim().to_lowercase()).as_deref() {
                Some("y" | "yes") => return Some(Decision::Accept(content.text().to_owned())),
                Some("n" | "no") | None => return Some(Decision::Decline),
                Some("c" | "cancel") => return Some(Decision::Cancel),
                Some("e" | "edit") => return None,
                Some(_) => {}
            }
        }
    }

    fn fill_form(&self, schema: Json<'_>) -> Decision<String> {
        let fields = Constraints::of(Some(schema)).properties();
        if !fields.is_empty() {
            self.output.say(&self.output.stderr_paint().dim("  (Enter takes the default; Ctrl-D declines)"));
        }
        let mut words = Vec::new();
        loop {
            let Some(answered) = ask_fields(&self.output, schema, &fields, &words, true) else {
                return Decision::Decline;
            };
            words = answered;
            let Ok(content) = arguments::build(&words, Some(schema)) else { return Decision::Cancel };
            if let Some(decision) = self.review_form(schema, content.view()) {
                return decision;
            }
        }
    }
}

impl Prompter for Terminal {
    fn elicit_form(&self, message: &str, schema: Json<'_>) -> Option<Decision<String>> {
        let _keyboard = self.begin_prompt("asks", message)?;
        Some(self.fill_form(schema))
    }

    fn elicit_url(&self, message: &str, url: &Url) -> Option<Decision<()>> {
        let _keyboard = self.begin_prompt("asks you to visit a page", message)?;
        let host = url.host_str().unwrap_or_default();
        let painted_host = self.output.stderr_paint().styled(Style::Name, host);
        self.output.say(&format!("  {}\n  on the site {painted_host}", inline(url.as_str())));
        if host.contains("xn--") {
            self.output.warn("that name is Punycode, and may imitate another");
        }
        if !confirm(&self.output, "  Open it?") {
            return Some(Decision::Decline);
        }
        browser::open(url);
        match read_line(&self.output, "  Press Enter when you are done there. ", "") {
            Some(_) => Some(Decision::Accept(())),
            None => Some(Decision::Cancel),
        }
    }

    fn sample(&self, params: Json<'_>) -> Option<Decision<String>> {
        let mut conversation = match params.get_str("systemPrompt") {
            Some(prompt) => format!("\n[system]\n{prompt}\n").into_bytes(),
            None => b"\n".to_vec(),
        };
        let _ = content::write(&mut conversation, Paint::PLAIN, &content::pieces(params));
        let _keyboard = self.begin_prompt("asks for a model's reply to", &String::from_utf8_lossy(&conversation))?;
        match read_line(&self.output, "  reply (empty declines)> ", "") {
            Some(reply) if !reply.is_empty() => Some(Decision::Accept(reply)),
            _ => Some(Decision::Decline),
        }
    }

    fn list_roots(&self) -> Option<Vec<PathBuf>> {
        let _keyboard = self.begin_prompt("asks", "which folders it should work in")?;
        let mut roots = Vec::new();
        while let Some(typed) = read_line(&self.output, "  folder (empty ends)> ", "")
            && !typed.is_empty()
        {
            match std::fs::canonicalize(&typed) {
                Ok(folder) => roots.push(folder),
                Err(error) => self.output.warn(&format!("cannot share {typed}: {error}")),
            }
        }
        Some(roots)
    }

    fn request_cancelled(&self) {
        if !self.keyboard.is_locked() {
            return;
        }
        let was_told = self.is_stale.swap(true, Ordering::Relaxed);
        if !was_told {
            self.output.say("\r\nthe question no longer applies; press Ctrl-D\r");
        }
    }

    fn warn(&self, text: &str) {
        if !self.is_muted.load(Ordering::Relaxed) {
            self.output.warn(text);
        }
    }

    fn show_task_status(&self, text: &str) {
        if self.is_muted.load(Ordering::Relaxed) {
            return;
        }
        let is_on_status_line = self.output.status(text, None);
        if is_on_status_line || self.output.is_quiet() {
            return;
        }
        let mut last = self.last_task_status.lock();
        if *last != text {
            *last = text.to_owned();
            self.output.say(&format!("{} {}", self.output.stderr_paint().dim("progress:"), inline(text)));
        }
    }
}
