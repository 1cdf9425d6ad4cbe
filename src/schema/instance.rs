//! Lets jsonschema read a value in place, and meters how much of it is read.
//!
//! A recursive schema can visit one value exponentially often. When the meter runs out, every
//! container and string looks empty, so the validator comes to an end and its verdict is thrown away.

use std::{borrow::Cow, cell::Cell, collections::HashSet};

use jsonschema::{
    JsonType,
    json::{self, NodeIdentity},
};
use jsonschema_value::LazyInstance;
use serde_json::{Number, Value};

use super::{Address, structure::children_by_step};
use crate::support::json::{Elements, Json, JsonBuf, Kind, Members};

/// How many bytes of a string are read in one step.
const BYTES_PER_STEP: usize = 8;
/// How many steps it takes to build one byte into a tree.
const STEPS_PER_BUILT_BYTE: usize = 4;
/// A lookup reads the keys of a small object, or searches those of a large one.
const STEPS_PER_LOOKUP: usize = 16;
/// An error does not quote a longer value.
const MAX_QUOTED_BYTES: usize = 256;

thread_local! {
    /// What the running validation may still use, or `None` once it has run out. jsonschema passes no context along.
    static METER: Cell<Option<Allowance>> = const { Cell::new(None) };
}

/// What one validation may use.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// How often it may step to a member or element.
    pub reads: u64,
    /// Steps for work that grows with the size of one value: counting, searching, comparing.
    pub scanning: u64,
    /// How deep into the value it may read.
    pub depth: usize,
}

impl Allowance {
    /// `None` if the validation needed more.
    pub fn spend_on<T>(self, validate: impl FnOnce() -> T) -> Option<T> {
        METER.set(Some(self));
        let outcome = validate();
        if METER.get().is_some() { Some(outcome) } else { None }
    }
}

/// Pays for a step to a member or element at this depth. False once the meter has run out.
#[inline]
fn pay_for_read(depth: usize) -> bool {
    let Some(left) = METER.get() else { return false };
    if left.reads == 0 || depth > left.depth {
        METER.set(None);
        return false;
    }
    METER.set(Some(Allowance { reads: left.reads - 1, ..left }));
    true
}

/// Pays for work that grows with the size of a value. False once the meter has run out.
#[inline]
fn pay_for_scan(steps: usize) -> bool {
    let Some(left) = METER.get() else { return false };
    let Some(scanning) = left.scanning.checked_sub(steps as u64) else {
        METER.set(None);
        return false;
    };
    METER.set(Some(Allowance { scanning, ..left }));
    true
}

/// Counts only while the meter runs, since the count is what costs.
#[inline]
fn metered_count(container: Json<'_>) -> usize {
    if METER.get().is_none() {
        return 0;
    }
    let count = container.child_count();
    if pay_for_scan(count) { count } else { 0 }
}

/// A value, or at depth 0 an array around the whole value.
///
/// An error quotes its value, and building a large one for each error would fill the memory. But when a pattern proves
/// too costly, jsonschema looks the place up in its quote of the root, and panics if it is not there. No keyword ever
/// fails on the wrapper, so it alone can be quoted in full.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    json: Json<'a>,
    depth: usize,
}

impl<'a> Node<'a> {
    pub fn wrapping(json: Json<'a>) -> Self {
        Self { json, depth: 0 }
    }

    fn is_wrapper(self) -> bool {
        self.depth == 0
    }

    fn kind(self) -> Kind {
        if self.is_wrapper() { Kind::Array } else { self.json.kind() }
    }

    fn of_kind(self, kind: Kind) -> Option<Self> {
        (self.kind() == kind).then_some(self)
    }
}

/// A tree of objects that has every path in a value, and none of its content.
fn skeleton(value: Json<'_>) -> Value {
    children_by_step(value).map(|(step, child)| (step, skeleton(child))).collect()
}

/// Our indexed JSON, as one of the representations that jsonschema can validate.
pub(super) struct InPlace;

impl json::Json for InPlace {
    type Node<'a> = Node<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    // A lookup in most objects is a scan, so one pass over the members wins.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>(_: &mut (), string: &str, read: impl FnOnce(Node<'_>) -> T) -> T {
        read(Node { json: JsonBuf::of(string).view(), depth: 1 })
    }
}

