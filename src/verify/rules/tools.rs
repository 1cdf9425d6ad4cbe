//! Tools and their schemas.

use std::{borrow::Cow, collections::HashSet};

use super::{
    Level, Rule,
    calls::valid_mirrors,
    facts::Item,
    finding::Finding,
    judge::Judge,
    questions::is_secret_field,
    results,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STATELESS, since},
    subject::{SchemaPlace, Subject},
};
use crate::{
    protocol::{Revision, catalogue::ListKind, event::Direction, headers, rpc},
    schema::{Checker, SchemaDefectKind, has_too_long_pointers, is_valid_in_an_older_dialect},
    support::{
        json::{Json, Kind},
        text::quoted,
    },
};

const SCHEMA_NOT_CHECKED: &str = "a schema is in an unknown dialect, or too large or intricate to check";

pub(super) static RULES: &[Rule] = &[
    TOOL_SCHEMA_VALID,
    TOOL_NAME,
    TOOL_NAME_UNIQUE,
    TOOL_ORDER_STABLE,
    TOOL_HEADER_ANNOTATION,
    TOOL_HEADER_NO_SECRETS,
    TOOL_UNKNOWN,
    results::TOOL_CALL_SUCCEEDS,
    results::TOOL_OUTPUT_MATCHES,
    results::TOOL_STRUCTURED_AS_TEXT,
    results::TOOL_EMBEDDED_RESOURCE,
    results::CONTENT_BASE64,
];

const TOOL_SCHEMA_VALID: Rule = Rule {
    id: "tool-schema-valid",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#json-schema-usage",
    expects: "inputSchema and outputSchema are valid in their dialect, and each local $ref points to something.",
    fix: "Correct the keyword, or include the definitions that the schema refers to.",
    judge: schema_valid,
};

fn schema_valid(judge: &mut Judge) {
    for tool in judge.facts.tools() {
        for member in ["inputSchema", "outputSchema"] {
            if let Some(schema) = tool.json.get(member).filter(|schema| schema.is(Kind::Object)) {
                judge_schema(judge, &tool.name, member, schema);
            }
        }
    }
}

fn judge_schema(judge: &mut Judge, tool: &str, member: &'static str, schema: Json<'_>) {
    judge.mark_tested();
    let defects = Checker::new(schema).defects;
    // Until 2025-11-25, no dialect was the default.
    let may_be_older = judge.revision() < Revision::Nov2025 && schema.get("$schema").is_none();
    let is_older_dialect = !defects.is_empty() && may_be_older && is_valid_in_an_older_dialect(schema);
    for defect in defects {
        let keyword = match defect.kind {
            SchemaDefectKind::Invalid if is_older_dialect => continue,
            SchemaDefectKind::Invalid => "",
            SchemaDefectKind::DanglingRef => "$ref",
            // These are legal, and have rules among the hazards.
            SchemaDefectKind::ExternalRef | SchemaDefectKind::Pattern => continue,
            SchemaDefectKind::Dialect | SchemaDefectKind::TooCostly => {
                judge.cannot_judge(SCHEMA_NOT_CHECKED);
                continue;
            }
        };
        let message = format!("the {member} of {} {}", quoted(tool), defect.detail);
        let place = SchemaPlace { member, pointer: defect.pointer, keyword: keyword.to_owned(), value: None };
        let subject = Subject::Schema { tool: tool.to_owned(), place };
        judge.report(Finding::new(subject, message));
    }
}

const TOOL_NAME: Rule = Rule {
    id: "tool-name",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: since(Revision::Nov2025),
    transports: ALL_TRANSPORTS,
    page: "server/tools#tool-names",
    expects: "A tool's name is 1 to 128 letters, digits, underscores, hyphens and dots.",
    fix: "Rename it, and put the readable form in title.",
    judge: name_format,
};

fn name_format(judge: &mut Judge) {
    for Item { name, .. } in judge.facts.tools() {
        let is_valid =
            (1..=128).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
        judge.expect_value(name, is_valid, || Finding::named(name, format!("a tool is named {}", quoted(name))));
    }
}

