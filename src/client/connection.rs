//! JSON-RPC over a transport: what any number of exchanges at once have in common.

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    task::{self, AbortHandle},
    time::timeout,
};
use tokio_util::task::TaskTracker;

use super::{Clock, RequestHandler, SendMode, Timeouts, router::Router};
use crate::{
    client::{
        trace::Trace,
        transport::{Outgoing, Transport},
    },
    protocol::{
        Revision, TransportKind, meta, shape,
        wire::{DefectKind, Frame, Message, Role},
    },
    support::{
        json::{Json, JsonBuf},
        problem::Problem,
        text::{preview, quoted},
    },
};

/// How long closing waits for cancellations that are still on their way.
pub(super) const FAREWELL: Duration = Duration::from_secs(1);

pub struct Connection {
    pub transport: Transport,
    pub trace: Trace,
    pub(super) host: Arc<dyn RequestHandler>,
    /// The filter in the last acknowledgement of a subscription.
    acknowledged: watch::Sender<Option<JsonBuf>>,
    pub(super) router: Arc<Router>,
    pub(super) revision: OnceLock<Revision>,
    pub(super) cancels_tasks: OnceLock<bool>,
    last_id: AtomicU64,
    /// The tasks that are answering the server, each with the id of its question.
    pub(super) questions: Mutex<HashMap<task::Id, (Option<String>, AbortHandle)>>,
    pub(super) farewells: TaskTracker,
}

impl Connection {
    /// `open` makes the transport, on a trace that this connection reads.
    pub async fn open<E>(
        trace: &Trace,
        host: Arc<dyn RequestHandler>,
        open: impl AsyncFnOnce(&Trace) -> Result<Transport, E>,
    ) -> Result<Arc<Self>, E> {
        let router = Arc::new(Router::default());
        let trace = trace.new_connection().with(router.clone());
        let connection = Arc::new(Self {
            transport: open(&trace).await?,
            trace,
            host,
            router,
            acknowledged: watch::Sender::new(None),
            revision: OnceLock::new(),
            cancels_tasks: OnceLock::new(),
            last_id: AtomicU64::new(0),
            questions: Mutex::default(),
            farewells: TaskTracker::new(),
        });
        connection.router.connection.get_or_init(|| Arc::downgrade(&connection));
        Ok(connection)
    }

    pub fn kind(&self) -> TransportKind {
        self.transport.kind()
    }

    pub fn clock(&self) -> &Clock {
        &self.router.clock
    }

    pub fn acknowledgements(&self) -> watch::Receiver<Option<JsonBuf>> {
        self.acknowledged.subscribe()
    }

    pub fn next_id(&self) -> u64 {
        self.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn agree(&self, revision: Revision) {
        self.revision.get_or_init(|| revision);
        self.transport.set_revision(revision);
    }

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

    /// Sends a last word on behalf of something that was dropped. Closing waits for it.
    pub(super) fn send_farewell(self: &Arc<Self>, outgoing: Outgoing) {
        let mut exchange = self.start(outgoing, SendMode::Probe, Timeouts::both(FAREWELL));
        self.farewells.spawn(async move { _ = exchange.outcome().await });
    }

    /// Takes a request or notification from the server.
    pub(super) fn receive(self: &Arc<Self>, message: &Message, exchange: Option<u64>) {
        if let Some((revision, params)) = self.revision.get().zip(message.params()) {
            self.trace.defects(shape::of_params(*revision, &message.method(), params));
        }

        if let Some(id) = message.meta(meta::SUBSCRIPTION).filter(|id| !self.router.has_sent(*id)) {
            let evidence = format!(
                "{} names the subscription {}, which is not open",
                quoted(&message.method()),
                preview(id.text(), 60)
            );
            self.trace.defect(DefectKind::ForeignSubscription, evidence);
        }
        if message.method() == "notifications/subscriptions/acknowledged"
            && message.meta(meta::SUBSCRIPTION).is_none_or(|id| self.router.subscription(id).is_some())
        {
            self.acknowledged.send_replace(message.param("notifications").map(Json::to_buf));
        }
        if message.role == Role::Request {
            self.take_question(message, exchange);
        } else if let Some(id) = message.cancelled_id() {
            self.withdraw_question(id);
        }
    }

    pub(super) fn inspect(&self, frame: &Frame) {
        let lacks_batches = self.revision.get().filter(|revision| !revision.has().batches);
        if let Some(revision) = lacks_batches.filter(|_| frame.is_batch && !frame.messages.is_empty()) {
            self.trace.defect(DefectKind::Batch, format!("messages came in a JSON array under {revision}"));
        }
    }

    pub async fn close(&self) {
        self.farewells.close();
        if !self.farewells.is_empty() {
            let _ = timeout(FAREWELL, self.farewells.wait()).await;
        }
        self.transport.close().await;
    }
}
