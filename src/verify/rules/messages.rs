//! What MCP puts in a message: its shape, its result type and its `_meta`.

use super::prelude::*;
use crate::{
    protocol::{
        TASKS_EXTENSION,
        shape::{self, ShapeViolation},
    },
    support::json::JsonBuf,
};

rules! {
    "message-shape", Must, ALWAYS, ANY, "schema";
    "Every result, notification and request has the fields, of the types, that its revision's schema gives it.";
    "Add or correct the field at that path.";
    |j| shapes(j, |misfit| misfit.defect.kind == DefectKind::Shape && !is_about_caching(misfit));

    "message-no-null", Must, ALWAYS, ANY, "schema";
    "No field is null where the schema wants a value or nothing.";
    "Have the serializer omit optional fields (exclude_none, omitempty, skip_serializing_if), and write an empty list as [].";
    |j| shapes(j, |misfit| misfit.defect.kind == DefectKind::NullField);

    "cache-fields", Must, STATELESS, ANY, "server/utilities/caching";
    "Discovery, lists and resource reads carry ttlMs and cacheScope.";
    "Add both; ttlMs 0 with cacheScope \"private\" is always safe.";
    |j| shapes(j, |misfit| misfit.defect.kind == DefectKind::Shape && is_about_caching(misfit));

    "result-type", Must, STATELESS, ANY, "basic#resulttype";
    "resultType is complete, or input_required for a call, read or prompt, or task where the client declared tasks.";
    "Use \"complete\" for an ordinary result.";
    |j| for (turn, result) in j.results() {
        let Some(kind) = result.get_str("resultType") else { continue };
        let is_allowed = match &*kind {
            "input_required" => matches!(&*turn.method(), "tools/call" | "resources/read" | "prompts/get"),
            "complete" => true,
            _ => turn.meta(meta::CAPABILITIES).and_then(|declared| declared.get("extensions")).is_some_and(|extensions| {
                extensions.members().any(|(name, _)| kind == "task" || name != TASKS_EXTENSION)
            }),
        };
        j.expect(is_allowed, turn.method(), turn.reply.as_ref(), || format!("{} has the resultType {}", turn.method(), quoted(&kind)));
    };

    "meta-key-format", Must, since(Jun2025), ANY, "basic#meta";
    "A key in _meta is an optional dotted prefix with a slash, then a name that starts and ends with a letter or digit.";
    "Rename the key, as in com.example/name.";
    |j| for (place, holder) in holders(j) {
        for (key, _) in holder.entries("_meta") {
            j.expect(is_meta_key(&key), &key, None, || format!("{place} has the _meta key {}", quoted(&key)));
        }
    };

    "meta-trace-context", Must, STATELESS, ANY, "basic#meta";
    "traceparent, tracestate and baggage in _meta are in their W3C formats.";
    "Let an OpenTelemetry propagator write them.";
    |j| for (place, holder) in holders(j) {
        for (key, value) in holder.entries("_meta") {
            let fits = match &*key {
                "traceparent" => is_traceparent,
                "tracestate" | "baggage" => is_list_of_pairs,
                _ => continue,
            };
            j.expect(value.as_str().is_some_and(|text| fits(&text)), &key, None, || format!("{place} has the {key} {}", preview(value.text(), 80)));
        }
    };

    "annotation-timestamp", Should, since(Jun2025), ANY, "server/resources#annotations";
    "The lastModified of a resource or of content is in ISO 8601.";
    "Write it as in 2026-01-31T09:30:00Z.";
    |j| for (place, holder) in holders(j) {
        if let Some(time) = holder.at(&["annotations", "lastModified"]).and_then(Json::as_str) {
            j.expect(is_timestamp(&time), &place, None, || format!("{place} has the lastModified {}", quoted(&time)));
        }
    };
}

