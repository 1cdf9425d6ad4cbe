//! The session so far, kept so that `save FILE.mcp` can write it as a test.

use std::path::{Path, PathBuf};

use super::line::Invocation;
use crate::{
    cli::render::json,
    support::{
        files,
        json::JsonBuf,
        problem::{Code, Problem, Result},
        text::size,
    },
    verify::test::{
        assertion::{LastCommand, Outcome},
        generate::{self, Call, End, Entry},
        statement::ComputedArgument,
    },
};

/// A script may run for days, so past this nothing more is kept.
const MAX_BYTES: usize = 32 << 20;
/// What an entry is reckoned to take besides its text.
const ENTRY_OVERHEAD: usize = 1024;
/// The flags that change what a call does, and that take a value.
const KEPT_FLAGS: [&str; 3] = ["--timeout", "--max-time", "--sampling-reply"];
const KEPT_SWITCHES: [&str; 2] = ["--no-validate", "--accept-defaults"];

#[derive(Default)]
pub struct Draft {
    entries: Vec<Entry>,
    bytes: usize,
    /// The files that it has been saved to, which it may replace.
    saved_to: Vec<PathBuf>,
}

impl Draft {
    /// A command that never reached the server, or got no answer, has no place in a test.
    pub fn add_command(
        &mut self,
        invocation: &Invocation,
        source: &str,
        last: &LastCommand,
        result: Option<JsonBuf>,
        answers: Vec<(String, String)>,
    ) {
        let is_rpc_error = match &last.outcome {
            Outcome::Failed(_) => return,
            Outcome::Refused(problem) => problem.rpc.is_some(),
            Outcome::Succeeded => false,
        };
        let (Some(request), Some(result), true) = (&last.request, result, invocation.command.runs_a_handler()) else {
            self.add_line(source.trim());
            if matches!(last.outcome, Outcome::Refused(_)) {
                self.add_line("expect error");
            }
            return;
        };
        let bytes = request.json.view().text().len() + result.view().text().len();
        let end = if is_rpc_error { End::Error(result) } else { End::Result(result) };
        let mut call = Call::new(request.clone(), end);
        call.variable = invocation.variable.clone();
        call.flags = kept_flags(&invocation.words);
        for (key, value) in answers {
            call.flags.extend(["--answer".to_owned(), format!("{key}={value}")]);
        }
        if invocation.command.argument_words().iter().any(|word| ComputedArgument::of_word(word).is_some()) {
            let command = if call.variable.is_some() { source.split_once('=').unwrap_or_default().1 } else { source };
            call.typed = Some(command.trim().to_owned());
        }
        self.add(Entry::Call(call.into()), bytes);
    }

    /// An assertion that has held.
    pub fn add_assertion(&mut self, source: &str) {
        match self.entries.last_mut() {
            Some(Entry::Call(call)) => call.assertions.push(source.to_owned()),
            Some(Entry::Line(line)) => *line += &format!("\n{source}"),
            None => {}
        }
    }

    /// A restart that was not typed. It matters only if a command has reached the old server.
    pub fn add_restart(&mut self) {
        match self.entries.last() {
            None => {}
            Some(Entry::Line(line)) if line == "reconnect" => {}
            Some(_) => self.add_line("reconnect"),
        }
    }

    pub fn add_line(&mut self, source: &str) {
        self.add(Entry::Line(source.to_owned()), source.len());
    }

    fn add(&mut self, entry: Entry, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes + ENTRY_OVERHEAD);
        if self.bytes > MAX_BYTES {
            self.entries = Vec::new();
        } else {
            self.entries.push(entry);
        }
    }

    pub fn warning(&self) -> Option<String> {
        generate::warning(&self.entries)
    }

    pub fn save(&mut self, file: &Path) -> Result<()> {
        if self.bytes > MAX_BYTES {
            let message = format!("the session is larger than the {} that is kept for a test", size(MAX_BYTES));
            return Err(Problem::new(Code::Limit, message).hint("make the calls in a new session"));
        }
        if self.entries.is_empty() {
            return Err(Problem::usage("there is nothing to save as a test yet").hint("first call a tool"));
        }
        if file.exists() && !self.saved_to.iter().any(|saved| saved == file) {
            return Err(
                Problem::file("write", file, "there is a test of that name already").hint("choose another name")
            );
        }
        files::replace(file, json::safe(&generate::script(&self.entries)).as_bytes())?;
        self.saved_to.push(file.to_owned());
        Ok(())
    }
}

fn kept_flags(words: &[String]) -> Vec<String> {
    let mut kept = Vec::new();
    for (position, word) in words.iter().enumerate() {
        let name = word.split('=').next().unwrap_or_default();
        let is_value = position > 0 && KEPT_FLAGS.contains(&words[position - 1].as_str());
        if is_value || KEPT_FLAGS.contains(&name) || KEPT_SWITCHES.contains(&name) {
            kept.push(word.clone());
        }
    }
    kept
}
