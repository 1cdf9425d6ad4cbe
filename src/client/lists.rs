//! Reads every page of a list, and keeps it until the server says that it changed.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{Client, Request};
use crate::{
    protocol::{
        TransportKind,
        catalogue::{ListKind, Listing},
        headers, rpc,
        search::suggestion,
        wire::DefectKind,
    },
    support::{
        json::{Json, JsonBuf, Kind, Object},
        problem::{Cause, Code, Problem, Result, Status},
        text::{preview, quoted, size, some_of},
    },
};

const MAX_PAGES: usize = 10_000;
/// How long after connecting a server may still be adding its tools.
const LATE_TOOL_TIMEOUT: Duration = Duration::from_millis(1500);
/// The same for a name that is probably a typo.
const LATE_NEAR_MISS_TIMEOUT: Duration = Duration::from_millis(600);
const LATE_TOOL_POLL_INTERVAL: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct ListCache(Mutex<HashMap<ListKind, Cached>>);

#[derive(Default)]
struct Cached {
    listing: Option<Arc<Listing>>,
    stale_at: Option<Instant>,
    /// How often it has been forgotten.
    generation: u64,
}

impl Cached {
    fn forget(&mut self) {
        *self = Self { generation: self.generation + 1, ..Self::default() };
    }
}

impl ListCache {
    pub fn forget_all(&self) {
        for cached in self.0.lock().values_mut() {
            cached.forget();
        }
    }

    /// Forgets the lists that a `list_changed` notification with this method is about.
    pub fn forget_changed_by(&self, method: &str) {
        for (kind, cached) in self.0.lock().iter_mut() {
            if kind.is_changed_by(method) {
                cached.forget();
            }
        }
    }

    fn fresh(&self, kind: ListKind) -> Option<Arc<Listing>> {
        let lists = self.0.lock();
        let cached = lists.get(&kind)?;
        if cached.stale_at.is_some_and(|stale_at| stale_at <= Instant::now()) { None } else { cached.listing.clone() }
    }

    fn generation(&self, kind: ListKind) -> u64 {
        self.0.lock().entry(kind).or_default().generation
    }

    /// `generation` is the list's from before its first page was asked for.
    fn store(&self, listing: Arc<Listing>, generation: u64, stale_at: Option<Instant>) {
        let mut lists = self.0.lock();
        let cached = lists.entry(listing.kind).or_default();
        // A change that was announced while the pages came may not be in them.
        cached.stale_at = if cached.generation == generation { stale_at } else { Some(Instant::now()) };
        cached.listing = Some(listing);
    }
}

/// The pages of a list that have been read so far.
struct Pages {
    listing: Listing,
    /// For the next page.
    cursor: Option<JsonBuf>,
    seen_cursors: HashSet<String>,
    bytes: usize,
    /// When the first of them expires, in the revisions that say so.
    stale_at: Option<Instant>,
}

impl Pages {
    fn new(kind: ListKind) -> Self {
        Self { listing: Listing::new(kind), cursor: None, seen_cursors: HashSet::new(), bytes: 0, stale_at: None }
    }

    fn note_expiry(&mut self, page: Json<'_>) {
        let ttl_ms = page.get("ttlMs").and_then(Json::as_i64).unwrap_or(0).clamp(0, i64::from(u32::MAX));
        let expiry = Instant::now() + Duration::from_millis(ttl_ms as u64);
        self.stale_at = Some(self.stale_at.map_or(expiry, |earlier| earlier.min(expiry)));
    }

    fn too_long(&self, cursor: Json<'_>) -> Problem {
        let method = self.listing.kind.names().method;
        let read = format!("{} pages and {}", self.seen_cursors.len(), size(self.bytes));
        Problem::new(Code::Limit, format!("{method} has not ended after {read}, which is the limit"))
            .with_evidence("cursor", preview(cursor.text(), 80))
            .hint("make the server leave nextCursor out on the last page")
    }
}

impl Client {
    /// The list, if it is at hand, however old it is.
    pub fn cached(&self, kind: ListKind) -> Option<Arc<Listing>> {
        self.connection.lists.0.lock().get(&kind)?.listing.clone()
    }

    /// A list, from the cache while that is fresh.
    pub async fn listing(&self, kind: ListKind) -> Result<Arc<Listing>> {
        match self.connection.lists.fresh(kind) {
            Some(listing) => Ok(listing),
            None => self.list(kind).await,
        }
    }

