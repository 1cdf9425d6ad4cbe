//! The doctor's report.

use std::fmt::Write;

use super::{
    Paint, Style, inline,
    live::warning,
    problem::{Row, labelled},
};
use crate::{
    debug::doctor::{Report, Verdict},
    support::text::{duration, shell_line},
};

pub fn warnings(report: &Report) -> Vec<String> {
    report.defects.iter().map(warning).chain(report.hazards.iter().cloned()).collect()
}

/// `fix` is the command line of the report's cure.
pub fn human(paint: Paint, report: &Report, fix: Option<&str>) -> String {
    let mut text = String::new();
    let (blocked, walked): (Vec<_>, Vec<_>) = report.stages.iter().partition(|stage| stage.verdict == Verdict::Skip);
    for stage in walked {
        let (style, word) = match stage.verdict {
            Verdict::Fail => (Style::Bad, "FAIL"),
            Verdict::Warn => (Style::Warn, "warn"),
            _ => (Style::Good, "ok  "),
        };
        let time = paint.dim(&format!("{:>8}", stage.time.map(duration).unwrap_or_default()));
        let _ = writeln!(
            text,
            "  {}  {:13} {time}  {}",
            paint.styled(style, word),
            stage.name,
            paint.block(32, &inline(&stage.detail))
        );
        let steps = report.oauth_steps.iter().filter(|_| stage.name == "authorization");
        text.extend(steps.map(|step| format!("{:10}{}\n", "", paint.dim(step))));
    }
    if !blocked.is_empty() {
        let names: Vec<_> = blocked.iter().map(|stage| stage.name).collect();
        let _ = writeln!(text, "  {}  {}", paint.dim("skip"), paint.block(8, &names.join(", ")));
    }
    text.push('\n');
    for warning in warnings(report) {
        let _ = writeln!(text, "{} {}", paint.styled(Style::Warn, "warning:"), paint.block(9, &warning));
    }
    let Some(problem) = &report.diagnosis else {
        return text + "mcpcli can use this server. `mcpcli check` tests its conformance.\n";
    };
    let cause = format!("{} [{}]", inline(&problem.message), problem.code.id());
    let found = report.cure.as_ref().map(|cure| format!("{}: {}", cure.target, cure.found)).unwrap_or_default();
    let hint = problem.hint.advice.as_str();
    let is_ours_to_fix = report.cure.as_ref().is_some_and(|cure| cure.changes.is_empty());
    let rows = [Row::from(("cause", &*cause))].into_iter().chain(problem.evidence.iter().map(Row::from));
    let advice = (if fix.is_some() { "hint" } else { "fix" }, if is_ours_to_fix { "" } else { hint });
    text += &labelled(paint, 0, rows.chain([advice, ("found", &*found)].map(Row::from)));
    // Commands are never wrapped, so that they can be copied.
    for (label, line) in [("fix:", fix.map(String::from)), ("curl:", report.curl.as_ref().map(shell_line))] {
        let style = if label == "fix:" { Style::Bold } else { Style::Dim };
        text.extend(line.map(|line| format!("\n{} {}\n", paint.dim(label), paint.styled(style, &line))));
    }
    text
}
