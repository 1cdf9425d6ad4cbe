//! `--jq`, which prints a part of a result's value.

use std::io::{self, Write};

use clap::Args;

use super::{
    output::Output,
    render::{Paint, json, visible},
    session::Session,
};
use crate::support::{
    json::{Json, JsonBuf},
    problem::Result,
};

#[derive(Args, Clone, Default)]
pub struct Filter {
    /// Print what this jq expression makes of the result's value; strings come without quotes
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub jq: Option<String>,
}

impl Filter {
    /// Fails now if the expression could not be run later, when the tool has already run.
    pub async fn check(&self, session: &Session) -> Result<()> {
        match &self.jq {
            Some(expression) => session.scope.check(expression).await,
            None => Ok(()),
        }
    }

    /// For a list, whose JSON is built only if something reads it. False if the caller has yet to print it.
    pub async fn print_data(&self, session: &Session, json: impl FnOnce() -> String) -> Result<bool> {
        let Some(expression) = &self.jq else {
            session.remember_data(json);
            return Ok(false);
        };
        session.scope.set_last(JsonBuf::parse(json()).ok());
        print(session, expression).await?;
        Ok(true)
    }
}

/// Prints the outputs of an expression on the session's last value, one on each line.
pub async fn print(session: &Session, expression: &str) -> Result<()> {
    let output = &session.plan.output;
    let outputs = session.scope.evaluate(expression).await?;
    // Under `--json` each command of a script prints exactly one line.
    if session.is_repl() && output.is_json() {
        return output.result(|out, paint| json::write(out, paint, outputs.view()));
    }
    print_outputs(output, &outputs)
}

pub fn print_outputs(output: &Output, outputs: &JsonBuf) -> Result<()> {
    output.result(|out, paint| {
        for value in outputs.view().elements() {
            if output.is_json() {
                json::write(out, paint, value)?;
            } else {
                write_raw(out, paint, value)?;
            }
        }
        Ok(())
    })
}

fn write_raw(out: &mut dyn Write, paint: Paint, value: Json<'_>) -> io::Result<()> {
    match value.as_str() {
        Some(text) if paint.is_terminal => writeln!(out, "{}", visible(&text)),
        Some(text) => writeln!(out, "{text}"),
        None => json::write(out, paint, value),
    }
}
