//! Validation in the schema's own dialect, with bounded work and no network.

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as Why};

use super::{
    References, SchemaDefect, SchemaDefectKind,
    compiler::Compiler,
    cost::{Cost, is_too_large},
    instance::{Allowance, InPlace, Node},
    link::{Fidelity, link},
    member_path,
    repair::repair,
    steps,
};
use crate::support::{
    json::{Json, Kind},
    text::{preview, some_of},
};

const MAX_VIOLATIONS: usize = 100;
/// Steps of work allowed for a verdict: this many, and more for each byte of the value.
const WORK_FOR_VERDICT: (u64, u64) = (20_000_000, 200);
/// Listing the errors allocates at each step, so it gets far fewer.
const WORK_FOR_LIST: (u64, u64) = (300_000, 32);
/// The validator recurses for each link of a chain at each level of the value.
const MAX_RECURSION: usize = 1024;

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
    cost: Cost,
    /// Why the rest cannot be.
    pub flaws: Vec<SchemaDefect>,
}

impl Checker {
    /// `asserts_formats` overrides the dialect, which from 2019-09 takes `format` as a note.
    pub fn new(schema: Json<'_>, asserts_formats: bool) -> Self {
        let references = References::of(schema);
        if is_too_large(&references) {
            let flaws = vec![SchemaDefect::new(SchemaDefectKind::TooCostly, "is too large to check")];
            return Self { validator: None, cost: Cost::LIMIT, flaws };
        }
        let compiler = Compiler::default();
        let (mut flaws, repaired) = repair(&references, &compiler);
        let (references, mut fidelity) = match &repaired {
            Some(rest) => (References::of(rest.view()), Fidelity::Lenient),
            None => (references, Fidelity::Exact),
        };
        let cost = Cost::of(&references).unwrap_or_else(|| {
            let most = Cost::LIMIT.subschemas;
            let detail =
                format!("has references that loop or multiply past the limit of {most} subschemas for one value");
            flaws.push(SchemaDefect::new(SchemaDefectKind::TooCostly, detail));
            fidelity = Fidelity::WithoutReferences;
            Cost::LIMIT
        });
        let built = compiler.build(&link(&references, fidelity), asserts_formats);
        // A repair that gave up has said why already.
        if let Err(error) = &built
            && flaws.iter().all(|flaw| flaw.kind != SchemaDefectKind::Invalid)
        {
            flaws.push(SchemaDefect::new(
                SchemaDefectKind::Dialect,
                format!("cannot be compiled: {}", preview(error.to_string(), 160)),
            ));
        }
        Self { validator: built.ok(), cost, flaws }
    }

    /// The violations, or the reason why there is no verdict.
    pub fn check(&self, value: Json<'_>) -> Result<Vec<Violation>, SchemaDefect> {
        let Some(validator) = &self.validator else { return Ok(Vec::new()) };
        let size = value.text().len() as u64;
        let [for_verdict, for_list] = [WORK_FOR_VERDICT, WORK_FOR_LIST].map(|(base, per_byte)| base + per_byte * size);
        let allow = |work: u64, scanning| Allowance {
            reads: work / self.cost.subschemas,
            scanning,
            depth: MAX_RECURSION / self.cost.chain,
        };
        let too_costly =
            || SchemaDefect::new(SchemaDefectKind::TooCostly, "takes more work for this value than the limit allows");
        let wrapped = Node::wrapping(value);
        if allow(for_verdict, for_verdict).spend_on(|| validator.is_valid(wrapped)).ok_or_else(too_costly)? {
            return Ok(Vec::new());
        }
        let all = || {
            allow(WORK_FOR_LIST.0, for_list)
                .spend_on(|| Vec::from_iter(validator.iter_errors(wrapped).take(MAX_VIOLATIONS)))
        };
        let first =
            || allow(WORK_FOR_LIST.0 + size, for_list).spend_on(|| Vec::from_iter(validator.validate(wrapped).err()));
        let Some(errors) = all().or_else(first) else {
            return Ok(vec![Violation { path: String::new(), message: "does not match the schema".to_owned() }]);
        };
        if errors.iter().any(|error| matches!(error.kind(), Why::BacktrackLimitExceeded { .. })) {
            return Err(too_costly());
        }
        let mut violations = Vec::new();
        errors.iter().for_each(|error| explain(error, value, &mut violations));
        violations.truncate(MAX_VIOLATIONS);
        Ok(violations)
    }
}

