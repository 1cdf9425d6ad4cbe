//! HTTP statuses, headers and sessions.

use std::borrow::Cow;

use super::{
    calls::{Call, calls},
    prelude::*,
};
use crate::protocol::{
    headers::{self, Mismatch},
    transcript::Conversation,
};

/// Fewer characters cannot hold enough randomness to resist guessing.
const MIN_SAFE_ID: usize = 16;

rules! {
    "http-origin", Must, ALWAYS, WEB, "basic/transports/streamable-http#security-&-endpoint";
    "A request with a foreign Origin is refused, on Streamable HTTP from 2025-11-25 with 403.";
    "Compare Origin with a list of allowed ones; otherwise any web page can reach a local server by DNS rebinding.";
    |j| for turn in j.talk.own_turns().filter(|turn| turn.header("origin").is_some_and(|origin| origin == probe_value::ORIGIN)) {
        let Some(status) = turn.status().filter(|_| !invites_any_origin(turn)) else { continue };
        let wants_403 = j.revision() >= Nov2025 && j.talk.transport == TransportKind::Http;
        j.answered(turn, "a request with a foreign Origin", if wants_403 { status == 403 } else { status >= 400 });
    };

    "http-notification-202", Must, ALWAYS, HTTP, "basic/transports/streamable-http#sending-messages";
    "An accepted notification or response gets 202 with no body.";
    "Answer 202 Accepted, with nothing in it.";
    |j| for turn in j.talk.own_turns().filter(|turn| needs_no_reply(turn) && matches!(turn.status(), Some(200..300))) {
        let has_body = turn.body.is_some() || turn.reply.is_some();
        j.expect(turn.status() == Some(202) && !has_body, "notification", None, || format!("a notification got {}{}", outcome(turn), if has_body { " with a body" } else { "" }));
    };

    "http-content-type", Must, ALWAYS, HTTP, "basic/transports/streamable-http#sending-messages";
    "A request is answered as application/json or text/event-stream, with its result under a 2xx status.";
    "Label the reply as what it is, and send it in the POST's own response.";
    |j| j.forbid(&[DefectKind::ContentType, DefectKind::ReplyStatus]);

    "http-get", Must, HANDSHAKE, HTTP, "basic/transports#listening-for-messages-from-the-server";
    "A GET opens an event stream, or gets 405.";
    "Answer 405 if there is no stream to offer; other statuses send some hosts into a reconnect loop.";
    |j| if let Some(turn) = j.talk.own_turns().find(|turn| is_proper_get(j, turn) && turn.response.is_some()) {
        j.answered(turn, "a GET", turn.status() == Some(405) || turn.response.as_ref().is_some_and(|head| head.status.is_success() && head.is_event_stream()));
    };

    "http-session-id", Must, HANDSHAKE, HTTP, "basic/transports#session-management";
    "A session id has only visible ASCII characters.";
    "Use a UUID or another token without spaces.";
    |j| for id in session_ids(j) {
        j.expect(!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_graphic()), "characters", None, || format!("the session id is {}", quoted(&id)));
    };

    "http-session-id-secure", Should, HANDSHAKE, HTTP, "basic/transports#session-management";
    "Session ids are unique, and too long to guess.";
    "Draw each one from a secure random source, as a version 4 UUID is.";
    |j| for id in session_ids(j) {
        let twins = j.all.iter().flat_map(|talk| talk.calls("initialize")).filter(|turn| issued(turn).is_some_and(|other| other == id));
        let is_repeated = twins.count() > 1;
        j.expect(id.len() >= MIN_SAFE_ID && !is_repeated, "guessable", None, || format!("the session id {} is short, or was issued twice", quoted(&id)));
    };

    "http-session-required", Should, HANDSHAKE, HTTP, "basic/transports#session-management";
    "A request that lacks a required session id gets 400.";
    "Answer 400 for a missing id, and keep 404 for one that has ended.";
    |j| if !session_ids(j).is_empty() {
        for turn in j.talk.calls("ping").filter(|turn| session(turn).is_none() && turn.response.is_some()) {
            j.answered(turn, "a request with no session id", matches!(turn.status(), Some(200..300 | 400)));
        }
    };

    "http-session-delete", Hazard, HANDSHAKE, HTTP, "basic/transports#session-management";
    "A DELETE of the session succeeds, or gets 405.";
    "End the session, or answer 405 if clients may not; some report any other status as a failure to close.";
    |j| if let Some(turn) = j.talk.own_turns().find(|turn| ends_session(turn) && turn.response.is_some()) {
        j.answered(turn, "a DELETE of the session", matches!(turn.status(), Some(200..300 | 405)));
    };

    "http-session-ended", Must, HANDSHAKE, HTTP, "basic/transports#session-management";
    "A request in a session that has ended gets 404.";
    "Answer 404 for any unknown session id; hosts start a new session on nothing else.";
    |j| for deleted in j.talk.own_turns().filter(|turn| ends_session(turn) && matches!(turn.status(), Some(200..300))) {
        let reuses = |turn: &&Turn| turn.sent > deleted.sent && turn.is_request() && turn.response.is_some() && session(turn) == session(deleted);
        j.talk.own_turns().filter(reuses).for_each(|turn| j.answered(turn, "a request in a deleted session", turn.status() == Some(404)));
    };

    "http-version-header", Must, Jun2025..=Nov2025, HTTP, "basic/transports#protocol-version-header";
    "A request with an unsupported MCP-Protocol-Version header gets 400.";
    "Check that header on every request after initialize.";
    |j| for turn in j.talk.own_turns().filter(|turn| turn.header(headers::VERSION.as_str()).is_some_and(|version| version == probe_value::VERSION) && turn.response.is_some()) {
        j.answered(turn, "a request with an unknown version header", turn.status() == Some(400));
    };

    "http-header-mismatch", Must, STATELESS, HTTP, "basic/transports/streamable-http#server-validation";
    "A request whose Mcp-* headers are missing or differ from its body gets 400 and error -32020.";
    "Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body, since gateways act on the headers.";
    |j| for turn in j.requests() {
        mismatch(j.talk, turn).into_iter().for_each(|fault| refuses_mismatch(j, turn, &fault));
    };

    "http-param-mismatch", Must, STATELESS, HTTP, "basic/transports/streamable-http#server-behavior-for-custom-headers";
    "A call whose Mcp-Param-* headers are missing or differ from its arguments gets 400 and error -32020.";
    "Compare the header of each x-mcp-header parameter with its argument before the tool runs.";
    |j| for call in calls(j) {
        param_mismatch(&call).into_iter().for_each(|fault| refuses_mismatch(j, call.turn, &fault));
    };

    "http-header-base64", Must, STATELESS, HTTP, "basic/transports/streamable-http#value-encoding";
    "A header in the =?base64?…?= form is decoded before it is compared.";
    "Decode Mcp-Name and Mcp-Param-* values in that form.";
    |j| for turn in j.talk.own_turns().filter(|turn| turn.response.is_some() && turn.header(headers::NAME.as_str()).is_some_and(|name| name.starts_with("=?base64?"))) {
        if mismatch(j.talk, turn).is_none() {
            j.answered(turn, "a correct Mcp-Name in Base64", turn.code() != Some(rpc::HEADER_MISMATCH));
        }
    };

    "http-unknown-method-404", Must, STATELESS, HTTP, "basic/transports/streamable-http#protocol-version-header";
    "An unknown method gets 404 with error -32601.";
    "Send that error under the status 404.";
    |j| for turn in j.talk.calls(probe_value::METHOD).filter(|turn| turn.response.is_some()) {
        j.answered(turn, "an unknown method", turn.status() == Some(404) && turn.code() == Some(rpc::METHOD_NOT_FOUND));
    };

    "http-no-session-traffic", Should, STATELESS, HTTP, "basic/transports/streamable-http#earlier-streamable-http-revisions";
    "A server with no handshake answers GET and DELETE with 405, and issues no session id.";
    "Route only POST to the endpoint.";
    |j| if j.all.iter().all(|talk| talk.revision.is_none_or(|revision| !revision.has().handshake)) {
        for turn in j.talk.own_turns().filter(|turn| turn.response.is_some()) {
            j.expect(issued(turn).is_none(), "session", None, || "a response carries Mcp-Session-Id".to_owned());
            for method in ["GET", "DELETE"].into_iter().filter(|method| turn.is_http(method)) {
                j.answered(turn, &format!("a {method}"), turn.status() == Some(405));
            }
        }
    };

    "http-header-spelling", Hazard, ALWAYS, HTTP, "https://www.rfc-editor.org/rfc/rfc9110#name-media-type";
    "Content-Type with a charset, and Accept in the other order, are taken.";
    "Parse these headers, rather than compare them as strings; C# and Java clients send a charset.";
    |j| for turn in j.requests().filter(|turn| turn.response.is_some()) {
        let is_taken = !matches!(turn.status(), Some(400 | 406 | 415));
        if turn.header("content-type").is_some_and(|value| value.contains("charset")) {
            j.answered(turn, "a Content-Type with a charset", is_taken);
        } else if turn.header("accept").is_some_and(|value| value.starts_with("text/event-stream,")) {
            j.answered(turn, "an Accept with text/event-stream first", is_taken);
        }
    };

    "http-cors-session", Hazard, HANDSHAKE, HTTP, "https://fetch.spec.whatwg.org/#http-access-control-expose-headers";
    "A server that allows other origins and uses sessions exposes Mcp-Session-Id.";
    "Add Mcp-Session-Id to Access-Control-Expose-Headers; a client in a browser cannot read it otherwise.";
    |j| if !session_ids(j).is_empty() {
        for turn in j.talk.own_turns().filter(|turn| turn.is_http("POST") && turn.status() == Some(200) && turn.response_header("access-control-allow-origin").is_some()) {
            let exposed = response_list(turn, "access-control-expose-headers").to_lowercase();
            j.expect(exposed.contains(headers::SESSION.as_str()) || exposed.contains('*'), "cors", None, || "CORS is on, and Mcp-Session-Id is not exposed".to_owned());
        }
    };

    "http-no-redirect", Hazard, ALWAYS, WEB, "basic/transports/streamable-http";
    "The endpoint answers at the URL that was given.";
    "Serve the path with and without its trailing slash, or publish the final URL; some hosts do not follow redirects.";
    |j| {
        j.pass_if(j.has_heard());
        if let Some((_, defect, _)) = j.talk.defects.iter().find(|(_, defect, _)| defect.kind == DefectKind::Redirect) {
            j.expect(false, "redirect", None, || defect.evidence.clone());
        }
    };

    "http-no-unasked-compression", Hazard, ALWAYS, HTTP, "https://www.rfc-editor.org/rfc/rfc9110#name-accept-encoding";
    "A reply is compressed only for a client that accepts it.";
    "Honour Accept-Encoding, and never compress event streams.";
    |j| j.forbid(&[DefectKind::Compressed]);

    "http-current-transport", Should, ALWAYS, WEB, "basic/transports/streamable-http#backward-compatibility";
    "The URL speaks Streamable HTTP, not the deprecated HTTP+SSE.";
    "Add a Streamable HTTP endpoint and publish its URL; some hosts have dropped the old transport.";
    |j| if j.has_heard() && j.talk.revision.is_some() {
        j.expect(j.talk.transport == TransportKind::Http, "transport", None, || "this URL speaks HTTP+SSE".to_owned());
    };
}