    fn declares_list(&self, kind: ListKind) -> bool {
        self.identity.declares(&[kind.names().capability])
    }

    /// Whether a list is worth asking for. A server that declares nothing at all is asked for everything.
    pub fn offers(&self, kind: ListKind) -> bool {
        self.declares_list(kind) || !ListKind::ALL.into_iter().any(|other| self.declares_list(other))
    }

    /// All four lists. One that the server declares and then refuses is empty, and does not hide the others.
    pub async fn list_all(&self) -> Result<Vec<Arc<Listing>>> {
        let mut listings = Vec::new();
        for kind in ListKind::ALL {
            listings.push(self.list_or_empty(kind).await?);
        }
        Ok(listings)
    }

    async fn list_or_empty(&self, kind: ListKind) -> Result<Arc<Listing>> {
        if !self.offers(kind) {
            return Ok(Arc::new(Listing::new(kind)));
        }
        match self.list(kind).await {
            Err(problem) if kind != ListKind::Tools && problem.code == Code::RpcMethodNotFound => {
                let evidence = format!("{} is declared, and {problem}", kind.names().capability);
                self.trace().defect(DefectKind::UnservedCapability, evidence);
                Ok(Arc::new(Listing::new(kind)))
            }
            listed => listed,
        }
    }

    /// Asks the server for a list.
    pub async fn list(&self, kind: ListKind) -> Result<Arc<Listing>> {
        let generation = self.connection.lists.generation(kind);
        let Pages { mut listing, stale_at, .. } = self.read_pages(kind).await?;
        if !self.declares_list(kind) && !listing.items.is_empty() {
            let names = kind.names();
            let evidence =
                format!("the server lists {} and does not declare the {} capability", names.member, names.capability);
            self.trace().defect(DefectKind::UndeclaredCapability, evidence);
        }
        if kind == ListKind::Tools && self.mirrors_parameters() {
            self.reject_invalid_tools(&mut listing);
        }
        let listing = Arc::new(listing);
        self.connection.lists.store(listing.clone(), generation, stale_at);
        Ok(listing)
    }

    async fn read_pages(&self, kind: ListKind) -> Result<Pages> {
        let mut pages = Pages::new(kind);
        let mut has_restarted = false;
        loop {
            let is_first = pages.cursor.is_none();
            let request = Request::new(kind.names().method, Object::new().maybe("cursor", pages.cursor.as_ref()));
            match self.result(&request).await {
                Ok(page) => {
                    self.add_page(&mut pages, page.view())?;
                    if pages.cursor.is_none() {
                        return Ok(pages);
                    }
                }
                // A cursor does not outlive its session.
                Err(problem) if problem.code == Code::SessionLost && !is_first && !has_restarted => {
                    has_restarted = true;
                    pages = Pages::new(kind);
                }
                Err(problem) if self.means_no_list(kind, is_first, &problem) => return Ok(pages),
                Err(problem) => return Err(problem),
            }
        }
    }

    /// A server need not serve a list that it does not declare, and templates have no capability of their own.
    fn means_no_list(&self, kind: ListKind, is_first_page: bool, problem: &Problem) -> bool {
        let is_undeclared = is_first_page && !self.declares_list(kind) && problem.status() == Status::Refused;
        let lacks_templates = kind == ListKind::Templates && rpc::code_of(problem) == Some(rpc::METHOD_NOT_FOUND);
        is_undeclared || lacks_templates
    }

    /// Takes a page's items, and sets the cursor if there is another page to read.
    fn add_page(&self, pages: &mut Pages, page: Json<'_>) -> Result<()> {
        let kind = pages.listing.kind;
        let names = kind.names();
        let has_items = page.member(names.member).is_some_and(|items| matches!(items.kind(), Kind::Array | Kind::Null));
        if !has_items && self.declares_list(kind) {
            let message = format!("the {} result has no {} array", names.method, names.member);
            return Err(Problem::new(Code::BadMessage, message).with_evidence("result", preview(page.text(), 200)));
        }
        pages.listing.items.extend(page.items(names.member).map(Json::to_buf));
        pages.bytes += page.text().len();
        if self.revision().has().list_expiry {
            pages.note_expiry(page);
        }

        pages.cursor = None;
        let Some(next) = page.get("nextCursor") else { return Ok(()) };
        let is_new = pages.seen_cursors.insert(next.text().to_owned());
        if !is_new {
            self.end_loop(&mut pages.listing, next);
            return Ok(());
        }
        if pages.seen_cursors.len() == MAX_PAGES || pages.bytes > self.options.message_limit {
            return Err(pages.too_long(next));
        }
        pages.cursor = Some(next.to_buf());
        Ok(())
    }

