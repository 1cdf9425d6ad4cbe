//! Walks the stages of a connection, finds the one that fails, and experiments to find what would work.
//!
//! It never calls a tool, and it stays on the host and port that it was given.

mod cures;
mod curl;
mod http;
mod stdio;

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

pub use cures::{Change, Fix};
use serde::{Serialize, Serializer};

use crate::{
    client::{
        Client, Options,
        oauth::Policy,
        trace::{Collector, Trace},
        transport::Target,
    },
    protocol::{
        event::{Direction, EventKind},
        transcript::conversations,
        wire::Defect,
    },
    support::{
        problem::{Problem, Result},
        text::count,
    },
    verify::rules::{self, Judged},
};

/// The rules that explain why a host connects and then shows no tools, or a browser loses its session.
const HAZARDS: [&str; 5] =
    ["http-cors-session", "tool-schema-valid", "host-boolean-schema", "host-output-dialect", "host-pattern"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Warn,
    Fail,
    Skip,
}

#[derive(Serialize)]
pub struct Stage {
    pub name: &'static str,
    pub verdict: Verdict,
    pub detail: String,
    #[serde(rename = "ms", serialize_with = "as_milliseconds")]
    pub time: Option<Duration>,
}

fn as_milliseconds<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(crate::support::text::milliseconds).serialize(serializer)
}

#[derive(Default)]
pub struct Report {
    pub stages: Vec<Stage>,
    /// The one failure that blocks the rest.
    pub diagnosis: Option<Problem>,
    /// A change that was tried and worked.
    pub cure: Option<Fix>,
    /// The failing HTTP request as the words of a curl command, without secrets.
    pub curl: Option<Vec<String>>,
    /// The first defect of each kind that was tolerated on the way.
    pub defects: Vec<Defect>,
    /// What works here and may not in a host.
    pub hazards: Vec<String>,
    /// Each step of OAuth that was taken.
    pub oauth_steps: Vec<String>,
}

/// One examination in progress.
struct Exam<'a> {
    target: &'a Target,
    options: Options,
    /// The user's trace. Experiments use it too, but what they provoke is not held against the server.
    outer: &'a Trace,
    trace: Trace,
    events: Arc<Collector>,
    report: Report,
    since: Instant,
}

pub async fn examine(target: &Target, mut options: Options, trace: &Trace) -> Report {
    if options.auth.policy == Policy::Offer && !options.auth.is_machine {
        options.auth.policy = Policy::StoredOnly;
    }
    let events = Arc::new(Collector::default());
    let mut exam = Exam {
        target,
        options,
        outer: trace,
        trace: trace.with(events.clone()),
        events,
        report: Report::default(),
        since: Instant::now(),
    };
    let (stages, outcome) = match target {
        Target::Command(launch) => (stdio::STAGES, exam.over_stdio(launch).await),
        Target::Kept(_) => (&["connect", "catalogue"][..], exam.over_kept().await),
        Target::Url(url) => (http::STAGES, exam.over_http(url).await),
    };
    let mut report = exam.report;
    report.diagnosis = outcome.err();
    let blocked: Vec<_> = stages
        .iter()
        .filter(|name| report.diagnosis.is_some() && report.stages.iter().all(|stage| stage.name != **name))
        .collect();
    report.stages.extend(blocked.into_iter().map(|name| Stage {
        name,
        verdict: Verdict::Skip,
        detail: String::new(),
        time: None,
    }));
    let mut kinds = HashSet::new();
    let events = exam.events.take();
    let judged = rules::judge(
        &conversations(&events),
        rules::Source::Live,
        rules::all().filter(|rule| HAZARDS.contains(&rule.id)),
    );
    report.hazards.extend(judged.iter().filter_map(|Judged { rule, findings, .. }| {
        let (first, others) = findings.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
        Some(format!("{}{more} — {} [{}]", first.message, rule.fix, rule.id))
    }));
    for event in events {
        if let EventKind::Note(note) = &event.kind {
            report.oauth_steps.extend(note.strip_prefix("OAuth: ").map(String::from));
        }
        if let (Direction::ToClient, defects) = event.defects() {
            report.defects.extend(defects.iter().filter(|defect| kinds.insert(defect.kind)).cloned());
        }
    }
    report
}

impl Exam<'_> {
    /// Ends a stage, whose time is that since the last one ended.
    fn end(&mut self, name: &'static str, verdict: Verdict, detail: impl Into<String>) {
        let time = std::mem::replace(&mut self.since, Instant::now()).elapsed();
        self.end_in(name, verdict, detail, time);
    }

    fn end_in(&mut self, name: &'static str, verdict: Verdict, detail: impl Into<String>, time: Duration) {
        self.report.stages.push(Stage { name, verdict, detail: detail.into(), time: Some(time) });
    }

    fn fail(&mut self, name: &'static str, problem: Problem) -> Problem {
        self.end(
            name,
            Verdict::Fail,
            problem.message.split(": ").next().and_then(|first| first.split(", so ").next()).unwrap_or_default(),
        );
        problem
    }

    async fn over_kept(&mut self) -> Result<()> {
        let client = Client::connect(self.target.clone(), self.options.clone(), &self.trace)
            .await
            .map_err(|problem| self.fail("connect", problem))?;
        self.end("connect", Verdict::Ok, agreement(&client));
        self.catalogue(&client).await
    }

    async fn catalogue(&mut self, client: &Client) -> Result<()> {
        let listings = client.list_all().await.map_err(|problem| self.fail("catalogue", problem))?;
        let counts: Vec<String> =
            listings.iter().map(|listing| count(listing.items.len(), listing.kind.words().noun)).collect();
        let is_empty = listings.iter().all(|listing| listing.items.is_empty());
        self.end("catalogue", if is_empty { Verdict::Warn } else { Verdict::Ok }, counts.join(", "));
        Ok(())
    }
}

fn agreement(client: &Client) -> String {
    format!("{} speaks {}", client.identity.name(), client.revision())
}
