use http::{HeaderMap, HeaderValue, header::CONTENT_TYPE};
use proptest::prelude::*;

use super::*;
use crate::protocol::wire::{EVENT_STREAM, JSON, Medium};

/// A conversation in which each request's value is its name.
struct Peers(Pairing<&'static str>);

impl Peers {
    fn new() -> Self {
        Self(Pairing::new(1000))
    }

    fn add(
        &mut self,
        direction: Direction,
        exchange: Option<u64>,
        name: &'static str,
        text: &str,
    ) -> Fact<&'static str> {
        let frame = Frame::read(text.to_owned(), Medium::Http);
        let traffic = Traffic { direction, exchange, frame: &frame };
        match frame.message() {
            Some(message) => self.0.add_message(traffic, message, || name),
            None => self.0.add_unreadable(traffic, || name),
        }
    }

    fn send(&mut self, name: &'static str, text: &str) {
        self.add(Direction::ToServer, None, name, text);
    }

    fn post(&mut self, exchange: u64, name: &'static str, text: &str, status: u16, media_type: &'static str) {
        self.add(Direction::ToServer, Some(exchange), name, text);
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static(media_type))]);
        self.0.add_head(Some(exchange), &ResponseHead { status: StatusCode::from_u16(status).unwrap(), headers });
    }

    /// The name of the request that the server's message answers.
    fn owner(&mut self, exchange: Option<u64>, text: &str) -> &'static str {
        match self.add(Direction::ToClient, exchange, "", text) {
            Fact::Reply(paired) => paired.value,
            Fact::UnreadableReply(Some(key)) => self.0.get(key).unwrap(),
            Fact::ErrorWithoutRequest => "no request",
            _ => "nobody",
        }
    }
}

fn request(id: &str, method: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}"}}"#)
}

fn notification(method: &str, params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","method":"notifications/{method}","params":{params}}}"#)
}

fn result(id: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#)
}

fn error(id: &str, code: i64) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"error":{{"code":{code},"message":"no"}}}}"#)
}

