//! The calls that the user names. Each is sent once, whatever comes of it.

use std::time::Duration;

use super::prober::{Prober, unanswered};
use crate::{
    client::{SendMode, transport::TransportError},
    protocol::{TransportKind, catalogue::ListKind},
    schema::arguments::{self, Word},
    support::{
        json::JsonBuf,
        problem::{Code, Problem, Result, Status},
    },
};

/// A call that is still running after this gets a ping beside it.
const PING_DELAY: Duration = Duration::from_millis(100);

/// A call that the user has asked for.
pub struct Call {
    pub tool: String,
    pub words: Vec<Word>,
}

/// A call whose tool is listed and whose arguments fit.
struct ValidCall<'a> {
    name: &'a str,
    tool: JsonBuf,
    arguments: JsonBuf,
}

impl Prober {
    /// Validates all the calls before it sends any, since a usage error promises that no tool ran.
    pub(super) async fn make_calls(&mut self, calls: &[Call]) -> Result<()> {
        let mut valid = Vec::new();
        for call in calls {
            self.prepare().await?;
            valid.push(self.validate(call).await?);
        }
        for call in &valid {
            self.make_call(call).await?;
            self.await_effects().await;
        }
        Ok(())
    }

    async fn validate<'a>(&self, call: &'a Call) -> Result<ValidCall<'a>> {
        let tool = self.client.find(ListKind::Tools, &call.tool).await.map_err(with_hint_for_call)?;
        let schema = tool.get("inputSchema");
        let mut arguments = arguments::build(&call.words, schema)?;
        if let Some(schema) = schema {
            arguments = arguments::with_defaults(arguments, schema).arguments;
            if let Some(problem) = arguments::validate(&call.tool, schema, arguments.view()).refusal {
                return Err(problem);
            }
        }
        // Hosts leave `arguments` out when there are none, and some servers cannot take that.
        let arguments = if call.words.is_empty() && arguments.view().members().next().is_none() {
            JsonBuf::of(&())
        } else {
            arguments
        };
        Ok(ValidCall { name: &call.tool, tool, arguments })
    }

    async fn make_call(&mut self, call: &ValidCall<'_>) -> Result<()> {
        self.prepare().await?;
        // The rules take a tool's definition from the call's own connection, which may be a new one.
        let _ = self.client.find(ListKind::Tools, call.name).await;
        let sending = self.client.call(call.name, Some(call.tool.view()), call.arguments.view());
        let Err(problem) = self.with_ping_if_slow(sending).await else { return Ok(()) };
        match problem.status() {
            Status::Unauthorized => return Err(problem),
            // The rule on calls fails it.
            Status::Timeout => self.abandon_connection(),
            Status::Broken if !self.last_request_has_reply() => {
                let defect = unanswered(&format!("the call of {}", call.name), &format!("failed: {problem}"));
                self.client.trace().defects([defect]);
            }
            _ => {}
        }
        Ok(())
    }

    async fn with_ping_if_slow<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        if let Ok(outcome) = tokio::time::timeout(PING_DELAY, &mut work).await {
            return outcome;
        }
        let mut ping = self.client.connection.start(self.ping(), SendMode::Normal, self.client.options.timeouts);
        let (outcome, _) = tokio::join!(work, ping.outcome());
        outcome
    }

    /// One round trip, so that a call's stderr and any crash come before the next call and are not taken for its.
    async fn await_effects(&mut self) {
        if self.transport() != TransportKind::Stdio || !self.is_usable() {
            return;
        }
        if let Err(TransportError::Problem(_)) = self.send(self.ping()).await {
            self.abandon_connection();
        }
    }
}

fn with_hint_for_call(problem: Problem) -> Problem {
    match problem.code {
        Code::UnknownName => problem.hint("`list` shows the names"),
        Code::BadMessage => problem.hint("--call needs the list of tools; leave it out to see what is wrong with that"),
        _ => problem,
    }
}
