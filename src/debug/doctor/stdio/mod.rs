//! The stages of a stdio connection.

mod environment;
mod silence;

use std::time::{Duration, Instant};

use super::{
    Doctor, Fix, Stage, Verdict,
    experiments::{Change, Experiment},
    has_server_message, server_and_revision,
};
use crate::{
    client::{
        Client,
        transport::{Launch, Likelihood, Transport},
    },
    protocol::event::EventKind,
    support::problem::{Cause, Code, Problem, Result},
};

pub(super) const STAGES: &[Stage] = &[
    Stage::Command,
    Stage::Start,
    Stage::Framing,
    Stage::Handshake,
    Stage::Catalogue,
    Stage::Exit,
    Stage::Environment,
];

/// How long a server may be silent before the experiments start. The real attempt goes on meanwhile.
const SILENCE_TIMEOUT: Duration = Duration::from_millis(2500);
/// How long a server that has read a request gets to answer it.
const REPLY_TIMEOUT: Duration = Duration::from_millis(1500);
/// How long a repaired command gets to start.
const REPAIR_TIMEOUT: Duration = Duration::from_secs(10);
/// Each experiment starts the server anew, so only the likeliest revisions are tried.
const MAX_PROTOCOL_EXPERIMENTS: usize = 2;

/// Why the server could not be connected to, and what worked instead if that is known already.
struct Diagnosis {
    problem: Problem,
    fix: Option<Fix>,
}

impl From<Problem> for Diagnosis {
    fn from(problem: Problem) -> Self {
        Self { problem, fix: None }
    }
}

impl Doctor<'_> {
    pub(super) async fn over_stdio(&mut self, launch: &Launch) -> Result<()> {
        let program = match launch.resolve() {
            Ok(program) => program,
            Err(problem) => return Err(self.fail(Stage::Command, problem)),
        };
        self.end(Stage::Command, Verdict::Ok, program.display().to_string());
        let connected = tokio::select! {
            connected = self.connect() => connected.map_err(Diagnosis::from),
            diagnosis = self.explain_silence(launch) => Err(diagnosis),
        };
        let client = match connected {
            Ok(client) => client,
            Err(diagnosis) => return Err(self.fail_to_start(launch, diagnosis).await),
        };
        for hazard in launch.hazards() {
            self.warn(Stage::Command, hazard);
        }
        self.end_stages_of_starting(&client);

        let listed = self.catalogue(&client).await;
        let exits_by_itself = match &client.connection.transport {
            Transport::Stdio(stdio) => stdio.close().await,
            _ => false,
        };
        listed?;
        if exits_by_itself {
            self.end(Stage::Exit, Verdict::Ok, "it exits when its input ends");
        } else {
            self.end(Stage::Exit, Verdict::Warn, "it keeps running after its input ends, so hosts may leave it behind");
        }
        self.options.timeouts.idle = self.options.timeouts.idle.min(client.connect_time * 3 + REPLY_TIMEOUT);
        self.environment(launch, &program).await;
        Ok(())
    }

    /// A client connects in one step, so the verdicts of its three stages are read from the events.
    fn end_stages_of_starting(&mut self, client: &Client) {
        let started = self.events.look(|events| events.first().map(|event| event.at)).unwrap_or_default();
        let start_up = self.time_of(has_server_message).unwrap_or_default().saturating_sub(started);
        self.end_in(Stage::Start, Verdict::Ok, "until its first message", start_up);

        if self.has_seen(|event| matches!(&event.kind, EventKind::Frame(_, frame) if !frame.defects.is_empty())) {
            self.end_in(Stage::Framing, Verdict::Warn, "stdout needed repair", Duration::ZERO);
        } else {
            self.end_in(Stage::Framing, Verdict::Ok, "one message on each line", Duration::ZERO);
        }
        let handshake_time = client.connect_time.saturating_sub(start_up);
        self.end_in(Stage::Handshake, Verdict::Ok, server_and_revision(client), handshake_time);
        self.stage_started = Instant::now();
    }

    /// Passes the stages that the failure shows to be sound, fails its own, and looks for a fix.
    async fn fail_to_start(&mut self, launch: &Launch, Diagnosis { problem, fix }: Diagnosis) -> Problem {
        let has_spoken = self.has_seen(has_server_message);
        let stage = match problem.code {
            Code::CannotStart | Code::NotStdio => Stage::Start,
            Code::ServerExited if !has_spoken => Stage::Start,
            Code::ContentLength | Code::Unflushed | Code::BadMessage | Code::Limit => Stage::Framing,
            _ => Stage::Handshake,
        };
        if stage != Stage::Start {
            self.end_in(Stage::Start, Verdict::Ok, "the process started", Duration::ZERO);
        }
        if stage == Stage::Handshake && has_spoken {
            self.end_in(Stage::Framing, Verdict::Ok, "messages come back", Duration::ZERO);
        }
        let problem = self.fail(stage, problem);

        self.report.fix = fix;
        let problem = self.try_repairs(launch, problem).await;
        if self.report.fix.is_some() {
            return problem;
        }
        self.options.timeouts.idle = self.options.timeouts.idle.min(SILENCE_TIMEOUT);
        // One at a time, since two copies of a server may not get along.
        for experiment in self.stdio_experiments(&problem) {
            let attempt = self.attempt(experiment).await;
            if attempt.outcome.is_ok() {
                self.report.fix = Some(attempt.fix);
                break;
            }
        }
        problem
    }

    /// Starts the command without each mistake that it may have. The problem gets the advice of the one that was to blame.
    async fn try_repairs(&mut self, launch: &Launch, problem: Problem) -> Problem {
        self.options.timeouts.idle = self.options.timeouts.idle.min(REPAIR_TIMEOUT);
        for suspect in launch.suspects(&problem) {
            if let Some(repaired) = suspect.repaired {
                let attempt = self.attempt(self.here(Change::Command(repaired))).await;
                if attempt.outcome.is_ok() {
                    self.report.fix = Some(attempt.fix);
                    return problem.hint(suspect.advice);
                }
            }
            if suspect.likelihood == Likelihood::Possible {
                self.warn(Stage::Command, suspect.advice);
            }
        }
        launch.explain(problem)
    }

    fn stdio_experiments(&self, problem: &Problem) -> Vec<Experiment> {
        if problem.cause == Some(Cause::StreamsNotUtf8) {
            return vec![self.here(Change::EnableVariable("PYTHONUTF8"))];
        }
        match problem.code {
            Code::Unflushed => vec![self.here(Change::EnableVariable("PYTHONUNBUFFERED"))],
            Code::Timeout | Code::HandshakeRefused | Code::UnsupportedVersion | Code::BadMessage => {
                self.other_protocols().into_iter().take(MAX_PROTOCOL_EXPERIMENTS).collect()
            }
            _ => Vec::new(),
        }
    }
}
