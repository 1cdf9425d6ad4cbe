//! The tables of `docs/rules.md`, which are made from the registry.

use mcpcli::{
    cli::render::check::{level, scope},
    verify::rules::{GROUPS, Group, Rule},
};

fn escaped(text: &str) -> String {
    let escape = |c| if r"\$*|<".contains(c) { format!("\\{c}") } else { String::from(c) };
    text.chars().map(escape).collect::<String>().replace(" _meta", " `_meta`")
}

fn markdown() -> String {
    let row = |rule: &Rule| {
        format!(
            "| [`{}`]({}) | {} | {} | {} | {} |\n",
            rule.id,
            rule.spec(),
            level(rule),
            scope(rule),
            escaped(rule.expects),
            escaped(rule.fix)
        )
    };
    let table = |Group { title, rules }: &Group| {
        format!(
            "\n## {title}\n\n| Rule | Level | Applies to | Expected | Fix |\n|---|---|---|---|---|\n{}",
            rules.iter().map(row).collect::<String>()
        )
    };
    GROUPS.iter().map(table).collect()
}

/// `INSTA_UPDATE=always` rewrites the tables, as it does the snapshots.
#[test]
fn the_documented_rules_are_current() {
    const MARK: &str = "<!-- The rest is generated from src/verify/rules. -->\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/rules.md");
    let page = || std::fs::read_to_string(path).unwrap();
    let current = format!("{}{MARK}{}", page().split_once(MARK).unwrap().0, markdown());
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(path, &current).unwrap();
    }
    assert!(page() == current, "docs/rules.md is stale; run this test with INSTA_UPDATE=always");
}
