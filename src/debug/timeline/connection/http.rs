//! The HTTP heads and bodies around a connection's messages.

use http::{Method, StatusCode};
use url::Url;

use super::{Connection, MAX_OPEN};
use crate::{
    debug::timeline::{Call, EntryKind, Outcome, selection::Selection},
    protocol::{
        pairing::{Key, Traffic},
        wire::{Message, RequestHead, ResponseHead},
    },
    support::{secret::mask_url, text::preview},
};

pub struct RequestLine {
    method: Method,
    url: Url,
    position: Option<u64>,
}

impl Connection {
    pub(super) fn add_http_request(&mut self, exchange: Option<u64>, head: &RequestHead, selection: &Selection) {
        if let Some(key) = self.pairing.carried_by(exchange) {
            self.involve(key, selection);
        }
        if let Some(exchange) = exchange
            && self.http_requests.len() < MAX_OPEN
        {
            let line = RequestLine { method: head.method.clone(), url: head.url.clone(), position: selection.position };
            self.http_requests.insert(exchange, line);
        }
    }

    pub(super) fn position_of_http_request(&self, exchange: Option<u64>) -> Option<u64> {
        self.http_requests.get(&exchange?)?.position
    }

    pub(super) fn add_http_response(&mut self, exchange: Option<u64>, head: &ResponseHead, selection: &mut Selection) {
        let request_line = exchange.and_then(|exchange| self.http_requests.remove(&exchange));
        let is_error = head.status.as_u16() >= 400;
        let now = self.last_event_at;
        if let Some(key) = self.pairing.add_head(exchange, head)
            && let Some(call) = self.involve(key, selection)
        {
            if is_error {
                call.outcome = Outcome::Error;
                call.status = Some(head.status);
                call.latency = Some(now.saturating_sub(call.at));
            }
            return;
        }
        let Some(RequestLine { method, url, position }) = request_line else { return };
        if method == Method::POST && !is_error {
            return;
        }
        let text = format!("{method} {} → {}", mask_url(&url), head.status);
        // 405 is how a server says that it offers no GET stream or DELETE.
        let is_failure = is_error && head.status != StatusCode::METHOD_NOT_ALLOWED;
        let mut entry = selection.entry_of_event(EntryKind::Remark { text, is_failure });
        entry.positions.splice(..0, position);
        selection.offer(entry);
    }

    pub(super) fn add_http_body(&mut self, exchange: Option<u64>, body: &[u8], selection: &mut Selection) {
        let Some(key) = self.pairing.carried_by(exchange) else { return };
        self.involve(key, selection);
        let Some(mut call) = self.take_if_http_error(key) else { return };
        let start = preview(body, 160);
        if !start.is_empty() {
            call.body = Some(start);
        }
        self.end_call(call, selection);
    }

    /// A request that is sent again ends its first attempt, whose HTTP error may have had no body.
    pub(super) fn end_earlier_attempt(&mut self, traffic: Traffic<'_>, request: &Message, selection: &mut Selection) {
        if traffic.exchange.is_some()
            && let Some(earlier) = request.id().and_then(|id| self.pairing.find(traffic.direction, id))
            && let Some(call) = self.take_if_http_error(earlier)
        {
            self.end_call(call, selection);
        }
    }

    fn take_if_http_error(&mut self, key: Key) -> Option<Box<Call>> {
        let has_http_error = self.open_call(key)?.status.is_some();
        if has_http_error { self.pairing.remove(key)? } else { None }
    }
}
