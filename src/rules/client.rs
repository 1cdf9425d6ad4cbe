//! What a recording can show a client getting wrong.

use std::collections::HashMap;

use super::prelude::*;

rules! {
    side: Direction::ToServer;

    "client-framing", Must, ALWAYS, ANY, "basic/transports";
    "The client sends only valid JSON-RPC in UTF-8, on stdio one message a line.";
    "Write each message with a JSON library, compactly, and nothing else.";
    |j| {
        use DefectKind::*;
        j.forbid_where(!j.talk.turns.is_empty(), &[StrayOutput, StrayEvent, Malformed, ByteOrderMark, InvalidUtf8, SplitMessage, JoinedMessages, ContentLength, Envelope]);
    };

    "client-handshake", Must, HANDSHAKE, ANY, "basic/lifecycle#initialization";
    "The client opens with a complete initialize, and sends notifications/initialized before other requests.";
    "Send initialize with protocolVersion, capabilities and clientInfo; after its result, send the notification.";
    |j| if let Some(hello) = j.talk.turns.iter().find(|turn| turn.method() == "initialize") {
        for key in ["protocolVersion", "capabilities", "clientInfo"] {
            j.expect(hello.param(key).is_some(), key, hello.message.as_ref(), || format!("initialize lacks {key}"));
        }
        let ready = j.talk.calls("notifications/initialized").next().map_or(usize::MAX, |turn| turn.sent);
        let early = j.talk.own_turns().find(|turn| turn.is_request() && turn.sent < ready && !matches!(&*turn.method(), "initialize" | "ping"));
        j.expect(early.is_none(), "order", early.and_then(|turn| turn.message.as_ref()), || "a request came before notifications/initialized".to_owned());
    };

    "client-request-id", Must, ALWAYS, ANY, "basic#requests";
    "The client does not use an id again in a session, or in 2026-07-28 while its request is open.";
    "Count them up.";
    // Without a session, HTTP does not show whose request each is.
    |j| if j.revision().has().handshake || j.talk.transport == TransportKind::Stdio {
        let mut earlier: HashMap<_, &Turn> = HashMap::new();
        for turn in j.requests() {
            let twin = earlier.insert((turn.header("mcp-session-id"), turn.message.as_ref().and_then(Message::id).map(Json::text)), turn);
            let is_clash = twin.is_some_and(|twin| twin.status() < Some(300) && (j.revision().has().handshake || twin.is_open_at(turn.sent)));
            j.expect(!is_clash || turn.method() == "initialize", "id", turn.message.as_ref(), || "a request id was used again".to_owned());
        }
    };

    "client-meta", Must, STATELESS, ANY, "basic#meta";
    "Each request's _meta has the protocol version and the client's capabilities.";
    "Add both to every request.";
    |j| for turn in j.requests() {
        let is_whole = turn.is_stateless() && turn.meta(meta::CAPABILITIES).is_some();
        j.expect(is_whole, turn.method(), turn.message.as_ref(), || format!("{} lacks a required _meta field", turn.method()));
    };

    "client-accept", Must, ALWAYS, HTTP, "basic/transports/streamable-http#sending-messages";
    "Each POST accepts both application/json and text/event-stream.";
    "Send Accept: application/json, text/event-stream.";
    |j| for turn in j.talk.turns.iter().filter(|turn| turn.is_http("POST") && turn.message.is_some()) {
        let accept = turn.header("accept").unwrap_or_default();
        j.expect(accept.contains("application/json") && accept.contains("text/event-stream"), "accept", None, || format!("a POST has Accept: {}", quoted(&accept)));
    };

    "client-headers", Must, ALWAYS, HTTP, "basic/transports/streamable-http#request-metadata";
    "Each request has the session id, version header and routing headers that its revision wants.";
    "Send Mcp-Session-Id once one is issued, MCP-Protocol-Version from 2025-06-18, and Mcp-Method and Mcp-Name from 2026-07-28.";
    |j| {
        let has_session = j.talk.calls("initialize").any(|turn| turn.response_header("mcp-session-id").is_some());
        for turn in j.requests().filter(|turn| turn.request.is_some() && turn.method() != "initialize") {
            let lacks = |name: &str, is_due: bool| (is_due && turn.header(name).is_none()).then(|| format!("no {name} header"));
            let fault = super::http::mismatch(j.talk, turn).or(lacks("mcp-session-id", has_session)).or(lacks("mcp-protocol-version", j.revision() >= Jun2025));
            j.expect(fault.is_none(), fault.clone().unwrap_or_default(), turn.message.as_ref(), || format!("{} has {}", turn.method(), fault.unwrap_or_default()));
        }
    };
}
