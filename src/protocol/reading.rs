//! A result or params as the server meant them: with the specification's field names, and with `"isError": true` on
//! any clear failure.
//!
//! The walk that compares a message with its shape also finds the misspelt fields, so a correct message is walked once
//! and never copied. Only the fields of the protocol are respelled, never those of a tool's data or schemas.

use super::{
    Revision, failure,
    shape::{self, Comparison, Misspelling},
    wire::{Defect, DefectKind, DefectSubject},
};
use crate::support::{
    json::{Json, JsonBuf, Object, to_text},
    text::preview,
};

pub struct Reading {
    pub json: JsonBuf,
    /// What had to be mended, and then what is still wrong.
    pub defects: Vec<Defect>,
}

pub fn of_result(revision: Revision, method: &str, result: Json<'_>) -> Reading {
    let mut reading = respell(result, |json| shape::compare_result(revision, method, json));
    if !matches!(method, "tools/call" | "tasks/result") || is_intermediate(reading.json.view()) {
        return reading;
    }
    if let Some(defect) = failure::nonstandard(reading.json.view())
        && let Ok(marked) = JsonBuf::parse(Object::from(reading.json.view()).value("isError", true).to_text())
    {
        reading.defects.retain(|defect| defect.kind == DefectKind::FieldSpelling);
        reading.defects.push(defect);
        reading.defects.extend(shape::compare_result(revision, method, marked.view()).defects);
        reading.json = marked;
    }
    reading
}

/// The params of a server's request or notification.
pub fn of_params(revision: Revision, method: &str, params: Json<'_>) -> Reading {
    respell(params, |json| shape::compare_params(revision, method, json))
}

/// Whether it is a task or a request for input, whose `status` and `error` mean something else.
fn is_intermediate(result: Json<'_>) -> bool {
    result.get_str("resultType").is_some_and(|kind| kind != "complete")
}

/// What is inside a misspelt field is not compared, so it takes a pass for each level of them.
fn respell(original: Json<'_>, compare: impl Fn(Json<'_>) -> Comparison<'_>) -> Reading {
    let mut reading = Reading { json: original.to_buf(), defects: Vec::new() };
    loop {
        let Comparison { defects, misspellings } = compare(reading.json.view());
        let Some(respelled) = with_spellings(reading.json.view(), &misspellings) else {
            reading.defects.extend(defects);
            return reading;
        };
        add_spelling_defects(&mut reading.defects, &misspellings);
        reading.json = respelled;
    }
}

/// A copy with the right keys, or `None` if all are right. They come in the order of the text.
fn with_spellings(json: Json<'_>, misspellings: &[Misspelling<'_>]) -> Option<JsonBuf> {
    if misspellings.is_empty() {
        return None;
    }
    let text = json.text();
    let mut respelled = String::with_capacity(text.len());
    let mut copied = 0;
    for Misspelling { key, field } in misspellings {
        let start = key.text().as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        respelled += text.get(copied..start)?;
        respelled += &to_text(field);
        copied = start + key.text().len();
    }
    respelled += text.get(copied..)?;
    JsonBuf::parse(respelled).ok()
}

/// Adds one defect for each field, however many items of a list misspell it.
fn add_spelling_defects(defects: &mut Vec<Defect>, misspellings: &[Misspelling<'_>]) {
    let mut reported = Vec::new();
    for Misspelling { key, field } in misspellings {
        if reported.contains(field) {
            continue;
        }
        reported.push(*field);
        let written = preview(&*key.plain(), 60);
        let defect = Defect::new(DefectKind::FieldSpelling, format!("the field {field} is spelled {written}"));
        defects.push(defect.about(DefectSubject::Value(written)));
    }
}

#[cfg(test)]
mod tests {
    use super::{DefectKind::*, *};
    use crate::support::json::tests::json;

    fn read(method: &str, result: &str) -> (String, Vec<DefectKind>) {
        let reading = of_result(Revision::Nov2025, method, json(result).view());
        (reading.json.view().text().to_owned(), reading.defects.iter().map(|defect| defect.kind).collect())
    }

    #[test]
    fn the_fields_of_the_protocol_are_respelled_at_every_level_and_no_others() {
        let sent = r#"{"tools":[{"name":"a","input_schema":{"type":"object","properties":{"mime_type":{}}},"Annotations":{"read_only_hint":true}}]}"#;
        let meant = r#"{"tools":[{"name":"a","inputSchema":{"type":"object","properties":{"mime_type":{}}},"annotations":{"readOnlyHint":true}}]}"#;
        assert_eq!(read("tools/list", sent), (meant.to_owned(), vec![FieldSpelling; 3]));
    }

    #[test]
    fn an_extra_member_beside_the_right_one_is_left_alone() {
        let sent = r#"{"content":[],"structured_content":1,"structuredContent":{"is_error":true},"meta":{}}"#;
        assert_eq!(read("tools/call", sent), (sent.to_owned(), vec![]));
    }

    #[test]
    fn a_failure_is_marked_and_has_one_defect() {
        let marked = r#"{"content":[],"isError":true}"#.to_owned();
        assert_eq!(read("tools/call", r#"{"content":[],"isError":"true"}"#), (marked.clone(), vec![FailureForm]));
        assert_eq!(read("tools/call", r#"{"content":[],"is_error":true}"#), (marked, vec![FieldSpelling]));
    }
}
