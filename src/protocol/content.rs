//! What a result's content must be: Base64 where it is binary, and what the output schema says.

use std::sync::OnceLock;

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};

use crate::{
    protocol::{
        failure::is_failure,
        wire::{Defect, DefectKind},
    },
    schema::{Checker, SchemaDefectKind, Violation, member_path},
    support::{
        json::{Json, JsonBuf},
        secret::is_masked,
        text::preview,
    },
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

const MAX_SHOWN_VIOLATIONS: usize = 5;

/// The keywords by which a string can make the object or array around it invalid.
const COMPARING_KEYWORDS: [&str; 8] =
    ["\"anyOf\"", "\"oneOf\"", "\"not\"", "\"if\"", "\"const\"", "\"enum\"", "\"contains\"", "\"uniqueItems\""];

/// The bytes of binary content. Encoders that wrap their lines are common.
pub fn decode(base64: Json<'_>) -> Result<Vec<u8>, String> {
    let text = base64.plain();
    if let Ok(bytes) = BASE64.decode(&*text) {
        return Ok(bytes);
    }
    let unwrapped: String = text.split_ascii_whitespace().collect();
    BASE64.decode(unwrapped).map_err(|error| error.to_string())
}

/// Where a result breaks its tool's output schema, and where that schema cannot be used.
pub fn output_defects(tool: Json<'_>, result: Json<'_>) -> Vec<Defect> {
    if is_failure(result) {
        return Vec::new();
    }
    match OutputSchema::of(tool) {
        Some(schema) => schema.defects(result),
        None => Vec::new(),
    }
}

/// How a result compares with its tool's output schema.
pub enum OutputFit {
    Fits,
    Breaks(Defect),
    /// Nothing was found, but a part of the schema or of the result could not be checked.
    Unknown,
}

/// A tool's output schema, compiled once for all its results.
pub struct OutputSchema {
    name: String,
    checker: Checker,
    /// The schema, if it may have a `format`.
    with_formats: Option<JsonBuf>,
    format_checker: OnceLock<Checker>,
    compares_values: bool,
}

impl OutputSchema {
    pub fn of(tool: Json<'_>) -> Option<Self> {
        let schema = tool.get("outputSchema")?;
        let has_formats = schema.text().contains("\"format\"");
        Some(Self {
            name: format!("the outputSchema of {}", preview(&*tool.get_str("name").unwrap_or_default(), 100)),
            checker: Checker::new(schema),
            with_formats: if has_formats { Some(schema.to_buf()) } else { None },
            format_checker: OnceLock::new(),
            compares_values: COMPARING_KEYWORDS.iter().any(|keyword| schema.text().contains(keyword)),
        })
    }

    /// Compares a result as the server sent it. One with `isError` need not fit.
    pub fn fit(&self, result: Json<'_>) -> OutputFit {
        self.compare(result, &[])
    }

    /// Compares a result from a recording, where a masked string may have been any string.
    pub fn fit_recorded(&self, result: Json<'_>) -> OutputFit {
        self.compare(result, &masked_paths(result))
    }

    fn compare(&self, result: Json<'_>, masked: &[String]) -> OutputFit {
        if is_failure(result) {
            return OutputFit::Fits;
        }
        let Some(content) = result.member("structuredContent") else {
            return OutputFit::Breaks(self.missing_content());
        };
        self.compare_with(&self.checker, content, masked)
    }

    /// Compares `structuredContent` as the TypeScript SDK does: with formats, and even if the result has `isError`.
    /// A masked string may have been any string.
    pub fn fit_in_sdk(&self, result: Json<'_>) -> OutputFit {
        let Some(content) = result.get("structuredContent") else { return OutputFit::Fits };
        let checker = match &self.with_formats {
            Some(schema) => self.format_checker.get_or_init(|| Checker::with_sdk_formats(schema.view())),
            None => &self.checker,
        };
        self.compare_with(checker, content, &masked_paths(result))
    }

    pub fn has_formats(&self) -> bool {
        self.with_formats.is_some()
    }

    fn compare_with(&self, checker: &Checker, content: Json<'_>, masked: &[String]) -> OutputFit {
        let Ok(mut violations) = checker.check(content) else { return OutputFit::Unknown };
        violations.retain(|violation| !masked.contains(&violation.path));
        let unmasked = violations.len();
        if self.compares_values {
            violations.retain(|violation| !masked.iter().any(|path| is_inside(path, &violation.path)));
        }
        if !violations.is_empty() {
            OutputFit::Breaks(self.mismatch(&violations))
        } else if unmasked == 0 && checker.defects.is_empty() {
            OutputFit::Fits
        } else {
            OutputFit::Unknown
        }
    }

    fn defects(&self, result: Json<'_>) -> Vec<Defect> {
        let Some(content) = result.member("structuredContent") else { return vec![self.missing_content()] };
        let usable = self.checker.defects.iter().filter(|defect| defect.kind != SchemaDefectKind::Pattern);
        let mut defects: Vec<Defect> = usable.map(|defect| Defect::of_schema(&self.name, defect)).collect();
        match self.checker.check(content) {
            Ok(violations) if violations.is_empty() => {
                if self.has_formats()
                    && let OutputFit::Breaks(defect) = self.fit_in_sdk(result)
                {
                    defects.push(defect);
                }
            }
            // The server may be `replay`, which serves a recording's masked values.
            Ok(_) => {
                if let OutputFit::Breaks(defect) = self.fit_recorded(result) {
                    defects.push(defect);
                }
            }
            Err(defect) => defects.push(Defect::of_schema(&self.name, &defect)),
        }
        defects
    }

    fn missing_content(&self) -> Defect {
        Defect::new(DefectKind::OutputMismatch, format!("the result has no structuredContent for {}", self.name))
    }

    fn mismatch(&self, violations: &[Violation]) -> Defect {
        let shown = violations.iter().take(MAX_SHOWN_VIOLATIONS).map(|violation| preview(violation.to_string(), 160));
        let mut listed = shown.collect::<Vec<_>>().join(", ");
        if violations.len() > MAX_SHOWN_VIOLATIONS {
            listed += &format!(" and {} more", violations.len() - MAX_SHOWN_VIOLATIONS);
        }
        Defect::new(DefectKind::OutputMismatch, format!("structuredContent breaks {}: {listed}", self.name))
    }
}

/// The paths of the masked strings in a result's `structuredContent`, written as those of violations are.
fn masked_paths(result: Json<'_>) -> Vec<String> {
    let mut paths = Vec::new();
    if let Some(content) = result.get("structuredContent") {
        find_masked(content, "", &mut paths);
    }
    paths
}

fn find_masked(value: Json<'_>, path: &str, found: &mut Vec<String>) {
    if !is_masked(value.text()) {
        return;
    }
    if value.as_str().is_some() {
        found.push(path.to_owned());
    }
    for (index, element) in value.elements().enumerate() {
        find_masked(element, &format!("{path}[{index}]"), found);
    }
    for (key, member) in value.members() {
        find_masked(member, &member_path(path, &key), found);
    }
}

fn is_inside(path: &str, outer: &str) -> bool {
    outer.is_empty() || path.strip_prefix(outer).is_some_and(|rest| rest.starts_with(['.', '[']))
}
