//! One request, from its composition to its result: the retries that a server allows, and its questions.

use http::{HeaderName, HeaderValue, StatusCode};

use super::{
    Client, Connection, Exchange, Host, Manner, Question, Timeouts,
    greet::{Greeting, error_in},
};
use crate::{
    auth::{Attempts, Authorizer},
    diagnostic::{Code, Problem, Result},
    json::{Json, JsonBuf, Kind, Object},
    protocol::{Revision, TASKS_EXTENSION, TransportKind, headers, meta, rpc, shape},
    text::{preview, quoted},
    transport::{Failure, Outgoing, Target, Transport, http::Refusal, kept},
    wire::{DefectKind, Message, RpcError},
};

/// How often a server may answer one request with `input_required`.
const MOST_ROUNDS: usize = 32;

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

    pub fn initialize(revision: Revision, host: &dyn Host) -> Self {
        let params =
            Object::new().value("protocolVersion", revision).object("capabilities", &host.capabilities(revision));
        Self::new("initialize", params.object("clientInfo", &client_info()))
    }

    /// The smallest round trip that the revision has.
    pub fn ping(revision: Revision) -> Self {
        Self::new(if revision.has().handshake { "ping" } else { "server/discover" }, Object::new())
    }

    /// Whether it only reads the protocol's own state, so that sending it twice does no harm.
    fn is_repeatable(&self) -> bool {
        self.method.ends_with("/list")
            || matches!(&*self.method, "ping" | "server/discover" | "tasks/get" | "completion/complete")
    }

    /// The frame and headers that the revision wants, under a new id. A notification gets no id.
    pub fn compose(&self, connection: &Connection, revision: Revision, log_level: Option<&str>) -> Outgoing {
        let id = (!self.method.starts_with("notifications/")).then(|| connection.next_id());
        let is_stateless = !revision.has().handshake;
        let reports_progress = matches!(&*self.method, "tools/call" | "resources/read" | "prompts/get");
        let mut meta = Object::new().maybe(meta::PROGRESS_TOKEN, id.filter(|_| reports_progress));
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
        self.connection.start(outgoing, Manner::Polite, request.timeouts.unwrap_or(self.options.timeouts))
    }

    /// The final result of a request, after any rounds of questions and any task that it became.
    pub async fn request(&self, request: &Request) -> Result<JsonBuf> {
        self.finish(request, self.result(request).await?).await
    }

    /// The same, from the result of the first round. The server has begun, so no failure here may start it anew.
    pub(super) async fn finish(&self, request: &Request, mut result: JsonBuf) -> Result<JsonBuf> {
        for round in 0..MOST_ROUNDS {
            match result.view().get_str("resultType").filter(|_| !self.revision().has().handshake).as_deref() {
                None | Some("complete") => return Ok(result),
                Some("task") => return self.follow_task(result.view()).await,
                Some("input_required") => {
                    let mut params = request.params.clone().maybe("requestState", result.get("requestState"));
                    match result.get("inputRequests") {
                        Some(questions) => {
                            params = params.object("inputResponses", &self.answer_all(questions.members()).await?)
                        }
                        // The server only asks to be tried again, so give it a moment.
                        None => tokio::time::sleep(std::time::Duration::from_millis(20 * round as u64)).await,
                    }
                    if round + 1 < MOST_ROUNDS {
                        result = self.result(&Request { params, ..request.clone() }).await?;
                    }
                }
                Some(other) => {
                    let message = format!(
                        "the {} result has the resultType {}, which is not defined",
                        request.method,
                        quoted(other)
                    );
                    return Err(Problem::new(Code::BadMessage, message));
                }
            }
        }
        Err(Problem::new(Code::Limit, format!("the server still wants input after the limit of {MOST_ROUNDS} rounds"))
            .hint("it probably does not accept the answers; -v shows each round"))
    }

    /// Answers `inputRequests`. They have no way to carry an error, so a refusal ends the request.
    pub(super) async fn answer_all<'a>(
        &self,
        questions: impl Iterator<Item = (std::borrow::Cow<'a, str>, Json<'a>)>,
    ) -> Result<Object> {
        let mut answers = Object::new();
        for (key, question) in questions {
            let method = question.get_str("method").unwrap_or_default().into_owned();
            let asked =
                Question { method: method.clone(), params: question.get("params").map(Json::to_buf), exchange: None };
            let answer = self.connection.ask(asked).await.map_err(|_| {
                Problem::new(
                    Code::Unanswered,
                    format!("the server cannot go on without an answer to {}", preview(method, 60)),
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
                .saw("reply", preview(reply.json.view().text(), 200))
        })?;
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
            let outcome = {
                let mut exchange = self.send(outgoing, request);
                on_start(&exchange);
                exchange.reply().await
            };
            let is_version_refused = error_in(&outcome).is_some_and(|error| self.offers_our_version(error));
            match outcome {
                _ if is_version_refused && std::mem::take(&mut may_repeat) => {}
                Ok(reply) => {
                    let relayed = reply
                        .error()
                        .and_then(RpcError::data)
                        .and_then(|data| data.get(kept::PROBLEM))
                        .filter(|_| matches!(self.target, Target::Kept(_)));
                    return relayed.and_then(Problem::from_json).map_or(Ok(reply), Err);
                }
                Err(Failure::Refused(refusal))
                    if let Some(authorizer) = self.authorizer.as_ref().filter(|_| Authorizer::concerns(&refusal)) =>
                {
                    Box::pin(authorizer.recover(&refusal, &mut attempts)).await?;
                }
                Err(Failure::Refused(refusal)) if self.has_lost_session(&refusal).await => {
                    if !std::mem::take(&mut may_renew) {
                        let message = format!(
                            "{}: a new session was lost at once too, probably to replicas that do not share sessions",
                            refusal.headline()
                        );
                        return Err(
                            Problem::new(Code::SessionLost, message).saw_all(refusal.explain().evidence.clone())
                        );
                    }
                    Box::pin(self.renew_session(&refusal)).await?;
                }
                // Our session is alive, so the error is about another.
                Err(Failure::Refused(refusal))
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

    /// A bare 404 says so. Anything less clear could come from a tool that has run, so a ping must confirm it.
    async fn has_lost_session(&self, refusal: &Refusal) -> bool {
        if !refusal.may_be_lost_session() {
            return false;
        }
        let is_clear = refusal.status() == 404
            && (refusal.error().is_none()
                || (refusal.mentions(&["session not found"]) && own_error(refusal).is_none()));
        let mut ping = self.compose(&Request::ping(self.revision()));
        ping.edits.push((headers::SESSION, refusal.request.headers.get(headers::SESSION).cloned()));
        is_clear || {
            let outcome = self.connection.start(ping, Manner::Probe, self.options.timeouts).reply().await;
            outcome.is_err_and(|failure| {
                failure.refusal().is_some_and(|again| again.status() == refusal.status() && again.may_be_lost_session())
            })
        }
    }

    async fn renew_session(&self, refusal: &Refusal) -> Result<()> {
        let _alone = self.renewing.lock().await;
        let Transport::Http(http) = &self.connection.transport else { return Ok(()) };
        if http.session().as_ref() != refusal.request.headers.get(headers::SESSION) {
            return Ok(());
        }
        if refusal.head.status != StatusCode::NOT_FOUND {
            self.trace().defect(
                DefectKind::DeadSessionStatus,
                format!("a session that has ended was answered with {}", refusal.head.status),
            );
        }
        self.trace().note("the session has ended; starting a new one");
        let greeting = Greeting { connection: &self.connection, options: &self.options, stops_at_challenge: false };
        greeting.shake_hands(self.revision(), None).await?;
        let level = self.log_level.lock().clone();
        if let Some(level) = level {
            let _ = self.start(&Request::new("logging/setLevel", Object::new().value("level", level))).reply().await;
        }
        if http.has_listened() {
            http.listen().await;
        }
        Ok(())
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

/// Our ids are numbers. An error that carries one may be the tool's, about a session of its own.
fn own_error(refusal: &Refusal) -> Option<&Message> {
    refusal.message.as_ref().filter(|reply| reply.error().is_some() && reply.id().is_some_and(Json::is_integer))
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
        true => problem.saw("call", "it was sent and not answered, so the tool may have run; it was not sent again"),
        false => problem,
    }
}
