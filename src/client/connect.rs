//! Opens a transport and negotiates on it, and opens another if the negotiation asks for a fallback.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use url::Url;

use super::{
    Client, Connection, Options,
    connect_error::ConnectError,
    connection::Wiring,
    negotiate::Negotiator,
    oauth::{Attempts, Authorizer},
    trace::Trace,
    transport::{
        Launch, Stdio, Target, Transport, TransportError, daemon,
        http::{LegacySse, Origin, Streamable},
    },
};
use crate::{
    protocol::{
        TransportKind,
        event::EventKind,
        negotiate::{CapabilitySet, Fallback, Identity, Negotiation, Settings},
        wire::{Defect, DefectKind, DefectSubject},
    },
    support::{
        files,
        json::JsonBuf,
        problem::{Code, EvidenceKind, Problem, Result},
    },
};

/// The wait for an `endpoint` event where nothing else suggests an HTTP+SSE server.
const UNLIKELY_SSE_TIMEOUT: Duration = Duration::from_millis(1500);

impl Client {
    pub async fn connect(target: Target, options: Options, trace: &Trace) -> Result<Self> {
        let started = Instant::now();
        let connector = Connector { options: &options, trace };
        let mut authorizer = None;
        let connected = match &target {
            Target::Command(launch) => connector.over_stdio(launch).await.map_err(|problem| launch.explain(problem))?,
            Target::Kept(name) => Box::pin(connector.through_daemon(name)).await?,
            Target::Url(url) => {
                let origin = Arc::new(Origin::new(url, &options.http, options.message_limit)?);
                authorizer = Authorizer::new(url, &options.auth, &options.http, &origin, trace)?;
                Box::pin(connector.with_authorization(&origin, url, authorizer.as_ref())).await?
            }
        };
        let client = Self {
            target,
            identity: connected.identity,
            transport: connected.transport,
            connection: connected.connection,
            options,
            connect_time: started.elapsed(),
            authorizer,
            timeouts: Mutex::default(),
            opening_stream: tokio::sync::Mutex::default(),
            connected_at: tokio::time::Instant::now(),
            session_state: Mutex::default(),
        };
        client.connection.cancels_tasks.get_or_init(|| client.cancels_tasks());
        if let Some(level) = &client.options.log_level
            && client.identity.declares(&["logging"])
        {
            // Messages are filtered on our side too, so an error here costs nothing.
            let _ = client.set_log_level(level).await;
        }
        Ok(client)
    }
}

impl Connection {
    /// Starts a stdio server and sends it nothing, for a caller that does the negotiating itself.
    pub fn spawn(launch: &Launch, options: &Options, trace: &Trace) -> Result<Arc<Self>> {
        let connector = Connector { options, trace };
        connector.start_server(launch, connector.settings(TransportKind::Stdio))
    }
}

struct Connected {
    connection: Arc<Connection>,
    identity: Identity,
    /// The server's own, also when a daemon stands between.
    transport: TransportKind,
}

impl Connected {
    fn directly(connection: Arc<Connection>, identity: Identity) -> Self {
        Self { transport: connection.kind(), connection, identity }
    }
}

struct Connector<'a> {
    options: &'a Options,
    trace: &'a Trace,
}

