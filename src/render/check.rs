//! The report of `check`: for people, as JSON and as JUnit, and the rules' own documentation.

use std::fmt::Write;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Paint, Style, inline, problem::labelled};
use crate::{
    check::baseline::Accepted,
    json::{Object, array},
    rules::{Finding, GROUPS, Judged, Level, Rule, Verdict},
    secret::mask,
    text::count,
    trace::Direction,
};

const MOST_SHOWN: usize = 5;

pub struct Outcome {
    pub judged: Vec<Judged>,
    /// Baseline entries that no longer occur.
    pub fixed: Vec<Accepted>,
    pub is_strict: bool,
    /// What was checked: `demo (2026-07-28, 2025-11-25; stdio)`.
    pub subject: String,
    pub names_sides: bool,
}

fn new_findings(judged: &Judged) -> impl Iterator<Item = &Finding> {
    judged.findings.iter().filter(|finding| !finding.known)
}

impl Outcome {
    pub fn fails(&self, judged: &Judged) -> bool {
        (judged.verdict == Verdict::Fail || self.is_strict) && new_findings(judged).next().is_some()
    }

    fn tally(&self, verdict: Verdict) -> usize {
        self.judged.iter().filter(|judged| judged.verdict == verdict).count()
    }

    fn describe(&self, finding: &Finding) -> String {
        let side = if self.names_sides { format!("{}: ", finding.side.sender()) } else { String::new() };
        let frame = finding.frame.as_ref().map(|frame| format!("\n  {}", inline(frame))).unwrap_or_default();
        format!("{side}{}{frame}", inline(&finding.message))
    }

    /// The findings and a summary; with `shows_all`, every rule and every finding.
    pub fn human(&self, paint: Paint, shows_all: bool) -> String {
        let mut text = String::new();
        for judged in self.judged.iter().filter(|judged| shows_all && judged.findings.is_empty()) {
            let (style, word) =
                if judged.verdict == Verdict::Pass { (Style::Good, "pass") } else { (Style::Dim, "skip") };
            let reason = judged.reason.map(|reason| format!(": {}", paint.dim(reason))).unwrap_or_default();
            let _ = writeln!(text, "{}  {}{reason}", paint.styled(style, word), judged.rule.id);
        }
        // Failures come last, where the eye lands.
        for (verdict, style, word) in [(Verdict::Warn, Style::Warn, "warn"), (Verdict::Fail, Style::Bad, "FAIL")] {
            for judged in
                self.judged.iter().filter(|judged| judged.verdict == verdict && new_findings(judged).next().is_some())
            {
                let most = if shows_all { usize::MAX } else { MOST_SHOWN };
                let mut found: Vec<String> =
                    new_findings(judged).take(most).map(|finding| self.describe(finding)).collect();
                found.extend(
                    new_findings(judged)
                        .count()
                        .checked_sub(most)
                        .filter(|more| *more > 0)
                        .map(|more| format!("… and {more} more (--all shows them)")),
                );
                let (rule, found, spec) = (judged.rule, found.join("\n"), judged.spec());
                let rows = labelled(
                    paint,
                    6,
                    [("expected", rule.expects), ("found", &found), ("fix", rule.fix), ("spec", &spec)],
                );
                let _ = writeln!(text, "{}  {}\n{rows}", paint.styled(style, word), paint.bold(rule.id));
            }
        }
        for fixed in &self.fixed {
            let _ = writeln!(
                text,
                "{} {}: {} {}",
                paint.styled(Style::Good, "fixed"),
                inline(&fixed.rule),
                inline(&fixed.subject),
                paint.dim("(--update-baseline drops it)")
            );
        }
        let known = self.judged.iter().flat_map(|judged| &judged.findings).filter(|finding| finding.known).count();
        let known = if known > 0 { format!("; {} in the baseline", count(known, "finding")) } else { String::new() };
        let [passed, failed, warned, skipped] =
            [Verdict::Pass, Verdict::Fail, Verdict::Warn, Verdict::Skip].map(|verdict| self.tally(verdict));
        let strict = if self.is_strict && warned > 0 { "; --strict counts warnings as failures" } else { "" };
        let style = if self.judged.iter().any(|judged| self.fails(judged)) { Style::Bad } else { Style::Good };
        text + &format!(
            "{}: {}{known}{strict}",
            inline(&self.subject),
            paint.styled(style, &format!("{passed} passed, {failed} failed, {warned} warned, {skipped} skipped"))
        )
    }

