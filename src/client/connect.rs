//! Finds the transport and the revision from how a server behaves.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use url::Url;

use super::{
    Client, Connection, Options,
    negotiate::Greeting,
    lists,
    connect_error::{ConnectError, most_telling},
};
use crate::{
    client::{
        oauth::{Attempts, Authorizer},
        trace::{Collector, Trace},
        transport::{
            Launch, Stdio, Target, Transport, TransportError, daemon,
            http::{LegacySse, Origin, Streamable},
        },
    },
    protocol::{
        TransportKind,
        event::{Direction, EventKind},
        negotiate::Identity,
        wire::DefectKind,
    },
    support::{
        json::JsonBuf,
        problem::{Code, Problem, Result},
    },
};

/// The wait for an `endpoint` event where nothing else suggests an HTTP+SSE server.
const UNLIKELY_SSE_TIMEOUT: Duration = Duration::from_millis(1500);

type Greeted = (Arc<Connection>, Identity);

impl Client {
    pub async fn connect(target: Target, options: Options, trace: &Trace) -> Result<Self> {
        let started = Instant::now();
        let lists = Arc::new(lists::Cache::default());
        let opening = Opening { options: &options, trace: trace.with(lists.clone()) };
        let (mut authorizer, mut transport) = (None, None);
        let (connection, identity) = match &target {
            Target::Command(launch) => opening.over_stdio(launch).await?,
            Target::Kept(name) => {
                let (greeted, kind) = Box::pin(opening.join(name)).await?;
                transport = Some(kind);
                greeted
            }
            Target::Url(url) => {
                let origin = Arc::new(Origin::new(url, &options.http, options.message_limit)?);
                authorizer = Authorizer::new(url, &options.auth, &options.http, &origin, trace)?;
                Box::pin(opening.authorized(&origin, url, authorizer.as_ref())).await?
            }
        };
        let log_level = options.log_level.clone();
        let client = Self {
            target,
            identity,
            transport: transport.unwrap_or(connection.kind()),
            connection,
            options,
            connect_time: started.elapsed(),
            authorizer,
            lists,
            log_level: Mutex::new(None),
            subscribed: Mutex::default(),
            renewing: tokio::sync::Mutex::new(()),
        };
        client.connection.cancels_tasks.get_or_init(|| client.cancels_tasks());
        if let Some(level) = log_level.filter(|_| client.identity.declares(&["logging"])) {
            // Messages are filtered on our side too, so a refusal costs nothing.
            let _ = client.set_log_level(&level).await;
        }
        Ok(client)
    }
}

struct Opening<'a> {
    options: &'a Options,
    trace: Trace,
}

