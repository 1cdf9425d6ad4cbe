//! One question to a model, with a server's tools: which it picks, with what, and what comes of it.

mod endpoint;

pub use endpoint::Endpoint;

use crate::{
    client::Client,
    hosts::{
        export::{self, Function},
        portability::Api,
    },
    protocol::catalogue::{ListKind, Listing},
    schema::arguments,
    support::{
        json::{Json, JsonBuf, Kind, Object, array},
        problem::{Code, Problem, Result, Status},
        text::{near_miss, preview, size, some_of},
    },
};

/// A call that the model chose.
pub struct Choice {
    id: String,
    /// The tool's own name, or the model's word for one that does not exist.
    pub tool: String,
    /// As the model wrote them.
    pub arguments: String,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Ran,
    Failed,
    UnknownTool,
    InvalidArguments,
    Refused,
    /// It is valid, and `--dry-run` kept it from running.
    NotRun,
}

pub struct Step {
    pub turn: usize,
    pub choice: Choice,
    pub fate: Fate,
    /// What the model was told.
    pub feedback: String,
    pub is_cut: bool,
}

/// The user's side of the loop.
pub trait Overseer {
    fn converted(&self, functions: &[Function]);
    fn said(&self, words: &str);
    fn finished(&self, reason: &str);
    fn chose(&self, choice: &Choice);
    fn allows(&self, choice: &Choice) -> impl Future<Output = bool>;
    /// A result as text for the model.
    fn tell(&self, result: Json<'_>) -> String;
    fn ended(&self, step: &Step);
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
    pub tools: String,
    pub steps: Vec<Step>,
    pub answer: Option<String>,
    /// Why the model ended its last message, in the endpoint's word.
    pub finish_reason: Option<String>,
}

impl Dialogue {
    /// What happened stays in `self`, also when it ends in an error.
    pub async fn run(
        &mut self,
        client: &Client,
        endpoint: &Endpoint,
        question: &str,
        limits: Limits,
        overseer: &impl Overseer,
    ) -> Result<()> {
        let tools = client.list(ListKind::Tools).await?;
        let functions = export::functions(&tools, Api::Openai);
        overseer.converted(&functions);
        self.tools = export::tools_member(&functions, Api::Openai).to_string();
        self.messages.push(Object::new().value("role", "user").value("content", question).to_text());
        for turn in 1..=limits.turns {
            let reply = endpoint.complete(&self.messages, (!functions.is_empty()).then_some(&self.tools)).await?;
            let message = reply.get("message").unwrap_or(reply.view());
            self.finish_reason = reply.view().get_str("finish_reason").map(String::from);
            self.finish_reason.iter().for_each(|reason| overseer.finished(reason));
            let words = words_of(message);
            let choices = self.note_message(message, turn, &functions);
            if choices.is_empty() {
                self.answer = Some(words);
                return Ok(());
            }
            overseer.said(&words);
            for choice in choices {
                overseer.chose(&choice);
                let (fate, mut feedback) = try_choice(client, &tools, &functions, &choice, limits, overseer).await?;
                // Masked before the cut, which could otherwise leave half a secret.
                feedback = crate::support::secret::mask_text_or_json_always(&feedback).into();
                let whole = feedback.len();
                if whole > limits.result_bytes {
                    feedback.truncate(feedback.floor_char_boundary(limits.result_bytes));
                    feedback +=
                        &format!("\n[cut: only the first {} of {} are shown]", size(limits.result_bytes), size(whole));
                }
                self.messages.push(
                    Object::new()
                        .value("role", "tool")
                        .value("tool_call_id", &choice.id)
                        .value("content", &feedback)
                        .to_text(),
                );
                overseer.ended(self.steps.push_mut(Step {
                    turn,
                    choice,
                    fate,
                    feedback,
                    is_cut: whole > limits.result_bytes,
                }));
            }
            if limits.is_dry_run {
                return Ok(());
            }
        }
        Err(Problem::new(
            Code::ModelSteps,
            format!("the model was still calling tools after {}", crate::support::text::count(limits.turns, "step")),
        ))
    }

