//! What a server asks of its client: elicitation, sampling and roots.

use std::collections::HashSet;

use super::prelude::*;
use crate::{
    schema::{Constraints, Type},
    support::secret::is_secret_name,
};

rules! {
    "no-server-requests", Must, STATELESS, ANY, "basic/patterns/mrtr";
    "The server sends no requests of its own.";
    "Ask with an input_required result.";
    |j| {
        j.pass_if(j.has_heard());
        for request in j.server_requests() {
            j.expect(false, request.method(), Some(request), || format!("the server sent the request {}", request.method()));
        }
    };

    "server-request-id", Must, HANDSHAKE, ANY, "basic#requests";
    "The server never uses a request id twice in a session.";
    "Count them up.";
    |j| if j.talk.calls("initialize").count() == 1 {
        let mut seen = HashSet::new();
        for request in j.server_requests() {
            j.expect(seen.insert(request.id().map(Json::text)), "id", Some(request), || "the server used a request id again".to_owned());
        }
    };

    "question-capability", Must, since(Jun2025), ANY, "basic/patterns/mrtr#server-requirements-basic-workflow";
    "The server asks for elicitation and its mode, sampling and its tools, or roots only where the client declared it.";
    "Look at the client's capabilities first, and do without or fail clearly.";
    undeclared_questions;

    "question-capability-advised", Should, Nov2024..=Mar2025, ANY, "basic/lifecycle#operation";
    "The server asks for sampling or roots only where the client declared it. Later revisions make this a MUST.";
    "Look at the client's capabilities first, and do without or fail clearly.";
    undeclared_questions;

    "elicitation-form-flat", Must, since(Jun2025), ANY, "client/elicitation#requested-schema";
    "A form's fields are strings, numbers, booleans or enums.";
    "Flatten objects into fields of their own.";
    |j| for (name, field) in form_fields(j) {
        let wants = Constraints::of(Some(field));
        let is_flat = !wants.types().contains(&Type::Object) && (!wants.types().contains(&Type::Array) || !wants.element(0).choices().is_empty());
        j.expect(is_flat, &name, None, || format!("the field {} is {}", quoted(&name), wants.label()));
    };

    "elicitation-no-secrets", Hazard, since(Jun2025), ANY, "client/elicitation#user-interaction-model";
    "No form asks for a password, key or token. The specification forbids it; this rule goes by the field's name.";
    "Use URL mode for anything secret.";
    |j| for (name, _) in form_fields(j) {
        j.expect(!is_secret_field(&name), &name, None, || format!("a form has the field {}", quoted(&name)));
    };

    "elicitation-url", Must, since(Nov2025), ANY, "client/elicitation#url-mode-elicitation-requests";
    "The url of an elicitation is a valid URL.";
    "Give it whole, with its scheme and host.";
    |j| {
        let asked = questions(j).into_iter().filter_map(|(question, _)| question.get("params"));
        for url in asked.chain(url_errors(j).flat_map(listed_elicitations)).filter(|params| is_by_url(*params)).filter_map(|params| params.get_str("url")) {
            j.expect(url::Url::parse(&url).is_ok(), "url", None, || format!("an elicitation has the url {}", quoted(&url)));
        }
    };

    "elicitation-required-error", Must, Nov2025..=Nov2025, ANY, "client/elicitation#url-elicitation-required-error";
    "Error -32042 lists the elicitations that are needed, each in URL mode and with an elicitationId.";
    "Put them in error.data.elicitations, or use another code.";
    |j| for turn in url_errors(j) {
        let listed: Vec<_> = listed_elicitations(turn).collect();
        j.answered(turn, &turn.method(), !listed.is_empty() && listed.iter().all(|params| is_by_url(*params) && params.get("elicitationId").is_some()));
    };

    "sampling-tool-results", Must, since(Nov2025), ANY, "client/sampling#message-content-constraints";
    "In a sampling request, a message with tool uses is followed by one that holds their results and nothing else.";
    "Answer every tool_use with a tool_result of the same id, all in the next user message.";
    |j| for (question, _) in questions(j) {
        let mut awaited = HashSet::new();
        for message in question.get("params").into_iter().flat_map(|params| params.items("messages")) {
            let Some(content) = message.get("content") else { continue };
            let blocks: Vec<_> = if content.is(Kind::Array) { content.elements().collect() } else { vec![content] };
            let of_type = |kind| blocks.iter().filter(move |block| block.get_str("type").is_some_and(|name| name == kind));
            let results: HashSet<_> = of_type("tool_result").map(|block| block.get_str("toolUseId")).collect();
            if !results.is_empty() {
                j.expect(of_type("tool_result").count() == blocks.len(), "mixed", None, || "a message has tool results and other content".to_owned());
            }
            if !awaited.is_empty() {
                j.expect(awaited.is_subset(&results), "unanswered", None, || "a tool use has no result in the next message".to_owned());
            }
            awaited = of_type("tool_use").map(|block| block.get_str("id")).collect();
        }
    };
}

