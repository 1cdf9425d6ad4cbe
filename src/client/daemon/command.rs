//! One command's connection to the daemon.

use std::{cell::Cell, collections::HashMap, rc::Rc, sync::Arc, time::Instant};

use serde_json::value::to_raw_value;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader},
    sync::{mpsc, oneshot, watch},
    task::{AbortHandle, JoinSet},
};

use super::{
    Control, Log, Upstream, activity::Activity, outbox::Outbox, relay::relay, restarts::Current,
    server_requests::may_cause_server_requests,
};
use crate::{
    client::{
        Request,
        trace::Trace,
        transport::{
            daemon::{CLOSE, DaemonStatus, END_OF_NOTIFICATIONS, LOGS, OPEN_NOTIFICATIONS, PROBLEM, RESTART},
            deliver_frames,
        },
    },
    protocol::{
        event::Direction,
        rpc,
        wire::{Frame, Message, Role},
    },
    support::{
        files,
        json::{Object, to_text},
        problem::{Problem, Result},
        secret,
    },
};

fn status(upstream: &Upstream) -> Option<DaemonStatus> {
    let client = &upstream.client;
    Some(DaemonStatus {
        server: client.target.to_string(),
        transport: client.transport,
        identity: to_raw_value(&client.identity).ok()?,
        secrets: secret::all(),
        files: files::protected(),
        ended: upstream.ended().and_then(|problem| serde_json::from_str(&masked_json(&problem)).ok()),
    })
}

async fn read_messages(reader: impl AsyncRead + Unpin, limit: usize, received: mpsc::UnboundedSender<Message>) {
    let deliver = |frame: Frame| {
        for message in frame.messages.iter() {
            let _ = received.send(message.clone());
        }
    };
    let _ = deliver_frames(reader, limit, Direction::ToServer, &Trace::default(), deliver).await;
}

/// A command that has connected, and has no server yet.
pub(super) struct Arrival {
    pub current: watch::Receiver<Current>,
    pub log: Arc<Log>,
    pub control: mpsc::UnboundedSender<Control>,
    pub activity: Rc<Activity>,
}

impl Arrival {
    /// A command waits for a restart to end, unless it speaks first to say that it needs only the daemon.
    pub async fn serve(
        self,
        reader: impl AsyncRead + Unpin,
        writer: impl AsyncWrite + Unpin,
        last_used: Rc<Cell<Instant>>,
    ) {
        let Self { mut current, log, control, activity } = self;
        let mut reader = BufReader::new(reader);
        tokio::select! {
            _ = current.wait_for(|current| !current.is_restarting) => {}
            _ = reader.fill_buf() => {}
        }
        let upstream = current.borrow().upstream.clone();
        Command { upstream, log, outbox: Outbox::default(), control, activity }.serve(reader, writer, last_used).await;
    }
}

#[derive(Clone)]
struct Command {
    upstream: Rc<Upstream>,
    log: Arc<Log>,
    outbox: Outbox,
    control: mpsc::UnboundedSender<Control>,
    activity: Rc<Activity>,
}

impl Command {
    /// Serves the command until it leaves or is disconnected. Whatever it has left running is then cancelled.
    async fn serve(
        self,
        reader: impl AsyncRead + Unpin,
        writer: impl AsyncWrite + Unpin,
        last_used: Rc<Cell<Instant>>,
    ) {
        let Self { upstream, outbox, .. } = &self;
        let Some(status) = status(upstream) else { return };
        outbox.send(to_text(&status));
        upstream.router.add_command(outbox);

        let (received, mut messages) = mpsc::unbounded_channel();
        let read = read_messages(reader, upstream.client.options.message_limit, received);
        // `servers` only reads the status, which must not keep an idle daemon alive.
        let mut was_used = false;
        let dispatch = async {
            let mut running = RunningRequests::default();
            while let Some(message) = messages.recv().await {
                was_used = true;
                self.dispatch(message, &mut running).await;
            }
            // A last request, such as tasks/cancel, gets a moment to go out.
            tokio::task::yield_now().await;
        };
        tokio::select! {
            _ = async { tokio::join!(read, dispatch) } => {}
            _ = outbox.write_to(writer) => {}
        }
        outbox.close();
        upstream.router.remove_command(outbox);
        self.log.remove_follower(outbox);
        if was_used {
            last_used.set(Instant::now());
        }
    }

