//! What a recording can show a client getting wrong.

use std::collections::HashMap;

use http::HeaderName;

use super::{
    calls::calls,
    http::{issued, mismatch, param_mismatch},
    prelude::*,
};
use crate::protocol::headers::{self, Mismatch};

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
    "The client opens with a complete initialize, and sends notifications/initialized if it goes on.";
    "Send initialize with protocolVersion, capabilities and clientInfo; after its result, send the notification.";
    |j| if let Some(hello) = j.talk.calls("initialize").next() {
        for key in ["protocolVersion", "capabilities", "clientInfo"] {
            j.expect(hello.param(key).is_some(), key, hello.message.as_ref(), || format!("initialize lacks {key}"));
        }
        let is_announced = j.talk.calls("notifications/initialized").next().is_some();
        // A request that names a session may be of one from before the recording.
        let early = work(j).find(|turn| if turn.sent < hello.sent { session(turn).is_none() } else { !is_announced });
        let missed = if is_announced { "initialize" } else { "notifications/initialized" };
        j.expect(early.is_none(), "order", early.and_then(|turn| turn.message.as_ref()), || format!("a request came before {missed}"));
    };

    "client-no-early-request", Should, HANDSHAKE, ANY, "basic/lifecycle#initialization";
    "Until initialize is answered, the client sends no request but ping.";
    "Wait for the result, which says what the server offers.";
    |j| if let Some(hello) = j.talk.calls("initialize").next().filter(|hello| hello.reply.is_some()) {
        let early = work(j).find(|turn| hello.is_open_at(turn.sent) && session(turn).is_none());
        j.expect(early.is_none(), "order", early.and_then(|turn| turn.message.as_ref()), || "a request came before the result of initialize".to_owned());
    };

    "client-request-id", Must, ALWAYS, ANY, "basic#requests";
    "The client does not use an id again in a session, or in 2026-07-28 while its request is open.";
    "Count them up.";
    |j| {
        // Without a session, HTTP shows whose request each is only where one client has greeted the server.
        let is_alone = j.talk.transport != TransportKind::Http || j.talk.calls("initialize").count() == 1;
        let mut earlier: HashMap<_, &Turn> = HashMap::new();
        for turn in j.requests().filter(|turn| is_alone || session(turn).is_some()) {
            let twin = earlier.insert((session(turn), turn.message.as_ref().and_then(Message::id).map(Json::text)), turn);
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
        let has_session = j.talk.calls("initialize").any(|turn| issued(turn).is_some());
        for turn in j.requests().filter(|turn| turn.request.is_some() && turn.method() != "initialize") {
            let lacks = |name: HeaderName, is_due: bool| (is_due && turn.header(name.as_str()).is_none()).then_some(Mismatch::Missing(name));
            let fault = mismatch(j.talk, turn).or(lacks(headers::SESSION, has_session)).or(lacks(headers::VERSION, j.revision() >= Jun2025));
            let words = fault.as_ref().map(Mismatch::to_string).unwrap_or_default();
            j.expect(fault.is_none(), &words, turn.message.as_ref(), || format!("{} has {words}", turn.method()));
        }
    };

    "client-param-headers", Must, STATELESS, HTTP, "basic/transports/streamable-http#client-behavior";
    "A call repeats each argument that has an x-mcp-header in its Mcp-Param-* header.";
    "Read the annotations in the tool's inputSchema, and send the values, in Base64 where they are not plain ASCII.";
    |j| for call in calls(j).iter().filter(|call| call.tool.is_some() && call.turn.request.is_some()) {
        let fault = param_mismatch(call).map(|fault| format!("the call of {} has {fault}", quoted(&call.name())));
        fault.into_iter().for_each(|fault| j.fault(fault));
        j.pass();
    };
}

/// The requests that need a handshake behind them.
fn work<'a>(j: &Judge<'a>) -> impl Iterator<Item = &'a Turn> + use<'a> {
    j.requests().filter(|turn| !matches!(&*turn.method(), "initialize" | "ping"))
}
