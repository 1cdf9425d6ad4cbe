//! What a result's content must be: Base64 where it is binary, and what the output schema says.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};

use crate::{
    protocol::wire::{Defect, DefectKind},
    schema::{Checker, SchemaDefectKind},
    support::{
        json::Json,
        text::{preview, some_of},
    },
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The bytes of binary content. Encoders that wrap their lines are common.
pub fn decode(base64: Json<'_>) -> Result<Vec<u8>, String> {
    let text = base64.plain();
    BASE64
        .decode(&*text)
        .or_else(|_| BASE64.decode(text.split_ascii_whitespace().collect::<String>()))
        .map_err(|error| error.to_string())
}

/// Where a result breaks its tool's output schema, and where that schema cannot be used.
pub fn output_defects(tool: Json<'_>, result: Json<'_>) -> Vec<Defect> {
    let Some(schema) = tool.get("outputSchema").filter(|_| !result.flag("isError")) else { return Vec::new() };
    let name = format!("the outputSchema of {}", preview(&*tool.get_str("name").unwrap_or_default(), 100));
    let Some(content) = result.member("structuredContent") else {
        return vec![Defect::new(
            DefectKind::OutputMismatch,
            format!("the result has no structuredContent for {name}"),
        )];
    };
    let checker = Checker::new(schema, false);
    let verdict = checker.check(content);
    let flaws =
        checker.flaws.iter().chain(verdict.as_ref().err()).filter(|flaw| flaw.kind != SchemaDefectKind::Pattern);
    let mut defects: Vec<Defect> = flaws.map(|flaw| Defect::of_schema(&name, flaw)).collect();
    if let Some(violations) = verdict.ok().filter(|violations| !violations.is_empty()) {
        let listed = some_of(violations.iter().map(<_>::to_string), 5);
        defects.push(Defect::new(DefectKind::OutputMismatch, format!("structuredContent breaks {name}: {listed}")));
    }
    defects
}
