//! The keeper: a process that holds one connection, and serves it to later commands.

mod guests;

use std::{
    cell::Cell,
    fs::File,
    path::PathBuf,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

pub use guests::Guests;
use tokio::{
    io::AsyncWriteExt,
    sync::Notify,
    task::{JoinSet, LocalSet},
};

use crate::{
    client::{
        Client,
        transport::daemon::{self, CLOSE, FOLDER},
    },
    support::{
        os,
        problem::{Code, Problem, Result},
    },
};

/// The sole right to a name. The socket goes when it does.
pub struct Claim {
    path: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn take(name: &str) -> Result<Self> {
        let path = daemon::socket_path(name)?;
        let lock_path = path.with_extension("lock");
        let lock = os::lock_file(FOLDER, &lock_path).map_err(|error| Problem::file("open", &lock_path, error))?;
        lock.try_lock().map_err(|_| {
            Problem::usage(format!("@{name} is open already"))
                .hint(format!("`mcpcli close @{name}` ends it; --as gives another name"))
        })?;
        // Whatever socket is there was left by a keeper that was killed.
        let _ = std::fs::remove_file(&path);
        Ok(Self { path, _lock: lock })
    }

    pub fn listen(&self) -> Result<os::LocalListener> {
        os::LocalListener::bind(&self.path).map_err(|error| {
            Problem::new(Code::Listen, format!("cannot listen on {}: {error}", self.path.display()))
                .hint("if the path is too long for a socket, set XDG_STATE_HOME to a shorter one")
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// Serves until it is closed, `stop` ends, or nobody has used it for the idle time. Then it ends the server.
pub async fn keep(
    client: Client,
    guests: Arc<Guests>,
    claim: Claim,
    listener: os::LocalListener,
    idle: Duration,
    stop: impl Future,
) {
    let (client, closed, last_used) = (Rc::new(client), Rc::new(Notify::new()), Rc::new(Cell::new(Instant::now())));
    let serve = async {
        let mut stop = std::pin::pin!(stop);
        let mut visits = JoinSet::new();
        loop {
            tokio::select! {
                accepted = listener.accept() => match accepted {
                    Ok((reader, writer)) => {
                        let (client, closed, last_used) = (client.clone(), closed.clone(), last_used.clone());
                        visits.spawn_local(guests.clone().serve(client, reader, writer, closed, last_used));
                    }
                    // Out of descriptors, it would fail again at once.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                },
                Some(_) = visits.join_next() => {}
                () = tokio::time::sleep(idle.saturating_sub(last_used.get().elapsed())), if visits.is_empty() => break,
                () = closed.notified() => break,
                _ = &mut stop => break,
            }
        }
        // The guests' sockets close last, so that `close` returns only when the server is gone.
        listener.close();
        client.close().await;
        os::end_strays();
        drop(claim);
    };
    LocalSet::new().run_until(serve).await;
}

/// Ends a kept connection, and waits until its server has.
pub async fn close(name: &str) -> Result<()> {
    let (_, mut reader, mut writer) = match daemon::join(name).await {
        // A keeper that was killed has left only its socket, which goes with the claim.
        Err(_) if daemon::socket_path(name)?.exists() && Claim::take(name).is_ok() => return Ok(()),
        joined => joined?,
    };
    let notice = crate::protocol::wire::Message::envelope().value("method", CLOSE).to_text() + "\n";
    let _ = writer.write_all(notice.as_bytes()).await;
    let _ = tokio::io::copy(&mut reader, &mut tokio::io::sink()).await;
    Ok(())
}
