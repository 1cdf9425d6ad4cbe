//! The forms of one argument.

use super::bad_arguments;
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
        if let Some(path) = object_path(word) {
            return Self::object(read(path)?, if path == "-" { "stdin" } else { path });
        }
        // A leading @ belongs to the key, as in JSON-LD's `@type=Person`.
        let mut separators = word.match_indices(['=', '@']);
        let Some((at, separator)) = separators.find(|(at, separator)| *at > 0 || *separator == "=") else {
            return Err(bad_arguments(format!("{} is not an argument", quoted(word)))
                .hint("write name=value, name:=JSON or name@FILE, and quote a value that has spaces"));
        };
        let key = &word[..at];
        let value = &word[at + 1..];
        if separator == "@" {
            return Ok(Self::File(key.to_owned(), read(value)?));
        }
        match key.strip_suffix(':') {
            Some(key) => Self::literal(key, value),
            None => Ok(Self::Text(key.to_owned(), value.to_owned())),
        }
    }

    fn literal(key: &str, text: &str) -> Result<Self> {
        match JsonBuf::parse(text) {
            Ok(json) => Ok(Self::Literal(key.to_owned(), json)),
            Err(error) => Err(bad_arguments(format!("the value of {} is not JSON: {error}", quoted(key)))
                .hint(format!("put the JSON in single quotes, or write {key}=TEXT for a string"))),
        }
    }

    fn object(text: String, source: &str) -> Result<Self> {
        let hint = r#"write one JSON object, such as {"count": 3}"#;
        let json =
            JsonBuf::parse(text).map_err(|error| bad_arguments(format!("{source} is not JSON: {error}")).hint(hint))?;
        match json.view().kind() {
            Kind::Object => Ok(Self::Object(json)),
            other => Err(bad_arguments(format!("{source} holds {}, not an object", other.phrase())).hint(hint)),
        }
    }
}

/// The file that a word names as the whole object, or `-` for stdin.
fn object_path(word: &str) -> Option<&str> {
    if word == "-" {
        return Some(word);
    }
    word.strip_prefix('@').filter(|path| !path.contains('='))
}
