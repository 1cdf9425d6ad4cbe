//! Which command each request belongs to, and so which command gets a notification.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, OnceLock, Weak},
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;

use super::{
    outbox::Outbox,
    server_requests::{Forwarded, may_cause_server_requests},
};
use crate::{
    client::{
        Answer, Connection, RequestHandler, ServerRequest,
        trace::Sink,
        transport::daemon::{OWN_PREFIX, stray_notification},
    },
    protocol::{
        Revision,
        event::{Direction, Event, EventKind},
        meta,
        wire::{Defect, DefectKind, Frame, Message},
    },
    support::json::Object,
};

/// A command's request that is with the server.
pub(super) struct Relayed {
    pub command: Outbox,
    /// As the command sent it, with its own id and progress token.
    pub original: Message,
    pub exchange: u64,
    /// The task that it was answered with, whose progress still comes under the request's token.
    pub task_id: Option<String>,
}

/// A call that its command gave up on. The server may be running it still.
pub(super) struct Abandoned {
    pub command: Outbox,
    pub exchange: u64,
}

#[derive(Default)]
pub(super) struct Routes {
    commands: Vec<Outbox>,
    /// By the id that the server knows, which is also the progress token.
    pub requests: HashMap<String, Relayed>,
    pub abandoned: Vec<Abandoned>,
    /// The server's requests that a command has yet to answer, by the id that the command knows.
    pub forwarded: HashMap<String, Forwarded>,
    pub forwarded_count: u64,
    /// The kinds of defect that have been passed on since a command last joined.
    warned: HashSet<DefectKind>,
}

pub struct Router {
    pub(super) routes: Mutex<Routes>,
    /// Answers, by the flags of `open`, what belongs to no one command.
    pub(super) fallback: Arc<dyn RequestHandler>,
    /// Weak, since the connection holds its request handler.
    pub(super) connection: OnceLock<Weak<Connection>>,
}

impl Router {
    pub fn new(fallback: Arc<dyn RequestHandler>) -> Self {
        Self { routes: Mutex::default(), fallback, connection: OnceLock::new() }
    }

    pub(super) fn add_command(&self, command: &Outbox) {
        let mut routes = self.routes.lock();
        routes.commands.push(command.clone());
        routes.warned.clear();
    }

    /// Its open requests stay, until each is abandoned as its task is dropped.
    pub(super) fn remove_command(&self, command: &Outbox) {
        let mut routes = self.routes.lock();
        routes.commands.retain(|other| other != command);
        routes.requests.retain(|_, request| request.command != *command || request.task_id.is_none());
        routes.forwarded.retain(|_, forwarded| forwarded.command != *command);
    }

    pub(super) fn disconnect_all(&self, reason: &str) {
        for command in &self.routes.lock().commands {
            command.warn(reason);
            command.close();
        }
    }

    pub(super) fn add_request(&self, id: String, request: Relayed) {
        self.routes.lock().requests.insert(id, request);
    }

    pub(super) fn finish_request(&self, id: &str, response: &Message) {
        let Some(task_id) = response.result().and_then(|result| result.at(&["task", "taskId"])) else {
            return self.forget_request(id);
        };
        if let Some(request) = self.routes.lock().requests.get_mut(id) {
            request.task_id = Some(task_id.plain().into_owned());
        }
    }

    pub(super) fn forget_request(&self, id: &str) {
        self.routes.lock().requests.remove(id);
    }

    pub(super) fn abandon_request(&self, id: &str) {
        let mut routes = self.routes.lock();
        let Some(request) = routes.requests.remove(id) else { return };
        if may_cause_server_requests(&request.original) {
            routes.abandoned.push(Abandoned { command: request.command, exchange: request.exchange });
            self.forget_answered(&mut routes);
        }
    }

    /// Forgets the abandoned calls that the server has since replied to.
    pub(super) fn forget_answered(&self, routes: &mut Routes) {
        if let Some(connection) = self.connection.get().and_then(Weak::upgrade) {
            routes.abandoned.retain(|call| connection.is_unanswered(call.exchange));
        }
    }
}

