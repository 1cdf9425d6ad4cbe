//! The report of `diff`.

use std::{fmt::Write, time::Duration};

use indexmap::IndexMap;
use similar::{ChangeTag, TextDiff};

use super::{
    Paint, Style,
    cases::{Case, Outcome, Suite, fixed_lines},
    inline,
};
use crate::{
    support::{json::Object, text::count},
    verify::diff::{Change, Item, Severity, report::Report, tally},
};

/// How long one text diff may search for the shortest edit.
const TEXT_DIFF_TIMEOUT: Duration = Duration::from_secs(1);
/// A change is written once if this many items have it.
const MIN_SHARED: usize = 3;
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

/// Which changes a report lists.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shown {
    All,
    Breaking,
}

impl Shown {
    fn includes(self, change: &Change) -> bool {
        self == Self::All || change.severity == Severity::Breaking
    }
}

/// The gravest changes come last, where the eye ends.
pub fn human(paint: Paint, report: &Report, shown: Shown) -> String {
    let mut parts =
        vec![fixed_lines(paint, &report.fixed), blocks(paint, report, |change| shown.includes(change) && change.known)];
    for severity in [Severity::Compatible, Severity::Wording, Severity::Unknown, Severity::Breaking] {
        parts.push(blocks(paint, report, |change| {
            shown.includes(change) && !change.known && change.severity == severity
        }));
    }
    parts.retain(|part| !part.is_empty());
    parts.push(summary(report));
    parts.join("\n")
}

/// The wanted changes under the names of their items. One that many items share is written once, under all their names.
fn blocks(paint: Paint, report: &Report, is_wanted: impl Fn(&Change) -> bool) -> String {
    let mut items_by_change: IndexMap<(&str, String), Vec<usize>> = IndexMap::new();
    let mut in_order = Vec::new();
    for (position, item) in report.items.iter().enumerate() {
        for change in item.changes.iter().filter(|change| is_wanted(change)) {
            let mut lines = String::new();
            write_change(&mut lines, paint, change);
            let entry = items_by_change.entry((item.kind, lines));
            in_order.push((position, entry.index()));
            entry.or_default().push(position);
        }
    }
    let mut changes_by_items: IndexMap<Vec<usize>, String> = IndexMap::new();
    for (position, index) in in_order {
        let Some(((_, lines), sharing)) = items_by_change.get_index(index) else { continue };
        if sharing.len() < MIN_SHARED {
            changes_by_items.entry(vec![position]).or_default().push_str(lines);
        } else if sharing[0] == position {
            changes_by_items.entry(sharing.clone()).or_default().push_str(lines);
        }
    }
    let mut text = String::new();
    for (positions, lines) in changes_by_items {
        let items: Vec<&Item> = positions.iter().map(|position| &report.items[*position]).collect();
        let heading = match items[..] {
            [only] => format!("{} {}", only.kind, paint.styled(Style::Name, &only.name)),
            _ => {
                let names: Vec<_> = items.iter().map(|item| inline(&item.name)).collect();
                paint.block(4, &format!("{}: {}", count(items.len(), items[0].kind), names.join(", ")))
            }
        };
        let _ = write!(text, "{heading}\n{lines}");
    }
    text
}

fn summary(report: &Report) -> String {
    let items = &report.items;
    if items.is_empty() {
        return "no changes".to_owned();
    }
    let breaking = tally(items, Severity::Breaking);
    let unknown = tally(items, Severity::Unknown);
    let wording = tally(items, Severity::Wording);
    let compatible = tally(items, Severity::Compatible);
    let counts = format!("{breaking} breaking, {unknown} unknown, {wording} in wording, {compatible} compatible");
    match report.known() {
        0 => counts,
        known => format!("{counts}; {} in the baseline", count(known, "change")),
    }
}

pub fn json(report: &Report, shown: Shown) -> Object {
    let mut items = Vec::new();
    for item in &report.items {
        let changes: Vec<Change> = item.changes.iter().filter(|change| shown.includes(change)).cloned().collect();
        if !changes.is_empty() {
            items.push(Item { name: item.name.clone(), changes, ..*item });
        }
    }
    Object::new()
        .value("ok", report.failures() == 0)
        .value("breaking", tally(&report.items, Severity::Breaking))
        .value("items", items)
        .value("fixed", &report.fixed)
}

/// One case for each item that differs.
pub fn suite(report: &Report) -> Suite {
    let mut cases: Vec<Case> = report.items.iter().map(|item| case(report, item)).collect();
    // Some readers of JUnit fail a report that has no case.
    if cases.is_empty() {
        cases.push(Case::new("no changes", Outcome::Passed, ""));
    }
    Suite { title: "the catalogue".to_owned(), summary: summary(report), cases }
}

fn case(report: &Report, item: &Item) -> Case {
    let failing = item.changes.iter().find(|change| report.fails(change));
    let unknown = item.changes.iter().find(|change| change.severity == Severity::Unknown && !change.known);
    let (outcome, message) = match (failing, unknown) {
        (Some(change), _) => (Outcome::Failed, change.to_string()),
        (None, Some(change)) => (Outcome::Warned, change.to_string()),
        (None, None) => (Outcome::Passed, String::new()),
    };
    let mut case = Case::new(format!("{} {}", item.kind, item.name), outcome, message);
    let is_told_in_full = outcome != Outcome::Passed && matches!(&item.changes[..], [only] if only.texts.is_none());
    if !is_told_in_full {
        for change in &item.changes {
            write_change(&mut case.details, Paint::PLAIN, change);
        }
    }
    case
}

fn write_change(text: &mut String, paint: Paint, change: &Change) {
    let path = if change.path.is_empty() { String::new() } else { format!("{}: ", paint.bold(&change.path)) };
    let label = if change.known { paint.dim("accepted") } else { label(paint, change.severity) };
    let _ = writeln!(text, "  {label}  {path}{}", inline(&change.what));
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
