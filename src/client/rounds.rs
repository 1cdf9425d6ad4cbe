//! From a request's first result to its last. Under 2026-07-28 a server may answer `input_required`, and is then sent
//! the request again with the answers; or it may turn a call into a task.

use std::{borrow::Cow, time::Duration};

use tokio::time::{Instant, sleep_until};

use super::{Client, Request, ServerRequest};
use crate::support::{
    json::{Json, JsonBuf, Object},
    problem::{Code, Problem, Result},
    text::preview,
};

/// How often a server may answer one request with `input_required`.
const MAX_ROUNDS: u32 = 32;
/// How much longer each pause is when a server asks nothing, and only wants to be tried again.
const RETRY_PAUSE_STEP: Duration = Duration::from_millis(20);
/// How much longer each pause is while a server waits for the user to visit a page.
const VISIT_PAUSE_STEP: Duration = Duration::from_secs(1);
const MAX_VISIT_PAUSE: Duration = Duration::from_secs(5);

/// The next round of a request.
struct Round {
    request: Request,
    /// The least time between the server's asking and this round.
    pause: Duration,
}

impl Client {
    /// The final result of a request, after any rounds of input and any task that it became.
    pub async fn request(&self, request: &Request) -> Result<JsonBuf> {
        self.finish(request, self.result(request).await?).await
    }

    /// The same, from the result of the first round. The server has begun, so no failure here may start it anew.
    pub(super) async fn finish(&self, request: &Request, mut result: JsonBuf) -> Result<JsonBuf> {
        let mut rounds_done = 0;
        loop {
            match self.result_type(result.view()).as_deref() {
                Some("task") => return self.follow_task(result.view()).await,
                Some("input_required") => {}
                _ => return Ok(result),
            }
            let asked_at = Instant::now();
            let next = self.next_round(request, result.view(), rounds_done).await?;
            rounds_done += 1;
            if rounds_done == MAX_ROUNDS {
                let message = format!("the server still wants input after the limit of {MAX_ROUNDS} rounds");
                let hint = "it probably does not accept the answers; -v shows each round";
                return Err(Problem::new(Code::Limit, message).hint(hint));
            }
            if !next.pause.is_zero() {
                sleep_until(asked_at + next.pause).await;
            }
            result = self.result(&next.request).await?;
        }
    }

    async fn next_round(&self, first: &Request, result: Json<'_>, rounds_done: u32) -> Result<Round> {
        let mut request = first.clone();
        request.params = request.params.maybe("requestState", result.get("requestState"));
        let Some(input_requests) = result.get("inputRequests") else {
            return Ok(Round { request, pause: RETRY_PAUSE_STEP * rounds_done });
        };
        let answers = self.answer_all(input_requests.members()).await?;
        request.params = request.params.object("inputResponses", &answers);
        // To agree to visit a page is not to have done so.
        let pause = if agrees_to_visit(&answers) {
            (VISIT_PAUSE_STEP * rounds_done).min(MAX_VISIT_PAUSE)
        } else {
            Duration::ZERO
        };
        Ok(Round { request, pause })
    }

    /// The `resultType` of a result, in the revisions that have one.
    pub(super) fn result_type<'a>(&self, result: Json<'a>) -> Option<Cow<'a, str>> {
        if self.revision().has().result_types { result.get_str("resultType") } else { None }
    }

    /// Answers `inputRequests`. `inputResponses` cannot carry an error, so one ends the request.
    pub(super) async fn answer_all<'a>(
        &self,
        input_requests: impl Iterator<Item = (Cow<'a, str>, Json<'a>)>,
    ) -> Result<Object> {
        let mut answers = Object::new();
        for (key, input_request) in input_requests {
            let method = input_request.get_str("method").unwrap_or_default().into_owned();
            let params = input_request.get("params").map(Json::to_buf);
            let request = ServerRequest { method: method.clone(), params, exchange: None };
            let answer = match self.connection.ask_handler(request).await {
                Ok(result) => result,
                // An empty list is the only way to decline here.
                Err(_) if method == "roots/list" => r#"{"roots":[]}"#.to_owned(),
                Err(_) => {
                    let message = format!("the server cannot go on without an answer to {}", preview(&method, 60));
                    return Err(Problem::new(Code::Unanswered, message));
                }
            };
            answers = answers.text(&key, answer);
        }
        Ok(answers)
    }
}

/// Whether one of the answers accepts a URL elicitation, which unlike a form has no content.
fn agrees_to_visit(answers: &Object) -> bool {
    let Ok(answers) = JsonBuf::parse(answers.to_text()) else { return false };
    answers.view().members().any(|(_, answer)| {
        answer.get_str("action").is_some_and(|action| action == "accept") && answer.get("content").is_none()
    })
}