impl Opening<'_> {
    fn probes(&self) -> bool {
        self.options.asks_for.is_none() && self.options.protocol.is_none_or(|pin| !pin.has().handshake)
    }

    /// Joins a kept connection, whose keeper has done the greeting.
    async fn join(&self, name: &str) -> Result<(Greeted, TransportKind)> {
        let (greeting, reader, writer) = daemon::join(name).await?;
        let read = |raw: &serde_json::value::RawValue| JsonBuf::parse(raw.get()).ok();
        if let Some(why) = greeting.ended.and_then(|ended| Problem::from_json(read(&ended)?.view())) {
            return Err(Problem::new(Code::KeptConnection, format!("@{name} is dead: {why}"))
                .with_all_evidence(why.evidence.clone())
                .hint(format!("its state is lost; `mcpcli open SERVER --as {name}` starts it anew")));
        }
        let identity = read(&greeting.identity)
            .and_then(|said| Some(Identity::read(said.view().get_str("protocolVersion")?.parse().ok()?, said.view())));
        let identity = identity.ok_or_else(|| {
            Problem::new(Code::KeptConnection, format!("@{name} was opened by another version of mcpcli"))
        })?;
        if let Some(pin) = self.options.protocol.filter(|pin| *pin != identity.revision) {
            return Err(Problem::usage(format!("@{name} speaks {}, not {pin}", identity.revision))
                .hint("give --protocol to `open`"));
        }
        let open = async |trace: &Trace| {
            trace.emit(EventKind::Opened {
                transport: TransportKind::Stdio,
                server: format!("@{name} ({})", greeting.server),
            });
            Ok::<_, Problem>(Transport::Stdio(Stdio::over(reader, writer, self.options.message_limit, trace)))
        };
        let connection = Connection::open(&self.trace, self.options.host.clone(), open).await?;
        connection.agree(identity.revision);
        Ok(((connection, identity), greeting.transport))
    }

    async fn over_stdio(&self, launch: &Launch) -> Result<Greeted> {
        let first = self.start(launch, None).await;
        match first {
            Err(killed) if killed.code == Code::ServerExited && self.options.protocol.is_none() && self.probes() => {
                self.trace.note("the server did not survive server/discover; starting it again for initialize");
                let greeted = self.start(launch, Some(&killed)).await?;
                greeted.0.trace.defect(DefectKind::ProbeKills, format!("after server/discover, {killed}"));
                Ok(greeted)
            }
            other => other,
        }
    }

    /// `killed` is how the probe ended an earlier start.
    async fn start(&self, launch: &Launch, killed: Option<&Problem>) -> Result<Greeted> {
        let late = Arc::new(Mutex::new(None::<Arc<Collector>>));
        let watcher = late.clone();
        let trace = self.trace.with(Arc::new(move |event: &_| {
            watcher.lock().iter().for_each(|late| crate::client::trace::Sink::event(&**late, event))
        }));
        let spawn = async |trace: &Trace| Stdio::spawn(launch, self.options.message_limit, trace).map(Transport::Stdio);
        let connection = Connection::open(&trace, self.options.host.clone(), spawn).await?;
        let problem = match (Greeting { connection: &connection, options: self.options, stops_at_challenge: false })
            .run(killed.is_none() && self.probes())
            .await
        {
            Ok(identity) => return Ok((connection, identity)),
            Err(ConnectError { probe, failure }) => {
                ConnectError { probe: killed.cloned().map(TransportError::from).or(probe), failure }.explain()
            }
        };
        let has_read = !problem.evidence.iter().any(|seen| seen.label == "stdin");
        let after_close = late.lock().insert(Arc::default()).clone();
        connection.close().await;
        if problem.code != Code::Timeout {
            return Err(problem);
        }
        if has_read
            && after_close.look(|events| events.iter().any(|event| !event.messages(Direction::ToClient).is_empty()))
        {
            let message = "the server's reply came only when its input ended, so it does not flush stdout, or reads all its input first";
            return Err(Problem::new(Code::Unflushed, message).with_evidence("at first", &problem.message));
        }
        Err(if has_read {
            problem
        } else {
            problem.hint(
                "if it is still starting or downloading, raise --timeout; `doctor` checks whether it is an HTTP server",
            )
        })
    }

    /// Connects, and does so again each time that a refusal leads to a better token.
    async fn authorized(&self, origin: &Arc<Origin>, url: &Url, authorizer: Option<&Authorizer>) -> Result<Greeted> {
        let Some(authorizer) = authorizer else {
            return self.over_http(origin, url, false).await.map_err(ConnectError::explain);
        };
        let mut attempts = Attempts::default();
        authorizer.keep_fresh().await;
        loop {
            let missed = match self.over_http(origin, url, authorizer.can_authorize().await).await {
                Ok(greeted) => return Ok(greeted),
                Err(missed) => missed,
            };
            match missed.probe_challenge().or(missed.failure.refusal()).filter(|refusal| Authorizer::concerns(refusal))
            {
                Some(refusal) => Box::pin(authorizer.recover(refusal, &mut attempts)).await?,
                None => return Err(missed.explain()),
            }
        }
    }

    async fn over_http(
        &self,
        origin: &Arc<Origin>,
        url: &Url,
        stops_at_challenge: bool,
    ) -> Result<Greeted, ConnectError> {
        let pinned = self.options.transport;
        if pinned == Some(TransportKind::Sse) {
            let connection = self.open_sse(origin, url, self.options.timeouts.idle).await?;
            return self.greet_sse(connection).await;
        }
        let open = async |trace: &Trace| {
            Ok::<_, TransportError>(Transport::Http(Arc::new(Streamable::new(origin.clone(), url, trace))))
        };
        let connection = Connection::open(&self.trace, self.options.host.clone(), open).await?;
        let missed = match (Greeting { connection: &connection, options: self.options, stops_at_challenge })
            .run(self.probes())
            .await
        {
            Ok(identity) => return Ok((connection, identity)),
            Err(missed) => missed,
        };
        connection.close().await;
        let is_likely = match &missed.failure {
            TransportError::OldTransport => true,
            TransportError::Http(refusal)
                if matches!(refusal.status(), 200..300 | 400 | 404 | 405 | 415 | 422 | 500 | 501) =>
            {
                matches!(refusal.status(), 404 | 405) && refusal.message.is_none()
            }
            _ => return Err(missed),
        };
        if missed.is_challenged() || self.options.protocol.is_some_and(|pin| !pin.has().handshake) {
            return Err(missed);
        }
        let idle = self.options.timeouts.idle;
        match self
            .open_sse(origin, url, if is_likely && pinned.is_none() { idle } else { idle.min(UNLIKELY_SSE_TIMEOUT) })
            .await
        {
            Ok(connection) if pinned.is_some() => {
                connection.close().await;
                let seen = Problem::from(missed.failure);
                Err(Problem::from(TransportError::OldTransport).with_all_evidence(seen.evidence.clone()).into())
            }
            Ok(connection) => {
                let greeted = self.greet_sse(connection).await?;
                greeted
                    .0
                    .trace
                    .defect(DefectKind::OldTransport, "the server speaks only the HTTP+SSE transport of 2024-11-05");
                Ok(greeted)
            }
            Err(failure) => Err(most_telling(missed, failure, is_likely)),
        }
    }

    async fn open_sse(
        &self,
        origin: &Arc<Origin>,
        url: &Url,
        patience: Duration,
    ) -> Result<Arc<Connection>, TransportError> {
        let open =
            async |trace: &Trace| LegacySse::open(origin.clone(), url, patience, trace).await.map(Transport::Sse);
        Connection::open(&self.trace, self.options.host.clone(), open).await
    }

    /// No revision without a handshake defines this transport, so it is probed only on request.
    async fn greet_sse(&self, connection: Arc<Connection>) -> Result<Greeted, ConnectError> {
        let greeting = Greeting { connection: &connection, options: self.options, stops_at_challenge: false };
        let identity = greeting.run(self.options.protocol.is_some() && self.probes()).await?;
        Ok((connection, identity))
    }
}
