//! Why a server that works here may not work in a host or with a model's API.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use super::{
    Level, Rule,
    facts::Item,
    finding::Finding,
    judge::Judge,
    models,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, TOOL_PAGE, since},
    subject::{SchemaPlace, Subject},
    turns::is_ping,
};
use crate::{
    hosts::{
        portability::{Api, Hazard, HazardKind, hazards},
        profile::{self, Profile},
        view::utf16_length,
    },
    protocol::{Revision, event::Direction, transcript::Turn},
    schema::walk,
    support::{
        json::{Json, Kind},
        text::{preview, quoted},
    },
};

/// The rules do not know under which name a server will be configured, and leave room for one like this.
const USUAL_SERVER_NAME: &str = "twelve_chars";
/// A call that takes longer shows whether the server answers other requests meanwhile.
const SLOW_CALL: Duration = Duration::from_millis(400);
/// How many of the pings during one call are looked at.
const MAX_PINGS: usize = 16;

pub(super) static RULES: &[Rule] = &[
    HOST_TOOL_NAME,
    HOST_PROPERTY_NAME,
    HOST_ROOT_COMBINATOR,
    HOST_ARRAY_ITEMS,
    HOST_OBJECT_PROPERTIES,
    HOST_PATTERN,
    HOST_BOOLEAN_SCHEMA,
    HOST_EXTERNAL_REF,
    HOST_GEMINI_SUBSET,
    HOST_OUTPUT_DIALECT,
    HOST_DESCRIPTION_LENGTH,
    HOST_TOOL_COUNT,
    HOST_BIG_INTEGER,
    models::MODEL_TOOL_DESCRIPTION,
    models::MODEL_PARAMETER_DESCRIPTION,
    models::MODEL_PARAMETER_TYPE,
    models::MODEL_CATALOGUE_SIZE,
    models::MODEL_RESULT_SIZE,
    HOST_CONCURRENT_REQUESTS,
];

const HOST_TOOL_NAME: Rule = Rule {
    id: "host-tool-name",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#tool-names",
    expects: "A tool's name suits the OpenAI, Anthropic and Gemini APIs, and leaves room for the prefix that hosts \
              add.",
    fix: "Use at most 46 letters, digits, underscores and hyphens, starting with a letter.",
    judge: tool_name,
};

fn tool_name(judge: &mut Judge) {
    for Item { name, .. } in judge.facts.tools() {
        let refusers: Vec<&str> = Api::ALL.into_iter().filter(|api| !api.accepts_name(name)).map(Api::name).collect();
        let cutters: Vec<&str> =
            Profile::judged().filter(|profile| is_too_long(name, profile)).map(|profile| profile.name).collect();
        judge.expect_value(name, refusers.is_empty() && cutters.is_empty(), || {
            let mut effects = Vec::new();
            if !refusers.is_empty() {
                effects.push(format!("is refused by {}", refusers.join(", ")));
            }
            if !cutters.is_empty() {
                effects.push(format!("may be cut or dropped, with its prefix, by {}", cutters.join(", ")));
            }
            Finding::named(name, format!("the name {} {}", quoted(name), effects.join(", and ")))
        });
    }
}

fn is_too_long(tool: &str, profile: &Profile) -> bool {
    let mut namings = profile.facts.iter().filter_map(|facts| facts.naming);
    namings.any(|naming| naming.join(USUAL_SERVER_NAME, tool).len() > naming.max_length)
}

/// The lowest value that any host has for a limit.
fn lowest(limit: fn(&profile::Facts) -> Option<usize>) -> usize {
    Profile::judged().flat_map(|profile| profile.facts).filter_map(limit).min().unwrap_or(usize::MAX)
}

fn forbid_hazard(judge: &mut Judge, kind: HazardKind) {
    for tool in judge.facts.tools() {
        let Some(schema) = tool.json.get("inputSchema").filter(|schema| schema.is(Kind::Object)) else { continue };
        judge.mark_tested();
        let found: Vec<Hazard> = hazards(schema).into_iter().filter(|hazard| hazard.kind == kind).collect();
        let subschemas = subschemas_of(schema, &found);
        for hazard in &found {
            let pointer = preview(&hazard.pointer, 120);
            let message = format!("in {}, inputSchema{pointer} {}", quoted(&tool.name), hazard.detail);
            // With these keywords it is the value that is refused, so another value is another finding.
            let value = match (hazard.keyword.as_str(), subschemas.get(hazard.pointer.as_str())) {
                (keyword @ ("format" | "$ref"), Some(subschema)) => subschema.get_str(keyword).map(String::from),
                _ => None,
            };
            let place = SchemaPlace { member: "inputSchema", pointer, keyword: hazard.keyword.clone(), value };
            judge.report(Finding::new(Subject::Schema { tool: tool.name.to_string(), place }, message));
        }
    }
}

