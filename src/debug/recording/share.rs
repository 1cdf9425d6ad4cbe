//! An event as it may be shared: in a recording, on a page, or in the output of `-v`.

use std::borrow::Cow;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue};

use super::{from_latin1, to_latin1};
use crate::{
    protocol::{
        event::{Event, EventKind},
        wire::{DefectKind, Frame, Medium, RequestHead, ResponseHead},
    },
    support::secret::{MASK, mask_pair, mask_url, share_bytes, share_json, share_sse_line, share_text},
};

/// The event with its credentials masked and its session ids replaced.
///
/// Pass events in their order: a value that one shows to be secret is masked in those that follow.
pub fn shared(event: &Event) -> Event {
    let text = |text: &str| share_text(text).into_owned();
    let kind = match &event.kind {
        EventKind::Opened { transport, server, cwd } => {
            EventKind::Opened { transport: *transport, server: text(server), cwd: cwd.as_deref().map(text) }
        }
        EventKind::Frame(direction, frame) => EventKind::Frame(*direction, shared_frame(frame)),
        EventKind::Request(head) => EventKind::Request(shared_request(head)),
        EventKind::Response(head) => {
            EventKind::Response(ResponseHead { status: head.status, headers: shared_headers(&head.headers) })
        }
        EventKind::Body(direction, body) => EventKind::Body(*direction, edited(body, share_bytes)),
        EventKind::SseLine(line) => EventKind::SseLine(edited(line, share_sse_line)),
        EventKind::Stderr(line) => EventKind::Stderr(edited(line, share_bytes)),
        EventKind::Defect(defect) => EventKind::Defect(defect.masked(text)),
        EventKind::End(direction, error) => EventKind::End(*direction, error.as_deref().map(text)),
        EventKind::Exit(exit) => EventKind::Exit(exit.clone()),
        EventKind::Note(note) => EventKind::Note(text(note)),
    };
    Event { kind, ..*event }
}

fn edited(bytes: &Bytes, edit: fn(&[u8]) -> Cow<'_, [u8]>) -> Bytes {
    match edit(bytes) {
        Cow::Borrowed(_) => bytes.clone(),
        Cow::Owned(changed) => changed.into(),
    }
}

/// The frame's text, if all of it is one message and so is known to be valid JSON.
pub(super) fn whole_message(frame: &Frame) -> Option<&str> {
    let text = frame.message()?.json.view().text();
    (text.as_bytes().as_ptr_range() == frame.bytes.as_ptr_range()).then_some(text)
}

fn shared_frame(frame: &Frame) -> Frame {
    let masked = match whole_message(frame).map(share_json) {
        Some(Cow::Borrowed(_)) => return frame.clone(),
        Some(Cow::Owned(json)) => Cow::Owned(json.into_bytes()),
        None => share_bytes(&frame.bytes),
    };
    match masked {
        Cow::Borrowed(_) => frame.clone(),
        Cow::Owned(bytes) => Frame::read(bytes, medium_of(frame)),
    }
}

/// A medium under which the frame is read with the defects that it has.
fn medium_of(frame: &Frame) -> Medium {
    let has = |kind| frame.defects.iter().any(|defect| defect.kind == kind);
    if has(DefectKind::SplitMessage) || (frame.messages.is_empty() && !has(DefectKind::StrayEvent)) {
        Medium::Stdio
    } else {
        Medium::Http
    }
}

fn shared_request(head: &RequestHead) -> RequestHead {
    let headers = shared_headers(&head.headers);
    let url = mask_url(&head.url).parse().unwrap_or_else(|_| {
        // A mask in an IPv6 address leaves no URL.
        format!("{}://{MASK}/", head.url.scheme()).parse().expect("the mask is a valid host")
    });
    RequestHead { method: head.method.clone(), url, headers }
}

fn shared_headers(headers: &HeaderMap) -> HeaderMap {
    headers.iter().map(|(name, value)| (name.clone(), shared_header(name.as_str(), value))).collect()
}

fn shared_header(name: &str, value: &HeaderValue) -> HeaderValue {
    let bytes = match str::from_utf8(value.as_bytes()) {
        Ok(text) => match mask_pair(name, text) {
            Cow::Borrowed(_) => return value.clone(),
            Cow::Owned(masked) => masked.into_bytes(),
        },
        Err(_) => to_latin1(&mask_pair(name, &from_latin1(value.as_bytes()))),
    };
    HeaderValue::from_bytes(&bytes).unwrap_or(HeaderValue::from_static(MASK))
}
