//! What `expect` can ask for, and the judging of it.
//!
//! To add an assertion, give it a variant here and a keyword in `statement`.

use super::{scope::Scope, show, snapshots::Snapshots};
use crate::{
    client::Client,
    protocol::{
        value::text_of,
        wire::{Message, RpcError},
    },
    support::{
        jq::{Comparison, Explanation},
        json::{Json, JsonBuf, to_text},
        problem::{Code, Evidence, EvidenceKind, Problem, Result},
        text::count,
    },
    verify::fuzz,
};

/// A longer clause would bury the headline, and its line is shown anyway.
const MAX_QUOTED_CLAUSE_BYTES: usize = 60;

#[derive(Debug, PartialEq)]
pub enum Assertion {
    /// `expect EXPR`
    Holds { condition: String },
    /// `expect error ["TEXT"]`
    Error { text: Option<String> },
    /// `expect snapshot [EXPR]`
    Snapshot { expression: String },
    /// `expect handled`
    Handled,
}

/// The command that an assertion is about. Its result is the scope's last.
#[derive(Clone)]
pub struct LastCommand {
    /// Its name and arguments as they were written, without its flags.
    pub label: String,
    /// The call, read or prompt request that it sent.
    pub request: Option<Message>,
    pub outcome: Outcome,
}

#[derive(Clone)]
pub enum Outcome {
    Succeeded,
    /// The server itself said no, by `isError` or by a JSON-RPC error.
    Refused(Problem),
    /// It failed in any other way, and has no value.
    Failed(Problem),
}

impl Assertion {
    /// Whether it judges a command's failure, which then does not end a test by itself.
    pub fn accepts_failure(&self) -> bool {
        match self {
            Self::Error { .. } | Self::Handled => true,
            Self::Holds { .. } | Self::Snapshot { .. } => false,
        }
    }

    pub fn expression(&self) -> Option<&str> {
        match self {
            Self::Holds { condition } => Some(condition),
            Self::Snapshot { expression } => Some(expression),
            Self::Error { .. } | Self::Handled => None,
        }
    }

    /// Fails if it does not hold. Only a test has snapshots.
    pub async fn check(
        &self,
        last: &LastCommand,
        scope: &Scope,
        client: &Client,
        snapshots: Option<&mut Snapshots>,
    ) -> Result<()> {
        match self {
            Self::Error { text } => check_error(text.as_deref(), last, scope),
            Self::Handled => check_handled(last, scope, client).await,
            Self::Holds { condition } => {
                require_value(last)?;
                check_condition(condition, scope).await
            }
            Self::Snapshot { expression } => {
                let Some(snapshots) = snapshots else {
                    return Err(Problem::usage("a snapshot is kept beside its test, and the REPL reads no test")
                        .hint("run the script with `mcpcli test`"));
                };
                require_value(last)?;
                snapshots.compare(&last.label, expression, scope.evaluate(expression).await?.view())
            }
        }
    }
}

fn failed(message: impl Into<String>) -> Problem {
    Problem::new(Code::Assertion, message).hint("")
}

fn require_value(last: &LastCommand) -> Result<()> {
    match &last.outcome {
        Outcome::Failed(problem) => Err(caused_by(failed("there is no value to test"), problem)),
        Outcome::Succeeded | Outcome::Refused(_) => Ok(()),
    }
}

fn caused_by(failure: Problem, cause: &Problem) -> Problem {
    failure
        .with_evidence("actual", format!("{cause} [{}]", cause.code.id()))
        .with_all_evidence(cause.evidence.clone())
        .with_hint(cause.hint.clone())
}

fn check_error(wanted: Option<&str>, last: &LastCommand, scope: &Scope) -> Result<()> {
    let problem = match &last.outcome {
        Outcome::Refused(problem) => problem,
        Outcome::Failed(problem) => {
            let failure = caused_by(failed("the command failed, but not because the server refused it"), problem);
            if problem.code == Code::BadArguments {
                return Err(failure.hint("--no-validate leaves it to the server to refuse the arguments"));
            }
            return Err(failure);
        }
        Outcome::Succeeded => {
            return Err(with_value(failed("an error was expected, and the command succeeded"), "actual", scope));
        }
    };
    let said = error_text(problem, scope);
    let Some(wanted) = wanted else {
        let tool = last.request.as_ref().and_then(|request| request.subject()).unwrap_or_default();
        if !fuzz::sounds_like_a_crash(&said, &tool) {
            return Ok(());
        }
        learn_secrets(scope);
        return Err(failed("the error is an unhandled exception, and not a refusal")
            .with_all_evidence([show::value_evidence("actual", JsonBuf::of(&said).view())])
            .with_all_evidence(problem.evidence.clone())
            .hint("mend the handler, or accept this error by its text: expect error \"TEXT\""));
    };
    if said.contains(wanted) {
        return Ok(());
    }
    learn_secrets(scope);
    let expected = show::value_evidence("expected", JsonBuf::of(wanted).view());
    let actual = show::value_evidence("actual", JsonBuf::of(&said).view());
    Err(failed("the error does not contain the expected text").with_all_evidence([expected, actual]))
}

