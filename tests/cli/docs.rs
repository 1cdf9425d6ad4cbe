//! The manual says what the program does.

use mcpcli::{protocol::wire::DefectKind, support::problem::Code};

use crate::support::Sandbox;

const TROUBLESHOOTING: &str = include_str!("../../docs/troubleshooting.md");

#[test]
fn troubleshooting_lists_every_error_and_warning_and_no_other() {
    let errors = Code::ALL
        .iter()
        .map(|code| format!("| `{}` | {} | {} | {} |", code.id(), code.status() as u8, code.cause(), code.fix()));
    let warnings = DefectKind::ALL
        .iter()
        .map(|kind| format!("| `{}` | {} |", serde_json::json!(kind).as_str().unwrap(), kind.consequence()));
    let rows: Vec<String> = errors.chain(warnings).collect();
    for row in &rows {
        assert!(TROUBLESHOOTING.contains(row), "docs/troubleshooting.md lacks this row:\n{row}");
    }
    for listed in TROUBLESHOOTING.lines().filter(|line| line.starts_with("| `")) {
        assert!(rows.iter().any(|row| row == listed), "docs/troubleshooting.md has a stale row:\n{listed}");
    }
}

/// Each `$ mcpcli … demo …` of a page, with the lines shown under it up to any `...`.
fn demo_examples(page: &str) -> Vec<(&str, Vec<&str>)> {
    let examples = page.split("\n$ mcpcli ").skip(1).map(|example| {
        let mut lines = example.lines();
        (lines.next().unwrap(), lines.take_while(|line| !["```", "..."].contains(line)).collect())
    });
    examples.filter(|(line, _): &(&str, _)| line.split(' ').any(|word| word == "demo")).collect()
}

#[test]
fn the_demo_examples_print_what_is_shown() {
    for page in [include_str!("../../README.md"), include_str!("../../docs/usage.md")] {
        let examples = demo_examples(page);
        assert!(examples.len() >= 2);
        for (line, shown) in examples {
            let outcome = Sandbox::new().run(line);
            let printed = format!("{}{}", outcome.stderr, outcome.stdout);
            assert_eq!(printed.lines().take(shown.len()).collect::<Vec<_>>(), shown, "mcpcli {line}");
            assert_eq!(outcome.code != 0, printed.starts_with("error:"), "mcpcli {line}");
        }
    }
}

#[test]
fn each_help_has_examples_and_those_on_the_demo_succeed() {
    let overview = Sandbox::new().run("--help").stdout;
    let listed = overview
        .split("\nOptions:")
        .next()
        .unwrap()
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands = Vec::from_iter(listed);
    assert_eq!(commands.len(), 28);
    for command in commands {
        let help = Sandbox::new().run(&format!("{command} --help")).exits(0);
        let examples: Vec<&str> = help.stdout.lines().filter_map(|line| line.strip_prefix("  mcpcli ")).collect();
        assert!(examples.len() >= 2 && help.stderr.is_empty(), "{help}");
        // The others need a file, a login or a model, or run until they are stopped.
        if ["init", "list", "describe", "call", "read", "prompt", "raw", "doctor", "repl", "check"].contains(&command) {
            for line in examples.into_iter().filter(|line| line.contains(" demo")) {
                Sandbox::new().run(line).exits(0);
            }
        }
    }
}
