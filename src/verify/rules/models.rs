//! What a model needs in order to choose a tool and to afford it.

use super::{
    Level, Rule,
    facts::Item,
    finding::Finding,
    judge::Judge,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, TOOL_PAGE},
    subject::Subject,
};
use crate::{
    hosts::portability::{tokens, tokens_of_tool},
    protocol::event::Direction,
    schema::Constraints,
    support::text::quoted,
};

const MAX_TOKENS: usize = 25_000;
const MIN_DESCRIPTION_LETTERS: usize = 10;

pub(super) const MODEL_TOOL_DESCRIPTION: Rule = Rule {
    id: "model-tool-description",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Each tool has a description that says more than its name.",
    fix: "Say what the tool does, what it returns and when to use it; a model chooses by nothing else.",
    judge: tool_description,
};

fn tool_description(judge: &mut Judge) {
    for Item { name, json } in judge.facts.tools() {
        let description = json.get_str("description").unwrap_or_default();
        let said = letters(&description);
        let is_vague = said.len() < MIN_DESCRIPTION_LETTERS || said.trim_end_matches("tool") == letters(name);
        // Masking only takes words away, so a description that says enough without them is still a good one.
        if is_vague && judge.is_masked(&description) {
            continue;
        }
        judge.expect(!is_vague, || {
            Finding::named(name, format!("{} is described as {}", quoted(name), quoted(&description)))
        });
    }
}

fn letters(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

pub(super) const MODEL_PARAMETER_DESCRIPTION: Rule = Rule {
    id: "model-parameter-description",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Each parameter has a description.",
    fix: "Say what it means, with its unit or format and an example.",
    judge: parameter_description,
};

fn parameter_description(judge: &mut Judge) {
    expect_of_parameters(judge, "description", |parameter| {
        parameter.keyword("description").is_some_and(|text| !text.plain().trim().is_empty())
    });
}

pub(super) const MODEL_PARAMETER_TYPE: Rule = Rule {
    id: "model-parameter-type",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Each parameter has a type.",
    fix: "Add one; models guess otherwise, and often send JSON inside a string.",
    judge: parameter_type,
};

fn parameter_type(judge: &mut Judge) {
    expect_of_parameters(judge, "type", |parameter| {
        !parameter.types().is_empty() || parameter.keyword("$ref").is_some()
    });
}

fn expect_of_parameters(judge: &mut Judge, needed: &str, has_it: fn(&Constraints) -> bool) {
    for tool in judge.facts.tools() {
        for parameter in Constraints::of(tool.json.get("inputSchema")).properties() {
            // A name that is only required has a rule of its own.
            if parameter.constraints.schemas().next().is_none() {
                continue;
            }
            judge.expect(has_it(&parameter.constraints), || {
                let subject = Subject::Parameter { tool: tool.name.to_string(), name: parameter.name.to_string() };
                let message = format!("{subject} has no {needed}");
                Finding::new(subject, message)
            });
        }
    }
}

pub(super) const MODEL_CATALOGUE_SIZE: Rule = Rule {
    id: "model-catalogue-size",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "The tools cost under 25,000 tokens, which every prompt pays.",
    fix: "Shorten the largest schemas; `list --tokens` shows each tool's cost.",
    judge: catalogue_size,
};

fn catalogue_size(judge: &mut Judge) {
    let cost: usize = judge.facts.tools().iter().map(|tool| tokens_of_tool(tool.json)).sum();
    if cost > 0 {
        judge.expect(cost < MAX_TOKENS, || Finding::labelled("size", format!("the tools cost about {cost} tokens")));
    }
}

pub(super) const MODEL_RESULT_SIZE: Rule = Rule {
    id: "model-result-size",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#tool-result",
    expects: "A result's text costs under 25,000 tokens, by which size every measured host has cut it.",
    fix: "Page the result, or return a resource link.",
    judge: result_size,
};

fn result_size(judge: &mut Judge) {
    for call in &judge.facts.calls {
        let Some(result) = call.result() else { continue };
        let texts = result.items("content").filter_map(|block| block.get("text"));
        let text_cost: usize = texts.map(|text| tokens(text.text())).sum();
        let structured_cost = result.get("structuredContent").map_or(0, |content| tokens(content.text()));
        let cost = text_cost.max(structured_cost);
        judge.expect(cost < MAX_TOKENS, || {
            Finding::named(call.name(), format!("the result of {} costs about {cost} tokens", quoted(&call.name())))
                .with_turn(call.last)
        });
    }
}
