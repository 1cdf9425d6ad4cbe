//! Judges what came of one call. A deliberate refusal is never a symptom.

use serde::Serialize;

use super::{stack_trace::StackTrace, tool::Tool, wording};
use crate::{
    protocol::{Revision, content::OutputFit, rpc, wire::RpcError},
    schema::Checker,
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem},
        secret,
        text::preview,
    },
};

/// A stack trace is looked for in this much of a text.
const MAX_SEARCHED_BYTES: usize = 64 * 1024;
/// Parts of the paths in which the official SDKs are installed. A frame there belongs to the server's own process.
const SDK_PATHS: [&str; 3] = ["@modelcontextprotocol/", "/mcp/server/", "/fastmcp/"];

/// The gravest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    InvalidAccepted,
    StackTrace,
    OutputSchema,
    StrayStdout,
    Exception,
    Secret,
    Hang,
    Exit,
}

impl Kind {
    pub fn id(self) -> &'static str {
        match self {
            Self::InvalidAccepted => "invalid-accepted",
            Self::StackTrace => "stack-trace",
            Self::OutputSchema => "output-schema",
            Self::StrayStdout => "stray-stdout",
            Self::Exception => "exception",
            Self::Secret => "secret",
            Self::Hang => "hang",
            Self::Exit => "exit",
        }
    }

    /// Whether the server must be started again after it.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Exit | Self::Hang)
    }

    /// Whether it can show after the reply, during some later call.
    pub fn may_come_late(self) -> bool {
        matches!(self, Self::Exit | Self::StrayStdout)
    }
}

/// The sign of a bug, before any call is blamed for it.
#[derive(Clone, Debug)]
pub struct Symptom {
    pub kind: Kind,
    /// The same for all symptoms of one bug in one tool, whatever the input.
    pub cause: String,
    /// The part of the cause that outlasts an edit to the server, such as the class of an exception.
    pub class: String,
    pub message: String,
    pub stderr: String,
    /// The reply said only that the tool had crashed.
    pub is_hidden_by_sdk: bool,
}

impl Symptom {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self {
            kind,
            cause: String::new(),
            class: String::new(),
            message: message.into(),
            stderr: String::new(),
            is_hidden_by_sdk: false,
        }
    }

    pub fn has_the_cause_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.cause == other.cause
    }

    /// Whether SQLite could not parse a statement. That is a bug only if the input was meant as data.
    pub fn is_sql_syntax_error(&self) -> bool {
        self.cause == wording::SQL_SYNTAX_ERROR
    }

    /// Adds what the server wrote during the call. A traceback there tells the cause better than the reply does.
    pub fn with_stderr(mut self, stderr: String) -> Self {
        if self.kind == Kind::Exception
            && let Some(trace) = StackTrace::find(&stderr)
            && self.may_be_explained_by(&trace)
        {
            self.cause = format!("{} {}", trace.exception_type(), trace.innermost_frame);
            self.class = trace.exception_type().to_owned();
            self.message = preview(trace.exception, 300);
        }
        Self { stderr, ..self }
    }

    /// False if the reply has a runtime's message and the trace another. That trace is of something else, such as a
    /// timer that an earlier call set.
    fn may_be_explained_by(&self, trace: &StackTrace) -> bool {
        let (replied, logged) = (wording::without_prefix(&self.message), wording::without_prefix(trace.exception));
        wording::runtime_wording(replied).is_none() || replied.contains(logged) || logged.contains(replied)
    }
}

/// The symptom in a call's result or failure, if it has one.
pub fn of_outcome(tool: &Tool, revision: Revision, outcome: &Result<JsonBuf, Problem>) -> Option<Symptom> {
    let problem = match outcome {
        Ok(result) => return of_result(tool, revision, result.view()),
        Err(problem) => problem,
    };
    if let Some(error) = &problem.rpc {
        let error = RpcError(error.view());
        if error.code() == Some(rpc::INTERNAL_ERROR) {
            return Some(leak_in(error.0).unwrap_or_else(|| exception(&error.message())));
        }
        return leak_in(error.0).or_else(|| of_error_text(tool, revision, &error.message()));
    }
    let kind = match problem.code {
        Code::ServerExited | Code::ConnectionLost => Kind::Exit,
        Code::Timeout | Code::Buffered => Kind::Hang,
        Code::ServerError => Kind::Exception,
        Code::BadMessage => Kind::OutputSchema,
        _ => return None,
    };
    Some(Symptom::new(kind, &problem.message))
}

/// The symptom of a call that has succeeded, if its arguments lie outside the schema.
pub fn of_accepted(tool: &Tool, arguments: Json<'_>) -> Option<Symptom> {
    let violations = Checker::new(tool.input_schema.view()).check(arguments).ok()?;
    let violation = violations.iter().find(|violation| violation.is_bound)?;
    Some(Symptom::new(Kind::InvalidAccepted, format!("the call succeeded, though {violation}")))
}

