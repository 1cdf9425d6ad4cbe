//! The handshake, discovery and versions.

use super::{
    Level, Rule, capabilities,
    finding::Finding,
    judge::Judge,
    probe_value,
    scope::{ALL_TRANSPORTS, STATELESS, WITH_HANDSHAKE},
    subject::Subject,
    turns::{
        agreed_version, asks_for_unknown_version, error_data, has_error_status, is_answered, is_in_batch,
        is_in_unknown_version, routing_mismatch,
    },
};
use crate::{
    protocol::{
        Revision, TransportKind,
        event::Direction,
        meta, rpc,
        transcript::{ServerMessage, Turn},
        wire::Role,
    },
    support::{
        json::{Json, Kind},
        text::quoted,
    },
};

pub(super) static RULES: &[Rule] = &[
    VERSION_NOT_ECHOED,
    VERSION_KEPT,
    VERSION_NEWEST,
    VERSION_PUBLISHED,
    HANDSHAKE_NO_EARLY_REQUEST,
    PING,
    DISCOVER_LISTS_VERSION,
    SERVER_INFO,
    META_REQUIRED,
    VERSION_UNSUPPORTED,
    HANDSHAKE_REFUSAL_NAMES_VERSIONS,
    capabilities::EXTENSION_ID,
    capabilities::CAPABILITY_MISSING_ERROR,
    capabilities::CAPABILITY_SERVED,
    capabilities::CAPABILITY_DECLARED,
    capabilities::CAPABILITY_LIST_CHANGED,
];

const VERSION_NOT_ECHOED: Rule = Rule {
    id: "version-not-echoed",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#version-negotiation",
    expects: "Asked for a protocol version that it does not support, the server names one that it does.",
    fix: "Compare the requested version with a list, and otherwise answer with the newest in it.",
    judge: version_not_echoed,
};

fn version_not_echoed(judge: &mut Judge) {
    for turn in judge.server.handshakes().filter(|turn| asks_for_unknown_version(turn) && turn.reply.is_some()) {
        let is_echoed = agreed_version(turn).is_some_and(|version| version == probe_value::VERSION);
        judge.expect(!is_echoed, || {
            let message = format!("the server agreed to the version {}, which does not exist", probe_value::VERSION);
            Finding::labelled("echo", message).with_turn(turn)
        });
    }
}

const VERSION_KEPT: Rule = Rule {
    id: "version-kept",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#version-negotiation",
    expects: "Asked for a version that it supports, the server answers with that version.",
    fix: "Return the requested version whenever it is one of yours.",
    judge: version_kept,
};

fn version_kept(judge: &mut Judge) {
    for turn in judge.conversation.calls("initialize") {
        let Some(asked) = turn.param("protocolVersion").map(Json::plain) else { continue };
        let Some(agreed) = agreed_version(turn) else { continue };
        if judge.server.agreed_versions.contains(&*asked) {
            judge.expect(asked == agreed, || {
                let message = format!("it was asked for {asked}, which it offers elsewhere, and answered {agreed}");
                Finding::named(&asked, message).with_frame(turn.reply.as_ref())
            });
        }
    }
}

const VERSION_NEWEST: Rule = Rule {
    id: "version-newest",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#version-negotiation",
    expects: "Asked for a version that it does not support, the server names the newest that it does.",
    fix: "Fall back to your newest revision, not your oldest.",
    judge: version_newest,
};

fn version_newest(judge: &mut Judge) {
    for turn in judge.server.handshakes().filter(|turn| asks_for_unknown_version(turn)) {
        let Some(agreed) = agreed_version(turn).and_then(|version| handshake_revision(&version)) else { continue };
        let spoken =
            Revision::ALL.into_iter().filter(|revision| judge.server.agreed_versions.contains(revision.date()));
        let newest = spoken.filter(|revision| revision.has().handshake).max().unwrap_or(agreed);
        judge.expect(agreed == newest, || {
            let message = format!("it fell back to {agreed}, and also speaks {newest}");
            Finding::labelled("fallback", message).with_turn(turn)
        });
    }
}

const VERSION_PUBLISHED: Rule = Rule {
    id: "version-published",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#version-negotiation",
    expects: "The version in the handshake is a published revision that has a handshake.",
    fix: "Answer with one of the dated revisions up to 2025-11-25; hosts disconnect from any other.",
    judge: version_published,
};

fn version_published(judge: &mut Judge) {
    for turn in judge.conversation.calls("initialize") {
        let Some(version) = agreed_version(turn) else { continue };
        judge.expect_value(&version, handshake_revision(&version).is_some(), || {
            let message = format!("initialize was answered with {}", quoted(&version));
            Finding::named(&version, message).with_frame(turn.reply.as_ref())
        });
    }
}

fn handshake_revision(version: &str) -> Option<Revision> {
    version.parse::<Revision>().ok().filter(|revision| revision.has().handshake)
}

const HANDSHAKE_NO_EARLY_REQUEST: Rule = Rule {
    id: "handshake-no-early-request",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/lifecycle#initialization",
    expects: "Before notifications/initialized, the server sends no request but ping.",
    fix: "Wait for that notification before asking for roots or anything else.",
    judge: no_early_request,
};

fn no_early_request(judge: &mut Judge) {
    let Some(initialized) = judge.conversation.calls("notifications/initialized").next() else { return };
    judge.mark_tested();
    for ServerMessage { position, message, .. } in &judge.conversation.server_messages {
        let method = message.method();
        if *position < initialized.sent && message.role == Role::Request && method != "ping" {
            judge.report(
                Finding::named(&method, format!("{method} came before the handshake was over")).with_frame(message),
            );
        }
    }
}

