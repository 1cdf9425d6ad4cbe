//! Validation in the schema's own dialect, with bounded work and no network.

use jsonschema::{PatternOptions, ValidationError, Validator, error::ValidationErrorKind as Why};

use super::{
    Flaw, FlawKind, has_too_long_pointers,
    instance::{InPlace, metered},
    repair::{MOST_PER_VALUE, Repair},
    steps,
};
use crate::{
    json::{Json, Kind},
    text::{preview, some_of},
};

const MOST_REPAIRS: usize = 20;
const MOST_VIOLATIONS: usize = 100;
/// Steps of work allowed for a verdict: this many, and more for each byte of the value.
const WORK_FOR_VERDICT: (u64, u64) = (20_000_000, 200);
/// Listing the errors allocates at each step, so it gets far fewer.
const WORK_FOR_LIST: u64 = 300_000;

/// One way in which a value breaks a schema.
#[derive(Debug, PartialEq, Eq)]
pub struct Violation {
    /// Written as an argument is typed: `rows[0].id`. It is empty for the whole value.
    pub path: String,
    pub message: String,
}

impl std::fmt::Display for Violation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.path, if self.path.is_empty() { "" } else { ": " }, self.message)
    }
}

/// As much of a schema as can be checked.
pub struct Checker {
    validator: Option<Validator<InPlace>>,
    cost: u64,
    /// Why the rest cannot be.
    pub flaws: Vec<Flaw>,
}

impl Checker {
    /// `asserts_formats` overrides the dialect, which from 2019-09 takes `format` as a note.
    pub fn new(schema: Json<'_>, asserts_formats: bool) -> Self {
        if has_too_long_pointers(schema) {
            return Self {
                validator: None,
                cost: 1,
                flaws: vec![Flaw::new(FlawKind::TooCostly, "is too large to check")],
            };
        }
        let mut repair = Repair::read(schema);
        repair.honour_nullable();
        let cost = repair.cost().unwrap_or_else(|| {
            let detail = format!(
                "has references that loop or multiply past the limit of {MOST_PER_VALUE} subschemas for one value"
            );
            repair.flaws.push(Flaw::new(FlawKind::TooCostly, detail));
            repair.remove_references();
            MOST_PER_VALUE
        });
        let mut options = jsonschema::options_for::<InPlace>()
            .offline()
            .with_draft(repair.dialect)
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(100_000));
        if asserts_formats {
            options = options.should_validate_formats(true);
        }
        let mut validator = None;
        for attempt in 0..MOST_REPAIRS {
            repair.keep_lenient();
            let error = match options.build(&repair.tree) {
                Ok(built) => {
                    validator = Some(built);
                    break;
                }
                Err(error) => error,
            };
            let known = repair.flaws.len();
            if attempt == 0 {
                repair.remove_unusable();
            }
            if repair.flaws.len() == known {
                let at = error.instance_path().to_string();
                let detail = format!(
                    "is not a valid schema at {}: {}",
                    preview(format!("#{at}"), 120),
                    preview(error.to_string(), 160)
                );
                repair.flaws.push(Flaw::new(FlawKind::Invalid, detail));
                if !repair.remove(&at) {
                    break;
                }
            }
        }
        Self { validator, cost, flaws: repair.flaws }
    }

    /// The violations, or the reason why there is no verdict.
    pub fn check(&self, value: Json<'_>) -> Result<Vec<Violation>, Flaw> {
        let Some(validator) = &self.validator else { return Ok(Vec::new()) };
        let size = value.text().len() as u64;
        let reads = (WORK_FOR_VERDICT.0 + WORK_FOR_VERDICT.1 * size) / self.cost;
        let too_costly = || Flaw::new(FlawKind::TooCostly, "takes more work for this value than the limit allows");
        if metered(reads, || validator.is_valid(value)).ok_or_else(too_costly)? {
            return Ok(Vec::new());
        }
        let explain_all = |errors: &mut dyn Iterator<Item = ValidationError>| {
            let mut violations = Vec::new();
            errors.take(MOST_VIOLATIONS).for_each(|error| explain(&error, value, &mut violations));
            violations
        };
        let all = || metered(WORK_FOR_LIST / self.cost, || explain_all(&mut validator.iter_errors(value)));
        let first = || {
            metered((WORK_FOR_LIST + size) / self.cost, || {
                explain_all(&mut validator.validate(value).err().into_iter())
            })
        };
        let unnamed = || vec![Violation { path: String::new(), message: "does not match the schema".to_owned() }];
        Ok(all().or_else(first).unwrap_or_else(unnamed))
    }
}

