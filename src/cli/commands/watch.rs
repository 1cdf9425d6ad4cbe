//! `watch`: prints a server's notifications, and connects again when it goes away.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use clap::Args;
use tokio::sync::SetOnce;

use crate::{
    cli::{
        output::Output,
        prompt::notifications::on_notification,
        render::{json, live::notification},
        session::{Plan, Server, Session},
        signals::{interrupted, until_stopped},
    },
    client::Interest,
    protocol::{severity, wire::Message},
    support::{
        problem::{Code, Result, Status},
        text::duration,
    },
};

const MIN_RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Watch {
    #[command(flatten)]
    server: Server,
    /// Resources whose updates to follow
    #[arg(value_name = "URI")]
    uris: Vec<String>,
}

impl Watch {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut plan = self.server.prepare(output)?;
        // Log messages are results here, and must not be shown on stderr too.
        plan.live.set_log_level(None);
        let min_severity = plan.options.log_level.as_deref().and_then(severity);
        let printer = Arc::new(Printer { output: output.clone(), min_severity, stopped: SetOnce::new() });
        let listener = printer.clone();
        on_notification(&mut plan.options, move |message| listener.take(message));
        match follow(&plan, &Interest { uris: self.uris }, &printer).await {
            // Ctrl-C is the usual way out, and needs no explanation.
            Err(problem) if problem.code == Code::Interrupted => Err(problem.reported()),
            outcome => outcome,
        }
    }
}

/// Prints each notification as it arrives.
struct Printer {
    output: Output,
    /// The least severe log message that is printed, as a position in `LOG_LEVELS`.
    min_severity: Option<usize>,
    /// Set when stdout takes no more: its reader has left, or a write has failed.
    stopped: SetOnce<Result<()>>,
}

impl Printer {
    fn take(&self, message: &Message) {
        if !self.shows(message) {
            return;
        }
        let printed = self.print(message);
        if printed.is_err() || self.output.has_reader_left() {
            let _ = self.stopped.set(printed);
        }
    }

    /// Only a log message that is known to be below `--log-level` is left out.
    fn shows(&self, message: &Message) -> bool {
        if message.method() != "notifications/message" {
            return true;
        }
        let level = message.param("level").and_then(|level| severity(&level.plain()));
        level.is_none() || level >= self.min_severity
    }

    fn print(&self, message: &Message) -> Result<()> {
        if self.output.is_json() {
            return self.output.result(|out, _| writeln!(out, "{}", json::safe(&message.json.view().one_line())));
        }
        let paint = self.output.stdout_paint();
        let time = jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string();
        self.output.report(&format!("{} {}", paint.dim(&time), notification(paint, message)))
    }
}

/// Connects again for as long as the problem may pass. A first attempt that fails is final.
async fn follow(plan: &Plan, interest: &Interest, printer: &Printer) -> Result<()> {
    let output = &plan.output;
    let mut delay = MIN_RETRY_DELAY;
    let mut has_watched = false;
    loop {
        let started = Instant::now();
        let on_ready = || {
            output.note(if has_watched {
                "watching again; changes in between were missed"
            } else {
                "watching; Ctrl-C stops"
            });
            has_watched = true;
        };
        let watch = async |session: &Session| {
            tokio::select! {
                outcome = session.client.watch(interest, on_ready) => outcome,
                _ = printer.stopped.wait() => Ok(()),
            }
        };
        let outcome = plan.clone().with_client(watch).await;
        if let Some(printed) = printer.stopped.get() {
            return printed.clone();
        }
        let reason = match outcome {
            Ok(()) => "the server ended the subscription".to_owned(),
            Err(problem) if has_watched && matches!(problem.status(), Status::Broken | Status::Timeout) => {
                problem.message.clone()
            }
            Err(problem) => return Err(problem),
        };
        // A connection that has held for a while starts the delays anew.
        delay = if started.elapsed() > MAX_RETRY_DELAY { MIN_RETRY_DELAY } else { (delay * 2).min(MAX_RETRY_DELAY) };
        output.warn(&format!("{reason}; trying again in {}", duration(delay)));
        until_stopped(tokio::time::sleep(delay)).await.map_err(|_| interrupted())?;
    }
}
