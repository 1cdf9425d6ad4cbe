//! A request before it has an id, and its composition into a frame of the agreed revision.

use http::{HeaderName, HeaderValue};

use super::{Connection, RequestHandler, Timeouts, transport::Outgoing};
use crate::{
    protocol::{Revision, TASKS_EXTENSION, TransportKind, headers, meta, wire::Message},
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

    pub fn initialize(revision: Revision, handler: &dyn RequestHandler) -> Self {
        let params = Object::new()
            .value("protocolVersion", revision)
            .object("capabilities", &handler.capabilities(revision))
            .object("clientInfo", &client_info());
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

        let mut meta = Object::new();
        if self.is_interactive() {
            meta = meta.maybe(meta::PROGRESS_TOKEN, id);
        }
        if is_stateless {
            meta = meta
                .value(meta::VERSION, revision)
                .object(meta::CLIENT_INFO, &client_info())
                .object(meta::CAPABILITIES, &self.capabilities(connection, revision))
                .maybe(meta::LOG_LEVEL, log_level);
        }
        if let Some(overrides) = &self.meta {
            meta = meta.merge(overrides.view());
        }
        let params = if meta.is_empty() { self.params.clone() } else { self.params.clone().object("_meta", &meta) };
        let mut message = Message::envelope().maybe("id", id).value("method", &self.method);
        if !params.is_empty() {
            message = message.object("params", &params);
        }

        let mut outgoing = Outgoing { is_stateless, ..connection.outgoing(message.to_text()) };
        if is_stateless && connection.kind() == TransportKind::Http {
            let routing = outgoing.frame.message().map(headers::routing).unwrap_or_default();
            outgoing.headers = routing.into_iter().chain(self.mirrored.clone()).collect();
        }
        outgoing
    }

    /// The capabilities that a stateless request declares.
    fn capabilities(&self, connection: &Connection, revision: Revision) -> Object {
        let capabilities = connection.host.capabilities(revision);
        if self.method == "tools/call" || self.method.starts_with("tasks/") {
            return capabilities.object("extensions", &Object::new().text(TASKS_EXTENSION, "{}"));
        }
        capabilities
    }
}