impl<'a> json::Node<'a, InPlace> for Node<'a> {
    type Object = Self;
    type Array = Self;
    type Number = Json<'a>;

    fn as_object(&self) -> Option<Self> {
        self.of_kind(Kind::Object)
    }

    fn as_array(&self) -> Option<Self> {
        self.of_kind(Kind::Array)
    }

    fn as_number(&self) -> Option<Json<'a>> {
        Some(self.of_kind(Kind::Number)?.json)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let string = self.of_kind(Kind::String)?.json;
        if pay_for_scan(string.text().len() / BYTES_PER_STEP) { string.as_str() } else { Some("".into()) }
    }

    fn as_boolean(&self) -> Option<bool> {
        self.of_kind(Kind::Boolean)?.json.as_bool()
    }

    fn is_null(&self) -> bool {
        self.kind() == Kind::Null
    }

    fn json_type(&self) -> JsonType {
        match self.kind() {
            Kind::Null => JsonType::Null,
            Kind::Boolean => JsonType::Boolean,
            Kind::Number => JsonType::Number,
            Kind::String => JsonType::String,
            Kind::Array => JsonType::Array,
            Kind::Object => JsonType::Object,
        }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        let size = self.json.text().len();
        let is_container = matches!(self.kind(), Kind::Object | Kind::Array);
        let steps = if is_container { size * STEPS_PER_BUILT_BYTE } else { size / BYTES_PER_STEP };
        Cow::Owned(if pay_for_scan(steps) { self.json.to_value() } else { Value::Null })
    }

    fn lazy_value(&self) -> LazyInstance<'a> {
        let quoted = if self.is_wrapper() {
            Value::Array(vec![skeleton(self.json)])
        } else if self.json.text().len() > MAX_QUOTED_BYTES {
            "…".into()
        } else {
            self.json.to_value()
        };
        LazyInstance::Ready(Cow::Owned(quoted))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::tagged(Address::of(self.json).as_usize(), self.is_wrapper().into()))
    }
}

impl json::JsonNumber for Json<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.text().parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.text().parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        Json::as_f64(*self).map(|number| number.clamp(f64::MIN, f64::MAX))
    }

    fn as_str(&self) -> Cow<'_, str> {
        self.text().into()
    }

    fn to_number(&self) -> Cow<'_, Number> {
        Cow::Owned(self.to_value().as_number().cloned().unwrap_or_else(|| 0.into()))
    }

    fn is_integer(&self) -> bool {
        Json::is_integer(*self)
    }
}

pub(super) struct MeteredMembers<'a> {
    members: Members<'a>,
    depth: usize,
}

impl<'a> Iterator for MeteredMembers<'a> {
    type Item = (Cow<'a, str>, Node<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if !pay_for_read(self.depth) {
            return None;
        }
        let (name, json) = self.members.next()?;
        Some((name, Node { json, depth: self.depth }))
    }
}

impl<'a> json::Object<'a, InPlace> for Node<'a> {
    type Node = Self;
    type MemberName = Cow<'a, str>;
    type MembersIter = MeteredMembers<'a>;

    fn len(&self) -> usize {
        metered_count(self.json)
    }

    fn get(&self, key: &String) -> Option<Self> {
        let depth = self.depth + 1;
        if !pay_for_read(depth) || !pay_for_scan(STEPS_PER_LOOKUP) {
            return None;
        }
        Some(Self { json: self.json.member(key)?, depth })
    }

    fn members(&self) -> MeteredMembers<'a> {
        MeteredMembers { members: self.json.members(), depth: self.depth + 1 }
    }
}

pub(super) enum MeteredElements<'a> {
    /// The whole value, until it has been given.
    OfWrapper(Option<Json<'a>>),
    OfArray {
        elements: Elements<'a>,
        depth: usize,
    },
}

impl<'a> Iterator for MeteredElements<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        match self {
            Self::OfWrapper(value) => Some(Node { json: value.take()?, depth: 1 }),
            Self::OfArray { elements, depth } => {
                if !pay_for_read(*depth) {
                    return None;
                }
                Some(Node { json: elements.next()?, depth: *depth })
            }
        }
    }
}

impl<'a> json::Array<'a, InPlace> for Node<'a> {
    type Node = Self;
    type ElementsIter = MeteredElements<'a>;

    fn len(&self) -> usize {
        if self.is_wrapper() { 1 } else { metered_count(self.json) }
    }

    fn elements(&self) -> MeteredElements<'a> {
        if self.is_wrapper() {
            MeteredElements::OfWrapper(Some(self.json))
        } else {
            MeteredElements::OfArray { elements: self.json.elements(), depth: self.depth + 1 }
        }
    }

    fn is_unique(&self) -> bool {
        if !pay_for_scan(self.json.text().len() * STEPS_PER_BUILT_BYTE) {
            return true;
        }
        let mut seen = HashSet::new();
        for element in self.json.elements() {
            if !seen.insert(element.canonical()) {
                return false;
            }
        }
        true
    }
}
