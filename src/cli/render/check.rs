//! The report of `check`: for people, as JSON and as cases, and a rule's explanation.

use std::collections::HashMap;

use super::{
    Paint, Style,
    cases::{Case, Outcome, Suite, fixed_lines},
    hosts::{self, Rows},
    inline,
    paint::{indent, visible},
    problem::{Row, labelled},
};
use crate::{
    protocol::event::Direction,
    support::{
        json::{Object, array},
        secret::share_text,
        text::{count, preview, some_of},
    },
    verify::{
        check::report::{Checked, Report},
        rules::{Finding, Judged, Level, Repetition, Rule, Source, Verdict},
    },
};

const MAX_BRIEF_GROUPS: usize = 5;
const MAX_UNGROUPED: usize = 2;
const MAX_LISTED_REPEATS: usize = 8;
const MAX_BRIEF_FRAME_CHARS: usize = 180;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The first few groups of findings of each rule that fails or warns.
    Brief,
    /// Every rule and every finding.
    All,
}

/// What was checked: `demo (2026-07-28, 2025-11-25; stdio)`.
fn title(report: &Report) -> String {
    let Checked { name, revisions, transports, .. } = &report.checked;
    let revisions = some_of(revisions.iter().map(|revision| revision.date()), 5);
    let name = share_text(name.as_deref().unwrap_or("the server"));
    if report.source == Source::SavedList {
        return format!("{name} (a saved list, as {revisions})");
    }
    format!("{name} ({revisions}; {})", some_of(transports.iter().map(ToString::to_string), 3))
}

/// A finding's message, with its arguments, its trigger and its frame on lines below.
fn describe(source: Source, finding: &Finding, detail: Detail) -> String {
    let mut text = inline(&finding.message).to_string();
    if source == Source::Recording {
        text = format!("{}: {text}", finding.side.sender());
    }
    if let Some(arguments) = &finding.arguments {
        text += &format!("\n  arguments: {}", inline(arguments));
    }
    if let Some(trigger) = &finding.trigger {
        text += &frame_line(Direction::ToServer, trigger, detail);
    }
    if let Some(frame) = &finding.frame
        && finding.frame != finding.trigger
    {
        text += &frame_line(finding.side, frame, detail);
    }
    text
}

fn frame_line(direction: Direction, frame: &str, detail: Detail) -> String {
    let shown = if detail == Detail::All { frame.to_owned() } else { preview(frame, MAX_BRIEF_FRAME_CHARS) };
    format!("\n  {} {}", direction.arrow(), inline(&shown))
}

/// The findings and a summary.
pub fn human(report: &Report, paint: Paint, detail: Detail) -> String {
    let mut text = String::new();
    if detail == Detail::All {
        for judged in report.judged.iter().filter(|judged| judged.findings.is_empty()) {
            text += &unbroken_rule(judged, paint);
        }
    }
    if detail == Detail::All {
        for judged in report.broken(Verdict::Note) {
            text += &broken_rule(judged, report.source, paint, detail);
        }
    } else {
        text += &notes_line(report, paint);
    }
    // The gravest come last, where the eye ends.
    for judged in report.broken(Verdict::Warn).into_iter().chain(report.broken(Verdict::Fail)) {
        text += &broken_rule(judged, report.source, paint, detail);
    }
    text += &fixed_lines(paint, &report.fixed);
    let rows = if detail == Detail::All { Rows::All } else { Rows::Brief };
    format!("{text}{}\n\n{}", summary(report, paint), hosts::human(&report.hosts, paint, rows))
}

fn notes_line(report: &Report, paint: Paint) -> String {
    let notes = report.broken(Verdict::Note).len();
    if notes == 0 {
        return String::new();
    }
    let line = format!("{} on details that no measured host minds (--all lists them)", count(notes, "note"));
    format!("{}\n\n", paint.dim(&line))
}

fn verdict_word(verdict: Verdict, paint: Paint) -> String {
    let (style, word) = match verdict {
        Verdict::Pass => (Style::Good, "pass"),
        Verdict::Fail => (Style::Bad, "FAIL"),
        Verdict::Warn => (Style::Warn, "warn"),
        Verdict::Note => (Style::Dim, "note"),
        Verdict::Skip => (Style::Dim, "skip"),
    };
    paint.styled(style, word).to_string()
}

fn unbroken_rule(judged: &Judged, paint: Paint) -> String {
    let reason = judged.reason.map(|reason| format!(": {}", paint.dim(reason))).unwrap_or_default();
    format!("{}  {}{reason}\n", verdict_word(judged.verdict, paint), judged.rule.id)
}

