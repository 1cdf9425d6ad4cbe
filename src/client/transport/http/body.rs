//! Reading the body of a response, decompressed and bounded.

use std::{io, pin::Pin, time::Duration};

use bytes::{Bytes, BytesMut};
use futures_util::TryStreamExt;
use http::HeaderName;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt},
    time::timeout,
};
use tokio_util::io::StreamReader;

use super::{
    Events, HttpError, Proxy,
    encoding::{Charset, ContentEncoding, decoded},
};
use crate::{
    client::{
        trace::Trace,
        transport::{Inbox, TransportError, too_large},
    },
    protocol::{
        event::{Direction, EventKind},
        wire::{Frame, Medium, RequestHead, ResponseHead},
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

/// An HTTP response whose body is still to be read.
pub struct Reply {
    pub request: RequestHead,
    pub head: ResponseHead,
    pub(super) encoding: Option<ContentEncoding>,
    pub(super) charset: Option<Charset>,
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
        let charset = Charset::of(&head);
        Self { request, head, encoding, charset, body, overridden, proxy, trace, inbox: Inbox::default() }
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
        Ok(self.to_utf8(bytes))
    }

    fn to_utf8(&self, bytes: BytesMut) -> Bytes {
        match &self.charset {
            Some(charset) => charset.to_utf8(bytes.freeze()),
            None => bytes.freeze(),
        }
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
        self.to_utf8(bytes)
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
        if let Some(charset) = &self.charset {
            self.trace.defects([charset.defect()]);
        }
        Events::new(self.body, self.request.url, limit, self.trace).delivering_to(self.inbox, self.charset)
    }
}

pub(super) fn broke(error: &io::Error) -> Problem {
    Problem::new(Code::ConnectionLost, "the response broke off").with_evidence("detail", error_chain(error))
}
