//! Drives [`Negotiation`]: sends what it asks for, runs its timers, and tells it what came back.

use std::{future::pending, sync::Arc, time::Duration};

use tokio::time::sleep;

use super::{
    Connection, Exchange, Options, Request, SendMode,
    connect_error::ConnectError,
    exchange::Priority,
    oauth::Authorizer,
    transport::{Outgoing, Transport, TransportError, http::HttpError},
};
use crate::{
    protocol::{
        Revision,
        negotiate::{
            Action, CAPABILITY_WORDS, CapabilitySet, Fallback, HttpOutcome, Identity, Input, Negotiation,
            NegotiationError, Outcome, Timer,
        },
        rpc,
        wire::Message,
    },
    support::{
        json::Object,
        problem::{Code, Problem},
        text::preview,
    },
};

const STDIO_SILENCE_TIMEOUT: Duration = Duration::from_millis(400);
const HTTP_SILENCE_TIMEOUT: Duration = Duration::from_millis(1500);
const LAG_TIMEOUT: Duration = Duration::from_secs(1);
/// How often to look whether a stdio server has read the probe.
const INPUT_POLL_INTERVAL: Duration = Duration::from_millis(25);

type Sent = Result<Option<Message>, TransportError>;

pub(super) struct Negotiator<'a> {
    connection: &'a Arc<Connection>,
    options: &'a Options,
    /// The caller can answer a challenge by logging in.
    can_authorize: bool,
    probe: Option<Exchange>,
    /// `initialize` or `notifications/initialized`.
    handshake: Option<Exchange>,
    timer: Option<Timer>,
    /// What the probe and the handshake last got, for the error that reports them.
    probe_got: Option<Sent>,
    handshake_got: Option<Sent>,
    before_retreat: Option<BeforeRetreat>,
}

/// What the probe and the handshake had got when the first retreat began.
struct BeforeRetreat {
    probe_got: Option<Sent>,
    handshake_got: Option<Sent>,
}

impl<'a> Negotiator<'a> {
    pub fn new(connection: &'a Arc<Connection>, options: &'a Options) -> Self {
        Self {
            connection,
            options,
            can_authorize: false,
            probe: None,
            handshake: None,
            timer: None,
            probe_got: None,
            handshake_got: None,
            before_retreat: None,
        }
    }

    pub fn can_authorize(self, can_authorize: bool) -> Self {
        Self { can_authorize, ..self }
    }

    /// Negotiates on a new connection.
    pub async fn start(self) -> Result<Identity, ConnectError> {
        let mut negotiation = self.connection.negotiation.lock().await;
        self.run(&mut negotiation, Input::Start).await
    }

    /// Runs the machine from its first input until it finishes or fails.
    pub async fn run(mut self, negotiation: &mut Negotiation, mut input: Input) -> Result<Identity, ConnectError> {
        loop {
            let actions = negotiation.step(input);
            if !negotiation.awaits_probe() && self.probe.take().is_some() {
                self.probe_got = Some(Err(Problem::new(Code::Timeout, "server/discover was not answered").into()));
            }
            if !negotiation.awaits_handshake() {
                self.handshake = None;
            }
            for action in actions {
                match action {
                    Action::SendProbe => self.send_probe(),
                    Action::SendInitialize { revision, version } => self.send_initialize(revision, version),
                    Action::SendInitialized => self.send_initialized(),
                    Action::Retreat(set) => self.retreat(set),
                    Action::UndoRetreat => self.undo_retreat(),
                    Action::StartTimer(timer) => self.timer = Some(timer),
                    Action::Agree(revision) => self.connection.agree(revision),
                    Action::Report(defect) => self.connection.trace.defects([defect]),
                    Action::Note(note) => self.connection.trace.note(note),
                    Action::Finish(identity) => return Ok(identity),
                    Action::Fail(error, fallback) => return Err(self.explain(error, fallback)),
                }
            }
            input = self.next_input().await;
        }
    }

    fn retreat(&mut self, set: CapabilitySet) {
        self.connection.trace.note("the server may have refused a capability; declaring fewer");
        self.connection.declare(set);
        if self.before_retreat.is_none() {
            self.before_retreat =
                Some(BeforeRetreat { probe_got: self.probe_got.clone(), handshake_got: self.handshake_got.clone() });
        }
    }

    fn undo_retreat(&mut self) {
        self.connection.declare(CapabilitySet::All);
        if let Some(before) = self.before_retreat.take() {
            self.probe_got = before.probe_got;
            self.handshake_got = before.handshake_got;
        }
    }

    fn send(&self, outgoing: Outgoing, mode: SendMode) -> Option<Exchange> {
        Some(self.connection.start_with(Priority::Immediate, outgoing, mode, self.options.timeouts))
    }

    fn send_probe(&mut self) {
        let request = Request::new("server/discover", Object::new());
        self.probe = self.send(request.compose(self.connection, Revision::NEWEST, None), SendMode::Tolerant);
    }

    fn send_initialize(&mut self, revision: Revision, version: &str) {
        let offer = &self.options.offer;
        let capabilities =
            self.connection.capability_set().select(offer.capabilities(self.options.handler.as_ref(), revision));
        let request = Request::initialize_as(version, &capabilities, &offer.client_info());
        self.handshake = self.send(request.compose(self.connection, revision, None), SendMode::Normal);
    }

    fn send_initialized(&mut self) {
        let notification = Message::envelope().value("method", "notifications/initialized");
        self.handshake = self.send(self.connection.outgoing(notification.to_text()), SendMode::Normal);
    }

