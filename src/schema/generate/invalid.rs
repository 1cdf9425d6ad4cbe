//! Values that break a schema in one place, and are otherwise the smallest usual value.

use serde_json::{Value, json};

use super::{
    Generator, MAX_ELEMENTS, MAX_OPTIONAL_DEPTH, Members, interleave,
    numbers::Numbers,
    place::{Arm, Place},
    role::Role,
    strings::{MAX_LENGTH, stretched},
    with_member,
};
use crate::schema::Type;

/// How a value breaks its schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    /// It has the right type, and lies outside a range, a length or an enum.
    Bound,
    /// It has another type, or lacks a required member.
    Shape,
}

pub struct InvalidValue {
    pub value: Value,
    pub breach: Breach,
}

impl<'a> Generator<'a> {
    pub(super) fn invalid_at(&self, place: &Place<'a>) -> Vec<InvalidValue> {
        if place.depth > MAX_OPTIONAL_DEPTH {
            return Vec::new();
        }
        let arms = self.arms(place);
        if arms.iter().any(|arm| self.is_pinned(arm)) {
            return Vec::new();
        }
        let mut by_arm = Vec::new();
        for arm in &arms {
            let outside = self.outside_bounds(arm).into_iter();
            let mut cases: Vec<_> = outside.map(|value| InvalidValue { value, breach: Breach::Bound }).collect();
            match arm.kind {
                Type::Object => cases.extend(self.invalid_members(arm)),
                Type::Array => cases.extend(self.invalid_elements(arm)),
                _ => {}
            }
            by_arm.push(cases);
        }
        // The arguments themselves are always an object.
        if let Some(first) = arms.first()
            && place.depth > 0
        {
            let other_type = if first.kind == Type::String { json!({}) } else { json!(self.vocabulary.word) };
            by_arm.push([Value::Null, other_type].map(|value| InvalidValue { value, breach: Breach::Shape }).into());
        }
        interleave(by_arm)
    }

    fn outside_bounds(&self, arm: &Arm<'a>) -> Vec<Value> {
        let word = &self.vocabulary.word;
        let role = self.role_of(arm);
        match arm.kind {
            Type::String if arm.choices().is_some() => vec![json!(word)],
            Type::String if role == Role::Other => {
                let lengths = lengths_outside(arm.at_least("minLength"), arm.at_most("maxLength"), MAX_LENGTH);
                lengths.into_iter().map(|length| stretched(word, length).into()).collect()
            }
            Type::Integer | Type::Number if role != Role::Delay => Numbers::of(arm, role).just_outside(),
            Type::Array => {
                let lengths = lengths_outside(arm.at_least("minItems"), arm.at_most("maxItems"), MAX_ELEMENTS);
                lengths.into_iter().map(|length| self.elements(arm, length, Members::Required).into()).collect()
            }
            _ => Vec::new(),
        }
    }

    fn invalid_members(&self, arm: &Arm<'a>) -> Vec<InvalidValue> {
        let Some(smallest) = self.usual_object(arm, Members::Required) else { return Vec::new() };
        let mut by_member = Vec::new();
        for field in arm.fields() {
            let name = &field.place.name;
            let mut cases = self.invalid_at(&field.place);
            for case in &mut cases {
                case.value = with_member(&smallest, name, case.value.take()).into();
            }
            // Without the member that says what to delete, a careless handler may delete everything.
            if field.is_required && !self.vocabulary.is_destructive {
                let mut lacking = smallest.clone();
                lacking.shift_remove(&**name);
                cases.push(InvalidValue { value: lacking.into(), breach: Breach::Shape });
            }
            by_member.push(cases);
        }
        interleave(by_member)
    }

    fn invalid_elements(&self, arm: &Arm<'a>) -> Vec<InvalidValue> {
        let usual = self.usual_array(arm, Members::Required).unwrap_or_default();
        if usual.is_empty() {
            return Vec::new();
        }
        let mut cases = self.invalid_at(&arm.element(0));
        for case in &mut cases {
            let mut array = usual.clone();
            array[0] = case.value.take();
            case.value = array.into();
        }
        cases
    }
}

/// One less than the shortest and one more than the longest, where those can be made.
fn lengths_outside(min: usize, max: Option<usize>, limit: usize) -> Vec<usize> {
    let outside = [max.map(|max| max.saturating_add(1)), min.checked_sub(1)];
    outside.into_iter().flatten().filter(|length| *length <= limit).collect()
}
