//! The value of a result: the one thing in it that a script or a test means by "what it returned".

use crate::support::json::{Json, JsonBuf, Kind};

/// The members in which a tool, a resource and a prompt return their content.
const CONTENT_MEMBERS: [&str; 3] = ["content", "contents", "messages"];

/// A result's `structuredContent`, else its text as JSON if it is JSON, else its text.
///
/// Content with no text is null. A result that has no place for content, such as a list, is its own value.
pub fn value_of(result: Json<'_>) -> JsonBuf {
    if let Some(structured) = result.get("structuredContent") {
        return structured.to_buf();
    }
    if CONTENT_MEMBERS.iter().all(|member| result.member(member).is_none()) {
        return result.to_buf();
    }
    match text_of(result) {
        Some(text) => JsonBuf::parse(text.as_str()).unwrap_or_else(|_| JsonBuf::of(&text)),
        None => JsonBuf::of(&()),
    }
}

/// The texts of a tool's, resource's or prompt's result, with a newline between each two.
pub fn text_of(result: Json<'_>) -> Option<String> {
    let mut blocks = one_or_many(result.get("content"));
    blocks.extend(one_or_many(result.get("contents")));
    for message in result.items("messages") {
        blocks.extend(one_or_many(message.get("content")));
    }
    let texts: Vec<_> = blocks.into_iter().filter_map(text_in).map(Json::plain).collect();
    if texts.is_empty() { None } else { Some(texts.join("\n")) }
}

fn text_in(block: Json<'_>) -> Option<Json<'_>> {
    if block.is(Kind::String) {
        return Some(block);
    }
    block.get("text").or_else(|| block.at(&["resource", "text"]))
}

/// The elements of an array. A single value in its place is read as an array of one.
pub fn one_or_many(value: Option<Json<'_>>) -> Vec<Json<'_>> {
    match value {
        Some(array) if array.is(Kind::Array) => array.elements().collect(),
        Some(single) => vec![single],
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::tests::json;

    #[test]
    fn structure_comes_before_text_and_json_before_prose() {
        for (result, value) in [
            (r#"{"content":[{"text":"1"}],"structuredContent":{"a":2}}"#, r#"{"a":2}"#),
            (
                r#"{"content":[{"text":"[12345678901234567890123]"}],"structuredContent":null}"#,
                "[12345678901234567890123]",
            ),
            (r#"{"content":[{"text":"a"},{"data":"AA=="},{"resource":{"text":"b"}}]}"#, r#""a\nb""#),
            (r#"{"contents":[{"uri":"u","text":"007"}]}"#, r#""007""#),
            (r#"{"messages":[{"content":{"text":"true"}}]}"#, "true"),
            (r#"{"content":[]}"#, "null"),
            (r#"{"tools":[]}"#, r#"{"tools":[]}"#),
        ] {
            assert_eq!(value_of(json(result).view()).view().text(), value);
        }
    }
}