fn explain(error: &ValidationError<'_>, root: Json<'_>, violations: &mut Vec<Violation>) {
    let mut path = String::new();
    let mut value = Some(root);
    // The first step leads out of the wrapper.
    for step in steps(error.instance_path().as_str()).skip(1) {
        if value.is_some_and(|value| value.is(Kind::Array)) {
            path += &format!("[{step}]");
            value = value.and_then(|array| array.elements().nth(step.parse().ok()?));
        } else {
            path = member_path(&path, &step);
            value = value.and_then(|object| object.member(&step));
        }
    }
    let shown = value.map_or_else(|| "the value".to_owned(), |value| preview(value.text(), 60));
    let mut add = |path: String, message: String| violations.push(Violation { path, message });
    match error.kind() {
        Why::Required { property } => {
            add(member_path(&path, property.as_str().unwrap_or_default()), "is required".to_owned())
        }
        Why::AdditionalProperties { unexpected } | Why::UnevaluatedProperties { unexpected } => {
            unexpected
                .iter()
                .take(MAX_VIOLATIONS)
                .for_each(|name| add(member_path(&path, name), "is not allowed".to_owned()));
        }
        Why::Enum { options } => {
            let choices = options.as_array().into_iter().flatten().map(<_>::to_string);
            add(path, format!("{shown} is not one of {}", some_of(choices, 12)));
        }
        Why::AnyOf { context } | Why::OneOfNotValid { context } => {
            // Where only one arm is of the value's type, its complaints are the useful ones.
            let is_other_type = |arm: &ValidationError| {
                matches!(arm.kind(), Why::Type { .. }) && arm.instance_path() == error.instance_path()
            };
            let fitting: Vec<_> = context.iter().filter(|arm| !arm.iter().any(is_other_type)).collect();
            if let [arm] = fitting[..] {
                return arm.iter().take(MAX_VIOLATIONS).for_each(|inner| explain(inner, root, violations));
            }
            let reasons = context.iter().filter_map(|arm| Some(arm.first()?.masked_with("it").to_string()));
            add(path, format!("{shown} fits none of the allowed forms ({})", some_of(reasons, 4)));
        }
        _ => add(path, preview(error.masked_with(shown).to_string(), 300)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::tests::json;

    fn check(schema: &str, value: &str) -> (Vec<SchemaDefectKind>, Vec<String>) {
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
        assert_eq!(check(&format!("{{{tuple}}}"), r#"{"t":[1]}"#), (vec![SchemaDefectKind::Invalid], vec![]));
    }

    #[test]
    fn a_flawed_part_does_not_stop_the_rest_from_being_checked() {
        for (part, flaw) in [
            (r##"{"$ref":"#/$defs/Gone"}"##, SchemaDefectKind::DanglingRef),
            (r#"{"$ref":"file:///etc/hostname"}"#, SchemaDefectKind::ExternalRef),
            (r#"{"oneOf":[{"pattern":"("},{"type":"string"}]}"#, SchemaDefectKind::Pattern),
            (r#"{"type":"text"}"#, SchemaDefectKind::Invalid),
            ("null", SchemaDefectKind::Invalid),
            (r##"{"$ref":"#/properties/a"}"##, SchemaDefectKind::TooCostly),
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
        assert_eq!(check(schema, r#"{"n":"x"}"#), (vec![SchemaDefectKind::DanglingRef], vec![violation]));
    }

    #[test]
    fn nullable_allows_null() {
        assert_eq!(check(r#"{"type":"string","enum":["a"],"nullable":true}"#, "null"), (vec![], vec![]));
        assert_eq!(check(r#"{"type":["string","integer"],"nullable":true}"#, "null"), (vec![], vec![]));
    }

    #[test]
    fn schemas_that_multiply_are_cut_short() {
        let levels: Vec<String> = (0..40)
            .map(|n| format!(r##""d{n}":{{"anyOf":[{{"$ref":"#/$defs/d{0}"}},{{"$ref":"#/$defs/d{0}"}}]}}"##, n + 1))
            .collect();
        let wide = format!(r##"{{"$ref":"#/$defs/d0","$defs":{{{},"d40":false}}}}"##, levels.join(","));
        assert_eq!(check(&wide, "1").0, [SchemaDefectKind::TooCostly]);

        let levels: Vec<String> = (0..40)
            .map(|n| {
                format!(r#""d{n}":{{"$id":"http://h/d{n}","anyOf":[{{"$ref":"d{0}"}},{{"$ref":"d{0}"}}]}}"#, n + 1)
            })
            .collect();
        let last = r#""d40":{"$id":"http://h/d40","not":{}}"#;
        let relative = format!(r##"{{"$ref":"#/$defs/d0","$defs":{{{},{last}}}}}"##, levels.join(","));
        assert_eq!(check(&relative, "1").0, [SchemaDefectKind::TooCostly]);

        let arm = r##"{"type":"array","items":{"$ref":"#"}}"##;
        let deep = "[".repeat(40) + "1" + &"]".repeat(40);
        assert_eq!(check(&format!(r#"{{"anyOf":[{arm},{arm}]}}"#), &deep).1.len(), 1);
    }

    #[test]
    fn a_dynamic_reference_goes_to_the_outermost_anchor() {
        let list =
            r##""list":{"$id":"urn:list","items":{"$dynamicRef":"#item"},"$defs":{"any":{"$dynamicAnchor":"item"}}}"##;
        let item = r#""item":{"$dynamicAnchor":"item","type":"integer"}"#;
        let violation = r#"[0]: "x" is not of type "integer""#.to_owned();
        assert_eq!(
            check(&format!(r#"{{"$ref":"urn:list","$defs":{{{list},{item}}}}}"#), r#"["x"]"#),
            (vec![], vec![violation])
        );

        let numbers = format!(r#""numbers":{{"$id":"urn:numbers","$ref":"urn:list","$defs":{{{item}}}}}"#);
        let open = format!(r#"{{"$ref":"urn:numbers","$defs":{{{list},{numbers}}}}}"#);
        assert_eq!(check(&open, r#"["x"]"#), (vec![SchemaDefectKind::TooCostly], vec![]));

        let recursive = r##"{"$schema":"https://json-schema.org/draft/2019-09/schema","$recursiveAnchor":true,"maxItems":1,
            "$ref":"urn:tree","$defs":{"tree":{"$id":"urn:tree","$recursiveAnchor":true,"items":{"$recursiveRef":"#"}}}}"##;
        assert_eq!(check(recursive, "[[1,2]]").1, ["[0]: [1,2] has more than 1 item"]);
    }

    #[test]
    fn a_repair_keeps_the_targets_of_references() {
        let schema = r##"{"properties":{"p":{"pattern":"("},"u":{"oneOf":[{"type":"integer"}]},"a":{"$ref":"#/properties/u/oneOf/0"}}}"##;
        let violation = r#"a: "x" is not of type "integer""#.to_owned();
        assert_eq!(check(schema, r#"{"a":"x"}"#), (vec![SchemaDefectKind::Pattern], vec![violation]));
    }

    #[test]
    fn a_target_under_an_unknown_keyword_is_repaired_too() {
        let schema = r##"{"$ref":"#/components/a","components":{"a":{"pattern":"(","minimum":"1","type":"integer"}}}"##;
        let violation = r#""x" is not of type "integer""#.to_owned();
        assert_eq!(
            check(schema, r#""x""#),
            (vec![SchemaDefectKind::Pattern, SchemaDefectKind::Invalid], vec![violation])
        );
    }

    #[test]
    fn a_keyword_goes_with_the_one_that_it_depends_on() {
        let schema = r#"{"prefixItems":{},"items":false}"#;
        assert_eq!(check(schema, "[1]"), (vec![SchemaDefectKind::Invalid], vec![]));
    }

    #[test]
    fn a_part_may_have_a_dialect_of_its_own() {
        let old = r##"{"$id":"urn:old","$schema":"http://json-schema.org/draft-07/schema#","allOf":[{"$ref":"#/definitions/t"}],
            "definitions":{"t":{"items":[{"type":"string"}]}}}"##;
        let violation = r#"t[0]: 1 is not of type "string""#.to_owned();
        assert_eq!(check(&format!(r#"{{"properties":{{"t":{old}}}}}"#), r#"{"t":[1]}"#), (vec![], vec![violation]));
    }

    #[test]
    fn a_schema_in_an_unknown_dialect_is_not_called_invalid() {
        let schema = r#"{"$schema":"http://json-schema.org/draft-03/schema#","properties":{"a":{"required":true,"type":"string"}}}"#;
        assert_eq!(
            check(schema, r#"{"a":1}"#),
            (vec![SchemaDefectKind::Dialect], vec![r#"a: 1 is not of type "string""#.to_owned()])
        );
    }

    #[test]
    fn a_meta_schema_is_known_without_a_fetch() {
        let schema = r#"{"properties":{"p":{"pattern":"("},"s":{"$ref":"http://json-schema.org/draft-07/schema#"}}}"#;
        let (flaws, violations) = check(schema, r#"{"s":{"minimum":"1"}}"#);
        assert_eq!((flaws, violations.len()), (vec![SchemaDefectKind::Pattern], 1));
    }

    #[test]
    fn rereading_a_large_value_counts_as_work() {
        let arms = [r#"{"uniqueItems":true}"#; 200];
        let checker = Checker::new(json(&format!(r#"{{"allOf":[{}]}}"#, arms.join(","))).view(), false);
        assert!(checker.check(json(&format!(r#"[1,"{}"]"#, "x".repeat(100_000))).view()).is_err());
    }

    #[test]
    fn the_list_of_violations_has_an_end() {
        let row = Vec::from_iter((0..20).map(|n| format!(r#""k{n}":1"#))).join(",");
        let rows = format!("[{}]", vec![format!("{{{row}}}"); 20].join(","));
        let schema = r#"{"items":{"properties":{"id":{}},"additionalProperties":false}}"#;
        assert_eq!(check(schema, &rows).1.len(), MAX_VIOLATIONS);
    }
}
