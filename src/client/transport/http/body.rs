//! Reading a response: decompressed, bounded, and as events where it is a stream.

use std::{
    io,
    pin::Pin,
    time::{Duration, Instant},
};

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use bytes::{Bytes, BytesMut};
use futures_util::TryStreamExt;
use http::{HeaderMap, HeaderName};
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, BufReader},
    time::timeout,
};
use tokio_util::io::StreamReader;
use url::Url;

use super::{HttpError, Proxy};
use crate::{
    client::{
        trace::Trace,
        transport::{TransportError, stdio::pipes::SETTLE_AFTER, too_large},
    },
    protocol::{
        event::{Direction, EventKind},
        wire::{
            DefectKind, Frame, Medium, RequestHead, ResponseHead, SseEvent, SseReader, TooLong, data_value, header_text,
        },
    },
    support::{
        problem::{Code, Problem, Result},
        secret,
        text::{duration, error_chain, preview, quoted},
    },
};

/// How much of a response that is not a reply is read, and for how long.
const REFUSAL_BOUNDS: (usize, Duration) = (1 << 20, Duration::from_secs(1));

pub type Body = Pin<Box<dyn AsyncBufRead + Send>>;

/// A body without its content encoding, and the name of that encoding if it had one.
pub fn decoded(body: Body, headers: &HeaderMap) -> (Body, Option<String>) {
    let encoding = header_text(headers, "content-encoding").unwrap_or_default().trim().to_ascii_lowercase();
    let body: Body = match &*encoding {
        "gzip" | "x-gzip" => {
            let mut decoder = GzipDecoder::new(body);
            decoder.multiple_members(true);
            Box::pin(BufReader::new(decoder))
        }
        "deflate" => Box::pin(BufReader::new(ZlibDecoder::new(body))),
        "br" => Box::pin(BufReader::new(BrotliDecoder::new(body))),
        "zstd" => Box::pin(BufReader::new(ZstdDecoder::new(body))),
        _ => return (body, None),
    };
    (body, Some(encoding))
}

pub struct Reply {
    pub request: RequestHead,
    pub head: ResponseHead,
    pub encoding: Option<String>,
    body: Body,
    overridden: Vec<HeaderName>,
    proxy: Option<Proxy>,
    trace: Trace,
}

impl Reply {
    pub(super) fn new(
        request: RequestHead,
        head: ResponseHead,
        response: reqwest::Response,
        overridden: Vec<HeaderName>,
        proxy: Option<Proxy>,
        trace: Trace,
    ) -> Self {
        let raw = StreamReader::new(response.bytes_stream().map_err(|error| io::Error::other(error.without_url())));
        let (body, encoding) = decoded(Box::pin(raw), &head.headers);
        Self { request, head, encoding, body, overridden, proxy, trace }
    }

    /// The first bytes of the body, which stay to be read.
    pub async fn peek(&mut self) -> Result<&[u8]> {
        self.body.fill_buf().await.map_err(|error| broke(&error))
    }

    pub async fn bytes(&mut self, limit: usize) -> Result<Bytes> {
        let mut bytes = BytesMut::new();
        self.read_into(&mut bytes, limit).await?;
        Ok(bytes.freeze())
    }

    async fn read_into(&mut self, bytes: &mut BytesMut, limit: usize) -> Result<()> {
        loop {
            let chunk = self.peek().await?;
            let length = chunk.len();
            bytes.extend_from_slice(chunk);
            self.body.consume(length);
            if bytes.len() > limit {
                return Err(too_large(limit));
            } else if length == 0 {
                return Ok(());
            }
        }
    }

    /// The start of the body. A slow or broken one gives what there is.
    pub async fn excerpt(&mut self) -> Bytes {
        let mut bytes = BytesMut::new();
        let _ = timeout(REFUSAL_BOUNDS.1, self.read_into(&mut bytes, REFUSAL_BOUNDS.0)).await;
        bytes.freeze()
    }

    pub async fn refuse(mut self) -> TransportError {
        let body = self.excerpt().await;
        self.refuse_with(body)
    }

