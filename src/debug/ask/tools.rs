//! Checks a call that the model chose, runs it if it may, and words what the model is told.

use super::{Outcome, ToolCall, User};
use crate::{
    client::Client,
    hosts::export::Function,
    protocol::catalogue::Listing,
    schema::arguments,
    support::{
        json::{Json, JsonBuf, Kind},
        problem::{EvidenceKind, Result, Status},
        text::{near_miss, preview, some_of},
    },
};

pub(super) struct Tools<'a> {
    pub client: &'a Client,
    pub listing: &'a Listing,
    /// The same tools, as the model is offered them.
    pub functions: &'a [Function],
    pub is_dry_run: bool,
}

pub(super) struct Attempt {
    pub outcome: Outcome,
    pub feedback: String,
}

impl Attempt {
    fn new(outcome: Outcome, feedback: impl Into<String>) -> Self {
        Self { outcome, feedback: feedback.into() }
    }

    fn error(outcome: Outcome, reason: &str) -> Self {
        Self::new(outcome, format!("Error: {reason}"))
    }
}

impl Tools<'_> {
    /// A mistake of the model's is an `Attempt` too. An error ends the dialogue.
    pub async fn attempt(&self, call: &ToolCall, user: &impl User) -> Result<Attempt> {
        let Some(tool) = self.listing.find(&call.tool) else {
            return Ok(Attempt::error(Outcome::UnknownTool, &self.no_such_tool(&call.tool)));
        };
        let written = match parse_object(&call.arguments) {
            Ok(object) => object,
            Err(reason) => {
                let reason = format!("{reason}. You wrote: {}", preview(&call.arguments, 1000));
                return Ok(Attempt::error(Outcome::InvalidArguments, &reason));
            }
        };
        // Read as a whole-object argument, so that a repeated key is checked as the server will take it.
        let arguments = arguments::build(&[arguments::Word::Object(written)], None)?;
        if let Some(violations) = self.violations(call, tool, arguments.view()) {
            return Ok(Attempt::error(Outcome::InvalidArguments, &violations));
        }
        if self.is_dry_run {
            return Ok(Attempt::new(Outcome::NotRun, "The arguments are valid. The call was not run."));
        }
        if !user.allows(call).await {
            return Ok(Attempt::new(Outcome::Refused, "The user refused this call, and it was not run."));
        }
        match self.client.call(&call.tool, Some(tool), arguments.view()).await {
            Ok(result) if result.view().flag("isError") => {
                Ok(Attempt::error(Outcome::Failed, &user.result_text(result.view())))
            }
            Ok(result) => Ok(Attempt::new(Outcome::Ran, user.result_text(result.view()))),
            Err(problem) if problem.status() == Status::Refused => {
                Ok(Attempt::error(Outcome::Failed, &problem.message))
            }
            // The tool may have run, and a model that heard of a failure would call it again.
            Err(problem) => Err(problem),
        }
    }

    fn no_such_tool(&self, name: &str) -> String {
        let offered: Vec<&str> = self.functions.iter().map(|function| function.name.as_str()).collect();
        let help = match near_miss(name, &offered) {
            Some(meant) => format!("Did you mean {meant}?"),
            None => format!("The tools are: {}.", some_of(&offered, 40)),
        };
        format!("there is no tool named {name}. {help}")
    }

    /// How the arguments break the tool's own schema, if they do.
    fn violations(&self, call: &ToolCall, tool: Json<'_>, arguments: Json<'_>) -> Option<String> {
        // The model knows the tool by the name that it was offered.
        let function = self.functions.iter().find(|function| function.tool == call.tool);
        let name = function.map_or(&call.tool, |function| &function.name);
        let problem = arguments::validate(name, tool.get("inputSchema")?, arguments).refusal?;
        Some(match problem.evidence_of(EvidenceKind::Violations) {
            Some(violations) => format!("{problem}\n{violations}"),
            None => problem.to_string(),
        })
    }
}

/// The arguments as the model wrote them, or why they are of no use. Nothing at all means no arguments.
fn parse_object(written: &str) -> Result<JsonBuf, String> {
    let text = if written.trim().is_empty() { "{}" } else { written };
    let json = JsonBuf::parse(text).map_err(|error| format!("the arguments are not valid JSON: {error}"))?;
    match json.view().kind() {
        Kind::Object => Ok(json),
        other => Err(format!("the arguments must be an object, not {}", other.phrase())),
    }
}
