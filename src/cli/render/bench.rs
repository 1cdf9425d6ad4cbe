//! The report of `bench`.

use std::{fmt::Write, time::Duration};

use super::{Paint, Style, inline, problem::labelled};
use crate::{
    support::{
        json::{Object, array},
        text::{duration, milliseconds},
    },
    verify::bench::Tally,
};

const PERCENTILES: [(&str, f64); 4] = [("p50", 50.0), ("p90", 90.0), ("p99", 99.0), ("max", 100.0)];
const BAR_WIDTH: u64 = 40;

/// Latencies here are often far below a millisecond.
pub fn latency(time: Duration) -> String {
    if time < Duration::from_millis(1) { format!("{} µs", time.as_micros()) } else { duration(time) }
}

struct Bucket {
    upper_bound: Duration,
    count: u64,
}

/// Buckets that double in width, from the first that has a call.
fn buckets(tally: &Tally) -> Vec<Bucket> {
    let mut buckets = Vec::new();
    for step in tally.latencies.iter_log(1, 2.0) {
        let count = step.count_since_last_iteration();
        if count > 0 || !buckets.is_empty() {
            buckets.push(Bucket { upper_bound: Duration::from_micros(step.value_iterated_to() + 1), count });
        }
    }
    buckets
}

fn histogram(paint: Paint, buckets: &[Bucket]) -> String {
    let tallest = buckets.iter().map(|bucket| bucket.count).max().unwrap_or(0).max(1);
    let digits = tallest.to_string().len();
    let mut text = String::new();
    for Bucket { upper_bound, count } in buckets {
        let bar = "█".repeat((count * BAR_WIDTH).div_ceil(tallest) as usize);
        let _ =
            writeln!(text, "  < {:>8}  {count:>digits$}  {}", latency(*upper_bound), paint.styled(Style::Key, &bar));
    }
    text
}

pub fn human(paint: Paint, tally: &Tally) -> String {
    let calls = format!("{} in {}, {} failed", tally.calls(), duration(tally.elapsed), tally.failed());
    let throughput = format!("{:.1} a second", tally.per_second());
    let latencies =
        PERCENTILES.map(|(name, percent)| format!("{name} {}", latency(tally.percentile(percent)))).join("   ");
    let mut text = labelled(paint, 0, [("calls", &*calls), ("throughput", &throughput), ("latency", &latencies)]);
    text.push('\n');
    text += &histogram(paint, &buckets(tally));
    for (kind, errors) in &tally.errors {
        let label = paint.styled(Style::Bad, &format!("{} × {kind}:", errors.count));
        let _ = write!(text, "\n{label} {}", inline(&errors.first_message));
    }
    text
}

pub fn json(tally: &Tally) -> Object {
    let mut latencies = Object::new();
    for (name, percent) in PERCENTILES {
        latencies = latencies.value(name, milliseconds(tally.percentile(percent)));
    }
    let mut error_counts = Object::new();
    for (kind, errors) in &tally.errors {
        error_counts = error_counts.value(kind, errors.count);
    }
    let histogram = buckets(tally).into_iter().map(|bucket| {
        Object::new().value("belowMs", milliseconds(bucket.upper_bound)).value("count", bucket.count).to_text()
    });
    Object::new()
        .value("calls", tally.calls())
        .value("failed", tally.failed())
        .value("seconds", tally.elapsed.as_secs_f64())
        .value("perSecond", tally.per_second())
        .object("latencyMs", &latencies)
        .text("histogram", array(histogram))
        .object("errors", &error_counts)
}
