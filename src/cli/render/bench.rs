//! The report of `bench`.

use std::{fmt::Write, time::Duration};

use super::{Paint, Style, inline, problem::labelled};
use crate::{
    support::{json::Object, text::milliseconds},
    verify::bench::Tally,
};

const PERCENTILES: [(&str, f64); 4] = [("p50", 50.0), ("p90", 90.0), ("p99", 99.0), ("max", 100.0)];
const BAR_WIDTH: u64 = 40;

/// Latencies here are often far below a millisecond.
pub fn latency(time: Duration) -> String {
    if time < Duration::from_millis(1) {
        format!("{} µs", time.as_micros())
    } else {
        crate::support::text::duration(time)
    }
}

/// Buckets that double in width: each one's upper bound, and its count.
fn buckets(tally: &Tally) -> Vec<(Duration, u64)> {
    let all = tally
        .latencies
        .iter_log(1, 2.0)
        .map(|bucket| (Duration::from_micros(bucket.value_iterated_to() + 1), bucket.count_since_last_iteration()));
    all.skip_while(|(_, count)| *count == 0).collect()
}

pub fn human(paint: Paint, tally: &Tally) -> String {
    let calls =
        format!("{} in {}, {} failed", tally.calls(), crate::support::text::duration(tally.elapsed), tally.failed());
    let latencies =
        PERCENTILES.map(|(name, percent)| format!("{name} {}", latency(tally.percentile(percent)))).join("   ");
    let mut text = labelled(
        paint,
        0,
        [("calls", &*calls), ("throughput", &format!("{:.1} a second", tally.per_second())), ("latency", &latencies)],
    ) + "\n";
    let buckets = buckets(tally);
    let tallest = buckets.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
    for (bound, count) in buckets {
        let bar = "█".repeat((count * BAR_WIDTH).div_ceil(tallest) as usize);
        let _ = writeln!(
            text,
            "  < {:>8}  {count:>1$}  {2}",
            latency(bound),
            tallest.to_string().len(),
            paint.styled(Style::Key, &bar)
        );
    }
    for (kind, (count, example)) in &tally.errors {
        let _ = write!(text, "\n{} {}", paint.styled(Style::Bad, &format!("{count} × {kind}:")), inline(example));
    }
    text
}

pub fn json(tally: &Tally) -> Object {
    let latencies = PERCENTILES
        .into_iter()
        .fold(Object::new(), |object, (name, percent)| object.value(name, milliseconds(tally.percentile(percent))));
    let errors = tally.errors.iter().fold(Object::new(), |object, (kind, (count, _))| object.value(kind, count));
    let histogram = buckets(tally)
        .into_iter()
        .map(|(bound, count)| Object::new().value("belowMs", milliseconds(bound)).value("count", count).to_text());
    Object::new()
        .value("calls", tally.calls())
        .value("failed", tally.failed())
        .value("seconds", tally.elapsed.as_secs_f64())
        .value("perSecond", tally.per_second())
        .object("latencyMs", &latencies)
        .text("histogram", crate::support::json::array(histogram))
        .object("errors", &errors)
}
