//! The daemon: a process that holds one connection, and shares it among later commands.
//!
//! `open` starts it, and it listens on a private socket (see `transport::daemon`). To a command it looks like a stdio
//! server that needs no handshake. It has these parts:
//!
//! - `command` reads the messages of one command, and `relay` sends each of its requests to the server under a new id.
//! - `router` knows whose request each id is. It passes on the server's notifications and stderr, and
//!   `server_requests` picks the command that may answer an elicitation or a sampling request.
//! - `outbox` queues what a command has yet to read, so that a slow one holds up nobody else.
//! - `log` keeps what the server has written, and `activity` knows whether a command is in the middle of a call.
//! - `control` is the other end, for the commands that ask something of the daemon itself.
//!
//! A restart replaces the connection and its router together, so nothing of the old server reaches the new one.

mod activity;
mod claim;
mod command;
mod control;
mod log;
mod outbox;
mod relay;
mod router;
mod server_requests;

use std::{
    cell::{Cell, RefCell},
    rc::{Rc, Weak},
    sync::Arc,
    time::{Duration, Instant},
};

pub use claim::Claim;
pub use control::{close, read_log, restart};
pub use log::Log;
pub use router::Router;
use tokio::{
    sync::{mpsc, oneshot},
    task::{JoinSet, LocalSet},
};

use self::{activity::Activity, command::Command, outbox::Outbox};
use crate::{
    client::Client,
    support::{
        os,
        problem::{Problem, Result},
    },
};

/// How often a restart that waits for a call looks whether that has ended.
const BUSY_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// `accept` fails when we are out of descriptors, and would fail again at once.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

/// The connection to one run of the server.
pub struct Upstream {
    pub client: Client,
    router: Arc<Router>,
    /// Why the server that should have replaced this one did not start.
    failed_restart: RefCell<Option<Problem>>,
}

impl Upstream {
    /// `router` must be the client's request handler, and a sink of its trace.
    pub fn new(client: Client, router: Arc<Router>) -> Self {
        let _ = router.connection.set(Arc::downgrade(&client.connection));
        Self { client, router, failed_restart: RefCell::default() }
    }

    /// Why the server is gone, if it is.
    fn ended(&self) -> Option<Problem> {
        self.failed_restart.borrow().clone().or_else(|| self.client.connection.ended().cloned())
    }
}

/// What a command asks of the daemon itself.
enum Control {
    Close,
    /// `done` gets what has changed in the server's lists.
    Restart {
        requester: Outbox,
        done: oneshot::Sender<Result<String>>,
    },
}

/// Starts the server again as `open` did, and knows when its source has been saved.
pub trait Launcher {
    /// Ends the old server and starts a new one. It also gives what has changed in its lists, in words.
    fn relaunch(&self, old: &Client) -> impl Future<Output = Result<(Upstream, String)>>;

    /// The names of the files that have been saved since they were last given. It does not wait for a save.
    fn saved_files(&self) -> impl Future<Output = Option<String>>;

    /// Like `saved_files`, but it waits. Cancelling it loses nothing.
    fn next_save(&self) -> impl Future<Output = String>;
}

pub struct Daemon {
    pub claim: Claim,
    pub listener: os::LocalListener,
    pub upstream: Rc<Upstream>,
    /// It must be a sink of each connection's trace.
    pub log: Arc<Log>,
    /// How long it stays without a command.
    pub idle_timeout: Duration,
}

/// A restart for `--watch`, and the commands that it may have to wait for.
#[derive(Default)]
struct PendingRestart {
    saved_files: Option<String>,
    commands: Vec<Weak<Activity>>,
}

impl Daemon {
    /// Serves until it is closed, `stop` ends, or it has been idle for too long. Then it ends the server.
    pub async fn run(mut self, launcher: impl Launcher, stop: impl Future) {
        let run = async {
            let mut commands = JoinSet::new();
            tokio::select! {
                () = self.serve(&mut commands, &launcher) => {}
                _ = stop => {}
            }
            // The commands' sockets close last, so that `close` returns only when the server is gone.
            self.listener.close();
            self.upstream.client.close().await;
            os::end_strays();
            drop(self.claim);
        };
        LocalSet::new().run_until(run).await;
    }

    async fn serve(&mut self, commands: &mut JoinSet<()>, launcher: &impl Launcher) {
        let (control, mut controls) = mpsc::unbounded_channel();
        let last_used = Rc::new(Cell::new(Instant::now()));
        let mut pending = PendingRestart::default();
        loop {
            self.restart_if_due(&mut pending, launcher).await;
            let time_left = self.idle_timeout.saturating_sub(last_used.get().elapsed());
            tokio::select! {
                accepted = self.listener.accept() => match accepted {
                    Ok((reader, writer)) => {
                        // A command that follows a save at once is meant for the new server.
                        pending.saved_files = launcher.saved_files().await.or(pending.saved_files);
                        self.restart_if_due(&mut pending, launcher).await;
                        let command = Command::new(self, control.clone());
                        pending.commands.push(Rc::downgrade(&command.activity));
                        commands.spawn_local(command.serve(reader, writer, last_used.clone()));
                    }
                    Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
                },
                Some(asked) = controls.recv() => match asked {
                    Control::Close => return,
                    Control::Restart { requester, done } => {
                        pending.saved_files = None;
                        let _ = done.send(self.restart(&requester, "another command is restarting the server", launcher).await);
                    }
                },
                files = launcher.next_save() => pending.saved_files = Some(files),
                () = tokio::time::sleep(BUSY_POLL_INTERVAL), if pending.saved_files.is_some() => {}
                Some(_) = commands.join_next() => {}
                () = tokio::time::sleep(time_left), if commands.is_empty() => return,
            }
        }
    }

    /// Restarts the server if its source has been saved, unless a command is in the middle of a call.
    async fn restart_if_due(&mut self, pending: &mut PendingRestart, launcher: &impl Launcher) {
        pending.commands.retain(|command| command.strong_count() > 0);
        if pending.commands.iter().filter_map(Weak::upgrade).any(|command| command.is_busy()) {
            return;
        }
        let Some(files) = pending.saved_files.take() else { return };
        let reason = format!("{files} changed, so the server is restarting");
        if let Ok(changes) = self.restart(&Outbox::default(), &reason, launcher).await {
            self.log.set_untold(Some(format!("{files} changed, so the server was restarted; {changes}")));
        }
    }

    /// Commands that arrive meanwhile wait to be accepted, and get the new server.
    async fn restart(&mut self, requester: &Outbox, reason: &str, launcher: &impl Launcher) -> Result<String> {
        self.upstream.router.disconnect_others(requester, &format!("{reason}; its state is lost"));
        self.log.remark(reason);
        self.log.set_untold(None);
        // A server that hangs as it starts gives way to the save that mends it.
        let outcome = loop {
            tokio::select! {
                outcome = launcher.relaunch(&self.upstream.client) => break outcome,
                files = launcher.next_save() => self.log.remark(&format!("{files} changed, so the restart begins again")),
            }
        };
        match outcome {
            Ok((upstream, changes)) => {
                self.upstream = Rc::new(upstream);
                self.log.remark(&format!("restarted; {changes}"));
                Ok(changes)
            }
            Err(problem) => {
                self.log.remark(&format!("not restarted: {}", problem.message));
                self.upstream.failed_restart.replace(Some(problem.clone()));
                Err(problem)
            }
        }
    }
}
