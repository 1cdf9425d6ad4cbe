//! The opening of a connection: probe with `server/discover`, and fall back to `initialize`.

use std::{sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};

use super::{Connection, Exchange, Options, Request, SendMode, connect_error::ConnectError};
use crate::{
    client::transport::{Transport, TransportError},
    protocol::{
        Revision,
        negotiate::{self, Identity},
        rpc, shape,
        wire::{DefectKind, Message, RpcError},
    },
    support::{
        json::Object,
        problem::{Code, Problem, Result},
    },
};

/// How long a probe that has reached the server may go unanswered before `initialize` joins it.
const STDIO_TIMEOUT: Duration = Duration::from_millis(400);
const HTTP_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long the second of the two answers may lag behind the first.
const LAG: Duration = Duration::from_secs(1);

const MAX_ANNOUNCEMENTS: usize = 4;

type Outcome = Result<Message, TransportError>;

pub(super) struct Greeting<'a> {
    pub connection: &'a Arc<Connection>,
    pub options: &'a Options,
    /// Stop at a Bearer challenge, because the caller can authorize.
    pub stops_at_challenge: bool,
}

impl Greeting<'_> {
    pub async fn run(&self, probes: bool) -> Result<Identity, ConnectError> {
        let pinned = self.options.protocol;
        let first = pinned.filter(|pin| pin.has().handshake).unwrap_or(Revision::NEWEST_WITH_HANDSHAKE);
        if !probes {
            return Ok(self.shake_hands(first, None).await?);
        }
        let (mut probe, mut handshake) = self.race(first).await;
        if handshake.as_ref().is_some_and(succeeded) {
            return Ok(self.shake_hands(first, handshake).await?);
        }
        let mut asked = first;
        for may_retry in [true, false] {
            let Some(offered) = offered_by_probe(&probe) else { break };
            let revision = negotiate::choose(&offered, pinned)?;
            if revision.has().handshake {
                (asked, handshake) = (revision, None);
                break;
            } else if let Some(result) = probe.as_ref().ok().and_then(Message::result) {
                self.connection.agree(revision);
                self.connection.trace.defects(shape::of_result(revision, "server/discover", result, shape::SOME));
                return Ok(Identity::read(revision, result));
            } else if may_retry {
                probe = self.discover().reply().await;
            }
        }
        let is_stateless = asked == first
            && error_in(&probe).is_some_and(negotiate::is_stateless_error)
            && offered_by_probe(&probe).is_none();
        let probe = failure_of("server/discover", probe);
        let is_hopeless = match &probe {
            TransportError::Http(refusal) => {
                refusal.challenge().is_some()
                    && crate::client::oauth::Authorizer::concerns(refusal)
                    && self.stops_at_challenge
            }
            TransportError::OldTransport => true,
            TransportError::Problem(problem) => {
                handshake.is_none()
                    && problem.rpc.is_none()
                    && !matches!(problem.code, Code::ConnectionLost | Code::BadMessage)
            }
        };
        if let Some(pin) = pinned.filter(|_| !is_stateless && !is_hopeless) {
            let may_be_older = probe.refusal().is_none_or(|refusal| {
                refusal.status() == 400 || refusal.error().is_some() && matches!(refusal.status(), 404 | 500)
            });
            let problem = Problem::new(
                Code::UnsupportedVersion,
                format!(
                    "the server refused server/discover, so it probably does not speak {pin}, which --protocol asks for"
                ),
            );
            return Err(if may_be_older {
                problem
                    .with_evidence("probe", probe.summary())
                    .hint("leave --protocol out, to find its revision")
                    .into()
            } else {
                probe.into()
            });
        }
        if is_stateless || is_hopeless {
            return Err(probe.into());
        }
        self.connection.trace.note("server/discover got no 2026-07-28 answer; falling back to initialize");
        self.shake_hands(asked, handshake).await.map_err(|failure| ConnectError { probe: Some(probe), failure })
    }

    fn start(&self, request: &Request, revision: Revision, manner: SendMode) -> Exchange {
        self.connection.start(request.compose(self.connection, revision, None), manner, self.options.timeouts)
    }

    fn discover(&self) -> Exchange {
        self.start(&Request::new("server/discover", Object::new()), Revision::NEWEST, SendMode::Probe)
    }

    fn initialize(&self, revision: Revision) -> Exchange {
        self.start(&Request::initialize(revision, self.options.host.as_ref()), revision, SendMode::Normal)
    }

    /// The probe's outcome, and that of `initialize` if the probe was slow enough for one to be sent.
    async fn race(&self, revision: Revision) -> (Outcome, Option<Outcome>) {
        let mut probe = self.discover();
        tokio::select! {
            outcome = probe.reply() => return (outcome, None),
            () = self.lose_patience(), if self.options.protocol.is_none() => {}
        }
        let mut handshake = self.initialize(revision);
        let unanswered = || Problem::new(Code::Timeout, "server/discover was not answered").into();
        tokio::select! {
            biased;
            probed = probe.reply() => {
                // On stdio, a server that also takes the handshake is from then on in that era.
                let wait = match (offered_by_probe(&probed), &self.connection.transport) {
                    (None, _) => self.options.timeouts.total,
                    (Some(_), Transport::Stdio(_)) => LAG,
                    (Some(_), _) => Duration::ZERO,
                };
                (probed, timeout(wait, handshake.reply()).await.ok())
            }
            shaken = handshake.reply() => {
                let wait = match error_in(&shaken) {
                    _ if succeeded(&shaken) => Duration::ZERO,
                    Some(error) if negotiate::is_stateless_error(error) => self.options.timeouts.total,
                    // No server that has a handshake says either of these.
                    Some(error) if error.code() == Some(rpc::METHOD_NOT_FOUND) || error.message().contains("_meta") => self.options.timeouts.total,
                    _ => LAG,
                };
                (timeout(wait, probe.reply()).await.unwrap_or_else(|_| Err(unanswered())), Some(shaken))
            }
            () = self.choke() => {
                let choked = Problem::new(Code::ServerExited, "the server logged an error about server/discover and fell silent");
                (Err(choked.into()), None)
            }
        }
    }

    /// A server that is still starting has not read the probe, and that time does not count.
    async fn lose_patience(&self) {
        let Transport::Stdio(stdio) = &self.connection.transport else { return sleep(HTTP_TIMEOUT).await };
        loop {
            sleep(Duration::from_millis(25)).await;
            if !stdio.has_unread_input() {
                return sleep(STDIO_TIMEOUT).await;
            }
        }
    }

    /// Ends if the probe has wedged the server: it complained of it, and answers nothing.
    async fn choke(&self) {
        sleep(LAG).await;
        if !self.connection.transport.evidence().iter().any(|seen| seen.text.contains("server/discover")) {
            std::future::pending::<()>().await;
        }
    }

    /// The handshake. `sent` is the outcome of an `initialize` that the race has already made.
    pub async fn shake_hands(&self, mut asked: Revision, sent: Option<Outcome>) -> Result<Identity, TransportError> {
        let mut outcome = match sent {
            Some(outcome) => outcome,
            None => {
                let mut request = Request::initialize(asked, self.options.host.as_ref());
                request.params = request.params.maybe("protocolVersion", self.options.asks_for);
                self.start(&request, asked, SendMode::Normal).reply().await
            }
        };
        // A server that choked on the probe may have closed the connection that this went on.
        if outcome.as_ref().is_err_and(|failure| failure.code() == Some(Code::ConnectionLost))
            && self.connection.ended().is_none()
        {
            outcome = self.initialize(asked).reply().await;
        }
        let words = match &outcome {
            Ok(reply) => reply.error().map(|error| error.0.text().to_owned()),
            Err(failure) => failure.refusal().filter(|refusal| !refusal.is_html()).map(|refusal| refusal.words()),
        };
        let offered = negotiate::offered(error_in(&outcome), &words.unwrap_or_default(), asked);
        if !offered.is_empty() {
            let with_handshake: Vec<String> =
                offered.iter().filter(|date| *date != Revision::NEWEST.date()).cloned().collect();
            negotiate::choose(&offered, self.options.protocol)?;
            if let Ok(revision) = negotiate::choose(&with_handshake, self.options.protocol) {
                (asked, outcome) = (revision, self.initialize(revision).reply().await);
            }
        }
        let Some(result) = outcome.as_ref().ok().filter(|_| succeeded(&outcome)).and_then(Message::result) else {
            return Err(failure_of("initialize", outcome));
        };
        let (revision, defect) = negotiate::settle(result, asked, self.options.protocol)?;
        self.connection.agree(revision);
        self.connection.trace.defects(defect.into_iter().chain(shape::of_result(
            revision,
            "initialize",
            result,
            shape::SOME,
        )));

        self.announce().await?;
        Ok(Identity::read(revision, result))
    }

    /// Sends `notifications/initialized`. Behind a load balancer, it may take a few tries to reach the session's replica.
    async fn announce(&self) -> Result<(), TransportError> {
        let notice =
            self.connection.outgoing(Message::envelope().value("method", "notifications/initialized").to_text());
        let mut lost = None;
        for _ in 0..MAX_ANNOUNCEMENTS {
            let (kind, evidence) =
                match self.connection.start(notice.clone(), SendMode::Normal, self.options.timeouts).outcome().await {
                    Err(TransportError::Http(refusal))
                        if refusal.may_be_lost_session() && refusal.mentions(&["session"]) =>
                    {
                        lost = Some(refusal.headline());
                        continue;
                    }
                    // The next request shows whether these matter.
                    Err(TransportError::Http(refusal))
                        if refusal.mentions(&["session"]) || matches!(refusal.status(), 401 | 403 | 429) =>
                    {
                        break;
                    }
                    Err(TransportError::Http(refusal)) => (
                        DefectKind::NotificationStatus,
                        format!("a notification was answered with {}", refusal.head.status),
                    ),
                    Err(failure) => return Err(failure),
                    Ok(_) if let Some(lost) = &lost => (
                        DefectKind::SessionSplit,
                        format!(
                            "{lost} in a new session, and then succeeded, so probably replicas do not share sessions"
                        ),
                    ),
                    Ok(_) => break,
                };
            self.connection.trace.defect(kind, evidence);
            break;
        }
        Ok(())
    }
}