    /// Keeps the model's message as the next request must have it, with ids and string arguments. Gives its calls.
    fn note_message(&mut self, message: Json<'_>, turn: usize, functions: &[Function]) -> Vec<Choice> {
        let (mut calls, mut choices) = (Vec::new(), Vec::<Choice>::new());
        for (position, call) in message.items("tool_calls").enumerate() {
            let field = |key| call.at(&["function", key]).map(Json::plain).unwrap_or_default();
            let given = call.get_str("id").filter(|id| !id.is_empty() && choices.iter().all(|choice| choice.id != *id));
            let id = given.map_or_else(|| format!("call_{turn}_{position}"), String::from);
            // Servers that render the history through a template refuse it if these are no object.
            let is_object = JsonBuf::parse(&*field("arguments")).is_ok_and(|json| json.view().is(Kind::Object));
            let arguments = if is_object { field("arguments") } else { "{}".into() };
            let function = Object::new().value("name", field("name")).value("arguments", arguments);
            calls.push(
                Object::from(call).value("id", &id).value("type", "function").object("function", &function).to_text(),
            );
            let tool = functions
                .iter()
                .find(|function| function.name == field("name"))
                .map_or_else(|| field("name").into(), |function| function.tool.clone());
            choices.push(Choice { id, tool, arguments: field("arguments").into() });
        }
        // A provider's own members go back to it, since some carry its reasoning. A request has no `annotations`.
        let is_kept = |key: &str, value: Json| key != "annotations" && (key == "content" || !value.is(Kind::Null));
        let members = message.members().filter(|(key, value)| is_kept(key, *value));
        let kept = members.fold(Object::new(), |kept, (key, value)| kept.json(&key, value));
        let kept = kept.value("role", "assistant").without("tool_calls");
        self.messages.push(if calls.is_empty() { kept } else { kept.text("tool_calls", array(calls)) }.to_text());
        choices
    }
}

fn words_of(message: Json<'_>) -> String {
    match message.get("content").or(message.get("refusal")) {
        Some(parts) if parts.is(Kind::Array) => parts.elements().filter_map(|part| part.get_str("text")).collect(),
        content => content.map(|text| text.plain().into()).unwrap_or_default(),
    }
}

async fn try_choice(
    client: &Client,
    tools: &Listing,
    functions: &[Function],
    choice: &Choice,
    limits: Limits,
    overseer: &impl Overseer,
) -> Result<(Fate, String)> {
    let Some(tool) = tools.find(&choice.tool) else {
        let names = || functions.iter().map(|function| &function.name);
        let help = near_miss(&choice.tool, names()).map_or_else(
            || format!("The tools are: {}.", some_of(names(), 40)),
            |meant| format!("Did you mean {meant}?"),
        );
        return Ok((Fate::UnknownTool, format!("Error: there is no tool named {}. {help}", choice.tool)));
    };
    let unusable = |why: String| {
        Ok((Fate::InvalidArguments, format!("Error: {why}. You wrote: {}", preview(&choice.arguments, 1000))))
    };
    let arguments = match JsonBuf::parse(if choice.arguments.trim().is_empty() { "{}" } else { &choice.arguments }) {
        // Read as a whole-object argument, so that a repeated key is checked as the server will take it.
        Ok(arguments) if arguments.view().is(Kind::Object) => {
            arguments::build(&[arguments::Word::Object(arguments)], None)?
        }
        Ok(other) => return unusable(format!("the arguments must be an object, not {}", other.view().kind().phrase())),
        Err(error) => return unusable(format!("the arguments are not valid JSON: {error}")),
    };
    // The model knows the tool by the name that it was offered.
    let offered = functions.iter().find(|function| function.tool == choice.tool).map_or(&choice.tool, |one| &one.name);
    let validate = |schema| arguments::validate(offered, schema, arguments.view()).refusal;
    if let Some(refusal) = tool.get("inputSchema").and_then(validate) {
        let faults =
            refusal.evidence.iter().filter(|seen| seen.label == "wrong").map(|seen| format!("\n{}", seen.text));
        return Ok((Fate::InvalidArguments, format!("Error: {refusal}{}", faults.collect::<String>())));
    }
    if limits.is_dry_run {
        return Ok((Fate::NotRun, "The arguments are valid. The call was not run.".to_owned()));
    } else if !overseer.allows(choice).await {
        return Ok((Fate::Refused, "The user refused this call, and it was not run.".to_owned()));
    }
    match client.call(&choice.tool, Some(tool), arguments.view()).await {
        Ok(result) if result.view().flag("isError") => {
            Ok((Fate::Failed, format!("Error: {}", overseer.tell(result.view()))))
        }
        Ok(result) => Ok((Fate::Ran, overseer.tell(result.view()))),
        Err(refusal) if refusal.status() == Status::Refused => Ok((Fate::Failed, format!("Error: {refusal}"))),
        // The tool may have run, and a model that heard of a failure would call it again.
        Err(problem) => Err(problem),
    }
}