fn explain(error: &ValidationError<'_>, root: Json<'_>, violations: &mut Vec<Violation>) {
    let mut path = String::new();
    let mut value = Some(root);
    for step in steps(error.instance_path().as_str()) {
        if value.is_some_and(|value| value.is(Kind::Array)) {
            path += &format!("[{step}]");
            value = value.and_then(|array| array.elements().nth(step.parse().ok()?));
        } else {
            path = child(&path, &step);
            value = value.and_then(|object| object.member(&step));
        }
    }
    let shown = value.map_or_else(|| "the value".to_owned(), |value| preview(value.text(), 60));
    let mut add = |path: String, message: String| violations.push(Violation { path, message });
    match error.kind() {
        Why::Required { property } => {
            add(child(&path, property.as_str().unwrap_or_default()), "is required".to_owned())
        }
        Why::AdditionalProperties { unexpected } | Why::UnevaluatedProperties { unexpected } => {
            unexpected
                .iter()
                .take(MOST_VIOLATIONS)
                .for_each(|name| add(child(&path, name), "is not allowed".to_owned()));
        }
        Why::Enum { options } => {
            let choices = options.as_array().into_iter().flatten().map(<_>::to_string);
            add(path, format!("{shown} is not one of {}", some_of(choices, 12)));
        }
        // The pattern proved too costly, which is no fault of the value.
        Why::BacktrackLimitExceeded { .. } => {}
        Why::AnyOf { context } | Why::OneOfNotValid { context } => {
            // Where only one arm is of the value's type, its complaints are the useful ones.
            let is_other_type = |arm: &ValidationError| {
                matches!(arm.kind(), Why::Type { .. }) && arm.instance_path() == error.instance_path()
            };
            let fitting: Vec<_> = context.iter().filter(|arm| !arm.iter().any(is_other_type)).collect();
            if let [arm] = fitting[..] {
                return arm.iter().take(MOST_VIOLATIONS).for_each(|inner| explain(inner, root, violations));
            }
            let reasons = context.iter().filter_map(|arm| Some(arm.first()?.masked_with("it").to_string()));
            add(path, format!("{shown} fits none of the allowed forms ({})", some_of(reasons, 4)));
        }
        _ => add(path, preview(error.masked_with(shown).to_string(), 300)),
    }
}

