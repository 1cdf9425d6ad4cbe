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
        render::{
            json,
            live::{is_announcement, notification},
        },
        session::{Plan, Server, Session},
        signals::interruptible,
    },
    client::Interest,
    protocol::{
        event::{Direction, Event},
        wire::Message,
    },
    support::{
        problem::{Code, Problem, Result, Status},
        text::duration,
    },
};

const BACK_OFF: (Duration, Duration) = (Duration::from_millis(250), Duration::from_secs(30));

#[derive(Args)]
pub struct Watch {
    #[command(flatten)]
    server: Server,
    /// Resources whose updates to follow
    #[arg(value_name = "URI")]
    uris: Vec<String>,
}

fn print(output: &Output, message: &Message) -> Result<()> {
    if output.is_json() {
        return output.result(|out, _| writeln!(out, "{}", json::safe(&message.json.view().one_line())));
    }
    let time = jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string();
    output.report(&format!("{} {}", output.stdout_paint().dim(&time), notification(output.stdout_paint(), message)))
}

impl Watch {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut plan = self.server.prepare(output)?;
        plan.live.set_log_level(None);
        let unwritable = Arc::new(SetOnce::new());
        let (failed, least) =
            (unwritable.clone(), plan.options.log_level.as_deref().and_then(crate::protocol::severity));
        let printer = output.clone();
        plan.trace = plan.trace.with(Arc::new(move |event: &Event| {
            let is_loud = |message: &Message| {
                message.param("level").is_none_or(|level| crate::protocol::severity(&level.plain()) >= least)
            };
            for message in event
                .messages(Direction::ToClient)
                .iter()
                .filter(|message| is_announcement(message) && is_loud(message))
            {
                let _ = print(&printer, message).map_err(|problem| failed.set(problem));
            }
        }));
        let ended = follow(plan, Interest { uris: self.uris }, &unwritable).await;
        // Ctrl-C is the usual way out, and needs no explanation.
        Err(if ended.code == Code::Interrupted { ended.reported() } else { ended })
    }
}

/// Connects again for as long as the trouble may pass. A first attempt that fails is final.
async fn follow(plan: Plan, interest: Interest, unwritable: &SetOnce<Problem>) -> Problem {
    let output = &plan.output;
    let (mut pause, mut has_watched) = (BACK_OFF.0, false);
    loop {
        let started = Instant::now();
        let ready = || {
            output.note(if std::mem::replace(&mut has_watched, true) {
                "watching again; changes in between were missed"
            } else {
                "watching; Ctrl-C stops"
            })
        };
        let watch = async |session: &Session| {
            tokio::select! {
                outcome = session.client.watch(&interest, ready) => outcome,
                problem = unwritable.wait() => Err(problem.clone()),
            }
        };
        let why = match plan.clone().with_client(watch).await {
            Ok(()) => "the server ended the subscription".to_owned(),
            Err(problem) if has_watched && matches!(problem.status(), Status::Broken | Status::Timeout) => {
                problem.message.clone()
            }
            Err(problem) => return problem,
        };
        pause = if started.elapsed() > BACK_OFF.1 { BACK_OFF.0 } else { (pause * 2).min(BACK_OFF.1) };
        output.warn(&format!("{why}; trying again in {}", duration(pause)));
        if let Err(stopped) = interruptible(async {
            tokio::time::sleep(pause).await;
            Ok(())
        })
        .await
        {
            return stopped;
        }
    }
}
