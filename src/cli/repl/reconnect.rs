//! Gives the REPL a new connection, and says what has changed on the server.

use std::time::Instant;

use super::Runner;
use crate::{
    cli::{
        render::reload,
        session::{Mode, Plan, Session},
        signals::interruptible,
        sources::{Sources, next_change},
    },
    client::{
        daemon,
        transport::{
            Target,
            daemon::{DaemonStatus, join_within},
        },
    },
    support::{
        problem::{Result, Status},
        text::duration,
    },
};

const SAVE_HINT: &str = "the next save starts it again";

#[derive(Clone)]
pub enum Reason {
    /// By `reconnect`.
    Asked,
    Saved {
        files: String,
    },
    /// The kept server has been replaced, for another command or by `open --watch`.
    RestartedByDaemon,
}

/// What the daemon says now, if the session's server is a kept one and its daemon still runs.
pub async fn daemon_status(session: &Session) -> Option<DaemonStatus> {
    let Target::Kept(name) = &session.plan.target else { return None };
    let (status, ..) = join_within(name, session.plan.options.timeouts.idle).await.ok()?;
    Some(status)
}

/// The first connection under `--watch`. A server that does not start is tried again at each save.
pub async fn open_when_mended(plan: Plan, sources: &Sources) -> Result<Session> {
    loop {
        match Session::open(plan.clone(), Mode::Repl).await {
            Err(problem) if !matches!(problem.status(), Status::Usage | Status::Interrupted) => {
                plan.output.problem(&problem)
            }
            outcome => return outcome,
        }
        plan.output.note(&format!("{SAVE_HINT}; Ctrl-C quits"));
        let files = interruptible(async { Ok(next_change(Some(sources)).await) }).await?;
        announce_restart(&plan, &files);
    }
}

fn announce_restart(plan: &Plan, files: &str) {
    plan.output.note(&format!("{files} changed; restarting the server"));
}

impl Runner {
    /// Why the line that has just come is meant for a newer server than the session's.
    pub(super) async fn overdue_reconnect(&self, session: &Session) -> Option<Reason> {
        if let Some(sources) = &self.sources
            && let Some(files) = sources.take_changes().await
        {
            return Some(Reason::Saved { files });
        }
        // A script must not go on, unasked, with a server that has lost the state of its earlier lines.
        let is_cut_off = self.state.is_interactive && session.client.connection.ended().is_some();
        let is_back = is_cut_off && daemon_status(session).await.is_some_and(|status| status.ended.is_none());
        is_back.then_some(Reason::RestartedByDaemon)
    }

    /// Starts over at each further save, so that a server which hangs as it starts is not waited for.
    pub(super) async fn reconnect_to_latest(&self, session: &mut Session, reason: &Reason) -> Result<()> {
        let mut reason = reason.clone();
        loop {
            reason = tokio::select! {
                outcome = self.reconnect(session, &reason) => return outcome,
                files = next_change(self.sources.as_ref()) => Reason::Saved { files },
            };
        }
    }

    pub(super) fn reconnect_hint(&self) -> &'static str {
        if self.sources.is_some() { SAVE_HINT } else { "`reconnect` starts it again" }
    }

    /// Lists everything again. A failure is reported, and is not the line's.
    pub(super) async fn refresh(&self, session: &Session) -> bool {
        let outcome = self.state.refresh(session).await;
        if let Err(problem) = &outcome {
            self.output.problem(problem);
        }
        outcome.is_ok()
    }

    async fn reconnect(&self, session: &mut Session, reason: &Reason) -> Result<()> {
        // A script has listed nothing so far, and the changes need something to be compared with.
        if !self.state.is_interactive && session.client.connection.ended().is_none() {
            self.refresh(session).await;
        }
        if let Reason::Saved { files } = reason {
            announce_restart(&session.plan, files);
        }
        session.client.close().await;
        session.plan.live.forget_warnings();

        let started = Instant::now();
        if let Target::Kept(name) = &session.plan.target
            && !matches!(reason, Reason::RestartedByDaemon)
        {
            daemon::restart(name).await?;
        }
        self.interpreter.connect_again(session).await?;
        let reconnected = format!("reconnected in {}", duration(started.elapsed()));

        let old = self.state.catalogue();
        if !self.refresh(session).await {
            self.output.note(&reconnected);
            return Ok(());
        }
        let new = self.state.catalogue();
        let summary = if old.is_loaded() { reload::changes(&old.listings, &new.listings) } else { new.summary() };
        self.output.note(&format!("{reconnected}; {summary}"));
        Ok(())
    }
}
