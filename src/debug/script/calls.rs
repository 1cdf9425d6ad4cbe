//! Follows each recorded call to its end, through rounds of input and tasks.
//!
//! The turns of all connections are read as one sequence, since a server without sessions may be asked for the next
//! round, or about a task, on another connection.

use std::collections::HashMap;

use super::answers::Answers;
use crate::{
    protocol::{
        transcript::{Conversation, ServerMessage, Turn},
        wire::{Message, Role},
    },
    support::json::Json,
    verify::test::{generate::End, traffic::runs_a_handler},
};

const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
/// How many of the calls before a question are considered as its cause.
const MAX_RIVALS: usize = 64;

pub struct RecordedCall<'a> {
    /// Its conversation's index.
    pub connection: usize,
    /// That of its first round.
    pub request: &'a Message,
    pub last_round: &'a Turn,
    pub answers: Answers,
    pub is_cancelled: bool,
    /// The final result, or the error object.
    outcome: Option<Result<Json<'a>, Json<'a>>>,
}

impl RecordedCall<'_> {
    pub fn end(&self) -> Option<End> {
        match self.outcome? {
            Ok(result) => Some(End::Result(result.to_buf())),
            Err(error) => Some(End::Error(error.to_buf())),
        }
    }
}

/// The calls, reads and prompts, in the order in which they were begun.
pub fn recorded_calls(conversations: &[Conversation]) -> Vec<RecordedCall<'_>> {
    let mut steps = Vec::new();
    for (connection, conversation) in conversations.iter().enumerate() {
        steps.extend(steps_of(connection, conversation));
    }
    steps.sort_by_key(|step| step.turn.at);
    let mut follower = Follower::default();
    for step in &steps {
        follower.add(step);
    }
    follower.calls
}

/// A message from the host.
struct Step<'a> {
    connection: usize,
    turn: &'a Turn,
    message: &'a Message,
    /// If it is a response, the server's request.
    question: Option<Question<'a>>,
}

#[derive(Clone, Copy)]
struct Question<'a> {
    received: &'a ServerMessage,
    /// The turn during which it was asked.
    cause: Option<&'a Turn>,
}

fn steps_of(connection: usize, conversation: &Conversation) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    let mut requests =
        conversation.server_messages.iter().filter(|received| received.message.role == Role::Request).peekable();
    let mut open_questions = HashMap::new();
    for turn in &conversation.turns {
        let Some(message) = &turn.message else { continue };
        while let Some(received) = requests.next_if(|received| received.position < turn.sent) {
            let cause = received.turn.and_then(|index| conversation.turns.get(index));
            open_questions.insert(received.message.normalized_id(), Question { received, cause });
        }
        let question =
            if message.role == Role::Response { open_questions.remove(&message.normalized_id()) } else { None };
        steps.push(Step { connection, turn, message, question });
    }
    steps
}

/// What the rounds of one call have in common.
#[derive(PartialEq, Eq, Hash)]
struct RoundKey {
    method: String,
    subject: String,
    arguments: Option<String>,
}

impl RoundKey {
    fn of(request: &Message) -> Self {
        Self {
            method: request.method().into_owned(),
            subject: request.subject().unwrap_or_default().into_owned(),
            arguments: request.param("arguments").map(Json::canonical),
        }
    }
}

/// Calls are named by their index.
#[derive(Default)]
struct Follower<'a> {
    calls: Vec<RecordedCall<'a>>,
    /// By the connection and id of any request that was sent for it.
    by_request: HashMap<(usize, Option<String>), usize>,
    by_task: HashMap<String, usize>,
    awaiting_input: HashMap<RoundKey, Vec<usize>>,
    /// The `inputRequests` that each call was last given.
    input_requests: HashMap<usize, Json<'a>>,
}

impl<'a> Follower<'a> {
    fn add(&mut self, step: &Step<'a>) {
        if let Some(question) = step.question {
            self.add_response(step, question);
        } else if let Some(id) = step.message.cancelled_id() {
            self.add_cancellation(step, id);
        } else if step.turn.is_request() && runs_a_handler(step.message) {
            self.add_round(step);
        } else if step.turn.is_request() {
            self.add_task_request(step);
        }
    }

    fn add_round(&mut self, step: &Step<'a>) {
        let index = self.continued_call(step.message).unwrap_or_else(|| self.start_call(step));
        self.by_request.insert((step.connection, step.message.normalized_id()), index);
        self.add_input_responses(index, step.message);
        self.calls[index].last_round = step.turn;
        let Some(result) = step.turn.result() else {
            self.calls[index].outcome = outcome_of(step.turn);
            return;
        };
        if let Some(task_id) = created_task(step.message, result) {
            self.by_task.insert(task_id.plain().into_owned(), index);
        } else if result.get_str("resultType").as_deref() == Some("input_required") {
            self.add_input_requests(index, result);
            self.awaiting_input.entry(RoundKey::of(step.message)).or_default().push(index);
        } else {
            self.calls[index].outcome = Some(Ok(result));
        }
    }

