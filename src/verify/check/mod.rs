//! Provokes a live server, so that the rules have something to judge. No real tool runs unless the user names it.

pub mod baseline;
mod probes;
pub mod report;
mod tasks;
mod web;

use std::{sync::Arc, time::Duration};

use tokio::task::JoinSet;

use crate::{
    client::{
        Client, Options, Request, SendMode, Timeouts,
        oauth::Policy,
        trace::{Collector, Trace},
        transport::{Outgoing, Target, TransportError},
    },
    protocol::{
        Revision, TransportKind,
        event::Event,
        transcript::{Turn, conversations},
        wire::{DefectKind, Message},
    },
    schema::arguments::Word,
    support::problem::{Code, Problem, Result, Status},
    verify::rules::probe_value,
};

/// The shortest wait for the reply to a trivial request, unless `--timeout` is shorter still.
const TIMEOUT: Duration = Duration::from_secs(3);
/// How long a server gets to exit before the next one is started beside it.
const HANDOVER: Duration = Duration::from_millis(150);
/// How long a trivial request on stdio may go unanswered before a ping follows it.
const NUDGE: Duration = Duration::from_millis(400);

/// A call that the user has asked for.
pub struct Call {
    pub tool: String,
    pub words: Vec<Word>,
}

/// Probes the server in each era that it speaks, and gives all that happened.
pub async fn probe(target: &Target, options: Options, trace: &Trace, calls: &[Call]) -> Result<Vec<Event>> {
    let events = Arc::new(Collector::default());
    let trace = trace.with(events.clone());
    let client = Client::connect(target.clone(), options.clone(), &trace).await?;
    let mut prober =
        Prober { client, trace, events: events.clone(), closing: JoinSet::new(), is_spent: false, has_hung: false };
    let outcome = prober.run(calls).await;
    prober.retire().await;
    prober.closing.join_all().await;
    if events.is_full() {
        let message = format!(
            "the server sent more than the {} that one check can judge",
            crate::support::text::size(Collector::MAX_BYTES)
        );
        return Err(Problem::new(Code::Limit, message).hint("-v shows what it keeps sending"));
    }
    outcome.map(|()| events.take())
}

struct Prober {
    client: Client,
    trace: Trace,
    events: Arc<Collector>,
    closing: JoinSet<()>,
    /// The connection cannot be trusted any more, so the next probe needs a new one.
    is_spent: bool,
    /// A request has gone unanswered. That fails the check, so later silences are not worth the whole wait.
    has_hung: bool,
}

impl Prober {
    async fn run(&mut self, calls: &[Call]) -> Result<()> {
        let pinned = self.client.options.protocol;
        let auth = &mut self.client.options.auth;
        auth.policy = if auth.is_machine { auth.policy } else { Policy::StoredOnly };
        // A tool must not run twice, so the user's calls are made in the first era only.
        self.era(calls).await?;
        let mut has_handshake = self.client.revision().has().handshake;
        if !has_handshake && pinned.is_none() {
            has_handshake = self.reconnect(Some(Revision::NEWEST_WITH_HANDSHAKE.date())).await.is_ok();
            if has_handshake {
                self.era(&[]).await?;
            } else if matches!(self.client.target, Target::Url(_)) {
                self.old_traffic().await;
            }
        }
        if has_handshake {
            self.client.options.protocol = None;
            // However this goes, the rules read it from the events.
            let _ = self.reconnect(Some(probe_value::VERSION)).await;
        }
        Ok(())
    }

    async fn retire(&mut self) {
        let connection = self.client.connection.clone();
        self.closing.spawn(async move { connection.close().await });
        let _ = tokio::time::timeout(HANDOVER, async { while self.closing.join_next().await.is_some() {} }).await;
    }

    async fn reconnect(&mut self, asks_for: Option<&'static str>) -> Result<()> {
        self.retire().await;
        let patience = self.client.connect_time * 3 + TIMEOUT.max(self.patience().idle);
        let mut options =
            Options { asks_for, transport: Some(self.client.connection.kind()), ..self.client.options.clone() };
        let timeouts = options.timeouts;
        options.timeouts.idle = timeouts.idle.min(patience);
        self.client = Client::connect(self.client.target.clone(), options, &self.trace).await?;
        (self.client.options.timeouts, self.is_spent) = (timeouts, false);
        Ok(())
    }

    /// Starts afresh in the same era if the last probe stopped the server.
    async fn revive(&mut self) -> Result<()> {
        if self.is_spent || self.client.connection.ended().is_some() {
            let revision = self.client.revision();
            self.reconnect(revision.has().handshake.then_some(revision.date())).await?;
        }
        Ok(())
    }

