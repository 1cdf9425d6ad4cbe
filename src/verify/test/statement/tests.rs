use proptest::prelude::*;

use super::*;
use crate::support::{
    json::{
        tests::{any_value, seeded},
        to_text,
    },
    text::shell_line,
};

fn parse(text: &str) -> Statement {
    Statement::parse(text).unwrap().unwrap()
}

#[test]
fn the_three_assertions() {
    let error = |text: &str| Assertion::Error { text: Some(text.to_owned()) };
    for (text, assertion) in [
        ("expect error # why", Assertion::Error { text: None }),
        (r#"expect error "a\n\"b\"" # why"#, error("a\n\"b\"")),
        (r"expect error 'C:\tmp'", error(r"C:\tmp")),
        ("\texpect  snapshot # all", Assertion::Snapshot { expression: ".".to_owned() }),
        ("expect snapshot del(.id)", Assertion::Snapshot { expression: "del(.id)".to_owned() }),
        ("expect errors == 0", Assertion::Holds { condition: "errors == 0".to_owned() }),
    ] {
        assert_eq!(parse(text), Statement::Expect(assertion));
    }
}

#[test]
fn mistakes_are_refused() {
    for text in [
        "expect",
        "expect error no issue",
        "expect error \"a",
        "a =",
        "a=t",
        "$a = t",
        "last = t",
        "a = expect 1",
        "t '",
    ] {
        assert!(Statement::parse(text).is_err(), "{text}");
    }
}

#[test]
fn only_what_is_not_json_and_uses_a_variable_is_computed() {
    for word in ["a=$b", "a:=5", "a:=five", r#"f:={"$gt":5}"#, r#"a:="$b""#, "a@f:=$b", r#"{"a:=$b":1}"#, "a:=$5"] {
        assert_eq!(ComputedArgument::of_word(word), None, "{word}");
    }
    assert_eq!(
        ComputedArgument::of_word("r[0].a:=$b == 1"),
        Some(ComputedArgument { key: "r[0].a", expression: "$b == 1" })
    );
}

/// A statement, which may span lines.
fn any_statement() -> impl Strategy<Value = String> {
    prop_oneof![
        r#"expect \.[ -~é]{0,20}"#,
        r#"( *#[ -~]{0,10})?"#,
        any_value().prop_map(|value| format!("x = t a:={:#}", serde_json::json!({ "k": value }))),
        r"[ -~\né]{0,10}".prop_map(|text| shell_line(["t", &text])),
    ]
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_is_parsed_or_refused(text in r#"(expect |error |snapshot |[ \n\r\t'"\\{}\[\]()#=:$a1é@]){0,24}"#) {
        for source in sources(&text) {
            prop_assert!(source.line >= 1 && source.line <= text.len());
            if let Ok(Some(Statement::Command(command))) = Statement::parse(&source.text) {
                prop_assert!(!command.words.is_empty());
                prop_assert!(!is_unfinished(&source.text));
            }
        }
    }

    #[test]
    fn a_file_gives_back_its_statements_and_their_lines(
        statements in prop::collection::vec(any_statement(), 0..6),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
    ) {
        let mut file = String::new();
        let mut expected = Vec::new();
        for text in statements.into_iter().chain(["end".to_owned()]) {
            let line = file.matches('\n').count() + 1;
            file += &format!("{text}\n");
            expected.push(Source { line, text });
        }
        prop_assert_eq!(sources(file.trim_end().replace('\n', line_end).as_str()), expected);
    }

    #[test]
    fn a_condition_is_kept_as_it_is_written(condition in r#"\.[ -~é]{0,30}[!-~]"#) {
        prop_assert_eq!(parse(&format!("expect {condition}")), Statement::Expect(Assertion::Holds { condition }));
    }

    #[test]
    fn any_text_can_be_expected_of_an_error(text in any::<String>()) {
        let line = format!("expect error {}", to_text(&text));
        prop_assert_eq!(parse(&line), Statement::Expect(Assertion::Error { text: Some(text) }));
    }

    #[test]
    fn an_assignment_keeps_the_words_of_its_command(name in "[a-z_][a-z0-9_]{0,2}", word in any::<String>()) {
        let words = vec!["t".to_owned(), word];
        let line = format!("{name} = {}", shell_line(&words));
        prop_assert_eq!(parse(&line), Statement::Command(CommandWords { variable: Some(name), words }));
    }

    #[test]
    fn json_is_never_an_expression(value in any_value()) {
        let word = format!("a:={}", serde_json::json!({ "$gt": value }));
        prop_assert_eq!(ComputedArgument::of_word(&word), None);
    }
}
