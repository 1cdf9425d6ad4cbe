//! The report of `fuzz`, and the commands that reproduce its findings.

use std::fmt::Write;

use super::{
    Paint, Style,
    cases::{Case, Outcome, Suite, fixed_lines},
    fit, inline,
    problem::{Row, labelled},
};
use crate::{
    support::{
        json::{Object, array},
        os,
        problem::Excerpt,
        text::{count, some_of},
    },
    verify::fuzz::{Finding, Kind, Report, ToolReport},
};

/// Makes the command line that runs one of our commands, with these words, on the server that was fuzzed.
pub type CommandLine<'a> = &'a dyn Fn(&str, Vec<String>) -> Vec<String>;

const MAX_NAMES: usize = 30;

pub fn progress(report: &Report) -> String {
    let tool = report.tools.get(report.current_tool).map_or("", |tool| &tool.name);
    format!("{}, {}: {tool}", count(report.calls as usize, "call"), count(report.findings.len(), "finding"))
}

fn title(finding: &Finding) -> &'static str {
    match finding.kind {
        Kind::Exit if finding.is_late => "the server exits after it has replied",
        Kind::Exit => "the server exits",
        Kind::Hang => "the call hangs",
        Kind::Exception => "unhandled exception",
        Kind::StrayStdout => "stray output on stdout",
        Kind::OutputSchema => "invalid result",
        Kind::StackTrace => "a stack trace as the result",
        Kind::Secret => "a secret in the result",
        Kind::InvalidAccepted => "input outside the schema is accepted",
    }
}

pub fn human(paint: Paint, report: &Report, command_line: CommandLine) -> String {
    let mut text = String::new();
    for finding in &report.unconfirmed {
        let label = paint.styled(Style::Warn, "seen once");
        let _ = writeln!(text, "{label}  {}, during a call of {}", title(finding), inline(&finding.tool));
        let _ = writeln!(text, "{}", details(paint, finding, "It did not happen again on a fresh server."));
    }
    for finding in report.new_findings() {
        let label = paint.styled(Style::Bad, "FAIL");
        let kind = paint.dim(&format!("[{}]", finding.kind.id()));
        let _ = writeln!(text, "{label}  {}: {} {kind}", paint.bold(&finding.tool), title(finding));
        let _ = writeln!(text, "{}", details(paint, finding, &reproduction(finding, command_line)));
    }
    text + &fixed_lines(paint, &report.fixed) + &summary(paint, report)
}

fn details(paint: Paint, finding: &Finding, reproduction: &str) -> String {
    let stderr = excerpt(&finding.stderr);
    labelled(
        paint,
        2,
        [
            Row::from(("saw", &*finding.message)),
            Row::verbatim("stderr", &stderr),
            Row::from(("note", remark(finding))),
            Row::verbatim("again", reproduction),
        ],
    )
}

fn remark(finding: &Finding) -> &'static str {
    if finding.has_left_server_down {
        "the server stayed down, so this is not confirmed, and an earlier call may be the cause. Given the server's \
         command in place of its URL, fuzz can restart it and find out"
    } else if finding.is_hidden_value_error {
        "if this is meant as a refusal, raise ToolError: the SDK keeps any other exception's message from the model"
    } else {
        ""
    }
}

fn excerpt(stderr: &str) -> String {
    let mut excerpt = Excerpt::default();
    for line in stderr.lines() {
        excerpt.push(line.as_bytes());
    }
    excerpt.text()
}

/// The tools that were barely tested, since no call got past their first checks.
fn never_succeeded(report: &Report) -> impl Iterator<Item = &ToolReport> {
    report.tools.iter().filter(|tool| tool.successes == 0)
}

