//! The event stream. Transports write it; replies, `-v`, recordings, rules and errors all read it.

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
        let event = Event { at, connection: self.connection, exchange: self.exchange, kind };
        self.sinks.iter().for_each(|sink| sink.event(&event));
    }

    pub fn defect(&self, kind: DefectKind, evidence: impl Into<String>) {
        self.emit(EventKind::Defect(Defect::new(kind, evidence)));
    }

    pub fn defects(&self, defects: impl IntoIterator<Item = Defect>) {
        defects.into_iter().for_each(|defect| self.emit(EventKind::Defect(defect)));
    }

    pub fn note(&self, text: impl Into<String>) {
        self.emit(EventKind::Note(text.into()));
    }
}

/// Keeps events for a later look, up to a bound that a flood cannot pass.
#[derive(Default)]
pub struct Collector(Mutex<(Vec<Event>, usize)>);

impl Collector {
    pub const MAX_BYTES: usize = 1 << 30;

    /// Whether it has had to drop events.
    pub fn is_full(&self) -> bool {
        self.0.lock().1 > Self::MAX_BYTES
    }

    pub fn take(&self) -> Vec<Event> {
        std::mem::take(&mut *self.0.lock()).0
    }

    pub fn look<T>(&self, read: impl FnOnce(&[Event]) -> T) -> T {
        read(&self.0.lock().0)
    }
}

impl Sink for Collector {
    fn event(&self, event: &Event) {
        let (events, size) = &mut *self.0.lock();
        *size += 1024 + event.bytes().map_or(0, |bytes| bytes.len());
        events.extend((*size <= Self::MAX_BYTES).then(|| event.clone()));
    }
}