#[test]
fn an_id_is_matched_loosely_and_once() {
    for (id, owner) in [("7", "a"), ("7.0", "a"), (r#""7""#, "a"), (r#""07""#, "nobody"), ("8", "nobody")] {
        let mut peers = Peers::new();
        peers.send("a", &request("7", "ping"));
        assert_eq!(peers.owner(None, &result(id)), owner, "{id}");
        assert_eq!(peers.owner(None, &result(id)), "nobody", "{id}");
    }
}

#[test]
fn each_direction_has_its_own_ids() {
    let mut peers = Peers::new();
    peers.send("ours", &request("1", "tools/call"));
    peers.add(Direction::ToClient, None, "theirs", &request("1", "roots/list"));
    let answered = peers.add(Direction::ToServer, None, "", &result("1"));
    assert!(matches!(answered, Fact::Reply(Paired { value: "theirs", .. })));
    assert_eq!(peers.owner(None, &result("1")), "ours");
}

#[test]
fn a_response_decides_where_the_id_does_not() {
    let cases = [
        (200, JSON, result("1"), "new"),
        (200, JSON, result("99"), "new"),
        (200, EVENT_STREAM, result("1"), "nobody"),
        (200, EVENT_STREAM, error("1", -32603), "nobody"),
        (200, EVENT_STREAM, result("99"), "nobody"),
        (200, EVENT_STREAM, error(r#""server-error""#, -32600), "new"),
        (200, EVENT_STREAM, result("null"), "new"),
        (200, EVENT_STREAM, result("2"), "other"),
        (400, JSON, error("2", -32000), "new"),
    ];
    for (status, media_type, reply, owner) in cases {
        let mut peers = Peers::new();
        peers.post(1, "old", &request("1", "ping"), 200, JSON);
        assert_eq!(peers.owner(Some(1), &result("1")), "old");
        peers.post(2, "other", &request("2", "ping"), 200, EVENT_STREAM);
        peers.post(3, "new", &request("3", "ping"), status, media_type);
        assert_eq!(peers.owner(Some(3), &reply), owner, "{status} {media_type} {reply}");
    }
}

#[test]
fn two_clients_may_use_one_id() {
    let mut peers = Peers::new();
    peers.post(1, "first", &request("1", "ping"), 200, EVENT_STREAM);
    peers.post(2, "second", &request("1", "ping"), 200, EVENT_STREAM);
    assert_eq!(peers.owner(Some(1), &result("1")), "first");
    assert_eq!(peers.owner(None, &result("1")), "second");
}

#[test]
fn the_error_for_a_notification_answers_no_request() {
    let mut peers = Peers::new();
    peers.post(1, "call", &request("1", "tools/call"), 200, EVENT_STREAM);
    peers.post(2, "", &notification("x", "{}"), 400, JSON);
    assert_eq!(peers.owner(Some(2), &error("1", -32600)), "no request");
    assert_eq!(peers.owner(Some(1), &result("1")), "call");
}

#[test]
fn an_error_with_no_id_goes_to_what_provoked_it() {
    let discover = ("probe", request("1", "server/discover"));
    let call = ("call", request("2", "tools/call"));
    let other = ("other", request("3", "ping"));
    let notice = ("", notification("x", "{}"));
    let text = ("text", "hello".to_owned());
    let json = ("json", "{}".to_owned());
    let cases = [
        (vec![&discover, &call], -32000, "probe"),
        (vec![&discover, &notice, &notice, &notice, &call], -32000, "nobody"),
        (vec![&call], -32600, "call"),
        (vec![&call], -32603, "nobody"),
        (vec![&notice, &call], -32600, "nobody"),
        (vec![&call, &other], -32600, "nobody"),
        (vec![&text, &json, &call], -32700, "text"),
        (vec![&json, &text, &call], -32600, "json"),
        (vec![&json, &call], -32700, "json"),
    ];
    for (sent, code, owner) in cases {
        let mut peers = Peers::new();
        for (name, text) in &sent {
            peers.send(name, text);
        }
        assert_eq!(peers.owner(None, &error("null", code)), owner, "{code} after {sent:?}");
    }
}

#[test]
fn a_cancelled_request_is_not_awaited_and_its_late_reply_is_known() {
    let mut peers = Peers::new();
    peers.send("cancelled", &request("1", "tools/call"));
    peers.send("", &notification("cancelled", r#"{"requestId":1}"#));
    peers.send("next", &request("2", "tools/call"));
    assert_eq!(peers.owner(None, r#"{"jsonrpc":"2.0","id":2,"result":NaN}"#), "next");
    assert_eq!(peers.owner(None, &result("1")), "cancelled");
}

#[test]
fn progress_names_its_request_while_that_is_open() {
    let mut peers = Peers::new();
    peers.send("call", r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"_meta":{"progressToken":"t"}}}"#);
    let progress = notification("progress", r#"{"progressToken":"t"}"#);
    assert_eq!(peers.add(Direction::ToClient, None, "", &progress), Fact::Notification { progress_of: Some(Key(0)) });
    peers.owner(None, &result("1"));
    assert_eq!(peers.add(Direction::ToClient, None, "", &progress), Fact::Notification { progress_of: None });
}

#[test]
fn an_id_is_a_progress_token_only_if_the_request_says_so() {
    let mut peers = Peers::new();
    peers.send("call", r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"_meta":{"progressToken":1}}}"#);
    peers.send("ping", &request("2", "ping"));
    for (token, progress_of) in [(1, Some(Key(0))), (2, None)] {
        let progress = notification("progress", &format!(r#"{{"progressToken":{token}}}"#));
        assert_eq!(peers.add(Direction::ToClient, None, "", &progress), Fact::Notification { progress_of });
    }
}

#[test]
fn the_oldest_request_makes_room() {
    let mut peers = Peers(Pairing::new(2));
    peers.send("a", &request("1", "ping"));
    peers.send("b", &request("2", "ping"));
    let third = peers.add(Direction::ToServer, None, "c", &request("3", "ping"));
    assert!(matches!(third, Fact::Request { evicted: Some("a"), .. }));
    assert_eq!(Vec::from_iter(peers.0.into_unanswered()), ["b", "c"]);
}

proptest! {
    #![proptest_config(crate::support::json::tests::seeded())]

    #[test]
    fn every_request_is_given_back_once_and_no_index_outgrows_the_limit(
        steps in prop::collection::vec((0..6u8, 0..5u64, any::<bool>(), prop::option::of(0..5u64)), 0..80),
    ) {
        const LIMIT: usize = 4;
        let mut peers = Peers(Pairing::new(LIMIT));
        let mut held = 0;
        for (kind, id, is_clients, exchange) in steps {
            let text = match kind {
                0 | 1 => request(&id.to_string(), "ping"),
                2 => result(&id.to_string()),
                3 => error("null", -32600),
                4 => notification("cancelled", &format!(r#"{{"requestId":{id}}}"#)),
                _ => "text".to_owned(),
            };
            let direction = if is_clients { Direction::ToServer } else { Direction::ToClient };
            match peers.add(direction, exchange, "", &text) {
                Fact::Request { evicted: None, .. } => held += 1,
                Fact::Reply(_) => held -= 1,
                _ => {}
            }
            let pairing = &peers.0;
            prop_assert_eq!(pairing.open.len(), held);
            let sizes = [pairing.by_id.len(), pairing.by_exchange.len(), pairing.awaited.len() + pairing.abandoned.len()];
            prop_assert!(held <= LIMIT && sizes.iter().all(|size| *size <= held));
        }
    }
}
