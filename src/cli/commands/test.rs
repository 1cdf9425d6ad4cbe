//! `test`.

mod eras;
mod file;
mod runner;

use std::{num::NonZeroUsize, path::PathBuf, time::Instant};

use clap::Args;
use futures_util::{StreamExt, stream};

use self::{
    file::{Mistake, TestFile},
    runner::Runner,
};
use crate::{
    cli::{
        actions::{RequiredHosts, server_name},
        output::Output,
        render::{hosts, test as view},
        reports::{ReportFlags, Reports},
        session::{Plan, Server},
        signals::interruptible,
    },
    client::transport::Target,
    support::{
        files,
        problem::{Code, Problem, Result},
        text::count,
    },
    verify::{
        rules,
        test::{
            discover,
            report::{FileReport, Report},
            snapshots::Mode,
            traffic::Rulebook,
        },
    },
};

#[derive(Args)]
pub struct Test {
    #[command(flatten)]
    server: Server,
    /// Tests, and folders to search for .mcp files [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write the snapshots that are missing or different
    #[arg(long)]
    update: bool,
    /// Run this many files side by side
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Leave these rules of `check` out
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    skip: Vec<String>,
    #[command(flatten)]
    hosts: RequiredHosts,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Test {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut reports = self.reports.open("test", output)?;
        let tests = match reports.or_publish(interruptible(self.read_tests()).await)? {
            Ok(tests) => tests,
            Err(mistakes) => {
                let problem = file::problem_of(&mistakes);
                // The mistakes are what to exit with, even if a report cannot be written.
                let _ = reports.publish(|| file::suite_of(mistakes));
                return Err(problem);
            }
        };
        let outcome = interruptible(self.run_all(tests, output, &reports)).await;
        let mut report = reports.or_publish(outcome)?;
        if let Some(baseline) = &mut reports.baseline {
            let coverage = baseline.note_tests(&report.files);
            report.fixed = reports.accept_rules(&mut report.judged, coverage)?;
        }
        deliver(output, &reports, &report)
    }

    async fn read_tests(&self) -> Result<Result<Vec<TestFile>, Vec<Mistake>>> {
        let paths = discover::find(&self.paths)?;
        // A run that fails still writes its reports, perhaps before it has read every test.
        for path in &paths {
            files::protect(path)?;
        }
        file::read_all(&paths, if self.update { Mode::Update } else { Mode::Compare }).await
    }

    async fn run_all(&self, tests: Vec<TestFile>, output: &Output, reports: &Reports) -> Result<Report> {
        let started = Instant::now();
        refuse_empty(&tests, output)?;
        let mut rulebook =
            Rulebook::new(&rules::select(&self.skip)?, reports.baseline.as_ref(), reports.update_to.is_some());
        let plan = self.server.prepare(output)?;
        if let Target::Kept(_) = plan.target {
            return Err(plan.refuse_kept("test"));
        }
        // Each file shows its own frames, and the report covers the defects.
        plan.live.set_detail(None);
        plan.live.show_only_frames();
        if !self.hosts.profiles.is_empty() {
            rulebook = rulebook.with_hosts(server_name(&plan));
        }
        let mut report = self.run_files(tests, &plan, &rulebook).await?;
        if let Some(verdicts) = &mut report.hosts {
            verdicts.require(&self.hosts.profiles);
        }
        Ok(Report { time: started.elapsed(), ..report })
    }

    /// Runs the tests, and prints how each went as soon as those before it have ended.
    async fn run_files(&self, tests: Vec<TestFile>, plan: &Plan, rulebook: &Rulebook<'_>) -> Result<Report> {
        let output = &plan.output;
        let total = tests.len();
        output.status("starting the server", None);
        // The first connection is made alone. It may need a login, and if it fails no test can say anything.
        let first = Runner::connect(plan).await?;
        let mut report = Report { server: first.server_name(), ..Report::default() };
        let skips_handshake = first.is_stateless() && plan.options.protocol.is_none();
        let mut first = Some(first);
        let mut runs = Vec::new();
        for (index, test) in tests.into_iter().enumerate() {
            let connected = first.take();
            runs.push(async move { (index, Box::pin(runner::run(test, connected, plan, rulebook)).await) });
        }

        let mut running = stream::iter(runs).buffer_unordered(self.jobs.get());
        let mut ended: Vec<Option<FileReport>> = (0..total).map(|_| None).collect();
        while report.files.len() < total {
            output.status(&format!("{} of {} done", report.files.len(), count(total, "test")), None);
            let Some((index, file)) = running.next().await else { break };
            ended[index] = Some(file);
            while let Some(file) = ended.get_mut(report.files.len()).and_then(Option::take) {
                if !output.is_json() {
                    let follows_failure = report.files.last().is_some_and(|last| last.failure.is_some());
                    let gap = if follows_failure { "\n" } else { "" };
                    output.report_masked(&format!("{gap}{}", view::file(output.stdout_paint(), &file)))?;
                }
                report.add(file);
            }
        }
        if skips_handshake && let Some(verdicts) = &mut report.hosts {
            verdicts.merge(eras::judge_both(plan).await);
        }
        Ok(report)
    }
}

/// An empty file, as a failed `show --script > FILE` leaves, must not pass for a test.
fn refuse_empty(tests: &[TestFile], output: &Output) -> Result<()> {
    for test in tests.iter().filter(|test| test.lines.is_empty()) {
        output.warn(&format!("{} has no commands", test.path.display()));
    }
    if tests.iter().all(|test| test.lines.is_empty()) {
        return Err(Problem::usage("there is nothing to test").hint("`mcpcli test --help` shows a test"));
    }
    Ok(())
}

/// Prints the end of the report, and publishes it. Each is tried even if the other fails.
fn deliver(output: &Output, reports: &Reports, report: &Report) -> Result<()> {
    let published = reports.publish(|| view::suite(report));
    let printed = if output.is_json() {
        output.json_report(&view::json(report))
    } else {
        output.report(&format!("\n{}", view::summary(output.stdout_paint(), report)))
    };
    published?;
    match report.failed() {
        0 if let Some(failure) = report.hosts.as_ref().and_then(hosts::failure) => {
            Err(Problem::new(Code::Findings, failure).reported())
        }
        0 => printed,
        failed => Err(Problem::new(Code::Findings, format!("{} failed", count(failed, "test"))).reported()),
    }
}
