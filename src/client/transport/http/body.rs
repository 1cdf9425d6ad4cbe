//! Reading the body of a response, decompressed and bounded.

use std::{io, pin::Pin, time::Duration};

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use bytes::{Bytes, BytesMut};
use futures_util::TryStreamExt;
use http::{HeaderMap, HeaderName};
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, BufReader},
    time::timeout,
};
use tokio_util::io::StreamReader;

use super::{Events, HttpError, Proxy};
use crate::{
    client::{
        trace::Trace,
        transport::{Inbox, TransportError, too_large},
    },
    protocol::{
        event::{Direction, EventKind},
        wire::{Frame, Medium, RequestHead, ResponseHead, header_text},
    },
    support::{
        problem::{Code, Problem, Result},
        text::error_chain,
    },
};

/// How much of a response that is not a reply is read, and for how long.
const MAX_EXCERPT: usize = 1 << 20;
const EXCERPT_TIMEOUT: Duration = Duration::from_secs(1);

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

/// An HTTP response whose body is still to be read.
pub struct Reply {
    pub request: RequestHead,
    pub head: ResponseHead,
    /// The content encoding that the body came in.
    pub encoding: Option<String>,
    body: Body,
    /// The headers that the user set.
    overridden: Vec<HeaderName>,
    proxy: Option<Proxy>,
    trace: Trace,
    inbox: Inbox,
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
        Self { request, head, encoding, body, overridden, proxy, trace, inbox: Inbox::default() }
    }

    /// Delivers its head to a connection, and later any frames of its body.
    pub(super) fn deliver_to(&mut self, inbox: &Inbox) {
        inbox.deliver_head(&self.head, &self.trace);
        self.inbox = inbox.clone();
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
            }
            if length == 0 {
                return Ok(());
            }
        }
    }

    /// The start of the body. A slow or broken one gives what there is.
    pub async fn excerpt(&mut self) -> Bytes {
        let mut bytes = BytesMut::new();
        let _ = timeout(EXCERPT_TIMEOUT, self.read_into(&mut bytes, MAX_EXCERPT)).await;
        bytes.freeze()
    }

    /// The error for a response that carries no reply.
    pub(super) async fn into_error(mut self) -> TransportError {
        let body = self.excerpt().await;
        self.into_error_with(body)
    }

    /// The same, when the body has been read.
    pub(super) fn into_error_with(self, body: Bytes) -> TransportError {
        let frame = Frame::read(body.clone(), Medium::Http);
        let message = frame.message().cloned();
        if message.is_some() && frame.defects.is_empty() {
            self.inbox.deliver(frame, &self.trace);
        } else if !body.is_empty() {
            self.trace.emit(EventKind::Body(Direction::ToClient, body.clone()));
        }
        let Self { request, head, overridden, proxy, .. } = self;
        TransportError::Http(Box::new(HttpError { request, head, body, message, overridden, proxy }))
    }

    pub fn events(self, limit: usize) -> Events {
        Events::new(self.body, self.request.url, limit, self.trace).delivering_to(self.inbox)
    }
}

pub(super) fn broke(error: &io::Error) -> Problem {
    Problem::new(Code::ConnectionLost, "the response broke off").with_evidence("detail", error_chain(error))
}
