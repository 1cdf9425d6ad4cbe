//! `check`.

use std::path::PathBuf;

use clap::Args;

use super::{OutputFlags, connect::ServerFlags, input::parse_words, interruptible, output::Destination};
use crate::{
    check::{self, Call, baseline::Baseline},
    diagnostic::{Code, Problem, Result},
    files,
    json::Object,
    render::{check as view, json, screen},
    rules::{self, Rule, Verdict},
    text::{count, near_miss, quoted, some_of},
    trace::{
        Event,
        transcript::{Conversation, conversations},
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

/// The rules that these names or prefixes select. One that selects none is a slip.
fn selected(patterns: &[String]) -> Result<Vec<&'static Rule>> {
    let mut selected = Vec::new();
    for pattern in patterns {
        let before = selected.len();
        selected.extend(
            rules::all().filter(|rule| {
                pattern.strip_suffix('*').map_or(rule.id == pattern, |prefix| rule.id.starts_with(prefix))
            }),
        );
        if selected.len() == before {
            let meant = near_miss(pattern, rules::all().map(|rule| rule.id))
                .map(|meant| format!("; did you mean {}?", quoted(meant)));
            return Err(Problem::usage(format!("there is no rule {}{}", quoted(pattern), meant.unwrap_or_default()))
                .hint("`mcpcli check --explain '*'` lists them"));
        }
    }
    Ok(selected)
}

fn subject(talks: &[Conversation]) -> String {
    let spoken = || talks.iter().filter(|talk| talk.revision.is_some());
    let name = spoken()
        .find_map(|talk| Some(crate::protocol::negotiate::Identity::read(talk.revision?, talk.greeting()?).name()));
    // The connection that asked for a made-up version shows no era of its own.
    let main = || {
        spoken().filter(|talk| {
            talk.turns
                .iter()
                .all(|turn| turn.param("protocolVersion").is_none_or(|asked| asked.plain() != rules::bait::VERSION))
        })
    };
    let revisions: indexmap::IndexSet<_> =
        main().filter_map(|talk| talk.revision).map(|revision| revision.date()).collect();
    let transports: indexmap::IndexSet<_> = main().map(|talk| talk.transport.to_string()).collect();
    format!(
        "{} ({}; {})",
        name.unwrap_or_else(|| "the server".to_owned()),
        some_of(revisions, 5),
        some_of(transports, 3)
    )
}

impl Check {
    pub async fn run(self, output: &OutputFlags) -> Result<()> {
        if let Some(pattern) = &self.explain {
            return explain(&selected(std::slice::from_ref(pattern))?);
        }
        let (only, skipped) = (selected(&self.only)?, selected(&self.skip)?);
        let mut baseline = self.baseline.as_ref().map(|path| Baseline::read(path, self.update_baseline)).transpose()?;
        Destination { output: self.junit.clone() }.check()?;
        let events = self.events(output).await.inspect_err(|problem| {
            // Otherwise CI would upload no report, or that of an earlier run.
            self.junit.iter().for_each(|path| _ = files::replace(path, view::junit_of(problem).as_bytes()));
        });
        let talks = conversations(&events?);
        let is_among = |rules: &[&Rule], rule: &Rule| rules.iter().any(|listed| listed.id == rule.id);
        let is_wanted = |rule: &&Rule| {
            (only.is_empty() || is_among(&only, rule))
                && !is_among(&skipped, rule)
                && (self.trace.is_some() || !rule.is_about_clients())
        };
        let mut judged = rules::judge(&talks, rules::all().filter(is_wanted));
        // An error is legal, but whoever names a call expects it to work.
        for judged in judged.iter_mut().filter(|judged| !self.call.is_empty() && judged.rule.id == "tool-call-succeeds")
        {
            judged.verdict = if judged.verdict == Verdict::Warn { Verdict::Fail } else { judged.verdict };
        }
        if let Some((baseline, path)) = baseline.as_mut().zip(self.baseline.as_ref()).filter(|_| self.update_baseline) {
            baseline.update(&mut judged, path)?;
        }
        let fixed = baseline.map(|baseline| baseline.apply(&mut judged)).unwrap_or_default();
        let outcome = view::Outcome {
            judged,
            fixed,
            is_strict: self.strict,
            subject: subject(&talks),
            names_sides: self.trace.is_some(),
        };
        let written = self.junit.as_ref().map_or(Ok(()), |path| files::replace(path, outcome.junit().as_bytes()));
        let printed = if screen::settings().is_json {
            json::print_report(&outcome.json())
        } else {
            screen::report(&outcome.human(screen::out(), self.all))
        };
        match outcome.judged.iter().filter(|judged| outcome.fails(judged)).count() {
            0 => written.and(printed),
            failed => {
                written.and(Err(Problem::new(Code::Findings, format!("{} failed", count(failed, "rule"))).reported()))
            }
        }
    }

    async fn events(&self, output: &OutputFlags) -> Result<Vec<Event>> {
        let Some(word) = &self.word else {
            return self.trace.iter().map(|path| super::recording::load(path)).next().unwrap_or(Ok(Vec::new()));
        };
        let call = |line: &String| {
            let words =
                shell_words::split(line).map_err(|_| Problem::usage("--call has a quote that is not closed"))?;
            let (tool, words) = words.split_first().ok_or_else(|| Problem::usage("--call needs a tool's name"))?;
            Ok(Call { tool: tool.clone(), words: parse_words(words)? })
        };
        let calls = self.call.iter().map(call).collect::<Result<Vec<_>>>()?;
        let plan = self.flags.prepare(word, output)?;
        if let crate::transport::Target::Kept(_) = plan.target {
            return Err(plan.refuse_kept("check"));
        }
        plan.live.mute_warnings();
        plan.live.set_log_level(None);
        screen::status("checking the server", None);
        interruptible(check::probe(&plan.target, plan.options.clone(), &plan.trace, &calls)).await
    }
}

fn explain(rules: &[&Rule]) -> Result<()> {
    if screen::settings().is_json {
        let entry = |rule: &&Rule| {
            Object::new()
                .value("id", rule.id)
                .value("level", rule.level)
                .value("expected", rule.expects)
                .value("fix", rule.fix)
                .value("spec", rule.spec())
                .to_text()
        };
        return json::print_report(&Object::new().text("rules", crate::json::array(rules.iter().map(entry))));
    }
    screen::report(&rules.iter().map(|rule| view::explanation(screen::out(), rule)).collect::<Vec<_>>().join("\n"))
}
