//! The forms of one argument.

use super::refuse;
use crate::support::{
    json::{JsonBuf, Kind},
    problem::Result,
    text::quoted,
};

#[derive(Clone, Debug)]
pub enum Word {
    /// `key=text`
    Text(String, String),
    /// `key@file`, with the file's text.
    File(String, String),
    /// `key:=json`
    Literal(String, JsonBuf),
    /// `{...}`, `@file` or `-`
    Object(JsonBuf),
}

impl Word {
    /// `read` gives the text of a file, or of stdin for `-`.
    pub fn parse(word: &str, mut read: impl FnMut(&str) -> Result<String>) -> Result<Self> {
        if word.trim_start().starts_with('{') {
            return Self::object(word.to_owned(), "the argument object");
        }
        if let Some(path) = word.strip_prefix('@').filter(|path| !path.contains('=')).or((word == "-").then_some(word))
        {
            return Self::object(read(path)?, if path == "-" { "stdin" } else { path });
        }
        // A leading @ belongs to the key, as in JSON-LD's `@type=Person`.
        let Some((at, separator)) = word.match_indices(['=', '@']).find(|(at, separator)| *at > 0 || *separator == "=")
        else {
            return Err(refuse(format!("{} is not an argument", quoted(word)))
                .hint("write name=value, name:=JSON or name@FILE, and quote a value that has spaces"));
        };
        let (key, value) = (&word[..at], &word[at + 1..]);
        match (separator, key.strip_suffix(':')) {
            ("@", _) => Ok(Self::File(key.to_owned(), read(value)?)),
            (_, None) => Ok(Self::Text(key.to_owned(), value.to_owned())),
            (_, Some(key)) => match JsonBuf::parse(value) {
                Ok(json) => Ok(Self::Literal(key.to_owned(), json)),
                Err(error) => Err(refuse(format!("the value of {} is not JSON: {error}", quoted(key)))
                    .hint(format!("put the JSON in single quotes, or write {key}=TEXT for a string"))),
            },
        }
    }

    fn object(text: String, source: &str) -> Result<Self> {
        let hint = r#"write one JSON object, such as {"count": 3}"#;
        let json = JsonBuf::parse(text).map_err(|error| refuse(format!("{source} is not JSON: {error}")).hint(hint))?;
        match json.view().kind() {
            Kind::Object => Ok(Self::Object(json)),
            other => Err(refuse(format!("{source} holds {}, not an object", other.phrase())).hint(hint)),
        }
    }
}
