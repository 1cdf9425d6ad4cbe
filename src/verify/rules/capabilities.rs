//! What a server declares, against what it does.

use super::{
    Level, Rule,
    finding::Finding,
    judge::Judge,
    lifecycle::is_bad_request,
    messages::is_meta_key,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STATELESS},
    subject::Subject,
    turns::{error_data, is_answered, opens_stream},
};
use crate::{
    protocol::{catalogue::ListKind, event::Direction, rpc, transcript::ServerMessage},
    support::{json::Json, text::quoted},
};

pub(super) const EXTENSION_ID: Rule = Rule {
    id: "extension-id",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic/versioning#extension-negotiation",
    expects: "An extension's identifier is a _meta key with a prefix.",
    fix: "Name it as in com.example/feature.",
    judge: extension_id,
};

fn extension_id(judge: &mut Judge) {
    let Some(capabilities) = judge.facts.introduction.and_then(|result| result.get("capabilities")) else { return };
    for (name, _) in capabilities.entries("extensions") {
        judge.expect_value(&name, name.contains('/') && is_meta_key(&name), || {
            Finding::named(&name, format!("an extension is named {}", quoted(&name))).with_part(capabilities)
        });
    }
}

pub(super) const CAPABILITY_MISSING_ERROR: Rule = Rule {
    id: "capability-missing-error",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#meta",
    expects: "Error -32021 lists the capabilities that the client lacks, and on HTTP comes with 400.",
    fix: "Put them in error.data.requiredCapabilities.",
    judge: missing_capability_error,
};

fn missing_capability_error(judge: &mut Judge) {
    for turn in judge.conversation.turns_of_agreed_era().filter(|turn| turn.code() == Some(rpc::MISSING_CAPABILITY)) {
        let lists_them = error_data(turn).and_then(|data| data.get("requiredCapabilities")).is_some();
        // A stream's status was sent before the error was known.
        let has_right_status = opens_stream(turn) || is_bad_request(turn, rpc::MISSING_CAPABILITY);
        judge.expect_answer(turn, Subject::name(turn.method()), lists_them && has_right_status);
    }
}

/// A method that a capability promises.
struct Promise {
    capability: &'static [&'static str],
    method: &'static str,
    label: &'static str,
}

const PROMISES: [Promise; 7] = [
    Promise { capability: &["tools"], method: "tools/list", label: "tools is declared, and tools/list" },
    Promise {
        capability: &["resources"],
        method: "resources/list",
        label: "resources is declared, and resources/list",
    },
    Promise { capability: &["prompts"], method: "prompts/list", label: "prompts is declared, and prompts/list" },
    Promise {
        capability: &["resources", "subscribe"],
        method: "resources/subscribe",
        label: "resources.subscribe is declared, and resources/subscribe",
    },
    Promise {
        capability: &["logging"],
        method: "logging/setLevel",
        label: "logging is declared, and logging/setLevel",
    },
    Promise {
        capability: &["completions"],
        method: "completion/complete",
        label: "completions is declared, and completion/complete",
    },
    Promise { capability: &["tasks", "list"], method: "tasks/list", label: "tasks.list is declared, and tasks/list" },
];

pub(super) const CAPABILITY_SERVED: Rule = Rule {
    id: "capability-served",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#capabilities",
    expects: "Each declared capability is served.",
    fix: "Implement the method, or take the capability out.",
    judge: capability_served,
};

fn capability_served(judge: &mut Judge) {
    for Promise { capability, method, label } in PROMISES {
        // Only the first of each is plain; later ones may be provocations.
        let Some(turn) = judge.conversation.calls(method).next() else { continue };
        if !judge.facts.declares(capability) || !is_answered(turn) {
            continue;
        }
        let is_list = method.ends_with("/list");
        let is_served = if is_list { turn.result().is_some() } else { turn.code() != Some(rpc::METHOD_NOT_FOUND) };
        judge.expect_answer(turn, Subject::Label(label), is_served);
    }
}

pub(super) const CAPABILITY_DECLARED: Rule = Rule {
    id: "capability-declared",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#capabilities",
    expects: "A server that has tools, resources or prompts, or sends log messages, declares that capability.",
    fix: "Add the capability; hosts never ask for what is not declared.",
    judge: capability_declared,
};

fn capability_declared(judge: &mut Judge) {
    let facts = judge.facts;
    if facts.introduction.is_none() {
        return;
    }
    for kind in ListKind::ALL {
        if let Some(item) = facts.items(kind).first() {
            expect_declared(judge, kind.names().capability, item.json);
        }
    }
    if let Some(log) = facts.received("notifications/message").next() {
        expect_declared(judge, "logging", log.message.json.view());
    }
}

fn expect_declared(judge: &mut Judge, capability: &str, sign_of_use: Json<'_>) {
    judge.expect(judge.facts.declares(&[capability]), || {
        Finding::named(capability, format!("the server has {capability} and does not declare it"))
            .with_part(sign_of_use)
    });
}

pub(super) const CAPABILITY_LIST_CHANGED: Rule = Rule {
    id: "capability-list-changed",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#capabilities",
    expects: "A list_changed notification comes only from a server that declares listChanged for that list.",
    fix: "Set listChanged to true in that capability.",
    judge: list_changed_declared,
};

fn list_changed_declared(judge: &mut Judge) {
    if judge.facts.introduction.is_none() {
        return;
    }
    for ServerMessage { message, .. } in judge.facts.unprovoked() {
        let Some(kind) = ListKind::ALL.into_iter().find(|kind| kind.is_changed_by(&message.method())) else { continue };
        let capability = kind.names().capability;
        judge.expect(judge.facts.declares(&[capability, "listChanged"]), || {
            Finding::named(capability, format!("{capability}.listChanged is not declared")).with_frame(message)
        });
    }
}
