//! The doctor's report.

use super::{
    Paint, Style, inline,
    live::warning,
    problem::{Row, labelled},
};
use crate::{
    debug::doctor::{Fix, Report, Stage, StageResult, Verdict},
    support::{os, problem::Problem, text::duration},
};

/// Where the detail of a stage starts, after its verdict, name and time.
const DETAIL_COLUMN: usize = 32;

pub fn warnings(report: &Report) -> Vec<String> {
    report.defects.iter().map(warning).chain(report.hazards.iter().cloned()).collect()
}

/// `fix_command` is the command line of the report's fix.
pub fn human(paint: Paint, report: &Report, fix_command: Option<&str>) -> String {
    let mut text = stages(paint, report) + "\n";
    for warning in warnings(report) {
        text += &format!("{} {}\n", paint.styled(Style::Warn, "warning:"), paint.block(9, &warning));
    }
    let Some(problem) = &report.diagnosis else {
        return text + "mcpcli can use this server. `mcpcli check` tests its conformance.\n";
    };
    text += &diagnosis(paint, problem, report.fix.as_ref());
    // Commands are never wrapped, so that they can be copied.
    if let Some(command) = fix_command {
        text += &format!("\n{} {}\n", paint.dim("fix:"), paint.bold(command));
    }
    if let Some(words) = &report.curl {
        text += &format!("\n{} {}\n", paint.dim("curl:"), paint.dim(&os::command_line(words)));
    }
    text
}

fn stages(paint: Paint, report: &Report) -> String {
    let mut text = String::new();
    let mut skipped = Vec::new();
    for result in &report.stages {
        if result.verdict == Verdict::Skip {
            skipped.push(result.stage.name());
            continue;
        }
        text += &stage_line(paint, result);
        if result.stage == Stage::Authorization {
            for step in &report.oauth_steps {
                text += &format!("{:10}{}\n", "", paint.dim(step));
            }
        }
    }
    if !skipped.is_empty() {
        text += &format!("  {}  {}\n", paint.dim("skip"), paint.block(8, &skipped.join(", ")));
    }
    text
}

fn stage_line(paint: Paint, result: &StageResult) -> String {
    let verdict = match result.verdict {
        Verdict::Fail => paint.styled(Style::Bad, "FAIL"),
        Verdict::Warn => paint.styled(Style::Warn, "warn"),
        Verdict::Ok | Verdict::Skip => paint.styled(Style::Good, "ok  "),
    };
    let time = paint.dim(&format!("{:>8}", result.time.map(duration).unwrap_or_default()));
    let detail = paint.block(DETAIL_COLUMN, &inline(&result.detail));
    format!("  {verdict}  {:13} {time}  {detail}\n", result.stage.name())
}

fn diagnosis(paint: Paint, problem: &Problem, fix: Option<&Fix>) -> String {
    let cause = format!("{} [{}]", inline(&problem.message), problem.code.id());
    let advice = problem.hint.advice.as_str();
    let mut rows = vec![Row::from(("cause", cause.as_str()))];
    rows.extend(problem.evidence.iter().map(Row::from));
    let Some(fix) = fix else {
        rows.push(Row::from(("fix", advice)));
        return labelled(paint, 0, rows);
    };
    // If only the address was wrong, the command says it all.
    if !fix.changes_only_address {
        rows.push(Row::from(("hint", advice)));
    }
    let found = format!("{}: {}", fix.target, fix.found);
    rows.push(Row::from(("found", found.as_str())));
    labelled(paint, 0, rows)
}