/// Most keys and tokens among parameters are a map's, a partition's or a page's.
pub(super) fn is_secret_field(name: &str) -> bool {
    const KEYS: [&str; 7] = ["api", "access", "private", "secret", "auth", "signing", "encryption"];
    const PLAIN_TOKENS: [&str; 5] = ["page", "next", "continuation", "sync", "idempotency"];
    let letters = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    match (letters.strip_suffix("key"), letters.strip_suffix("token")) {
        (Some(kind), _) => KEYS.iter().any(|secret| kind.ends_with(secret)),
        (_, Some(kind)) => !PLAIN_TOKENS.iter().any(|plain| kind.ends_with(plain)),
        _ => is_secret_name(name),
    }
}

/// Whether a capability has the part that these params need. Such parts came with 2025-11-25.
fn covers(capability: &str, offered: Json<'_>, params: Option<Json<'_>>) -> bool {
    let (param, offers) = (|key| params?.get(key), |part| offered.get(part).is_some());
    match capability {
        "elicitation" if params.is_some_and(is_by_url) => offers("url"),
        "elicitation" => offers("form") || !offers("url"),
        "sampling" => offers("tools") || param("tools").or(param("toolChoice")).is_none(),
        _ => true,
    }
}

fn undeclared_questions(j: &mut Judge) {
    for (question, declared) in questions(j) {
        let method = question.get_str("method").unwrap_or_default();
        let capability = method.split('/').next().filter(|name| ["elicitation", "sampling", "roots"].contains(name));
        let Some((capability, declared)) = capability.zip(declared) else { continue };
        let is_declared = declared.get(capability).is_some_and(|offered| {
            !j.revision().has().elicitation_modes || covers(capability, offered, question.get("params"))
        });
        j.expect(is_declared, &method, None, || {
            let part = if declared.get(capability).is_some() { " with a mode or tools" } else { "," };
            format!("the server asked for {method}{part} which the client had not declared")
        });
    }
}

/// Each question of either era, with the capabilities that the client had declared.
fn questions<'a>(j: &Judge<'a>) -> Vec<(Json<'a>, Option<Json<'a>>)> {
    let in_handshake = j.talk.calls("initialize").find_map(|turn| turn.param("capabilities"));
    let embedded = j.results().flat_map(|(turn, result)| {
        result.entries("inputRequests").map(|(_, question)| (question, turn.meta(meta::CAPABILITIES)))
    });
    j.server_requests().map(|request| (request.json.view(), in_handshake)).chain(embedded).collect()
}

fn form_fields<'a>(j: &Judge<'a>) -> Vec<(String, Json<'a>)> {
    let forms = questions(j).into_iter().filter_map(|(question, _)| question.at(&["params", "requestedSchema"]));
    forms.flat_map(|form| form.entries("properties")).map(|(name, field)| (name.into(), field)).collect()
}

fn is_by_url(params: Json<'_>) -> bool {
    params.get_str("mode").is_some_and(|mode| mode == "url")
}

fn url_errors<'a>(j: &Judge<'a>) -> impl Iterator<Item = &'a Turn> + use<'a> {
    j.requests().filter(|turn| turn.code() == Some(rpc::URL_ELICITATION_REQUIRED))
}

fn listed_elicitations(turn: &Turn) -> impl Iterator<Item = Json<'_>> {
    error_data(turn).into_iter().flat_map(|data| data.items("elicitations"))
}