    pub fn refuse_with(self, body: Bytes) -> TransportError {
        let frame = Frame::read(body.clone(), Medium::Http);
        let message = frame.message().cloned();
        if message.is_some() && frame.defects.is_empty() {
            self.trace.emit(EventKind::Frame(Direction::ToClient, frame));
        } else if !body.is_empty() {
            self.trace.emit(EventKind::Body(Direction::ToClient, body.clone()));
        }
        let Self { request, head, overridden, proxy, .. } = self;
        TransportError::Http(Box::new(HttpError { request, head, body, message, overridden, proxy }))
    }

    pub fn events(self, limit: usize) -> Events {
        Events::new(self.body, self.request.url, limit, self.trace)
    }
}

fn broke(error: &io::Error) -> Problem {
    Problem::new(Code::ConnectionLost, "the response broke off").with_evidence("detail", error_chain(error))
}

/// The events of a response, as they arrive.
pub struct Events {
    body: Body,
    pub reader: SseReader,
    limit: usize,
    last_heard: Instant,
    /// The URL of the stream, until its first data line.
    base: Option<Url>,
    pub trace: Trace,
}

impl Events {
    pub fn new(body: Body, url: Url, limit: usize, trace: Trace) -> Self {
        Self { body, reader: SseReader::new(limit), limit, last_heard: Instant::now(), base: Some(url), trace }
    }

    pub async fn next(&mut self) -> Result<Option<SseEvent>> {
        loop {
            let event = self.reader.next_event(|line| {
                // The first data may announce an endpoint, whose secrets must be known before the line is shown.
                if let Some((data, base)) = data_value(line).and_then(|data| Some((data, self.base.take()?)))
                    && !data.trim_ascii_start().starts_with(b"{")
                    && let Ok(endpoint) = base.join(String::from_utf8_lossy(data).trim())
                {
                    secret::overhear(secret::spot::in_url(&endpoint));
                }
                self.trace.emit(EventKind::SseLine(line.clone()));
            });
            if let Some(event) = event.map_err(|TooLong| too_large(self.limit))? {
                return Ok(Some(event));
            }
            let may_settle = self.reader.is_holding();
            let read = self.body.read_buf(self.reader.buffer());
            let read = if may_settle { timeout(SETTLE_AFTER, read).await.ok() } else { Some(read.await) };
            if let Some(Ok(1..)) = read {
                self.last_heard = Instant::now();
                continue;
            }
            let is_message = |data: &Bytes| Frame::read(data.clone(), Medium::Http).message().is_some();
            if let Some(event) = may_settle.then(|| self.reader.settle(is_message)).flatten() {
                let evidence = format!("an SSE event is not ended by a blank line: data: {}", preview(&event.data, 80));
                self.trace.defect(DefectKind::UnterminatedEvent, evidence);
                return Ok(Some(event));
            }
            if let Some(end) = read {
                self.trace
                    .emit(EventKind::End(Direction::ToClient, end.as_ref().err().map(|error| error_chain(error))));
                return end.map(|_| None).map_err(|error| self.with_idle_time(broke(&error)));
            }
        }
    }

    /// Reports an event's data as a frame. Priming events and heartbeats have no message, and are skipped.
    pub fn deliver(&self, event: SseEvent) {
        let frame = Frame::read(event.data, Medium::Http);
        if event.name != "message" && frame.message().is_some() {
            self.trace
                .defect(DefectKind::EventName, format!("a message came in an SSE event named {}", quoted(&event.name)));
        }
        if frame.message().is_some() || (event.name == "message" && !frame.defects.is_empty()) {
            self.trace.emit(EventKind::Frame(Direction::ToClient, frame));
        }
    }

    /// Delivers every event until the stream ends.
    pub async fn deliver_all(&mut self) -> Result<()> {
        while let Some(event) = self.next().await? {
            self.deliver(event);
        }
        Ok(())
    }

    /// A stream that ends after a long silence has probably met someone's idle timer.
    pub fn with_idle_time(&self, problem: Problem) -> Problem {
        match self.last_heard.elapsed() {
            idle if idle < Duration::from_secs(1) => problem,
            idle => problem.with_evidence("idle", format!("nothing had come for {}", duration(idle))).hint(
                "if the server is still up, an idle timer in a proxy probably cut the stream: have the server send SSE comments as keep-alives, or raise the proxy's read timeout",
            ),
        }
    }
}
