//! The daemon: a process that holds one connection, and shares it among later commands.
//!
//! `open` starts it, and it listens on a private socket (see `transport::daemon`). To a command it looks like a stdio
//! server that needs no handshake. It has these parts:
//!
//! - `command` reads the messages of one command, and `relay` sends each of its requests to the server under a new id.
//! - `router` knows whose request each id is. It passes on the server's notifications and stderr, and
//!   `server_requests` picks the command that may answer an elicitation or a sampling request.
//! - `outbox` queues what a command has yet to read, so that a slow one holds up nobody else.
//!
//! A restart replaces the connection and its router together, so nothing of the old server reaches the new one.

mod claim;
mod command;
mod outbox;
mod relay;
mod router;
mod server_requests;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

pub use claim::Claim;
pub use router::Router;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt},
    sync::{mpsc, oneshot},
    task::{JoinSet, LocalSet},
};

use self::outbox::Outbox;
use crate::{
    client::{
        Client,
        transport::daemon::{self, CLOSE, PROBLEM, RESTART},
    },
    protocol::wire::Message,
    support::{
        json::JsonBuf,
        os,
        problem::{Code, Problem, Result},
    },
};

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
    Restart { requester: Outbox, done: oneshot::Sender<Result<()>> },
}

pub struct Daemon {
    pub claim: Claim,
    pub listener: os::LocalListener,
    pub upstream: Rc<Upstream>,
    /// How long it stays without a command.
    pub idle_timeout: Duration,
}

impl Daemon {
    /// Serves until it is closed, `stop` ends, or it has been idle for too long. Then it ends the server.
    ///
    /// `connect` starts the server again, for a restart.
    pub async fn run(mut self, connect: impl AsyncFn() -> Result<Upstream>, stop: impl Future) {
        let run = async {
            let mut commands = JoinSet::new();
            tokio::select! {
                () = self.serve(&mut commands, connect) => {}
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

    async fn serve(&mut self, commands: &mut JoinSet<()>, connect: impl AsyncFn() -> Result<Upstream>) {
        let (control, mut controls) = mpsc::unbounded_channel();
        let last_used = Rc::new(Cell::new(Instant::now()));
        loop {
            let time_left = self.idle_timeout.saturating_sub(last_used.get().elapsed());
            tokio::select! {
                accepted = self.listener.accept() => match accepted {
                    Ok((reader, writer)) => {
                        let upstream = self.upstream.clone();
                        commands.spawn_local(command::serve(upstream, reader, writer, control.clone(), last_used.clone()));
                    }
                    Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
                },
                Some(asked) = controls.recv() => match asked {
                    Control::Close => return,
                    Control::Restart { requester, done } => {
                        let _ = done.send(self.restart(&requester, &connect).await);
                    }
                },
                Some(_) = commands.join_next() => {}
                () = tokio::time::sleep(time_left), if commands.is_empty() => return,
            }
        }
    }

    /// Commands that arrive meanwhile wait to be accepted, and get the new server.
    async fn restart(&mut self, requester: &Outbox, connect: &impl AsyncFn() -> Result<Upstream>) -> Result<()> {
        self.upstream
            .router
            .disconnect_others(requester, "another command is restarting the server; its state is lost");
        self.upstream.client.close().await;
        match connect().await {
            Ok(upstream) => {
                self.upstream = Rc::new(upstream);
                Ok(())
            }
            Err(problem) => {
                self.upstream.failed_restart.replace(Some(problem.clone()));
                Err(problem)
            }
        }
    }
}

/// Ends a kept connection, and waits until its server has.
pub async fn close(name: &str) -> Result<()> {
    let (_, mut reader, mut writer) = match daemon::join(name).await {
        Ok(joined) => joined,
        Err(unreachable) => {
            // A daemon that was killed has left only its socket, which taking the claim removes.
            let was_killed = daemon::socket_path(name)?.exists() && Claim::take(name).is_ok();
            return if was_killed { Ok(()) } else { Err(unreachable) };
        }
    };
    let notification = Message::envelope().value("method", CLOSE).to_text() + "\n";
    let _ = writer.write_all(notification.as_bytes()).await;
    let _ = tokio::io::copy(&mut reader, &mut tokio::io::sink()).await;
    Ok(())
}

/// Ends the server of a kept connection, dead or alive, and starts it again as `open` did.
pub async fn restart(name: &str) -> Result<()> {
    let (_, reader, mut writer) = daemon::join(name).await?;
    let request = Message::envelope().value("id", RESTART).value("method", RESTART).to_text() + "\n";
    let _ = writer.write_all(request.as_bytes()).await;

    let not_restarted = || {
        Problem::new(Code::KeptConnection, format!("the daemon of @{name} did not restart its server"))
            .hint(format!("run `mcpcli close @{name}`, and open it again"))
    };
    let mut lines = tokio::io::BufReader::new(reader).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        let Ok(message) = JsonBuf::parse(line) else { continue };
        let message = message.view();
        if message.get_str("id").as_deref() != Some(RESTART) {
            continue;
        }
        let Some(error) = message.get("error") else { return Ok(()) };
        return Err(error.at(&["data", PROBLEM]).and_then(Problem::from_json).unwrap_or_else(not_restarted));
    }
    Err(not_restarted())
}