    /// Reports a cursor that has come twice, and drops the items that came twice with it.
    fn end_loop(&self, listing: &mut Listing, cursor: Json<'_>) {
        let cursor = preview(cursor.text(), 80);
        let method = listing.kind.names().method;
        let evidence = format!("{method} gave the cursor {cursor} twice, so the list may be incomplete");
        self.trace().defect(DefectKind::CursorLoop, evidence);
        listing.looped_on = Some(cursor);

        let mut seen = HashSet::new();
        for item in std::mem::take(&mut listing.items) {
            let is_new = seen.insert(item.view().text().to_owned());
            if is_new {
                listing.items.push(item);
            }
        }
    }

    /// Whether `x-mcp-header` applies.
    pub fn mirrors_parameters(&self) -> bool {
        self.revision().has().parameter_headers && self.transport == TransportKind::Http
    }

    /// 2026-07-28 has a client on HTTP leave out each tool whose `x-mcp-header` annotation is invalid.
    fn reject_invalid_tools(&self, listing: &mut Listing) {
        for tool in std::mem::take(&mut listing.items) {
            let Some(reason) = tool.get("inputSchema").and_then(|schema| headers::mirrors(schema).err()) else {
                listing.items.push(tool);
                continue;
            };
            let name = ListKind::Tools.key_of(tool.view()).unwrap_or_default().into_owned();
            listing.rejected.push((name, reason));
        }
        let Some(((name, reason), others)) = listing.rejected.split_first() else { return };
        let mut evidence = format!("the tool {} is left out: {reason}", quoted(name));
        if !others.is_empty() {
            evidence += &format!(" (likewise {})", some_of(others.iter().map(|(name, _)| name), 10));
        }
        self.trace().defect(DefectKind::HeaderAnnotation, evidence);
    }

    /// The tool or prompt of that name. A name that is not listed gets a suggestion, never a guess.
    pub async fn find(&self, kind: ListKind, name: &str) -> Result<JsonBuf> {
        let was_cached = self.cached(kind).is_some();
        let mut listing = self.listing(kind).await?;
        if was_cached && listing.find(name).is_none() {
            listing = self.list(kind).await?;
        }
        loop {
            if let Some(item) = listing.find(name) {
                return Ok(item.to_buf());
            }
            let problem = not_listed(&listing, name);
            if kind != ListKind::Tools || !self.may_yet_add_tool(&problem) {
                return Err(problem);
            }
            // Asking works everywhere. Being told would need a GET stream or a subscription, on most servers.
            tokio::time::sleep(LATE_TOOL_POLL_INTERVAL).await;
            listing = self.list(kind).await?;
        }
    }

    /// Some servers register their tools only after the handshake, and announce them with `list_changed`.
    fn may_yet_add_tool(&self, missing: &Problem) -> bool {
        let limit = if missing.cause == Some(Cause::NearMiss) { LATE_NEAR_MISS_TIMEOUT } else { LATE_TOOL_TIMEOUT };
        missing.code == Code::UnknownName
            && self.identity.declares(&["tools", "listChanged"])
            && self.connected_at.elapsed() < limit
    }
}

fn not_listed(listing: &Listing, name: &str) -> Problem {
    let noun = listing.kind.names().noun;
    let shown = quoted(name);
    if let Some((_, reason)) = listing.rejected.iter().find(|(rejected, _)| rejected == name) {
        return Problem::new(Code::InvalidTool, format!("the tool {shown} was not called")).because(reason);
    }
    if let Some(cursor) = &listing.looped_on {
        return Problem::new(Code::CursorLoop, format!("the {noun} {shown} is not on the pages that could be read"))
            .because(format!("the cursor {cursor} repeats"));
    }
    if let Some(problem) = suggestion(listing, name) {
        return problem;
    }
    let missing = format!("the server has no {noun} {shown}");
    if listing.items.is_empty() {
        return Problem::new(Code::UnknownName, format!("{missing}, nor any other"));
    }
    Problem::new(Code::UnknownName, missing).with_evidence("it has", some_of(listing.names(), 12))
}
