//! `fuzz`.

use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::Args;

use crate::{
    cli::{
        flags::values::{parse_duration, parse_rate},
        output::Output,
        prompt::keyboard::confirm,
        render::{fuzz as view, inline},
        reports::{ReportFlags, Reports},
        session::{Plan, Server},
        signals::{interruptible, until_stopped},
    },
    client::transport::{Target, is_loopback},
    support::{
        files,
        problem::{Code, Problem, Result},
        text::{count, some_of},
    },
    verify::fuzz::{self, Driver, Finding, Report, Selection, Settings, Tools},
};

/// Calls a second to a server that probably has real data and other users.
const MODEST_RATE: f64 = 5.0;

#[derive(Args)]
pub struct Fuzz {
    #[command(flatten)]
    server: Server,
    /// The tools to call [default: those that declare readOnlyHint]
    #[arg(value_name = "TOOL")]
    tools: Vec<String>,
    /// Call every tool, also those that write or destroy
    #[arg(long, conflicts_with = "tools")]
    all: bool,
    /// Do not ask before calling a remote, configured or kept server
    #[arg(long)]
    yes: bool,
    /// Repeat the run that had this seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many calls to make, apart from confirming and shrinking [default: up to 300 a tool]
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    calls: Option<u64>,
    /// How long to go on [default: up to 4s a tool]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// At most this many calls a second [default: 5 where a confirmation is needed]
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    rate: Option<f64>,
    /// Write a test for each finding into this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    reports: ReportFlags,
}

impl Fuzz {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut plan = self.server.prepare(output)?;
        let reaches_real_data = reaches_real_data(&plan);
        if reaches_real_data && !self.yes && !output.is_interactive() {
            return Err(Problem::usage(format!(
                "{} probably reaches real data, and fuzz really calls its tools",
                plan.word
            ))
            .hint("give --yes to go on, or fuzz a scratch instance by its command"));
        }
        let mut reports = self.reports.open("fuzz", output)?;
        if let Some(folder) = &self.save {
            fs::create_dir_all(folder)
                .and_then(|()| files::check_folder(folder))
                .map_err(|error| Problem::file("write in", folder, error))?;
        }
        let settings = self.settings(reaches_real_data);
        prepare_for_fuzzing(&mut plan);
        let connecting = Driver::connect(plan.target.clone(), plan.options.clone(), &plan.trace, settings.interval);
        let mut driver = reports.or_publish(interruptible(connecting).await)?;

        let report = RefCell::new(Report { seed: settings.seed, ..Report::default() });
        let must_ask = reaches_real_data && !self.yes;
        let outcome = interruptible(explore(output, &mut driver, &settings, must_ask, &report)).await;
        let mut report = report.into_inner();
        let concluded = match &outcome {
            Err(problem) if report.calls == 0 => reports.or_publish(Err(problem.clone())),
            _ => self.conclude(&plan, driver.client.identity.name(), &mut reports, &mut report),
        };
        let _ = until_stopped(driver.client.close()).await;
        match outcome {
            Err(problem) if problem.code == Code::Interrupted || concluded.is_ok() || report.calls == 0 => Err(problem),
            Err(problem) => {
                output.warn(&format!("the run ended early: {problem}"));
                concluded
            }
            Ok(()) => concluded,
        }
    }

    fn settings(&self, reaches_real_data: bool) -> Settings {
        let selection = if self.all {
            Selection::All
        } else if self.tools.is_empty() {
            Selection::ReadOnly
        } else {
            Selection::Named(self.tools.clone())
        };
        let interval = match self.rate {
            Some(rate) => Duration::from_secs_f64(1.0 / rate),
            None if reaches_real_data => Duration::from_secs_f64(1.0 / MODEST_RATE),
            None => Duration::ZERO,
        };
        Settings {
            selection,
            seed: self.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)),
            calls: self.calls,
            duration: self.duration,
            timeout: self.server.flags.connect.timeout,
            interval,
        }
    }

    /// Writes the reports, and fails if there is a new finding.
    fn conclude(&self, plan: &Plan, server: String, reports: &mut Reports, report: &mut Report) -> Result<()> {
        let output = &plan.output;
        report.findings.sort_by_key(|finding| finding.kind);
        let entries = report.findings.iter().map(Finding::baseline_entry).collect();
        report.fixed = reports.accept(&entries, |entry| report.tests(entry))?;
        for finding in &mut report.findings {
            finding.is_known = reports.is_accepted(&finding.baseline_entry());
        }
        let command_line = |command: &str, rest: Vec<String>| plan.command_line(command, rest);
        let published = reports.publish(|| view::suite(report, server, &command_line));
        let printed = if output.is_json() {
            output.json_report(&view::json(report, &command_line))
        } else {
            output.report(&view::human(output.stdout_paint(), report, &command_line))
        };
        if let Some(folder) = &self.save {
            save_tests(output, folder, report)?;
        }
        published?;
        match report.new_findings().count() {
            0 => printed,
            new => Err(Problem::new(Code::Findings, format!("fuzz has {}", count(new, "finding"))).reported()),
        }
    }
}