const PING: Rule = Rule {
    id: "ping",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: WITH_HANDSHAKE,
    transports: ALL_TRANSPORTS,
    page: "basic/utilities/ping",
    expects: "A ping gets an empty result.",
    fix: "Answer ping with {}.",
    judge: ping,
};

fn ping(judge: &mut Judge) {
    let is_served = judge.facts.results_of("ping").next().is_some();
    for turn in judge.conversation.calls("ping") {
        if turn.reply.is_none() || has_error_status(turn) || is_in_batch(turn) {
            continue;
        }
        // Where pings are served, an error is about something else, such as a header.
        if turn.result().is_some() || !is_served {
            judge.expect_answer(turn, Subject::Label("ping"), turn.result().is_some_and(is_empty_result));
        }
    }
}

fn is_empty_result(result: Json<'_>) -> bool {
    result.is(Kind::Object) && result.members().all(|(key, _)| key == "_meta" || key == "resultType")
}

const DISCOVER_LISTS_VERSION: Rule = Rule {
    id: "discover-lists-version",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "server/discover",
    expects: "server/discover is served, and lists the version that it was served in.",
    fix: "Implement it, and put every supported revision in supportedVersions.",
    judge: discover_lists_version,
};

fn discover_lists_version(judge: &mut Judge) {
    for turn in judge.conversation.calls("server/discover") {
        let Some(asked) = turn.meta(meta::VERSION) else { continue };
        let is_plain = !is_in_unknown_version(turn) && routing_mismatch(judge.conversation, turn).is_none();
        let is_conclusive = turn.result().is_some() || turn.code() == Some(rpc::METHOD_NOT_FOUND);
        if is_plain && is_conclusive {
            let is_listed = turn
                .result()
                .is_some_and(|result| result.items("supportedVersions").any(|version| version.text() == asked.text()));
            judge.expect_answer(turn, Subject::Label("server/discover"), is_listed);
        }
    }
}

const SERVER_INFO: Rule = Rule {
    id: "server-info",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#meta",
    expects: "Every result names the server in its _meta.",
    fix: "Add io.modelcontextprotocol/serverInfo to each result's _meta.",
    judge: server_info,
};

fn server_info(judge: &mut Judge) {
    for (turn, result) in judge.facts.results() {
        judge.expect(result.at(&["_meta", meta::SERVER_INFO]).is_some(), || {
            Finding::labelled("serverInfo", format!("the {} result has no serverInfo", turn.method())).with_turn(turn)
        });
    }
}

const META_REQUIRED: Rule = Rule {
    id: "meta-required",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic#meta",
    expects: "A request whose _meta lacks the client's capabilities gets error -32602, on HTTP with 400.",
    fix: "Check the required _meta fields of every request.",
    judge: meta_required,
};

fn meta_required(judge: &mut Judge) {
    for turn in judge.facts.requests() {
        if turn.is_stateless() && turn.meta(meta::CAPABILITIES).is_none() && turn.reply.is_some() {
            let is_refused = is_bad_request(turn, rpc::INVALID_PARAMS);
            judge.expect_answer(turn, Subject::Label("a request without clientCapabilities"), is_refused);
        }
    }
}

const VERSION_UNSUPPORTED: Rule = Rule {
    id: "version-unsupported",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic/versioning#protocol-version-negotiation",
    expects: "A request in an unknown version gets error -32022 with the supported ones, on HTTP with 400.",
    fix: "Check the version of every request, and list yours in error.data.supported.",
    judge: version_unsupported,
};

fn version_unsupported(judge: &mut Judge) {
    for turn in judge.facts.requests().filter(|turn| is_answered(turn) && is_in_unknown_version(turn)) {
        let Some(turn) = decisive_attempt(judge, turn) else {
            return judge.cannot_judge("the unknown version could not be tried on a new process");
        };
        let lists_versions = error_data(turn)
            .is_some_and(|data| data.items("supported").next().is_some() && data.get("requested").is_some());
        let is_refused = is_bad_request(turn, rpc::UNSUPPORTED_VERSION);
        judge.expect_answer(turn, Subject::Label("a request in an unknown version"), is_refused && lists_versions);
    }
}

/// On stdio, the TypeScript SDK 2 takes its version from a process's first request, and refuses an unknown one only
/// there. So where such a request was served in mid-connection, the one that opened another process decides.
fn decisive_attempt<'a>(judge: &Judge<'a>, turn: &'a Turn) -> Option<&'a Turn> {
    if judge.conversation.transport != TransportKind::Stdio || turn.result().is_none() {
        return Some(turn);
    }
    let mut openings = judge.server.conversations.iter().filter_map(|conversation| conversation.turns.first());
    openings.find(|opening| is_in_unknown_version(opening) && opening.reply.is_some())
}

/// Whether it got this error, on HTTP with the status 400.
pub(super) fn is_bad_request(turn: &Turn, code: i64) -> bool {
    turn.code() == Some(code) && turn.status().is_none_or(|status| status == 400)
}

const HANDSHAKE_REFUSAL_NAMES_VERSIONS: Rule = Rule {
    id: "handshake-refusal-names-versions",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: ALL_TRANSPORTS,
    page: "basic/versioning#backward-compatibility-with-initialization-based-versions",
    expects: "A server that has no handshake names its versions when it refuses initialize.",
    fix: "Answer initialize with -32022 and the supported versions; an older client can show nothing else.",
    judge: refusal_names_versions,
};

fn refusal_names_versions(judge: &mut Judge) {
    // The refusals came on other connections, so they need judging only once.
    if judge.was_tested() {
        return;
    }
    let date = judge.revision().date();
    for turn in &judge.server.refused_handshakes {
        let names_version = turn.reply.as_ref().is_some_and(|reply| reply.json.view().text().contains(date));
        judge.expect_answer(turn, Subject::Label("initialize"), names_version);
    }
}
