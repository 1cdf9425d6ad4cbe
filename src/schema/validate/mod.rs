//! Validation in the schema's own dialect, with bounded work and no network.
//!
//! The `jsonschema` crate gives the verdict. It trusts its schema and has no limits, so a schema takes four steps first:
//!
//! 1. `references` resolves its references.
//! 2. `repair` cuts out what cannot be used, and notes each cut as a defect.
//! 3. `cost` measures how much work one value can cause.
//! 4. `link` rewrites it so that the validator follows only the references that were measured.
//!
//! The validator then reads the value in place through `instance`, which meters each read. The more a read can cost,
//! the fewer are allowed. A value is first only tested, which is cheap; its violations are listed if it fails.

mod explain;
mod union;

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind};

use super::{
    References, SchemaDefect, SchemaDefectKind,
    compiler::{Compiler, Formats},
    cost::{Cost, is_too_large},
    instance::{Allowance, InPlace, Node},
    link::{Fidelity, link},
    repair::{Repaired, repair},
};
use crate::support::{json::Json, text::preview};

const MAX_VIOLATIONS: usize = 100;
const MAX_WORK_FOR_VERDICT: Work = Work { base: 20_000_000, per_byte: 200 };
/// Listing the errors allocates at each step, so it gets far fewer.
const MAX_WORK_FOR_LIST: Work = Work { base: 300_000, per_byte: 32 };
/// The validator recurses for each link of a chain at each level of the value.
const MAX_RECURSION: usize = 1024;

/// A number of steps that grows with the size of the value.
struct Work {
    base: u64,
    per_byte: u64,
}

impl Work {
    fn steps_for(&self, value: Json<'_>) -> u64 {
        self.base + self.per_byte * value.text().len() as u64
    }
}

/// One way in which a value breaks a schema.
#[derive(Debug, PartialEq, Eq)]
pub struct Violation {
    /// Written as an argument is typed: `rows[0].id`. It is empty for the whole value.
    pub path: String,
    pub message: String,
    /// The value has the right type, and lies outside a range, a length or an enum.
    pub is_bound: bool,
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

/// As much of a schema as can be checked.
pub struct Checker {
    validator: Option<Validator<InPlace>>,
    cost: Cost,
    /// Why the rest cannot be.
    pub defects: Vec<SchemaDefect>,
}

impl Checker {
    /// Follows the schema's dialect, which from 2019-09 takes `format` as a note.
    pub fn new(schema: Json<'_>) -> Self {
        Self::build(schema, Formats::ByDialect)
    }

    /// Enforces `format` in every dialect.
    pub fn asserting_formats(schema: Json<'_>) -> Self {
        Self::build(schema, Formats::Asserted)
    }

    /// For what a user sends, where a URL is anything that a browser takes for one.
    pub fn of_arguments(schema: Json<'_>) -> Self {
        Self::build(schema, Formats::OfArguments)
    }

    /// Enforces `format` as the TypeScript SDK does.
    pub fn with_sdk_formats(schema: Json<'_>) -> Self {
        Self::build(schema, Formats::AsTypeScriptSdk)
    }

    fn build(schema: Json<'_>, formats: Formats) -> Self {
        let references = References::of(schema);
        if is_too_large(&references) {
            let defect = SchemaDefect::new(SchemaDefectKind::TooCostly, "is too large to check");
            return Self { validator: None, cost: Cost::MAX, defects: vec![defect] };
        }
        let compiler = Compiler::default();
        let Repaired { mut defects, remainder } = repair(&references, &compiler);
        let (references, mut fidelity) = match &remainder {
            Some(remainder) => (References::of(remainder.view()), Fidelity::Lenient),
            None => (references, Fidelity::Exact),
        };
        let cost = Cost::of(&references);
        if cost.is_none() {
            let most = Cost::MAX.subschemas;
            let detail =
                format!("has references that loop or multiply past the limit of {most} subschemas for one value");
            defects.push(SchemaDefect::new(SchemaDefectKind::TooCostly, detail));
            fidelity = Fidelity::WithoutReferences;
        }
        let built = compiler.build(&link(&references, fidelity), formats);
        // If invalid keywords are left after the repair, its defects say why already.
        let is_explained = defects.iter().any(|defect| defect.kind == SchemaDefectKind::Invalid);
        if !is_explained && let Err(error) = &built {
            let detail = format!("cannot be compiled: {}", preview(error.to_string(), 160));
            defects.push(SchemaDefect::new(SchemaDefectKind::Dialect, detail));
        }
        Self { validator: built.ok(), cost: cost.unwrap_or(Cost::MAX), defects }
    }

    /// The violations, or the reason why there is no verdict.
    pub fn check(&self, value: Json<'_>) -> Result<Vec<Violation>, SchemaDefect> {
        let Some(validator) = &self.validator else { return Ok(Vec::new()) };
        let steps = MAX_WORK_FOR_VERDICT.steps_for(value);
        let verdict = self.allowance(steps, steps).spend_on(|| validator.is_valid(Node::wrapping(value)));
        let is_valid = verdict.ok_or_else(too_much_work)?;
        if is_valid {
            return Ok(Vec::new());
        }
        let Some(errors) = self.list_errors(validator, value) else {
            return Ok(vec![Violation {
                path: String::new(),
                message: "does not match the schema".to_owned(),
                is_bound: false,
            }]);
        };
        if errors.iter().any(|error| matches!(error.kind(), ValidationErrorKind::BacktrackLimitExceeded { .. })) {
            return Err(too_much_work());
        }
        let mut violations = Vec::new();
        for error in &errors {
            explain::add_violations(error, value, &mut violations);
        }
        violations.truncate(MAX_VIOLATIONS);
        Ok(violations)
    }

    /// The errors of an invalid value; only the first if listing them takes too long, and `None` if that does too.
    fn list_errors<'v>(&self, validator: &'v Validator<InPlace>, value: Json<'v>) -> Option<Vec<ValidationError<'v>>> {
        let node = Node::wrapping(value);
        let scanning = MAX_WORK_FOR_LIST.steps_for(value);
        let for_all = self.allowance(MAX_WORK_FOR_LIST.base, scanning);
        if let Some(all) = for_all.spend_on(|| validator.iter_errors(node).take(MAX_VIOLATIONS).collect()) {
            return Some(all);
        }
        let for_first = self.allowance(MAX_WORK_FOR_LIST.base + value.text().len() as u64, scanning);
        for_first.spend_on(|| match validator.validate(node) {
            Ok(()) => Vec::new(),
            Err(first) => vec![first],
        })
    }

    /// Each read may apply all the subschemas that the cost counts, so `steps` buys that many times fewer reads.
    fn allowance(&self, steps: u64, scanning: u64) -> Allowance {
        Allowance { reads: steps / self.cost.subschemas, scanning, depth: MAX_RECURSION / self.cost.chain }
    }
}

fn too_much_work() -> SchemaDefect {
    SchemaDefect::new(SchemaDefectKind::TooCostly, "takes more work for this value than the limit allows")
}

#[cfg(test)]
mod tests;