/// The subschemas that have these hazards, by their pointers.
fn subschemas_of<'a>(schema: Json<'a>, hazards: &[Hazard]) -> HashMap<String, Json<'a>> {
    let wanted: HashSet<&str> = hazards.iter().map(|hazard| hazard.pointer.as_str()).collect();
    let mut found = HashMap::new();
    if !wanted.is_empty() {
        walk(schema, "", &mut |pointer, subschema| {
            if wanted.contains(pointer) {
                found.insert(pointer.to_owned(), subschema);
            }
        });
    }
    found
}

const HOST_PROPERTY_NAME: Rule = Rule {
    id: "host-property-name",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "A parameter's name is 1 to 64 letters, digits, underscores, dots and hyphens, as Anthropic requires; \
              Claude Code drops the tool otherwise.",
    fix: "Rename the parameter; one such name fails every request to the model.",
    judge: property_name,
};

fn property_name(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::PropertyName);
}

const HOST_ROOT_COMBINATOR: Rule = Rule {
    id: "host-root-combinator",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "inputSchema has no anyOf, oneOf, allOf, not or enum at its root; Anthropic and OpenAI refuse them, \
              Claude Code flattens them, VS Code strips them, and opencode forbids their parameters.",
    fix: "Make the root a plain object, and move the alternatives into a property or the description.",
    judge: root_combinator,
};

fn root_combinator(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::RootCombinator);
}

const HOST_ARRAY_ITEMS: Rule = Rule {
    id: "host-array-items",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Every array has items, as OpenAI, Gemini and VS Code require.",
    fix: "Add items, even as {}.",
    judge: array_items,
};

fn array_items(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::ArrayWithoutItems);
}

const HOST_OBJECT_PROPERTIES: Rule = Rule {
    id: "host-object-properties",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "inputSchema has properties, as OpenAI requires even of a tool with no parameters.",
    fix: "Add \"properties\": {}.",
    judge: object_properties,
};

fn object_properties(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::ObjectWithoutProperties);
}

const HOST_PATTERN: Rule = Rule {
    id: "host-pattern",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Patterns use no lookaround or \\p{…}, which OpenAI refuses, and nothing that JavaScript's engine does.",
    fix: "Simplify the pattern, or check it in the server only.",
    judge: pattern,
};

fn pattern(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::Pattern);
}

const HOST_BOOLEAN_SCHEMA: Rule = Rule {
    id: "host-boolean-schema",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "No property's schema is true or false. For a parameter, Gemini CLI, opencode and Cline on HTTP then show \
              no tools at all; Codex takes any such value for a string.",
    fix: "Write {} for a value of any type.",
    judge: boolean_schema,
};

fn boolean_schema(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::BooleanSchema);
}

const HOST_EXTERNAL_REF: Rule = Rule {
    id: "host-external-ref",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#ref-resolution",
    expects: "No $ref points outside the schema, since clients must not fetch it.",
    fix: "Copy the definition into $defs.",
    judge: external_ref,
};

fn external_ref(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::ExternalRef);
}

const HOST_GEMINI_SUBSET: Rule = Rule {
    id: "host-gemini-subset",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Schemas keep to what Gemini's parameters field takes: one type, string enums, few formats, and no const \
              or exclusive bounds. No measured host uses that field.",
    fix: "Use the plainer keyword, or say it in the description. Hosts that send parametersJsonSchema are not \
          affected.",
    judge: gemini_subset,
};

fn gemini_subset(judge: &mut Judge) {
    forbid_hazard(judge, HazardKind::GeminiSubset);
}

const HOST_OUTPUT_DIALECT: Rule = Rule {
    id: "host-output-dialect",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "basic#schema-dialect",
    expects: "outputSchema declares no dialect but 2020-12. Every measured host takes draft-07, but Claude Desktop was \
              reported to refuse every call.",
    fix: "Leave $schema out of outputSchema.",
    judge: output_dialect,
};

fn output_dialect(judge: &mut Judge) {
    for Item { name, json } in judge.facts.tools() {
        let Some(schema) = json.get("outputSchema") else { continue };
        judge.mark_tested();
        let Some(dialect) = schema.get("$schema").map(Json::plain) else { continue };
        judge.expect_value(&dialect, dialect.contains("2020-12"), || {
            Finding::named(name, format!("the outputSchema of {} declares {dialect}", quoted(name)))
        });
    }
}

const HOST_DESCRIPTION_LENGTH: Rule = Rule {
    id: "host-description-length",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "Descriptions and instructions have at most 4,096 characters, where Claude Code cuts them (descriptions \
              at 16,384 with tool search).",
    fix: "Put what matters first, and move reference text to a resource.",
    judge: description_length,
};

fn description_length(judge: &mut Judge) {
    for Item { name, json } in judge.facts.tools() {
        if let Some(description) = json.get_str("description") {
            expect_short(
                judge,
                Subject::Description(name.to_string()),
                &description,
                lowest(|facts| facts.max_description),
            );
        }
    }
    if let Some(instructions) = judge.facts.introduction.and_then(|result| result.get_str("instructions")) {
        expect_short(judge, Subject::Label("the instructions"), &instructions, lowest(|facts| facts.max_instructions));
    }
}

