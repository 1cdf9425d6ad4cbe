//! The requests that a server sends to us: each gets the host's answer, unless the server takes it back.

use std::{sync::Arc, time::Duration};

use super::{Answer, Connection, SendMode, ServerRequest, Timeouts};
use crate::{
    protocol::{
        meta, rpc,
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

impl Connection {
    /// Has the host answer a question. The clock stands still meanwhile.
    pub(super) async fn ask(&self, question: ServerRequest) -> Answer {
        let _pause = self.clock().pause();
        self.host.answer(question).await
    }

    pub(super) fn take_question(self: &Arc<Self>, asked: &Message, exchange: Option<u64>) {
        if let Some(revision) = self.stateless_revision() {
            let method = quoted(&asked.method());
            let evidence = format!(
                "the request {method} was not answered: under {revision} a server asks only with input_required"
            );
            return self.trace.defect(DefectKind::ServerRequest, evidence);
        }
        let mut open = self.questions.lock();
        if open.len() == MAX_OPEN {
            return;
        }
        let (this, asked) = (self.clone(), asked.clone());
        let id = asked.loose_id();
        let task = tokio::spawn(async move {
            let answer = this.answer(&asked, exchange).await.map(|result| tied_to_task(result, &asked));
            let reply = this.outgoing(Message::reply(asked.id(), answer));
            let _ = this.start(reply, SendMode::Normal, Timeouts::both(DELIVERY_TIMEOUT)).outcome().await;
            this.questions.lock().remove(&tokio::task::id());
        });
        open.insert(task.id(), (id, task.abort_handle()));
    }

    async fn answer(&self, asked: &Message, exchange: Option<u64>) -> Answer {
        let is_visit = asked.param("mode").is_some_and(|mode| mode.plain() == "url");
        let lacks_modes = self.revision.get().filter(|revision| !revision.has().elicitation_modes);
        match asked.method().into_owned() {
            ping if ping == "ping" => Ok("{}".to_owned()),
            method if let Some(revision) = lacks_modes.filter(|_| method == "elicitation/create" && is_visit) => {
                let evidence =
                    format!("the server asked for a page to be visited, which {revision} does not provide for");
                self.trace.defect(DefectKind::ServerRequest, evidence);
                Err(RpcError::text(rpc::INVALID_PARAMS, "Unsupported elicitation mode"))
            }
            method => self.ask(ServerRequest { method, params: asked.params().map(Json::to_buf), exchange }).await,
        }
    }

    /// A question that the server has cancelled gets no reply.
    pub(super) fn withdraw_question(&self, id: Json<'_>) {
        let id = Some(Message::loose(id));
        let withdrawn: Vec<_> = self.questions.lock().extract_if(|_, (open, _)| *open == id).collect();
        for (_, (_, task)) in withdrawn {
            task.abort();
            self.host.withdrawn();
        }
    }
}

/// The result for a question, which must name the task that the question names.
fn tied_to_task(result: String, question: &Message) -> String {
    let task = question.meta(meta::RELATED_TASK);
    task.and_then(|task| {
        let own = JsonBuf::parse(&*result).ok()?;
        let meta = own.get("_meta").map(Object::from).unwrap_or_default().json(meta::RELATED_TASK, task);
        Some(Object::from(own.view()).object("_meta", &meta).to_text())
    })
    .unwrap_or(result)
}
