//! Errors: what happened, what was seen, and what to do.

use super::{Paint, Style, inline};
use crate::support::{
    json::{Object, to_text},
    problem::{Evidence, Problem},
    secret::mask,
};

/// Labelled lines, with the texts in one column.
pub fn labelled<'a>(paint: Paint, margin: usize, rows: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let rows: Vec<_> = rows.into_iter().filter(|(_, text)| !text.is_empty()).collect();
    let column = rows.iter().map(|(label, _)| label.len() + 2).max().unwrap_or(0);
    let row = |(label, text): (&str, &str)| {
        let label = paint.dim(&format!("{:column$}", format!("{label}:")));
        format!("{:margin$}{label}{}\n", "", paint.block(margin + column, &mask(text)))
    };
    rows.into_iter().map(row).collect()
}

pub fn evidence_rows(evidence: &[Evidence]) -> impl Iterator<Item = (&str, &str)> {
    evidence.iter().map(|seen| (&*seen.label, &*seen.text))
}

pub fn human(paint: Paint, problem: &Problem) -> String {
    let message = format!("{} [{}]", inline(&mask(&problem.message)), problem.code.id());
    let rows = labelled(paint, 2, evidence_rows(&problem.evidence).chain([("hint", &*problem.hint)]));
    format!("{} {}\n{}", paint.styled(Style::Bad, "error:"), paint.block(7, &message), rows.trim_end())
}

pub fn json(problem: &Problem) -> String {
    super::json::safe(&Object::new().text("error", to_text(problem)).to_text()).into_owned()
}