    async fn next_input(&mut self) -> Input {
        let timer = self.timer.take();
        tokio::select! {
            biased;
            sent = outcome_of(&mut self.probe) => {
                let outcome = self.summarize(&sent);
                self.probe_got = Some(sent);
                Input::Probe(outcome)
            }
            sent = outcome_of(&mut self.handshake) => {
                let outcome = self.summarize_handshake(&sent);
                self.handshake_got = Some(sent);
                Input::Handshake(outcome)
            }
            () = run_timer(timer, &self.connection.transport) => {
                let stdio = self.connection.transport.stdio();
                Input::Timeout { has_logged_probe: stdio.is_some_and(|stdio| stdio.tail().mentions("server/discover")) }
            }
        }
    }

    fn summarize(&self, sent: &Sent) -> Outcome {
        match sent {
            Ok(Some(reply)) => Outcome::Reply(reply.clone()),
            Ok(None) => Outcome::Accepted,
            Err(TransportError::Http(error)) => Outcome::Http(self.summarize_http(error)),
            Err(TransportError::OldTransport) => Outcome::EndpointEvent,
            Err(TransportError::Problem(problem)) if self.connection.ended().is_some() => Outcome::Ended(problem.code),
            Err(TransportError::Problem(problem)) => Outcome::Failed(problem.code),
        }
    }

    fn summarize_handshake(&self, sent: &Sent) -> Outcome {
        let outcome = self.summarize(sent);
        let is_at_initialize = self.connection.revision.get().is_none();
        if is_at_initialize
            && matches!(outcome, Outcome::Ended(Code::ServerExited))
            && let Some(stdio) = self.connection.transport.stdio()
            && CAPABILITY_WORDS.iter().any(|word| stdio.tail().mentions(word))
        {
            return Outcome::ExitedAtCapability;
        }
        outcome
    }

    fn summarize_http(&self, error: &HttpError) -> HttpOutcome {
        HttpOutcome {
            status: error.head.status,
            message: error.message.clone(),
            text: if error.is_html() { String::new() } else { error.words() },
            headline: error.headline(),
            mentions_session: error.mentions(&["session"]),
            may_be_lost_session: error.may_be_lost_session(),
            has_bearer_challenge: error.has_bearer_challenge(),
            can_authorize: self.can_authorize && error.challenge().is_some() && Authorizer::concerns(error),
        }
    }

    /// Puts the machine's verdict together with the errors that led to it.
    fn explain(self, error: NegotiationError, fallback: Option<Fallback>) -> ConnectError {
        let last = match error {
            NegotiationError::Handshake => {
                let probe = self.probe_got.map(|sent| error_of("server/discover", Some(sent)));
                return ConnectError { probe, last: error_of("initialize", self.handshake_got), fallback };
            }
            NegotiationError::Probe => error_of("server/discover", self.probe_got),
            NegotiationError::Wedged => {
                Problem::new(Code::ServerExited, "the server logged an error about server/discover and fell silent")
                    .into()
            }
            NegotiationError::PinNotSpoken(pin) => {
                Problem::new(Code::UnsupportedVersion, "the server refused server/discover")
                    .so(format!("it probably does not speak {pin}, which --protocol asks for"))
                    .with_evidence("probe", error_of("server/discover", self.probe_got).summary())
                    .hint("leave --protocol out, to find its revision")
                    .into()
            }
            NegotiationError::NoCommonRevision(problem) => problem.into(),
            NegotiationError::RevisionChanged { old, new } => {
                let message = format!("the session has ended, and the server now speaks {new}, not {old}");
                let problem = Problem::new(Code::SessionLost, message).hint("connect again");
                if let Transport::Http(http) = &self.connection.transport {
                    let _ = http.ended.set(problem.clone());
                }
                problem.into()
            }
        };
        ConnectError { probe: None, last, fallback }
    }
}

/// Waits for an exchange and empties its place. With no exchange it waits for ever.
async fn outcome_of(place: &mut Option<Exchange>) -> Sent {
    let Some(exchange) = place else { return pending().await };
    let sent = exchange.outcome().await;
    *place = None;
    sent
}

async fn run_timer(timer: Option<Timer>, transport: &Transport) {
    match (timer, transport.stdio()) {
        (None, _) => pending().await,
        (Some(Timer::Lag), _) => sleep(LAG_TIMEOUT).await,
        (Some(Timer::Silence), None) => sleep(HTTP_SILENCE_TIMEOUT).await,
        (Some(Timer::Silence), Some(stdio)) => {
            // A server that is still starting has not read the probe, and that time does not count.
            sleep(INPUT_POLL_INTERVAL).await;
            while stdio.has_unread_input() {
                sleep(INPUT_POLL_INTERVAL).await;
            }
            sleep(STDIO_SILENCE_TIMEOUT).await;
        }
    }
}

/// The error for a request that did not get its result.
fn error_of(method: &str, sent: Option<Sent>) -> TransportError {
    let reply = match sent {
        Some(Err(error)) => return error,
        Some(Ok(Some(reply))) => reply,
        Some(Ok(None)) | None => return Problem::new(Code::Timeout, format!("{method} was not answered")).into(),
    };
    match reply.error() {
        Some(error) => rpc::problem(method, error).into(),
        None => Problem::new(Code::BadMessage, format!("{method} was answered with something other than its result"))
            .with_evidence("reply", preview(reply.json.view().text(), 200))
            .into(),
    }
}
