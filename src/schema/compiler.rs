//! How jsonschema is set up: offline, with a bound on backtracking, and compiling each pattern once.

pub(super) mod formats;

use jsonschema::{PatternCache, PatternOptions, ValidationError, Validator, json};
use serde_json::{Value, json};

const MAX_BACKTRACKS: usize = 100_000;

/// Whether and how `format` is enforced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Formats {
    /// From 2019-09 it is only a note.
    ByDialect,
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
        if formats != Formats::ByDialect {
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
