//! The deterministic pass: values that differ from the usual one in one place, or in two related places.

use serde_json::{Map, Value};

use super::{
    Generator, MAX_OPTIONAL_DEPTH, Members, distinct, interleave,
    place::{Arm, Place},
    role::Role,
    with_member,
};
use crate::schema::Type;

/// How many values are kept for a place inside another, whose own count multiplies them.
const MAX_NESTED_CASES: usize = 120;
/// How many values of a member are tried under each value of an enum or a flag beside it.
const MAX_PAIRED_VALUES: usize = 8;
const MAX_PAIRS: usize = 120;
/// The length of a long array that has no `maxItems`.
const MANY: usize = 25;

/// A member of an object, with its edge cases.
struct Member {
    name: String,
    is_required: bool,
    values: Vec<Value>,
    /// It is an enum or a flag, which often chooses the code that runs.
    is_switch: bool,
    /// It is a number or a date, which may be one end of a range.
    is_ordered: bool,
}

impl<'a> Generator<'a> {
    /// The edge cases of a place, starting with the usual value of each arm.
    pub(super) fn edges(&self, place: &Place<'a>) -> Vec<Value> {
        let mut by_arm = Vec::new();
        for arm in self.arms(place) {
            by_arm.push(match arm.kind {
                _ if arm.depth > MAX_OPTIONAL_DEPTH => Vec::from_iter(self.usual_for(&arm, Members::Required)),
                Type::Object if arm.choices().is_none() => self.object_edges(&arm),
                Type::Array if arm.choices().is_none() => self.array_edges(&arm),
                _ => self.scalars(&arm).collect(),
            });
        }
        let mut values = distinct(interleave(by_arm));
        if place.depth > 1 {
            values.truncate(MAX_NESTED_CASES);
        }
        values
    }

    fn array_edges(&self, arm: &Arm<'a>) -> Vec<Value> {
        let Some(usual) = self.usual_array(arm, Members::Required) else { return Vec::new() };
        let longest = arm.at_most("maxItems").unwrap_or(MANY);
        let mut arrays = vec![usual.clone()];
        for length in [arm.at_least("minItems"), 2, longest] {
            arrays.push(self.elements(arm, length.min(longest), Members::Required));
        }
        let mut by_position = Vec::new();
        for position in 0..arm.tuple_length().max(1).min(usual.len()) {
            let elements = self.edges(&arm.element(position));
            if let [first, second, third, ..] = &elements[..]
                && arm.tuple_length() == 0
            {
                arrays.push(vec![first.clone(), second.clone(), third.clone()]);
            }
            let mut changed = Vec::new();
            for element in elements {
                let mut array = usual.clone();
                array[position] = element;
                changed.push(array);
            }
            by_position.push(changed);
        }
        arrays.extend(interleave(by_position));
        let mut values: Vec<Value> = arrays.into_iter().map(Value::Array).collect();
        values.splice(1..1, self.suggested(arm));
        values
    }

    /// The examples and the default of an object or an array. They may hold ids, so a destructive tool gets none.
    fn suggested(&self, arm: &Arm<'a>) -> Vec<Value> {
        if self.vocabulary.is_destructive {
            return Vec::new();
        }
        arm.suggestions().into_iter().filter(|value| self.allows(value, self.role_of(arm))).collect()
    }

    fn object_edges(&self, arm: &Arm<'a>) -> Vec<Value> {
        let Some(smallest) = self.usual_object(arm, Members::Required) else { return Vec::new() };
        let fullest = self.usual_object(arm, Members::All).unwrap_or_else(|| smallest.clone());
        let members = self.members(arm);
        let mut lists = vec![wrong_orders(&smallest, &members), without_each_optional(&fullest, &members)];
        for member in &members {
            lists.push(member.values.iter().map(|value| with_member(&smallest, &member.name, value.clone())).collect());
        }
        if members.is_empty() && arm.depth > 0 {
            lists.push(self.map_edges(arm));
        }
        let mut objects = vec![smallest.clone(), fullest];
        objects.extend(interleave(lists));
        objects.extend(under_each_switch(&smallest, &members));
        let mut values: Vec<Value> = objects.into_iter().map(Value::Object).collect();
        values.splice(1..1, self.suggested(arm));
        values
    }

    fn members(&self, arm: &Arm<'a>) -> Vec<Member> {
        let mut members = Vec::new();
        for field in arm.fields() {
            let arms = self.arms(&field.place);
            let Some(first) = arms.first() else { continue };
            let is_number = matches!(first.kind, Type::Integer | Type::Number);
            members.push(Member {
                name: field.place.name.to_string(),
                is_required: field.is_required,
                values: self.edges(&field.place),
                is_switch: first.kind == Type::Boolean || first.choices().is_some(),
                is_ordered: is_number || matches!(self.role_of(first), Role::Date | Role::DateTime),
            });
        }
        members
    }

    /// An object that declares no members is a map, with keys of the caller's choosing.
    fn map_edges(&self, arm: &Arm<'a>) -> Vec<Map<String, Value>> {
        let key = &self.vocabulary.word;
        let values = self.edges(&arm.undeclared_member(key.clone().into()));
        let mut maps = Vec::new();
        if let Some(usual) = values.first() {
            maps.extend([key, "", "O'Brien ë"].map(|key| with_member(&Map::new(), key, usual.clone())));
        }
        maps.extend(values.into_iter().take(MAX_PAIRED_VALUES).map(|value| with_member(&Map::new(), key, value)));
        maps
    }
}

fn without_each_optional(fullest: &Map<String, Value>, members: &[Member]) -> Vec<Map<String, Value>> {
    let mut objects = Vec::new();
    for member in members.iter().filter(|member| !member.is_required) {
        let mut object = fullest.clone();
        object.shift_remove(&member.name);
        objects.push(object);
    }
    objects
}

/// Two numbers or dates that stand together may be a range. They are tried in both orders, and equal.
fn wrong_orders(smallest: &Map<String, Value>, members: &[Member]) -> Vec<Map<String, Value>> {
    let ordered: Vec<&Member> = members.iter().filter(|member| member.is_ordered && !member.is_switch).collect();
    let mut objects = Vec::new();
    for pair in ordered.windows(2) {
        let (first, second) = (pair[0], pair[1]);
        let shared: Vec<&Value> =
            first.values.iter().filter(|value| !value.is_null() && second.values.contains(value)).collect();
        let [one, other, ..] = shared[..] else { continue };
        for (first_value, second_value) in [(one, other), (other, one), (one, one)] {
            let object = with_member(smallest, &first.name, first_value.clone());
            objects.push(with_member(&object, &second.name, second_value.clone()));
        }
    }
    objects
}

/// The chief edge cases of each member again, under each other value of each enum or flag.
fn under_each_switch(smallest: &Map<String, Value>, members: &[Member]) -> Vec<Map<String, Value>> {
    let mut lists = Vec::new();
    for switch in members.iter().filter(|member| member.is_switch) {
        for setting in switch.values.iter().take(MAX_PAIRED_VALUES) {
            let switched = with_member(smallest, &switch.name, setting.clone());
            if switched == *smallest {
                continue;
            }
            for other in
                members.iter().filter(|other| other.name != switch.name).take(MAX_PAIRS.saturating_sub(lists.len()))
            {
                let values = other.values.iter().take(MAX_PAIRED_VALUES);
                lists.push(values.map(|value| with_member(&switched, &other.name, value.clone())).collect());
            }
        }
    }
    let mut objects = interleave(lists);
    objects.truncate(MAX_PAIRS);
    objects
}
