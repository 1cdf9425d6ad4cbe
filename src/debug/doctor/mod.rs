//! Walks the stages of a connection, finds the one that fails, and experiments to find what would work.
//!
//! `http` and `stdio` each take their stages in order, and end every one with a verdict. The first failure is the
//! diagnosis. Its code then selects some experiments, and the first that connects is the fix.
//!
//! It never calls a tool. It leaves the host that it was given only for an origin that OAuth names, and says so first.

mod experiments;
mod http;
mod oauth;
mod report;
mod stdio;
mod warnings;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use self::oauth::StepCollector;
pub use self::report::{Fix, Report, Stage, StageResult, Verdict};
use crate::{
    client::{
        Client, Options,
        oauth::Policy,
        trace::{Collector, Trace},
        transport::Target,
    },
    protocol::event::{Direction, Event},
    support::{
        problem::{Problem, Result},
        text::count,
    },
};

const DAEMON_STAGES: &[Stage] = &[Stage::Connect, Stage::Catalogue];

/// One run of `doctor`.
struct Doctor<'a> {
    target: &'a Target,
    options: Options,
    /// The trace for experiments. The user sees it, but what they provoke is not held against the server.
    user_trace: &'a Trace,
    /// The trace for the stages, which also fills `events`.
    trace: Trace,
    events: Arc<Collector>,
    oauth: Arc<StepCollector>,
    report: Report,
    stage_started: Instant,
    /// The stages after the handshake that have begun.
    stage_starts: Vec<StageStart>,
}

struct StageStart {
    stage: Stage,
    /// An index into the events.
    first_event: usize,
}

pub async fn diagnose(target: &Target, mut options: Options, trace: &Trace) -> Report {
    if options.auth.policy == Policy::Offer && !options.auth.is_machine {
        options.auth.policy = Policy::StoredOnly;
    }
    let events = Arc::new(Collector::default());
    let oauth = Arc::new(StepCollector::new(options.auth.user.clone()));
    options.auth.user = Arc::new(oauth.for_experiments());
    let mut doctor = Doctor {
        target,
        oauth,
        options,
        user_trace: trace,
        trace: trace.with(events.clone()),
        events,
        report: Report::default(),
        stage_started: Instant::now(),
        stage_starts: Vec::new(),
    };
    let (stages, outcome) = match target {
        Target::Command(launch) => (stdio::STAGES, doctor.over_stdio(launch).await),
        Target::Kept(_) => (DAEMON_STAGES, doctor.over_daemon().await),
        Target::Url(url) => (http::STAGES, doctor.over_http(url).await),
    };
    let events = doctor.events.take();
    doctor.report_hazards(&events);
    doctor.report_defects(&events);
    if let Err(problem) = outcome {
        doctor.report.diagnosis = Some(problem);
        doctor.skip_remaining(stages);
    }

    doctor.report.oauth_steps = doctor.oauth.steps();
    doctor.report
}

impl Doctor<'_> {
    /// Notes that the events from here on come from this stage.
    fn begin(&mut self, stage: Stage) {
        self.stage_starts.push(StageStart { stage, first_event: self.events.look(<[Event]>::len) });
    }

    /// Ends a stage, whose time is that since the last one ended.
    fn end(&mut self, stage: Stage, verdict: Verdict, detail: impl Into<String>) {
        let time = self.stage_started.elapsed();
        self.stage_started = Instant::now();
        self.end_in(stage, verdict, detail, time);
    }

    /// Ends a stage whose time was measured in another way.
    fn end_in(&mut self, stage: Stage, verdict: Verdict, detail: impl Into<String>, time: Duration) {
        self.report.stages.push(StageResult { stage, verdict, detail: detail.into(), time: Some(time) });
    }

    /// Ends a stage as failed, and gives the problem back.
    fn fail(&mut self, stage: Stage, problem: Problem) -> Problem {
        self.end(stage, Verdict::Fail, problem.headline());
        problem
    }

    fn skip_remaining(&mut self, stages: &[Stage]) {
        for &stage in stages {
            if self.report.stages.iter().all(|result| result.stage != stage) {
                self.report.stages.push(StageResult {
                    stage,
                    verdict: Verdict::Skip,
                    detail: String::new(),
                    time: None,
                });
            }
        }
    }

    /// Whether any event of the stages so far passes the test.
    fn has_seen(&self, test: impl Fn(&Event) -> bool) -> bool {
        self.events.look(|events| events.iter().any(test))
    }

    /// When the first event that passes the test came.
    fn time_of(&self, test: impl Fn(&Event) -> bool) -> Option<Duration> {
        self.events.look(|events| Some(events.iter().find(|event| test(event))?.at))
    }

    async fn connect(&self) -> Result<Client> {
        let mut options = self.options.clone();
        options.auth.user = self.oauth.clone();
        Client::connect(self.target.clone(), options, &self.trace).await
    }

    async fn over_daemon(&mut self) -> Result<()> {
        let client = match self.connect().await {
            Ok(client) => client,
            Err(problem) => return Err(self.fail(Stage::Connect, problem)),
        };
        self.end(Stage::Connect, Verdict::Ok, server_and_revision(&client));
        self.catalogue(&client).await
    }

    async fn catalogue(&mut self, client: &Client) -> Result<()> {
        self.begin(Stage::Catalogue);
        let listings = match client.list_all().await {
            Ok(listings) => listings,
            Err(problem) => return Err(self.fail(Stage::Catalogue, problem)),
        };
        let counts: Vec<String> =
            listings.iter().map(|listing| count(listing.items.len(), listing.kind.names().noun)).collect();
        let is_empty = listings.iter().all(|listing| listing.items.is_empty());
        self.end(Stage::Catalogue, if is_empty { Verdict::Warn } else { Verdict::Ok }, counts.join(", "));
        Ok(())
    }
}

fn server_and_revision(client: &Client) -> String {
    format!("{} speaks {}", client.identity.name(), client.revision())
}

fn has_server_message(event: &Event) -> bool {
    !event.messages(Direction::ToClient).is_empty()
}
