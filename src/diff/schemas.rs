//! Compares two schemas by the values that they accept.
//!
//! An input breaks callers if it accepts less than before, and an output if it may be more than
//! before. Both come down to one question: does one schema accept all that the other does?

use std::collections::HashSet;

use super::{Change, Severity, inclusion::Inclusion};
use crate::json::Json;

/// A gap in one direction breaks callers. One in the other direction is harmless.
fn compare(sides: [Option<Json<'_>>; 2], is_output: bool) -> Vec<Change> {
    let [Some(old), Some(new)] = sides else { return Vec::new() };
    if old.canonical() == new.canonical() {
        return Vec::new();
    }
    let harmful = Inclusion::gaps_between([old, new], !is_output, is_output);
    let harmless =
        Inclusion::gaps_between([old, new], is_output, is_output).into_iter().map(|gap| match gap.severity {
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

pub fn of_input(sides: [Option<Json<'_>>; 2]) -> Vec<Change> {
    compare(sides, false)
}

pub fn of_output(sides: [Option<Json<'_>>; 2]) -> Vec<Change> {
    compare(sides, true)
}

#[cfg(test)]
mod tests {
    use super::{Severity::*, *};
    use crate::json::tests::json;

    /// The gravest change when a parameter's schema goes from one to the other, as input and as output.
    fn gravest(old: &str, new: &str) -> [Option<Severity>; 2] {
        let sides = [old, new].map(|schema| json(&format!(r##"{{"type":"object","$defs":{{"S":{{"type":"string"}},"T":{{"type":"array","items":{{"$ref":"#/$defs/T"}}}}}},"properties":{{"p":{schema}}}}}"##)));
        [false, true].map(|is_output| {
            compare(sides.each_ref().map(|side| Some(side.view())), is_output)
                .iter()
                .map(|change| change.severity)
                .min()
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
}