    /// The call whose next round this request is. An older one with the same arguments may have been given up.
    fn continued_call(&mut self, request: &Message) -> Option<usize> {
        request.param("inputResponses").or(request.param("requestState"))?;
        self.awaiting_input.get_mut(&RoundKey::of(request))?.pop()
    }

    fn start_call(&mut self, step: &Step<'a>) -> usize {
        self.calls.push(RecordedCall {
            connection: step.connection,
            request: step.message,
            last_round: step.turn,
            answers: Answers::default(),
            is_cancelled: false,
            outcome: None,
        });
        self.calls.len() - 1
    }

    fn add_task_request(&mut self, step: &Step<'a>) {
        let Some(index) = self.call_of_task(step.message.param("taskId")) else { return };
        self.by_request.insert((step.connection, step.message.normalized_id()), index);
        if self.calls[index].outcome.is_some() {
            return;
        }
        match (&*step.message.method(), step.turn.result()) {
            ("tasks/result", _) => self.calls[index].outcome = outcome_of(step.turn),
            ("tasks/update", _) => self.add_input_responses(index, step.message),
            ("tasks/cancel", Some(_)) => self.calls[index].is_cancelled = true,
            ("tasks/get", Some(state)) => {
                self.add_input_requests(index, state);
                self.calls[index].outcome = state.get("result").map(Ok).or(state.get("error").map(Err));
            }
            _ => {}
        }
    }

    fn call_of_task(&self, task_id: Option<Json<'_>>) -> Option<usize> {
        self.by_task.get(&*task_id?.plain()).copied()
    }

    fn add_input_requests(&mut self, index: usize, result: Json<'a>) {
        if let Some(requests) = result.get("inputRequests") {
            self.input_requests.insert(index, requests);
        }
    }

    fn add_input_responses(&mut self, index: usize, request: &Message) {
        let (Some(asked), Some(responses)) = (self.input_requests.get(&index), request.param("inputResponses")) else {
            return;
        };
        for (key, response) in responses.members() {
            let Some(question) = asked.get(&key) else { continue };
            let method = question.get_str("method").unwrap_or_default();
            self.calls[index].answers.add(&method, question.get("params"), response);
        }
    }

    /// Some servers answer a cancelled request, with an error that is no verdict on the call.
    fn add_cancellation(&mut self, step: &Step<'a>, id: Json<'_>) {
        let Some(&index) = self.by_request.get(&(step.connection, Some(Message::normalize_id(id)))) else { return };
        let call = &mut self.calls[index];
        call.is_cancelled |= call.last_round.is_open_at(step.turn.sent);
    }

    fn add_response(&mut self, step: &Step<'a>, question: Question<'a>) {
        let Some(response) = step.message.result() else { return };
        let asked = &question.received.message;
        let of_task = self.call_of_task(asked.meta(RELATED_TASK).and_then(|task| task.get("taskId")));
        let cause = question.cause.and_then(|turn| turn.message.as_ref());
        let of_cause =
            cause.and_then(|request| self.by_request.get(&(step.connection, request.normalized_id())).copied());
        let open_calls = self.open_calls(step.connection, question.received.position);
        let Some(index) = of_task.or(of_cause).or(open_calls.first().copied()) else { return };
        let answers = &mut self.calls[index].answers;
        answers.add(&asked.method(), asked.params(), response);
        answers.is_presumed |= of_task.is_none() && !question.received.is_tied && open_calls.len() > 1;
    }

    /// The calls that were open at a position of a conversation, the newest first.
    fn open_calls(&self, connection: usize, position: usize) -> Vec<usize> {
        let newest = self.calls.iter().enumerate().rev().take(MAX_RIVALS);
        let open = newest.filter(|(_, call)| call.connection == connection && call.last_round.is_open_at(position));
        open.map(|(index, _)| index).collect()
    }
}

fn outcome_of(turn: &Turn) -> Option<Result<Json<'_>, Json<'_>>> {
    match turn.result() {
        Some(result) => Some(Ok(result)),
        None => Some(Err(turn.reply.as_ref()?.error()?.0)),
    }
}

/// The id of the task that a result announces: one of the 2026 extension, or one that a 2025-11-25 host asked for.
fn created_task<'a>(request: &Message, result: Json<'a>) -> Option<Json<'a>> {
    if result.get_str("resultType").as_deref() == Some("task") {
        return result.get("taskId");
    }
    request.param("task")?;
    result.at(&["task", "taskId"])
}
