//! `check`.

use std::path::PathBuf;

use clap::Args;

use crate::{
    cli::{
        actions::{RequiredHosts, server_name},
        input::parse_words,
        output::Output,
        recording,
        render::{check as view, hosts},
        reports::{ReportFlags, Reports},
        saved,
        session::ServerFlags,
        signals::interruptible,
    },
    client::transport::Target,
    protocol::{
        Revision,
        transcript::{Conversation, conversations},
    },
    schema::arguments::split,
    support::{
        problem::{Code, Problem, Result},
        text::count,
    },
    verify::{
        baseline::Coverage,
        check::{
            self, Call,
            report::{Checked, Report},
        },
        hosts::{DEFAULT_SERVER_NAME, Verdicts},
        rules::{self, Rule, Source},
    },
};

#[derive(Args)]
pub struct Check {
    /// A URL, a command, a configured name, demo, or a saved `list --json`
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
    #[command(flatten)]
    hosts: RequiredHosts,
    #[command(flatten)]
    reports: ReportFlags,
    /// Describe a rule
    #[arg(long, value_name = "RULE")]
    explain: Option<String>,
    #[command(flatten)]
    flags: ServerFlags,
}

/// What is to be judged.
struct Traffic {
    conversations: Vec<Conversation>,
    server_name: String,
    source: Source,
}

impl Check {
    pub async fn run(self, output: &Output) -> Result<()> {
        if let Some(pattern) = &self.explain {
            return explain(output, &rules::select(std::slice::from_ref(pattern))?);
        }
        let rules = self.selected_rules()?;
        let file = self.word.as_deref().filter(|word| saved::is_catalogue(word, self.flags.connect.config.as_ref()));
        if let Some(file) = file {
            saved::protect(file)?;
        }
        let mut reports = self.reports.open("check", output)?;
        let traffic = match file {
            Some(file) => self.saved_traffic(file),
            None => self.traffic(output).await,
        };
        let Traffic { conversations, server_name, source } = reports.or_publish(traffic)?;

        let mut checked = Checked::of(&conversations);
        let mut judged = if let Some(file) = file {
            checked.name = Some(file.to_owned());
            check::saved::judge(&conversations, rules)
        } else {
            rules::judge(&conversations, source, rules.into_iter())
        };
        let fixed = reports.accept_rules(&mut judged, Coverage::Whole)?;
        let mut hosts = Verdicts::of(&conversations, &server_name);
        hosts.require(&self.hosts.profiles);
        let report = Report { checked, source, judged, fixed, is_strict: self.strict, hosts };
        self.deliver(output, &reports, &report)
    }

    fn selected_rules(&self) -> Result<Vec<&'static Rule>> {
        let mut selected = if self.only.is_empty() { rules::all().collect() } else { rules::select(&self.only)? };
        let skipped = rules::select(&self.skip)?;
        selected.retain(|rule| skipped.iter().all(|skipped| skipped.id != rule.id));
        Ok(selected)
    }

    /// A file does not say which revision it is of, so the newest is assumed.
    fn saved_traffic(&self, file: &str) -> Result<Traffic> {
        if !self.call.is_empty() {
            return Err(Problem::usage(format!("--call needs a server, and {file} is a saved list")));
        }
        let revision = self.flags.connect.protocol.unwrap_or(Revision::NEWEST);
        let conversations = check::saved::conversations(&saved::read(file)?, revision);
        Ok(Traffic { conversations, server_name: DEFAULT_SERVER_NAME.to_owned(), source: Source::SavedList })
    }

    /// The recording, or all that happens when the server is probed.
    async fn traffic(&self, output: &Output) -> Result<Traffic> {
        if let Some(path) = &self.trace {
            let conversations = recording::read_conversations(output, path)?;
            return Ok(Traffic {
                conversations,
                server_name: DEFAULT_SERVER_NAME.to_owned(),
                source: Source::Recording,
            });
        }
        let Some(word) = &self.word else { return Err(Problem::usage("check needs a server or --trace")) };
        let calls = self.call.iter().map(|line| parse_call(line)).collect::<Result<Vec<_>>>()?;
        let plan = self.flags.prepare(word, output)?;
        if let Target::Kept(_) = plan.target {
            return Err(plan.refuse_kept("check"));
        }
        plan.live.mute_warnings();
        plan.live.set_log_level(None);
        output.status("checking the server", None);
        let events = interruptible(check::probe(&plan.target, plan.options.clone(), &plan.trace, &calls)).await?;
        Ok(Traffic {
            conversations: conversations(&events),
            server_name: server_name(&plan).to_owned(),
            source: Source::Live,
        })
    }

    /// Prints and saves the report. Each is tried even if the other fails.
    fn deliver(&self, output: &Output, reports: &Reports, report: &Report) -> Result<()> {
        let saved = reports.publish(|| view::suite(report));
        let printed = if output.is_json() {
            output.json_report(&view::json(report))
        } else {
            let detail = if self.all { view::Detail::All } else { view::Detail::Brief };
            output.report(&view::human(report, output.stdout_paint(), detail))
        };
        saved?;
        match report.failures() {
            0 if let Some(failure) = hosts::failure(&report.hosts) => {
                Err(Problem::new(Code::Findings, failure).reported())
            }
            0 => printed,
            failed => Err(Problem::new(Code::Findings, format!("{} failed", count(failed, "rule"))).reported()),
        }
    }
}

fn parse_call(line: &str) -> Result<Call> {
    let words = split(line).whole().map_err(|problem| problem.with_evidence("--call", line))?;
    let Some((tool, words)) = words.split_first() else { return Err(Problem::usage("--call needs a tool's name")) };
    Ok(Call { tool: tool.clone(), words: parse_words(words)? })
}

fn explain(output: &Output, rules: &[&Rule]) -> Result<()> {
    if output.is_json() {
        return output.json_report(&view::explanations(rules));
    }
    let explanations: Vec<String> = rules.iter().map(|rule| view::explanation(output.stdout_paint(), rule)).collect();
    output.report(&explanations.join("\n"))
}
