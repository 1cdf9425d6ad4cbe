//! What MCP puts in a message: its shape, its result type and its `_meta`.

use super::prelude::*;
use crate::{
    json::JsonBuf,
    protocol::{
        TASKS_EXTENSION,
        shape::{self, Misfit},
    },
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
    |j| for (turn, result) in j.results() {
        let items = ListKind::of_method(&turn.method()).into_iter().flat_map(|kind| result.items(kind.words().member));
        for (key, _) in items.chain([result]).flat_map(|holder| holder.entries("_meta")) {
            j.expect(is_meta_key(&key), &key, None, || format!("the {} result has the _meta key {}", turn.method(), quoted(&key)));
        }
    };
}

fn is_about_caching(misfit: &Misfit) -> bool {
    matches!(misfit.field, Some("ttlMs" | "cacheScope"))
}

fn shapes(j: &mut Judge, is_wanted: fn(&Misfit) -> bool) {
    let revision = j.revision();
    let results = j
        .results()
        .filter(|(turn, _)| turn.method() != bait::METHOD)
        .map(|(turn, result)| shape::in_result(revision, &turn.method(), result, usize::MAX));
    let none = JsonBuf::of(&serde_json::json!({}));
    let others = j.talk.heard.iter().map(|heard| &heard.message).filter(|message| message.role != Role::Response);
    let others =
        others.map(|message| shape::in_params(revision, &message.method(), message.params().unwrap_or(none.view())));
    for misfits in results.chain(others) {
        j.pass();
        for Misfit { defect, .. } in misfits.into_iter().filter(is_wanted) {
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
