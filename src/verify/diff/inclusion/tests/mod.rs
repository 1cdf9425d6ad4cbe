use super::*;
use crate::{support::json::tests::json, verify::diff::Severity};

mod size;

/// The changes when a parameter's schema goes from one to the other.
fn changes(old: &str, new: &str, role: Role) -> Vec<Change> {
    let definitions = r##"{"S":{"type":"string"},"T":{"type":"array","items":{"$ref":"#/$defs/T"}}}"##;
    let documents = Versions { old, new }
        .map(|schema| json(&format!(r#"{{"type":"object","$defs":{definitions},"properties":{{"p":{schema}}}}}"#)));
    compare_schemas(documents.as_ref().map(|document| document.view()), role)
}

/// The gravest of them, as input and as output.
fn gravest(old: &str, new: &str) -> [Option<Severity>; 2] {
    [Role::Input, Role::Output].map(|role| changes(old, new, role).iter().map(|change| change.severity).min())
}

#[test]
fn narrowing_breaks_an_input_and_widening_an_output() {
    for (wide, narrow) in [
        (r#"{"type":"number"}"#, r#"{"type":"integer"}"#),
        (r#"{"type":["string","null"]}"#, r##"{"$ref":"#/$defs/S"}"##),
        (r#"{"enum":["a","b"]}"#, r#"{"const":"a"}"#),
        (r#"{"type":"string"}"#, r#"{"type":"string","enum":["a"]}"#),
        (r#"{"type":"number","maximum":5}"#, r#"{"type":"number","exclusiveMaximum":5}"#),
        (r#"{"type":"string"}"#, r#"{"type":"string","pattern":"^a"}"#),
        (r#"{"enum":["a","bb"]}"#, r#"{"enum":["a","bb"],"maxLength":1}"#),
        (r#"{"type":"string","enum":["a"],"nullable":true}"#, r#"{"type":"string","enum":["a"]}"#),
        (r#"{"type":"array","items":[{}]}"#, r#"{"type":"array","items":[{}],"additionalItems":false}"#),
        (r#"{"anyOf":[{"type":"integer"},{"type":"number"}]}"#, r#"{"oneOf":[{"type":"integer"},{"type":"number"}]}"#),
        (r#"{"oneOf":[{"type":"string"}]}"#, r#"{"oneOf":[{"type":"string"},{"type":"string"}]}"#),
        (r#"{"type":"array"}"#, r#"{"type":"array","items":{"type":"string"}}"#),
        (r#"{"type":"object","properties":{"q":{}}}"#, r#"{"type":"object","properties":{"q":{}},"required":["q"]}"#),
        (
            r#"{"oneOf":[{"type":"object","properties":{"k":{"const":1}}},{"type":"object","properties":{"k":{"const":2}}}]}"#,
            r#"{"type":"object","properties":{"k":{"const":1}}}"#,
        ),
    ] {
        assert_eq!(gravest(wide, narrow), [Some(Breaking), Some(Compatible)], "{wide} to {narrow}");
        assert_eq!(gravest(narrow, wide), [Some(Compatible), Some(Breaking)], "{narrow} to {wide}");
    }
}

#[test]
fn another_spelling_is_no_change() {
    for (one, two) in [
        (r#"{"type":["string","null"]}"#, r##"{"anyOf":[{"type":"null"},{"$ref":"#/$defs/S"}]}"##),
        (r#"{"enum":["a","b"]}"#, r#"{"oneOf":[{"const":"b"},{"const":"a"}]}"#),
        (r#"{"type":"integer","exclusiveMinimum":0}"#, r#"{"minimum":1,"type":"integer"}"#),
        (r##"{"$ref":"#/$defs/T"}"##, r##"{"type":"array","items":{"$ref":"#/$defs/T"}}"##),
    ] {
        assert_eq!(gravest(one, two), [None, None], "{one} to {two}");
    }
}

#[test]
fn numbers_that_a_double_cannot_tell_apart_differ() {
    for (wide, narrow) in [
        (r#"{"type":"integer","maximum":9223372036854775807}"#, r#"{"type":"integer","maximum":9223372036854775806}"#),
        (
            r#"{"type":"integer","minimum":-9223372036854775808}"#,
            r#"{"type":"integer","exclusiveMinimum":-9223372036854775808}"#,
        ),
        (r#"{"type":"number","minimum":0.1}"#, r#"{"type":"number","minimum":0.10000000000000000001}"#),
        (r#"{"type":"number","maximum":1e500}"#, r#"{"type":"number","maximum":1e499}"#),
        (r#"{"enum":[9007199254740992.0,9007199254740993.0]}"#, r#"{"const":9007199254740993}"#),
        (r#"{"enum":[1,9223372036854775807]}"#, r#"{"enum":[1,9223372036854775807],"maximum":9223372036854775806}"#),
        (r#"{"type":"number","multipleOf":0.1}"#, r#"{"type":"number","multipleOf":0.3}"#),
        (r#"{"enum":[0.3,0.35]}"#, r#"{"enum":[0.3,0.35],"multipleOf":0.1}"#),
    ] {
        assert_eq!(gravest(wide, narrow), [Some(Breaking), Some(Compatible)], "{wide} to {narrow}");
    }
    assert_eq!(gravest(r#"{"default":9007199254740992.0}"#, r#"{"default":9007199254740993.0}"#), [Some(Wording); 2]);
}

#[test]
fn another_spelling_of_a_number_is_no_change() {
    for schema in [
        r#"{"enum":[N]}"#,
        r#"{"const":{"a":[N]}}"#,
        r#"{"minimum":N}"#,
        r#"{"multipleOf":N}"#,
        r#"{"not":{"const":N},"default":N}"#,
    ] {
        // The other keyword keeps the two from being equal as a whole.
        let old = schema.replace('N', "1e-05").replacen('{', r#"{"title":"a","#, 1);
        assert_eq!(gravest(&old, &schema.replace('N', "0.000010")), [None, None], "{schema}");
    }
    assert_eq!(gravest(r#"{"type":"integer"}"#, r#"{"type":"integer","multipleOf":1.0}"#), [None, None]);
}

#[test]
fn the_values_of_a_union_count_together() {
    let listed = r#"{"oneOf":[{"const":1},{"const":2},{"const":3}]}"#;
    assert_eq!(gravest(r#"{"type":"integer","minimum":1,"maximum":3}"#, listed), [None, None]);
    assert_eq!(gravest(r#"{"type":"integer","minimum":1,"maximum":4}"#, listed)[0], Some(Breaking));
    let mixed = r#"{"anyOf":[{"const":"auto"},{"type":"string","maxLength":2}]}"#;
    assert_eq!(gravest(r#"{"enum":["auto","en"]}"#, mixed)[0], Some(Compatible));
    assert_eq!(gravest(r#"{"enum":["auto","eng"]}"#, mixed)[0], Some(Breaking));
}

#[test]
fn a_value_that_a_one_of_refuses_may_fit_beside_it() {
    let overlapping = r#"{"oneOf":[{"type":"integer"},{"type":"number"}]}"#;
    let beside = |other: &str| format!(r#"{{"anyOf":[{overlapping},{other}]}}"#);
    assert_eq!(gravest(r#"{"const":2}"#, &beside(r#"{"const":2}"#))[0], Some(Compatible));
    assert_eq!(gravest(&beside(r#"{"oneOf":[{"const":2}]}"#), overlapping)[0], Some(Breaking));
}

#[test]
fn a_gap_that_every_arm_has_is_certain() {
    let union = r#""anyOf":[{"required":["a"]},{"required":["b"]}]"#;
    assert_eq!(gravest(&format!("{{{union}}}"), &format!(r#"{{{union},"required":["c"]}}"#))[0], Some(Breaking));
}

#[test]
fn listed_values_are_held_to_new_bounds() {
    let listed = r#"{"enum":[1,5]}"#;
    assert_eq!(gravest(listed, r#"{"type":"integer","maximum":4}"#)[0], Some(Breaking));
    assert_eq!(gravest(listed, r#"{"type":"integer","maximum":5}"#)[0], Some(Compatible));
    assert_eq!(gravest(r#"{"enum":["a"]}"#, r#"{"type":"string","pattern":"a"}"#)[0], Some(Unknown));
}

#[test]
fn what_cannot_be_told_is_said_so() {
    assert_eq!(gravest(r#"{"type":"string","pattern":"a"}"#, r#"{"type":"string","pattern":"b"}"#), [Some(Unknown); 2]);
    assert_eq!(gravest(r#"{"$ref":"https://a.example/1"}"#, r#"{"$ref":"https://a.example/2"}"#), [Some(Unknown); 2]);
}

#[test]
fn a_narrowing_that_is_not_worked_out_is_not_missed() {
    for (old, new) in [
        (r#"{"enum":["a","b"]}"#, r#"{"enum":["a","b"],"pattern":"a"}"#),
        (r#"{"prefixItems":[{}],"unevaluatedItems":false}"#, r#"{"unevaluatedItems":false}"#),
        (r#"{"if":{"properties":{"a":{}}},"unevaluatedProperties":false}"#, r#"{"unevaluatedProperties":false}"#),
        (r#"{"contains":{"const":1}}"#, r#"{"contains":{"const":1},"minContains":2}"#),
        (r#"{"patternProperties":{"^x":{}},"additionalProperties":false}"#, r#"{"additionalProperties":false}"#),
        (
            r#"{"oneOf":[{"required":["a"]},{"required":["b"]}]}"#,
            r#"{"oneOf":[{"required":["a"]},{"required":["b"]},{"required":["c"]}]}"#,
        ),
    ] {
        assert_eq!(gravest(old, new)[0], Some(Unknown), "{old} to {new}");
    }
}

#[test]
fn an_arm_of_one_of_that_overlaps_no_other_may_be_added() {
    for arm in [
        r#"{"type":"object","properties":{"k":{"const":"N"}}}"#,
        r#"{"properties":{"k":{"const":"N"}}}"#,
        r#"{"type":"object","properties":{"N":{}},"required":["N"],"additionalProperties":false}"#,
        r#"{"const":"N"}"#,
    ] {
        let union = |names: &[&str]| {
            format!(r#"{{"oneOf":[{}]}}"#, Vec::from_iter(names.iter().map(|name| arm.replace('N', name))).join(","))
        };
        assert_eq!(gravest(&union(&["a", "b"]), &union(&["a", "b", "c"]))[0], Some(Compatible), "{arm}");
    }
}

#[test]
fn an_unchanged_part_is_not_blamed_for_a_change_beside_it() {
    for part in [r##""not":{"$ref":"#/$defs/T"}"##, r##""oneOf":[{"$ref":"#/$defs/S"},{"minLength":3}]"##] {
        let [old, new] = [5, 9].map(|most| format!(r#"{{{part},"maxLength":{most}}}"#));
        assert_eq!(gravest(&old, &new)[0], Some(Compatible), "{part}");
    }
}

#[test]
fn a_changed_definition_shows_through_an_unchanged_reference() {
    let [old, new] =
        [1, 2].map(|n| format!(r#"{{"not":{{"$ref":"urn:n"}},"$defs":{{"n":{{"$id":"urn:n","const":{n}}}}}}}"#));
    assert_eq!(gravest(&old, &new), [Some(Unknown); 2]);
}

#[test]
fn wording_is_wording_wherever_it_stands() {
    assert_eq!(gravest(r#"{"not":{"description":"a"}}"#, r#"{"not":{"description":"b"}}"#), [Some(Wording); 2]);
    assert_eq!(gravest(r#"{"default":"1"}"#, r#"{"default":1}"#), [Some(Wording); 2]);
}

#[test]
fn what_a_member_requires_of_callers_decides_its_change() {
    let closed = |properties: &str| format!(r#"{{"properties":{{{properties}}},"unevaluatedProperties":false}}"#);
    assert_eq!(gravest(&closed(r#""a":{}"#), &closed(""))[0], Some(Breaking));
    assert_eq!(gravest(r#"{"required":["a"]}"#, r#"{"required":["a"],"properties":{"a":{}}}"#)[0], Some(Compatible));
}
