//! The streaming stage. Only a stream that stays open shows buffering, since one that ends is flushed by its end.

use std::time::Duration;

use http::Method;
use tokio::time::{sleep, timeout};

use crate::{
    client::{
        Client, Interest,
        transport::{proxy_in, why_stream_is_silent},
    },
    debug::doctor::{Doctor, Stage, Verdict, has_server_message},
    protocol::{
        TransportKind,
        event::{Event, EventKind},
    },
    support::{
        problem::{Code, Problem, Result},
        text::duration,
    },
};

/// How much longer than connecting took a stream may need to show its first sign of life.
const STREAM_TIMEOUT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_millis(2);
const STOP_BUFFERING: &str =
    "flush it at once and do not compress it; if a proxy is in front, send `X-Accel-Buffering: no`";
const OPENS_AT_ONCE: &str = "a stream opens at once";

impl Doctor<'_> {
    pub(super) async fn streaming(&mut self, client: &Client) -> Result<()> {
        self.begin(Stage::Streaming);
        // On HTTP+SSE, the handshake itself came through the stream.
        if client.connection.kind() == TransportKind::Sse {
            self.end(Stage::Streaming, Verdict::Ok, "events arrive while the stream is open");
            return Ok(());
        }
        let limit = STREAM_TIMEOUT + client.connect_time * 2;
        if client.revision().has().handshake {
            self.get_stream(client, limit).await;
            return Ok(());
        }
        self.subscription(client, limit).await
    }

    /// The GET stream of the revisions with a handshake. It is optional, so its silence is only a warning.
    async fn get_stream(&mut self, client: &Client, limit: Duration) {
        if self.options.offer.omits_get_stream {
            self.end(Stage::Streaming, Verdict::Skip, "");
            return;
        }
        let seen = self.events.look(<[Event]>::len);
        let (_, first) = tokio::join!(client.ensure_get_stream(), timeout(limit, self.first_of_get(seen)));
        match first.map(|event| event.kind) {
            Ok(EventKind::Response(head)) if !head.is_event_stream() => {
                let detail = format!("the optional GET stream is not offered ({})", head.status);
                self.end(Stage::Streaming, Verdict::Ok, detail);
            }
            Ok(_) => self.end(Stage::Streaming, Verdict::Ok, OPENS_AT_ONCE),
            Err(_) => {
                let detail = format!(
                    "the GET stream showed nothing for {}, which also holds back progress and questions; {}",
                    duration(limit),
                    self.why_silent()
                );
                self.end(Stage::Streaming, Verdict::Warn, detail);
                self.report.hazards.push(format!("to keep a stream from being held back, {STOP_BUFFERING}"));
            }
        }
    }

    /// The first sign of life of the GET. The client also sends a ping meanwhile.
    async fn first_of_get(&self, seen: usize) -> Event {
        let is_get = |event: &Event| matches!(&event.kind, EventKind::Request(head) if head.method == Method::GET);
        let get = self.event_after(seen, is_get).await;
        let is_sign_of_life = |event: &Event| has_server_message(event) || matches!(event.kind, EventKind::Response(_));
        self.event_after(seen, |event| event.exchange == get.exchange && is_sign_of_life(event)).await
    }

    /// `subscriptions/listen` of 2026-07-28, whose stream must begin with an acknowledgement.
    async fn subscription(&mut self, client: &Client, limit: Duration) -> Result<()> {
        let seen = self.events.look(<[Event]>::len);
        let interest = Interest::default();
        let detail = tokio::select! {
            _ = client.watch(&interest, || {}) => Some("the server offers no subscription to test it with"),
            _ = self.event_after(seen, has_server_message) => Some(OPENS_AT_ONCE),
            () = sleep(limit) => None,
        };
        let Some(detail) = detail else {
            let message = format!("subscriptions/listen was not acknowledged within {}", duration(limit));
            let problem = Problem::new(Code::Buffered, message).so(self.why_silent());
            return Err(self.fail(Stage::Streaming, problem.hint(STOP_BUFFERING)));
        };
        self.end(Stage::Streaming, Verdict::Ok, detail);
        Ok(())
    }

    fn why_silent(&self) -> &'static str {
        let shows_proxy = |event: &Event| matches!(&event.kind, EventKind::Response(head) if proxy_in(head).is_some());
        why_stream_is_silent(self.has_seen(shows_proxy))
    }

    /// Waits for an event that passes the test, leaving out the first `seen` events.
    async fn event_after(&self, seen: usize, test: impl Fn(&Event) -> bool) -> Event {
        loop {
            if let Some(event) = self.events.look(|events| events[seen..].iter().find(|event| test(event)).cloned()) {
                return event;
            }
            sleep(POLL_INTERVAL).await;
        }
    }
}
