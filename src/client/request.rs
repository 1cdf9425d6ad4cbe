//! One request, from its composition to its result: the retries that a server allows, and its questions.

use std::{borrow::Cow, time::Duration};

use http::{HeaderName, HeaderValue};
use tokio::time::{Instant, sleep_until};

use super::{
    Client, Connection, Exchange, RequestHandler, SendMode, ServerRequest, Timeouts, negotiate::error_in,
    renewal::own_error,
};
use crate::{
    client::{
        oauth::{Attempts, Authorizer},
        transport::{Outgoing, Target, TransportError, daemon},
    },
    protocol::{
        Revision, TASKS_EXTENSION, TransportKind, headers, meta, rpc, shape,
        wire::{Message, RpcError},
    },
    support::{
        json::{Json, JsonBuf, Kind, Object},
        problem::{Code, Problem, Result},
        text::{preview, quoted},
    },
};

/// How often a server may answer one request with `input_required`.
const MAX_ROUNDS: u32 = 32;
/// How the pause grows while a server waits for the user to visit a page, and its bound.
const VISIT_PAUSE: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(5));

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub params: Object,
    /// Members of `_meta` that override ours.
    pub meta: Option<JsonBuf>,
    /// The `Mcp-Param-*` headers.
    pub mirrored: Vec<(HeaderName, HeaderValue)>,
    pub timeouts: Option<Timeouts>,
}

fn client_info() -> Object {
    Object::new().value("name", "mcpcli").value("version", env!("CARGO_PKG_VERSION"))
}

impl Request {
    pub fn new(method: &str, params: Object) -> Self {
        Self { method: method.to_owned(), params, meta: None, mirrored: Vec::new(), timeouts: None }
    }

    /// A request whose params may bring a `_meta` of their own.
    pub fn with_params(method: &str, params: Option<Json<'_>>) -> Self {
        let meta = params.and_then(|params| params.get("_meta")).map(Json::to_buf);
        Self { meta, ..Self::new(method, params.map(Object::from).unwrap_or_default().without("_meta")) }
    }

    pub fn initialize(revision: Revision, host: &dyn RequestHandler) -> Self {
        let params =
            Object::new().value("protocolVersion", revision).object("capabilities", &host.capabilities(revision));
        Self::new("initialize", params.object("clientInfo", &client_info()))
    }

    /// The smallest round trip that the revision has.
    pub fn ping(revision: Revision) -> Self {
        Self::new(if revision.has().handshake { "ping" } else { "server/discover" }, Object::new())
    }

    /// Whether it may be answered with `input_required`.
    fn is_interactive(&self) -> bool {
        matches!(&*self.method, "tools/call" | "resources/read" | "prompts/get")
    }

    /// Whether it only reads, so that sending it twice does no harm. The server may act on an answer that it carries.
    fn is_repeatable(&self) -> bool {
        const READS: [&str; 6] =
            ["ping", "server/discover", "tasks/get", "completion/complete", "resources/read", "prompts/get"];
        let is_later_round = self.params.has("inputResponses") || self.params.has("requestState");
        (self.method.ends_with("/list") || READS.contains(&&*self.method)) && !is_later_round
    }

    /// The frame and headers that the revision wants, under a new id. A notification gets no id.
    pub fn compose(&self, connection: &Connection, revision: Revision, log_level: Option<&str>) -> Outgoing {
        let id = (!self.method.starts_with("notifications/")).then(|| connection.next_id());
        let is_stateless = !revision.has().handshake;
        let mut meta = Object::new().maybe(meta::PROGRESS_TOKEN, id.filter(|_| self.is_interactive()));
        if is_stateless {
            let mut capabilities = connection.host.capabilities(revision);
            if self.method == "tools/call" || self.method.starts_with("tasks/") {
                capabilities = capabilities.object("extensions", &Object::new().text(TASKS_EXTENSION, "{}"));
            }
            meta = meta.value(meta::VERSION, revision).object(meta::CLIENT_INFO, &client_info());
            meta = meta.object(meta::CAPABILITIES, &capabilities).maybe(meta::LOG_LEVEL, log_level);
        }
        let meta = self.meta.iter().fold(meta, |meta, own| meta.merge(own.view()));
        let params = if meta.is_empty() { self.params.clone() } else { self.params.clone().object("_meta", &meta) };
        let message = Message::envelope().maybe("id", id).value("method", &self.method);
        let message = if params.is_empty() { message } else { message.object("params", &params) };

        let mut outgoing = Outgoing { is_stateless, ..connection.outgoing(message.to_text()) };
        if is_stateless && connection.kind() == TransportKind::Http {
            let routing = outgoing.frame.message().map(headers::routing).unwrap_or_default();
            outgoing.headers = routing.into_iter().chain(self.mirrored.clone()).collect();
        }
        outgoing
    }
}

