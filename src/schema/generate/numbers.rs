//! The numbers that an arm allows: a usual one, those at its edges, and those just outside.

use fastrand::Rng;
use serde_json::Value;

use super::{
    place::Arm,
    role::{Role, is_upper_end, words_of},
};
use crate::{schema::Type, support::json::Json};

/// zod gives every integer JavaScript's safe range as its bounds, which its author did not choose.
pub const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
/// Stands in for a missing bound. It is large enough to be unexpected, and too small to exhaust a server's memory.
const LARGE: f64 = 100_000.0;
/// An id that no record is likely to have, and that still fits 32 bits.
const UNUSED_ID: f64 = 2_000_000_011.0;

/// Inclusive bounds.
pub struct Numbers {
    min: Option<f64>,
    max: Option<f64>,
    /// The distance between neighbours, where they have one.
    step: Option<f64>,
}

impl Numbers {
    pub fn of(arm: &Arm<'_>, role: Role) -> Self {
        let mut step = arm.values_of("multipleOf").find_map(Json::as_f64).filter(|step| *step > 0.0);
        if arm.kind == Type::Integer {
            step = Some(step.unwrap_or(1.0).max(1.0));
        }
        let bounds =
            |keyword| arm.values_of(keyword).filter_map(Json::as_f64).filter(|bound| bound.abs() < MAX_SAFE_INTEGER);
        let gap = if arm.kind == Type::Integer { 0.5 } else { 0.01 };
        let mut min = bounds("minimum").chain(bounds("exclusiveMinimum").map(|bound| bound + gap)).reduce(f64::max);
        let mut max = bounds("maximum").chain(bounds("exclusiveMaximum").map(|bound| bound - gap)).reduce(f64::min);
        if role == Role::Delay {
            let shortest = min.unwrap_or(0.0).max(1.0);
            max = Some(max.unwrap_or(shortest).min(shortest));
        }
        if let Some(step) = step {
            min = min.map(|min| (min / step).ceil() * step);
            max = max.map(|max| (max / step).floor() * step);
        }
        Self { min, max, step }
    }

    /// The allowed number that is nearest to this one.
    pub fn nearest(&self, number: f64) -> Value {
        let rounded = self.step.map_or(number, |step| (number / step).round() * step);
        to_value(rounded.max(self.min.unwrap_or(f64::MIN)).min(self.max.unwrap_or(f64::MAX)))
    }

    pub fn usual(&self, name: &str) -> Value {
        let above_min = self.min.map_or(0.0, |min| min.max(0.0));
        self.nearest(above_min + if is_upper_end(name) { 5.0 } else { 2.0 })
    }

    /// `None` if the bounds are so narrow that any id may be a real record's.
    pub fn unused_id(&self) -> Option<Value> {
        if self.max.is_some_and(|max| max < UNUSED_ID) { None } else { Some(self.nearest(UNUSED_ID)) }
    }

    pub fn edges(&self, name: &str) -> Vec<Value> {
        let min = self.min.unwrap_or(-LARGE);
        let max = self.max.unwrap_or(LARGE.max(min));
        let step = self.step.unwrap_or(0.5);
        let edges = [0.0, max, -1.0, min, 1.0, 0.5, max - step, min + step, 101.0, min.midpoint(max)];
        let mut values: Vec<Value> = edges.into_iter().map(|edge| self.nearest(edge)).collect();
        values.extend(natural_bounds(name).iter().map(|bound| self.nearest(*bound)));
        if is_never_a_count(name) {
            values.extend([f64::from(i32::MAX) + 1.0, MAX_SAFE_INTEGER].map(|huge| self.nearest(huge)));
        }
        values
    }

    /// Small numbers are as likely as large ones.
    pub fn random(&self, rng: &mut Rng) -> Value {
        let number = match (self.min, self.max) {
            (Some(min), Some(max)) if rng.bool() => min + (max - min) * rng.f64(),
            _ => LARGE.powf(rng.f64()) * if rng.u8(..4) == 0 { -1.0 } else { 1.0 },
        };
        self.nearest((number * 100.0).round() / 100.0)
    }

    pub fn just_outside(&self) -> Vec<Value> {
        let step = self.step.unwrap_or(1.0);
        let outside = [self.max.map(|max| max + step), self.min.map(|min| min - step)];
        outside.into_iter().flatten().map(to_value).collect()
    }
}

/// The last value of a unit and the one after it. A handler often checks such a range, and its schema omits it.
fn natural_bounds(name: &str) -> &'static [f64] {
    match words_of(name).last().map(String::as_str) {
        Some("month") => &[12.0, 13.0],
        Some("day") => &[31.0, 32.0],
        Some("weekday") => &[6.0, 7.0],
        Some("hour") => &[23.0, 24.0],
        Some("minute" | "second") => &[59.0, 60.0],
        Some("percent" | "percentage" | "pct") => &[100.0],
        _ => &[],
    }
}

/// Whether a huge value is safe to send, because a server would not loop or allocate by it.
fn is_never_a_count(name: &str) -> bool {
    const MAGNITUDES: [&str; 10] =
        ["timestamp", "epoch", "time", "year", "id", "amount", "price", "offset", "value", "second"];
    words_of(name).iter().any(|word| MAGNITUDES.contains(&word.as_str()))
}

/// A whole number is written without a fraction.
fn to_value(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() <= MAX_SAFE_INTEGER { (number as i64).into() } else { number.into() }
}
