//! How jsonschema is set up: offline, with a bound on backtracking, and compiling each pattern once.

use jsonschema::{PatternCache, PatternOptions, ValidationError, Validator, json};
use serde_json::{Value, json};

const MAX_BACKTRACKS: usize = 100_000;

#[derive(Default)]
pub(super) struct Compiler {
    patterns: PatternCache,
}

impl Compiler {
    /// Without `asserts_formats`, the dialect decides whether `format` is enforced.
    pub fn build<F: json::Json>(
        &self,
        schema: &Value,
        asserts_formats: bool,
    ) -> Result<Validator<F>, ValidationError<'static>> {
        let mut options = jsonschema::options_for::<F>()
            .offline()
            .with_pattern_cache(self.patterns.clone())
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(MAX_BACKTRACKS));
        if asserts_formats {
            options = options.should_validate_formats(true);
        }
        options.build(schema)
    }

    /// A validator for the strings that match, if the pattern compiles.
    pub fn pattern(&self, pattern: &str) -> Option<Validator> {
        self.build(&json!({ "pattern": pattern }), false).ok()
    }
}
