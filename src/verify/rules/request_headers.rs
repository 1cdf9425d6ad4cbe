//! How a server reads the headers of a request.

use super::{
    Level, Rule,
    facts::Facts,
    finding::Finding,
    judge::Judge,
    lifecycle::is_bad_request,
    probe_value,
    scope::{ALL_REVISIONS, STATELESS, STREAMABLE_HTTP},
    subject::Subject,
    turns::{has_header, has_probe_value, is_turned_away, outcome, routing_mismatch},
};
use crate::protocol::{
    Revision,
    catalogue::ListKind,
    event::Direction,
    headers::{self, Mismatch},
    rpc,
    transcript::Turn,
};

pub(super) const HTTP_VERSION_HEADER: Rule = Rule {
    id: "http-version-header",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: Revision::Jun2025..=Revision::Nov2025,
    transports: STREAMABLE_HTTP,
    page: "basic/transports#protocol-version-header",
    expects: "A request with an unsupported MCP-Protocol-Version header gets 400.",
    fix: "Check that header on every request after initialize.",
    judge: version_header,
};

fn version_header(judge: &mut Judge) {
    for turn in judge.conversation.turns_of_agreed_era().filter(|turn| turn.response.is_some()) {
        if has_header(turn, headers::VERSION.as_str(), probe_value::VERSION) {
            let subject = Subject::Label("a request with an unknown version header");
            judge.expect_answer(turn, subject, turn.status() == Some(400));
        }
    }
}

pub(super) const HTTP_HEADER_MISMATCH: Rule = Rule {
    id: "http-header-mismatch",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#server-validation",
    expects: "A request whose Mcp-* headers are missing or differ from its body gets 400 and error -32020.",
    fix: "Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body, since gateways act on the headers.",
    judge: routing_headers,
};

fn routing_headers(judge: &mut Judge) {
    for turn in judge.facts.requests() {
        if let Some(mismatch) = routing_mismatch(judge.conversation, turn) {
            expect_mismatch_error(judge, turn, &mismatch);
        }
    }
}

pub(super) const HTTP_PARAM_MISMATCH: Rule = Rule {
    id: "http-param-mismatch",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#server-behavior-for-custom-headers",
    expects: "A call whose Mcp-Param-* headers are missing or differ from its arguments gets 400 and error -32020.",
    fix: "Compare the header of each x-mcp-header parameter with its argument before the tool runs.",
    judge: param_headers,
};

fn param_headers(judge: &mut Judge) {
    for call in &judge.facts.calls {
        if let Some(mismatch) = call.param_mismatch() {
            expect_mismatch_error(judge, call.turn, &mismatch);
        }
    }
}

fn expect_mismatch_error(judge: &mut Judge, turn: &Turn, mismatch: &Mismatch) {
    // A gateway that refuses it owes no JSON-RPC error, and a request with no version may pass for one of 2025-03-26.
    let is_gateway = turn.reply.is_none() && matches!(turn.status(), Some(400..500));
    let lacks_version = matches!(mismatch, Mismatch::Missing(name) if name == headers::VERSION);
    if turn.response.is_none() || is_gateway || lacks_version {
        return;
    }
    // Of two versions that differ, one may be unsupported, which is as good a reason.
    let has_two_versions = matches!(mismatch, Mismatch::Wrong(name) if name == headers::VERSION);
    let is_refused = is_bad_request(turn, rpc::HEADER_MISMATCH)
        || (has_two_versions && is_bad_request(turn, rpc::UNSUPPORTED_VERSION));
    judge.expect_answer(turn, Subject::RequestWith(mismatch.into()), is_refused);
}

pub(super) const HTTP_HEADER_BASE64: Rule = Rule {
    id: "http-header-base64",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: STATELESS,
    transports: STREAMABLE_HTTP,
    page: "basic/transports/streamable-http#value-encoding",
    expects: "A header in the =?base64?…?= form is decoded before it is compared.",
    fix: "Decode Mcp-Name and Mcp-Param-* values in that form. It is only a note where no listed name needs that form.",
    judge: header_base64,
};

fn header_base64(judge: &mut Judge) {
    for turn in judge.conversation.turns_of_agreed_era().filter(|turn| turn.response.is_some() && !is_turned_away(turn))
    {
        let is_encoded = turn.header(headers::NAME.as_str()).is_some_and(|name| name.starts_with("=?base64?"));
        if is_encoded && routing_mismatch(judge.conversation, turn).is_none() {
            // The Go SDK 1.8 decodes none, which a host meets only with a name that is not plain ASCII.
            let is_minor = has_probe_value(turn) && !lists_encoded_name(judge.facts);
            let label = "a correct Mcp-Name in Base64";
            judge.expect(turn.code() != Some(rpc::HEADER_MISMATCH), || {
                Finding { is_minor, ..Finding::labelled(label, format!("{label} got {}", outcome(turn))) }
                    .with_turn(turn)
            });
        }
    }
}

fn lists_encoded_name(facts: &Facts) -> bool {
    let mut items = ListKind::ALL.into_iter().flat_map(|kind| facts.items(kind));
    items.any(|item| headers::encode(&item.name) != *item.name)
}

pub(super) const HTTP_HEADER_SPELLING: Rule = Rule {
    id: "http-header-spelling",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STREAMABLE_HTTP,
    page: "https://www.rfc-editor.org/rfc/rfc9110#name-media-type",
    expects: "Content-Type with a charset, and Accept in the other order, are taken.",
    fix: "Parse these headers, rather than compare them as strings; C# and Java clients send a charset.",
    judge: header_spelling,
};

fn header_spelling(judge: &mut Judge) {
    for turn in judge.facts.requests().filter(|turn| turn.response.is_some()) {
        let is_taken = !matches!(turn.status(), Some(400 | 406 | 415));
        if turn.header("content-type").is_some_and(|value| value.contains("charset")) {
            judge.expect_answer(turn, Subject::Label("a Content-Type with a charset"), is_taken);
        } else if turn.header("accept").is_some_and(|value| value.starts_with("text/event-stream,")) {
            judge.expect_answer(turn, Subject::Label("an Accept with text/event-stream first"), is_taken);
        }
    }
}
