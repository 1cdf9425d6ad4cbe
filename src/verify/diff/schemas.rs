//! Compares two schemas by the values that they accept.
//!
//! An input breaks callers if it accepts less than before, and an output if it may be more than
//! before. Both come down to one question: does one schema accept all that the other does?

use std::collections::HashSet;

use super::{
    Change, Severity,
    inclusion::{Inclusion, Role},
};
use crate::{schema::References, support::json::Json};

/// The changes from an old schema to a new one. A gap in one direction breaks callers, and one in the other is harmless.
pub fn compare(sides: [Json<'_>; 2], role: Role) -> Vec<Change> {
    if sides[0].canonical() == sides[1].canonical() {
        return Vec::new();
    }
    let documents = sides.map(References::of);
    let [harmful, harmless] =
        role.directions().map(|direction| Inclusion::gaps_between(documents.each_ref(), role, direction));
    let harmless = harmless.into_iter().map(|gap| match gap.severity {
        Severity::Wording => gap,
        _ => Change { severity: Severity::Compatible, ..gap },
    });
    // What shows in both directions is said once, at its gravest.
    let mut said = HashSet::new();
    harmful
        .into_iter()
        .chain(harmless)
        .filter(|change| said.insert((change.path.clone(), change.what.clone())))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::{Severity::*, *};
    use crate::support::json::tests::json;

    /// The gravest change when a parameter's schema goes from one to the other, as input and as output.
    fn gravest(old: &str, new: &str) -> [Option<Severity>; 2] {
        let sides = [old, new].map(|schema| json(&format!(r##"{{"type":"object","$defs":{{"S":{{"type":"string"}},"T":{{"type":"array","items":{{"$ref":"#/$defs/T"}}}}}},"properties":{{"p":{schema}}}}}"##)));
        [Role::Input, Role::Output].map(|role| {
            compare(sides.each_ref().map(|side| side.view()), role).iter().map(|change| change.severity).min()
        })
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
            (
                r#"{"anyOf":[{"type":"integer"},{"type":"number"}]}"#,
                r#"{"oneOf":[{"type":"integer"},{"type":"number"}]}"#,
            ),
            (r#"{"oneOf":[{"type":"string"}]}"#, r#"{"oneOf":[{"type":"string"},{"type":"string"}]}"#),
            (r#"{"type":"array"}"#, r#"{"type":"array","items":{"type":"string"}}"#),
            (
                r#"{"type":"object","properties":{"q":{}}}"#,
                r#"{"type":"object","properties":{"q":{}},"required":["q"]}"#,
            ),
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
    fn listed_values_are_held_to_new_bounds() {
        let listed = r#"{"enum":[1,5]}"#;
        assert_eq!(gravest(listed, r#"{"type":"integer","maximum":4}"#)[0], Some(Breaking));
        assert_eq!(gravest(listed, r#"{"type":"integer","maximum":5}"#)[0], Some(Compatible));
        assert_eq!(gravest(r#"{"enum":["a"]}"#, r#"{"type":"string","pattern":"a"}"#)[0], Some(Unknown));
    }

    #[test]
    fn what_cannot_be_told_is_said_so() {
        assert_eq!(
            gravest(r#"{"type":"string","pattern":"a"}"#, r#"{"type":"string","pattern":"b"}"#),
            [Some(Unknown); 2]
        );
        assert_eq!(
            gravest(r#"{"$ref":"https://a.example/1"}"#, r#"{"$ref":"https://a.example/2"}"#),
            [Some(Unknown); 2]
        );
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
                format!(
                    r#"{{"oneOf":[{}]}}"#,
                    Vec::from_iter(names.iter().map(|name| arm.replace('N', name))).join(",")
                )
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
        assert_eq!(
            gravest(r#"{"required":["a"]}"#, r#"{"required":["a"],"properties":{"a":{}}}"#)[0],
            Some(Compatible)
        );
    }
}
