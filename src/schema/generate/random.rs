//! Random values, which combine odd values in several places at once.

use fastrand::Rng;
use serde_json::{Map, Value};

use super::{
    Generator, MAX_ELEMENTS, MAX_OPTIONAL_DEPTH,
    numbers::Numbers,
    place::{Arm, Place},
    role::Role,
    strings,
};
use crate::schema::Type;

impl<'a> Generator<'a> {
    pub(super) fn random_at(&self, place: &Place<'a>, rng: &mut Rng) -> Option<Value> {
        let arm = rng.choice(self.arms(place))?;
        match arm.kind {
            Type::Object if arm.choices().is_none() => self.random_object(&arm, rng),
            Type::Array if arm.choices().is_none() => self.random_array(&arm, rng),
            _ => self.random_scalar(&arm, rng),
        }
    }

    fn random_object(&self, arm: &Arm<'a>, rng: &mut Rng) -> Option<Value> {
        let mut object = Map::new();
        for field in arm.fields() {
            if field.is_required {
                object.insert(field.place.name.to_string(), self.random_at(&field.place, rng)?);
            } else if arm.depth < MAX_OPTIONAL_DEPTH
                && rng.bool()
                && let Some(value) = self.random_at(&field.place, rng)
            {
                object.insert(field.place.name.to_string(), value);
            }
        }
        Some(object.into())
    }

    fn random_array(&self, arm: &Arm<'a>, rng: &mut Rng) -> Option<Value> {
        let extra = if arm.depth < MAX_OPTIONAL_DEPTH { rng.usize(..4) } else { 0 };
        let length =
            arm.at_least("minItems").saturating_add(extra).min(arm.at_most("maxItems").unwrap_or(MAX_ELEMENTS));
        (0..length.min(MAX_ELEMENTS)).map(|index| self.random_at(&arm.element(index), rng)).collect()
    }

    /// Often the usual value, since a call in which everything is odd is refused at its first check.
    fn random_scalar(&self, arm: &Arm<'a>, rng: &mut Rng) -> Option<Value> {
        let mut listed = self.scalars(arm);
        if arm.choices().is_some() || arm.kind == Type::Boolean {
            return rng.choice(listed.collect::<Vec<_>>());
        }
        let keeps_usual_in_four = if self.known(arm).is_some() { 3 } else { 1 };
        if self.is_pinned(arm) || rng.u8(..4) < keeps_usual_in_four {
            return listed.next();
        }
        let role = self.role_of(arm);
        if arm.kind == Type::String && role == Role::Other && arm.text_of("format").is_empty() && rng.bool() {
            let text = Value::from(strings::random_text(rng));
            if self.fits(arm, &text) && self.allows(&text, role) {
                return Some(text);
            }
        }
        if matches!(arm.kind, Type::Integer | Type::Number) && rng.bool() {
            return Some(Numbers::of(arm, role).random(rng));
        }
        rng.choice(listed.collect::<Vec<_>>())
    }
}
