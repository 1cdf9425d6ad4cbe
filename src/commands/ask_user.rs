//! Asks the person at the terminal: a server's questions, missing arguments, and consent.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use parking_lot::Mutex;
use rustyline::{Behavior, Config, DefaultEditor, error::ReadlineError};
use url::Url;

use crate::{
    arguments::{self, Word},
    client::{Asker, Verdict, form_violations},
    json::Json,
    os,
    render::{Style, catalogue::field, content, inline, screen},
    schema::{Checker, Property, Type, Wants},
    text::some_of,
};

#[derive(Default)]
pub struct Terminal {
    server: Mutex<String>,
    /// Held for the length of a question, so that two never share the keyboard.
    turn: Mutex<()>,
    /// The REPL's own prompt has the keyboard.
    pub is_busy: AtomicBool,
    /// A login has begun, which a spinner would disturb.
    pub has_spoken: AtomicBool,
    /// Nothing else will read stdin, so a pasted URL may come from a pipe too.
    pub owns_stdin: AtomicBool,
}

/// One line from the keyboard. `None` is Ctrl-D, or Ctrl-C, which also stops the command.
pub fn read_line(prompt: &str, initial: &str) -> Option<String> {
    screen::clear_status();
    os::save_terminal();
    let mut editor = DefaultEditor::with_config(Config::builder().behavior(Behavior::PreferTerm).build()).ok()?;
    let line = loop {
        match editor.readline_with_initial(&*inline(prompt), (&inline(initial), "")) {
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                screen::warn("that is not UTF-8")
            }
            line => break line,
        }
    };
    drop(editor);
    if let Err(ReadlineError::Interrupted) = line {
        os::interrupt_self();
        // The command must hear of it before it can take the empty answer and go on.
        std::thread::sleep(Duration::from_millis(50));
    }
    line.ok()
}

/// Only a yes is a yes.
pub fn confirm(question: &str) -> bool {
    read_line(&format!("{question} [y/N] "), "")
        .is_some_and(|answer| matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

/// Asks for each field until its value is valid. An empty line leaves an optional one out.
pub fn ask_fields(schema: Json<'_>, fields: &[Property], earlier: &[Word], asserts_formats: bool) -> Option<Vec<Word>> {
    let checker = Checker::new(schema, asserts_formats);
    let mut words = Vec::new();
    for property in fields {
        let name = property.name.to_string();
        screen::say(field(screen::err(), &name, property, 2).trim_end());
        let titled = [&property.wants, &property.wants.element(0)].map(|wants| {
            let titled = wants
                .schemas()
                .filter_map(|arm| Some(format!("{} ({})", arm.get("const")?.plain(), arm.get_str("title")?)));
            some_of(titled, 50)
        });
        titled
            .iter()
            .filter(|choices| !choices.is_empty())
            .for_each(|choices| screen::say(&format!("      {}", screen::err().block(6, choices))));
        let before = earlier
            .iter()
            .filter_map(|word| if let Word::Text(key, text) = word { (*key == name).then_some(&**text) } else { None });
        let default = property.wants.keyword("default").map(|default| default.plain().into_owned());
        let mut typed = Some(before.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty()).unwrap_or_default();
        loop {
            typed = read_line(&format!("  {name}> "), &typed)?;
            let Some(text) = Some(typed.clone()).filter(|text| !text.is_empty()).or(default.clone()) else {
                if property.is_required {
                    continue;
                }
                break;
            };
            let answer = words_for(property, &text);
            let faults = match arguments::build(&answer, Some(schema)) {
                Ok(object) => {
                    let violations = checker.check(object.view()).unwrap_or_default();
                    some_of(
                        violations
                            .iter()
                            .filter(|fault| fault.path.split(['.', '[']).next() == Some(&name) || fault.path == name)
                            .map(|fault| &fault.message),
                        3,
                    )
                }
                Err(problem) => problem.message.clone(),
            };
            if faults.is_empty() {
                words.extend(answer);
                break;
            }
            screen::say(&format!("      {}", screen::err().styled(Style::Bad, &faults)));
            typed.clear();
        }
    }
    Some(words)
}

/// A typed answer as arguments: `y` and `n` are booleans, and commas part the elements of a list.
fn words_for(property: &Property, text: &str) -> Vec<Word> {
    let word = |text: &str| Word::Text(property.name.to_string(), text.to_owned());
    let types = property.wants.types();
    match &*text.to_lowercase() {
        "y" | "yes" if types == [Type::Boolean] => vec![word("true")],
        "n" | "no" if types == [Type::Boolean] => vec![word("false")],
        _ if types.contains(&Type::Array) && !text.starts_with(['[', '{']) => {
            text.split(',').map(str::trim).map(word).collect()
        }
        _ => vec![word(text)],
    }
}

impl Terminal {
    pub fn set_server(&self, name: String) {
        *self.server.lock() = name;
    }

    /// Waits for an open question, whose editor must give the terminal back before anything else uses it.
    pub async fn withdraw(&self) {
        tokio::task::yield_now().await;
        for waited in (0..).take_while(|_| self.turn.is_locked()) {
            if waited == 25 {
                screen::say("\r\nthe question no longer applies; press Ctrl-D\r");
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    fn ask<T>(&self, verb: &str, message: &str, ask: impl FnOnce() -> T) -> Option<T> {
        (screen::is_interactive() && !self.is_busy.load(Ordering::Relaxed)).then(|| {
            let _turn = self.turn.lock();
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
                screen::say(&format!("  {}", crate::render::json::pretty(screen::err(), content.view(), 2, true)));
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
            crate::browser::open(url);
            read_line("  Press Enter when you are done there. ", "").map_or(Verdict::Cancel, |_| Verdict::Accept(()))
        })
    }

    fn sample(&self, request: Json<'_>) -> Option<Verdict<String>> {
        let mut shown = request
            .get_str("systemPrompt")
            .map(|prompt| format!("\n[system]\n{prompt}\n"))
            .unwrap_or("\n".to_owned())
            .into_bytes();
        let _ = content::write(&mut shown, crate::render::Paint::PLAIN, &content::pieces(request));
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
