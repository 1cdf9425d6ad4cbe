//! Sends a request and gets its reply. It is sent again only when the server has said that it did not run it, or
//! when it only reads.

use super::{
    Client, Exchange, Request, SendMode,
    oauth::{Attempts, Authorizer},
    renewal::handler_error,
    transport::{Outgoing, Target, TransportError, daemon, http::HttpError},
};
use crate::{
    protocol::{
        failure, reading, rpc,
        wire::{Message, RpcError},
    },
    support::{
        json::{Json, JsonBuf, Kind, Object},
        problem::{Code, Problem, Result},
        text::{preview, quoted},
    },
};

/// The retries that one request has used.
#[derive(Default)]
struct Retries {
    has_renewed: bool,
    has_repeated: bool,
    logins: Attempts,
}

/// What follows one attempt at a request, unless it is a problem.
enum Next {
    Finish(Message),
    Retry,
}

impl Client {
    pub fn compose(&self, request: &Request) -> Outgoing {
        request.compose(&self.connection, self.revision(), self.session_state.lock().log_level.as_deref())
    }

    /// Sends a request or notification once, with no retries.
    pub fn start(&self, request: &Request) -> Exchange {
        self.start_composed(self.compose(request), request)
    }

    fn start_composed(&self, outgoing: Outgoing, request: &Request) -> Exchange {
        self.connection.start(outgoing, SendMode::Normal, request.timeouts.unwrap_or(self.timeouts()))
    }

    /// The result of one round of a request, as the server meant it. An error in the reply becomes a problem.
    pub async fn result(&self, request: &Request) -> Result<JsonBuf> {
        let outcome = self.reply(request, |_| {}).await.and_then(|reply| self.read_result(request, &reply));
        outcome.map_err(|problem| self.with_suspects(request, problem))
    }

    fn read_result(&self, request: &Request, reply: &Message) -> Result<JsonBuf> {
        let method = &request.method;
        if let Some(error) = reply.error() {
            return Err(rpc::problem(method, error));
        }
        let Some(result) = reply.result().filter(|result| result.is(Kind::Object)) else {
            let problem = Problem::new(Code::BadMessage, format!("the reply to {method} has no result object"));
            return Err(problem.with_evidence("reply", preview(reply.json.view().text(), 200)));
        };
        let reading = reading::of_result(self.revision(), method, result);
        if let Some(kind) = self.result_type(reading.json.view()).filter(|kind| !allows_result_type(request, kind)) {
            let message =
                format!("the {method} result has the resultType {}, which is not defined for it", quoted(&kind));
            return Err(Problem::new(Code::BadMessage, message));
        }
        let is_misshapen = !reading.defects.is_empty();
        self.trace().defects(reading.defects);
        // A tool's failure is a result, and a task has an `error` of its own.
        let may_hold_error = method == "tools/call" || method.starts_with("tasks/");
        if is_misshapen
            && !may_hold_error
            && let Some(error) = failure::inner_error(result)
        {
            return Err(rpc::problem(method, RpcError(error)));
        }
        Ok(reading.json)
    }

    /// The reply to a request, as it was sent. `on_start` sees the exchange of each attempt.
    pub async fn reply(&self, request: &Request, mut on_start: impl FnMut(&Exchange)) -> Result<Message> {
        let outcome = self.send_until_settled(request, &mut on_start).await;
        if let Some(error) = self.capability_error(request, &outcome)
            && let Some(reply) = Box::pin(self.reply_with_fewer_capabilities(request, &error, &mut on_start)).await
        {
            return Ok(reply);
        }
        outcome
    }

    pub(super) async fn send_until_settled(
        &self,
        request: &Request,
        on_start: &mut impl FnMut(&Exchange),
    ) -> Result<Message> {
        let mut retries = Retries::default();
        loop {
            let outgoing = self.prepare(request).await?;
            let sent = outgoing.frame.clone();
            let mut exchange = self.start_composed(outgoing, request);
            on_start(&exchange);
            let outcome = exchange.reply().await;
            drop(exchange);

            if let Next::Finish(reply) = self.judge_attempt(request, outcome, &mut retries).await? {
                if let (Some(accepted), None) = (sent.message(), reply.error()) {
                    self.note_accepted(accepted);
                }
                return Ok(reply);
            }
        }
    }

    /// Makes sure that the connection, the token and the session are fit for a request, and composes it.
    async fn prepare(&self, request: &Request) -> Result<Outgoing> {
        if let Some(problem) = self.connection.ended() {
            return Err(problem.clone());
        }
        if let Some(authorizer) = &self.authorizer {
            authorizer.keep_fresh().await;
        }
        self.await_session().await?;
        let outgoing = self.compose(request);
        if let Some(defect) = outgoing.frame.unreadable() {
            let problem = Problem::new(Code::BadArguments, "the request was not sent").because(&defect.evidence);
            return Err(problem.hint("flatten the value"));
        }
        Ok(outgoing)
    }

