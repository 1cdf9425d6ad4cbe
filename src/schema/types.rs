//! The types that JSON Schema's `type` keyword names.

use crate::support::json::{Json, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
    Null,
}

impl Type {
    pub const ALL: [Self; 7] =
        [Self::String, Self::Integer, Self::Number, Self::Boolean, Self::Array, Self::Object, Self::Null];

    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Array => "array",
            Self::Object => "object",
            Self::Null => "null",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == name)
    }

    /// The narrowest type of a value, so a whole number is an `Integer`.
    pub fn of(value: Json<'_>) -> Self {
        match value.kind() {
            Kind::Null => Self::Null,
            Kind::Boolean => Self::Boolean,
            Kind::Number if value.is_integer() => Self::Integer,
            Kind::Number => Self::Number,
            Kind::String => Self::String,
            Kind::Array => Self::Array,
            Kind::Object => Self::Object,
        }
    }

    /// Whether every value of the other type is of this one.
    pub fn includes(self, other: Self) -> bool {
        self == other || (self == Self::Number && other == Self::Integer)
    }

    /// The types that a schema's own `type` keyword names.
    pub fn declared(schema: Json<'_>) -> impl Iterator<Item = Self> {
        let names = match schema.get("type") {
            Some(list) if list.is(Kind::Array) => list.elements().collect(),
            Some(name) => vec![name],
            None => Vec::new(),
        };
        names.into_iter().filter_map(|name| Self::named(&name.as_str()?))
    }
}
