//! The daemon: a process that holds one connection, and shares it among later commands.
//!
//! `open` starts it, and it listens on a private socket (see `transport::daemon`). To a command it looks like a stdio
//! server that needs no handshake. It has these parts:
//!
//! - `command` reads the messages of one command, and `relay` sends each of its requests to the server under a new id.
//! - `router` knows whose request each id is. It passes on the server's notifications and stderr, and
//!   `server_requests` picks the command that may answer an elicitation or a sampling request.
//! - `outbox` queues what a command has yet to read, so that a slow one holds up nobody else.
//! - `restarts` replaces the server, and asks `activity` whether a command is in the middle of a call.
//! - `log` keeps what the server has written.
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
mod restarts;
mod router;
mod server_requests;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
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

use self::{command::Arrival, restarts::Restarts};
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

impl Daemon {
    /// Serves until it is closed, `stop` ends, or it has been idle for too long. Then it ends the server.
    pub async fn run(self, launcher: impl Launcher, stop: impl Future) {
        let run = async {
            let mut commands = JoinSet::new();
            let mut restarts = Restarts::new(&launcher, self.upstream.clone(), self.log.clone());
            tokio::select! {
                () = self.serve(&mut commands, &mut restarts, &launcher) => {}
                _ = stop => {}
            }
            // The commands' sockets close last, so that `close` returns only when the server is gone.
            self.listener.close();
            restarts.close().await;
            os::end_strays();
            drop(self.claim);
        };
        LocalSet::new().run_until(run).await;
    }

    async fn serve<L: Launcher>(&self, commands: &mut JoinSet<()>, restarts: &mut Restarts<'_, L>, launcher: &L) {
        let (control, mut controls) = mpsc::unbounded_channel();
        let last_used = Rc::new(Cell::new(Instant::now()));
        loop {
            restarts.begin_if_due();
            let time_left = self.idle_timeout.saturating_sub(last_used.get().elapsed());
            let is_waiting_for_a_call = restarts.is_waiting_for_a_call();
            tokio::select! {
                accepted = self.listener.accept() => match accepted {
                    Ok((reader, writer)) => {
                        // A command that follows a save at once is meant for the new server.
                        if let Some(files) = launcher.saved_files().await {
                            restarts.note_save(files);
                        }
                        let arrival = Arrival {
                            current: restarts.current.subscribe(),
                            log: self.log.clone(),
                            control: control.clone(),
                            activity: restarts.add_command(),
                        };
                        commands.spawn_local(arrival.serve(reader, writer, last_used.clone()));
                    }
                    Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
                },
                Some(asked) = controls.recv() => match asked {
                    Control::Close => return,
                    Control::Restart { done } => restarts.request(done),
                },
                () = restarts.finish() => {}
                files = launcher.next_save() => restarts.note_save(files),
                () = tokio::time::sleep(BUSY_POLL_INTERVAL), if is_waiting_for_a_call => {}
                Some(_) = commands.join_next() => {}
                () = tokio::time::sleep(time_left), if commands.is_empty() => return,
            }
        }
    }
}
