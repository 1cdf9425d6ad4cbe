//! Sends one probe at a time, and keeps a working connection under them.
//!
//! A probe that stops or hangs the server leaves a defect, and the next one gets a new connection. A process that dies
//! during a probe may be dying of something earlier, so that probe is repeated on a new process before it is blamed.
//!
//! A probe's label names it in its defect, and so in baselines. A label is never changed.

use std::{collections::HashSet, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::TaskTracker;

use super::malformed::Deaths;
use crate::{
    client::{
        Client, Connection, Exchange, Options, Request, SendMode, Timeouts,
        trace::{Collector, Trace},
        transport::{Outgoing, Target, TransportError, http::HttpError},
    },
    protocol::{
        TransportKind,
        event::EventKind,
        transcript::{Probe, Turn, conversations},
        wire::{Defect, DefectKind, DefectSubject, Message},
    },
    support::problem::{Code, Problem, Result, Status},
};

/// The shortest wait for the reply to a trivial request, unless `--timeout` is shorter still.
const MIN_PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a server gets to exit before the next one is started beside it.
const EXIT_TIMEOUT: Duration = Duration::from_millis(150);
/// How long a trivial request on stdio may go unanswered before a ping follows it.
const FOLLOW_UP_DELAY: Duration = Duration::from_millis(400);
/// How long the reply to a provocation may lag behind that of the ping after it.
const LATE_REPLY_TIMEOUT: Duration = Duration::from_millis(20);
/// The same for a batch, which is owed its reply.
const LATE_BATCH_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) struct Prober {
    pub client: Client,
    pub events: Arc<Collector>,
    pub trace: Trace,
    pub coexistence: Coexistence,
    /// When the present connection was ready for use.
    pub ready_at: Instant,
    pub has_awaited_late_tools: bool,
    pub deaths: Deaths,
    closing: TaskTracker,
    /// The labels of the probes that have hung or stopped the server.
    failed: HashSet<String>,
    state: ConnectionState,
    /// A request has gone unanswered. That fails the check, so later silences are not worth the whole wait.
    has_hung: bool,
}

/// Whether the server has been seen to take two clients at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coexistence {
    Untried,
    Shared,
    Exclusive,
}

