//! The HTTP headers that MCP defines, and the mirroring of a request's body into them.

use std::{collections::HashSet, fmt};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::{
    protocol::wire::{Message, header_text},
    schema::{has_too_long_pointers, subschemas},
    support::{
        json::Json,
        text::{preview, quoted},
    },
};

pub const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
pub const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
pub const METHOD: HeaderName = HeaderName::from_static("mcp-method");
pub const NAME: HeaderName = HeaderName::from_static("mcp-name");
pub const LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");

const ANNOTATION: &str = "x-mcp-header";
const BASE64_PREFIX: &str = "=?base64?";
const BASE64_SUFFIX: &str = "?=";

/// A value as it travels in a header: as it is where that is safe, and in Base64 otherwise.
pub fn encode(value: &str) -> HeaderValue {
    let is_printable = value.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let is_padded = value.trim_ascii() != value;
    let looks_encoded = value.starts_with(BASE64_PREFIX) && value.ends_with(BASE64_SUFFIX);
    let text = if is_printable && !is_padded && !looks_encoded {
        value.to_owned()
    } else {
        format!("{BASE64_PREFIX}{}{BASE64_SUFFIX}", BASE64_STANDARD.encode(value))
    };
    HeaderValue::try_from(text).expect("both forms are printable ASCII")
}

/// The bytes that a header's value stands for.
pub fn decode(value: &str) -> Vec<u8> {
    if let Some(rest) = value.strip_prefix(BASE64_PREFIX)
        && let Some(encoded) = rest.strip_suffix(BASE64_SUFFIX)
        && let Ok(bytes) = BASE64_STANDARD.decode(encoded)
    {
        return bytes;
    }
    value.into()
}

/// The headers by which gateways route a stateless request.
pub fn routing(message: &Message) -> Vec<(HeaderName, HeaderValue)> {
    let mut headers = Vec::new();
    if let Some(version) = message.meta(super::meta::VERSION) {
        headers.push((VERSION, encode(&version.plain())));
    }
    let method = message.method();
    if !method.is_empty() {
        headers.push((METHOD, encode(&method)));
    }
    if let Some(subject) = message.subject() {
        headers.push((NAME, encode(&subject)));
    }
    headers
}

/// A header that does not say what the body says.
#[derive(Clone, PartialEq, Eq, Hash)]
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

/// The first of the expected headers that a request lacks, or has with another value.
pub fn mismatch(expected: impl IntoIterator<Item = (HeaderName, HeaderValue)>, head: &HeaderMap) -> Option<Mismatch> {
    for (name, value) in expected {
        let Some(sent) = header_text(head, name.as_str()) else { return Some(Mismatch::Missing(name)) };
        let value = String::from_utf8_lossy(value.as_bytes());
        let is_same_number = sent.parse::<f64>().is_ok_and(|number| value.parse() == Ok(number));
        if !is_same_number && decode(&sent) != decode(&value) {
            return Some(Mismatch::Wrong(name));
        }
    }
    None
}

/// A parameter whose `x-mcp-header` annotation asks for it in a header too.
#[derive(Debug)]
pub struct Mirror {
    pub header: HeaderName,
    /// The keys that lead to it from the arguments.
    pub path: Vec<String>,
}

/// The annotated parameters of an input schema, or why an annotation makes the tool invalid.
pub fn mirrors(input_schema: Json<'_>) -> Result<Vec<Mirror>, String> {
    let mut found = Vec::new();
    if !input_schema.text().contains(ANNOTATION) {
        return Ok(found);
    }
    if has_too_long_pointers(input_schema) {
        return Err(format!("its schema is too large to search for {ANNOTATION}"));
    }
    collect_mirrors(input_schema, Some(&[]), &mut found)?;
    let mut names = HashSet::new();
    for mirror in &found {
        let is_new = names.insert(&mirror.header);
        if !is_new {
            return Err(format!("two parameters have the {ANNOTATION} that gives {}", mirror.header));
        }
    }
    Ok(found)
}

/// `path` is `None` once the way here has led through anything but `properties`.
fn collect_mirrors(schema: Json<'_>, path: Option<&[String]>, found: &mut Vec<Mirror>) -> Result<(), String> {
    if let Some(annotation) = schema.member(ANNOTATION) {
        found.push(Mirror::read(schema, annotation, path.unwrap_or_default())?);
    }
    for child in subschemas(schema) {
        let mut child_path = None;
        if child.keyword == "properties"
            && let Some(path) = path
            && let Some(name) = child.name
        {
            child_path = Some([path, &[name.into_owned()]].concat());
        }
        collect_mirrors(child.schema, child_path.as_deref(), found)?;
    }
    Ok(())
}

/// Whether a schema's `type` names only strings, integers and booleans, with or without null.
fn has_header_type(schema: Json<'_>) -> bool {
    let mut types: Vec<_> = match schema.get_str("type") {
        Some(single) => vec![single],
        None => schema.items("type").map(Json::plain).collect(),
    };
    types.retain(|name| name != "null");
    !types.is_empty() && types.iter().all(|name| matches!(&**name, "string" | "integer" | "boolean"))
}

impl Mirror {
    /// Checks the annotation of a schema. `path` is empty if the schema is not that of a parameter.
    fn read(schema: Json<'_>, annotation: Json<'_>, path: &[String]) -> Result<Self, String> {
        let shown = format!("{ANNOTATION} {}", preview(annotation.text(), 60));
        if path.is_empty() {
            return Err(format!("{shown} is not on a parameter reached through `properties` alone"));
        }
        let name = annotation.as_str().unwrap_or_default();
        let header = match HeaderName::try_from(format!("mcp-param-{name}")) {
            Ok(header) if !name.is_empty() => header,
            _ => return Err(format!("{shown} is not a valid header name")),
        };
        if !has_header_type(schema) {
            let parameter = quoted(&path.join("."));
            return Err(format!("{shown} is on {parameter}, which is not a string, integer or boolean"));
        }
        Ok(Self { header, path: path.to_vec() })
    }

    fn value_in<'a>(&self, arguments: Json<'a>) -> Option<Json<'a>> {
        let mut value = arguments;
        for key in &self.path {
            value = value.get(key)?;
        }
        Some(value)
    }
}

/// The path of a mirrored integer that JavaScript could not hold exactly, which a header may not carry.
pub fn unsafe_integer(schema: Json<'_>, arguments: Json<'_>) -> Option<String> {
    const MAX_SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;
    for mirror in mirrors(schema).ok()? {
        let number = mirror.value_in(arguments).and_then(Json::as_f64);
        if number.is_some_and(|number| number.abs() > MAX_SAFE_INTEGER) {
            return Some(mirror.path.join("."));
        }
    }
    None
}

/// The `Mcp-Param-*` headers of a call.
pub fn mirrored(mirrors: &[Mirror], arguments: Json<'_>) -> Vec<(HeaderName, HeaderValue)> {
    let mut headers = Vec::new();
    for mirror in mirrors {
        let Some(value) = mirror.value_in(arguments) else { continue };
        let encoded = match value.as_i64() {
            Some(whole) => encode(&whole.to_string()),
            None => encode(&value.plain()),
        };
        headers.push((mirror.header.clone(), encoded));
    }
    headers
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
