//! Writes a test from calls that were made: in the REPL, or by a host in a recording.
//!
//! The test must pass on a fresh server, which gives other ids and other times. So an argument that an earlier result
//! gave is taken from that result (`ids`), and what will differ is left out of each snapshot (`volatile`).

mod ids;
mod place;
mod volatile;

use std::collections::HashSet;

use self::ids::{Ids, Link};
pub use self::place::words;
use super::{assertion::error_line, scope::BUILT_IN_VARIABLES, show, statement::EXPECT};
use crate::{
    protocol::{
        value::{text_of, value_of},
        wire::{Message, RpcError},
    },
    support::{
        jq,
        json::{Json, JsonBuf, Kind, Object, array, to_text},
        secret::{is_masked, share_text},
        text::{count, shell_line},
    },
    verify::fuzz::sounds_like_a_crash,
};

/// How much of an error's text is expected again.
const MAX_ERROR_WORDS: usize = 8;

pub enum Entry {
    Call(Box<Call>),
    /// A statement or a comment that is kept as it is, but for its secrets.
    Line(String),
}

/// A `tools/call`, `resources/read` or `prompts/get`, with its end.
pub struct Call {
    pub request: Message,
    pub end: End,
    /// The name that its value was given.
    pub variable: Option<String>,
    /// More words for its line, such as `--answer` and `confirm=true`.
    pub flags: Vec<String>,
    /// The line as it was typed, if that has expressions which the request no longer shows.
    pub typed: Option<String>,
    /// The `expect` lines that were typed after it. Without any, it gets a snapshot.
    pub assertions: Vec<String>,
}

pub enum End {
    /// The final result, with or without `isError`.
    Result(JsonBuf),
    /// A JSON-RPC error object.
    Error(JsonBuf),
}

impl Call {
    pub fn new(request: Message, end: End) -> Self {
        Self { request, end, variable: None, flags: Vec::new(), typed: None, assertions: Vec::new() }
    }

    fn looks_like_a_bug(&self) -> bool {
        let name = self.request.subject().unwrap_or_default();
        self.error_text().is_some_and(|text| sounds_like_a_crash(&text, &name))
    }

    /// The text of its error, if it ended in one.
    fn error_text(&self) -> Option<String> {
        match &self.end {
            End::Error(error) => Some(RpcError(error.view()).message().into_owned()),
            End::Result(result) if result.view().flag("isError") => Some(text_of(result.view()).unwrap_or_default()),
            End::Result(_) => None,
        }
    }
}

/// A call with its data masked.
struct Step<'a> {
    call: &'a Call,
    name: String,
    arguments: JsonBuf,
    /// `None` after an error.
    value: Option<JsonBuf>,
}

impl<'a> Step<'a> {
    fn of(call: &'a Call) -> Self {
        let subject = share_text(&call.request.subject().unwrap_or_default()).into_owned();
        let arguments = match call.request.param("arguments") {
            Some(arguments) => show::shared(arguments),
            // As an argument, a URI that a result gave is passed on like any other id.
            None if call.request.method() == "resources/read" => JsonBuf::of(&serde_json::json!({ "uri": subject })),
            None => JsonBuf::of(&serde_json::Map::new()),
        };
        let value = match &call.end {
            End::Result(result) if call.error_text().is_none() => Some(show::shared(value_of(result.view()).view())),
            _ => None,
        };
        Self { call, name: subject, arguments, value }
    }
}

/// The text of a test. Control characters beyond ASCII appear only in JSON strings, where they may be escaped.
pub fn script(entries: &[Entry]) -> String {
    let heading = "# `mcpcli test SERVER FILE --update` writes the snapshots of this test.";
    format!("{heading}\n\n{}\n", paragraphs(entries).join("\n\n"))
}

/// What to tell the user if the test would pass on errors that look like bugs.
pub fn warning(entries: &[Entry]) -> Option<String> {
    let bugs = entries.iter().filter(|entry| matches!(entry, Entry::Call(call) if call.looks_like_a_bug())).count();
    (bugs > 0).then(|| format!("the test expects what looks like a bug in {}; see its TODO lines", count(bugs, "call")))
}

/// The text of each entry.
pub fn paragraphs(entries: &[Entry]) -> Vec<String> {
    let mut steps = Vec::new();
    for entry in entries {
        if let Entry::Call(call) = entry {
            show::learn_secrets(call.request.json.view());
            steps.push(Step::of(call));
        }
    }
    let ids = Ids::of(&steps);
    let writer = Writer { variables: variables(&steps, &ids), steps, ids };

    let mut paragraphs = Vec::new();
    let mut index = 0;
    for entry in entries {
        match entry {
            Entry::Line(line) => paragraphs.push(show::shared_line(line)),
            Entry::Call(_) => {
                paragraphs.push(writer.paragraph(index));
                index += 1;
            }
        }
    }
    paragraphs
}

