//! Compares two versions of one tool, prompt, resource or template.

use super::{
    Change, Severity, Versions,
    inclusion::{Role, compare_schemas},
};
use crate::{
    protocol::catalogue::{ListKind, prompt_schema},
    support::json::{Json, JsonBuf},
};

/// The changes, the gravest first.
pub(super) fn changes(kind: ListKind, item: Versions<Json<'_>>) -> Vec<Change> {
    let mut changes = input_changes(kind, item);
    changes.extend(output_changes(item));
    if let Some(change) = task_support_change(item) {
        changes.push(change);
    }
    if kind == ListKind::Tools {
        changes.extend(side_effect_changes(item));
    }
    if let Versions { old: Some(old), new: Some(new) } = item.map(|item| item.get("mimeType").map(Json::plain))
        && old != new
    {
        changes.push(Change::new(Severity::Unknown, "", format!("mimeType went from {old} to {new}")));
    }
    for key in ["description", "title", "annotations", "name"] {
        if let Some(change) = Change::of_wording("", key, item.map(|item| item.get(key))) {
            changes.push(change);
        }
    }
    changes.sort_by_key(|change| change.severity);
    changes
}

fn input_changes(kind: ListKind, item: Versions<Json<'_>>) -> Vec<Change> {
    if kind == ListKind::Prompts {
        let schemas = item.map(prompt_schema);
        return compare_schemas(schemas.as_ref().map(JsonBuf::view), Role::Input);
    }
    match (item.old.get("inputSchema"), item.new.get("inputSchema")) {
        (Some(old), Some(new)) => compare_schemas(Versions { old, new }, Role::Input),
        (Some(_), None) => vec![breaking("its inputSchema is gone, and hosts refuse a tool without one")],
        (None, Some(new)) => {
            let anything = JsonBuf::of(&true);
            compare_schemas(Versions { old: anything.view(), new }, Role::Input)
        }
        (None, None) => Vec::new(),
    }
}

fn output_changes(item: Versions<Json<'_>>) -> Vec<Change> {
    match (item.old.get("outputSchema"), item.new.get("outputSchema")) {
        (Some(old), Some(new)) => compare_schemas(Versions { old, new }, Role::Output),
        (Some(_), None) => vec![Change::new(Severity::Breaking, "output", "its schema was removed")],
        (None, Some(_)) => vec![Change::new(Severity::Compatible, "output", "a schema was added")],
        (None, None) => Vec::new(),
    }
}

fn task_support_change(tool: Versions<Json<'_>>) -> Option<Change> {
    let support = tool.map(|tool| tool.at(&["execution", "taskSupport"]).map_or("forbidden".into(), Json::plain));
    match (&*support.old, &*support.new) {
        (old, "required") if old != "required" => Some(breaking("it must now be called as a task")),
        ("optional" | "required", "forbidden") => Some(breaking("it can no longer be called as a task")),
        _ => None,
    }
}

/// Hosts decide by these hints whether a tool may run without asking.
fn side_effect_changes(tool: Versions<Json<'_>>) -> Vec<Change> {
    let mut changes = Vec::new();
    if is_read_only(tool.old) && !is_read_only(tool.new) {
        changes.push(breaking("it is no longer read-only"));
    }
    if !is_destructive(tool.old) && is_destructive(tool.new) {
        changes.push(breaking(match hint(tool.new, "destructiveHint") {
            Some(_) => "it is now destructive",
            None => "it now counts as destructive, which is the default without a destructiveHint",
        }));
    }
    changes
}

fn hint(tool: Json<'_>, name: &str) -> Option<bool> {
    tool.at(&["annotations", name])?.as_bool()
}

fn is_read_only(tool: Json<'_>) -> bool {
    hint(tool, "readOnlyHint").unwrap_or(false)
}

/// In the specification's `ToolAnnotations`, `destructiveHint` defaults to true, and means nothing for a read-only tool.
fn is_destructive(tool: Json<'_>) -> bool {
    !is_read_only(tool) && hint(tool, "destructiveHint").unwrap_or(true)
}

/// A breaking change of the item as a whole.
fn breaking(what: &str) -> Change {
    Change::new(Severity::Breaking, "", what)
}
