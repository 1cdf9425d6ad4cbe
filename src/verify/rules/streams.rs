//! Server-sent events.

use std::{collections::HashSet, time::Duration};

use super::prelude::*;
use crate::protocol::headers;

/// How long after its reply a stream may take to end.
const LINGER: Duration = Duration::from_millis(150);

rules! {
    "sse-event-complete", Must, ALWAYS, WEB, "https://html.spec.whatwg.org/multipage/server-sent-events.html#event-stream-interpretation";
    "Each event is terminated by a blank line.";
    "End every event with two newlines; an incomplete one is discarded.";
    |j| j.forbid_where(streams(j).next().is_some(), &[DefectKind::UnterminatedEvent]);

    "sse-event-name", Hazard, ALWAYS, WEB, "https://modelcontextprotocol.io/specification/2024-11-05/basic/transports#http-with-sse";
    "Messages come in events named message, or with no name.";
    "Leave the event field out; hosts ignore other names.";
    |j| j.forbid_where(streams(j).next().is_some(), &[DefectKind::EventName]);

    "sse-event-id-unique", Must, HANDSHAKE, HTTP, "basic/transports#resumability-and-redelivery";
    "Event ids are unique across all the streams of a session.";
    "Include the stream's identity in each id, or send none.";
    |j| {
        let mut seen = HashSet::new();
        for turn in streams(j).filter(|turn| turn.header(headers::LAST_EVENT_ID.as_str()).is_none() && turn.method() != "initialize") {
            let ids: HashSet<_> = turn.sse_fields.iter().filter_map(|line| line.strip_prefix(b"id:")).map(<[u8]>::trim_ascii).filter(|id| !id.is_empty()).collect();
            for id in ids {
                let is_new = seen.insert((session(turn), id));
                j.expect(is_new, "event id", None, || format!("the event id \"{}\" is used in two streams", preview(id, 60)));
            }
        }
    };

    "sse-priming-event", Should, Nov2025..=Nov2025, HTTP, "basic/transports#sending-messages-to-the-server";
    "A request's stream opens with an event that has an id and empty data.";
    "Enable resumability (an event store, in the official SDKs), so that a client can reconnect.";
    |j| for turn in streams(j).filter(|turn| turn.reply.is_some() && turn.method() != "initialize" && turn.header(headers::VERSION.as_str()).is_some_and(|version| version == Nov2025.date())) {
        let first = || turn.sse_fields.iter().skip_while(|line| line.is_empty() || line.starts_with(b":") || line.starts_with(b"retry:")).take_while(|line| !line.is_empty());
        let is_primed = first().any(|line| line.starts_with(b"id:")) && first().any(|line| line.starts_with(b"data"));
        j.expect(is_primed, "priming", None, || format!("the stream of {} has no priming event", turn.method()));
    };

    "sse-stream-ends", Should, ALWAYS, HTTP, "basic/transports/streamable-http#receiving-messages";
    "A request's stream ends after its response.";
    "Close the stream once the response is written; otherwise connections pile up.";
    |j| {
        let answered: Vec<&Turn> = streams(j).filter(|turn| turn.reply.is_some()).collect();
        let any_ended = answered.iter().any(|turn| turn.has_ended);
        if any_ended || answered.iter().any(|turn| turn.at + turn.latency + LINGER < j.talk.last_at) {
            j.expect(any_ended, "open", None, || "streams stay open after their responses".to_owned());
        }
    };

    "sse-get-no-response", Must, HANDSHAKE, HTTP, "basic/transports#listening-for-messages-from-the-server";
    "The GET stream carries no response, except when it resumes a request's stream.";
    "Send each response on the stream of its own POST.";
    |j| if streams(j).any(|turn| turn.is_http("GET")) {
        j.pass();
        for turn in j.requests().filter(|turn| turn.status() == Some(202) && turn.reply.is_some()) {
            j.expect(false, "response", turn.reply.as_ref(), || format!("{} got 202, and its response came on the GET stream", turn.method()));
        }
    };

    "sse-no-buffering", Should, STATELESS, HTTP, "basic/transports/streamable-http#receiving-messages";
    "An event stream has the header X-Accel-Buffering: no.";
    "Add it, or nginx and its like hold the events back.";
    // nginx consumes the header, so behind it there is no telling.
    |j| for turn in streams(j).filter(|turn| turn.response_header("server").is_none_or(|name| !name.contains("nginx") && !name.contains("openresty"))) {
        j.expect(turn.response_header("x-accel-buffering").is_some_and(|value| value == "no"), "header", None, || format!("the stream of {} lacks it", turn.method()));
    };
}

fn streams<'a>(j: &Judge<'a>) -> impl Iterator<Item = &'a Turn> + use<'a> {
    j.talk
        .own_turns()
        .filter(|turn| turn.response.as_ref().is_some_and(|head| head.status.is_success() && head.is_event_stream()))
}
