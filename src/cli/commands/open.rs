//! `open` and `close`: start and end the daemon of a kept connection.
//!
//! `open` runs twice. The user's process starts a copy of mcpcli as `mcpcli --daemon @NAME`, and hands it the real
//! command line over a private socket, since any user can read a process's arguments. The copy connects, prints the
//! outcome to that socket, and stays behind.

use std::{
    cell::RefCell,
    ffi::OsString,
    rc::Rc,
    sync::{Arc, LazyLock, atomic::Ordering},
    time::Duration,
};

use clap::Args;
use tokio::io::AsyncReadExt;

use crate::{
    cli::{
        flags::values::parse_duration,
        output::Output,
        render::reload,
        session::{Plan, Server},
        signals::{interruptible, next_stop},
        sources::{Sources, WatchFlags, next_change},
    },
    client::{
        Client,
        daemon::{self, Claim, Daemon, Launcher, Log, Router, Upstream},
        transport::{Target, daemon::join},
    },
    protocol::catalogue::Listing,
    support::{
        json::Object,
        os,
        problem::{Code, Problem, Result},
    },
};

const DAEMON_FLAG: &str = "--daemon";
/// How long a restart waits for the old server's lists. That it hangs may be the reason for the restart.
const OLD_LISTS_TIMEOUT: Duration = Duration::from_secs(1);
const NEW_LISTS_TIMEOUT: Duration = Duration::from_secs(5);

/// The command line that `open` has handed over, if this process is a daemon.
static DAEMON_WORDS: LazyLock<Option<Vec<OsString>>> = LazyLock::new(|| {
    if std::env::args_os().nth(1)? != DAEMON_FLAG {
        return None;
    }
    os::words_from_parent().ok()
});

/// The words that the user typed. For a daemon they are not its own arguments.
pub fn command_line() -> Vec<OsString> {
    DAEMON_WORDS.clone().unwrap_or_else(|| std::env::args_os().collect())
}

#[derive(Args)]
pub struct Open {
    #[command(flatten)]
    server: Server,
    /// Later commands give @NAME as their SERVER
    #[arg(long = "as", value_name = "NAME")]
    name: String,
    /// End it after this long without a command
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_duration)]
    idle: Duration,
    #[command(flatten)]
    watch: WatchFlags,
}

impl Open {
    pub async fn run(self, output: &Output) -> Result<()> {
        if DAEMON_WORDS.is_some() { self.run_daemon(output).await } else { self.start_daemon(output).await }
    }

    fn name(&self) -> &str {
        self.name.trim_start_matches('@')
    }

    /// The daemon has opened the connection if it prints anything. Otherwise it has reported why not, on our stderr.
    async fn start_daemon(&self, output: &Output) -> Result<()> {
        let failed =
            |error: std::io::Error| Problem::new(Code::CannotStart, format!("cannot start the daemon: {error}"));
        let mut command = tokio::process::Command::new(std::env::current_exe().map_err(failed)?);
        command.arg(DAEMON_FLAG).arg(format!("@{}", self.name()));
        let (mut child, mut stdout) = os::spawn_with_words(command, &command_line()).await.map_err(failed)?;
        let mut printed = Vec::new();
        stdout.read_to_end(&mut printed).await.map_err(failed)?;
        if printed.is_empty() {
            os::exit_as(child.wait().await.map_err(failed)?);
        }
        output.result(|out, _| out.write_all(&printed))
    }