    /// Taking the command from the router lets it outlast a restart.
    fn send_log(&self, request: &Message) {
        let follows = request.params().is_some_and(|params| params.flag("follow"));
        self.upstream.router.remove_command(&self.outbox);
        self.activity.expect_no_calls();
        self.log.send_to(&self.outbox, follows);
        if !follows {
            self.outbox.send(Message::reply(request.id(), Ok("{}".to_owned())));
        }
    }

    async fn dispatch(&self, message: Message, running: &mut RunningRequests) {
        let id = message.normalized_id().unwrap_or_default();
        match message.role {
            Role::Request if message.method() == LOGS => self.send_log(&message),
            Role::Request => running.start(id, self.clone().respond_to(message)),
            Role::Response => self.upstream.router.pass_response(&id, &message),
            Role::Notification => {
                if message.method() == CLOSE {
                    let _ = self.control.send(Control::Close);
                } else if let Some(cancelled) = message.cancelled_id() {
                    running.cancel(&Message::normalize_id(cancelled));
                } else {
                    let notification = Request::with_params(&message.method(), message.params());
                    let _ = self.upstream.client.start(&notification).outcome().await;
                }
            }
        }
    }

    async fn respond_to(self, request: Message) {
        let _open = self.activity.begin(&request);
        let response = match self.handle(&request).await {
            Ok(response) => response,
            Err(problem) => Message::reply(request.id(), Err(error_object(&problem))),
        };
        self.outbox.send(response);
    }

    /// The text of the response to a request.
    async fn handle(&self, request: &Message) -> Result<String> {
        let client = &self.upstream.client;
        match &*request.method() {
            OPEN_NOTIFICATIONS => client.open_notifications().await?,
            END_OF_NOTIFICATIONS => client.end_of_notifications().await?,
            RESTART => {
                let result = Object::new().value("changes", self.restart().await?);
                return Ok(Message::reply(request.id(), Ok(result.to_text())));
            }
            _ => {
                // A list may be for a shell's completion, which shows no warning.
                if may_cause_server_requests(request)
                    && let Some(restart) = self.log.take_untold()
                {
                    self.outbox.warn(&restart);
                }
                let response = relay(&self.upstream, request, &self.outbox).await?;
                self.activity.note_response(request, &response);
                return Ok(response.readdressed(None, request.id()).unwrap_or_default());
            }
        }
        Ok(Message::reply(request.id(), Ok("{}".to_owned())))
    }

    async fn restart(&self) -> Result<String> {
        let (done, outcome) = oneshot::channel();
        self.upstream.router.remove_command(&self.outbox);
        let _ = self.control.send(Control::Restart { done });
        match outcome.await {
            Ok(outcome) => outcome,
            // The daemon is ending, which the command learns when its socket closes.
            Err(_) => std::future::pending().await,
        }
    }
}

/// A command's requests that have no response yet. Dropping this cancels them.
#[derive(Default)]
struct RunningRequests {
    /// Each task returns the id of its request.
    tasks: JoinSet<String>,
    by_id: HashMap<String, AbortHandle>,
}

impl RunningRequests {
    fn start(&mut self, id: String, respond: impl Future<Output = ()> + 'static) {
        while let Some(finished) = self.tasks.try_join_next() {
            if let Ok(finished_id) = finished {
                self.by_id.remove(&finished_id);
            }
        }
        let task_id = id.clone();
        let task = self.tasks.spawn_local(async move {
            respond.await;
            task_id
        });
        self.by_id.insert(id, task);
    }

    fn cancel(&mut self, id: &str) {
        if let Some(task) = self.by_id.remove(id) {
            task.abort();
        }
    }
}

fn masked_json(problem: &Problem) -> String {
    secret::mask_json_always(&problem.to_relay_json()).into()
}

/// A JSON-RPC error that carries the whole problem, for the command to report as its own.
fn error_object(problem: &Problem) -> String {
    Object::new()
        .value("code", rpc::INTERNAL_ERROR)
        .value("message", secret::mask_always(&problem.message))
        .object("data", &Object::new().text(PROBLEM, masked_json(problem)))
        .to_text()
}
