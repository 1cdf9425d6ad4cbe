//! Reading a response that is an event stream.

use std::time::Duration;

use bytes::Bytes;
use tokio::time::Instant;
use url::Url;

use super::{
    body::{Body, broke},
    encoding::Charset,
};
use crate::{
    client::{
        trace::Trace,
        transport::{
            Inbox,
            stdio::pipes::{Read, read_some},
            too_large,
        },
    },
    protocol::{
        event::{Direction, EventKind},
        wire::{Defect, DefectKind, DefectSubject, Frame, Medium, SseEvent, SseReader, TooLong, data_value},
    },
    support::{
        problem::{Problem, Result},
        secret,
        text::{duration, error_chain, preview, quoted},
    },
};

/// A stream that ends after this long a silence has probably met someone's idle timer.
const SUSPICIOUS_SILENCE: Duration = Duration::from_secs(1);

/// The events of a response, as they arrive.
pub struct Events {
    body: Body,
    pub reader: SseReader,
    limit: usize,
    last_read: Instant,
    has_started: bool,
    /// The URL of the stream, until its first data line.
    base: Option<Url>,
    pub trace: Trace,
    inbox: Inbox,
    charset: Option<Charset>,
}

impl Events {
    pub fn new(body: Body, url: Url, limit: usize, trace: Trace) -> Self {
        Self {
            body,
            reader: SseReader::new(limit),
            limit,
            last_read: Instant::now(),
            has_started: false,
            base: Some(url),
            trace,
            inbox: Inbox::default(),
            charset: None,
        }
    }

    pub(super) fn delivering_to(self, inbox: Inbox, charset: Option<Charset>) -> Self {
        Self { inbox, charset, ..self }
    }

    /// The next event, or `None` at the end of the stream.
    pub async fn next(&mut self) -> Result<Option<SseEvent>> {
        loop {
            if let Some(event) = self.buffered_event()? {
                return Ok(Some(event));
            }
            let may_settle = self.reader.is_holding();
            let read = read_some(&mut self.body, self.reader.buffer(), may_settle).await;
            if matches!(read, Read::Bytes) {
                self.last_read = Instant::now();
                continue;
            }
            if may_settle && let Some(event) = self.unterminated_event() {
                return Ok(Some(event));
            }
            match read {
                Read::Bytes | Read::Silence => {}
                Read::End => {
                    self.trace.emit(EventKind::End(Direction::ToClient, None));
                    return Ok(None);
                }
                Read::Failed(error) => {
                    self.trace.emit(EventKind::End(Direction::ToClient, Some(error_chain(&error))));
                    return Err(self.with_idle_time(broke(&error)));
                }
            }
        }
    }

    fn buffered_event(&mut self) -> Result<Option<SseEvent>> {
        let event = self.reader.next_event(|line| {
            if let Some(data) = data_value(line)
                && let Some(base) = self.base.take()
            {
                learn_endpoint_secrets(&base, data);
            }
            self.trace.emit(EventKind::SseLine(line.clone()));
            if !self.has_started {
                self.has_started = true;
                self.inbox.stream_started(&self.trace);
            }
        });
        event.map_err(|TooLong| too_large(self.limit))
    }

    /// Servers that write their own framing may leave out the blank line after a message.
    fn unterminated_event(&mut self) -> Option<SseEvent> {
        let is_message = |data: &Bytes| Frame::read(data.clone(), Medium::Http).message().is_some();
        let event = self.reader.settle(is_message)?;
        let evidence = format!("an SSE event is not ended by a blank line: data: {}", preview(&event.data, 80));
        self.trace.defect(DefectKind::UnterminatedEvent, evidence);
        Some(event)
    }

    /// Delivers an event's data as a frame. Priming events and heartbeats have no message, and are skipped.
    pub fn deliver(&self, event: SseEvent) {
        let data = match &self.charset {
            Some(charset) => charset.to_utf8(event.data),
            None => event.data,
        };
        let frame = Frame::read(data, Medium::Http);
        let has_message = frame.message().is_some();
        if event.name != "message" && has_message {
            let evidence = format!("a message came in an SSE event named {}", quoted(&event.name));
            let defect = Defect::new(DefectKind::EventName, evidence);
            self.trace.defects([defect.about(DefectSubject::Value(event.name.to_string()))]);
        }
        if has_message || (event.name == "message" && !frame.defects.is_empty()) {
            self.inbox.deliver(frame, &self.trace);
        }
    }

    /// Delivers every event until the stream ends.
    pub async fn deliver_all(&mut self) -> Result<()> {
        while let Some(event) = self.next().await? {
            self.deliver(event);
        }
        Ok(())
    }

    /// Adds how long the stream had been silent, if that may be why it ended.
    pub fn with_idle_time(&self, problem: Problem) -> Problem {
        let idle = self.last_read.elapsed();
        if idle < SUSPICIOUS_SILENCE {
            return problem;
        }
        problem.with_evidence("idle", format!("nothing had come for {}", duration(idle))).hint(
            "if the server is still up, an idle timer may have cut the stream, its own or that of a proxy: \
             have the server send SSE comments as keep-alives, or raise that timeout",
        )
    }
}

/// The first data of a stream may announce an HTTP+SSE endpoint, whose secrets must be known before it is shown.
fn learn_endpoint_secrets(base: &Url, data: &[u8]) {
    if !data.trim_ascii_start().starts_with(b"{")
        && let Ok(endpoint) = base.join(String::from_utf8_lossy(data).trim())
    {
        secret::overhear(secret::spot::in_url(&endpoint));
    }
}