/// The objects that may have a `_meta` or annotations, each with the words for its message.
fn holders<'a>(j: &Judge<'a>) -> Vec<(String, Json<'a>)> {
    let in_results = j.results().flat_map(|(turn, result)| {
        let items =
            ListKind::of_method(&turn.method()).into_iter().flat_map(move |kind| result.items(kind.words().member));
        let parts = items.chain(blocks(result)).chain(result.items("contents")).chain([result]);
        parts.map(|holder| (format!("the {} result", turn.method()), holder))
    });
    let others = j.talk.heard.iter().filter_map(|heard| Some((heard.message.method().into(), heard.message.params()?)));
    in_results.chain(others).collect()
}

/// The content of a tool's result or of a prompt.
pub(super) fn blocks(result: Json<'_>) -> impl Iterator<Item = Json<'_>> {
    result.items("content").chain(result.items("messages").filter_map(|message| message.get("content")))
}

/// A date alone and a time with no offset are ISO 8601 too, so this is wider than RFC 3339.
pub(super) fn is_timestamp(text: &str) -> bool {
    jiff::fmt::temporal::Pieces::parse(text).is_ok()
}

fn is_traceparent(text: &str) -> bool {
    let is_hex =
        |part: &str, digits| part.len() == digits && part.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'));
    let is_id = |part: &str, digits| is_hex(part, digits) && part.bytes().any(|c| c != b'0');
    let [version, trace, parent, flags, more @ ..] = &text.split('-').collect::<Vec<_>>()[..] else { return false };
    // A later version may add fields.
    let fits_version = is_hex(version, 2) && *version != "ff" && (*version != "00" || more.is_empty());
    fits_version && is_id(trace, 32) && is_id(parent, 16) && is_hex(flags, 2)
}

/// What `tracestate` and `baggage` have in common: printable `key=value` members between commas.
fn is_list_of_pairs(text: &str) -> bool {
    let is_key = |key: &str| !key.is_empty() && key.bytes().all(|c| c.is_ascii_graphic());
    let mut members = text.split(',').map(str::trim).filter(|member| !member.is_empty());
    text.is_ascii() && members.all(|member| member.split_once('=').is_some_and(|(key, _)| is_key(key.trim_end())))
}

fn is_about_caching(misfit: &ShapeViolation) -> bool {
    matches!(misfit.field, Some("ttlMs" | "cacheScope"))
}

fn shapes(j: &mut Judge, is_wanted: fn(&ShapeViolation) -> bool) {
    let revision = j.revision();
    let results = j
        .results()
        .filter(|(turn, _)| turn.method() != probe_value::METHOD)
        .map(|(turn, result)| shape::in_result(revision, &turn.method(), result, usize::MAX));
    let none = JsonBuf::of(&serde_json::json!({}));
    let others = j.talk.heard.iter().map(|heard| &heard.message).filter(|message| message.role != Role::Response);
    let others =
        others.map(|message| shape::in_params(revision, &message.method(), message.params().unwrap_or(none.view())));
    for misfits in results.chain(others) {
        j.pass();
        for ShapeViolation { defect, .. } in misfits.into_iter().filter(is_wanted) {
            // An item's position changes when another is added; its name does not.
            let unnumbered =
                defect.evidence.split('[').map(|piece| piece.trim_start_matches(|c: char| c.is_ascii_digit()));
            j.expect(false, unnumbered.collect::<Vec<_>>().join("["), None, || defect.evidence.clone());
        }
    }
}

pub(super) fn is_meta_key(key: &str) -> bool {
    let is_word = |word: &str, inside: &str| {
        let is_edge = |c: char| c.is_ascii_alphanumeric();
        word.starts_with(is_edge) && word.ends_with(is_edge) && word.chars().all(|c| is_edge(c) || inside.contains(c))
    };
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    let is_label = |label: &str| label.starts_with(|c: char| c.is_ascii_alphabetic()) && is_word(label, "-");
    prefix.is_none_or(|prefix| prefix.split('.').all(is_label)) && (name.is_empty() || is_word(name, "-_."))
}