/// What a request got.
pub(super) enum Answer {
    Reply,
    HttpError(Box<HttpError>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ConnectionState {
    /// Nothing has followed the handshake.
    Fresh,
    Used,
    /// The server may be stuck, so the next probe needs a new connection.
    Unusable,
    Closed,
}

/// How a probe went wrong.
pub(super) enum ProbeError {
    /// A request that is owed a reply got none.
    Request(Problem),
    /// The server ignored a request, and exited at the ping that followed it.
    IgnoredThenExited,
    /// The ping after a provocation got no reply.
    Ping(Problem),
    /// Real work outlasted the timeout, which breaks no rule.
    StillBusy,
    /// The check cannot go on.
    Fatal(Problem),
}

impl ProbeError {
    pub fn is_exit(&self) -> bool {
        matches!(self, Self::Request(problem) | Self::Ping(problem) if problem.code == Code::ServerExited)
    }
}

impl Prober {
    pub async fn connect(target: &Target, options: Options, trace: &Trace) -> Result<Self> {
        let events = Arc::new(Collector::default());
        let trace = trace.with(events.clone());
        let client = Client::connect(target.clone(), options, &trace).await?;
        let closing = TaskTracker::new();
        // A closed tracker still takes tasks, and can be waited for whenever it has none.
        closing.close();
        Ok(Self {
            client,
            events,
            trace,
            coexistence: Coexistence::Untried,
            ready_at: Instant::now(),
            has_awaited_late_tools: false,
            deaths: Deaths::None,
            closing,
            failed: HashSet::new(),
            state: ConnectionState::Fresh,
            has_hung: false,
        })
    }

    /// Closes every connection, and gives what happened on them.
    pub async fn finish(mut self) -> Arc<Collector> {
        self.start_closing().await;
        self.await_closings().await;
        self.events
    }

    /// Closes the present connection, and waits for as long as the next one needs it gone.
    pub async fn start_closing(&mut self) {
        if self.state != ConnectionState::Closed {
            self.retire(self.client.connection.clone());
            self.state = ConnectionState::Closed;
        }
        match self.coexistence {
            Coexistence::Shared => {}
            Coexistence::Exclusive => self.await_closings().await,
            Coexistence::Untried => {
                let _ = timeout(EXIT_TIMEOUT, self.await_closings()).await;
            }
        }
    }

    /// Closes a connection in the background.
    pub fn retire(&self, connection: Arc<Connection>) {
        self.closing.spawn(async move { connection.close().await });
    }

    pub async fn await_closings(&self) {
        self.closing.wait().await;
    }

    /// Opens a new connection, with an `initialize` that asks for this version if one is given.
    pub async fn reconnect(&mut self, asks_for: Option<&'static str>) -> Result<()> {
        self.start_closing().await;
        let mut options = Options { asks_for, transport: Some(self.transport()), ..self.client.options.clone() };
        let timeouts = options.timeouts;
        options.timeouts = self.connect_timeouts();
        self.client = Client::connect(self.client.target.clone(), options, &self.trace).await?;
        self.client.options.timeouts = timeouts;
        self.state = ConnectionState::Fresh;
        self.ready_at = Instant::now();
        Ok(())
    }

    /// For a later start, which should take about as long as the last.
    pub fn connect_timeouts(&self) -> Timeouts {
        let timeouts = self.client.options.timeouts;
        let expected = self.client.connect_time * 3 + MIN_PROBE_TIMEOUT.max(self.probe_timeouts().idle);
        Timeouts { idle: timeouts.idle.min(expected), ..timeouts }
    }

    /// Starts afresh in the same era if the last probe stopped the server.
    async fn reconnect_if_needed(&mut self) -> Result<()> {
        if self.is_usable() {
            return Ok(());
        }
        let version = if self.has_handshake() { Some(self.client.revision().date()) } else { None };
        self.reconnect(version).await
    }

    /// Makes sure of a working connection, for something that is about to be sent.
    pub async fn prepare(&mut self) -> Result<()> {
        self.reconnect_if_needed().await?;
        self.state = ConnectionState::Used;
        Ok(())
    }

    /// Has the next probe take a new connection. A server that is still busy would seem to ignore it.
    pub fn abandon_connection(&mut self) {
        self.state = ConnectionState::Unusable;
    }

    pub fn is_usable(&self) -> bool {
        matches!(self.state, ConnectionState::Fresh | ConnectionState::Used) && self.client.connection.ended().is_none()
    }

    pub fn transport(&self) -> TransportKind {
        self.client.connection.kind()
    }

    pub fn has_handshake(&self) -> bool {
        self.client.revision().has().handshake
    }

    pub fn declares(&self, capability: &str) -> bool {
        self.client.identity.declares(&[capability])
    }

    /// A tenth of `--timeout`, which is meant for real work: a mute server costs little, and a slow one can be given more.
    pub fn probe_timeouts(&self) -> Timeouts {
        let round_trip =
            if self.transport() == TransportKind::Stdio { Duration::ZERO } else { self.client.connect_time };
        let limit = self.client.options.timeouts.idle;
        let wait = if self.has_hung { MIN_PROBE_TIMEOUT / 2 } else { MIN_PROBE_TIMEOUT.max(limit / 10) };
        Timeouts::both(limit.min(wait + round_trip * 2))
    }

    /// What has been sent on the present connection.
    pub fn turns(&self) -> Vec<Turn> {
        let all = self.events.look(|events| conversations(events));
        let present =
            all.into_iter().rfind(|conversation| conversation.probe.is_none() && conversation.revision.is_some());
        present.map(|conversation| conversation.turns).unwrap_or_default()
    }

    /// Whether the last list or call got a reply. What is wrong with one is for the rules on replies to say.
    pub fn last_request_has_reply(&self) -> bool {
        let ping = Request::ping(self.client.revision());
        let last = self.turns().into_iter().rfind(|turn| turn.is_request() && turn.method() != ping.method);
        last.is_some_and(|turn| turn.reply.is_some())
    }

    pub fn ping(&self) -> Outgoing {
        self.client.compose(&Request::ping(self.client.revision()))
    }

    /// Sends something trivial, and notes nothing of what comes of it.
    pub async fn send(&self, outgoing: Outgoing) -> Result<Option<Message>, TransportError> {
        self.start(outgoing).outcome().await
    }

    pub fn start(&self, outgoing: Outgoing) -> Exchange {
        self.client.connection.start(outgoing, SendMode::Normal, self.probe_timeouts())
    }

    /// Sends a request that only this probe's rule is to judge.
    pub fn start_marked(&self, probe: Probe, outgoing: Outgoing) -> Exchange {
        let exchange = self.start(outgoing);
        self.client.trace().emit_in(Some(exchange.id()), EventKind::Note(probe.note()));
        exchange
    }

    /// Whether the probe of this label has hung or stopped the server, so that its variants would tell nothing.
    pub fn has_failed(&self, label: &str) -> bool {
        self.failed.contains(label)
    }

    /// Sends a valid request, which is owed a reply.
    pub async fn ask(&mut self, request: Request) -> Result<()> {
        self.ask_as(&request.method, &request).await
    }

    /// The same for an odd request, whose failure must not read as that of its method.
    pub async fn ask_as(&mut self, label: &str, request: &Request) -> Result<()> {
        self.run(label, async |prober| prober.expect_reply(prober.client.compose(request)).await).await?;
        Ok(())
    }

    /// Sends something that may rightly get no reply.
    pub async fn provoke(&mut self, label: &str, compose: impl Fn(&Self) -> Outgoing) -> Result<()> {
        self.run(label, async |prober| prober.expect_survival(compose(prober)).await).await?;
        Ok(())
    }

    /// Runs a probe, which must be harmless to repeat. It gives `None` if the probe failed, which is then noted.
    pub async fn run<T>(
        &mut self,
        label: &str,
        probe: impl AsyncFn(&Self) -> Result<T, ProbeError>,
    ) -> Result<Option<T>> {
        self.reconnect_if_needed().await?;
        let has_other_suspects = self.state == ConnectionState::Used && self.transport() == TransportKind::Stdio;
        self.state = ConnectionState::Used;

        let mut earlier = Vec::new();
        let mut outcome = probe(self).await;
        if has_other_suspects && outcome.as_ref().is_err_and(ProbeError::is_exit) {
            earlier.push(self.client.trace().clone());
            self.abandon_connection();
            self.prepare().await?;
            outcome = probe(self).await;
        }
        let error = match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(error) => error,
        };
        self.blame(label, error, &earlier)?;
        Ok(None)
    }

    /// Notes a probe's failure on the present connection, and on the earlier ones that it has also ended.
    pub fn blame(&mut self, label: &str, error: ProbeError, earlier: &[Trace]) -> Result<()> {
        let defects = self.defects_of(label, error)?;
        self.failed.insert(label.to_owned());
        for trace in earlier {
            trace.defects(defects.clone());
        }
        self.client.trace().defects(defects);
        Ok(())
    }

    pub async fn expect_reply(&self, outgoing: Outgoing) -> Result<(), ProbeError> {
        match self.await_answer(self.start(outgoing)).await? {
            Answer::Reply => Ok(()),
            Answer::HttpError(error) => Err(ProbeError::Request(error.explain())),
        }
    }

    pub async fn await_answer(&self, mut exchange: Exchange) -> Result<Answer, ProbeError> {
        let mut was_followed_up = false;
        // A server whose session has crashed often exits only at the next line, which saves the rest of the wait.
        let follow_up = async {
            sleep(FOLLOW_UP_DELAY).await;
            was_followed_up = true;
            let _ = self.send(self.ping()).await;
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = exchange.outcome() => outcome,
            never = follow_up, if self.transport() == TransportKind::Stdio => never,
        };
        let problem = match outcome {
            Ok(_) => return Ok(Answer::Reply),
            Err(TransportError::Http(error)) if !error.head.status.is_success() => return Ok(Answer::HttpError(error)),
            Err(error) => Problem::from(error),
        };
        if was_followed_up && problem.code == Code::ServerExited {
            return Err(ProbeError::IgnoredThenExited);
        }
        Err(ProbeError::Request(problem))
    }

    /// The ping after a provocation proves the silence, and that the server lives.
    pub async fn expect_survival(&self, outgoing: Outgoing) -> Result<(), ProbeError> {
        let grace = if outgoing.frame.is_batch { LATE_BATCH_TIMEOUT } else { LATE_REPLY_TIMEOUT };
        let mut provocation = self.client.connection.start(outgoing, SendMode::Tolerant, self.probe_timeouts());
        if self.transport() != TransportKind::Stdio {
            let was_refused = provocation.delivered().await.is_err_and(|error| error.http_error().is_some());
            if was_refused {
                return Ok(());
            }
        }
        if let Err(TransportError::Problem(problem)) = self.send(self.ping()).await
            && matches!(problem.code, Code::Timeout | Code::ServerExited | Code::ConnectionLost)
        {
            return Err(ProbeError::Ping(problem));
        }
        let _ = timeout(grace, provocation.outcome()).await;
        Ok(())
    }

    /// What a failed probe shows of the server. One that shows nothing, such as a lost network, ends the check.
    fn defects_of(&mut self, label: &str, error: ProbeError) -> Result<Vec<Defect>> {
        let problem = match error {
            ProbeError::Request(problem) => problem,
            ProbeError::IgnoredThenExited => return Ok(vec![self.give_up_on(label)]),
            ProbeError::Fatal(problem) => return Err(problem),
            ProbeError::StillBusy => {
                self.abandon_connection();
                return Ok(Vec::new());
            }
            ProbeError::Ping(problem) => {
                self.abandon_connection();
                return Ok(vec![killed_by(label, &problem)]);
            }
        };
        let has_ended = self.client.connection.ended().is_some();
        match problem.code {
            Code::Timeout | Code::Buffered => Ok(vec![self.give_up_on(label)]),
            // On stdio the rules see the silence from the exit.
            Code::ServerExited | Code::ConnectionLost if has_ended && self.transport() == TransportKind::Stdio => {
                Ok(vec![killed_by(label, &problem)])
            }
            Code::ServerExited | Code::ConnectionLost if has_ended => {
                Ok(vec![killed_by(label, &problem), unanswered(label, "got no reply before the stream ended")])
            }
            Code::ConnectionLost | Code::BadMessage | Code::NotMcp => {
                Ok(vec![unanswered(label, &format!("got no usable reply: {problem}"))])
            }
            Code::ConnectionRefused
            | Code::Network
            | Code::Dns
            | Code::SessionLost
            | Code::Limit
            | Code::RateLimited
            | Code::Gateway => Err(problem),
            _ if problem.status() == Status::Usage => Err(problem),
            _ => Ok(Vec::new()),
        }
    }

    fn give_up_on(&mut self, label: &str) -> Defect {
        self.abandon_connection();
        self.has_hung = true;
        Defect::new(DefectKind::Unanswered, format!("{label} got no reply in time"))
            .about(DefectSubject::TimedOut(label.to_owned()))
    }
}

fn killed_by(label: &str, problem: &Problem) -> Defect {
    Defect::new(DefectKind::ProbeKills, format!("after {label}, {problem}"))
        .about(DefectSubject::Request(label.to_owned()))
}

/// The defect of a request that got no usable reply. The outcome is a clause that follows the label.
pub(super) fn unanswered(label: &str, outcome: &str) -> Defect {
    Defect::new(DefectKind::Unanswered, format!("{label} {outcome}")).about(DefectSubject::Request(label.to_owned()))
}