/// Whether a POST has messages, and no request among them.
fn needs_no_reply(turn: &Turn) -> bool {
    let mut messages = turn.frame.iter().flat_map(|frame| &frame.messages);
    turn.message.is_some() && messages.all(|message| message.role != Role::Request)
}

/// Which origins are valid is the server's choice, and a public one may allow them all. Rebinding needs a private one.
fn invites_any_origin(turn: &Turn) -> bool {
    let is_public = turn.request.as_ref().is_some_and(|head| {
        head.url.scheme() == "https" && head.url.domain().is_some_and(|name| !name.ends_with("localhost"))
    });
    is_public && turn.response_header("access-control-allow-origin").is_some()
}

/// All the values of a response header that may be repeated, as one list.
pub(super) fn response_list(turn: &Turn, name: &str) -> String {
    let values = turn.response.iter().flat_map(|head| head.headers.get_all(name));
    values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect::<Vec<_>>().join(", ")
}

/// The session that a response names.
pub(super) fn issued(turn: &Turn) -> Option<Cow<'_, str>> {
    turn.response_header(headers::SESSION.as_str())
}

/// Whether a GET asks for a new stream as it must, so that a refusal is not the client's own doing.
fn is_proper_get(j: &Judge, turn: &Turn) -> bool {
    let accepts = turn.header("accept").is_some_and(|types| types.contains(crate::protocol::wire::EVENT_STREAM));
    let is_placed = session(turn).is_some() || session_ids(j).is_empty();
    turn.is_http("GET") && accepts && is_placed && turn.header(headers::LAST_EVENT_ID.as_str()).is_none()
}