impl Client {
    pub fn compose(&self, request: &Request) -> Outgoing {
        request.compose(&self.connection, self.revision(), self.log_level.lock().as_deref())
    }

    pub fn start(&self, request: &Request) -> Exchange {
        self.send(self.compose(request), request)
    }

    fn send(&self, outgoing: Outgoing, request: &Request) -> Exchange {
        self.connection.start(outgoing, SendMode::Normal, request.timeouts.unwrap_or(self.options.timeouts))
    }

    /// The final result of a request, after any rounds of questions and any task that it became.
    pub async fn request(&self, request: &Request) -> Result<JsonBuf> {
        self.finish(request, self.result(request).await?).await
    }

    /// The same, from the result of the first round. The server has begun, so no failure here may start it anew.
    pub(super) async fn finish(&self, request: &Request, mut result: JsonBuf) -> Result<JsonBuf> {
        for round in 0..MAX_ROUNDS {
            match self.type_of(result.view()).as_deref() {
                Some("task") => return self.follow_task(result.view()).await,
                Some("input_required") => {}
                _ => return Ok(result),
            }
            let (asked_at, mut params) =
                (Instant::now(), request.params.clone().maybe("requestState", result.get("requestState")));
            // With no question, the server only asks to be tried again.
            let mut pause = Duration::from_millis(20) * round;
            if let Some(questions) = result.get("inputRequests") {
                let answers = self.answer_all(questions.members()).await?;
                // To agree to visit a page is not to have done so.
                pause =
                    if agrees_to_visit(&answers) { (VISIT_PAUSE.0 * round).min(VISIT_PAUSE.1) } else { Duration::ZERO };
                params = params.object("inputResponses", &answers);
            }
            if round + 1 < MAX_ROUNDS {
                if !pause.is_zero() {
                    sleep_until(asked_at + pause).await;
                }
                result = self.result(&Request { params, ..request.clone() }).await?;
            }
        }
        Err(Problem::new(Code::Limit, format!("the server still wants input after the limit of {MAX_ROUNDS} rounds"))
            .hint("it probably does not accept the answers; -v shows each round"))
    }

