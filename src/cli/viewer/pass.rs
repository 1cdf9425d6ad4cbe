//! One reading of the recording from its start, which fills the index and marks its rows for a query.
//!
//! A row's number depends only on the events before it, so every pass gives it the same.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::{
    index::{Index, Marks},
    source::Source,
    summary::Summary,
    worker::Progress,
};
use crate::{
    cli::recording::Reader,
    debug::{
        recording::{Decoder, shared},
        timeline::{Entry, EntryKind, Filter, Timeline},
    },
    protocol::event::Event,
    support::problem::{Code, Problem, Result},
};

/// How often the calls that are still open are put into the index, before the end of the file.
const OPEN_ROWS_INTERVAL: Duration = Duration::from_millis(500);

/// So many events are shown one by one, since a huge one among them would hold up the first screen.
const FIRST_EVENTS: usize = 16;

/// A filter and a search, each with the text that it was made from.
#[derive(Clone, Default)]
pub struct Query {
    pub filter_text: String,
    pub filter: Option<Filter>,
    pub search_text: String,
    pub search: Option<Filter>,
}

impl Query {
    pub fn set_filter(&mut self, text: String, filter: Filter) {
        self.filter = if filter.is_empty() { None } else { Some(filter) };
        self.filter_text = text;
    }

    pub fn set_search(&mut self, text: String) {
        self.search = if text.is_empty() { None } else { Some(Filter::phrase(&text)) };
        self.search_text = text;
    }

    fn marks(&self, entry: &Entry, is_open: bool) -> Marks {
        let call = if let EntryKind::Call(call) = &entry.kind { Some(call) } else { None };
        let is_harmless = call.is_some_and(|call| call.is_declined_probe && call.findings.is_empty());
        Marks::NONE
            .with(Marks::CALL, call.is_some())
            .with(Marks::FAILED, entry.has_failed() && !is_harmless)
            .with(Marks::WAITING, is_open && call.is_some_and(|call| call.is_unanswered() && !call.is_cancelled))
            .with(Marks::SHOWN, self.filter.as_ref().is_none_or(|filter| filter.matches_entry(entry)))
            .with(Marks::FOUND, self.search.as_ref().is_some_and(|search| search.matches_entry(entry)))
    }
}

pub struct Pass {
    reader: Reader,
    timeline: Timeline,
    events: usize,
    rows: usize,
    is_done: bool,
    /// When the open calls are due again, if an event has come since they were last put into the index.
    open_rows_due: Option<Instant>,
    /// The decoder of an earlier pass that got further, and how far. It knows the runs that this one has yet to meet.
    furthest: (Decoder, u64),
}

pub struct Slice {
    pub has_news: bool,
    pub is_at_end: bool,
}

impl Pass {
    pub fn new(source: &Source) -> Self {
        Self {
            reader: Reader::over(&source.path, source.cursor(0)),
            timeline: Timeline::new(Filter::default()).with_positions(),
            events: 0,
            rows: 0,
            is_done: false,
            open_rows_due: None,
            furthest: Default::default(),
        }
    }

    pub fn start_again(&mut self, source: &Source) {
        let Self { reader, furthest, .. } = std::mem::replace(self, Self::new(source));
        let position = reader.position();
        self.furthest = if position >= furthest.1 { (reader.decoder, position) } else { furthest };
    }

    /// Reads until a time, or to the end of the file.
    pub fn advance(&mut self, query: &Query, index: &Mutex<Index>, until: Instant) -> Result<Slice> {
        let damaged_lines = self.reader.damaged_lines();
        let mut has_news = !self.is_done;
        let is_at_end = loop {
            let Some(event) = self.next_event()? else { break true };
            has_news = true;
            for entry in self.timeline.add_at(&event, self.reader.position()) {
                self.rows = self.rows.max(entry.number + 1);
                put_final(&entry, query, index)?;
            }
            self.events += 1;
            let is_early = self.events <= FIRST_EVENTS;
            self.open_rows_due.get_or_insert(if is_early { until } else { until + OPEN_ROWS_INTERVAL });
            if is_early || Instant::now() >= until {
                break false;
            }
        };
        if self.open_rows_due.take_if(|due| is_at_end || *due <= until).is_some() {
            self.put_open_rows(query, index);
        }
        self.is_done |= is_at_end;
        Ok(Slice { has_news: has_news || self.reader.damaged_lines() > damaged_lines, is_at_end })
    }

    fn next_event(&mut self) -> Result<Option<Event>> {
        Ok(self.reader.next_event()?.or_else(|| self.reader.event_without_newline()))
    }

    fn put_open_rows(&self, query: &Query, index: &Mutex<Index>) {
        for entry in self.timeline.open_rows() {
            // An earlier pass may have seen its end.
            if !index.lock().is_final(entry.number) {
                let (marks, summary) = (query.marks(&entry, true), Summary::of(&entry, true));
                index.lock().put_open(entry.number, marks, summary);
            }
        }
    }

    pub fn progress(&self, query: u64, length: u64) -> Progress {
        let percent = (self.reader.position() * 100 / length.max(1)).min(99);
        Progress { query, rows: self.rows, percent, is_done: self.is_done, damaged_lines: self.reader.damaged_lines() }
    }

    /// An event that some pass has come by, masked.
    pub fn event_at(&mut self, source: &Source, position: u64) -> Option<Event> {
        let decoder = if position <= self.reader.position() { &mut self.reader.decoder } else { &mut self.furthest.0 };
        Some(shared(&decoder.decode(&source.line_at(position).ok()?).ok()??))
    }
}

/// The index is locked only briefly, since a key may be waiting for it.
fn put_final(entry: &Entry, query: &Query, index: &Mutex<Index>) -> Result<()> {
    let marks = query.marks(entry, false);
    if index.lock().mark_if_final(entry.number, marks) {
        return Ok(());
    }
    let summary = Summary::of(entry, false);
    index.lock().put_final(entry.number, marks, &summary).map_err(|error| {
        Problem::new(Code::Unwritten, format!("cannot write the viewer's index: {error}"))
            .hint("check that the disk has room")
    })
}