const TOOL_NAME_UNIQUE: Rule = Rule {
    id: "tool-name-unique",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#tool-names",
    expects: "No two tools have one name.",
    fix: "Rename one of them.",
    judge: name_unique,
};

fn name_unique(judge: &mut Judge) {
    let mut seen = HashSet::new();
    for Item { name, .. } in judge.facts.tools() {
        let is_new = seen.insert(name);
        judge.expect_value(name, is_new, || Finding::named(name, format!("{} is listed more than once", quoted(name))));
    }
}

const TOOL_ORDER_STABLE: Rule = Rule {
    id: "tool-order-stable",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#capabilities",
    expects: "Tools are listed in the same order each time.",
    fix: "Sort them; a changing order defeats a model's prompt cache.",
    judge: order_stable,
};

fn order_stable(judge: &mut Judge) {
    let [first, second, ..] = judge.facts.readings(ListKind::Tools) else { return };
    let Some(&page) = second.first() else { return };
    let first = names_on_first_page(first);
    let second = names_on_first_page(second);
    let has_same_tools = first.iter().collect::<HashSet<_>>() == second.iter().collect();
    if has_same_tools {
        judge.expect(first == second, || {
            Finding::labelled("order", "two lists in a row had the same tools in different orders").with_part(page)
        });
    }
}

fn names_on_first_page<'a>(pages: &[Json<'a>]) -> Vec<Cow<'a, str>> {
    let Some(page) = pages.first() else { return Vec::new() };
    page.items("tools").filter_map(|tool| tool.get_str("name")).collect()
}

const TOOL_HEADER_ANNOTATION: Rule = Rule {
    id: "tool-header-annotation",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#x-mcp-header",
    expects: "x-mcp-header is a unique header name, on a string, integer or boolean that is reached through \
              properties alone.",
    fix: "Correct or remove the annotation; clients on HTTP must drop the tool.",
    judge: header_annotation,
};

fn header_annotation(judge: &mut Judge) {
    for tool in judge.facts.tools() {
        let Some(schema) = tool.json.get("inputSchema") else { continue };
        match headers::mirrors(schema) {
            Ok(mirrors) if mirrors.is_empty() => {}
            Ok(_) => judge.mark_tested(),
            Err(_) if has_too_long_pointers(schema) => judge.cannot_judge(SCHEMA_NOT_CHECKED),
            Err(why) => judge.report(Finding::named(&tool.name, format!("in {}, {why}", quoted(&tool.name)))),
        }
    }
}

const TOOL_HEADER_NO_SECRETS: Rule = Rule {
    id: "tool-header-no-secrets",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#x-mcp-header",
    expects: "x-mcp-header is not on a password, key or token. This rule goes by the parameter's name.",
    fix: "Remove the annotation; every proxy on the way can read and log a header.",
    judge: header_no_secrets,
};

fn header_no_secrets(judge: &mut Judge) {
    for tool in judge.facts.tools() {
        for mirror in valid_mirrors(tool.json) {
            let Some(parameter) = mirror.path.last() else { continue };
            judge.expect(!is_secret_field(parameter), || {
                let subject = Subject::Parameter { tool: tool.name.to_string(), name: parameter.clone() };
                Finding::new(subject, format!("{} mirrors {}", quoted(&tool.name), quoted(parameter)))
            });
        }
    }
}

const TOOL_UNKNOWN: Rule = Rule {
    id: "tool-unknown",
    level: Level::Note,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#error-handling",
    expects: "A call of an unknown tool gets the protocol error -32602.",
    fix: "Keep isError for tools that ran and failed.",
    judge: unknown_tool,
};

fn unknown_tool(judge: &mut Judge) {
    if !judge.facts.declares(&["tools"]) {
        return;
    }
    for turn in judge.facts.requests_for_unknown("tools/call") {
        judge.expect_error(turn, "a call of an unknown tool", rpc::INVALID_PARAMS);
    }
}