    /// Connects with the user's terminal at hand, for errors and prompts, and only then lets go of it.
    async fn run_daemon(&self, output: &Output) -> Result<()> {
        let name = self.name();
        let mut plan = self.server.prepare(output)?;
        match &mut plan.target {
            Target::Kept(_) => return Err(plan.refuse_kept("open")),
            // A restart comes after the daemon has left this directory.
            Target::Command(launch) => {
                launch.cwd = std::path::absolute(launch.cwd.as_deref().unwrap_or(".".as_ref())).ok()
            }
            Target::Url(_) => {}
        }
        let sources = self.watch.start(&plan)?;
        let log = Arc::new(Log::default());
        plan.trace = plan.trace.with(log.clone());
        let is_dead = join(name).await.is_ok_and(|(status, ..)| status.ended.is_some());
        if is_dead {
            daemon::close(name).await?;
        }
        let claim = Claim::take(name)?;
        let listener = claim.listen()?;
        let upstream = Rc::new(interruptible(connect(&plan)).await?);
        self.print_opened(output, &upstream.client)?;

        plan.terminal.is_busy.store(true, Ordering::Relaxed);
        plan.live.show_only_frames();
        os::detach().map_err(|error| Problem::new(Code::CannotStart, format!("cannot leave the terminal: {error}")))?;
        let daemon = Daemon { claim, listener, upstream, log, idle_timeout: self.idle };
        daemon.run(Relauncher { plan, sources, listings: RefCell::default() }, next_stop()).await;
        Ok(())
    }

    fn print_opened(&self, output: &Output, client: &Client) -> Result<()> {
        let name = self.name();
        let text = format!(
            "@{name} is open: {} ({}, {}). It ends after {} unused.",
            client.identity.name(),
            client.revision(),
            client.transport,
            humantime::format_duration(self.idle)
        );
        let object = Object::new()
            .value("name", format!("@{name}"))
            .value("pid", std::process::id())
            .value("protocolVersion", client.revision())
            .value("transport", client.transport);
        output.outcome(&text, &object)
    }
}

struct Relauncher {
    plan: Plan,
    sources: Option<Sources>,
    /// The lists of the last server that gave them, which outlast one that did not start.
    listings: RefCell<Option<Vec<Arc<Listing>>>>,
}

async fn listings_within(client: &Client, timeout: Duration) -> Option<Vec<Arc<Listing>>> {
    tokio::time::timeout(timeout, client.list_all()).await.ok()?.ok()
}

impl Launcher for Relauncher {
    async fn relaunch(&self, old: &Client) -> Result<(Upstream, String)> {
        if old.connection.ended().is_none()
            && let Some(listings) = listings_within(old, OLD_LISTS_TIMEOUT).await
        {
            self.listings.replace(Some(listings));
        }
        old.close().await;
        let upstream = connect(&self.plan).await?;
        let Some(new) = listings_within(&upstream.client, NEW_LISTS_TIMEOUT).await else {
            return Ok((upstream, "it did not list its tools".to_owned()));
        };
        let changes = match self.listings.replace(Some(new.clone())) {
            Some(old) => reload::changes(&old, &new),
            None => "its earlier tools are not known".to_owned(),
        };
        Ok((upstream, changes))
    }

    async fn saved_files(&self) -> Option<String> {
        self.sources.as_ref()?.take_changes().await
    }

    async fn next_save(&self) -> String {
        next_change(self.sources.as_ref()).await
    }
}

/// Connects so that what the server sends goes to a router, and through that to the commands.
async fn connect(plan: &Plan) -> Result<Upstream> {
    let router = Arc::new(Router::new(plan.options.handler.clone()));
    let mut plan = plan.clone();
    plan.options.handler = router.clone();
    plan.trace = plan.trace.with(router.clone());
    let client = plan.connect().await?;
    client.ensure_get_stream().await;
    Ok(Upstream::new(client, router))
}

#[derive(Args)]
pub struct Close {
    /// A kept connection
    #[arg(value_name = "@NAME", id = "kept")]
    name: String,
}

impl Close {
    pub async fn run(self, output: &Output) -> Result<()> {
        let name = self.name.trim_start_matches('@');
        interruptible(daemon::close(name)).await?;
        output.outcome(&format!("@{name} is closed"), &Object::new().value("closed", format!("@{name}")))
    }
}
