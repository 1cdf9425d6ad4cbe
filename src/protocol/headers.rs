//! The HTTP headers that MCP defines, and the mirroring of a request's body into them.

use std::{collections::HashSet, fmt};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::{
    protocol::wire::{Message, header_text},
    schema::subschemas,
    support::{
        json::{Json, Kind},
        text::{preview, quoted},
    },
};

pub const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
pub const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub const METHOD: HeaderName = HeaderName::from_static("mcp-method");
pub const NAME: HeaderName = HeaderName::from_static("mcp-name");
pub const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");

const ANNOTATION: &str = "x-mcp-header";

/// A value as it travels in a header: as it is where that is safe, and in Base64 otherwise.
pub fn encode(value: &str) -> HeaderValue {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && value.trim_ascii() == value
        && !(value.starts_with("=?base64?") && value.ends_with("?="));
    let text = if is_plain { value.to_owned() } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(value)) };
    HeaderValue::try_from(text).expect("both forms are printable ASCII")
}

/// The bytes that a header's value stands for.
pub fn decode(value: &str) -> Vec<u8> {
    let encoded = value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?="));
    encoded.and_then(|encoded| BASE64_STANDARD.decode(encoded).ok()).unwrap_or_else(|| value.into())
}

/// The headers by which gateways route a stateless request.
pub fn routing(message: &Message) -> Vec<(HeaderName, HeaderValue)> {
    let version = message.meta(super::meta::VERSION).map(Json::plain);
    let method = Some(message.method()).filter(|method| !method.is_empty());
    let values = [(VERSION, version), (METHOD, method), (NAME, message.subject())];
    values.into_iter().filter_map(|(name, value)| Some((name, encode(&value?)))).collect()
}

/// A header that does not say what the body says.
pub enum Mismatch {
    Missing(HeaderName),
    Wrong(HeaderName),
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(name) => write!(f, "no {name} header"),
            Self::Wrong(name) => write!(f, "a wrong {name} header"),
        }
    }
}

/// The first of the wanted headers that a request lacks, or has with another value.
pub fn mismatch(wanted: impl IntoIterator<Item = (HeaderName, HeaderValue)>, head: &HeaderMap) -> Option<Mismatch> {
    wanted.into_iter().find_map(|(name, wanted)| {
        let Some(sent) = header_text(head, name.as_str()) else { return Some(Mismatch::Missing(name)) };
        let wanted = String::from_utf8_lossy(wanted.as_bytes());
        let is_same_number = sent.parse::<f64>().is_ok_and(|number| wanted.parse() == Ok(number));
        (!is_same_number && decode(&sent) != decode(&wanted)).then_some(Mismatch::Wrong(name))
    })
}

/// A parameter that a tool wants in a header too.
#[derive(Debug)]
pub struct Mirror {
    pub header: HeaderName,
    pub path: Vec<String>,
}

/// The annotated parameters of an input schema, or why an annotation makes the tool invalid.
pub fn mirrors(input_schema: Json<'_>) -> Result<Vec<Mirror>, String> {
    let mut found = Vec::new();
    if input_schema.text().contains(ANNOTATION) {
        if crate::schema::has_too_long_pointers(input_schema) {
            return Err(format!("its schema is too large to search for {ANNOTATION}"));
        }
        collect(input_schema, Some(Vec::new()), &mut found)?;
    }
    let mut names = HashSet::new();
    match found.iter().find(|mirror| !names.insert(&mirror.header)) {
        Some(twin) => Err(format!("two parameters have the {ANNOTATION} that gives {}", twin.header)),
        None => Ok(found),
    }
}

