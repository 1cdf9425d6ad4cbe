//! The keywords that bound a number or a size, compared by their exact values.
//!
//! An upper bound is kept negated. So for every keyword alike, a greater [`Bound`] is a tighter one.

use crate::{
    schema::Type,
    support::json::{Decimal, Json, Kind},
};

#[derive(PartialEq, Eq)]
enum End {
    Lower,
    Upper,
}

/// A keyword that limits a number or a size.
pub struct Limit {
    pub keyword: &'static str,
    exclusive_keyword: Option<&'static str>,
    end: End,
    pub applies_to: Type,
}

pub const LIMITS: [Limit; 8] = [
    Limit {
        keyword: "minimum",
        exclusive_keyword: Some("exclusiveMinimum"),
        end: End::Lower,
        applies_to: Type::Number,
    },
    Limit {
        keyword: "maximum",
        exclusive_keyword: Some("exclusiveMaximum"),
        end: End::Upper,
        applies_to: Type::Number,
    },
    Limit { keyword: "minLength", exclusive_keyword: None, end: End::Lower, applies_to: Type::String },
    Limit { keyword: "maxLength", exclusive_keyword: None, end: End::Upper, applies_to: Type::String },
    Limit { keyword: "minItems", exclusive_keyword: None, end: End::Lower, applies_to: Type::Array },
    Limit { keyword: "maxItems", exclusive_keyword: None, end: End::Upper, applies_to: Type::Array },
    Limit { keyword: "minProperties", exclusive_keyword: None, end: End::Lower, applies_to: Type::Object },
    Limit { keyword: "maxProperties", exclusive_keyword: None, end: End::Upper, applies_to: Type::Object },
];

/// The derived order is by tightness: by `oriented`, and then an exclusive bound after an inclusive one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Bound {
    /// The number, negated for an upper bound.
    oriented: Decimal,
    is_exclusive: bool,
}

impl Bound {
    /// The inclusive, whole bound that admits the same integers, so that `> 0` equals `>= 1`.
    fn for_integers(self) -> Self {
        if !self.is_exclusive && self.oriented.is_integer() {
            return self;
        }
        match self.oriented.next_integer() {
            Some(oriented) => Self { oriented, is_exclusive: false },
            None => self,
        }
    }
}

impl Limit {
    /// Negates the number of an upper bound. Doing so twice gives it back.
    fn orient(&self, number: Decimal) -> Decimal {
        if self.end == End::Upper { -number } else { number }
    }

    /// The number of a bound, as a schema would state it.
    pub fn number(&self, bound: &Bound) -> Decimal {
        self.orient(bound.oriented.clone())
    }

    pub fn show(&self, bound: Option<&Bound>) -> String {
        match bound {
            None => "none".to_owned(),
            Some(bound) if bound.is_exclusive => format!("{} (exclusive)", self.number(bound)),
            Some(bound) => self.number(bound).to_string(),
        }
    }

    /// The tightest bound that these schemas state for values of this type.
    pub fn tightest(&self, schemas: &[Json<'_>], kind: Type) -> Option<Bound> {
        let mut bounds = Vec::new();
        for schema in schemas {
            let exclusive = self.exclusive_keyword.and_then(|keyword| schema.get(keyword));
            if let Some(number) = schema.get(self.keyword).and_then(Json::as_decimal) {
                // In draft-04, the exclusive keyword is a flag on the inclusive one.
                let is_exclusive = exclusive.and_then(Json::as_bool) == Some(true);
                bounds.push(Bound { oriented: self.orient(number), is_exclusive });
            }
            if let Some(number) = exclusive.and_then(Json::as_decimal) {
                bounds.push(Bound { oriented: self.orient(number), is_exclusive: true });
            }
        }
        let tightest = bounds.into_iter().max()?;
        let is_least_size = self.applies_to != Type::Number && self.end == End::Lower;
        if is_least_size && tightest.oriented <= Decimal::from(0) {
            return None;
        }
        Some(if kind == Type::Integer { tightest.for_integers() } else { tightest })
    }

    /// Whether a value keeps to a bound. One of another type always does.
    pub fn admits(&self, bound: &Bound, value: Json<'_>) -> bool {
        if !self.applies_to.includes(Type::of(value)) {
            return true;
        }
        Bound { oriented: self.orient(measure(value)), is_exclusive: false } >= *bound
    }
}

/// A number itself, or the size of any other value.
fn measure(value: Json<'_>) -> Decimal {
    match value.kind() {
        Kind::String => value.plain().chars().count().into(),
        Kind::Array => value.elements().count().into(),
        Kind::Object => value.members().count().into(),
        _ => value.as_decimal().unwrap_or_default(),
    }
}

/// The numbers that these schemas give as `multipleOf`.
pub fn divisors(schemas: &[Json<'_>]) -> Vec<Decimal> {
    schemas.iter().filter_map(|schema| schema.get("multipleOf")?.as_decimal()).collect()
}
