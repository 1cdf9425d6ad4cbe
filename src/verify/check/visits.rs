//! Short connections beside or after the one that takes the probes: a second client, unusual handshakes, and a start
//! such as a desktop host's.
//!
//! Each is marked, so that only its own rule judges it, however it ends. On stdio each costs a start of the server, and
//! a check has five:
//!
//! 1. the first era;
//! 2. a second copy beside it;
//! 3. the era with a handshake, if the first had none;
//! 4. one `initialize` with an unknown version, unknown capabilities and the optional members that hosts add;
//! 5. a start in the root directory, with few variables.
//!
//! The last two each try several things at once. Only if one fails are they tried apart.

use std::sync::Arc;

use super::{
    prober::{Answer, Coexistence, ProbeError, Prober},
    probes::{bare_request, with_meta},
    relocate::relocated,
};
use crate::{
    client::{
        Client, Connection, Offer, Options, Request, SendMode, Timeouts,
        transport::{Launch, Target},
    },
    protocol::{
        Revision, meta,
        transcript::{Probe, Turn},
    },
    support::{
        json::{JsonBuf, Object},
        problem::Result,
    },
    verify::rules::{is_in_unknown_version, missing_tools, probe_value},
};

/// What an `initialize` asks for and declares.
#[derive(Clone)]
struct Handshake {
    version: &'static str,
    capabilities: Object,
    /// It has `_meta`, and more than a name and a version in `clientInfo`.
    has_optional_members: bool,
}

impl Handshake {
    fn client_info(&self, offer: &Offer) -> Object {
        let info = offer.client_info();
        if !self.has_optional_members {
            return info;
        }
        info.value("title", "mcpcli").value("description", "Checks MCP servers")
    }

    fn meta_after(&self, earlier: Object) -> Object {
        if self.has_optional_members { earlier.value(probe_value::EXTENSION, "1") } else { earlier }
    }
}

/// A connection that was opened for one probe. What comes of its requests is for the rules to read.
struct Visit {
    connection: Arc<Connection>,
    revision: Revision,
}

impl Visit {
    async fn is_served(&self, request: &Request, timeouts: Timeouts) -> bool {
        self.result(request, timeouts).await.is_some()
    }

    async fn result(&self, request: &Request, timeouts: Timeouts) -> Option<JsonBuf> {
        let outgoing = request.compose(&self.connection, self.revision, None);
        let outcome = self.connection.start(outgoing, SendMode::Normal, timeouts).outcome().await;
        Some(outcome.ok()??.result()?.to_buf())
    }
}

/// The specification lets a client declare capabilities of its own, and members in the known ones.
pub(super) fn with_unknown_capabilities(capabilities: Object) -> Object {
    let settings = Object::new().text(probe_value::EXTENSION, "{}");
    let sampling = Object::new().text("context", "{}").text("tools", "{}");
    capabilities
        .object("sampling", &sampling)
        .text(probe_value::CAPABILITY, "{}")
        .object("experimental", &settings)
        .object("extensions", &settings)
}

impl Prober {
    /// Opens a second connection while the first is in use, and sees that both go on working.
    pub(super) async fn probe_second_client(&mut self) -> Result<()> {
        let label = Probe::FirstClientAgain.label();
        let outcome = self.run(label, async |prober| prober.use_both_clients().await).await?;
        self.coexistence = outcome.map_or(Coexistence::Exclusive, |outcome| outcome.coexistence);
        if outcome.is_some_and(|outcome| outcome.was_first_refused) {
            self.abandon_connection();
        }
        Ok(())
    }

    async fn use_both_clients(&self) -> Result<BothClients, ProbeError> {
        let second = self.visit(Probe::SecondClient, &self.client.target).await;
        let first_answer = self.await_answer(self.start_marked(Probe::FirstClientAgain, self.ping())).await;
        let mut coexistence = Coexistence::Exclusive;
        if let Some(second) = second {
            if self.lists_tools(&second).await {
                coexistence = Coexistence::Shared;
            }
            self.retire(second.connection);
        }
        let was_first_refused = matches!(first_answer?, Answer::HttpError(_));
        Ok(BothClients { coexistence, was_first_refused })
    }

    /// Opens a connection once the earlier ones have ended. False if that does not work.
    pub(super) async fn probe_later_client(&mut self) -> bool {
        self.start_closing().await;
        self.await_closings().await;
        self.visit_once(Probe::LaterClient, &self.client.target).await
    }

    /// Starts a stdio server as a desktop host does. If that fails, it starts it in our own directory, to tell why.
    pub(super) async fn probe_host_start(&mut self) {
        let Target::Command(launch) = self.client.target.clone() else { return };
        let bare = Launch { is_bare: true, ..launch };
        self.start_closing().await;
        if let Some(in_root) = relocated(&bare)
            && self.visit_once(Probe::HostStart, &Target::Command(in_root)).await
        {
            return;
        }
        self.start_closing().await;
        self.visit_once(Probe::BareStart, &Target::Command(bare)).await;
    }

