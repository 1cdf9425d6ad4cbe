//! Reads every page of a list, and keeps it until the server says that it changed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{Client, Request};
use crate::{
    client::trace::Sink,
    protocol::{
        TransportKind,
        catalogue::{ListKind, Listing},
        event::{Direction, Event},
        headers, rpc,
        wire::DefectKind,
    },
    support::{
        json::{Json, JsonBuf, Kind, Object},
        problem::{Code, Problem, Result, Status},
        text::{near_miss, preview, quoted, size, some_of},
    },
};

const MAX_PAGES: usize = 10_000;

#[derive(Default)]
pub(super) struct Cache(Mutex<HashMap<ListKind, Cached>>);

#[derive(Default)]
struct Cached {
    listing: Option<Arc<Listing>>,
    stale_at: Option<Instant>,
    /// How often it has been forgotten.
    changes: u64,
}

impl Sink for Cache {
    fn event(&self, event: &Event) {
        let methods = event.messages(Direction::ToClient).iter().map(|message| message.method());
        for method in methods.filter(|method| method.ends_with("/list_changed")) {
            self.forget_those(|kind| kind.is_changed_by(&method));
        }
    }
}

impl Cache {
    pub fn forget(&self) {
        self.forget_those(|_| true);
    }

    fn forget_those(&self, has_changed: impl Fn(ListKind) -> bool) {
        for (_, cached) in self.0.lock().iter_mut().filter(|(kind, _)| has_changed(**kind)) {
            *cached = Cached { changes: cached.changes + 1, ..Cached::default() };
        }
    }
}

impl Client {
    /// The list, if it is at hand.
    pub fn cached(&self, kind: ListKind) -> Option<Arc<Listing>> {
        self.lists.0.lock().get(&kind)?.listing.clone()
    }

    /// A list, from the cache while that is fresh.
    pub async fn listing(&self, kind: ListKind) -> Result<Arc<Listing>> {
        let is_fresh = |cached: &&Cached| cached.stale_at.is_none_or(|at| Instant::now() < at);
        let cached = self.lists.0.lock().get(&kind).filter(is_fresh).and_then(|cached| cached.listing.clone());
        match cached {
            Some(listing) => Ok(listing),
            None => self.list(kind).await,
        }
    }

    /// Whether a list is worth asking for. A server that declares nothing at all is asked for everything.
    pub fn offers(&self, kind: ListKind) -> bool {
        let declares = |kind: ListKind| self.identity.declares(&[kind.words().capability]);
        declares(kind) || !ListKind::ALL.into_iter().any(declares)
    }

    /// All four lists. One that the server declares and then refuses is empty, and does not hide the others.
    pub async fn list_all(&self) -> Result<Vec<Arc<Listing>>> {
        let mut listings = Vec::new();
        for kind in ListKind::ALL {
            listings.push(match self.offers(kind).then(|| self.list(kind)) {
                Some(listing) => listing.await.or_else(|refused| {
                    if kind == ListKind::Tools || refused.code != Code::RpcMethodNotFound {
                        return Err(refused);
                    }
                    self.trace().defect(
                        DefectKind::UnservedCapability,
                        format!("{} is declared, and {refused}", kind.words().capability),
                    );
                    Ok(Arc::new(Listing::new(kind)))
                })?,
                None => Arc::new(Listing::new(kind)),
            });
        }
        Ok(listings)
    }

