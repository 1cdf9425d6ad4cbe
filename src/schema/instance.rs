//! Lets jsonschema read a value in place, and meters how much of it is read.
//!
//! A recursive schema can visit one value exponentially often. When the meter runs out, every
//! container looks empty, so the validator comes to an end and its verdict is thrown away.

use std::{borrow::Cow, cell::Cell};

use jsonschema::{
    JsonType,
    json::{self, NodeIdentity},
};
use jsonschema_value::LazyInstance;
use serde_json::{Number, Value};

use crate::json::{Elements, Json, JsonBuf, Kind, Members};

thread_local! {
    static READS_LEFT: Cell<u64> = const { Cell::new(0) };
}

/// Runs a validation that may read this many values. `None` if it needed more.
pub(super) fn metered<T>(reads: u64, validate: impl FnOnce() -> T) -> Option<T> {
    READS_LEFT.set(reads);
    let outcome = validate();
    (READS_LEFT.get() > 0).then_some(outcome)
}

fn spend() -> Option<()> {
    READS_LEFT.get().checked_sub(1).map(|left| READS_LEFT.set(left))
}

pub(super) struct InPlace;

impl json::Json for InPlace {
    type Node<'a> = Json<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    // A lookup is a scan, so one pass over the members always wins.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>(_: &mut (), string: &str, read: impl FnOnce(Json<'_>) -> T) -> T {
        read(JsonBuf::of(string).view())
    }
}

impl<'a> json::Node<'a, InPlace> for Json<'a> {
    type Object = Self;
    type Array = Self;
    type Number = Self;

    fn as_object(&self) -> Option<Self> {
        self.is(Kind::Object).then_some(*self)
    }

    fn as_array(&self) -> Option<Self> {
        self.is(Kind::Array).then_some(*self)
    }

    fn as_number(&self) -> Option<Self> {
        self.is(Kind::Number).then_some(*self)
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.as_str()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.as_bool()
    }

    fn is_null(&self) -> bool {
        self.is(Kind::Null)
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
        Cow::Owned(Json::to_value(*self))
    }

    /// An error only quotes its value, so a large one is not built.
    fn lazy_value(&self) -> LazyInstance<'a> {
        let quoted = if self.text().len() > 256 { Value::from("…") } else { Json::to_value(*self) };
        LazyInstance::Ready(Cow::Owned(quoted))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::new(self.text().as_ptr() as usize))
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

pub(super) struct Metered<I>(I);

impl<I: Iterator> Iterator for Metered<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        spend().and_then(|()| self.0.next())
    }
}

impl<'a> json::Object<'a, InPlace> for Json<'a> {
    type Node = Self;
    type MemberName = Cow<'a, str>;
    type MembersIter = Metered<Members<'a>>;

    fn len(&self) -> usize {
        Json::members(*self).count()
    }

    fn get(&self, key: &String) -> Option<Self> {
        spend().and_then(|()| self.member(key))
    }

    fn members(&self) -> Self::MembersIter {
        Metered(Json::members(*self))
    }
}

impl<'a> json::Array<'a, InPlace> for Json<'a> {
    type Node = Self;
    type ElementsIter = Metered<Elements<'a>>;

    fn len(&self) -> usize {
        Json::elements(*self).count()
    }

    fn elements(&self) -> Self::ElementsIter {
        Metered(Json::elements(*self))
    }

    fn is_unique(&self) -> bool {
        let mut seen = std::collections::HashSet::new();
        Metered(Json::elements(*self)).all(|element| seen.insert(element.canonical()))
    }
}