    fn type_of<'a>(&self, result: Json<'a>) -> Option<Cow<'a, str>> {
        (!self.revision().has().handshake).then(|| result.get_str("resultType"))?
    }

    /// Answers `inputRequests`. They have no way to carry an error, so a refusal ends the request.
    pub(super) async fn answer_all<'a>(
        &self,
        questions: impl Iterator<Item = (Cow<'a, str>, Json<'a>)>,
    ) -> Result<Object> {
        let mut answers = Object::new();
        for (key, question) in questions {
            let method = question.get_str("method").unwrap_or_default().into_owned();
            let asked = ServerRequest {
                method: method.clone(),
                params: question.get("params").map(Json::to_buf),
                exchange: None,
            };
            // No roots is as near to a refusal as can be said here.
            let none = |refusal| if method == "roots/list" { Ok(r#"{"roots":[]}"#.to_owned()) } else { Err(refusal) };
            let answer = self.connection.ask(asked).await.or_else(none).map_err(|_| {
                Problem::new(
                    Code::Unanswered,
                    format!("the server cannot go on without an answer to {}", preview(&method, 60)),
                )
            })?;
            answers = answers.text(&key, answer);
        }
        Ok(answers)
    }

    /// The result of one round.
    pub async fn result(&self, request: &Request) -> Result<JsonBuf> {
        let reply = self.reply(request, |_| {}).await?;
        if let Some(error) = reply.error() {
            return Err(rpc::problem(&request.method, error));
        }
        let result = reply.result().filter(|result| result.is(Kind::Object)).ok_or_else(|| {
            Problem::new(Code::BadMessage, format!("the reply to {} has no result object", request.method))
                .with_evidence("reply", preview(reply.json.view().text(), 200))
        })?;
        let is_defined = |kind: &str| match kind {
            "input_required" => request.is_interactive(),
            "task" => request.method == "tools/call",
            other => other == "complete",
        };
        if let Some(kind) = self.type_of(result).filter(|kind| !is_defined(kind)) {
            let message = format!(
                "the {} result has the resultType {}, which is not defined for it",
                request.method,
                quoted(&kind)
            );
            return Err(Problem::new(Code::BadMessage, message));
        }
        self.trace().defects(shape::of_result(self.revision(), &request.method, result, shape::SOME));
        Ok(result.to_buf())
    }

    /// The reply to a request. It is sent again only when the server has said that it did not run it.
    pub async fn reply(&self, request: &Request, mut on_start: impl FnMut(&Exchange)) -> Result<Message> {
        let (mut may_renew, mut may_repeat) = (true, true);
        let mut attempts = Attempts::default();
        loop {
            if let Some(ended) = self.connection.ended() {
                return Err(ended.clone());
            }
            if let Some(authorizer) = &self.authorizer {
                authorizer.keep_fresh().await;
            }
            let outgoing = self.compose(request);
            if let Some(defect) = outgoing.frame.unreadable() {
                return Err(Problem::new(Code::BadArguments, format!("the request was not sent: {}", defect.evidence))
                    .hint("flatten the value"));
            }
            let sent = outgoing.frame.message().cloned();
            let outcome = {
                let mut exchange = self.send(outgoing, request);
                on_start(&exchange);
                exchange.reply().await
            };
            let is_version_refused = error_in(&outcome).is_some_and(|error| self.offers_our_version(error));
            match outcome {
                _ if is_version_refused && std::mem::take(&mut may_repeat) => {}
                Ok(reply) => {
                    sent.filter(|_| reply.error().is_none()).inspect(|sent| self.note_accepted(sent));
                    let relayed = reply
                        .error()
                        .and_then(RpcError::data)
                        .and_then(|data| data.get(daemon::PROBLEM))
                        .filter(|_| matches!(self.target, Target::Kept(_)));
                    return relayed.and_then(Problem::from_json).map_or(Ok(reply), Err);
                }
                Err(TransportError::Http(refusal))
                    if let Some(authorizer) = self.authorizer.as_ref().filter(|_| Authorizer::concerns(&refusal)) =>
                {
                    Box::pin(authorizer.recover(&refusal, &mut attempts)).await?;
                    // Another token may be shown other things.
                    self.lists.forget();
                }
                Err(TransportError::Http(refusal)) if self.has_lost_session(&refusal).await => {
                    if !std::mem::take(&mut may_renew) {
                        let message = format!(
                            "{}: a new session was lost at once too, probably to replicas that do not share sessions",
                            refusal.headline()
                        );
                        return Err(Problem::new(Code::SessionLost, message)
                            .with_all_evidence(refusal.explain().evidence.clone()));
                    }
                    Box::pin(self.renew_session(&refusal)).await?;
                    if request.params.has("cursor") {
                        return Err(Problem::new(Code::SessionLost, "the session has ended, and its cursors with it"));
                    }
                }
                // Our session is alive, so the error is about another.
                Err(TransportError::Http(refusal))
                    if refusal.may_be_lost_session()
                        && let Some(reply) = own_error(&refusal).cloned() =>
                {
                    return Ok(reply);
                }
                Err(failure)
                    if failure.code() == Some(Code::ConnectionLost)
                        && request.is_repeatable()
                        && std::mem::take(&mut may_repeat) => {}
                Err(failure) => return Err(with_doubt(request, failure.into())),
            }
        }
    }

    fn offers_our_version(&self, error: RpcError<'_>) -> bool {
        let is_ours = |version: Json| version.plain() == self.revision().date();
        error.code() == Some(rpc::UNSUPPORTED_VERSION)
            && error.data().is_some_and(|data| data.items("supported").any(is_ours))
    }

    pub async fn set_log_level(&self, level: &str) -> Result<()> {
        if self.revision().has().handshake {
            self.result(&Request::new("logging/setLevel", Object::new().value("level", level))).await?;
        }
        *self.log_level.lock() = Some(level.to_owned());
        Ok(())
    }

    pub async fn ping(&self) -> Result<()> {
        self.result(&Request::ping(self.revision())).await.map(drop)
    }
}

fn agrees_to_visit(answers: &Object) -> bool {
    let is_bare_yes = |answer: Json| {
        answer.get_str("action").is_some_and(|action| action == "accept") && answer.get("content").is_none()
    };
    JsonBuf::parse(answers.to_text())
        .is_ok_and(|answers| answers.view().members().any(|(_, answer)| is_bare_yes(answer)))
}

/// Says of a call that was sent and not answered that it may have run.
fn with_doubt(request: &Request, problem: Problem) -> Problem {
    use Code::*;
    let is_unknown = matches!(
        problem.code,
        ConnectionLost
            | ServerExited
            | Timeout
            | Buffered
            | Limit
            | BadMessage
            | Gateway
            | ServerError
            | NotMcp
            | HttpStatus
    );
    match is_unknown && request.method == "tools/call" {
        true => problem
            .with_evidence("call", "it was sent and not answered, so the tool may have run; it was not sent again"),
        false => problem,
    }
}
