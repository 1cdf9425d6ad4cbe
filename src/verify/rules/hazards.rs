//! Why a server that works here may not work in a host.

use std::time::Duration;

use super::{calls::calls, prelude::*};
use crate::{
    hosts::portability::{Api, HazardKind, hazards, tokens, tokens_of_tool},
    schema::Constraints,
    support::text::some_of,
};

/// VS Code allows 64 characters, and its prefix takes up to 18.
const MAX_PREFIXED_NAME: usize = 46;
const MAX_TOOLS: usize = 80;
const MAX_DESCRIPTION: usize = 2048;
const MAX_TOKENS: usize = 25_000;
const SLOW_CALL: Duration = Duration::from_millis(400);
const TOOLS: &str = "server/tools#tool";

rules! {
    "host-tool-name", Hazard, ALWAYS, ANY, "server/tools#tool-names";
    "A tool's name suits the OpenAI, Anthropic and Gemini APIs, and leaves room for the prefix that VS Code and Cursor add.";
    "Use at most 46 letters, digits, underscores and hyphens, starting with a letter.";
    |j| for (name, _) in j.items(ListKind::Tools) {
        let apis = Api::ALL.into_iter().filter(|api| !api.accepts_name(&name)).map(Api::name);
        let refusers = some_of(apis.chain((name.len() > MAX_PREFIXED_NAME).then_some("VS Code and Cursor, with their prefix")), 4);
        j.expect(refusers.is_empty(), &name, None, || format!("the name {} is refused by {refusers}", quoted(&name)));
    };

    "host-property-name", Hazard, ALWAYS, ANY, TOOLS;
    "A parameter's name is 1 to 64 letters, digits, underscores, dots and hyphens, as Anthropic requires.";
    "Rename the parameter; one such name fails every request to the model.";
    |j| schemas(j, HazardKind::PropertyName);

    "host-root-combinator", Hazard, ALWAYS, ANY, TOOLS;
    "inputSchema has no anyOf, oneOf, allOf, not or enum at its root; Anthropic and OpenAI refuse them, and VS Code strips them.";
    "Make the root a plain object, and move the alternatives into a property or the description.";
    |j| schemas(j, HazardKind::RootCombinator);

    "host-array-items", Hazard, ALWAYS, ANY, TOOLS;
    "Every array has items, as OpenAI, Gemini and VS Code require.";
    "Add items, even as {}.";
    |j| schemas(j, HazardKind::ArrayWithoutItems);

    "host-object-properties", Hazard, ALWAYS, ANY, TOOLS;
    "inputSchema has properties, as OpenAI requires even of a tool with no parameters.";
    "Add \"properties\": {}.";
    |j| schemas(j, HazardKind::ObjectWithoutProperties);

    "host-pattern", Hazard, ALWAYS, ANY, TOOLS;
    "Patterns use no lookaround or \\p{…}, which OpenAI refuses, and nothing that JavaScript's engine does.";
    "Simplify the pattern, or check it in the server only.";
    |j| schemas(j, HazardKind::Pattern);

    "host-boolean-schema", Hazard, ALWAYS, ANY, TOOLS;
    "No property's schema is true or false; Claude's clients and the TypeScript SDK then show no tools at all.";
    "Write {} for a value of any type.";
    |j| schemas(j, HazardKind::BooleanSchema);

    "host-external-ref", Hazard, ALWAYS, ANY, "basic#ref-resolution";
    "No $ref points outside the schema, since clients must not fetch it.";
    "Copy the definition into $defs.";
    |j| schemas(j, HazardKind::ExternalRef);

    "host-gemini-subset", Hazard, ALWAYS, ANY, TOOLS;
    "Schemas keep to what Gemini's parameters field takes: one type, string enums, few formats, and no const or exclusive bounds.";
    "Use the plainer keyword, or say it in the description. Hosts that send parametersJsonSchema are not affected.";
    |j| schemas(j, HazardKind::GeminiSubset);

    "host-output-dialect", Hazard, since(Jun2025), ANY, "basic#schema-dialect";
    "outputSchema declares no dialect but 2020-12; some Claude clients refuse every call otherwise.";
    "Leave $schema out of outputSchema.";
    |j| for (name, tool) in j.items(ListKind::Tools).into_iter().filter(|(_, tool)| tool.get("outputSchema").is_some()) {
        let dialect = tool.at(&["outputSchema", "$schema"]).map(Json::plain).filter(|dialect| !dialect.contains("2020-12"));
        j.expect(dialect.is_none(), &name, None, || format!("the outputSchema of {} declares {}", quoted(&name), dialect.unwrap_or_default()));
    };

    "host-description-length", Hazard, ALWAYS, ANY, TOOLS;
    "Descriptions and instructions are at most 2 KB, where Claude Code cuts them.";
    "Put what matters first, and move reference text to a resource.";
    |j| {
        let described = j.items(ListKind::Tools).into_iter().filter_map(|(name, tool)| Some((format!("the description of {}", quoted(&name)), tool.get_str("description")?)));
        let instructions = j.talk.greeting().and_then(|greeting| greeting.get_str("instructions")).map(|text| ("the instructions".to_owned(), text));
        for (what, text) in described.chain(instructions) {
            j.expect(text.len() <= MAX_DESCRIPTION, &what, None, || format!("{what} has {} bytes", text.len()));
        }
    };

    "host-tool-count", Hazard, ALWAYS, ANY, TOOLS;
    "There are at most 80 tools: Cursor has dropped those past 80, and VS Code refuses more than 128 in all.";
    "Merge tools, or split the server.";
    |j| if let count @ 1.. = j.items(ListKind::Tools).len() {
        j.expect(count <= MAX_TOOLS, "count", None, || format!("there are {count} tools"));
    };

    "host-big-integer", Hazard, ALWAYS, ANY, "https://www.rfc-editor.org/rfc/rfc8259#section-6";
    "No integer in a result is beyond 2^53, where JavaScript hosts round it silently.";
    "Send such ids as strings.";
    |j| for (turn, content) in calls(j).iter().filter_map(|call| Some((call.turn, call.result()?.get("structuredContent")?))) {
        let big = big_integer(content);
        j.expect(big.is_none(), turn.subject(), None, || format!("the result of {} has {}", quoted(&turn.subject()), preview(big.map_or("", Json::text), 60)));
    };

    "model-tool-description", Hazard, ALWAYS, ANY, TOOLS;
    "Each tool has a description that says more than its name.";
    "Say what the tool does, what it returns and when to use it; a model chooses by nothing else.";
    |j| for (name, tool) in j.items(ListKind::Tools) {
        let description = tool.get_str("description").unwrap_or_default();
        let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let is_vague = letters(&description).len() < 10 || letters(&description).trim_end_matches("tool") == letters(&name);
        j.expect(!is_vague, &name, None, || format!("{} is described as {}", quoted(&name), quoted(&description)));
    };

    "model-parameter-description", Hazard, ALWAYS, ANY, TOOLS;
    "Each parameter has a description.";
    "Say what it means, with its unit or format and an example.";
    |j| parameters(j, "has no description", |wants| wants.keyword("description").is_some_and(|text| !text.plain().trim().is_empty()));

    "model-parameter-type", Hazard, ALWAYS, ANY, TOOLS;
    "Each parameter has a type.";
    "Add one; models guess otherwise, and often send JSON inside a string.";
    |j| parameters(j, "has no type", |wants| !wants.types().is_empty() || wants.keyword("$ref").is_some());

    "model-catalogue-size", Hazard, ALWAYS, ANY, TOOLS;
    "The tools cost under 25,000 tokens, which every prompt pays.";
    "Shorten the largest schemas; `list --tokens` shows each tool's cost.";
    |j| if let cost @ 1.. = j.items(ListKind::Tools).into_iter().map(|(_, tool)| tokens_of_tool(tool)).sum::<usize>() {
        j.expect(cost < MAX_TOKENS, "size", None, || format!("the tools cost about {cost} tokens"));
    };

    "model-result-size", Hazard, ALWAYS, ANY, "server/tools#tool-result";
    "A result's text costs under 25,000 tokens, where Claude Code cuts it.";
    "Page the result, or return a resource link.";
    |j| for (turn, result) in calls(j).iter().filter_map(|call| Some((call.turn, call.result()?))) {
        let text: usize = result.items("content").filter_map(|block| block.get("text")).map(|text| tokens(text.text())).sum();
        let cost = text.max(result.get("structuredContent").map_or(0, |content| tokens(content.text())));
        j.expect(cost < MAX_TOKENS, turn.subject(), None, || format!("the result of {} costs about {cost} tokens", quoted(&turn.subject())));
    };

    "host-concurrent-requests", Hazard, ALWAYS, ANY, "basic#statelessness";
    "A slow call does not hold up other requests.";
    "Run tools off the thread that reads requests; hosts take an unanswered ping for a dead server.";
    |j| for (index, call) in j.talk.turns.iter().enumerate().filter(|(_, turn)| turn.method() == "tools/call" && turn.subject() != probe_value::NAME && turn.latency > SLOW_CALL) {
        let is_quick = |turn: &&Turn| matches!(&*turn.method(), "ping" | "server/discover") && turn.at + SLOW_CALL / 2 < call.at + call.latency;
        for quick in j.talk.turns[index..].iter().take_while(|turn| call.is_open_at(turn.sent + 1)).filter(is_quick) {
            let is_held = quick.answered.is_none() || quick.at + quick.latency + SLOW_CALL / 8 > call.at + call.latency;
            j.expect(!is_held, call.subject(), None, || format!("{} waited for the call of {} to end", quick.method(), quoted(&call.subject())));
        }
    };
}

