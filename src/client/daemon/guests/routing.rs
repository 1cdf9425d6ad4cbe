//! Which guest gets a notification or a question from the server.

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{Book, Errand, Guests, Outbox};
use crate::{
    client::{Answer, RequestHandler, ServerRequest, trace::Sink},
    protocol::{
        Revision,
        event::{Direction, Event},
        meta, rpc,
        wire::{Message, Role, RpcError},
    },
    support::json::{JsonBuf, Object},
};

/// A word of the keeper's own to a guest, as a log message.
fn warn(outbox: &Outbox, text: &str) {
    let params = Object::new().value("level", "warning").value("logger", "mcpcli").value("data", text);
    let message = Message::envelope().value("method", "notifications/message").object("params", &params);
    let _ = outbox.try_send(message.to_text().into());
}

impl Sink for Guests {
    /// Progress and subscriptions go to their own guest, and other news to all.
    fn event(&self, event: &Event) {
        // Guests come after the first handshake, so one that they witness replaces a session.
        if event.messages(Direction::ToServer).iter().any(|message| message.method() == "initialize") {
            let why = "the server had ended the kept session; a new one is started, without its state";
            self.book.lock().outboxes.iter().for_each(|outbox| warn(outbox, why));
        }
        // The id in a cancellation is the server's, which means nothing to a guest.
        let is_announcement =
            |message: &&Message| message.role == Role::Notification && message.cancelled_id().is_none();
        for message in event.messages(Direction::ToClient).iter().filter(is_announcement) {
            let book = self.book.lock();
            let tie = message.param(meta::PROGRESS_TOKEN).or_else(|| message.meta(meta::SUBSCRIPTION));
            let carrier = || book.errands.values().find(|errand| Some(errand.exchange) == event.exchange);
            match tie.map_or_else(carrier, |tie| book.errands.get(&Message::loose(tie))) {
                Some(Errand { outbox, request, .. }) => {
                    let token = request.meta(meta::PROGRESS_TOKEN);
                    message.readdressed(token, request.id()).map(|text| outbox.try_send(text.into()));
                }
                None if tie.is_none() => book
                    .outboxes
                    .iter()
                    .for_each(|outbox| _ = outbox.try_send(message.json.view().one_line().into_owned().into())),
                None => {}
            }
        }
    }
}

/// A question that is with a guest. If the answer is no longer awaited, the guest is told.
struct Asking<'a> {
    book: &'a Mutex<Book>,
    id: String,
}

impl Drop for Asking<'_> {
    fn drop(&mut self) {
        if let Some((outbox, _)) = self.book.lock().questions.remove(&self.id) {
            let notice = Message::cancellation(JsonBuf::of(&self.id).view(), "the server withdrew it");
            let _ = outbox.try_send(notice.into());
        }
    }
}

impl RequestHandler for Guests {
    fn capabilities(&self, revision: Revision) -> Object {
        self.fallback.capabilities(revision)
    }

    /// A question goes to the guest whose request it is about. Where that cannot be told, no guest's answers are used.
    fn answer(&self, question: ServerRequest) -> BoxFuture<'_, Answer> {
        let mut book = self.book.lock();
        let may_ask = |errand: &&Errand| {
            !errand.is_task
                && matches!(&*errand.request.method(), "tools/call" | "prompts/get" | "resources/read" | "tasks/result")
        };
        let carrier = book.errands.values().find(|errand| Some(errand.exchange) == question.exchange);
        let candidates: Vec<Outbox> = carrier
            .map_or_else(|| book.errands.values().filter(may_ask).collect(), |errand| vec![errand])
            .iter()
            .map(|errand| errand.outbox.clone())
            .collect();
        let is_ours = question.method == "roots/list" && self.capabilities(Revision::NEWEST).has("roots");
        let owner =
            candidates.first().filter(|first| !is_ours && candidates.iter().all(|other| other.same_channel(first)));
        let Some(outbox) = owner.cloned() else {
            let why = "the server's question may be for any of several commands, so the flags of `open` answered it";
            candidates.iter().filter(|_| !is_ours).for_each(|outbox| warn(outbox, why));
            return self.fallback.answer(question);
        };
        book.asked += 1;
        let id = format!("q{}", book.asked);
        let request = Message::envelope()
            .value("id", &id)
            .value("method", &question.method)
            .maybe("params", question.params.as_ref());
        let (waiting, answered) = oneshot::channel();
        book.questions.insert(id.clone(), (outbox.clone(), waiting));
        let asking = Asking { book: &self.book, id };
        let relay = async move {
            let _asking = asking;
            let _ = outbox.send(request.to_text().into()).await;
            answered.await.unwrap_or_else(|_| Err(RpcError::text(rpc::INTERNAL_ERROR, "The client has gone")))
        };
        relay.boxed()
    }
}