/// The variable of each step whose value is used later. It is named after the tool, unless the user has named it.
fn variables(steps: &[Step], ids: &Ids) -> Vec<Option<String>> {
    let mut taken: HashSet<String> = steps.iter().filter_map(|step| step.call.variable.clone()).collect();
    taken.extend(BUILT_IN_VARIABLES.into_iter().chain([EXPECT]).map(String::from));
    let mut variables = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        if step.call.variable.is_some() || !ids.is_source(index) {
            variables.push(step.call.variable.clone());
            continue;
        }
        let stem = step.name.replace(['-', '.'], "_");
        let stem = if jq::is_name(&stem) { stem } else { "value".to_owned() };
        let mut name = stem.clone();
        while taken.contains(&name) {
            name += &format!("_{}", index + 1);
        }
        taken.insert(name.clone());
        variables.push(Some(name));
    }
    variables
}

struct Writer<'a> {
    steps: Vec<Step<'a>>,
    ids: Ids,
    variables: Vec<Option<String>>,
}

impl Writer<'_> {
    /// A call's line, with a comment before it and its assertions after it.
    fn paragraph(&self, index: usize) -> String {
        let step = &self.steps[index];
        if step.name.starts_with('-')
            || step.name.contains(|c: char| !c.is_ascii_graphic() && !c.is_alphanumeric() && c != ' ')
        {
            return format!("# Left out, since a script cannot name it: {}", to_text(&step.name));
        }
        let mut lines = Vec::new();
        let command = self.command(index);
        for (key, value) in step.arguments.view().members() {
            if is_masked(&self.expression(index, &key, value)) && is_masked(&command) {
                lines.push(format!("# TODO: {} was masked. Give its value, or take it from $ENV.NAME.", to_text(&key)));
            }
        }
        if step.call.looks_like_a_bug() {
            lines.push("# TODO: this error looks like a bug. If it is one, write `expect handled` instead.".to_owned());
        }
        lines.push(command);
        lines.extend(self.assertions(step));
        lines.join("\n")
    }

    fn command(&self, index: usize) -> String {
        let step = &self.steps[index];
        let mut words = Vec::new();
        if let Some(variable) = &self.variables[index] {
            words.push(format!("{variable} ="));
        }
        if let Some(typed) = &step.call.typed {
            words.push(show::shared_line(typed));
            return words.join(" ");
        }
        words.extend(self.name_and_arguments(index));
        if !step.call.flags.is_empty() {
            words.push(show::shared_line(&shell_line(&step.call.flags)));
        }
        // The arguments may be what the server refused, and then our own validation would stop them first.
        let has_arguments = step.call.request.param("arguments").is_some();
        if step.value.is_none() && has_arguments && !step.call.flags.iter().any(|flag| flag == "--no-validate") {
            words.push("--no-validate".to_owned());
        }
        words.join(" ")
    }

    fn name_and_arguments(&self, index: usize) -> Vec<String> {
        let step = &self.steps[index];
        let name = shell_line([&step.name]);
        // The REPL's own commands are plain words, so a name with one of these is never taken for one.
        let is_compound = step.name.contains(['_', '-']) && name == step.name && !name.contains('=');
        let start = match &*step.call.request.method() {
            "resources/read" if !self.has_id(index, "uri", &step.name) => {
                return vec![format!("read {name}")];
            }
            "resources/read" => "read {+uri}".to_owned(),
            "prompts/get" => format!("prompt {name}"),
            _ if is_compound => name,
            _ => format!("call {name}"),
        };
        let arguments = step.arguments.view().members().map(|(key, value)| self.argument(index, &key, value));
        [start].into_iter().chain(arguments).collect()
    }

    fn argument(&self, index: usize, key: &str, value: Json<'_>) -> String {
        if !jq::is_name(&key.replace('-', "_")) || key.starts_with('-') {
            return Object::new().json(key, value).to_text();
        }
        let expression = self.expression(index, key, value);
        if let Some(text) = value.as_str()
            && expression.starts_with('"')
            && is_plainly_text(&text)
        {
            return format!("{key}={}", shell_line([text]));
        }
        let is_path = expression.starts_with('$') && !expression.contains([' ', '"']);
        let needs_quotes = expression.starts_with(['"', '$']) && !is_path;
        format!("{key}:={}", if needs_quotes { shell_line([expression]) } else { expression })
    }

    /// A value as JSON, in which each id that is passed on is an expression.
    fn expression(&self, index: usize, key: &str, value: Json<'_>) -> String {
        match value.kind() {
            Kind::Array => array(value.elements().map(|element| self.expression(index, key, element))),
            Kind::Object => {
                let mut object = Object::new();
                for (key, member) in value.members() {
                    object = object.text(&key, self.expression(index, &key, member));
                }
                object.to_text()
            }
            _ => match self.ids.link(index, key, &value.plain()) {
                Some(link) => self.reference(link, value.kind()),
                None if value.is(Kind::String) => self.text_expression(index, key, &value.plain()),
                None => value.text().to_owned(),
            },
        }
    }

    fn has_id(&self, index: usize, key: &str, text: &str) -> bool {
        self.ids.link(index, key, text).is_some() || words(text).any(|word| self.inner_link(index, key, word).is_some())
    }

    /// A short id is passed on only where it is a whole argument.
    fn inner_link(&self, index: usize, key: &str, word: &str) -> Option<&Link> {
        if ids::is_distinctive(word) { self.ids.link(index, key, word) } else { None }
    }

    /// A string as JSON, or if it has ids inside, as the sum of its parts.
    fn text_expression(&self, index: usize, key: &str, text: &str) -> String {
        let mut parts = Vec::new();
        let mut copied = 0;
        let mut end = 0;
        for word in words(text) {
            let start = end + text[end..].find(word).unwrap_or_default();
            end = start + word.len();
            let Some(link) = self.inner_link(index, key, word) else { continue };
            if start > copied {
                parts.push(to_text(&text[copied..start]));
            }
            parts.push(self.reference(link, Kind::String));
            copied = end;
        }
        if parts.is_empty() {
            return to_text(text);
        }
        if copied < text.len() {
            parts.push(to_text(&text[copied..]));
        }
        format!("({})", parts.join(" + "))
    }

    fn reference(&self, link: &Link, wanted: Kind) -> String {
        let variable = self.variables[link.step].as_deref().unwrap_or_default();
        let mut reference = format!("${variable}{}", link.path);
        if let Some(position) = link.word {
            reference = format!("[{reference} | scan({})][{position}]", to_text(place::WORD_PATTERN));
        }
        match (link.is_number, wanted == Kind::Number) {
            (true, false) => format!("({reference} | tostring)"),
            (false, true) => format!("({reference} | tonumber)"),
            _ => reference,
        }
    }

    fn assertions(&self, step: &Step) -> Vec<String> {
        let mut lines: Vec<String> = step.call.assertions.iter().map(|line| show::shared_line(line)).collect();
        if let Some(text) = step.call.error_text() {
            let has_one = lines.iter().any(|line| line.split_whitespace().nth(1) == Some("error"));
            if !has_one {
                lines.insert(0, error_line(&stable_start(&share_text(&text))));
            }
        } else if let Some(value) = &step.value
            && lines.is_empty()
        {
            let line = format!("expect snapshot {}", volatile::filter(value.view(), &self.ids));
            lines.push(line.trim_end().to_owned());
        }
        lines
    }
}

