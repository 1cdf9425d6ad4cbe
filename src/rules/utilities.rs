//! Progress, logging, cancellation, subscriptions, tasks and the server's questions.

use std::collections::{HashMap, HashSet};

use super::prelude::*;
use crate::{
    protocol::asks_for_log,
    schema::{Type, Wants},
    secret::is_secret_name,
    trace::transcript::Heard,
};

const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

rules! {
    "progress-token", Must, ALWAYS, ANY, "basic/patterns/progress#behavior-requirements";
    "Progress names the token of a request that is still open.";
    "Send progress only with the client's token, and stop before the response.";
    |j| for heard in heard(j, "notifications/progress") {
        let token = heard.message.param(meta::PROGRESS_TOKEN).map(Json::text);
        let turn = heard.turn.map(|turn| &j.talk.turns[turn]).filter(|turn| turn.meta(meta::PROGRESS_TOKEN).map(Json::text) == token);
        // A task's token outlives the request, and on HTTP the GET stream races with the response.
        let may_lag = |turn: &Turn| turn.param("task").is_some() || (j.talk.transport == TransportKind::Http && j.revision().has().handshake);
        let fault = match turn {
            Some(turn) if turn.is_open_at(heard.position) || may_lag(turn) => "",
            Some(_) => "progress came after the response",
            None => "progress came with a token that no request gave",
        };
        j.expect(fault.is_empty(), fault, Some(&heard.message), || fault.to_owned());
    };

    "progress-increases", Must, ALWAYS, ANY, "basic/patterns/progress#progress-flow";
    "The progress value increases with each notification.";
    "Send a notification only when the value has grown.";
    |j| {
        let mut last = HashMap::new();
        for heard in heard(j, "notifications/progress").filter(|heard| heard.is_tied) {
            let Some(now) = heard.message.param("progress").and_then(Json::as_f64) else { continue };
            let (before, subject) = (last.insert(heard.turn, now), heard.turn.map(|turn| j.talk.turns[turn].subject()).unwrap_or_default());
            j.expect(before.is_none_or(|before| before < now), subject, Some(&heard.message), || format!("progress went from {} to {now}", before.unwrap_or_default()));
        }
    };

    "logging-invalid-level", Should, ALWAYS, ANY, "server/utilities/logging#error-handling";
    "An unknown log level gets error -32602.";
    "Check the level against the eight of RFC 5424.";
    |j| {
        let is_baited = |turn: &&Turn| turn.param("level").or(turn.meta(meta::LOG_LEVEL)).is_some_and(|level| level.plain() == bait::NAME);
        j.expect_error(j.talk.own_turns().filter(is_baited), "an unknown log level", rpc::INVALID_PARAMS);
    };

    "logging-requested", Must, STATELESS, ANY, "server/utilities/logging#per-request-log-level";
    "A log message comes only during a request that asked for its level.";
    "Log to the client only when the request's _meta has a logLevel, and only at or above it.";
    |j| for heard in heard(j, "notifications/message") {
        let allows = |turn: &Turn| turn.message.as_ref().is_some_and(|request| asks_for_log(request, &heard.message));
        let is_allowed = match heard.turn.filter(|_| heard.is_tied) {
            Some(turn) => allows(&j.talk.turns[turn]),
            None => j.talk.turns.iter().any(|turn| turn.is_open_at(heard.position) && allows(turn)),
        };
        j.expect(is_allowed, "log", Some(&heard.message), || "a log message came that no open request had asked for".to_owned());
    };

    "cancellation-own-requests", Must, ALWAYS, ANY, "basic/patterns/cancellation#behavior-requirements";
    "The server cancels only its own requests, or in 2026-07-28 a subscription.";
    "To give up on a client's request, answer it with an error.";
    |j| for cancel in heard(j, "notifications/cancelled") {
        let own = j.talk.heard.iter().map(|heard| &heard.message).filter(|message| message.role == Role::Request);
        let mut allowed = own.chain(j.talk.calls("subscriptions/listen").filter_map(|turn| turn.message.as_ref()));
        let is_allowed = cancel.message.param("requestId").is_none_or(|id| allowed.any(|request| request.loose_id() == Some(Message::loose(id))));
        j.expect(is_allowed, "cancel", Some(&cancel.message), || "the server cancelled a request that was not its own".to_owned());
    };

    "subscription-acknowledged", Must, STATELESS, ANY, "basic/patterns/subscriptions#acknowledgment";
    "A subscription's first message is its acknowledgement, and all its messages carry its id.";
    "Send notifications/subscriptions/acknowledged at once, and put the subscriptionId in every _meta.";
    |j| for (index, turn) in subscriptions(j) {
        let mut own = j.talk.heard.iter().filter(|heard| heard.turn == Some(index) || (!heard.is_tied && heard.message.method() == ACKNOWLEDGED)).peekable();
        let Some(first) = own.peek() else {
            let is_declared = ["tools", "prompts", "resources"].iter().any(|list| j.declares(&[list, "listChanged"]) == Some(true));
            if is_declared && turn.reply.is_some() {
                j.answered(turn, "listChanged is declared, and subscriptions/listen", false);
            }
            continue;
        };
        j.expect(first.message.method() == ACKNOWLEDGED, "first", Some(&first.message), || "a notification came before the acknowledgement".to_owned());
        for heard in own {
            let id = heard.message.params().and_then(|params| params.at(&["_meta", meta::SUBSCRIPTION])).map(Json::text);
            j.expect(id == turn.message.as_ref().and_then(Message::id).map(Json::text), "id", Some(&heard.message), || "a message lacks its subscriptionId".to_owned());
        }
    };

    "subscription-filter", Must, STATELESS, ANY, "basic/patterns/subscriptions#notification-filter";
    "Changes are sent and acknowledged only where a subscription asked for them.";
    "Keep each subscription's filter, and send nothing outside it.";
    |j| for heard in &j.talk.heard {
        let method = heard.message.method();
        let kinds: Vec<String> = match method.strip_prefix("notifications/").map(|name| (name, name.strip_suffix("/list_changed"))) {
            Some((_, Some(list))) => vec![format!("{list}ListChanged")],
            Some(("resources/updated", _)) => vec!["resourceSubscriptions".to_owned()],
            _ if method == ACKNOWLEDGED => heard.message.params().into_iter().flat_map(|params| params.entries("notifications")).filter(|(_, on)| is_on(*on)).map(|(kind, _)| kind.into()).collect(),
            _ => continue,
        };
        j.pass();
        for kind in kinds {
            let asks = |turn: &Turn| turn.param("notifications").and_then(|filter| filter.get(&kind)).is_some_and(is_on);
            let is_asked = subscriptions(j).any(|(index, turn)| asks(turn) && (!heard.is_tied || heard.turn == Some(index)));
            j.expect(is_asked, &kind, Some(&heard.message), || format!("{method} came, and no subscription had asked for {kind}"));
        }
    };

    "task-unknown", Must, Nov2025..=Jul2026, ANY, "https://modelcontextprotocol.io/specification/2025-11-25/basic/utilities/tasks#protocol-errors";
    "Where tasks are declared, tasks/get for an unknown id gets error -32602.";
    "Answer -32602.";
    |j| j.expect_error(j.baited("tasks/get"), "tasks/get for an unknown task", rpc::INVALID_PARAMS);

    "task-stays-ended", Must, Nov2025..=Nov2025, ANY, "basic/utilities/tasks#task-status-lifecycle";
    "A task that has completed, failed or been cancelled keeps that status.";
    "Ignore what the work reports once its task has ended.";
    |j| {
        let mut ended = HashMap::new();
        for (turn, task) in j.results().filter(|(turn, _)| matches!(&*turn.method(), "tasks/get" | "tasks/cancel")) {
            let Some(status) = task.get_str("status") else { continue };
            // Only a request that was sent after the end was reported must see it.
            let before = ended.get(&turn.subject()).filter(|(at, _)| *at < Some(turn.sent)).map(|(_, status)| status);
            j.expect(before.is_none_or(|before| *before == status), "status", turn.reply.as_ref(), || format!("a task that had ended became {}", quoted(&status)));
            if matches!(&*status, "completed" | "failed" | "cancelled") {
                ended.entry(turn.subject()).or_insert((turn.answered, status));
            }
        }
    };

    "task-result-related", Must, Nov2025..=Nov2025, ANY, "basic/utilities/tasks#related-task-metadata";
    "The result of tasks/result names its task in _meta.";
    "Add io.modelcontextprotocol/related-task, with the taskId.";
    |j| for (turn, result) in j.results_of("tasks/result") {
        let named = result.at(&["_meta", meta::RELATED_TASK, "taskId"]).map(Json::plain);
        j.expect(named == turn.param("taskId").map(Json::plain), "related-task", turn.reply.as_ref(), || "the result does not name its task".to_owned());
    };

    "no-server-requests", Must, STATELESS, ANY, "basic/patterns/mrtr";
    "The server sends no requests of its own.";
    "Ask with an input_required result.";
    |j| {
        j.forbid(j.has_heard(), &[]);
        for request in requests(j) {
            j.expect(false, request.method(), Some(request), || format!("the server sent the request {}", request.method()));
        }
    };

    "server-request-id", Must, HANDSHAKE, ANY, "basic#requests";
    "The server never uses a request id twice in a session.";
    "Count them up.";
    |j| {
        let mut seen = HashSet::new();
        for request in requests(j).filter(|_| j.talk.calls("initialize").count() == 1).collect::<Vec<_>>() {
            j.expect(seen.insert(request.id().map(Json::text)), "id", Some(request), || "the server used a request id again".to_owned());
        }
    };

    "question-capability", Must, Jun2025..=Jul2026, ANY, "basic/patterns/mrtr#server-requirements-basic-workflow";
    "The server asks for elicitation, sampling or roots only where the client declared it.";
    "Look at the client's capabilities first, and do without or fail clearly.";
    undeclared_questions;

    "question-capability-advised", Should, Nov2024..=Mar2025, ANY, "basic/lifecycle#operation";
    "The server asks for sampling or roots only where the client declared it. Later revisions make this a MUST.";
    "Look at the client's capabilities first, and do without or fail clearly.";
    undeclared_questions;

    "elicitation-form-flat", Must, Jun2025..=Jul2026, ANY, "client/elicitation#requested-schema";
    "A form's fields are strings, numbers, booleans or enums.";
    "Flatten objects into fields of their own.";
    |j| for (name, field) in form_fields(j) {
        let wants = Wants::of(Some(field));
        let is_flat = !wants.types().contains(&Type::Object) && (!wants.types().contains(&Type::Array) || !wants.element(0).choices().is_empty());
        j.expect(is_flat, &name, None, || format!("the field {} is {}", quoted(&name), wants.label()));
    };

    "elicitation-no-secrets", Hazard, Jun2025..=Jul2026, ANY, "client/elicitation#user-interaction-model";
    "No form asks for a password, key or token. The specification forbids it; this rule goes by the field's name.";
    "Use URL mode for anything secret.";
    |j| for (name, _) in form_fields(j) {
        j.expect(!is_secret_field(&name), &name, None, || format!("a form has the field {}", quoted(&name)));
    };
}