fn summary(paint: Paint, report: &Report) -> String {
    let mut unsuccessful = String::new();
    for tool in never_succeeded(report).take(MAX_NAMES) {
        let why = match &tool.usual_refusal {
            Some(refusal) => refusal,
            None if tool.calls == 0 => "not called: no valid and harmless input was found, or the budget ran out",
            None => "no call gave a result",
        };
        let _ = writeln!(unsuccessful, "{}: {}", inline(&tool.name), fit(&inline(why), 90));
    }
    if let Some(more @ 1..) = never_succeeded(report).count().checked_sub(MAX_NAMES) {
        let _ = writeln!(unsuccessful, "and {more} more");
    }
    let retired = some_of(report.tools.iter().filter(|tool| tool.is_retired).map(|tool| &tool.name), MAX_NAMES);
    let mut left_out = some_of(&report.left_out, MAX_NAMES);
    if !left_out.is_empty() {
        left_out += "; name them or give --all to call them too";
    }
    let rows =
        [("never succeeded", unsuccessful.trim_end()), ("stopped at a finding", &retired), ("left out", &left_out)];

    let known = report.findings.iter().filter(|finding| finding.is_known).count();
    let verdict = match report.findings.len() - known {
        0 => paint.styled(Style::Good, "No findings"),
        new => paint.styled(Style::Bad, &count(new, "finding")),
    };
    let in_baseline = if known > 0 { format!(" and {known} in the baseline") } else { String::new() };
    let called = report.tools.iter().filter(|tool| tool.calls > 0).count();
    let calls = count(report.calls as usize, "call");
    format!(
        "{}{verdict}{in_baseline} in {calls} of {} (--seed {})",
        labelled(paint, 0, rows),
        count(called, "tool"),
        report.seed
    )
}

/// One `call` if that shows the finding, and otherwise a script for `repl`.
fn reproduction(finding: &Finding, command_line: CommandLine) -> String {
    if let Some(words) = finding.call_words() {
        return os::command_line(command_line("call", words));
    }
    os::command_with_input(&command_line("repl", vec!["--keep-going".to_owned()]), &finding.script())
}

/// One case for each finding, and one for each tool that has none.
pub fn suite(report: &Report, server: String, command_line: CommandLine) -> Suite {
    let mut cases = Vec::new();
    for finding in &report.findings {
        let outcome = if finding.is_known { Outcome::Warned } else { Outcome::Failed };
        let case = Case::new(format!("{} {}", finding.tool, finding.kind.id()), outcome, &finding.message);
        cases.push(Case { details: details(Paint::PLAIN, finding, &reproduction(finding, command_line)), ..case });
    }
    for tool in &report.tools {
        if report.findings.iter().any(|finding| finding.tool == tool.name) {
            continue;
        }
        cases.push(match tool.successes {
            0 => Case::new(&tool.name, Outcome::Skipped, "no call succeeded, so it was barely tested"),
            _ => Case::new(&tool.name, Outcome::Passed, ""),
        });
    }
    Suite { title: server, summary: summary(Paint::PLAIN, report), cases }
}

fn finding_json(finding: &Finding, command_line: CommandLine) -> String {
    let calls = finding
        .steps
        .iter()
        .map(|step| Object::new().value("tool", &step.tool).value("arguments", &step.arguments).to_text());
    Object::new()
        .value("tool", &finding.tool)
        .value("kind", finding.kind)
        .value("message", &finding.message)
        .text("calls", array(calls))
        .value("command", reproduction(finding, command_line))
        .value("stderr", excerpt(&finding.stderr))
        .value("confirmed", finding.is_confirmed)
        .value("known", finding.is_known)
        .to_text()
}

pub fn json(report: &Report, command_line: CommandLine) -> Object {
    let tools = report.tools.iter().map(|tool| {
        Object::new().value("name", &tool.name).value("calls", tool.calls).value("successes", tool.successes).to_text()
    });
    Object::new()
        .value("seed", report.seed)
        .value("calls", report.calls)
        .text("findings", array(report.findings.iter().map(|finding| finding_json(finding, command_line))))
        .text("unconfirmed", array(report.unconfirmed.iter().map(|finding| finding_json(finding, command_line))))
        .text("tools", array(tools))
        .value("neverSucceeded", never_succeeded(report).map(|tool| &tool.name).collect::<Vec<_>>())
        .value("fixed", &report.fixed)
        .value("leftOut", &report.left_out)
}
