//! The requests that a server sends to us: each gets the handler's answer, unless the server cancels it.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::task::{self, AbortHandle};

use super::{Answer, Connection, SendMode, ServerRequest, Timeouts, exchange::Priority};
use crate::{
    protocol::{
        meta, reading, rpc,
        wire::{DefectKind, Message, RpcError},
    },
    support::{
        json::{Json, JsonBuf, Object},
        text::quoted,
    },
};

/// Requests from the server beyond this many unanswered ones are dropped.
const MAX_OPEN: usize = 4096;
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(60);

/// The tasks that are answering the server.
#[derive(Default)]
pub(super) struct ServerRequests {
    open: Mutex<HashMap<task::Id, Answering>>,
}

struct Answering {
    request_id: Option<String>,
    task: AbortHandle,
}

impl Connection {
    /// Has the handler answer. The clock stands still meanwhile, since a person may be asked.
    pub(super) async fn ask_handler(&self, request: ServerRequest) -> Answer {
        let _pause = self.clock().pause();
        self.handler.answer(request).await
    }

    pub(super) fn take_server_request(self: &Arc<Self>, request: &Message, exchange: Option<u64>) {
        if let Some(revision) = self.stateless_revision() {
            let method = quoted(&request.method());
            let evidence = format!(
                "the request {method} was not answered: under {revision} a server asks only with input_required"
            );
            self.trace.defect(DefectKind::ServerRequest, evidence);
            return;
        }
        let mut open = self.server_requests.open.lock();
        if open.len() < MAX_OPEN {
            let task = tokio::spawn(self.clone().reply_to(request.clone(), exchange)).abort_handle();
            open.insert(task.id(), Answering { request_id: request.normalized_id(), task });
        }
    }

    async fn reply_to(self: Arc<Self>, request: Message, exchange: Option<u64>) {
        let answer = self.answer(&request, exchange).await.map(|result| with_related_task(result, &request));
        let reply = self.outgoing(Message::reply(request.id(), answer));
        let timeouts = Timeouts::both(DELIVERY_TIMEOUT);
        let _ = self.start_with(Priority::Immediate, reply, SendMode::Normal, timeouts).outcome().await;
        self.server_requests.open.lock().remove(&task::id());
    }

    async fn answer(&self, request: &Message, exchange: Option<u64>) -> Answer {
        let method = request.method().into_owned();
        if method == "ping" {
            return Ok("{}".to_owned());
        }
        if method == "elicitation/create"
            && request.param("mode").is_some_and(|mode| mode.plain() == "url")
            && let Some(revision) = self.revision.get().filter(|revision| !revision.has().elicitation_modes)
        {
            let evidence = format!("the server asked for a page to be visited, which {revision} does not provide for");
            self.trace.defect(DefectKind::ServerRequest, evidence);
            return Err(RpcError::text(rpc::INVALID_PARAMS, "Unsupported elicitation mode"));
        }
        let params = match (request.params(), self.revision.get()) {
            (Some(params), Some(revision)) => Some(reading::of_params(*revision, &method, params).json),
            (params, _) => params.map(Json::to_buf),
        };
        self.ask_handler(ServerRequest { method, params, exchange }).await
    }

    /// A request that the server has cancelled gets no reply.
    pub(super) fn withdraw_server_request(&self, id: Json<'_>) {
        let id = Some(Message::normalize_id(id));
        let withdrawn: Vec<_> = self.server_requests.open.lock().extract_if(|_, open| open.request_id == id).collect();
        for (_, answering) in withdrawn {
            answering.task.abort();
            self.handler.withdrawn();
        }
    }
}

/// A result must name the task that its request names (2025-11-25, Tasks).
fn with_related_task(result: String, request: &Message) -> String {
    let Some(task) = request.meta(meta::RELATED_TASK) else { return result };
    let Ok(parsed) = JsonBuf::parse(&*result) else { return result };
    let meta = parsed.get("_meta").map(Object::from).unwrap_or_default().json(meta::RELATED_TASK, task);
    Object::from(parsed.view()).object("_meta", &meta).to_text()
}
