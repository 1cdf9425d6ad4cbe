use proptest::prelude::*;

use super::OF_STRINGS;
use crate::{
    schema::Checker,
    support::json::tests::{json, seeded},
};

/// What `AjvJsonSchemaValidator` of the TypeScript SDK 1.32.3 said of each value.
const MEASURED: &str = include_str!("measured.json");

#[test]
fn verdicts_are_those_of_the_typescript_sdk_in_each_dialect() {
    for dialect in ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"] {
        for row in json(MEASURED).view().elements() {
            let format = row.get_str("format").unwrap();
            let schema = json(&format!(r#"{{"$schema":"{dialect}","format":"{format}"}}"#));
            let checker = Checker::with_sdk_formats(schema.view());
            for value in row.items("accepted") {
                assert_eq!(checker.check(value).unwrap(), [], "{format}");
            }
            for value in row.items("refused") {
                assert_eq!(checker.check(value).unwrap().len(), 1, "{format} {}", value.text());
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_text_that_ends_in_a_space_and_a_letter_is_no_time(text in "(2026-01-01T)?(10:00:00)?[-+:.0-9TZPé]{0,8}") {
        for (name, check) in OF_STRINGS {
            check(&text);
            let is_time = name.contains("time") || name == "date" || name == "duration";
            let spoiled = format!("{text} é");
            prop_assert!(!(is_time && check(&spoiled)));
        }
    }
}
