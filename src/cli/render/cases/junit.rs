//! A suite as JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Case, Outcome, Suite};

pub fn report(command: &str, suite: &Suite) -> String {
    let mut test_suite = TestSuite::new(xml_text(&suite.title));
    test_suite.add_test_cases(suite.cases.iter().map(|case| test_case(command, case)));
    Report::new(format!("mcpcli {command}")).add_test_suite(test_suite).to_string().unwrap_or_default()
}

fn test_case(command: &str, case: &Case) -> TestCase {
    let mut status = match case.outcome {
        Outcome::Passed | Outcome::Warned => TestCaseStatus::success(),
        Outcome::Skipped => TestCaseStatus::skipped(),
        Outcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Outcome::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(xml_text(&case.message));
    let mut test_case = TestCase::new(xml_text(&case.name), status);
    test_case.set_classname(format!("mcpcli.{command}"));
    test_case.time = case.time;
    if let Some(location) = &case.location {
        test_case.extra.insert("file".into(), xml_text(&location.file.to_string_lossy()).into());
        test_case.extra.insert("line".into(), location.line.to_string().into());
    }
    if case.details.is_empty() {
        return test_case;
    }
    if matches!(case.outcome, Outcome::Failed | Outcome::Error) {
        test_case.status.set_description(xml_text(&case.details));
    } else {
        test_case.set_system_out(xml_text(&case.details));
    }
    test_case
}

/// Spells out the characters that XML 1.0 (section 2.2) does not allow even as references.
fn xml_text(text: &str) -> String {
    let mut allowed = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'.. => allowed.push(c),
            _ => allowed.extend(c.escape_unicode()),
        }
    }
    allowed
}
