//! The handshake, discovery, versions and capabilities.

use super::prelude::*;

/// The methods that each declared capability promises.
const PROMISES: [(&[&str], &str); 7] = [
    (&["tools"], "tools/list"),
    (&["resources"], "resources/list"),
    (&["prompts"], "prompts/list"),
    (&["resources", "subscribe"], "resources/subscribe"),
    (&["logging"], "logging/setLevel"),
    (&["completions"], "completion/complete"),
    (&["tasks", "list"], "tasks/list"),
];

rules! {
    "version-not-echoed", Must, HANDSHAKE, ANY, "basic/lifecycle#version-negotiation";
    "Asked for a protocol version that it does not support, the server names one that it does.";
    "Compare the requested version with a list, and otherwise answer with the newest in it.";
    |j| for turn in j.talk.turns.iter().filter(|turn| asked(turn).is_some_and(|version| version == probe_value::VERSION) && turn.reply.is_some()) {
        j.expect(agreed(turn).is_none_or(|version| version != probe_value::VERSION), "echo", turn.reply.as_ref(), || {
            format!("the server agreed to the version {}, which does not exist", probe_value::VERSION)
        });
    };

    "version-kept", Must, HANDSHAKE, ANY, "basic/lifecycle#version-negotiation";
    "Asked for a version that it supports, the server answers with that version.";
    "Return the requested version whenever it is one of yours.";
    |j| for turn in j.talk.calls("initialize") {
        let Some((asked, got)) = asked(turn).zip(agreed(turn)) else { continue };
        if j.all.iter().flat_map(|talk| talk.calls("initialize")).any(|other| agreed(other).as_ref() == Some(&asked)) {
            j.expect(asked == got, &asked, turn.reply.as_ref(), || format!("it was asked for {asked}, which it offers elsewhere, and answered {got}"));
        }
    };

    "version-newest", Should, HANDSHAKE, ANY, "basic/lifecycle#version-negotiation";
    "Asked for a version that it does not support, the server names the newest that it does.";
    "Fall back to your newest revision, not your oldest.";
    |j| for turn in j.talk.calls("initialize").filter(|turn| asked(turn).is_some_and(|version| version == probe_value::VERSION)) {
        let published = |turn: &Turn| agreed(turn)?.parse::<Revision>().ok().filter(|revision| revision.has().handshake);
        let newest = j.all.iter().flat_map(|talk| talk.calls("initialize")).filter_map(published).max();
        let Some((got, newest)) = published(turn).zip(newest) else { continue };
        j.expect(got == newest, "fallback", turn.reply.as_ref(), || format!("it fell back to {got}, and also speaks {newest}"));
    };

    "version-published", Hazard, HANDSHAKE, ANY, "basic/lifecycle#version-negotiation";
    "The version in the handshake is a published revision that has a handshake.";
    "Answer with one of the dated revisions up to 2025-11-25; hosts disconnect from any other.";
    |j| for (turn, version) in j.talk.calls("initialize").filter_map(|turn| Some((turn, agreed(turn).filter(|version| version != probe_value::VERSION)?))) {
        let is_known = version.parse::<Revision>().is_ok_and(|revision| revision.has().handshake);
        j.expect(is_known, &version, turn.reply.as_ref(), || format!("initialize was answered with {}", quoted(&version)));
    };

    "handshake-no-early-request", Should, HANDSHAKE, ANY, "basic/lifecycle#initialization";
    "Before notifications/initialized, the server sends no request but ping.";
    "Wait for that notification before asking for roots or anything else.";
    |j| if let Some(ready) = j.talk.calls("notifications/initialized").next() {
        j.pass();
        for heard in j.talk.heard.iter().filter(|heard| heard.position < ready.sent && heard.message.role == Role::Request) {
            let method = heard.message.method();
            j.expect(method == "ping", &method, Some(&heard.message), || format!("{method} came before the handshake was over"));
        }
    };

    "ping", Must, HANDSHAKE, ANY, "basic/utilities/ping";
    "A ping gets an empty result.";
    "Answer ping with {}.";
    |j| {
        // Where pings are served, a refusal is about something else, such as a header.
        let is_served = j.results_of("ping").next().is_some();
        let is_plain = |turn: &&Turn| turn.status() < Some(400) && turn.frame.as_ref().is_some_and(|frame| !frame.is_batch);
        for turn in j.talk.calls("ping").filter(is_plain).filter(|turn| turn.result().is_some() || (turn.reply.is_some() && !is_served)) {
            j.answered(turn, "ping", turn.result().is_some_and(|result| result.is(Kind::Object) && result.members().all(|(key, _)| key == "_meta" || key == "resultType")));
        }
    };

    "discover-lists-version", Must, STATELESS, ANY, "server/discover";
    "server/discover is served, and lists the version that it was served in.";
    "Implement it, and put every supported revision in supportedVersions.";
    |j| for turn in j.talk.calls("server/discover").filter(|turn| turn.result().is_some() || turn.code() == Some(rpc::METHOD_NOT_FOUND)) {
        if turn.meta(meta::VERSION).is_some_and(|version| version.plain() != probe_value::VERSION) && super::http::mismatch(j.talk, turn).is_none() {
            let lists = |result: Json| result.items("supportedVersions").any(|version| Some(version.text()) == turn.meta(meta::VERSION).map(Json::text));
            j.answered(turn, "server/discover", turn.result().is_some_and(lists));
        }
    };

    "server-info", Should, STATELESS, ANY, "basic#meta";
    "Every result names the server in its _meta.";
    "Add io.modelcontextprotocol/serverInfo to each result's _meta.";
    |j| for (turn, result) in j.results() {
        j.expect(result.at(&["_meta", meta::SERVER_INFO]).is_some(), "serverInfo", None, || format!("the {} result has no serverInfo", turn.method()));
    };

    "meta-required", Must, STATELESS, ANY, "basic#meta";
    "A request whose _meta lacks the client's capabilities gets error -32602, on HTTP with 400.";
    "Check the required _meta fields of every request.";
    |j| for turn in j.requests().filter(|turn| turn.is_stateless() && turn.meta(meta::CAPABILITIES).is_none() && turn.reply.is_some()) {
        j.answered(turn, "a request without clientCapabilities", turn.code() == Some(rpc::INVALID_PARAMS) && turn.status().is_none_or(|status| status == 400));
    };

    "version-unsupported", Must, STATELESS, ANY, "basic/versioning#protocol-version-negotiation";
    "A request in an unknown version gets error -32022 with the supported ones, on HTTP with 400.";
    "Check the version of every request, and list yours in error.data.supported.";
    |j| for turn in j.requests().filter(|turn| is_answered(turn) && turn.meta(meta::VERSION).is_some_and(|version| version.plain() == probe_value::VERSION)) {
        let lists = error_data(turn).is_some_and(|data| data.items("supported").next().is_some() && data.get("requested").is_some());
        j.answered(turn, "a request in an unknown version", turn.code() == Some(rpc::UNSUPPORTED_VERSION) && lists && turn.status().is_none_or(|status| status == 400));
    };

    "handshake-refusal-names-versions", Should, STATELESS, ANY, "basic/versioning#backward-compatibility-with-initialization-based-versions";
    "A server that has no handshake names its versions when it refuses initialize.";
    "Answer initialize with -32022 and the supported versions; an older client can show nothing else.";
    |j| for turn in j.all.iter().filter(|talk| talk.revision.is_none()).flat_map(|talk| &talk.turns).filter(|turn| turn.method() == "initialize" && turn.code().is_some()) {
        j.answered(turn, "initialize", turn.reply.as_ref().is_some_and(|reply| reply.json.view().text().contains(j.revision().date())));
    };

    "extension-id", Must, STATELESS, ANY, "basic/versioning#extension-negotiation";
    "An extension's identifier is a _meta key with a prefix.";
    "Name it as in com.example/feature.";
    |j| for (name, _) in j.talk.greeting().and_then(|greeting| greeting.get("capabilities")).into_iter().flat_map(|all| all.entries("extensions")) {
        j.expect(name.contains('/') && super::messages::is_meta_key(&name), &name, None, || format!("an extension is named {}", quoted(&name)));
    };

    "capability-missing-error", Must, STATELESS, ANY, "basic#meta";
    "Error -32021 lists the capabilities that the client lacks, and on HTTP comes with 400.";
    "Put them in error.data.requiredCapabilities.";
    |j| for turn in j.talk.own_turns().filter(|turn| turn.code() == Some(rpc::MISSING_CAPABILITY)) {
        let lists = error_data(turn).and_then(|data| data.get("requiredCapabilities")).is_some();
        // A stream's status was sent before the error was known.
        let is_stream = turn.response.as_ref().is_some_and(|head| head.is_event_stream());
        j.answered(turn, &turn.method(), lists && (is_stream || turn.status().is_none_or(|status| status == 400)));
    };

    "capability-served", Must, ALWAYS, ANY, "server/tools#capabilities";
    "Each declared capability is served.";
    "Implement the method, or take the capability out.";
    |j| for (capability, method) in PROMISES.into_iter().filter(|(capability, _)| j.declares(capability) == Some(true)).collect::<Vec<_>>() {
        // Only the first of each is plain; later ones may be provocations.
        let Some(turn) = j.talk.calls(method).next().filter(|turn| is_answered(turn)) else { continue };
        let is_served = if method.ends_with("/list") { turn.result().is_some() } else { turn.code() != Some(rpc::METHOD_NOT_FOUND) };
        j.answered(turn, &format!("{} is declared, and {method}", capability.join(".")), is_served);
    };

    "capability-declared", Must, ALWAYS, ANY, "server/tools#capabilities";
    "A server that has tools, resources or prompts, or sends log messages, declares that capability.";
    "Add the capability; hosts never ask for what is not declared.";
    |j| {
        let listed = ListKind::ALL.into_iter().filter(|kind| !j.items(*kind).is_empty()).map(|kind| kind.words().capability);
        let logs = j.heard("notifications/message").next().is_some();
        for capability in listed.chain(logs.then_some("logging")).collect::<Vec<_>>() {
            let Some(is_declared) = j.declares(&[capability]) else { return };
            j.expect(is_declared, capability, None, || format!("the server has {capability} and does not declare it"));
        }
    };

    "capability-list-changed", Should, ALWAYS, ANY, "server/tools#capabilities";
    "A list_changed notification comes only from a server that declares listChanged for that list.";
    "Set listChanged to true in that capability.";
    |j| for heard in &j.talk.heard {
        let Some(kind) = ListKind::ALL.into_iter().find(|kind| kind.is_changed_by(&heard.message.method())) else { continue };
        let capability = kind.words().capability;
        let Some(is_declared) = j.declares(&[capability, "listChanged"]) else { return };
        j.expect(is_declared, capability, Some(&heard.message), || format!("{capability}.listChanged is not declared"));
    };
}

fn asked(turn: &Turn) -> Option<String> {
    Some(turn.param("protocolVersion").filter(|_| turn.method() == "initialize")?.plain().into())
}

fn agreed(turn: &Turn) -> Option<String> {
    Some(turn.result()?.get("protocolVersion")?.plain().into())
}
