//! The reverse of [`build`]: the words that give an object.

use serde_json::Value;

use super::{Word, bad_arguments, build};
use crate::support::json::Json;

/// Each try reads the whole schema, so a longer object is spelled as one word.
const MAX_MEMBERS: usize = 200;

/// The plainest words from which [`build`] makes these arguments again.
pub fn spell(arguments: &Value, schema: Json<'_>) -> Vec<String> {
    let whole = || vec![arguments.to_string()];
    let Some(members) = arguments.as_object().filter(|members| members.len() <= MAX_MEMBERS) else { return whole() };
    let mut words = Vec::new();
    for (name, value) in members {
        let expected = Value::from_iter([(name.clone(), value.clone())]);
        let spellings = [plain_words(name, value), vec![format!("{name}:={value}")]];
        let Some(spelling) = spellings.into_iter().find(|words| gives(words, schema, &expected)) else {
            return whole();
        };
        words.extend(spelling);
    }
    words
}

fn plain_words(key: &str, value: &Value) -> Vec<String> {
    match value {
        Value::Object(members) if !members.is_empty() => {
            members.iter().flat_map(|(name, member)| plain_words(&format!("{key}.{name}"), member)).collect()
        }
        Value::String(text) if !text.contains(char::is_control) => vec![format!("{key}={text}")],
        Value::Number(_) | Value::Bool(_) => vec![format!("{key}={value}")],
        _ => vec![format!("{key}:={value}")],
    }
}

fn gives(words: &[String], schema: Json<'_>, expected: &Value) -> bool {
    let mut parsed = Vec::new();
    for word in words {
        match Word::parse(word, |_| Err(bad_arguments(String::new()))) {
            // A command line would take it for a flag.
            Ok(_) if word.starts_with('-') => return false,
            Ok(word) => parsed.push(word),
            Err(_) => return false,
        }
    }
    build(&parsed, Some(schema)).is_ok_and(|built| built.view().to_value() == *expected)
}
