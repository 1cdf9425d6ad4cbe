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
use serde_json::{Map, Number, Value};

use super::Address;
use crate::support::json::{Elements, Json, JsonBuf, Kind, Members};

/// How many bytes of a string are read in one step, and how many steps it takes to build one byte into a tree.
const BYTES_PER_STEP: usize = 8;
const STEPS_PER_BUILT_BYTE: usize = 4;
const MAX_QUOTED: usize = 256;

thread_local! {
    /// `None` once it has run out.
    static LEFT: Cell<Option<Allowance>> = const { Cell::new(None) };
}

/// What one validation may use.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// How often it may step to a member or element.
    pub reads: u64,
    /// Steps for work that grows with the size of one value: counting, searching, comparing.
    pub scanning: u64,
    pub depth: usize,
}

impl Allowance {
    /// `None` if the validation needed more.
    pub fn spend_on<T>(self, validate: impl FnOnce() -> T) -> Option<T> {
        LEFT.set(Some(self));
        let outcome = validate();
        LEFT.get().map(|_| outcome)
    }
}

fn spend(take: impl FnOnce(Allowance) -> Option<Allowance>) -> Option<()> {
    let left = LEFT.get().and_then(take);
    LEFT.set(left);
    left.map(drop)
}

fn read(depth: usize) -> Option<()> {
    spend(|left| Some(Allowance { reads: left.reads.checked_sub(1).filter(|_| depth <= left.depth)?, ..left }))
}

fn scan(steps: usize) -> Option<()> {
    spend(|left| Some(Allowance { scanning: left.scanning.checked_sub(steps as u64)?, ..left }))
}

/// Counts only while the meter runs, since the count is what costs.
fn count(items: impl Iterator) -> usize {
    let count = scan(0).map_or(0, |()| items.count());
    scan(count).map_or(0, |()| count)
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

/// Adds every path in a value to a tree of objects. Unlike a copy, it keeps those under both of two equal keys.
fn add_paths(value: Json<'_>, tree: &mut Value) {
    let elements = value.elements().enumerate().map(|(at, element)| (at.to_string().into(), element));
    value.members().chain(elements).for_each(|(step, child)| add_paths(child, &mut tree[&*step]));
}

pub(super) struct InPlace;

impl json::Json for InPlace {
    type Node<'a> = Node<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    // A lookup is a scan, so one pass over the members always wins.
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
        scan(string.text().len() / BYTES_PER_STEP).map_or(Some("".into()), |()| string.as_str())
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
        Cow::Owned(scan(steps).map_or(Value::Null, |()| self.json.to_value()))
    }

    fn lazy_value(&self) -> LazyInstance<'a> {
        let quoted = if self.is_wrapper() {
            let mut paths = Map::new().into();
            add_paths(self.json, &mut paths);
            Value::Array(vec![paths])
        } else if self.json.text().len() > MAX_QUOTED {
            "…".into()
        } else {
            self.json.to_value()
        };
        LazyInstance::Ready(Cow::Owned(quoted))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::tagged(Address::of(self.json).0, self.is_wrapper().into()))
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

    fn next(&mut self) -> Option<Self::Item> {
        read(self.depth)?;
        self.members.next().map(|(name, json)| (name, Node { json, depth: self.depth }))
    }
}

impl<'a> json::Object<'a, InPlace> for Node<'a> {
    type Node = Self;
    type MemberName = Cow<'a, str>;
    type MembersIter = MeteredMembers<'a>;

    fn len(&self) -> usize {
        count(self.json.members())
    }

    fn get(&self, key: &String) -> Option<Self> {
        let depth = self.depth + 1;
        read(depth)?;
        let (_, json) = self.json.members().take_while(|_| scan(1).is_some()).find(|(name, _)| name == key)?;
        Some(Self { json, depth })
    }

    fn members(&self) -> MeteredMembers<'a> {
        MeteredMembers { members: self.json.members(), depth: self.depth + 1 }
    }
}

pub(super) enum MeteredElements<'a> {
    OfWrapper(Option<Json<'a>>),
    OfArray { elements: Elements<'a>, depth: usize },
}

impl<'a> Iterator for MeteredElements<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        match self {
            Self::OfWrapper(value) => Some(Node { json: value.take()?, depth: 1 }),
            Self::OfArray { elements, depth } => {
                read(*depth).and_then(|()| Some(Node { json: elements.next()?, depth: *depth }))
            }
        }
    }
}

impl<'a> json::Array<'a, InPlace> for Node<'a> {
    type Node = Self;
    type ElementsIter = MeteredElements<'a>;

    fn len(&self) -> usize {
        if self.is_wrapper() { 1 } else { count(self.json.elements()) }
    }

    fn elements(&self) -> MeteredElements<'a> {
        match self.is_wrapper() {
            true => MeteredElements::OfWrapper(Some(self.json)),
            false => MeteredElements::OfArray { elements: self.json.elements(), depth: self.depth + 1 },
        }
    }

    fn is_unique(&self) -> bool {
        let mut seen = HashSet::new();
        scan(self.json.text().len() * STEPS_PER_BUILT_BYTE).is_none()
            || self.json.elements().all(|element| seen.insert(element.canonical()))
    }
}
