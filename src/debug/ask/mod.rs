//! One question to a model, with a server's tools: which it picks, with what, and what comes of it.

mod endpoint;
mod error;
mod message;
mod tools;

pub use self::{endpoint::Endpoint, message::ToolCall};
use self::{
    message::{assistant_message, text_of, tool_calls, tool_message},
    tools::{Attempt, Tools},
};
use crate::{
    client::Client,
    hosts::{
        export::{self, Function},
        portability::Api,
    },
    protocol::catalogue::Listing,
    support::{
        json::{Json, Object},
        problem::{Code, Problem, Result},
        secret::mask_text_or_json_always,
        text::{count, size},
    },
};

/// What came of a call that the model chose.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Ran,
    Failed,
    UnknownTool,
    InvalidArguments,
    /// The user did not allow it.
    Refused,
    /// It is valid, and `--dry-run` kept it from running.
    NotRun,
}

pub struct Step {
    /// Which of the model's messages made the call, from 1.
    pub turn: usize,
    pub call: ToolCall,
    pub outcome: Outcome,
    /// What the model was told.
    pub feedback: String,
    /// Whether the feedback was cut to the limit on a result's size.
    pub is_cut: bool,
}

impl Step {
    fn new(turn: usize, call: ToolCall, attempt: &Attempt, max_bytes: usize) -> Self {
        // Masked before the cut, which could otherwise leave half a secret.
        let mut feedback = mask_text_or_json_always(&attempt.feedback).into_owned();
        let whole = feedback.len();
        let is_cut = whole > max_bytes;
        if is_cut {
            feedback.truncate(feedback.floor_char_boundary(max_bytes));
            feedback += &format!("\n[cut: only the first {} of {} are shown]", size(max_bytes), size(whole));
        }
        Self { turn, call, outcome: attempt.outcome, feedback, is_cut }
    }
}

/// The user's side of the dialogue. Its `on_` methods are called as things happen, and only show them.
pub trait User {
    /// The tools as the model is offered them. It is called once, first.
    fn on_export(&self, functions: &[Function]);
    /// Why the model ended a message, in the endpoint's word.
    fn on_finish_reason(&self, reason: &str);
    /// What the model wrote beside its calls, which may be nothing.
    fn on_text(&self, text: &str);
    /// A call, before it is checked. [`User::on_step`] follows unless the dialogue fails.
    fn on_call(&self, call: &ToolCall);
    fn on_step(&self, step: &Step);
    /// Whether a valid call may run. No call runs without this.
    fn allows(&self, call: &ToolCall) -> impl Future<Output = bool>;
    /// A tool's result as text for the model.
    fn result_text(&self, result: Json<'_>) -> String;
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub turns: usize,
    pub result_bytes: usize,
    pub is_dry_run: bool,
}

#[derive(Default)]
pub struct Dialogue {
    /// The chat messages, as JSON text.
    pub messages: Vec<String>,
    /// The `tools` member of each request, as JSON text. It is empty until the server has listed them.
    pub tools: String,
    pub steps: Vec<Step>,
    pub answer: Option<String>,
    /// Why the model ended its last message, in the endpoint's word.
    pub finish_reason: Option<String>,
}

impl Dialogue {
    /// The model can call only the tools of `listing`. What happened stays in `self`, also when it ends in an error.
    pub async fn run(
        &mut self,
        client: &Client,
        listing: &Listing,
        endpoint: &Endpoint,
        question: &str,
        limits: Limits,
        user: &impl User,
    ) -> Result<()> {
        let functions = export::functions(listing, Api::Openai);
        user.on_export(&functions);
        self.tools = export::tools_member(&functions, Api::Openai);
        self.messages.push(Object::new().value("role", "user").value("content", question).to_text());
        let tools = Tools { client, listing, functions: &functions, is_dry_run: limits.is_dry_run };
        for turn in 1..=limits.turns {
            let calls = self.ask_model(endpoint, turn, &functions, user).await?;
            for call in calls {
                user.on_call(&call);
                let attempt = tools.attempt(&call, user).await?;
                let step = Step::new(turn, call, &attempt, limits.result_bytes);
                self.messages.push(tool_message(&step.call, &step.feedback));
                user.on_step(&step);
                self.steps.push(step);
            }
            if self.answer.is_some() || limits.is_dry_run {
                return Ok(());
            }
        }
        let steps = count(limits.turns, "step");
        Err(Problem::new(Code::ModelSteps, format!("the model was still calling tools after {steps}")))
    }

    /// Gets the model's next message, and gives its calls. A message with none is the answer.
    async fn ask_model(
        &mut self,
        endpoint: &Endpoint,
        turn: usize,
        functions: &[Function],
        user: &impl User,
    ) -> Result<Vec<ToolCall>> {
        let tools = if functions.is_empty() { None } else { Some(self.tools.as_str()) };
        let choice = endpoint.complete(&self.messages, tools).await?;
        self.finish_reason = choice.view().get_str("finish_reason").map(String::from);
        if let Some(reason) = &self.finish_reason {
            user.on_finish_reason(reason);
        }
        let message = choice.get("message").unwrap_or(choice.view());
        let calls = tool_calls(message, turn, functions);
        self.messages.push(assistant_message(message, &calls));
        if calls.is_empty() {
            self.answer = Some(text_of(message));
        } else {
            user.on_text(&text_of(message));
        }
        Ok(calls)
    }
}