fn of_result(tool: &Tool, revision: Revision, result: Json<'_>) -> Option<Symptom> {
    if let Some(leak) = leak_in(result) {
        return Some(leak);
    }
    if result.flag("isError") {
        let texts: Vec<_> = result.items("content").filter_map(|block| block.get_str("text")).collect();
        return of_error_text(tool, revision, &texts.join("\n"));
    }
    if let Some(schema) = &tool.output_schema
        && let OutputFit::Breaks(defect) = schema.fit(result)
    {
        return Some(Symptom::new(Kind::OutputSchema, defect.evidence));
    }
    let trace = stack_trace_in(result)?;
    if tool.returns_logs() || tool.runs_code() { None } else { Some(trace) }
}

fn of_error_text(tool: &Tool, revision: Revision, text: &str) -> Option<Symptom> {
    if wording::is_invalid_output(text) {
        return Some(Symptom::new(Kind::OutputSchema, preview(wording::without_prefix(text), 300)));
    }
    if wording::is_masked_crash(text, &tool.name) {
        return Some(Symptom { is_hidden_by_sdk: true, ..exception(text) });
    }
    // The TypeScript SDK turns a thrown McpError into a result, and keeps its code in the text.
    if text.starts_with("MCP error -32603") {
        return Some(exception(text));
    }
    if tool.runs_code() {
        return None;
    }
    if let Some(trace) = StackTrace::find(text) {
        return Some(Symptom::new(
            Kind::StackTrace,
            format!("the error is a stack trace: {}", preview(trace.exception, 200)),
        ));
    }
    // Python's mcp 2.x, the only one to speak 2026-07-28, passes on no words but those of a deliberate ToolError.
    if !revision.has().handshake && text.starts_with("Error executing tool ") {
        return None;
    }
    wording::runtime_wording(text).map(|_| exception(text))
}

fn exception(text: &str) -> Symptom {
    let message = wording::without_prefix(text);
    let pattern = wording::runtime_wording(text);
    let shown = match pattern {
        Some(wording::KEY_ERROR) => format!("KeyError: {message}"),
        _ if message.is_empty() => text.to_owned(),
        _ => message.to_owned(),
    };
    let cause = pattern.map_or_else(|| first_words(message), String::from);
    Symptom { cause, ..Symptom::new(Kind::Exception, preview(shown, 300)) }
}

/// The start of a message. Later words often quote the input, and would make one cause look like many.
fn first_words(message: &str) -> String {
    let plain_start = message.split(|c: char| !c.is_alphabetic() && c != ' ').next().unwrap_or_default();
    plain_start.split(' ').take(2).collect()
}

fn leak_in(reply: Json<'_>) -> Option<Symptom> {
    if !secret::holds_unmistakable(reply.text()) {
        return None;
    }
    let texts = strings_in(reply);
    let leaking = texts.iter().map(|text| text.plain()).find(|text| secret::holds_unmistakable(text))?;
    let line = leaking.lines().find(|line| secret::holds_unmistakable(line)).unwrap_or(&leaking);
    let shown = preview(&*secret::mask_always(line), 200);
    Some(Symptom::new(Kind::Secret, format!("the reply holds a secret that the server was given: {shown}")))
}

/// A trace counts if it is all that a text says, or comes from the server's own process. Otherwise it is quoted data.
fn stack_trace_in(result: Json<'_>) -> Option<Symptom> {
    for text in strings_in(result) {
        let text = text.plain();
        // A text that is JSON has its line breaks as escapes.
        let searched = text[..text.floor_char_boundary(MAX_SEARCHED_BYTES)].replace("\\n", "\n");
        let Some(trace) = StackTrace::find(&searched) else { continue };
        let is_servers_own = trace.frames.iter().any(|frame| SDK_PATHS.iter().any(|path| frame.contains(path)));
        let opens_as_error = searched.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("error"));
        let is_whole_text = trace.first_line == 0 && !opens_as_record(&searched);
        if is_servers_own || is_whole_text || (opens_as_error && trace.first_line <= 2) {
            let message = format!("the result is a stack trace, without isError: {}", preview(trace.exception, 200));
            return Some(Symptom::new(Kind::StackTrace, message));
        }
    }
    None
}

/// Whether a text starts as data does: with a bracket, a time, or a numbered subject such as `job 17 failed:`.
fn opens_as_record(text: &str) -> bool {
    const APOLOGIES: [&str; 6] = ["fail", "could", "cannot", "can't", "unable", "unexpected"];
    let opening = text.split([':', '\n']).next().unwrap_or_default().to_lowercase();
    let is_numbered = opening.split(' ').any(|word| word.starts_with(|c: char| c.is_numeric() || c == '#'));
    text.starts_with(['{', '[']) || (is_numbered && !APOLOGIES.iter().any(|word| opening.starts_with(word)))
}

/// The strings of a reply, down to a few levels. The rows of a list are data, and only the first few are looked at.
fn strings_in(reply: Json<'_>) -> Vec<Json<'_>> {
    const MAX_VALUES: usize = 10_000;
    let mut values = vec![reply];
    let mut next = 0;
    while next < values.len().min(MAX_VALUES) {
        let value = values[next];
        values.extend(value.members().map(|(_, member)| member).chain(value.elements()).take(MAX_VALUES));
        next += 1;
    }
    values.retain(|value| value.as_str().is_some());
    values
}
