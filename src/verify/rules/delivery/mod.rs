//! What a server sends, within the protocol, and a host then rejects or never shows to its model.

pub(super) mod agreement;
mod images;
mod words;

use std::collections::HashSet;

use self::agreement::{Disagreement, compare};
use super::{
    Level, Rule,
    apps::app_resource_uri,
    calls::Call,
    finding::Finding,
    judge::Judge,
    results::{describe_mismatch, successes},
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, since},
};
use crate::{
    protocol::{
        Revision,
        catalogue::ListKind,
        content::{OutputFit, OutputSchema},
        event::Direction,
    },
    support::{
        json::Json,
        text::{count, quoted, some_of},
    },
};

const MAX_NAMED_TOOLS: usize = 20;

pub(super) static RULES: &[Rule] = &[
    TOOL_FIRST_PAGE,
    TOOL_OUTPUT_FORMAT,
    TOOL_ERROR_OUTPUT,
    TOOL_RESULT_SAME_DATA,
    images::CONTENT_IMAGE_LABEL,
    images::MODEL_IMAGE_TYPE,
];

const TOOL_FIRST_PAGE: Rule = Rule {
    id: "tool-first-page",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/pagination",
    expects: "All tools are on the first page of tools/list, since Gemini CLI and Cline ask for no other.",
    fix: "Return every tool at once, with no nextCursor.",
    judge: first_page,
};

fn first_page(judge: &mut Judge) {
    for pages in judge.facts.readings(ListKind::Tools) {
        let [first, later @ ..] = pages.as_slice() else { continue };
        if later.is_empty() && first.get("nextCursor").is_some() {
            // The client did not ask for the rest, so there may be none.
            continue;
        }
        let mut seen: HashSet<_> = first.items("tools").filter_map(|tool| tool.get_str("name")).collect();
        let mut lost = Vec::new();
        for name in later.iter().flat_map(|page| page.items("tools")).filter_map(|tool| tool.get_str("name")) {
            if seen.insert(name.clone()) {
                lost.push(quoted(&name));
            }
        }
        judge.expect(lost.is_empty(), || {
            let (tools, names) = (count(lost.len(), "tool"), some_of(&lost, MAX_NAMED_TOOLS));
            Finding::labelled("later pages", format!("a host that reads only the first page misses {tools}: {names}"))
                .with_part(*first)
        });
    }
}

const TOOL_OUTPUT_FORMAT: Rule = Rule {
    id: "tool-output-format",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "server/tools#output-schema",
    expects: "Values in structuredContent have the formats that outputSchema names. The TypeScript SDK enforces them, \
              so Gemini CLI and opencode lose the whole result.",
    fix: "Write the value in that format, or take format out of the schema. In Python, give a datetime its time zone.",
    judge: output_format,
};

fn output_format(judge: &mut Judge) {
    for (call, result) in successes(judge.facts) {
        let Some(schema) = call.tool.as_ref().and_then(|tool| tool.output_schema()) else { continue };
        // A result that breaks the schema in any validator has a rule of its own.
        if schema.has_formats() && !matches!(schema.fit_recorded(result), OutputFit::Breaks(_)) {
            expect_fit_in_sdk(judge, call, schema, result);
        }
    }
}

const TOOL_ERROR_OUTPUT: Rule = Rule {
    id: "tool-error-output",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "server/tools#output-schema",
    expects: "A result with isError has no structuredContent, or one that fits outputSchema. The TypeScript SDK 1 \
              reports the mismatch in place of the tool's own error.",
    fix: "Leave structuredContent out of errors, or let outputSchema allow their form.",
    judge: error_output,
};

fn error_output(judge: &mut Judge) {
    for call in judge.facts.calls.iter().filter(|call| call.success().is_none()) {
        let Some(result) = call.result() else { continue };
        let Some(schema) = call.tool.as_ref().and_then(|tool| tool.output_schema()) else { continue };
        expect_fit_in_sdk(judge, call, schema, result);
    }
}

fn expect_fit_in_sdk(judge: &mut Judge, call: &Call, schema: &OutputSchema, result: Json<'_>) {
    match schema.fit_in_sdk(result) {
        OutputFit::Fits => judge.mark_tested(),
        OutputFit::Unknown => judge.cannot_judge("an outputSchema or a result could be checked only in part"),
        OutputFit::Breaks(_) => {
            let message = describe_mismatch(call, result, |masked| schema.fit_in_sdk(masked));
            judge.report(Finding::named(call.name(), message).with_turn(call.last));
        }
    }
}

const TOOL_RESULT_SAME_DATA: Rule = Rule {
    id: "tool-result-same-data",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "server/tools#structured-content",
    expects: "A result's text and its structuredContent carry the same data. Claude Code shows the model only \
              structuredContent, and Gemini CLI and opencode only the text.",
    fix: "Put the whole answer in structuredContent, and the same JSON or a summary of it in the text. Metadata \
          belongs in _meta.",
    judge: same_data,
};

fn same_data(judge: &mut Judge) {
    for (call, result) in successes(judge.facts) {
        let Some(data) = result.get("structuredContent") else { continue };
        let blocks: Vec<Json> = result.items("content").filter(|block| is_for_model(*block)).collect();
        let has_text = blocks.iter().any(|block| block.get("text").is_some());
        // An app's structuredContent is for its view, and its text for the model.
        let is_app = call.tool.as_ref().is_some_and(|tool| app_resource_uri(tool.json).is_some());
        if !has_text || is_app || judge.is_masked(result.text()) {
            continue;
        }
        judge.mark_tested();
        let Some(disagreement) = compare(&blocks, data, call.turn.param("arguments")) else { continue };
        let detail = match disagreement {
            Disagreement::Differs { path } => format!("the text and structuredContent differ at {path}"),
            Disagreement::OnlyInJsonText { path } if !path.is_empty() => {
                format!("structuredContent lacks the value that the text has at {path}")
            }
            Disagreement::OnlyInJsonText { .. } | Disagreement::OnlyInProse => {
                "structuredContent lacks what the text says".to_owned()
            }
            Disagreement::OnlyInData => "the text lacks the data that structuredContent has".to_owned(),
        };
        let message = format!("in the result of {}, {detail}", quoted(&call.name()));
        judge.report(Finding::named(call.name(), message).with_turn(call.last));
    }
}

/// Whether a block of content names no audience, or one with the model in it.
fn is_for_model(block: Json<'_>) -> bool {
    let Some(audience) = block.at(&["annotations", "audience"]) else { return true };
    audience.elements().any(|role| role.plain() == "assistant")
}