fn ends_session(turn: &Turn) -> bool {
    turn.is_http("DELETE") && session(turn).is_some()
}

fn session_ids(j: &Judge) -> Vec<String> {
    j.talk
        .calls("initialize")
        .filter(|turn| turn.result().is_some())
        .filter_map(|turn| Some(issued(turn)?.into()))
        .collect()
}

/// How the routing headers of a stateless request differ from its body, if they do.
pub(super) fn mismatch(talk: &Conversation, turn: &Turn) -> Option<Mismatch> {
    let message = turn
        .message
        .as_ref()
        .filter(|_| talk.transport == TransportKind::Http && turn.is_request() && turn.is_stateless())?;
    headers::mismatch(headers::routing(message), &turn.request.as_ref()?.headers)
}

/// The same for the arguments that a call's tool wants mirrored. A probe never gets them wrong, as the tool might run.
pub(super) fn param_mismatch(call: &Call) -> Option<Mismatch> {
    let mirrors = headers::mirrors(call.tool?.get("inputSchema")?).ok()?;
    let arguments = call.turn.param("arguments").filter(|_| call.turn.is_stateless())?;
    headers::mismatch(headers::mirrored(&mirrors, arguments), &call.turn.request.as_ref()?.headers)
}

fn refuses_mismatch(j: &mut Judge, turn: &Turn, fault: &Mismatch) {
    // A gateway that refuses it owes no JSON-RPC error, and a request with no version may pass for one of 2025-03-26.
    let is_gateway = turn.reply.is_none() && matches!(turn.status(), Some(400..500));
    if turn.response.is_none() || is_gateway || matches!(fault, Mismatch::Missing(name) if name == headers::VERSION) {
        return;
    }
    // Of two versions that differ, one may be unsupported, which is as good a reason.
    let is_excused = matches!(fault, Mismatch::Wrong(name) if name == headers::VERSION)
        && turn.code() == Some(rpc::UNSUPPORTED_VERSION);
    let is_named = is_excused || turn.code() == Some(rpc::HEADER_MISMATCH);
    j.answered(turn, &format!("a request with {fault}"), turn.status() == Some(400) && is_named);
}
