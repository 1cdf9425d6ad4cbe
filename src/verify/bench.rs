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
    protocol::{rpc, wire::Message},
    support::problem::Problem,
};

#[derive(Clone, Copy)]
pub struct Load {
    pub calls: Option<u64>,
    pub duration: Option<Duration>,
    pub concurrency: usize,
    /// Calls a second. Each is then timed from when it was due, so a stalled server cannot hide its queue.
    pub rate: Option<f64>,
}

pub struct Tally {
    started: Instant,
    pub elapsed: Duration,
    /// Of every call that ended, in microseconds.
    pub latencies: Histogram<u64>,
    /// Each kind of error, with its count and its first message.
    pub errors: BTreeMap<&'static str, (u64, String)>,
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
        self.errors.values().map(|(count, _)| count).sum()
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
            self.errors.entry(kind).or_insert((0, message)).0 += 1;
        }
    }
}

fn error_of(outcome: Result<Message, TransportError>) -> Option<(&'static str, String)> {
    let named = |problem: Problem| Some((problem.code.id(), problem.message.clone()));
    let reply = match outcome {
        Ok(reply) => reply,
        Err(failure) => return named(failure.into()),
    };
    let Some(result) = reply.result() else {
        return named(rpc::problem(
            "tools/call",
            reply.error().unwrap_or(crate::protocol::wire::RpcError(reply.json.view())),
        ));
    };
    if result.flag("isError") {
        let text = result.items("content").find_map(|block| block.get_str("text")).unwrap_or_default();
        return Some(("tool-error", crate::support::text::preview(&*text, 200)));
    }
    let kind = result.get_str("resultType").filter(|kind| kind != "complete")?;
    Some((
        "unfinished",
        format!("the result is {}, which bench does not follow up", crate::support::text::quoted(&kind)),
    ))
}

/// Sends exactly the calls that the load asks for: none to warm up, and none again. It stops early if the connection ends.
pub async fn run(client: &Client, request: &Request, load: Load, tally: &RefCell<Tally>) {
    let started = tally.borrow().started;
    let sent = Cell::new(0);
    let next_due = || {
        let number = sent.replace(sent.get() + 1);
        let due = load
            .rate
            .map_or_else(Instant::now, |rate| started + Duration::from_secs_f64((number as f64 / rate).min(1e9)));
        let is_wanted = load.calls.is_none_or(|calls| number < calls)
            && load.duration.is_none_or(|duration| due - started < duration);
        (is_wanted && client.connection.ended().is_none()).then_some(due)
    };
    let worker = async || {
        while let Some(due) = next_due() {
            if load.rate.is_some() {
                sleep_until(due).await;
            }
            if let Some(authorizer) = &client.authorizer {
                authorizer.keep_fresh().await;
            }
            let outcome = client.start(request).reply().await;
            tally.borrow_mut().add(due, outcome);
        }
    };
    (0..load.concurrency).map(|_| worker()).collect::<FuturesUnordered<_>>().count().await;
}
