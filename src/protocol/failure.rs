//! Whether a tool's result says that the tool failed, in the specification's form or in another that is as clear.
//!
//! Only the members around the content count. Text and `structuredContent` are the tool's data, in which an error may
//! be just what was asked for.

use crate::{
    protocol::wire::{Defect, DefectKind, DefectSubject},
    support::{
        json::{Json, Kind},
        text::preview,
    },
};

/// Whether a result of `tools/call`, as it was sent, reports a failure in any clear form.
pub fn is_failure(result: Json<'_>) -> bool {
    result.flag("isError") || nonstandard(result).is_some()
}

/// The defect of a result that reports a failure, but not with `"isError": true`.
pub fn nonstandard(result: Json<'_>) -> Option<Defect> {
    let flag = result.get("isError");
    if flag.and_then(Json::as_bool) == Some(true) {
        return None;
    }
    let denies_failure = flag.and_then(truth) == Some(false);
    for (key, value) in result.members() {
        if is_error_flag(&key, value) || (!denies_failure && implies_failure(&key, value)) {
            return Some(defect(&key, value));
        }
    }
    let first_block = result.items("content").next()?;
    let mut members = first_block.members();
    let (key, value) = members.find(|(key, value)| is_error_flag(key, *value) || is_error_type(key, *value))?;
    Some(defect(&format!("content[0].{key}"), value))
}

/// The `error` member of a result, unless it is a placeholder for no error.
pub fn inner_error(result: Json<'_>) -> Option<Json<'_>> {
    result.get("error").filter(|error| is_filled(*error))
}

fn defect(path: &str, value: Json<'_>) -> Defect {
    let path = preview(path, 60);
    let evidence = format!("a tool's result reports its failure as {path}: {}", preview(value.text(), 200));
    Defect::new(DefectKind::FailureForm, evidence).about(DefectSubject::Value(path))
}

fn is_error_flag(key: &str, value: Json<'_>) -> bool {
    (key.eq_ignore_ascii_case("isError") || key.eq_ignore_ascii_case("is_error")) && truth(value) == Some(true)
}

fn is_error_type(key: &str, value: Json<'_>) -> bool {
    key == "type" && value.text() == r#""error""#
}

fn implies_failure(key: &str, value: Json<'_>) -> bool {
    match key {
        "error" => is_filled(value),
        "success" | "ok" => truth(value) == Some(false),
        "status" => value.as_str().is_some_and(|status| matches!(&*status, "error" | "failed" | "failure")),
        _ => false,
    }
}

fn is_filled(error: Json<'_>) -> bool {
    match error.kind() {
        // Go writes a struct with no error in it as zeros and empty strings.
        Kind::Object => error.members().any(|(_, member)| is_filled(member)),
        Kind::Array => error.elements().next().is_some(),
        Kind::Null => false,
        _ => error.text() != r#""""# && truth(error) != Some(false),
    }
}

/// A boolean, also one that is written as a number or a string.
fn truth(value: Json<'_>) -> Option<bool> {
    match value.kind() {
        Kind::Boolean => value.as_bool(),
        Kind::Number => Some(value.as_f64()? != 0.0),
        Kind::String => match &*value.plain().to_ascii_lowercase() {
            "true" | "yes" | "1" => Some(true),
            "false" | "no" | "0" => Some(false),
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::tests::json;

    #[test]
    fn each_clear_form_is_a_failure() {
        for result in [
            r#"{"isError":true}"#,
            r#"{"isError":"True"}"#,
            r#"{"isError":1}"#,
            r#"{"isError":false,"is_error":true}"#,
            r#"{"error":"no such file"}"#,
            r#"{"content":[],"error":{"code":-32000,"message":"no"}}"#,
            r#"{"success":false}"#,
            r#"{"status":"error"}"#,
            r#"{"content":[{"type":"text","text":"no","isError":true}]}"#,
            r#"{"content":[{"type":"error","text":"no"}]}"#,
        ] {
            assert!(is_failure(json(result).view()), "{result}");
        }
    }

    #[test]
    fn data_and_placeholders_are_not() {
        for result in [
            r#"{"isError":"false"}"#,
            r#"{"isError":0,"is_error":null}"#,
            r#"{"error":null}"#,
            r#"{"error":""}"#,
            r#"{"error":false}"#,
            r#"{"error":{"code":0,"message":""}}"#,
            r#"{"isError":false,"error":"the last one"}"#,
            r#"{"success":true,"status":"ok"}"#,
            r#"{"structuredContent":{"error":"E42","isError":true}}"#,
            r#"{"content":[{"type":"text","text":"{\"isError\":true}"}]}"#,
        ] {
            assert!(!is_failure(json(result).view()), "{result}");
        }
    }
}
