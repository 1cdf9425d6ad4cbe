//! `check`.

use std::path::PathBuf;

use clap::Args;

use crate::{
    cli::{
        destination::Destination, input::parse_words, output::Output, render::check as view, session::ServerFlags,
        signals::interruptible,
    },
    protocol::{event::Event, transcript::conversations},
    schema::arguments::split,
    support::{
        files,
        problem::{Code, Problem, Result},
        text::count,
    },
    verify::{
        check::{
            self, Call,
            baseline::Baseline,
            report::{Checked, Report},
        },
        rules::{self, Rule, Source},
    },
};

#[derive(Args)]
pub struct Check {
    /// A URL, a command, a configured name, @name, or demo
    #[arg(value_name = "SERVER", required_unless_present_any = ["explain", "trace"], conflicts_with_all = ["explain", "trace"])]
    word: Option<String>,
    /// Also make this call, once, and check its result
    #[arg(long, value_name = "'TOOL ARG...'", conflicts_with = "trace")]
    call: Vec<String>,
    /// Judge a recording, rather than a live server
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Let warnings fail too
    #[arg(long)]
    strict: bool,
    /// Judge only these rules; http-* names a group
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave these rules out
    #[arg(long, value_name = "RULES", value_delimiter = ',')]
    skip: Vec<String>,
    /// Show every rule and every finding
    #[arg(long)]
    all: bool,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Fail only on findings that this file does not have
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write what is found to the baseline
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// Describe a rule
    #[arg(long, value_name = "RULE")]
    explain: Option<String>,
    #[command(flatten)]
    flags: ServerFlags,
}

impl Check {
    pub async fn run(self, output: &Output) -> Result<()> {
        if let Some(pattern) = &self.explain {
            return explain(output, &rules::select(std::slice::from_ref(pattern))?);
        }
        let (only, skipped) = (rules::select(&self.only)?, rules::select(&self.skip)?);
        let mut baseline = self.baseline.as_ref().map(|path| Baseline::read(path, self.update_baseline)).transpose()?;
        Destination { output: self.junit.clone() }.check()?;
        let events = self.events(output).await.inspect_err(|problem| {
            // Otherwise CI would upload no report, or that of an earlier run.
            self.junit.iter().for_each(|path| _ = files::replace(path, view::junit_of(problem).as_bytes()));
        });
        let talks = conversations(&events?);
        let is_among = |rules: &[&Rule], rule: &Rule| rules.iter().any(|listed| listed.id == rule.id);
        let is_wanted = |rule: &&Rule| (only.is_empty() || is_among(&only, rule)) && !is_among(&skipped, rule);
        let source = if self.trace.is_some() { Source::Recording } else { Source::Live };
        let mut judged = rules::judge(&talks, source, rules::all().filter(is_wanted));
        if let Some((baseline, path)) = baseline.as_mut().zip(self.baseline.as_ref()).filter(|_| self.update_baseline) {
            baseline.update(&mut judged, path)?;
        }
        let fixed = baseline.map(|baseline| baseline.apply(&mut judged)).unwrap_or_default();
        let report = Report { checked: Checked::of(&talks), source, judged, fixed, is_strict: self.strict };
        let written = self.junit.as_ref().map_or(Ok(()), |path| files::replace(path, view::junit(&report).as_bytes()));
        let printed = if output.is_json() {
            output.json_report(&view::json(&report))
        } else {
            output.report(&view::human(&report, output.stdout_paint(), self.all))
        };
        match report.failures() {
            0 => written.and(printed),
            failed => {
                written.and(Err(Problem::new(Code::Findings, format!("{} failed", count(failed, "rule"))).reported()))
            }
        }
    }

    async fn events(&self, output: &Output) -> Result<Vec<Event>> {
        let Some(word) = &self.word else {
            return self.trace.as_deref().map_or(Ok(Vec::new()), |path| crate::cli::recording::load(output, path));
        };
        let call = |line: &String| {
            let words = split(line).whole().map_err(|problem| problem.with_evidence("--call", line))?;
            let (tool, words) = words.split_first().ok_or_else(|| Problem::usage("--call needs a tool's name"))?;
            Ok(Call { tool: tool.clone(), words: parse_words(words)? })
        };
        let calls = self.call.iter().map(call).collect::<Result<Vec<_>>>()?;
        let plan = self.flags.prepare(word, output)?;
        if let crate::client::transport::Target::Kept(_) = plan.target {
            return Err(plan.refuse_kept("check"));
        }
        plan.live.mute_warnings();
        plan.live.set_log_level(None);
        output.status("checking the server", None);
        interruptible(check::probe(&plan.target, plan.options.clone(), &plan.trace, &calls)).await
    }
}

fn explain(output: &Output, rules: &[&Rule]) -> Result<()> {
    if output.is_json() {
        return output.json_report(&view::explanations(rules));
    }
    output
        .report(&rules.iter().map(|rule| view::explanation(output.stdout_paint(), rule)).collect::<Vec<_>>().join("\n"))
}
