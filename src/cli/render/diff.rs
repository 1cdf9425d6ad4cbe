//! The report of `diff`.

use std::{fmt::Write, time::Duration};

use similar::{ChangeTag, TextDiff};

use super::{Paint, Style, inline};
use crate::verify::diff::{Item, Severity, tally};

fn label(paint: Paint, severity: Severity) -> String {
    match severity {
        Severity::Breaking => paint.styled(Style::Bad, "BREAKING"),
        Severity::Unknown => paint.styled(Style::Warn, "unknown "),
        Severity::Wording => paint.styled(Style::Key, "wording "),
        Severity::Compatible => paint.styled(Style::Good, "ok      "),
    }
}

pub fn human(paint: Paint, items: &[Item]) -> String {
    let mut text = String::new();
    for item in items {
        let _ = writeln!(text, "{} {}", item.kind, paint.styled(Style::Name, &item.name));
        for change in &item.changes {
            let path = if change.path.is_empty() { String::new() } else { format!("{}: ", paint.bold(&change.path)) };
            let _ = writeln!(text, "  {}  {path}{}", label(paint, change.severity), inline(&change.what));
            let Some([old, new]) =
                change.texts.as_ref().map(|texts| texts.each_ref().map(|text| text.lines().collect::<Vec<_>>()))
            else {
                continue;
            };
            for line in TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new).iter_all_changes()
            {
                let style = if line.tag() == ChangeTag::Delete { Style::Bad } else { Style::Text };
                text.extend((line.tag() != ChangeTag::Equal).then(|| {
                    format!("{:12}{}\n", "", paint.styled(style, &format!("{} {}", line.tag(), line.value())))
                }));
            }
        }
    }
    let [breaking, unknown, wording, compatible] =
        [Severity::Breaking, Severity::Unknown, Severity::Wording, Severity::Compatible]
            .map(|severity| tally(items, severity));
    if items.is_empty() {
        "no changes".to_owned()
    } else {
        format!("{text}\n{breaking} breaking, {unknown} unknown, {wording} in wording, {compatible} compatible")
    }
}