/// Whether `initialize` got something like its result.
fn succeeded(outcome: &Outcome) -> bool {
    let result = outcome.as_ref().ok().and_then(Message::result);
    result.is_some_and(|result| {
        ["protocolVersion", "capabilities", "serverInfo"].iter().any(|key| result.get(key).is_some())
    })
}

pub(super) fn error_in(outcome: &Outcome) -> Option<RpcError<'_>> {
    outcome.as_ref().map_or_else(|failure| failure.refusal()?.error(), Message::error)
}

/// The versions in a 2026 answer to the probe: a discovery result, or error -32022.
fn offered_by_probe(outcome: &Outcome) -> Option<Vec<String>> {
    if let Some(error) = error_in(outcome) {
        let offered = negotiate::offered(Some(error), &error.message(), Revision::NEWEST);
        return (error.code() == Some(rpc::UNSUPPORTED_VERSION) && !offered.is_empty()).then_some(offered);
    }
    let result = outcome.as_ref().ok()?.result()?;
    Some(Identity::read(Revision::NEWEST, result).supported_versions).filter(|versions| !versions.is_empty())
}

fn failure_of(method: &str, outcome: Outcome) -> TransportError {
    outcome.map_or_else(std::convert::identity, |reply| match reply.error() {
        Some(error) => rpc::problem(method, error).into(),
        None => Problem::new(Code::BadMessage, format!("{method} was answered with something other than its result"))
            .with_evidence("reply", crate::support::text::preview(reply.json.view().text(), 200))
            .into(),
    })
}
