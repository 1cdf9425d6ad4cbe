//! The MCP Apps extension, revision 2026-01-26: a tool names a `ui://` resource, whose HTML a host shows as its view.
//!
//! `tool` judges what a list of tools shows, and `policy` the settings under which a view runs. A resource is judged
//! only if a tool links to it in this extension's way, since older conventions use the same scheme.

mod policy;
mod tool;

use std::{borrow::Cow, collections::HashSet};

pub use self::tool::app_resource_uri;
pub(super) use self::tool::{APP_TOOL_META, APP_TOOL_META_READ};
use super::{
    Level, Rule,
    facts::Facts,
    finding::Finding,
    judge::Judge,
    results::successes,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS},
    subject::Subject,
    turns::is_interim,
};
use crate::{
    protocol::{content, event::Direction, transcript::Turn},
    support::{json::Json, text::quoted},
};

const PAGE: &str = "https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/2026-01-26/apps.mdx";
const SCHEME: &str = "ui://";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

pub(super) static RULES: &[Rule] =
    &[APP_RESOURCE_EXISTS, APP_RESOURCE_HTML, policy::APP_RESOURCE_META, policy::APP_CSP_COVERS, APP_TEXT_FALLBACK];

/// The answered reads of the resources that tools link to.
fn reads<'a>(facts: &Facts<'a>) -> Vec<&'a Turn> {
    let uris = facts.tools().iter().filter_map(|tool| app_resource_uri(tool.json));
    let linked: HashSet<Cow<str>> = uris.filter(|uri| uri.starts_with(SCHEME)).collect();
    let answered = facts.conversation.calls("resources/read").filter(|turn| turn.reply.is_some() && !is_interim(turn));
    answered.filter(|turn| linked.contains(&turn.subject())).collect()
}

/// A linked resource that was read.
struct View<'a> {
    turn: &'a Turn,
    /// Its item of `contents`.
    json: Json<'a>,
}

impl<'a> View<'a> {
    fn all(facts: &Facts<'a>) -> Vec<Self> {
        reads(facts).into_iter().filter_map(Self::of).collect()
    }

    fn of(turn: &'a Turn) -> Option<Self> {
        let result = turn.result()?;
        let named = result.items("contents").find(|item| item.get_str("uri") == Some(turn.subject()));
        Some(Self { turn, json: named.or(result.items("contents").next())? })
    }

    fn html(&self) -> Option<Cow<'a, str>> {
        if let Some(text) = self.json.get_str("text") {
            return Some(text);
        }
        let bytes = content::decode(self.json.get("blob")?).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned().into())
    }

    /// `part` tells it from the rule's other findings about this view.
    fn finding(&self, part: &str, detail: &str) -> Finding {
        let uri = self.turn.subject();
        Finding::named(format!("{uri} {part}"), format!("{} {detail}", quoted(&uri))).with_turn(self.turn)
    }
}

const APP_RESOURCE_EXISTS: Rule = Rule {
    id: "app-resource-exists",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: PAGE,
    expects: "The resource that a tool's _meta.ui.resourceUri names can be read.",
    fix: "Register the resource under exactly that URI, and ship its built HTML with the server.",
    judge: resource_exists,
};

fn resource_exists(judge: &mut Judge) {
    for turn in reads(judge.facts) {
        let subject = Subject::Read(turn.subject().into_owned());
        if turn.result().is_none() {
            judge.expect_answer(turn, subject, false);
            continue;
        }
        judge.expect(View::of(turn).is_some(), || {
            let message = format!("{subject} gave no contents");
            Finding::new(subject, message).with_turn(turn)
        });
    }
}

const APP_RESOURCE_HTML: Rule = Rule {
    id: "app-resource-html",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: PAGE,
    expects: "A tool's view is an HTML document, with the mimeType text/html;profile=mcp-app.",
    fix: "Set that mimeType on the item that resources/read returns, and put the page itself in its text or blob.",
    judge: resource_html,
};

fn resource_html(judge: &mut Judge) {
    for view in View::all(judge.facts) {
        let label = view.json.get_str("mimeType");
        let is_labelled = label.as_ref().is_some_and(|label| label.replace(' ', "").eq_ignore_ascii_case(MIME_TYPE));
        judge.expect(is_labelled, || match &label {
            Some(label) => view.finding("mimeType", &format!("has the mimeType {}", quoted(label))),
            None => view.finding("mimeType", "has no mimeType"),
        });
        if let Some(html) = view.html() {
            let is_markup = html.trim_start_matches('\u{FEFF}').trim_start().starts_with('<');
            judge.expect(is_markup, || view.finding("content", "does not start as HTML does"));
        }
    }
}

const APP_TEXT_FALLBACK: Rule = Rule {
    id: "app-text-fallback",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: PAGE,
    expects: "A tool with a view returns content too, for the model and for hosts that show no views.",
    fix: "Add a text block that says what the view shows.",
    judge: text_fallback,
};

fn text_fallback(judge: &mut Judge) {
    for (call, result) in successes(judge.facts) {
        let Some(listed) = &call.tool else { continue };
        if app_resource_uri(listed.json).is_none() || !tool::is_visible_to_model(listed.json) {
            continue;
        }
        let is_blank = |block: Json| block.get_str("text").is_some_and(|text| text.trim().is_empty());
        judge.expect(!result.items("content").all(is_blank), || {
            let message = format!("the result of {} has no content", quoted(&call.name()));
            Finding::named(call.name(), message).with_turn(call.last)
        });
    }
}
