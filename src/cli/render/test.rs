//! The report of `test`: for people, as JSON and as cases for CI.

use std::path::Path;

use super::{
    Paint, Style,
    cases::{Case, Location, Outcome, Suite, fixed_lines},
    fit,
    hosts::{self, Rows},
    inline,
    problem::{Row, labelled},
};
use crate::{
    support::{
        json::{Object, array},
        problem::{Evidence, Problem},
        secret::share_text,
        text::{count, duration, milliseconds},
    },
    verify::test::report::{Failure, FileReport, Report},
};

const MAX_SOURCE_LINES: usize = 10;
const MAX_SOURCE_COLUMNS: usize = 300;

/// How one file went, masked.
pub fn file(paint: Paint, file: &FileReport) -> String {
    let path = file.path.to_string_lossy();
    let Some(failed) = &file.failure else {
        let counts = format!(
            "({}, {}, {})",
            count(file.commands, "command"),
            count(file.assertions, "assertion"),
            duration(file.time)
        );
        return format!("{}    {} {}", paint.styled(Style::Good, "ok"), inline(&path), paint.dim(&counts));
    };
    format!("{}  {}\n{}", paint.styled(Style::Bad, "FAIL"), inline(&path), failure(paint, &file.path, failed))
}

/// A failure as a compiler would show it, masked.
fn failure(paint: Paint, path: &Path, failure: &Failure) -> String {
    let place = paint.bold(&format!("{}:{}:", path.display(), failure.line));
    let headline = format!("{} [{}]", inline(&share_text(&failure.problem.message)), code(failure));
    format!("{place} {} {headline}\n{}", paint.styled(Style::Bad, "error:"), details(paint, failure))
}

/// The lines of the test, the evidence and the hint.
fn details(paint: Paint, failure: &Failure) -> String {
    let mut text = String::new();
    let number_width = (failure.line + MAX_SOURCE_LINES).to_string().len();
    for (index, line) in failure.source.lines().take(MAX_SOURCE_LINES).enumerate() {
        let margin = paint.dim(&format!("  {:number_width$} |", failure.line + index));
        text += &format!("{margin} {}\n", inline(&fit(&line.replace('\t', " "), MAX_SOURCE_COLUMNS)));
    }
    let evidence = shared_evidence(&failure.problem);
    let hint = failure.problem.hint.to_string();
    let mut rows: Vec<Row> = evidence.iter().map(Row::from).collect();
    rows.push(Row::from(("hint", hint.as_str())));
    text + &labelled(paint, 2, rows)
}

/// The id of the rule that was broken, or else of the error.
fn code(failure: &Failure) -> &'static str {
    failure.rule.unwrap_or(failure.problem.code.id())
}

fn shared_evidence(problem: &Problem) -> Vec<Evidence> {
    problem.evidence.iter().map(|seen| Evidence { text: share_text(&seen.text).into_owned(), ..seen.clone() }).collect()
}

pub fn summary(paint: Paint, report: &Report) -> String {
    let mut text = fixed_lines(paint, &report.fixed);
    let uncalled: Vec<_> = report.uncalled_tools().into_iter().map(inline).collect();
    text += &labelled(paint, 0, [("not called", uncalled.join(", ").as_str())]);

    let style = if report.failed() > 0 { Style::Bad } else { Style::Good };
    let counts = paint.styled(style, &format!("{} passed, {} failed", report.passed(), report.failed()));
    text += &format!("{}: {counts} in {}", inline(&report.server), duration(report.time));
    let updated = report.total(|file| file.updated_snapshots);
    if updated > 0 {
        text += &format!("; {} updated", count(updated, "snapshot"));
    }
    if report.known_findings() > 0 {
        text += &format!("; {} in the baseline", count(report.known_findings(), "finding"));
    }
    if let Some(verdicts) = &report.hosts {
        text += &format!("\n\n{}", hosts::human(verdicts, paint, Rows::Required));
    }
    text
}

pub fn json(report: &Report) -> Object {
    let summary = Object::new()
        .value("pass", report.passed())
        .value("fail", report.failed())
        .value("commands", report.total(|file| file.commands))
        .value("assertions", report.total(|file| file.assertions))
        .value("updatedSnapshots", report.total(|file| file.updated_snapshots));
    let has_broken_host = report.hosts.as_ref().and_then(hosts::failure).is_some();
    let object = Object::new()
        .value("ok", report.failed() == 0 && !has_broken_host)
        .value("server", &report.server)
        .object("summary", &summary)
        .text("tests", array(report.files.iter().map(file_json)))
        .value("uncalledTools", report.uncalled_tools())
        .value("fixed", &report.fixed)
        .value("ms", milliseconds(report.time));
    match &report.hosts {
        Some(verdicts) => hosts::with_json(object, verdicts),
        None => object,
    }
}

fn file_json(file: &FileReport) -> String {
    let object = Object::new()
        .value("file", file.path.to_string_lossy())
        .value("ok", file.failure.is_none())
        .value("commands", file.commands)
        .value("assertions", file.assertions)
        .value("ms", milliseconds(file.time));
    let Some(failure) = &file.failure else { return object.to_text() };
    let details = Object::new()
        .value("line", failure.line)
        .value("source", &failure.source)
        .value("code", failure.problem.code)
        .maybe("rule", failure.rule)
        .value("message", share_text(&failure.problem.message))
        .value("evidence", shared_evidence(&failure.problem))
        .value("hint", &failure.problem.hint);
    object.object("failure", &details).to_text()
}

pub fn suite(report: &Report) -> Suite {
    let mut cases: Vec<Case> = report.files.iter().map(case).collect();
    if let Some(verdicts) = &report.hosts {
        cases.extend(hosts::cases(verdicts));
    }
    Suite { title: report.server.clone(), summary: summary(Paint::PLAIN, report), cases }
}

fn case(file: &FileReport) -> Case {
    let passed = Case { time: Some(file.time), ..Case::new(file.path.to_string_lossy(), Outcome::Passed, "") };
    let Some(failed) = &file.failure else { return passed };
    Case {
        outcome: Outcome::Failed,
        message: format!("{} [{}]", failed.problem, code(failed)),
        details: failure(Paint::PLAIN, &file.path, failed),
        location: Some(Location { file: file.path.clone(), line: failed.line }),
        ..passed
    }
}
