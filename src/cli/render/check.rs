//! The report of `check`: for people, as JSON and as JUnit, and a rule's explanation.

use std::fmt::Write;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Paint, Style, inline, problem::labelled};
use crate::{
    protocol::event::Direction,
    support::{
        json::{Object, array},
        secret::mask,
        text::{count, some_of},
    },
    verify::{
        check::report::{Checked, Report},
        rules::{Finding, Judged, Level, Rule, Source, Verdict},
    },
};

const MAX_SHOWN: usize = 5;

/// What was checked: `demo (2026-07-28, 2025-11-25; stdio)`.
fn subject(Checked { name, revisions, transports }: &Checked) -> String {
    let revisions = some_of(revisions.iter().map(|revision| revision.date()), 5);
    let transports = some_of(transports.iter().map(<_>::to_string), 3);
    format!("{} ({revisions}; {transports})", name.as_deref().unwrap_or("the server"))
}

fn describe(source: Source, finding: &Finding) -> String {
    let side = if source == Source::Recording { format!("{}: ", finding.side.sender()) } else { String::new() };
    let frame = finding.frame.as_ref().map(|frame| format!("\n  {}", inline(frame))).unwrap_or_default();
    format!("{side}{}{frame}", inline(&finding.message))
}

/// The findings and a summary; with `shows_all`, every rule and every finding.
pub fn human(report: &Report, paint: Paint, shows_all: bool) -> String {
    let mut text = String::new();
    for judged in report.judged.iter().filter(|judged| shows_all && judged.findings.is_empty()) {
        let (style, word) = if judged.verdict == Verdict::Pass { (Style::Good, "pass") } else { (Style::Dim, "skip") };
        let reason = judged.reason.map(|reason| format!(": {}", paint.dim(reason))).unwrap_or_default();
        let _ = writeln!(text, "{}  {}{reason}", paint.styled(style, word), judged.rule.id);
    }
    // Failures come last, where the eye lands.
    for (verdict, style, word) in [(Verdict::Warn, Style::Warn, "warn"), (Verdict::Fail, Style::Bad, "FAIL")] {
        for judged in
            report.judged.iter().filter(|judged| judged.verdict == verdict && judged.new_findings().next().is_some())
        {
            let most = if shows_all { usize::MAX } else { MAX_SHOWN };
            let mut found: Vec<String> =
                judged.new_findings().take(most).map(|finding| describe(report.source, finding)).collect();
            found.extend(
                judged
                    .new_findings()
                    .count()
                    .checked_sub(most)
                    .filter(|more| *more > 0)
                    .map(|more| format!("… and {more} more (--all shows them)")),
            );
            let (rule, found, spec) = (judged.rule, found.join("\n"), judged.spec());
            let rows =
                labelled(paint, 6, [("expected", rule.expects), ("found", &found), ("fix", rule.fix), ("spec", &spec)]);
            let _ = writeln!(text, "{}  {}\n{rows}", paint.styled(style, word), paint.bold(rule.id));
        }
    }
    for fixed in &report.fixed {
        let _ = writeln!(
            text,
            "{} {}: {} {}",
            paint.styled(Style::Good, "fixed"),
            inline(&fixed.rule),
            inline(&fixed.subject),
            paint.dim("(--update-baseline drops it)")
        );
    }
    let known = report.judged.iter().flat_map(|judged| &judged.findings).filter(|finding| finding.known).count();
    let known = if known > 0 { format!("; {} in the baseline", count(known, "finding")) } else { String::new() };
    let [passed, failed, warned, skipped] =
        [Verdict::Pass, Verdict::Fail, Verdict::Warn, Verdict::Skip].map(|verdict| report.tally(verdict));
    let strict = if report.is_strict && warned > 0 { "; --strict counts warnings as failures" } else { "" };
    let style = if report.failures() > 0 { Style::Bad } else { Style::Good };
    text + &format!(
        "{}: {}{known}{strict}",
        inline(&subject(&report.checked)),
        paint.styled(style, &format!("{passed} passed, {failed} failed, {warned} warned, {skipped} skipped"))
    )
}

pub fn json(report: &Report) -> Object {
    let rule = |judged: &Judged| {
        let rule = judged.rule;
        let object = Object::new()
            .value("id", rule.id)
            .value("verdict", judged.verdict)
            .value("level", rule.level)
            .value("expected", rule.expects);
        object
            .value("evidence", &judged.findings)
            .maybe("reason", judged.reason)
            .value("fix", rule.fix)
            .value("spec", judged.spec())
            .to_text()
    };
    let verdicts = [("pass", Verdict::Pass), ("fail", Verdict::Fail), ("warn", Verdict::Warn), ("skip", Verdict::Skip)];
    Object::new()
        .value("ok", report.failures() == 0)
        .value("server", subject(&report.checked))
        .object(
            "summary",
            &verdicts
                .into_iter()
                .fold(Object::new(), |summary, (key, verdict)| summary.value(key, report.tally(verdict))),
        )
        .text("rules", array(report.judged.iter().map(rule)))
        .value("fixed", &report.fixed)
}

pub fn junit(report: &Report) -> String {
    let case = |judged: &Judged| {
        let found = mask(
            &judged.findings.iter().map(|finding| describe(report.source, finding)).collect::<Vec<_>>().join("\n"),
        )
        .into_owned();
        let details = format!("{found}\nfix: {}\nspec: {}", judged.rule.fix, judged.spec());
        let mut status = match judged.reason {
            _ if report.fails(judged) => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Some(_) => TestCaseStatus::skipped(),
            None => TestCaseStatus::success(),
        };
        status.set_message(judged.reason.unwrap_or(judged.rule.expects));
        if report.fails(judged) {
            status.set_description(&*details);
        }
        let mut case = TestCase::new(judged.rule.id, status);
        case.set_classname("mcpcli.check");
        if !found.is_empty() && !report.fails(judged) {
            case.set_system_out(details);
        }
        case
    };
    junit_suite(&subject(&report.checked), report.judged.iter().map(case))
}

/// The JUnit report of a check that could not run.
pub fn junit_of(problem: &crate::support::problem::Problem) -> String {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(&*mask(&problem.message));
    junit_suite("the server", [TestCase::new(problem.code.id(), status)])
}

fn junit_suite(subject: &str, cases: impl IntoIterator<Item = TestCase>) -> String {
    let mut suite = TestSuite::new(&*mask(subject));
    suite.add_test_cases(cases);
    quick_junit::Report::new("mcpcli check").add_test_suite(suite).to_string().unwrap_or_default()
}

pub fn level(rule: &Rule) -> &'static str {
    match rule.level {
        Level::Must => "must (fails)",
        Level::Should => "should (warns)",
        Level::Hazard => "hazard (warns)",
        Level::Requested => "hazard (warns; fails with --call)",
    }
}

pub fn scope(rule: &Rule) -> String {
    let (first, last) = (rule.revisions.start(), rule.revisions.end());
    let revisions = if first == last { first.to_string() } else { format!("{first} to {last}") };
    let transports: Vec<String> = rule.transports.iter().map(<_>::to_string).collect();
    let side = if rule.side == Direction::ToServer { "; the client in a recording" } else { "" };
    format!(
        "{revisions}; {}{side}",
        if transports.len() == 3 { "any transport".to_owned() } else { transports.join(" and ") }
    )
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
    let entry = |rule: &&Rule| {
        Object::new()
            .value("id", rule.id)
            .value("level", rule.level)
            .value("expected", rule.expects)
            .value("fix", rule.fix)
            .value("spec", rule.spec())
            .to_text()
    };
    Object::new().text("rules", array(rules.iter().map(entry)))
}
