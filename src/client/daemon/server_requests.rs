//! Which command may answer a request from the server, such as an elicitation.
//!
//! An answer can approve a deletion, so it must come from the command whose call is asking. A request shows that call
//! only if it names a task, or comes on the HTTP stream of the call. Otherwise any call that the server may be running
//! could have sent it, and that includes one that was cancelled: cancellation is only a wish. Unless all of those are
//! one command's, the flags of `open` answer.

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::{
    outbox::Outbox,
    router::{Relayed, Router, Routes},
};
use crate::{
    client::{Answer, RequestHandler, ServerRequest},
    protocol::{
        Revision, meta, rpc,
        wire::{Message, RpcError},
    },
    support::json::JsonBuf,
};

const SEVERAL_COMMANDS: &str =
    "the server's question may be for any of several commands, so the flags of `open` answered it";
const ABANDONED_CALL: &str = "the server's question may be for another command's call, which was cancelled and has \
    not ended, so the flags of `open` answered it; `reconnect` in the REPL restarts the server, and ends that doubt";

/// A request from the server that is with a command.
pub(super) struct Forwarded {
    pub command: Outbox,
    answer: oneshot::Sender<Answer>,
}

/// Who answers a request from the server.
enum Responder {
    Command(Outbox),
    Fallback,
    /// The fallback, with a warning to the commands that might have expected to answer.
    InDoubt {
        commands: Vec<Outbox>,
        warning: &'static str,
    },
}

/// Whether the server runs a handler for this request that may ask the client something.
pub(super) fn may_cause_server_requests(request: &Message) -> bool {
    matches!(&*request.method(), "tools/call" | "prompts/get" | "resources/read" | "tasks/result")
}

impl Relayed {
    fn follows_task(&self, task_id: &str) -> bool {
        self.task_id.as_deref() == Some(task_id)
            || self.original.param("taskId").is_some_and(|id| id.plain() == task_id)
    }
}

impl Routes {
    fn responder(&self, request: &ServerRequest) -> Responder {
        let task_id =
            request.params.as_ref().and_then(|params| params.view().at(&["_meta", meta::RELATED_TASK, "taskId"]));
        if let Some(task_id) = task_id {
            let owner = self.requests.values().find(|relayed| relayed.follows_task(&task_id.plain()));
            return owner.map_or(Responder::Fallback, |relayed| Responder::Command(relayed.command.clone()));
        }
        if let Some(relayed) = self.request_on(request.exchange) {
            return Responder::Command(relayed.command.clone());
        }
        if self.abandoned.iter().any(|call| Some(call.exchange) == request.exchange) {
            return Responder::Fallback;
        }

        let mut callers = Vec::new();
        for relayed in self.requests.values() {
            let may_be_asking = relayed.task_id.is_none() && may_cause_server_requests(&relayed.original);
            if may_be_asking && !callers.contains(&relayed.command) {
                callers.push(relayed.command.clone());
            }
        }
        match &callers[..] {
            [] => Responder::Fallback,
            [only] if self.abandoned.iter().all(|call| call.command == *only) => Responder::Command(only.clone()),
            [_] => Responder::InDoubt { commands: callers, warning: ABANDONED_CALL },
            _ => Responder::InDoubt { commands: callers, warning: SEVERAL_COMMANDS },
        }
    }
}

impl Router {
    pub(super) fn route_request(&self, request: ServerRequest) -> BoxFuture<'_, Answer> {
        // Roots that `open` declared belong to the connection.
        if request.method == "roots/list" && self.capabilities(Revision::NEWEST).has("roots") {
            return self.fallback.answer(request);
        }
        let responder = {
            let mut routes = self.routes.lock();
            self.forget_answered(&mut routes);
            routes.responder(&request)
        };
        match responder {
            Responder::Command(command) => self.forward(&request, command),
            Responder::Fallback => self.fallback.answer(request),
            Responder::InDoubt { commands, warning } => {
                for command in commands {
                    command.warn(warning);
                }
                self.fallback.answer(request)
            }
        }
    }

    /// Takes a command's response to a request that was forwarded to it.
    pub(super) fn pass_response(&self, id: &str, response: &Message) {
        let Some(forwarded) = self.routes.lock().forwarded.remove(id) else { return };
        let answer = match response.result() {
            Some(result) => Ok(result.text().to_owned()),
            None => Err(response.error().map(|error| error.0.text().to_owned()).unwrap_or_default()),
        };
        let _ = forwarded.answer.send(answer);
    }

    fn forward(&self, request: &ServerRequest, command: Outbox) -> BoxFuture<'_, Answer> {
        let mut routes = self.routes.lock();
        routes.forwarded_count += 1;
        let id = format!("q{}", routes.forwarded_count);
        let message = Message::envelope()
            .value("id", &id)
            .value("method", &request.method)
            .maybe("params", request.params.as_ref());
        command.send(message.to_text());

        let (answer, answered) = oneshot::channel();
        routes.forwarded.insert(id.clone(), Forwarded { command, answer });
        let cancel_on_drop = CancelOnDrop { routes: &self.routes, id };
        let wait = async move {
            let _cancel_on_drop = cancel_on_drop;
            answered.await.unwrap_or_else(|_| Err(RpcError::text(rpc::INTERNAL_ERROR, "The client has gone")))
        };
        wait.boxed()
    }
}

/// Tells a command when the server no longer waits for its answer.
struct CancelOnDrop<'a> {
    routes: &'a Mutex<Routes>,
    id: String,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(unanswered) = self.routes.lock().forwarded.remove(&self.id) {
            unanswered.command.send(Message::cancellation(JsonBuf::of(&self.id).view(), "the server withdrew it"));
        }
    }
}