impl Routes {
    pub fn request_on(&self, exchange: Option<u64>) -> Option<&Relayed> {
        let exchange = exchange?;
        self.requests.values().find(|request| request.exchange == exchange)
    }

    fn warn_once(&mut self, defect: &Defect) {
        let is_new = self.warned.insert(defect.kind);
        if is_new {
            for command in &self.commands {
                command.warn(&format!("{} — {}", defect.evidence, defect.kind.consequence()));
            }
        }
    }

    /// A line that holds a message too cannot be passed on whole, since that message goes to one command under a new id.
    fn pass_stray_output(&mut self, frame: &Frame, defect: &Defect) {
        if !frame.messages.is_empty() {
            return self.warn_once(defect);
        }
        for command in &self.commands {
            command.send_notification(stray_notification(&frame.bytes));
        }
    }

    /// Progress and subscriptions go to the command that asked for them, as does a log message on a call's own
    /// stream. All else goes to every command.
    fn route_notification(&self, notification: &Message, exchange: Option<u64>) {
        // The id in a cancellation means nothing to a command, and no server may speak for the daemon.
        if notification.cancelled_id().is_some() || notification.method().starts_with(OWN_PREFIX) {
            return;
        }
        if let Some(id) = notification.param(meta::PROGRESS_TOKEN).or_else(|| notification.meta(meta::SUBSCRIPTION)) {
            if let Some(request) = self.requests.get(&Message::normalize_id(id)) {
                request.pass_notification(notification);
            }
            return;
        }
        if notification.method() == "notifications/message"
            && let Some(request) = self.request_on(exchange)
        {
            return request.pass_notification(notification);
        }
        let text = notification.json.view().one_line();
        for command in &self.commands {
            command.send_notification(text.to_string());
        }
    }
}

impl Relayed {
    fn pass_notification(&self, notification: &Message) {
        let progress_token = self.original.meta(meta::PROGRESS_TOKEN);
        if let Some(text) = notification.readdressed(progress_token, self.original.id()) {
            self.command.send_notification(text);
        }
    }
}

impl RequestHandler for Router {
    fn capabilities(&self, revision: Revision) -> Object {
        self.fallback.capabilities(revision)
    }

    fn answer(&self, request: ServerRequest) -> BoxFuture<'_, Answer> {
        self.route_request(request)
    }

    fn notification(&self, notification: &Message, exchange: Option<u64>) {
        self.routes.lock().route_notification(notification, exchange);
    }

    fn session_renewed(&self) {
        let mut routes = self.routes.lock();
        routes.abandoned.clear();
        for command in &routes.commands {
            command.warn("the server had ended the kept session; a new one is started, without its state");
        }
    }
}

/// Every command gets the server's stderr and stray stdout, and reads them as it does on a connection of its own.
/// It also gets the warnings that it could not give itself.
impl Sink for Router {
    fn event(&self, event: &Event) {
        match &event.kind {
            EventKind::Stderr(line) => {
                for command in &self.routes.lock().commands {
                    command.send_stderr(line);
                }
            }
            EventKind::Frame(Direction::ToClient, frame) => {
                if let Some(stray) = frame.defects.iter().find(|defect| defect.kind == DefectKind::StrayOutput) {
                    self.routes.lock().pass_stray_output(frame, stray);
                }
            }
            EventKind::Defect(defect) if is_hidden_from_commands(defect.kind) => self.routes.lock().warn_once(defect),
            _ => {}
        }
    }
}

/// Whether the daemon makes up for such a defect, so that what a command reads shows no sign of it.
fn is_hidden_from_commands(kind: DefectKind) -> bool {
    use DefectKind::*;
    matches!(kind, CapabilitiesRefused | GetBlocks | GetUnanswered | Charset | StaleEncoding)
}