fn expect_short(judge: &mut Judge, subject: Subject, text: &str, limit: usize) {
    let length = utf16_length(text);
    judge.expect(length <= limit, || {
        let message = format!("{subject} has {length} characters");
        Finding::new(subject, message)
    });
}

const HOST_TOOL_COUNT: Rule = Rule {
    id: "host-tool-count",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: TOOL_PAGE,
    expects: "There are at most 80 tools: Cursor has dropped those past 80, and ChatGPT takes 128 in all.",
    fix: "Merge tools, or split the server.",
    judge: tool_count,
};

fn tool_count(judge: &mut Judge) {
    let tools = judge.facts.tools().len();
    if tools > 0 {
        judge.expect(tools <= lowest(|facts| facts.max_tools), || {
            Finding::labelled("count", format!("there are {tools} tools"))
        });
    }
}

const HOST_BIG_INTEGER: Rule = Rule {
    id: "host-big-integer",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "https://www.rfc-editor.org/rfc/rfc8259#section-6",
    expects: "No integer in a result is beyond 2^53, where JavaScript hosts round it silently.",
    fix: "Send such ids as strings.",
    judge: no_big_integer,
};

fn no_big_integer(judge: &mut Judge) {
    for call in &judge.facts.calls {
        let Some(content) = call.result().and_then(|result| result.get("structuredContent")) else { continue };
        judge.mark_tested();
        if let Some(number) = find_big_integer(content) {
            let message = format!("the result of {} has {}", quoted(&call.name()), preview(number.text(), 60));
            judge.report(Finding::named(call.name(), message));
        }
    }
}

fn find_big_integer(value: Json<'_>) -> Option<Json<'_>> {
    let is_integer = value.is(Kind::Number) && !value.text().contains(['.', 'e', 'E']);
    if is_integer && value.as_f64().is_some_and(|number| number.abs() >= 2f64.powi(53)) {
        return Some(value);
    }
    let members = value.members().map(|(_, member)| member);
    value.elements().chain(members).find_map(find_big_integer)
}

const HOST_CONCURRENT_REQUESTS: Rule = Rule {
    id: "host-concurrent-requests",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#statelessness",
    expects: "A slow call does not hold up other requests.",
    fix: "Run tools off the thread that reads requests; hosts take an unanswered ping for a dead server.",
    judge: concurrent_requests,
};

fn concurrent_requests(judge: &mut Judge) {
    let pings: Vec<&Turn> = judge.conversation.turns.iter().filter(|turn| is_ping(turn)).collect();
    for call in judge.facts.calls.iter().filter(|call| call.turn.latency > SLOW_CALL) {
        let call_ended = call.turn.at + call.turn.latency;
        let later = &pings[pings.partition_point(|ping| ping.sent < call.turn.sent)..];
        // A ping just before the end would be answered about then in any case.
        for ping in later.iter().take(MAX_PINGS).filter(|ping| ping.at + SLOW_CALL / 2 < call_ended) {
            let was_held_up = ping.answered.is_none() || ping.at + ping.latency + SLOW_CALL / 8 > call_ended;
            judge.expect(!was_held_up, || {
                let message = format!("{} waited for the call of {} to end", ping.method(), quoted(&call.name()));
                Finding::named(call.name(), message)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hosts::profile::Trigger;

    #[test]
    fn a_rule_names_each_host_whose_profile_minds_it() {
        let rules = [
            (&HOST_PROPERTY_NAME, Trigger::PropertyName),
            (&HOST_ARRAY_ITEMS, Trigger::ArrayWithoutItems),
            (&HOST_BOOLEAN_SCHEMA, Trigger::BooleanProperty),
            (&HOST_OUTPUT_DIALECT, Trigger::OutputDialect),
        ];
        for (rule, trigger) in rules {
            for profile in Profile::judged() {
                let minds = profile.facts.iter().flat_map(|facts| facts.reactions).any(|(known, _)| *known == trigger);
                assert!(!minds || rule.expects.contains(profile.name), "{} leaves out {}", rule.id, profile.name);
            }
        }
    }

    #[test]
    fn the_limits_in_words_are_those_of_the_profiles() {
        let fits = |length| !Profile::judged().any(|profile| is_too_long(&"n".repeat(length), profile));
        assert!(HOST_TOOL_NAME.fix.contains("46") && fits(46) && !fits(47));
        assert!(HOST_TOOL_COUNT.expects.contains(&format!("at most {} ", lowest(|facts| facts.max_tools))));
        for limit in [lowest(|facts| facts.max_description), lowest(|facts| facts.max_instructions)] {
            assert!(HOST_DESCRIPTION_LENGTH.expects.replace(',', "").contains(&format!("at most {limit} ")));
        }
    }
}
