//! The report of `check`: for people, as JSON and as cases, and a rule's explanation.

use super::{
    Paint, Style,
    cases::{Case, Outcome, Suite, fixed_lines},
    inline,
    paint::{indent, visible},
    problem::{Row, labelled},
};
use crate::{
    protocol::event::Direction,
    support::{
        json::{Object, array},
        secret::share_text,
        text::{count, some_of},
    },
    verify::{
        check::report::{Checked, Report},
        rules::{Finding, Judged, Level, Rule, Source, Verdict},
    },
};

const MAX_BRIEF_FINDINGS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The first few findings of each broken rule.
    Brief,
    /// Every rule and every finding.
    All,
}

/// What was checked: `demo (2026-07-28, 2025-11-25; stdio)`.
fn title(Checked { name, revisions, transports }: &Checked) -> String {
    let revisions = some_of(revisions.iter().map(|revision| revision.date()), 5);
    let transports = some_of(transports.iter().map(ToString::to_string), 3);
    format!("{} ({revisions}; {transports})", share_text(name.as_deref().unwrap_or("the server")))
}

/// A finding's message, with its frame and arguments on lines below.
fn describe(source: Source, finding: &Finding) -> String {
    let mut text = inline(&finding.message).to_string();
    if source == Source::Recording {
        text = format!("{}: {text}", finding.side.sender());
    }
    if let Some(arguments) = &finding.arguments {
        text += &format!("\n  arguments: {}", inline(arguments));
    }
    if let Some(frame) = &finding.frame {
        text += &format!("\n  {}", inline(frame));
    }
    text
}

/// The findings and a summary.
pub fn human(report: &Report, paint: Paint, detail: Detail) -> String {
    let mut text = String::new();
    if detail == Detail::All {
        for judged in report.judged.iter().filter(|judged| judged.findings.is_empty()) {
            text += &unbroken_rule(judged, paint);
        }
    }
    // Failures come last, where the eye lands.
    for verdict in [Verdict::Warn, Verdict::Fail] {
        for judged in &report.judged {
            if judged.verdict == verdict && judged.new_findings().next().is_some() {
                text += &broken_rule(judged, report.source, paint, detail);
            }
        }
    }
    text += &fixed_lines(paint, &report.fixed);
    text + &summary(report, paint)
}

fn verdict_word(verdict: Verdict, paint: Paint) -> String {
    let (style, word) = match verdict {
        Verdict::Pass => (Style::Good, "pass"),
        Verdict::Fail => (Style::Bad, "FAIL"),
        Verdict::Warn => (Style::Warn, "warn"),
        Verdict::Skip => (Style::Dim, "skip"),
    };
    paint.styled(style, word).to_string()
}

fn unbroken_rule(judged: &Judged, paint: Paint) -> String {
    let reason = judged.reason.map(|reason| format!(": {}", paint.dim(reason))).unwrap_or_default();
    format!("{}  {}{reason}\n", verdict_word(judged.verdict, paint), judged.rule.id)
}

fn broken_rule(judged: &Judged, source: Source, paint: Paint, detail: Detail) -> String {
    let limit = if detail == Detail::All { usize::MAX } else { MAX_BRIEF_FINDINGS };
    let mut passages = passages(judged.new_findings().take(limit), source);
    let left_out = judged.new_findings().count().saturating_sub(limit);
    if left_out > 0 {
        add_to_passages(&mut passages, format!("… and {left_out} more (--all shows them)"), None);
    }

    let spec = judged.spec();
    let mut rows = vec![Row::from(("expected", judged.rule.expects))];
    for passage in &passages {
        rows.push(Row::from(("found", passage.found.as_str())));
        rows.push(Row::verbatim("stderr", passage.stderr.unwrap_or_default()));
    }
    rows.push(Row::from(("fix", judged.rule.fix)));
    rows.push(Row::from(("spec", spec.as_str())));
    format!("{}  {}\n{}\n", verdict_word(judged.verdict, paint), paint.bold(judged.rule.id), labelled(paint, 6, rows))
}

/// Findings that are shown under one label, and the stderr of the last of them.
struct Passage<'a> {
    found: String,
    stderr: Option<&'a str>,
}

fn passages<'a>(findings: impl Iterator<Item = &'a Finding>, source: Source) -> Vec<Passage<'a>> {
    let mut passages = Vec::new();
    for finding in findings {
        add_to_passages(&mut passages, describe(source, finding), finding.stderr.as_deref());
    }
    passages
}

/// A finding with stderr stands alone, so that it is clear whose that is.
fn add_to_passages<'a>(passages: &mut Vec<Passage<'a>>, found: String, stderr: Option<&'a str>) {
    match passages.last_mut() {
        Some(last) if last.stderr.is_none() && stderr.is_none() => last.found += &format!("\n{found}"),
        _ => passages.push(Passage { found, stderr }),
    }
}