    /// A tenth of `--timeout`, which is meant for real work: a mute server costs little, and a slow one can be given more.
    fn patience(&self) -> Timeouts {
        let round_trip =
            if matches!(self.client.target, Target::Url(_)) { self.client.connect_time } else { Duration::ZERO };
        let timeout = self.client.options.timeouts.idle;
        let wait = if self.has_hung { TIMEOUT / 2 } else { TIMEOUT.max(timeout / 10) };
        Timeouts::both(timeout.min(wait + round_trip * 2))
    }

    /// What has been sent on the present connection.
    fn turns(&self) -> Vec<Turn> {
        self.events.look(|events| conversations(events)).pop().map(|talk| talk.turns).unwrap_or_default()
    }

    fn ping(&self) -> Outgoing {
        self.client.compose(&Request::ping(self.client.revision()))
    }

    /// Sends something, whatever comes of it.
    async fn send(&self, outgoing: Outgoing) -> Result<Option<Message>, TransportError> {
        self.client.connection.start(outgoing, SendMode::Normal, self.patience()).outcome().await
    }

    /// Sends a valid request, which deserves a reply.
    async fn ask(&mut self, request: Request) -> Result<()> {
        self.ask_as(&request.method, &request).await
    }

    /// The same for an odd request, whose failure must not read as that of its method.
    async fn ask_as(&mut self, what: &str, request: &Request) -> Result<()> {
        self.revive().await?;
        self.expect_reply(what, self.client.compose(request)).await
    }

    async fn expect_reply(&mut self, what: &str, outgoing: Outgoing) -> Result<()> {
        let mut was_nudged = false;
        // A server whose session has crashed often exits only at the next line, which saves the rest of the wait.
        let nudge = async {
            tokio::time::sleep(NUDGE).await;
            was_nudged = true;
            let _ = self.send(self.ping()).await;
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = self.send(outgoing) => outcome,
            never = nudge, if self.client.connection.kind() == TransportKind::Stdio => never,
        };
        match outcome.map_err(Problem::from) {
            Ok(_) => Ok(()),
            Err(problem) if was_nudged && problem.code == Code::ServerExited => {
                self.note_silence(what);
                Ok(())
            }
            Err(problem) => self.note_failure(what, problem),
        }
    }

    fn note_silence(&mut self, what: &str) {
        self.client.trace().defect(DefectKind::Unanswered, format!("{what} got no reply in time"));
        (self.is_spent, self.has_hung) = (true, true);
    }

    /// Records what a failure shows of the server. One that shows nothing, such as a lost network, ends the check.
    fn note_failure(&mut self, what: &str, problem: Problem) -> Result<()> {
        let trace = self.client.trace();
        let has_ended = self.client.connection.ended().is_some();
        match problem.code {
            Code::Timeout | Code::Buffered => self.note_silence(what),
            Code::ServerExited | Code::ConnectionLost if has_ended => {
                trace.defect(DefectKind::ProbeKills, format!("after {what}, {problem}"));
                // On stdio the rules see that from the exit.
                if self.client.connection.kind() != TransportKind::Stdio {
                    trace.defect(DefectKind::Unanswered, format!("{what} got no reply before the stream ended"));
                }
            }
            Code::ConnectionLost | Code::BadMessage | Code::NotMcp => {
                trace.defect(DefectKind::Unanswered, format!("{what} got no usable reply: {problem}"))
            }
            Code::ConnectionRefused
            | Code::Network
            | Code::Dns
            | Code::SessionLost
            | Code::Limit
            | Code::RateLimited
            | Code::Gateway => return Err(problem),
            _ if problem.status() == Status::Usage => return Err(problem),
            _ => {}
        }
        Ok(())
    }

    /// Sends something that may rightly get no reply. The ping after it proves the silence, and that the server lives.
    async fn provoke(&mut self, what: &str, outgoing: impl FnOnce(&Client) -> Outgoing) -> Result<()> {
        self.revive().await?;
        let outgoing = outgoing(&self.client);
        // Replies may come in any order, so one that is owed gets longer to follow the ping's.
        let grace = Duration::from_millis(if outgoing.frame.is_batch { 500 } else { 20 });
        let mut provocation = self.client.connection.start(outgoing, SendMode::Probe, self.patience());
        if matches!(self.client.target, Target::Url(_))
            && provocation.delivered().await.is_err_and(|failure| failure.refusal().is_some())
        {
            return Ok(());
        }
        match self.send(self.ping()).await {
            Err(TransportError::Problem(problem))
                if matches!(problem.code, Code::Timeout | Code::ServerExited | Code::ConnectionLost) =>
            {
                self.client.trace().defect(DefectKind::ProbeKills, format!("after {what}, {problem}"));
                self.is_spent = true;
            }
            _ => _ = tokio::time::timeout(grace, provocation.outcome()).await,
        }
        Ok(())
    }
}