    /// Asks the server for a list.
    pub async fn list(&self, kind: ListKind) -> Result<Arc<Listing>> {
        let words = kind.words();
        let is_declared = self.identity.declares(&[words.capability]);
        let mut listing = Listing::new(kind);
        let changes = self.lists.0.lock().entry(kind).or_default().changes;
        let mut cursors = HashSet::new();
        let mut cursor: Option<JsonBuf> = None;
        let (mut bytes, mut stale_at, mut may_restart) = (0, None::<Instant>, true);
        loop {
            let page = match self
                .result(&Request::new(words.method, Object::new().maybe("cursor", cursor.as_ref())))
                .await
            {
                Ok(page) => page,
                Err(lost) if lost.code == Code::SessionLost && cursor.is_some() && std::mem::take(&mut may_restart) => {
                    (listing, cursors, cursor, bytes) = (Listing::new(kind), HashSet::new(), None, 0);
                    continue;
                }
                Err(refused) if cursor.is_none() && !is_declared && refused.status() == Status::Refused => break,
                Err(refused)
                    if kind == ListKind::Templates && rpc::code_of(&refused) == Some(rpc::METHOD_NOT_FOUND) =>
                {
                    break;
                }
                Err(problem) => return Err(problem),
            };
            if page.view().member(words.member).is_none_or(|items| !matches!(items.kind(), Kind::Array | Kind::Null))
                && is_declared
            {
                let message = format!("the {} result has no {} array", words.method, words.member);
                return Err(
                    Problem::new(Code::BadMessage, message).with_evidence("result", preview(page.view().text(), 200))
                );
            }
            listing.items.extend(page.view().items(words.member).map(Json::to_buf));
            if !self.revision().has().handshake {
                let ttl = Duration::from_millis(
                    page.get("ttlMs").and_then(Json::as_i64).unwrap_or(0).clamp(0, i64::from(u32::MAX)) as u64,
                );
                stale_at = stale_at.into_iter().chain([Instant::now() + ttl]).min();
            }
            bytes += page.view().text().len();
            let Some(next) = page.get("nextCursor") else { break };
            if !cursors.insert(next.text().to_owned()) {
                self.end_loop(&mut listing, next);
                break;
            }
            if cursors.len() == MAX_PAGES || bytes > self.options.message_limit {
                let message = format!(
                    "{} has not ended after {} pages and {}, which is the limit",
                    words.method,
                    cursors.len(),
                    size(bytes)
                );
                return Err(Problem::new(Code::Limit, message)
                    .with_evidence("cursor", preview(next.text(), 80))
                    .hint("make the server leave nextCursor out on the last page"));
            }
            cursor = Some(next.to_buf());
        }
        if !is_declared && !listing.items.is_empty() {
            let evidence =
                format!("the server lists {} and does not declare the {} capability", words.member, words.capability);
            self.trace().defect(DefectKind::UndeclaredCapability, evidence);
        }
        if kind == ListKind::Tools && self.mirrors_parameters() {
            self.reject_invalid_tools(&mut listing);
        }
        let listing = Arc::new(listing);
        let mut lists = self.lists.0.lock();
        let cached = lists.entry(kind).or_default();
        // A change that was announced while the pages came may not be in them.
        cached.stale_at = if cached.changes == changes { stale_at } else { Some(Instant::now()) };
        cached.listing = Some(listing.clone());
        Ok(listing)
    }

    fn end_loop(&self, listing: &mut Listing, cursor: Json<'_>) {
        let cursor = preview(cursor.text(), 80);
        self.trace().defect(
            DefectKind::CursorLoop,
            format!("{} gave the cursor {cursor} twice, so the list may be incomplete", listing.kind.words().method),
        );
        let mut seen = HashSet::new();
        listing.items.retain(|item| seen.insert(item.view().text().to_owned()));
        listing.looped_on = Some(cursor);
    }

    /// Whether `x-mcp-header` applies.
    pub fn mirrors_parameters(&self) -> bool {
        !self.revision().has().handshake && self.transport == TransportKind::Http
    }

    fn reject_invalid_tools(&self, listing: &mut Listing) {
        listing.items.retain(|tool| {
            let reason = tool.get("inputSchema").and_then(|schema| headers::mirrors(schema).err());
            let name = || ListKind::Tools.key_of(tool.view()).unwrap_or_default().into_owned();
            reason.map(|reason| listing.rejected.push((name(), reason))).is_none()
        });
        if let Some((name, reason)) = listing.rejected.first() {
            let others = some_of(listing.rejected[1..].iter().map(|(name, _)| name), 10);
            let also = if others.is_empty() { others } else { format!(" (likewise {others})") };
            self.trace()
                .defect(DefectKind::HeaderAnnotation, format!("the tool {} is left out: {reason}{also}", quoted(name)));
        }
    }

    /// The tool or prompt of that name. A name that is not listed gets a suggestion, never a guess.
    pub async fn find(&self, kind: ListKind, name: &str) -> Result<JsonBuf> {
        let was_cached = self.cached(kind).is_some();
        let mut listing = self.listing(kind).await?;
        if was_cached && listing.find(name).is_none() {
            listing = self.list(kind).await?;
        }
        if let Some(item) = listing.find(name) {
            return Ok(item.to_buf());
        }
        let noun = kind.words().noun;
        if let Some((_, reason)) = listing.rejected.iter().find(|(rejected, _)| rejected == name) {
            return Err(Problem::new(Code::InvalidTool, format!("the tool {} was not called: {reason}", quoted(name))));
        }
        if let Some(cursor) = &listing.looped_on {
            let message = format!(
                "the {noun} {} is not on the pages that could be read: the cursor {cursor} repeats",
                quoted(name)
            );
            return Err(Problem::new(Code::CursorLoop, message));
        }
        let missing = format!("the server has no {noun} {}", quoted(name));
        Err(match near_miss(name, listing.names()) {
            Some(meant) => Problem::new(Code::UnknownName, format!("{missing}; did you mean {}?", quoted(&meant))),
            None if listing.items.is_empty() => Problem::new(Code::UnknownName, format!("{missing}, nor any other")),
            None => Problem::new(Code::UnknownName, missing).with_evidence("it has", some_of(listing.names(), 12)),
        })
    }
}
