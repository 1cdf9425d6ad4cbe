//! The grammar of scripts and tests.
//!
//! ```text
//! statement = [NAME "="] WORD...  |  "expect" ("error" [TEXT] | "snapshot" [EXPRESSION] | "handled" | EXPRESSION)
//! ```
//!
//! A command is split into words, and goes on while a quote or bracket is open. An assertion is the rest of its one
//! line, as it is written. What the words of a command mean is for the REPL to say.

use super::{assertion::Assertion, scope::BUILT_IN_VARIABLES};
use crate::{
    schema::arguments::{Splitter, split},
    support::{
        jq,
        json::JsonBuf,
        problem::{Problem, Result},
        text::quoted,
    },
};

pub const EXPECT: &str = "expect";

#[derive(Debug, PartialEq)]
pub enum Statement {
    Command(CommandWords),
    Expect(Assertion),
}

#[derive(Debug, PartialEq)]
pub struct CommandWords {
    /// The `NAME` of `NAME = COMMAND`.
    pub variable: Option<String>,
    /// There is at least one.
    pub words: Vec<String>,
}

impl Statement {
    /// `None` for a blank line or a comment.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        if let Some(rest) = after_keyword(text, EXPECT) {
            return Ok(Some(Self::Expect(parse_assertion(rest)?)));
        }
        let mut words = split(text).whole()?;
        let Some(first) = words.first() else { return Ok(None) };
        if first.split_once('=').is_some_and(|(name, _)| jq::is_name(name)) {
            return Err(Problem::usage(format!("{} is not a command", quoted(first)))
                .hint("to keep a value, write NAME = COMMAND, with a space on each side of the ="));
        }
        if words.get(1).is_none_or(|second| second != "=") {
            return Ok(Some(Self::Command(CommandWords { variable: None, words })));
        }
        let command = words.split_off(2);
        let variable = words.swap_remove(0);
        check_assignment(&variable, &command)?;
        Ok(Some(Self::Command(CommandWords { variable: Some(variable), words: command })))
    }
}

fn check_assignment(name: &str, command: &[String]) -> Result<()> {
    if !jq::is_name(name) {
        return Err(Problem::usage(format!("{} cannot name a variable", quoted(name)))
            .hint("use letters, digits and _, and write the $ only where the variable is used"));
    }
    if BUILT_IN_VARIABLES.contains(&name) {
        return Err(Problem::usage(format!("${name} is built in, so it cannot be set")).hint("choose another name"));
    }
    if command.first().is_none_or(|first| first == EXPECT) {
        return Err(Problem::usage(format!("a command must follow `{name} =`")).hint("write NAME = COMMAND"));
    }
    Ok(())
}

/// What follows a keyword that is a text's first word.
fn after_keyword<'a>(text: &'a str, keyword: &str) -> Option<&'a str> {
    let rest = text.trim_start().strip_prefix(keyword)?;
    if rest.is_empty() || rest.starts_with(char::is_whitespace) { Some(rest.trim()) } else { None }
}

fn parse_assertion(text: &str) -> Result<Assertion> {
    if let Some(rest) = after_keyword(text, "error") {
        return Ok(Assertion::Error { text: parse_error_text(rest)? });
    }
    if let Some(rest) = after_keyword(text, "snapshot") {
        return Ok(Assertion::Snapshot { expression: if is_blank(rest) { "." } else { rest }.to_owned() });
    }
    if after_keyword(text, "handled").is_some_and(is_blank) {
        return Ok(Assertion::Handled);
    }
    if is_blank(text) {
        return Err(Problem::usage("nothing follows `expect`")
            .hint("write a condition such as `expect .id == 7`, or `expect error`, or `expect snapshot`"));
    }
    Ok(Assertion::Holds { condition: text.to_owned() })
}

fn is_blank(text: &str) -> bool {
    text.is_empty() || text.starts_with('#')
}

/// One word. In double quotes it has the escapes of JSON, as the strings of other assertions do.
fn parse_error_text(rest: &str) -> Result<Option<String>> {
    let split = split(rest);
    match &split.words[..] {
        [] => Ok(None),
        [word] if !split.is_open => {
            let as_json = serde_json::from_str(&rest[word.start..word.end]);
            Ok(Some(as_json.unwrap_or_else(|_| word.text.clone())))
        }
        _ => {
            Err(Problem::usage("`expect error` takes one text, in quotes").hint("write expect error \"no such issue\""))
        }
    }
}

/// An argument `key:=EXPRESSION`.
#[derive(Debug, PartialEq)]
pub struct ComputedArgument<'a> {
    pub key: &'a str,
    pub expression: &'a str,
}

impl<'a> ComputedArgument<'a> {
    /// `None` unless what follows `:=` uses a variable and is not JSON.
    pub fn of_word(word: &'a str) -> Option<Self> {
        let (before, expression) = word.split_once('=')?;
        let key = before.strip_suffix(':')?;
        // These are a whole object, and `name@FILE`.
        if key.trim_start().starts_with('{') || key.rfind('@').is_some_and(|position| position > 0) {
            return None;
        }
        let uses_variable = jq::variable_names(expression).next().is_some();
        if uses_variable && JsonBuf::parse(expression).is_err() { Some(Self { key, expression }) } else { None }
    }
}

pub fn is_assertion(text: &str) -> bool {
    after_keyword(text, EXPECT).is_some()
}

/// Whether a statement goes on in the next line.
pub fn is_unfinished(text: &str) -> bool {
    !is_assertion(text) && split(text).is_open
}

/// The text of one statement, with the number of the line on which it starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub line: usize,
    pub text: String,
}

/// Joins lines into statements as they arrive, reading each only once.
#[derive(Default)]
pub struct Assembler {
    lines_read: usize,
    open: Option<(Source, Splitter)>,
}

impl Assembler {
    /// Takes a line without its line end, and gives the statement that it completes.
    pub fn add_line(&mut self, line: &str) -> Option<Source> {
        self.lines_read += 1;
        let (source, mut splitter) = match self.open.take() {
            Some((mut source, splitter)) => {
                source.text.push('\n');
                source.text.push_str(line);
                (source, splitter)
            }
            None => (Source { line: self.lines_read, text: line.to_owned() }, Splitter::default()),
        };
        if source.line == self.lines_read && is_assertion(line) {
            return Some(source);
        }
        splitter.add_line(line);
        if !splitter.is_open() {
            return Some(source);
        }
        self.open = Some((source, splitter));
        None
    }

    /// The statement that the input ended in the middle of.
    pub fn finish(&mut self) -> Option<Source> {
        self.open.take().map(|(source, _)| source)
    }

    pub fn lines_read(&self) -> usize {
        self.lines_read
    }
}

/// The statements of a whole file, whichever line ends it has.
pub fn sources(text: &str) -> Vec<Source> {
    let mut assembler = Assembler::default();
    let mut sources: Vec<Source> =
        text.lines().flat_map(|line| line.split('\r')).filter_map(|line| assembler.add_line(line)).collect();
    if let Some(unfinished) = assembler.finish() {
        sources.push(unfinished);
    }
    sources
}

#[cfg(test)]
mod tests;