    /// Sends an `initialize` that is unusual in every way, and while that gets no result, in ever fewer. False if even
    /// the plain one gets none.
    pub(super) async fn probe_odd_handshakes(&mut self) -> bool {
        let plain = self.accepted_handshake();
        let unknown =
            Handshake { capabilities: with_unknown_capabilities(plain.capabilities.clone()), ..plain.clone() };
        let attempts = [
            Handshake { version: probe_value::VERSION, has_optional_members: true, ..unknown.clone() },
            Handshake { has_optional_members: true, ..unknown.clone() },
            unknown,
            Handshake { version: probe_value::VERSION, ..plain.clone() },
            plain,
        ];
        self.start_closing().await;
        let Target::Command(launch) = &self.client.target else { return self.try_sessions(&attempts).await };
        // A process that has refused one handshake can take the next.
        let mut process: Option<Visit> = None;
        let mut is_accepted = false;
        for handshake in &attempts {
            if process.as_ref().is_none_or(|visit| visit.connection.ended().is_some()) {
                process = self.spawn(Probe::OddHandshake, launch);
            }
            let Some(visit) = &process else { break };
            is_accepted = self.shake_hands(visit, handshake).await;
            if is_accepted {
                break;
            }
        }
        if let Some(visit) = process {
            self.retire(visit.connection);
        }
        is_accepted
    }

    async fn try_sessions(&self, attempts: &[Handshake]) -> bool {
        for handshake in attempts {
            let visit = self.connect_beside(Probe::OddHandshake, handshake).await;
            // A server that takes one client at a time must have seen this one leave.
            if let Some(visit) = visit {
                visit.connection.close().await;
                return true;
            }
        }
        false
    }

    /// Connects, lists the tools and leaves. False if any of that fails.
    async fn visit_once(&self, probe: Probe, target: &Target) -> bool {
        let Some(visit) = self.visit(probe, target).await else { return false };
        let is_working = self.lists_tools(&visit).await;
        self.retire(visit.connection);
        is_working
    }

    /// Connects in the present era.
    async fn visit(&self, probe: Probe, target: &Target) -> Option<Visit> {
        let handshake = self.accepted_handshake();
        let Target::Command(launch) = target else { return self.connect_beside(probe, &handshake).await };
        let visit = self.spawn(probe, launch)?;
        let is_open =
            if self.has_handshake() { self.shake_hands(&visit, &handshake).await } else { self.discover(&visit).await };
        if !is_open {
            self.retire(visit.connection);
            return None;
        }
        Some(visit)
    }

    /// Whether the list is served as the first connection's was.
    async fn lists_tools(&self, visit: &Visit) -> bool {
        let turns = self.turns();
        let mut lists = turns.iter().filter(|turn| turn.method() == "tools/list");
        let (true, Some(first)) = (self.declares("tools"), lists.find_map(Turn::result)) else { return true };
        let Some(page) = visit.result(&bare_request("tools/list"), self.client.options.timeouts).await else {
            return false;
        };
        self.client.identity.declares(&["tools", "listChanged"]) || missing_tools(first, page.view()).is_empty()
    }

    /// The handshake that the present connection was opened with, after any retreat.
    fn accepted_handshake(&self) -> Handshake {
        let turns = self.turns();
        let accepted = turns.iter().rfind(|turn| turn.method() == "initialize" && turn.result().is_some());
        let capabilities = accepted.and_then(|turn| turn.param("capabilities")).map(Object::from).unwrap_or_default();
        Handshake { version: self.client.revision().date(), capabilities, has_optional_members: false }
    }

    fn spawn(&self, probe: Probe, launch: &Launch) -> Option<Visit> {
        let connection = Connection::spawn(launch, &self.client.options, &self.trace).ok()?;
        connection.trace.note(probe.note());
        Some(Visit { connection, revision: self.client.revision() })
    }

    async fn shake_hands(&self, visit: &Visit, handshake: &Handshake) -> bool {
        let client_info = handshake.client_info(&self.client.options.offer);
        let mut request = Request::initialize_as(handshake.version, &handshake.capabilities, &client_info);
        request.meta = JsonBuf::parse(handshake.meta_after(Object::new()).to_text()).ok();
        if !visit.is_served(&request, self.connect_timeouts()).await {
            return false;
        }
        visit.is_served(&bare_request("notifications/initialized"), self.probe_timeouts()).await;
        true
    }

    /// Opens with a request in an unknown version if the first process served one, which the rule on versions needs.
    async fn discover(&self, visit: &Visit) -> bool {
        if let Some(served) = self.turns().into_iter().find(is_served_in_unknown_version) {
            let request = with_meta(bare_request(&served.method()), meta::VERSION, probe_value::LATER_VERSION);
            visit.is_served(&request, self.connect_timeouts()).await;
        }
        visit.is_served(&bare_request("server/discover"), self.connect_timeouts()).await
    }

    /// Opens another HTTP connection, with no retreat from what it offers.
    async fn connect_beside(&self, probe: Probe, handshake: &Handshake) -> Option<Visit> {
        let mut options = Options {
            transport: Some(self.transport()),
            timeouts: self.connect_timeouts(),
            log_level: None,
            ..self.client.options.clone()
        };
        options.offer.is_exact = true;
        if self.has_handshake() {
            options.protocol = None;
            options.asks_for = Some(handshake.version);
            options.offer.capabilities = Some(handshake.capabilities.clone());
            options.offer.client_info = Some(handshake.client_info(&options.offer));
            options.offer.meta = handshake.meta_after(options.offer.meta);
        } else {
            options.protocol = Some(self.client.revision());
        }
        self.trace.note(probe.note());
        let client = Client::connect(self.client.target.clone(), options, &self.trace).await.ok()?;
        Some(Visit { revision: client.revision(), connection: client.connection })
    }
}

#[derive(Clone, Copy)]
struct BothClients {
    coexistence: Coexistence,
    was_first_refused: bool,
}

fn is_served_in_unknown_version(turn: &Turn) -> bool {
    turn.result().is_some() && is_in_unknown_version(turn)
}