/// `path` is `None` once the way here has led through anything but `properties`.
fn collect(schema: Json<'_>, path: Option<Vec<String>>, found: &mut Vec<Mirror>) -> Result<(), String> {
    if let Some(annotation) = schema.member(ANNOTATION) {
        let shown = format!("{ANNOTATION} {}", preview(annotation.text(), 60));
        let path = path.clone().filter(|path| !path.is_empty());
        let path = path.ok_or_else(|| format!("{shown} is not on a parameter reached through `properties` alone"))?;
        let name = annotation.as_str().filter(|name| !name.is_empty());
        let header = name.and_then(|name| HeaderName::try_from(format!("mcp-param-{name}")).ok());
        let header = header.ok_or_else(|| format!("{shown} is not a valid header name"))?;
        let types =
            schema.get("type").into_iter().flat_map(|one| one.elements().chain(one.is(Kind::String).then_some(one)));
        let types: Vec<_> = types.map(Json::plain).filter(|name| name != "null").collect();
        if types.is_empty() || types.iter().any(|name| !["string", "integer", "boolean"].contains(&&**name)) {
            return Err(format!(
                "{shown} is on {}, which is not a string, integer or boolean",
                quoted(&path.join("."))
            ));
        }
        found.push(Mirror { header, path });
    }
    subschemas(schema).try_for_each(|child| {
        let step = child.name.filter(|_| child.keyword == "properties");
        let path = path.clone().zip(step).map(|(path, step)| [path, vec![step.into_owned()]].concat());
        collect(child.schema, path, found)
    })
}

impl Mirror {
    fn value_in<'a>(&self, arguments: Json<'a>) -> Option<Json<'a>> {
        self.path.iter().try_fold(arguments, |value, key| value.get(key))
    }
}

/// The path of a mirrored integer that JavaScript could not hold exactly, which a header may not carry.
pub fn unsafe_integer(schema: Json<'_>, arguments: Json<'_>) -> Option<String> {
    const MAX_SIZE: f64 = ((1u64 << 53) - 1) as f64;
    let is_unsafe = |mirror: &Mirror| {
        mirror.value_in(arguments).and_then(Json::as_f64).is_some_and(|number| number.abs() > MAX_SIZE)
    };
    Some(mirrors(schema).ok()?.into_iter().find(is_unsafe)?.path.join("."))
}

/// The `Mcp-Param-*` headers of a call.
pub fn mirrored(mirrors: &[Mirror], arguments: Json<'_>) -> Vec<(HeaderName, HeaderValue)> {
    let header = |mirror: &Mirror| {
        let value = mirror.value_in(arguments)?;
        let text = value.as_i64().map_or_else(|| value.plain(), |whole| whole.to_string().into());
        Some((mirror.header.clone(), encode(&text)))
    };
    mirrors.iter().filter_map(header).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::tests::json;

    #[test]
    fn unsafe_values_travel_in_base64() {
        assert_eq!(encode("us west"), "us west");
        assert_eq!(encode(" padded "), "=?base64?IHBhZGRlZCA=?=");
        assert_eq!(encode("a\r\nb"), "=?base64?YQ0KYg==?=");
        assert_eq!(encode("=?base64?literal?="), "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=");
    }

    #[test]
    fn nested_parameters_are_mirrored_and_null_is_left_out() {
        let schema = json(
            r#"{"properties":{"a":{"properties":{"n":{"type":"integer","x-mcp-header":"N"}}},
                "b":{"type":["string","null"],"x-mcp-header":"B"}, "x-mcp-header":{"default":{"x-mcp-header":""}}}}"#,
        );
        let headers = mirrored(&mirrors(schema.view()).unwrap(), json(r#"{"a":{"n":42.0},"b":null}"#).view());
        assert_eq!(headers, [(HeaderName::from_static("mcp-param-n"), encode("42"))]);
    }

    #[test]
    fn each_broken_constraint_invalidates_the_tool() {
        for properties in [
            r#""a":{"type":"string","x-mcp-header":""}"#,
            r#""a":{"type":"string","x-mcp-header":"A B"}"#,
            r#""a":{"type":"number","x-mcp-header":"A"}"#,
            r#""a":{"type":"array","items":{"type":"string","x-mcp-header":"A"}}"#,
            r#""a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}"#,
        ] {
            assert!(mirrors(json(&format!(r#"{{"properties":{{{properties}}}}}"#)).view()).is_err(), "{properties}");
        }
    }
}
