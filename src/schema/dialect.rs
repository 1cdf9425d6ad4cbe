//! The dialects of JSON Schema that are understood.

use jsonschema::{Draft, ValidationError};
use serde_json::Value;

use crate::support::json::Json;

/// What MCP means by a schema that names none.
pub(super) const DEFAULT: Draft = Draft::Draft202012;

/// The dialect that a `$schema` names, if it is one that is understood.
pub(super) fn named(uri: &str) -> Option<Draft> {
    Some(Draft::from_schema_uri(uri)).filter(|dialect| *dialect != Draft::Unknown)
}

pub(super) fn uri(dialect: Draft) -> &'static str {
    match dialect {
        Draft::Draft4 => "http://json-schema.org/draft-04/schema#",
        Draft::Draft6 => "http://json-schema.org/draft-06/schema#",
        Draft::Draft7 => "http://json-schema.org/draft-07/schema#",
        Draft::Draft201909 => "https://json-schema.org/draft/2019-09/schema",
        _ => "https://json-schema.org/draft/2020-12/schema",
    }
}

/// The first place at which a schema breaks the meta-schema.
pub(super) fn validate(dialect: Draft, schema: &Value) -> Result<(), ValidationError<'_>> {
    match dialect {
        Draft::Draft4 => jsonschema::draft4::meta::validate(schema),
        Draft::Draft6 => jsonschema::draft6::meta::validate(schema),
        Draft::Draft7 => jsonschema::draft7::meta::validate(schema),
        Draft::Draft201909 => jsonschema::draft201909::meta::validate(schema),
        _ => jsonschema::draft202012::meta::validate(schema),
    }
}

/// Whether a schema that names no dialect is valid as draft-07 or draft-04.
pub fn is_valid_in_an_older_dialect(schema: Json<'_>) -> bool {
    let tree = schema.to_value();
    [Draft::Draft7, Draft::Draft4].into_iter().any(|dialect| validate(dialect, &tree).is_ok())
}