fn broken_rule(judged: &Judged, source: Source, paint: Paint, detail: Detail) -> String {
    let groups = if detail == Detail::All { judged.new_findings().map(Group::of).collect() } else { grouped(judged) };
    let limit = if detail == Detail::All { usize::MAX } else { MAX_BRIEF_GROUPS };
    let mut passages = Vec::new();
    for group in groups.iter().take(limit) {
        add_to_passages(&mut passages, group.describe(source, detail), group.first.stderr.as_deref());
    }
    let left_out: usize = groups.iter().skip(limit).map(|group| 1 + group.others.len()).sum();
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

/// A finding, and the other items that break the rule in the same way.
struct Group<'a> {
    first: &'a Finding,
    others: Vec<String>,
}

impl<'a> Group<'a> {
    fn of(first: &'a Finding) -> Self {
        Self { first, others: Vec::new() }
    }

    fn describe(&self, source: Source, detail: Detail) -> String {
        let text = describe(source, self.first, detail);
        if self.others.is_empty() {
            return text;
        }
        format!("{text}\nlikewise {}", inline(&some_of(&self.others, MAX_LISTED_REPEATS)))
    }
}

/// A few findings are each worth their own words. More are grouped by what they have in common.
fn grouped(judged: &Judged) -> Vec<Group<'_>> {
    let is_few = judged.new_findings().count() <= MAX_UNGROUPED;
    let mut groups: Vec<Group> = Vec::new();
    let mut by_pattern: HashMap<String, usize> = HashMap::new();
    for finding in judged.new_findings() {
        if !is_few && let Some(Repetition { pattern, item }) = finding.subject.repetition() {
            if let Some(index) = by_pattern.get(&pattern) {
                groups[*index].others.push(item);
                continue;
            }
            by_pattern.insert(pattern, groups.len());
        }
        groups.push(Group::of(finding));
    }
    groups
}

/// Findings that are shown under one label, and the stderr of the last of them.
struct Passage<'a> {
    found: String,
    stderr: Option<&'a str>,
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
        "{} passed, {} failed, {} warned, {} noted, {} skipped",
        report.tally(Verdict::Pass),
        report.tally(Verdict::Fail),
        report.tally(Verdict::Warn),
        report.tally(Verdict::Note),
        report.tally(Verdict::Skip)
    );
    let style = if report.failures() > 0 { Style::Bad } else { Style::Good };
    let mut text = format!("{}: {}", inline(&title(report)), paint.styled(style, &counts));
    let known = report.judged.iter().flat_map(|judged| &judged.findings).filter(|finding| finding.known).count();
    if known > 0 {
        text += &format!("; {} in the baseline", count(known, "finding"));
    }
    if report.is_strict && report.tally(Verdict::Warn) > 0 {
        text += "; --strict counts warnings as failures";
    }
    text + &called_tools(report)
}

/// A clean report says nothing of the tools that never ran, and a reader should know that.
fn called_tools(report: &Report) -> String {
    if report.source == Source::SavedList {
        return "\nOnly the lists were judged; the other rules need the server itself.".to_owned();
    }
    let (listed, called) = (report.checked.listed_tools.len(), report.checked.called_tools.len());
    if listed == 0 && called == 0 {
        return String::new();
    }
    let is_advised = called == 0 && report.source == Source::Live;
    let advice = if is_advised { " (--call 'TOOL ARG...' calls one and checks its result)" } else { "" };
    format!("\n{called} of {} called{advice}", count(listed.max(called), "tool"))
}

pub fn json(report: &Report) -> Object {
    let summary = Object::new()
        .value("pass", report.tally(Verdict::Pass))
        .value("fail", report.tally(Verdict::Fail))
        .value("warn", report.tally(Verdict::Warn))
        .value("note", report.tally(Verdict::Note))
        .value("skip", report.tally(Verdict::Skip));
    let tools = Object::new()
        .value("listed", report.checked.listed_tools.len())
        .value("called", report.checked.called_tools.len());
    let object = Object::new()
        .value("ok", report.failures() == 0 && report.hosts.failures().is_empty())
        .value("server", title(report))
        .object("summary", &summary)
        .object("tools", &tools)
        .text("rules", array(report.judged.iter().map(judged_json)))
        .value("fixed", &report.fixed);
    hosts::with_json(object, &report.hosts)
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
    let cases = report.judged.iter().map(|judged| case(report, judged)).chain(hosts::cases(&report.hosts)).collect();
    Suite { title: title(report), summary: summary(report, Paint::PLAIN), cases }
}

fn case(report: &Report, judged: &Judged) -> Case {
    let outcome = if report.fails(judged) {
        Outcome::Failed
    } else if judged.verdict == Verdict::Skip {
        Outcome::Skipped
    } else if judged.verdict == Verdict::Warn && judged.new_findings().next().is_some() {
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
        text += &describe(source, finding, Detail::All);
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
        Level::Note => "note",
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
