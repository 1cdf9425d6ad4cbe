//! The content encoding and the charset of a response's body.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use async_compression::tokio::bufread::{BrotliDecoder, GzipDecoder, ZlibDecoder, ZstdDecoder};
use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use futures_util::{TryStreamExt, stream};
use http::HeaderMap;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::io::{ReaderStream, StreamReader};

use super::body::Body;
use crate::protocol::wire::{Defect, DefectKind, DefectSubject, ResponseHead, header_text};

/// So many printable bytes in a row do not begin a compressed stream.
const SNIFFED_BYTES: usize = 16;

/// The `Content-Encoding` that a response declares.
pub struct ContentEncoding {
    pub name: String,
    is_stale: Arc<AtomicBool>,
}

impl ContentEncoding {
    /// Whether the body turned out to be plain text. A proxy built on `fetch` decodes a body and passes on its headers.
    pub fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed)
    }
}

/// A body without its content encoding, and that encoding if it declares one.
pub fn decoded(mut body: Body, headers: &HeaderMap) -> (Body, Option<ContentEncoding>) {
    let name = header_text(headers, "content-encoding").unwrap_or_default().trim().to_ascii_lowercase();
    let decompress: fn(Body) -> Body = match &*name {
        "gzip" | "x-gzip" => gunzip,
        "deflate" => |body| Box::pin(BufReader::new(ZlibDecoder::new(body))),
        "br" => |body| Box::pin(BufReader::new(BrotliDecoder::new(body))),
        "zstd" => |body| Box::pin(BufReader::new(ZstdDecoder::new(body))),
        _ => return (body, None),
    };
    let encoding = ContentEncoding { name, is_stale: Arc::default() };
    let is_stale = encoding.is_stale.clone();
    let chunks = stream::once(async move {
        let is_plain = is_text(body.fill_buf().await?);
        is_stale.store(is_plain, Ordering::Relaxed);
        io::Result::Ok(ReaderStream::new(if is_plain { body } else { decompress(body) }))
    });
    (Box::pin(StreamReader::new(chunks.try_flatten())), Some(encoding))
}

fn gunzip(body: Body) -> Body {
    let mut decoder = GzipDecoder::new(body);
    decoder.multiple_members(true);
    Box::pin(BufReader::new(decoder))
}

/// Brotli has no magic number, so we look for text rather than for compression. One byte alone could be either.
fn is_text(start: &[u8]) -> bool {
    let is_printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    start.len() > 1 && start.iter().take(SNIFFED_BYTES).all(is_printable)
}

/// A charset other than UTF-8 that a response declares.
#[derive(Clone)]
pub struct Charset {
    label: String,
    encoding: &'static Encoding,
}

impl Charset {
    pub fn of(head: &ResponseHead) -> Option<Self> {
        let content_type = head.header("content-type")?;
        let mut parameters = content_type.split(';').filter_map(|parameter| parameter.split_once('='));
        let (_, value) = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"))?;
        let label = value.trim().trim_matches('"');
        let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
        if encoding == UTF_8 { None } else { Some(Self { label: label.to_owned(), encoding }) }
    }

    /// Whether JSON's punctuation has its usual bytes. In UTF-16 it does not.
    pub fn is_ascii_compatible(&self) -> bool {
        self.encoding.is_ascii_compatible()
    }

    /// The text as UTF-8. Bytes that are UTF-8 already stay, since a label may be just a framework's default.
    pub fn to_utf8(&self, bytes: Bytes) -> Bytes {
        // ASCII written in UTF-16 is valid UTF-8, with a NUL beside each character.
        if str::from_utf8(&bytes).is_ok_and(|text| !text.contains('\0')) {
            return bytes;
        }
        let (text, ..) = self.encoding.decode(&bytes);
        text.into_owned().into()
    }

    pub fn defect(&self) -> Defect {
        let defect = Defect::new(DefectKind::Charset, format!("a reply declares the charset {}", self.label));
        defect.about(DefectSubject::Value(self.label.clone()))
    }
}