impl Connector<'_> {
    fn settings(&self, transport: TransportKind) -> Settings {
        Settings {
            transport,
            pinned: self.options.protocol,
            asks_for: self.options.asks_for,
            is_restart: false,
            declares: CapabilitySet::All,
            may_retreat: !self.options.offer.is_exact,
            handshake_revision: self.options.offer.handshake_revision,
        }
    }

    fn connection(&self, wiring: Wiring, transport: Transport) -> Arc<Connection> {
        let negotiation = Negotiation::new(self.settings(transport.kind()));
        Connection::new(wiring, transport, self.options, negotiation)
    }

    /// Joins a kept connection, whose daemon has done the negotiating.
    async fn through_daemon(&self, name: &str) -> Result<Connected> {
        let (status, reader, writer) = daemon::join_within(name, self.options.timeouts.idle).await?;
        if let Some(why) = status.ended.as_ref().and_then(|ended| read_problem(ended.get())) {
            return Err(Problem::new(Code::KeptConnection, format!("@{name} is dead"))
                .because(&why)
                .with_all_evidence(why.evidence.clone())
                .hint(format!("its state is lost; `{}` starts it again", daemon::command_line("restart", name))));
        }
        let Some(identity) = read_identity(status.identity.get()) else {
            return Err(Problem::new(Code::KeptConnection, format!("@{name} was opened by another version of mcpcli")));
        };
        if let Some(pin) = self.options.protocol.filter(|pin| *pin != identity.revision) {
            let message = format!("@{name} speaks {}, not {pin}", identity.revision);
            return Err(Problem::usage(message).hint("give --protocol to `open`"));
        }
        self.check_offer_for_daemon(name, &identity)?;
        for path in &status.files {
            files::protect(path.as_ref())?;
        }
        let wiring = Wiring::new(self.trace);
        let server = format!("@{name} ({})", status.server);
        wiring.trace.emit(EventKind::Opened { transport: TransportKind::Stdio, server, cwd: None });
        let socket = Stdio::over(reader, writer, self.options.message_limit, &wiring.trace, wiring.inbox());
        let connection = self.connection(wiring, Transport::Stdio(socket));
        connection.agree(identity.revision);
        Ok(Connected { connection, identity, transport: status.transport })
    }

    /// After a handshake, the capabilities and the GET stream belong to the session and not to one command.
    fn check_offer_for_daemon(&self, name: &str, identity: &Identity) -> Result<()> {
        let offer = &self.options.offer;
        if !identity.revision.has().handshake {
            return Ok(());
        }
        let flag = if !offer.extensions.is_empty() {
            "--extension"
        } else if offer.capabilities.is_some() {
            "--no-capabilities"
        } else if offer.omits_get_stream {
            "--no-get-stream"
        } else {
            return Ok(());
        };
        let message = format!("@{name} keeps the capabilities and the stream that it was opened with");
        Err(Problem::usage(message).hint(format!("give {flag} to `open`")))
    }

    async fn over_stdio(&self, launch: &Launch) -> Result<Connected> {
        let settings = self.settings(TransportKind::Stdio);
        let killed = match self.spawn(launch, settings, None).await {
            Ok(connected) => return Ok(connected),
            Err(error) if error.fallback == Some(Fallback::Restart) => error.explain(),
            Err(error) => return Box::pin(self.restart_with_fewer(launch, error)).await,
        };
        self.trace.note("the server did not survive server/discover; starting it again for initialize");
        let connected = match self.spawn(launch, Settings { is_restart: true, ..settings }, Some(&killed)).await {
            Ok(connected) => connected,
            Err(error) => return Box::pin(self.restart_with_fewer(launch, error)).await,
        };
        let defect = Defect::new(DefectKind::ProbeKills, format!("after server/discover, {killed}"));
        connected.connection.trace.defects([defect.about(DefectSubject::Request("server/discover".to_owned()))]);
        Ok(connected)
    }

    /// Starts the server again for as long as the negotiation asks for fewer capabilities. Fails with the first error.
    async fn restart_with_fewer(&self, launch: &Launch, first_error: ConnectError) -> Result<Connected> {
        let mut fallback = first_error.fallback;
        let problem = first_error.explain();
        while let Some(Fallback::RestartWithFewer(declares)) = fallback {
            self.trace.note("the server may have died of a capability; starting it again with fewer");
            let settings = Settings { is_restart: true, declares, ..self.settings(TransportKind::Stdio) };
            match self.spawn(launch, settings, None).await {
                Ok(connected) => {
                    connected.connection.trace.defects([declares.defect("initialize", problem.headline())]);
                    return Ok(connected);
                }
                Err(error) => fallback = error.fallback,
            }
        }
        Err(problem)
    }

    fn start_server(&self, launch: &Launch, settings: Settings) -> Result<Arc<Connection>> {
        let wiring = Wiring::new(self.trace);
        let stdio = Stdio::spawn(launch, self.options.message_limit, &wiring.trace, wiring.inbox())?;
        let connection = Connection::new(wiring, Transport::Stdio(stdio), self.options, Negotiation::new(settings));
        connection.declare(settings.declares);
        Ok(connection)
    }

    /// Starts the server and negotiates. `killed` is how the probe ended an earlier start.
    async fn spawn(
        &self,
        launch: &Launch,
        settings: Settings,
        killed: Option<&Problem>,
    ) -> Result<Connected, ConnectError> {
        let connection = self.start_server(launch, settings)?;
        let mut error = match Negotiator::new(&connection, self.options).start().await {
            Ok(identity) => return Ok(Connected::directly(connection, identity)),
            Err(error) => error,
        };
        if let Some(killed) = killed {
            error.probe = Some(killed.clone().into());
        }
        let fallback = error.fallback;
        let problem = close_and_diagnose(&connection, error.explain()).await;
        Err(ConnectError { fallback, ..problem.into() })
    }

    /// Connects, and does so again each time that a challenge leads to a better token.
    async fn with_authorization(
        &self,
        origin: &Arc<Origin>,
        url: &Url,
        authorizer: Option<&Authorizer>,
    ) -> Result<Connected> {
        let Some(authorizer) = authorizer else {
            return self.over_http(origin, url, false).await.map_err(ConnectError::explain);
        };
        let mut attempts = Attempts::default();
        authorizer.keep_fresh().await;
        loop {
            let error = match self.over_http(origin, url, authorizer.can_authorize().await).await {
                Ok(connected) => return Ok(connected),
                Err(error) => error,
            };
            match error.challenge().filter(|challenge| Authorizer::concerns(challenge)) {
                Some(challenge) => Box::pin(authorizer.recover(challenge, &mut attempts)).await?,
                None => return Err(error.explain()),
            }
        }
    }

    async fn over_http(&self, origin: &Arc<Origin>, url: &Url, can_authorize: bool) -> Result<Connected, ConnectError> {
        if self.options.transport == Some(TransportKind::Sse) {
            let connection = self.open_sse(origin, url, self.options.timeouts.idle).await?;
            return self.negotiate(connection, false).await;
        }
        let wiring = Wiring::new(self.trace);
        let http = Streamable::new(origin.clone(), url, &wiring.trace, wiring.inbox());
        let error = match self.negotiate(self.connection(wiring, Transport::Http(Arc::new(http))), can_authorize).await
        {
            Ok(connected) => return Ok(connected),
            Err(error) => error,
        };
        match error.fallback {
            Some(Fallback::LegacySse { is_likely }) => self.fall_back_to_sse(origin, url, error, is_likely).await,
            _ => Err(error),
        }
    }

    /// With Streamable HTTP pinned, an HTTP+SSE stream is looked for only to explain `posts_error`.
    async fn fall_back_to_sse(
        &self,
        origin: &Arc<Origin>,
        url: &Url,
        posts_error: ConnectError,
        is_likely: bool,
    ) -> Result<Connected, ConnectError> {
        let is_pinned = self.options.transport.is_some();
        let idle = self.options.timeouts.idle;
        let timeout = if is_likely && !is_pinned { idle } else { idle.min(UNLIKELY_SSE_TIMEOUT) };
        let connection = match self.open_sse(origin, url, timeout).await {
            Ok(connection) => connection,
            Err(get_error) => return Err(posts_error.or_failed_get(get_error, is_likely)),
        };
        if is_pinned {
            connection.close().await;
            let evidence = Problem::from(posts_error.last).evidence.clone();
            return Err(Problem::from(TransportError::OldTransport).with_all_evidence(evidence).into());
        }
        let connected = self.negotiate(connection, false).await?;
        let evidence = "the server speaks only the HTTP+SSE transport of 2024-11-05";
        connected.connection.trace.defect(DefectKind::OldTransport, evidence);
        Ok(connected)
    }

    async fn open_sse(
        &self,
        origin: &Arc<Origin>,
        url: &Url,
        timeout: Duration,
    ) -> Result<Arc<Connection>, TransportError> {
        let wiring = Wiring::new(self.trace);
        let sse = LegacySse::open(origin.clone(), url, timeout, &wiring.trace, wiring.inbox()).await?;
        Ok(self.connection(wiring, Transport::Sse(sse)))
    }

    async fn negotiate(&self, connection: Arc<Connection>, can_authorize: bool) -> Result<Connected, ConnectError> {
        match Negotiator::new(&connection, self.options).can_authorize(can_authorize).start().await {
            Ok(identity) => Ok(Connected::directly(connection, identity)),
            Err(error) => {
                connection.close().await;
                Err(error)
            }
        }
    }
}

/// Closes a stdio server that could not be negotiated with. What it does then may explain a timeout.
async fn close_and_diagnose(connection: &Arc<Connection>, problem: Problem) -> Problem {
    let received_before = connection.router.messages_received();
    connection.close().await;
    if problem.code != Code::Timeout {
        return problem;
    }
    if problem.has_evidence(EvidenceKind::UnreadInput) {
        return problem
            .hint("if it is still starting or downloading, raise --timeout")
            .doctor_hint("`doctor` checks whether it is an HTTP server");
    }
    if connection.router.messages_received() == received_before {
        return problem;
    }
    Problem::new(Code::Unflushed, "the server's reply came only when its input ended")
        .so("it does not flush stdout, or reads all its input first")
        .with_evidence("at first", &problem.message)
}

fn read_problem(json: &str) -> Option<Problem> {
    Problem::from_json(JsonBuf::parse(json).ok()?.view())
}

/// Reads an identity back from its JSON, which is shaped as the result of `initialize`.
fn read_identity(json: &str) -> Option<Identity> {
    let result = JsonBuf::parse(json).ok()?;
    let revision = result.view().get_str("protocolVersion")?.parse().ok()?;
    Some(Identity::read(revision, result.view()))
}
