//! What MCP puts in a message: its shape, its result type and its `_meta`.

use super::{
    Level, Rule,
    facts::Facts,
    finding::Finding,
    judge::Judge,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STATELESS, since},
    subject::Subject,
};
use crate::{
    protocol::{
        Revision, TASKS_EXTENSION,
        catalogue::ListKind,
        event::Direction,
        meta,
        shape::{self, ShapeViolation},
        transcript::{ServerMessage, Turn},
        wire::{DefectKind, Role},
    },
    support::{
        json::{Json, JsonBuf},
        text::{preview, quoted},
    },
};

pub(super) static RULES: &[Rule] = &[
    MESSAGE_SHAPE,
    MESSAGE_NO_NULL,
    CACHE_FIELDS,
    RESULT_TYPE,
    META_KEY_FORMAT,
    META_TRACE_CONTEXT,
    ANNOTATION_TIMESTAMP,
];

const MESSAGE_SHAPE: Rule = Rule {
    id: "message-shape",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "schema",
    expects: "Every result, notification and request has the fields, of the types, that its revision's schema gives \
              it.",
    fix: "Add or correct the field at that path.",
    judge: message_shape,
};

fn message_shape(judge: &mut Judge) {
    mark_tested_by_any_result(judge);
    report_violations(judge, |violation| violation.defect.kind == DefectKind::Shape && !is_about_caching(violation));
}

const MESSAGE_NO_NULL: Rule = Rule {
    id: "message-no-null",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "schema",
    expects: "No field is null where the schema wants a value or nothing.",
    fix: "Have the serializer omit optional fields (exclude_none, omitempty, skip_serializing_if), and write an empty \
          list as [].",
    judge: no_null,
};

fn no_null(judge: &mut Judge) {
    mark_tested_by_any_result(judge);
    report_violations(judge, |violation| violation.defect.kind == DefectKind::NullField);
}

const CACHE_FIELDS: Rule = Rule {
    id: "cache-fields",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/utilities/caching",
    expects: "Discovery, lists and resource reads carry ttlMs and cacheScope.",
    fix: "Add both; ttlMs 0 with cacheScope \"private\" is always safe.",
    judge: cache_fields,
};

fn cache_fields(judge: &mut Judge) {
    if judge.facts.results().any(|(turn, _)| is_cacheable(&turn.method())) {
        judge.mark_tested();
    }
    report_violations(judge, |violation| violation.defect.kind == DefectKind::Shape && is_about_caching(violation));
}

fn mark_tested_by_any_result(judge: &mut Judge) {
    if judge.facts.results().next().is_some() {
        judge.mark_tested();
    }
}

fn is_cacheable(method: &str) -> bool {
    matches!(method, "server/discover" | "resources/read") || ListKind::of_method(method).is_some()
}

fn is_about_caching(violation: &ShapeViolation) -> bool {
    matches!(violation.field, Some("ttlMs" | "cacheScope"))
}

fn report_violations(judge: &mut Judge, is_covered: fn(&ShapeViolation) -> bool) {
    let revision = judge.revision();
    for (turn, result) in judge.facts.results() {
        let violations = shape::in_result(revision, &turn.method(), result, usize::MAX);
        report_in(judge, result, violations.into_iter().filter(is_covered));
    }
    let no_params = JsonBuf::of(&serde_json::json!({}));
    for ServerMessage { message, .. } in
        judge.facts.unprovoked().filter(|received| received.message.role != Role::Response)
    {
        let violations = shape::in_params(revision, &message.method(), message.params().unwrap_or(no_params.view()));
        report_in(judge, message.json.view(), violations.into_iter().filter(is_covered));
    }
}

fn report_in(judge: &mut Judge, holder: Json<'_>, violations: impl Iterator<Item = ShapeViolation>) {
    for violation in violations {
        if violation.place.difference.refused_value().is_some_and(|value| judge.is_masked(value)) {
            continue;
        }
        let finding = Finding::new(Subject::Field(violation.place), violation.defect.evidence);
        judge.report_in(holder, finding);
    }
}

const RESULT_TYPE: Rule = Rule {
    id: "result-type",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#resulttype",
    expects: "resultType is complete, or input_required for a call, read or prompt, or task where the client declared \
              tasks.",
    fix: "Use \"complete\" for an ordinary result.",
    judge: result_type,
};

fn result_type(judge: &mut Judge) {
    for (turn, result) in judge.facts.results() {
        let Some(kind) = result.get_str("resultType") else { continue };
        judge.expect_value(&kind, allows_result_type(turn, &kind), || {
            let message = format!("{} has the resultType {}", turn.method(), quoted(&kind));
            Finding::named(turn.method(), message).with_frame(turn.reply.as_ref())
        });
    }
}

fn allows_result_type(turn: &Turn, kind: &str) -> bool {
    match kind {
        "complete" => true,
        "input_required" => matches!(&*turn.method(), "tools/call" | "resources/read" | "prompts/get"),
        _ => {
            let Some(declared) = turn.meta(meta::CAPABILITIES) else { return false };
            // An extension that we do not know may define any type.
            declared.entries("extensions").any(|(name, _)| kind == "task" || name != TASKS_EXTENSION)
        }
    }
}

const META_KEY_FORMAT: Rule = Rule {
    id: "meta-key-format",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "basic#meta",
    expects: "A key in _meta is an optional dotted prefix with a slash, then a name that starts and ends with a \
              letter or digit.",
    fix: "Rename the key, as in com.example/name.",
    judge: meta_key_format,
};

