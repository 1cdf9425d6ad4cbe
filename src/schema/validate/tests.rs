use super::*;
use crate::support::json::tests::json;

fn check(schema: &str, value: &str) -> (Vec<SchemaDefectKind>, Vec<String>) {
    let checker = Checker::new(json(schema).view());
    let violations = checker.check(json(value).view()).unwrap();
    (checker.defects.iter().map(|defect| defect.kind).collect(), violations.iter().map(<_>::to_string).collect())
}

#[test]
fn every_violation_has_its_path() {
    let schema = r#"{"required":["q"],"properties":{"rows":{"items":{"properties":{
        "id":{"anyOf":[{"type":"integer","minimum":1},{"type":"null"}]}}}}}}"#;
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
fn a_defective_part_does_not_stop_the_rest_from_being_checked() {
    for (part, defect) in [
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
        assert_eq!(check(&schema, r#"{"a":"v","n":"x"}"#), (vec![defect], vec![violation]), "{part}");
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
        .map(|n| format!(r#""d{n}":{{"$id":"http://h/d{n}","anyOf":[{{"$ref":"d{0}"}},{{"$ref":"d{0}"}}]}}"#, n + 1))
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
    assert_eq!(check(schema, r#""x""#), (vec![SchemaDefectKind::Pattern, SchemaDefectKind::Invalid], vec![violation]));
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
    let schema =
        r#"{"$schema":"http://json-schema.org/draft-03/schema#","properties":{"a":{"required":true,"type":"string"}}}"#;
    assert_eq!(
        check(schema, r#"{"a":1}"#),
        (vec![SchemaDefectKind::Dialect], vec![r#"a: 1 is not of type "string""#.to_owned()])
    );
}

#[test]
fn a_meta_schema_is_known_without_a_fetch() {
    let schema = r#"{"properties":{"p":{"pattern":"("},"s":{"$ref":"http://json-schema.org/draft-07/schema#"}}}"#;
    let (defects, violations) = check(schema, r#"{"s":{"minimum":"1"}}"#);
    assert_eq!((defects, violations.len()), (vec![SchemaDefectKind::Pattern], 1));
}

#[test]
fn rereading_a_large_value_counts_as_work() {
    let arms = [r#"{"uniqueItems":true}"#; 200];
    let checker = Checker::new(json(&format!(r#"{{"allOf":[{}]}}"#, arms.join(","))).view());
    assert!(checker.check(json(&format!(r#"[1,"{}"]"#, "x".repeat(100_000))).view()).is_err());
}

#[test]
fn the_list_of_violations_has_an_end() {
    let row = Vec::from_iter((0..20).map(|n| format!(r#""k{n}":1"#))).join(",");
    let rows = format!("[{}]", vec![format!("{{{row}}}"); 20].join(","));
    let schema = r#"{"items":{"properties":{"id":{}},"additionalProperties":false}}"#;
    assert_eq!(check(schema, &rows).1.len(), MAX_VIOLATIONS);
}

#[test]
fn of_duplicate_keys_only_the_last_is_judged() {
    let schema = r#"{"maxProperties":1,"properties":{"n":{"type":"string"},"n":{"type":"integer"}}}"#;
    assert_eq!(check(schema, r#"{"n":"x","n":1}"#), (vec![], vec![]));
    assert_eq!(check(schema, r#"{"n":1,"n":"x"}"#).1, [r#"n: "x" is not of type "integer""#]);
}

#[test]
fn a_defect_points_to_its_part() {
    let schema = json(r##"{"properties":{"a/b":{"$ref":"#/gone"},"c":{"minimum":"1"}}}"##);
    let pointers = Vec::from_iter(Checker::new(schema.view()).defects.into_iter().map(|defect| defect.pointer));
    assert_eq!(pointers, ["/properties/a~1b", "/properties/c/minimum"]);
}

#[test]
fn many_required_names_are_within_the_limit_on_work() {
    let names = Vec::from_iter((0..10_000).map(|n| format!("k{n}")));
    let schema = serde_json::json!({"required": names});
    let value: serde_json::Value = names.iter().skip(1).map(|name| (name.as_str(), 1)).collect();
    assert_eq!(check(&schema.to_string(), &value.to_string()).1, ["k0: is required"]);
}