    pub fn json(&self) -> Object {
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
        let verdicts =
            [("pass", Verdict::Pass), ("fail", Verdict::Fail), ("warn", Verdict::Warn), ("skip", Verdict::Skip)];
        Object::new()
            .value("ok", !self.judged.iter().any(|judged| self.fails(judged)))
            .value("server", &self.subject)
            .object(
                "summary",
                &verdicts
                    .into_iter()
                    .fold(Object::new(), |summary, (key, verdict)| summary.value(key, self.tally(verdict))),
            )
            .text("rules", array(self.judged.iter().map(rule)))
            .value("fixed", &self.fixed)
    }

    pub fn junit(&self) -> String {
        let case = |judged: &Judged| {
            let found =
                mask(&judged.findings.iter().map(|finding| self.describe(finding)).collect::<Vec<_>>().join("\n"))
                    .into_owned();
            let details = format!("{found}\nfix: {}\nspec: {}", judged.rule.fix, judged.spec());
            let mut status = match judged.reason {
                _ if self.fails(judged) => TestCaseStatus::non_success(NonSuccessKind::Failure),
                Some(_) => TestCaseStatus::skipped(),
                None => TestCaseStatus::success(),
            };
            status.set_message(judged.reason.unwrap_or(judged.rule.expects));
            if self.fails(judged) {
                status.set_description(&*details);
            }
            let mut case = TestCase::new(judged.rule.id, status);
            case.set_classname("mcpcli.check");
            if !found.is_empty() && !self.fails(judged) {
                case.set_system_out(details);
            }
            case
        };
        junit(&self.subject, self.judged.iter().map(case))
    }
}

/// The JUnit report of a check that could not run.
pub fn junit_of(problem: &crate::diagnostic::Problem) -> String {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(&*mask(&problem.message));
    junit("the server", [TestCase::new(problem.code.id(), status)])
}

fn junit(subject: &str, cases: impl IntoIterator<Item = TestCase>) -> String {
    let mut suite = TestSuite::new(&*mask(subject));
    suite.add_test_cases(cases);
    Report::new("mcpcli check").add_test_suite(suite).to_string().unwrap_or_default()
}

fn level(rule: &Rule) -> &'static str {
    match rule.level {
        Level::Must => "must (fails)",
        Level::Should => "should (warns)",
        Level::Hazard => "hazard (warns)",
    }
}

fn scope(rule: &Rule) -> String {
    let (first, last) = (rule.revisions.start(), rule.revisions.end());
    let revisions = if first == last { first.to_string() } else { format!("{first} to {last}") };
    let transports: Vec<String> = rule.transports.iter().map(<_>::to_string).collect();
    let side = if rule.is_about_clients() {
        format!("; the {} in a recording", Direction::ToServer.sender())
    } else {
        String::new()
    };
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

fn escaped(text: &str) -> String {
    let escape = |c| if r"\$*|<".contains(c) { format!("\\{c}") } else { String::from(c) };
    text.chars().map(escape).collect::<String>().replace(" _meta", " `_meta`")
}

/// The tables of `docs/rules.md`.
pub fn markdown() -> String {
    let row = |rule: &Rule| {
        format!(
            "| [`{}`]({}) | {} | {} | {} | {} |\n",
            rule.id,
            rule.spec(),
            level(rule),
            scope(rule),
            escaped(rule.expects),
            escaped(rule.fix)
        )
    };
    let table = |(name, rules): &(&str, &[Rule])| {
        format!(
            "\n## {name}\n\n| Rule | Level | Applies to | Expected | Fix |\n|---|---|---|---|---|\n{}",
            rules.iter().map(row).collect::<String>()
        )
    };
    GROUPS.iter().map(table).collect()
}
