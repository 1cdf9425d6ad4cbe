//! Between JSON text and jaq's values. Numbers keep their digits.

use jaq_core::ValT;
use jaq_json::{Num, Val};

use crate::support::json::{Json, Kind, MAX_DEPTH, to_text};

pub fn from_json(json: Json<'_>) -> Val {
    match json.kind() {
        Kind::Null => Val::Null,
        Kind::Boolean => Val::Bool(json.as_bool() == Some(true)),
        Kind::Number => Val::from_num(json.text()).unwrap_or_default(),
        Kind::String => Val::utf8_str(json.plain().into_owned()),
        Kind::Array => json.elements().map(from_json).collect(),
        Kind::Object => {
            Val::obj(json.members().map(|(key, value)| (Val::utf8_str(key.into_owned()), from_json(value))).collect())
        }
    }
}

/// jaq's own writer gives a superset of JSON, with `NaN`, byte strings and keys of any type.
pub fn write_json(value: &Val, text: &mut String) -> Result<(), String> {
    write_nested(value, text, 1)
}

fn write_nested(value: &Val, text: &mut String, depth: usize) -> Result<(), String> {
    if depth > MAX_DEPTH {
        return Err(format!("its output is nested deeper than the limit of {MAX_DEPTH} levels"));
    }
    match value {
        Val::Null => text.push_str("null"),
        Val::Bool(value) => text.push_str(if *value { "true" } else { "false" }),
        Val::Num(number) => text.push_str(&number_text(number)),
        Val::TStr(bytes) | Val::BStr(bytes) => text.push_str(&to_text(&String::from_utf8_lossy(bytes))),
        Val::Arr(elements) => {
            text.push('[');
            for (index, element) in elements.iter().enumerate() {
                text.push_str(if index > 0 { "," } else { "" });
                write_nested(element, text, depth + 1)?;
            }
            text.push(']');
        }
        Val::Obj(members) => {
            text.push('{');
            for (index, (key, member)) in members.iter().enumerate() {
                if !matches!(key, Val::TStr(_)) {
                    return Err("the key of an object must be a string".to_owned());
                }
                text.push_str(if index > 0 { "," } else { "" });
                write_nested(key, text, depth)?;
                text.push(':');
                write_nested(member, text, depth + 1)?;
            }
            text.push('}');
        }
    }
    Ok(())
}

/// As jq writes it: a whole result has no fraction, NaN is null, and infinity is the largest number.
fn number_text(number: &Num) -> String {
    /// From here on, jq too writes an exponent.
    const MAX_PLAIN: f64 = 1e17;
    match number {
        Num::Float(float) if float.fract() == 0.0 && float.abs() < MAX_PLAIN => format!("{float:.0}"),
        Num::Float(float) => to_text(&float.clamp(f64::MIN, f64::MAX)),
        // A literal such as 01.5 is jq and not JSON.
        Num::Dec(digits) if serde_json::from_str::<serde::de::IgnoredAny>(digits).is_err() => {
            number_text(&Num::from_dec_str(digits))
        }
        exact => exact.to_string(),
    }
}