fn child(path: &str, name: &str) -> String {
    format!("{path}{}{}", if path.is_empty() { "" } else { "." }, preview(name, 60))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::tests::json;

    fn check(schema: &str, value: &str) -> (Vec<FlawKind>, Vec<String>) {
        let checker = Checker::new(json(schema).view(), false);
        let violations = checker.check(json(value).view()).unwrap();
        (checker.flaws.iter().map(|flaw| flaw.kind).collect(), violations.iter().map(<_>::to_string).collect())
    }

    #[test]
    fn every_violation_has_its_path() {
        let schema = r#"{"required":["q"],"properties":{"rows":{"items":{"properties":{"id":{"anyOf":[{"type":"integer","minimum":1},{"type":"null"}]}}}}}}"#;
        let (_, mut violations) = check(schema, r#"{"rows":[{"id":123456789012345678901234567890},{"id":0}]}"#);
        violations.sort();
        assert_eq!(violations, ["q: is required", "rows[1].id: 0 is less than the minimum of 1"]);
    }

    #[test]
    fn the_declared_dialect_is_used() {
        let tuple = r#""properties":{"t":{"items":[{"type":"string"}]}}"#;
        let draft7 = format!(r#"{{"$schema":"http://json-schema.org/draft-07/schema#",{tuple}}}"#);
        assert_eq!(check(&draft7, r#"{"t":[1]}"#), (vec![], vec![r#"t[0]: 1 is not of type "string""#.to_owned()]));
        assert_eq!(check(&format!("{{{tuple}}}"), r#"{"t":[1]}"#), (vec![FlawKind::Invalid], vec![]));
    }

    #[test]
    fn a_flawed_part_does_not_stop_the_rest_from_being_checked() {
        for (part, flaw) in [
            (r##"{"$ref":"#/$defs/Gone"}"##, FlawKind::DanglingRef),
            (r#"{"$ref":"file:///etc/hostname"}"#, FlawKind::ExternalRef),
            (r#"{"oneOf":[{"pattern":"("},{"type":"string"}]}"#, FlawKind::Pattern),
            (r#"{"type":"text"}"#, FlawKind::Invalid),
            ("null", FlawKind::Invalid),
            (r##"{"$ref":"#/properties/a"}"##, FlawKind::TooCostly),
        ] {
            let schema =
                format!(r#"{{"additionalProperties":false,"properties":{{"a":{part},"n":{{"type":"integer"}}}}}}"#);
            let violation = r#"n: "x" is not of type "integer""#.to_owned();
            assert_eq!(check(&schema, r#"{"a":"v","n":"x"}"#), (vec![flaw], vec![violation]), "{part}");
        }
    }

    #[test]
    fn references_by_id_and_anchor_outlive_a_repair() {
        let schema = r##"{"$id":"http://h/a/root","$defs":{"n":{"$id":"n","$ref":"#num","$defs":{"x":{"$anchor":"num","type":"integer"}}}},
            "properties":{"n":{"$ref":"n"},"gone":{"$ref":"#/$defs/Gone"}}}"##;
        let violation = r#"n: "x" is not of type "integer""#.to_owned();
        assert_eq!(check(schema, r#"{"n":"x"}"#), (vec![FlawKind::DanglingRef], vec![violation]));
    }

    #[test]
    fn nullable_allows_null() {
        assert_eq!(check(r#"{"type":"string","enum":["a"],"nullable":true}"#, "null"), (vec![], vec![]));
    }

    #[test]
    fn schemas_that_multiply_are_cut_short() {
        let levels: Vec<String> = (0..40)
            .map(|n| format!(r##""d{n}":{{"anyOf":[{{"$ref":"#/$defs/d{0}"}},{{"$ref":"#/$defs/d{0}"}}]}}"##, n + 1))
            .collect();
        let wide = format!(r##"{{"$ref":"#/$defs/d0","$defs":{{{},"d40":false}}}}"##, levels.join(","));
        assert_eq!(check(&wide, "1").0, [FlawKind::TooCostly]);

        let levels: Vec<String> = (0..40)
            .map(|n| {
                format!(r#""d{n}":{{"$id":"http://h/d{n}","anyOf":[{{"$ref":"d{0}"}},{{"$ref":"d{0}"}}]}}"#, n + 1)
            })
            .collect();
        let last = r#""d40":{"$id":"http://h/d40","not":{}}"#;
        let relative = format!(r##"{{"$ref":"#/$defs/d0","$defs":{{{},{last}}}}}"##, levels.join(","));
        assert_eq!(check(&relative, "1").0, [FlawKind::TooCostly]);

        let arm = r##"{"type":"array","items":{"$ref":"#"}}"##;
        let deep = "[".repeat(40) + "1" + &"]".repeat(40);
        assert_eq!(check(&format!(r#"{{"anyOf":[{arm},{arm}]}}"#), &deep).1.len(), 1);
    }
}
