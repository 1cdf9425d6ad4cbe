//! The event stream, which `-v`, recordings and the rules read. It only observes: the client works the same with no sink.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::protocol::{
    event::{Event, EventKind},
    wire::{Defect, DefectKind},
};

/// An observer of events.
///
/// It is called on the task that emits the event, before the client acts on it, and in the order in which things
/// happened. So it must be quick, and must not block. Sinks get each event in the order in which they were added.
/// One that emits is called again from within itself, so it must hold no lock meanwhile.
///
/// Nothing that the client needs may depend on a sink. Replies go to an exchange, and the server's requests and
/// notifications to the [`RequestHandler`](super::RequestHandler).
pub trait Sink: Send + Sync {
    fn event(&self, event: &Event);
}

impl<F: Fn(&Event) + Send + Sync> Sink for F {
    fn event(&self, event: &Event) {
        self(event);
    }
}

/// Where events go. Traces derived from one another share a clock and never repeat an id.
#[derive(Clone)]
pub struct Trace {
    started: Instant,
    ids: Arc<AtomicU64>,
    sinks: Arc<[Arc<dyn Sink>]>,
    connection: u64,
    exchange: Option<u64>,
}

impl Default for Trace {
    fn default() -> Self {
        Self { started: Instant::now(), ids: Arc::default(), sinks: Arc::new([]), connection: 0, exchange: None }
    }
}

impl Trace {
    /// A trace whose events also go to `sink`.
    pub fn with(&self, sink: Arc<dyn Sink>) -> Self {
        Self { sinks: self.sinks.iter().cloned().chain([sink]).collect(), ..self.clone() }
    }

    pub fn has_sinks(&self) -> bool {
        !self.sinks.is_empty()
    }

    fn new_id(&self) -> u64 {
        self.ids.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn new_connection(&self) -> Self {
        Self { connection: self.new_id(), exchange: None, ..self.clone() }
    }

    /// A trace for one message and the HTTP traffic that carries it and its reply.
    pub fn new_exchange(&self) -> Self {
        Self { exchange: Some(self.new_id()), ..self.clone() }
    }

    pub fn exchange(&self) -> Option<u64> {
        self.exchange
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub fn emit(&self, kind: EventKind) {
        self.emit_at(self.elapsed(), kind);
    }

    pub fn emit_at(&self, at: Duration, kind: EventKind) {
        self.publish(&Event { at, connection: self.connection, exchange: self.exchange, kind });
    }

    /// Emits an event of another exchange on the same connection.
    pub fn emit_in(&self, exchange: Option<u64>, kind: EventKind) {
        self.publish(&Event { at: self.elapsed(), connection: self.connection, exchange, kind });
    }

    fn publish(&self, event: &Event) {
        for sink in self.sinks.iter() {
            sink.event(event);
        }
    }

    pub fn defect(&self, kind: DefectKind, evidence: impl Into<String>) {
        self.emit(EventKind::Defect(Defect::new(kind, evidence)));
    }

    pub fn defects(&self, defects: impl IntoIterator<Item = Defect>) {
        for defect in defects {
            self.emit(EventKind::Defect(defect));
        }
    }

    pub fn note(&self, text: impl Into<String>) {
        self.emit(EventKind::Note(text.into()));
    }
}

/// Keeps events for a later look, up to a bound that a flood cannot pass.
#[derive(Default)]
pub struct Collector(Mutex<Collected>);

#[derive(Default)]
struct Collected {
    events: Vec<Event>,
    /// The size of all the events that came, including those that were dropped.
    bytes: usize,
}

impl Collector {
    pub const MAX_BYTES: usize = 1 << 30;
    /// What an event is reckoned to take besides its bytes.
    const EVENT_OVERHEAD: usize = 1024;

    /// Whether it has had to drop events.
    pub fn is_full(&self) -> bool {
        self.0.lock().bytes > Self::MAX_BYTES
    }

    pub fn take(&self) -> Vec<Event> {
        std::mem::take(&mut *self.0.lock()).events
    }

    /// Reads the events so far, and leaves them in place.
    pub fn look<T>(&self, read: impl FnOnce(&[Event]) -> T) -> T {
        read(&self.0.lock().events)
    }
}

impl Sink for Collector {
    fn event(&self, event: &Event) {
        let mut collected = self.0.lock();
        collected.bytes += Self::EVENT_OVERHEAD + event.bytes().map_or(0, |bytes| bytes.len());
        if collected.bytes <= Self::MAX_BYTES {
            collected.events.push(event.clone());
        }
    }
}
