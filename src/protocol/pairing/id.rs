//! Request ids and progress tokens, compared loosely.

use crate::support::json::Json;

/// An id in a form that is the same for `7`, `7.0` and `"7"`, since some servers' parsers change its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LooseId {
    Number(i64),
    Text(String),
}

impl LooseId {
    pub fn of(id: Json<'_>) -> Self {
        if let Some(number) = id.as_i64() {
            return Self::Number(number);
        }
        let text = id.plain();
        match text.parse::<i64>() {
            Ok(number) if number.to_string() == text => Self::Number(number),
            _ => Self::Text(text.into_owned()),
        }
    }
}