    async fn judge_attempt(
        &self,
        request: &Request,
        outcome: Result<Message, TransportError>,
        retries: &mut Retries,
    ) -> Result<Next> {
        if !retries.has_repeated && self.may_repeat(request, &outcome) {
            retries.has_repeated = true;
            return Ok(Next::Retry);
        }
        match outcome {
            Ok(reply) => match self.relayed_problem(&reply) {
                Some(problem) => Err(problem),
                None => Ok(Next::Finish(reply)),
            },
            Err(TransportError::Http(error)) => Box::pin(self.recover(request, &error, retries)).await,
            Err(error) => Err(with_doubt(request, error.into())),
        }
    }

    /// Whether the same request is worth sending once more, with nothing changed.
    fn may_repeat(&self, request: &Request, outcome: &Result<Message, TransportError>) -> bool {
        match outcome {
            Ok(reply) => self.offers_our_version(reply.error()),
            Err(TransportError::Http(error)) => self.offers_our_version(error.error()),
            Err(error) => error.code() == Some(Code::ConnectionLost) && request.is_repeatable(),
        }
    }

    /// Whether an error refuses our version and lists it as supported, as replicas may during an upgrade.
    fn offers_our_version(&self, error: Option<RpcError<'_>>) -> bool {
        let Some(error) = error.filter(|error| error.code() == Some(rpc::UNSUPPORTED_VERSION)) else { return false };
        let is_ours = |version: Json| version.plain() == self.revision().date();
        error.data().is_some_and(|data| data.items("supported").any(is_ours))
    }

    /// Gets a new token or a new session, if the HTTP error asks for one.
    async fn recover(&self, request: &Request, error: &HttpError, retries: &mut Retries) -> Result<Next> {
        if let Some(authorizer) = &self.authorizer
            && Authorizer::concerns(error)
        {
            authorizer.recover(error, &mut retries.logins).await?;
            // Another token may be shown other things.
            self.connection.lists.forget_all();
            return Ok(Next::Retry);
        }
        if self.has_lost_session(error).await {
            if retries.has_renewed && !self.give_up_broken_stream() {
                return Err(Problem::new(Code::SessionLost, error.headline())
                    .because("a new session was lost at once too, probably to replicas that do not share sessions")
                    .with_all_evidence(error.explain().evidence.clone()));
            }
            retries.has_renewed = true;
            self.renew_session(error).await?;
            if request.params.has("cursor") {
                return Err(Problem::new(Code::SessionLost, "the session has ended, and its cursors with it"));
            }
            return Ok(Next::Retry);
        }
        match handler_error(error) {
            // Our session is alive, so the error is about some other session.
            Some(reply) if error.may_be_lost_session() => Ok(Next::Finish(reply.clone())),
            _ => Err(with_doubt(request, error.explain())),
        }
    }

    /// The problem that a daemon had with a request, which it sends inside an error.
    fn relayed_problem(&self, reply: &Message) -> Option<Problem> {
        if !matches!(self.target, Target::Kept(_)) {
            return None;
        }
        Problem::from_json(reply.error()?.data()?.get(daemon::PROBLEM)?)
    }

    pub async fn set_log_level(&self, level: &str) -> Result<()> {
        if self.revision().has().set_level {
            self.result(&Request::new("logging/setLevel", Object::new().value("level", level))).await?;
        }
        self.session_state.lock().log_level = Some(level.to_owned());
        Ok(())
    }

    pub async fn ping(&self) -> Result<()> {
        self.result(&Request::ping(self.revision())).await.map(drop)
    }
}

fn allows_result_type(request: &Request, result_type: &str) -> bool {
    match result_type {
        "complete" => true,
        "input_required" => request.is_interactive(),
        "task" => request.method == "tools/call",
        _ => false,
    }
}

/// Says of a call that was sent and not answered that it may have run.
fn with_doubt(request: &Request, problem: Problem) -> Problem {
    use Code::*;
    let is_unanswered = matches!(problem.code, ConnectionLost | ServerExited | Timeout | Buffered);
    let is_unclear = matches!(problem.code, Limit | BadMessage | Gateway | ServerError | NotMcp | HttpStatus);
    if request.method == "tools/call" && (is_unanswered || is_unclear) {
        let doubt = "it was sent and not answered, so the tool may have run; it was not sent again";
        return problem.with_evidence("call", doubt);
    }
    problem
}
