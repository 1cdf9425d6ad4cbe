//! The keywords that bound a number or a size, in one order: a greater bound is a tighter one.

use crate::{schema::Type, support::json::Json};

/// A keyword that limits a size, with its exclusive twin if it has one.
pub struct Limit {
    pub keyword: &'static str,
    exclusive: Option<&'static str>,
    /// 1 for a lower limit and -1 for an upper one, so that a greater product is always tighter.
    sign: f64,
    pub of: Type,
}

pub const LIMITS: [Limit; 8] = [
    Limit { keyword: "minimum", exclusive: Some("exclusiveMinimum"), sign: 1.0, of: Type::Number },
    Limit { keyword: "maximum", exclusive: Some("exclusiveMaximum"), sign: -1.0, of: Type::Number },
    Limit { keyword: "minLength", exclusive: None, sign: 1.0, of: Type::String },
    Limit { keyword: "maxLength", exclusive: None, sign: -1.0, of: Type::String },
    Limit { keyword: "minItems", exclusive: None, sign: 1.0, of: Type::Array },
    Limit { keyword: "maxItems", exclusive: None, sign: -1.0, of: Type::Array },
    Limit { keyword: "minProperties", exclusive: None, sign: 1.0, of: Type::Object },
    Limit { keyword: "maxProperties", exclusive: None, sign: -1.0, of: Type::Object },
];

/// The value of a limit, times its sign. A greater one is tighter.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Bound {
    signed: f64,
    is_exclusive: bool,
}

impl Limit {
    pub fn show(&self, bound: Option<Bound>) -> String {
        let Some(Bound { signed, is_exclusive }) = bound else { return "none".to_owned() };
        // Adding zero turns -0 into 0.
        format!("{}{}", signed * self.sign + 0.0, if is_exclusive { " (exclusive)" } else { "" })
    }

    /// The tightest bound that these schemas state for values of this type.
    pub fn stated(&self, schemas: &[Json<'_>], kind: Type) -> Option<Bound> {
        let all = |keyword| schemas.iter().filter_map(move |schema| schema.get(keyword));
        let exclusive = || self.exclusive.into_iter().flat_map(all);
        let is_draft4_exclusive = exclusive().any(|flag| flag.as_bool() == Some(true));
        let plain = all(self.keyword).map(|value| (value, is_draft4_exclusive));
        let bounds = plain.chain(exclusive().map(|value| (value, true))).filter_map(|(value, is_exclusive)| {
            let signed = value.as_f64()? * self.sign;
            Some(match (kind, is_exclusive) {
                (Type::Integer, true) => Bound { signed: signed.floor() + 1.0, is_exclusive: false },
                (Type::Integer, false) => Bound { signed: signed.ceil(), is_exclusive },
                _ => Bound { signed, is_exclusive },
            })
        });
        let is_vacuous = |bound: &Bound| self.of != Type::Number && self.sign > 0.0 && bound.signed <= 0.0;
        bounds.filter(|bound| !is_vacuous(bound)).reduce(|one, two| if two > one { two } else { one })
    }

    /// Whether a value keeps to a bound. One of another type always does.
    pub fn admits(&self, bound: Bound, value: Json<'_>) -> bool {
        let size = match value.as_str() {
            Some(text) => text.chars().count() as f64,
            None => value.as_f64().unwrap_or_else(|| (value.elements().count() + value.members().count()) as f64),
        };
        !self.of.includes(Type::of(value)) || Bound { signed: size * self.sign, is_exclusive: false } >= bound
    }
}
