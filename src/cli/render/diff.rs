//! The report of `diff`.

use std::{fmt::Write, time::Duration};

use similar::{ChangeTag, TextDiff};

use super::{Paint, Style, inline};
use crate::verify::diff::{Change, Item, Severity, tally};

/// How long one text diff may search for the shortest edit.
const TEXT_DIFF_TIMEOUT: Duration = Duration::from_secs(1);
/// The lines of a text diff start under the text of their change.
const TEXT_DIFF_MARGIN: usize = 12;

fn label(paint: Paint, severity: Severity) -> String {
    match severity {
        Severity::Breaking => paint.styled(Style::Bad, "BREAKING"),
        Severity::Unknown => paint.styled(Style::Warn, "unknown "),
        Severity::Wording => paint.styled(Style::Key, "wording "),
        Severity::Compatible => paint.styled(Style::Good, "ok      "),
    }
}

pub fn human(paint: Paint, items: &[Item]) -> String {
    if items.is_empty() {
        return "no changes".to_owned();
    }
    let mut text = String::new();
    for item in items {
        let _ = writeln!(text, "{} {}", item.kind, paint.styled(Style::Name, &item.name));
        for change in &item.changes {
            write_change(&mut text, paint, change);
        }
    }
    let breaking = tally(items, Severity::Breaking);
    let unknown = tally(items, Severity::Unknown);
    let wording = tally(items, Severity::Wording);
    let compatible = tally(items, Severity::Compatible);
    format!("{text}\n{breaking} breaking, {unknown} unknown, {wording} in wording, {compatible} compatible")
}

fn write_change(text: &mut String, paint: Paint, change: &Change) {
    let path = if change.path.is_empty() { String::new() } else { format!("{}: ", paint.bold(&change.path)) };
    let _ = writeln!(text, "  {}  {path}{}", label(paint, change.severity), inline(&change.what));
    if let Some([old, new]) = &change.texts {
        write_text_diff(text, paint, old, new);
    }
}

/// Writes the lines that were removed or added.
fn write_text_diff(text: &mut String, paint: Paint, old: &str, new: &str) {
    let old: Vec<&str> = old.lines().collect();
    let new: Vec<&str> = new.lines().collect();
    for line in TextDiff::configure().timeout(TEXT_DIFF_TIMEOUT).diff_slices(&old, &new).iter_all_changes() {
        let style = match line.tag() {
            ChangeTag::Equal => continue,
            ChangeTag::Delete => Style::Bad,
            ChangeTag::Insert => Style::Text,
        };
        let marked = paint.styled(style, &format!("{} {}", line.tag(), line.value()));
        let _ = writeln!(text, "{:TEXT_DIFF_MARGIN$}{marked}", "");
    }
}
