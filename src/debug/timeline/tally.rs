//! The counts and latencies of calls, by method and by tool.

use std::time::Duration;

use foldhash::fast::RandomState;
use hdrhistogram::Histogram;
use indexmap::IndexMap;

use super::Call;

/// Further ones share one row.
const MAX_METHODS: usize = 200;
const MAX_TOOLS: usize = 1000;
const OTHERS: &str = "(others)";

pub type TallyRows = IndexMap<String, Tally, RandomState>;

#[derive(Default)]
pub struct Tallies {
    /// Each is in the order in which their first calls ended.
    pub methods: TallyRows,
    pub tools: TallyRows,
}

pub struct Tally {
    pub calls: u64,
    pub errors: u64,
    pub unanswered: u64,
    microseconds: Histogram<u64>,
    slowest: Duration,
}

pub struct Latencies {
    pub p50: Duration,
    pub p99: Duration,
    pub max: Duration,
}

impl Tallies {
    pub(super) fn add(&mut self, call: &Call) {
        add_to_row(&mut self.methods, &call.request.method(), MAX_METHODS, call);
        if let Some(tool) = call.tool() {
            add_to_row(&mut self.tools, &tool, MAX_TOOLS, call);
        }
    }
}

fn add_to_row(rows: &mut TallyRows, name: &str, max_rows: usize, call: &Call) {
    if let Some(tally) = rows.get_mut(name) {
        return tally.add(call);
    }
    let row = if rows.len() < max_rows { name } else { OTHERS };
    rows.entry(row.to_owned()).or_insert_with(Tally::new).add(call);
}

impl Tally {
    fn new() -> Self {
        let microseconds = Histogram::new(3).expect("three digits is a valid precision");
        Self { calls: 0, errors: 0, unanswered: 0, microseconds, slowest: Duration::ZERO }
    }

    fn add(&mut self, call: &Call) {
        self.calls += 1;
        self.errors += u64::from(call.is_error());
        self.unanswered += u64::from(call.is_unanswered());
        if let Some(latency) = call.latency {
            self.slowest = self.slowest.max(latency);
            // The histogram grows as needed, so only a time of many thousands of years is refused.
            let _ = self.microseconds.record(latency.as_micros() as u64);
        }
    }

    /// `None` if no call was answered.
    pub fn latencies(&self) -> Option<Latencies> {
        if self.microseconds.is_empty() {
            return None;
        }
        Some(Latencies { p50: self.quantile(0.5), p99: self.quantile(0.99), max: self.quantile(1.0) })
    }

    /// The histogram rounds up, which must not give a time that no call took.
    fn quantile(&self, quantile: f64) -> Duration {
        Duration::from_micros(self.microseconds.value_at_quantile(quantile)).min(self.slowest)
    }
}
