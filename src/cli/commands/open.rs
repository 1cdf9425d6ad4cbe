//! `open` and `close`: start and end the keeper of a connection.

use std::{
    process::Stdio,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use clap::Args;
use tokio::io::AsyncReadExt;

use crate::{
    cli::{
        flags::values::parse_duration,
        output::Output,
        session::Server,
        signals::{interruptible, next_stop},
    },
    client::{
        daemon::{self, Claim, Guests},
        transport::{Target, daemon::join},
    },
    support::{
        json::Object,
        os,
        problem::{Code, Problem, Result},
    },
};

/// Set for the copy of this command that stays behind.
const IS_KEEPER: &str = "MCPCLI_KEEPER";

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
}

impl Open {
    pub async fn run(self, output: &Output) -> Result<()> {
        if std::env::var_os(IS_KEEPER).is_some() { self.keep(output).await } else { start_keeper(output).await }
    }

    /// Connects with the user's terminal at hand, for errors and questions, and only then lets go of it.
    async fn keep(self, output: &Output) -> Result<()> {
        let name = self.name.trim_start_matches('@');
        let mut plan = self.server.prepare(output)?;
        if let Target::Kept(_) = plan.target {
            return Err(plan.refuse_kept("open"));
        }
        if join(name).await.is_ok_and(|(greeting, ..)| greeting.ended.is_some()) {
            daemon::close(name).await?;
        }
        let claim = Claim::take(name)?;
        let listener = claim.listen()?;
        let guests = Arc::new(Guests::new(plan.options.host.clone()));
        (plan.options.host, plan.trace) = (guests.clone(), plan.trace.with(guests.clone()));
        let client = interruptible(plan.connect()).await?;
        client.listen().await;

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
        output.outcome(&text, &object)?;
        plan.terminal.is_busy.store(true, Ordering::Relaxed);
        plan.live.show_only_frames();
        os::detach().map_err(|error| Problem::new(Code::CannotStart, format!("cannot leave the terminal: {error}")))?;
        daemon::keep(client, guests, claim, listener, self.idle, next_stop()).await;
        Ok(())
    }
}

/// Runs this same command line as the keeper. It has opened the connection if it prints anything.
async fn start_keeper(output: &Output) -> Result<()> {
    let failed = |error: std::io::Error| Problem::new(Code::CannotStart, format!("cannot start the keeper: {error}"));
    let mut command = tokio::process::Command::new(std::env::current_exe().map_err(failed)?);
    let mut keeper =
        command.args(std::env::args_os().skip(1)).env(IS_KEEPER, "1").stdout(Stdio::piped()).spawn().map_err(failed)?;
    let mut said = Vec::new();
    if let Some(mut stdout) = keeper.stdout.take() {
        stdout.read_to_end(&mut said).await.map_err(failed)?;
    }
    if said.is_empty() {
        os::exit_as(keeper.wait().await.map_err(failed)?);
    }
    output.result(|out, _| out.write_all(&said))
}

#[derive(Args)]
pub struct Close {
    /// A kept connection
    #[arg(value_name = "@NAME")]
    name: String,
}

impl Close {
    pub async fn run(self, output: &Output) -> Result<()> {
        let name = self.name.trim_start_matches('@');
        interruptible(daemon::close(name)).await?;
        output.outcome(&format!("@{name} is closed"), &Object::new().value("closed", format!("@{name}")))
    }
}
