use proptest::prelude::*;

use super::{worker::Evaluator, *};
use crate::support::json::tests::{any_value, json, seeded};

fn evaluate(job: Job, expression: &str, input: &str) -> Result<String, String> {
    let mut evaluator = Evaluator::default();
    evaluator.values.insert(INPUT_VARIABLE.to_owned(), convert::from_json(json(input).view()));
    evaluator.evaluate(job, expression, &[INPUT_VARIABLE.to_owned()])
}

#[test]
fn expressions_give_what_jq_gives() {
    for (expression, input, outputs) in [
        (
            ".n, .n + 1, $last.f",
            r#"{"n":12345678901234567890123,"f":1.10}"#,
            "[12345678901234567890123,12345678901234567890124,1.10]",
        ),
        (". == 9007199254740992", "9007199254740993", "[false]"),
        ("4 / 2, 1 / 4, nan, 01.5", "null", "[2,0.25,null,1.5]"),
        ("del(.[0, 1])", "[1,2,3]", "[[3]]"),
        ("del(.a.b, .c[5], .d)", r#"{"c":[1],"d":1}"#, r#"[{"c":[1]}]"#),
        ("del(.. | .id?)", r#"{"a":[{"id":1},2]}"#, r#"[{"a":[{},2]}]"#),
        ("@csv, @tsv", r#"["a\"\t",1,null,""]"#, r#"["\"a\"\"\t\",1,,\"\"","a\"\\t\t1\t\t"]"#),
        (r#"[scan("[A-Za-z0-9_-]+";"g")][1], (2 | IN(1, 2))"#, r#""Made a-1.""#, r#"["a-1",true]"#),
        (r#"@base64 "x\(.)", ($ENV | type)"#, r#""a""#, r#"["xYQ==","object"]"#),
    ] {
        assert_eq!(evaluate(Job::Run, expression, input).as_deref(), Ok(outputs), "{expression}");
    }
}

#[test]
fn each_function_of_the_library_is_given_all_that_it_calls() {
    let additions = jaq_core::load::parse(include_str!("additions.jq"), |parser| parser.defs()).unwrap();
    let mut evaluator = Evaluator::default();
    for definition in jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(additions) {
        let arguments = vec!["."; definition.args.len()].join(";");
        let call =
            if arguments.is_empty() { definition.name.to_owned() } else { format!("{}({arguments})", definition.name) };
        assert_eq!(evaluator.evaluate(Job::Compile, &call, &[]).as_deref(), Ok("[]"), "{call}");
    }
}

#[test]
fn mistakes_and_failures_are_named() {
    for (expression, why) in [
        (".a ==", "it ends too soon (expected: term)"),
        (".a == 'x'", "a string goes in double quotes, and not in single ones"),
        ("$other", "there is no variable $other"),
        ("input", "there is no function input/0"),
        ("halt", "it called halt"),
        ("error(\"no\")", "no"),
        ("{(1): 2}", "the key of an object must be a string"),
    ] {
        assert_eq!(evaluate(Job::Run, expression, "null"), Err(why.to_owned()));
    }
}

#[test]
fn an_explanation_has_the_first_clause_that_does_not_hold() {
    let input = r#"{"tags":["a","b"],"n":1}"#;
    for (condition, explanation) in [
        (".tags | length == 0 # none", r#"{"clause":"length == 0","operator":"==","actual":2,"expected":0}"#),
        (".n == 1 and .n > 5", r#"{"clause":".n > 5","operator":">","actual":1,"expected":5}"#),
        (r#".tags[] | startswith("a")"#, r#"{"clause":"startswith(\"a\")","actual":"b"}"#),
        (".n | . == 1 | not", r#"{"clause":". == 1 | not","actual":1}"#),
        (".n | . == 2 or . == 3", r#"{"clause":". == 2 or . == 3","actual":1}"#),
    ] {
        assert_eq!(evaluate(Job::Explain, condition, input), Ok(format!("[{explanation}]")));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_value_comes_back_as_it_went_in(value in any_value()) {
        let sent = JsonBuf::of(&value);
        let mut text = String::new();
        convert::write_json(&convert::from_json(sent.view()), &mut text).unwrap();
        prop_assert_eq!(json(&text).view().canonical(), sent.view().canonical());
    }
}