fn schemas(j: &mut Judge, kind: HazardKind) {
    for (name, tool) in j.items(ListKind::Tools) {
        let Some(schema) = tool.get("inputSchema").filter(|schema| schema.is(Kind::Object)) else { continue };
        j.pass();
        for snag in hazards(schema).into_iter().filter(|snag| snag.kind == kind) {
            j.fault(format!("in {}, inputSchema{} {}", quoted(&name), preview(&snag.pointer, 120), snag.detail));
        }
    }
}

fn parameters(j: &mut Judge, fault: &str, holds: fn(&Constraints) -> bool) {
    for (name, tool) in j.items(ListKind::Tools) {
        for parameter in Constraints::of(tool.get("inputSchema")).properties() {
            if holds(&parameter.wants) {
                j.pass()
            } else {
                j.fault(format!("the parameter {} of {} {fault}", quoted(&parameter.name), quoted(&name)))
            }
        }
    }
}

fn big_integer(value: Json<'_>) -> Option<Json<'_>> {
    let is_big = value.is(Kind::Number)
        && !value.text().contains(['.', 'e', 'E'])
        && value.as_f64().is_some_and(|number| number.abs() >= 2f64.powi(53));
    is_big
        .then_some(value)
        .or_else(|| value.elements().chain(value.members().map(|(_, member)| member)).find_map(big_integer))
}
