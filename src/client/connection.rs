//! JSON-RPC over a transport: what any number of exchanges at once have in common.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering},
};

use futures_util::FutureExt;
use tokio::sync::{Mutex, watch};
use tokio_util::task::TaskTracker;

use super::{
    Clock, Offer, Options, RequestHandler,
    lists::ListCache,
    router::Router,
    server_requests::ServerRequests,
    trace::Trace,
    transport::{Inbox, Outgoing, Transport},
};
use crate::{
    protocol::{
        Revision, TransportKind, meta,
        negotiate::{CapabilitySet, Negotiation},
        reading,
        wire::{DefectKind, Frame, Message, Role},
    },
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem},
        text::{preview, quoted},
    },
};

/// The parts of a connection that its transport needs, and so must exist before either.
pub(super) struct Wiring {
    pub trace: Trace,
    router: Arc<Router>,
}

impl Wiring {
    pub fn new(trace: &Trace) -> Self {
        Self { trace: trace.new_connection(), router: Arc::new(Router::new()) }
    }

    pub fn inbox(&self) -> Inbox {
        Inbox::new(self.router.clone())
    }
}

pub struct Connection {
    pub transport: Transport,
    pub trace: Trace,
    pub(super) handler: Arc<dyn RequestHandler>,
    pub(super) offer: Offer,
    capability_set: parking_lot::Mutex<CapabilitySet>,
    pub(super) router: Arc<Router>,
    /// Locked for as long as a handshake is under way, which makes other messages wait for it.
    pub(super) negotiation: Mutex<Negotiation>,
    pub(super) revision: OnceLock<Revision>,
    pub(super) cancels_tasks: OnceLock<bool>,
    pub(super) lists: ListCache,
    pub(super) server_requests: ServerRequests,
    /// Cancellations that are still on their way.
    pub(super) cleanups: TaskTracker,
    /// The filter in the last acknowledgement of a subscription.
    acknowledged: watch::Sender<Option<JsonBuf>>,
    last_id: AtomicU64,
}

impl Connection {
    pub(super) fn new(wiring: Wiring, transport: Transport, options: &Options, negotiation: Negotiation) -> Arc<Self> {
        let connection = Arc::new(Self {
            transport,
            trace: wiring.trace,
            handler: options.handler.clone(),
            offer: options.offer.clone(),
            capability_set: parking_lot::Mutex::default(),
            router: wiring.router,
            negotiation: Mutex::new(negotiation),
            revision: OnceLock::new(),
            cancels_tasks: OnceLock::new(),
            lists: ListCache::default(),
            server_requests: ServerRequests::default(),
            cleanups: TaskTracker::new(),
            acknowledged: watch::Sender::new(None),
            last_id: AtomicU64::new(0),
        });
        connection.router.connection.get_or_init(|| Arc::downgrade(&connection));
        connection
    }

    pub fn kind(&self) -> TransportKind {
        self.transport.kind()
    }

    pub fn clock(&self) -> &Clock {
        &self.router.clock
    }

    /// Changes at each acknowledgement of a subscription, and holds the filter that the server granted.
    pub fn acknowledgements(&self) -> watch::Receiver<Option<JsonBuf>> {
        self.acknowledged.subscribe()
    }

    /// Whether the request that was sent in this exchange has had no reply, even if we no longer wait for one.
    pub fn is_unanswered(&self, exchange: u64) -> bool {
        self.router.is_unanswered(exchange)
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn agree(&self, revision: Revision) {
        self.revision.get_or_init(|| revision);
        self.transport.set_revision(revision);
    }

    /// How many of our capabilities the server takes.
    pub(super) fn capability_set(&self) -> CapabilitySet {
        *self.capability_set.lock()
    }

    pub(super) fn declare(&self, set: CapabilitySet) {
        *self.capability_set.lock() = set;
    }

    /// The agreed revision, if it has no handshake.
    pub(super) fn stateless_revision(&self) -> Option<&Revision> {
        self.revision.get().filter(|revision| !revision.has().handshake)
    }

    /// Why the connection is over, if it is.
    pub fn ended(&self) -> Option<&Problem> {
        self.transport.ended().now_or_never()
    }

    /// Any bytes as a message of this connection, with no headers beyond the transport's.
    pub fn outgoing(&self, bytes: impl Into<bytes::Bytes>) -> Outgoing {
        Outgoing {
            frame: Frame::read(bytes, self.kind().medium()),
            headers: http::HeaderMap::new(),
            edits: Vec::new(),
            is_stateless: self.stateless_revision().is_some(),
        }
    }

    /// Takes a request or notification from the server.
    pub(super) fn receive(self: &Arc<Self>, message: &Message, exchange: Option<u64>) {
        self.report_defects(message);
        if message.role == Role::Request {
            self.take_server_request(message, exchange);
            return;
        }
        let method = message.method();
        match &*method {
            "notifications/subscriptions/acknowledged" => self.take_acknowledgement(message),
            "notifications/cancelled" => self.take_cancellation(message),
            _ if method.ends_with("/list_changed") => self.lists.forget_changed_by(&method),
            _ => {}
        }
        self.handler.notification(message, exchange);
    }

    fn report_defects(&self, message: &Message) {
        if let (Some(revision), Some(params)) = (self.revision.get(), message.params()) {
            self.trace.defects(reading::of_params(*revision, &message.method(), params).defects);
        }
        if let Some(id) = message.meta(meta::SUBSCRIPTION)
            && !self.router.is_open(id)
        {
            let method = quoted(&message.method());
            let evidence = format!("{method} names the subscription {}, which is not open", preview(id.text(), 60));
            self.trace.defect(DefectKind::ForeignSubscription, evidence);
        }
    }

    fn take_acknowledgement(&self, notification: &Message) {
        let subscription = notification.meta(meta::SUBSCRIPTION);
        if subscription.is_none_or(|id| self.router.subscription(id).is_some()) {
            self.acknowledged.send_replace(notification.param("notifications").map(Json::to_buf));
        }
    }

    /// A server may cancel a request of its own, or a subscription of ours.
    fn take_cancellation(&self, notification: &Message) {
        let Some(id) = notification.cancelled_id() else { return };
        self.withdraw_server_request(id);
        // On stdio there is no stream to close, so this may be all that ends a subscription.
        if let Some(slot) = self.router.subscription(id) {
            let reason = notification.param("reason").map(|reason| preview(&*reason.plain(), 200));
            let problem = Problem::new(Code::ConnectionLost, "the server cancelled the subscription");
            slot.fail(problem.with_evidence("reason", reason.unwrap_or_default()));
        }
    }

    /// Reports a batch under a revision that has none.
    pub(super) fn inspect_batch(&self) {
        if let Some(revision) = self.revision.get().filter(|revision| !revision.has().batches) {
            self.trace.defect(DefectKind::Batch, format!("messages came in a JSON array under {revision}"));
        }
    }
}