fn summary(report: &Report, paint: Paint) -> String {
    let counts = format!(
        "{} passed, {} failed, {} warned, {} skipped",
        report.tally(Verdict::Pass),
        report.tally(Verdict::Fail),
        report.tally(Verdict::Warn),
        report.tally(Verdict::Skip)
    );
    let style = if report.failures() > 0 { Style::Bad } else { Style::Good };
    let mut text = format!("{}: {}", inline(&title(&report.checked)), paint.styled(style, &counts));
    let known = report.judged.iter().flat_map(|judged| &judged.findings).filter(|finding| finding.known).count();
    if known > 0 {
        text += &format!("; {} in the baseline", count(known, "finding"));
    }
    if report.is_strict && report.tally(Verdict::Warn) > 0 {
        text += "; --strict counts warnings as failures";
    }
    text
}

pub fn json(report: &Report) -> Object {
    let summary = Object::new()
        .value("pass", report.tally(Verdict::Pass))
        .value("fail", report.tally(Verdict::Fail))
        .value("warn", report.tally(Verdict::Warn))
        .value("skip", report.tally(Verdict::Skip));
    Object::new()
        .value("ok", report.failures() == 0)
        .value("server", title(&report.checked))
        .object("summary", &summary)
        .text("rules", array(report.judged.iter().map(judged_json)))
        .value("fixed", &report.fixed)
}

fn judged_json(judged: &Judged) -> String {
    Object::new()
        .value("id", judged.rule.id)
        .value("verdict", judged.verdict)
        .value("level", judged.rule.level)
        .value("expected", judged.rule.expects)
        .value("evidence", &judged.findings)
        .maybe("reason", judged.reason)
        .value("fix", judged.rule.fix)
        .value("spec", judged.spec())
        .to_text()
}

/// One case for each rule.
pub fn suite(report: &Report) -> Suite {
    let cases = report.judged.iter().map(|judged| case(report, judged)).collect();
    Suite { title: title(&report.checked), summary: summary(report, Paint::PLAIN), cases }
}

fn case(report: &Report, judged: &Judged) -> Case {
    let outcome = if report.fails(judged) {
        Outcome::Failed
    } else if judged.verdict == Verdict::Skip {
        Outcome::Skipped
    } else if judged.new_findings().next().is_some() {
        Outcome::Warned
    } else {
        Outcome::Passed
    };
    let mut case = Case::new(judged.rule.id, outcome, judged.reason.unwrap_or(judged.rule.expects));
    if !judged.findings.is_empty() {
        case.details = case_details(report.source, judged);
    }
    case
}

fn case_details(source: Source, judged: &Judged) -> String {
    let mut text = String::new();
    // An annotation is cut short, so what is new comes first.
    for finding in judged.new_findings().chain(judged.findings.iter().filter(|finding| finding.known)) {
        text += &describe(source, finding);
        if let Some(stderr) = &finding.stderr {
            text += &format!("\n  stderr: {}", indent(&visible(stderr), "  stderr: ".len()));
        }
        text.push('\n');
    }
    format!("{text}fix: {}\nspec: {}", judged.rule.fix, judged.spec())
}

pub fn level(rule: &Rule) -> &'static str {
    match rule.level {
        Level::Must => "must (fails)",
        Level::Should => "should (warns)",
        Level::Hazard => "hazard (warns)",
        Level::Requested => "hazard (warns; fails with --call)",
    }
}

/// The revisions, transports and side that a rule applies to.
pub fn scope(rule: &Rule) -> String {
    let (first, last) = (rule.revisions.start(), rule.revisions.end());
    let revisions = if first == last { first.to_string() } else { format!("{first} to {last}") };
    let transports = match rule.transports {
        [one] => one.to_string(),
        [one, other] => format!("{one} and {other}"),
        _ => "any transport".to_owned(),
    };
    let side = if rule.side == Direction::ToServer { "; the client in a recording" } else { "" };
    format!("{revisions}; {transports}{side}")
}

pub fn explanation(paint: Paint, rule: &Rule) -> String {
    let rows = [
        ("expected", rule.expects),
        ("level", level(rule)),
        ("applies", &scope(rule)),
        ("fix", rule.fix),
        ("spec", &rule.spec()),
    ];
    format!("{}\n{}", paint.bold(rule.id), labelled(paint, 2, rows))
}

pub fn explanations(rules: &[&Rule]) -> Object {
    Object::new().text("rules", array(rules.iter().map(|rule| explanation_json(rule))))
}

fn explanation_json(rule: &Rule) -> String {
    Object::new()
        .value("id", rule.id)
        .value("level", rule.level)
        .value("expected", rule.expects)
        .value("fix", rule.fix)
        .value("spec", rule.spec())
        .to_text()
}
