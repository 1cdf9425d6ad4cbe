//! How jsonschema is set up: offline, with a bound on backtracking, and compiling each pattern once.

pub(super) mod formats;

use iri_string::types::{IriReferenceStr, IriStr};
use jsonschema::{PatternCache, PatternOptions, ValidationError, Validator, json};
use serde_json::{Value, json};
use url::Url;

const MAX_BACKTRACKS: usize = 100_000;

/// Whether and how `format` is enforced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Formats {
    /// From 2019-09 it is only a note.
    ByDialect,
    /// By the dialect too, but a URL need not be percent-encoded. zod's `url()` writes `uri` and parses as a browser does.
    OfArguments,
    Asserted,
    AsTypeScriptSdk,
}

#[derive(Default)]
pub(super) struct Compiler {
    patterns: PatternCache,
}

impl Compiler {
    pub fn build<F: json::Json>(
        &self,
        schema: &Value,
        formats: Formats,
    ) -> Result<Validator<F>, ValidationError<'static>> {
        let mut options = jsonschema::options_for::<F>()
            .offline()
            .with_pattern_cache(self.patterns.clone())
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKS));
        if formats == Formats::OfArguments {
            options = options
                .with_format("uri", |text: &str| IriStr::new(text).is_ok() || Url::parse(text).is_ok())
                .with_format("uri-reference", |text: &str| {
                    IriReferenceStr::new(text).is_ok() || Url::parse(text).is_ok()
                });
        } else if formats != Formats::ByDialect {
            options = options.should_validate_formats(true);
        }
        if formats == Formats::AsTypeScriptSdk {
            for (name, check) in formats::OF_STRINGS {
                options = options.with_format(name, check);
            }
            for (name, check) in formats::OF_NUMBERS {
                options = options.with_number_format(name, check);
            }
        }
        options.build(schema)
    }

    /// A validator for the strings that match, if the pattern compiles.
    pub fn pattern(&self, pattern: &str) -> Option<Validator> {
        self.build(&json!({ "pattern": pattern }), Formats::ByDialect).ok()
    }
}