/// Writes each test under a name that is free, unless an earlier run has written the same test.
fn save_tests(output: &Output, folder: &Path, report: &Report) -> Result<()> {
    const MAX_NAME_CHARS: usize = 100;
    for finding in &report.findings {
        let test = finding.test();
        let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        let tool: String =
            finding.tool.chars().take(MAX_NAME_CHARS).map(|c| if is_safe(c) { c } else { '_' }).collect();
        for number in 1.. {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let path = folder.join(format!("{tool}-{}{suffix}.mcp", finding.kind.id()));
            if path.symlink_metadata().is_err() {
                files::replace(&path, test.as_bytes())?;
                output.note(&format!("wrote {}", path.display()));
                break;
            }
            if fs::read(&path).is_ok_and(|earlier| earlier == test.as_bytes()) {
                break;
            }
        }
    }
    Ok(())
}

/// A server that the user has configured, keeps open or reaches over a network is probably not a scratch instance.
fn reaches_real_data(plan: &Plan) -> bool {
    match &plan.target {
        _ if plan.is_configured => true,
        Target::Command(_) => false,
        Target::Url(url) => !is_loopback(url),
        Target::Kept(_) => true,
    }
}

fn prepare_for_fuzzing(plan: &mut Plan) {
    // The report covers what the server does, and nobody should be asked a question on each of many calls.
    plan.live.show_only_frames();
    plan.terminal.mute();
    // Python holds `print` back until its buffer fills, which would blame a later call.
    if let Target::Command(launch) = &mut plan.target {
        launch.env.insert(0, ("PYTHONUNBUFFERED".to_owned(), "1".to_owned()));
    }
}

async fn explore(
    output: &Output,
    driver: &mut Driver,
    settings: &Settings,
    must_ask: bool,
    report: &RefCell<Report>,
) -> Result<()> {
    let tools = Tools::select(&driver.client, &settings.selection).await?;
    if must_ask && !ask_to_go_on(output, &tools).await {
        return Err(Problem::usage("no tool was called").hint("fuzz a scratch instance by its command"));
    }
    tokio::select! {
        outcome = fuzz::run(driver, &tools, settings, report) => outcome,
        never = show_progress(output, report), if output.stderr_paint().is_terminal => never,
    }
}

async fn ask_to_go_on(output: &Output, tools: &Tools) -> bool {
    let names = tools.names();
    output.say(&format!(
        "This server probably reaches real data. fuzz will really call {} many times, with odd input:\n  {}",
        count(names.len(), "tool"),
        inline(&some_of(&names, 30))
    ));
    let output = output.clone();
    tokio::task::spawn_blocking(move || confirm(&output, "Go on?")).await.unwrap_or(false)
}

async fn show_progress(output: &Output, report: &RefCell<Report>) -> Result<()> {
    loop {
        tokio::time::sleep(Duration::from_millis(100)).await;
        output.status(&view::progress(&report.borrow()), None);
    }
}
