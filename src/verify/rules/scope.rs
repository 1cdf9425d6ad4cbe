//! The revisions and transports that rules apply to, and the pages that many of them cite.

use std::ops::RangeInclusive;

use crate::protocol::{Revision, TransportKind};

pub const ALL_REVISIONS: RangeInclusive<Revision> = since(Revision::OLDEST);
pub const WITH_HANDSHAKE: RangeInclusive<Revision> = Revision::OLDEST..=Revision::NEWEST_WITH_HANDSHAKE;
pub const STATELESS: RangeInclusive<Revision> = since(Revision::Jul2026);

pub const ALL_TRANSPORTS: &[TransportKind] = &[TransportKind::Stdio, TransportKind::Http, TransportKind::Sse];
pub const STDIO: &[TransportKind] = &[TransportKind::Stdio];
pub const STREAMABLE_HTTP: &[TransportKind] = &[TransportKind::Http];
pub const HTTP_TRANSPORTS: &[TransportKind] = &[TransportKind::Http, TransportKind::Sse];

pub const JSON_RPC_PAGE: &str = "https://www.jsonrpc.org/specification";
pub const TOOL_PAGE: &str = "server/tools#tool";

pub const fn since(first: Revision) -> RangeInclusive<Revision> {
    first..=Revision::NEWEST
}

pub const fn only(revision: Revision) -> RangeInclusive<Revision> {
    revision..=revision
}