fn meta_key_format(judge: &mut Judge) {
    for MetaHolder { place, json } in meta_holders(judge.facts) {
        for (key, _) in json.entries("_meta") {
            judge.expect_value(&key, is_meta_key(&key), || {
                Finding::named(&key, format!("{place} has the _meta key {}", quoted(&key))).with_part(json)
            });
        }
    }
}

pub(super) fn is_meta_key(key: &str) -> bool {
    let Some((prefix, name)) = key.split_once('/') else { return is_meta_name(key) };
    let is_label = |label: &str| label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, "-");
    prefix.split('.').all(is_label) && is_meta_name(name)
}

fn is_meta_name(name: &str) -> bool {
    name.is_empty() || is_word(name, "-_.")
}

/// Whether it is letters and digits, with the `joiners` allowed only inside.
fn is_word(word: &str, joiners: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    word.starts_with(is_edge) && word.ends_with(is_edge) && word.chars().all(|c| is_edge(c) || joiners.contains(c))
}

const META_TRACE_CONTEXT: Rule = Rule {
    id: "meta-trace-context",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#meta",
    expects: "traceparent, tracestate and baggage in _meta are in their W3C formats.",
    fix: "Let an OpenTelemetry propagator write them.",
    judge: trace_context,
};

fn trace_context(judge: &mut Judge) {
    for MetaHolder { place, json } in meta_holders(judge.facts) {
        for (key, value) in json.entries("_meta") {
            let is_valid = match &*key {
                "traceparent" => value.as_str().is_some_and(|text| is_traceparent(&text)),
                "tracestate" | "baggage" => value.as_str().is_some_and(|text| is_list_of_pairs(&text)),
                _ => continue,
            };
            judge.expect_value(value.text(), is_valid, || {
                Finding::named(&key, format!("{place} has the {key} {}", preview(value.text(), 80))).with_part(json)
            });
        }
    }
}

fn is_traceparent(text: &str) -> bool {
    let parts: Vec<&str> = text.split('-').collect();
    let [version, trace, parent, flags, more @ ..] = parts.as_slice() else { return false };
    // A later version may add fields.
    let fits_version = is_hex(version, 2) && *version != "ff" && (*version != "00" || more.is_empty());
    fits_version && is_trace_id(trace, 32) && is_trace_id(parent, 16) && is_hex(flags, 2)
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_trace_id(text: &str, digits: usize) -> bool {
    is_hex(text, digits) && text.bytes().any(|byte| byte != b'0')
}

/// What `tracestate` and `baggage` have in common: printable `key=value` members between commas.
fn is_list_of_pairs(text: &str) -> bool {
    let is_key = |key: &str| !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
    let mut members = text.split(',').map(str::trim).filter(|member| !member.is_empty());
    text.is_ascii() && members.all(|member| member.split_once('=').is_some_and(|(key, _)| is_key(key.trim_end())))
}

const ANNOTATION_TIMESTAMP: Rule = Rule {
    id: "annotation-timestamp",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: since(Revision::Jun2025),
    transports: ALL_TRANSPORTS,
    page: "server/resources#annotations",
    expects: "The lastModified of a resource or of content is in ISO 8601.",
    fix: "Write it as in 2026-01-31T09:30:00Z.",
    judge: annotation_timestamp,
};

fn annotation_timestamp(judge: &mut Judge) {
    for MetaHolder { place, json } in meta_holders(judge.facts) {
        let Some(time) = json.at(&["annotations", "lastModified"]).and_then(Json::as_str) else { continue };
        judge.expect_value(&time, is_timestamp(&time), || {
            let message = format!("{place} has the lastModified {}", quoted(&time));
            Finding::new(place, message).with_part(json)
        });
    }
}

/// A date alone and a time with no offset are ISO 8601 too, so this is wider than RFC 3339.
pub(super) fn is_timestamp(text: &str) -> bool {
    jiff::fmt::temporal::Pieces::parse(text).is_ok()
}

/// An object that has a `_meta` or annotations.
struct MetaHolder<'a> {
    /// The message that it is in.
    place: Subject,
    json: Json<'a>,
}

fn meta_holders<'a>(facts: &Facts<'a>) -> Vec<MetaHolder<'a>> {
    let mut holders = Vec::new();
    for (turn, result) in facts.results() {
        let method = turn.method();
        let mut parts = Vec::new();
        if let Some(kind) = ListKind::of_method(&method) {
            parts.extend(result.items(kind.names().member));
        }
        parts.extend(content_blocks(result));
        parts.extend(result.items("contents"));
        parts.push(result);
        parts.retain(|part| has_meta(*part));
        holders.extend(parts.into_iter().map(|json| MetaHolder { place: Subject::ResultOf(method.to_string()), json }));
    }
    for ServerMessage { message, .. } in facts.unprovoked() {
        if let Some(json) = message.params().filter(|params| has_meta(*params)) {
            holders.push(MetaHolder { place: Subject::name(message.method()), json });
        }
    }
    holders
}

fn has_meta(json: Json<'_>) -> bool {
    json.get("_meta").is_some() || json.get("annotations").is_some()
}

/// The content of a tool's result or of a prompt.
pub(super) fn content_blocks(result: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    result.items("content").chain(result.items("messages").filter_map(|message| message.get("content")))
}
