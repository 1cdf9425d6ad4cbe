//! A request before it has an id, and its composition into a frame of the agreed revision.

use http::{HeaderName, HeaderValue};

use super::{Connection, Offer, RequestHandler, Timeouts, transport::Outgoing};
use crate::{
    protocol::{
        Revision, TASKS_EXTENSION, TransportKind, headers, meta,
        negotiate::{CapabilitySet, with_extensions},
        wire::Message,
    },
    support::json::{Json, JsonBuf, Object},
};

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub params: Object,
    /// Members of `_meta` that override ours.
    pub meta: Option<JsonBuf>,
    /// The `Mcp-Param-*` headers.
    pub mirrored: Vec<(HeaderName, HeaderValue)>,
    /// In place of the client's.
    pub timeouts: Option<Timeouts>,
    pub omits_progress_token: bool,
    /// Those of the command whose request a daemon passes on, in place of the request handler's.
    pub relayed_capabilities: Option<Object>,
    /// In place of the connection's.
    pub capability_set: Option<CapabilitySet>,
}

impl Request {
    pub fn new(method: &str, params: Object) -> Self {
        Self {
            method: method.to_owned(),
            params,
            meta: None,
            mirrored: Vec::new(),
            timeouts: None,
            omits_progress_token: false,
            relayed_capabilities: None,
            capability_set: None,
        }
    }

    /// A request whose params may bring a `_meta` of their own.
    pub fn with_params(method: &str, params: Option<Json<'_>>) -> Self {
        let meta = params.and_then(|params| params.get("_meta")).map(Json::to_buf);
        Self { meta, ..Self::new(method, params.map(Object::from).unwrap_or_default().without("_meta")) }
    }

    /// An `initialize` of the default [`Offer`].
    pub fn initialize(revision: Revision, handler: &dyn RequestHandler) -> Self {
        Self::initialize_as(revision.date(), &handler.capabilities(revision), &Offer::default().client_info())
    }

    pub fn initialize_as(version: &str, capabilities: &Object, client_info: &Object) -> Self {
        let params = Object::new()
            .value("protocolVersion", version)
            .object("capabilities", capabilities)
            .object("clientInfo", client_info);
        Self::new("initialize", params)
    }

    /// The smallest round trip that the revision has.
    pub fn ping(revision: Revision) -> Self {
        Self::new(if revision.has().handshake { "ping" } else { "server/discover" }, Object::new())
    }

    /// Whether it may be answered with `input_required`.
    pub(super) fn is_interactive(&self) -> bool {
        matches!(&*self.method, "tools/call" | "resources/read" | "prompts/get")
    }

    /// Whether it only reads, so that sending it twice does no harm. The server may act on an answer that it carries.
    pub(super) fn is_repeatable(&self) -> bool {
        const READS: [&str; 6] =
            ["ping", "server/discover", "tasks/get", "completion/complete", "resources/read", "prompts/get"];
        let is_later_round = self.params.has("inputResponses") || self.params.has("requestState");
        (self.method.ends_with("/list") || READS.contains(&&*self.method)) && !is_later_round
    }

    /// The frame and headers that the revision wants, under a new id. A notification gets no id.
    pub fn compose(&self, connection: &Connection, revision: Revision, log_level: Option<&str>) -> Outgoing {
        let id = if self.method.starts_with("notifications/") { None } else { Some(connection.next_id()) };
        let is_stateless = !revision.has().handshake;

        let meta = self.compose_meta(connection, revision, id, log_level);
        let params = if meta.is_empty() { self.params.clone() } else { self.params.clone().object("_meta", &meta) };
        let mut message = Message::envelope().maybe("id", id).value("method", &self.method);
        if !params.is_empty() {
            message = message.nest("params", params);
        }

        let mut outgoing = Outgoing { is_stateless, ..connection.outgoing(message.to_text()) };
        if is_stateless && connection.kind() == TransportKind::Http {
            let routing = outgoing.frame.message().map(headers::routing).unwrap_or_default();
            outgoing.headers = routing.into_iter().chain(self.mirrored.clone()).collect();
        }
        outgoing
    }

    /// Ours, then the user's, then the request's own.
    fn compose_meta(
        &self,
        connection: &Connection,
        revision: Revision,
        id: Option<u64>,
        log_level: Option<&str>,
    ) -> Object {
        let offer = &connection.offer;
        let mut meta = Object::new();
        if self.is_interactive() && !self.omits_progress_token && !offer.omits_progress_token {
            meta = meta.maybe(meta::PROGRESS_TOKEN, id);
        }
        if !revision.has().handshake {
            meta = meta
                .value(meta::VERSION, revision)
                .object(meta::CLIENT_INFO, &offer.client_info())
                .object(meta::CAPABILITIES, &self.declared_capabilities(connection, revision))
                .maybe(meta::LOG_LEVEL, log_level);
        }
        if id.is_some()
            && !offer.meta.is_empty()
            && let Ok(added) = JsonBuf::parse(offer.meta.to_text())
        {
            meta = meta.merge(added.view());
        }
        if let Some(overrides) = &self.meta {
            meta = meta.merge(overrides.view());
        }
        meta
    }

    /// The capabilities that a stateless request declares.
    fn declared_capabilities(&self, connection: &Connection, revision: Revision) -> Object {
        let offer = &connection.offer;
        let may_be_task = self.method == "tools/call" || self.method.starts_with("tasks/");
        let capabilities = match (&offer.capabilities, &self.relayed_capabilities) {
            (None, Some(relayed)) => with_extensions(relayed.clone(), offer.extensions.clone()),
            (None, None) if may_be_task && !offer.omits_tasks_extension => {
                let tasks = Object::new().text(TASKS_EXTENSION, "{}");
                with_extensions(offer.capabilities(connection.handler.as_ref(), revision), tasks)
            }
            _ => offer.capabilities(connection.handler.as_ref(), revision),
        };
        self.capability_set.unwrap_or_else(|| connection.capability_set()).select(capabilities)
    }
}
