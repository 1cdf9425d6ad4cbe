//! Errors: what happened, what was seen, and what to do.

use super::{
    Paint, Style, inline,
    paint::{indent, visible},
};
use crate::support::{
    json::{Object, to_text},
    problem::{Evidence, Problem},
    secret::{mask, mask_json},
};

/// A label and its text.
pub struct Row<'a> {
    label: &'a str,
    text: &'a str,
    is_verbatim: bool,
}

impl<'a> Row<'a> {
    /// A program's own output, which keeps its layout and is never wrapped.
    pub fn verbatim(label: &'a str, text: &'a str) -> Self {
        Self { label, text, is_verbatim: true }
    }
}

/// Prose, which is wrapped on a terminal.
impl<'a> From<(&'a str, &'a str)> for Row<'a> {
    fn from((label, text): (&'a str, &'a str)) -> Self {
        Self { label, text, is_verbatim: false }
    }
}

impl<'a> From<&'a Evidence> for Row<'a> {
    fn from(evidence: &'a Evidence) -> Self {
        Self { label: &evidence.label, text: &evidence.text, is_verbatim: evidence.kind.is_verbatim() }
    }
}

/// Labelled lines, with the texts in one column. A row with no text is left out.
pub fn labelled<'a>(paint: Paint, margin: usize, rows: impl IntoIterator<Item = impl Into<Row<'a>>>) -> String {
    let rows: Vec<Row> = rows.into_iter().map(Into::<Row>::into).filter(|row| !row.text.is_empty()).collect();
    let label_width = rows.iter().map(|row| row.label.len() + ": ".len()).max().unwrap_or(0);
    let column = margin + label_width;
    let mut lines = String::new();
    for row in rows {
        let label = paint.dim(&format!("{:label_width$}", format!("{}:", row.label)));
        let text = mask(row.text);
        let text = if row.is_verbatim { indent(&visible(&text), column) } else { paint.block(column, &text) };
        lines += &format!("{:margin$}{label}{text}\n", "");
    }
    lines
}

pub fn human(paint: Paint, problem: &Problem) -> String {
    let message = format!("{} [{}]", inline(&mask(&problem.message)), problem.code.id());
    let hint = problem.hint.to_string();
    let mut rows: Vec<Row> = problem.evidence.iter().map(Row::from).collect();
    rows.push(Row::from(("hint", hint.as_str())));
    let details = labelled(paint, 2, rows);
    format!("{} {}\n{}", paint.styled(Style::Bad, "error:"), paint.block(7, &message), details.trim_end())
}

/// The `--json` error, masked.
pub fn json(problem: &Problem) -> String {
    let error = Object::new().text("error", to_text(problem)).to_text();
    super::json::safe(&mask_json(&error)).into_owned()
}