async fn check_handled(last: &LastCommand, scope: &Scope, client: &Client) -> Result<()> {
    let problem = match &last.outcome {
        Outcome::Succeeded => None,
        Outcome::Refused(problem) | Outcome::Failed(problem) => Some(problem),
    };
    let outcome = match problem {
        // The schema has been tightened, and now refuses these arguments.
        Some(problem) if problem.code == Code::BadArguments => return Ok(()),
        Some(problem) if problem.code != Code::ToolError => Err(problem.clone()),
        _ => Ok(scope.last_result().unwrap_or_else(|| JsonBuf::of(&()))),
    };
    if let Some(request) = &last.request
        && let Some(symptom) = fuzz::symptom_of_call(client, request, &outcome).await
    {
        let evidence = problem.map(|problem| problem.evidence.clone()).unwrap_or_default();
        return Err(failed("the server did not handle the call")
            .with_evidence("actual", symptom)
            .with_all_evidence(evidence));
    }
    match &last.outcome {
        Outcome::Failed(problem) => Err(caused_by(failed("the call did not reach a handler"), problem)),
        Outcome::Succeeded | Outcome::Refused(_) => Ok(()),
    }
}

/// All that the server said in refusing.
fn error_text(problem: &Problem, scope: &Scope) -> String {
    let mut parts = Vec::new();
    if let Some(error) = &problem.rpc {
        let error = RpcError(error.view());
        parts.push(Some(error.message().into_owned()));
        parts.push(error.data().map(|data| data.plain().into_owned()));
    } else if let Some(result) = scope.last_result() {
        parts.push(text_of(result.view()));
        parts.push(result.get("structuredContent").map(|structured| structured.plain().into_owned()));
    }
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn learn_secrets(scope: &Scope) {
    if let Some(result) = scope.last_result() {
        show::learn_secrets(result.view());
    }
}

/// Adds the last value to a failure.
pub fn with_value(failure: Problem, label: &'static str, scope: &Scope) -> Problem {
    let Some(value) = scope.last_value() else { return failure };
    learn_secrets(scope);
    failure.with_all_evidence([show::value_evidence(label, value.view())])
}

async fn check_condition(condition: &str, scope: &Scope) -> Result<()> {
    let outputs = scope.evaluate(condition).await?;
    let outputs: Vec<Json> = outputs.view().elements().collect();
    if outputs.is_empty() {
        return Err(with_value(failed("the condition gives no output, so it has tested nothing"), "value", scope));
    }
    let Some(untrue) = outputs.iter().find(|output| output.as_bool() != Some(true)) else { return Ok(()) };
    learn_secrets(scope);
    if untrue.as_bool().is_none() {
        let failure = failed(format!("the condition gives {}, and not true or false", untrue.kind().phrase()));
        let actual = show::value_evidence("actual", *untrue);
        return Err(failure.with_all_evidence([actual]).hint("compare it with something, as in `.id != null`"));
    }
    let Some(explanation) = scope.explain(condition).await else {
        return Err(with_value(failed("the condition is false"), "value", scope));
    };
    let mut message = "the condition is false".to_owned();
    if explanation.clause.len() <= MAX_QUOTED_CLAUSE_BYTES {
        message = format!("`{}` is false", show::excerpt(&explanation.clause));
    }
    if outputs.len() > 1 {
        let false_outputs = outputs.iter().filter(|output| output.as_bool() == Some(false)).count();
        message += &format!(" ({false_outputs} of {})", count(outputs.len(), "output"));
    }
    let failure = failed(message).with_all_evidence(sides(&explanation));
    // A null, a count or a boolean says little about what the server did send.
    let says_little = explanation.actual.view().text() == "null" || explanation.clause.contains("length");
    Err(if says_little { with_value(failure, "value", scope) } else { failure })
}

/// What was expected and what was found, or their difference if they are long.
fn sides(explanation: &Explanation) -> Vec<Evidence> {
    let actual = explanation.actual.view();
    let Some(Comparison { operator, expected }) = &explanation.comparison else {
        return vec![show::value_evidence("actual", actual)];
    };
    let expected = expected.view();
    let are_short = show::is_short(expected) && show::is_short(actual);
    if operator == "==" && !are_short && expected.kind() == actual.kind() {
        let [old, new] = [expected, actual].map(|side| show::layout(show::shared(side).view()));
        if old != new {
            return vec![show::diff_evidence(&old, &new)];
        }
    }
    let mut shown = show::value_evidence("expected", expected);
    if operator != "==" {
        shown = Evidence::new(EvidenceKind::Value, "expected", format!("{operator} {}", shown.text));
    }
    vec![shown, show::value_evidence("actual", actual)]
}

/// The line `expect error "TEXT"`.
pub fn error_line(text: &str) -> String {
    if text.is_empty() { "expect error".to_owned() } else { format!("expect error {}", to_text(text)) }
}