/// A bare `key` is more often a map's than a lock's.
pub(super) fn is_secret_field(name: &str) -> bool {
    name != "key" && is_secret_name(name)
}

fn undeclared_questions(j: &mut Judge) {
    for (question, declared) in questions(j) {
        let method = question.get_str("method").unwrap_or_default();
        let capability = method.split('/').next().filter(|name| ["elicitation", "sampling", "roots"].contains(name));
        let Some((capability, declared)) = capability.zip(declared) else { continue };
        let is_url = question.at(&["params", "mode"]).is_some_and(|mode| mode.plain() == "url");
        let is_declared = declared.get(capability).is_some_and(|modes| !is_url || modes.get("url").is_some());
        j.expect(is_declared, &method, None, || {
            format!("the server asked for {method}, which the client had not declared")
        });
    }
}

fn is_on(value: Json<'_>) -> bool {
    value.as_bool() == Some(true) || value.elements().next().is_some()
}

fn heard<'a>(j: &Judge<'a>, method: &'static str) -> impl Iterator<Item = &'a Heard> + use<'a> {
    j.talk.heard.iter().filter(move |heard| heard.message.method() == method)
}

fn requests<'a>(j: &Judge<'a>) -> impl Iterator<Item = &'a Message> + use<'a> {
    j.talk.heard.iter().map(|heard| &heard.message).filter(|message| message.role == Role::Request)
}

fn subscriptions<'a>(j: &Judge<'a>) -> impl Iterator<Item = (usize, &'a Turn)> + use<'a> {
    j.talk.turns.iter().enumerate().filter(|(_, turn)| turn.method() == "subscriptions/listen")
}

/// Each question of either era, with the capabilities that the client had declared.
fn questions<'a>(j: &Judge<'a>) -> Vec<(Json<'a>, Option<Json<'a>>)> {
    let in_handshake = j.talk.calls("initialize").find_map(|turn| turn.param("capabilities"));
    let embedded = j.results().flat_map(|(turn, result)| {
        result.entries("inputRequests").map(|(_, question)| (question, turn.meta(meta::CAPABILITIES)))
    });
    requests(j).map(|request| (request.json.view(), in_handshake)).chain(embedded).collect()
}

fn form_fields<'a>(j: &Judge<'a>) -> Vec<(String, Json<'a>)> {
    let forms = questions(j).into_iter().filter_map(|(question, _)| question.at(&["params", "requestedSchema"]));
    forms.flat_map(|form| form.entries("properties")).map(|(name, field)| (name.into(), field)).collect()
}
