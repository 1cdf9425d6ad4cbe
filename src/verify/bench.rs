//! Sends one call many times, and measures. Memory does not grow with the number of calls.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use hdrhistogram::Histogram;
use tokio::time::{Instant, sleep_until};

use crate::{
    client::{Client, Request, transport::TransportError},
    protocol::{
        failure::is_failure,
        rpc,
        wire::{Message, RpcError},
    },
    support::{
        problem::Problem,
        text::{preview, quoted},
    },
};

/// How many calls to make, and how fast.
#[derive(Clone, Copy)]
pub struct Load {
    pub calls: Option<u64>,
    pub duration: Option<Duration>,
    pub concurrency: usize,
    /// Calls a second. Each is then timed from when it was due, so a stalled server cannot hide its queue.
    pub rate: Option<f64>,
}

/// What has been measured so far.
pub struct Tally {
    started: Instant,
    pub elapsed: Duration,
    /// Of every call that ended, in microseconds.
    pub latencies: Histogram<u64>,
    /// By the kind of error.
    pub errors: BTreeMap<&'static str, ErrorCount>,
}

pub struct ErrorCount {
    pub count: u64,
    pub first_message: String,
}

impl Default for Tally {
    fn default() -> Self {
        Self {
            started: Instant::now(),
            elapsed: Duration::ZERO,
            latencies: Histogram::new(3).expect("three digits is a valid precision"),
            errors: BTreeMap::new(),
        }
    }
}

impl Tally {
    pub fn calls(&self) -> u64 {
        self.latencies.len()
    }

    pub fn failed(&self) -> u64 {
        self.errors.values().map(|errors| errors.count).sum()
    }

    pub fn per_second(&self) -> f64 {
        self.calls() as f64 / self.elapsed.as_secs_f64().max(1e-9)
    }

    pub fn percentile(&self, percent: f64) -> Duration {
        Duration::from_micros(self.latencies.value_at_percentile(percent))
    }

    fn add(&mut self, due: Instant, outcome: Result<Message, TransportError>) {
        let now = Instant::now();
        self.elapsed = now - self.started;
        let _ = self.latencies.record((now - due).as_micros() as u64);
        if let Some((kind, message)) = error_of(outcome) {
            self.errors.entry(kind).or_insert(ErrorCount { count: 0, first_message: message }).count += 1;
        }
    }
}

/// The kind and the message of a call that did not succeed.
fn error_of(outcome: Result<Message, TransportError>) -> Option<(&'static str, String)> {
    let named = |problem: Problem| Some((problem.code.id(), problem.message.clone()));
    let reply = match outcome {
        Ok(reply) => reply,
        Err(error) => return named(error.into()),
    };
    let Some(result) = reply.result() else {
        return named(rpc::problem("tools/call", reply.error().unwrap_or(RpcError(reply.json.view()))));
    };
    if is_failure(result) {
        let text = result.items("content").find_map(|block| block.get_str("text"));
        return Some(("tool-error", preview(text.as_deref().unwrap_or(result.text()), 200)));
    }
    let kind = result.get_str("resultType").filter(|kind| kind != "complete")?;
    Some(("unfinished", format!("the result is {}, which bench does not follow up", quoted(&kind))))
}

/// Hands out the calls of a load to the workers.
struct Schedule {
    load: Load,
    started: Instant,
    calls_taken: Cell<u64>,
}

impl Schedule {
    /// When the next call is due, or `None` once the load is complete.
    fn next_due(&self) -> Option<Instant> {
        let number = self.calls_taken.get();
        self.calls_taken.set(number + 1);
        let due = match self.load.rate {
            // The bound keeps a tiny rate from overflowing the clock.
            Some(rate) => self.started + Duration::from_secs_f64((number as f64 / rate).min(1e9)),
            None => Instant::now(),
        };
        let has_enough_calls = self.load.calls.is_some_and(|calls| number >= calls);
        let is_out_of_time = self.load.duration.is_some_and(|duration| due - self.started >= duration);
        if has_enough_calls || is_out_of_time { None } else { Some(due) }
    }
}

/// Sends exactly the calls that the load asks for: none to warm up, and none again. It stops early if the connection ends.
pub async fn run(client: &Client, request: &Request, load: Load, tally: &RefCell<Tally>) {
    let schedule = Schedule { load, started: tally.borrow().started, calls_taken: Cell::new(0) };
    let mut workers = FuturesUnordered::new();
    for _ in 0..load.concurrency {
        workers.push(make_calls(client, request, &schedule, tally));
    }
    while workers.next().await.is_some() {}
}

/// One worker: it makes one call after another.
async fn make_calls(client: &Client, request: &Request, schedule: &Schedule, tally: &RefCell<Tally>) {
    while client.connection.ended().is_none()
        && let Some(due) = schedule.next_due()
    {
        if schedule.load.rate.is_some() {
            sleep_until(due).await;
        }
        if let Some(authorizer) = &client.authorizer {
            authorizer.keep_fresh().await;
        }
        let outcome = client.start(request).reply().await;
        tally.borrow_mut().add(due, outcome);
    }
}