/// Whether `key=TEXT` gives this string, whatever type the schema allows.
fn is_plainly_text(text: &str) -> bool {
    let is_keyword = ["true", "false", "null"].iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    let is_readable = text.chars().all(|c| c.is_ascii_graphic() || c.is_alphanumeric() || c == ' ');
    let is_number = text.starts_with(|c: char| c.is_ascii_digit()) && text.trim().parse::<f64>().is_ok();
    text.starts_with(|c: char| c.is_alphanumeric() || c == '/' || c == '*') && is_readable && !is_keyword && !is_number
}

/// The first words of an error, up to one that may be another next time.
fn stable_start(text: &str) -> String {
    let first_line = text.lines().next().unwrap_or_default();
    let is_stable =
        |word: &&str| !word.contains(|c: char| c.is_ascii_digit() || c == '/' || c == '\\') && !is_masked(word);
    // The TypeScript SDK starts each error's text with `MCP error CODE:`.
    let after_code = first_line.strip_prefix("MCP error ").and_then(|rest| Some(rest.split_once(": ")?.1));
    let words: Vec<&str> =
        after_code.unwrap_or(first_line).split(' ').take(MAX_ERROR_WORDS).take_while(is_stable).collect();
    words.join(" ").trim().to_owned()
}

#[cfg(test)]
mod tests;
