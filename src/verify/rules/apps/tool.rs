//! What a tool's `_meta` says of its view.

use std::borrow::Cow;

use super::{PAGE, SCHEME};
use crate::{
    protocol::event::Direction,
    support::{
        json::{Json, Kind},
        text::{preview, quoted},
    },
    verify::rules::{
        Level, Rule,
        facts::Item,
        finding::Finding,
        judge::Judge,
        scope::{ALL_REVISIONS, ALL_TRANSPORTS},
    },
};

/// The deprecated spelling, which the extension's SDK writes beside the current one.
const FLAT_KEY: &str = "ui/resourceUri";

fn link(tool: Json<'_>) -> Option<Json<'_>> {
    tool.at(&["_meta", "ui", "resourceUri"]).or(tool.at(&["_meta", FLAT_KEY]))
}

/// The resource that a tool names as its view in the MCP Apps extension.
pub fn app_resource_uri(tool: Json<'_>) -> Option<Cow<'_, str>> {
    link(tool)?.as_str()
}

pub(super) fn is_visible_to_model(tool: Json<'_>) -> bool {
    let Some(visibility) = tool.at(&["_meta", "ui", "visibility"]) else { return true };
    visibility.elements().any(|audience| audience.plain() == "model")
}

fn finding(tool: &Item, key: &str, detail: &str) -> Finding {
    Finding::named(format!("{} {key}", tool.name), format!("{} {detail}", quoted(&tool.name))).with_part(tool.json)
}

pub const APP_TOOL_META: Rule = Rule {
    id: "app-tool-meta",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: PAGE,
    expects: "In a tool's _meta.ui, resourceUri starts with ui://, and visibility is a list of \"model\" and \"app\".",
    fix: "Serve the page as a ui:// resource, and write visibility as in [\"app\"].",
    judge: tool_meta,
};

fn tool_meta(judge: &mut Judge) {
    for tool in judge.facts.tools() {
        if let Some(uri) = link(tool.json) {
            let is_valid = uri.as_str().is_some_and(|uri| uri.starts_with(SCHEME));
            judge.expect_value(uri.text(), is_valid, || {
                finding(tool, "resourceUri", &format!("has the resourceUri {}", preview(uri.text(), 100)))
            });
        }
        if let Some(visibility) = tool.json.at(&["_meta", "ui", "visibility"]) {
            let is_audience = |audience: Json| matches!(&*audience.plain(), "model" | "app");
            judge.expect(visibility.is(Kind::Array) && visibility.elements().all(is_audience), || {
                finding(tool, "visibility", &format!("has the visibility {}", preview(visibility.text(), 100)))
            });
        }
    }
}

pub const APP_TOOL_META_READ: Rule = Rule {
    id: "app-tool-meta-read",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: PAGE,
    expects: "A tool's settings for its view are where hosts read them, and leave someone who may call it.",
    fix: "Name the view in _meta.ui.resourceUri, and put csp and permissions in the resource's _meta.ui.",
    judge: tool_meta_read,
};

fn tool_meta_read(judge: &mut Judge) {
    for tool in judge.facts.tools() {
        let ui = tool.json.at(&["_meta", "ui"]);
        if let Some(flat) = tool.json.at(&["_meta", FLAT_KEY]) {
            let nested = ui.and_then(|ui| ui.get("resourceUri"));
            let detail = match nested {
                Some(_) => "names one view in ui.resourceUri and another in \"ui/resourceUri\"",
                None => "names its view only in the deprecated \"ui/resourceUri\"",
            };
            judge.expect(nested.map(Json::plain) == Some(flat.plain()), || finding(tool, FLAT_KEY, detail));
        }
        let Some(ui) = ui else { continue };
        for key in ["csp", "permissions", "resource_uri"] {
            judge.expect(ui.get(key).is_none(), || {
                finding(tool, key, &format!("has _meta.ui.{key}, which hosts ignore on a tool"))
            });
        }
        let is_hidden = ui.get("visibility").is_some_and(|list| list.is(Kind::Array) && list.elements().count() == 0);
        judge.expect(!is_hidden, || finding(tool, "visibility", "has an empty visibility, so nobody may call it"));
    }
}
